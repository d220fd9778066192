//! The experiment file: values, formulas, cases and their order.

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_has, json as run, number};

fn swept(experiment: &str, arguments: &str) -> Sandbox {
    let sandbox = Sandbox::with(&format!("games = 0\n{experiment}"));
    sandbox.sweep(arguments);
    sandbox
}

#[test]
fn every_spelling_of_a_range_means_the_same() {
    for range in [
        "'3..5'",
        "'3..=5'",
        "'3-5'",
        "'3–5'",
        "' 3 .. 5 '",
        "{ from = 3, to = 5 }",
        "[3.0, '4', 5e0]",
        "[3, '4..5']",
    ] {
        assert_eq!(
            swept(&format!("size = {range}"), "").column("size"),
            json!([3, 4, 5]),
            "{range}"
        );
    }
    assert_eq!(
        swept("size = { from = 9, to = 4, step = -2 }", "").column("size"),
        json!([9, 7, 5])
    );
    assert_eq!(
        swept("seed = { from = 10, to = 1e6, times = 10 }", "").column("seed"),
        json!([10, 100, 1000, 10000, 100000, 1000000])
    );
}

#[test]
fn decimal_steps_give_the_numbers_that_a_person_would_type() {
    let sandbox =
        swept("size = 4\n[vars]\nshare = { from = 0.2, to = 0.3, step = 0.025 }\nwhole = 2", "");
    assert_eq!(sandbox.column("var_share"), json!([0.2, 0.225, 0.25, 0.275, 0.3]));
    assert!(sandbox.column("size")[0].is_i64() && sandbox.column("var_whole")[0].is_f64());
}

#[test]
fn rows_are_cases_first_then_variables_as_written() {
    let sandbox = swept(
        "[grid]\nplayers = [2, 1]\nsize = [5, 4]\n[[case]]\nname = 'a'\n[[case]]\nsize = 6\nchain = true",
        "",
    );
    assert_eq!(sandbox.column("case_name"), json!(["a", "a", "a", "a", null, null]));
    assert_eq!(sandbox.column("players"), json!([2, 2, 1, 1, 2, 1]));
    assert_eq!(sandbox.column("size"), json!([5, 4, 5, 4, 6, 6]));
}

#[test]
fn formulas_use_other_variables_in_any_order_and_their_defaults() {
    let sandbox = swept(
        "[grid]\nladders = 'snakes + players'\nsnakes = 'round(density * squares)'\nsize = [5, 10]\n[vars]\ndensity = 0.1",
        "",
    );
    assert_eq!(
        (sandbox.column("snakes"), sandbox.column("ladders")),
        (json!([3, 10]), json!([4, 11]))
    );
    assert_eq!(swept("snakes = 'ladders - 2'", "").column("snakes"), json!([7]));
}

#[test]
fn where_keeps_some_jobs() {
    let sandbox = swept(
        "where = \"snakes < ladders and overshoot != 'win'\"\nsnakes = '1..3'\nladders = '1..3'\novershoot = ['STAY', 'win']",
        "",
    );
    assert_eq!(
        (sandbox.column("snakes"), sandbox.column("ladders")),
        (json!([1, 1, 2]), json!([2, 3, 3]))
    );
}

#[test]
fn set_replaces_a_variable_in_every_case() {
    let experiment =
        "size = 9\n[vars]\nd = 1\n[[case]]\nname = 'a'\nsize = 7\n[[case]]\nname = 'b'";
    let sandbox = swept(experiment, "--set size=3..4 --set 'players=min(d, 3),2' --set d=1.0");
    assert_eq!(sandbox.column("size"), json!([3, 3, 4, 4, 3, 3, 4, 4]));
    assert_eq!(sandbox.column("players"), json!([1, 2, 1, 2, 1, 2, 1, 2]));
}

/// Each of the three values has 200 ± 11.5 draws; five sigma is a false alarm once in 500,000.
#[test]
fn a_draw_is_uniform_and_depends_on_the_seed_alone() {
    let drawn = |more: &str| {
        swept(&format!("snakes = {{ random = [0, 2] }}\nseed = '1..600'\n{more}"), "")
            .column("snakes")
    };
    let draws = drawn("size = 4");
    assert_eq!(draws, drawn("size = 5\nplayers = 2"));
    for value in 0..=2 {
        assert!(
            draws.as_array().unwrap().iter().filter(|draw| **draw == value).count().abs_diff(200)
                < 58
        );
    }
}

#[test]
fn repeats_are_dropped_with_a_warning() {
    let sandbox = Sandbox::with("games = 0\nplayers = [1, 2, 1.0]");
    sandbox.sweep("").says(0, &["test.toml:2", "`players` repeats 1"]);
    assert_eq!(sandbox.column("players"), json!([1, 2]));
    sandbox
        .sweep("--set board=classic --set size=5,6")
        .says(0, &["a fixed board overrides `size`", "dropped 2 rows"]);
    assert_eq!(sandbox.column("size"), json!([10, 10]));
}

#[test]
fn both_games_share_one_schema() {
    let sandbox = swept("game = ['snakes', 'king']\nsnakes = [1, 2]", "");
    assert_eq!(sandbox.column("size"), json!([10, 10, 9]));
    assert_eq!(
        (sandbox.column("die"), sandbox.column("may_stay")),
        (json!(["6", "6", null]), json!([null, null, true]))
    );
}

#[test]
fn size_and_the_counts_follow_from_the_squares() {
    let sandbox = swept("squares = [4, 9, 30, 100]", "");
    assert_eq!(
        (sandbox.column("size"), sandbox.column("snakes")),
        (json!([2, 3, null, 10]), json!([0, 2, 4, 9]))
    );
    assert_eq!(run("run --snakes 4 --squares 12 --games 0")["ladders"], 1);
}

