//! Chooses and builds the automatic plots for a grid, skipping uninformative ones.

use rayon::prelude::*;

use super::heatmap::{self, ColorMode};
use super::request::{PlotRequest, Views};
use super::{agreement, effects, lengths, line, scaling, scores, seats, seed_spread};
use crate::analysis::column::{Col, Row};
use crate::analysis::findings::{main_outcomes, relative_columns};
use crate::analysis::groups::Groups;
use crate::analysis::law::requests::LawGroup;
use crate::analysis::measure::Measure;
use crate::analysis::overview::Analysis;
use crate::analysis::slice::RowSlice;
use crate::analysis::study::Study;
use crate::base::error::Result;
use crate::columns::{ColumnId, Stat};

const MAX_LINE_PLOTS: usize = 6;

/// A heat map needs this many levels on each axis. With fewer, a line plot is clearer.
const MIN_HEAT_LEVELS: usize = 4;

enum AutoPlot<'a> {
    /// A group of laws. If the boolean is set, the axes are log-log and extend to the check values.
    Laws(LawGroup<'a>, bool),
    Relative,
    Effects,
    /// The expected length against a variable. If the boolean is set, other factors are held fixed.
    Line(Col, bool),
    /// A game-specific outcome (the second column) against a variable (the first).
    Outcome(Col, Col),
    SimulatedMeans(Col),
    Convergence,
    Heatmap([Col; 2], ColorMode),
    SeedSpread,
    ScoreDistribution,
    LengthDistribution,
    Seats,
    Agreement,
}

/// Builds the automatic plots, with the main plot first.
pub fn views(analysis: &Analysis<'_>, request: &PlotRequest) -> Result<Vec<Views>> {
    let choices: Vec<AutoPlot<'_>> = select_plots(analysis, &request.rows)?;
    let drawn =
        choices.par_iter().with_max_len(1).map(|choice| build_views(analysis, request, choice));
    let drawn: Vec<Vec<Views>> = drawn.collect::<Result<_>>()?;
    Ok(drawn.into_iter().flatten().filter(|views| !views.default_figure().is_empty()).collect())
}

fn select_plots<'a>(analysis: &'a Analysis<'_>, rows: &[Row]) -> Result<Vec<AutoPlot<'a>>> {
    let study = analysis.study;
    let mut choices: Vec<AutoPlot<'a>> = Vec::new();
    let mean = study.data.stat(Stat::Mean)?;
    let groups: Vec<LawGroup<'a>> = analysis.laws.groups();
    for group in &groups {
        let law = group.preferred();
        let is_positive = law
            .series
            .iter()
            .flat_map(|it| &it.swept)
            .all(|it| it.observation.x > 0.0 && it.observation.value > 0.0);
        let has_log_plot = is_positive && (law.y.id == mean.id || law.has_checks());
        if law.y.id == mean.id || !has_log_plot {
            choices.push(AutoPlot::Laws(group.clone(), false));
        }
        choices.extend(has_log_plot.then(|| AutoPlot::Laws(group.clone(), true)));
    }
    if analysis.has_many_factors() {
        choices.push(AutoPlot::Effects);
    }
    if relative_columns(study)?.is_some() {
        choices.push(AutoPlot::Relative);
    }
    let lines: Vec<Col> = line_factors(study, rows)?;
    for (index, x) in lines.iter().enumerate() {
        if !groups.iter().any(|group| group.preferred().has_axes(&mean, x)) {
            // The first plot already shows the other factors as colours, so a categorical plot
            // holds them fixed.
            let is_sliced = index > 0 && !x.is_numeric() && lines[0].is_numeric();
            choices.push(AutoPlot::Line(x.clone(), is_sliced));
        }
    }
    for outcome in main_outcomes(study)? {
        let mut trends = analysis.outcome_trends.iter().filter(|it| it.measured.id == outcome.id);
        if let Some(trend) = trends.find(|it| it.levels > 2) {
            choices.push(AutoPlot::Outcome(trend.factor().clone(), outcome.clone()));
        }
    }
    if let Some(games) = study.factors.iter().find(|factor| factor.id == study.games.id) {
        choices.extend([AutoPlot::Convergence, AutoPlot::SimulatedMeans(games.clone())]);
    }
    choices.push(AutoPlot::SeedSpread);
    if !analysis.has_many_factors() && analysis.variance_shares.sources.len() > 2 {
        choices.push(AutoPlot::Effects);
    }
    let with_levels = |columns: &[Col], min_levels: usize| -> Vec<Col> {
        columns
            .iter()
            .filter(|it| it.is_numeric() && Groups::by(rows, it).len() >= min_levels)
            .cloned()
            .collect()
    };
    let (swept, drawn) =
        (with_levels(&study.model_factors(), MIN_HEAT_LEVELS), with_levels(&study.drawn, 2));
    if let [x, y, ..] = &swept[..] {
        choices.push(AutoPlot::Heatmap([x.clone(), y.clone()], ColorMode::Value));
    }
    let color_mode = if study.factors.is_empty() { ColorMode::Value } else { ColorMode::Ratio };
    match (&drawn[..], swept.first()) {
        _ if study.is_comparison() => {}
        ([x, y, ..], _) => choices.push(AutoPlot::Heatmap([x.clone(), y.clone()], color_mode)),
        ([y], Some(x)) => choices.push(AutoPlot::Heatmap([x.clone(), y.clone()], ColorMode::Value)),
        ([x], None) => choices.push(AutoPlot::Line(x.clone(), false)),
        ([], _) => {}
    }
    choices.extend([
        AutoPlot::ScoreDistribution,
        AutoPlot::LengthDistribution,
        AutoPlot::Seats,
        AutoPlot::Agreement,
    ]);
    Ok(choices)
}

