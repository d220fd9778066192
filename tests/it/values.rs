//! Values that could be taken for something that was not meant.

use serde_json::json;

use crate::support::{Sandbox, assert_has, number};

#[test]
fn a_range_of_fractions_needs_a_step() {
    for range in ["'0.05..0.25'", "'0.05-0.25'", "{ from = 0.05, to = 0.25 }"] {
        Sandbox::with(&format!("[vars]\nd = {range}"))
            .run("sweep test.toml")
            .says(2, &["test.toml:2", "needs a `step`", "step = 0.05"]);
    }
    for range in ["'0.0..1.0'", "{ from = 0, to = 1.5 }"] {
        let sandbox = Sandbox::with(&format!("games = 0\n[vars]\nd = {range}"));
        sandbox.sweep("").says(0, &["test.toml:3", "no `step`", "2 values"]);
    }
    let sandbox = Sandbox::with("games = 0\nsize = '4.0..5.0'\n[vars]\nd = '0...1'");
    assert_eq!(sandbox.sweep("--quiet").stderr, "");
}

#[test]
fn random_draws_integers_and_says_so() {
    let with = |draw: &str| Sandbox::with(&format!("games = 0\n[vars]\nd = {{ {draw} }}"));
    with("random = [0.0, 1.0]").sweep("").says(0, &["test.toml:3", "integer", "`uniform`"]);
    with("random = [0.1, 0.3]").run("sweep test.toml").says(2, &["integer", "`uniform`"]);
    assert_eq!(with("random = [0, 1]").sweep("--quiet").stderr, "");
    Sandbox::new().run("run --snakes '{ uniform = [1, 5] }'").says(2, &["`random`"]);
}

/// By the Dvoretzky–Kiefer–Wolfowitz bound, the probability of a false alarm is 2·exp(−2·400·0.12²), or
/// 2 in 100,000.
#[test]
fn uniform_draws_are_spread_evenly_between_their_ends() {
    let sandbox = Sandbox::with(
        "games = 0\nsize = 3\nseed = '1..400'\n[vars]\nd = { uniform = [-0.5, 'size / 2'] }",
    );
    sandbox.sweep("");
    let mut draws: Vec<f64> =
        sandbox.column("var_d").as_array().unwrap().iter().map(number).collect();
    draws.sort_by(f64::total_cmp);
    for (rank, draw) in draws.iter().enumerate() {
        assert!((-0.5..=1.5).contains(draw));
        assert!(((draw + 0.5) / 2.0 - rank as f64 / 400.0).abs() < 0.12, "{draw} at {rank}");
    }
}

#[test]
fn a_date_or_a_point_for_thousands_gets_a_warning() {
    let sandbox = Sandbox::new();
    let cases = [
        ("run --seed 2026-01-05", "gives 2020; for a date, write 20260105"),
        ("run --games 10.000", "`10.000` is read as 10; for thousands, write 10_000"),
        ("run --over 50,1.000", "`1.000` is read as 1"),
        ("board --after 1.000", "`1.000` is read as 1"),
    ];
    for (command, warning) in cases {
        sandbox.run(command).says(0, &[warning]);
    }
    let sandbox =
        Sandbox::with("seed = 2026-01-05\ngames = { from = 1, to = 2.000 }\nover = [3.000]");
    sandbox.sweep("").says(0, &[":1: `2026-01-05`", ":2: `2.000`", ":3: `3.000`"]);
    let sandbox = Sandbox::with("games = 10.0\nsize = '9 - 2 - 1'\n[vars]\nd = 1.000");
    assert_eq!(sandbox.sweep("--quiet").stderr, "");
}

#[test]
fn dice_compare_by_meaning_and_a_word_that_no_row_has_gets_a_warning() {
    let sandbox = Sandbox::with(
        "where = \"die != '1d6' and board != 'clasic'\"\ngames = 0\ndie = [4, 6]\n\
         board = 'classic'\n[columns]\nis_small = \"'D4' == die\"",
    );
    let output = sandbox.sweep("").says(0, &["no row's `board` is \"clasic\"", "`classic`?"]);
    assert_eq!(output.stderr.matches("warning:").count(), 1);
    assert_eq!((sandbox.column("die"), sandbox.column("is_small")), (json!(["4"]), json!([true])));
    let shown = sandbox.run("show test --csv --where \"die == 'd4' and board != 'x'\"");
    assert_eq!(shown.says(0, &["no row's `board` is \"x\""]).stdout.lines().count(), 2);

    for (condition, warning) in
        [("die != '2d6'", "no row's `die`"), ("chain != 'no'", "none of its values is a string")]
    {
        Sandbox::with(&format!("where = \"{condition}\"")).sweep("").says(0, &[warning]);
    }
    let sandbox = Sandbox::with("where = \"die != 'd5' and board == 'random'\"\ndie = '4..6'");
    assert_eq!(sandbox.sweep("--quiet").stderr, "");
}

#[test]
fn a_large_integer_is_read_exactly_however_it_is_written() {
    let sandbox = Sandbox::new();
    let cases: [(&str, i64); 3] = [
        ("1e18", 1_000_000_000_000_000_000),
        ("9007199254740993.0", 9_007_199_254_740_993),
        ("1.234567890123456789E+18", 1_234_567_890_123_456_789),
    ];
    for (typed, seed) in cases {
        assert_eq!(sandbox.json(&format!("run --games 0 --seed {typed}"))["seed"], json!(seed));
    }
    sandbox.run("run --seed 1e19").says(2, &["must be from"]);
    sandbox.run("run --seed '2**60 + 1'").says(2, &["exact up to 2**53"]);
}

#[test]
fn a_file_has_the_format_that_its_name_says_or_is_not_written() {
    let sandbox = Sandbox::new();
    let cases = [
        ("board --svg x.pdf", "use `--pdf x.pdf`"),
        ("board --png x.JPG", "does not write JPG"),
        ("board --save x.xlsx", "does not write XLSX"),
        ("board --matrix x.json", "does not write JSON"),
        ("run --lengths x.parquet", "does not write PARQUET"),
        ("run --lengths a.csv --each ./a.csv", "cannot both write"),
    ];
    for (command, cause) in cases {
        sandbox.run(command).says(2, &[cause]);
    }
    assert!(sandbox.files("").is_empty());
}

#[test]
fn zsh_completes_flags_after_a_file() {
    let script = Sandbox::new().run("completions zsh").ok().stdout;
    assert_has(&script, &["'*:experiments", "'*:results"]);
}

#[test]
fn a_new_file_points_editors_to_a_schema_that_is_there() {
    let sandbox = Sandbox::new();
    for (arguments, file, schema) in [
        ("new a", "experiments/a.toml", "schema"),
        ("new b --from a", "experiments/b.toml", "schema"),
        ("new c --game", "games/c.toml", "schema --game"),
    ] {
        sandbox.run(arguments).ok();
        let text = sandbox.read(file);
        assert_eq!(text.matches("#:schema").count(), 1);
        let name = text.lines().next().unwrap().strip_prefix("#:schema ").unwrap();
        let saved = std::fs::read_to_string(sandbox.path(file).with_file_name(name));
        assert_eq!(saved.unwrap(), sandbox.run(schema).stdout);
    }
    sandbox.write("boardsweep.schema.json", "mine");
    sandbox.run("new d.toml").ok();
    assert_eq!(sandbox.read("boardsweep.schema.json"), "mine");
}
