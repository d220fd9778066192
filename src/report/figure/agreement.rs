//! Simulation against the exact answer.

use super::request::Request;
use super::split::Split;
use crate::analysis::agreement::Agreement;
use crate::analysis::column::{Col, Row};
use crate::analysis::distributions::Z_95;
use crate::analysis::groups::{Groups, select, thinned};
use crate::analysis::spread::Spread;
use crate::analysis::study::Study;
use crate::base::datum::Datum;
use crate::base::error::Result;
use crate::base::words::counted;
use crate::plot::model::{Axis, Coordinates, Figure, Glyph, Heading, Panel, Reading};
use crate::plot::palette::{ALARM, MUTED, PLAIN};
use crate::report::wording::notes::verdict;
use crate::report::wording::values::short_names;
use crate::store::columns::Stat;

/// Fewer jobs than this make no histogram.
const FEWEST_FOR_HISTOGRAM: usize = 100;
const Z_LIMIT: f64 = 5.0;
const Z_LABEL: &str = "Simulated minus exact mean (standard errors)";

/// The median of the absolute value of a standard normal.
const MEDIAN_DEVIATE: f64 = 0.674_489_75;

/// `None` with fewer than two jobs to compare.
pub fn z_scores(study: &Study, request: &Request) -> Result<Option<Figure>> {
    let check = Agreement::of(study, &request.rows)?;
    let mut figure = match check.scores.len() {
        ..2 => return Ok(None),
        2..FEWEST_FOR_HISTOGRAM => each_score(study, &check),
        _ => histogram(&check),
    };
    figure.slug = "check".into();
    figure.title = "Simulation against the exact answer".into();
    figure.subtitle = request.subtitle();
    figure.note(verdict(&check));
    Ok(Some(figure))
}

fn each_score(study: &Study, check: &Agreement) -> Figure {
    let reach = check.scores.iter().map(|(_, z)| z.abs() + 0.5).fold(3.2, f64::max);
    let (first, last) = (0.5, check.scores.len() as f64 + 0.5);
    let keys: Vec<Col> = study.row_keys();
    let mut panel = Panel::default();
    panel.add_band(MUTED, &[(first, (-Z_95, Z_95)), (last, (-Z_95, Z_95))]);
    for (index, score) in (1..).zip(&check.scores) {
        let at = (f64::from(index), score.1);
        panel.add(Glyph::Dot, if check.flagged.contains(score) { ALARM } else { PLAIN }, [at]);
        let values = keys.iter().map(|key| key.datum(score.0)).chain([score.1.into()]).collect();
        panel.readings.push(Reading { at, series: None, values });
    }
    let headings = short_names(&keys).iter().map(Heading::from).collect();
    let mut figure = Figure { panels: vec![panel], headings, ..Figure::default() };
    figure.headings.push(Heading { label: Z_LABEL.into(), ..Stat::Z.name().into() });
    figure.x = Axis::new("Job, in grid order", false).whole(true).spanning(first, last);
    figure.y = Axis::new(Z_LABEL, false).spanning(-reach, reach);
    figure.explain(Glyph::Dot, "one job");
    figure.explain(Glyph::Band, "where 19 in 20 should fall");
    figure
}

