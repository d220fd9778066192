//! Sequential sampling: adds seeds to each cell until its median is precise enough, and simulates
//! check cells that have no exact answer. The stopping rule depends only on a cell's seed count and
//! its jobs. So the rows are the same for any threads, shards or interruptions, and a tighter
//! precision continues where a looser one stopped.

use rayon::prelude::*;

use super::plan::{AdaptiveCell, PlannedJob, PlannedRow, TableRow};
use super::prepared::PreparedSweep;
use crate::base::error::Result;
use crate::experiment::point::PointVariant;
use crate::job::record::Record;
use crate::sweep::median::{median, sequential_median_interval};

/// The interval is checked at 30 seeds and after every 10% more, which limits the bias from
/// optional stopping.
const FIRST_CHECK_SEEDS: u64 = 30;
const GROWTH_DIVISOR: u64 = 10;

/// What the stopping rule needs to know about a job.
#[derive(Clone, Copy, Debug)]
pub struct JobSummary {
    /// NaN if there is none, which keeps the summary of each of millions of jobs small.
    length: f64,
    pub is_unsolved: bool,
}

impl JobSummary {
    /// Ignores an exact answer that an earlier sweep found with a higher `max_states`, so that the
    /// same seeds are added as in a fresh folder.
    pub fn new(record: &Record, job: &PlannedJob) -> Self {
        let states = record.state_count();
        let is_over_budget = job.needs_exploration && states > Some(job.max_states.into());
        let length =
            if is_over_budget { record.simulated_length() } else { record.expected_length() };
        Self {
            length: length.unwrap_or(f64::NAN),
            is_unsolved: is_over_budget || record.is_unsolved(),
        }
    }
}

/// Supplies job summaries, either from the store alone or by computing the missing jobs.
pub trait SummarySource {
    /// A summary for each row. It is `None` if the row is infeasible or its job is unavailable.
    fn summaries(&mut self, rows: &[PlannedRow]) -> Result<Vec<Option<JobSummary>>>;

    /// Announces roughly how many more rows like each given row will be requested later.
    fn announce_upcoming(&mut self, _upcoming: &[(PlannedRow, f64)]) {}
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellState {
    Growing,
    /// The median is precise enough, or more seeds cannot help.
    Converged,
    /// The cell has reached its maximum number of seeds, `most`.
    Exhausted,
    /// Some of the cell's jobs are not stored.
    Unfinished,
}

pub struct SampledCell<'a> {
    pub cell: &'a AdaptiveCell,
    pub state: CellState,
    added: Vec<TableRow>,
    /// For a check cell without an exact answer, its planned rows with simulation enabled.
    replayed: Vec<PlannedRow>,
    /// The added seeds that turned out to have no exact answer, and have yet to be simulated.
    unplayed: Vec<PointVariant>,
    /// The expected lengths so far, sorted whenever the stopping rule is checked.
    lengths: Vec<f64>,
    seed_count: u64,
    /// Whether some grid row has no exact answer, in which case the added rows are simulated too.
    is_simulated: bool,
}

/// Adds seeds to all the cells in lockstep, so that a board shared by several is solved once.
pub fn add_seeds<'a>(
    sweep: &PreparedSweep,
    cells: impl Iterator<Item = &'a AdaptiveCell>,
    source: &mut dyn SummarySource,
) -> Result<Vec<SampledCell<'a>>> {
    let mut sampled: Vec<SampledCell<'a>> = cells.map(SampledCell::new).collect();
    let mut rows: Vec<Vec<PlannedRow>> = Vec::new();
    for cell in &sampled {
        rows.push(cell.cell.rows.iter().map(|row| sweep.plan.rows[*row]).collect());
    }
    loop {
        let mut found = source.summaries(&rows.concat())?.into_iter();
        let mut expected: Vec<(PlannedRow, f64)> = Vec::new();
        for (cell, rows) in sampled.iter_mut().zip(&rows) {
            if cell.state != CellState::Growing {
                continue;
            }
            for (row, summary) in rows.iter().zip(found.by_ref()) {
                cell.observe(row, summary);
            }
            cell.check_stopping_rule(sweep);
            if let (CellState::Growing, Some(row)) = (cell.state, rows.last()) {
                expected.push((*row, cell.predicted_seeds() - cell.seed_count as f64));
            }
        }
        if sampled.iter().all(|cell| cell.state != CellState::Growing) {
            return Ok(sampled);
        }
        source.announce_upcoming(&expected);
        rows = sampled.par_iter_mut().map(|cell| cell.next_rows(sweep)).collect::<Result<_>>()?;
    }
}

