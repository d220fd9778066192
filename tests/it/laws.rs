//! Growth laws. The truths are closed forms, or medians from an independent solver with thousands of
//! boards a size. The seeds are fixed.

use serde_json::Value;

use crate::support::{Sandbox, assert_close, assert_has, number};

const DEFAULT_BOARDS: &str =
    "snakes = { random = [1, 'size - 1'] }\nladders = { random = [1, 'size - 1'] }";

/// One function of each built-in form, with its growth.
const BUILT_IN: [(&str, &str); 10] = [
    ("7", "constant"),
    ("2 + 3 * log(size)", "logarithmic"),
    ("20 + size", "linear"),
    ("2 + size + size * log(size)", "n log n"),
    ("5 + 0.3 * size**2", "quadratic"),
    ("1 + 1.2 * size + 0.08 * size**2", "quadratic"),
    ("2 * size**1.5", "power"),
    ("4 + size**3 / 10", "power"),
    ("2 * exp(0.1 * size)", "exponential"),
    ("3 * exp(0.001 * size**2)", "exponential in the square"),
];

/// Functions whose growth no form has.
const OTHERS: [&str; 7] = [
    "6 * size / (size + 3)",
    "size**2 * log(size)",
    "1 + log(size)**2",
    "exp(sqrt(size))",
    "sqrt(size) * log(size)",
    "size * log(size)**2",
    "2 * exp(0.01 * size**1.5)",
];

/// A game whose length is geometric, with the mean `wait`.
fn waiting(experiment: &str) -> Sandbox {
    Sandbox::with_game("size = 5\nwait = 2.0", "if chance(1 / wait) and size > 0: win", experiment)
}

fn all_functions() -> Vec<(&'static str, Value)> {
    let built_in = BUILT_IN.map(|(function, growth)| (function, growth.into()));
    [&built_in[..], &OTHERS.map(|function| (function, Value::Null))].concat()
}

fn best_laws(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.sweep("--quiet");
    sandbox.show("--laws --where best")
}

/// The law at a size, as the formula language reads it.
fn law_at(law: &Value, size: u32, players: u32) -> f64 {
    let formula = &law["formula"];
    let experiment = format!(
        "games = 0\nsize = {size}\nplayers = {players}\nsnakes = 0\n[columns]\nlaw = {formula}"
    );
    let sandbox = Sandbox::with(&experiment);
    sandbox.sweep("--quiet");
    number(&sandbox.column("law")[0])
}

#[test]
fn on_exact_data_no_wrong_growth_is_named_and_with_checks_each_right_one_is() {
    let ranges = ["'3..25'", "'10..30'", "'8..12'", "'20..23'", "[4, 6, 8, 12]", "'5..40'"];
    for (function, growth) in all_functions() {
        for range in ranges {
            let sandbox = waiting(&format!("games = 0\nsize = {range}\nwait = '{function}'"));
            for check in ["", "--check 41", "--check 50,100"] {
                sandbox.sweep(&format!("--quiet {check}"));
                let laws = sandbox.show("--laws");
                let named: Vec<&Value> =
                    laws.iter().map(|law| &law["growth"]).filter(|it| !it.is_null()).collect();
                assert!(
                    named.iter().all(|it| **it == growth),
                    "{function} {range} {check}: {named:?}"
                );
                assert!(
                    check.is_empty() || growth.is_null() || !named.is_empty(),
                    "{function} {range} {check}"
                );
            }
        }
    }
}

