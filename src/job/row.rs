//! Builds the rows of `summary.parquet`, whose columns are also the keys of `run --json`.

use std::collections::HashSet;

use strum::VariantArray;

use super::custom_columns::{ColumnFormulas, reserved_name_error};
use crate::base::datum::{ColumnDef, Datum, DatumType};
use crate::base::error::Result;
use crate::base::text::{format_integer, pluralize};
use crate::columns::{ColumnId, Origin, Stat, Status};
use crate::experiment::Experiment;
use crate::experiment::outputs::Outputs;
use crate::experiment::point::Point;
use crate::experiment::scope::Scope;
use crate::games;
use crate::job::record::{Note, Record};
use crate::model::params::{MAX_ROUNDS, PLAYERS, UNTIL};
use crate::model::simulation::{JobId, Until};
use crate::model::threshold::Threshold;
use crate::param::catalog::{Catalog, ParamId};
use crate::param::settings::Settings;

/// The inputs from which one row is computed.
pub struct RowSource<'a> {
    pub point: &'a Point,
    pub job: JobId,
    /// The features of the job's board.
    pub features: &'a [Option<u64>],
    /// The job's record, or why the row is infeasible.
    pub outcome: std::result::Result<&'a Record, &'a str>,
    pub is_added: bool,
    /// The expected length in the case that `relative_to` names.
    pub reference: Option<f64>,
}

/// Where a built-in column's value comes from.
enum Field {
    /// An index into the point's settings.
    Param(ParamId),
    /// An index into the point's vars.
    Var(usize),
    Added,
    Feature(&'static str),
    /// A value that a record stores under its column's name.
    Stored(String),
    Derived(ColumnId),
}

/// The columns of one experiment's summary.
pub struct SummaryLayout {
    outputs: Outputs,
    /// One for each built-in column.
    fields: Vec<Field>,
    formulas: ColumnFormulas,
}

impl SummaryLayout {
    pub fn of(experiment: &Experiment) -> Result<Self> {
        Self::new(&experiment.scope, &experiment.outputs, experiment.precision().is_some())
    }

    /// Fails if a formula in `[columns]` is invalid.
    pub fn new(scope: &Scope, outputs: &Outputs, has_added_seeds: bool) -> Result<Self> {
        let catalog = &scope.catalog;
        let def = |id: &ColumnId| {
            ColumnDef::new(id.name(), id.datum_type().expect("the column has a fixed type"))
        };
        let derived = |id: ColumnId| (def(&id), Field::Derived(id));
        let mut all: Vec<(ColumnDef, Field)> = Vec::new();
        all.extend([ColumnId::Job, ColumnId::Status, ColumnId::Note, ColumnId::Case].map(derived));
        for id in catalog.ids() {
            let spec = &catalog[id];
            all.push((ColumnDef::new(&spec.name, spec.datum_type()), Field::Param(id)));
        }
        for (index, var) in scope.vars.iter().enumerate() {
            all.push((def(&ColumnId::Var(var.clone())), Field::Var(index)));
        }
        if has_added_seeds {
            let name = ColumnId::added(catalog).name();
            // The analysis reads this column, so the user's cannot replace it.
            if let Some(column) = outputs.columns.iter().find(|column| column.name == name) {
                return Err(reserved_name_error(column));
            }
            all.push((ColumnDef { name, ..def(&ColumnId::Added) }, Field::Added));
        }
        for feature in &catalog.features {
            let column = ColumnDef::new(feature.name, DatumType::Integer);
            all.push((column, Field::Feature(feature.name)));
        }
        all.extend(Stat::VARIANTS.iter().map(|stat| derived(ColumnId::Stat(*stat))));
        all.extend(
            stored_columns(catalog, outputs).iter().map(|id| (def(id), Field::Stored(id.name()))),
        );
        for &threshold in &outputs.over {
            all.extend(Origin::BOTH.map(|origin| derived(ColumnId::Over(threshold, origin))));
        }
        all.extend(outputs.minutes_per_turn.map(|_| derived(ColumnId::MeanMinutes)));
        all.extend(outputs.relative_to.as_ref().map(|_| derived(ColumnId::Relative)));

        let (columns, fields) = all.into_iter().unzip();
        let formulas = ColumnFormulas::new(columns, &outputs.columns, catalog)?;
        Ok(Self { outputs: outputs.clone(), fields, formulas })
    }

    pub fn columns(&self) -> Vec<ColumnDef> {
        self.formulas.columns()
    }

    /// Computes a row's values, in the order of [`Self::columns`].
    pub fn row(&self, source: &RowSource<'_>) -> Vec<Datum> {
        let outcome =
            source.outcome.and_then(|record| record.infeasible_reason().map_or(Ok(record), Err));
        let (point, features) =
            (source.point, games::from_settings(&source.point.settings).features());
        let mut row: Vec<Datum> = Vec::with_capacity(self.formulas.width());
        row.extend(self.fields.iter().map(|field| match field {
            Field::Param(id) => point.settings.value_at(*id).datum(),
            Field::Var(index) => Datum::Real(point.vars[*index]),
            Field::Added => Datum::Bool(source.is_added),
            Field::Feature(name) => {
                let index = features.iter().position(|feature| feature.name == *name);
                index.and_then(|index| *source.features.get(index)?).into()
            }
            Field::Stored(name) => {
                outcome.ok().and_then(|record| record.named_value(name)).cloned().into()
            }
            Field::Derived(id) => self.derived_value(id, source, outcome),
        }));
        self.formulas.complete_row(row)
    }

