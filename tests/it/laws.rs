//! Growth laws, cells, shares of variance, and the findings that rest on them.
//!
//! Random boards come from fixed seeds, so no test here can fail by chance. The expected laws are
//! from an independent solver, with 4,000 boards a size.

use serde_json::Value;

use crate::support::{Sandbox, assert_close, assert_has, number};

const SIZES: &str = "[4, 6, 8, 10, 13, 16, 20, 25]";
const DEFAULT_BOARDS: &str =
    "snakes = { random = [1, 'size - 1'] }\nladders = { random = [1, 'size - 1'] }";

fn shown(sandbox: &Sandbox, arguments: &str) -> Vec<Value> {
    sandbox.json(&format!("show test {arguments}")).as_array().unwrap().clone()
}

fn best_law(rules: &str, sizes: &str) -> Value {
    let sandbox = Sandbox::with(&format!("games = 0\nsize = {sizes}\n{rules}"));
    sandbox.sweep("--quiet");
    let laws = shown(&sandbox, "--laws --where best");
    assert_eq!(laws.len(), 1, "{laws:?}");
    laws[0].clone()
}

/// The law at a size, as the formula language reads it.
fn law_at(law: &Value, size: u32) -> f64 {
    let formula = &law["formula"];
    let sandbox = Sandbox::with(&format!("games = 0\nsize = {size}\n[columns]\nlaw = {formula}"));
    sandbox.sweep("--quiet");
    number(&sandbox.column("law")[0])
}

fn assert_predicts_size_40(law: &Value, rules: &str) {
    let sandbox = Sandbox::with(&format!("games = 0\nsize = 40\n{rules}"));
    sandbox.sweep("--quiet");
    assert_close(law_at(law, 40), number(&shown(&sandbox, "--cells")[0]["job_median"]), 0.1);
}

#[test]
fn without_jumps_length_is_linear_in_the_squares() {
    let law = best_law("snakes = 0\nladders = 0", "'3..25'");
    assert_eq!(law["law"], "linear in the squares");
    assert_close(law_at(&law, 40), 4.7619 + 2.0 / 7.0 * 1600.0, 1e-3);
}

#[test]
fn on_the_default_boards_length_is_linear_in_the_squares() {
    let rules = format!("{DEFAULT_BOARDS}\nseed = {{ from = 1, to = 30, precision = '5%' }}");
    let law = best_law(&rules, SIZES);
    assert_eq!(law["law"], "linear in the squares");
    for size in [10, 25] {
        assert_close(law_at(&law, size), 4.7 + 0.309 * f64::from(size * size), 0.05);
    }
    assert_predicts_size_40(&law, &rules);
}

#[test]
fn with_short_jumps_length_is_linear_in_the_squares() {
    let rules = "snakes = 'round(0.09 * squares)'\nladders = 'snakes'\nmax_jump = 10\n\
                 seed = { from = 1, to = 30, precision = '3%' }";
    let law = best_law(rules, "[8, 10, 13, 16, 20, 25]");
    assert_eq!(law["law"], "linear in the squares");
    assert_predicts_size_40(&law, rules);
}

#[test]
fn with_snakes_alone_length_is_exponential_in_the_squares() {
    let rules = "snakes = 'round(0.02 * squares)'\nladders = 0\nseed = { from = 1, to = 30, precision = '15%' }";
    let law = best_law(rules, "{ from = 10, to = 40, step = 5 }");
    assert_eq!(law["law"], "exponential in the squares");
    assert_close(number(&law["k"]), 0.0068, 0.1);
    assert!(
        number(&law["k_low"]) < number(&law["k"]) && number(&law["k"]) < number(&law["k_high"])
    );
}

#[test]
fn the_kings_law_is_a_shifted_square_from_some_size_on() {
    let law = best_law("game = 'king'", "'1..25'");
    assert_eq!(law["law"], "shifted square");
    assert!(number(&law["from_size"]) > 1.0 && number(&law["worst_miss"]) < 0.04);
    assert_close(law_at(&law, 40), 0.2213 * 41.0 * 41.0, 0.02);
    assert_predicts_size_40(&law, "game = 'king'");
}

#[test]
fn five_seeds_choose_no_law_and_make_no_good_fit() {
    let sandbox =
        Sandbox::with(&format!("games = 0\nsize = {SIZES}\n{DEFAULT_BOARDS}\nseed = '1..5'"));
    let text = sandbox.run("sweep test.toml").ok().stdout;
    assert_has(&text, &["too few seeds to choose a growth law", "--precision 3%"]);
    let laws = sandbox.table("laws");
    assert!(laws.len() == 5 && laws.iter().all(|law| law["best"] == false));
    assert_eq!(sandbox.table("fits")[0]["fits_well"], false);
    assert!(sandbox.table("cells").iter().all(|cell| cell["job_median_low"].is_null()));
}

#[test]
fn no_law_is_best_where_an_exponential_fits_too() {
    let sandbox = Sandbox::with("games = 0\nsnakes = 0\nladders = 0\nsize = '20..23'");
    assert_has(&sandbox.sweep("").stdout, &["cannot choose a growth law"]);
    assert!(shown(&sandbox, "--laws").iter().all(|law| law["best"] == false));
}