/// Each case is a trial with seeds of its own. The noise is a factor that is drawn for each seed and
/// size, or that of simulated games. If 1% of the trials are wrong, more than 5% of 40 has probability of
/// 0.008 for each function.
#[test]
fn on_noisy_data_the_growth_is_wrong_in_at_most_one_trial_in_twenty() {
    const TRIALS: usize = 40;
    let drawn = "games = 0\n[vars]\nu = { random = [0, '1e6 + size'] }";
    let simulated = "max_states = 1\ngames = 10_000\nmethod = 'crowd'";
    let mut right = 0;
    for (function, growth) in all_functions() {
        for (noise, factor, seeds) in [(drawn, "exp(u / 4e6)", 12), (simulated, "1", 1)] {
            let cases = (0..TRIALS).map(|it| {
                format!(
                    "[[case]]\nname = '{it}'\nseed = '{}..{}'\n",
                    it * seeds + 1,
                    (it + 1) * seeds
                )
            });
            let grid = format!(
                "size = [3, 4, 5, 6, 8, 10, 12, 16, 20, 24]\nwait = '({function}) * {factor}'"
            );
            let sandbox = waiting(&format!("{grid}\n{noise}\n{}", cases.collect::<String>()));
            for check in ["--check 48", ""] {
                sandbox.sweep(&format!("--quiet {check}"));
                let named = sandbox.show("--laws --where 'best and growth != none'");
                let wrong = named.iter().filter(|law| law["growth"] != growth).count();
                println!("{function}, {seeds} seeds {check}: {} named, {wrong} wrong", named.len());
                assert!(
                    20 * wrong <= TRIALS,
                    "{function} with {seeds} seeds {check}: {wrong} wrong"
                );
                right += named.len() - wrong;
            }
        }
    }
    // Naming nothing would pass too.
    assert!(right > TRIALS * BUILT_IN.len(), "{right}");
}

#[test]
fn a_race_is_linear_and_a_streak_exponential() {
    let race = "let d = roll(6)\nif at + d <= size: at += d\nif at == size: win";
    let streak = "at = if(chance(1/2), at + 1, 0)\nif at == size: win";
    for (turn, sizes, check, growth) in [
        (race, "10..30", "60,120", "grows linearly"),
        (streak, "8..12", "15,18", "grows exponentially with the size"),
    ] {
        let sandbox = Sandbox::with_game("size = 5", turn, &format!("games = 0\nsize = '{sizes}'"));
        let text = sandbox.sweep("").stdout;
        assert!(
            text.contains(growth)
                || (!text.contains("grows") && text.contains(&format!("`--check {check}`"))),
            "{text}"
        );
        assert_has(&sandbox.sweep(&format!("--check {check}")).stdout, &[growth]);
    }
}

#[test]
fn the_default_sweep_ends_with_one_law_that_predicts_size_100() {
    let sandbox = Sandbox::new();
    let text = sandbox.run("sweep --name test --set games=0").ok().stdout;
    assert_has(
        &text,
        &[
            "× squares) / players + (",
            "in proportion to the number of squares",
            "size players predicted measured",
        ],
    );
    assert!(text.lines().count() <= 20 && text.matches("passed").count() == 6, "{text}");
    let laws = sandbox.table("laws");
    let custom = laws.iter().find(|law| law["law"] == "custom").unwrap();
    let best: Vec<&Value> = laws.iter().filter(|law| law["best"] == true).collect();
    for (law, (players, truth)) in best.iter().zip([(1, 2953.0), (2, 1558.0), (4, 875.0)]) {
        assert!(
            law["law"] == "quadratic" && law["growth"] == "quadratic" && law["tested_to"] == 100
        );
        assert_close(law_at(law, 100, players), truth, 0.08);
        assert_close(law_at(custom, 100, players), truth, 0.08);
    }
    assert!(best.len() == 3 && custom["passed"] == true && custom["players"].is_null());
    let constants = sandbox.table("constants");
    let b = constants.iter().find(|it| it["law"] == "custom" && it["name"] == "b").unwrap();
    assert!((number(&b["low"])..number(&b["high"])).contains(&0.3116), "{b}");

    let plot = |name: &str| sandbox.read(&format!("results/test/plots/{name}.csv"));
    assert!(
        !plot("01-mean-by-size").contains("\n4,100,") && plot("02-scaling").contains("\n4,100,")
    );
    sandbox.run("sweep king --quiet --no-report --set games=0").ok();
    let compared = sandbox.run("report king test").ok().stdout;
    assert_has(&compared, &["in proportion to the number of squares in all 5 series"]);
}

#[test]
fn without_jumps_length_is_in_proportion_to_the_squares_however_they_are_swept() {
    for (grid, growth) in [
        ("size = '3..25'", "quadratic"),
        ("squares = { from = 20, to = 600, step = 20 }", "linear"),
    ] {
        let sandbox = Sandbox::with(&format!("games = 0\nsnakes = 0\nladders = 0\n{grid}"));
        assert_has(&sandbox.sweep("").stdout, &["grows in proportion to the number of squares"]);
        let law = &best_laws(&sandbox)[0];
        assert_eq!(law["growth"], growth);
        assert_close(law_at(law, 40, 1), 4.7619 + 2.0 / 7.0 * 1600.0, 1e-3);
    }
}

