//! The scaling plot: a column against a law's variable, showing each cell with its confidence
//! interval, the primary law and the user's other laws.

use super::facets::{Facets, Series};
use super::line::{ERROR_BAR_LABEL, FALLBACK_LABEL, center_heading, label_axes};
use super::positions::{AxisPositions, needs_log_scale};
use super::request::{PlotRequest, slug};
use crate::analysis::column::Row;
use crate::analysis::groups::{Groups, compare_rows, subsample};
use crate::analysis::law::fit::Observation;
use crate::analysis::law::fitted::FittedLaw;
use crate::analysis::law::requests::LawGroup;
use crate::analysis::law::series::{Law, LawCell};
use crate::analysis::law::validation::TestOutcome;
use crate::analysis::measure::{CellEstimate, Measure};
use crate::analysis::mixture::{ExactChain, ExactMixture};
use crate::analysis::study::Study;
use crate::base::datum::Datum;
use crate::base::error::Result;
use crate::columns::{ColumnId, Stat};
use crate::experiment::plot::BandKind;
use crate::expr::Operand;
use crate::games;
use crate::job::Job;
use crate::param::settings::Settings;
use crate::plot::model::{Axis, Coordinates, Figure, Glyph, Panel};
use crate::report::text::formulas::{format_formula, typeset};
use crate::report::text::notes::{describe_gaps, format_seed_counts, random_draws_clause};
use crate::report::text::values::noun;

const MAX_POINTS: usize = 100;
const CURVE_POINTS: usize = 80;
const BASELINE_POINTS: usize = 12;

/// The line styles of the primary law and of up to two others.
const CURVE_GLYPHS: [Glyph; 3] = [Glyph::Line, Glyph::Dashed, Glyph::Dotted];

/// The swept cell of one series at one x.
#[derive(Clone)]
struct PlottedCell {
    row: Row,
    at: Coordinates,
    estimate: CellEstimate,
    simulated: Option<f64>,
}

/// A law along one series of the plot.
struct Curve<'a> {
    fit: FittedLaw<'a>,
    /// The fitted cells of that series, and the check cells if they are shown.
    cells: Vec<&'a LawCell>,
}

