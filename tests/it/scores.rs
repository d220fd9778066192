//! Scores, the length given an end, and the standard errors of counters.

use serde_json::json;

use crate::support::statistics::{assert_fits, assert_within_error};
use crate::support::{Sandbox, assert_close, assert_has, csv_numbers, json, number, run_game};

const PASS: &str = "[parameters]\ngoal = 12\n[player]\ntotal = 0\n[rules]\n\
                    turn = 'total += roll(6); if total > goal: win'\nscore = 'total'";

/// The probabilities of the totals 13 to 18, from Thomas Bending.
const PASS_PMF: [f64; 6] = [
    3647371105.0 / 13060694016.0,
    0.2369957931,
    0.1923134570,
    0.1455852994,
    0.0973705559,
    0.0484717022,
];

fn scores_of(text: &str, flags: &str) -> Vec<Vec<f64>> {
    let sandbox = Sandbox::new();
    sandbox.write("game.toml", text);
    let output = sandbox.run(&format!("run game.toml --scores - {flags}")).ok();
    assert!(output.stdout.starts_with("score,p,count\n"));
    csv_numbers(&output.stdout)
}

#[test]
fn every_engine_gives_the_published_scores() {
    let with_clock = PASS
        .replace("total = 0", "total = 0\nclock = 0")
        .replace("'total +=", "'clock += chance(1e-30); total = total * (1 - chance(1e-30)) +");
    for (text, method) in [(PASS, "roll"), (PASS, "crowd"), (&with_clock, "roll")] {
        let rows = scores_of(text, &format!("--games 1e5 --method {method}"));
        assert_eq!(
            rows.iter().map(|row| row[0]).collect::<Vec<_>>(),
            [13.0, 14.0, 15.0, 16.0, 17.0, 18.0]
        );
        assert_fits(rows.iter().map(|row| row[2]).zip(PASS_PMF), 1e5, method);
        for (row, p) in rows.iter().zip(PASS_PMF) {
            assert!(if text == PASS { (row[1] - p).abs() < 1e-10 } else { row[1].is_nan() });
        }
    }
    let row = run_game(PASS, "--games 1e5");
    let moment =
        |power| (13..).zip(PASS_PMF).map(|(it, p)| f64::from(it - 13).powi(power) * p).sum::<f64>();
    let sd = (moment(2) - moment(1) * moment(1)).sqrt();
    assert_close(number(&row["score_mean"]), 13.0 + moment(1), 1e-9);
    assert_close(number(&row["score_sd"]), sd, 1e-8);
    assert_close(number(&row["sim_score_se"]), sd / 1e5f64.sqrt(), 0.02);
    assert_within_error(
        number(&row["sim_score_mean"]),
        number(&row["sim_score_se"]),
        13.0 + moment(1),
    );
}

#[test]
fn among_independent_players_the_score_is_the_winners() {
    // A player finishes with the score 1 in round 1, or else with the score 2 in round 2.
    let text =
        "[player]\nat = 0\n[rules]\nturn = 'at += 1; if at == 2 or chance(1/3): win'\nscore = 'at'";
    for method in ["roll", "crowd"] {
        let rows = scores_of(text, &format!("--players 3 --games 1e5 --method {method}"));
        assert_close(rows[1][1], 8.0 / 27.0, 1e-12);
        assert_fits([(rows[1][2], 8.0 / 27.0)], 1e5, method);
    }
}

#[test]
fn scores_are_given_that_the_game_ends() {
    let text = "[player]\nat = 0\n[rules]\nturn = 'if at == 0: at = roll(4); if at < 3: win'\nscore = '-at / 2'";
    let row = run_game(text, "--games 1e4");
    assert_eq!(
        (&row["p_finish"], &row["score_mean"], &row["score_sd"]),
        (&json!(0.5), &json!(-0.75), &json!(0.25))
    );
    assert_within_error(number(&row["sim_score_mean"]), number(&row["sim_score_se"]), -0.75);
}

