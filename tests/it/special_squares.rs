//! `miss_turn` and `roll_again`, against a game written out in the plainest way.
//!
//! The file makes about 200 seeded chi-square tests at 3 × 10⁻⁷ each.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use crate::support::statistics::assert_fits;
use crate::support::{Sandbox, assert_close, assert_has, csv_numbers, number};

const LAST: u32 = 20;
const JUMPS: [(u32, u32); 4] = [(2, 11), (5, 7), (14, 0), (18, 9)];
const MISS_TURN: [u32; 3] = [4, 11, 19];
const ROLL_AGAIN: [u32; 3] = [7, 10, 17];
const BOARD: &str = "squares = 20\nmiss_turn = [4, 11, 19]\nroll_again = [7, 10, 17]\n\
                     jumps = [[2, 11], [5, 7], [14, 0], [18, 9]]\n";
const GAMES: u32 = 40_000;

#[derive(Clone, Copy, Debug)]
struct House {
    extra_roll: bool,
    forfeit_after: Option<u32>,
    start: u32,
    players: usize,
    bump: bool,
}

impl House {
    fn flags(self) -> String {
        let Self { extra_roll, start, players, bump, .. } = self;
        let forfeit = self.forfeit_after.map_or("none".into(), |it| it.to_string());
        format!(
            "--board b.toml --die 3 --extra-roll {extra_roll} --forfeit-after {forfeit} \
             --start {start} --players {players} --bump {bump}"
        )
    }

    /// The square after a turn, and whether the next turn is lost.
    fn turn(self, from: u32, random: &mut Xoshiro256PlusPlus) -> (u32, bool) {
        let (mut square, mut streak) = (from, 0);
        loop {
            let roll = random.random_range(1..=3);
            let mut again = self.extra_roll && roll == 3;
            streak = if again { streak + 1 } else { 0 };
            if Some(streak) == self.forfeit_after {
                return (from, false);
            }
            if square + roll <= LAST {
                square += roll;
                square = JUMPS.iter().find(|it| it.0 == square).map_or(square, |it| it.1);
                if MISS_TURN.contains(&square) {
                    return (square, true);
                }
                again |= ROLL_AGAIN.contains(&square);
            }
            if !again || square == LAST {
                return (square, false);
            }
        }
    }

    fn rounds(self, random: &mut Xoshiro256PlusPlus) -> usize {
        let mut tokens = vec![(self.start, false); self.players];
        for round in 1.. {
            for seat in 0..self.players {
                let (square, waits) = tokens[seat];
                tokens[seat] = if waits { (square, false) } else { self.turn(square, random) };
                if tokens[seat].0 == LAST {
                    return round;
                }
                for other in (0..self.players).filter(|other| self.bump && *other != seat) {
                    if tokens[other].0 == tokens[seat].0 && tokens[seat].0 != self.start {
                        tokens[other] = (self.start, false);
                    }
                }
            }
        }
        unreachable!()
    }
}

#[test]
fn every_engine_agrees_with_the_plain_game() {
    let (sandbox, mut random) = (Sandbox::new(), Xoshiro256PlusPlus::seed_from_u64(15));
    sandbox.write("b.toml", BOARD);
    for (extra_roll, forfeit_after) in [(false, None), (true, None), (true, Some(2))] {
        for (start, players, bump) in [(0, 1, false), (4, 1, false), (7, 3, false), (0, 2, true)] {
            let house = House { extra_roll, forfeit_after, start, players, bump };
            let mut plain = vec![0.0; 2000];
            for _ in 0..GAMES {
                plain[house.rounds(&mut random)] += 1.0;
            }
            for (method, games) in [("roll", f64::from(GAMES)), ("crowd", 1e9)] {
                let flags = format!("{} --method {method} --games {games}", house.flags());
                let mut lengths =
                    csv_numbers(&sandbox.run(&format!("run {flags} --lengths -")).ok().stdout);
                lengths.retain(|row| row[0] <= 100.0);
                assert_fits(lengths.iter().map(|row| (row[1], row[2])), games, &flags);
                let reference = lengths.iter().map(|row| (plain[row[0] as usize], row[2]));
                assert_fits(reference, GAMES.into(), &format!("the plain game, {flags}"));
            }
        }
    }
}

