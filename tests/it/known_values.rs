//! The exact engine against values that were computed independently of it, in rational or double
//! arithmetic. Where a source is named, the figure also agrees with that publication.

use std::f64::consts::PI;

use serde_json::Value;

use crate::support::{Sandbox, assert_close, assert_has, csv_numbers, json, number};

/// `expected` is `column=figure` pairs. A figure with a point must be right to its last digit, or
/// to `relative` if that is looser; any other must be exact. A column may end in a seat: `p_win.0`.
#[track_caller]
fn check_within(arguments: &str, expected: &str, relative: f64) -> Value {
    let row = json(&format!("run {arguments} --games 0"));
    for (column, figure) in expected.split_whitespace().map(|pair| pair.split_once('=').unwrap()) {
        let actual = number(row.pointer(&format!("/{}", column.replace('.', "/"))).unwrap());
        let (value, tolerance) = match figure.split_once('/') {
            Some((above, below)) => {
                (above.parse::<f64>().unwrap() / below.parse::<f64>().unwrap(), 1e-12 * actual)
            }
            None => {
                let (digits, power) = figure.split_once('e').unwrap_or((figure, "0"));
                let unit = digits.split_once('.').map(|(_, places)| {
                    10f64.powi(power.parse::<i32>().unwrap() - places.len() as i32)
                });
                (figure.parse().unwrap(), 0.51 * unit.unwrap_or(0.0))
            }
        };
        assert!(
            (actual - value).abs() <= tolerance.max(relative * value),
            "{arguments}: {column} is {actual}, not {figure}"
        );
    }
    row
}

#[track_caller]
fn check(arguments: &str, expected: &str) -> Value {
    check_within(arguments, expected, 0.0)
}

fn board(squares: u32, jumps: impl IntoIterator<Item = [u32; 2]>) -> String {
    format!("--board '{{ squares = {squares}, jumps = {:?} }}'", Vec::from_iter(jumps))
}

fn classic_jumps() -> Vec<[u32; 2]> {
    let facts = json("board --board classic");
    facts["jumps"]
        .as_array()
        .unwrap()
        .iter()
        .map(|jump| ["source", "target"].map(|end| number(&jump[end]) as u32))
        .collect()
}

/// Althoen, King and Schilling 1993; VanderPlas 2017.
#[test]
fn classic() {
    check(
        "--board classic --over 100",
        "mean=39.2251223082 sd=25.2249571128 min=7 p_min=423/279936 mode=22 q25=22 median=32 q75=50 q90=72 q99=128 p_over_100=0.0309633264",
    );
    check("--board classic --overshoot win", "mean=35.8349384137 q25=20 median=29 q75=45");
    check("--board classic --overshoot bounce", "mean=43.3245974417 q25=22 median=35 q75=55");
}

/// Leon Matthews 2024; DataGenetics 2011.
#[test]
fn classic_48() {
    check(
        "--board classic-48 --over 100,400,728",
        "mean=39.5983656402 median=33 min=7 p_min=438/279936 p_over_100=0.0326367204 p_over_400=1.7440587e-7 p_over_728=3.0015696e-13",
    );
    check("--board classic-48 --overshoot win", "mean=36.1930702190 mode=20 median=30");
}

#[test]
fn a_million_games_seldom_hold_one_of_over_400_turns() {
    let over = number(&json("run --board classic-48 --games 0 --over 400")["p_over_400"]);
    assert_eq!((100.0 * (1.0 - (1.0 - over).powi(1_000_000))).round(), 16.0);
}

/// Cheteyan, Hengeveld and Jones 2011.
#[test]
fn the_best_die_for_classic_has_15_faces() {
    let mean = |faces: u32| {
        boardsweep::Game::new("snakes")
            .with("board", "classic")
            .with("die", faces)
            .solve()
            .unwrap()
            .number("mean")
            .unwrap()
    };
    assert_eq!((2..=20).min_by(|a, b| mean(*a).total_cmp(&mean(*b))), Some(15));
    check("--board classic --die 15", "mean=25.8058950771");
}

