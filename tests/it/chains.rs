//! Exact answers for game files and for players who interact, against values from elsewhere.

use serde_json::Value;

use crate::support::{Sandbox, assert_close, assert_has, csv_numbers, json, number, project};

const EXACT_COLUMNS: [&str; 17] = [
    "p_finish",
    "mean",
    "sd",
    "skewness",
    "min",
    "p_min",
    "mode",
    "q25",
    "median",
    "q75",
    "q90",
    "q99",
    "mean_turns",
    "p_first",
    "p_over_100",
    "p_over_700",
    "states",
];

/// A seat's probability is named `p_win/0`.
#[track_caller]
fn assert_statistics(row: &Value, expected: &[(&str, f64)]) {
    for (column, figure) in expected {
        let found = row.pointer(&format!("/{column}")).unwrap_or_else(|| panic!("no {column}"));
        let is_close =
            found.as_f64().is_some_and(|found| (found - figure).abs() <= 1e-9 * figure.abs());
        assert!(is_close, "{column} is {found}, not {figure}: {}", row["note"]);
    }
}

fn solve(rules: &str, flags: &str) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("game.toml", rules);
    sandbox.json(&format!("run game.toml --games 0 {flags}"))
}

#[test]
fn the_built_in_games_have_their_known_statistics() {
    let known: [(&str, &[(&str, f64)]); 14] = [
        (
            "cherry-o",
            &[
                ("mean", 15.801979299407),
                ("sd", 12.408674716793),
                ("q25", 7.0),
                ("median", 12.0),
                ("q75", 21.0),
            ],
        ),
        ("cherry-o --players 2", &[("mean", 9.585541378052), ("p_first", 0.518720469382)]),
        (
            "craps",
            &[("mean", 557.0 / 165.0), ("sd", 3.0039582090879), ("p_end_win", 244.0 / 495.0)],
        ),
        ("pig", &[("mean", 12.636769490454), ("sd", 4.4501658391974)]),
        ("pig --players 2", &[("mean", 10.200659359259), ("p_first", 0.5346983261654)]),
        (
            "orchard",
            &[("mean", 22.271804930518), ("sd", 3.7059507937559), ("p_end_win", 0.7684969326194)],
        ),
        (
            "orchard --fruit 10 --path 9 --basket 2",
            &[("mean", 40.12340315458), ("p_end_win", 0.684047498128)],
        ),
        (
            "left-center-right",
            &[
                ("mean", 6.6243340280428),
                ("sd", 2.7199496450355),
                ("mean_turns", 18.863028485351),
                ("p_win/0", 0.3068430142465),
                ("p_win/1", 0.3280187297431),
                ("p_win/2", 0.3651382560104),
            ],
        ),
        (
            "goose",
            &[
                ("mean", 20.5648114562),
                ("sd", 16.854979905423),
                ("p_win/0", 0.3936251373938),
                ("p_win/1", 0.3799853120789),
                ("p_end_draw", 0.2263895505274),
            ],
        ),
        ("goose --players 1", &[("p_finish", 0.3887715385383)]),
        (
            "tennis",
            &[("mean", 6.0740740740741), ("sd", 2.2888769027614), ("p_end_server", 208.0 / 243.0)],
        ),
        ("knight", &[("mean", 168.0), ("sd", 202.00298070494), ("min", 2.0), ("p_min", 1.0 / 6.0)]),
        (
            "sheets",
            &[("mean", 15.0), ("p_min", 1.0), ("sd", 0.0), ("total_singles", 0.46439878160109)],
        ),
        ("snakes-rules", &[("mean", 39.2251223082), ("sd", 25.2249571128)]),
    ];
    for (game, expected) in known {
        assert_statistics(&json(&format!("run {game} --games 0")), expected);
    }
}

#[test]
fn games_beyond_the_built_in_ones_have_their_known_statistics() {
    let solve = |name: &str| {
        solve(
            &std::fs::read_to_string(project().join("tests/games").join(name)).unwrap(),
            "--over 3",
        )
    };
    let expected = [("mean", 191283.0 / 17248.0), ("p_over_3", 1.0 - 347897.0 / 7558272.0)];
    assert_statistics(&solve("yahtzee.toml"), &expected);
    // The second pattern loses only if the first three tosses are heads.
    assert_statistics(&solve("penney.toml"), &[("mean", 7.0), ("p_end_second", 7.0 / 8.0)]);
    // Three dice against two take both armies 2,890 times in 7,776, and one 2,611 times.
    let (two_on_one, one_on_two) =
        ((125.0 + 91.0 * 15.0 / 36.0) / 216.0, 55.0 / 216.0 * 15.0 / 36.0);
    let taken = (2890.0 + 2611.0 * two_on_one + 2275.0 * one_on_two) / 7776.0;
    assert_statistics(&solve("risk.toml"), &[("p_end_taken", taken)]);
}

