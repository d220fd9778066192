//! Writes a sweep's summary, lengths, scores and side tables, and stages them as one set.

use super::atomic::StagedFile;
use super::layout::{
    CHECK_SUMMARY, EXPERIMENT_KEY, GAMES_KEY, GRID_KEY, GridShape, LENGTHS, SCORES, SUMMARY,
    side_table_file, version_metadata,
};
use super::parquet::Writer;
use crate::base::datum::{ColumnDef, Datum, DatumType};
use crate::base::error::{IoContext, Result};
use crate::games;
use crate::job::record::LengthRow;
use crate::job::scores::ScoreRow;
use crate::param::catalog::Catalog;

/// The table rows for one grid point. Only a job's first point has its lengths, scores and side rows.
#[derive(Default)]
pub struct RowValues {
    /// The summary row, whose first value is the job's hash.
    pub summary: Vec<Datum>,
    /// Whether the row is at a check value, and so belongs in the check summary.
    pub is_check: bool,
    pub lengths: Vec<LengthRow>,
    pub scores: Vec<ScoreRow>,
    /// With `lengths = "all"`, the total probability of the lengths omitted from `lengths`.
    pub p_unlisted: Option<f64>,
    /// For each side table, its values in row-major order.
    pub side: Vec<Vec<Datum>>,
}

pub struct TableWriters {
    summary: Writer,
    checks: Option<Writer>,
    lengths: Writer,
    scores: Option<Writer>,
    side: Vec<Writer>,
}

impl TableWriters {
    /// `experiment` is the text of the frozen experiment.
    pub fn new(
        folder: &std::path::Path,
        columns: Vec<ColumnDef>,
        experiment: String,
        catalog: &Catalog,
        shape: &GridShape,
    ) -> Result<Self> {
        let mut metadata = version_metadata();
        metadata.push((EXPERIMENT_KEY.into(), experiment));
        metadata
            .push((GRID_KEY.into(), serde_json::to_string(shape).io_context("write in", folder)?));
        let by_job = |file: &str, extra_columns: &[(&str, DatumType)]| {
            let mut columns = vec![ColumnDef::new("job", DatumType::Text)];
            columns.extend(extra_columns.iter().map(|(name, kind)| ColumnDef::new(*name, *kind)));
            Writer::new(&folder.join(file), columns, &metadata)
        };
        let mut side: Vec<Writer> = Vec::new();
        for table in games::side_tables() {
            side.push(by_job(&side_table_file(table), table.columns)?);
        }
        let mut with_games = metadata.clone();
        if !catalog.game_files.is_empty() {
            let texts = games::game_file_texts(catalog);
            with_games.push((
                GAMES_KEY.into(),
                serde_json::to_string(&texts).io_context("write in", folder)?,
            ));
        }
        let (integer, real) = (DatumType::Integer, DatumType::Real);
        let checks = (!shape.checked.is_empty())
            .then(|| Writer::new(&folder.join(CHECK_SUMMARY), columns.clone(), &metadata));
        let scores = games::any_has_score(catalog)
            .then(|| by_job(SCORES, &[("score", real), ("p", real), ("count", integer)]));
        Ok(Self {
            scores: scores.transpose()?,
            checks: checks.transpose()?,
            summary: Writer::new(&folder.join(SUMMARY), columns, &with_games)?,
            lengths: by_job(LENGTHS, &[("rounds", integer), ("count", integer), ("p", real)])?,
            side,
        })
    }

    /// Appends rows, writing the summary in parallel with the other tables.
    pub fn push(&mut self, rows: Vec<RowValues>) -> Result<()> {
        let Self { summary, checks, lengths, scores, side } = self;
        let (summary, others) = rayon::join(
            || {
                rows.iter().try_for_each(|row| match checks {
                    Some(checks) if row.is_check => checks.push(&row.summary),
                    _ => summary.push(&row.summary),
                })
            },
            || rows.iter().try_for_each(|row| push_details(row, lengths, scores, side)),
        );
        summary.and(others)
    }

    pub fn finish(self) -> Result<Vec<StagedFile>> {
        let others =
            self.side.into_iter().chain([self.lengths]).chain(self.scores).chain(self.checks);
        let (summary, others) = rayon::join(
            || self.summary.finish(),
            || others.map(Writer::finish).collect::<Result<Vec<StagedFile>>>(),
        );
        let mut files = others?;
        files.push(summary?);
        Ok(files)
    }
}

fn push_details(
    rows: &RowValues,
    lengths: &mut Writer,
    scores: &mut Option<Writer>,
    side: &mut [Writer],
) -> Result<()> {
    let job = &rows.summary[0];
    for LengthRow { rounds, games, probability } in rows.lengths.iter().copied() {
        lengths.push([job, &rounds.into(), &games.into(), &probability.into()])?;
    }
    if let Some(scores) = scores {
        for ScoreRow { score, probability, games } in rows.scores.iter().copied() {
            scores.push([job, &score.into(), &probability.into(), &games.into()])?;
        }
    }
    for ((table, writer), data) in games::side_tables().zip(side).zip(&rows.side) {
        for row in data.chunks(table.columns.len()) {
            writer.push([job].into_iter().chain(row))?;
        }
    }
    Ok(())
}