    fn derived_value(
        &self,
        id: &ColumnId,
        source: &RowSource<'_>,
        outcome: std::result::Result<&Record, &str>,
    ) -> Datum {
        let settings = &source.point.settings;
        let status = |status: Status| Datum::from(<&str>::from(status));
        match (id, outcome) {
            (ColumnId::Job, _) => source.job.to_string().as_str().into(),
            (ColumnId::Case, _) => source.point.case_name.as_deref().into(),
            (ColumnId::Status, Err(_)) => status(Status::Infeasible),
            (ColumnId::Note, Err(reason)) => reason.into(),
            (_, Err(_)) => Datum::Null,
            (ColumnId::Status, Ok(record)) if record.exact.is_endless => status(Status::Endless),
            (ColumnId::Status, Ok(_)) => status(Status::Ok),
            (ColumnId::Note, Ok(record)) => self.note(record, settings).as_deref().into(),
            (ColumnId::Stat(stat), Ok(record)) => {
                stat.value(&record.exact.statistics, &record.simulated.tally)
            }
            (ColumnId::Over(threshold, origin), Ok(record)) => {
                let probability = |rounds: u64| match origin {
                    Origin::Exact => record.p_over(rounds),
                    Origin::Simulated => fraction_over(record, rounds, settings),
                };
                self.rounds(*threshold, settings).and_then(probability).into()
            }
            (ColumnId::MeanMinutes, Ok(record)) => {
                let turns = mean_turns(record, settings).zip(self.outputs.minutes_per_turn);
                turns.map(|(turns, minutes)| turns * minutes).into()
            }
            (ColumnId::Relative, Ok(record)) => {
                let lengths = record.expected_length().zip(source.reference);
                lengths.map(|(length, reference)| length / reference).into()
            }
            _ => unreachable!("`{}` has a field of its own", id.name()),
        }
    }

    /// Converts a threshold to rounds. Returns `None` for minutes if rounds vary in duration.
    fn rounds(&self, threshold: Threshold, settings: &Settings) -> Option<u64> {
        if matches!(threshold, Threshold::Minutes(_)) && !has_full_rounds(settings) {
            return None;
        }
        Some(self.outputs.rounds(threshold, settings.get(PLAYERS) as usize))
    }

    fn note(&self, record: &Record, settings: &Settings) -> Option<String> {
        let requested_rounds: Vec<Option<u64>> =
            self.outputs.over.iter().map(|threshold| self.rounds(*threshold, settings)).collect();
        let lacks_probabilities =
            requested_rounds.iter().flatten().any(|rounds| record.p_over(*rounds).is_none());
        let mut sentences: Vec<String> = Vec::new();
        for note in &record.exact.notes {
            let sentence = match note {
                Note::Traps(text)
                | Note::Unsolved(text)
                | Note::Infeasible(text)
                | Note::Other(text) => text.clone(),
                Note::MissingProbabilities(_) if !lacks_probabilities => continue,
                Note::MissingStatistics(reason) | Note::MissingProbabilities(reason) => {
                    format!("some exact statistics are missing: {reason}")
                }
            };
            if !sentences.contains(&sentence) {
                sentences.push(sentence);
            }
        }
        let unfinished = record.simulated.tally.unfinished;
        if unfinished > 0 && !record.exact.is_endless {
            let (games, max_rounds) =
                (pluralize(unfinished, "simulated game"), settings.get(MAX_ROUNDS));
            sentences.push(format!(
                "{games} had not ended after `max_rounds`, {}",
                format_integer(max_rounds)
            ));
        }
        if requested_rounds.contains(&None) {
            let reason = "with `until` all, finished players take no turns";
            sentences
                .push(format!("{reason}, so the probability of a length in minutes is unknown"));
        }
        (!sentences.is_empty()).then(|| sentences.join("; "))
    }
}

/// The columns that a record stores by name. A game's parameter of the same name takes precedence.
fn stored_columns(catalog: &Catalog, outputs: &Outputs) -> Vec<ColumnId> {
    let mut ids: Vec<ColumnId> = vec![ColumnId::States];
    ids.extend(outputs.on_demand.iter().copied().map(ColumnId::OnDemand));
    ids.extend(ColumnId::SCORES.into_iter().filter(|_| games::any_has_score(catalog)));
    for game in games::files(catalog) {
        for end in game.end_names() {
            ids.extend(Origin::BOTH.map(|origin| ColumnId::End(end.clone(), origin)));
            ids.push(ColumnId::MeanGiven(end.clone()));
        }
        for counter in game.counter_names() {
            ids.extend(Origin::BOTH.map(|origin| ColumnId::Total(counter.clone(), origin)));
            ids.push(ColumnId::TotalSe(counter.clone()));
        }
    }
    let mut seen: HashSet<String> = HashSet::new();
    ids.retain(|id| catalog.find(&id.name()).is_none() && seen.insert(id.name()));
    ids
}

/// Whether every player takes a turn in every round but the last.
pub fn has_full_rounds(settings: &Settings) -> bool {
    settings.get(UNTIL) == Until::First || settings.get(PLAYERS) == 1
}

/// The mean number of turns of all players: exact if it is known, and otherwise the simulated mean
/// number of rounds times the players, which counts the last round as complete.
fn mean_turns(record: &Record, settings: &Settings) -> Option<f64> {
    let rounds = record.simulated.tally.mean().filter(|_| has_full_rounds(settings));
    let simulated = rounds.map(|rounds| rounds * f64::from(settings.get(PLAYERS)));
    record.exact.statistics.mean_turns.or(simulated)
}

/// The fraction of simulated games longer than `rounds`. It is unknown beyond `max_rounds` if any
/// game was cut off there, because those lengths are censored.
fn fraction_over(record: &Record, rounds: u64, settings: &Settings) -> Option<f64> {
    let tally = &record.simulated.tally;
    let is_known = tally.unfinished == 0 || rounds <= settings.get(MAX_ROUNDS);
    tally.fraction_over(rounds).filter(|_| is_known)
}
