//! `boardsweep design --any-layout`, against plain linear algebra and against every board of small sizes.

use std::ops::{Div, Mul, Sub};

use dashu_ratio::RBig;
use serde_json::{Value, json};

use crate::support::{Sandbox, assert_close, assert_has, json, number};

type Jumps = Vec<(usize, usize)>;

const KIDS: &str = "design --any-layout --size 8 --snakes 3 --ladders 3 --min-jump 8 --no-snakes 57..64 \
    --players 2,3 --minutes-per-turn 0.25 --require 'mean_minutes >= 10 and mean_minutes <= 15' \
    --minimize p_over_20min";

fn jumps_of(design: &Value) -> Jumps {
    let square = |value: &Value| value.as_u64().unwrap() as usize;
    let jumps = design["jumps"].as_array().unwrap().iter();
    jumps.map(|jump| (square(&jump["source"]), square(&jump["target"]))).collect()
}

fn inline(squares: usize, jumps: &Jumps) -> String {
    let pairs: Vec<_> = jumps.iter().map(|(source, target)| [source, target]).collect();
    format!("--board '{{ squares = {squares}, jumps = {pairs:?} }}'")
}

/// A roll past the last square is wasted, or wins.
#[derive(Clone, Copy)]
struct Plain {
    squares: usize,
    faces: usize,
    overshoot_wins: bool,
}

impl Plain {
    fn next(self, jumps: &Jumps, square: usize, roll: usize) -> usize {
        if square + roll > self.squares {
            return if self.overshoot_wins { self.squares } else { square };
        }
        jumps.iter().find(|jump| jump.0 == square + roll).map_or(square + roll, |jump| jump.1)
    }

    /// By textbook elimination from the top, in any kind of number.
    fn mean<T>(self, jumps: &Jumps) -> T
    where
        T: From<i32> + Clone + PartialEq + Sub<Output = T> + Mul<Output = T> + Div<Output = T>,
    {
        let size = self.squares;
        let mut rows = Vec::new();
        for square in 0..size {
            let mut row = vec![0; size + 1];
            row[square] = self.faces as i32;
            for roll in 1..=self.faces {
                row[self.next(jumps, square, roll)] -= 1;
            }
            row[size] = self.faces as i32;
            rows.push(row.into_iter().map(T::from).collect::<Vec<_>>());
        }
        for last in (1..size).rev() {
            let (above, own) = rows.split_at_mut(last);
            for row in above.iter_mut().filter(|row| row[last] != T::from(0)) {
                let share = row[last].clone() / own[0][last].clone();
                for (entry, other) in row.iter_mut().zip(&own[0]) {
                    *entry = entry.clone() - share.clone() * other.clone();
                }
            }
        }
        rows[0][size].clone() / rows[0][0].clone()
    }

    /// The probability that one token has not finished after so many turns.
    fn lasts(self, jumps: &Jumps, turns: usize) -> f64 {
        let mut mass = vec![0.0; self.squares + 1];
        mass[0] = 1.0;
        for _ in 0..turns {
            let mut next = vec![0.0; self.squares + 1];
            for (square, here) in mass[..self.squares].iter().enumerate() {
                for roll in 1..=self.faces {
                    next[self.next(jumps, square, roll)] += here / self.faces as f64;
                }
            }
            mass = next;
        }
        mass[..self.squares].iter().sum()
    }

    /// Every way to add so many jumps to these, each on two unused squares below the last.
    fn boards(self, jumps: &Jumps, count: usize) -> Vec<Jumps> {
        let mut boards = vec![jumps.clone()];
        for _ in 0..count {
            let mut larger = Vec::new();
            for board in &boards {
                let is_free = |square| board.iter().all(|it| it.0 != square && it.1 != square);
                let free: Vec<_> = (1..self.squares).filter(|square| is_free(*square)).collect();
                for &source in &free {
                    for &target in free.iter().filter(|target| **target != source) {
                        let mut board = [board.clone(), vec![(source, target)]].concat();
                        board.sort();
                        larger.push(board);
                    }
                }
            }
            larger.sort();
            larger.dedup();
            boards = larger;
        }
        boards
    }
}

