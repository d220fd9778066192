//! The traits that a game implements: [`GameType`] declares its parameters, and builds
//! [`GameRules`] from their values.

use std::sync::Arc;

use super::script::ScriptedRules;
use super::simulation::Seating;
use super::table::Table;
use crate::base::cancel::CancelToken;
use crate::base::datum::{Datum, DatumType};
use crate::base::error::Result;
use crate::base::source::SourceSpan;
use crate::base::text::format_ranges;
use crate::param::catalog::Feature;
use crate::param::key::{FromValue, Key};
use crate::param::settings::Settings;
use crate::param::spec::ParamSpec;
use crate::param::value::Value;

/// A game, before its parameters are known.
pub trait GameType: Send + Sync {
    fn name(&self) -> &str;

    /// The name to print in a sentence or a heading.
    fn title(&self) -> &str;

    /// The game's own parameters, in column order.
    fn params(&self) -> Vec<ParamSpec>;

    /// Computes the value of one of the game's parameters, which may depend on others.
    fn resolve(&self, spec: &ParamSpec, input: &dyn ParamInput) -> Result<Value>;

    /// Builds the rules, or returns an infeasible error if the values are incompatible.
    fn rules(&self, settings: &Settings) -> Result<GameRules>;

    /// The names of the game's ends. Each adds three columns.
    fn end_names(&self) -> &[String] {
        &[]
    }

    /// The names of the game's counters. Each adds three columns.
    fn counter_names(&self) -> &[String] {
        &[]
    }

    fn has_score(&self) -> bool {
        false
    }

    /// Whether the seed can change the rules, and not only the dice.
    fn depends_on_seed(&self, _settings: &Settings) -> bool {
        false
    }

    /// The columns that describe the board. [`TabularRules::features`] returns their values.
    fn features(&self) -> &[Feature] {
        &[]
    }

    fn side_tables(&self) -> &'static [SideTable] {
        &[]
    }

    /// The name and settings of the plain game that scaling plots use for comparison.
    fn baseline(&self, _settings: &Settings) -> Option<(&'static str, Settings)> {
        None
    }
}

/// An exact column that is too costly or too specialised to compute unless the user names it.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum OnDemand {
    LeadChanges,
    LeastUsedJump,
}

/// An extra output table, `NAME.parquet`, with several rows per job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SideTable {
    pub name: &'static str,
    /// The columns after `job`.
    pub columns: &'static [(&'static str, DatumType)],
}

/// The user's input at one point of a grid. Values are evaluated lazily, so that a formula may use
/// a default, and a default may use a formula.
pub trait ParamInput {
    /// The value that the user specified, if any.
    fn given_value(&self, name: &str) -> Result<Option<Value>>;

    fn resolved_value(&self, name: &str) -> Result<Value>;

    /// The source span at which the user specified the parameter, if any.
    fn span(&self, name: &str) -> Option<&SourceSpan>;

    /// Whether the user's value for `name` is computed from `other`.
    fn depends_on(&self, name: &str, other: &str) -> bool;

    /// Records that a fixed board overrides any value that the user specified.
    fn mark_overridden(&self, name: &str);

    fn given_or_default(&self, spec: &ParamSpec) -> Result<Value> {
        Ok(self.given_value(&spec.name)?.unwrap_or_else(|| spec.default.clone()))
    }
}

impl dyn ParamInput + '_ {
    pub fn given<T: FromValue>(&self, key: &Key<T>) -> Result<Option<T>> {
        Ok(self.given_value(key.name)?.map(|value| key.read(&value)))
    }

    pub fn resolved<T: FromValue>(&self, key: &Key<T>) -> Result<T> {
        Ok(key.read(&self.resolved_value(key.name)?))
    }
}

/// A game with all its parameters resolved.
#[derive(Clone)]
pub enum GameRules {
    Tabular(Arc<dyn TabularRules>),
    Scripted(Arc<dyn ScriptedRules>),
}

impl GameRules {
    pub fn as_tabular(&self) -> Option<&dyn TabularRules> {
        match self {
            Self::Tabular(rules) => Some(rules.as_ref()),
            Self::Scripted(_) => None,
        }
    }

    pub fn write_identity(&self, bytes: &mut Vec<u8>) {
        match self {
            Self::Tabular(rules) => rules.write_identity(bytes),
            Self::Scripted(script) => script.write_identity(bytes),
        }
    }

    /// See [`TabularRules::features`].
    pub fn features(&self) -> Vec<Option<u64>> {
        self.as_tabular().map_or(Vec::new(), TabularRules::features)
    }

    /// See [`TabularRules::side_rows`].
    pub fn side_rows(&self, table: &SideTable) -> Vec<Datum> {
        self.as_tabular().map_or(Vec::new(), |rules| rules.side_rows(table))
    }
}

/// The rules of a game that builds one token's transition table directly.
pub trait TabularRules: Send + Sync {
    fn table(&self) -> Table;

    /// Estimates the number of states without building the table.
    fn state_count_hint(&self) -> u64;

    /// Whether a token that ends its turn on another sends that one back to the start.
    fn has_bumping(&self) -> bool {
        false
    }

    /// Appends whatever the parameters do not determine to the input of a job's hash. These bytes
    /// must never change between releases.
    fn write_identity(&self, _bytes: &mut Vec<u8>) {}

    /// Describes one move, such as "rolls 4 and climbs from 4 to 14".
    fn describe_move(&self, state: u32, face: usize) -> String;

    /// Renders the board with tokens on the given states, for games that are shown in frames.
    fn frame(&self, _tokens: &[u32]) -> Option<String> {
        None
    }

    /// The board as SVG, for games that have one to show.
    fn board_svg(&self) -> Result<Option<String>> {
        Ok(None)
    }

    /// Like [`Self::board_svg`], but small enough for a page to hold hundreds.
    fn thumbnail_svg(&self) -> Result<Option<String>> {
        self.board_svg()
    }

    fn describe_states(&self, states: &[u32]) -> String {
        describe_squares(states)
    }

    /// Describes the traps of this game's table, if it has any.
    fn trap_note(&self, table: &Table) -> Option<String> {
        if !table.has_traps() {
            return None;
        }
        let trapped: Vec<u32> =
            table.reachable().iter().copied().filter(|state| table.is_trapped(*state)).collect();
        Some(format!("a token can never finish from {}", self.describe_states(&trapped)))
    }

    /// A value for each of [`GameType::features`].
    fn features(&self) -> Vec<Option<u64>> {
        Vec::new()
    }

    /// `None` if the column has no meaning in this game, or cannot be computed.
    fn on_demand(
        &self,
        _column: OnDemand,
        _seating: Seating,
        _cancel: &CancelToken,
    ) -> Result<Option<f64>> {
        Ok(None)
    }

    /// This game's rows of one of [`GameType::side_tables`], flattened in row-major order.
    fn side_rows(&self, _table: &SideTable) -> Vec<Datum> {
        Vec::new()
    }
}

pub fn describe_squares(squares: &[u32]) -> String {
    format!("{} {}", if squares.len() == 1 { "square" } else { "squares" }, format_ranges(squares))
}