#[test]
fn players_who_bump_each_other_have_an_exact_answer() {
    for game in ["--board classic", "snakes-rules"] {
        let row = json(&format!("run {game} --bump --players 2 --games 0"));
        let expected = [
            ("states", 12801.0),
            ("mean", 28.047215826845),
            ("sd", 15.11115763913),
            ("median", 24.0),
            ("p_win/0", 0.5055716890734),
            ("p_win/1", 0.4944283109266),
        ];
        assert_statistics(&row, &expected);
    }
}

#[test]
fn three_players_who_bump_each_other_are_solved_within_a_raised_budget() {
    let row = json("run --board classic --bump --players 3 --games 0 --max-states 2e6");
    let expected = [
        ("states", 1_517_041.0),
        ("mean", 24.103812451799),
        ("sd", 11.761755676556),
        ("median", 22.0),
        ("p_win/0", 0.3392907749858),
        ("p_win/1", 0.3331343267711),
        ("p_win/2", 0.3275748982431),
    ];
    assert_statistics(&row, &expected);
}

#[test]
fn snakes_as_a_file_agrees_with_the_built_in_game_in_every_exact_column() {
    for flags in [
        "",
        "--players 3",
        "--players 4 --until all",
        "--extra-roll --players 2",
        "--bump --players 2",
        "--bump --extra-roll --players 2",
    ] {
        let [built_in, file] = ["--board classic", "snakes-rules"]
            .map(|game| json(&format!("run {game} {flags} --games 0 --over 100,700")));
        assert_statistics(&file, &EXACT_COLUMNS.map(|column| (column, number(&built_in[column]))));
    }
}

/// The oracle steps a knight's chances over the board.
#[test]
fn the_knights_periodic_tail_is_right_far_out() {
    let leaps = |(x, y): (i32, i32)| -> Vec<usize> {
        let squares = (0..64).filter(|to| (to / 8 - x).abs() * (to % 8 - y).abs() == 2);
        squares.map(|to| to as usize).collect()
    };
    let moves: Vec<_> = (0..64).map(|from| leaps((from / 8, from % 8))).collect();
    let (mut mass, mut probabilities, mut over) = (vec![0.0; 64], vec![0.0], vec![1.0]);
    mass[0] = 1.0;
    for _ in 0..20_001 {
        let mut next = vec![0.0; 64];
        for (targets, mass) in moves.iter().zip(&mass) {
            for to in targets {
                next[*to] += mass / targets.len() as f64;
            }
        }
        probabilities.push(std::mem::take(&mut next[0]));
        over.push(next.iter().sum());
        mass = next;
    }
    let row = json("run knight --games 0 --over 20000,20001");
    let q99 = over.iter().position(|over| *over <= 0.01).unwrap() as f64;
    assert_statistics(
        &row,
        &[("p_over_20000", over[20_000]), ("p_over_20001", over[20_001]), ("q99", q99)],
    );
    let listed = csv_numbers(&Sandbox::new().run("run knight --games 0 --lengths -").ok().stdout);
    assert!(listed.len() > 1000);
    for (index, row) in listed.iter().enumerate() {
        assert_eq!(row[0], 2.0 * (index + 1) as f64);
        assert_close(row[2], probabilities[row[0] as usize], 1e-9);
    }
}

const STREAKS: &str =
    "[parameters]\nsixes = 39\nstages = 1\n[player]\nrun = 0\ndone = 0\n[rules]\nturn = '''
