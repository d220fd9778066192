//! A design's requirements and goal: parses their formulas, and scores a board against them.

use super::quantity::{BoardModel, Evaluator, PlayerSetup, Quantity};
use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::base::text::format_significant;
use crate::columns::Stat;
use crate::design::search::score::{Objective, Score};
use crate::expr::{Formula, Operand};
use crate::games::snakes::rules::Snakes;
use crate::games::snakes::stats::rational_mean_turns;
use crate::input::decimal::Decimal;
use crate::model::game::TabularRules;
use crate::model::simulation::Seating;
use crate::model::table::Table;

/// The default tolerance of a target, which is a few units in the last place of `TOLERANCE_SCALE`.
/// It grows in proportion for larger targets.
const TARGET_TOLERANCE: f64 = 1e-13;
const TOLERANCE_SCALE: f64 = 200.0;

/// A relative error up to this counts as meeting a target, unless the target has more digits.
const MET_TOLERANCE: f64 = 1e-6;

/// A target that is missed by more than this fraction of itself is clearly missed.
const CLEAR_MISS: f64 = 1e-3;

/// Within this many tolerances of the target, the mean's rounding error is significant.
const EXACT_CHECK_FACTOR: f64 = 8.0;

/// Up to this many states, a rational solve takes a few milliseconds, so it can rank the closest
/// boards.
const MAX_RATIONAL_STATES: usize = 250;

/// A formula over a board's quantities.
pub struct Criterion {
    pub formula: Formula,
    /// One for each name in the formula.
    pub quantities: Vec<Quantity>,
}

impl Criterion {
    fn new(formula: Formula, setup: &PlayerSetup) -> Result<Self> {
        let mut quantities: Vec<Quantity> = Vec::new();
        for (name, span) in &formula.names {
            quantities.push(Quantity::parse(name, span, formula.accepts_list(name), setup)?);
        }
        Ok(Self { formula, quantities })
    }

    pub fn condition(text: &str, setup: &PlayerSetup) -> Result<Self> {
        let span = Source::new("--require", text).full_span();
        let criterion = Self::new(Formula::parse(text, &span)?, setup)?;
        criterion.formula.check_is_condition(&criterion.dummy_operands())?;
        Ok(criterion)
    }

    /// Parses `text[..end]` as a numeric formula.
    fn number(flag: &str, text: &str, end: usize, setup: &PlayerSetup) -> Result<Self> {
        let span = Source::new(flag, text).span(0..end);
        let criterion = Self::new(Formula::parse(&text[..end], &span)?, setup)?;
        if let Ok(Operand::Bool(_) | Operand::Text(_)) =
            criterion.formula.evaluate(&criterion.dummy_operands())
        {
            let error = Error::input(format!("`{flag}` needs a number"));
            return Err(error.hint("a condition goes with `--require`").at(&span));
        }
        Ok(criterion)
    }

    fn dummy_operands(&self) -> Vec<Operand> {
        vec![Operand::Number(1.0); self.quantities.len()]
    }

    fn operands(&self, evaluator: &mut Evaluator<'_>, seating: Seating) -> Result<Vec<Operand>> {
        self.quantities.iter().map(|quantity| evaluator.operand(*quantity, seating)).collect()
    }

    /// Returns 0 if the condition holds, and otherwise a measure of how far it is from holding.
    pub fn violation(&self, evaluator: &mut Evaluator<'_>, seating: Seating) -> Result<f64> {
        Ok(self.formula.violation(&self.operands(evaluator, seating)?))
    }

    /// Evaluates a numeric formula. Returns `None` if it has no value, as on division by zero.
    pub fn value(&self, evaluator: &mut Evaluator<'_>, seating: Seating) -> Result<Option<f64>> {
        match self.formula.evaluate(&self.operands(evaluator, seating)?) {
            Ok(Operand::Number(value)) => Ok(Some(value)),
            _ => Ok(None),
        }
    }

    /// The quantity, if the formula consists only of its name.
    pub fn as_quantity(&self) -> Option<Quantity> {
        let [quantity] = self.quantities[..] else { return None };
        self.formula.text.trim().eq_ignore_ascii_case(&quantity.name()).then_some(quantity)
    }
}

pub struct Goal {
    pub criterion: Criterion,
    pub sense: Sense,
}

#[derive(Clone)]
pub enum Sense {
    Minimize,
    Maximize,
    /// All boards within `within` of the target have the same cost.
    Target {
        target: Decimal,
        within: f64,
    },
}

impl Goal {
    /// Whether a value this far from the target misses it. The search works in floating point, so
    /// it cannot promise every digit of a long target.
    pub fn is_missed_by(&self, deviation: f64) -> bool {
        let Sense::Target { target, within } = &self.sense else { return false };
        deviation.abs()
            > (target.resolution / 2.0).max(*within).max(MET_TOLERANCE * target.approx.abs())
    }

    /// Lets the search stop once the target is met to six digits, or to all its own if it has more.
    pub fn ignore_further_digits(&mut self) {
        if let Sense::Target { target, within } = &mut self.sense {
            *within =
                within.max((MET_TOLERANCE * target.approx.abs()).min(target.resolution / 2.0));
        }
    }

    pub fn extremum(flag: &str, text: &str, sense: Sense, setup: &PlayerSetup) -> Result<Self> {
        Ok(Self { criterion: Criterion::number(flag, text, text.len(), setup)?, sense })
    }

