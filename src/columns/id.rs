//! What the columns of the summary are. Names are strings only in files and in users' text.

use strum::{EnumString, IntoStaticStr, VariantArray};

use crate::base::datum::DatumType;
use crate::base::text::capitalize;
use crate::experiment::scope::VAR_PREFIX;
use crate::games;
use crate::job::named_values::{END_PREFIXES, TOTAL_PREFIXES};
use crate::model::threshold::Threshold;
use crate::param::catalog::Catalog;

#[derive(Clone, Debug, PartialEq)]
pub enum ColumnId {
    Job,
    Status,
    Note,
    Case,
    /// Whether the row's seed was added to reach a precision.
    Added,
    Param(String),
    /// One of the user's `[vars]`, by its own name.
    Var(String),
    Stat(Stat),
    Over(Threshold, Origin),
    /// Any other: a feature of the board, a figure of the game's own, or one of `[columns]`.
    Named(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Exact,
    Simulated,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    Ok,
    Infeasible,
    Endless,
}

/// The statistics that every job has, in the order of their columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Stat {
    PFinish,
    Mean,
    Sd,
    Skewness,
    Min,
    PMin,
    Mode,
    Q25,
    Median,
    Q75,
    Q90,
    Q99,
    MeanTurns,
    PWin,
    PFirst,
    SimMean,
    SimSe,
    SimSd,
    SimMin,
    SimQ25,
    SimMedian,
    SimQ75,
    SimQ90,
    SimQ99,
    SimMax,
    SimWin,
    SimUnfinished,
    Z,
}

/// Only experiments that ask for these have them, and a user's own column may take their names.
pub const MEAN_MINUTES: &str = "mean_minutes";
pub const RELATIVE: &str = "relative";

/// A column in plain words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub noun: String,
    pub unit: Option<&'static str>,
}

impl Label {
    fn new(noun: impl Into<String>, unit: Option<&'static str>) -> Self {
        Self { noun: noun.into(), unit }
    }
}

impl std::fmt::Display for Label {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.unit {
            Some(unit) => write!(f, "{} ({unit})", self.noun),
            None => f.write_str(&self.noun),
        }
    }
}

impl Stat {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn datum_type(self) -> DatumType {
        match self {
            Self::PWin | Self::SimWin => DatumType::List,
            Self::Min
            | Self::SimMin
            | Self::SimQ25
            | Self::SimMedian
            | Self::SimQ75
            | Self::SimQ90
            | Self::SimQ99
            | Self::SimMax
            | Self::SimUnfinished => DatumType::Integer,
            _ => DatumType::Real,
        }
    }

    /// The statistic that estimates this one. The shortest simulated game is no estimate of the
    /// shortest possible one.
    pub fn simulated_counterpart(self) -> Option<Self> {
        Some(match self {
            Self::Mean => Self::SimMean,
            Self::Sd => Self::SimSd,
            Self::Q25 => Self::SimQ25,
            Self::Median => Self::SimMedian,
            Self::Q75 => Self::SimQ75,
            Self::Q90 => Self::SimQ90,
            Self::Q99 => Self::SimQ99,
            Self::PWin | Self::PFirst => Self::SimWin,
            _ => return None,
        })
    }

    fn label(self) -> Label {
        const ROUNDS: Option<&str> = Some("rounds");
        let (noun, unit) = match self {
            Self::PFinish => ("Chance that the game ends", None),
            Self::Mean => ("Expected length", ROUNDS),
            Self::Sd => ("Standard deviation", ROUNDS),
            Self::Skewness => ("Skewness of the length", None),
            Self::Min => ("Shortest possible game", ROUNDS),
            Self::PMin => ("Chance of the shortest game", None),
            Self::Mode => ("Most likely length", ROUNDS),
            Self::Q25 => ("Lower quartile", ROUNDS),
            Self::Median => ("Median length", ROUNDS),
            Self::Q75 => ("Upper quartile", ROUNDS),
            Self::Q90 => ("90th percentile", ROUNDS),
            Self::Q99 => ("99th percentile", ROUNDS),
            Self::MeanTurns => ("Expected turns of all players", None),
            Self::PWin => ("Chance to finish first", None),
            Self::PFirst => ("First seat's chance to win", None),
            Self::SimMean => ("Simulated mean length", ROUNDS),
            Self::SimSe => ("Standard error of the mean", ROUNDS),
            Self::SimSd => ("Simulated standard deviation", ROUNDS),
            Self::SimMin => ("Shortest simulated game", ROUNDS),
            Self::SimQ25 => ("Simulated lower quartile", ROUNDS),
            Self::SimMedian => ("Simulated median", ROUNDS),
            Self::SimQ75 => ("Simulated upper quartile", ROUNDS),
            Self::SimQ90 => ("Simulated 90th percentile", ROUNDS),
            Self::SimQ99 => ("Simulated 99th percentile", ROUNDS),
            Self::SimMax => ("Longest simulated game", ROUNDS),
            Self::SimWin => ("Share of games finished first", None),
            Self::SimUnfinished => ("Unfinished games", None),
            Self::Z => ("Simulated minus exact mean", Some("standard errors")),
        };
        Label::new(noun, unit)
    }
}

