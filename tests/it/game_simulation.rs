//! The three ways to simulate a game file, each against the exact distribution.
//!
//! Every check is at five sigma. There are about 300, so a false alarm has probability near 10⁻⁴.

use crate::support::statistics::assert_fits;
use crate::support::{Sandbox, assert_has, csv_numbers, number, project};

const GAMES: f64 = 20_000.0;

/// Uneven chances, `again`, a trap and a counter, for independent players.
const MIXED: &str = "[player]\nx = 0\n[counters]\nslips = 0\n[rules]\nturn = \"\"\"
if x < 0: stop
if x < 3: x += pick([1, 0, 2.5])
else: x += roll(4, 3)[2]
if chance(0.3): slips += x / 2; x = min(max(x - 2, 0), 7); again
if x >= 9: win
\"\"\"";

fn built_in(name: &str) -> String {
    std::fs::read_to_string(project().join(format!("games/{name}.toml"))).unwrap()
}

/// The same game without a table: the search gives up at a number that no simulation comes to.
fn without_table(game: &str) -> String {
    game.replace("turn = \"\"\"", "turn = \"\"\"\nif chance(1e-18): let huge = 9 ** 9999")
}

fn check(game: &str, flags: &str) {
    let sandbox = Sandbox::new();
    sandbox.write("table.toml", game);
    sandbox.write("rules.toml", without_table(game));
    let exact = sandbox.json(&format!("run table.toml {flags} --games 0 --lengths exact.csv"));
    let probabilities = csv_numbers(&sandbox.read("exact.csv"));
    // All but 10⁻⁹ of the games that end have done so by the last length that is listed.
    let max_rounds = probabilities[probabilities.len() - 1][0];
    for how in ["table.toml", "table.toml --method crowd", "rules.toml"] {
        let what = format!("{how} {flags} of\n{game}");
        let row = sandbox.json(&format!(
            "run {how} {flags} --games {GAMES} --max-rounds {max_rounds} --lengths seen.csv"
        ));
        assert_eq!(
            row["mean"].is_null() && row["p_finish"].is_null(),
            how == "rules.toml",
            "{what}"
        );
        let seen = csv_numbers(&sandbox.read("seen.csv"));
        let count =
            |rounds: f64| seen.iter().find(|row| row[0] == rounds).map_or(0.0, |row| row[1]);
        assert_fits(probabilities.iter().map(|row| (count(row[0]), row[2])), GAMES, &what);
        let wins =
            row["sim_win"].as_array().unwrap().iter().zip(exact["p_win"].as_array().unwrap());
        assert_fits(wins.map(|(share, p)| (number(share) * GAMES, number(p))), GAMES, &what);
        for (column, figure) in exact.as_object().unwrap() {
            if let Some(name) = column.strip_prefix("p_end_") {
                let share = number(&row[format!("sim_end_{name}")]);
                assert_fits([(share * GAMES, number(figure))], GAMES, &what);
            } else if column.starts_with("total_") {
                // No counter here has a standard deviation of more than twice its mean.
                let error = number(&row[format!("sim_{column}")]) / number(figure) - 1.0;
                assert!(
                    error.abs() < 5.0 * 2.0 / GAMES.sqrt(),
                    "{column} is off by {error}: {what}"
                );
            }
        }
    }
}

#[test]
fn independent_players_agree_with_the_exact_answer() {
    check(&built_in("cherry-o"), "--players 3");
    check(&built_in("pig"), "--players 2 --until all");
    check(&built_in("snakes-rules"), "--extra-roll");
    for flags in ["", "--players 3", "--players 3 --until all"] {
        check(MIXED, flags);
    }
}

#[test]
fn games_that_can_get_stuck_agree_with_the_exact_answer() {
    let stuck = MIXED
        .replace("[counters]\nslips = 0", "")
        .replace("slips += x / 2;", "")
        .replace("if x >= 9", "if x == 8: x = -1\nif x >= 9");
    for flags in ["", "--players 2", "--players 2 --until all"] {
        check(&stuck, flags);
    }
}

#[test]
fn players_who_interact_agree_with_the_exact_answer() {
    for name in ["craps", "goose", "knight", "left-center-right", "orchard", "sheets", "tennis"] {
        check(&built_in(name), "");
    }
    check(&built_in("snakes-rules"), "--bump --players 2");
    check(&built_in("craps"), "--players 3");
}

/// Games of several tokens end in the middle of a burst of draws, and past `max_rounds`.
#[test]
fn a_table_cuts_games_off_at_max_rounds() {
    let sandbox = Sandbox::new();
    sandbox.write("mixed.toml", MIXED);
    for flags in ["", "--players 2", "--players 2 --until all", "--players 64"] {
        let rounds = if flags.contains("64") { 1 } else { 4 };
        let run = format!("run mixed.toml {flags} --games {GAMES} --max-rounds {rounds}");
        let row = sandbox.json(&format!("{run} --over {rounds} --each each.csv"));
        let over = number(&row[format!("p_over_{rounds}")]);
        assert_fits([(number(&row["sim_unfinished"]), over)], GAMES, flags);
        assert_eq!(sandbox.read("each.csv").lines().count(), GAMES as usize + 1);
    }
}

#[test]
fn crowd_plays_the_built_in_bump_where_it_has_a_table() {
    let sandbox = Sandbox::new();
    let row = sandbox.json("run --board classic --bump --players 2 --method crowd --games 1e9");
    assert!(number(&row["z"]).abs() < 5.0, "{row}");
    sandbox
        .run("run --board classic --bump --players 2 --until all --method crowd")
        .says(2, &["crowd"]);
}

#[test]
fn counts_depend_on_neither_threads_nor_the_budget() {
    let sandbox = Sandbox::new();
    sandbox.write("mixed.toml", MIXED);
    sandbox.write("rules.toml", without_table(MIXED));
    for game in ["mixed.toml", "rules.toml", "cherry-o", "craps --method crowd"] {
        let [first, second] = ["--threads 1", "--threads 3 --max-states 2"]
            .map(|flags| sandbox.json(&format!("run {game} --games 140000 {flags}")));
        assert!(second["mean"].is_null(), "{game}");
        for (column, figure) in first.as_object().unwrap() {
            assert!(
                !(column.starts_with("sim_") || column == "job") || second[column] == *figure,
                "{game}: {column}"
            );
        }
    }
}

#[test]
fn play_tells_each_turns_rolls_and_changes() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "steps.toml",
        "[player]\nx = 0\n[counters]\nhits = 0\n[rules]\nturn = '''
x += roll([2])
if me == 2 and chance(1): previous.x -= 1; hits += 1
if x == 4: end 'four'\n'''",
    );
    let told = sandbox.run("play steps.toml --players 2").ok().stdout;
    assert_has(
        &told,
        &[
            "Round 1, player 1: rolls 2; x 0 → 2",
            "Round 1, player 2: rolls 2, hits a chance of 1; player 1's x 2 → 1, x 0 → 2, hits 0 → 1",
            "the game ends: four",
            "The game ended in round 2",
        ],
    );
}
