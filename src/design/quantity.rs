//! The exact columns that a design criterion can refer to, and their evaluation on a board.

use std::sync::Arc;

use strum::VariantArray;

use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Result};
use crate::base::source::SourceSpan;
use crate::base::text::suggest;
use crate::columns::{ColumnId, Origin, Stat};
use crate::engine::distribution::{Distribution, PERCENTILES, Statistics};
use crate::engine::tally::Tally;
use crate::experiment::outputs::Outputs;
use crate::expr::Operand;
use crate::games::snakes::features::{FEATURES, Features, REDRAWS};
use crate::games::snakes::keys::{LADDERS, SNAKES, SQUARES};
use crate::games::snakes::rules::Snakes;
use crate::games::snakes::stats::{mean_turns, on_demand};
use crate::job::model::{Model, Unsolved};
use crate::model::game::OnDemand;
use crate::model::params::{MAX_STATES_LIMIT, PLAYERS};
use crate::model::simulation::{Seating, Until};
use crate::model::table::Table;
use crate::model::threshold::Threshold;
use crate::param::catalog::Feature;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quantity {
    Stat(Stat),
    Over(Threshold),
    MeanMinutes,
    OnDemand(OnDemand),
    /// The extremes of `p_win`, which stand for that list.
    MinWin,
    MaxWin,
    Feature(Feature),
    Snakes,
    Ladders,
    Squares,
    Players,
}

const QUANTILES: [Stat; 5] = [Stat::Q25, Stat::Median, Stat::Q75, Stat::Q90, Stat::Q99];

/// The numbers of players to design for, and the duration of a turn.
pub struct PlayerSetup {
    /// One for each number of players.
    pub seatings: Vec<Seating>,
    pub minutes_per_turn: Option<f64>,
}

/// The models from which a board's exact statistics are computed.
pub struct BoardModel {
    pub table: Arc<Table>,
    independent: Model,
    /// One for each seating in which players bump each other.
    bumping: Vec<(Seating, Model)>,
}

impl BoardModel {
    pub fn new(table: Table, setup: &PlayerSetup, cancel: &CancelToken) -> Result<Self> {
        let table = Arc::new(table);
        let mut bumping: Vec<(Seating, Model)> = Vec::new();
        for &seating in setup.seatings.iter().filter(|seating| seating.bump) {
            // `--max-states` has already been checked against the largest possible chain.
            bumping.push((seating, Model::bumping(&table, seating, MAX_STATES_LIMIT, cancel)?));
        }
        Ok(Self { independent: Model::independent(Arc::clone(&table)), table, bumping })
    }

    fn distribution(&self, seating: Seating, cancel: &CancelToken) -> Result<Distribution<'_>> {
        let bumping = self.bumping.iter().find(|(candidate, _)| *candidate == seating);
        let model = bumping.map_or(&self.independent, |(_, model)| model);
        model.distribution_for(seating, MAX_STATES_LIMIT, cancel)?.map_err(Unsolved::into_error)
    }
}

impl Quantity {
    /// Every quantity that has a fixed name.
    fn all() -> impl Iterator<Item = Self> {
        let stats = Stat::VARIANTS.iter().copied().filter(|stat| stat.origin() == Origin::Exact);
        let features = FEATURES.into_iter().filter(|feature| *feature != REDRAWS);
        let on_demand = OnDemand::VARIANTS.iter().copied().map(Self::OnDemand);
        stats
            .map(Self::Stat)
            .chain([Self::MeanMinutes])
            .chain(on_demand)
            .chain(features.map(Self::Feature))
            .chain([Self::Snakes, Self::Ladders, Self::Squares, Self::Players])
    }

