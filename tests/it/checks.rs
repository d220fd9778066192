//! Check values: measured beside the grid, only to test its laws.

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_close, assert_has, number};

const RANDOM: &str = "size = { from = 4, to = 7, check = [12, 9] }\nsnakes = 3\nladders = 3\nplayers = [1, 2]\n\
                      games = 20\nseed = { from = 1, to = 8, precision = '25%' }\n";

fn column(rows: &[Value], name: &str) -> Value {
    rows.iter().map(|row| row[name].clone()).collect()
}

#[test]
fn check_cells_are_solved_to_ten_percent_and_change_no_other_table() {
    let sandbox = Sandbox::with(RANDOM);
    sandbox.run("sweep test.toml").ok();
    let (tables, cells, checks) =
        (sandbox.tables("results/test"), sandbox.table("cells"), sandbox.table("checks"));
    assert!(
        sandbox
            .table("check_summary")
            .iter()
            .all(|row| row["games"] == 0 && number(&row["size"]) > 8.0)
    );
    let linear: Vec<Value> = checks.into_iter().filter(|row| row["law"] == "linear").collect();
    assert_eq!(
        json!([column(&linear, "size"), column(&linear, "players")]),
        json!([[9, 12, 9, 12], [1, 1, 2, 2]])
    );
    for check in &linear {
        let [low, median, high] =
            ["measured_low", "measured", "measured_high"].map(|it| number(&check[it]));
        assert!(
            low >= 0.9 * median && high <= 1.1 * median && number(&check["seeds"]) >= 30.0,
            "{check}"
        );
    }
    let formulas = column(&sandbox.table("laws"), "formula");

    // `--set` replaces the whole value.
    sandbox.run("sweep test.toml --set size=4..7").says(0, &["0 jobs computed"]);
    assert!(sandbox.tables("results/test") == tables && sandbox.table("cells") == cells);
    assert_eq!(column(&sandbox.table("laws"), "formula"), formulas);
    assert!(
        ["checks", "check_summary"]
            .iter()
            .all(|it| !sandbox.path(&format!("results/test/{it}.parquet")).exists())
    );
    sandbox.run("show test --checks").says(2, &["no check values", "--check"]);
}

#[test]
fn check_cells_resume_shard_and_show_in_a_dry_run() {
    let sandbox = Sandbox::with(RANDOM);
    let dry = sandbox.run("sweep test.toml --dry-run").ok().stdout;
    assert_has(
        &dry,
        &[
            "4, 5, 6, 7; check 9, 12",
            "64 points, and its check values add 32",
            "±10% at a check value",
        ],
    );
    sandbox.sweep("--threads 1");
    let expected = sandbox.show("--checks");
    sandbox.sweep("").says(0, &["0 jobs computed"]);
    for shard in 1..=3 {
        sandbox.sweep(&format!("--out parts --shard {shard}/3 --set size=4..7"));
    }
    sandbox.run("sweep test.toml --out parts --assemble 3").says(1, &["did not finish"]);
    for shard in 1..=3 {
        sandbox.sweep(&format!("--out parts --shard {shard}/3"));
    }
    sandbox.sweep("--out parts --assemble 3").says(0, &["0 jobs computed"]);
    assert_eq!(sandbox.json("show parts/test --checks"), json!(expected));
}

#[test]
fn the_flag_is_frozen_with_the_results_for_every_way_to_write_values() {
    let grids = [
        "size = '4..7'",
        "size = [4, 5, 7]",
        "size = [4, '5..7', { check = 8 }]",
        "[grid.size]\nfrom = 4\nto = 7\ncheck = 8",
        "[[case]]\nsize = '4..7'\n[[case]]\nsize = 5\ndie = 4",
    ];
    for grid in grids {
        let sandbox = Sandbox::with(&format!("games = 0\nsnakes = 0\nladders = 0\n{grid}"));
        sandbox.sweep("--check 10,20");
        assert_eq!(column(&sandbox.table("check_summary"), "size"), json!([10, 20]), "{grid}");
        let rows = sandbox.table("check_summary");
        sandbox.run("sweep results/test/experiment.toml --no-report").says(0, &["0 jobs computed"]);
        assert_eq!(sandbox.table("check_summary"), rows, "{grid}");
    }
}

