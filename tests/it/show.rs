//! `show`: picking, sorting and pooling rows.

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_close, assert_has, number};

/// With a die of one face and no jumps, a game takes squares − start turns.
const STEPS: &str = "die = 1\nsnakes = 0\nladders = 0\ngames = 10\nsize = '3..6'\nstart = [0, 5]";

fn swept(experiment: &str) -> Sandbox {
    let sandbox = Sandbox::with(experiment);
    sandbox.sweep("--quiet");
    sandbox
}

fn column(sandbox: &Sandbox, arguments: &str, name: &str) -> Value {
    let rows = sandbox.json(&format!("show test {arguments}"));
    rows.as_array().unwrap().iter().map(|row| row[name].clone()).collect()
}

#[test]
fn rows_are_picked_sorted_and_cut() {
    let sandbox = swept(STEPS);
    let picked = "--where 'mean > 10' --where 'size < 6' --sort -mean";
    assert_eq!(column(&sandbox, picked, "mean"), json!([25.0, 20.0, 16.0, 11.0]));
    assert_eq!(column(&sandbox, "--sort -start,size --top 2", "mean"), json!([4.0, 11.0]));
    assert_eq!(
        sandbox.json("show test --top 1 --columns size,mean"),
        json!([{ "size": 3, "mean": 9.0 }])
    );
    assert_eq!(
        sandbox.run("show test --sort mean --top 2 --columns q99 --csv").ok().stdout,
        "q99\n4.0\n9.0\n"
    );
    assert_has(&sandbox.run("show test --sort -p_min --top 1").ok().stdout, &["p_min"]);
    sandbox.run("show test --where 'size > 3' --top 2").says(0, &["6 rows meet the condition"]);
    sandbox
        .run("show test --where 'mean > 99'")
        .says(0, &["no rows remain after the condition `mean > 99`"]);
}

#[test]
fn the_same_flags_work_on_pooled_rows_and_on_cells() {
    let sandbox = swept(STEPS);
    let pooled = "--by size --where 'job_max < 30' --sort -mean --top 2 --columns mean";
    assert_eq!(
        sandbox.json(&format!("show test {pooled}")),
        json!([{ "size": 5, "mean": 22.5 }, { "size": 4, "mean": 13.5 }])
    );
    assert_eq!(column(&sandbox, "--by start --where 'size < 5'", "mean"), json!([12.5, 7.5]));
    let cells = "--cells --where 'start == 5 and job_median > 15'";
    assert_eq!(column(&sandbox, cells, "job_median"), json!([20.0, 31.0]));
}

#[test]
fn a_mistake_is_named() {
    let sandbox = swept(STEPS);
    sandbox.run("show test --where 'maen > 3'").says(2, &["no column `maen`", "`mean`"]);
    sandbox.run("show test --where 'mean + 3'").says(2, &["--where"]);
    sandbox.run("show test --sort -siez").says(2, &["did you mean `size`?"]);
    sandbox.run("show test --sort p_win").says(2, &["holds a list"]);
    sandbox.run("show test --laws --where 'size == 3'").says(2, &["there are no growth laws"]);
    sandbox.run("show test --cells --laws").says(2, &["cannot be used with"]);
}

#[test]
fn a_table_that_is_named_is_printed_or_refused() {
    let sandbox = Sandbox::with(STEPS);
    sandbox.run("sweep test.toml --set start=0").ok();
    assert_close(
        number(&sandbox.json("show results/test/constants.parquet")[1]["value"]),
        1.0,
        1e-9,
    );
    assert_eq!(sandbox.json("show results/test/summary.parquet")[0]["mean"], 9.0);
    sandbox.run("show results/test/lengths.parquet").says(2, &["cannot print", "lengths.parquet"]);
    sandbox.run("show results/test/laws.parquet --by size").says(2, &["cannot print"]);
}

#[test]
fn seeds_beyond_a_floats_digits_stay_apart() {
    let sandbox = swept("seed = '1700000000000000001..1700000000000000010'\ngames = 0");
    let seeds: Vec<u64> = (1_700_000_000_000_000_001..=1_700_000_000_000_000_010).collect();
    assert_eq!(column(&sandbox, "--by seed", "seed"), json!(seeds));
    assert_has(&sandbox.run("show test --by seed").ok().stdout, &["1700000000000000007 1"]);
}

#[test]
fn columns_are_chosen_from_all_the_rows() {
    let sandbox = swept("enter = [7, 6]\nseed = '1..200'\nsize = 4\ngames = 0");
    let output = sandbox.run("show test").says(0, &["the first 200 of 400 rows"]);
    assert_has(&output.stdout, &["enter seed mean sd"]);
}

#[test]
fn exact_and_simulated_statistics_are_pooled_over_the_same_jobs() {
    let sandbox = swept("size = 6\ngames = 100\nseed = { from = 1, to = 5, precision = '10%' }");
    let pool = &sandbox.json("show test --by size")[0];
    assert!(pool["simulated_jobs"] == 5 && pool["games"] == 500 && number(&pool["jobs"]) >= 30.0);
    let played: f64 = (0..5).map(|row| number(&sandbox.column("mean")[row])).sum();
    assert_close(number(&pool["mean"]), played / 5.0, 1e-12);
    let cells = sandbox.json("show test --cells");
    assert!(cells.as_array().unwrap().len() == 1 && cells[0]["seeds"] == pool["jobs"]);
}

/// The first of two to throw heads wins with probability 2/3.
#[test]
fn a_list_is_printed_whole() {
    let sandbox = Sandbox::with_game("", "if chance(1/2): win", "players = [1, 2]\ngames = 0");
    sandbox.sweep("");
    assert_has(&sandbox.run("show test --columns p_win").ok().stdout, &["2 0.667, 0.333"]);
}

#[test]
fn a_comparison_shows_the_tables_of_its_report() {
    let sandbox = Sandbox::with(STEPS);
    sandbox.sweep("--set start=0 --name a");
    sandbox.sweep("--set start=5 --name b");
    sandbox.run("report a b").ok();
    for folder in ["a-vs-b", "results/a-vs-b --cells"] {
        let rows = sandbox.json(&format!("show {folder} --where 'size == 4' --columns job_median"));
        assert_eq!(rows, json!([{ "job_median": 16.0 }, { "job_median": 11.0 }]));
    }
    assert_has(&sandbox.run("show a-vs-b --laws").ok().stdout, &["quadratic"]);
    sandbox.run("show a-vs-b --checks").says(2, &["has no checks.parquet"]);
    sandbox.run("show a-vs-b --by size").says(2, &["`--by`"]);
}