#[test]
fn with_snakes_alone_the_best_fit_is_exponential_in_the_squares() {
    let rules = "snakes = 'round(0.02 * squares)'\nladders = 0\nseed = { from = 1, to = 30, precision = '15%' }";
    let law = &best_laws(&Sandbox::with(&format!(
        "games = 0\nsize = {{ from = 10, to = 40, step = 5 }}\n{rules}"
    )))[0];
    assert_eq!(law["law"], "exponential in the squares");
    assert_close(number(&law["k"]), 0.0068, 0.1);
    assert!(
        number(&law["k_low"]) < number(&law["k"]) && number(&law["k"]) < number(&law["k_high"])
    );
}

#[test]
fn five_seeds_choose_no_law() {
    let sandbox =
        Sandbox::with(&format!("games = 0\nsize = '4..20'\n{DEFAULT_BOARDS}\nseed = '1..5'"));
    assert_has(
        &sandbox.run("sweep test.toml").ok().stdout,
        &["too uncertain for a law", "--set seed=1..30"],
    );
    let laws = sandbox.table("laws");
    assert!(
        !laws.is_empty() && laws.iter().all(|law| law["best"] == false && law["growth"].is_null())
    );
}

#[test]
fn the_stated_accuracy_is_never_better_than_the_intervals() {
    let sandbox = Sandbox::with(&format!(
        "games = 0\nsize = [10, 15, 25]\n{DEFAULT_BOARDS}\nseed = '1..400'"
    ));
    let text = sandbox.sweep("").stdout;
    let stated: f64 =
        text.split("to within ").nth(1).unwrap().split('%').next().unwrap().parse().unwrap();
    for cell in sandbox.show("--cells") {
        let [low, median, high] =
            ["job_median_low", "job_median", "job_median_high"].map(|it| number(&cell[it]));
        assert!(stated / 100.0 >= (high - median).max(median - low) / median, "{text}");
    }
    assert_has(&text, &["not established: the range is too short", "`--check 50,100`"]);
}

#[test]
fn series_are_fitted_over_the_sizes_that_they_share() {
    let cases = "case = [{ name = 'a', size = '6..18' }, { name = 'b', size = '9..20', die = 4 }]";
    let laws = best_laws(&Sandbox::with(&format!("games = 0\nsnakes = 0\nladders = 0\n{cases}")));
    assert!(laws.len() == 2 && laws.iter().all(|law| law["from_size"] == 9), "{laws:?}");
}

fn constants(sandbox: &Sandbox, condition: &str) -> Vec<Value> {
    sandbox
        .show(&format!("--constants --where \"{condition}\""))
        .iter()
        .map(|it| it["value"].clone())
        .collect()
}

#[test]
fn a_formula_is_fitted_across_the_variables_that_it_names() {
    let law = "[[law]]\nformula = 'B * exp(k * size) / m + d * (m - 1)'";
    let grid = "games = 0\nsize = '2..12'\nwait = 'g * 30 * exp(0.3 * size) / m - 2 * (m - 1)'\n[vars]\nm = [1, 2, 3]\ng = [1, 10]";
    let sandbox = waiting(&format!("{grid}\n{law}"));
    assert_has(
        &sandbox.sweep("").stdout,
        &["30 × exp(0.3 × size) / m − 2 × (m − 1) for g = 1", "each law predicted"],
    );
    for (found, truth) in
        constants(&sandbox, "law == 'custom'").iter().zip([30.0, 0.3, -2.0, 300.0, 0.3, -2.0])
    {
        assert_close(number(found), truth, 1e-6);
    }
    assert_has(&sandbox.sweep("--set m=1").stdout, &["The data do not determine d."]);
    assert_eq!(
        constants(&sandbox, "law == 'custom'").iter().map(Value::is_null).collect::<Vec<_>>(),
        [false, false, true, false, false, true]
    );
}

