//! The line plot of one column against another, aggregated across seeds. A categorical x axis gets
//! dots instead of lines.

use super::facets::{Facets, Series};
use super::positions::{AxisPositions, needs_log_scale};
use super::request::{PlotRequest, slug};
use crate::analysis::column::{Col, Row};
use crate::analysis::descriptive::SummaryStats;
use crate::analysis::groups::{Groups, subsample};
use crate::analysis::measure::{CellEstimate, Measure, MissingCounts};
use crate::analysis::study::Study;
use crate::base::datum::Datum;
use crate::base::error::Result;
use crate::base::text::{format_significant, join_list, pluralize};
use crate::columns::{ColumnId, Stat, Status};
use crate::experiment::plot::BandKind;
use crate::plot::model::{Annotation, Axis, Coordinates, Figure, Glyph, Panel, Scale};
use crate::plot::palette::MUTED;
use crate::report::text::notes::{describe_gaps, format_seed_counts, random_draws_clause};
use crate::report::text::values::noun;

const MAX_POINTS: usize = 300;

/// With more points than this, rings would hide the line.
const MAX_RINGS: usize = 60;

/// A line without rings has its points marked with dots if there are at most this many.
const MAX_DOTS: usize = 30;

pub const ERROR_BAR_LABEL: &str = "95% interval";
pub const FALLBACK_LABEL: &str = "simulated only: no exact value";

/// The rows of one series at one x.
struct LinePoint {
    row: Row,
    x: f64,
    center: f64,
    estimate: CellEstimate,
    /// The simulated median or mean, with its confidence interval if it comes from a single job.
    simulated: Option<(f64, Option<(f64, f64)>)>,
    /// In a plot of the simulated mean, the corresponding exact value.
    exact_mean: Option<f64>,
    /// Whether the simulated value is shown because there is no exact one.
    is_fallback: bool,
}

impl LinePoint {
    /// Returns the band's limits, or `None` if there is no band or the seeds all agree.
    fn band(&self, kind: BandKind) -> Option<(f64, f64)> {
        let CellEstimate { stats, interval, .. } = self.estimate;
        match kind {
            _ if !stats.varies() => None,
            BandKind::Spread => Some((stats.q25, stats.q75)),
            BandKind::Interval => interval,
            BandKind::None => None,
        }
    }

    /// The ends of the error bar of one simulated job.
    fn error_bar(&self, x: f64) -> Vec<Coordinates> {
        let job_interval = self.estimate.interval.filter(|_| self.estimate.stats.count == 1);
        let interval = job_interval.or(self.simulated.and_then(|(_, interval)| interval));
        interval.map_or(Vec::new(), |(low, high)| vec![(x, low), (x, high)])
    }

    fn values(&self, x: &Col) -> Vec<Datum> {
        let CellEstimate { stats, interval, .. } = self.estimate;
        let if_varies = |value: f64| Datum::from(Some(value).filter(|_| stats.varies()));
        let interval = interval.filter(|_| stats.varies() || stats.count == 1);
        vec![
            x.datum(self.row),
            self.center.into(),
            interval.map(|(low, _)| low).into(),
            interval.map(|(_, high)| high).into(),
            if_varies(stats.q25),
            if_varies(stats.q75),
            (stats.count > 1).then_some(stats.count as u64).into(),
            self.simulated.map(|(center, _)| center).into(),
            self.exact_mean.into(),
        ]
    }
}

fn line_points(
    measure: &Measure<'_>,
    request: &PlotRequest,
    series: &Series,
    x: &Col,
    positions: &AxisPositions,
) -> Result<Vec<LinePoint>> {
    let exact = measure.study.data.stat(Stat::Mean)?;
    let center = |stats: SummaryStats| if request.uses_mean { stats.mean } else { stats.median };
    let mut points: Vec<LinePoint> = Vec::new();
    for rows in Groups::by(&series.rows, x).iter() {
        let position = positions.at(rows[0]);
        let Some(estimate) = measure.estimate(rows).filter(|_| position.is_finite()) else {
            continue;
        };
        // With a precision target, only the few cells without added seeds could have a ring.
        let has_ring = !measure.is_simulation() && !measure.study.has_precision_target;
        let simulated = measure.simulated_estimate(rows).filter(|_| has_ring);
        let mut exact_mean: Option<SummaryStats> = None;
        if measure.column.id == ColumnId::Stat(Stat::SimMean) {
            let simulated_rows = rows.iter().filter(|row| !measure.at(**row).is_nan());
            exact_mean = SummaryStats::of(simulated_rows.map(|row| exact.number(*row)));
        }
        points.push(LinePoint {
            row: rows[0],
            x: position,
            center: center(estimate.stats),
            estimate,
            simulated: simulated
                .map(|it| (center(it.stats), it.interval.filter(|_| rows.len() == 1))),
            exact_mean: exact_mean.map(center),
            is_fallback: estimate.is_simulated && !measure.is_simulation(),
        });
    }
    Ok(points)
}

