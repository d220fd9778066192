//! Formats the result of a board search as text and as JSON.

use serde_json::{Map, Value, json};

use crate::base::text::{
    capitalize, format_integer, format_significant, join_list, pluralize, truncate_text,
};
use crate::cli::board::grid::board_grid;
use crate::cli::terminal::wrapped;
use crate::columns::Stat;
use crate::design::assessment::{Assessment, GoalValue, UnmetRequirement};
use crate::design::criteria::{Criteria, Goal};
use crate::design::layout::Rule;
use crate::design::layout_report::LayoutReport;
use crate::design::quantity::Quantity;
use crate::design::search::space::SearchSpace;
use crate::design::search::task::Termination;
use crate::games::snakes::board::{Board, Jump};
use crate::input::decimal::FLOAT_DIGITS;
use crate::param::catalog::GAME;
use crate::param::settings::Settings;
use crate::param::spec::Role;
use crate::report::text_table::{TextCell, TextTable};

pub struct DesignView<'a> {
    pub settings: &'a Settings,
    pub space: &'a SearchSpace,
    pub criteria: &'a Criteria,
    pub board: &'a Board,
    pub assessment: &'a Assessment,
    pub layout: &'a LayoutReport,
    pub termination: Termination,
}

impl DesignView<'_> {
    pub fn text(&self) -> String {
        let mut parts = vec![
            self.heading(),
            board_grid(self.board),
            self.jumps_text(),
            self.statistics_table(),
        ];
        let mut closing = String::new();
        if let (Some(goal), Some(value)) = (&self.criteria.goal, &self.assessment.goal) {
            closing += &wrapped(&self.goal_text(goal, value));
        }
        if !self.criteria.requirements.is_empty() && self.assessment.failures.is_empty() {
            closing += "It meets every requirement.\n";
        }
        if let (Termination::Exhausted(boards), true) =
            (self.termination, self.assessment.failures.is_empty())
        {
            let scope = match (&self.space.layout, self.layout.broken.is_empty()) {
                (None, _) => "",
                (Some(_), true) => " under the layout rules",
                (Some(_), false) => " without breaking the layout rules further",
            };
            closing += &wrapped(&format!("No board is better{scope}: {}.", exhausted_text(boards)));
        }
        for note in self.layout.notes() {
            closing += &wrapped(&format!("{}.", capitalize(&note)));
        }
        parts.push(closing);
        parts.retain(|part| !part.is_empty());
        parts.join("\n")
    }

    fn heading(&self) -> String {
        let snakes = self.board.jumps.iter().filter(|jump| jump.is_snake()).count();
        let mut parts: Vec<String> = vec![
            pluralize(self.board.squares, "square"),
            pluralize(snakes, "snake"),
            pluralize(self.board.jumps.len() - snakes, "ladder"),
        ];
        for (spec, value) in self.settings.non_default() {
            let is_rule = matches!(spec.role, Role::Rule | Role::Seating);
            if is_rule && spec.name != GAME && spec.extent.is_none() {
                parts.push(format!("{} {}", spec.name, truncate_text(&value.to_string(), 60)));
            }
        }
        console::style(wrapped(&format!("Snakes: {}", parts.join(", ")))).bold().to_string()
    }

    fn jumps_text(&self) -> String {
        let (snakes, ladders): (Vec<Jump>, Vec<Jump>) =
            self.board.jumps.iter().partition(|jump| jump.is_snake());
        let mut lists = vec![("Snakes", snakes), ("Ladders", ladders)];
        if let Some([removed, added]) = self.space.changes(&self.board.jumps) {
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

    fn statistics_table(&self) -> String {
        let mut headers: Vec<String> = vec![String::new()];
        for seating in &self.criteria.setup.seatings {
            headers.push(pluralize(seating.players, "player"));
        }
        let mut table = TextTable::new(headers, 1);
        for (quantity, values) in &self.assessment.statistics {
            let mut row = vec![TextCell::text(quantity.name())];
            for value in values {
                let mut cell = TextCell::numeric(*value, self.float_digits());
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

    fn goal_text(&self, goal: &Goal, found: &GoalValue) -> String {
        let name = goal.criterion.formula.text.trim();
        let value = match &self.assessment.exact_mean {
            Some(digits) => digits.clone(),
            None => format_significant(found.value, self.float_digits()),
        };
        let mut sentence = format!("`{name}` is {value}");
        if self.criteria.setup.seatings.len() > 1 {
            sentence += &format!(" at worst, with {}", pluralize(found.players, "player"));
        }
        let Some(deviation) = found.deviation else {
            return sentence + ".";
        };
        if deviation == 0.0 {
            return sentence + ", which is the target.";
        }
        let side = if deviation > 0.0 { "above" } else { "below" };
        sentence +=
            &format!(", which is {} {side} the target.", format_significant(deviation.abs(), 2));
        if goal.is_missed_by(deviation) && !matches!(self.termination, Termination::Exhausted(_)) {
            sentence += " No board that was tried comes nearer. A longer search may find one, or \
                         the target may need other jumps, limits or rules.";
        }
        if goal.is_missed_by(deviation) && self.criteria.setup.seatings.len() > 1 {
            sentence += " The target applies to each number of players.";
        }
        sentence
    }

    /// Returns the error message and the hint for a board that fails some requirements.
    pub fn failure_message(&self) -> (String, &'static str) {
        let (mut message, hint) = match self.termination {
            Termination::Exhausted(boards) => (
                format!("no board meets the requirements: {}", exhausted_text(boards)),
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

    /// Adds the design's results to the object that `board --json` prints.
    pub fn add_json(&self, object: &mut Map<String, Value>) {
        let mut games: Vec<Value> = Vec::new();
        for (index, seating) in self.criteria.setup.seatings.iter().enumerate() {
            let mut game = Map::new();
            game.insert("players".into(), seating.players.into());
            for (quantity, values) in &self.assessment.statistics {
                game.insert(quantity.name(), json_number(values[index]));
            }
            games.push(game.into());
        }
        object.insert("games".into(), games.into());
        if let Some(changes) = self.space.changes(&self.board.jumps) {
            for (key, jumps) in ["removed", "added"].into_iter().zip(changes) {
                let pairs = jumps.iter().map(|jump| json!([jump.source, jump.target]));
                object.insert(key.into(), pairs.collect());
            }
        }
        let goal = self.assessment.goal.as_ref();
        object.insert("score".into(), json_number(goal.map(|goal| goal.value)));
        object.insert("miss".into(), goal.and_then(|goal| goal.deviation).into());
        object.insert("mean_digits".into(), self.assessment.exact_mean.clone().into());
        let mut unmet: Vec<Value> = Vec::new();
        for failure in &self.assessment.failures {
            unmet.push(json!({ "require": failure.requirement, "players": failure.players }));
        }
        object.insert("unmet".into(), unmet.into());
        let names = |rules: &[Rule]| rules.iter().map(<&str>::from).collect::<Value>();
        object.insert("broken_rules".into(), names(&self.layout.broken));
        object.insert("blocking_rules".into(), self.layout.blocking.as_deref().map(names).into());
        // The search ranks the layout first, so a board that breaks it further may be better.
        let meets_layout = self.space.layout.is_none() || self.layout.broken.is_empty();
        let is_proven_best = meets_layout && self.termination.proves_optimality();
        object.insert("is_proven_best".into(), is_proven_best.into());
    }
}

/// Writes an integral value without a decimal point.
fn json_number(value: Option<f64>) -> Value {
    match value {
        Some(value) if value.fract() == 0.0 && value.abs() < 1e15 => (value as i64).into(),
        _ => value.into(),
    }
}

fn exhausted_text(boards: u64) -> String {
    if boards == 1 {
        return "the limits allow only this one".into();
    }
    format!("all {} that the limits allow were tried", format_integer(boards))
}

fn failure_text(failure: &UnmetRequirement) -> String {
    let mut text = format!("`{}` fails", failure.requirement);
    if failure.players > 1 {
        text += &format!(" with {} players", failure.players);
    }
    let mut values: Vec<String> = Vec::new();
    for (quantity, value) in &failure.values {
        let value = value.map_or("unknown".into(), |value| format_significant(value, 6));
        values.push(format!("{} is {value}", quantity.name()));
    }
    if !values.is_empty() {
        text += &format!(", as {}", join_list(&values, "and"));
    }
    text
}
