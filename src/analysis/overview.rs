//! Runs every analysis of a study, and collects the results for the report.

use super::agreement::Agreement;
use super::cells::Cells;
use super::column::Row;
use super::differences::{self, Difference};
use super::findings::{self, CensoredGames, Finding};
use super::groups::Groups;
use super::law::requests::Laws;
use super::measure::{Measure, MissingCounts};
use super::study::Study;
use super::trend::Trend;
use super::variance::VarianceShares;
use crate::base::error::Result;
use crate::param::settings::Settings;

/// With at least this many factors, variance shares are more informative than a partial table.
const MANY_FACTORS: usize = 3;

pub struct Analysis<'a> {
    pub study: &'a Study,
    /// For each game of each folder, one of its rows and that row's settings.
    pub games: Vec<(Row, Settings)>,
    pub cells: Cells,
    pub laws: Laws,
    pub variance_shares: VarianceShares,
    pub trends: Vec<Trend>,
    /// The trends of a game file's outcome columns.
    pub outcome_trends: Vec<Trend>,
    pub findings: Vec<Finding>,
    /// Empty unless folders are compared.
    pub differences: Vec<Difference>,
    pub missing: MissingCounts,
    pub censored: Option<CensoredGames>,
    pub agreement: Agreement,
    /// Whether the seed changes any of the games, and not only its dice.
    pub is_random: bool,
}

impl<'a> Analysis<'a> {
    pub fn of(study: &'a Study) -> Result<Self> {
        Self::of_rows(study, &study.rows)
    }

    pub fn of_rows(study: &'a Study, rows: &[Row]) -> Result<Self> {
        let ((laws, findings, agreement), effects) = rayon::join(
            || {
                (
                    Laws::of(study, rows),
                    findings::general_findings(study, rows),
                    Agreement::of(study, rows),
                )
            },
            || -> Result<(VarianceShares, Vec<Trend>)> {
                let trends: Vec<Trend> = findings::trends(study, rows)?;
                Ok((VarianceShares::of(study, rows, &trends)?, trends))
            },
        );
        let (variance_shares, trends) = effects?;
        let parts = [study.data.experiment.clone(), study.game.clone()];
        let first_rows: Vec<Row> = Groups::new(&study.cell_rows, &parts).first_rows();
        Ok(Self {
            study,
            games: first_rows.iter().copied().zip(study.data.settings(&first_rows)?).collect(),
            cells: Cells::of(study, rows)?,
            laws: laws?,
            variance_shares,
            trends,
            outcome_trends: findings::outcome_trends(study, rows)?,
            findings: findings?,
            differences: if study.is_comparison() {
                differences::between_folders(study)?
            } else {
                Vec::new()
            },
            missing: Measure::mean(study)?.missing_counts(rows),
            censored: CensoredGames::of(study, rows)?,
            agreement: agreement?,
            is_random: study.any_depends_on_seed(rows)?,
        })
    }

    pub fn has_many_factors(&self) -> bool {
        !self.variance_shares.sources.is_empty() && self.study.model_factors().len() >= MANY_FACTORS
    }
}
