//! A point for each row.

use super::line::STAND_IN;
use super::positions::Positions;
use super::request::{Request, slug};
use super::split::Split;
use crate::analysis::column::{Col, Row};
use crate::analysis::groups::{Groups, select, thinned};
use crate::analysis::measure::{Gaps, Measure};
use crate::analysis::spread::Spread;
use crate::analysis::study::Study;
use crate::base::error::Result;
use crate::base::words::counted;
use crate::plot::model::{Axis, Brush, ColorBar, Figure, Glyph};
use crate::plot::palette::{MOST_COLORS, MUTED, Ramp};
use crate::report::wording::notes::gaps;
use crate::report::wording::values::{noun, short_names};

const MOST_POINTS: usize = 2500;

pub fn figure(study: &Study, request: &Request, x: &Col, y: &Col) -> Result<Figure> {
    let measure = Measure::new(study, y)?;
    let positions = Positions::new(x, &request.rows, usize::MAX);
    // A number with many values gets a scale of colours, and no legend.
    let shaded: Option<&Col> = (request.color.as_ref()).filter(|column| {
        column.is_numeric() && Groups::by(&request.rows, column).len() > MOST_COLORS
    });
    let mut shown: Vec<Col> = vec![x.clone(), y.clone()];
    shown.retain(|column| column.is_among(&study.factors));
    shown.extend(shaded.into_iter().cloned());
    let split = Split::new(study, request, &shown, shaded.is_none());

    let mut others: Vec<Col> = shaded.into_iter().cloned().collect();
    if !study.seed.is_constant() && study.seed.id != x.id {
        others.push(study.seed.clone());
    }
    let names: Vec<String> = short_names(&[&[x.clone(), y.clone()], &others[..]].concat());
    let mut figure = split.figure(&names.iter().map(String::as_str).collect::<Vec<&str>>());
    figure.label(&names[0], x.label.to_string());
    figure.label(&names[1], y.label.to_string());
    figure.slug = slug(&[&names[1], "against", &names[0]]);
    figure.title = format!("{} against {}", y.label.noun, noun(x));
    figure.x = positions.axis(request.log_x);
    let is_heavy = finite_spread(&request.rows, |row| measure.at(row))
        .is_some_and(|it| it.min > 0.0 && it.max > 10.0 * it.median);
    figure.y = Axis::new(y.label.to_string(), request.log_y.unwrap_or(is_heavy));
    figure.color_bar = shaded.and_then(|column| color_bar(column, &request.rows));

    let (x_axis, y_axis) = (figure.x.clone(), figure.y.clone());
    let is_shown =
        |row: Row| x_axis.can_show(positions.at(row)) && y_axis.can_show(measure.at(row));
    let dot = if request.rows.len() > 100 { Glyph::SmallDot } else { Glyph::Dot };
    let most = MOST_POINTS / split.series.len().max(1);
    let mut skipped: Vec<usize> = Vec::new();
    for series in &split.series {
        let rows: Vec<Row> = select(&series.rows, is_shown);
        skipped.push(rows.len().saturating_sub(most));
        let panel = &mut figure.panels[series.panel];
        for row in thinned(&rows, most) {
            let color = match shaded.zip(figure.color_bar.as_ref()) {
                Some((column, bar)) if column.number(row).is_finite() => {
                    bar.color(column.number(row))
                }
                Some(_) => MUTED,
                None => series.brush.color,
            };
            let at = (positions.at(row), measure.at(row));
            let glyph = if measure.stands_in(row) { Glyph::Diamond } else { dot };
            panel.add(glyph, Brush { color, ..series.brush }, [at]);
            let rest = others.iter().map(|column| column.datum(row));
            series.read(panel, at, [x.datum(row), at.1.into()].into_iter().chain(rest));
        }
    }
    figure.explain(Glyph::Diamond, STAND_IN);
    figure.note("A point is one row.".to_owned());
    split.note(&mut figure, |places| {
        let count: usize = places.iter().map(|place| skipped[*place]).sum();
        let rows = counted(count, "more row");
        (count > 0).then(|| format!("To keep the picture light, {rows} are passed over, evenly."))
    });
    figure.note(positions.note.clone());
    split.note_rows(&mut figure, &request.rows, |rows| {
        gaps(Gaps::of(study, rows, |row| if is_shown(row) { 0.0 } else { f64::NAN }))
    });
    Ok(figure)
}

fn finite_spread(rows: &[Row], value: impl Fn(Row) -> f64) -> Option<Spread> {
    Spread::of(rows.iter().map(|row| value(*row)).filter(|value| value.is_finite()))
}

fn color_bar(column: &Col, rows: &[Row]) -> Option<ColorBar> {
    let Spread { min, max, .. } = finite_spread(rows, |row| column.number(row))?;
    let axis = Axis::new(column.label.to_string(), min > 0.0 && max > 20.0 * min);
    Some(ColorBar { axis: axis.spanning(min, max), ramp: Ramp::Ordered })
}
