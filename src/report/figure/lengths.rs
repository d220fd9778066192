//! The distribution of lengths and its tail. The exact curves are solved again from the stored
//! rows, so they do not depend on what `lengths.parquet` holds.

use std::collections::HashSet;

use rayon::prelude::*;

use super::Request;
use super::split::Split;
use crate::analysis::data::{Row, thinned};
use crate::analysis::measure::{Spread, left_out};
use crate::analysis::pool::histograms;
use crate::analysis::study::Study;
use crate::base::error::Result;
use crate::base::words::{chance, counted, grouped, significant};
use crate::engine::exact::Distribution;
use crate::engine::tally::Tally;
use crate::job::Job;
use crate::model::simulation::Seating;
use crate::model::table::Table;
use crate::plot::model::{Axis, Figure, Glyph, Mark, Panel};
use crate::plot::palette::Color;

const MOST_JOBS_IN_SERIES: usize = 40;
const MOST_JOBS: usize = 200;

/// The games of one series, pooled over its jobs.
struct Mixture {
    /// Each with its weight. Empty if some job has no exact answer.
    chains: Vec<(Table, Seating, f64)>,
    tally: Tally,
    /// Beyond this, unfinished games leave the simulated shares unknown.
    known_until: u64,
}

impl Mixture {
    fn each<T: Send>(&self, ask: impl Fn(&mut Distribution<'_>) -> T + Sync) -> Vec<T> {
        self.chains
            .par_iter()
            .map(|(table, seating, _)| ask(&mut Distribution::new(table, *seating)))
            .collect()
    }

    /// The exact chance to pass each length. Empty if there is none.
    fn over(&self, lengths: &[f64]) -> Vec<f64> {
        let curves = self.each(|distribution| {
            lengths
                .iter()
                .map(|rounds| distribution.over(*rounds).unwrap_or(f64::NAN))
                .collect::<Vec<f64>>()
        });
        let total: f64 = self.chains.iter().map(|(_, _, weight)| weight).sum();
        let mix = |index: usize| {
            curves
                .iter()
                .zip(&self.chains)
                .map(|(curve, (_, _, weight))| curve[index] * weight / total)
                .sum()
        };
        (0..lengths.len()).filter(|_| !curves.is_empty()).map(mix).collect()
    }

    fn simulated_over(&self, rounds: f64) -> Option<f64> {
        self.tally.share_over(rounds as u64).filter(|_| rounds as u64 <= self.known_until)
    }

    /// The length that a typical job's games pass with about this chance.
    fn reach(&self, chance: f64) -> f64 {
        let exact = self.each(|distribution| {
            distribution.longest_of((3.7 / chance) as u64).map(|(low, _)| low).or_else(|| {
                distribution.quantile(distribution.finish_chance() * (1.0 - chance.max(1e-6)))
            })
        });
        let simulated = self
            .tally
            .lengths
            .iter()
            .map(|(rounds, _)| *rounds)
            .take_while(|rounds| self.tally.share_over(rounds - 1) >= Some(chance));
        Spread::of(exact.into_iter().flatten())
            .map_or_else(|| simulated.last().unwrap_or(1) as f64, |spread| spread.q75.ceil())
    }
}

pub struct Mixtures {
    split: Split,
    /// In the order of the split's series.
    mixtures: Vec<Mixture>,
    log: Option<(bool, bool)>,
    notes: Vec<String>,
}

impl Mixtures {
    pub fn new(study: &Study, request: &Request) -> Result<Self> {
        let split = Split::new(study, request, &[], true);
        let (jobs, unfinished) = (study.data.jobs()?, study.data.column("sim_unfinished")?);
        let most = (MOST_JOBS / split.series().count().max(1)).clamp(1, MOST_JOBS_IN_SERIES);
        let (mut largest, mut pooled): (usize, usize) = (0, 0);
        let mut members = |rows: &[Row]| {
            let mut seen: HashSet<u128> = HashSet::new();
            let distinct: Vec<Row> = rows
                .iter()
                .copied()
                .filter(|row| {
                    !study.has_status(*row, "infeasible") && seen.insert(jobs[*row as usize])
                })
                .collect();
            (largest, pooled) = (largest.max(distinct.len()), pooled.max(distinct.len().min(most)));
            thinned(&distinct, most)
        };
        let groups: Vec<Vec<Row>> = split.series().map(|series| members(&series.rows)).collect();
        let mut settings = study.data.settings(&groups.concat())?.into_iter();
        let mut mixtures: Vec<Mixture> = Vec::new();
        for (rows, lengths) in groups.iter().zip(histograms(study, &groups, &jobs)?) {
            let jobs: Vec<Job> = settings
                .by_ref()
                .take(rows.len())
                .map(|settings| Job::new(&settings))
                .collect::<Result<_>>()?;
            let (is_exact, all_played) = (
                jobs.iter().all(|job| !job.simulation.seating.bump && job.rules.tabled().is_some()),
                jobs.iter().all(|job| job.simulation.games > 0),
            );
            let chain = |job: &Job| {
                (
                    job.rules.tabled().expect("only tabled games are drawn exactly").table(),
                    job.simulation.seating,
                    if all_played { job.simulation.games as f64 } else { 1.0 },
                )
            };
            let unfinished = if lengths.is_empty() {
                0
            } else {
                rows.iter().map(|row| unfinished.at(*row) as u64).sum()
            };
            let cut = jobs.iter().zip(rows).filter(|(_, row)| study.is_cut_short(**row));
            mixtures.push(Mixture {
                known_until: cut
                    .map(|(job, _)| job.simulation.max_rounds)
                    .min()
                    .unwrap_or(u64::MAX),
                chains: jobs.iter().filter(|_| is_exact).map(chain).collect(),
                tally: Tally { lengths, unfinished, ..Tally::default() },
            });
        }
        let of = if pooled < largest {
            format!(", chosen evenly from {}", grouped(largest))
        } else {
            String::new()
        };
        let mut notes =
            Vec::from_iter((pooled > 1).then(|| {
                format!("A curve pools the games of up to {}{of}.", counted(pooled, "seed"))
            }));
        notes.extend(
            mixtures
                .iter()
                .any(|it| it.chains.is_empty() && it.tally.games() > 0)
                .then(|| "Where players bump each other, there is no exact curve.".to_owned()),
        );
        let endless = request.rows.iter().filter(|row| study.has_status(**row, "endless")).count();
        notes.extend(
            (endless > 0)
                .then(|| format!("In {}, some games never end.", counted(endless, "endless row"))),
        );
        notes.extend(left_out(
            study,
            request.rows.iter().copied().filter(|row| study.has_status(*row, "infeasible")),
            request.rows.len(),
        ));
        Ok(Self { split, mixtures, log: request.log, notes })
    }

