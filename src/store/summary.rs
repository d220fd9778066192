//! The columns of `summary.parquet`, which are also the keys of `run --json`.

use super::columns::Stat;
use super::record::Record;
use crate::base::datum::{ColumnDef, Datum, DatumType};
use crate::experiment::point::Point;
use crate::experiment::scope::Scope;
use crate::games;
use crate::model::params::MAX_ROUNDS;
use crate::model::simulation::JobId;
use strum::VariantArray;

fn stat(stat: Stat, record: &Record) -> Datum {
    let Record { exact, tally, .. } = record;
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
        Stat::SimMean => tally.mean().into(),
        Stat::SimSe => tally.sd().map(|sd| sd / root_games(record)).into(),
        Stat::SimSd => tally.sd().into(),
        Stat::SimMin => tally.percentile(0).into(),
        Stat::SimQ25 => tally.percentile(25).into(),
        Stat::SimMedian => tally.percentile(50).into(),
        Stat::SimQ75 => tally.percentile(75).into(),
        Stat::SimQ90 => tally.percentile(90).into(),
        Stat::SimQ99 => tally.percentile(99).into(),
        Stat::SimMax => tally.percentile(100).into(),
        Stat::SimWin => win_shares(record),
        Stat::SimUnfinished => (tally.games() > 0).then_some(tally.unfinished).into(),
        Stat::Z => z(record).into(),
    }
}

fn root_games(record: &Record) -> f64 {
    (record.tally.games() as f64).sqrt()
}

fn win_shares(record: &Record) -> Datum {
    match record.tally.games() {
        0 => Datum::Null,
        games => {
            Datum::List(record.tally.wins.iter().map(|wins| *wins as f64 / games as f64).collect())
        }
    }
}

fn z(record: &Record) -> Option<f64> {
    let z = (record.tally.mean()? - record.exact.mean?) / (record.exact.sd? / root_games(record));
    z.is_finite().then_some(z)
}

pub fn summary_columns(scope: &Scope, over: &[u64]) -> Vec<ColumnDef> {
    let mut columns: Vec<ColumnDef> = ["job", "status", "note", "case_name"]
        .map(|name| ColumnDef::new(name, DatumType::Text))
        .into();
    columns.extend(
        scope.catalog.specs().iter().map(|spec| ColumnDef::new(&spec.name, spec.datum_type())),
    );
    columns.extend(
        scope.vars.iter().map(|name| ColumnDef::new(format!("var_{name}"), DatumType::Real)),
    );
    columns
        .extend(games::features().map(|feature| ColumnDef::new(feature.name, DatumType::Integer)));
    columns
        .extend(Stat::VARIANTS.iter().map(|stat| ColumnDef::new(stat.name(), stat.datum_type())));
    columns.extend(over.iter().flat_map(|rounds| {
        ["p", "sim"].map(|kind| ColumnDef::new(format!("{kind}_over_{rounds}"), DatumType::Real))
    }));
    columns
}

/// In the order of [`summary_columns`]. `outcome` is the record, or why the row is infeasible.
pub fn summary_row(
    point: &Point,
    job: JobId,
    features: &[Option<u64>],
    outcome: Result<&Record, &str>,
    over: &[u64],
) -> Vec<Datum> {
    let (status, note): (&str, Option<String>) = match outcome {
        Ok(record) => {
            let lacks_over = over.iter().any(|rounds| record.p_over(*rounds).is_none());
            let is_new =
                |why: &&String| lacks_over && !record.note.iter().any(|note| note.contains(*why));
            let notes = record.note.iter().chain(record.over_note.iter().filter(is_new)).cloned();
            let note = notes.reduce(|first, second| format!("{first}; {second}"));
            (if record.is_endless { "endless" } else { "ok" }, note)
        }
        Err(why) => ("infeasible", Some(why.to_owned())),
    };
    let record = outcome.ok();
    let mut row: Vec<Datum> = Vec::new();
    row.extend([
        job.to_string().as_str().into(),
        status.into(),
        note.as_deref().into(),
        point.case_name.as_deref().into(),
    ]);
    row.extend(point.settings.iter().map(|(_, value)| value.datum()));
    row.extend(point.vars.iter().map(|var| Datum::Real(*var)));
    let own = games::of(&point.settings).features();
    for feature in games::features() {
        let value = own.iter().zip(features).find(|(it, _)| it.name == feature.name);
        row.push(value.and_then(|(_, value)| *value).into());
    }
    row.extend(
        Stat::VARIANTS.iter().map(|it| record.map_or(Datum::Null, |record| stat(*it, record))),
    );
    for rounds in over {
        row.push(record.and_then(|record| record.p_over(*rounds)).into());
        // Nobody knows whether a game that was stopped sooner would have lasted this long.
        let is_known = |record: &&Record| {
            record.tally.unfinished == 0 || *rounds <= point.settings.get(MAX_ROUNDS)
        };
        row.push(
            record.filter(is_known).and_then(|record| record.tally.share_over(*rounds)).into(),
        );
    }
    row
}
