//! The scatter plot, which has one point per row.

use super::facets::Facets;
use super::line::FALLBACK_LABEL;
use super::positions::AxisPositions;
use super::request::{PlotRequest, slug};
use crate::analysis::column::{Col, Row};
use crate::analysis::descriptive::SummaryStats;
use crate::analysis::groups::{Groups, filter_rows, subsample};
use crate::analysis::measure::{Measure, MissingCounts};
use crate::analysis::study::Study;
use crate::base::error::Result;
use crate::base::text::pluralize;
use crate::plot::model::{Axis, ColorBar, Figure, Glyph, MarkStyle};
use crate::plot::palette::{Colormap, MAX_COLORS, MUTED};
use crate::report::text::notes::describe_gaps;
use crate::report::text::values::{noun, short_names};

const MAX_POINTS: usize = 2500;

pub fn figure(study: &Study, request: &PlotRequest, x: &Col, y: &Col) -> Result<Figure> {
    let measure = Measure::new(study, y)?;
    let positions = AxisPositions::new(x, &request.rows, usize::MAX);
    // A numeric column with many values gets a colour bar instead of a legend.
    let color_column: Option<&Col> = (request.color.as_ref()).filter(|column| {
        column.is_numeric() && Groups::by(&request.rows, column).len() > MAX_COLORS
    });
    let mut shown: Vec<Col> = vec![x.clone(), y.clone()];
    shown.retain(|column| column.is_among(&study.factors));
    shown.extend(color_column.into_iter().cloned());
    let facets = Facets::new(study, request, &shown, color_column.is_none());

    let mut others: Vec<Col> = color_column.into_iter().cloned().collect();
    if !study.seed.is_constant() && study.seed.id != x.id {
        others.push(study.seed.clone());
    }
    let names: Vec<String> = short_names(&[&[x.clone(), y.clone()], &others[..]].concat());
    let mut figure = facets.new_figure(&names.iter().map(String::as_str).collect::<Vec<&str>>());
    figure.label(&names[0], x.label.to_string());
    figure.label(&names[1], y.label.to_string());
    figure.slug = slug(&[&names[1], "against", &names[0]]);
    figure.title = format!("{} against {}", y.label.noun, noun(x));
    figure.x = positions.axis(request.log_x);
    let is_heavy_tailed = finite_stats(&request.rows, |row| measure.at(row))
        .is_some_and(|it| it.min > 0.0 && it.max > 10.0 * it.median);
    figure.y = Axis::new(y.label.to_string(), request.log_y.unwrap_or(is_heavy_tailed));
    figure.color_bar = color_column.and_then(|column| color_bar(column, &request.rows));

    let (x_axis, y_axis) = (figure.x.clone(), figure.y.clone());
    let is_shown =
        |row: Row| x_axis.can_show(positions.at(row)) && y_axis.can_show(measure.at(row));
    let dot = if request.rows.len() > 100 { Glyph::SmallDot } else { Glyph::Dot };
    let max_points = MAX_POINTS / facets.series.len().max(1);
    let mut skipped: Vec<usize> = Vec::new();
    for series in &facets.series {
        let rows: Vec<Row> = filter_rows(&series.rows, is_shown);
        skipped.push(rows.len().saturating_sub(max_points));
        let panel = &mut figure.panels[series.panel];
        for row in subsample(&rows, max_points) {
            let color = match color_column.zip(figure.color_bar.as_ref()) {
                Some((column, bar)) if column.number(row).is_finite() => {
                    bar.color(column.number(row))
                }
                Some(_) => MUTED,
                None => series.style.color,
            };
            let at = (positions.at(row), measure.at(row));
            let glyph = if measure.uses_fallback(row) { Glyph::Diamond } else { dot };
            panel.add(glyph, MarkStyle { color, ..series.style }, [at]);
            let rest = others.iter().map(|column| column.datum(row));
            series.add_data_point(panel, at, [x.datum(row), at.1.into()].into_iter().chain(rest));
        }
    }
    figure.add_legend_key(Glyph::Diamond, FALLBACK_LABEL);
    figure.add_note("A point is one row.".to_owned());
    facets.add_series_note(&mut figure, |indices| {
        let count: usize = indices.iter().map(|position| skipped[*position]).sum();
        let rows = pluralize(count, "more row");
        (count > 0).then(|| format!("The points are an even sample that omits {rows}."))
    });
    figure.add_note(positions.note.clone());
    facets.add_rows_note(&mut figure, &request.rows, |rows| {
        describe_gaps(MissingCounts::of(
            study,
            rows,
            |row| if is_shown(row) { 0.0 } else { f64::NAN },
        ))
    });
    Ok(figure)
}

fn finite_stats(rows: &[Row], value: impl Fn(Row) -> f64) -> Option<SummaryStats> {
    SummaryStats::of(rows.iter().map(|row| value(*row)).filter(|value| value.is_finite()))
}

fn color_bar(column: &Col, rows: &[Row]) -> Option<ColorBar> {
    let SummaryStats { min, max, .. } = finite_stats(rows, |row| column.number(row))?;
    let axis = Axis::new(column.label.to_string(), min > 0.0 && max > 20.0 * min);
    Some(ColorBar { axis: axis.with_range(min, max), colormap: Colormap::Sequential })
}
