//! Input that is easy to misread: bytes, keys, parameters and formulas.

use serde_json::json;

use crate::support::{Sandbox, assert_has, number, project};

const COUNT_UP: &str = "at += 1\nif at >= h: win";

#[test]
fn a_bad_byte_gets_a_warning_and_spoils_nothing_else() {
    let with_bad_byte = |text: &str| [text.as_bytes(), b"\n# caf\xe9\n"].concat();
    let sandbox = Sandbox::new();
    sandbox.write("test.toml", with_bad_byte("title = 'Größe'\ngames = 0"));
    assert_has(&sandbox.sweep("").says(0, &["test.toml:3:", "not UTF-8"]).stdout, &["Größe"]);

    sandbox.write("a.csv", with_bad_byte("16,6"));
    sandbox.run("board --board a.csv").says(0, &["a.csv:2:", "not UTF-8"]);
    sandbox.write("game.toml", with_bad_byte("[rules]\nturn = 'win'"));
    sandbox.run("run game.toml").says(0, &["game.toml:3:", "not UTF-8"]);
    // Here the byte is the cause of an error.
    sandbox.write("a.csv", b"16,6\n\xe9chelle,2,15");
    sandbox.run("board --board a.csv").says(2, &["a.csv:2:", "not UTF-8"]);
    // The replacement character itself is good UTF-8.
    sandbox.write("a.csv", "16,6 # \u{fffd}");
    assert_eq!(sandbox.run("board --board a.csv").ok().stderr, "");
}

#[test]
fn utf_16_needs_its_byte_order_mark() {
    let sandbox = Sandbox::new();
    let encoded = |text: &str| text.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<u8>>();
    sandbox.write("a.csv", encoded("\u{feff}16,6"));
    assert_eq!(sandbox.json("board --board a.csv")["jumps"][0]["source"], 16);
    sandbox.write("a.csv", encoded("16,6"));
    sandbox.run("board --board a.csv").says(2, &["a.csv", "UTF-8"]);
}

#[test]
fn a_count_of_dice_or_seeds_gets_the_value_that_means_it() {
    let cases = [
        ("dice = 2", r#"`die = "2d6"`"#),
        ("[grid]\nnum_dice = [1, 3]", r#"`die = "3d6"`"#),
        ("dice = '2d6'", "did you mean `die`?"),
        ("seeds = 50", r#"`seed = "1..50"`"#),
        ("seeds = [4, 7]", "did you mean `seed`?"),
    ];
    for (experiment, hint) in cases {
        Sandbox::with(experiment).run("sweep test.toml").says(2, &[hint]);
    }
    Sandbox::new().run("run --dice 2").says(2, &["`--die 2d6`"]);
    Sandbox::new().run("run --seeds 50").says(2, &["`--set seed=1..50`"]);
}

#[test]
fn a_sweep_with_only_infeasible_rows_is_an_error() {
    let sandbox = Sandbox::with("size = 3\nsnakes = [50, 60]");
    sandbox.run("sweep test.toml").says(2, &["every row is infeasible", "50 snakes"]);
    assert!(!sandbox.path("results/test").exists());
    let sandbox = Sandbox::with_game("h = 1", "at += [1][h + at]\nif at > 5: win", "h = [1, 2]");
    sandbox.run("sweep test.toml").says(2, &["every row is infeasible", "game.toml:7"]);
}

#[test]
fn a_list_in_many_orders_is_to_be_sorted() {
    let sandbox = Sandbox::new();
    let run = |advice: &str| {
        let turn = format!("left[pick(left)] -= 1; {advice}if sum(left) == 10: win");
        let turn = turn.replace("; ", "\\n");
        let game = format!("[shared]\nleft = 'fill(13, 4)'\n[rules]\nturn = \"{turn}\"");
        sandbox.write("game.toml", game);
        sandbox.json("run game.toml --games 0 --max-states 3000")
    };
    assert_has(run("")["note"].as_str().unwrap(), &["`left = sort(left)`"]);
    // One of 52 cards goes in each round, until 10 are left.
    assert!((number(&run("left = sort(left); ")["mean"]) - 42.0).abs() < 1e-9);
}

#[test]
fn a_counter_is_no_list() {
    let sandbox = Sandbox::new();
    sandbox.write("game.toml", "[counters]\nhits = [0, 0]\n[rules]\nturn = 'win'");
    sandbox.run("run game.toml").says(2, &["game.toml:2", "must be one number, not a list"]);
}

#[test]
fn the_manuals_word_parameter_works() {
    let manual = std::fs::read_to_string(project().join("docs/games.md")).unwrap();
    let example = manual.split('`').find(|it| it.ends_with(r#" = "'fast'""#)).unwrap();
    let name = example.split(' ').next().unwrap();
    let turn = format!("at += if({name} == 'slow', 1, 2)\nif at >= 6: win");
    let sandbox = Sandbox::with_game(example, &turn, "");
    assert_eq!(sandbox.json("run game.toml")["mean"], 3.0);
    assert_eq!(sandbox.json(&format!("run game.toml --{name} slow"))["mean"], 6.0);
}

#[test]
fn a_parameter_takes_fractions_if_its_formula_can_give_one() {
    let cases = [
        ("round(n) / 2", json!(2.5)),
        ("1.0 * n", json!(5.0)),
        ("n * half", json!(2.5)),
        ("sqrt(n * n)", json!(5.0)),
        ("floor(n / 2) + 0.5 * n", json!(4.5)),
        ("ROUND (n / 2)", json!(3)),
        ("len(1..n)", json!(5)),
        ("if(n / 2 > 2.1, 7, 8)", json!(7)),
    ];
    for (formula, value) in cases {
        let parameters = format!("n = 4\nhalf = 0.5\nh = '{formula}'");
        let row = Sandbox::with_game(&parameters, COUNT_UP, "").json("run game.toml --n 5");
        assert_eq!(row["h"], value, "{formula}");
    }
}

#[test]
fn flags_and_experiments_read_the_same_ranges() {
    for range in ["2..3", "2..=3", "2...3", "2-3", "2–3", "2…3"] {
        let sandbox = Sandbox::with("games = 0");
        sandbox.sweep(&format!("--set players={range}"));
        assert_eq!(sandbox.column("players"), json!([2, 3]), "{range}");
        let facts = sandbox.json(&format!("board --players {range}"));
        let games = facts["games"].as_array().unwrap();
        assert_eq!(
            games.iter().map(|game| number(&game["players"])).collect::<Vec<_>>(),
            [2.0, 3.0]
        );
    }
}
