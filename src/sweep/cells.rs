//! Adding seeds to each cell until its median is known well enough, and games to a check cell that
//! has no exact answer.
//!
//! When a cell looks at its median depends on nothing but its number of seeds, and what it sees
//! depends on nothing but its jobs. So any threads, shards or interruptions give the same rows, and
//! a tighter precision goes on where a looser one stopped.

use std::borrow::Cow;

use rayon::prelude::*;

use super::plan::{Cell, PlannedJob, PlannedRow};
use super::prepared::PreparedSweep;
use crate::base::error::Result;
use crate::base::median::{median, sequential_median_interval};
use crate::experiment::point::Variant;
use crate::job::figures::STATES;
use crate::job::record::Record;

/// The interval is checked at 30 seeds and after every 10% more, which limits the bias from optional
/// stopping.
const FIRST_LOOK: u64 = 30;
const GROWTH_DIVISOR: u64 = 10;

/// What the stopping rule needs of a job.
#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    length: Option<f64>,
    pub is_unsolved: bool,
}

impl Verdict {
    /// An answer that an earlier sweep found with a higher `max_states` does not count, so that the
    /// seeds are those of a fresh folder.
    pub fn of(record: &Record, job: &PlannedJob) -> Self {
        let states = record.figure(STATES).and_then(|states| states.integer());
        if job.is_searched && states > Some(job.max_states.into()) {
            return Self { length: record.simulated_length(), is_unsolved: true };
        }
        Self { length: record.expected_length(), is_unsolved: record.is_unsolved() }
    }
}

/// Where the verdicts come from: the store alone, or the engines too.
pub trait Verdicts {
    /// A verdict for each row. It is `None` if the row is infeasible, or its job is not to be had.
    fn of(&mut self, rows: &[PlannedRow]) -> Result<Vec<Option<Verdict>>>;

    /// Says roughly how many more rows like each of these will be asked for later.
    fn expect(&mut self, _more: &[(PlannedRow, f64)]) {}
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellState {
    Growing,
    /// The median is known well enough, or no seed could make it so.
    Settled,
    /// It has tried `most` seeds.
    Exhausted,
    /// Some of its jobs are not stored.
    Unfinished,
}

pub struct GrownCell<'a> {
    pub cell: &'a Cell,
    pub state: CellState,
    pub added: Vec<PlannedRow>,
    /// For a check cell without an exact answer, its planned rows again, with their games.
    replayed: Vec<PlannedRow>,
    /// The added seeds that have proved to have no exact answer, and are yet to be played.
    unplayed: Vec<Variant>,
    /// The expected lengths so far, sorted at each look.
    lengths: Vec<f64>,
    tried: u64,
    /// Some of the grid's own rows have no exact answer, so the added ones are simulated too.
    is_simulated: bool,
}

/// Grows these cells together, a look at a time, so that those which share boards solve each once.
pub fn grow<'a>(
    sweep: &PreparedSweep,
    cells: impl Iterator<Item = &'a Cell>,
    verdicts: &mut dyn Verdicts,
) -> Result<Vec<GrownCell<'a>>> {
    let mut grown: Vec<GrownCell<'a>> = cells.map(GrownCell::new).collect();
    let mut rows: Vec<Vec<PlannedRow>> = Vec::new();
    for cell in &grown {
        rows.push(cell.cell.rows.iter().map(|row| sweep.plan.rows[*row]).collect());
    }
    loop {
        let mut found = verdicts.of(&rows.concat())?.into_iter();
        let mut expected: Vec<(PlannedRow, f64)> = Vec::new();
        for (cell, rows) in grown.iter_mut().zip(&rows) {
            if cell.state != CellState::Growing {
                continue;
            }
            for (row, verdict) in rows.iter().zip(found.by_ref()) {
                cell.take(row, verdict);
            }
            cell.look(sweep);
            if let (CellState::Growing, Some(row)) = (cell.state, rows.last()) {
                expected.push((*row, cell.seeds_in_all() - cell.tried as f64));
            }
        }
        if grown.iter().all(|cell| cell.state != CellState::Growing) {
            return Ok(grown);
        }
        verdicts.expect(&expected);
        rows = grown.par_iter_mut().map(|cell| cell.next_rows(sweep)).collect::<Result<_>>()?;
    }
}

impl<'a> GrownCell<'a> {
    fn new(cell: &'a Cell) -> Self {
        Self {
            cell,
            state: CellState::Growing,
            added: Vec::new(),
            replayed: Vec::new(),
            unplayed: Vec::new(),
            lengths: Vec::new(),
            tried: cell.seeds,
            is_simulated: false,
        }
    }

    fn take(&mut self, row: &PlannedRow, verdict: Option<Verdict>) {
        let is_added_unplayed = row.variant.added_seed.is_some() && row.variant.is_exact_only;
        match verdict {
            Some(verdict) if verdict.is_unsolved && is_added_unplayed => {
                self.unplayed.push(row.variant);
            }
            Some(Verdict { length, is_unsolved }) => {
                if let Some(length) = length {
                    self.lengths.push(length);
                }
                self.is_simulated |= is_unsolved && row.variant.added_seed.is_none();
            }
            None if row.job.is_some() => self.state = CellState::Unfinished,
            None => {}
        }
    }

