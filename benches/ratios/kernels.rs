//! `kernels` and `rules`: the `roll` engine on one thread, against the plain loop.

use crate::{best, board_of, json, plain, seconds};

const KERNELS: [&str; 4] = ["portable", "neon", "avx2", "avx512"];

const PLAIN_ROLLS: f64 = 3e7;

/// Each kernel plays for about this long, so that the program's start is a small part of it.
const SECONDS: f64 = 0.25;

const LARGE: &str = "--size 25 --snakes 12 --ladders 12";

/// Each job's name, and the flags of `run`. Players who bump are not solved, which would take
/// longer than their games.
const RULES: [(&str, &str); 13] = [
    ("extra_roll", "--board classic --extra-roll"),
    ("and forfeit_after = 3", "--board classic --extra-roll --forfeit-after 3"),
    ("2d6, overshoot wins", "--board classic --die 2d6 --overshoot win"),
    ("4d6, overshoot wins", "--board classic --die 4d6 --overshoot win"),
    ("die = 20", "--board classic --die 20"),
    ("bump, 2 players", "--board classic --bump --players 2 --max-states 1"),
    ("bump, 4 players", "--board classic --bump --players 4 --max-states 1"),
    ("size 25, 62 jumps", "--size 25 --snakes 31 --ladders 31"),
    ("king, size 25", "king --size 25"),
    ("a trap", "--board benches/ratios/trap.csv"),
    ("special squares", "--board benches/ratios/special.toml"),
    ("the same with bump", "--board benches/ratios/special.toml --bump --players 2 --max-states 1"),
    ("snakes-rules, extra_roll", "snakes-rules --extra-roll"),
];

/// Plays so many games, and returns the rolls that it made.
type PlainLoop<'a> = &'a dyn Fn(u64) -> u64;

/// Games that have a plain loop of their own.
pub fn games() {
    let (classic, large) = (board_of("--board classic"), board_of(LARGE));
    heading("turns a second over the plain loop's (and million games a second)");
    row("classic", "--board classic", &|games| plain::snakes(&classic, 1, games));
    row("size 25", LARGE, &|games| plain::snakes(&large, 1, games));
    row("classic, 4 players", "--board classic --players 4", &|games| {
        plain::snakes(&classic, 4, games)
    });
    row("king", "king", &|games| plain::king(9, games));
}

pub fn rules() {
    let classic = board_of("--board classic");
    heading("turns a second over the plain loop's on classic (and million games a second)");
    for (name, flags) in RULES {
        row(name, flags, &|games| plain::snakes(&classic, 1, games));
    }
}

fn is_usable(kernel: &str) -> bool {
    json("run --games 1", kernel).is_some()
}

fn heading(title: &str) {
    print!("roll on one thread: {title}\n{:<24}{:>12}", "", "plain, ns");
    for kernel in KERNELS.into_iter().filter(|kernel| is_usable(kernel)) {
        print!("{kernel:>16}");
    }
    println!();
}

fn row(name: &str, flags: &str, plain: PlainLoop<'_>) {
    let play = |kernel: &str, games: f64| {
        let arguments = format!("run {flags} --threads 1 --games {}", games.round());
        seconds(|| drop(json(&arguments, kernel).expect(flags)))
    };
    let games = KERNELS.map(|kernel| {
        let mut games = 1e5;
        while is_usable(kernel) {
            let time = play(kernel, games);
            if time > SECONDS / 4.0 {
                return Some(games * SECONDS / time);
            }
            games *= 4.0;
        }
        None
    });
    let plain_games = (PLAIN_ROLLS / plain(1000) as f64 * 1000.0) as u64;
    let [a_plain_roll, a_game @ ..] = best(|| {
        let mut times = [f64::INFINITY; 1 + KERNELS.len()];
        let mut rolls: u64 = 0;
        times[0] = seconds(|| rolls = plain(plain_games)) / rolls as f64;
        for (index, games) in games.into_iter().enumerate() {
            if let Some(games) = games {
                times[1 + index] = play(KERNELS[index], games) / games;
            }
        }
        times
    });
    let turns = turns_in_game(flags);
    print!("{name:<24}{:>12.2}", 1e9 * a_plain_roll);
    for time in a_game.into_iter().filter(|time| time.is_finite()) {
        print!("{:>16}", format!("{:.1} ({:.1})", turns * a_plain_roll / time, 1e-6 / time));
    }
    println!();
}

/// By all players together, from a sample. A trapped game counts for none, so the figure is low.
fn turns_in_game(flags: &str) -> f64 {
    const GAMES: f64 = 1e6;
    let row = json(&format!("run {flags} --games {GAMES}"), "").unwrap();
    if let Some(turns) = row["mean_turns"].as_f64() {
        return turns;
    }
    let arguments = format!("run {flags} --games {GAMES} --each -");
    let each = crate::boardsweep(&arguments, ".".as_ref()).output().unwrap().stdout;
    let (mut turns, players) = (0.0, row["players"].as_f64().unwrap());
    for line in String::from_utf8(each).unwrap().lines().skip(1) {
        let fields: Vec<f64> = line.split(',').filter_map(|field| field.parse().ok()).collect();
        if let [_, rounds, winner] = fields[..] {
            turns += (rounds - 1.0) * players + winner;
        }
    }
    turns / GAMES
}
