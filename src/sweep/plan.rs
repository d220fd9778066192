//! Plans a sweep: its rows, and the job that each needs. To save memory, a row holds little more
//! than an index and a hash, and its values are recomputed on demand.

use std::collections::{BTreeMap, HashMap, HashSet};

use rayon::prelude::*;

use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Kind, Result};
use crate::base::progress::Progress;
use crate::base::text::pluralize;
use crate::engine::parallel_fold;
use crate::experiment::Experiment;
use crate::experiment::point::{Point, PointVariant};
use crate::experiment::precision::Precision;
use crate::input::number::gcd;
use crate::job::Job;
use crate::job::id::{self, ChainId};
use crate::model::simulation::{JobId, Method, Seating};

const POINTS_PER_CHUNK: u32 = 1 << 14;

/// The maximum number of points in a sample of the grid.
const MAX_SAMPLED: u32 = 100_000;

/// φ − 1. Its multiples modulo 1 form a low-discrepancy sequence, whose every prefix is spread
/// evenly over 0..1.
pub const GOLDEN_RATIO_CONJUGATE: f64 = 0.618_033_988_749_895;

/// What the scheduler needs to know about a feasible job.
#[derive(Clone, Copy, Debug)]
pub struct PlannedJob {
    pub id: JobId,
    pub chain: ChainId,
    pub seating: Seating,
    pub states: u32,
    pub max_states: u32,
    pub needs_exploration: bool,
    pub has_games: bool,
    pub is_mean_only: bool,
    /// The number of games simulated in blocks by `roll`. It is 0 for `crowd`.
    pub rolled_games: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct PlannedRow {
    /// The index of the row's point or, for an added seed, of a point in its cell.
    pub point: u32,
    pub variant: PointVariant,
    /// `None` if the row is infeasible.
    pub job: Option<PlannedJob>,
}

/// What the tables need to know about a row. A precision can add millions, so it is small.
#[derive(Clone, Copy, Debug)]
pub struct TableRow {
    pub point: u32,
    pub variant: PointVariant,
    /// `None` if the row is infeasible.
    pub job: Option<JobId>,
}

/// Rows that differ only in their seed, and whose results determine further work: more seeds for a
/// precision, or a simulation for a check value that has no exact answer.
pub struct AdaptiveCell {
    /// Indices into [`Plan::rows`], ascending.
    pub rows: Vec<usize>,
    /// The number of the cell's seeds in the grid.
    pub seeds: u64,
    /// `None` if no seeds are added to the cell.
    pub precision: Option<Precision>,
    /// A zero-based id shared by the cells that draw the same boards.
    pub board_group: usize,
}

#[derive(Default)]
pub struct Plan {
    /// The rows in grid order, followed by the rows at check values.
    pub rows: Vec<PlannedRow>,
    /// Only the cells at check values, and those that have a precision and depend on the seed.
    pub cells: Vec<AdaptiveCell>,
    /// How many points `where` dropped.
    pub filtered: usize,
    pub warnings: Vec<String>,
    /// The number of points examined. Only a dry run's sample has fewer than the experiment.
    pub examined: u32,
}

struct ExaminedPoint {
    row: PlannedRow,
    fingerprint: u128,
    game: String,
    /// If seeds may be added to the row's [`AdaptiveCell`], a hash of what its boards depend on besides the
    /// seed.
    layout_hash: Option<u64>,
}

impl Plan {
    pub fn new(experiment: &Experiment, cancel: &CancelToken, progress: &Progress) -> Result<Self> {
        progress.work.set(experiment.points.into());
        let examine_from = |first: u32| -> Vec<Result<Option<ExaminedPoint>>> {
            let points = first..experiment.points.min(first + POINTS_PER_CHUNK);
            let examined = points.into_par_iter().map(|point| {
                let examined = cancel.check().and_then(|()| examine(experiment, point));
                progress.work_done.add(1.0);
                examined
            });
            examined.collect()
        };
        let chunk_starts = (0..experiment.points).step_by(POINTS_PER_CHUNK as usize);
        Self::from_examined(experiment, chunk_starts.flat_map(examine_from))
    }

    /// Plans as many points as can be examined before cancellation, spread over the whole grid.
    pub fn sampled(experiment: &Experiment, cancel: &CancelToken) -> Result<Self> {
        let points = u64::from(experiment.points);
        let mut stride = (points as f64 * GOLDEN_RATIO_CONJUGATE) as u64;
        // A stride that is coprime to the number of points visits each point once.
        while gcd(stride, points) != 1 {
            stride += 1;
        }
        let sample = parallel_fold(points.min(MAX_SAMPLED.into()), Vec::new, |sample, step| {
            if step == 0 || cancel.check().is_ok() {
                let point = (step * stride % points) as u32;
                sample.push((point, examine(experiment, point)));
            }
            Ok(())
        })?;
        let mut sample: Vec<_> = sample.into_iter().flatten().collect();
        sample.sort_unstable_by_key(|(point, _)| *point);
        Self::from_examined(experiment, sample.into_iter().map(|(_, examined)| examined))
    }

