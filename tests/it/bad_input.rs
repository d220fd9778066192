//! Bad input exits 2 before any work, names its cause and its place, and writes nothing.

use crate::support::{Output, Sandbox};

#[track_caller]
fn refused(experiment: &str, arguments: &str, parts: &[&str]) {
    let sandbox = Sandbox::with(experiment);
    assert_eq!(sandbox.run(&format!("sweep test.toml {arguments}")).says(2, parts).stdout, "");
    assert_eq!(sandbox.files(""), [sandbox.path("test.toml")]);
}

#[test]
fn wrong_keys_are_shown_with_the_nearest_name() {
    refused(
        "[grid]\nsize = 5\nplayres = 2",
        "",
        &["test.toml:3:1", "playres = 2", "did you mean `players`?"],
    );
    refused("titel = 'x'", "", &["did you mean `title`?"]);
    refused("[grid]\nover = [5]", "", &["at the top"]);
    refused("[grid]\ndensity = 0.1", "", &["`[vars]`"]);
    refused("size = 4\n[grid]\nSize = 5", "", &["both above"]);
    refused("game = 'king'\nsnakes = 3", "", &["test.toml:2", "no parameter `snakes`"]);
    refused("overshoot = 'bonce'", "", &["did you mean `bounce`?"]);
    refused("board = 'clasic'", "", &["did you mean `classic`?"]);
    refused("", "--set sise=3", &["--set", "did you mean `size`?"]);
    refused("", "--set size", &["NAME=VALUES"]);
}

#[test]
fn wrong_ranges_and_lists_are_refused() {
    refused("size = { from = 3, to = 9, step = 0 }", "", &["test.toml:1:35", "`step` cannot be 0"]);
    refused(
        "size = { from = 3, to = 9, step = -1 }",
        "",
        &["test.toml:1:35", "never gets from 3 to 9"],
    );
    refused("size = '9..3'", "", &["never gets from 9 to 3"]);
    refused("size = { from = 3, to = 9, times = 1 }", "", &["never gets"]);
    refused("size = { from = 3, to = 9, step = 0.5 }", "", &["an integer"]);
    refused("size = 1..5", "", &["in quotes"]);
    refused("[snakes]\n16 = 6", "", &["[board.snakes]"]);
    refused("players = []", "", &["`players`", "empty list"]);
    refused("snakes = { random = [5, 2] }", "", &["from 5 up to 2"]);
    refused("size = 5\nsquares = 30", "", &["`size` 5 means 25 squares"]);
}

#[test]
fn wrong_formulas_are_refused() {
    refused(
        "size = '4..9'\nsnakes = 'size / 2'",
        "",
        &["test.toml:2", "not 2.5", "size = 5", "`round`"],
    );
    refused("snakes = 'ladders'\nladders = 'snakes'", "", &["cycle: snakes → ladders → snakes"]);
    refused("snakes = '1 + sise'", "", &["test.toml:1:15", "did you mean `size`?"]);
    refused("where = 'size > 200'", "", &["excludes every job"]);
    refused("where = 'size'", "", &["true or false"]);
    refused("where = \"overshoot == 'sty'\"", "", &["did you mean `stay`?"]);
    refused("where = 'overshoot < 3'", "", &["needs numbers"]);
    refused("die = 'size'", "", &["not a die"]);
}

#[test]
fn wrong_plots_are_refused_before_any_job_runs() {
    refused(
        "games = 1e15\n[[plot]]\nx = 'size'\ny = 'maen'",
        "",
        &["test.toml:4", "did you mean `mean`?"],
    );
    refused("[[plot]]\nx = 'size'\nwhere = 'playrs > 1'", "", &["did you mean `players`?"]);
    refused("[[plot]]\nx = 'size'\nwhere = 'status > 1'", "", &["needs numbers"]);
    refused("[[plot]]\nx = 'size'\ny = 'p_over_50'", "", &["over = [50]"]);
    refused("[[plot]]\nx = 'size'\ny = 'status'", "", &["must hold numbers"]);
    refused("[[plot]]\nkind = 'pie'", "", &["line, scatter"]);
}

#[test]
fn word_processors_and_locales_are_named() {
    refused("title = “Mine”", "", &["curly quotes"]);
    refused("[vars]\nd = 0,05", "", &["decimal comma"]);
    refused("[vars]\nd = '0,05'", "", &["decimal comma"]);
    refused("[vars]\nd = [0,05, 0,1]", "", &["decimal comma"]);
    refused("", "--set games=10,000", &["thousands comma"]);
}

#[test]
fn every_limit_is_named() {
    refused(
        "seed = '1..9223372036854775807'\ngames = '1..1e15'\nmax_rounds = '1..1e15'",
        "",
        &["10 million points"],
    );
    refused("seed = '1..10000001'\nwhere = 'seed == 1'", "", &["10 million points"]);
    refused(&"#".repeat(4_000_001), "", &["4 MB"]);
    refused(&format!("snakes = '{}1'", "1+".repeat(500)), "", &["1,000 characters"]);
    refused("size = 101", "", &["from 1 to 100"]);
    refused("squares = 10001", "", &["from 2 to 10,000"]);
    refused("squares = 1", "", &["from 2 to 10,000"]);
    refused("players = 65", "", &["from 1 to 64"]);
    refused("games = 1.1e15", "", &["1,000,000,000,000,000"]);
    refused("die = 101", "", &["100 faces"]);
    refused("die = '3d100'", "", &["200"]);
    refused("die = '20d6'", "", &["1,000,000,000"]);
    refused(&format!("over = {:?}", Vec::from_iter(0..101)), "", &["limit of 100"]);
    refused("", "--shard 0/2", &["I from 1"]);
    refused("", "--threads 0", &["--threads"]);
}

#[test]
fn nothing_lands_outside_the_output_folder() {
    for name in ["../up", "a/b", "..", "", "/tmp/x", &"n".repeat(300)] {
        refused(&format!("name = '{name}'"), "", &["the name"]);
        refused("", &format!("--name '{name}'"), &["the name"]);
    }
}

#[test]
fn an_output_that_cannot_be_written_fails_before_any_work() {
    let sandbox = Sandbox::with("games = 1e15");
    sandbox.run("sweep test.toml --out test.toml").says(1, &["cannot create"]);
    sandbox
        .run("run --games 1e15 --lengths missing/x.csv")
        .says(1, &["cannot write missing/x.csv"]);
}

#[test]
fn wrong_command_lines_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.run("sweep kign").says(2, &["did you mean `king`?"]);
    sandbox.run("run --size 3..5").says(2, &["one value"]);
    sandbox.run("run --players 1,2").says(2, &["one number", "`--set`"]);
    sandbox.run("sweep --max-rounds 2").says(2, &["--set max_rounds=VALUES"]);
    sandbox.run("run classic").says(2, &["`--board`"]);
    sandbox.run("run king --die 4").says(2, &["no parameter `die`"]);
    sandbox.run("run --games -1").says(2, &["must be from 0"]);
    sandbox.run("run --each - --json").says(2, &["cannot both write"]);
    sandbox.run("run --each x.csv --method crowd").says(2, &["--method roll"]);
    sandbox.run("run --board '{ 2 = 5, 5 = 2 }' --chain").says(2, &["cycle"]);
    sandbox.run("play --board classic --lasting 6").says(2, &["exactly 6 turns"]);
    sandbox.run("show nowhere").says(2, &["no results"]);
    Output::of(sandbox.command("run").env("BOARDSWEEP_KERNEL", "sse9"))
        .says(2, &["BOARDSWEEP_KERNEL"]);
    assert!(sandbox.files("").is_empty());
}