const USUAL: Plain = Plain { squares: 100, faces: 6, overshoot_wins: false };

fn least(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().filter(|value| value.is_finite()).fold(f64::INFINITY, f64::min)
}

fn fraction(decimal: &str) -> RBig {
    let (whole, places) = decimal.split_once('.').unwrap_or((decimal, ""));
    format!("{whole}{places}/1{}", "0".repeat(places.len())).parse().unwrap()
}

fn assert_ends_are_distinct(jumps: &Jumps, squares: usize) {
    let mut ends: Vec<_> = jumps.iter().flat_map(|jump| [jump.0, jump.1]).collect();
    ends.sort();
    assert!(ends.windows(2).all(|pair| pair[0] < pair[1]), "{jumps:?}");
    assert!(ends.iter().all(|end| (1..squares).contains(end)), "{jumps:?}");
}

#[test]
fn the_tests_own_solver_gives_the_published_fraction_of_the_classic_board() {
    let mean: RBig = USUAL.mean(&jumps_of(&json("board --board classic")));
    assert_eq!(
        mean.to_string(),
        "225837582538403273407117496273279920181931269186581786048583/\
         5757472998140039232950575874628786131130999406013041613400"
    );
}

#[test]
fn a_mean_is_met_to_ten_places_and_its_printed_digits_are_true() {
    for target in ["66.978705007555420778", "20.000000000000000000", "200.00000000000000000"] {
        let design =
            json(&format!("design --any-layout --jumps 10 --target mean={target} --tries 3000"));
        let jumps = jumps_of(&design);
        assert_eq!(jumps.len(), 10);
        assert_ends_are_distinct(&jumps, 100);
        let mean: RBig = USUAL.mean(&jumps);
        let miss = (&mean - fraction(target)).to_f64().value();
        assert!(miss.abs() < 1e-10, "{target} is missed by {miss}");
        assert_eq!(number(&design["miss"]), miss);

        let digits = design["mean_digits"].as_str().unwrap();
        assert_eq!(digits.len(), 21, "{digits}");
        let places = digits.split_once('.').unwrap().1.len() as i32;
        let rounding = (mean - fraction(digits)).to_f64().value();
        assert!(rounding.abs() <= 0.5 * 10f64.powi(-places), "{digits}");
    }
}

#[test]
fn digits_past_the_fifteenth_are_not_printed_from_floats() {
    let output = Sandbox::new()
        .run("design --any-layout --size 5 --jumps 3 --target sd=6.1234567890123456789 --tries 300")
        .ok();
    let line = output.stdout.lines().find(|line| line.starts_with("sd ")).unwrap();
    assert_eq!(line.matches(|c: char| c.is_ascii_digit()).count(), 15, "{line}");
}

#[test]
fn the_childrens_board_rarely_overruns_and_keeps_every_limit() {
    let sandbox = Sandbox::new();
    let jumps = jumps_of(&sandbox.json(&format!("{KIDS} --tries 60000 --save kids.toml")));
    assert_ends_are_distinct(&jumps, 64);
    assert_eq!(jumps.iter().filter(|jump| jump.1 < jump.0).count(), 3);
    assert_eq!(jumps.iter().filter(|jump| jump.1 > jump.0).count(), 3);
    assert!(jumps.iter().all(|jump| jump.0.abs_diff(jump.1) >= 8), "{jumps:?}");
    assert!(jumps.iter().all(|jump| jump.1 > jump.0 || jump.0 < 57), "{jumps:?}");
    for (players, rounds) in [(2, 40), (3, 26)] {
        let overruns = Plain { squares: 64, ..USUAL }.lasts(&jumps, rounds).powi(players);
        assert!(overruns <= 0.02, "{overruns} with {players} players");
        let row = sandbox.json(&format!("run --board kids.toml --players {players} --games 0"));
        assert!((10.0..=15.0).contains(&(0.25 * number(&row["mean_turns"]))));
    }
}

