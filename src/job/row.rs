//! The rows of `summary.parquet`, whose columns are also the keys of `run --json`.

use strum::VariantArray;

use super::custom_columns::ColumnFormulas;
use crate::base::datum::{ColumnDef, Datum, DatumType};
use crate::base::error::Result;
use crate::base::text::{format_integer, pluralize};
use crate::columns::id::{ColumnId, MEAN_MINUTES, Origin, RELATIVE, Stat, Status};
use crate::experiment::Experiment;
use crate::experiment::outputs::Outputs;
use crate::experiment::point::Point;
use crate::experiment::scope::Scope;
use crate::games;
use crate::job::named_values::{END_PREFIXES, STATES, TOTAL_PREFIXES};
use crate::job::record::{Note, Record};
use crate::model::game::GameType;
use crate::model::params::{MAX_ROUNDS, PLAYERS, UNTIL};
use crate::model::simulation::{JobId, Until};
use crate::model::threshold::Threshold;
use crate::param::catalog::Catalog;
use crate::param::settings::Settings;

/// What one row is made of.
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

/// The columns of one experiment's summary.
pub struct SummaryLayout {
    outputs: Outputs,
    has_added_seeds: bool,
    /// The figures that records have by name.
    extra_columns: Vec<String>,
    formulas: ColumnFormulas,
}

impl SummaryLayout {
    pub fn of(experiment: &Experiment) -> Result<Self> {
        Self::new(&experiment.scope, &experiment.outputs, experiment.precision().is_some())
    }

    /// Fails if a formula of `[columns]` is at fault.
    pub fn new(scope: &Scope, outputs: &Outputs, has_added_seeds: bool) -> Result<Self> {
        let mut columns: Vec<ColumnDef> = Vec::new();
        for id in [ColumnId::Job, ColumnId::Status, ColumnId::Note, ColumnId::Case] {
            columns.push(ColumnDef::new(id.name(), DatumType::Text));
        }
        for spec in scope.catalog.specs() {
            columns.push(ColumnDef::new(&spec.name, spec.datum_type()));
        }
        for var in &scope.vars {
            columns.push(ColumnDef::new(ColumnId::Var(var.clone()).name(), DatumType::Real));
        }
        if has_added_seeds {
            columns.push(ColumnDef::new(ColumnId::added(&scope.catalog).name(), DatumType::Bool));
        }
        for feature in games::features() {
            columns.push(ColumnDef::new(feature.name, DatumType::Integer));
        }
        for stat in Stat::VARIANTS {
            columns.push(ColumnDef::new(stat.name(), stat.datum_type()));
        }
        let extra_columns = extra_column_names(&scope.catalog);
        for name in &extra_columns {
            let kind = if name == STATES { DatumType::Integer } else { DatumType::Real };
            columns.push(ColumnDef::new(name, kind));
        }
        for threshold in &outputs.over {
            for origin in [Origin::Exact, Origin::Simulated] {
                let name = ColumnId::Over(*threshold, origin).name();
                columns.push(ColumnDef::new(name, DatumType::Real));
            }
        }
        if outputs.minutes_per_turn.is_some() {
            columns.push(ColumnDef::new(MEAN_MINUTES, DatumType::Real));
        }
        if outputs.relative_to.is_some() {
            columns.push(ColumnDef::new(RELATIVE, DatumType::Real));
        }
        let formulas = ColumnFormulas::new(columns, &outputs.columns, &scope.catalog)?;
        Ok(Self { outputs: outputs.clone(), has_added_seeds, extra_columns, formulas })
    }

    pub fn columns(&self) -> Vec<ColumnDef> {
        self.formulas.columns()
    }

    /// In the order of [`Self::columns`].
    pub fn row(&self, source: &RowSource<'_>) -> Vec<Datum> {
        let outcome =
            source.outcome.and_then(|record| record.infeasible_reason().map_or(Ok(record), Err));
        let (settings, record) = (&source.point.settings, outcome.ok());
        let (status, note) = match outcome {
            Ok(record) if record.exact.is_endless => (Status::Endless, self.note(record, settings)),
            Ok(record) => (Status::Ok, self.note(record, settings)),
            Err(reason) => (Status::Infeasible, Some(reason.to_owned())),
        };
        let mut row: Vec<Datum> = Vec::with_capacity(self.formulas.width());
        row.push(source.job.to_string().as_str().into());
        row.push(<&str>::from(status).into());
        row.push(note.as_deref().into());
        row.push(source.point.case_name.as_deref().into());
        row.extend(settings.iter().map(|(_, value)| value.datum()));
        row.extend(source.point.vars.iter().map(|var| Datum::Real(*var)));
        if self.has_added_seeds {
            row.push(Datum::Bool(source.is_added));
        }
        let game_features = games::from_settings(settings).features();
        for feature in games::features() {
            let index =
                game_features.iter().position(|game_feature| game_feature.name == feature.name);
            row.push(index.and_then(|index| *source.features.get(index)?).into());
        }
        for stat in Stat::VARIANTS {
            row.push(record.map_or(Datum::Null, |record| statistic(*stat, record)));
        }
        for name in &self.extra_columns {
            row.push(
                record.and_then(|record| record.named_value(name)).cloned().unwrap_or(Datum::Null),
            );
        }
        for threshold in &self.outputs.over {
            let record_and_rounds = record.zip(self.rounds(*threshold, settings));
            row.push(record_and_rounds.and_then(|(record, rounds)| record.p_over(rounds)).into());
            row.push(
                record_and_rounds
                    .and_then(|(record, rounds)| fraction_over(record, rounds, settings))
                    .into(),
            );
        }
        if let Some(minutes) = self.outputs.minutes_per_turn {
            let turns = record.and_then(|record| mean_turns(record, settings));
            row.push(turns.map(|turns| turns * minutes).into());
        }
        if self.outputs.relative_to.is_some() {
            let lengths = record.and_then(Record::expected_length).zip(source.reference);
            row.push(lengths.map(|(length, reference)| length / reference).into());
        }
        self.formulas.complete_row(row)
    }

