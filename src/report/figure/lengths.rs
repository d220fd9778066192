//! The distribution of lengths, and its tail.

use rayon::prelude::*;

use super::line::STAND_IN;
use super::request::{MOST_VIEWS, Request, Views};
use super::split::Split;
use crate::analysis::column::Row;
use crate::analysis::groups::{select, thinned};
use crate::analysis::measure::Gaps;
use crate::analysis::mixture::{ExactChain, ExactMixture, Mixture};
use crate::analysis::slice::RowSlice;
use crate::analysis::study::Study;
use crate::base::datum::Datum;
use crate::base::error::Result;
use crate::base::words::{counted, grouped, significant};
use crate::plot::model::{Axis, Coordinates, Figure, Glyph, Panel};
use crate::report::wording::notes::gaps;
use crate::report::wording::values::percent;
use crate::store::columns::Status;

const MOST_JOBS_IN_SERIES: usize = 40;
const MOST_JOBS: usize = 200;

/// The [effort](Mixture::effort) that is spent on views other than the usual one. It covers the
/// default sweep, and takes well under a second.
const EFFORT_FOR_OTHER_VIEWS: f64 = 3e8;

/// A view's chains are solved again, and held all at once, if they have up to this many states.
const MOST_SEARCHED_STATES: f64 = 2e6;

/// The distribution is drawn until this share of the games is left.
const LEFT_BEYOND: f64 = 0.005;

/// The games of one view: a mixture for each series of its split.
struct PooledView {
    split: Split,
    mixtures: Vec<Mixture>,
    rows: Vec<Row>,
    /// For each series, the rows that it pools, and the number that they were chosen from.
    members: Vec<(Vec<Row>, usize)>,
}

/// The views of the distribution, and those of its tail.
pub fn views(study: &Study, request: &Request, slice: RowSlice) -> Result<[Views; 2]> {
    let (slices, mut usual) = slice.with_alternatives(&request.rows, MOST_VIEWS);
    let (mut pooled, mut groups): (Vec<PooledView>, Vec<Vec<Row>>) = (Vec::new(), Vec::new());
    for slice in slices {
        let request = request.within(slice);
        let split = Split::new(study, &request, &[], true);
        let members = members(study, &split)?;
        groups.extend(members.iter().map(|(rows, _)| rows.clone()));
        pooled.push(PooledView { split, mixtures: Vec::new(), rows: request.rows, members });
    }
    let mut mixtures = Mixture::each_of(study, &groups)?.into_iter();
    let mut effort_left = EFFORT_FOR_OTHER_VIEWS;
    let mut affordable: Vec<PooledView> = Vec::new();
    let usual_among_all = usual;
    for (index, mut view) in pooled.into_iter().enumerate() {
        view.mixtures = mixtures.by_ref().take(view.split.series.len()).collect();
        let effort: f64 = view.mixtures.iter().map(Mixture::effort).sum();
        if index == usual_among_all {
            usual = affordable.len();
        } else if effort <= effort_left {
            effort_left -= effort;
        } else {
            continue;
        }
        affordable.push(view);
    }
    let (distributions, tails): (Vec<Figure>, Vec<Figure>) =
        affordable.par_iter().map(|view| view.figures(study, request)).unzip();
    Ok([distributions, tails].map(|figures| Views { figures, usual }))
}

fn members(study: &Study, split: &Split) -> Result<Vec<(Vec<Row>, usize)>> {
    let most = (MOST_JOBS / split.series.len().max(1)).clamp(1, MOST_JOBS_IN_SERIES);
    let mut members: Vec<(Vec<Row>, usize)> = Vec::new();
    for series in &split.series {
        // An exact curve that stands beside simulated bars must be for the same jobs.
        let mut rows: Vec<Row> = select(&series.rows, |row| study.is_simulated(row));
        if rows.is_empty() {
            rows = select(&series.rows, |row| study.status(row) != Status::Infeasible);
        }
        let rows: Vec<Row> = study.distinct_jobs(&rows)?;
        members.push((thinned(&rows, most), rows.len()));
    }
    Ok(members)
}