#[test]
fn a_dealer_with_one_deck_busts_as_published() {
    // The usual tables for a dealer who stands on soft 17 give 28.36%.
    assert!((number(&json("run dealer --games 0")["p_end_bust"]) - 0.2836).abs() < 5e-5);
}

#[test]
fn the_length_given_an_end_is_as_known_and_as_simulated() {
    let mossel = "[rules]\nturn = \"\"\"\nlet die = roll(6)\nif die == 6: end 'six'\n\
                  if die % 2 == 1: end 'odd'\nif die == 7: end 'never'\n\"\"\"";
    let row = run_game(mossel, "--games 0");
    assert_close(number(&row["mean_given_six"]), 1.5, 1e-10);
    assert!(row["mean_given_never"].is_null());

    // Two waits of 10⁶ rounds each are too slow to step through.
    let slow = "[shared]\nat = 0\n[rules]\nturn = \"\"\"\nif chance(1e-6): at += roll(2)\n\
                if at == 2: end 'two'\nif at == 3: end 'three'\n\"\"\"";
    let row = run_game(slow, "--games 0");
    assert_close(number(&row["mean_given_three"]), 2e6, 1e-9);
    assert_close(number(&row["mean_given_two"]), 4e6 / 3.0, 1e-9);

    let row = json("run craps --fraction --games 0");
    assert_close(number(&row["mean_given_win"]), 9858.0 / 3355.0, 1e-10);
    assert_eq!(row["p_end_win_fraction"], "244/495");
    let each = Sandbox::new().run("run craps --games 1e5 --each -").ok().stdout;
    assert!(each.starts_with("index,rounds,winner,end\n"));
    let won = each.lines().filter_map(|line| line.strip_suffix(",,win")?.split_once(','));
    let lengths: Vec<f64> = won.map(|(_, rounds)| rounds.parse().unwrap()).collect();
    let count = lengths.len() as f64;
    // The standard deviation of a won game's length is below 3.1.
    assert_within_error(lengths.iter().sum::<f64>() / count, 3.1 / count.sqrt(), 9858.0 / 3355.0);
}

#[test]
fn a_counters_standard_error_is_that_of_its_closed_form() {
    // The turns up to a six have the variance 30. Each of three independent players adds as much.
    let text = "[player]\nclock = 0\n[counters]\nturns = 0\nfixed = 0\n[rules]\n\
                turn = 'turns += 1; if roll(6) == 6: fixed += 0.1; win'";
    let with_clock = text.replace("'turns", "'clock += chance(1e-30); turns");
    let ambiguous = text.replace("roll(6) == 6", "chance(0.1666666667)");
    for (text, flags, variance) in [
        (text, "", 30.0),
        (text, "--method crowd", 30.0),
        (text, "--players 3", 30.0),
        (text, "--players 3 --until all", 90.0),
        (text, "--players 3 --until all --method crowd", 90.0),
        (&ambiguous, "", 30.0),
        (&with_clock, "", 30.0),
    ] {
        let row = run_game(text, &format!("--games 3e5 {flags}"));
        // The estimate's own relative error is below 0.5%, so this is a test at over five sigma.
        assert_close(number(&row["sim_total_turns_se"]), (variance / 3e5f64).sqrt(), 0.025);
        assert_eq!(row["sim_total_fixed_se"], 0.0, "{flags}");
    }
    assert_close(
        number(&run_game(text, "--games 1e7")["sim_total_turns_se"]),
        (30.0 / 1e7f64).sqrt(),
        0.01,
    );
    let rare = text.replace("fixed += 0.1", "fixed += 1 + 1000 * chance(1e-9)");
    assert!(run_game(&rare, "--games 1e13 --method crowd")["sim_total_fixed_se"].is_null());
    // The rare total moves the mean by 6, and the sample's standard error is about 0.004.
    let masked = text.replace("fixed += 0.1", "fixed += chance(0.5) + 1000000000 * chance(1e-9)");
    assert!(run_game(&masked, "--games 1e13 --method crowd")["sim_total_fixed_se"].is_null());
    assert_has(
        &Sandbox::new().run("run sheets").ok().stdout.split("total singles").nth(1).unwrap()[..60],
        &["0.464399", "±"],
    );
}

