//! What the designer asks of a board, and how well a board does.

use super::decimal::Decimal;
use super::figures::{Company, Figures, Moves, Quantity};
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::base::stop::Stop;
use crate::formula::{Formula, Operand};
use crate::games::snakes::facts::rational_mean_turns;
use crate::games::snakes::rules::Snakes;
use crate::games::snakes::search::score::{Judge, Score};
use crate::model::game::Rules;
use crate::model::simulation::Seating;
use crate::model::table::Table;
use crate::store::columns::Stat;

/// A miss this small is a hit: it is a few units in the last place of a mean of 200. Larger
/// targets get as many.
const HIT: f64 = 1e-13;
const LARGEST_TARGET_OF_A_HIT: f64 = 200.0;

/// Within this many hits of the target, the rounding of a mean is a part of its miss that matters.
const ROUNDING_MATTERS: f64 = 8.0;

/// Rational arithmetic takes a few milliseconds up to here, and so can judge the nearest boards.
const MOST_STATES_JUDGED_EXACTLY: usize = 250;

/// A formula over a board's figures.
pub struct Wish {
    pub formula: Formula,
    /// One for each name in the formula.
    pub quantities: Vec<Quantity>,
}

impl Wish {
    fn new(formula: Formula, company: &Company) -> Result<Self> {
        let mut quantities: Vec<Quantity> = Vec::new();
        for (name, place) in &formula.names {
            quantities.push(Quantity::parse(name, place, company)?);
        }
        Ok(Self { formula, quantities })
    }

    pub fn condition(text: &str, company: &Company) -> Result<Self> {
        let place = Source::new("--require", text).whole();
        let wish = Self::new(Formula::parse(text, &place)?, company)?;
        wish.formula.check_is_condition(&wish.examples())?;
        Ok(wish)
    }

    /// The formula is the text up to `end`.
    fn number(flag: &str, text: &str, end: usize, company: &Company) -> Result<Self> {
        let place = Source::new(flag, text).place(0..end);
        let wish = Self::new(Formula::parse(&text[..end], &place)?, company)?;
        if let Ok(Operand::Flag(_) | Operand::Text(_)) = wish.formula.evaluate(&wish.examples()) {
            let error = Error::input(format!("`{flag}` needs a number"));
            return Err(error.hint("a condition goes with `--require`").at(&place));
        }
        Ok(wish)
    }

    fn examples(&self) -> Vec<Operand> {
        vec![Operand::Number(1.0); self.quantities.len()]
    }

    fn operands(&self, figures: &mut Figures<'_>, seating: Seating) -> Result<Vec<Operand>> {
        let mut operands: Vec<Operand> = Vec::with_capacity(self.quantities.len());
        for quantity in &self.quantities {
            operands
                .push(figures.get(*quantity, seating)?.map_or(Operand::Missing, Operand::Number));
        }
        Ok(operands)
    }

    /// For a condition: 0 if it holds, and else how far it is from holding.
    pub fn shortfall(&self, figures: &mut Figures<'_>, seating: Seating) -> Result<f64> {
        Ok(self.formula.shortfall(&self.operands(figures, seating)?))
    }

    /// For a number. `None` if it has no value on this board, as when it divides by zero.
    pub fn value(&self, figures: &mut Figures<'_>, seating: Seating) -> Result<Option<f64>> {
        match self.formula.evaluate(&self.operands(figures, seating)?) {
            Ok(Operand::Number(value)) => Ok(Some(value)),
            _ => Ok(None),
        }
    }

    /// The quantity, if the formula is no more than its name.
    pub fn alone(&self) -> Option<Quantity> {
        let [quantity] = self.quantities[..] else { return None };
        self.formula.text.trim().eq_ignore_ascii_case(&quantity.name()).then_some(quantity)
    }
}

pub struct Goal {
    pub wish: Wish,
    pub sense: Sense,
}

#[derive(Clone)]
pub enum Sense {
    Least,
    Most,
    /// All the boards that miss the target by no more than `within` score alike.
    Nearest {
        target: Decimal,
        within: f64,
    },
}

impl Goal {
    pub fn extreme(flag: &str, text: &str, sense: Sense, company: &Company) -> Result<Self> {
        Ok(Self { wish: Wish::number(flag, text, text.len(), company)?, sense })
    }

