//! Pools the games of many jobs. Pooled statistics come from the mixture of the jobs'
//! distributions, never from averaging their quantiles.

use std::collections::{BTreeMap, HashMap};

use super::column::{Col, Row};
use super::dataset::parse_job_id;
use super::descriptive::SummaryStats;
use super::frame::Frame;
use super::groups::{Groups, filter_rows, is_determined_by};
use super::measure::Measure;
use super::study::Study;
use crate::base::datum::DatumType;
use crate::base::error::Result;
use crate::columns::Stat;
use crate::engine::distribution::PERCENTILES;
use crate::engine::tally::Tally;

/// The maximum number of histograms in memory. More groups take several passes over the lengths.
const GROUPS_PER_PASS: usize = 20_000;

/// The simulated minimum, each of [`PERCENTILES`], and the maximum.
const QUANTILES: [Stat; 7] = [
    Stat::SimMin,
    Stat::SimQ25,
    Stat::SimMedian,
    Stat::SimQ75,
    Stat::SimQ90,
    Stat::SimQ99,
    Stat::SimMax,
];

struct Pool {
    jobs: usize,
    simulated_jobs: usize,
    excluded: usize,
    games: f64,
    mean: f64,
    sd: f64,
    sim_mean: f64,
    sim_sd: Option<f64>,
    /// One for each of [`QUANTILES`].
    quantiles: Vec<Option<u64>>,
    /// Summary statistics of the jobs' own expected lengths.
    job_stats: Option<SummaryStats>,
    has_all_lengths: bool,
}

pub struct Pools {
    pub frame: Frame,
    /// The variables whose values are mixed within a pool.
    pub pooled_over: Vec<Col>,
    /// Whether some pool has both simulated and unsimulated jobs.
    pub is_partly_simulated: bool,
    /// Whether quantiles are missing because the histograms were not kept.
    pub lacks_lengths: bool,
}

impl Pools {
    pub fn of(study: &Study, rows: &[Row], by: &[Col]) -> Result<Self> {
        let (mean, sd) = (Measure::mean(study)?, study.data.stat(Stat::Sd)?);
        let groups = Groups::new(rows, by);
        let mut pools: Vec<Pool> = Vec::new();
        for groups in groups.to_vec().chunks(GROUPS_PER_PASS) {
            let mut members: Vec<Vec<Row>> = Vec::new();
            for rows in groups {
                members
                    .push(study.distinct_jobs(&filter_rows(rows, |row| !mean.at(row).is_nan()))?);
            }
            for ((rows, members), tally) in
                groups.iter().zip(&members).zip(pooled_tallies(study, &members)?)
            {
                pools.push(Pool::new(&mean, &sd, rows, members, tally));
            }
        }
        let mut pooled_over: Vec<Col> = study.other_factors(rows, by);
        for column in study.drawn.iter().chain([&study.seed]) {
            if !is_determined_by(column, by, rows) {
                pooled_over.push(column.clone());
            }
        }
        Ok(Self {
            frame: frame(&pools, by, &groups.first_rows()),
            pooled_over,
            is_partly_simulated: pools.iter().any(|it| (1..it.jobs).contains(&it.simulated_jobs)),
            lacks_lengths: pools.iter().any(|pool| !pool.has_all_lengths),
        })
    }
}

impl Pool {
    /// `members` is the subset of `rows` that have a length, with one row per job.
    fn new(mean: &Measure<'_>, sd: &Col, rows: &[Row], members: &[Row], tally: Tally) -> Self {
        let study = mean.study;
        let simulated: Vec<Row> = filter_rows(members, |row| study.is_simulated(row));
        let games: f64 = simulated.iter().map(|row| study.games.number(*row)).sum();
        // Both sums are rounded above 2⁵³, so they are compared with a tolerance.
        let has_all_lengths = (tally.games() as f64 - games).abs() <= 1e-12 * games;
        let tally = if has_all_lengths { tally } else { Tally::default() };
        // To be comparable with the simulated statistics, the exact ones mix the same jobs,
        // weighted by their games.
        let weighted_mean = |value: &dyn Fn(Row) -> f64| -> f64 {
            if simulated.is_empty() {
                return members.iter().map(|row| value(*row)).sum::<f64>() / members.len() as f64;
            }
            simulated.iter().map(|row| study.games.number(*row) * value(*row)).sum::<f64>() / games
        };
        let exact = weighted_mean(&|row| mean.column.number(row));
        // The law of total variance: E(σ²) + Var(μ).
        let variance = weighted_mean(&|row| {
            sd.number(row).powi(2) + (mean.column.number(row) - exact).powi(2)
        });
        let percents = [0].into_iter().chain(PERCENTILES).chain([100]);
        Self {
            jobs: members.len(),
            simulated_jobs: simulated.len(),
            excluded: rows.iter().filter(|row| mean.at(**row).is_nan()).count(),
            games,
            mean: exact,
            sd: if exact.is_infinite() { exact } else { variance.sqrt() },
            sim_mean: tally.mean().unwrap_or_else(|| weighted_mean(&|row| mean.simulated(row))),
            sim_sd: tally.sd(),
            quantiles: percents.map(|percent| tally.percentile(percent)).collect(),
            job_stats: mean.stats(members),
            has_all_lengths,
        }
    }
}