if roll(6) == 6: run += 1
else: run = 0
if run == sixes: run = 0; done += 1
if done == stages: win
'''";

/// The wait for n sixes in a row has the mean (6ⁿ⁺¹ − 6) / 5, and is all but exponential.
#[test]
fn a_game_of_ten_to_the_thirty_turns_keeps_its_digits() {
    let wait = (6f64.powi(40) - 6.0) / 5.0;
    let expected = [
        ("mean", wait),
        ("sd", wait),
        ("skewness", 2.0),
        ("median", wait * 2f64.ln()),
        ("p_min", 6f64.powi(-39)),
    ];
    assert_statistics(&solve(STREAKS, ""), &expected);
    assert_statistics(
        &solve(STREAKS, "--players 3"),
        &[("mean", wait / 3.0), ("p_first", 1.0 / 3.0)],
    );
    let last_of_two = solve(STREAKS, "--players 2 --until all");
    assert_statistics(&last_of_two, &[("mean", 1.5 * wait), ("mean_turns", 2.0 * wait)]);
    assert_close(number(&last_of_two["mode"]), wait * 2f64.ln(), 1e-6);

    // Two such waits make a gamma distribution of shape 2, and the least of two of those has the mean 5/4.
    let twice = solve(STREAKS, "--stages 2");
    assert_statistics(
        &twice,
        &[
            ("mean", 2.0 * wait),
            ("sd", 2f64.sqrt() * wait),
            ("median", 1.678_346_990_016_661 * wait),
        ],
    );
    assert_close(number(&twice["mode"]), wait, 1e-6);
    assert_statistics(&solve(STREAKS, "--stages 2 --players 2"), &[("mean", 1.25 * wait)]);

    let rare =
        solve("[rules]\nturn = \"if chance(1e-30): end 'at last'\"", "--players 2 --fraction");
    assert_statistics(&rare, &[("mean", 5e29), ("mean_turns", 1e30), ("p_end_at_last", 1.0)]);
    assert_eq!(rare["mean_fraction"], format!("1{}/1{}", "0".repeat(60), "9".repeat(30)));
}

/// From k, a fair walk leaves 0..n after k(n − k) steps on average, at the top with probability k/n.
const RUIN: &str = "[parameters]\nn = 10\n[shared]\nk = 'floor(n / 4)'\n[rules]\nturn = '''
k += roll([-1, 1])
if k == 0: end 'ruin'
if k == n: end 'rich'\n'''";

#[test]
fn a_slow_periodic_game_has_every_statistic() {
    let row = solve(RUIN, "--n 120");
    assert_statistics(&row, &[("mean", 30.0 * 90.0), ("p_end_rich", 0.25), ("min", 30.0)]);
    assert!(row["q99"].is_number() && row["note"].is_null(), "{row}");
}

#[test]
#[ignore = "it takes ten seconds to use up the engine's patience"]
fn a_slow_game_with_many_states_says_what_is_missing() {
    let row = solve(RUIN, "--n 40000");
    assert_statistics(&row, &[("mean", 3e8), ("p_end_rich", 0.25)]);
    assert!(row["median"].is_null());
    assert_has(row["note"].as_str().unwrap(), &["some exact statistics are missing"]);
}

/// Every turn counts one, so a counter's total is the turns of all players.
#[test]
fn a_counter_runs_over_all_seats_until_the_game_ends() {
    let game = "[player]\nx = 0\n[counters]\nturns = 0\nowed = 0\n[rules]\nturn = '''
turns += 1; owed -= 1 / 2
x += roll(3)
if x >= 9: win\n'''";
    for flags in ["--players 1", "--players 3", "--players 3 --until all"] {
        let row = solve(game, flags);
        let turns = number(&row["mean_turns"]);
        assert_statistics(&row, &[("total_turns", turns), ("total_owed", -turns / 2.0)]);
    }
}

#[test]
fn fractions_are_in_lowest_terms() {
    let classic = "225837582538403273407117496273279920181931269186581786048583/5757472998140039232950575874628786131130999406013041613400";
    let known = [
        ("craps", "557/165"),
        ("knight", "168"),
        ("tennis", "164/27"),
        ("tennis --p 0.5", "27/4"),
        ("king --size 8", "825415668/46627015"),
        ("--board classic", classic),
        ("snakes-rules", classic),
    ];
    for (game, mean) in known {
        assert_eq!(
            json(&format!("run {game} --games 0 --fraction"))["mean_fraction"],
            mean,
            "{game}"
        );
    }
    // Whoever first throws a six wins. The last of two takes 6 + 6 − 36/11 rounds.
    for (until, mean) in [("first", "36/11"), ("all", "96/11")] {
        let row = solve(
            "[rules]\nturn = 'if roll(6) == 6: win'",
            &format!("--players 2 --until {until} --fraction"),
        );
        assert_eq!(row["mean_fraction"], mean);
        assert_eq!(row["p_win_fraction"], serde_json::json!(["6/11", "5/11"]));
    }
    // The first prime that the solver tries divides this game's only pivot.
    let unlucky = solve("[rules]\nturn = 'if chance((2 ** 61 - 1) / 2 ** 62): win'", "--fraction");
    assert_eq!(unlucky["mean_fraction"], format!("{}/{}", 1u64 << 62, (1u64 << 61) - 1));
    let trapped = json("run --board classic --die 2d6 --games 0 --fraction");
    let (top, bottom) = trapped["p_win_fraction"][0].as_str().unwrap().split_once('/').unwrap();
    assert_close(top.parse::<f64>().unwrap() / bottom.parse::<f64>().unwrap(), 0.6390667262, 1e-9);
    assert!(trapped["mean_fraction"].is_null());
    let sandbox = Sandbox::new();
    sandbox.run("run --board classic --players 2 --fraction").says(2, &["up to 5,000 states"]);
    sandbox.write("root.toml", "[rules]\nturn = 'if chance(sqrt(1 / 2)): win'");
    sandbox.run("run root.toml --fraction").says(2, &["not a fraction"]);
    assert_statistics(&sandbox.json("run root.toml"), &[("mean", 2f64.sqrt())]);
}

#[test]
fn players_are_independent_unless_a_rule_that_can_be_reached_says_otherwise() {
    let game = "[parameters]\ntheft = 0.0\n[player]\nx = 0\n[rules]\nturn = '''
x += roll(2)
if chance(theft): next.x = 0
if x >= 5: win\n'''";
    assert_eq!(solve(game, "--players 9 --until all")["states"], 5);
    assert!(number(&solve(game, "--players 2 --theft 1/3")["states"]) > 10.0);
    Sandbox::new().run("run goose --until all").says(2, &["needs independent players"]);
}