#[test]
fn a_sweep_stores_and_plots_its_scores_and_fits_laws_to_them() {
    let law = "[[law]]\nx = 'goal'\ny = 'score_mean'";
    let sandbox = Sandbox::with(&format!(
        "game = 'game.toml'\ngoal = [12, 40, 60, 80, 100, 120]\ngames = 1000\n{law}"
    ));
    sandbox.write("game.toml", PASS);
    sandbox.run("sweep test.toml").ok();
    let scores = sandbox.table("scores");
    assert_eq!((scores.len(), &scores[0]["score"]), (36, &json!(13.0)));
    assert_close(number(&scores[0]["p"]), PASS_PMF[0], 1e-10);
    assert_eq!(scores.iter().map(|row| number(&row["count"])).sum::<f64>(), 6000.0);
    // By renewal theory, the mean overshoot tends to 8/3.
    assert_close(number(&sandbox.column("score_mean")[5]), 120.0 + 8.0 / 3.0, 1e-10);
    assert!(sandbox.table("laws").iter().any(|row| row["y"] == "score_mean"));
    assert_has(&sandbox.page_text("test"), &["How often each score occurs"]);

    std::fs::remove_file(sandbox.path("results/test/scores.parquet")).unwrap();
    assert_eq!(sandbox.json("sweep test.toml")["computed"], 0);
    assert_eq!(sandbox.table("scores"), scores);
}

#[test]
fn many_scores_share_regular_bins() {
    let sandbox = Sandbox::with(
        "game = 'game.toml'\nfaces = [100, 200]\ngames = 0\n[[plot]]\nkind = 'scores'\nfile = 'p'",
    );
    let rules = "turn = 'x = roll(faces) - 1; win'\nscore = 'x'";
    sandbox.write("game.toml", format!("parameters.faces = 100\nplayer.x = 0\n[rules]\n{rules}"));
    assert_has(
        &sandbox.run("run game.toml --games 0").ok().stdout,
        &["0 to 4 5.000%", "95 to 99 5.000%"],
    );
    sandbox.run("sweep test.toml").ok();
    let bins = csv_numbers(&sandbox.read("results/test/plots/p.csv"));
    assert!(bins.len() == 80 && bins.iter().all(|bin| bin[2] - bin[1] == 4.0));
}

#[test]
fn the_users_names_take_precedence() {
    let text = "[parameters]\nscores = 2\nscore_mean = 5\n[counters]\nx = 0\nx_se = 0\n[rules]\n\
                turn = 'x += roll(6); x_se += 7; win'\nscore = 'scores + score_mean'";
    let row = run_game(text, "--scores 3 --games 100");
    let values = ["score_mean", "sim_score_mean", "sim_total_x_se"].map(|name| number(&row[name]));
    assert_eq!(values, [5.0, 8.0, 7.0]);

    let sandbox = Sandbox::with("games = 0");
    sandbox.write("results/test/scores.parquet", "mine");
    sandbox.run("sweep test.toml").ok();
    assert_eq!(sandbox.read("results/test/scores.parquet"), "mine");
}

#[test]
fn mistakes_in_a_score_are_named() {
    let sandbox = Sandbox::new();
    for (score, flags, parts) in [
        ("roll(6)", "", &["cannot be used in `score`"][..]),
        ("[total]", "", &["`score`", "a number", "line 7", "from total = "]),
        ("totl", "", &["no `totl`", "`total`"]),
        ("total; win", "", &["one formula"]),
        ("total", "--players 2 --until all", &["only one `score`"]),
    ] {
        sandbox.write("game.toml", PASS.replace("'total'", &format!("'{score}'")));
        sandbox.run(&format!("run game.toml {flags}")).says(2, parts);
    }
    sandbox.run("run pig --scores x.csv").says(2, &["needs a game with a score"]);
}