/// Builds the scaling plot, which extends to the check values if the x axis is logarithmic. A
/// log-log plot of the mean also shows the game's baseline, unless it shows checks or other laws.
pub fn figure(study: &Study, request: &PlotRequest, group: &LawGroup<'_>) -> Result<Figure> {
    let primary = group.preferred();
    let (x, y, measure) = (&primary.x, &primary.y, Measure::new(study, &primary.y)?);
    let facets = Facets::new(study, request, std::slice::from_ref(x), true);
    let lines: Vec<Vec<PlottedCell>> =
        facets.series.iter().map(|it| swept_cells(&measure, primary, it)).collect();
    let varies = lines.iter().flatten().any(|cell| cell.estimate.stats.varies());
    let (x_name, y_name) = (x.id.short_name(), y.id.short_name());
    let center = center_heading(&y_name, varies, false);
    let mut figure = facets.new_figure(&[
        &x_name,
        &center,
        "low_95",
        "high_95",
        "lower_quartile",
        "upper_quartile",
        "seeds",
        "simulated",
        "law",
        "check",
    ]);
    label_axes(&mut figure, [x, y], varies, false);
    let medians: Vec<Vec<f64>> =
        lines.iter().map(|line| line.iter().map(|cell| cell.at.1).collect()).collect();
    let is_geometric = AxisPositions::new(x, &request.rows, usize::MAX).axis(None).is_log();
    figure.x = Axis::new(x.label.to_string(), request.log_x.unwrap_or(is_geometric))
        .integer(x.is_integer());
    figure.y =
        Axis::new(y.label.to_string(), request.log_y.unwrap_or_else(|| needs_log_scale(&medians)));
    figure.slug = slug(&[&y_name, "by", &x_name]);
    figure.title = format!("{} by {}", y.label.noun, noun(x));
    figure.add_legend_key(
        Glyph::Dot,
        if varies {
            "median across seeds"
        } else if measure.is_simulation() {
            "simulated"
        } else {
            "exact"
        },
    );
    figure.add_legend_key(Glyph::Diamond, FALLBACK_LABEL);
    figure.add_legend_key(Glyph::Square, "check: not fitted");
    figure.add_legend_key(Glyph::ErrorBar, ERROR_BAR_LABEL);
    figure.add_legend_key(Glyph::Band, "middle half of the seeds");
    figure.add_legend_key(Glyph::Ring, "simulated");

    let max_x = request.x_limit.unwrap_or(if figure.x.is_log() {
        f64::INFINITY
    } else {
        f64::NEG_INFINITY
    });
    let band = request.band.unwrap_or(BandKind::Interval);
    for (series, line) in facets.series.iter().zip(&lines) {
        let panel = &mut figure.panels[series.panel];
        add_cells(panel, series, line, primary, band, measure.is_simulation());
        add_checks(panel, series, primary, band, max_x);
    }
    let others = group.custom_laws().filter(|law| !std::ptr::eq(*law, primary));
    let laws: Vec<&Law> = [primary].into_iter().chain(others).collect();
    for (law, glyph) in laws.iter().zip(CURVE_GLYPHS) {
        add_law(&mut figure, &facets, law, glyph, max_x);
    }
    if figure.x.is_log()
        && figure.y.is_log()
        && laws.len() == 1
        && !figure.has_glyph(Glyph::Square)
        && y.id == ColumnId::Stat(Stat::Mean)
    {
        add_baselines(study, &mut figure, &facets, &lines)?;
    }
    if varies {
        facets.add_series_note(&mut figure, |indices| {
            let counts =
                indices.iter().flat_map(|it| &lines[*it]).map(|it| it.estimate.stats.count);
            let draws = random_draws_clause(study, &[]);
            counts
                .clone()
                .next()
                .map(|_| format!("Each dot is from {}{draws}.", format_seed_counts(counts)))
        });
    }
    if laws.len() > CURVE_GLYPHS.len() {
        figure.add_note(format!("Shows {} of the {} laws.", CURVE_GLYPHS.len(), laws.len()));
    }
    facets.add_rows_note(&mut figure, &request.rows, |rows| {
        describe_gaps(measure.missing_counts(rows))
    });
    Ok(figure)
}

fn swept_cells(measure: &Measure<'_>, law: &Law, series: &Series) -> Vec<PlottedCell> {
    let cell = |rows: &[Row]| {
        let estimate = measure.estimate(rows)?;
        // With a precision target, only the few cells without added seeds could have a ring.
        let simulated =
            measure.simulated_estimate(rows).filter(|_| !measure.study.has_precision_target);
        let at = (law.x.number(rows[0]), estimate.stats.median);
        Some(PlottedCell {
            row: rows[0],
            at,
            estimate,
            simulated: simulated.map(|it| it.stats.median),
        })
    };
    subsample(&Groups::by(&series.rows, &law.x).to_vec(), MAX_POINTS)
        .into_iter()
        .filter_map(cell)
        .collect()
}

/// Returns the cells that belong to a plot series. One fit may span several plot series.
fn cells_in_series<'a>(
    law: &Law,
    cells: &'a [LawCell],
    series: &Series,
) -> impl Iterator<Item = &'a LawCell> {
    cells.iter().filter(|cell| compare_rows(&law.across, cell.row, series.rows[0]).is_eq())
}

impl<'a> Curve<'a> {
    fn new(law: &'a Law, series: &Series, max_x: f64) -> Option<Self> {
        let fit = law.primary(law.series_of(series.rows[0])?)?;
        let checks = cells_in_series(law, &fit.series.checks, series)
            .filter(|cell| cell.observation.x <= max_x);
        // A formula without constants is not fitted, so it is drawn over the whole range.
        let swept = if fit.constants().is_empty() { &fit.series.swept } else { fit.cells() };
        Some(Self { cells: cells_in_series(law, swept, series).chain(checks).collect(), fit })
    }