/// Returns the factors that get their own line plot.
fn line_factors(study: &Study, rows: &[Row]) -> Result<Vec<Col>> {
    let mean = Measure::mean(study)?;
    let mut factors: Vec<Col> = study.model_factors();
    factors.retain(|factor| affects_mean(&mean, rows, factor));
    let sets = Groups::by(rows, &study.data.experiment);
    let is_shared = |factor: &Col| sets.iter().all(|rows| factor.varies_in(rows));
    if factors.iter().any(is_shared) {
        factors.retain(is_shared);
    }
    // Except for the size, a factor with two levels is clearer as two colours in another plot.
    factors.retain(|factor| factor.is_size() || Groups::by(&study.cell_rows, factor).len() > 2);
    factors.truncate(MAX_LINE_PLOTS);
    Ok(factors)
}

/// Whether the mean varies with `factor` while the other factors and the seed are held fixed. It is
/// assumed to if a mean is missing, or if no two rows differ in this factor alone.
fn affects_mean(mean: &Measure<'_>, rows: &[Row], factor: &Col) -> bool {
    let mut others: Vec<Col> = mean.study.factors.clone();
    others.retain(|other| other.id != factor.id);
    others.push(mean.study.seed.clone());
    let groups = Groups::new(rows, &others);
    let differ =
        |rows: &[Row]| mean.stats(rows).is_some_and(|it| it.varies() || it.count < rows.len());
    factor.varies_in(rows) && (groups.len() == rows.len() || groups.iter().any(differ))
}