pub fn figure(study: &Study, request: &PlotRequest, x: &Col, y: &Col) -> Result<Figure> {
    let measure = Measure::new(study, y)?;
    let positions = AxisPositions::new(x, &request.rows, MAX_POINTS);
    let facets = Facets::new(study, request, std::slice::from_ref(x), true);
    let mut lines: Vec<Vec<LinePoint>> = Vec::new();
    for series in &facets.series {
        lines.push(line_points(&measure, request, series, x, &positions)?);
    }
    let (x_name, y_name) = (x.id.short_name(), y.id.short_name());
    let varies = lines.iter().flatten().any(|point| point.estimate.stats.varies());
    let center = center_heading(&y_name, varies, request.uses_mean);
    let headings = [
        &x_name,
        &center,
        "low_95",
        "high_95",
        "lower_quartile",
        "upper_quartile",
        "seeds",
        "simulated",
        "exact",
    ];
    let mut figure = facets.new_figure(&headings);
    label_axes(&mut figure, [x, y], varies, request.uses_mean);
    figure.slug = slug(&[&y_name, "by", &x_name]);
    figure.title = format!("{} by {}", y.label.noun, noun(x));
    figure.x = positions.axis(request.log_x);
    name_empty_categories(study, &mut figure.x, &Groups::by(&request.rows, x), &positions);
    let centers: Vec<Vec<f64>> =
        lines.iter().map(|line| line.iter().map(|it| it.center).collect()).collect();
    figure.y =
        Axis::new(y.label.to_string(), request.log_y.unwrap_or_else(|| needs_log_scale(&centers)));
    // Otherwise, simulation noise would look like a difference between the categories.
    figure.y.from_zero = positions.is_categorical && y.id.is_length();

    let default_band = if study.has_precision_target && !request.uses_mean {
        BandKind::Interval
    } else {
        BandKind::Spread
    };
    let band = request.band.unwrap_or(default_band);
    let mut off_axis: Vec<usize> = Vec::new();
    for (series, line) in facets.series.iter().zip(&mut lines) {
        let is_off = |it: &mut LinePoint| {
            !figure.x.can_show(it.x) || (figure.y.is_log() && it.center <= 0.0)
        };
        off_axis.push(line.extract_if(.., is_off).map(|it| it.estimate.stats.count).sum());
        let panel = &mut figure.panels[series.panel];
        if positions.is_categorical {
            add_dots(panel, series, line, facets.color_count, band, x);
        } else {
            add_line(panel, series, line, band, x);
        }
    }
    let points: Vec<&LinePoint> = lines.iter().flatten().collect();
    add_legend_keys(&mut figure, &points, request, band, measure.is_simulation());
    if varies {
        facets.add_series_note(&mut figure, |indices| {
            let counts =
                indices.iter().flat_map(|it| &lines[*it]).map(|it| it.estimate.stats.count);
            let draws = random_draws_clause(study, std::slice::from_ref(x));
            counts
                .clone()
                .next()
                .map(|_| format!("Each point is from {}{draws}.", format_seed_counts(counts)))
        });
    }
    figure.add_note(positions.note.clone());
    let tied = study.aliased.iter().filter(|it| {
        it.id != x.id && facets.series.iter().any(|series| it.varies_in(&series.rows))
    });
    let tied: Vec<String> = tied.map(|column| column.id.short_name()).collect();
    if !tied.is_empty() {
        figure.add_note(format!(
            "The grid changes {} together with {x_name}.",
            join_list(&tied, "and")
        ));
    }
    let has_x = |row: Row| positions.is_categorical || x.number(row).is_finite();
    facets.add_rows_note(&mut figure, &request.rows, |rows| {
        describe_gaps(MissingCounts::of(study, rows, |row| {
            if has_x(row) { measure.at(row) } else { f64::NAN }
        }))
    });
    facets.add_series_note(&mut figure, |indices| {
        let rows: usize = indices.iter().map(|position| off_axis[*position]).sum();
        (rows > 0)
            .then(|| format!("A log axis cannot show {} at 0 or below.", pluralize(rows, "row")))
    });
    Ok(figure)
}

/// Returns a heading that names the aggregation, so that a median of means is not read as a mean.
pub fn center_heading(name: &str, varies: bool, uses_mean: bool) -> String {
    let center = if uses_mean { "mean" } else { "median" };
    if varies { format!("{name} ({center} across seeds)") } else { name.to_owned() }
}

/// Labels the data columns of x and y like their axes.
pub fn label_axes(figure: &mut Figure, [x, y]: [&Col; 2], varies: bool, uses_mean: bool) {
    let center = if uses_mean { "mean" } else { "median" };
    let suffix = if varies { format!(", {center} across seeds") } else { String::new() };
    let heading = center_heading(&y.id.short_name(), varies, uses_mean);
    figure.label(&heading, format!("{}{suffix}", y.label));
    figure.label(&x.id.short_name(), x.label.to_string());
}

