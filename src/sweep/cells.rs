//! Adding seeds to each cell until its median is known well enough.
//!
//! When a cell looks at its median depends on nothing but its number of seeds, and what it sees
//! depends on nothing but its jobs. So any threads, shards or interruptions give the same rows, and
//! a tighter precision goes on where a looser one stopped.

use rayon::prelude::*;

use super::plan::{Cell, PlannedRow};
use super::prepared::PreparedSweep;
use crate::base::error::Result;
use crate::base::median::{median, median_interval};
use crate::experiment::point::AddedSeed;
use crate::job::record::Record;

/// Looking often would stop too many cells at a moment when their interval happens to be narrow.
/// Looks at 30 seeds and at every tenth more keep its coverage near 95%.
const FIRST_LOOK: u64 = 30;
const GROWTH_DIVISOR: u64 = 10;

/// What the stopping rule needs of a job.
#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    length: Option<f64>,
    pub is_unsolved: bool,
}

impl Verdict {
    pub fn of(record: &Record) -> Self {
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
            lengths: Vec::new(),
            tried: cell.seeds,
            is_simulated: false,
        }
    }

    fn take(&mut self, row: &PlannedRow, verdict: Option<Verdict>) {
        match verdict {
            Some(Verdict { length, is_unsolved }) => {
                if let Some(length) = length {
                    self.lengths.push(length);
                }
                self.is_simulated |= is_unsolved && row.added.is_none();
            }
            None if row.job.is_some() => self.state = CellState::Unfinished,
            None => {}
        }
    }

    fn look(&mut self, sweep: &PreparedSweep) {
        self.lengths.sort_by(f64::total_cmp);
        if self.state != CellState::Growing {
            return;
        }
        let precision = self.cell.precision;
        let mut jobs = self.cell.rows.iter().filter_map(|row| sweep.plan.rows[*row].job);
        let can_have_no_length =
            self.is_simulated && self.lengths.is_empty() && jobs.all(|job| !job.has_games);
        let is_precise = self.reach().is_some_and(|reach| reach <= precision.share);
        if can_have_no_length || (is_precise && self.tried >= FIRST_LOOK.min(precision.most)) {
            self.state = CellState::Settled;
        } else if self.tried >= precision.most {
            self.state = CellState::Exhausted;
        }
    }

    /// How far the farther end of the interval lies from the median, as a share of it. An interval
    /// that is infinite at both ends has nothing left to learn.
    pub fn reach(&self) -> Option<f64> {
        let ((low, high), middle) = (median_interval(&self.lengths)?, median(&self.lengths)?);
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
        let (count, precision) = (self.lengths.len() as f64, self.cell.precision);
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

    /// The rows of the seeds up to the next look. There are none once the cell has stopped.
    fn next_rows(&mut self, sweep: &PreparedSweep) -> Result<Vec<PlannedRow>> {
        let mut rows: Vec<PlannedRow> = Vec::new();
        if self.state != CellState::Growing {
            return Ok(rows);
        }
        let index = sweep.plan.rows[self.cell.rows[0]].point;
        let end = next_look(self.tried).min(self.cell.precision.most);
        for position in self.tried..end {
            sweep.options.stop.check()?;
            let added =
                Some(AddedSeed { position: position as u32, is_simulated: self.is_simulated });
            if let Some(point) = sweep.experiment.point(index, added)? {
                rows.push(PlannedRow::new(index, added, &point)?);
            }
        }
        self.tried = end;
        self.added.extend(&rows);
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
    let end_of = |cell: &GrownCell<'_>| cell.cell.rows[cell.cell.rows.len() - 1] + 1;
    cells.sort_by_key(end_of);
    let (mut rows, mut copied): (Vec<PlannedRow>, usize) = (Vec::new(), 0);
    for cell in cells {
        rows.extend(&sweep.plan.rows[copied..end_of(&cell)]);
        copied = end_of(&cell);
        rows.extend(cell.added);
    }
    rows.extend(&sweep.plan.rows[copied..]);
    rows
}