    fn look(&mut self, sweep: &PreparedSweep) {
        self.lengths.sort_by(f64::total_cmp);
        let must_play = self.must_be_replayed(sweep) || !self.unplayed.is_empty();
        if self.state != CellState::Growing || must_play {
            return;
        }
        let Some(precision) = self.cell.precision else {
            self.state = CellState::Settled;
            return;
        };
        let planned = self.cell.rows.iter().map(|row| &sweep.plan.rows[*row]);
        let mut jobs = planned.chain(&self.replayed).filter_map(|row| row.job);
        let can_have_no_length =
            self.is_simulated && self.lengths.is_empty() && jobs.all(|job| !job.has_games);
        let is_precise = self.reach().is_some_and(|reach| reach <= precision.share);
        if can_have_no_length || (is_precise && self.tried >= FIRST_LOOK.min(precision.most)) {
            self.state = CellState::Settled;
        } else if self.tried >= precision.most {
            self.state = CellState::Exhausted;
        }
    }

    fn must_be_replayed(&self, sweep: &PreparedSweep) -> bool {
        let is_exact_only = sweep.plan.rows[self.cell.rows[0]].variant.is_exact_only;
        is_exact_only && self.is_simulated && self.replayed.is_empty()
    }

    /// How far the farther end of the interval lies from the median, as a share of it. An interval
    /// that is infinite at both ends has nothing left to learn.
    pub fn reach(&self) -> Option<f64> {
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

    /// How many seeds it is likely to have in the end. This is only for estimates.
    ///
    /// The interval reaches 0.98 / √seeds to each side in rank, and the values around the median
    /// tell how far that is in length.
    pub fn seeds_in_all(&self) -> f64 {
        let Some(precision) = self.cell.precision else { return self.tried as f64 };
        let count = self.lengths.len() as f64;
        let least = match self.state {
            CellState::Settled | CellState::Exhausted => return self.tried as f64,
            CellState::Growing => next_look(self.tried),
            CellState::Unfinished => self.tried,
        };
        let mut needed = f64::INFINITY;
        if count >= 6.0 {
            let window = (3.0 / count.sqrt()).min(0.25);
            let at = |rank: f64| self.lengths[(rank * count) as usize];
            let slope = (at(0.5 + window) / at(0.5 - window)).ln() / (2.0 * window);
            needed = (0.98 * slope / precision.share).powi(2);
        }
        needed.max(least as f64).min(precision.most.max(self.tried) as f64)
    }

    /// The rows that it needs before its next look. There are none once the cell has stopped.
    fn next_rows(&mut self, sweep: &PreparedSweep) -> Result<Vec<PlannedRow>> {
        let plan = |index: u32, variant: Variant| -> Result<Option<PlannedRow>> {
            sweep.options.stop.check()?;
            let point = sweep.experiment.point(index, variant)?;
            point.map(|point| PlannedRow::new(index, variant, &point)).transpose()
        };
        let mut rows: Vec<PlannedRow> = Vec::new();
        if self.state != CellState::Growing {
            return Ok(rows);
        }
        if self.must_be_replayed(sweep) {
            for row in &self.cell.rows {
                rows.extend(plan(sweep.plan.rows[*row].point, Variant::default())?);
            }
            self.lengths.clear();
            self.replayed.clone_from(&rows);
        } else if !self.unplayed.is_empty() {
            let unplayed = std::mem::take(&mut self.unplayed);
            let is_unplayed = |row: &&mut PlannedRow| {
                unplayed.iter().any(|variant| variant.added_seed == row.variant.added_seed)
            };
            let latest = self.added.iter_mut().rev().filter(is_unplayed).take(unplayed.len());
            for row in latest {
                let played = plan(row.point, Variant { is_exact_only: false, ..row.variant })?;
                *row = played.unwrap_or(*row);
                rows.extend(played);
            }
        } else if let Some(precision) = self.cell.precision {
            let (index, is_exact_only) =
                (sweep.plan.rows[self.cell.rows[0]].point, !self.is_simulated);
            let end = next_look(self.tried).min(precision.most);
            for position in self.tried..end {
                rows.extend(plan(
                    index,
                    Variant { added_seed: Some(position as u32), is_exact_only },
                )?);
            }
            self.tried = end;
            self.added.extend(&rows);
        }
        Ok(rows)
    }
}

fn next_look(tried: u64) -> u64 {
    let mut look = FIRST_LOOK;
    while look <= tried {
        look += look.div_ceil(GROWTH_DIVISOR);
    }
    look
}

/// All the rows in their order: a cell's added seeds follow its last row of the grid.
pub fn all_rows(sweep: &PreparedSweep, mut cells: Vec<GrownCell<'_>>) -> Vec<PlannedRow> {
    let mut planned = Cow::from(&sweep.plan.rows);
    for cell in &cells {
        for (position, row) in cell.cell.rows.iter().zip(&cell.replayed) {
            planned.to_mut()[*position] = *row;
        }
    }
    let end_of = |cell: &GrownCell<'_>| cell.cell.rows[cell.cell.rows.len() - 1] + 1;
    cells.sort_by_key(end_of);
    let (mut rows, mut copied): (Vec<PlannedRow>, usize) = (Vec::new(), 0);
    for cell in cells {
        rows.extend(&planned[copied..end_of(&cell)]);
        copied = end_of(&cell);
        rows.extend(cell.added);
    }
    rows.extend(&planned[copied..]);
    rows
}