/// Draws a dashed horizontal line at `level` in every panel.
pub fn add_reference_line(figure: &mut Figure, level: f64, meaning: &str) {
    let xs = || figure.data_points().map(|reading| reading.at.0);
    let ends = match &figure.x.scale {
        Scale::Categories(names) => Some((-0.5, names.len() as f64 - 0.5)),
        _ => xs().reduce(f64::min).zip(xs().reduce(f64::max)),
    };
    if let Some((first, last)) = ends.filter(|_| !figure.is_empty()) {
        for panel in &mut figure.panels {
            panel.add(Glyph::Dashed, MUTED, [(first, level), (last, level)]);
        }
        figure.legend_keys.retain(|(glyph, _)| *glyph != Glyph::Dashed);
        figure.add_legend_key(Glyph::Dashed, meaning);
    }
}

/// Appends the status to the name of each category whose rows are all infeasible or all endless.
fn name_empty_categories(
    study: &Study,
    axis: &mut Axis,
    groups: &Groups,
    positions: &AxisPositions,
) {
    let Scale::Categories(names) = &mut axis.scale else { return };
    for rows in groups.iter().filter(|rows| positions.at(rows[0]).is_finite()) {
        let status = study.status(rows[0]);
        if status != Status::Ok && rows.iter().all(|row| study.status(*row) == status) {
            names[positions.at(rows[0]) as usize] += &format!(" ({})", <&str>::from(status));
        }
    }
}

fn add_legend_keys(
    figure: &mut Figure,
    points: &[&LinePoint],
    request: &PlotRequest,
    band: BandKind,
    is_simulation: bool,
) {
    let fallback_count = points.iter().filter(|point| point.is_fallback).count();
    let mut main_label = String::from(match fallback_count {
        _ if is_simulation => "simulated",
        0 => "exact",
        _ if figure.x.is_categorical() => "exact",
        _ if fallback_count == points.len() => "simulated",
        _ => "exact where known",
    });
    if points.iter().any(|point| point.estimate.stats.varies()) {
        main_label +=
            if request.uses_mean { ", mean across seeds" } else { ", median across seeds" };
    }
    figure.add_legend_key(
        if figure.has_glyph(Glyph::Line) { Glyph::Line } else { Glyph::Dot },
        main_label,
    );
    for glyph in [Glyph::Band, Glyph::Span] {
        let is_spread = band == BandKind::Spread;
        figure.add_legend_key(
            glyph,
            if is_spread { "middle half of the seeds" } else { "95% interval of the median" },
        );
    }
    figure.add_legend_key(Glyph::Ring, "simulated");
    figure.add_legend_key(Glyph::Dashed, "exact");
    figure.add_legend_key(Glyph::Diamond, FALLBACK_LABEL);
    figure.add_legend_key(Glyph::ErrorBar, ERROR_BAR_LABEL);
}

fn add_line(panel: &mut Panel, series: &Series, line: &[LinePoint], band: BandKind, x: &Col) {
    let style = series.style;
    if line.iter().any(|point| point.band(band).is_some()) {
        let ranges: Vec<(f64, (f64, f64))> =
            line.iter().map(|it| (it.x, it.band(band).unwrap_or((it.center, it.center)))).collect();
        panel.add_band(style, &ranges);
    }
    let glyph = if line.len() > 1 { Glyph::Line } else { Glyph::Dot };
    panel.add(glyph, style, line.iter().map(|point| (point.x, point.center)));
    panel.add(
        Glyph::Dashed,
        style,
        line.iter().filter_map(|point| Some((point.x, point.exact_mean?))),
    );
    if line.len() <= MAX_DOTS && line.iter().all(|it| it.simulated.is_none() && !it.is_fallback) {
        panel.add(Glyph::Dot, style, line.iter().map(|point| (point.x, point.center)));
    }
    let points: Vec<&LinePoint> = line.iter().collect();
    for point in subsample(&points, MAX_RINGS) {
        add_simulation(panel, series, point, point.x);
    }
    for point in line {
        series.add_data_point(panel, (point.x, point.center), point.values(x));
    }
}

fn add_simulation(panel: &mut Panel, series: &Series, point: &LinePoint, x: f64) {
    panel.add(Glyph::ErrorBar, series.style, point.error_bar(x));
    if point.is_fallback {
        panel.add(Glyph::Diamond, series.style, [(x, point.center)]);
    } else if let Some((center, _)) = point.simulated {
        panel.add(Glyph::Ring, series.style, [(x, center)]);
    }
}

fn add_dots(
    panel: &mut Panel,
    series: &Series,
    line: &[LinePoint],
    color_count: usize,
    band: BandKind,
    x: &Col,
) {
    let offset =
        (series.color_index as f64 - (color_count - 1) as f64 / 2.0) * 0.8 / color_count as f64;
    for point in line.iter().filter(|point| point.center.is_finite()) {
        let at = (point.x + offset, point.center);
        if let Some((low, high)) = point.band(band) {
            panel.add(Glyph::Span, series.style, [(at.0, low), (at.0, high)]);
        }
        add_simulation(panel, series, point, at.0);
        if !point.is_fallback {
            panel.add(Glyph::Dot, series.style, [at]);
        }
        panel.annotations.push(Annotation {
            at,
            text: format_significant(point.center, 3),
            style: series.style,
        });
        series.add_data_point(panel, at, point.values(x));
    }
}
