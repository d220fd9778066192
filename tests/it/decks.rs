//! `setup`, `draw` and `shuffle`, against closed forms and published figures.

use crate::support::statistics::assert_within_error;
use crate::support::{Sandbox, assert_close, assert_has, json, number, run_game};

/// With `max_states` too low for a chain, `roll` would still use one, so a clock is needed.
fn interpreted(shared: &str, setup: &str, turn: &str) -> String {
    let clock = "if chance(1e-30): clock += 1; again";
    game(&format!("clock = 0\n{shared}"), setup, &format!("{clock}\n{turn}"))
}

fn game(shared: &str, setup: &str, turn: &str) -> String {
    format!(
        "[shared]\n{shared}\n[rules]\nsetup = \"\"\"\n{setup}\n\"\"\"\nturn = \"\"\"\n{turn}\n\"\"\""
    )
}

#[test]
fn every_engine_gives_the_known_mean() {
    for (shared, setup, turn, mean) in [
        // The first of four aces, and the three-tower problem.
        ("deck = 'fill(4, 1) + fill(48, 0)'", "", "if draw(deck) == 1: win", 53.0 / 5.0),
        (
            "towers = []",
            "towers = [3, 4, 8]",
            "let a = roll(3)\ntowers[a] -= 1\ntowers[(a + roll(2) - 1) % 3 + 1] += 1\nif 0 in towers: win",
            96.0 / 5.0,
        ),
        // The first of k marked cards among n is at (n + 1) / (k + 1) on average.
        (
            "deck = [1, 0, 0, 1, 0, 2, 3]\nat = 0",
            "deck = shuffle(deck)",
            "at += 1\nif deck[at] == 1: win",
            8.0 / 3.0,
        ),
        (
            "piles = [[0, 1, 0, 0], []]",
            "",
            "piles[2] += [draw(piles[1])]\nif 1 in piles[2]: win",
            2.5,
        ),
        // A card that goes back makes the wait geometric.
        (
            "piles = [[0, 1, 0, 0]]",
            "",
            "piles[1] += [draw(piles[1])]\nif piles[1][4] == 1: win",
            4.0,
        ),
        ("", "", "let hand = [1, 2, 3, 4]\nif draw(hand) + draw(hand) == 7: win", 6.0),
        // The setup takes no time, and can repeat itself.
        (
            "left = 0",
            "left = roll(6)\nif left > 4: again\nstop\nleft = 99",
            "left -= 1\nif left == 0: win",
            2.5,
        ),
    ] {
        let solved = run_game(&game(shared, setup, turn), "--games 0");
        assert_close(number(&solved["mean"]), mean, 1e-10);
        for (text, method) in [
            (game(shared, setup, turn), "roll"),
            (game(shared, setup, turn), "crowd"),
            (interpreted(shared, setup, turn), "roll"),
        ] {
            let row = run_game(&text, &format!("--games 20000 --method {method}"));
            assert_within_error(number(&row["sim_mean"]), number(&row["sim_se"]), mean);
        }
    }
}

#[test]
fn a_sorted_deck_of_two_kinds_has_few_states() {
    let text =
        game("deck = 'fill(4, 1) + fill(48, 0)'", "", "let card = draw(deck)\nif deck == []: win");
    assert_eq!(run_game(&text, "--games 0")["states"], 5 * 49);
}

#[test]
fn the_setup_runs_once_as_the_first_seat() {
    let text = "[parameters]\nplayers = 2\n[player]\nleft = 3\n[rules]\n\
                setup = 'next.left -= roll(2) - 1'\nturn = 'left -= 1; if left == 0: win'";
    let row = run_game(text, "--fraction");
    assert_eq!(row["p_win_fraction"], serde_json::json!(["1/2", "1/2"]));
    assert_eq!(row["mean_fraction"], "5/2");
    let played = Sandbox::new().run("play dealer").ok().stdout;
    assert_has(
        &played,
        &[
            "Setup: shoe [] → [1, 1, 1, 1, 2",
            "Turn 1: draws",
            "shoe 52 → 51 entries",
            "The score is",
        ],
    );
}

#[test]
fn operands_are_evaluated_from_left_to_right() {
    for (turn, cards) in [
        ("hand = hand + [draw(hand)]", 4.0),
        ("me.hand = me.hand + [draw(me.hand)]", 4.0),
        ("hand = [draw(hand)] + hand", 3.0),
        ("hand += [draw(hand)]", 3.0),
        ("hand = fill(hand[draw(hand)] * 0, 0) + hand", 2.0),
    ] {
        let text = format!(
            "player.hand = [1, 2, 3]\nrules.turn = '{turn}; win'\nrules.score = 'len(hand)'"
        );
        assert_eq!(run_game(&text, "--games 0")["score_mean"], cards, "{turn}");
    }
}

#[test]
fn four_aces_win_four_wars_in_five() {
    // Hector Pefo's simulation of 2017 gives 80.9%.
    let row = json("run war --all-aces --games 20000");
    assert_within_error(number(&row["sim_end_first"]), (0.809f64 * 0.191 / 2e4).sqrt(), 0.809);
    assert_has(row["note"].as_str().unwrap(), &["no exact answer", "a shuffle of 48 entries"]);
}

#[test]
fn the_new_words_are_still_free_as_names() {
    let text = "[player]\nscore = 0\nsetup = 0\ndraw = 0\nshuffle = 0\n[rules]\n\
                turn = 'draw += 1; setup = draw; shuffle = setup; score = shuffle; if score == 3: win'";
    assert_eq!(run_game(text, "--games 0")["mean"], 3.0);
}

#[test]
fn mistakes_name_their_place() {
    let sandbox = Sandbox::new();
    for (text, parts) in [
        (
            game("deck = [1]", "", "if draw(deck) == 2: win"),
            &["empty list", "line 8", "deck = []"][..],
        ),
        (game("deck = []", "let a = 1\na = draw(deck)", "win"), &["empty list", "line 6"]),
        (game("", "", "if draw([1, 2]) == 2: win"), &["cannot be changed", "roll(list)"]),
        (game("x = 3", "", "if draw(x) == 2: win"), &["`draw`", "a list"]),
        (game("", "win", "win"), &["`setup` cannot end the game"]),
        (game("", "again", "win"), &["`again` never stops"]),
        (game("deck = [1]", "", "draw(deck)\nwin"), &["assign the result"]),
    ] {
        sandbox.write("game.toml", text);
        sandbox.run("run game.toml").says(2, parts);
    }
}
