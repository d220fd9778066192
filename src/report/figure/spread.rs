//! How much boards differ that share all their settings.

use super::line;
use super::positions::Positions;
use super::request::{Request, Views};
use crate::analysis::column::{Col, Row};
use crate::analysis::groups::{Groups, select, thinned};
use crate::analysis::measure::Measure;
use crate::analysis::slice::RowSlice;
use crate::analysis::spread::{Spread, sorted};
use crate::analysis::study::Study;
use crate::base::datum::Datum;
use crate::base::error::Result;
use crate::base::words::counted;
use crate::plot::model::{Axis, Figure, Glyph, Heading, Panel, Reading};
use crate::plot::palette::PLAIN;
use crate::report::wording::notes::gaps;

const MOST_BOXES: usize = 25;
const MOST_DOTS: usize = 1000;

/// With more boards than this, their seeds no longer fit on an axis.
const MOST_NAMED: usize = 20;

/// `None` if the seed changes only the dice.
pub fn views(study: &Study, request: &Request, x: Option<&Col>) -> Result<Option<Views>> {
    let mean = Measure::mean(study)?;
    let free: Vec<Col> = x.into_iter().cloned().collect();
    let slice = RowSlice::usual(study, &request.rows, &free);
    let cells = Groups::new(&slice.rows, &study.factors);
    let differing = cells.iter().filter(|rows| mean.spread(rows).is_some_and(|it| it.varies()));
    let firsts: Vec<Row> = differing.map(|rows| rows[0]).collect();
    let is_exact = firsts.iter().any(|row| !mean.stands_in(*row));
    if study.is_comparison() || !(is_exact || study.depends_on_seed(&firsts)?.contains(&true)) {
        return Ok(None);
    }
    Views::of(request, slice, |request| figure(&mean, request, x)).map(Some)
}

fn figure(mean: &Measure<'_>, request: &Request, x: Option<&Col>) -> Result<Figure> {
    let mut figure = match x {
        Some(x) => strips(mean, request, x),
        None if request.rows.len() > MOST_NAMED => ranked(mean, request),
        None => line::figure(mean.study, request, &mean.study.seed, &mean.column)?,
    };
    if figure.y.label.is_empty() {
        let lengths = request.rows.iter().map(|row| mean.at(*row)).filter(|it| it.is_finite());
        let is_heavy = Spread::of(lengths).is_some_and(|it| it.max > 8.0 * it.min);
        figure.y = Axis::new(mean.column.label.to_string(), request.log_y.unwrap_or(is_heavy));
        let is_exact = !request.rows.iter().any(|row| mean.stands_in(*row));
        figure.explain(
            Glyph::SmallDot,
            if is_exact { "one seed, exact" } else { "one seed, simulated" },
        );
        figure.explain(Glyph::Whisker, "median");
        figure.explain(Glyph::Bar, "middle half");
        figure.note(gaps(mean.gaps(&request.rows)));
    }
    figure.slug = "spread".into();
    figure.title = "How much the seed matters".into();
    figure.subtitle = request.subtitle();
    Ok(figure)
}

/// A strip of boards at each value of `x`.
fn strips(mean: &Measure<'_>, request: &Request, x: &Col) -> Figure {
    let positions = Positions::new(x, &request.rows, MOST_BOXES);
    let mut figure = Figure { x: positions.axis(request.log_x), ..Figure::default() };
    let groups = Groups::by(&request.rows, x);
    let shown: Vec<&[Row]> =
        groups.iter().filter(|rows| figure.x.can_show(positions.at(rows[0]))).collect();
    let is_log = figure.x.is_log();
    let along =
        |rows: &[Row]| if is_log { positions.at(rows[0]).ln() } else { positions.at(rows[0]) };
    let gap =
        shown.array_windows().map(|[a, b]| along(b) - along(a)).reduce(f64::min).unwrap_or(1.0);
    let most = (MOST_DOTS / shown.len().max(1)).min(100);
    let mut panel = Panel::default();
    for rows in &shown {
        let values: Vec<f64> = sorted(rows.iter().map(|row| mean.at(*row)));
        let Some(Spread { count, min, q25, median, q75, max, .. }) = Spread::of_sorted(&values)
        else {
            continue;
        };
        let at = |offset: f64| {
            if is_log { (along(rows) + gap * offset).exp() } else { along(rows) + gap * offset }
        };
        // Multiples of the golden ratio spread the dots sideways, evenly and repeatably.
        let aside = (0..).map(|index| at(0.5 * ((f64::from(index) * 0.618).fract() - 0.5)));
        panel.add(Glyph::SmallDot, PLAIN, aside.zip(thinned(&values, most)));
        if median.is_finite() {
            let longest = values.iter().copied().rfind(|value| value.is_finite()).unwrap_or(median);
            panel.add(Glyph::Bar, PLAIN, [(at(-0.36), q25), (at(0.36), q75.min(longest))]);
            panel.add(Glyph::Whisker, PLAIN, [(at(-0.36), median), (at(0.36), median)]);
        }
        let mut values: Vec<Datum> = vec![x.datum(rows[0]), (count as u64).into()];
        values.extend([min, q25, median, q75, max].map(Datum::from));
        panel.readings.push(Reading { at: (at(0.0), median), series: None, values });
    }
    figure.panels = vec![panel];
    figure.headings = vec![Heading { label: x.label.to_string(), ..x.id.short_name().into() }];
    let headings = ["seeds", "quickest", "lower_quartile", "median", "upper_quartile", "slowest"];
    figure.headings.extend(headings.map(Heading::from));
    figure.label("median", format!("{}, median", mean.column.label));
    figure.note(positions.note.clone());
    if shown.iter().any(|rows| rows.len() > most) {
        let boards = counted(most, "seed");
        figure.note(format!("The dots are {boards} of each strip, evenly spaced by rank from its quickest to its slowest."));
    }
    figure
}

fn ranked(mean: &Measure<'_>, request: &Request) -> Figure {
    let mut rows: Vec<Row> = select(&request.rows, |row| mean.at(row).is_finite());
    rows.sort_by(|a, b| mean.at(*a).total_cmp(&mean.at(*b)));
    let ranks: Vec<(u64, Row)> = (1..).zip(rows).collect();
    let mut panel = Panel::default();
    for (rank, row) in thinned(&ranks, MOST_DOTS) {
        let at = (rank as f64, mean.at(row));
        panel.add(Glyph::SmallDot, PLAIN, [at]);
        let values = vec![rank.into(), mean.study.seed.datum(row), at.1.into()];
        panel.readings.push(Reading { at, series: None, values });
    }
    Figure {
        x: Axis::new("Seeds, from the quickest to the slowest", false).whole(true),
        headings: vec![
            "rank".into(),
            "seed".into(),
            Heading { label: mean.column.label.to_string(), .."mean".into() },
        ],
        panels: vec![panel],
        ..Figure::default()
    }
}