impl<'a> SampledCell<'a> {
    fn new(cell: &'a AdaptiveCell) -> Self {
        Self {
            cell,
            state: CellState::Growing,
            added: Vec::new(),
            replayed: Vec::new(),
            unplayed: Vec::new(),
            lengths: Vec::new(),
            seed_count: cell.seeds,
            is_simulated: false,
        }
    }

    fn observe(&mut self, row: &PlannedRow, summary: Option<JobSummary>) {
        let is_added_unplayed = row.variant.added_seed.is_some() && row.variant.is_exact_only;
        match summary {
            Some(summary) if summary.is_unsolved && is_added_unplayed => {
                self.unplayed.push(row.variant);
            }
            Some(JobSummary { length, is_unsolved }) => {
                if !length.is_nan() {
                    self.lengths.push(length);
                }
                self.is_simulated |= is_unsolved && row.variant.added_seed.is_none();
            }
            None if row.job.is_some() => self.state = CellState::Unfinished,
            None => {}
        }
    }

    fn check_stopping_rule(&mut self, sweep: &PreparedSweep) {
        self.lengths.sort_by(f64::total_cmp);
        let must_play = self.needs_simulation(sweep) || !self.unplayed.is_empty();
        if self.state != CellState::Growing || must_play {
            return;
        }
        let Some(precision) = self.cell.precision else {
            self.state = CellState::Converged;
            return;
        };
        let planned = self.cell.rows.iter().map(|row| &sweep.plan.rows[*row]);
        let mut jobs = planned.chain(&self.replayed).filter_map(|row| row.job);
        let can_have_no_length =
            self.is_simulated && self.lengths.is_empty() && jobs.all(|job| !job.has_games);
        let is_precise = self
            .relative_half_width()
            .is_some_and(|relative_half_width| relative_half_width <= precision.relative_error);
        if can_have_no_length
            || (is_precise && self.seed_count >= FIRST_CHECK_SEEDS.min(precision.max_seeds))
        {
            self.state = CellState::Converged;
        } else if self.seed_count >= precision.max_seeds {
            self.state = CellState::Exhausted;
        }
    }

    fn needs_simulation(&self, sweep: &PreparedSweep) -> bool {
        let is_exact_only = sweep.plan.rows[self.cell.rows[0]].variant.is_exact_only;
        is_exact_only && self.is_simulated && self.replayed.is_empty()
    }

    /// The larger half-width of the interval, relative to the median. It is 0 if both ends are
    /// infinite, since more seeds cannot help.
    pub fn relative_half_width(&self) -> Option<f64> {
        let ((low, high), middle) =
            (sequential_median_interval(&self.lengths)?, median(&self.lengths)?);
        Some(if low == high {
            0.0
        } else if high.is_infinite() {
            f64::INFINITY
        } else {
            (middle - low).max(high - middle) / middle
        })
    }