#[test]
fn house_rules() {
    check("--board classic --start 1", "mean=39.8776206890");
    check("--board classic --enter 6", "mean=40.9403029618");
    check("--board classic --extra-roll", "mean=32.7993617860 min=1");
    check("--board classic --extra-roll --forfeit-after 3", "mean=33.4439974782 min=3");
    check("--board classic --die 2d6 --overshoot win", "mean=16.8274699021");
    check("--board classic-48 --die 2:2:2:2:1:1", "mean=44.1069802642");
}

#[test]
fn small_and_bare_boards() {
    check("--snakes 0 --ladders 0", "mean=100/3");
    check("--size 25 --snakes 0 --ladders 0", "mean=550/3");
    check(&board(10, [[3, 10]]), "mean=6/1 min=1");
    let chained = board(36, [[2, 15], [15, 36]]) + " --start 1";
    check(&chained, "mean=11.5924919822 min=3");
    check(&(chained + " --chain"), "mean=9.7991572527 min=1");
}

#[test]
fn boards_that_trap_a_token_are_endless() {
    let row = check("--board classic --die 2d6", "p_finish=0.6390667262");
    assert_eq!(
        (&row["status"], &row["mean"], &row["sd"], &row["q75"]),
        (&"endless".into(), &Value::Null, &Value::Null, &Value::Null)
    );
    assert_has(row["note"].as_str().unwrap(), &["square 99"]);
    let wall = board(20, (8..=13).map(|head| [head, 7]).chain([[1, 19]]));
    assert_has(check(&wall, "p_finish=1/6")["note"].as_str().unwrap(), &["squares 2–7"]);
    check(&format!("{wall} --players 2"), "p_finish=11/36");
    check(&format!("{wall} --players 2 --until all"), "p_finish=1/36");
}

#[test]
fn what_single_jumps_do_to_classic() {
    let with = |jump: [u32; 2]| board(100, classic_jumps().into_iter().chain([jump]));
    check(&with([79, 81]), "mean=41.9487");
    check(&with([29, 27]), "mean=38.0451");
    let facts = json("board --board classic");
    let of = |source: u32, key: &str| {
        number(
            &facts["jumps"]
                .as_array()
                .unwrap()
                .iter()
                .find(|jump| jump["source"] == source)
                .unwrap()[key],
        )
    };
    assert_close(of(80, "mean_without"), 58.9908, 1e-6);
    assert_close(of(87, "mean_without"), 31.9413, 2e-6);
    assert_close(of(87, "taken"), 0.5251287063, 1e-10);
}

#[test]
fn classic_48_has_438_shortest_games() {
    let shortest = &json("board --board classic-48 --routes 1000")["shortest"];
    let routes = shortest["routes"].as_array().unwrap();
    assert_eq!(
        (number(&shortest["turns"]), number(&shortest["count"]), routes.len()),
        (7.0, 438.0, 438)
    );
    assert!(routes.contains(&serde_json::json!({ "rolls": [4, 6, 4, 4, 6, 5, 5], "squares": [14, 20, 24, 84, 90, 75, 100] })));
}

/// The last line agrees with possiblywrong 2015 and RobinFiveWords.
#[test]
fn several_players() {
    check(
        "--board classic --players 2",
        "mean=26.33095664 mean_turns=52.154002 p_win.0=0.5079115939 p_win.1=0.4920884061 p_first=0.5079115939",
    );
    check(
        "--board classic --players 3",
        "mean=21.728051 mean_turns=64.164944 p_win.0=0.3429885130 p_win.1=0.3332305653 p_win.2=0.3237809217",
    );
    check(
        "--board classic --players 4",
        "mean=19.26697475 mean_turns=75.534639 p_win.0=0.2600788392 p_win.1=0.2532246570 p_win.2=0.2465745325 p_win.3=0.2401219712",
    );
    check("--board classic --players 2 --until all", "mean=52.11928797");
    check("--board classic --players 3 --until all", "mean=60.4105475");
    check("--board classic --players 4 --until all", "mean=66.55997666 p_win.3=0.2401219712");
    check(
        "--board classic-48 --players 2",
        "mean=26.513296 mean_turns=52.518789 p_first=0.5078027735",
    );
}

