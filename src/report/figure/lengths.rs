//! Plots of the distribution of game lengths: its probability mass function and its survival
//! function.

use rayon::prelude::*;

use super::facets::Facets;
use super::line::FALLBACK_LABEL;
use super::request::{MAX_VIEWS, PlotRequest, Views};
use crate::analysis::column::Row;
use crate::analysis::groups::{filter_rows, subsample};
use crate::analysis::measure::MissingCounts;
use crate::analysis::mixture::{ExactChain, ExactMixture, Mixture};
use crate::analysis::slice::RowSlice;
use crate::analysis::study::Study;
use crate::base::datum::Datum;
use crate::base::error::Result;
use crate::base::text::{format_integer, format_significant, pluralize};
use crate::columns::Status;
use crate::plot::model::{Axis, Coordinates, Figure, Glyph, Panel};
use crate::report::text::notes::describe_gaps;
use crate::report::text::values::format_percent;

const MAX_JOBS_IN_SERIES: usize = 40;
const MAX_JOBS: usize = 200;

/// The total [cost](Mixture::estimated_cost) allowed for views other than the default. It covers
/// the default sweep, and takes well under a second.
const OTHER_VIEWS_COST_BUDGET: f64 = 3e8;

/// A view's general chains are solved again, all in memory at once, only up to this many states.
const MAX_SEARCHED_STATES: f64 = 2e6;

/// The distribution plot ends where the survival function falls to this value.
const TAIL_CUTOFF: f64 = 0.005;

/// The pooled games of one view, with a mixture distribution for each series.
struct PooledView {
    facets: Facets,
    mixtures: Vec<Mixture>,
    rows: Vec<Row>,
    /// For each series, the pooled rows and the number of jobs that they were sampled from.
    members: Vec<(Vec<Row>, usize)>,
}

/// Returns the views of the distribution plot, and those of the survival plot.
pub fn views(study: &Study, request: &PlotRequest, slice: RowSlice) -> Result<[Views; 2]> {
    let (slices, mut default_view) = slice.with_alternatives(&request.rows, MAX_VIEWS);
    let (mut pooled, mut groups): (Vec<PooledView>, Vec<Vec<Row>>) = (Vec::new(), Vec::new());
    for slice in slices {
        let request = request.restricted_to(slice);
        let facets = Facets::new(study, &request, &[], true);
        let members = sample_members(study, &facets)?;
        groups.extend(members.iter().map(|(rows, _)| rows.clone()));
        pooled.push(PooledView { facets, mixtures: Vec::new(), rows: request.rows, members });
    }
    let mut mixtures = Mixture::for_groups(study, &groups)?.into_iter();
    let mut budget_left = OTHER_VIEWS_COST_BUDGET;
    let mut affordable: Vec<PooledView> = Vec::new();
    let original_default = default_view;
    for (index, mut view) in pooled.into_iter().enumerate() {
        view.mixtures = mixtures.by_ref().take(view.facets.series.len()).collect();
        let cost: f64 = view.mixtures.iter().map(Mixture::estimated_cost).sum();
        if index == original_default {
            default_view = affordable.len();
        } else if cost <= budget_left {
            budget_left -= cost;
        } else {
            continue;
        }
        affordable.push(view);
    }
    let (distributions, tails): (Vec<Figure>, Vec<Figure>) =
        affordable.par_iter().map(|view| view.figures(study, request)).unzip();
    Ok([distributions, tails].map(|figures| Views { figures, default_view }))
}

fn sample_members(study: &Study, facets: &Facets) -> Result<Vec<(Vec<Row>, usize)>> {
    let max_jobs = (MAX_JOBS / facets.series.len().max(1)).clamp(1, MAX_JOBS_IN_SERIES);
    let mut members: Vec<(Vec<Row>, usize)> = Vec::new();
    for series in &facets.series {
        // The exact curve must describe the same jobs as the simulated bars.
        let mut rows: Vec<Row> = filter_rows(&series.rows, |row| study.is_simulated(row));
        if rows.is_empty() {
            rows = filter_rows(&series.rows, |row| study.status(row) != Status::Infeasible);
        }
        let rows: Vec<Row> = study.distinct_jobs(&rows)?;
        members.push((subsample(&rows, max_jobs), rows.len()));
    }
    Ok(members)
}

