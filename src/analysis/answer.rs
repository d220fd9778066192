//! All that follows from a study's rows.

use super::cells::Cells;
use super::check::Check;
use super::column::Row;
use super::differences::{self, Difference};
use super::effects::{self, FactorEffect};
use super::findings::{self, Finding, Stopped};
use super::groups::Groups;
use super::growth::Growth;
use super::measure::{Gaps, Measure};
use super::study::Study;
use super::trend::Trend;
use crate::base::error::Result;
use crate::games;

/// From this many factors on, their shares say more than a table of some of the cells.
const MANY_FACTORS: usize = 3;

pub struct Analysis<'a> {
    pub study: &'a Study,
    /// For each game of each folder, one of its rows and the game's title.
    pub games: Vec<(Row, String)>,
    pub cells: Cells,
    pub growth: Option<Growth>,
    pub effects: Vec<FactorEffect>,
    pub trends: Vec<Trend>,
    /// Those of a game file's own figures.
    pub outcome_trends: Vec<Trend>,
    pub findings: Vec<Finding>,
    /// Empty unless folders are compared.
    pub differences: Vec<Difference>,
    pub gaps: Gaps,
    pub stopped: Option<Stopped>,
    pub check: Check,
}

impl<'a> Analysis<'a> {
    pub fn of(study: &'a Study) -> Result<Self> {
        Self::within(study, &study.rows)
    }

    /// The analysis of some of the rows.
    pub fn within(study: &'a Study, rows: &[Row]) -> Result<Self> {
        let mean = Measure::mean(study)?;
        let ((growth, effects), (trends, findings, check)) = rayon::join(
            || (Growth::of(study, rows), effects::of(study, rows)),
            || {
                (
                    findings::trends(&mean, rows),
                    findings::facts(&mean, rows),
                    Check::of(study, rows),
                )
            },
        );
        let parts = [study.data.experiment.clone(), study.game.clone()];
        let firsts: Vec<Row> = Groups::new(&study.cell_rows, &parts).firsts();
        let titles =
            study.data.settings(&firsts)?.into_iter().map(|it| games::of(&it).title().to_owned());
        Ok(Self {
            study,
            games: firsts.iter().copied().zip(titles).collect(),
            cells: Cells::of(study, rows)?,
            growth: growth?,
            // Between folders, a share would only reflect how their grids differ.
            effects: if study.is_comparison() { Vec::new() } else { effects? },
            trends,
            outcome_trends: findings::outcome_trends(study, rows)?,
            findings: findings?,
            differences: if study.is_comparison() { differences::of(study)? } else { Vec::new() },
            gaps: mean.gaps(rows),
            stopped: Stopped::of(study, rows)?,
            check: check?,
        })
    }

    pub fn has_many_factors(&self) -> bool {
        !self.effects.is_empty() && self.study.causes().len() >= MANY_FACTORS
    }
}
