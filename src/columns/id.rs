//! Identifies a column of the summary, and converts between that identity and the column's name.

use super::Origin::{Exact, Simulated};
use super::{Label, Origin, Stat};
use crate::base::datum::DatumType;
use crate::base::text::capitalize;
use crate::model::game::OnDemand;
use crate::model::threshold::Threshold;
use crate::param::catalog::Catalog;

/// The prefix of the column of each of an experiment's `[vars]`.
pub const VAR_PREFIX: &str = "var_";

/// The name prefixes of the columns that come in exact and simulated pairs, indexed by [`Origin`].
const OVER_PREFIXES: [&str; 2] = ["p_over_", "sim_over_"];
const END_PREFIXES: [&str; 2] = ["p_end_", "sim_end_"];
const TOTAL_PREFIXES: [&str; 2] = ["total_", "sim_total_"];

const MEAN_GIVEN_PREFIX: &str = "mean_given_";
const SE_SUFFIX: &str = "_se";

#[derive(Clone, Debug, PartialEq)]
pub enum ColumnId {
    Job,
    Status,
    Note,
    Case,
    Param(String),
    /// One of the user's `[vars]`, by its name without the prefix.
    Var(String),
    /// Whether the row's seed was added to reach a precision.
    Added,
    Stat(Stat),
    /// The number of states that were solved.
    States,
    /// The probability of one of a game's named ends.
    End(String, Origin),
    /// The expected total of one of a game's counters.
    Total(String, Origin),
    /// The standard error of a counter's simulated mean.
    TotalSe(String),
    /// The expected length, given one of a game's named ends.
    MeanGiven(String),
    /// The mean and the standard deviation of the score, and the simulated mean's standard error.
    ScoreMean(Origin),
    ScoreSd,
    ScoreSe,
    OnDemand(OnDemand),
    /// The probability that a game lasts longer than a threshold.
    Over(Threshold, Origin),
    MeanMinutes,
    /// The expected length, divided by that of the case that `relative_to` names.
    Relative,
    /// A feature of the board, one of the user's `[columns]`, or a column of a derived table.
    Named(String),
}

impl ColumnId {
    pub const SCORES: [Self; 4] =
        [Self::ScoreMean(Exact), Self::ScoreSd, Self::ScoreMean(Simulated), Self::ScoreSe];

    /// The column that marks added seeds. It is renamed if a game has a parameter called `added`.
    pub fn added(catalog: &Catalog) -> Self {
        match catalog.find(&Self::Added.name()) {
            Some(_) => Self::Named("added_".into()),
            None => Self::Added,
        }
    }

    /// The column that has this name in a file.
    pub fn parse(name: &str, catalog: &Catalog) -> Self {
        if catalog.find(name).is_some() {
            return Self::Param(name.to_owned());
        }
        Self::built_in(name).unwrap_or_else(|| Self::Named(name.to_owned()))
    }

    /// The column with this name, if the name means the same whichever game is played.
    pub fn built_in(name: &str) -> Option<Self> {
        let paired = |origin: Origin| {
            let suffix = |prefixes: [&str; 2]| name.strip_prefix(prefixes[origin as usize]);
            let over = suffix(OVER_PREFIXES).and_then(Threshold::from_suffix);
            over.map(|threshold| Self::Over(threshold, origin))
                .or_else(|| Some(Self::End(suffix(END_PREFIXES)?.to_owned(), origin)))
                .or_else(|| Some(Self::Total(suffix(TOTAL_PREFIXES)?.to_owned(), origin)))
        };
        let fixed = [
            Self::Job,
            Self::Status,
            Self::Note,
            Self::Case,
            Self::Added,
            Self::States,
            Self::MeanMinutes,
            Self::Relative,
        ];
        fixed
            .into_iter()
            .chain(Self::SCORES)
            .find(|column| column.name() == name)
            .or_else(|| name.parse().ok().map(Self::OnDemand))
            .or_else(|| Some(Self::MeanGiven(name.strip_prefix(MEAN_GIVEN_PREFIX)?.to_owned())))
            .or_else(|| {
                let counter = name
                    .strip_prefix(TOTAL_PREFIXES[Simulated as usize])?
                    .strip_suffix(SE_SUFFIX)?;
                Some(Self::TotalSe(counter.to_owned()))
            })
            .or_else(|| name.parse().ok().map(Self::Stat))
            .or_else(|| Some(Self::Var(name.strip_prefix(VAR_PREFIX)?.to_owned())))
            .or_else(|| Origin::BOTH.into_iter().find_map(paired))
    }