    /// `None` for minutes, where rounds do not all take the same time.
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
                    format!("some exact figures are missing: {reason}")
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
            sentences.push(format!("{reason}, so a length in minutes has no chance here"));
        }
        (!sentences.is_empty()).then(|| sentences.join("; "))
    }
}

/// The states, and then each named end and each counter of the games, exact and simulated.
fn extra_column_names(catalog: &Catalog) -> Vec<String> {
    let mut names: Vec<String> = vec![STATES.to_owned()];
    for file in &catalog.game_files {
        let game = games::as_game_file(file.as_ref());
        for (prefixes, suffixes) in
            [(END_PREFIXES, game.end_names()), (TOTAL_PREFIXES, game.counter_names())]
        {
            for name in suffixes
                .iter()
                .flat_map(|suffix| prefixes.map(|prefix| format!("{prefix}{suffix}")))
            {
                if !names.contains(&name) {
                    names.push(name);
                }
            }
        }
    }
    names
}

/// Whether every player takes a turn in every round but the last.
pub fn has_full_rounds(settings: &Settings) -> bool {
    settings.get(UNTIL) == Until::First || settings.get(PLAYERS) == 1
}

/// The turns of all the players: exact if that is known, and else as if the last round were full.
fn mean_turns(record: &Record, settings: &Settings) -> Option<f64> {
    let rounds = record.simulated.tally.mean().filter(|_| has_full_rounds(settings));
    let simulated = rounds.map(|rounds| rounds * f64::from(settings.get(PLAYERS)));
    record.exact.statistics.mean_turns.or(simulated)
}

/// Nobody knows whether a game that was stopped sooner would have lasted this long.
fn fraction_over(record: &Record, rounds: u64, settings: &Settings) -> Option<f64> {
    let tally = &record.simulated.tally;
    let is_known = tally.unfinished == 0 || rounds <= settings.get(MAX_ROUNDS);
    tally.fraction_over(rounds).filter(|_| is_known)
}

fn statistic(stat: Stat, record: &Record) -> Datum {
    let (exact, tally) = (&record.exact.statistics, &record.simulated.tally);
    let sqrt_games = || (tally.games() as f64).sqrt();
    match stat {
        Stat::PFinish => exact.p_finish.into(),
        Stat::Mean => exact.mean.into(),
        Stat::Sd => exact.sd.into(),
        Stat::Skewness => exact.skewness.into(),
        Stat::Min => exact.min.into(),
        Stat::PMin => exact.p_min.into(),
        Stat::Mode => exact.mode.into(),
        Stat::Q25 => exact.quantiles[0].into(),
        Stat::Median => exact.quantiles[1].into(),
        Stat::Q75 => exact.quantiles[2].into(),
        Stat::Q90 => exact.quantiles[3].into(),
        Stat::Q99 => exact.quantiles[4].into(),
        Stat::MeanTurns => exact.mean_turns.into(),
        Stat::PWin => exact.p_win.as_deref().map_or(Datum::Null, |p| Datum::List(p.into())),
        Stat::PFirst => exact.p_win.as_ref().map(|p| p[0]).into(),
        _ if tally.lengths.is_empty() && tally.unfinished == 0 => Datum::Null,
        Stat::SimMean => tally.mean().into(),
        Stat::SimSe => tally.sd().map(|sd| sd / sqrt_games()).into(),
        Stat::SimSd => tally.sd().into(),
        Stat::SimMin => tally.percentile(0).into(),
        Stat::SimQ25 => tally.percentile(25).into(),
        Stat::SimMedian => tally.percentile(50).into(),
        Stat::SimQ75 => tally.percentile(75).into(),
        Stat::SimQ90 => tally.percentile(90).into(),
        Stat::SimQ99 => tally.percentile(99).into(),
        Stat::SimMax => tally.percentile(100).into(),
        Stat::SimWin => {
            let games = tally.games() as f64;
            Datum::List(tally.wins.iter().map(|wins| *wins as f64 / games).collect())
        }
        Stat::SimUnfinished => tally.unfinished.into(),
        Stat::Z => z_score(record).into(),
    }
}

fn z_score(record: &Record) -> Option<f64> {
    let (exact, tally) = (&record.exact.statistics, &record.simulated.tally);
    let z = (tally.mean()? - exact.mean?) / (exact.sd? / (tally.games() as f64).sqrt());
    z.is_finite().then_some(z)
}
