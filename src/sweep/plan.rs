//! The rows of a sweep, and which job each needs. A row is little more than an index and a hash:
//! its values are worked out again whenever they are needed.

use std::collections::{BTreeMap, HashMap, HashSet};

use rayon::prelude::*;

use crate::base::error::{Error, Kind, Result};
use crate::base::number::gcd;
use crate::base::progress::Progress;
use crate::base::stop::Stop;
use crate::base::words::counted;
use crate::engine::share_out;
use crate::experiment::Experiment;
use crate::experiment::point::{Point, Variant};
use crate::experiment::precision::Precision;
use crate::job::Job;
use crate::job::id::{self, ChainId};
use crate::model::simulation::{JobId, Method, Seating};

const POINTS_AT_ONCE: u32 = 1 << 14;

/// A sample of a grid has at most this many points.
const MOST_SAMPLED: u32 = 100_000;

/// The steps of a sequence that stays evenly spread over 0..1, however early it is cut off.
pub const GOLDEN_STEP: f64 = 0.618_033_988_749_895;

/// What the scheduler needs to know of a job that can be computed.
#[derive(Clone, Copy, Debug)]
pub struct PlannedJob {
    pub id: JobId,
    pub chain: ChainId,
    pub seating: Seating,
    pub states: u32,
    pub max_states: u32,
    pub is_searched: bool,
    pub has_games: bool,
    /// Those that are played in blocks, which `crowd`'s are not.
    pub rolled_games: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct PlannedRow {
    /// The index of its point; for an added seed, of a point of its cell.
    pub point: u32,
    pub variant: Variant,
    /// `None` if the row is infeasible.
    pub job: Option<PlannedJob>,
}

/// Rows that differ only in their seed, and whose answers decide what else is computed: more seeds
/// for a precision, or games for a check value that has no exact answer.
pub struct Cell {
    /// Indices into [`Plan::rows`], ascending.
    pub rows: Vec<usize>,
    /// How many seeds the grid gives it.
    pub seeds: u64,
    /// `None` if it gets no more seeds.
    pub precision: Option<Precision>,
    /// Cells that draw the same boards have the same number. They are numbered from 0.
    pub boards: usize,
}

#[derive(Default)]
pub struct Plan {
    /// In grid order, and then those at check values.
    pub rows: Vec<PlannedRow>,
    /// Only those at check values, and those that have a precision and whose answer the seed can change.
    pub cells: Vec<Cell>,
    /// How many points `where` dropped.
    pub filtered: usize,
    pub warnings: Vec<String>,
    /// Fewer than the grid's points in the plan of a sample, which only a dry run has.
    pub examined: u32,
}

struct Examined {
    row: PlannedRow,
    fingerprint: u128,
    game: String,
    /// For a row that belongs to a [`Cell`], a hash of what its boards depend on but for the seed.
    boards: Option<u64>,
}

impl Plan {
    pub fn new(experiment: &Experiment, stop: &Stop, progress: &Progress) -> Result<Self> {
        progress.work.set(experiment.points.into());
        let examine_from = |first: u32| -> Vec<Result<Option<Examined>>> {
            let points = first..experiment.points.min(first + POINTS_AT_ONCE);
            let examined = points.into_par_iter().map(|point| {
                let examined = stop.check().and_then(|()| examine(experiment, point));
                progress.work_done.add(1.0);
                examined
            });
            examined.collect()
        };
        let firsts = (0..experiment.points).step_by(POINTS_AT_ONCE as usize);
        Self::of(experiment, firsts.flat_map(examine_from))
    }

    /// Of as many points as can be examined before the stop, spread over the whole grid.
    pub fn sampled(experiment: &Experiment, stop: &Stop) -> Result<Self> {
        let points = u64::from(experiment.points);
        let mut stride = (points as f64 * GOLDEN_STEP) as u64;
        while gcd(stride, points) != 1 {
            stride += 1;
        }
        let sample = share_out(points.min(MOST_SAMPLED.into()), Vec::new, |sample, step| {
            if step == 0 || stop.check().is_ok() {
                let point = (step * stride % points) as u32;
                sample.push((point, examine(experiment, point)));
            }
            Ok(())
        })?;
        let mut sample: Vec<_> = sample.into_iter().flatten().collect();
        sample.sort_unstable_by_key(|(point, _)| *point);
        Self::of(experiment, sample.into_iter().map(|(_, examined)| examined))
    }

    /// The points come in order, so that any number of threads reports one fault.
    fn of(
        experiment: &Experiment,
        points: impl Iterator<Item = Result<Option<Examined>>>,
    ) -> Result<Self> {
        let mut plan = Self::default();
        let mut fingerprints: HashSet<u128> = HashSet::new();
        let mut games: Vec<String> = Vec::new();
        let mut cells = CellCollector::default();
        let mut repeats: usize = 0;
        for examined in points {
            plan.examined += 1;
            let Some(Examined { row, fingerprint, game, boards }) = examined? else {
                plan.filtered += 1;
                continue;
            };
            if !fingerprints.insert(fingerprint) {
                // Check rows play no games, so a swept `games` repeats them.
                repeats += usize::from(!experiment.is_check(row.point));
                continue;
            }
            if !games.contains(&game) {
                games.push(game);
            }
            cells.add(experiment, &row, plan.rows.len(), boards);
            plan.rows.push(row);
        }
        if plan.examined == experiment.points {
            experiment.check_params_belong_to(&games)?;
        }
        plan.share_budgets();
        plan.cells = cells.finish(experiment, &plan.rows);
        plan.warnings = experiment.all_warnings();
        if repeats > 0 {
            let rows = counted(repeats, "row");
            plan.warnings.push(format!("dropped {rows} that would repeat an earlier one"));
        }
        Ok(plan)
    }

