//! Pooling the games of many jobs. It mixes their distributions, never their quantiles.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::data::{Col, Groups, Row, job_number};
use super::measure::{Measure, Spread, left_out};
use super::study::Study;
use crate::base::error::Result;
use crate::base::words::listed;
use crate::engine::exact::PERCENTILES;
use crate::engine::tally::Tally;

/// Histograms held at once. More groups than this take several passes over the lengths.
const GROUPS_AT_ONCE: usize = 20_000;

pub const POOLED: [&str; 13] = [
    "jobs",
    "games",
    "mean",
    "sim_mean",
    "sd",
    "sim_sd",
    "sim_min",
    "sim_q25",
    "sim_median",
    "sim_q75",
    "sim_q90",
    "sim_q99",
    "sim_max",
];

/// Of the jobs' own expected lengths.
pub const BETWEEN: [&str; 6] =
    ["job_min", "job_q25", "job_median", "job_q75", "job_max", "left_out"];

pub struct Pool {
    /// One of its rows, for the values that it was grouped by.
    pub row: Row,
    /// [`POOLED`], then [`BETWEEN`].
    pub figures: Vec<Option<f64>>,
}

pub struct Pools {
    pub pools: Vec<Pool>,
    pub notes: Vec<String>,
}

impl Pools {
    pub fn of(study: &Study, by: &[Col]) -> Result<Self> {
        let [games, sd, unfinished] =
            ["games", "sd", "sim_unfinished"].map(|name| study.data.column(name));
        let (games, sd, unfinished, jobs) = (games?, sd?, unfinished?, study.data.jobs()?);
        let mean = Measure::new(study, "mean")?;
        let is_usable = |row: &Row| mean.at(*row).is_finite();
        let groups = Groups::new(&study.rows, by);
        let mut pools: Vec<Pool> = Vec::new();
        let mut lacks_lengths = false;
        for groups in groups.list().chunks(GROUPS_AT_ONCE) {
            // Rows that share a job count once.
            let distinct = |rows: &&[Row]| {
                let mut seen: HashSet<u128> = HashSet::new();
                rows.iter()
                    .copied()
                    .filter(|row| is_usable(row) && seen.insert(jobs[*row as usize]))
                    .collect()
            };
            let members: Vec<Vec<Row>> = groups.iter().map(distinct).collect();
            for ((rows, members), lengths) in
                groups.iter().zip(&members).zip(histograms(study, &members, &jobs)?)
            {
                let total =
                    |column: &Col| members.iter().map(|row| column.at(*row).max(0.0)).sum::<f64>();
                let tally =
                    Tally { lengths, unfinished: total(&unfinished) as u64, ..Tally::default() };
                let is_whole =
                    (tally.games() as f64 - total(&games)).abs() <= 1e-12 * total(&games);
                lacks_lengths |= !is_whole;
                let tally = if is_whole { tally } else { Tally::default() };
                // Jobs weigh as their games do, or equally if one has none.
                let all_played = members.iter().all(|row| games.at(*row) > 0.0);
                let weight = |row: Row| if all_played { games.at(row) } else { 1.0 };
                let weights: f64 = members.iter().map(|row| weight(*row)).sum();
                let mixed = |value: &dyn Fn(Row) -> f64| {
                    members.iter().map(|row| weight(*row) * value(*row)).sum::<f64>() / weights
                };
                let exact_mean = mixed(&|row| mean.column.at(row));
                let variance =
                    mixed(&|row| sd.at(row).powi(2) + (mean.column.at(row) - exact_mean).powi(2));
                let simulated_mean =
                    tally.mean().unwrap_or_else(|| mixed(&|row| mean.simulated.at(row)));
                let mut figures = vec![
                    members.len() as f64,
                    total(&games),
                    exact_mean,
                    simulated_mean,
                    variance.sqrt(),
                    tally.sd().unwrap_or(f64::NAN),
                ];
                let percents = [0].into_iter().chain(PERCENTILES).chain([100]);
                figures.extend(percents.map(|percent| {
                    tally.percentile(percent).map_or(f64::NAN, |rounds| rounds as f64)
                }));
                figures.extend(
                    mean.spread(members)
                        .map_or([f64::NAN; 5], |Spread { min, q25, median, q75, max, .. }| {
                            [min, q25, median, q75, max]
                        }),
                );
                figures.push(rows.iter().filter(|row| !is_usable(row)).count() as f64);
                pools.push(Pool {
                    row: rows[0],
                    figures: figures.into_iter().map(|it| (!it.is_nan()).then_some(it)).collect(),
                });
            }
        }
        let mut rest = study.other_factors(&study.rows, by);
        rest.extend(
            study
                .drawn
                .iter()
                .chain([&study.seed])
                .filter(|column| !super::study::follows_from(column, by, &study.rows))
                .cloned(),
        );
        let names: Vec<&str> =
            rest.iter().map(|column| super::labels::short_name(&column.name)).collect();
        let mut notes = Vec::from_iter(
            (!names.is_empty()).then(|| format!("Pooled over {}.", listed(&names, "and"))),
        );
        notes.extend(left_out(
            study,
            study.rows.iter().copied().filter(|row| !is_usable(row)),
            study.rows.len(),
        ));
        notes.extend(lacks_lengths.then(|| {
            "Pooled quantiles need the histograms, which `lengths = \"none\"` leaves out."
                .to_owned()
        }));
        Ok(Self { pools, notes })
    }
}

/// For each group of rows with distinct jobs, their simulated lengths added up.
pub fn histograms(
    study: &Study,
    groups: &[Vec<Row>],
    jobs: &[u128],
) -> Result<Vec<Vec<(u64, u64)>>> {
    let mut counts: Vec<BTreeMap<u64, u64>> = vec![BTreeMap::new(); groups.len()];
    let games = study.data.column("games")?;
    for (index, set) in study.data.sets.iter().enumerate() {
        let mut members: Vec<(u128, usize)> = Vec::new();
        for (group, rows) in groups.iter().enumerate() {
            let own = rows
                .iter()
                .filter(|row| study.data.set_of(**row) == index && games.at(**row) > 0.0);
            members.extend(own.map(|row| (jobs[*row as usize], group)));
        }
        members.sort_unstable();
        let by_job: HashMap<u128, &[(u128, usize)]> =
            members.chunk_by(|a, b| a.0 == b.0).map(|run| (run[0].0, run)).collect();
        set.scan_lengths(
            by_job.len(),
            |job| by_job.get(&job_number(job)).copied(),
            |owners, rounds, games, _| {
                for (_, group) in owners.iter().filter(|_| games > 0) {
                    let count = counts[*group].entry(rounds).or_default();
                    *count = count.saturating_add(games);
                }
            },
        )?;
    }
    Ok(counts.into_iter().map(Vec::from_iter).collect())
}