fn build_views(
    analysis: &Analysis<'_>,
    request: &PlotRequest,
    choice: &AutoPlot<'_>,
) -> Result<Vec<Views>> {
    let study = analysis.study;
    let mean = study.data.stat(Stat::Mean)?;
    let views: Option<Views> = match choice {
        AutoPlot::Laws(group, is_log_log) => Some(law_views(study, request, group, *is_log_log)?),
        AutoPlot::Relative => relative_views(study, request)?,
        AutoPlot::Effects => Some(effects::figure(request, &analysis.variance_shares).into()),
        AutoPlot::Line(x, is_sliced) => {
            let free: Vec<Col> =
                if *is_sliced { vec![x.clone()] } else { shown_factors(study, &[x], 1) };
            let slice = RowSlice::typical(study, &request.rows, &free);
            Some(Views::from_slices(request, slice, |request| {
                line::figure(study, request, x, &mean)
            })?)
        }
        AutoPlot::Outcome(x, y) => {
            let slice = RowSlice::typical(study, &request.rows, &shown_factors(study, &[x], 1));
            Some(Views::from_slices(request, slice, |request| line::figure(study, request, x, y))?)
        }
        AutoPlot::SimulatedMeans(games) => {
            Some(line::figure(study, request, games, &study.data.stat(Stat::SimMean)?)?.into())
        }
        AutoPlot::Convergence => agreement::convergence(study, request)?.map(Views::from),
        AutoPlot::Heatmap([x, y], ColorMode::Ratio) => {
            Some(heatmap::figure(study, request, [x, y], ColorMode::Ratio)?.into())
        }
        AutoPlot::Heatmap([x, y], color_mode) => {
            let slice = RowSlice::typical(study, &request.rows, &shown_factors(study, &[x, y], 0));
            Some(Views::from_slices(request, slice, |request| {
                heatmap::figure(study, request, [x, y], *color_mode)
            })?)
        }
        AutoPlot::SeedSpread => seed_spread::views(study, request, study.model_factors().first())?,
        AutoPlot::LengthDistribution => {
            let mut causes = study.model_factors().into_iter();
            let color = if study.is_comparison() {
                Some(study.data.experiment.clone())
            } else {
                causes.find(|it| !it.is_size())
            };
            let request = PlotRequest { color, ..request.clone() };
            let slice = RowSlice::typical(study, &request.rows, &request.facet_columns());
            return Ok(lengths::views(study, &request, slice)?.into());
        }
        AutoPlot::ScoreDistribution => scores::views(study, request)?,
        AutoPlot::Seats => seats::views(study, request)?,
        AutoPlot::Agreement => agreement::z_scores(study, request)?.map(Views::from),
    };
    Ok(views.into_iter().collect())
}

/// Returns the factors that a plot with these axes shows. If showing them all would take too many
/// panels, only `colors` factors are added to the axes, and the reader selects values for the rest.
fn shown_factors(study: &Study, axes: &[&Col], colors: usize) -> Vec<Col> {
    const MAX_PANELS: usize = 4;
    let mut shown: Vec<Col> = axes.iter().map(|axis| (*axis).clone()).collect();
    let others: Vec<Col> = study.series_factors(&study.cell_rows, &shown, &[]);
    let (colored, in_panels) = others.split_at(colors.min(others.len()));
    if study.is_comparison() || Groups::new(&study.cell_rows, in_panels).len() <= MAX_PANELS {
        return study.factors.clone();
    }
    shown.extend(colored.iter().cloned());
    shown
}

fn law_views(
    study: &Study,
    request: &PlotRequest,
    group: &LawGroup<'_>,
    is_log_log: bool,
) -> Result<Views> {
    let (mut request, law) = (request.clone(), group.preferred());
    if is_log_log {
        (request.log_x, request.log_y) = (Some(true), Some(true));
    }
    let slice = RowSlice::typical(study, &request.rows, &shown_factors(study, &[&law.x], 1));
    Views::from_slices(&request, slice, |request| {
        let mut figure = scaling::figure(study, request, group)?;
        if is_log_log {
            figure.title +=
                if law.has_checks() { ", on to the check values" } else { ", on log scales" };
            figure.slug =
                if law.y.id == ColumnId::Stat(Stat::Mean) { "scaling".into() } else { figure.slug };
        }
        Ok(figure)
    })
}

fn relative_views(study: &Study, request: &PlotRequest) -> Result<Option<Views>> {
    let Some((relative, case)) = relative_columns(study)? else { return Ok(None) };
    let baseline = study.data.sets[0].shape.relative_to.clone().unwrap_or_default();
    let slice = RowSlice::typical(study, &request.rows, std::slice::from_ref(&case));
    let views = Views::from_slices(request, slice, |request| {
        let mut figure = line::figure(study, request, &case, &relative)?;
        line::add_reference_line(&mut figure, 1.0, "no change");
        figure.title = "What each case does, seed by seed".into();
        figure.y.label = format!("Expected length relative to “{baseline}”");
        Ok(figure)
    });
    views.map(Some)
}