    /// Whole lengths from 0 to past `end`, evenly spaced on the axis.
    fn edges(&self, end: f64, most_bins: f64) -> Vec<f64> {
        if self.log.is_some_and(|(x, _)| x) {
            let geometric =
                (0..=most_bins as u32).map(|bin| end.powf(f64::from(bin) / most_bins).round());
            let mut edges: Vec<f64> = [0.0].into_iter().chain(geometric).collect();
            edges.dedup();
            return edges;
        }
        let width = (end / most_bins).ceil().max(1.0);
        (0..=(end / width).ceil() as usize).map(|bin| bin as f64 * width).collect()
    }

    pub fn distribution(&self) -> Figure {
        self.bars(self.split.panels.len() > 1)
    }

    /// A panel for each colour, since bars hide each other.
    pub fn distribution_in_panels(&self) -> Figure {
        let mut figure = self.bars(self.split.colors > 1);
        let marks: Vec<Mark> = figure.marks().cloned().collect();
        let panel = |(title, color): (String, Color)| Panel {
            title,
            marks: marks.iter().filter(|mark| mark.color == color).cloned().collect(),
            labels: Vec::new(),
        };
        if figure.panels.len() == 1 && figure.series.len() > 1 {
            figure.panels = figure.series.drain(..).map(panel).collect();
            figure.panels.retain(|panel| !panel.marks.is_empty());
        }
        figure
    }