fn histogram(check: &Agreement) -> Figure {
    let count = check.scores.len() as f64;
    let width = if count < 1000.0 { 0.5 } else { 0.25 };
    let mut bins: Vec<u64> = vec![0; (2.0 * Z_LIMIT / width) as usize];
    let last = bins.len() - 1;
    for (_, z) in &check.scores {
        bins[(((z + Z_LIMIT) / width) as usize).min(last)] += 1;
    }
    let expected = |z: f64| count * width * (-z * z / 2.0).exp() / std::f64::consts::TAU.sqrt();
    let mut panel = Panel::default();
    for (bin, jobs) in bins.into_iter().enumerate().filter(|(_, jobs)| *jobs > 0) {
        let from = bin as f64 * width - Z_LIMIT;
        let (middle, to) = (from + width / 2.0, from + width);
        panel.add(Glyph::Bar, PLAIN, [(from, 0.0), (to, jobs as f64)]);
        let values = vec![from.into(), to.into(), jobs.into(), expected(middle).into()];
        panel.readings.push(Reading { at: (middle, jobs as f64), series: None, values });
    }
    let steps = (-100..=100).map(|step| f64::from(step) / 100.0 * Z_LIMIT);
    panel.add(Glyph::Line, PLAIN, steps.map(|z| (z, expected(z))));
    let mut figure = Figure { panels: vec![panel], ..Figure::default() };
    figure.headings = ["z_from", "z_to", "jobs", "expected"].map(Heading::from).into();
    figure.label("z_from", "Standard errors, from");
    figure.label("z_to", "to");
    figure.label("jobs", "Jobs");
    figure.x = Axis::new(Z_LABEL, false).spanning(-Z_LIMIT, Z_LIMIT);
    figure.y = Axis::new("Jobs", false).whole(true);
    figure.explain(Glyph::Bar, "jobs");
    figure.explain(Glyph::Line, "what chance alone gives: the standard normal law");
    let beyond = check.scores.iter().filter(|(_, z)| z.abs() > Z_LIMIT).count();
    if beyond > 0 {
        figure.note(format!("The end bars include {} beyond them.", counted(beyond, "job")));
    }
    figure
}

/// The error of the simulated mean against the number of games. `None` if no row has one.
pub fn convergence(study: &Study, request: &Request) -> Result<Option<Figure>> {
    let (z, sd, games) = (study.data.stat(Stat::Z)?, study.data.stat(Stat::Sd)?, &study.games);
    let rows: Vec<Row> = select(&request.rows, |row| z.number(row).is_finite());
    if rows.is_empty() {
        return Ok(None);
    }
    let split =
        Split::new(study, &Request { rows, ..request.clone() }, std::slice::from_ref(games), true);
    let mut figure =
        split.figure(&["games", "error", "lower_quartile", "upper_quartile", "expected"]);
    let standard_error = |row: &Row| sd.number(*row) / games.number(*row).sqrt();
    for series in &split.series {
        let panel = &mut figure.panels[series.panel];
        let mut band: Vec<(f64, (f64, f64))> = Vec::new();
        let mut line: Vec<Coordinates> = Vec::new();
        for rows in thinned(&Groups::by(&series.rows, games).list(), 60) {
            let seen =
                Spread::of(rows.iter().map(|row| z.number(*row).abs() * standard_error(row)));
            let expected = Spread::of(rows.iter().map(|row| MEDIAN_DEVIATE * standard_error(row)));
            let Some((seen, expected)) = seen.zip(expected) else { continue };
            let x = games.number(rows[0]);
            if seen.count > 1 {
                band.push((x, (seen.q25, seen.q75)));
            }
            line.push((x, expected.median));
            panel.add(Glyph::Ring, series.brush, [(x, seen.median)]);
            let figures = [seen.median, seen.q25, seen.q75, expected.median].map(Datum::from);
            series.read(panel, (x, seen.median), [games.datum(rows[0])].into_iter().chain(figures));
        }
        panel.add_band(series.brush, &band);
        panel.add(Glyph::Line, series.brush, line);
    }
    figure.slug = "convergence".into();
    figure.title = "The error of a simulated mean".into();
    figure.x = Axis::new(games.label.to_string(), request.log_x.unwrap_or(true)).whole(true);
    figure.y = Axis::new("Distance from the exact mean (rounds)", request.log_y.unwrap_or(true));
    let distance = figure.y.label.clone();
    figure.label("error", distance);
    let seen =
        if study.seed.is_constant() { "simulated" } else { "simulated, median across seeds" };
    figure.explain(Glyph::Ring, seen);
    figure.explain(Glyph::Band, "middle half of the seeds");
    figure.explain(Glyph::Line, "expected median: 0.67 × sd / √games");
    Ok(Some(figure))
}
