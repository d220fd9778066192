//! Length against the board's size: each median with its interval, and the law that wins.

use super::line::{ERROR_BAR, STAND_IN, center_heading};
use super::positions::{Positions, needs_log};
use super::request::Request;
use super::split::{Series, Split};
use crate::analysis::column::Row;
use crate::analysis::groups::{Groups, thinned};
use crate::analysis::growth::{Growth, GrowthSeries};
use crate::analysis::laws::LawVerdict;
use crate::analysis::measure::{CellEstimate, Measure};
use crate::analysis::mixture::{ExactChain, ExactMixture};
use crate::analysis::study::Study;
use crate::base::datum::Datum;
use crate::base::error::Result;
use crate::base::words::raised;
use crate::experiment::plot::BandKind;
use crate::games;
use crate::job::Job;
use crate::param::settings::Settings;
use crate::plot::model::{Axis, Coordinates, Figure, Glyph, Panel};
use crate::report::wording::growth::formula;
use crate::report::wording::notes::{draws, gaps, seeds};
use crate::report::wording::values::noun;

const MOST_POINTS: usize = 100;
const LAW_STEPS: u32 = 80;
const BASELINE_POINTS: usize = 12;

/// The cell of one series at one size.
#[derive(Clone)]
struct SizeCell {
    row: Row,
    at: Coordinates,
    estimate: CellEstimate,
    simulated: Option<f64>,
}

/// On log-log axes, the game's plain form is drawn beside the medians.
pub fn figure(study: &Study, request: &Request, growth: &Growth) -> Result<Figure> {
    let (x, mean) = (&growth.x, Measure::mean(study)?);
    let split = Split::new(study, request, std::slice::from_ref(x), true);
    let mut lines: Vec<Vec<SizeCell>> = Vec::new();
    for series in &split.series {
        let mut line: Vec<SizeCell> = Vec::new();
        for rows in thinned(&Groups::by(&series.rows, x).list(), MOST_POINTS) {
            let Some(estimate) = mean.estimate(rows).filter(|_| x.number(rows[0]) > 0.0) else {
                continue;
            };
            let simulated = mean.simulated_estimate(rows).filter(|_| !study.has_precision);
            let simulated = simulated.map(|it| it.spread.median);
            line.push(SizeCell {
                row: rows[0],
                at: (x.number(rows[0]), estimate.spread.median),
                estimate,
                simulated,
            });
        }
        lines.push(line);
    }
    let varies = lines.iter().flatten().any(|cell| cell.estimate.spread.varies());
    let headings = [
        &x.id.short_name(),
        &center_heading("mean", varies, false),
        "low_95",
        "high_95",
        "lower_quartile",
        "upper_quartile",
        "seeds",
        "simulated",
        "law",
    ];
    let mut figure = split.figure(&headings);
    let medians: Vec<Vec<f64>> =
        lines.iter().map(|line| line.iter().map(|cell| cell.at.1).collect()).collect();
    let is_geometric = Positions::new(x, &request.rows, usize::MAX).axis(None).is_log();
    figure.x = Axis::new(x.label.to_string(), request.log_x.unwrap_or(is_geometric)).whole(true);
    figure.y = Axis::new(
        mean.column.label.to_string(),
        request.log_y.unwrap_or_else(|| needs_log(&medians)),
    );
    figure.slug = "scaling".into();
    figure.title = format!("{} by {}", mean.column.label.noun, noun(x));

    let band = request.band.unwrap_or(BandKind::Interval);
    let (mut meaning, mut lawless, mut contested) = (String::from("best law"), 0, 0);
    for (series, line) in split.series.iter().zip(&lines) {
        let fitted = growth.series_of(series.rows[0]);
        add_series(&mut figure.panels[series.panel], series, line, growth, fitted, band);
        let Some((fitted, best)) = fitted.and_then(|it| Some((it, it.choice.best()?))) else {
            lawless += 1;
            continue;
        };
        contested += usize::from(!fitted.choice.rivals().is_empty());
        let is_rough = matches!(fitted.choice.verdict, LawVerdict::HoldsRoughly(_));
        let law = with_raised_exponent(&formula(growth, &best.law));
        let law = format!(": {}{law}", if is_rough { "roughly " } else { "" });
        match series.brush.series {
            _ if figure.panels.len() > 1 => {}
            Some(index) => figure.series[index].0 += &law,
            None => meaning += &law,
        }
    }
    let cells: Vec<&SizeCell> = lines.iter().flatten().collect();
    figure.explain(Glyph::Dot, if varies { "median across seeds" } else { "exact" });
    figure.explain(Glyph::Diamond, STAND_IN);
    figure.explain(Glyph::ErrorBar, ERROR_BAR);
    figure.explain(Glyph::Band, "middle half of the seeds");
    figure.explain(Glyph::Ring, "simulated");
    figure.explain(Glyph::Line, meaning);
    if figure.x.is_log() && figure.y.is_log() {
        add_baselines(study, &mut figure, &split, &lines)?;
        figure.note(
            "On these axes a power law is a straight line, whose slope is its exponent.".to_owned(),
        );
    }
    if varies {
        let counts = cells.iter().map(|cell| cell.estimate.spread.count);
        figure.note(format!("Each point is from {}{}.", seeds(counts), draws(study, &[])));
    }
    if contested > 0 {
        let lines = split.series.len() - lawless;
        let which = if lines > 1 {
            format!(" for {contested} of the {lines} lines")
        } else {
            String::new()
        };
        figure
            .note(format!("Another law fits as well{which}, and may part ways on larger boards."));
    }
    if lawless > 0 {
        figure.note("Where points have no line, the data single out no growth law.".to_owned());
    }
    figure.note(gaps(mean.gaps(&request.rows)));
    Ok(figure)
}

