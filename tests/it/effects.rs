//! Cells, shares of variance, and what predicts a board's length. The seeds are fixed.

use serde_json::Value;

use crate::support::{Sandbox, assert_close, assert_has, number};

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
    let effects = sandbox.show("--effects");
    assert!(effects.len() == 2 && effects[0]["factor"] == "b");
    assert_close(number(&effects[0]["share"]), 0.8, 1e-9);
    assert_close(number(&effects[1]["share"]), 0.2, 1e-9);
}

#[test]
fn four_variables_each_get_their_effect_in_place_of_some_rows() {
    let sandbox = Sandbox::with(
        "start = [0, 30, 60, 90]\nsnakes = [1, 3, 6, 12]\nladders = [1, 3, 6, 12]\nplayers = '1..4'\nseed = '1..30'\ngames = 0",
    );
    let text = sandbox.run("sweep test.toml").ok().stdout;
    assert!(text.lines().count() < 28, "{text}");
    for name in ["start", "snakes", "ladders", "players", "layout"] {
        assert!(text.lines().any(|line| line.starts_with(name) && line.contains('%')), "{text}");
    }
    let effects = sandbox.table("effects");
    assert!(effects.iter().all(|effect| number(&effect["share"]) > 0.01), "{effects:?}");
    assert_close(effects.iter().map(|effect| number(&effect["share"])).sum(), 1.0, 1e-12);
    let plots = format!("{:?}", sandbox.files("results/test/plots"));
    assert_has(&plots, &["01-effects", "by-start.", "by-snakes.", "by-ladders.", "by-players."]);
}

/// With one ladder and nothing else, the longer the ladder, the shorter the game.
#[test]
fn the_feature_that_best_predicts_length_is_named() {
    let sandbox = Sandbox::with("snakes = 0\nladders = 1\nseed = '1..60'\ngames = 0");
    assert_has(
        &sandbox.sweep("").stdout,
        &["rank correlation with the total length of the ladders (−"],
    );
}

/// With a die of one face, starting halfway halves the game.
#[test]
fn a_case_gets_its_factor_on_the_same_boards() {
    let cases = "relative_to = 'whole'\ncase = [{ name = 'whole' }, { name = 'half', start = 50 }]";
    let sandbox = Sandbox::with(&format!("die = 1\nsnakes = 0\nladders = 0\ngames = 0\n{cases}"));
    assert_has(&sandbox.sweep("").stdout, &["Against “whole”", "multiplied by 0.500 with “half”"]);
}

fn share_of(sandbox: &Sandbox, factor: &str) -> f64 {
    let effects = sandbox.show("--effects");
    effects.iter().find(|it| it["factor"] == factor).map_or(0.0, |it| number(&it["share"]))
}

/// The classic board has no chain of jumps, and these players have no exact answer.
#[test]
fn simulation_noise_is_neither_a_layout_nor_an_effect() {
    let rules =
        "board = 'classic'\nbump = true\nplayers = 3\nmax_states = 1\nseed = '1..5'\ngames = 2000";
    let sandbox = Sandbox::with(&format!("{rules}\nchain = [false, true]"));
    assert_has(&sandbox.sweep("").stdout, &["no clear effect of chain"]);
    assert_eq!(
        ["layout", "chain", "simulation noise"].map(|it| share_of(&sandbox, it)),
        [0.0, 0.0, 1.0]
    );
    let cases = "relative_to = 'a'\ncase = [{ name = 'a' }, { name = 'b', chain = true }]";
    let text = Sandbox::with(&format!("{rules}\n{cases}")).sweep("").stdout;
    assert_has(&text, &["Against “a”, the data show no clear effect of “b”."]);
}

#[test]
fn a_variable_that_only_goes_along_with_another_explains_nothing() {
    for values in ["m = [1, 2, 3]\ndummy = '1..6'", "m = [1, 3]\ndummy = [1, 2, 3, 6]"] {
        let rules = "die = 1\nsnakes = 0\nladders = 0\ngames = 0\nsquares = '10 * m'";
        let sandbox = Sandbox::with(&format!(
            "{rules}\nwhere = 'dummy == m or dummy == 2 * m'\n[vars]\n{values}"
        ));
        assert_has(&sandbox.sweep("").stdout, &["does not depend on dummy"]);
        assert_eq!((share_of(&sandbox, "m"), share_of(&sandbox, "dummy")), (1.0, 0.0));
        assert_has(
            &sandbox.run("show test --effects").ok().stdout,
            &["m and dummy, so their shares are confounded"],
        );
    }
}

/// The log length is the sum of two uniform terms: one of a, with the variance (log 2)² / 4, and one
/// that is drawn anew for each a, with the variance 1 / 12. With two seeds a cell, the mean of
/// each cell is so noisy that a's uncorrected share would be 80%, and not 59%.
#[test]
fn few_seeds_do_not_inflate_the_variables_shares() {
    let experiment = "die = 1\nsnakes = 0\nladders = 0\ngames = 0\nseed = '1..2'\n\
        squares = 'round(50 * 2**(a / 299 * 3**0.5) * exp(u / (1e6 + a)))'\n\
        [vars]\na = '0..299'\nu = { random = [0, '1e6 + a'] }";
    let sandbox = Sandbox::with(experiment);
    sandbox.sweep("--quiet");
    assert_close(share_of(&sandbox, "a"), 0.590, 0.12);
}

#[test]
fn one_random_board_in_each_cell_gives_no_shares() {
    let sandbox = Sandbox::with("snakes = [8, 10]\ngames = 0");
    let text = sandbox.run("sweep test.toml").ok().stdout;
    assert_has(&text, &["no clear effect of snakes", "only 1 seed", "--set seed=1..30"]);
    assert!(sandbox.show("--effects").is_empty());
}
