//! The exact columns that a wish can name, and their values on a board.

use std::sync::Arc;

use strum::VariantArray;

use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Result};
use crate::base::source::SourceSpan;
use crate::base::text::suggest;
use crate::columns::id::{MEAN_MINUTES, Stat};
use crate::engine::distribution::{Distribution, PERCENTILES, Statistics};
use crate::experiment::outputs::Outputs;
use crate::games::snakes::features::Features;
use crate::games::snakes::rules::Snakes;
use crate::games::snakes::stats::mean_turns;
use crate::job::model::{Model, Unsolved};
use crate::model::params::MAX_STATES_LIMIT;
use crate::model::simulation::{Seating, Until};
use crate::model::table::Table;
use crate::model::threshold::Threshold;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quantity {
    Stat(Stat),
    Over(Threshold),
    MeanMinutes,
    Crossings,
    SnakeLength,
    LadderLength,
    HighestSnake,
    Snakes,
    Ladders,
    Squares,
    Players,
}

const NAMED_QUANTITIES: [(&str, Quantity); 9] = [
    (MEAN_MINUTES, Quantity::MeanMinutes),
    ("crossings", Quantity::Crossings),
    ("snake_length", Quantity::SnakeLength),
    ("ladder_length", Quantity::LadderLength),
    ("highest_snake", Quantity::HighestSnake),
    ("snakes", Quantity::Snakes),
    ("ladders", Quantity::Ladders),
    ("squares", Quantity::Squares),
    ("players", Quantity::Players),
];

const QUANTILES: [Stat; 5] = [Stat::Q25, Stat::Median, Stat::Q75, Stat::Q90, Stat::Q99];

fn is_simulated(name: &str) -> bool {
    name.starts_with("sim_") || name == Stat::Z.name()
}

/// Who plays, and how fast.
pub struct PlayerSetup {
    /// One for each number of players.
    pub seatings: Vec<Seating>,
    pub minutes_per_turn: Option<f64>,
}

/// A board as the engines see it.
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
            // The budget of `--max-states` was checked beforehand, for the largest possible chain.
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
    pub fn parse(name: &str, span: &SourceSpan, setup: &PlayerSetup) -> Result<Self> {
        let over = name.strip_prefix("p_over_").and_then(Threshold::from_suffix);
        let quantity = if let Some((_, quantity)) =
            NAMED_QUANTITIES.iter().find(|(candidate, _)| *candidate == name)
        {
            *quantity
        } else if let Some(threshold) = over {
            Self::Over(threshold)
        } else if is_simulated(name) {
            let error = Error::input(format!("`{name}` is simulated, but a design is solved"));
            return Err(error.hint("name an exact column, such as `mean`").at(span));
        } else if name == Stat::PWin.name() {
            let error = Error::input("`p_win` is a list, with a chance for each seat");
            return Err(error.hint("`p_first` is the first seat's chance").at(span));
        } else if let Ok(stat) = name.parse() {
            Self::Stat(stat)
        } else {
            let mut names: Vec<&str> = Stat::VARIANTS.iter().map(|stat| stat.name()).collect();
            names.retain(|name| !is_simulated(name));
            names.extend(NAMED_QUANTITIES.map(|(name, _)| name));
            names.extend(["p_over_100", "p_over_20min"]);
            let error = Error::input(format!("there is no exact column `{name}`"));
            return Err(error.hint(suggest(name, &names)).at(span));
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
        Ok(quantity)
    }

    pub fn name(self) -> String {
        match self {
            Self::Stat(stat) => stat.name().into(),
            Self::Over(threshold) => format!("p_over_{}", threshold.suffix()),
            _ => NAMED_QUANTITIES
                .iter()
                .filter(|(_, candidate)| *candidate == self)
                .map(|(name, _)| *name)
                .collect(),
        }
    }
}

/// Works out the figures of one board, each only when it is asked for.
pub struct Evaluator<'a> {
    rules: &'a Snakes,
    model: &'a BoardModel,
    pub features: Features,
    setup: &'a PlayerSetup,
    cancel: &'a CancelToken,
    /// The seating that was last asked about, and what is known of it.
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

    /// `None` if it cannot be had, as for a game that is too long for floating-point numbers.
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
            Quantity::Crossings => Some(features.crossings as f64),
            Quantity::SnakeLength => Some(features.snake_length as f64),
            Quantity::LadderLength => Some(features.ladder_length as f64),
            // A board without snakes meets every limit on how high they may be.
            Quantity::HighestSnake => Some(features.highest_snake.unwrap_or(0).into()),
            Quantity::Snakes => Some(snakes() as f64),
            Quantity::Ladders => Some((board.jumps.len() - snakes()) as f64),
            Quantity::Squares => Some(board.squares.into()),
            Quantity::Players => Some(seating.players as f64),
        };
        self.cancel.check()?;
        Ok(value.filter(|value| value.is_finite()))
    }

    fn distribution(&mut self) -> Result<&mut Distribution<'a>> {
        let distribution = match self.distribution.take() {
            Some(distribution) => distribution,
            None => self.model.distribution(self.seating, self.cancel)?,
        };
        Ok(self.distribution.insert(distribution))
    }

    fn stat(&mut self, stat: Stat) -> Result<Option<f64>> {
        // These two need far less than all the statistics do.
        if self.seating.players == 1 && matches!(stat, Stat::Mean | Stat::MeanTurns) {
            return mean_turns(&self.model.table, self.cancel);
        }
        let quantile = QUANTILES.iter().position(|candidate| *candidate == stat);
        if let Some(index) = quantile.filter(|_| !self.seating.bump) {
            return Ok(self
                .distribution()?
                .quantile_unchecked(f64::from(PERCENTILES[index]) / 100.0));
        }
        let statistics = match self.statistics.take() {
            Some(statistics) => statistics,
            None => self.distribution()?.statistics(),
        };
        let statistics = self.statistics.insert(statistics);
        if let Some(index) = quantile {
            return Ok(statistics.quantiles[index]);
        }
        Ok(match stat {
            Stat::PFinish => statistics.p_finish,
            Stat::Mean => statistics.mean,
            Stat::Sd => statistics.sd,
            Stat::Skewness => statistics.skewness,
            Stat::Min => statistics.min.map(|rounds| rounds as f64),
            Stat::PMin => statistics.p_min,
            Stat::Mode => statistics.mode,
            Stat::MeanTurns => statistics.mean_turns,
            Stat::PFirst => statistics.p_win.as_ref().map(|wins| wins[0]),
            _ => unreachable!("`{}` is refused when a wish is read", stat.name()),
        })
    }
}