/// `size^1.5` as `size¹·⁵`.
fn with_raised_exponent(formula: &str) -> String {
    let Some((base, rest)) = formula.split_once('^') else { return formula.to_owned() };
    let (exponent, rest) = rest.split_at(rest.find(' ').unwrap_or(rest.len()));
    format!("{base}{}{rest}", raised(exponent))
}

fn add_series(
    panel: &mut Panel,
    series: &Series,
    line: &[SizeCell],
    growth: &Growth,
    fitted: Option<&GrowthSeries>,
    band: BandKind,
) {
    let brush = series.brush;
    let law = fitted.and_then(|fitted| {
        let last = fitted.point_rows[fitted.point_rows.len() - 1];
        Some((
            fitted.choice.best()?.law,
            growth.x.number(fitted.first_fitted())..=growth.x.number(last),
        ))
    });
    if let Some((law, sizes)) = &law {
        let ratio = sizes.end() / sizes.start();
        let steps = (0..=LAW_STEPS)
            .map(|step| sizes.start() * ratio.powf(f64::from(step) / f64::from(LAW_STEPS)));
        panel.add(Glyph::Line, brush, steps.map(|x| (x, law.at(growth.side(x)))));
    }
    if band == BandKind::Spread && line.iter().any(|cell| cell.estimate.spread.varies()) {
        let ranges: Vec<(f64, (f64, f64))> = line
            .iter()
            .map(|cell| (cell.at.0, (cell.estimate.spread.q25, cell.estimate.spread.q75)))
            .collect();
        panel.add_band(brush, &ranges);
    }
    // Among medians that are themselves uncertain, rings would only hide the intervals.
    let has_rings = !line.iter().any(|cell| cell.estimate.spread.varies());
    for SizeCell { row, at, estimate, simulated } in line {
        let CellEstimate { spread, interval, is_simulated } = *estimate;
        let interval = interval.filter(|(low, high)| high > low);
        if let Some((low, high)) = interval.filter(|_| band == BandKind::Interval) {
            panel.add(Glyph::ErrorBar, brush, [(at.0, low), (at.0, high)]);
        }
        panel.add(if is_simulated { Glyph::Diamond } else { Glyph::Dot }, brush, [*at]);
        if let Some(simulated) = simulated.filter(|_| has_rings && !is_simulated) {
            panel.add(Glyph::Ring, brush, [(at.0, simulated)]);
        }
        let across = |value: f64| Datum::from(Some(value).filter(|_| spread.varies()));
        let by_law = law
            .as_ref()
            .filter(|(_, sizes)| sizes.contains(&at.0))
            .map(|(law, _)| law.at(growth.side(at.0)));
        let values = [
            growth.x.datum(*row),
            at.1.into(),
            interval.map(|(low, _)| low).into(),
            interval.map(|(_, high)| high).into(),
            across(spread.q25),
            across(spread.q75),
            (spread.count > 1).then_some(spread.count as u64).into(),
            (*simulated).into(),
            by_law.into(),
        ];
        series.read(panel, *at, values);
    }
}

fn add_baselines(
    study: &Study,
    figure: &mut Figure,
    split: &Split,
    lines: &[Vec<SizeCell>],
) -> Result<()> {
    let lines: Vec<Vec<SizeCell>> =
        lines.iter().map(|line| thinned(line, BASELINE_POINTS)).collect();
    let rows: Vec<Row> = lines.iter().flatten().map(|cell| cell.row).collect();
    let mut settings = study.data.settings(&rows)?.into_iter();
    let mut name = "";
    for (series, line) in split.series.iter().zip(&lines) {
        let mut points: Vec<Coordinates> = Vec::new();
        for (cell, settings) in line.iter().zip(settings.by_ref()) {
            if let Some((own_name, mean)) = baseline(&settings) {
                name = own_name;
                points.push((cell.at.0, mean));
            }
        }
        figure.panels[series.panel].add(Glyph::Dashed, series.brush, points);
    }
    figure.explain(Glyph::Dashed, name);
    Ok(())
}

/// The name of the game's plain form, and its expected length under these settings.
fn baseline(settings: &Settings) -> Option<(&'static str, f64)> {
    let (name, settings) = games::of(settings).baseline(settings)?;
    let job = Job::new(&settings).ok().filter(Job::is_one_token)?;
    let chains = [ExactChain::new(&job, job.max_states)?];
    Some((name, ExactMixture::new(&chains).mean()?))
}
