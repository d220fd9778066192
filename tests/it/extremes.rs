//! Results at the edge of what floats hold are right, or are missing with a note.

use serde_json::Value;

use crate::support::{Sandbox, assert_close, assert_has, csv_numbers, number};

fn solve(turn: &str, arguments: &str) -> Value {
    Sandbox::with_game("", turn, "").json(&format!("run game.toml --games 0 {arguments}"))
}

/// The length is negative binomial: 274 + k rounds have probability C(273 + k, k) 0.9ᵏ 10⁻²⁷⁴.
#[test]
fn the_smallest_probabilities_of_a_game_file_keep_their_digits() {
    let sandbox = Sandbox::with_game("", "if chance(0.1): at += 1\nif at == 274: win", "");
    assert_close(number(&sandbox.json("run game.toml --games 0")["p_min"]), 1e-274, 1e-9);
    let rows = csv_numbers(&sandbox.run("run game.toml --games 0 --lengths -").ok().stdout);
    let mut probability = 1e-274;
    for (k, row) in (0..40).map(f64::from).zip(&rows) {
        assert_eq!(row[0], 274.0 + k);
        assert_close(row[2], probability, 1e-9);
        probability *= 0.9 * (274.0 + k) / (k + 1.0);
    }
}

/// The shortest game is 400 sixes, and 6⁴⁰⁰ is 1.82 × 10³¹¹.
#[test]
fn a_probability_too_small_to_invert_is_still_reported() {
    for (squares, text) in [(2400, "1 in 1.8e311"), (3000, "below 1e-308")] {
        let command = format!("run --squares {squares} --snakes 0 --ladders 0 --games 0");
        assert_has(&Sandbox::new().run(&command).ok().stdout, &[text]);
    }
}

/// Half of the games end in round 100, and the others never quite add up to a half before it.
#[test]
fn a_quantile_on_a_plateau_is_null_and_one_on_an_exact_tie_is_given() {
    let row = solve(
        "if at == 0: at = if(chance(1/2), 1, 2)
        if at == 1:
            if chance(1/2): win
        if at >= 2: at += 1
        if at == 102: win"
            .replace("\n        ", "\n")
            .as_str(),
        "",
    );
    assert_eq!(
        [&row["q25"], &row["median"], &row["q75"]],
        [&1.0.into(), &Value::Null, &100.0.into()]
    );
    assert_has(row["note"].as_str().unwrap(), &["is flat within rounding error"]);

    let coin = solve("if chance(1/2): win", "");
    assert_eq!(
        [&coin["median"], &coin["q75"], &coin["note"]],
        [&1.0.into(), &2.0.into(), &Value::Null]
    );
    let uniform = solve("at += 1\nif chance(1 / (1001 - at)): win", "");
    assert_eq!([&uniform["median"], &uniform["q99"]], [500.0, 990.0]);
}

#[test]
fn a_listing_that_is_cut_short_says_how_much_is_missing() {
    let sandbox = Sandbox::with_game("", "if chance(1/10000): win", "games = 0");
    // (1 − 1/10000)¹⁰⁰⁰⁰ is 1/e, nearly.
    sandbox
        .run("run game.toml --games 0 --lengths -")
        .says(0, &["37% of the probability is missing"]);
    assert!(!sandbox.run("run --games 0 --lengths -").ok().stderr.contains("missing"));
    sandbox.sweep("").says(0, &["lengths.parquet is empty", "lengths = \"all\""]);
    sandbox.write("test.toml", "game = 'game.toml'\ngames = 0\nlengths = 'all'");
    sandbox.sweep("").says(0, &["1 job", "up to 37%"]);
}
