//! Races on one board: changes of the lead, the least used jump, and chances from given squares.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::support::statistics::assert_within_error;
use crate::support::{Sandbox, assert_close, assert_has, json, number};

const LEAD_CHANGES: [f64; 3] = [4.726782698886, 5.810353530949, 6.261144189877];

#[test]
fn the_classic_board_has_the_known_figures() {
    let board = json("board --board classic --players 2..4");
    for (game, expected) in board["games"].as_array().unwrap().iter().zip(LEAD_CHANGES) {
        assert_close(number(&game["lead_changes"]), expected, 1e-11);
        assert_close(number(&game["least_used_jump"]), 1.0 / 6.0, 1e-12);
    }
    for (tokens, first) in [("65,81", 0.61156812), ("50,79", 0.35944117)] {
        let wins = &json(&format!("board --board classic --tokens {tokens}"))["p_win"];
        assert!(
            (number(&wins[0]) - first).abs() < 5e-9
                && (number(&wins[1]) + first - 1.0).abs() < 5e-9
        );
    }
}

/// Plays on 20 squares, where a six rolls again and square 7 costs a turn. Returns the winner and the
/// number of changes of the lead.
fn play(mut squares: [usize; 3], random: &mut Xoshiro256PlusPlus) -> (usize, f64) {
    let (mut is_waiting, mut changes) = ([false; 3], 0.0);
    for seat in (0..3).cycle() {
        let before = squares[seat];
        let mut may_roll = !std::mem::take(&mut is_waiting[seat]);
        while may_roll && squares[seat] < 20 {
            let roll = random.random_range(1..=6);
            if squares[seat] + roll <= 20 {
                squares[seat] = match squares[seat] + roll {
                    3 => 12,
                    18 => 2,
                    other => other,
                };
                is_waiting[seat] = squares[seat] == 7;
            }
            may_roll = roll == 6 && !is_waiting[seat];
        }
        let (after, rival) = (squares[seat], squares[(seat + 1) % 3].max(squares[(seat + 2) % 3]));
        changes += f64::from(before.min(after) < rival && rival < before.max(after));
        if after == 20 {
            return (seat, changes);
        }
    }
    unreachable!()
}

#[test]
fn under_house_rules_the_figures_are_those_of_plain_play() {
    const GAMES: f64 = 2e5;
    let board = "{ squares = 20, jumps = [[3, 12], [18, 2]], miss_turn = [7] }";
    let exact = json(&format!("board --board '{board}' --extra-roll --players 3 --tokens 9,0,15"));
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let changes: Vec<f64> = (0..GAMES as u32).map(|_| play([0; 3], &mut random).1).collect();
    let mean = changes.iter().sum::<f64>() / GAMES;
    let error = changes.iter().map(|it| (it - mean).powi(2)).sum::<f64>().sqrt() / GAMES;
    assert_within_error(mean, error, number(&exact["games"][0]["lead_changes"]));
    let mut wins = [0.0; 3];
    (0..GAMES as u32).for_each(|_| wins[play([9, 0, 15], &mut random).0] += 1.0 / GAMES);
    for (seat, share) in wins.into_iter().enumerate() {
        assert_within_error(share, (0.25 / GAMES).sqrt(), number(&exact["p_win"][seat]));
    }
}

#[test]
fn a_sweep_computes_them_once_they_are_named() {
    let grid = "board = 'classic'\nplayers = '2..4'\ngames = 100\n";
    let sandbox = Sandbox::with(grid);
    sandbox.sweep("");
    sandbox.run("show test --sort lead_changes").says(2, &["only on request"]);
    let simulated = sandbox.column("sim_mean");

    sandbox.write("test.toml", format!("{grid}[[plot]]\nx = 'players'\ny = 'lead_changes'"));
    sandbox.run("sweep test.toml").ok();
    assert_close(number(&sandbox.column("lead_changes")[2]), LEAD_CHANGES[2], 1e-11);
    assert_eq!(sandbox.column("sim_mean"), simulated);
    assert!(sandbox.table("summary")[0].get("least_used_jump").is_none());

    let columns = "[columns]\nlead_changes = 'lead_changes'\ngap = 'max(p_win) - min(p_win)'";
    sandbox.write("test.toml", format!("{grid}{columns}"));
    assert_eq!(sandbox.json("sweep test.toml")["computed"], 0);
    let row = &sandbox.table("summary")[0];
    assert_close(number(&row["lead_changes"]), LEAD_CHANGES[0], 1e-11);
    assert_eq!(number(&row["gap"]), number(&row["p_win"][0]) - number(&row["p_win"][1]));
    let players =
        |rows: Vec<Value>| rows.iter().map(|row| row["players"].clone()).collect::<Value>();
    assert_eq!(
        players(sandbox.show("--where 'min(p_win) > 0.3' --sort 'max(p_win)'")),
        json!([3, 2])
    );
    sandbox.run("show test --where 'max(p_win) > p_win'").says(2, &["holds a list"]);
}

#[test]
fn squares_are_shaded_by_visits_and_by_the_turns_left() {
    let sandbox = Sandbox::new();
    let board = "board --board '{ squares = 4, jumps = [] }' --die 2";
    assert_eq!(
        sandbox.json(&format!("{board} --shade visits"))["visits"],
        json!([1.0, 0.5, 0.75, 1.25])
    );
    assert_eq!(
        sandbox.json(&format!("{board} --shade turns-left"))["turns_left"],
        json!([3.5, 3.0, 2.0, 2.0])
    );
    sandbox.run(&format!("{board} --after 1 --title 'A <b> & c' --svg after.svg")).ok();
    assert_has(&sandbox.read("after.svg"), &["A &lt;b&gt; &amp; c", "Where a token is", "50.0"]);
    sandbox
        .run(&format!("{board} --minutes-per-turn 2 --players 1 --paper a4 --svg page.svg"))
        .ok();
    assert_has(&sandbox.read("page.svg"), &["7 minutes alone"]);
}

#[test]
fn impossible_tokens_are_refused() {
    for (tokens, part) in
        [("65,100", "from 0 to 99"), ("80,3", "ladder 80→100"), ("1..3", "cannot use")]
    {
        Sandbox::new().run(&format!("board --board classic --tokens {tokens}")).says(2, &[part]);
    }
}