/// Walls of five snakes, with two free squares between them.
fn walls(first: u32, count: u32, to: u32) -> impl Iterator<Item = [u32; 2]> {
    (0..count).flat_map(move |wall| (0..5).map(move |head| [first + 7 * wall + head, to]))
}

#[test]
fn slow_boards() {
    let slow = |jumps: Vec<[u32; 2]>, flags: &str, moments: &str, median: &str| {
        let arguments = format!("{} {flags}", board(100, jumps));
        check_within(&arguments, moments, 1e-9);
        check_within(&arguments, median, 1e-6);
    };
    slow(walls(10, 4, 1).collect(), "", "mean=3233760.69935 sd=3233729.57826", "median=2241482");
    slow(
        walls(10, 8, 1).collect(),
        "",
        "mean=5.43143927833e12 sd=5.43143927830e12",
        "median=3764786822167",
    );
    slow(walls(10, 8, 1).collect(), "--players 4", "mean=1.35785981961e12", "p_first=1/4");
    slow(walls(10, 8, 1).collect(), "--players 4 --until all", "mean=1.13154984965e13", "");
    slow(
        walls(10, 13, 1).collect(),
        "",
        "mean=3.28418363336e20 sd=3.28418363336e20",
        "median=2.27642262590e20",
    );
    slow(
        walls(10, 6, 1).chain(walls(54, 6, 51)).collect(),
        "",
        "mean=6803064176.01 sd=4938332147.69",
        "median=5641194200",
    );
}

/// The least and the greatest of two lengths add up to the two lengths, and so do their squares.
#[test]
fn two_players_on_a_board_with_two_bottlenecks_add_up() {
    let arguments = board(100, walls(10, 6, 1).chain(walls(54, 6, 51)));
    let [first, all] = ["first", "all"]
        .map(|until| json(&format!("run {arguments} --games 0 --players 2 --until {until}")));
    let square = |row: &Value| number(&row["mean"]).powi(2) + number(&row["sd"]).powi(2);
    assert_close(number(&first["mean"]) + number(&all["mean"]), 2.0 * 6803064176.01, 1e-9);
    assert_close(
        square(&first) + square(&all),
        2.0 * (6803064176.01f64.powi(2) + 4938332147.69f64.powi(2)),
        1e-9,
    );
}

/// With two throws of 1 in 100,001 to make, the length is a sum of two geometric waits, slow enough to
/// need matrix squaring. The mean is the sum of its squared survival curve, in closed form.
#[test]
fn a_squared_tail_keeps_the_promised_accuracy() {
    let arguments = board(5, [[2, 1], [4, 3]]) + " --die 100000:1 --start 1 --players 2";
    let row = check_within(&arguments, "mean=125001.62500125", 1e-9);
    assert_close(number(&row["p_win"][0]) + number(&row["p_win"][1]), 1.0, 1e-9);
}

/// Fourteen such waits make a negative binomial distribution, whose tail is a sum of fourteen terms.
#[test]
fn many_bottlenecks_in_a_row_have_their_quantiles() {
    let arguments = board(29, (1..=14).map(|wait| [2 * wait, 2 * wait - 1]));
    let row = json(&format!("run {arguments} --die 100000:1 --start 1 --games 0 --over 1.5e6"));
    let over = |turns: f64| {
        let (p, mut term) = (1.0 / 100_001.0, (turns * (-1.0 / 100_001f64).ln_1p()).exp());
        let next = |done: u32| {
            let factor = (turns - f64::from(done)) / f64::from(done + 1) * p / (1.0 - p);
            let following = term * factor;
            std::mem::replace(&mut term, following)
        };
        (0..14).map(next).sum::<f64>()
    };
    assert_close(number(&row["p_over_1500000"]), over(1.5e6), 1e-7);
    let median = number(&row["median"]);
    assert!(over(median) <= 0.5 && over(median - 1.0) > 0.5, "{median}");
}

