//! The board that was found, as text and as JSON.

use serde_json::{Map, Value, json};

use super::assessment::{Assessment, Failure, GoalValue};
use super::decimal::FLOAT_DIGITS;
use super::figures::Quantity;
use super::wishes::{Goal, Sense, Wishes};
use crate::base::text_table::{TextCell, TextTable};
use crate::base::words::{counted, grouped, listed, shorten, significant};
use crate::cli::board::grid::board_grid;
use crate::cli::terminal::wrapped;
use crate::games::snakes::board::{Board, Jump};
use crate::games::snakes::search::space::{Amount, Space};
use crate::games::snakes::search::task::Ending;
use crate::param::catalog::GAME;
use crate::param::settings::Settings;
use crate::param::spec::Role;
use crate::store::columns::Stat;

pub struct DesignView<'a> {
    pub settings: &'a Settings,
    pub space: &'a Space,
    pub wishes: &'a Wishes,
    pub board: &'a Board,
    pub assessment: &'a Assessment,
    pub ending: Ending,
}

impl DesignView<'_> {
    pub fn text(&self) -> String {
        let mut parts = vec![self.heading(), board_grid(self.board), self.jumps(), self.figures()];
        let mut closing = String::new();
        if let (Some(goal), Some(value)) = (&self.wishes.goal, &self.assessment.goal) {
            closing += &wrapped(&self.goal(goal, value));
        }
        if !self.wishes.requirements.is_empty() && self.assessment.failures.is_empty() {
            closing += "It meets every requirement.\n";
        }
        if let (Ending::AllTried(boards), true) = (self.ending, self.assessment.failures.is_empty())
        {
            closing += &wrapped(&format!("No board is better: {}.", all_tried(boards)));
        }
        parts.push(closing);
        parts.retain(|part| !part.is_empty());
        parts.join("\n")
    }

    fn heading(&self) -> String {
        let snakes = self.board.jumps.iter().filter(|jump| jump.is_snake()).count();
        let mut said: Vec<String> = vec![
            counted(self.board.squares, "square"),
            counted(snakes, "snake"),
            counted(self.board.jumps.len() - snakes, "ladder"),
        ];
        for (spec, value) in self.settings.unusual() {
            let is_rule = matches!(spec.role, Role::Rule | Role::Seating);
            if is_rule && spec.name != GAME && spec.extent.is_none() {
                said.push(format!("{} {}", spec.name, shorten(&value.to_string(), 60)));
            }
        }
        console::style(wrapped(&format!("Snakes: {}", said.join(", ")))).bold().to_string()
    }

    /// The jumps that were removed from the original board, and those that were added to it.
    fn changes(&self) -> Option<[Vec<Jump>; 2]> {
        let Amount::Changed { original, .. } = &self.space.amount else { return None };
        let only_in = |these: &[Jump], those: &[Jump]| -> Vec<Jump> {
            these.iter().copied().filter(|jump| !those.contains(jump)).collect()
        };
        Some([only_in(original, &self.board.jumps), only_in(&self.board.jumps, original)])
    }

    fn jumps(&self) -> String {
        let (snakes, ladders): (Vec<Jump>, Vec<Jump>) =
            self.board.jumps.iter().partition(|jump| jump.is_snake());
        let mut lists = vec![("Snakes", snakes), ("Ladders", ladders)];
        if let Some([removed, added]) = self.changes() {
            lists.extend([("Removed", removed), ("Added", added)]);
        }
        let mut text = String::new();
        for (name, jumps) in lists.iter().filter(|(_, jumps)| !jumps.is_empty()) {
            let jumps: Vec<String> = jumps.iter().map(Jump::to_string).collect();
            text += &wrapped(&format!("{name}: {}", jumps.join(", ")));
        }
        text
    }

    fn float_digits(&self) -> usize {
        self.assessment.digits.min(FLOAT_DIGITS)
    }

    fn figures(&self) -> String {
        let mut headers: Vec<String> = vec![String::new()];
        for seating in &self.wishes.company.seatings {
            headers.push(counted(seating.players, "player"));
        }
        let mut table = TextTable::new(headers, 1);
        for (quantity, values) in &self.assessment.figures {
            let mut row = vec![TextCell::text(quantity.name())];
            for value in values {
                let mut cell = TextCell::figure(*value, self.float_digits());
                if let Some(digits) = &self.assessment.exact_mean
                    && matches!(quantity, Quantity::Stat(Stat::Mean | Stat::MeanTurns))
                {
                    cell.text.clone_from(digits);
                }
                row.push(cell);
            }
            table.rows.push(row);
        }
        table.render()
    }

    fn goal(&self, goal: &Goal, found: &GoalValue) -> String {
        let name = goal.wish.formula.text.trim();
        let value = match &self.assessment.exact_mean {
            Some(digits) => digits.clone(),
            None => significant(found.value, self.float_digits()),
        };
        let mut sentence = format!("`{name}` is {value}");
        if self.wishes.company.seatings.len() > 1 {
            sentence += &format!(" at worst, with {}", counted(found.players, "player"));
        }
        let (Sense::Nearest { target, within }, Some(miss)) = (&goal.sense, found.miss) else {
            return sentence + ".";
        };
        if miss == 0.0 {
            return sentence + ", which is the target.";
        }
        let side = if miss > 0.0 { "above" } else { "below" };
        sentence += &format!(", which is {} {side} the target.", significant(miss.abs(), 2));
        // The search can promise no digits beyond those of a float.
        let near_enough = (target.last_place / 2.0).max(*within).max(1e-6 * target.nearest.abs());
        if miss.abs() > near_enough && !matches!(self.ending, Ending::AllTried(_)) {
            sentence += " No board that was tried comes nearer. A longer search may find one, or \
                         the target may need other jumps, limits or rules.";
        }
        sentence
    }

    /// Why the board is not what was asked for, and what may help.
    pub fn complaint(&self) -> (String, &'static str) {
        let (mut message, hint) = match self.ending {
            Ending::AllTried(boards) => (
                format!("no board meets the requirements: {}", all_tried(boards)),
                "loosen them, or allow other jumps",
            ),
            _ => (
                "no board that was tried meets the requirements".to_owned(),
                "loosen them, allow other jumps, or search longer with `--seconds`",
            ),
        };
        message += ". On the nearest board";
        let failures: Vec<String> = self.assessment.failures.iter().map(failure_text).collect();
        (format!("{message}, {}", failures.join("; ")), hint)
    }

    /// Adds to the keys of `board --json`.
    pub fn add_json(&self, object: &mut Map<String, Value>) {
        let mut games: Vec<Value> = Vec::new();
        for (index, seating) in self.wishes.company.seatings.iter().enumerate() {
            let mut game = Map::new();
            game.insert("players".into(), seating.players.into());
            for (quantity, values) in &self.assessment.figures {
                game.insert(quantity.name(), number(values[index]));
            }
            games.push(game.into());
        }
        object.insert("games".into(), games.into());
        if let Some(changes) = self.changes() {
            for (key, jumps) in ["removed", "added"].into_iter().zip(changes) {
                let pairs = jumps.iter().map(|jump| json!([jump.source, jump.target]));
                object.insert(key.into(), pairs.collect());
            }
        }
        let goal = self.assessment.goal.as_ref();
        object.insert("score".into(), number(goal.map(|goal| goal.value)));
        object.insert("miss".into(), goal.and_then(|goal| goal.miss).into());
        object.insert("mean_digits".into(), self.assessment.exact_mean.clone().into());
        let mut unmet: Vec<Value> = Vec::new();
        for failure in &self.assessment.failures {
            unmet.push(json!({ "require": failure.requirement, "players": failure.players }));
        }
        object.insert("unmet".into(), unmet.into());
        let is_best = matches!(self.ending, Ending::AllTried(_) | Ending::Perfect);
        object.insert("is_proven_best".into(), is_best.into());
    }
}

/// A count is written without a decimal point.
fn number(value: Option<f64>) -> Value {
    match value {
        Some(value) if value.fract() == 0.0 && value.abs() < 1e15 => (value as i64).into(),
        _ => value.into(),
    }
}

fn all_tried(boards: u64) -> String {
    if boards == 1 {
        return "the limits allow only this one".into();
    }
    format!("all {} that the limits allow were tried", grouped(boards))
}

fn failure_text(failure: &Failure) -> String {
    let mut text = format!("`{}` fails", failure.requirement);
    if failure.players > 1 {
        text += &format!(" with {} players", failure.players);
    }
    let mut values: Vec<String> = Vec::new();
    for (quantity, value) in &failure.values {
        let value = value.map_or("unknown".into(), |value| significant(value, 6));
        values.push(format!("{} is {value}", quantity.name()));
    }
    if !values.is_empty() {
        text += &format!(", as {}", listed(&values, "and"));
    }
    text
}