#[test]
fn on_small_boards_the_optimum_is_the_true_one() {
    for (squares, faces, overshoot) in [(12, 6, "stay"), (11, 3, "win"), (10, 4, "stay")] {
        let rules = Plain { squares, faces, overshoot_wins: overshoot == "win" };
        let boards = rules.boards(&vec![], 2);
        let means: Vec<f64> = boards.iter().map(|board| rules.mean(board)).collect();
        let design = |criteria: &str| {
            let flags = format!("--squares {squares} --die {faces} --overshoot {overshoot}");
            let design = json(&format!("design --any-layout {flags} {criteria}"));
            assert_eq!(design["is_proven_best"], true);
            jumps_of(&design)
        };
        let slowest: f64 = rules.mean(&design("--jumps 2 --maximize mean"));
        assert_close(slowest, -least(means.iter().map(|mean| -mean)), 1e-11);

        let nearest: f64 = rules.mean(&design("--jumps 2 --target mean=7.77"));
        let miss = least(means.iter().map(|mean| (mean - 7.77).abs()));
        assert_close((nearest - 7.77).abs(), miss, 1e-8);

        let steadiest = design(
            "--snakes 1 --ladders 1 --min-jump 2 --max-jump 6 --no-ladders 1,3..4 \
             --players 2 --require 'mean_turns > 0 and snake_length >= 4' --minimize p_over_7",
        );
        let is_allowed = |board: &&Jumps| {
            let is_snake = |&(from, to): &(usize, usize)| (to + 4..=to + 6).contains(&from);
            let is_ladder = |&(from, to): &(usize, usize)| {
                (from + 2..=from + 6).contains(&to) && ![1, 3, 4].contains(&from)
            };
            board.iter().any(is_snake) && board.iter().any(is_ladder)
        };
        assert!(is_allowed(&&steadiest), "{steadiest:?}");
        let best = least(boards.iter().filter(is_allowed).map(|board| rules.lasts(board, 7)));
        assert_close(rules.lasts(&steadiest, 7), best, 1e-11);
    }
}

#[test]
fn the_search_finds_the_optimum_without_trying_every_board() {
    let rules = Plain { squares: 14, ..USUAL };
    let boards = rules.boards(&vec![], 3);
    let best = least(boards.iter().map(|board| rules.lasts(board, 12)));
    assert!(boards.len() > 200_000);
    let design =
        json("design --any-layout --squares 14 --jumps 3 --minimize p_over_12 --tries 10000");
    assert_eq!(design["is_proven_best"], false);
    assert_close(rules.lasts(&jumps_of(&design), 12), best, 1e-11);
}

#[test]
fn a_change_moves_adds_or_removes_a_jump_and_the_best_one_is_found() {
    let rules = Plain { squares: 16, ..USUAL };
    let original = vec![(2, 9), (7, 16), (14, 3)];
    let mut boards = Vec::new();
    for removed in 0..=original.len() {
        let mut kept = original.clone();
        kept.retain(|jump| Some(jump) != original.get(removed));
        boards.extend([rules.boards(&kept, 0), rules.boards(&kept, 1)].concat());
    }
    boards.sort();
    boards.dedup();
    let command =
        format!("design --any-layout {} --change 1 --maximize mean", inline(16, &original));
    let found = jumps_of(&json(&command));
    assert!(boards.contains(&found), "{found:?}");
    let longest = -least(boards.iter().map(|board| -rules.mean::<f64>(board)));
    assert_close(rules.mean(&found), longest, 1e-11);
    assert_has(&Sandbox::new().run(&command).ok().stdout, &[&format!("all {} ", boards.len())]);

    let classic = jumps_of(&json("board --board classic"));
    let design = json("design --any-layout --board classic --change 2 --minimize q99 --tries 5000");
    let changed = jumps_of(&design);
    assert!(classic.iter().filter(|jump| !changed.contains(jump)).count() <= 2);
    assert!(changed.iter().filter(|jump| !classic.contains(jump)).count() <= 2);
    let q99 = number(&design["score"]) as usize;
    assert!(
        q99 < 128 && USUAL.lasts(&changed, q99) <= 0.01 && USUAL.lasts(&changed, q99 - 1) > 0.01
    );
}

