//! How much boards differ that share all their settings.

use super::Request;
use super::line::{self, Positions};
use crate::analysis::data::{Col, Groups, Row, thinned};
use crate::analysis::labels::label;
use crate::analysis::measure::Measure;
use crate::analysis::study::Study;
use crate::base::error::Result;
use crate::base::words::counted;
use crate::plot::model::{Axis, Figure, Glyph, Panel};
use crate::plot::palette::PLAIN;

const MOST_BOXES: usize = 25;
const MOST_DOTS: usize = 1500;

/// With more boards than this, their seeds no longer fit on an axis.
const MOST_NAMED: usize = 20;

/// `None` if the seed makes no difference.
pub fn figure(study: &Study, x: Option<&Col>) -> Result<Option<Figure>> {
    let mean = Measure::new(study, "mean")?;
    let request = Request::new(study.slice(&study.rows, &Vec::from_iter(x.cloned())));
    let exact: Vec<Row> =
        request.rows.iter().copied().filter(|row| !mean.is_simulated(*row)).collect();
    if study.is_comparison()
        || !Groups::new(&exact, &study.factors)
            .iter()
            .any(|rows| mean.spread(rows).is_some_and(|it| it.varies()))
    {
        return Ok(None);
    }
    let is_heavy = mean.spread(&request.rows).is_some_and(|it| it.max > 8.0 * it.min);
    let y = Axis::new(label("mean"), is_heavy);
    let mut figure = match x {
        Some(x) => Figure { y, ..by_factor(&request, &mean, x) },
        None if request.rows.len() > MOST_NAMED => Figure { y, ..ranked(&request, &mean) },
        None => line::figure(study, &request, &study.seed, &mean.column)?,
    };
    if x.is_some() || request.rows.len() > MOST_NAMED {
        figure.caption.extend(mean.left_out(&request.rows));
    }
    if matches!(figure.x.scale, crate::plot::model::Scale::Categories(_)) {
        figure.flip();
    }
    Ok(Some(Figure {
        slug: "spread".into(),
        title: "How much random boards differ".into(),
        subtitle: request.subtitle(),
        ..figure
    }))
}

/// A strip of boards at each value of `x`.
fn by_factor(request: &Request, mean: &Measure<'_>, x: &Col) -> Figure {
    let positions = Positions::new(x, &request.rows, MOST_BOXES);
    let groups = Groups::new(&request.rows, std::slice::from_ref(x));
    let shown: Vec<&[Row]> =
        groups.iter().filter(|rows| positions.at(rows[0]).is_finite()).collect();
    let axis = positions.axis(None);
    let is_log = axis.scale == crate::plot::model::Scale::Log;
    let along =
        |rows: &[Row]| if is_log { positions.at(rows[0]).ln() } else { positions.at(rows[0]) };
    let gap = shown
        .windows(2)
        .map(|pair| along(pair[1]) - along(pair[0]))
        .reduce(f64::min)
        .unwrap_or(1.0);
    let most = MOST_DOTS / shown.len().max(1);
    let mut panel = Panel::default();
    for rows in &shown {
        let Some(spread) = mean.spread(rows) else { continue };
        let at = |offset: f64| {
            if is_log { (along(rows) + gap * offset).exp() } else { along(rows) + gap * offset }
        };
        let mut values: Vec<f64> =
            rows.iter().map(|row| mean.at(*row)).filter(|value| value.is_finite()).collect();
        values.sort_by(f64::total_cmp);
        // Multiples of the golden ratio spread the dots sideways, evenly and repeatably.
        let dots = thinned(&values, most)
            .into_iter()
            .zip(0..)
            .map(|(value, index)| (at(0.5 * ((f64::from(index) * 0.618).fract() - 0.5)), value));
        panel.add(Glyph::Bar, PLAIN, [(at(-0.36), spread.q25), (at(0.36), spread.q75)]);
        panel.add(Glyph::SmallDot, PLAIN, dots);
        panel.add(Glyph::Whisker, PLAIN, [(at(-0.36), spread.median), (at(0.36), spread.median)]);
    }
    let mut caption = Vec::from_iter(positions.note.clone());
    caption.extend(shown.iter().any(|rows| rows.len() > most).then(|| {
        format!("The dots are {} of each strip, evenly spaced by rank.", counted(most, "board"))
    }));
    let key = vec![
        (Glyph::SmallDot, "one board, exact".into()),
        (Glyph::Whisker, "median".into()),
        (Glyph::Bar, "middle half".into()),
    ];
    Figure { x: axis, key, panels: vec![panel], caption, ..Figure::default() }
}

fn ranked(request: &Request, mean: &Measure<'_>) -> Figure {
    let mut values: Vec<f64> =
        request.rows.iter().map(|row| mean.at(*row)).filter(|value| value.is_finite()).collect();
    values.sort_by(f64::total_cmp);
    let points: Vec<(f64, f64)> = (1..).map(f64::from).zip(values).collect();
    let mut panel = Panel::default();
    panel.add(Glyph::SmallDot, PLAIN, thinned(&points, MOST_DOTS));
    let key = vec![(Glyph::SmallDot, "one board, exact".into())];
    Figure {
        x: Axis::new("Boards, from the quickest to the slowest", false).whole(true),
        key,
        panels: vec![panel],
        ..Figure::default()
    }
}
