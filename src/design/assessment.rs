//! Evaluates the board that a search found: its statistics, its goal value and any unmet
//! requirements.

use super::criteria::{Criteria, Sense};
use super::quantity::{BoardModel, Evaluator, Quantity};
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::columns::Stat;
use crate::games::snakes::features::CROSSINGS;
use crate::games::snakes::rules::Snakes;
use crate::games::snakes::stats::PlayingTime;
use crate::games::snakes::stats::rational_mean_turns;
use crate::input::decimal::{FLOAT_DIGITS, format_rounded};
use crate::model::game::TabularRules;

/// The number of significant digits to show, unless the target has more.
const DEFAULT_DIGITS: usize = 6;

/// Up to this many states, a rational solve takes well under a second, so it is used however few
/// digits the target has.
const MAX_STATES_ALWAYS_EXACT: usize = 250;

pub struct Assessment {
    /// Each quantity to show, with its value for each number of players.
    pub statistics: Vec<(Quantity, Vec<Option<f64>>)>,
    pub digits: usize,
    /// One token's mean, computed as a fraction and rounded to `digits`, if the mean is the target.
    pub exact_mean: Option<String>,
    /// The goal's value for the number of players where it is worst.
    pub goal: Option<GoalValue>,
    pub failures: Vec<UnmetRequirement>,
    pub times: Vec<PlayingTime>,
}

pub struct GoalValue {
    pub players: usize,
    pub value: f64,
    /// The value minus the target, if there is a target.
    pub deviation: Option<f64>,
}

/// A requirement that does not hold.
pub struct UnmetRequirement {
    pub requirement: String,
    pub players: usize,
    pub values: Vec<(Quantity, Option<f64>)>,
}

impl Assessment {
    pub fn new(rules: &Snakes, criteria: &Criteria) -> Result<Self> {
        // The board must be reported even if the search was cancelled, so use a new token.
        let cancel = CancelToken::default();
        let model = BoardModel::new(rules.table(), &criteria.setup, &cancel)?;
        let mut evaluator = Evaluator::new(rules, &model, &criteria.setup, &cancel);
        let mut assessment = Self {
            statistics: displayed_quantities(criteria)
                .into_iter()
                .map(|quantity| (quantity, Vec::new()))
                .collect(),
            digits: DEFAULT_DIGITS,
            exact_mean: None,
            goal: None,
            failures: Vec::new(),
            times: Vec::new(),
        };
        for &seating in &criteria.setup.seatings {
            let players = seating.players;
            for (quantity, values) in &mut assessment.statistics {
                values.push(evaluator.get(*quantity, seating)?);
            }
            if let Some(rounds) = evaluator.get(Quantity::Stat(Stat::Mean), seating)? {
                let minutes = evaluator.get(Quantity::MeanMinutes, seating)?;
                assessment.times.push(PlayingTime { players, rounds, minutes });
            }
            for criterion in &criteria.requirements {
                if criterion.violation(&mut evaluator, seating)? > 0.0 {
                    let mut values: Vec<(Quantity, Option<f64>)> = Vec::new();
                    for quantity in criterion.quantities.iter().flat_map(|it| it.scalars()) {
                        values.push((quantity, evaluator.get(quantity, seating)?));
                    }
                    let requirement = criterion.formula.text.clone();
                    assessment.failures.push(UnmetRequirement { requirement, players, values });
                }
            }
            if let Some(goal) = &criteria.goal
                && let Some(value) = goal.criterion.value(&mut evaluator, seating)?
                && assessment
                    .goal
                    .as_ref()
                    .is_none_or(|worst| goal.cost(value) > goal.cost(worst.value))
            {
                let mut deviation: Option<f64> = None;
                if let Sense::Target { target, .. } = &goal.sense {
                    deviation = Some(value - target.approx);
                    assessment.digits = target.digits.max(DEFAULT_DIGITS);
                }
                assessment.goal = Some(GoalValue { players, value, deviation });
            }
        }
        let is_small = model.table.reachable().len() <= MAX_STATES_ALWAYS_EXACT;
        // If the board is too large for a rational solve, the floating-point value is kept.
        if let (Some(target), Some(goal)) = (criteria.mean_target(), &mut assessment.goal)
            && (is_small || assessment.digits > FLOAT_DIGITS)
            && let Ok(Some(mean)) = rational_mean_turns(&model.table, &cancel)
        {
            assessment.exact_mean = Some(format_rounded(&mean, assessment.digits));
            goal.value = mean.to_f64().value();
            goal.deviation = Some((mean - &target.exact).to_f64().value());
        }
        Ok(assessment)
    }
}

/// The standard statistics, followed by the quantities that the criteria refer to.
fn displayed_quantities(criteria: &Criteria) -> Vec<Quantity> {
    let mut shown: Vec<Quantity> =
        [Stat::Mean, Stat::Sd, Stat::Min, Stat::Median, Stat::Q90].map(Quantity::Stat).into();
    if criteria.setup.minutes_per_turn.is_some() {
        shown.push(Quantity::MeanMinutes);
    }
    let goal = criteria.goal.iter().map(|goal| &goal.criterion);
    let named =
        criteria.requirements.iter().chain(goal).flat_map(|criterion| &criterion.quantities);
    for quantity in named.flat_map(|it| it.scalars()).chain([Quantity::Feature(CROSSINGS)]) {
        if !shown.contains(&quantity) && quantity != Quantity::Players {
            shown.push(quantity);
        }
    }
    shown
}
