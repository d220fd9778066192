//! Length against size on log-log axes, with the fitted power laws and the plain game beside them.

use super::Request;
use super::split::{Series, Split};
use crate::analysis::data::{Groups, Row, compare, thinned};
use crate::analysis::fit::Fits;
use crate::analysis::labels::label;
use crate::analysis::measure::Measure;
use crate::analysis::study::Study;
use crate::base::error::Result;
use crate::engine::exact::Distribution;
use crate::games;
use crate::job::Job;
use crate::param::settings::Settings;
use crate::plot::model::{Axis, Coordinates, Figure, Glyph};

const MOST_POINTS: usize = 60;
const BASELINE_POINTS: usize = 12;

pub fn figure(study: &Study, fits: &Fits) -> Result<Figure> {
    let (x, mean) = (std::slice::from_ref(&fits.x), Measure::new(study, "mean")?);
    let split = Split::new(study, &Request::new((study.rows.clone(), String::new())), x, true);
    let medians = |series: &Series| -> Vec<(Row, Coordinates)> {
        let median =
            |rows: &[Row]| Some((rows[0], (fits.x.at(rows[0]), mean.spread(rows)?.median)));
        Groups::new(&series.rows, x)
            .iter()
            .filter_map(median)
            .filter(|(_, (size, _))| *size > 0.0)
            .collect()
    };
    let medians: Vec<Vec<(Row, Coordinates)>> = split.series().map(medians).collect();
    let baseline_rows: Vec<Row> = medians
        .iter()
        .flat_map(|points| thinned(points, BASELINE_POINTS))
        .map(|(row, _)| row)
        .collect();
    let mut baselines = study.data.settings(&baseline_rows)?.into_iter().map(baseline);

    let mut medians = medians.iter();
    let mut exponents: Vec<Option<f64>> = vec![None; split.colors];
    let mut baseline_name = "";
    let mut figure = split.figure(|panel, series| {
        let points = medians.next().map_or(&[][..], Vec::as_slice);
        let plain = thinned(points, BASELINE_POINTS).into_iter().zip(baselines.by_ref());
        let plain = plain.filter_map(|((_, (size, _)), baseline)| {
            baseline.map(|(name, mean)| (name, (size, mean)))
        });
        panel.add(
            Glyph::Dashed,
            series.color,
            plain.inspect(|(name, _)| baseline_name = name).map(|(_, point)| point),
        );
        if let Some((_, law)) =
            fits.series.iter().find(|(row, _)| compare(&fits.by, *row, series.rows[0]).is_eq())
        {
            let ends = thinned(points, 2)
                .into_iter()
                .map(|(_, (size, _))| (size, law.coefficient * size.powf(law.exponent.value)));
            panel.add(Glyph::Line, series.color, ends);
            exponents[series.index] = Some(law.exponent.value);
        }
        panel.add(
            Glyph::Dot,
            series.color,
            thinned(points, MOST_POINTS).into_iter().map(|(_, point)| point),
        );
    });
    let has_one_panel = figure.panels.len() == 1;
    for ((name, _), exponent) in figure.series.iter_mut().zip(&exponents) {
        name.extend(exponent.filter(|_| has_one_panel).map(|k| format!(": k = {k:.2}")));
    }
    let subject = if study.seed.is_constant() { "expected length" } else { "median across seeds" };
    let only = if let [(_, law)] = &fits.series[..] {
        format!(", k = {:.2}", law.exponent.value)
    } else {
        String::new()
    };
    figure.key = vec![
        (Glyph::Dot, subject.into()),
        (Glyph::Line, format!("fitted power law{only}")),
        (Glyph::Dashed, baseline_name.into()),
    ];
    figure
        .caption
        .push(format!("On these axes, length ∝ {}^k is a straight line of slope k.", fits.x.name));
    let bad = fits.series.iter().filter(|(_, law)| !law.fits_well).count();
    figure.caption.extend((bad > 0).then(|| match fits.series.len() {
        1 => "A power law fits badly here.".to_owned(),
        all if all == bad => "A power law fits badly in every series.".to_owned(),
        all => format!("A power law fits badly in {bad} of the {all} series."),
    }));
    figure.caption.extend(mean.left_out(&study.rows));
    Ok(Figure {
        slug: "scaling".into(),
        title: "How length scales with the board".into(),
        x: Axis::new(label(&fits.x.name), true).whole(true),
        y: Axis::new(label("mean"), true),
        ..figure
    })
}

/// The name of the game's plain form, and its expected length under these settings.
fn baseline(settings: Settings) -> Option<(&'static str, f64)> {
    let (name, settings) = games::of(&settings).baseline(&settings)?;
    let job = Job::new(&settings).ok().filter(|job| !job.simulation.seating.bump)?;
    Some((
        name,
        Distribution::new(&job.rules.tabled()?.table(), job.simulation.seating).statistics().mean?,
    ))
}