    pub fn name(&self) -> String {
        let paired = |prefixes: [&str; 2], origin: &Origin, suffix: &str| {
            format!("{}{suffix}", prefixes[*origin as usize])
        };
        match self {
            Self::Job => "job".into(),
            Self::Status => "status".into(),
            Self::Note => "note".into(),
            Self::Case => "case_name".into(),
            Self::Added => "added".into(),
            Self::States => "states".into(),
            Self::MeanMinutes => "mean_minutes".into(),
            Self::Relative => "relative".into(),
            Self::Param(name) | Self::Named(name) => name.clone(),
            Self::Var(name) => format!("{VAR_PREFIX}{name}"),
            Self::Stat(stat) => stat.name().into(),
            Self::End(end, origin) => paired(END_PREFIXES, origin, end),
            Self::Total(counter, origin) => paired(TOTAL_PREFIXES, origin, counter),
            Self::TotalSe(counter) => paired(TOTAL_PREFIXES, &Simulated, counter) + SE_SUFFIX,
            Self::MeanGiven(end) => format!("{MEAN_GIVEN_PREFIX}{end}"),
            Self::ScoreMean(Exact) => "score_mean".into(),
            Self::ScoreSd => "score_sd".into(),
            Self::ScoreMean(Simulated) => "sim_score_mean".into(),
            Self::ScoreSe => "sim_score_se".into(),
            Self::OnDemand(column) => <&str>::from(column).into(),
            Self::Over(threshold, origin) => paired(OVER_PREFIXES, origin, &threshold.suffix()),
        }
    }

    /// The name as a user types it.
    pub fn short_name(&self) -> String {
        match self {
            Self::Case => "case".into(),
            Self::Var(name) => name.clone(),
            _ => self.name(),
        }
    }

    /// Whether a user's var or custom column of the same name takes precedence over this column.
    ///
    /// This is the one rule for name clashes. The core columns keep their names, so that every
    /// program can rely on them. All others yield, so that a new column breaks no experiment.
    pub fn can_be_shadowed(&self) -> bool {
        !matches!(
            self,
            Self::Job
                | Self::Status
                | Self::Note
                | Self::Case
                | Self::Param(_)
                | Self::Var(_)
                | Self::Stat(_)
                | Self::Over(..)
        )
    }

    /// The column's type, unless its declaration or its formula decides that.
    pub fn datum_type(&self) -> Option<DatumType> {
        Some(match self {
            Self::Param(_) | Self::Named(_) => return None,
            Self::Job | Self::Status | Self::Note | Self::Case => DatumType::Text,
            Self::Added => DatumType::Bool,
            Self::States => DatumType::Integer,
            Self::Stat(stat) => stat.datum_type(),
            _ => DatumType::Real,
        })
    }

    /// Whether the column is computed from the simulated games.
    pub fn is_simulated(&self) -> bool {
        match self {
            Self::Stat(stat) => stat.origin() == Simulated,
            Self::End(_, origin)
            | Self::Total(_, origin)
            | Self::Over(_, origin)
            | Self::ScoreMean(origin) => *origin == Simulated,
            Self::TotalSe(_) | Self::ScoreSe => true,
            _ => false,
        }
    }