/// Whole lengths from 0 to past `end`, evenly spaced on the axis. Where only every so many lengths
/// occur, a bin of several holds whole periods, or the curve would zigzag.
fn edges(end: f64, most_bins: f64, is_log: bool, period: f64) -> Vec<f64> {
    if is_log {
        let mut edges: Vec<f64> = vec![0.0];
        edges.extend(
            (0..=most_bins as u32).map(|bin| end.powf(f64::from(bin) / most_bins.floor()).round()),
        );
        edges.dedup();
        return edges;
    }
    let width = (end / most_bins).ceil().max(1.0);
    let width =
        if width > 1.0 && period <= 2.0 * width { (width / period).ceil() * period } else { width };
    (0..=(end / width).ceil() as usize).map(|bin| bin as f64 * width).collect()
}

/// The lengths above one edge, up to the next.
struct LengthBin {
    after: f64,
    until: f64,
    /// The average chance of each of them.
    chance: f64,
}

impl LengthBin {
    /// `over` has the chance to pass each edge.
    fn each_of(edges: &[f64], over: &[f64]) -> Vec<Self> {
        let mut bins: Vec<Self> = Vec::new();
        for (&[after, until], [more, fewer]) in edges.array_windows().zip(over.array_windows()) {
            bins.push(Self { after, until, chance: (more - fewer).max(0.0) / (until - after) });
        }
        bins
    }

    fn top(&self) -> Coordinates {
        (f64::midpoint(self.after, self.until) + 0.5, 100.0 * self.chance)
    }
}

impl PooledView {
    fn figures(&self, study: &Study, request: &Request) -> (Figure, Figure) {
        let states: f64 = self.mixtures.iter().filter_map(Mixture::searched_states).sum();
        let chains_of = |mixture: &Mixture| {
            let is_cheap = states <= MOST_SEARCHED_STATES || mixture.searched_states() == Some(0.0);
            if is_cheap { mixture.chains() } else { Vec::new() }
        };
        let chains: Vec<Vec<ExactChain>> = self.mixtures.par_iter().map(chains_of).collect();
        let mut exact: Vec<ExactMixture<'_>> =
            chains.iter().map(|it| ExactMixture::new(it)).collect();
        let mut figures = (self.distribution(request, &mut exact), self.tail(request, &mut exact));
        let lacks_curve = chains
            .iter()
            .zip(&self.mixtures)
            .any(|(it, mixture)| it.is_empty() && mixture.tally.games() > 0);
        for figure in [&mut figures.0, &mut figures.1] {
            self.note_members(study, figure);
            if lacks_curve {
                figure
                    .note("Where the states are too many to solve here, only the simulated games are drawn.".to_owned());
            }
        }
        figures
    }

    fn note_members(&self, study: &Study, figure: &mut Figure) {
        self.split.note(figure, |places| {
            let (rows, all) = places.iter().map(|it| &self.members[*it]).max_by_key(|it| it.1)?;
            let chosen = if *all > rows.len() {
                format!(", chosen evenly from {}", grouped(*all))
            } else {
                String::new()
            };
            let seeds = counted(rows.len(), "seed");
            (*all > 1).then(|| format!("A curve pools the games of up to {seeds}{chosen}."))
        });
        self.split.note(figure, |places| {
            let rows = places.iter().flat_map(|place| &self.members[*place].0);
            let endless = rows.filter(|row| study.status(**row) == Status::Endless).count();
            (endless > 0)
                .then(|| format!("In {}, some games never end.", counted(endless, "endless row")))
        });
        self.split.note_rows(figure, &self.rows, |rows| {
            let infeasible = select(rows, |row| study.status(row) == Status::Infeasible).len();
            gaps(Gaps { rows: rows.len(), infeasible, ..Gaps::default() })
        });
    }