/// The king's mean is near 0.2213 × (size + 1)², whose slope on log-log axes is 2 × size / (size + 1).
#[test]
fn the_kings_exponent_is_found_and_his_law_is_the_answer() {
    let sandbox =
        Sandbox::with("game = 'king'\nsize = { from = 15, to = 45, step = 6 }\ngames = 0");
    let text = sandbox.run("sweep test.toml").ok().stdout;
    assert_has(&text, &["grows as the square of the side: about 0.22", "× (size + 1)² rounds"]);
    let fit = &sandbox.table("fits")[0];
    assert_close(number(&fit["k"]), (46f64 / 16.0).ln() * 2.0 / 3f64.ln(), 2e-3);
    assert_close(number(&fit["k_local"]), 2.0 * 42.0 / 43.0, 1e-3);
    assert!(fit["fits_well"] == true && fit["k_low"].is_null());
}

#[test]
fn series_are_fitted_over_the_sizes_that_they_share() {
    let cases = "case = [{ name = 'a', size = '6..18' }, { name = 'b', size = '9..20', die = 4 }]";
    let sandbox = Sandbox::with(&format!("games = 0\nsnakes = 0\nladders = 0\n{cases}"));
    sandbox.sweep("--quiet");
    let laws = shown(&sandbox, "--laws --where best");
    assert!(laws.len() == 2 && laws.iter().all(|law| law["from_size"] == 9), "{laws:?}");
}

/// For 21 values, the quartiles have the ranks 6 and 16, and so has the sign test's interval.
#[test]
fn a_cell_counts_an_endless_board_as_the_longest() {
    let sandbox = Sandbox::with("die = 2\nsize = 6\nsnakes = 5\nseed = '1..21'\ngames = 0");
    assert_has(&sandbox.run("sweep test.toml").ok().stdout, &["Counted as the longest of 21 rows"]);
    let rows = sandbox.table("summary");
    let mut means: Vec<Value> = rows.iter().map(|row| row["mean"].clone()).collect();
    means.sort_by(|a, b| a.as_f64().unwrap_or(f64::MAX).total_cmp(&b.as_f64().unwrap_or(f64::MAX)));
    let cell = &sandbox.table("cells")[0];
    assert!(cell["seeds"] == 21 && cell["job_mean"] == "inf");
    let columns = ["job_q25", "job_median_low", "job_median", "job_median_high", "job_q75"];
    assert_eq!(columns.map(|it| &cell[it]), [6, 6, 11, 16, 16].map(|rank| &means[rank - 1]));
}

/// With a die of one face a game takes squares − start turns. Here that is a × b, so the log length
/// is a sum, and the variances of log a and log b are as 1 to 4.
#[test]
fn shares_of_variance_are_those_of_a_product() {
    let experiment = "die = 1\nsnakes = 0\nladders = 0\ngames = 0\nsquares = 'a * b'\n\
                      [vars]\na = [2, 4]\nb = [3, 12]";
    let sandbox = Sandbox::with(experiment);
    sandbox.sweep("--quiet");
    let effects = shown(&sandbox, "--effects");
    assert!(effects.len() == 2 && effects[0]["factor"] == "b");
    assert_close(number(&effects[0]["share"]), 0.8, 1e-9);
    assert_close(number(&effects[1]["share"]), 0.2, 1e-9);
}

#[test]
fn four_variables_each_get_their_effect_in_place_of_some_rows() {
    let sandbox = Sandbox::with(
        "size = [6, 10, 15, 20]\nsnakes = '1..4'\nladders = '1..4'\nplayers = '1..4'\nseed = '1..4'\ngames = 0",
    );
    let text = sandbox.run("sweep test.toml").ok().stdout;
    assert!(text.lines().count() < 25, "{text}");
    for name in ["size", "snakes", "ladders", "players", "layout"] {
        assert!(text.lines().any(|line| line.starts_with(name) && line.contains('%')), "{text}");
    }
    let effects = sandbox.table("effects");
    assert_eq!(effects[0]["factor"], "size");
    assert_close(effects.iter().map(|effect| number(&effect["share"])).sum(), 1.0, 1e-12);
    let plots = format!("{:?}", sandbox.files("results/test/plots"));
    assert_has(&plots, &["01-effects", "by-size.", "by-snakes.", "by-ladders.", "by-players."]);
}

/// With one ladder and nothing else, the longer the ladder, the shorter the game.
#[test]
fn the_feature_that_best_predicts_length_is_named() {
    let sandbox = Sandbox::with("snakes = 0\nladders = 1\nseed = '1..60'\ngames = 0");
    assert_has(
        &sandbox.sweep("").stdout,
        &["best predictor of", "is the total length of the ladders (−"],
    );
}

/// With a die of one face, starting halfway halves the game.
#[test]
fn a_case_gets_its_factor_on_the_same_boards() {
    let cases = "relative_to = 'whole'\ncase = [{ name = 'whole' }, { name = 'half', start = 50 }]";
    let sandbox = Sandbox::with(&format!("die = 1\nsnakes = 0\nladders = 0\ngames = 0\n{cases}"));
    assert_has(&sandbox.sweep("").stdout, &["Against “whole”", "multiplied by 0.500 with “half”"]);
}
