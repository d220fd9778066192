//! Game files, and exact answers for players who interact.

use std::path::Path;
use std::process::Command;

use crate::{best, board_of, boardsweep, folder_with, json, plain, run_seconds, seconds, watch};

pub fn section() {
    interacting();
    println!();
    rolling();
}

/// Storm's seconds, once its mean is seen to be the right one.
fn storm_seconds(players: usize, mean: f64) -> Option<f64> {
    let output = Command::new("python3")
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/ratios/storm.py"))
        .arg(players.to_string())
        .output()
        .ok()?;
    let text = String::from_utf8_lossy(&output.stdout);
    let (time, theirs) = text.lines().last()?.split_once(' ')?;
    assert!((theirs.parse::<f64>().ok()? / mean - 1.0).abs() < 1e-4, "Storm's mean is {theirs}");
    time.parse().ok()
}

fn interacting() {
    println!("bumping on classic, one thread: every column, over Storm's time for the mean alone");
    for players in [2, 3] {
        let flags = format!("--bump --players {players} --max-states 2e6 --threads 1");
        let runs = ["--board classic", "snakes-rules"].map(|game| format!("run {game} {flags}"));
        let command = |run: &str| boardsweep(run, Path::new("."));
        let mean = json(&runs[0], "").unwrap()["mean"].as_f64().unwrap();
        let storm = || storm_seconds(players, mean).unwrap_or(f64::INFINITY);
        let watched = runs.each_ref().map(|run| watch(command(run)));
        // Three players take long enough for one try to do.
        let [built_in, file, storm] = match players {
            2 => best(|| [run_seconds(command(&runs[0])), run_seconds(command(&runs[1])), storm()]),
            _ => [watched[0].0, watched[1].0, storm()],
        };
        for (name, time, (_, peak)) in
            [("built in", built_in, watched[0]), ("as a file", file, watched[1])]
        {
            print!("{players} players, {name}: {time:.3} s, {peak:.0} MB");
            if storm.is_finite() {
                println!(", {:.2} of Storm's {storm:.3} s", time / storm);
            } else {
                println!("; no baseline, which needs python3 with stormpy");
            }
        }
    }
}

/// The seconds that a turn takes, beyond the time to search and solve.
fn turn_timer(game: &str, turns: f64, turns_a_game: Option<f64>) -> impl Fn() -> f64 {
    let run = format!("run {game} --threads 1 --games");
    let exact = || json(&format!("{run} 0"), "").unwrap()["mean_turns"].as_f64().unwrap();
    let games = (turns / turns_a_game.unwrap_or_else(exact)) as u64;
    move || {
        let time = |games: u64| run_seconds(boardsweep(&format!("{run} {games}"), Path::new(".")));
        (time(games) - time(1)) / turns
    }
}

fn rolling() {
    const PLAIN_GAMES: u64 = 1_000_000;
    let board = board_of("--board classic");
    let plain = || {
        let mut rolls: u64 = 0;
        seconds(|| rolls = plain::snakes(&board, 1, PLAIN_GAMES)) / rolls as f64
    };
    let built_in = turn_timer("--board classic", 3e9, None);
    let file = turn_timer("snakes-rules", 3e9, None);
    let [built_in, file] = best(|| [built_in(), file()]);
    println!("snakes-rules rolls at {:.2} of the built-in game's speed", built_in / file);

    // A clock that never stops leaves the same game without a table.
    let rules = include_str!("../../games/snakes-rules.toml")
        .replace("square = 0\n\n", "square = 0\nclock = 0\n")
        .replace("let die", "clock += 1\nlet die");
    let folder = folder_with(&rules);
    let clocked = folder.path().join("bench.toml").display().to_string();
    let simulated = json("run snakes-rules --bump --players 4 --games 1e5", "").unwrap();
    let four_bumping = 4.0 * simulated["sim_mean"].as_f64().unwrap() - 1.5;
    let solo = json("run snakes-rules --games 0", "").unwrap()["mean"].as_f64();
    // A turn of Pig has several rolls, which a counter tells.
    let counting = include_str!("../../games/pig.toml")
        .replace("[rules]", "[counters]\nrolls = 0\n[rules]")
        .replace("let die", "rolls += 1\nlet die");
    let pig = folder_with(&counting);
    let pig = json(&format!("run {}/bench.toml", pig.path().display()), "").unwrap();
    let yahtzee = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/games/yahtzee.toml --players 3");
    let games: [(&str, &str, f64, Option<f64>); 13] = [
        ("cherry-o", "cherry-o", 1e8, None),
        ("pig, by its rolls", "pig", 1e8, pig["total_rolls"].as_f64()),
        ("tennis", "tennis", 5e7, None),
        ("five alike, 3 independent players", yahtzee, 5e7, None),
        ("craps", "craps", 5e7, None),
        ("goose", "goose", 5e7, None),
        ("knight", "knight", 5e7, None),
        ("left-center-right", "left-center-right", 5e7, None),
        ("orchard", "orchard", 5e7, None),
        ("sheets", "sheets", 5e7, None),
        ("snakes-rules, 2 bumping", "snakes-rules --bump --players 2", 5e7, None),
        ("no table: snakes-rules with a clock", &clocked, 1e7, solo),
        (
            "no table: snakes-rules, 4 bumping",
            "snakes-rules --bump --players 4",
            1e7,
            Some(four_bumping),
        ),
    ];
    println!(
        "game files on one thread: turns a second, over the plain loop's rolls a second on classic"
    );
    for (name, game, turns, turns_a_game) in games {
        let ours = turn_timer(game, turns, turns_a_game);
        let [plain, ours] = best(|| [plain(), ours()]);
        println!("{name:<40}{:>8.3}", plain / ours);
    }
}

/// The seconds that a battle takes in Python, and the mean number of battles in a game.
fn python_war() -> Option<(f64, f64)> {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/ratios/war.py");
    let output = Command::new("python3").arg(script).output().ok()?;
    let text = String::from_utf8_lossy(&output.stdout);
    let (time, mean) = text.trim().split_once(' ')?;
    Some((time.parse().ok()?, mean.parse().ok()?))
}

/// War has too many states for a table, so its rules are interpreted.
pub fn war() {
    let game = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/ratios/war.toml --max-states 1");
    let mean = json(&format!("run {game} --games 2e4"), "").unwrap()["sim_mean"].as_f64().unwrap();
    let ours = turn_timer(game, 3e6, Some(mean));
    let python = || {
        let Some((time, their_mean)) = python_war() else { return f64::INFINITY };
        assert!(
            (their_mean / mean - 1.0).abs() < 0.15,
            "Python's mean is {their_mean}, not {mean}"
        );
        time
    };
    let [ours, python] = best(|| [ours(), python()]);
    print!("War on one thread: {:.0} ns a battle", 1e9 * ours);
    if python.is_finite() {
        println!(", {:.1} times as fast as plain Python's {:.0} ns", python / ours, 1e9 * python);
    } else {
        println!("; no baseline, which needs python3");
    }
}