fn frame(pools: &[Pool], by: &[Col], rows: &[Row]) -> Frame {
    let mut frame = Frame::new(pools.len());
    frame.add_keys(by, rows);
    frame.add_counts("jobs", pools.iter().map(|pool| pool.jobs));
    // The count is an integer column unless it would overflow `i64`.
    if pools.iter().all(|pool| pool.games < i64::MAX as f64) {
        frame.add("games", DatumType::Integer, pools.iter().map(|pool| pool.games as u64));
    } else {
        frame.add_reals("games", pools.iter().map(|pool| Some(pool.games)));
    }
    frame.add_reals(Stat::Mean.name(), pools.iter().map(|pool| Some(pool.mean)));
    frame.add_reals(Stat::SimMean.name(), pools.iter().map(|pool| Some(pool.sim_mean)));
    frame.add_reals(Stat::Sd.name(), pools.iter().map(|pool| Some(pool.sd)));
    frame.add_reals(Stat::SimSd.name(), pools.iter().map(|pool| pool.sim_sd));
    for (index, stat) in QUANTILES.into_iter().enumerate() {
        frame.add(stat.name(), DatumType::Integer, pools.iter().map(|pool| pool.quantiles[index]));
    }
    frame.add_reals("job_min", pools.iter().map(|pool| Some(pool.job_stats?.min)));
    frame.add_reals("job_q25", pools.iter().map(|pool| Some(pool.job_stats?.q25)));
    frame.add_reals("job_median", pools.iter().map(|pool| Some(pool.job_stats?.median)));
    frame.add_reals("job_q75", pools.iter().map(|pool| Some(pool.job_stats?.q75)));
    frame.add_reals("job_max", pools.iter().map(|pool| Some(pool.job_stats?.max)));
    frame.add_counts("left_out", pools.iter().map(|pool| pool.excluded));
    frame.add_counts("simulated_jobs", pools.iter().map(|pool| pool.simulated_jobs));
    frame
}

/// For each job among the wanted rows of one folder, the indices of the groups that have it.
pub fn groups_by_job(
    study: &Study,
    groups: &[Vec<Row>],
    folder: usize,
    is_wanted: impl Fn(Row) -> bool,
) -> Result<HashMap<u128, Vec<usize>>> {
    let jobs = study.data.jobs()?;
    let mut found: HashMap<u128, Vec<usize>> = HashMap::new();
    for (group, rows) in groups.iter().enumerate() {
        for &row in rows {
            if study.data.folder_of(row) == folder && is_wanted(row) {
                found.entry(jobs[row as usize]).or_default().push(group);
            }
        }
    }
    Ok(found)
}

/// The merged histogram of simulated lengths for each group of rows with distinct jobs.
pub fn pooled_tallies(study: &Study, groups: &[Vec<Row>]) -> Result<Vec<Tally>> {
    let mut counts: Vec<BTreeMap<u64, u64>> = vec![BTreeMap::new(); groups.len()];
    for (index, set) in study.data.sets.iter().enumerate() {
        let groups_by_job = groups_by_job(study, groups, index, |row| study.is_simulated(row))?;
        set.scan_lengths(
            groups_by_job.len(),
            |job| groups_by_job.get(&parse_job_id(job)),
            |groups, rounds, games, _| {
                for group in groups.iter().filter(|_| games > 0) {
                    let count = counts[*group].entry(rounds).or_default();
                    *count = count.saturating_add(games);
                }
            },
        )?;
    }
    let mut tallies: Vec<Tally> = Vec::new();
    for (rows, counts) in groups.iter().zip(counts) {
        let unfinished =
            rows.iter().map(|row| study.unfinished_games(*row)).fold(0, u64::saturating_add);
        tallies.push(Tally { lengths: Vec::from_iter(counts), unfinished, ..Tally::default() });
    }
    Ok(tallies)
}