    pub fn parse(
        name: &str,
        span: &SourceSpan,
        accepts_list: bool,
        setup: &PlayerSetup,
    ) -> Result<Self> {
        let quantity = match ColumnId::built_in(name) {
            Some(ColumnId::Over(threshold, Origin::Exact)) => Self::Over(threshold),
            Some(column) if column.is_simulated() => {
                let error = Error::input(format!(
                    "`{name}` is simulated, but `design` uses only exact columns"
                ));
                return Err(error.hint("name an exact column, such as `mean`").at(span));
            }
            Some(ColumnId::Stat(Stat::PWin)) if !accepts_list => {
                let error = Error::input("`p_win` is a list, with a probability for each seat");
                return Err(error.hint("use `p_first`, `min(p_win)` or `max(p_win)`").at(span));
            }
            _ => Self::all().find(|quantity| quantity.name() == name).ok_or_else(|| {
                let examples = ["p_over_100", "p_over_20min"].map(String::from);
                let names: Vec<String> = Self::all().map(Self::name).chain(examples).collect();
                let error = Error::input(format!("there is no exact column `{name}`"));
                error.hint(suggest(name, &names)).at(span)
            })?,
        };
        let is_over_minutes = matches!(quantity, Self::Over(Threshold::Minutes(_)));
        if (is_over_minutes || quantity == Self::MeanMinutes) && setup.minutes_per_turn.is_none() {
            let error = Error::input(format!("`{name}` needs the time that a turn takes"));
            return Err(error.hint("add `--minutes-per-turn 0.25`, or your own pace").at(span));
        }
        let has_early_finishers =
            |seating: &Seating| seating.until == Until::All && seating.players > 1;
        if is_over_minutes && setup.seatings.iter().any(has_early_finishers) {
            let message = format!(
                "`{name}` is unknown with `--until all`, as finished players take no turns"
            );
            return Err(Error::input(message).hint("give the limit in rounds").at(span));
        }
        if quantity == Self::OnDemand(OnDemand::LeadChanges) {
            if setup.seatings.iter().any(|seating| seating.bump) {
                return Err(Error::input(format!("`{name}` is unknown with `--bump`")).at(span));
            }
            if setup.seatings.iter().any(|seating| seating.players == 1) {
                let error = Error::input(format!("`{name}` needs two or more players"));
                return Err(error.hint("give `--players 2`, or a list such as 2..4").at(span));
            }
        }
        Ok(quantity)
    }

    /// The numbers that show this quantity: itself, or the extremes of a list.
    pub fn scalars(self) -> Vec<Self> {
        if self == Self::Stat(Stat::PWin) { vec![Self::MinWin, Self::MaxWin] } else { vec![self] }
    }

    pub fn name(self) -> String {
        match self {
            Self::Stat(stat) => stat.name().into(),
            Self::Over(threshold) => ColumnId::Over(threshold, Origin::Exact).name(),
            Self::MeanMinutes => ColumnId::MeanMinutes.name(),
            Self::OnDemand(column) => ColumnId::OnDemand(column).name(),
            Self::MinWin => "min(p_win)".into(),
            Self::MaxWin => "max(p_win)".into(),
            Self::Feature(feature) => feature.name.into(),
            Self::Snakes => SNAKES.name.into(),
            Self::Ladders => LADDERS.name.into(),
            Self::Squares => SQUARES.name.into(),
            Self::Players => PLAYERS.name.into(),
        }
    }
}

/// Computes the quantities of one board lazily.
pub struct Evaluator<'a> {
    rules: &'a Snakes,
    model: &'a BoardModel,
    pub features: Features,
    setup: &'a PlayerSetup,
    cancel: &'a CancelToken,
    /// The most recently requested seating, to which the two cached fields below belong.
    seating: Seating,
    distribution: Option<Distribution<'a>>,
    statistics: Option<Statistics>,
}

impl<'a> Evaluator<'a> {
    pub fn new(
        rules: &'a Snakes,
        model: &'a BoardModel,
        setup: &'a PlayerSetup,
        cancel: &'a CancelToken,
    ) -> Self {
        let features = Features::of(rules.board().squares, &rules.board().jumps);
        let seating = setup.seatings[0];
        Self {
            rules,
            model,
            features,
            setup,
            cancel,
            seating,
            distribution: None,
            statistics: None,
        }
    }

