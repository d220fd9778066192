//! Columns that follow from the results: minutes, pairs, a board's features and the user's own.

use serde_json::json;

use crate::support::{Sandbox, assert_close, json as run, number};

fn swept(experiment: &str) -> Sandbox {
    let sandbox = Sandbox::with(experiment);
    sandbox.sweep("");
    sandbox
}

#[test]
fn minutes_are_the_rounds_that_fit_and_simulate_nothing_again() {
    let grid = "board = 'classic'\ngames = 100\nplayers = [1, 2]\nuntil = ['first', 'all']";
    let sandbox = swept(grid);
    let minutes = "minutes_per_turn = 0.07\nover = [50, 100, '7 min', '7.5min']";
    sandbox.write("test.toml", format!("{minutes}\n{grid}"));
    sandbox.sweep("").says(0, &["0 jobs computed"]);
    let [solo, _, pair, to_the_last] = &sandbox.table("summary")[..] else { panic!() };
    assert_close(number(&solo["p_over_7min"]), 0.0309633264, 1e-8);
    assert_close(number(&pair["mean_minutes"]), 52.154002 * 0.07, 1e-7);
    assert_eq!(pair["p_over_7min"], pair["p_over_50"]);
    assert_eq!(pair["sim_over_7min"], pair["sim_over_50"]);
    assert!(number(&pair["p_over_7_5min"]) < number(&pair["p_over_7min"]));
    assert!(to_the_last["p_over_7min"].is_null() && to_the_last["sim_over_7min"].is_null());
    assert!(to_the_last["note"].as_str().unwrap().contains("finished players take no turns"));
}

#[test]
fn run_gives_no_quantiles_of_time_where_finished_players_sit_out() {
    let text = |until: &str| {
        let flags = format!("--board classic --players 4 --until {until} --minutes-per-turn 0.25");
        Sandbox::new().run(&format!("run {flags}")).ok().stdout
    };
    assert!(text("first").contains("Half the games are over within"));
    assert!(text("all").contains("39 minutes") && !text("all").contains("Half the games"));
}

#[test]
fn relative_pairs_rows_by_their_seed_and_variables() {
    let cases = "[[case]]\nname = 'dice'\ndie = 15\n[[case]]\nname = 'As printed'\n";
    let grid = format!("relative_to = 'as printed'\ngames = 0\nplayers = [1, 2]\n{cases}");
    let classic = swept(&format!("board = 'classic'\n{grid}")).column("relative");
    assert_close(number(&classic[0]), 25.8058950771 / 39.2251223082, 1e-9);
    assert_eq!((&classic[2], &classic[3]), (&json!(1.0), &json!(1.0)));

    let rows = swept(&format!("seed = '1..3'\nsnakes = {{ random = [1, 9] }}\n{grid}"));
    let rows = rows.table("summary");
    for (row, partner) in rows[..6].iter().zip(&rows[6..]) {
        assert_eq!(number(&row["relative"]), number(&row["mean"]) / number(&partner["mean"]));
    }
}

#[test]
fn own_columns_use_each_other_in_any_order_and_keep_their_types() {
    let sandbox = swept(
        "board = 'classic'\ngames = 0\ndie = [6, '2d6']\n[vars]\ncrossings = 2\n[columns]\n\
         word = \"if(is_long, 'long', 'short')\"\nis_long = 'per_square > 0.5'\n\
         per_square = 'mean / squares'\nshadowed = 'crossings * 10'\n\
         snake_length = 'snake_length + 1'\nnothing = 'log(sim_mean)'",
    );
    assert_close(number(&sandbox.column("per_square")[0]), 0.392251223082, 1e-9);
    assert_eq!(sandbox.column("per_square")[1], "inf");
    assert_eq!(sandbox.column("is_long"), json!([false, true]));
    assert_eq!(sandbox.column("word"), json!(["short", "long"]));
    assert_eq!(sandbox.column("shadowed"), json!([20.0, 20.0]));
    assert_eq!(sandbox.column("snake_length"), json!([243.0, 243.0]));
    assert_eq!(sandbox.column("nothing"), json!([null, null]));
}

#[test]
fn faults_are_found_before_any_job_runs() {
    for (experiment, message) in [
        ("[columns]\na = 'maen / 2'", "did you mean `mean`?"),
        ("[columns]\na = 'b'\nb = 'a'", "cycle"),
        ("[columns]\nmean = '1'", "built-in column"),
        ("[columns]\na = 'overshoot * 2'", "needs numbers"),
        ("[columns]\na = \"if(chain, 1, 'x')\"", "the same type"),
        ("over = ['20 min']", "minutes_per_turn"),
        ("minutes_per_turn = 1\nover = ['20 parsecs']", "\"20 min\""),
        ("minutes_per_turn = 0", "above 0"),
        ("relative_to = 'plane'\n[[case]]\nname = 'plain'", "did you mean `plain`?"),
    ] {
        let sandbox = Sandbox::with(experiment);
        sandbox.run("sweep test.toml").says(2, &["test.toml:", message]);
        assert!(!sandbox.path("results").exists());
    }
}

#[test]
fn a_var_may_be_named_like_a_table_or_a_function_but_not_like_a_parameter_or_a_key() {
    let sandbox =
        swept("games = 0\nsnakes = 'law + log + columns'\n[vars]\nlaw = 1\nlog = 2\ncolumns = 3");
    assert_eq!(sandbox.column("snakes"), json!([6]));
    for (name, hint) in [("min_jump", "move it to `[grid]`"), ("minutes_per_turn", "at the top")] {
        Sandbox::with(&format!("[vars]\n{name} = 1")).run("sweep test.toml").says(2, &[name, hint]);
    }
}

/// The lengths are added up from the list of the classic board's jumps.
#[test]
fn a_board_has_its_features() {
    let row = run("run --board classic --games 0");
    let features = ["snake_length", "ladder_length", "highest_snake"].map(|name| &row[name]);
    assert_eq!(json!(features), json!([242, 210, 98]));
    assert!(run("run king --games 0")["crossings"].is_null());
}

#[test]
fn min_jump_bounds_the_jumps_and_keeps_the_pairs_uniform() {
    let sandbox = swept(
        "games = 0\nsquares = 8\nsnakes = 0\nladders = 1\nmin_jump = 3\nmax_jump = 4\nseed = '1..2100'",
    );
    let jumps = sandbox.table("jumps");
    let pairs = [(1, 4), (2, 5), (3, 6), (4, 7), (1, 5), (2, 6), (3, 7)];
    let count = |(low, high): (u32, u32)| {
        jumps.iter().filter(|jump| jump["source"] == low && jump["target"] == high).count()
    };
    assert_eq!(pairs.map(count).iter().sum::<usize>(), 2100);
    let bins = pairs.map(|pair| (count(pair) as f64, 1.0 / 7.0));
    crate::support::statistics::assert_fits(bins, 2100.0, "pairs");
    assert_eq!(run("run --min-jump 1 --games 0")["job"], run("run --games 0")["job"]);
    Sandbox::new().run("run --min-jump 9 --max-jump 4").says(2, &["`min_jump` is 9"]);
}

#[test]
fn a_column_named_added_is_not_taken_for_the_marker_of_added_seeds() {
    let sandbox = Sandbox::with("size = [4, 5]\nseed = '1..6'\n[columns]\nadded = 'mean > 0'");
    sandbox.run("sweep test.toml --precision 10%").says(2, &["name of a built-in column"]);
    sandbox.sweep("");
    assert_eq!(sandbox.show("--cells").len(), 2);
}