#[test]
fn a_seed_and_a_number_of_tries_give_one_board_on_any_threads() {
    for criteria in [
        "design --any-layout --jumps 10 --target mean=50 --tries 1200",
        "design --any-layout --board classic --change 3 --target mean=30 --tries 700",
        &format!("{KIDS} --tries 3000"),
    ] {
        let [one, three, other] = ["--threads 1", "--threads 3", "--seed 2"]
            .map(|flags| json(&format!("{criteria} {flags}")));
        assert_eq!(one, three);
        assert_ne!(one["jumps"], other["jumps"]);
    }
}

#[test]
fn under_every_rule_the_statistics_are_those_of_run() {
    let sandbox = Sandbox::new();
    // Tries, and a miss. Where the quick formula holds, each try scores a thousand boards.
    const AIMED: (u32, f64) = (20_000, 1e-5);
    const ANNEALED: (u32, f64) = (2000, 0.05);
    for (rules, (tries, tolerance)) in [
        ("--overshoot bounce --start 3", AIMED),
        ("--overshoot win --die 2d6", AIMED),
        ("--extra-roll --enter 6 --chain", AIMED),
        ("--die 1:0:2:5 --overshoot bounce --extra-roll", AIMED),
        ("--extra-roll --forfeit-after 3", ANNEALED),
        ("--die 2d3", ANNEALED),
        ("--players 3 --until all", ANNEALED),
        ("--players 2", ANNEALED),
        ("--players 2 --bump", (200, 0.5)),
    ] {
        let criteria = "--size 8 --jumps 6 --target mean=25 --save found.toml";
        let design =
            sandbox.json(&format!("design --any-layout {rules} {criteria} --tries {tries}"));
        let row = sandbox.json(&format!("run --board found.toml {rules} --games 0"));
        assert_eq!(row["status"], "ok", "{rules}");
        assert!((number(&row["mean"]) - 25.0).abs() < tolerance, "{rules}: {}", row["mean"]);
        for column in ["mean", "sd", "min", "median", "q90"] {
            assert_close(number(&design["games"][0][column]), number(&row[column]), 1e-12);
        }
    }
}

#[test]
fn among_boards_that_score_alike_it_takes_one_with_the_fewest_crossings() {
    let crossings = |criteria: &str| {
        let design =
            json(&format!("design --any-layout --snakes 5 --ladders 5 --min-jump 25 {criteria}"));
        number(&design["games"][0]["crossings"])
    };
    assert!(crossings("--tries 1") > 3.0);
    assert_eq!(crossings("--tries 30000 --target median=30"), 0.0);
    assert_eq!(crossings("--tries 30000 --target mean=40 --within 0.5"), 0.0);
    assert_eq!(crossings("--tries 30000 --require 'crossings >= 4'"), 4.0);
}

#[test]
fn requirements_that_cannot_be_met_get_the_nearest_board_and_a_reason() {
    let sandbox = Sandbox::new();
    let rules = Plain { squares: 30, ..USUAL };
    let command =
        "design --any-layout --squares 30 --jumps 1 --require 'sd > 0' --require 'mean < 3' --json";
    let output = sandbox.run(command).says(1, &["no board meets", "all 812", "`mean < 3` fails"]);
    assert!(!output.stderr.contains("`sd > 0`"));
    let design: Value = serde_json::from_str(&output.stdout).unwrap();
    let quickest = least(rules.boards(&vec![], 1).iter().map(|board| rules.mean(board)));
    assert_close(rules.mean(&jumps_of(&design)), quickest, 1e-11);
    assert_eq!(design["unmet"], json!([{ "require": "mean < 3", "players": 1 }]));

    let output = sandbox.run("design --any-layout --jumps 4 --target mean=3 --tries 500").ok();
    assert_has(&output.stdout, &["above the target", "No board that was tried comes nearer"]);
}

