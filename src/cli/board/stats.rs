//! Formats a board's statistics as text and as JSON.

use serde_json::{Map, Value, json};

use super::grid::{board_grid, grid};
use crate::base::text::{
    format_integer, format_probability, format_significant, join_list, pluralize,
};
use crate::cli::terminal::wrapped;
use crate::games::snakes::board::Board;
use crate::games::snakes::rules::RollOutcome;
use crate::games::snakes::stats::{
    BoardStats, MAX_REMOVALS, MeanWithout, PositionDistribution, ShortestGames,
};
use crate::report::text_table::{TextCell, TextTable};

/// An `f64` represents every integer up to this value, which is just below 2⁵³.
const MAX_EXACT_COUNT: f64 = 9e15;

pub fn json(board: &Board, stats: &BoardStats) -> Map<String, Value> {
    let ShortestGames { turns, count, probability, routes, .. } = &stats.shortest;
    let mut route_list: Vec<Value> = Vec::new();
    for route in routes {
        let rolls: Vec<Option<u32>> = route.iter().map(|played| played.roll).collect();
        let squares: Vec<u32> = route.iter().map(|played| played.square).collect();
        route_list.push(json!({ "rolls": rolls, "squares": squares }));
    }
    let count = if *count > MAX_EXACT_COUNT { json!(count) } else { json!(*count as u64) };
    let mut jumps: Vec<Value> = Vec::new();
    for jump in &stats.jumps {
        jumps.push(json!({
            "source": jump.jump.source,
            "target": jump.jump.target,
            "kind": jump.jump.kind(),
            "taken": jump.taken,
            "mean_without": jump.mean_without(),
            "change": stats.mean_change(jump),
        }));
    }
    let mut object = Map::new();
    object.insert("squares".into(), board.squares.into());
    object.insert("p_finish".into(), stats.p_finish.into());
    object.insert("mean".into(), stats.mean.into());
    object.insert("note".into(), stats.trap_note.clone().into());
    let shortest =
        json!({ "turns": turns, "count": count, "p": probability, "routes": route_list });
    object.insert("shortest".into(), shortest);
    object.insert("jumps".into(), jumps.into());
    for (key, squares) in board.special.lists() {
        object.insert(key.into(), squares.into());
    }
    object
}

pub fn positions_json(after: &PositionDistribution) -> Value {
    json!({ "turns": after.turns, "p": after.probabilities, "p_trapped": after.p_trapped })
}

/// Returns the paragraphs that describe the board.
pub fn text(board: &Board, stats: &BoardStats) -> Vec<String> {
    let length = match (&stats.trap_note, stats.mean) {
        (Some(note), _) => {
            format!(
                "Endless: {note}. It finishes with probability {}.",
                format_probability(stats.p_finish)
            )
        }
        (None, Some(mean)) if mean.is_finite() => {
            format!("One token needs {} turns on average.", format_significant(mean, 6))
        }
        (None, _) => "The game is too long for floating-point numbers.".into(),
    };
    let mut parts = vec![board_grid(board), wrapped(&length)];
    if let Some(turns) = stats.shortest.turns {
        parts.push(shortest_text(turns, &stats.shortest));
    }
    if !stats.jumps.is_empty() {
        parts.push(jump_table(stats));
    }
    parts
}

fn jump_table(stats: &BoardStats) -> String {
    let mut table = TextTable::new(["jump", "times a game", "mean without it", "change"], 1);
    for jump in &stats.jumps {
        let is_endless = jump.without == MeanWithout::Infinite;
        let without = if is_endless { Some(f64::INFINITY) } else { jump.mean_without() };
        let mut difference = TextCell::numeric(stats.mean_change(jump), 3);
        if stats.mean_change(jump) > Some(0.0) {
            difference.text.insert(0, '+');
        }
        table.rows.push(vec![
            TextCell::text(format!("{} {}", jump.jump.kind(), jump.jump)),
            TextCell::numeric(Some(jump.taken), 3),
            TextCell::numeric(without, 6),
            difference,
        ]);
    }
    let mut text = table.without_empty_columns().render();
    if stats.trap_note.is_some() {
        text += &wrapped("A jump is counted only while the token can still finish.");
    }
    if stats.jumps.len() > MAX_REMOVALS {
        text += &wrapped(&format!(
            "The effect of removing a jump is computed only for boards of up to {MAX_REMOVALS} jumps."
        ));
    }
    text
}

fn shortest_text(turns: u32, shortest: &ShortestGames) -> String {
    let mut sentence = format!("The shortest game takes {}", pluralize(turns, "turn"));
    if let Some(p) = shortest.probability.filter(|p| *p > 0.0) {
        sentence += &format!(", with probability {}", format_probability(p));
    }
    if shortest.count == 1.0 {
        sentence += ". There is 1 such game";
    } else {
        sentence += &format!(". There are {} such games", format_significant(shortest.count, 4));
    }
    if shortest.has_extra_rolls {
        sentence += " with the fewest rolls";
    }
    if shortest.routes.is_empty() {
        return wrapped(&format!("{sentence}."));
    }
    let mut text = wrapped(&format!("{sentence}. As roll→square:"));
    for route in &shortest.routes {
        let steps: Vec<String> = route.iter().map(step_text).collect();
        text += &format!("  {}\n", steps.join(", "));
    }
    let rest = shortest.count - shortest.routes.len() as f64;
    if rest > 0.0 {
        text += &format!("  and {} more; --routes lists them\n", format_significant(rest, 4));
    }
    text
}

fn step_text(played: &RollOutcome) -> String {
    match played.roll {
        Some(roll) => format!("{roll}→{}", played.square),
        None => "a missed turn".into(),
    }
}

pub fn positions_title(after: &PositionDistribution) -> String {
    format!("Where a token is after {}, in percent", pluralize(after.turns, "turn"))
}

pub fn positions_text(after: &PositionDistribution) -> String {
    let pmf = &after.probabilities;
    let last = pmf.len() - 1;
    let mut summary =
        format!("It has finished with probability {}.", format_probability(pmf[last]));
    let mut likeliest: Vec<usize> = (0..last).filter(|square| pmf[*square] > 0.0).collect();
    likeliest.sort_by(|a, b| pmf[*b].total_cmp(&pmf[*a]));
    let mut top: Vec<String> = Vec::new();
    for square in likeliest.into_iter().take(3) {
        top.push(format!("{} ({})", format_integer(square), format_probability(pmf[square])));
    }
    if !top.is_empty() {
        summary += &format!(" Otherwise, it is most likely to be on {}.", join_list(&top, "or"));
    }
    let heading = positions_title(after) + ":";
    let percents = grid(last as u32, |square| match 100.0 * pmf[square as usize] {
        0.0 => String::new(),
        ..0.05 => "·".into(),
        percent => format!("{percent:.1}"),
    });
    wrapped(&heading) + &percents + &wrapped(&summary)
}