    /// `points` must be in order, so that the same error is reported for any number of threads.
    fn from_examined(
        experiment: &Experiment,
        points: impl Iterator<Item = Result<Option<ExaminedPoint>>>,
    ) -> Result<Self> {
        let mut plan = Self::default();
        let mut fingerprints: HashSet<u128> = HashSet::new();
        let mut games: Vec<String> = Vec::new();
        let mut cells = CellCollector::default();
        let mut repeats: usize = 0;
        for examined in points {
            plan.examined += 1;
            let Some(ExaminedPoint { row, fingerprint, game, layout_hash }) = examined? else {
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
            cells.add(experiment, &row, plan.rows.len(), layout_hash);
            plan.rows.push(row);
        }
        if plan.examined == experiment.points {
            experiment.check_params_belong_to(&games)?;
        }
        plan.unify_state_budgets();
        plan.cells = cells.finish(experiment, &plan.rows);
        plan.warnings = experiment.all_warnings();
        if repeats > 0 {
            let rows = pluralize(repeats, "row");
            plan.warnings.push(format!("dropped {rows} that would repeat an earlier one"));
        }
        Ok(plan)
    }

    /// Rows that differ only in `max_states` are one job, which gets the highest of their budgets.
    fn unify_state_budgets(&mut self) {
        let jobs = || self.rows.iter().filter_map(|row| row.job);
        let min_budget = jobs().map(|job| job.max_states).min().unwrap_or(0);
        let mut raised: HashMap<JobId, u32> = HashMap::new();
        for job in jobs().filter(|job| job.max_states > min_budget) {
            let budget = raised.entry(job.id).or_default();
            *budget = job.max_states.max(*budget);
        }
        for job in self.rows.iter_mut().filter_map(|row| row.job.as_mut()) {
            job.max_states = raised.get(&job.id).copied().unwrap_or(min_budget);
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

    pub fn infeasible_count(&self) -> usize {
        self.rows.iter().filter(|row| row.job.is_none()).count()
    }
}

/// Groups rows into cells as they are planned.
#[derive(Default)]
struct CellCollector {
    /// Each cell, with the layout hash of its first row that depends on the seed.
    cells: Vec<(AdaptiveCell, Option<u64>)>,
    by_first_point: HashMap<u32, usize>,
}

impl CellCollector {
    fn add(
        &mut self,
        experiment: &Experiment,
        row: &PlannedRow,
        position: usize,
        layout_hash: Option<u64>,
    ) {
        let (first_point, seeds, precision) = match experiment.adaptive_range_at(row.point) {
            Some(range) => (range.first_point, range.seeds, Some(range.precision)),
            None if experiment.is_check(row.point) => (row.point, 1, None),
            None => return,
        };
        let index = *self.by_first_point.entry(first_point).or_insert(self.cells.len());
        if index == self.cells.len() {
            self.cells
                .push((AdaptiveCell { rows: Vec::new(), seeds, precision, board_group: 0 }, None));
        }
        let (cell, first_hash) = &mut self.cells[index];
        cell.rows.push(position);
        *first_hash = first_hash.or(layout_hash);
    }

    fn finish(self, experiment: &Experiment, rows: &[PlannedRow]) -> Vec<AdaptiveCell> {
        let mut numbers: BTreeMap<(Option<u64>, Option<ChainId>), usize> = BTreeMap::new();
        let mut cells: Vec<AdaptiveCell> = Vec::new();
        for (cell, layout_hash) in self.cells {
            let first = &rows[cell.rows[0]];
            if layout_hash.is_none() && !experiment.is_check(first.point) {
                continue;
            }
            // A cell that gets no more seeds shares its work with those of the same chain.
            let chain = first.job.map(|job| job.chain).filter(|_| layout_hash.is_none());
            let next = numbers.len();
            let number = *numbers.entry((layout_hash, chain)).or_insert(next);
            cells.push(AdaptiveCell {
                board_group: number,
                precision: layout_hash.and(cell.precision),
                ..cell
            });
        }
        cells
    }
}

impl PlannedRow {
    pub fn new(index: u32, variant: PointVariant, point: &Point) -> Result<Self> {
        let job = match Job::for_point(point) {
            Ok(job) => Some(PlannedJob {
                id: job.id(),
                chain: id::chain_id(&point.settings, &job.rules),
                seating: job.simulation.seating,
                states: job.state_count_hint().try_into().unwrap_or(u32::MAX),
                max_states: job.max_states as u32,
                needs_exploration: job.needs_exploration(),
                has_games: job.simulation.games > 0,
                is_mean_only: job.is_mean_only,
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
        self.for_table().point(experiment)
    }

    pub fn for_table(&self) -> TableRow {
        TableRow { point: self.point, variant: self.variant, job: self.job.map(|job| job.id) }
    }
}

impl TableRow {
    pub fn point(&self, experiment: &Experiment) -> Result<Point> {
        let point = experiment.point(self.point, self.variant)?;
        point.ok_or_else(|| Error::failed("a planned row is missing from the grid"))
    }
}

fn examine(experiment: &Experiment, index: u32) -> Result<Option<ExaminedPoint>> {
    let variant = PointVariant { added_seed: None, is_exact_only: experiment.is_exact_only(index) };
    let Some(point) = experiment.point(index, variant)? else { return Ok(None) };
    let mut layout_hash: Option<u64> = None;
    if experiment.adaptive_range_at(index).is_some() && experiment.seed_matters_at(index, &point)? {
        layout_hash = Some(id::layout_hash(&point.settings));
    }
    Ok(Some(ExaminedPoint {
        row: PlannedRow::new(index, variant, &point)?,
        fingerprint: point.fingerprint(),
        game: point.settings.game().to_owned(),
        layout_hash,
    }))
}