    fn predict_at(&self, x: f64) -> Option<f64> {
        let cell = self.cells.iter().find(|cell| cell.observation.x == x)?;
        Some(self.fit.predict(&cell.observation))
    }

    fn points(&self) -> Vec<Coordinates> {
        let cells: Vec<&LawCell> = subsample(&self.cells, CURVE_POINTS);
        let steps = CURVE_POINTS / cells.len().max(1) + 1;
        let between = |[a, b]: &[&LawCell; 2]| -> Vec<Observation> {
            (0..steps)
                .map(|step| interpolate(&a.observation, &b.observation, step as f64 / steps as f64))
                .collect()
        };
        let observations = cells
            .array_windows()
            .flat_map(between)
            .chain(cells.last().map(|it| it.observation.clone()));
        observations.map(|at| (at.x, self.fit.predict(&at))).collect()
    }
}

/// Interpolates geometrically between positive values, and otherwise linearly. The former is exact
/// for a column that is a power of x, such as `squares`.
fn interpolate(from: &Observation, to: &Observation, fraction: f64) -> Observation {
    let blend = |a: f64, b: f64| {
        if a > 0.0 && b > 0.0 { a * (b / a).powf(fraction) } else { a + (b - a) * fraction }
    };
    let input = |pair: (&Operand, &Operand)| match pair {
        (Operand::Number(a), Operand::Number(b)) => Operand::Number(blend(*a, *b)),
        (other, _) => other.clone(),
    };
    let inputs: Vec<Operand> = from.inputs.iter().zip(&to.inputs).map(input).collect();
    Observation { x: blend(from.x, to.x), inputs, ..from.clone() }
}