    /// The length that the games of every series pass with at most about this chance.
    fn reach(&self, exact: &mut [ExactMixture<'_>], chance: f64) -> f64 {
        let each = exact.iter_mut().zip(&self.mixtures);
        each.map(|(exact, it)| exact.reach(chance).unwrap_or_else(|| it.simulated_reach(chance)))
            .fold(2.0, f64::max)
    }

    fn distribution(&self, request: &Request, exact: &mut [ExactMixture<'_>]) -> Figure {
        // Bars hide each other, so each colour gets a panel unless the user has placed it.
        let are_apart = !request.is_own && self.split.panels() == 1 && self.split.series.len() > 1;
        let most_bins = if are_apart || self.split.panels() > 1 { 60.0 } else { 160.0 };
        let (end, is_log) = (self.reach(exact, LEFT_BEYOND), request.log_x == Some(true));
        let period = exact.iter().map(|it| it.period).max().unwrap_or(1) as f64;
        let fine: Vec<f64> = edges(end, most_bins, is_log, period);
        let mut figure = self.split.figure(&["from", "to", "exact", "simulated"]);
        if are_apart {
            let titles =
                self.split.series.iter().map(|series| figure.series[series.index].0.clone());
            figure.panels = titles.map(|title| Panel { title, ..Panel::default() }).collect();
            figure.series.clear();
        }
        let (mut beyond, mut widest): (Vec<f64>, f64) = (Vec::new(), 1.0);
        for (index, (series, mixture)) in self.split.series.iter().zip(&self.mixtures).enumerate() {
            let panel = &mut figure.panels[if are_apart { index } else { series.panel }];
            let over: Vec<f64> = exact[index].over(&fine);
            panel.add(
                Glyph::Line,
                series.brush,
                LengthBin::each_of(&fine, &over).iter().map(LengthBin::top),
            );
            // Few games get few bars, or the bars would be a comb.
            let games = mixture.tally.games() as f64;
            let bars =
                if games > 0.0 { (1.5 * games.sqrt()).clamp(6.0, most_bins) } else { most_bins };
            let coarse: Vec<f64> = edges(end, bars, is_log, period);
            let shares: Vec<f64> = mixture.simulated_over(&coarse);
            beyond.push(over.last().or(shares.last()).copied().unwrap_or(0.0));
            let simulated: Vec<LengthBin> = LengthBin::each_of(&coarse, &shares);
            let solved: Vec<LengthBin> = LengthBin::each_of(&coarse, &exact[index].over(&coarse));
            for place in 0..simulated.len().max(solved.len()) {
                let (solved, simulated) = (solved.get(place), simulated.get(place));
                let Some(bin) = simulated.or(solved) else { break };
                if simulated.is_some() && bin.chance > 0.0 {
                    panel.add(
                        Glyph::Bar,
                        series.brush,
                        [(bin.after + 0.5, 0.0), (bin.until + 0.5, bin.top().1)],
                    );
                }
                widest = widest.max(bin.until - bin.after);
                let [solved, simulated] =
                    [solved, simulated].map(|bin| Datum::from(bin.map(|it| it.chance)));
                series.read(
                    panel,
                    bin.top(),
                    [(bin.after + 1.0).into(), bin.until.into(), solved, simulated],
                );
            }
        }
        figure.slug = "distribution".into();
        figure.title = "How often each length occurs".into();
        figure.x = Axis::new("Length of the game (rounds)", is_log).whole(true);
        if !is_log {
            figure.x.range = Some((0.0, fine[fine.len() - 1] + 1.0));
        }
        figure.y = Axis::new("Chance of this length (%)", request.log_y == Some(true));
        figure.explain(Glyph::Line, "exact");
        figure.explain(Glyph::Bar, "simulated");
        if widest > 1.0 {
            figure.note(format!(
                "Lengths are averaged in bins of up to {} rounds.",
                significant(widest, 3)
            ));
        }
        self.split.note(&mut figure, |places| {
            let most = places.iter().map(|place| beyond[*place]).fold(0.0, f64::max);
            let share = percent(most);
            (most > 1e-4)
                .then(|| format!("Up to {share} of a curve's games last beyond the right edge."))
        });
        let chance = if widest > 1.0 { "Mean chance of each length" } else { "Chance" };
        figure.label("from", "Length (rounds), from");
        for kind in ["exact", "simulated"] {
            figure.label_percent(kind, &format!("{chance}, {kind}"));
        }
        figure
    }

    fn tail(&self, request: &Request, exact: &mut [ExactMixture<'_>]) -> Figure {
        let games = self.mixtures.iter().map(|mixture| mixture.tally.games()).max().unwrap_or(0);
        let floor = if games == 0 { 1e-6 } else { (0.5 / games as f64).min(1e-3) };
        let mut end = self.reach(exact, floor);
        let longest =
            self.mixtures.iter().filter_map(|it| it.tally.lengths.last()).map(|it| it.0).max();
        // Among many boards, one slow one may have games far beyond all the others' tails.
        let is_one_board = self.mixtures.iter().all(|mixture| mixture.job_count() <= 1);
        if let Some(longest) = longest.filter(|it| is_one_board || (*it as f64) < 3.0 * end) {
            end = end.max(longest as f64);
        }
        let is_log = request.log_x == Some(true);
        let (fine, rings) =
            (edges(end, 200.0, is_log, 1.0), if self.split.colors > 4 { 12.0 } else { 36.0 });
        let mut figure = self.split.figure(&["rounds", "exact", "simulated"]);
        for ((series, mixture), exact) in self.split.series.iter().zip(&self.mixtures).zip(exact) {
            let panel = &mut figure.panels[series.panel];
            panel.add(Glyph::Line, series.brush, fine.iter().copied().zip(exact.over(&fine)));
            let mut lengths: Vec<f64> = edges(end, rings, is_log, 1.0);
            // The last ring is the longest game, which lasts longer than the round before its last.
            if let Some((own, _)) = mixture.tally.lengths.last().filter(|it| it.0 as f64 <= end) {
                lengths.push(*own as f64 - 1.0);
                lengths.sort_by(f64::total_cmp);
                lengths.dedup();
            }
            let (solved, shares) = (exact.over(&lengths), mixture.simulated_over(&lengths));
            for (place, rounds) in lengths.into_iter().enumerate() {
                let (solved, share) = (solved.get(place).copied(), shares.get(place).copied());
                let seen = share.filter(|share| *share > 0.0);
                let glyph = if solved.is_some() { Glyph::Ring } else { Glyph::Diamond };
                panel.add(glyph, series.brush, seen.map(|share| (rounds, share)));
                if let Some(chance) = seen.or(solved) {
                    series.read(
                        panel,
                        (rounds, chance),
                        [rounds.into(), solved.into(), share.into()],
                    );
                }
            }
        }
        let lowest =
            figure.marks().flat_map(|mark| &mark.points).map(|(_, y)| *y).fold(0.1, f64::min);
        figure.slug = "survival".into();
        figure.title = "How rare long games are".into();
        figure.x = Axis::new("Rounds", is_log).whole(true);
        figure.y = Axis::new("Chance that the game lasts longer", request.log_y.unwrap_or(true));
        if figure.y.is_log() {
            figure.y.range = Some((lowest.max(floor) * 0.7, 1.5));
        }
        figure.explain(Glyph::Line, "exact");
        figure.explain(Glyph::Ring, "simulated");
        figure.explain(Glyph::Diamond, STAND_IN);
        figure.label("rounds", "Rounds");
        for kind in ["exact", "simulated"] {
            figure.label(kind, format!("Chance to last longer, {kind}"));
        }
        self.split.note(&mut figure, |places| {
            let tallies = places.iter().map(|place| &self.mixtures[*place].tally);
            let longest = tallies.clone().filter_map(|it| Some(it.lengths.last()?.0)).max()?;
            let beyond = if longest as f64 > end { ", beyond the right edge" } else { "" };
            let rounds = counted(longest, "round");
            (tallies.clone().all(|tally| tally.unfinished == 0))
                .then(|| format!("The longest simulated game took {rounds}{beyond}."))
        });
        figure
    }
}