impl ColumnId {
    /// The column that marks added seeds, which gives way to a game's parameter of its name.
    pub fn added(catalog: &Catalog) -> Self {
        match catalog.find(&Self::Added.name()) {
            Some(_) => Self::Named("added_".into()),
            None => Self::Added,
        }
    }

    /// The column that has this name in a file.
    pub fn parse(name: &str, catalog: &Catalog) -> Self {
        let fixed = [Self::Job, Self::Status, Self::Note, Self::Case, Self::Added];
        let over = |prefix: &str| Threshold::from_suffix(name.strip_prefix(prefix)?);
        if catalog.find(name).is_some() {
            Self::Param(name.to_owned())
        } else if let Some(column) = fixed.into_iter().find(|column| column.name() == name) {
            column
        } else if let Ok(stat) = name.parse() {
            Self::Stat(stat)
        } else if let Some(var) = name.strip_prefix(VAR_PREFIX) {
            Self::Var(var.to_owned())
        } else if let Some(threshold) = over("p_over_") {
            Self::Over(threshold, Origin::Exact)
        } else if let Some(threshold) = over("sim_over_") {
            Self::Over(threshold, Origin::Simulated)
        } else {
            Self::Named(name.to_owned())
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::Job => "job".into(),
            Self::Status => "status".into(),
            Self::Note => "note".into(),
            Self::Case => "case_name".into(),
            Self::Added => "added".into(),
            Self::Param(name) | Self::Named(name) => name.clone(),
            Self::Var(name) => format!("{VAR_PREFIX}{name}"),
            Self::Stat(stat) => stat.name().into(),
            Self::Over(threshold, Origin::Exact) => format!("p_over_{}", threshold.suffix()),
            Self::Over(threshold, Origin::Simulated) => format!("sim_over_{}", threshold.suffix()),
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

    pub fn simulated_counterpart(&self) -> Option<Self> {
        match self {
            Self::Stat(stat) => stat.simulated_counterpart().map(Self::Stat),
            Self::Over(threshold, Origin::Exact) => Some(Self::Over(*threshold, Origin::Simulated)),
            Self::Named(name) => {
                [END_PREFIXES, TOTAL_PREFIXES].iter().find_map(|[exact, simulated]| {
                    Some(Self::Named(format!("{simulated}{}", name.strip_prefix(exact)?)))
                })
            }
            _ => None,
        }
    }

    pub fn label(&self, catalog: &Catalog) -> Label {
        let name = self.short_name();
        match self {
            Self::Param(_) => {
                let spec = &catalog[catalog.id(&name)];
                return Label::new(&spec.label, spec.unit);
            }
            Self::Stat(stat) => return stat.label(),
            Self::Over(threshold, Origin::Exact) => {
                return Label::new(format!("Chance of more than {threshold}"), None);
            }
            Self::Over(threshold, Origin::Simulated) => {
                return Label::new(format!("Simulated share over {threshold}"), None);
            }
            Self::Named(_) if name == MEAN_MINUTES => {
                return Label::new("Expected time at the table", Some("minutes"));
            }
            Self::Named(_) => {
                if let Some(feature) = games::features().find(|feature| feature.name == name) {
                    return Label::new(feature.label, feature.unit);
                }
                let nouns = [
                    "Chance of the end",
                    "Simulated share of the end",
                    "Expected total of",
                    "Simulated mean of",
                ];
                for (prefix, noun) in END_PREFIXES.iter().chain(&TOTAL_PREFIXES).zip(nouns) {
                    if let Some(rest) = name.strip_prefix(prefix)
                        && !catalog.game_files.is_empty()
                    {
                        return Label::new(format!("{noun} “{}”", rest.replace('_', " ")), None);
                    }
                }
            }
            _ => {}
        }
        // A short name is a symbol, whose case matters.
        let words = name.replace('_', " ");
        Label::new(if words.chars().count() > 2 { capitalize(&words) } else { words }, None)
    }
}