/// The game has about `goal` states, and takes 2 × goal rounds on average.
#[test]
fn a_check_cell_without_an_exact_answer_is_simulated() {
    let grid = "games = [2000, 4000]\nmax_states = 30\nseed = [1, 2]\ngoal = { from = 3, to = 12, check = [20, 60] }";
    let sandbox =
        Sandbox::with_game("goal = 3", "if chance(1/2): at += 1\nif at == goal: win", grid);
    assert!(!sandbox.sweep("--shard 1/2").stderr.contains("repeat"));
    sandbox.sweep("--shard 2/2");
    sandbox.sweep("--assemble 2").says(0, &["0 jobs computed"]);
    let rows = sandbox.table("check_summary");
    assert_eq!(
        json!([column(&rows, "goal"), column(&rows, "games")]),
        json!([[20, 60, 20, 60], [0, 2000, 0, 2000]])
    );
    let check = sandbox.show("--checks --where best").pop().unwrap();
    assert!(
        (119.0..121.0).contains(&number(&check["measured"])) && check["passed"] == true,
        "{check}"
    );
    assert!(number(&check["measured_low"]) < number(&check["measured_high"]));
}

#[test]
fn a_check_cell_without_any_answer_is_reported_and_fails_nothing() {
    let grid = "games = 0\nladders = 0\nsize = { from = 3, to = 12, check = [20, 30] }\nsnakes = 'if(size == 30, 800, 0)'";
    let sandbox = Sandbox::with(grid);
    assert_has(
        &sandbox.run("sweep test.toml").ok().stdout,
        &["The check at size 30 has no value ("],
    );
    let checks = sandbox.show("--checks --where best");
    assert_eq!(column(&checks, "passed"), json!([true, null]));
    assert_eq!(sandbox.show("--laws --where best")[0]["tested_to"], 20);
}

#[test]
fn a_check_that_cannot_be_meant_is_refused() {
    for (line, message) in [
        ("size = { from = 3, to = 9, check = [9] }", "must be above the largest `size`, 9"),
        ("size = { from = 3, to = 9, check = [200] }", "must be from"),
        ("size = { from = 3, to = 9, check = 20.5 }", "an integer"),
        ("size = { from = 3, to = 9, check = 'big' }", "must be a number"),
        ("size = { check = 20 }", "cannot have check values"),
        ("seed = { from = 3, to = 9, check = 20 }", "cannot have check values"),
        ("squares = { from = 9, to = 20, check = '30..3000' }", "more than 100"),
        ("check = [50]", "belongs to the variable"),
    ] {
        Sandbox::with(line).run("sweep test.toml").says(2, &["test.toml:1", message]);
    }
    let sandbox = Sandbox::with("players = '1..3'");
    sandbox.run("sweep test.toml --check 50").says(2, &["needs a swept `size`"]);
    sandbox.run("sweep test.toml --check player=8").says(2, &["did you mean `players`?"]);
    sandbox.sweep("--check players=8");
}

#[test]
fn an_endless_check_refutes_a_law_and_one_that_was_cut_short_withholds_its_growth() {
    let grid = "size = { from = 3, to = 20, check = 60 }\nmax_rounds = 500";
    for (probability, method, words) in [
        ("0", "games = 0", "the game is endless"),
        ("1 / 1800", "games = 4000\nmax_states = 1", "cut short by max_rounds"),
    ] {
        let turn = format!("at = 1 - at\nif chance(if(size <= 20, 1 / size, {probability})): win");
        let sandbox = Sandbox::with_game("size = 3", &turn, &format!("{grid}\n{method}"));
        assert_has(&sandbox.sweep("").stdout, &["not established", "for size 60, where", words]);
        assert!(
            sandbox
                .show("--laws")
                .iter()
                .all(|law| law["growth"].is_null() && law["passed"] != true)
        );
    }
}