#[test]
fn king() {
    // A geometric law with p = 8/9 has the skewness (2 − p) / √(1 − p).
    check("king --size 1", "mean=9/8 skewness=10/3");
    check("king --size 2", "mean=9/5");
    check("king --size 3", "mean=261/70");
    check("king --size 8", "mean=825415668/46627015");
    check(
        "king --over 100,118",
        "mean=8229389619735/369396168248 sd=15.3586453014 min=5 mode=10 q25=11 median=18 q75=28 p_over_100=0.0020953121 p_over_118=0.0006347449 p_finish=1",
    );
    check("king --may-stay false", "mean=19.8026228318");
    check("king --size 25", "mean=149.5799999397");
}

/// The formula that docs/engines.md derives.
#[test]
fn the_king_follows_his_formula() {
    for side in [1, 2, 5, 8, 9, 14] {
        let on_grid = |turns: f64| {
            let term = |k: u32| {
                let angle = f64::from(k) * PI / f64::from(side + 1);
                let sines: f64 = (1..=side).map(|j| (f64::from(j) * angle).sin()).sum();
                let weight = 2.0 / f64::from(side + 1)
                    * (f64::from(u32::div_ceil(side, 2)) * angle).sin()
                    * sines;
                weight * ((1.0 + 2.0 * angle.cos()) / 3.0).powi(turns as i32)
            };
            (1..=side).map(term).sum::<f64>().powi(2)
        };
        let lengths = csv_numbers(
            &Sandbox::new()
                .run(&format!("run king --size {side} --games 0 --lengths -"))
                .ok()
                .stdout,
        );
        assert!(
            on_grid(lengths[lengths.len() - 1][0]) < 1e-9
                && on_grid(lengths[lengths.len() - 2][0]) >= 1e-9
        );
        for row in &lengths {
            assert_close(row[2], on_grid(row[0] - 1.0) - on_grid(row[0]), 1e-7);
        }
        let mean: f64 = (0..5000).map(|turns| on_grid(turns.into())).sum();
        let central = |power: i32| {
            (1..5000)
                .map(f64::from)
                .map(|t| (t - mean).powi(power) * (on_grid(t - 1.0) - on_grid(t)))
                .sum::<f64>()
        };
        assert_close(
            number(&json(&format!("run king --size {side} --games 0"))["skewness"]),
            central(3) / central(2).powf(1.5),
            1e-8,
        );
    }
}

/// Each turn gains a square with probability 1/11, so the mean is 11 turns a square. The curve has
/// not even begun after the turns that are stepped.
#[test]
fn one_players_mean_needs_no_curve() {
    let flags = "--squares 10000 --snakes 0 --ladders 0 --die 1:10 --extra-roll --forfeit-after 1";
    check_within(flags, "mean=110000 sd=1048.80884817 p_first=1", 1e-9);
}

#[test]
fn a_quantile_that_is_reached_exactly_counts() {
    // Three of the six faces finish at once.
    check("--squares 4 --snakes 0 --ladders 0 --overshoot win", "median=1 q75=2");
    // A die of one face leaves nothing to chance.
    check("--snakes 0 --ladders 0 --die 1 --players 3", "mean=100 sd=0 q99=100 mode=100 p_first=1");
}

/// Twenty sixes in a row come once in 10¹⁵ turns, so the rule cannot show. The two games are solved
/// in different ways: one by whole turns, the other roll by roll.
#[test]
fn a_forfeit_that_never_comes_changes_no_statistic() {
    let game = "run --size 30 --extra-roll --games 0";
    let (without, with) = (json(game), json(&format!("{game} --forfeit-after 20")));
    for column in ["mean", "sd", "skewness", "q99"] {
        assert_close(number(&with[column]), number(&without[column]), 1e-9);
    }
}

/// With `bounce`, a roll of 2 from the last square but one stays there. Without jumps, the last six
/// squares then each finish with probability 1/6, as they do when a high roll is wasted.
#[test]
fn a_large_plain_board_takes_as_long_with_bounce() {
    let row = json("run --size 25 --snakes 0 --ladders 0 --overshoot bounce --games 100");
    assert_close(number(&row["mean"]), 550.0 / 3.0, 1e-9);
}