    pub fn target(text: &str, within: Option<f64>, company: &Company) -> Result<Self> {
        let source = Source::new("--target", text);
        let Some((name, value)) = text.rsplit_once('=') else {
            let error = Error::input("a target is a column, `=` and a number");
            return Err(error.hint("such as `--target mean=30`").at(&source.whole()));
        };
        if name.ends_with(['<', '>', '!']) {
            let error = Error::input("a target is one value, and this is a condition");
            return Err(error.hint("a condition goes with `--require`").at(&source.whole()));
        }
        let Some(target) = Decimal::parse(value) else {
            return Err(Error::input(format!("the target {:?} is not a number", value.trim()))
                .hint("write it with a decimal point and no unit, such as 30 or 12.5")
                .at(&source.place(name.len()..text.len())));
        };
        let wish = Wish::number("--target", text, name.trim_end_matches('=').len(), company)?;
        let hit = HIT * (target.nearest.abs() / LARGEST_TARGET_OF_A_HIT).max(1.0);
        // A small chance is hit when its digits are, and not as soon as it is near 0.
        let hit = if target.nearest == 0.0 { 0.0 } else { hit.min(HIT * target.nearest.abs()) };
        Ok(Self { wish, sense: Sense::Nearest { target, within: within.unwrap_or(hit) } })
    }

    /// Less is better.
    pub fn cost(&self, value: f64) -> f64 {
        match &self.sense {
            Sense::Least => value,
            Sense::Most => -value,
            Sense::Nearest { target, .. } => (value - target.nearest).abs(),
        }
    }
}

pub struct Wishes {
    pub requirements: Vec<Wish>,
    pub goal: Option<Goal>,
    pub company: Company,
    pub stop: Stop,
}

impl Wishes {
    /// The target, if it is for one token's mean.
    pub fn mean_target(&self) -> Option<&Decimal> {
        let Some(Goal { wish, sense: Sense::Nearest { target, .. } }) = &self.goal else {
            return None;
        };
        let is_mean = matches!(wish.alone(), Some(Quantity::Stat(Stat::Mean | Stat::MeanTurns)));
        let is_solo = self.company.seatings.iter().all(|seating| seating.players == 1);
        (is_mean && is_solo).then_some(target)
    }

    /// The miss of a target for the mean, without rounding where that would hide which is nearer.
    fn sharpened(&self, miss: f64, table: &Table) -> Result<f64> {
        let (Some(target), Some(least)) = (self.mean_target(), self.least_cost()) else {
            return Ok(miss);
        };
        let hit = HIT * (target.nearest / LARGEST_TARGET_OF_A_HIT).max(1.0);
        let is_in_doubt = miss < ROUNDING_MATTERS * hit && least < ROUNDING_MATTERS * hit;
        if !is_in_doubt || table.reachable().len() > MOST_STATES_JUDGED_EXACTLY {
            return Ok(miss);
        }
        let mean = rational_mean_turns(table, &self.stop)?;
        Ok(mean.map_or(miss, |mean| (mean - &target.exact).to_f64().value().abs()))
    }
}

impl Judge for Wishes {
    fn score(&self, rules: &Snakes) -> Result<Score> {
        let table = rules.table();
        if table.has_traps() {
            let traps = table.reachable().len() - table.live().len();
            return Ok(Score { traps: traps as u32, ..Score::default() });
        }
        let moves = Moves::new(table, &self.company, &self.stop)?;
        let mut figures = Figures::new(rules, &moves, &self.company, &self.stop);
        let mut score = Score { crossings: figures.features.crossings, ..Score::default() };
        let mut worst: Option<f64> = None;
        for &seating in &self.company.seatings {
            // Players can keep sending each other back on a board that one alone would finish.
            if seating.bump && figures.get(Quantity::Stat(Stat::Mean), seating)?.is_none() {
                return Ok(Score { traps: 1, ..Score::default() });
            }
            for requirement in &self.requirements {
                score.shortfall += requirement.shortfall(&mut figures, seating)?;
            }
            if let Some(goal) = &self.goal {
                let value = goal.wish.value(&mut figures, seating)?;
                let cost = value.map_or(f64::INFINITY, |value| goal.cost(value));
                worst = Some(worst.map_or(cost, |worst| worst.max(cost)));
            }
        }
        if let Some(worst) = worst {
            let least = self.least_cost().unwrap_or(f64::NEG_INFINITY);
            score.cost = self.sharpened(worst, &moves.table)?.max(least);
        }
        Ok(score)
    }

    fn least_cost(&self) -> Option<f64> {
        match &self.goal {
            None => Some(0.0),
            Some(Goal { sense: Sense::Nearest { within, .. }, .. }) => Some(*within),
            Some(_) => None,
        }
    }

    fn target_mean(&self) -> Option<f64> {
        self.mean_target().map(|target| target.nearest)
    }
}
