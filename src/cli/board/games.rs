//! Formats the statistics of games between several players on one board.

use serde_json::{Value, json};

use crate::base::datum::Datum;
use crate::base::error::{Error, Result};
use crate::base::text::format_probability;
use crate::games::snakes::rules::Snakes;
use crate::job::board::PlayerCountStats;
use crate::model::params::MAX_PLAYERS;
use crate::report::text_table::{TextCell, TextTable};

pub fn json(games: &[PlayerCountStats], minutes_per_turn: Option<f64>) -> Value {
    let mut list: Vec<Value> = Vec::new();
    for game @ PlayerCountStats { players, statistics, .. } in games {
        let [q25, median, q75, q90, q99] =
            statistics.quantiles.map(|rounds| rounds.map(|rounds| Datum::from(rounds).to_json()));
        let mut object = json!({
            "players": players,
            "mean": statistics.mean,
            "sd": statistics.sd,
            "q25": q25,
            "median": median,
            "q75": q75,
            "q90": q90,
            "q99": q99,
            "mean_turns": statistics.mean_turns,
            "p_win": statistics.p_win,
            "lead_changes": game.lead_changes,
            "least_used_jump": game.least_used_jump,
        });
        if minutes_per_turn.is_some() {
            object["mean_minutes"] = game.playing_time(minutes_per_turn).minutes.into();
        }
        list.push(object);
    }
    list.into()
}

pub fn text(games: &[PlayerCountStats], minutes_per_turn: Option<f64>) -> String {
    let headers = [
        "players",
        "mean rounds",
        "half within",
        "9 in 10 within",
        "first seat wins",
        "lead changes",
        "mean minutes",
    ];
    let mut table = TextTable::new(headers, 1);
    for game @ PlayerCountStats { players, statistics, .. } in games {
        let [_, median, _, q90, _] = statistics.quantiles;
        let first_seat =
            statistics.p_win.as_ref().map_or(String::new(), |wins| format_probability(wins[0]));
        table.rows.push(vec![
            TextCell::text(players.to_string()),
            TextCell::numeric(statistics.mean, 6),
            TextCell::numeric(median, 6),
            TextCell::numeric(q90, 6),
            TextCell::text(first_seat),
            TextCell::numeric(game.lead_changes.filter(|_| *players > 1), 3),
            TextCell::numeric(game.playing_time(minutes_per_turn).minutes, 3),
        ]);
    }
    table.without_empty_columns().render()
}

/// Parses `--tokens`, which has a square for each seat in the order of play.
pub fn parse_tokens(text: &str, rules: &Snakes) -> Result<Vec<u32>> {
    let board = rules.board();
    let mut squares: Vec<u32> = Vec::new();
    for part in text.split(',').map(str::trim) {
        let Some(square) = part.parse::<u32>().ok().filter(|square| *square < board.squares) else {
            let hint = format!(
                "give each seat's square, from 0 to {}, with commas between them",
                board.squares - 1
            );
            return Err(Error::input(format!("`--tokens` cannot use {part:?}")).hint(hint));
        };
        let is_target =
            !rules.house().chain && board.jumps.iter().any(|jump| jump.target == square);
        if let Some(jump) =
            board.jump_from(square).filter(|_| !is_target && square != rules.house().start)
        {
            let message =
                format!("no token can stay on {square}, where the {} {jump} begins", jump.kind());
            return Err(
                Error::input(message).hint("give the square that the token is on after its jump")
            );
        }
        squares.push(square);
    }
    if squares.len() > MAX_PLAYERS as usize {
        return Err(Error::input(format!("`--tokens` takes up to {MAX_PLAYERS} squares")));
    }
    Ok(squares)
}

pub fn race_text(squares: &[u32], wins: &[f64]) -> String {
    let mut table = TextTable::new(["seat", "square", "finishes first"], 1);
    for (seat, (square, p)) in (1..).zip(squares.iter().zip(wins)) {
        let probability = TextCell { text: format_probability(*p), number: Some(*p) };
        table.rows.push(vec![
            TextCell::text(format!("{seat}")),
            TextCell::numeric(Some((*square).into()), 6),
            probability,
        ]);
    }
    let mut text = table.render() + "Seat 1 is the next to move.\n";
    let p_nobody = 1.0 - wins.iter().sum::<f64>();
    if p_nobody > 1e-9 {
        text += &format!("Nobody finishes with probability {}.\n", format_probability(p_nobody));
    }
    text
}
