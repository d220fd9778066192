//! Predicts how many seeds a precision will add, from a pilot sample of each cell's boards.

use std::collections::{BTreeMap, HashMap};

use super::ResourceUsage;
use super::trial::Trial;
use crate::base::error::{Kind, Result};
use crate::engine::parallel_fold;
use crate::job::id::ChainId;
use crate::model::simulation::JobId;
use crate::store::jobs::JobIndex;
use crate::sweep::plan::{AdaptiveCell, GOLDEN_RATIO_CONJUGATE, PlannedRow};
use crate::sweep::precision::{self, JobSummary, SummarySource};
use crate::sweep::prepared::PreparedSweep;
use crate::sweep::schedule::JobTracker;
use crate::sweep::shard::Shard;

/// The pilot sample size per cell. The predicted seed count then has an error of about a third.
const PILOT_BOARDS: usize = 60;

/// More groups would hardly improve the estimate.
const MAX_CELL_GROUPS: usize = 100;

#[derive(Clone, Copy, Debug, Default)]
pub struct AddedSeedsEstimate {
    /// `rows` counts all the rows to be added, and `jobs` those that are not stored.
    pub rows: f64,
    pub jobs: f64,
    pub usage: ResourceUsage,
    pub sampled_cells: usize,
}

/// Cells whose rows share their solutions, seed by seed.
type CellGroup<'a> = Vec<&'a AdaptiveCell>;

impl AddedSeedsEstimate {
    /// `row_seconds` is the overhead per row, excluding its job.
    pub fn estimate(
        sweep: &PreparedSweep,
        index: &JobIndex,
        shard: Shard,
        row_seconds: f64,
    ) -> Result<Option<Self>> {
        let cell_groups = cell_groups(sweep, shard);
        let sampled = parallel_fold(
            cell_groups.len().min(MAX_CELL_GROUPS) as u64,
            Vec::new,
            |sampled, at| {
                let group = &cell_groups[at as usize];
                match Self::estimate_group(sweep, index, group) {
                    Ok(added) => sampled.push((added, group.len())),
                    Err(error) if error.kind() == Kind::Interrupted => {}
                    Err(error) => return Err(error),
                }
                Ok(())
            },
        )?
        .concat();
        let sampled_cells: usize = sampled.iter().map(|(_, cells)| cells).sum();
        if sampled_cells == 0 {
            return Ok(None);
        }
        let mut cells: f64 = 0.0;
        for cell in cell_groups.iter().flatten() {
            // A sample of the grid has only some of a cell's rows, and only some of the cells.
            cells += match sweep.sample_scale() {
                1.0 => 1.0,
                points => points * cell.rows.len() as f64 / cell.seeds as f64,
            };
        }
        let (scale, threads) = (cells / sampled_cells as f64, rayon::current_num_threads() as f64);
        let mut all = Self { sampled_cells, ..Self::default() };
        for (added, _) in sampled {
            all.rows += scale * added.rows;
            all.jobs += scale * added.jobs;
            all.usage.bytes += scale * added.usage.bytes;
            all.usage.seconds += scale * (added.usage.seconds / threads + added.rows * row_seconds);
        }
        Ok(Some(all))
    }

    /// The estimated time is for one thread.
    fn estimate_group(
        sweep: &PreparedSweep,
        index: &JobIndex,
        group: &[&AdaptiveCell],
    ) -> Result<Self> {
        let mut pilot = PilotSource::new(sweep, index);
        let (mut rows, mut max_added) = (0.0, 0.0_f64);
        for grown in precision::add_seeds(sweep, group.iter().copied(), &mut pilot)? {
            let added = grown.predicted_seeds() - grown.cell.seeds as f64;
            rows += added;
            max_added = max_added.max(added);
        }
        let jobs = (rows - pilot.stored_added as f64).max(0.0);
        // A board's solution is shared by the whole group, until its last cell stops.
        let boards = f64::midpoint(max_added, rows / group.len() as f64) * jobs / rows.max(1.0);
        let usage = ResourceUsage {
            seconds: boards * pilot.usage.seconds / pilot.boards.max(1) as f64,
            bytes: jobs * pilot.usage.bytes / pilot.summaries.len().max(1) as f64,
        };
        Ok(Self { rows, jobs, usage, sampled_cells: group.len() })
    }
}

/// The shard's cell groups, ordered so that every prefix is spread evenly over the grid.
fn cell_groups(sweep: &PreparedSweep, shard: Shard) -> Vec<CellGroup<'_>> {
    let mut numbers: BTreeMap<Option<ChainId>, usize> = BTreeMap::new();
    let mut cell_groups: Vec<(usize, CellGroup<'_>)> = Vec::new();
    for cell in shard.cells(&sweep.plan).filter(|cell| cell.precision.is_some()) {
        let chain = cell.rows.iter().find_map(|row| Some(sweep.plan.rows[*row].job?.chain));
        let number = *numbers.entry(chain).or_insert(cell_groups.len());
        if number == cell_groups.len() {
            cell_groups.push((number, Vec::new()));
        }
        cell_groups[number].1.push(cell);
    }
    let sort_key = |number: usize| (number as f64 * GOLDEN_RATIO_CONJUGATE).fract();
    cell_groups.sort_by(|a, b| sort_key(a.0).total_cmp(&sort_key(b.0)));
    cell_groups.into_iter().map(|(_, group)| group).collect()
}

/// Supplies the stored summaries and solves up to [`PILOT_BOARDS`] more boards. After that, the
/// cells are left unfinished.
struct PilotSource<'a> {
    sweep: &'a PreparedSweep,
    tracker: JobTracker<'a>,
    summaries: HashMap<JobId, JobSummary>,
    boards: usize,
    stored_added: usize,
    usage: ResourceUsage,
}

impl<'a> PilotSource<'a> {
    fn new(sweep: &'a PreparedSweep, index: &'a JobIndex) -> Self {
        let (summaries, boards, stored_added, usage) = Default::default();
        Self {
            sweep,
            tracker: JobTracker::new(sweep, index),
            summaries,
            boards,
            stored_added,
            usage,
        }
    }
}

impl SummarySource for PilotSource<'_> {
    fn summaries(&mut self, rows: &[PlannedRow]) -> Result<Vec<Option<JobSummary>>> {
        let mut tasks = self.tracker.pending_tasks(rows);
        tasks.sort_by_key(|task| task.job.chain);
        let batches = tasks.chunk_by(|a, b| a.job.chain == b.job.chain);
        for batch in batches.take(PILOT_BOARDS - self.boards) {
            // Only a job without an exact answer must be simulated for its summary.
            let mut trial = Trial::measure(self.sweep, batch, false)?;
            if trial.summaries.iter().any(|summary| summary.is_unsolved) {
                trial = Trial::measure(self.sweep, batch, true)?;
            }
            self.sweep.options.cancel.check()?;
            self.boards += 1;
            self.usage.seconds += trial.seconds;
            self.usage.bytes += trial.bytes;
            self.summaries.extend(batch.iter().map(|task| task.job.id).zip(trial.summaries));
        }
        let mut summaries = self.tracker.summaries(rows)?;
        for (row, summary) in rows.iter().zip(&mut summaries) {
            self.stored_added += usize::from(row.variant.added_seed.is_some() && summary.is_some());
            *summary = summary.or_else(|| self.summaries.get(&row.job?.id).copied());
        }
        Ok(summaries)
    }
}
