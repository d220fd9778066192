//! The same expressions in an experiment's columns and in a game's rules.

use crate::support::{Sandbox, assert_close, number};

/// The value in a column, and the value that the rules add to a counter.
fn evaluate_both(expression: &str) -> [f64; 2] {
    let columns = format!("game = 'game.toml'\ngames = 0\n[columns]\nvalue = \"{expression}\"");
    let sandbox = Sandbox::with(&columns);
    let rules = format!("[rules]\nturn = \"tally += {expression}; end\"");
    sandbox.write("game.toml", format!("[parameters]\nfive = 5\n[counters]\ntally = 0\n{rules}"));
    sandbox.sweep("");
    ["value", "total_tally"].map(|name| number(&sandbox.column(name)[0]))
}

/// The expected values follow from the documented precedence and functions.
#[test]
fn both_evaluators_follow_the_usual_conventions() {
    let cases = [
        ("1 + 2 * Five", 11.0),
        ("10 - 3 - 2 + 24 / 4 / 2", 8.0),
        ("-2**2", -4.0),
        ("2**3**2", 512.0),
        ("2**-1 * 3", 1.5),
        ("-7 % 3 + 10 * (7 % -3) + 100 * (5.5 % 2)", 162.0),
        ("2 * 7 % 4", 2.0),
        ("round(2.5) + 10 * round(-0.5)", -7.0),
        ("ceil(0.07 * 100) + FLOOR(0.29 * 100)", 36.0),
        ("min(3, five, 4) + max(1, sqrt(16)) + abs(-1_000) + .5e1", 1012.0),
        ("log(10) + exp(1)", 5.020_866_921_453_091),
        ("if(true or false and false, 1, 1 / 0)", 1.0),
        ("if(NOT 1 > 2 and five != 5, 1, 2)", 2.0),
    ];
    for (expression, expected) in cases {
        for value in evaluate_both(expression) {
            assert_close(value, expected, 1e-14);
        }
    }
}

#[test]
fn the_evaluators_differ_only_in_precision_and_in_mixing_kinds() {
    let cases = [
        ("0.1 + 0.2 == 0.3 and 0.3 % 0.1 == 0", true, true),
        ("-0.9 % 0.3 == 0 and 1 % 0.1 == 0 and 0.9 % -0.3 == 0", true, true),
        ("0.75 % 0.5 == 0.25 and (1e15 + 1) % 2 == 1", true, true),
        ("true + true == 2 and 'Stay' == 'stay' and five != none", true, true),
        ("10**30 + 1 > 10**30", false, true),
        ("true == 1", true, false),
        ("'1' == 1", true, false),
    ];
    for (condition, in_columns, in_rules) in cases {
        let values = evaluate_both(&format!("if({condition}, 1, 0)"));
        assert_eq!(values, [in_columns, in_rules].map(f64::from), "{condition}");
    }
}

#[test]
fn a_mistake_gets_the_same_help_in_both() {
    let mistakes = [
        ("2 ^ 3", "a power is written `**`"),
        ("2 − 3", "typographic dash"),
        ("“a”", "curly quotes"),
        ("1 < 2 < 3", "cannot be chained"),
        ("!true", "`not`"),
        ("flor(2)", "did you mean `floor`?"),
        ("sqrt(1, 2)", "is written `sqrt(x)`"),
        ("(1 + 2", "never closed"),
        ("1e9999", "outside the supported range"),
    ];
    for (expression, help) in mistakes {
        let sandbox = Sandbox::with(&format!("[columns]\nvalue = '{expression}'"));
        sandbox.run("sweep test.toml").says(2, &["test.toml:2:", help]);
        sandbox.write("game.toml", format!("[rules]\nturn = 'let x = {expression}; win'"));
        sandbox.run("run game.toml").says(2, &["game.toml:2:", help]);
    }
}