#[test]
fn with_a_die_of_one_face_each_square_adds_or_saves_a_turn() {
    let mean = |keys: &str| {
        let flags = format!("run --die 1 --games 0 --board '{{ squares = 10, {keys} }}'");
        number(&Sandbox::new().json(&flags)["mean"])
    };
    assert_close(mean("miss_turn = [3, 9]"), 12.0, 1e-14);
    assert_close(mean("roll_again = [1, 2, 7]"), 7.0, 1e-14);
    assert_close(mean("miss_turn = 6, jumps = [[2, 6]]"), 7.0, 1e-14);
}

#[test]
fn they_survive_saving_in_every_form() {
    let sandbox = Sandbox::new();
    sandbox.write("b.toml", BOARD);
    sandbox.write(
        "typed.txt",
        "20 squares\nMiss a turn: 4, 11 and 19\nRoll again: 7 10 17\n2-11 5-7 14-0 18-9\n",
    );
    let job = |file: &str| {
        let output = sandbox.run(&format!("run --board {file} --games 0 --json")).ok();
        assert_eq!(output.stderr, "", "{file}");
        serde_json::from_str::<serde_json::Value>(&output.stdout).unwrap()["job"].clone()
    };
    for file in ["a.toml", "a.json", "a.yaml", "a.csv", "a.txt"] {
        sandbox.run(&format!("board --board b.toml --save {file}")).ok();
        assert_eq!(job(file), job("b.toml"), "{file}");
    }
    assert_eq!(job("typed.txt"), job("b.toml"));
    assert_ne!(
        job("'{ squares = 20, jumps = [[2, 11], [5, 7], [14, 0], [18, 9]] }'"),
        job("b.toml")
    );
}

#[test]
fn a_sweep_stores_and_freezes_them() {
    let inline = "{ squares = 9, miss_turn = [3], roll_again = [5] }";
    let sandbox = Sandbox::with(&format!("board = [\"b.toml\", {inline}]\ngames = 100"));
    sandbox.write("b.toml", BOARD);
    sandbox.run("sweep test.toml").ok();
    let (jobs, squares) = (sandbox.column("job"), sandbox.table("squares"));
    assert_eq!(squares.len(), 8);
    assert_eq!(squares[0], json!({"job": jobs[0], "square": 4, "effect": "miss_turn"}));
    assert_eq!(squares[7], json!({"job": jobs[1], "square": 5, "effect": "roll_again"}));
    assert_has(&sandbox.read("results/test/report.html"), &["Miss a turn"]);

    std::fs::remove_file(sandbox.path("b.toml")).unwrap();
    sandbox.run("sweep results/test/experiment.toml --name again --no-report").ok();
    assert_eq!(sandbox.tables("results/again"), sandbox.tables("results/test"));
}

#[test]
fn play_tells_of_them() {
    let board = "'{ squares = 4, miss_turn = [1], roll_again = [2] }'";
    let told = Sandbox::new().run(&format!("play --die 1 --board {board}")).ok().stdout;
    assert_has(&told, &["costs the next turn", "misses the turn", "earns another roll"]);
}

#[test]
fn mistakes_are_named() {
    let sandbox = Sandbox::new();
    for (file, text, message) in [
        ("a.toml", "size = 3\nmiss_turn = [9]", "not below the last square"),
        ("a.toml", "size = 3\nmiss_turn = [0]", "off the board"),
        ("a.toml", "size = 3\nmiss_turn = [2]\nroll_again = [2]", "is both"),
        ("a.toml", "size = 3\nmiss_turn = [2.5]", "an integer"),
        ("a.toml", "size = 3\nmis_turn = [2, 5]", "miss_turn"),
        ("a.csv", "name,from,to\nLong,16,6\nmiss_turn,11,33", "not clearly a list"),
        ("a.txt", "16 6\nmiss a turn 11-13", "not clearly a list"),
    ] {
        sandbox.write(file, text);
        sandbox.run(&format!("run --board {file}")).says(2, &[message]);
    }
    sandbox.write("a.toml", "size = 3\nmiss_turn = [2]\njumps = [[2, 5]]");
    sandbox.run("run --board a.toml").says(0, &["has no effect"]);
}
