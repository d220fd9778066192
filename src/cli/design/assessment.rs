//! What is known of the board that was found, as values.

use super::decimal::{FLOAT_DIGITS, rounded};
use super::figures::{Figures, Moves, Quantity};
use super::wishes::{Sense, Wishes};
use crate::base::error::Result;
use crate::base::stop::Stop;
use crate::cli::board::files::PlayingTime;
use crate::games::snakes::facts::rational_mean_turns;
use crate::games::snakes::rules::Snakes;
use crate::model::game::Rules;
use crate::store::columns::Stat;

/// Figures have this many significant digits, unless the target has more.
const USUAL_DIGITS: usize = 6;

/// Rational arithmetic takes well under a second up to here, so it is used whatever the digits.
const MOST_STATES_ALWAYS_EXACT: usize = 250;

pub struct Assessment {
    /// Each figure that is shown, with its value for each number of players.
    pub figures: Vec<(Quantity, Vec<Option<f64>>)>,
    pub digits: usize,
    /// One token's mean, rounded to those digits from rational arithmetic, if it is the target.
    pub exact_mean: Option<String>,
    /// The goal's formula where it does worst.
    pub goal: Option<GoalValue>,
    pub failures: Vec<Failure>,
    pub times: Vec<PlayingTime>,
}

pub struct GoalValue {
    pub players: usize,
    pub value: f64,
    /// The value less the target, if there is one.
    pub miss: Option<f64>,
}

/// A requirement that does not hold.
pub struct Failure {
    pub requirement: String,
    pub players: usize,
    pub values: Vec<(Quantity, Option<f64>)>,
}

impl Assessment {
    pub fn new(rules: &Snakes, wishes: &Wishes) -> Result<Self> {
        // The search may have been stopped, and its board is still to be told.
        let stop = Stop::default();
        let moves = Moves::new(rules.table(), &wishes.company, &stop)?;
        let mut figures = Figures::new(rules, &moves, &wishes.company, &stop);
        let mut assessment = Self {
            figures: shown(wishes).into_iter().map(|quantity| (quantity, Vec::new())).collect(),
            digits: USUAL_DIGITS,
            exact_mean: None,
            goal: None,
            failures: Vec::new(),
            times: Vec::new(),
        };
        for &seating in &wishes.company.seatings {
            let players = seating.players;
            for (quantity, values) in &mut assessment.figures {
                values.push(figures.get(*quantity, seating)?);
            }
            if let Some(rounds) = figures.get(Quantity::Stat(Stat::Mean), seating)? {
                let minutes = figures.get(Quantity::MeanMinutes, seating)?;
                assessment.times.push(PlayingTime { players, rounds, minutes });
            }
            for wish in &wishes.requirements {
                if wish.shortfall(&mut figures, seating)? > 0.0 {
                    let mut values: Vec<(Quantity, Option<f64>)> = Vec::new();
                    for quantity in &wish.quantities {
                        values.push((*quantity, figures.get(*quantity, seating)?));
                    }
                    let requirement = wish.formula.text.clone();
                    assessment.failures.push(Failure { requirement, players, values });
                }
            }
            if let Some(goal) = &wishes.goal
                && let Some(value) = goal.wish.value(&mut figures, seating)?
                && assessment
                    .goal
                    .as_ref()
                    .is_none_or(|worst| goal.cost(value) > goal.cost(worst.value))
            {
                let mut miss: Option<f64> = None;
                if let Sense::Nearest { target, .. } = &goal.sense {
                    miss = Some(value - target.nearest);
                    assessment.digits = target.digits.max(USUAL_DIGITS);
                }
                assessment.goal = Some(GoalValue { players, value, miss });
            }
        }
        let is_small = moves.table.reachable().len() <= MOST_STATES_ALWAYS_EXACT;
        // A board that is too large for fractions is shown to the digits that floats have.
        if let (Some(target), Some(goal)) = (wishes.mean_target(), &mut assessment.goal)
            && (is_small || assessment.digits > FLOAT_DIGITS)
            && let Ok(Some(mean)) = rational_mean_turns(&moves.table, &stop)
        {
            assessment.exact_mean = Some(rounded(&mean, assessment.digits));
            goal.value = mean.to_f64().value();
            goal.miss = Some((mean - &target.exact).to_f64().value());
        }
        Ok(assessment)
    }
}

/// The usual figures, and those that the wishes name.
fn shown(wishes: &Wishes) -> Vec<Quantity> {
    let mut shown: Vec<Quantity> =
        [Stat::Mean, Stat::Sd, Stat::Min, Stat::Median, Stat::Q90].map(Quantity::Stat).into();
    if wishes.company.minutes_per_turn.is_some() {
        shown.push(Quantity::MeanMinutes);
    }
    let goal = wishes.goal.iter().map(|goal| &goal.wish);
    let named = wishes.requirements.iter().chain(goal).flat_map(|wish| &wish.quantities);
    for quantity in named.chain([&Quantity::Crossings]) {
        if !shown.contains(quantity) && *quantity != Quantity::Players {
            shown.push(*quantity);
        }
    }
    shown
}