#[test]
fn it_never_gives_an_endless_board() {
    let sandbox = Sandbox::new();
    // No roll leads on from square 11, and only a snake can keep a token off it.
    let output = sandbox
        .run("design --any-layout --squares 12 --die 2d2 --snakes 0 --ladders 1 --save x.toml");
    assert!(output.says(1, &["stuck for ever on every board"]).stdout.is_empty());
    assert!(!sandbox.path("x.toml").exists());
    let design = sandbox.json("design --any-layout --squares 9 --die 2 --jumps 3 --maximize mean");
    assert_eq!((&design["note"], number(&design["p_finish"])), (&Value::Null, 1.0));
}

#[test]
#[cfg(unix)]
fn ctrl_c_gives_the_best_board_so_far() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    let sandbox = Sandbox::new();
    let mut command = sandbox.command(
        "design --any-layout --minimize q99 --seconds 600 --threads 1 --save x.toml --pdf x.pdf",
    );
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut messages = BufReader::new(child.stderr.take().unwrap()).lines();
    assert_has(&messages.next().unwrap().unwrap(), &["boards scored, the minimum is"]);
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(!output.status.success());
    assert_has(&messages.map(Result::unwrap).collect::<String>(), &["the best board so far"]);
    let q99 = number(&sandbox.json("run --board x.toml --games 0")["q99"]);
    assert_has(&String::from_utf8(output.stdout).unwrap(), &[&format!("`q99` is {q99}.")]);
    assert!(sandbox.path("x.pdf").exists());
}

#[test]
fn mistakes_are_named_before_any_search() {
    let sandbox = Sandbox::new();
    for (flags, parts) in [
        ("--require 'maen > 3'", &["no exact column `maen`", "`mean`"][..]),
        ("--require mean", &["true or false"]),
        ("--minimize 'mean > 3'", &["needs a number", "--require"]),
        ("--minimize sim_mean", &["is simulated"]),
        ("--minimize p_win", &["p_first"]),
        ("--minimize p_over_20min", &["--minutes-per-turn"]),
        ("--minimize p_over_20min --minutes-per-turn 1 --players 2 --until all", &["in rounds"]),
        ("--target 30", &["mean=30"]),
        ("--target mean=3,5", &["\"3,5\" is not a number"]),
        ("--target 'mean>=3'", &["--require"]),
        ("--target mean=3 --minimize sd", &["cannot be used with"]),
        ("--jumps 3 --snakes 1", &["cannot be used with"]),
        ("--size 3 --jumps 5", &["5 jumps do not fit", "room for 4"]),
        ("--size 4 --jumps 3 --min-jump 13", &["no way to place 3 jumps"]),
        ("--min-jump 9 --max-jump 3", &["no jump is at least 9"]),
        ("--no-snakes 90..120", &["takes 1 to 100"]),
        ("--no-ladders 9..3", &["runs backwards", "3..9"]),
        ("--players 2,x", &["cannot use \"x\""]),
        ("--board classic", &["--change"]),
        ("--change 2", &["--board"]),
        ("--board classic --change 2 --no-snakes 91..99", &["93→73, 95→75 and 98→78"]),
        ("--forfeit-after 3", &["needs `extra_roll`"]),
        ("--svg board.pdf", &["--pdf board.pdf"]),
        ("--paper a3", &["--pdf"]),
        ("--tries 0", &["1 or more"]),
    ] {
        let output = sandbox.run(&format!("design --any-layout {flags}")).says(2, parts);
        assert!(!output.stderr.contains("Boards scored"), "{flags}");
    }
    sandbox.run("design --any-layout --save nowhere/x.toml").says(1, &["no folder nowhere"]);
}
