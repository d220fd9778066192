//! Progress, and what a dry run tells.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::{Sandbox, assert_has};

/// The first line with `wanted`, of a command that would go on for very long.
fn first_line(sandbox: &Sandbox, arguments: &str, wanted: &str) -> String {
    let mut command = sandbox.command(arguments);
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(child.stderr.take().unwrap()).lines();
    let found = lines.map(Result::unwrap).take(3).find(|line| line.contains(wanted));
    child.kill().unwrap();
    child.wait().unwrap();
    found.expect("no such line among the first three")
}

#[test]
#[cfg(unix)]
fn a_wait_for_anything_at_all_is_not_silent() {
    let line = first_line(&Sandbox::new(), "board --board /dev/stdin", "so far");
    assert_has(&line, &["working:"]);
}

#[test]
fn a_long_sweep_tells_its_share_and_the_time_left() {
    let sandbox = Sandbox::with("board = 'classic'\ngames = 1e14");
    let line = first_line(&sandbox, "sweep test.toml --threads 1", "% done");
    assert_has(&line, &["computing:", "games a second", "left"]);
}

#[test]
fn a_dry_run_of_millions_of_points_says_what_it_only_sampled() {
    let sandbox = Sandbox::with(
        "where = 'players == 1'\ngames = 0\nsize = 4\nseed = '1..3000000'\nplayers = [1, 2, 3]",
    );
    let preview = sandbox.run("sweep test.toml --dry-run --threads 1").ok().stdout;
    assert_has(&preview, &["The grid has 9,000,000 points.", "of them were checked"]);
    assert_has(&preview, &["about 3,000,000 jobs; `where` drops 6,000,000 points"]);
}

/// All the seeds and boards are fixed, so the estimate is too.
#[test]
fn a_dry_run_foresees_the_seeds_that_a_precision_adds() {
    let sandbox =
        Sandbox::with("games = 0\nsize = '5..10'\nseed = { from = 1, to = 30, precision = '5%' }");
    let foreseen = || -> f64 {
        let preview = sandbox.run("sweep test.toml --dry-run").ok().stdout.replace('\n', " ");
        let (before, _) = preview.split_once(" more to compute").expect(&preview);
        before.rsplit(' ').nth(1).unwrap().replace(',', "").parse().unwrap()
    };
    let before = foreseen();
    sandbox.sweep("");
    let added = sandbox.table("summary").len() as f64 - 180.0;
    assert!(added > 500.0 && (0.5..2.0).contains(&(before / added)), "{before} for {added}");
    assert_eq!(foreseen(), 0.0);
}

#[test]
fn crowd_is_not_advised_for_few_games_that_are_very_long() {
    let sandbox = Sandbox::with("size = 25\nsnakes = 125\nladders = 0\nmax_rounds = 1e15");
    let preview = sandbox.run("sweep test.toml --dry-run --threads 1").ok().stdout;
    assert_has(&preview, &["will take about", "lower `games` or `max_rounds`"]);
}