    /// Returns `None` if the value is unavailable or not finite, as when a mean overflows.
    pub fn get(&mut self, quantity: Quantity, seating: Seating) -> Result<Option<f64>> {
        if seating != self.seating {
            (self.seating, self.statistics) = (seating, None);
            self.distribution.take_if(|distribution| !distribution.try_reseat(seating));
        }
        let (board, features) = (self.rules.board(), self.features);
        let snakes = || board.jumps.iter().filter(|jump| jump.is_snake()).count();
        let minutes_per_turn = self.setup.minutes_per_turn;
        let value = match quantity {
            Quantity::Stat(stat) => self.stat(stat)?,
            Quantity::Over(threshold) => {
                let outputs = Outputs { minutes_per_turn, ..Outputs::default() };
                self.distribution()?.sf(outputs.rounds(threshold, seating.players) as f64)
            }
            Quantity::MeanMinutes => {
                self.stat(Stat::MeanTurns)?.zip(minutes_per_turn).map(|(a, b)| a * b)
            }
            Quantity::OnDemand(column) => {
                on_demand(column, self.rules, &self.model.table, seating, self.cancel)?
            }
            Quantity::MinWin => self.statistics()?.p_win.iter().flatten().copied().reduce(f64::min),
            Quantity::MaxWin => self.statistics()?.p_win.iter().flatten().copied().reduce(f64::max),
            // A board without snakes has no highest snake. Using 0 satisfies any upper bound.
            Quantity::Feature(feature) => Some(features.get(feature).unwrap_or(0) as f64),
            Quantity::Snakes => Some(snakes() as f64),
            Quantity::Ladders => Some((board.jumps.len() - snakes()) as f64),
            Quantity::Squares => Some(board.squares.into()),
            Quantity::Players => Some(seating.players as f64),
        };
        self.cancel.check()?;
        Ok(value.filter(|value| value.is_finite()))
    }

    /// The value as a formula sees it.
    pub fn operand(&mut self, quantity: Quantity, seating: Seating) -> Result<Operand> {
        if quantity != Quantity::Stat(Stat::PWin) {
            return Ok(self.get(quantity, seating)?.map_or(Operand::Missing, Operand::Number));
        }
        let extremes =
            self.get(Quantity::MinWin, seating)?.zip(self.get(Quantity::MaxWin, seating)?);
        Ok(extremes.map_or(Operand::Missing, |(min, max)| Operand::List { min, max }))
    }

    fn distribution(&mut self) -> Result<&mut Distribution<'a>> {
        let distribution = match self.distribution.take() {
            Some(distribution) => distribution,
            None => self.model.distribution(self.seating, self.cancel)?,
        };
        Ok(self.distribution.insert(distribution))
    }

    fn stat(&mut self, stat: Stat) -> Result<Option<f64>> {
        // One player's mean and single quantiles are far cheaper than the full statistics.
        if self.seating.players == 1 && matches!(stat, Stat::Mean | Stat::MeanTurns) {
            return mean_turns(&self.model.table, self.cancel);
        }
        let quantile = QUANTILES.iter().position(|candidate| *candidate == stat);
        if let Some(index) = quantile.filter(|_| !self.seating.bump) {
            return Ok(self
                .distribution()?
                .quantile_unchecked(f64::from(PERCENTILES[index]) / 100.0));
        }
        Ok(stat.value(self.statistics()?, &Tally::default()).as_real())
    }

    fn statistics(&mut self) -> Result<&Statistics> {
        let statistics = match self.statistics.take() {
            Some(statistics) => statistics,
            None => self.distribution()?.statistics(),
        };
        Ok(self.statistics.insert(statistics))
    }
}