    /// The predicted final number of seeds, used only for estimates.
    ///
    /// With n seeds, the interval spans the quantiles ½ ± 1.96 / (2√n). If s is the slope of the
    /// log length against the quantile near the median, a relative error ε needs n = (0.98 s / ε)².
    pub fn predicted_seeds(&self) -> f64 {
        let Some(precision) = self.cell.precision else { return self.seed_count as f64 };
        let count = self.lengths.len() as f64;
        let min_seeds = match self.state {
            CellState::Converged | CellState::Exhausted => return self.seed_count as f64,
            CellState::Growing => next_check(self.seed_count),
            CellState::Unfinished => self.seed_count,
        };
        let mut needed = f64::INFINITY;
        if count >= 6.0 {
            let window = (3.0 / count.sqrt()).min(0.25);
            let at = |rank: f64| self.lengths[(rank * count) as usize];
            let slope = (at(0.5 + window) / at(0.5 - window)).ln() / (2.0 * window);
            needed = (0.98 * slope / precision.relative_error).powi(2);
        }
        needed.max(min_seeds as f64).min(precision.max_seeds.max(self.seed_count) as f64)
    }

    /// The rows to compute before the next check. Empty once the cell has stopped.
    fn next_rows(&mut self, sweep: &PreparedSweep) -> Result<Vec<PlannedRow>> {
        let plan = |index: u32, variant: PointVariant| -> Result<Option<PlannedRow>> {
            sweep.options.cancel.check()?;
            let point = sweep.experiment.point(index, variant)?;
            point.map(|point| PlannedRow::new(index, variant, &point)).transpose()
        };
        let mut rows: Vec<PlannedRow> = Vec::new();
        if self.state != CellState::Growing {
            return Ok(rows);
        }
        if self.needs_simulation(sweep) {
            for row in &self.cell.rows {
                rows.extend(plan(sweep.plan.rows[*row].point, PointVariant::default())?);
            }
            self.lengths.clear();
            self.replayed.clone_from(&rows);
        } else if !self.unplayed.is_empty() {
            let unplayed = std::mem::take(&mut self.unplayed);
            let is_unplayed = |row: &&mut TableRow| {
                unplayed.iter().any(|variant| variant.added_seed == row.variant.added_seed)
            };
            let latest = self.added.iter_mut().rev().filter(is_unplayed).take(unplayed.len());
            for row in latest {
                let played = plan(row.point, PointVariant { is_exact_only: false, ..row.variant })?;
                *row = played.map_or(*row, |played| played.for_table());
                rows.extend(played);
            }
        } else if let Some(precision) = self.cell.precision {
            let (index, is_exact_only) =
                (sweep.plan.rows[self.cell.rows[0]].point, !self.is_simulated);
            let end = next_check(self.seed_count).min(precision.max_seeds);
            for position in self.seed_count..end {
                rows.extend(plan(
                    index,
                    PointVariant { added_seed: Some(position as u32), is_exact_only },
                )?);
            }
            self.seed_count = end;
            self.added.reserve_exact(rows.len());
            self.added.extend(rows.iter().map(PlannedRow::for_table));
        }
        Ok(rows)
    }
}

fn next_check(seed_count: u64) -> u64 {
    let mut seeds = FIRST_CHECK_SEEDS;
    while seeds <= seed_count {
        seeds += seeds.div_ceil(GROWTH_DIVISOR);
    }
    seeds
}

/// All the rows in output order: a cell's added seeds follow its last grid row.
pub fn all_rows(sweep: &PreparedSweep, mut cells: Vec<SampledCell<'_>>) -> Vec<TableRow> {
    let mut planned: Vec<TableRow> = sweep.plan.rows.iter().map(PlannedRow::for_table).collect();
    for cell in &cells {
        for (position, row) in cell.cell.rows.iter().zip(&cell.replayed) {
            planned[*position] = row.for_table();
        }
    }
    let end_index = |cell: &SampledCell<'_>| cell.cell.rows[cell.cell.rows.len() - 1] + 1;
    cells.sort_by_key(end_index);
    let added: usize = cells.iter().map(|cell| cell.added.len()).sum();
    let (mut rows, mut copied) = (Vec::with_capacity(planned.len() + added), 0);
    for cell in cells {
        rows.extend(&planned[copied..end_index(&cell)]);
        copied = end_index(&cell);
        rows.extend(cell.added);
    }
    rows.extend(&planned[copied..]);
    rows
}
