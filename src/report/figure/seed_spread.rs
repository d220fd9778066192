//! Plots of how the expected length varies among seeds that share all other settings.

use super::line;
use super::positions::AxisPositions;
use super::request::{PlotRequest, Views};
use crate::analysis::column::{Col, Row};
use crate::analysis::descriptive::{SummaryStats, sorted};
use crate::analysis::groups::{Groups, filter_rows, subsample};
use crate::analysis::measure::Measure;
use crate::analysis::slice::RowSlice;
use crate::analysis::study::Study;
use crate::base::datum::Datum;
use crate::base::error::Result;
use crate::base::text::pluralize;
use crate::plot::model::{Axis, DataColumn, DataPoint, Figure, Glyph, Panel};
use crate::plot::palette::DEFAULT_COLOR;
use crate::report::text::notes::describe_gaps;

const MAX_BOXES: usize = 25;
const MAX_DOTS: usize = 1000;

/// The maximum number of seeds that can be labelled individually on an axis.
const MAX_NAMED: usize = 20;

/// `None` if the seed changes only the dice.
pub fn views(study: &Study, request: &PlotRequest, x: Option<&Col>) -> Result<Option<Views>> {
    let mean = Measure::mean(study)?;
    let free: Vec<Col> = x.into_iter().cloned().collect();
    let slice = RowSlice::typical(study, &request.rows, &free);
    let cells = Groups::new(&slice.rows, &study.factors);
    let differing = cells.iter().filter(|rows| mean.stats(rows).is_some_and(|it| it.varies()));
    let first_rows: Vec<Row> = differing.map(|rows| rows[0]).collect();
    let is_exact = first_rows.iter().any(|row| !mean.uses_fallback(*row));
    if study.is_comparison() || !(is_exact || study.depends_on_seed(&first_rows)?.contains(&true)) {
        return Ok(None);
    }
    Views::from_slices(request, slice, |request| figure(&mean, request, x)).map(Some)
}

fn figure(mean: &Measure<'_>, request: &PlotRequest, x: Option<&Col>) -> Result<Figure> {
    let mut figure = match x {
        Some(x) => strip_plot(mean, request, x),
        None if request.rows.len() > MAX_NAMED => rank_plot(mean, request),
        None => line::figure(mean.study, request, &mean.study.seed, &mean.column)?,
    };
    if figure.y.label.is_empty() {
        let lengths = request.rows.iter().map(|row| mean.at(*row)).filter(|it| it.is_finite());
        let is_heavy_tailed = SummaryStats::of(lengths).is_some_and(|it| it.max > 8.0 * it.min);
        figure.y =
            Axis::new(mean.column.label.to_string(), request.log_y.unwrap_or(is_heavy_tailed));
        let is_exact = !request.rows.iter().any(|row| mean.uses_fallback(*row));
        figure.add_legend_key(
            Glyph::SmallDot,
            if is_exact { "one seed, exact" } else { "one seed, simulated" },
        );
        figure.add_legend_key(Glyph::Whisker, "median");
        figure.add_legend_key(Glyph::Bar, "middle half");
        figure.add_note(describe_gaps(mean.missing_counts(&request.rows)));
    }
    figure.slug = "spread".into();
    figure.title = "How much the seed matters".into();
    figure.subtitle = request.subtitle();
    Ok(figure)
}

/// Draws a jittered strip of boards, with its median and quartiles, at each value of `x`.
fn strip_plot(mean: &Measure<'_>, request: &PlotRequest, x: &Col) -> Figure {
    let positions = AxisPositions::new(x, &request.rows, MAX_BOXES);
    let mut figure = Figure { x: positions.axis(request.log_x), ..Figure::default() };
    let groups = Groups::by(&request.rows, x);
    let shown: Vec<&[Row]> =
        groups.iter().filter(|rows| figure.x.can_show(positions.at(rows[0]))).collect();
    let is_log = figure.x.is_log();
    let scaled_position =
        |rows: &[Row]| if is_log { positions.at(rows[0]).ln() } else { positions.at(rows[0]) };
    let gap = shown
        .array_windows()
        .map(|[a, b]| scaled_position(b) - scaled_position(a))
        .reduce(f64::min)
        .unwrap_or(1.0);
    let max_dots = (MAX_DOTS / shown.len().max(1)).min(100);
    let mut panel = Panel::default();
    for rows in &shown {
        let values: Vec<f64> = sorted(rows.iter().map(|row| mean.at(*row)));
        let Some(SummaryStats { count, min, q25, median, q75, max, .. }) =
            SummaryStats::of_sorted(&values)
        else {
            continue;
        };
        let at = |offset: f64| {
            if is_log {
                (scaled_position(rows) + gap * offset).exp()
            } else {
                scaled_position(rows) + gap * offset
            }
        };
        // Multiples of the golden ratio, modulo 1, give an even and deterministic jitter.
        let jittered = (0..).map(|index| at(0.5 * ((f64::from(index) * 0.618).fract() - 0.5)));
        panel.add(Glyph::SmallDot, DEFAULT_COLOR, jittered.zip(subsample(&values, max_dots)));
        if median.is_finite() {
            let longest = values.iter().copied().rfind(|value| value.is_finite()).unwrap_or(median);
            panel.add(Glyph::Bar, DEFAULT_COLOR, [(at(-0.36), q25), (at(0.36), q75.min(longest))]);
            panel.add(Glyph::Whisker, DEFAULT_COLOR, [(at(-0.36), median), (at(0.36), median)]);
        }
        let mut values: Vec<Datum> = vec![x.datum(rows[0]), (count as u64).into()];
        values.extend([min, q25, median, q75, max].map(Datum::from));
        panel.data_points.push(DataPoint { at: (at(0.0), median), series: None, values });
    }
    figure.panels = vec![panel];
    figure.data_columns =
        vec![DataColumn { label: x.label.to_string(), ..x.id.short_name().into() }];
    let headings = ["seeds", "quickest", "lower_quartile", "median", "upper_quartile", "slowest"];
    figure.data_columns.extend(headings.map(DataColumn::from));
    figure.label("median", format!("{}, median", mean.column.label));
    figure.add_note(positions.note.clone());
    if shown.iter().any(|rows| rows.len() > max_dots) {
        let boards = pluralize(max_dots, "seed");
        figure.add_note(format!("The dots are {boards} of each strip, evenly spaced by rank from its quickest to its slowest."));
    }
    figure
}

fn rank_plot(mean: &Measure<'_>, request: &PlotRequest) -> Figure {
    let mut rows: Vec<Row> = filter_rows(&request.rows, |row| mean.at(row).is_finite());
    rows.sort_by(|a, b| mean.at(*a).total_cmp(&mean.at(*b)));
    let ranks: Vec<(u64, Row)> = (1..).zip(rows).collect();
    let mut panel = Panel::default();
    for (rank, row) in subsample(&ranks, MAX_DOTS) {
        let at = (rank as f64, mean.at(row));
        panel.add(Glyph::SmallDot, DEFAULT_COLOR, [at]);
        let values = vec![rank.into(), mean.study.seed.datum(row), at.1.into()];
        panel.data_points.push(DataPoint { at, series: None, values });
    }
    Figure {
        x: Axis::new("Seeds, from the quickest to the slowest", false).integer(true),
        data_columns: vec![
            "rank".into(),
            "seed".into(),
            DataColumn { label: mean.column.label.to_string(), .."mean".into() },
        ],
        panels: vec![panel],
        ..Figure::default()
    }
}
