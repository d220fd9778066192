//! The engines against each other, and against games written out in the plainest way.
//!
//! All is seeded. The file makes about 1,300 chi-square tests at 3 × 10⁻⁷ each, so a change of the
//! random streams would raise a false alarm about once in 2,500.

use std::collections::HashMap;

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

use crate::support::statistics::assert_fits;
use crate::support::{Sandbox, assert_close, csv_numbers, json, number};

const GAMES: u32 = 20_000;
const MAX_ROUNDS: u32 = 150;

#[derive(Debug)]
struct Rules {
    last: i32,
    jumps: HashMap<i32, i32>,
    die: (&'static str, &'static [i32]),
    overshoot: &'static str,
    start: i32,
    chain: bool,
    extra_roll: bool,
    forfeit_after: Option<u32>,
    enter: Option<i32>,
    players: usize,
    until: &'static str,
}

impl Rules {
    fn random(random: &mut Xoshiro256PlusPlus) -> Self {
        let last = random.random_range(5..30);
        // Jumps only lead onwards in a shuffled order, so chains occur but loops do not.
        let mut order: Vec<i32> = (1..last).collect();
        order.shuffle(random);
        order.push(last);
        let jumps = (0..random.random_range(0..order.len() / 2))
            .map(|from| (order[from], order[random.random_range(from + 1..order.len())]))
            .collect();
        let dice: [(&str, &[i32]); 6] = [
            ("6", &[1, 2, 3, 4, 5, 6]),
            ("6", &[1, 2, 3, 4, 5, 6]),
            ("2", &[1, 2]),
            ("9", &[1, 2, 3, 4, 5, 6, 7, 8, 9]),
            ("2d3", &[2, 3, 3, 4, 4, 4, 5, 5, 6]),
            ("1:0:3", &[1, 3, 3, 3]),
        ];
        let (die, extra_roll) = (*dice.choose(random).unwrap(), random.random_bool(0.35));
        let start = if random.random_bool(0.3) { random.random_range(1..last) } else { 0 };
        Self {
            overshoot: ["stay", "win", "bounce"].choose(random).unwrap(),
            chain: random.random(),
            forfeit_after: (extra_roll && random.random()).then(|| random.random_range(1..4)),
            enter: (start == 0 && random.random_bool(0.25)).then(|| *die.1.choose(random).unwrap()),
            players: *[1, 1, 2, 3, 5].choose(random).unwrap(),
            until: ["first", "all"].choose(random).unwrap(),
            last,
            jumps,
            die,
            start,
            extra_roll,
        }
    }

    fn flags(&self) -> String {
        let Self { last, overshoot, start, chain, extra_roll, players, until, .. } = self;
        let jumps: Vec<[i32; 2]> = self.jumps.iter().map(|(from, to)| [*from, *to]).collect();
        let or_none = |value: Option<String>| value.unwrap_or("none".into());
        format!(
            "--board '{{ squares = {last}, jumps = {jumps:?} }}' --die {} --overshoot {overshoot} --start {start} --chain {chain} \
             --extra-roll {extra_roll} --forfeit-after {} --enter {} --players {players} --until {until}",
            self.die.0,
            or_none(self.forfeit_after.map(|it| it.to_string())),
            or_none(self.enter.map(|it| it.to_string())),
        )
    }

    fn step(&self, square: i32, roll: i32) -> i32 {
        let mut to = square + roll;
        if square == 0 && self.enter.is_some() {
            if self.enter != Some(roll) {
                return square;
            }
            to = 1;
        }
        if to > self.last {
            to = match self.overshoot {
                "win" => self.last,
                "bounce" if 2 * self.last - to >= 1 => 2 * self.last - to,
                _ => return square,
            };
        }
        while let Some(end) = self.jumps.get(&to) {
            to = *end;
            if !self.chain {
                break;
            }
        }
        to
    }

    fn turn(&self, from: i32, random: &mut Xoshiro256PlusPlus) -> i32 {
        let (mut square, mut streak) = (from, 0);
        loop {
            let roll = *self.die.1.choose(random).unwrap();
            let again = self.extra_roll && Some(&roll) == self.die.1.last();
            streak += u32::from(again);
            if Some(streak) == self.forfeit_after {
                return from;
            }
            square = self.step(square, roll);
            if !again || square == self.last {
                return square;
            }
        }
    }

    /// Its length, and who finished first.
    fn game(&self, random: &mut Xoshiro256PlusPlus) -> (Option<u32>, Option<usize>) {
        let (mut squares, mut winner) = (vec![self.start; self.players], None);
        for round in 1..=MAX_ROUNDS {
            for seat in 0..self.players {
                if squares[seat] != self.last {
                    squares[seat] = self.turn(squares[seat], random);
                }
                winner = winner.or((squares[seat] == self.last).then_some(seat));
                if (winner.is_some() && self.until == "first")
                    || squares.iter().all(|square| *square == self.last)
                {
                    return (Some(round), winner);
                }
            }
        }
        (None, winner)
    }
}