#[test]
fn values_that_cannot_go_together_make_a_row_in_a_sweep_and_an_error_in_run() {
    let conflicts = [
        "enter=6 start=1",
        "bump=true players=2 until=all method=crowd",
        "size=3 snakes=5",
        "forfeit_after=3",
        "start=100",
        "enter=7",
        "size=1",
    ];
    for conflict in conflicts
        .map(|text| text.split(' ').map(|pair| pair.split_once('=').unwrap()).collect::<Vec<_>>())
    {
        let case: String =
            conflict.iter().map(|(name, value)| format!("{name} = '{value}'\n")).collect();
        let sandbox = Sandbox::with(&format!("games = 10\n[[case]]\n{case}[[case]]"));
        sandbox.sweep("").says(0, &["1 of 2 rows is infeasible"]);
        assert_eq!(sandbox.column("status"), json!(["infeasible", "ok"]));
        let flags: String = conflict
            .iter()
            .map(|(name, value)| format!(" --{} {value}", name.replace('_', "-")))
            .collect();
        sandbox.run(&format!("run{flags}")).says(2, &[sandbox.column("note")[0].as_str().unwrap()]);
    }
}

fn jumps(flags: &str) -> Vec<(u32, u32)> {
    let end = |jump: &Value, key: &str| number(&jump[key]) as u32;
    run(&format!("board {flags}"))["jumps"]
        .as_array()
        .unwrap()
        .iter()
        .map(|jump| (end(jump, "source"), end(jump, "target")))
        .collect()
}

#[test]
fn a_random_board_obeys_its_recipe_and_not_the_rules() {
    let board = jumps("--squares 41 --snakes 5 --ladders 12 --max-jump 4 --seed 9");
    assert_eq!((board.len(), board.iter().filter(|(from, to)| to < from).count()), (17, 5));
    assert!(board.iter().all(|(from, to)| from.abs_diff(*to) <= 4));
    let ends: std::collections::BTreeSet<u32> =
        board.iter().flat_map(|(from, to)| [*from, *to]).collect();
    assert!(ends.len() == 34 && ends.iter().all(|end| (1..41).contains(end)));
    assert_eq!(
        board,
        jumps("--squares 41 --snakes 5 --ladders 12 --max-jump 4 --seed 9 --die 4 --overshoot win")
    );
}

#[test]
fn random_pairs_are_uniform() {
    let sandbox =
        swept("squares = 7\nsnakes = 0\nladders = 1\nmax_jump = ['none', 2]\nseed = '1..3000'", "");
    let pairs: std::collections::HashMap<_, _> = sandbox
        .table("jumps")
        .into_iter()
        .map(|it| (it["job"].to_string(), (number(&it["source"]), number(&it["target"]))))
        .collect();
    for (rows, reach, count) in sandbox
        .table("summary")
        .chunks(3000)
        .zip([(5, 15.0), (2, 9.0)])
        .map(|(rows, (reach, count))| (rows, reach, count))
    {
        let possible = (1..=6).flat_map(|low| {
            (low + 1..=6.min(low + reach)).map(move |high| (f64::from(low), f64::from(high)))
        });
        let bins = possible.map(|pair| {
            (
                rows.iter().filter(|row| pairs[&row["job"].to_string()] == pair).count() as f64,
                1.0 / count,
            )
        });
        crate::support::statistics::assert_fits(bins, 3000.0, "pairs");
    }
}

#[test]
fn a_board_that_could_trap_a_token_is_drawn_again() {
    let sandbox = swept("squares = 40\nsnakes = 19\nladders = 0\nseed = '1..30'", "");
    assert!(sandbox.table("summary").iter().all(|row| row["status"] == "ok"));
    assert!(sandbox.table("summary").iter().any(|row| number(&row["redraws"]) > 0.0));
    let hopeless = Sandbox::new().run("run --squares 2001 --snakes 1000 --ladders 0");
    assert_has(&hopeless.says(2, &[]).stderr, &["each of 1,000 random boards"]);
}

/// These must never change: users' stored results and published boards rest on them.
#[test]
fn random_streams_are_pinned() {
    assert_eq!(
        jumps("--size 5 --snakes 3 --ladders 2"),
        [(10, 11), (12, 1), (15, 18), (22, 14), (23, 13)]
    );
    assert_eq!(
        jumps("--squares 13 --snakes 3 --ladders 3 --max-jump 2 --seed 2"),
        [(1, 2), (3, 5), (6, 4), (9, 7), (10, 8), (11, 12)]
    );
    assert_eq!(
        swept("snakes = { random = [1, 20] }\nseed = '1..6'", "").column("snakes"),
        json!([9, 19, 8, 8, 20, 8])
    );
    let row = run("run --board classic --players 2 --games 2e5");
    assert_eq!(
        (&row["job"], &row["sim_mean"], &row["sim_max"]),
        (&json!("08c615753c8efa986f17238251203f88"), &json!(26.339815), &json!(186))
    );
}

/// Stored blocks are added to new ones, so these may change only with `versions::SIMULATION`.
#[test]
fn the_dice_of_this_version_are_pinned() {
    for (flags, mean) in [
        ("--extra-roll", 32.9125),
        ("--extra-roll --forfeit-after 3", 33.362),
        ("--players 3 --bump", 24.1946),
        ("--die 4d6 --overshoot win", 8.0909),
    ] {
        assert_eq!(run(&format!("run --board classic {flags}"))["sim_mean"], mean, "{flags}");
    }
}
