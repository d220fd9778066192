//! A point for each row.

use super::line::Positions;
use super::split::Split;
use super::{Request, slug};
use crate::analysis::data::{Col, Groups, Row, thinned};
use crate::analysis::labels::{label, noun};
use crate::analysis::measure::{Measure, Spread, left_out};
use crate::analysis::study::Study;
use crate::base::error::Result;
use crate::base::words::{capitalized, counted};
use crate::plot::model::{Axis, ColorBar, Figure, Glyph};
use crate::plot::palette::{MOST_COLORS, MUTED, Ramp};

const MOST_POINTS: usize = 2500;

pub fn figure(study: &Study, request: &Request, x: &Col, y: &Col) -> Result<Figure> {
    let measure = Measure::new(study, &y.name)?;
    let positions = Positions::new(x, &request.rows, usize::MAX);
    let is_heavy = measure
        .spread(&request.rows)
        .is_some_and(|it: Spread| it.min > 0.0 && it.max > 20.0 * it.median);
    let (x_axis, y_axis) = (
        positions.axis(request.log.map(|(x, _)| x)),
        Axis::new(label(&y.name), request.log.map_or(is_heavy, |(_, y)| y)),
    );
    let is_shown =
        |row: &Row| x_axis.can_show(positions.at(*row)) && y_axis.can_show(measure.at(*row));
    let factors: Vec<Col> = study
        .factors
        .iter()
        .filter(|factor| factor.name == x.name || factor.name == y.name)
        .cloned()
        .collect();
    // A number with many values gets a scale of colours, not a legend.
    let shaded = request.color.clone().filter(|column| {
        let groups = Groups::new(&request.rows, std::slice::from_ref(column));
        column.is_numeric() && groups.iter().nth(MOST_COLORS).is_some()
    });
    let color_bar = shaded.as_ref().and_then(|column| {
        let Spread { min, max, .. } = Spread::of(request.rows.iter().map(|row| column.at(*row)))?;
        let axis = Axis::new(label(&column.name), min > 0.0 && max > 20.0 * min);
        Some(ColorBar { axis: Axis { range: Some((min, max)), ..axis }, ramp: Ramp::Ordered })
    });
    let split = Split::new(
        study,
        request,
        &[factors, Vec::from_iter(shaded.clone())].concat(),
        shaded.is_none(),
    );
    let most = MOST_POINTS / split.series().count().max(1);
    let mut skipped: usize = 0;
    let mut figure = split.figure(|panel, series| {
        let rows: Vec<Row> = series.rows.iter().copied().filter(is_shown).collect();
        skipped += rows.len().saturating_sub(most);
        let (simulated, exact): (Vec<Row>, Vec<Row>) =
            thinned(&rows, most).into_iter().partition(|row| measure.is_simulated(*row));
        let dot = if request.rows.len() > 100 { Glyph::SmallDot } else { Glyph::Dot };
        for (glyph, rows) in [(dot, exact), (Glyph::Diamond, simulated)] {
            let color = |row: &Row| match shaded.as_ref().zip(color_bar.as_ref()) {
                Some((column, _)) if !column.at(*row).is_finite() => MUTED,
                Some((column, bar)) => bar.ramp.at(bar.share(column.at(*row))),
                None => series.color,
            };
            for alike in rows.chunk_by(|a, b| color(a) == color(b)) {
                let points = alike.iter().map(|row| (positions.at(*row), measure.at(*row)));
                panel.add(glyph, color(&alike[0]), points);
            }
        }
    });
    figure.key = vec![(Glyph::Diamond, "simulated only: no exact value".into())];
    figure.caption.push("A point is one row.".into());
    figure.caption.extend((skipped > 0).then(|| {
        format!(
            "To keep the picture light, {} are passed over, evenly.",
            counted(skipped, "more row")
        )
    }));
    figure.caption.extend(positions.note.clone());
    figure.caption.extend(left_out(
        study,
        request.rows.iter().copied().filter(|row| !is_shown(row)),
        request.rows.len(),
    ));
    let title = format!("{} against {}", capitalized(&noun(&y.name)), noun(&x.name));
    let mut figure = Figure {
        slug: slug(&[&y.name, "against", &x.name]),
        title,
        x: x_axis,
        y: y_axis,
        color_bar,
        ..figure
    };
    if positions.is_categorical {
        figure.flip();
    }
    Ok(figure)
}