fn add_law(figure: &mut Figure, facets: &Facets, law: &Law, glyph: Glyph, max_x: f64) {
    let curves: Vec<(&Series, Curve<'_>)> =
        facets.series.iter().filter_map(|it| Some((it, Curve::new(law, it, max_x)?))).collect();
    let Some((_, first)) = curves.first() else { return };
    for (series, curve) in &curves {
        figure.panels[series.panel].add(glyph, series.style, curve.points());
    }
    let has_failed =
        curves.iter().any(|(_, it)| it.fit.validated.outcome() == Some(TestOutcome::Failed));
    let has_growth = curves.iter().all(|(_, it)| it.fit.growth.is_some());
    let kind = match &law.custom {
        Some(custom) if custom.constants().is_empty() => "theory",
        Some(_) => "law",
        None if has_growth => "best law",
        None => "best fit",
    };
    let kind = if has_failed && law.custom.is_some() {
        format!("{kind}, which fails its test")
    } else {
        kind.into()
    };
    let is_one_fit = curves.iter().all(|(_, it)| std::ptr::eq(it.fit.series, first.fit.series));
    let formula = match &law.custom {
        _ if is_one_fit => Some(format_formula(&first.fit)),
        Some(custom) => Some(typeset(&custom.formula.text)),
        None => None,
    };
    if formula.is_none() && figure.panels.len() == 1 {
        for (series, curve) in &curves {
            if let Some(index) = series.style.series {
                figure.series[index].0 += &format!(": {}", format_formula(&curve.fit));
            }
        }
    }
    figure.add_legend_key(
        glyph,
        formula.map_or(kind.clone(), |formula| format!("{kind}: {formula}")),
    );
    if law.custom.is_none() && !has_growth {
        figure.add_note(
            "A best fit describes the swept range; its growth is not established.".to_owned(),
        );
    }
}

fn add_cells(
    panel: &mut Panel,
    series: &Series,
    line: &[PlottedCell],
    law: &Law,
    band: BandKind,
    is_simulation: bool,
) {
    let (style, curve) = (series.style, Curve::new(law, series, f64::NEG_INFINITY));
    let varies = line.iter().any(|cell| cell.estimate.stats.varies());
    if band == BandKind::Spread && varies {
        let range =
            |cell: &PlottedCell| (cell.at.0, (cell.estimate.stats.q25, cell.estimate.stats.q75));
        panel.add_band(style, &line.iter().map(range).collect::<Vec<_>>());
    }
    for PlottedCell { row, at, estimate, simulated } in line {
        let CellEstimate { stats, interval, is_simulated } = *estimate;
        let interval = interval.filter(|(low, high)| high > low);
        if let Some((low, high)) = interval.filter(|_| band == BandKind::Interval) {
            panel.add(Glyph::ErrorBar, style, [(at.0, low), (at.0, high)]);
        }
        panel.add(
            if is_simulated && !is_simulation { Glyph::Diamond } else { Glyph::Dot },
            style,
            [*at],
        );
        // If the medians are themselves uncertain, rings would only hide their intervals.
        if let Some(simulated) = simulated.filter(|_| !varies && !is_simulated) {
            panel.add(Glyph::Ring, style, [(at.0, simulated)]);
        }
        let if_varies = |value: f64| Datum::from(Some(value).filter(|_| stats.varies()));
        let values = [
            law.x.datum(*row),
            at.1.into(),
            interval.map(|(low, _)| low).into(),
            interval.map(|(_, high)| high).into(),
            if_varies(stats.q25),
            if_varies(stats.q75),
            (stats.count > 1).then_some(stats.count as u64).into(),
            (*simulated).into(),
            curve.as_ref().and_then(|curve| curve.predict_at(at.0)).into(),
            Datum::Null,
        ];
        series.add_data_point(panel, *at, values);
    }
}

fn add_checks(panel: &mut Panel, series: &Series, law: &Law, band: BandKind, max_x: f64) {
    let Some(law_series) = law.series_of(series.rows[0]) else { return };
    for LawCell { row, seeds, observation } in cells_in_series(law, &law_series.checks, series) {
        let at = (observation.x, observation.value);
        if at.0 > max_x || !at.1.is_finite() {
            continue;
        }
        let interval = observation.interval.filter(|(low, high)| high > low);
        if let Some((low, high)) = interval.filter(|_| band != BandKind::None) {
            panel.add(Glyph::ErrorBar, series.style, [(at.0, low), (at.0, high)]);
        }
        panel.add(Glyph::Square, series.style, [at]);
        let values = [
            law.x.datum(*row),
            at.1.into(),
            interval.map(|(low, _)| low).into(),
            interval.map(|(_, high)| high).into(),
            Datum::Null,
            Datum::Null,
            (*seeds > 1).then_some(*seeds as u64).into(),
            Datum::Null,
            law.primary(law_series).map(|fit| fit.predict(observation)).into(),
            Datum::Bool(true),
        ];
        series.add_data_point(panel, at, values);
    }
}

fn add_baselines(
    study: &Study,
    figure: &mut Figure,
    facets: &Facets,
    lines: &[Vec<PlottedCell>],
) -> Result<()> {
    let lines: Vec<Vec<PlottedCell>> =
        lines.iter().map(|line| subsample(line, BASELINE_POINTS)).collect();
    let rows: Vec<Row> = lines.iter().flatten().map(|cell| cell.row).collect();
    let mut settings = study.data.settings(&rows)?.into_iter();
    let mut name = "";
    for (series, line) in facets.series.iter().zip(&lines) {
        let mut points: Vec<Coordinates> = Vec::new();
        for (cell, settings) in line.iter().zip(settings.by_ref()) {
            if let Some((baseline_name, mean)) = baseline(&settings) {
                name = baseline_name;
                points.push((cell.at.0, mean));
            }
        }
        figure.panels[series.panel].add(Glyph::Dashed, series.style, points);
    }
    figure.add_legend_key(Glyph::Dashed, name);
    Ok(())
}

/// Returns the name and expected length of the game's baseline, such as the board without jumps.
fn baseline(settings: &Settings) -> Option<(&'static str, f64)> {
    let (name, settings) = games::from_settings(settings).baseline(settings)?;
    let job = Job::new(&settings).ok().filter(|job| !job.needs_exploration())?;
    let chains = [ExactChain::new(&job, job.max_states)?];
    Some((name, ExactMixture::new(&chains).mean()?))
}