fn seats(list: &serde_json::Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(number).collect()
}

#[test]
fn the_reference_game_and_all_three_engines_agree_on_random_rules() {
    let (sandbox, mut random) = (Sandbox::new(), Xoshiro256PlusPlus::seed_from_u64(1));
    let (mut endless, mut seats_compared) = (0, 0);
    for _ in 0..200 {
        let rules = Rules::random(&mut random);
        let flags = rules.flags();
        let reference: Vec<_> = (0..GAMES).map(|_| rules.game(&mut random)).collect();
        for (method, games) in [("roll", f64::from(GAMES)), ("crowd", 1e9)] {
            let row = sandbox.json(&format!("run {flags} --method {method} --games {games} --max-rounds {MAX_ROUNDS} --lengths lengths.csv"));
            let lengths: Vec<_> = csv_numbers(&sandbox.read("lengths.csv"))
                .into_iter()
                .filter(|it| it[0] <= MAX_ROUNDS.into())
                .collect();
            assert_fits(
                lengths.iter().map(|it| (it[1], it[2])),
                games,
                &format!("{method} {flags}"),
            );
            // The seats' exact probabilitys are for games without a limit.
            let is_settled = lengths.iter().map(|it| it[2]).sum::<f64>()
                > number(&row["p_finish"]) - 1e-8
                && (row["status"] == "ok" || rules.until == "first");
            let p_win = seats(&row["p_win"]);
            if is_settled {
                assert_fits(
                    seats(&row["sim_win"]).iter().map(|share| share * games).zip(p_win.clone()),
                    games,
                    &format!("seats, {method} {flags}"),
                );
            }
            if method == "roll" {
                let count = |rounds: f64| {
                    reference.iter().filter(|game| game.0 == Some(rounds as u32)).count() as f64
                };
                assert_fits(
                    lengths.iter().map(|it| (count(it[0]), it[2])),
                    games,
                    &format!("reference {flags}"),
                );
                let wins = |seat: usize| {
                    reference.iter().filter(|game| game.1 == Some(seat)).count() as f64
                };
                assert_fits(
                    (0..).map(wins).zip(p_win).filter(|_| is_settled),
                    games,
                    &format!("seats, reference {flags}"),
                );
                endless += u32::from(row["status"] == "endless");
                seats_compared += u32::from(is_settled && rules.players > 1);
            }
        }
    }
    assert!(endless >= 5 && seats_compared >= 50, "{endless} endless, {seats_compared} with seats");
}

#[test]
fn bumping_follows_the_exact_chain_of_two_players() {
    for (until, start) in [("first", 0), ("all", 0), ("first", 2)] {
        let jumps = HashMap::from([(3, 8), (9, 2), (11, 5)]);
        let rules = Rules {
            last: 12,
            jumps,
            die: ("3", &[1, 2, 3]),
            overshoot: "stay",
            start,
            chain: false,
            extra_roll: false,
            forfeit_after: None,
            enter: None,
            players: 2,
            until,
        };
        let mut probabilities = HashMap::from([([start; 2], 1.0)]);
        let (mut lengths, mut wins) = (vec![0.0; 600], [0.0; 2]);
        for (round, seat) in (1..600).flat_map(|round| [(round, 0), (round, 1)]) {
            for ((mut squares, probability), roll) in std::mem::take(&mut probabilities)
                .into_iter()
                .flat_map(|state| [1, 2, 3].map(|roll| (state, roll)))
            {
                let was_open = !squares.contains(&12);
                if squares[seat] != 12 {
                    squares[seat] = rules.step(squares[seat], roll);
                }
                if squares[0] == squares[1] && squares[seat] != 12 {
                    squares[1 - seat] = start;
                }
                wins[seat] += if was_open && squares[seat] == 12 { probability / 3.0 } else { 0.0 };
                if squares == [12, 12] || (until == "first" && squares[seat] == 12) {
                    lengths[round] += probability / 3.0;
                } else {
                    *probabilities.entry(squares).or_default() += probability / 3.0;
                }
            }
        }
        let sandbox = Sandbox::new();
        let row = sandbox
            .json(&format!("run {} --bump --games 4e5 --lengths lengths.csv", rules.flags()));
        if until == "first" {
            let mean = lengths.iter().enumerate().map(|(rounds, p)| rounds as f64 * p).sum();
            assert_close(number(&row["mean"]), mean, 1e-10);
            assert_close(number(&row["p_first"]), wins[0], 1e-10);
        } else {
            assert!(row["mean"].is_null() && row["z"].is_null());
        }
        let seen: HashMap<usize, f64> = csv_numbers(&sandbox.read("lengths.csv"))
            .iter()
            .map(|it| (it[0] as usize, it[1]))
            .collect();
        assert_fits(
            lengths
                .iter()
                .enumerate()
                .map(|(rounds, probability)| (*seen.get(&rounds).unwrap_or(&0.0), *probability)),
            4e5,
            until,
        );
        assert_fits(seats(&row["sim_win"]).iter().map(|share| share * 4e5).zip(wins), 4e5, until);
    }
}