/// Returns integer bin edges from 0 to about `end`, evenly spaced on the axis. If the lengths are
/// periodic, a linear bin that is wider than 1 spans whole periods, or the curve would zigzag.
fn bin_edges(end: f64, max_bins: f64, is_log: bool, period: f64) -> Vec<f64> {
    if is_log {
        let mut edges: Vec<f64> = vec![0.0];
        edges.extend(
            (0..=max_bins as u32).map(|bin| end.powf(f64::from(bin) / max_bins.floor()).round()),
        );
        edges.dedup();
        return edges;
    }
    let width = (end / max_bins).ceil().max(1.0);
    let width =
        if width > 1.0 && period <= 2.0 * width { (width / period).ceil() * period } else { width };
    (0..=(end / width).ceil() as usize).map(|bin| bin as f64 * width).collect()
}

/// A histogram bin of the lengths in `(lower, upper]`.
struct LengthBin {
    lower: f64,
    upper: f64,
    /// The mean probability of a single length in the bin.
    mean_probability: f64,
}

impl LengthBin {
    /// Computes the bins by differencing `survival`, which has P(length > edge) for each edge.
    fn from_survival(edges: &[f64], survival: &[f64]) -> Vec<Self> {
        let mut bins: Vec<Self> = Vec::new();
        for (&[lower, upper], [at_lower, at_upper]) in
            edges.array_windows().zip(survival.array_windows())
        {
            bins.push(Self {
                lower,
                upper,
                mean_probability: (at_lower - at_upper).max(0.0) / (upper - lower),
            });
        }
        bins
    }

    fn top(&self) -> Coordinates {
        (f64::midpoint(self.lower, self.upper) + 0.5, 100.0 * self.mean_probability)
    }
}

impl PooledView {
    fn figures(&self, study: &Study, request: &PlotRequest) -> (Figure, Figure) {
        let states: f64 = self.mixtures.iter().filter_map(Mixture::explored_states).sum();
        let chains_of = |mixture: &Mixture| {
            let is_cheap = states <= MAX_SEARCHED_STATES || mixture.explored_states() == Some(0.0);
            if is_cheap { mixture.chains() } else { Vec::new() }
        };
        let chains: Vec<Vec<ExactChain>> = self.mixtures.par_iter().map(chains_of).collect();
        let mut exact: Vec<ExactMixture<'_>> =
            chains.iter().map(|it| ExactMixture::new(it)).collect();
        let mut figures =
            (self.distribution_plot(request, &mut exact), self.survival_plot(request, &mut exact));
        let lacks_curve = chains
            .iter()
            .zip(&self.mixtures)
            .any(|(it, mixture)| it.is_empty() && mixture.tally.games() > 0);
        for figure in [&mut figures.0, &mut figures.1] {
            self.note_members(study, figure);
            if lacks_curve {
                figure
                    .add_note("Where the states are too many to solve here, only the simulated games are drawn.".to_owned());
            }
        }
        figures
    }

    fn note_members(&self, study: &Study, figure: &mut Figure) {
        self.facets.add_series_note(figure, |indices| {
            let (rows, all) = indices.iter().map(|it| &self.members[*it]).max_by_key(|it| it.1)?;
            let chosen = if *all > rows.len() {
                format!(", chosen evenly from {}", format_integer(*all))
            } else {
                String::new()
            };
            let seeds = pluralize(rows.len(), "seed");
            (*all > 1).then(|| format!("A curve pools the games of up to {seeds}{chosen}."))
        });
        self.facets.add_series_note(figure, |indices| {
            let rows = indices.iter().flat_map(|position| &self.members[*position].0);
            let endless = rows.filter(|row| study.status(**row) == Status::Endless).count();
            (endless > 0)
                .then(|| format!("In {}, some games never end.", pluralize(endless, "endless row")))
        });
        self.facets.add_rows_note(figure, &self.rows, |rows| {
            let infeasible = filter_rows(rows, |row| study.status(row) == Status::Infeasible).len();
            describe_gaps(MissingCounts {
                rows: rows.len(),
                infeasible,
                ..MissingCounts::default()
            })
        });
    }