    /// Whether the column measures how long a game is, and so is infinite if games do not end.
    pub fn is_length(&self) -> bool {
        *self == Self::MeanMinutes || matches!(self, Self::Stat(stat) if stat.is_length())
    }

    /// The simulated column that estimates this one.
    pub fn simulated_counterpart(&self) -> Option<Self> {
        match self {
            Self::Stat(stat) => stat.simulated_counterpart().map(Self::Stat),
            Self::End(end, Exact) => Some(Self::End(end.clone(), Simulated)),
            Self::Total(counter, Exact) => Some(Self::Total(counter.clone(), Simulated)),
            Self::Over(threshold, Exact) => Some(Self::Over(*threshold, Simulated)),
            Self::ScoreMean(Exact) => Some(Self::ScoreMean(Simulated)),
            _ => None,
        }
    }

    /// For a mean, the column with the standard error of its simulated value.
    pub fn standard_error(&self) -> Option<Self> {
        match self {
            Self::Stat(Stat::Mean | Stat::SimMean) => Some(Self::Stat(Stat::SimSe)),
            Self::Total(counter, _) => Some(Self::TotalSe(counter.clone())),
            Self::ScoreMean(_) => Some(Self::ScoreSe),
            _ => None,
        }
    }

    pub fn label(&self, catalog: &Catalog) -> Label {
        let name = self.short_name();
        let quoted = |noun: &str, name: &str| format!("{noun} “{}”", name.replace('_', " "));
        // Without a game file, a name such as `total_cost` can only be a custom column.
        let has_files = !catalog.game_files.is_empty();
        if let (Self::Named(_), Some(feature)) = (self, catalog.feature(&name)) {
            return Label::new(feature.label, feature.unit);
        }
        let noun = match self {
            Self::Param(_) => {
                let spec = &catalog[catalog.id(&name)];
                return Label::new(&spec.label, spec.unit);
            }
            Self::Stat(stat) => return stat.label(),
            Self::MeanMinutes => return Label::new("Expected playing time", Some("minutes")),
            Self::Over(threshold, Exact) => format!("Probability of more than {threshold}"),
            Self::Over(threshold, Simulated) => format!("Simulated fraction over {threshold}"),
            Self::End(end, Exact) if has_files => quoted("Probability of the end", end),
            Self::End(end, Simulated) if has_files => quoted("Simulated frequency of the end", end),
            Self::Total(counter, Exact) if has_files => quoted("Expected total of", counter),
            Self::Total(counter, Simulated) if has_files => quoted("Simulated mean of", counter),
            Self::TotalSe(counter) if has_files => quoted("Standard error of the mean of", counter),
            Self::MeanGiven(end) if has_files => {
                return Label::new(quoted("Expected length given the end", end), Some("rounds"));
            }
            Self::ScoreMean(Exact) if has_files => "Expected score".into(),
            Self::ScoreSd if has_files => "Standard deviation of the score".into(),
            Self::ScoreMean(Simulated) if has_files => "Simulated mean score".into(),
            Self::ScoreSe if has_files => "Standard error of the mean score".into(),
            // A short name is a symbol, so its case is kept.
            _ if name.chars().count() <= 2 => name.replace('_', " "),
            _ => capitalize(&name.replace('_', " ")),
        };
        Label::new(noun, None)
    }
}

/// Whether a column of that name exists or may be added, so that a game cannot use it for a
/// parameter. `sim_` is reserved for simulated columns, and `job_` for those of derived tables.
pub fn is_column_name(name: &str) -> bool {
    use ColumnId::{Added, MeanGiven, OnDemand, ScoreMean, ScoreSd};
    // These give way to a parameter.
    let is_optional =
        |id: &ColumnId| matches!(id, Added | MeanGiven(_) | OnDemand(_) | ScoreMean(_) | ScoreSd);
    ColumnId::built_in(name).is_some_and(|id| !is_optional(&id))
        || ["sim_", "job_", OVER_PREFIXES[0]].iter().any(|prefix| name.starts_with(prefix))
}