    pub fn target(text: &str, within: Option<f64>, setup: &PlayerSetup) -> Result<Self> {
        let source = Source::new("--target", text);
        let Some((name, value)) = text.rsplit_once('=') else {
            let error = Error::input("a target must be a column, `=` and a number");
            return Err(error.hint("such as `--target mean=30`").at(&source.full_span()));
        };
        if name.ends_with(['<', '>', '!']) {
            let error = Error::input("a target must be a single value, but this is a condition");
            return Err(error.hint("a condition goes with `--require`").at(&source.full_span()));
        }
        let Some(target) = Decimal::parse(value) else {
            return Err(Error::input(format!("the target {:?} is not a number", value.trim()))
                .hint("write it with a decimal point and no unit, such as 30 or 12.5")
                .at(&source.span(name.len()..text.len())));
        };
        let criterion =
            Criterion::number("--target", text, name.trim_end_matches('=').len(), setup)?;
        let tolerance = TARGET_TOLERANCE * (target.approx.abs() / TOLERANCE_SCALE).max(1.0);
        // The tolerance is relative for a small target, or any value near 0 would match it.
        let tolerance = if target.approx == 0.0 {
            0.0
        } else {
            tolerance.min(TARGET_TOLERANCE * target.approx.abs())
        };
        Ok(Self { criterion, sense: Sense::Target { target, within: within.unwrap_or(tolerance) } })
    }

    /// The cost of a value of the formula. Lower is better.
    pub fn cost(&self, value: f64) -> f64 {
        match &self.sense {
            Sense::Minimize => value,
            Sense::Maximize => -value,
            Sense::Target { target, .. } => (value - target.approx).abs(),
        }
    }
}

pub struct Criteria {
    pub requirements: Vec<Criterion>,
    pub goal: Option<Goal>,
    pub setup: PlayerSetup,
    pub cancel: CancelToken,
}

impl Criteria {
    /// The cost above which the target is clearly missed, if there is a target.
    pub fn clear_miss(&self) -> Option<f64> {
        let Sense::Target { target, within } = &self.goal.as_ref()?.sense else { return None };
        Some(within.max(CLEAR_MISS * target.approx.abs()))
    }

    /// The target, if it is for one token's mean.
    pub fn mean_target(&self) -> Option<&Decimal> {
        let Some(Goal { criterion, sense: Sense::Target { target, .. } }) = &self.goal else {
            return None;
        };
        let is_mean =
            matches!(criterion.as_quantity(), Some(Quantity::Stat(Stat::Mean | Stat::MeanTurns)));
        let is_solo = self.setup.seatings.iter().all(|seating| seating.players == 1);
        (is_mean && is_solo).then_some(target)
    }

    /// Recomputes the distance from a target mean in rational arithmetic, if it is so small that
    /// rounding error could hide which board is closer.
    fn refine_deviation(&self, deviation: f64, table: &Table) -> Result<f64> {
        let (Some(target), Some(min_cost)) = (self.mean_target(), self.min_cost()) else {
            return Ok(deviation);
        };
        let tolerance = TARGET_TOLERANCE * (target.approx / TOLERANCE_SCALE).max(1.0);
        let needs_exact =
            deviation < EXACT_CHECK_FACTOR * tolerance && min_cost < EXACT_CHECK_FACTOR * tolerance;
        if !needs_exact || table.reachable().len() > MAX_RATIONAL_STATES {
            return Ok(deviation);
        }
        let mean = rational_mean_turns(table, &self.cancel)?;
        Ok(mean.map_or(deviation, |mean| (mean - &target.exact).to_f64().value().abs()))
    }
}

impl Objective for Criteria {
    fn score(&self, rules: &Snakes) -> Result<Score> {
        let table = rules.table();
        if table.has_traps() {
            let traps = table.reachable().len() - table.live().len();
            return Ok(Score { traps: traps as u32, ..Score::default() });
        }
        let model = BoardModel::new(table, &self.setup, &self.cancel)?;
        let mut evaluator = Evaluator::new(rules, &model, &self.setup, &self.cancel);
        let mut score = Score { crossings: evaluator.features.crossings, ..Score::default() };
        let mut worst: Option<f64> = None;
        for &seating in &self.setup.seatings {
            // Players can bump each other for ever, even on a board that a lone token always
            // finishes.
            if seating.bump && evaluator.get(Quantity::Stat(Stat::Mean), seating)?.is_none() {
                return Ok(Score { traps: 1, ..Score::default() });
            }
            for requirement in &self.requirements {
                score.violation += requirement.violation(&mut evaluator, seating)?;
            }
            if let Some(goal) = &self.goal {
                let value = goal.criterion.value(&mut evaluator, seating)?;
                let cost = value.map_or(f64::INFINITY, |value| goal.cost(value));
                worst = Some(worst.map_or(cost, |worst| worst.max(cost)));
            }
        }
        if let Some(worst) = worst {
            let min_cost = self.min_cost().unwrap_or(f64::NEG_INFINITY);
            score.cost = self.refine_deviation(worst, &model.table)?.max(min_cost);
        }
        Ok(score)
    }

    fn min_cost(&self) -> Option<f64> {
        match &self.goal {
            None => Some(0.0),
            Some(Goal { sense: Sense::Target { within, .. }, .. }) => Some(*within),
            Some(_) => None,
        }
    }

    fn describe(&self, best: &Score) -> String {
        let cost = best.cost;
        match self.goal.as_ref().map(|goal| &goal.sense) {
            _ if !best.is_acceptable() => "none meets the requirements yet".into(),
            Some(Sense::Minimize) => format!("the minimum is {}", format_significant(cost, 6)),
            Some(Sense::Maximize) => format!("the maximum is {}", format_significant(-cost, 6)),
            Some(Sense::Target { .. }) => {
                format!("the nearest is within {}", format_significant(cost, 2))
            }
            None => format!("the fewest crossings are {}", best.crossings),
        }
    }

    fn target_mean(&self) -> Option<f64> {
        self.mean_target().map(|target| target.approx)
    }
}
