//! How many seeds a precision will add. A few boards of a cell show how widely they differ.

use std::collections::{BTreeMap, HashMap};

use super::Expense;
use super::trial::Trial;
use crate::base::error::{Kind, Result};
use crate::engine::share_out;
use crate::job::id::ChainId;
use crate::model::simulation::JobId;
use crate::store::jobs::Index;
use crate::sweep::cells::{self, Verdict, Verdicts};
use crate::sweep::plan::{Cell, GOLDEN_STEP, PlannedRow};
use crate::sweep::prepared::PreparedSweep;
use crate::sweep::schedule::Ledger;
use crate::sweep::shard::Shard;

/// The boards that are solved for a cell. The seeds that it needs then err by about a third.
const PILOT_BOARDS: usize = 60;

/// More would hardly sharpen the estimate.
const MOST_FAMILIES: usize = 100;

#[derive(Clone, Copy, Debug, Default)]
pub struct AddedSeeds {
    /// All that will be added, and those of them that are not stored.
    pub rows: f64,
    pub jobs: f64,
    pub expense: Expense,
    pub sampled_cells: usize,
}

/// Cells whose rows share their solutions, seed by seed.
type Family<'a> = Vec<&'a Cell>;

impl AddedSeeds {
    /// `row_seconds` is what a row takes besides its job.
    pub fn estimate(
        sweep: &PreparedSweep,
        index: &Index,
        shard: Shard,
        row_seconds: f64,
    ) -> Result<Option<Self>> {
        let families = families(sweep, shard);
        let tried = share_out(families.len().min(MOST_FAMILIES) as u64, Vec::new, |tried, at| {
            let family = &families[at as usize];
            match Self::of_family(sweep, index, family) {
                Ok(added) => tried.push((added, family.len())),
                Err(error) if error.kind() == Kind::Interrupted => {}
                Err(error) => return Err(error),
            }
            Ok(())
        })?
        .concat();
        let sampled_cells: usize = tried.iter().map(|(_, cells)| cells).sum();
        if sampled_cells == 0 {
            return Ok(None);
        }
        let mut cells: f64 = 0.0;
        for cell in families.iter().flatten() {
            // A sample of the grid has only some of a cell's rows, and only some of the cells.
            cells += match sweep.sample_scale() {
                1.0 => 1.0,
                points => points * cell.rows.len() as f64 / cell.seeds as f64,
            };
        }
        let (scale, threads) = (cells / sampled_cells as f64, rayon::current_num_threads() as f64);
        let mut all = Self { sampled_cells, ..Self::default() };
        for (added, _) in tried {
            all.rows += scale * added.rows;
            all.jobs += scale * added.jobs;
            all.expense.bytes += scale * added.expense.bytes;
            all.expense.seconds +=
                scale * (added.expense.seconds / threads + added.rows * row_seconds);
        }
        Ok(Some(all))
    }

    /// The seconds are on one thread.
    fn of_family(sweep: &PreparedSweep, index: &Index, family: &[&Cell]) -> Result<Self> {
        let mut pilot = Pilot::new(sweep, index);
        let (mut rows, mut most) = (0.0, 0.0_f64);
        for grown in cells::grow(sweep, family.iter().copied(), &mut pilot)? {
            let added = grown.seeds_in_all() - grown.cell.seeds as f64;
            rows += added;
            most = most.max(added);
        }
        let jobs = (rows - pilot.stored_added as f64).max(0.0);
        // A board's solution serves the whole family, until its last cell stops.
        let boards = f64::midpoint(most, rows / family.len() as f64) * jobs / rows.max(1.0);
        let expense = Expense {
            seconds: boards * pilot.spent.seconds / pilot.boards.max(1) as f64,
            bytes: jobs * pilot.spent.bytes / pilot.verdicts.len().max(1) as f64,
        };
        Ok(Self { rows, jobs, expense, sampled_cells: family.len() })
    }
}

/// In an order whose every start is spread over the grid.
fn families(sweep: &PreparedSweep, shard: Shard) -> Vec<Family<'_>> {
    let mut numbers: BTreeMap<Option<ChainId>, usize> = BTreeMap::new();
    let mut families: Vec<(usize, Family<'_>)> = Vec::new();
    for cell in shard.cells(&sweep.plan).filter(|cell| cell.precision.is_some()) {
        let chain = cell.rows.iter().find_map(|row| Some(sweep.plan.rows[*row].job?.chain));
        let number = *numbers.entry(chain).or_insert(families.len());
        if number == families.len() {
            families.push((number, Vec::new()));
        }
        families[number].1.push(cell);
    }
    let turn = |number: usize| (number as f64 * GOLDEN_STEP).fract();
    families.sort_by(|a, b| turn(a.0).total_cmp(&turn(b.0)));
    families.into_iter().map(|(_, family)| family).collect()
}

/// Gives the stored verdicts, and solves a few boards more. Then the cells are left unfinished.
struct Pilot<'a> {
    sweep: &'a PreparedSweep,
    ledger: Ledger<'a>,
    verdicts: HashMap<JobId, Verdict>,
    boards: usize,
    stored_added: usize,
    spent: Expense,
}

impl<'a> Pilot<'a> {
    fn new(sweep: &'a PreparedSweep, index: &'a Index) -> Self {
        let (verdicts, boards, stored_added, spent) = Default::default();
        Self { sweep, ledger: Ledger::new(sweep, index), verdicts, boards, stored_added, spent }
    }
}

impl Verdicts for Pilot<'_> {
    fn of(&mut self, rows: &[PlannedRow]) -> Result<Vec<Option<Verdict>>> {
        let mut tasks = self.ledger.unweighed_tasks(rows);
        tasks.sort_by_key(|task| task.job.chain);
        let batches = tasks.chunk_by(|a, b| a.job.chain == b.job.chain);
        for batch in batches.take(PILOT_BOARDS - self.boards) {
            // Only a job without an exact answer needs its games for a verdict.
            let mut trial = Trial::of(self.sweep, batch, false)?;
            if trial.verdicts.iter().any(|verdict| verdict.is_unsolved) {
                trial = Trial::of(self.sweep, batch, true)?;
            }
            self.sweep.options.stop.check()?;
            self.boards += 1;
            self.spent.seconds += trial.seconds;
            self.spent.bytes += trial.bytes;
            self.verdicts.extend(batch.iter().map(|task| task.job.id).zip(trial.verdicts));
        }
        let mut verdicts = self.ledger.of(rows)?;
        for (row, verdict) in rows.iter().zip(&mut verdicts) {
            self.stored_added += usize::from(row.variant.added_seed.is_some() && verdict.is_some());
            *verdict = verdict.or_else(|| self.verdicts.get(&row.job?.id).copied());
        }
        Ok(verdicts)
    }
}