    /// Returns a length that every series exceeds with at most about `tail_probability`.
    fn upper_quantile(&self, exact: &mut [ExactMixture<'_>], tail_probability: f64) -> f64 {
        let pairs = exact.iter_mut().zip(&self.mixtures);
        pairs
            .map(|(exact, it)| {
                exact
                    .tail_length(tail_probability)
                    .unwrap_or_else(|| it.simulated_tail_length(tail_probability))
            })
            .fold(2.0, f64::max)
    }

    fn distribution_plot(&self, request: &PlotRequest, exact: &mut [ExactMixture<'_>]) -> Figure {
        // Overlapping bars hide each other, so in an automatic plot each colour gets a panel.
        let has_separate_panels =
            !request.is_custom && self.facets.panel_count() == 1 && self.facets.series.len() > 1;
        let max_bins =
            if has_separate_panels || self.facets.panel_count() > 1 { 60.0 } else { 160.0 };
        let (end, is_log) = (self.upper_quantile(exact, TAIL_CUTOFF), request.log_x == Some(true));
        let period = exact.iter().map(|it| it.period).max().unwrap_or(1) as f64;
        let fine_edges: Vec<f64> = bin_edges(end, max_bins, is_log, period);
        let mut figure = self.facets.new_figure(&["from", "to", "exact", "simulated"]);
        if has_separate_panels {
            let titles =
                self.facets.series.iter().map(|series| figure.series[series.color_index].0.clone());
            figure.panels = titles.map(|title| Panel { title, ..Panel::default() }).collect();
            figure.series.clear();
        }
        let (mut tail_masses, mut widest): (Vec<f64>, f64) = (Vec::new(), 1.0);
        for (index, (series, mixture)) in self.facets.series.iter().zip(&self.mixtures).enumerate()
        {
            let panel = &mut figure.panels[if has_separate_panels { index } else { series.panel }];
            let survival: Vec<f64> = exact[index].survival(&fine_edges);
            panel.add(
                Glyph::Line,
                series.style,
                LengthBin::from_survival(&fine_edges, &survival).iter().map(LengthBin::top),
            );
            // A small sample gets fewer bars (the square-root rule), or the histogram would be
            // ragged.
            let games = mixture.tally.games() as f64;
            let bars =
                if games > 0.0 { (1.5 * games.sqrt()).clamp(6.0, max_bins) } else { max_bins };
            let coarse_edges: Vec<f64> = bin_edges(end, bars, is_log, period);
            let simulated_survival: Vec<f64> = mixture.simulated_survival(&coarse_edges);
            tail_masses.push(survival.last().or(simulated_survival.last()).copied().unwrap_or(0.0));
            let simulated: Vec<LengthBin> =
                LengthBin::from_survival(&coarse_edges, &simulated_survival);
            let solved: Vec<LengthBin> =
                LengthBin::from_survival(&coarse_edges, &exact[index].survival(&coarse_edges));
            for position in 0..simulated.len().max(solved.len()) {
                let (solved, simulated) = (solved.get(position), simulated.get(position));
                let Some(bin) = simulated.or(solved) else { break };
                if simulated.is_some() && bin.mean_probability > 0.0 {
                    panel.add(
                        Glyph::Bar,
                        series.style,
                        [(bin.lower + 0.5, 0.0), (bin.upper + 0.5, bin.top().1)],
                    );
                }
                widest = widest.max(bin.upper - bin.lower);
                let [solved, simulated] =
                    [solved, simulated].map(|bin| Datum::from(bin.map(|it| it.mean_probability)));
                series.add_data_point(
                    panel,
                    bin.top(),
                    [(bin.lower + 1.0).into(), bin.upper.into(), solved, simulated],
                );
            }
        }
        figure.slug = "distribution".into();
        figure.title = "How often each length occurs".into();
        figure.x = Axis::new("Length of the game (rounds)", is_log).integer(true);
        if !is_log {
            figure.x.range = Some((0.0, fine_edges[fine_edges.len() - 1] + 1.0));
        }
        figure.y = Axis::new("Probability (%)", request.log_y == Some(true));
        figure.add_legend_key(Glyph::Line, "exact");
        figure.add_legend_key(Glyph::Bar, "simulated");
        if widest > 1.0 {
            figure.add_note(format!(
                "Lengths are averaged in bins of up to {} rounds.",
                format_significant(widest, 3)
            ));
        }
        self.facets.add_series_note(&mut figure, |indices| {
            let max_tail_mass =
                indices.iter().map(|position| tail_masses[*position]).fold(0.0, f64::max);
            let percentage = format_percent(max_tail_mass);
            (max_tail_mass > 1e-4).then(|| {
                format!("Up to {percentage} of a curve's games last beyond the right edge.")
            })
        });
        let label_prefix = if widest > 1.0 { "Mean probability per length" } else { "Probability" };
        figure.label("from", "Length (rounds), from");
        for kind in ["exact", "simulated"] {
            figure.label_percent(kind, &format!("{label_prefix}, {kind}"));
        }
        figure
    }

    fn survival_plot(&self, request: &PlotRequest, exact: &mut [ExactMixture<'_>]) -> Figure {
        let games = self.mixtures.iter().map(|mixture| mixture.tally.games()).max().unwrap_or(0);
        let floor = if games == 0 { 1e-6 } else { (0.5 / games as f64).min(1e-3) };
        let mut end = self.upper_quantile(exact, floor);
        let longest =
            self.mixtures.iter().filter_map(|it| it.tally.lengths.last()).map(|it| it.0).max();
        // In a pool of boards, one slow board may have games far beyond all the others' tails.
        let is_one_board = self.mixtures.iter().all(|mixture| mixture.job_count() <= 1);
        if let Some(longest) = longest.filter(|it| is_one_board || (*it as f64) < 3.0 * end) {
            end = end.max(longest as f64);
        }
        let is_log = request.log_x == Some(true);
        let (fine_edges, rings) = (
            bin_edges(end, 200.0, is_log, 1.0),
            if self.facets.color_count > 4 { 12.0 } else { 36.0 },
        );
        let mut figure = self.facets.new_figure(&["rounds", "exact", "simulated"]);
        for ((series, mixture), exact) in self.facets.series.iter().zip(&self.mixtures).zip(exact) {
            let panel = &mut figure.panels[series.panel];
            panel.add(
                Glyph::Line,
                series.style,
                fine_edges.iter().copied().zip(exact.survival(&fine_edges)),
            );
            let mut lengths: Vec<f64> = bin_edges(end, rings, is_log, 1.0);
            // The last ring marks the longest game, at the largest t that its length exceeds.
            if let Some((longest_game, _)) =
                mixture.tally.lengths.last().filter(|it| it.0 as f64 <= end)
            {
                lengths.push(*longest_game as f64 - 1.0);
                lengths.sort_by(f64::total_cmp);
                lengths.dedup();
            }
            let (solved, simulated_survival) =
                (exact.survival(&lengths), mixture.simulated_survival(&lengths));
            for (position, rounds) in lengths.into_iter().enumerate() {
                let (solved, fraction) =
                    (solved.get(position).copied(), simulated_survival.get(position).copied());
                let observed = fraction.filter(|share| *share > 0.0);
                let glyph = if solved.is_some() { Glyph::Ring } else { Glyph::Diamond };
                panel.add(glyph, series.style, observed.map(|share| (rounds, share)));
                if let Some(probability) = observed.or(solved) {
                    series.add_data_point(
                        panel,
                        (rounds, probability),
                        [rounds.into(), solved.into(), fraction.into()],
                    );
                }
            }
        }
        let lowest =
            figure.marks().flat_map(|mark| &mark.points).map(|(_, y)| *y).fold(0.1, f64::min);
        figure.slug = "survival".into();
        figure.title = "How rare long games are".into();
        figure.x = Axis::new("Rounds", is_log).integer(true);
        figure.y = Axis::new("Probability of a longer game", request.log_y.unwrap_or(true));
        if figure.y.is_log() {
            figure.y.range = Some((lowest.max(floor) * 0.7, 1.5));
        }
        figure.add_legend_key(Glyph::Line, "exact");
        figure.add_legend_key(Glyph::Ring, "simulated");
        figure.add_legend_key(Glyph::Diamond, FALLBACK_LABEL);
        figure.label("rounds", "Rounds");
        for kind in ["exact", "simulated"] {
            figure.label(kind, format!("Probability of a longer game, {kind}"));
        }
        self.facets.add_series_note(&mut figure, |indices| {
            let tallies = indices.iter().map(|position| &self.mixtures[*position].tally);
            let longest = tallies.clone().filter_map(|it| Some(it.lengths.last()?.0)).max()?;
            let suffix = if longest as f64 > end { ", beyond the right edge" } else { "" };
            let rounds = pluralize(longest, "round");
            (tallies.clone().all(|tally| tally.unfinished == 0))
                .then(|| format!("The longest simulated game took {rounds}{suffix}."))
        });
        figure
    }
}