/// A geometric length with the mean m has the sd √(m² − m), and the 99th percentile ⌈log 0.01 / log(1 − 1/m)⌉.
#[test]
fn a_law_may_be_of_any_column_along_any_variable() {
    let laws = "[[law]]\ny = 'q99'\n[[law]]\ny = 'sd**2'\nformula = 'wait**2 - wait'\n[[law]]\ny = 'sd'\nformula = 'a * sqrt(mean)'";
    let sandbox = waiting(&format!(
        "games = 0\nwait = {{ from = 10, to = 80, step = 5, check = 400 }}\n{laws}"
    ));
    let text = sandbox.run("sweep test.toml").ok().stdout;
    assert_has(
        &text,
        &[
            "99th percentile grows linearly with the wait",
            "With nothing fitted, the law predicted wait 400",
            "a × sqrt(mean) fails its test",
        ],
    );
    assert_close(number(&constants(&sandbox, "y == 'q99' and name == 'a'")[0]), 100f64.ln(), 0.003);
    let checks = sandbox.table("checks");
    let theory = checks.iter().find(|it| it["y"] == "sd**2").unwrap();
    assert!(theory["passed"] == true && theory["predicted"] == 159_600.0 && theory["x"] == "wait");
    assert_has(
        &format!("{:?}", sandbox.files("results/test/plots")),
        &["q99-by-wait.svg", "sd-by-wait.svg"],
    );
}

#[test]
fn a_theory_that_is_off_by_three_percent_fails_on_exact_data_and_does_not_lead() {
    let sandbox =
        waiting("games = 0\nsize = '2..12'\nwait = '3 * size'\n[[law]]\nformula = '3.09 * size'");
    let text = sandbox.run("sweep test.toml").ok().stdout;
    assert!(text.find("grows linearly").unwrap() < text.find("fails its test").unwrap(), "{text}");
    assert_has(
        &sandbox.read("results/test/plots/01-mean-by-size.svg"),
        &["theory, which fails its test: 3.09 × size"],
    );
}

#[test]
fn a_law_that_cannot_be_meant_is_refused_before_any_job_runs() {
    for (law, message) in [
        ("y = 'maen'", "did you mean `mean`?"),
        ("y = 'status'", "must hold numbers"),
        ("x = 'mean'", "numeric parameter or var"),
        ("formula = 'a * p_win'", "holds a list"),
        ("formula = 'size > a'", "must give a number"),
        ("formula = 'a * size^2'", "a power is written `**`"),
        ("formular = 'a'", "did you mean `formula`?"),
    ] {
        let sandbox = Sandbox::with(&format!("size = '4..8'\n[[law]]\n{law}"));
        sandbox.run("sweep test.toml").says(2, &["test.toml:3", message]);
        assert!(!sandbox.path("results").exists());
    }
    let sandbox = Sandbox::with("size = '4..8'\ngames = 0\n[[law]]\nformula = 'a * sqaures'");
    sandbox.sweep("").says(0, &["`sqaures` is not a column", "did you mean `squares`?"]);
    assert_has(&sandbox.sweep("--set size=5").stdout, &["No law is fitted to mean"]);
}

#[test]
fn a_games_own_parameters_win_over_the_new_names() {
    let parameters = "size = 3\nlaw = 1\nx = 1\nseries = 1";
    let grid = "games = 0\nsize = '3..8'\nlaw = [1, 2]\nx = [1, 2]\nseries = [1, 2]";
    let sandbox =
        Sandbox::with_game(parameters, "if chance(1 / (size * law + x + series)): win", grid);
    sandbox.run("sweep test.toml --check 20").ok();
    let law = &sandbox.table("laws")[0];
    assert!(law["law"] == 1 && law["x"] == 1 && law["series"] == 1 && law["x_"] == "size", "{law}");
}

#[test]
fn a_constant_or_a_falling_line_is_named_and_the_one_long_axis_is_the_default_x() {
    let laws = "[[law]]\ny = 'p_finish'\n[[law]]\ny = '0 * mean'\n[[law]]\ny = '1 - mean'";
    let sandbox = waiting(&format!(
        "games = 0\nwait = '2..12'\nplayers = [1, 1]\n{laws}\n[vars]\nother = [1, 2]"
    ));
    sandbox.sweep("--quiet");
    let best = sandbox.show("--laws --where 'best and other == 1'");
    let growths: Vec<&Value> = best.iter().map(|law| &law["growth"]).collect();
    assert_eq!(growths, ["linear", "constant", "constant", "linear"]);
    assert_has(&sandbox.sweep("").stdout, &["falls linearly with the wait", "1 − wait"]);
}