#[test]
fn one_random_board_tests_nothing_and_a_condition_picks_among_the_checks() {
    let sandbox = Sandbox::with(
        "size = { from = 4, to = 12, check = [16, 20] }\nsnakes = 3\nladders = 3\ngames = 0",
    );
    sandbox.sweep("");
    let checks = sandbox.show("--checks --where 'size == 20'");
    assert!(
        !checks.is_empty() && checks.iter().all(|it| it["size"] == 20 && it["passed"].is_null())
    );
    assert_has(&sandbox.sweep("--set size=4,5 --check 9").stdout, &["No law is fitted to mean"]);
}

#[test]
fn checks_are_played_for_a_simulated_column_and_games_make_no_series_of_an_exact_one() {
    let grid =
        "game = 'king'\nsize = { from = 5, to = 21, step = 2, check = 31 }\ngames = [1000, 4000]";
    let sandbox = Sandbox::with(&format!("{grid}\n[[law]]\ny = 'sim_mean'"));
    sandbox.sweep("");
    let best = sandbox.show("--laws --where best");
    assert_eq!(
        json!([column(&best, "y"), column(&best, "tested_to")]),
        json!([["mean", "sim_mean", "sim_mean"], [31, 31, 31]])
    );
}

#[test]
fn check_rows_are_played_if_a_law_needs_their_games() {
    for law in ["formula = 'a * sim_sd'", "y = 'twice'\n[columns]\ntwice = 'sim_mean * 2'"] {
        let sandbox = Sandbox::with(&format!(
            "game = 'king'\nsize = {{ from = 5, to = 11, check = 15 }}\ngames = 200\n[[law]]\n{law}"
        ));
        sandbox.sweep("");
        assert_eq!(sandbox.table("check_summary")[0]["games"], 200, "{law}");
    }
}

/// The full jobs' means come from the exact engine, which other tests hold to known values.
#[test]
fn a_random_check_board_gets_an_approximate_mean_that_never_passes_for_a_full_job() {
    let rest = "snakes = { random = [1, 'size'] }\nladders = { random = [1, 'size'] }\nplayers = [1, 2, 5]\n\
                until = ['first', 'all']\ngames = 0\nseed = { from = 1, to = 30, precision = '50%', most = 30 }\n";
    let sandbox = Sandbox::with(&format!("size = [4, 5, 6, {{ check = [9, 30] }}]\n{rest}"));
    sandbox.sweep("");
    let rough = sandbox.table("check_summary");
    assert!(
        rough.iter().all(|row| row["sd"].is_null() && row["note"].to_string().contains("0.1%"))
    );

    sandbox.sweep("--set size=9,30").says(0, &["360 jobs computed, 0 reused"]);
    for (rough, full) in rough.iter().zip(sandbox.table("summary")) {
        assert!(rough["job"] != full["job"] && full["sd"].is_number());
        assert_close(number(&rough["mean"]), number(&full["mean"]), 1e-3);
    }
    // The stored full jobs do not change the tables.
    sandbox.sweep("").says(0, &["0 jobs computed"]);
    assert_eq!(sandbox.table("check_summary"), rough);

    for request in ["[[law]]\ny = 'q99'", "[[plot]]\nkind = 'scaling'\ny = 'sd / mean'"] {
        sandbox.write(
            "test.toml",
            format!("size = [4, 5, 6, {{ check = [9, 30] }}]\n{rest}{request}"),
        );
        sandbox.sweep("").says(0, &["0 jobs computed"]);
        assert!(sandbox.table("check_summary").iter().all(|row| row["q99"].is_number()));
    }
}