    /// Rows that differ only in `max_states` are one job, which gets the highest of their budgets.
    fn share_budgets(&mut self) {
        let jobs = || self.rows.iter().filter_map(|row| row.job);
        let least = jobs().map(|job| job.max_states).min().unwrap_or(0);
        let mut raised: HashMap<JobId, u32> = HashMap::new();
        for job in jobs().filter(|job| job.max_states > least) {
            let budget = raised.entry(job.id).or_default();
            *budget = job.max_states.max(*budget);
        }
        for job in self.rows.iter_mut().filter_map(|row| row.job.as_mut()) {
            job.max_states = raised.get(&job.id).copied().unwrap_or(least);
        }
    }

    /// Whether seeds may be added to some cell.
    pub fn is_open_ended(&self) -> bool {
        self.cells.iter().any(|cell| cell.precision.is_some())
    }

    pub fn distinct_jobs(&self) -> usize {
        let jobs = self.rows.iter().filter_map(|row| Some(row.job?.id));
        jobs.collect::<HashSet<JobId>>().len()
    }

    pub fn infeasible(&self) -> usize {
        self.rows.iter().filter(|row| row.job.is_none()).count()
    }
}

/// Sorts rows into cells as they come.
#[derive(Default)]
struct CellCollector {
    /// Each with the boards of its first row that the seed has a say in.
    cells: Vec<(Cell, Option<u64>)>,
    by_first_point: HashMap<u32, usize>,
}

impl CellCollector {
    fn add(
        &mut self,
        experiment: &Experiment,
        row: &PlannedRow,
        position: usize,
        boards: Option<u64>,
    ) {
        let (first_point, seeds, precision) = match experiment.open_range_at(row.point) {
            Some(range) => (range.first_point, range.seeds, Some(range.precision)),
            None if experiment.is_check(row.point) => (row.point, 1, None),
            None => return,
        };
        let index = *self.by_first_point.entry(first_point).or_insert(self.cells.len());
        if index == self.cells.len() {
            self.cells.push((Cell { rows: Vec::new(), seeds, precision, boards: 0 }, None));
        }
        let (cell, known) = &mut self.cells[index];
        cell.rows.push(position);
        *known = known.or(boards);
    }

    fn finish(self, experiment: &Experiment, rows: &[PlannedRow]) -> Vec<Cell> {
        let mut numbers: BTreeMap<(Option<u64>, Option<ChainId>), usize> = BTreeMap::new();
        let mut cells: Vec<Cell> = Vec::new();
        for (cell, boards) in self.cells {
            let first = &rows[cell.rows[0]];
            if boards.is_none() && !experiment.is_check(first.point) {
                continue;
            }
            // A cell that gets no more seeds shares its work with those of the same chain.
            let chain = first.job.map(|job| job.chain).filter(|_| boards.is_none());
            let next = numbers.len();
            let number = *numbers.entry((boards, chain)).or_insert(next);
            cells.push(Cell { boards: number, precision: boards.and(cell.precision), ..cell });
        }
        cells
    }
}

impl PlannedRow {
    pub fn new(index: u32, variant: Variant, point: &Point) -> Result<Self> {
        let job = match Job::new(&point.settings) {
            Ok(job) => Some(PlannedJob {
                id: job.id(),
                chain: id::of_chain(&point.settings, &job.rules),
                seating: job.simulation.seating,
                states: job.state_count_hint().try_into().unwrap_or(u32::MAX),
                max_states: job.max_states as u32,
                is_searched: job.is_searched(),
                has_games: job.simulation.games > 0,
                rolled_games: match job.simulation.method {
                    Method::Roll => job.simulation.games,
                    Method::Crowd => 0,
                },
            }),
            Err(error) if error.kind() == Kind::Infeasible => None,
            Err(error) => return Err(error),
        };
        Ok(Self { point: index, variant, job })
    }

    pub fn point(&self, experiment: &Experiment) -> Result<Point> {
        let point = experiment.point(self.point, self.variant)?;
        point.ok_or_else(|| Error::failed("a planned row has left the grid"))
    }
}

fn examine(experiment: &Experiment, index: u32) -> Result<Option<Examined>> {
    let variant = Variant { added_seed: None, is_exact_only: experiment.is_only_solved(index) };
    let Some(point) = experiment.point(index, variant)? else { return Ok(None) };
    let mut boards: Option<u64> = None;
    if experiment.open_range_at(index).is_some() && experiment.seed_matters_at(index, &point)? {
        boards = Some(id::of_layout(&point.settings));
    }
    Ok(Some(Examined {
        row: PlannedRow::new(index, variant, &point)?,
        fingerprint: point.fingerprint(),
        game: point.settings.game().to_owned(),
        boards,
    }))
}