#[test]
fn large_runs_fit_the_exact_histogram() {
    let runs = [
        ("--board classic-48 --method crowd", 1e12),
        ("--board classic-48 --method crowd --players 4 --until all", 1e15),
        ("--board classic --method crowd --players 64", 1e12),
        (
            "--board classic --method crowd --die 1:1:1:1:1:100000000 --overshoot win --max-rounds 300",
            1e15,
        ),
        ("king --method crowd --players 3", 1e12),
        ("king", 5e6),
        ("king --size 16 --may-stay false --players 3 --until all", 2e5),
        ("--board classic", 1e7),
        ("--size 25 --players 2", 5e5),
        ("--board classic --die 4d10 --overshoot win", 5e5),
        ("--board classic --die 20", 5e5),
    ];
    for (flags, games) in runs {
        let lengths = csv_numbers(
            &Sandbox::new().run(&format!("run {flags} --games {games} --lengths -")).ok().stdout,
        );
        // Beyond the listed lengths, only those that occurred have a row.
        let mut total = 0.0;
        let listed = lengths.iter().take_while(|it| {
            total += it[2];
            total < 1.0 - 1e-9 && (it[0] <= 300.0 || !flags.contains("max-rounds"))
        });
        assert_fits(listed.map(|it| (it[1], it[2])), games, flags);
    }
}

/// Each run misses its range with probability at most 5%, so 23 misses in 150 has one below 10⁻⁵.
#[test]
fn the_longest_of_a_trillion_games_is_where_it_is_expected() {
    let text =
        Sandbox::new().run("run king --size 3 --players 2 --games 1e12 --method crowd").ok().stdout;
    let range: Vec<f64> = text
        .split("expected to last ")
        .nth(1)
        .unwrap()
        .split_whitespace()
        .filter_map(|word| word.parse().ok())
        .take(2)
        .collect();
    let game =
        boardsweep::Game::new("king").with("size", 3).with("players", 2).with("method", "crowd");
    let longest = |seed: u32| {
        game.clone()
            .with("seed", seed)
            .simulate(1_000_000_000_000)
            .unwrap()
            .number("sim_max")
            .unwrap()
    };
    assert!((1..=150).filter(|seed| !(range[0]..=range[1]).contains(&longest(*seed))).count() < 23);
    assert!(range[1] - range[0] < 10.0);
}

#[test]
fn unfinished_games_never_pull_a_statistic_down() {
    for method in ["roll", "crowd"] {
        let row =
            json(&format!("run --board classic --max-rounds 40 --over 40,41 --method {method}"));
        assert!(
            ["sim_mean", "sim_se", "sim_sd", "sim_q75", "sim_max", "sim_over_41", "z"]
                .iter()
                .all(|column| row[column].is_null())
        );
        assert!((number(&row["sim_median"]) - 32.0).abs() <= 1.0);
        assert_eq!(number(&row["sim_over_40"]), number(&row["sim_unfinished"]) / 1e4);
    }
}

#[test]
fn games_that_can_no_longer_end_stop_at_once() {
    let dead_end = "--board classic --die 2d6 --max-rounds 1e15";
    for flags in [
        "",
        "--method crowd",
        "--players 3",
        "--players 3 --until all",
        "--players 2 --until all --bump",
        "--extra-roll",
    ] {
        assert!(
            number(&json(&format!("run {dead_end} {flags}"))["sim_unfinished"]) > 0.0,
            "{flags}"
        );
    }
    // The second token to reach the dead end frees the first.
    assert_eq!(json(&format!("run {dead_end} --players 2 --bump"))["sim_unfinished"], 0);
    assert_eq!(
        json("run --board '{ 5 = 1 }' --die 1 --extra-roll --players 2 --bump")["sim_unfinished"],
        10_000
    );
}

/// These are the counts of release 0.1.0. Stored jobs are known by a hash that says nothing of
/// `rand_distr`, so an upgrade that changes its binomial sampler must not pass unseen.
#[test]
fn the_counts_of_crowd_are_pinned() {
    for (flags, expected) in [
        ("--board classic --games 1e12", 39_225_131_242_597),
        ("--board classic --extra-roll --players 3 --games 1e6", 18_008_638),
        ("king --players 2 --until all --games 500", 14_764),
    ] {
        let arguments = format!("run {flags} --method crowd --lengths -");
        let lengths = csv_numbers(&Sandbox::new().run(&arguments).ok().stdout);
        let rounds: u64 = lengths.iter().map(|it| it[0] as u64 * it[1] as u64).sum();
        assert_eq!(rounds, expected, "{flags}");
    }
}