    fn bars(&self, are_small: bool) -> Figure {
        let end = self.mixtures.iter().map(|mixture| mixture.reach(0.005)).fold(2.0, f64::max);
        let edges = self.edges(end, if are_small { 60.0 } else { 160.0 });
        let (last, widest) =
            (edges[edges.len() - 1], edges[edges.len() - 1] - edges[edges.len() - 2]);
        // A bin holds the lengths above one edge, up to the next. Each is its two ends and its height.
        let bins = |over: &[f64]| -> Vec<(f64, f64, f64)> {
            let bin = |(over, edges): (&[f64], &[f64])| {
                let height = 100.0 * (over[0] - over[1]).max(0.0) / (edges[1] - edges[0]);
                (edges[0] + 0.5, edges[1] + 0.5, height)
            };
            over.windows(2).zip(edges.windows(2)).map(bin).collect()
        };
        let (mut mixtures, mut beyond) = (self.mixtures.iter(), 0.0f64);
        let mut figure = self.split.figure(|panel, series| {
            let Some(mixture) = mixtures.next() else { return };
            let (exact, simulated): (Vec<f64>, Vec<f64>) = (
                mixture.over(&edges),
                edges.iter().map_while(|edge| mixture.simulated_over(*edge)).collect(),
            );
            beyond = beyond.max(*exact.last().or(simulated.last()).unwrap_or(&0.0));
            let bars = bins(&simulated).into_iter().filter(|(_, _, height)| *height > 0.0);
            let corners = |(left, right, height): (f64, f64, f64)| [(left, 0.0), (right, height)];
            panel.add(Glyph::Bar, series.color, bars.flat_map(corners));
            let middle =
                |(left, right, height): (f64, f64, f64)| (f64::midpoint(left, right), height);
            panel.add(Glyph::Line, series.color, bins(&exact).into_iter().map(middle));
        });
        figure.caption.extend(self.notes.iter().cloned());
        figure.caption.extend((widest > 1.0).then(|| {
            let up_to = if widest > edges[1] { "up to " } else { "" };
            format!("Lengths are averaged in bins of {up_to}{} rounds.", significant(widest, 3))
        }));
        figure.caption.extend((beyond > 1e-4).then(|| {
            format!("Up to {} of a curve's games last beyond the right edge.", percent(beyond))
        }));
        let (log_x, log_y) = self.log.unwrap_or_default();
        Figure {
            slug: "distribution".into(),
            title: "How often each length occurs".into(),
            x: Axis {
                range: (!log_x).then_some((0.0, last + 1.0)),
                ..Axis::new("Length of the game (rounds)", log_x).whole(true)
            },
            y: Axis::new("Chance of this length (%)", log_y),
            key: vec![(Glyph::Line, "exact".into()), (Glyph::Bar, "simulated".into())],
            ..figure
        }
    }

    pub fn survival(&self) -> Figure {
        let games = self.mixtures.iter().map(|mixture| mixture.tally.games()).max().unwrap_or(0);
        let floor = if games == 0 { 1e-6 } else { (0.5 / games as f64).min(1e-3) };
        let edges = self.edges(
            self.mixtures.iter().map(|mixture| mixture.reach(floor)).fold(2.0, f64::max),
            200.0,
        );
        let (log_x, log_y) = self.log.unwrap_or((false, true));
        let mut mixtures = self.mixtures.iter();
        let mut figure = self.split.figure(|panel, series| {
            let Some(mixture) = mixtures.next() else { return };
            panel.add(Glyph::Line, series.color, edges.iter().copied().zip(mixture.over(&edges)));
            let simulated = edges
                .iter()
                .step_by(edges.len().div_ceil(if self.split.colors > 4 { 12 } else { 40 }))
                .filter_map(|edge| Some((*edge, mixture.simulated_over(*edge)?)));
            panel.add(
                if mixture.chains.is_empty() { Glyph::Diamond } else { Glyph::Ring },
                series.color,
                simulated.filter(|(_, share)| *share > 0.0),
            );
        });
        let lowest =
            figure.marks().flat_map(|mark| &mark.points).map(|(_, y)| *y).fold(0.1, f64::min);
        figure.caption.extend(self.notes.iter().cloned());
        Figure {
            slug: "survival".into(),
            title: "How rare long games are".into(),
            x: Axis::new("Rounds", log_x).whole(true),
            y: Axis {
                range: log_y.then_some((lowest.max(floor) * 0.7, 1.5)),
                ..Axis::new("Chance that the game lasts longer", log_y)
            },
            key: vec![
                (Glyph::Line, "exact".into()),
                (Glyph::Ring, "simulated".into()),
                (Glyph::Diamond, "simulated only: no exact value".into()),
            ],
            ..figure
        }
    }
}

fn percent(share: f64) -> String {
    if share < 0.1 { format!("{}%", significant(100.0 * share, 2)) } else { chance(share) }
}
