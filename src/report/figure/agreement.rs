//! Plots that compare the simulation with the exact answer: z-scores and convergence.

use super::facets::Facets;
use super::request::PlotRequest;
use crate::analysis::agreement::Agreement;
use crate::analysis::column::{Col, Row};
use crate::analysis::descriptive::SummaryStats;
use crate::analysis::distributions::Z_95;
use crate::analysis::groups::{Groups, filter_rows, subsample};
use crate::analysis::study::Study;
use crate::base::datum::Datum;
use crate::base::error::Result;
use crate::base::text::pluralize;
use crate::columns::Stat;
use crate::plot::model::{Axis, Coordinates, DataColumn, DataPoint, Figure, Glyph, Panel};
use crate::plot::palette::{DEFAULT_COLOR, MUTED, WARNING};
use crate::report::text::notes::describe_agreement;
use crate::report::text::values::short_names;

/// With fewer jobs than this, the z-scores are plotted individually.
const MIN_FOR_HISTOGRAM: usize = 100;
const Z_LIMIT: f64 = 5.0;
const Z_LABEL: &str = "Simulated minus exact mean (standard errors)";

/// The median of the absolute value of a standard normal.
const NORMAL_MAD: f64 = 0.674_489_75;

/// Plots the jobs' z-scores. Returns `None` if fewer than two jobs have one.
pub fn z_scores(study: &Study, request: &PlotRequest) -> Result<Option<Figure>> {
    let agreement = Agreement::of(study, &request.rows)?;
    let mut figure = match agreement.scores.len() {
        ..2 => return Ok(None),
        2..MIN_FOR_HISTOGRAM => z_score_plot(study, &agreement),
        _ => histogram(&agreement),
    };
    figure.slug = "check".into();
    figure.title = "Simulation against the exact answer".into();
    figure.subtitle = request.subtitle();
    figure.add_note(describe_agreement(&agreement));
    Ok(Some(figure))
}

fn z_score_plot(study: &Study, agreement: &Agreement) -> Figure {
    let z_max = agreement.scores.iter().map(|(_, z)| z.abs() + 0.5).fold(3.2, f64::max);
    let (first, last) = (0.5, agreement.scores.len() as f64 + 0.5);
    let keys: Vec<Col> = study.row_keys();
    let mut panel = Panel::default();
    panel.add_band(MUTED, &[(first, (-Z_95, Z_95)), (last, (-Z_95, Z_95))]);
    for (index, score) in (1..).zip(&agreement.scores) {
        let at = (f64::from(index), score.1);
        panel.add(
            Glyph::Dot,
            if agreement.flagged.contains(score) { WARNING } else { DEFAULT_COLOR },
            [at],
        );
        let values = keys.iter().map(|key| key.datum(score.0)).chain([score.1.into()]).collect();
        panel.data_points.push(DataPoint { at, series: None, values });
    }
    let headings = short_names(&keys).iter().map(DataColumn::from).collect();
    let mut figure = Figure { panels: vec![panel], data_columns: headings, ..Figure::default() };
    figure.data_columns.push(DataColumn { label: Z_LABEL.into(), ..Stat::Z.name().into() });
    figure.x = Axis::new("Job, in grid order", false).integer(true).with_range(first, last);
    figure.y = Axis::new(Z_LABEL, false).with_range(-z_max, z_max);
    figure.add_legend_key(Glyph::Dot, "one job");
    figure.add_legend_key(Glyph::Band, "where 19 in 20 should fall");
    figure
}

