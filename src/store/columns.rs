//! The columns of `summary.parquet`, which are also the keys of `run --json`.

use super::cell::{Cell, Column, Type};
use super::record::Record;
use crate::engine::exact::PERCENTILES;
use crate::experiment::point::Point;
use crate::games::params::{Kind, Param};
use crate::model::simulation::JobId;

pub struct StatColumn {
    pub name: &'static str,
    kind: Type,
    /// For an axis.
    pub label: &'static str,
    of: fn(&Record) -> Cell,
}

const fn figure(
    name: &'static str,
    kind: Type,
    label: &'static str,
    of: fn(&Record) -> Cell,
) -> StatColumn {
    StatColumn { name, kind, label, of }
}

#[rustfmt::skip]
pub const FIGURES: &[StatColumn] = &[
    figure("p_finish", Type::Real, "Chance that the game ends", |r| r.exact.p_finish.into()),
    figure("mean", Type::Real, "Expected length (rounds)", |r| r.exact.mean.into()),
    figure("sd", Type::Real, "Standard deviation (rounds)", |r| r.exact.sd.into()),
    figure("skewness", Type::Real, "Skewness of the length", |r| r.exact.skewness.into()),
    figure("min", Type::Integer, "Shortest possible game (rounds)", |r| r.exact.min.into()),
    figure("p_min", Type::Real, "Chance of the shortest game", |r| r.exact.p_min.into()),
    figure("mode", Type::Real, "Most likely length (rounds)", |r| r.exact.mode.into()),
    figure("q25", Type::Real, "Lower quartile (rounds)", |r| r.exact.quantiles[0].into()),
    figure("median", Type::Real, "Median length (rounds)", |r| r.exact.quantiles[1].into()),
    figure("q75", Type::Real, "Upper quartile (rounds)", |r| r.exact.quantiles[2].into()),
    figure("q90", Type::Real, "90th percentile (rounds)", |r| r.exact.quantiles[3].into()),
    figure("q99", Type::Real, "99th percentile (rounds)", |r| r.exact.quantiles[4].into()),
    figure("mean_turns", Type::Real, "Expected turns of all players", |r| r.exact.mean_turns.into()),
    figure("p_win", Type::List, "Chance to finish first", |r| r.exact.p_win.as_ref().map_or(Cell::Null, |p| Cell::List(p[..].into()))),
    figure("p_first", Type::Real, "First seat's chance to win", |r| r.exact.p_win.as_ref().map(|p| p[0]).into()),
    figure("sim_mean", Type::Real, "Simulated mean length (rounds)", |r| r.tally.mean().into()),
    figure("sim_se", Type::Real, "Standard error of the mean (rounds)", |r| r.tally.sd().map(|sd| sd / root_games(r)).into()),
    figure("sim_sd", Type::Real, "Simulated standard deviation (rounds)", |r| r.tally.sd().into()),
    figure("sim_min", Type::Integer, "Shortest simulated game (rounds)", |r| r.tally.percentile(0).into()),
    figure("sim_q25", Type::Integer, "Simulated lower quartile (rounds)", |r| r.tally.percentile(PERCENTILES[0]).into()),
    figure("sim_median", Type::Integer, "Simulated median (rounds)", |r| r.tally.percentile(PERCENTILES[1]).into()),
    figure("sim_q75", Type::Integer, "Simulated upper quartile (rounds)", |r| r.tally.percentile(PERCENTILES[2]).into()),
    figure("sim_q90", Type::Integer, "Simulated 90th percentile (rounds)", |r| r.tally.percentile(PERCENTILES[3]).into()),
    figure("sim_q99", Type::Integer, "Simulated 99th percentile (rounds)", |r| r.tally.percentile(PERCENTILES[4]).into()),
    figure("sim_max", Type::Integer, "Longest simulated game (rounds)", |r| r.tally.percentile(100).into()),
    figure("sim_win", Type::List, "Share of games finished first", win_shares),
    figure("sim_unfinished", Type::Integer, "Unfinished games", |r| (r.tally.games() > 0).then_some(r.tally.unfinished).into()),
    figure("z", Type::Real, "Simulated minus exact mean (standard errors)", |r| z(r).into()),
];

fn root_games(record: &Record) -> f64 {
    (record.tally.games() as f64).sqrt()
}

fn win_shares(record: &Record) -> Cell {
    match record.tally.games() {
        0 => Cell::Null,
        games => {
            Cell::List(record.tally.wins.iter().map(|wins| *wins as f64 / games as f64).collect())
        }
    }
}

fn z(record: &Record) -> Option<f64> {
    let z = (record.tally.mean()? - record.exact.mean?) / (record.exact.sd? / root_games(record));
    z.is_finite().then_some(z)
}

pub fn summary_columns(vars: &[String], over: &[u64]) -> Vec<Column> {
    let param = |param: &Param| match param.spec().kind {
        Kind::Integer(..) => Column::new(param.name(), Type::Integer),
        Kind::Flag => Column::new(param.name(), Type::Flag),
        Kind::Word(_) | Kind::Die | Kind::Board => Column::new(param.name(), Type::Text),
    };
    let mut columns: Vec<Column> =
        ["job", "status", "note", "case_name"].map(|name| Column::new(name, Type::Text)).into();
    columns.extend(Param::ALL.iter().map(param));
    columns.extend(vars.iter().map(|name| Column::new(format!("var_{name}"), Type::Real)));
    columns.push(Column::new("redraws", Type::Integer));
    columns.extend(FIGURES.iter().map(|figure| Column::new(figure.name, figure.kind)));
    columns.extend(over.iter().flat_map(|rounds| {
        ["p", "sim"].map(|kind| Column::new(format!("{kind}_over_{rounds}"), Type::Real))
    }));
    columns
}

/// In the order of [`summary_columns`]. `outcome` is the record, or why the row is infeasible.
pub fn summary_row(
    point: &Point,
    job: JobId,
    redraws: Option<u32>,
    outcome: Result<&Record, &str>,
    over: &[u64],
) -> Vec<Cell> {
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
    let mut row: Vec<Cell> = Vec::with_capacity(
        5 + Param::ALL.len() + point.vars.len() + FIGURES.len() + 2 * over.len(),
    );
    row.extend([
        job.to_string().as_str().into(),
        status.into(),
        note.as_deref().into(),
        point.case_name.as_deref().into(),
    ]);
    row.extend(Param::ALL.iter().map(|param| Cell::from(point.settings.get(*param))));
    row.extend(point.vars.iter().map(|var| Cell::Real(*var)));
    row.push(redraws.map(u64::from).into());
    row.extend(FIGURES.iter().map(|figure| record.map_or(Cell::Null, figure.of)));
    for rounds in over {
        row.push(record.and_then(|record| record.p_over(*rounds)).into());
        // Nobody knows whether a game that was stopped sooner would have lasted this long.
        let is_known = |record: &&Record| {
            record.tally.unfinished == 0 || *rounds <= point.settings.count(Param::MaxRounds)
        };
        row.push(
            record.filter(is_known).and_then(|record| record.tally.share_over(*rounds)).into(),
        );
    }
    row
}
