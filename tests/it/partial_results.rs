//! `show` and `report` on a sweep that has not finished. A shard stops at a reproducible point.

use std::collections::HashSet;

use serde_json::Value;

use crate::support::{Sandbox, assert_has, number};

const RANDOM: &str = "size = '5..12'\nplayers = [1, 2]\nseed = '1..30'\ngames = 10\n";

#[test]
fn the_stored_rows_are_shown_with_their_share_of_the_grid() {
    let sandbox = Sandbox::with(RANDOM);
    let stored = number(&sandbox.json("sweep test.toml --shard 1/3")["computed"]) as usize;
    let before = [sandbox.files("results/test"), sandbox.files("results/test/jobs")];
    let share = format!("{}% of its grid is stored ({stored} of 480 rows)", 100 * stored / 480);
    assert_has(&sandbox.run("show test").ok().stdout, &["has not finished", &share]);
    sandbox.run("show test --by size --csv").says(0, &[&share]);
    let partial = sandbox.show("");
    assert_eq!([sandbox.files("results/test"), sandbox.files("results/test/jobs")], before);

    sandbox.sweep("");
    let all = sandbox.show("");
    assert!(partial.len() == stored && partial.iter().all(|row| all.contains(row)));
    assert!(!sandbox.run("show test").ok().stdout.contains("not finished"));
}

#[test]
fn no_finding_comes_from_incomplete_cells() {
    let sandbox = Sandbox::with(RANDOM);
    sandbox.sweep("--shard 1/2");
    sandbox.run("report test").ok();
    let partial = sandbox.page_text("test");
    assert_has(&partial, &["has not finished", "all their seeds (0 of 16)"]);
    assert!(!sandbox.files("results/test/plots").is_empty());
    assert!(!sandbox.path("results/test/cells.parquet").exists());
    sandbox.run("show test --laws").says(2, &["no growth laws here yet"]);

    sandbox.run("sweep test.toml").ok();
    let whole = sandbox.page_text("test");
    for finding in ["median expected length, in rounds, is", "falls from", "the first seat wins"] {
        assert!(whole.contains(finding) && !partial.contains(finding), "{finding}");
    }
    assert!(!whole.contains("not finished"));
}

#[test]
fn laws_are_fitted_to_the_complete_cells_alone() {
    let sandbox = Sandbox::with("size = '5..14'\nseed = '1..30'\ngames = 0");
    sandbox.sweep("--set size=5..10");
    let (earlier, laws) = (sandbox.show(""), sandbox.show("--laws"));
    sandbox.sweep("--shard 1/2");
    sandbox.run("show test --laws --csv").says(0, &["all their seeds (6 of 10)"]);
    assert_eq!(sandbox.show("--laws"), laws);
    assert_eq!(sandbox.show("--cells").len(), 10);
    // Shares of variance depend on the range, so those of some cells would mislead.
    assert!(sandbox.show("--effects").is_empty());
    // The path of the summary still means the last finished sweep.
    assert_eq!(sandbox.json("show results/test/summary.parquet"), Value::from(earlier));
}

#[test]
fn a_cell_that_needs_more_seeds_is_incomplete() {
    let sandbox = Sandbox::with("size = [6, 7]\nseed = '1..30'\ngames = 0");
    sandbox.sweep("");
    sandbox.sweep("--precision 5% --shard 1/2");
    sandbox
        .run("show test --csv")
        .says(0, &["100% of its grid", "still needs more seeds", "all their seeds (1 of 2)"]);
}

#[test]
fn infeasible_rows_are_neither_progress_nor_a_finding() {
    let sandbox = Sandbox::with("size = [3, 10]\nsnakes = [2, 30]\nseed = '1..8'\ngames = 0");
    sandbox.sweep("--shard 1/2");
    let answer = sandbox.run("report test").ok().stdout;
    assert_has(&answer, &["of 24 rows)", "(0 of 3)"]);
    assert!(!answer.contains("no expected length"), "{answer}");
}

#[test]
fn check_cells_that_are_still_missing_are_counted() {
    let sandbox = Sandbox::with("game = 'king'\ngames = 0\nsize = '3..8'");
    sandbox.sweep("");
    sandbox.sweep("--check 20,30 --shard 1/2");
    let answer = sandbox.run("report test").ok().stdout;
    assert_has(&answer, &["100% of its grid", "It still needs 1 check cell."]);
    assert!(!answer.contains("--check"), "{answer}");
}

#[test]
fn a_partial_sweep_keeps_its_own_board_and_game_files() {
    let sandbox = Sandbox::with_game("", "if chance(1 / 4): win", "seed = '1..20'\ngames = 5");
    sandbox.sweep("--shard 1/2");
    sandbox.write("game.toml", "not a game");
    assert!(sandbox.show("").iter().all(|row| (number(&row["mean"]) - 4.0).abs() < 1e-9));

    let sandbox = Sandbox::with("board = 'b.csv'\nseed = '1..20'\ngames = 5");
    sandbox.write("b.csv", "3,30\n50,5");
    sandbox.sweep("--shard 1/2");
    std::fs::remove_file(sandbox.path("b.csv")).unwrap();
    sandbox.run("report test").ok();
    assert!(sandbox.show("").iter().all(|row| row["snake_length"] == 45));
}

/// The sweep would take minutes, so it is still running when it is read.
#[test]
fn a_running_sweep_covers_its_grid_evenly() {
    let sandbox = Sandbox::with("size = '5..16'\nseed = '1..3000'\ngames = 3e5");
    let mut sweep = sandbox.command("sweep test.toml --quiet --threads 1").spawn().unwrap();
    let rows: Vec<Value> = loop {
        assert!(sweep.try_wait().unwrap().is_none());
        let shown = sandbox.run("show test --cells --json").stdout;
        let cells: Vec<Value> = serde_json::from_str(&shown).unwrap_or_default();
        if cells.iter().map(|cell| number(&cell["seeds"])).sum::<f64>() >= 60.0 {
            break cells;
        }
    };
    sweep.kill().unwrap();
    sweep.wait().unwrap();
    let seeds: HashSet<u64> = rows.iter().map(|cell| number(&cell["seeds"]) as u64).collect();
    assert!(rows.len() == 12 && seeds.len() <= 3, "{rows:?}");
}