fn histogram(agreement: &Agreement) -> Figure {
    let count = agreement.scores.len() as f64;
    let width = if count < 1000.0 { 0.5 } else { 0.25 };
    let mut bins: Vec<u64> = vec![0; (2.0 * Z_LIMIT / width) as usize];
    let last = bins.len() - 1;
    for (_, z) in &agreement.scores {
        bins[(((z + Z_LIMIT) / width) as usize).min(last)] += 1;
    }
    let expected = |z: f64| count * width * (-z * z / 2.0).exp() / std::f64::consts::TAU.sqrt();
    let mut panel = Panel::default();
    for (bin, jobs) in bins.into_iter().enumerate().filter(|(_, jobs)| *jobs > 0) {
        let from = bin as f64 * width - Z_LIMIT;
        let (middle, to) = (from + width / 2.0, from + width);
        panel.add(Glyph::Bar, DEFAULT_COLOR, [(from, 0.0), (to, jobs as f64)]);
        let values = vec![from.into(), to.into(), jobs.into(), expected(middle).into()];
        panel.data_points.push(DataPoint { at: (middle, jobs as f64), series: None, values });
    }
    let steps = (-100..=100).map(|step| f64::from(step) / 100.0 * Z_LIMIT);
    panel.add(Glyph::Line, DEFAULT_COLOR, steps.map(|z| (z, expected(z))));
    let mut figure = Figure { panels: vec![panel], ..Figure::default() };
    figure.data_columns = ["z_from", "z_to", "jobs", "expected"].map(DataColumn::from).into();
    figure.label("z_from", "Standard errors, from");
    figure.label("z_to", "to");
    figure.label("jobs", "Jobs");
    figure.x = Axis::new(Z_LABEL, false).with_range(-Z_LIMIT, Z_LIMIT);
    figure.y = Axis::new("Jobs", false).integer(true);
    figure.add_legend_key(Glyph::Bar, "jobs");
    figure.add_legend_key(Glyph::Line, "expected: the standard normal distribution");
    let outlier_count = agreement.scores.iter().filter(|(_, z)| z.abs() > Z_LIMIT).count();
    if outlier_count > 0 {
        figure.add_note(format!(
            "The end bars include {} beyond them.",
            pluralize(outlier_count, "job")
        ));
    }
    figure
}

/// Plots the simulated mean's error against the number of games. `None` if no row has a z-score.
pub fn convergence(study: &Study, request: &PlotRequest) -> Result<Option<Figure>> {
    let (z, sd, games) = (study.data.stat(Stat::Z)?, study.data.stat(Stat::Sd)?, &study.games);
    let rows: Vec<Row> = filter_rows(&request.rows, |row| z.number(row).is_finite());
    if rows.is_empty() {
        return Ok(None);
    }
    let facets = Facets::new(
        study,
        &PlotRequest { rows, ..request.clone() },
        std::slice::from_ref(games),
        true,
    );
    let mut figure =
        facets.new_figure(&["games", "error", "lower_quartile", "upper_quartile", "expected"]);
    let standard_error = |row: &Row| sd.number(*row) / games.number(*row).sqrt();
    for series in &facets.series {
        let panel = &mut figure.panels[series.panel];
        let mut band: Vec<(f64, (f64, f64))> = Vec::new();
        let mut line: Vec<Coordinates> = Vec::new();
        for rows in subsample(&Groups::by(&series.rows, games).to_vec(), 60) {
            let observed =
                SummaryStats::of(rows.iter().map(|row| z.number(*row).abs() * standard_error(row)));
            let expected =
                SummaryStats::of(rows.iter().map(|row| NORMAL_MAD * standard_error(row)));
            let Some((observed, expected)) = observed.zip(expected) else { continue };
            let x = games.number(rows[0]);
            if observed.count > 1 {
                band.push((x, (observed.q25, observed.q75)));
            }
            line.push((x, expected.median));
            panel.add(Glyph::Ring, series.style, [(x, observed.median)]);
            let statistics =
                [observed.median, observed.q25, observed.q75, expected.median].map(Datum::from);
            series.add_data_point(
                panel,
                (x, observed.median),
                [games.datum(rows[0])].into_iter().chain(statistics),
            );
        }
        panel.add_band(series.style, &band);
        panel.add(Glyph::Line, series.style, line);
    }
    figure.slug = "convergence".into();
    figure.title = "The error of a simulated mean".into();
    figure.x = Axis::new(games.label.to_string(), request.log_x.unwrap_or(true)).integer(true);
    figure.y = Axis::new("Distance from the exact mean (rounds)", request.log_y.unwrap_or(true));
    let distance = figure.y.label.clone();
    figure.label("error", distance);
    let label =
        if study.seed.is_constant() { "simulated" } else { "simulated, median across seeds" };
    figure.add_legend_key(Glyph::Ring, label);
    figure.add_legend_key(Glyph::Band, "middle half of the seeds");
    figure.add_legend_key(Glyph::Line, "expected median: 0.67 × sd / √games");
    Ok(Some(figure))
}
