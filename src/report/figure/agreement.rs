//! Simulation against the exact answer.

use super::Request;
use super::split::Split;
use crate::analysis::check::Check;
use crate::analysis::data::{Col, Groups, Row, thinned};
use crate::analysis::labels::label;
use crate::analysis::measure::Spread;
use crate::analysis::study::Study;
use crate::base::error::Result;
use crate::base::words::counted;
use crate::plot::model::{Axis, Coordinates, Figure, Glyph, Panel};
use crate::plot::palette::{ALARM, MUTED, PLAIN};

/// Fewer jobs than this make no histogram.
const FEWEST_FOR_HISTOGRAM: usize = 100;
const Z_LIMIT: f64 = 5.0;

/// The median of the absolute value of a standard normal.
const MEDIAN_DEVIATE: f64 = 0.674_489_75;

/// `None` with fewer than two jobs to compare.
pub fn z_scores(check: &Check) -> Option<Figure> {
    let count = Some(check.scores.len()).filter(|count| *count > 1)?;
    let mut panel = Panel::default();
    let z_axis = Axis::new(label("z"), false);
    let figure = if count < FEWEST_FOR_HISTOGRAM {
        let reach = check.scores.iter().map(|(_, z)| z.abs() + 0.5).fold(3.2, f64::max);
        let ends = (0.5, count as f64 + 0.5);
        panel.add(
            Glyph::Band,
            MUTED,
            [(ends.0, -1.96), (ends.1, -1.96), (ends.1, 1.96), (ends.0, 1.96)],
        );
        for (index, score) in (1..).zip(&check.scores) {
            panel.add(
                Glyph::Dot,
                if check.flagged.contains(score) { ALARM } else { PLAIN },
                [(f64::from(index), score.1)],
            );
        }
        let key = vec![
            (Glyph::Dot, "one job".into()),
            (Glyph::Band, "where 19 in 20 should fall".into()),
        ];
        Figure {
            x: Axis { range: Some(ends), ..Axis::new("Job, in grid order", false).whole(true) },
            y: Axis { range: Some((-reach, reach)), ..z_axis },
            key,
            ..Figure::default()
        }
    } else {
        let width = if count < 1000 { 0.5 } else { 0.25 };
        let mut bins: Vec<f64> = vec![0.0; (2.0 * Z_LIMIT / width) as usize];
        let last = bins.len() - 1;
        check
            .scores
            .iter()
            .for_each(|(_, z)| bins[(((z + Z_LIMIT) / width) as usize).min(last)] += 1.0);
        let edges = (0..).map(|bin| f64::from(bin) * width - Z_LIMIT);
        panel.add(
            Glyph::Bar,
            PLAIN,
            edges
                .zip(bins)
                .filter(|(_, jobs)| *jobs > 0.0)
                .flat_map(|(edge, jobs)| [(edge, 0.0), (edge + width, jobs)]),
        );
        let expected = |z: f64| {
            (z, count as f64 * width * (-z * z / 2.0).exp() / std::f64::consts::TAU.sqrt())
        };
        panel.add(
            Glyph::Line,
            PLAIN,
            (-100..=100).map(|step| expected(f64::from(step) / 100.0 * Z_LIMIT)),
        );
        let key = vec![
            (Glyph::Bar, "jobs".into()),
            (Glyph::Line, "what chance alone gives: the standard normal law".into()),
        ];
        let beyond = check.scores.iter().filter(|(_, z)| z.abs() > Z_LIMIT).count();
        let caption = Vec::from_iter(
            (beyond > 0)
                .then(|| format!("The end bars include {} beyond them.", counted(beyond, "job"))),
        );
        Figure {
            x: Axis { range: Some((-Z_LIMIT, Z_LIMIT)), ..z_axis },
            y: Axis::new("Jobs", false).whole(true),
            key,
            caption,
            ..Figure::default()
        }
    };
    let caption = check.verdict().into_iter().chain(figure.caption.iter().cloned()).collect();
    Some(Figure {
        slug: "check".into(),
        title: "Simulation against the exact answer".into(),
        panels: vec![panel],
        caption,
        ..figure
    })
}

/// The error of the simulated mean against the number of games. `None` if no row has one.
pub fn convergence(study: &Study, games: &Col) -> Result<Option<Figure>> {
    let (z, sd) = (study.data.column("z")?, study.data.column("sd")?);
    let rows: Vec<Row> = study.rows.iter().copied().filter(|row| z.at(*row).is_finite()).collect();
    let split = Split::new(
        study,
        &Request::new((rows.clone(), String::new())),
        std::slice::from_ref(games),
        true,
    );
    let mut figure = split.figure(|panel, series| {
        let groups = Groups::new(&series.rows, std::slice::from_ref(games));
        let errors = |deviate: &dyn Fn(Row) -> f64| -> Vec<(f64, Spread)> {
            let error = |row: &Row| deviate(*row) * sd.at(*row) / games.at(*row).sqrt();
            thinned(&groups.list(), 60)
                .into_iter()
                .filter_map(|rows| Some((games.at(rows[0]), Spread::of(rows.iter().map(error))?)))
                .collect()
        };
        let along = |errors: &[(f64, Spread)], part: fn(&Spread) -> f64| -> Vec<Coordinates> {
            errors.iter().map(|(games, spread)| (*games, part(spread))).collect()
        };
        let seen = errors(&|row| z.at(row).abs());
        if seen.iter().any(|(_, spread)| spread.count > 1) {
            panel.add(
                Glyph::Band,
                series.color,
                along(&seen, |it| it.q25)
                    .into_iter()
                    .chain(along(&seen, |it| it.q75).into_iter().rev()),
            );
        }
        panel.add(Glyph::Line, series.color, along(&errors(&|_| MEDIAN_DEVIATE), |it| it.median));
        panel.add(Glyph::Ring, series.color, along(&seen, |it| it.median));
    });
    let seen =
        if study.seed.is_constant() { "simulated" } else { "simulated, median across seeds" };
    figure.key = vec![
        (Glyph::Ring, seen.into()),
        (Glyph::Band, "middle half of the seeds".into()),
        (Glyph::Line, "expected median: 0.67 × sd / √games".into()),
    ];
    figure.caption.extend(crate::analysis::measure::left_out(
        study,
        study.rows.iter().copied().filter(|row| !z.at(*row).is_finite()),
        study.rows.len(),
    ));
    Ok((!rows.is_empty()).then(|| Figure {
        slug: "convergence".into(),
        title: "The error of a simulated mean".into(),
        x: Axis::new(label(&games.name), true).whole(true),
        y: Axis::new("Distance from the exact mean (rounds)", true),
        ..figure
    }))
}
