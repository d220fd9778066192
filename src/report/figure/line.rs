//! One column against another, summed up across seeds: lines for a numeric x, and dots for words.

use super::positions::{Positions, needs_log};
use super::request::{Request, slug};
use super::split::{Series, Split};
use crate::analysis::column::{Col, Row};
use crate::analysis::groups::{Groups, thinned};
use crate::analysis::measure::{CellEstimate, Gaps, Measure};
use crate::analysis::spread::Spread;
use crate::analysis::study::Study;
use crate::base::datum::Datum;
use crate::base::error::Result;
use crate::base::words::{counted, listed, significant};
use crate::experiment::plot::BandKind;
use crate::plot::model::{Annotation, Axis, Coordinates, Figure, Glyph, Panel, Scale};
use crate::plot::palette::MUTED;
use crate::report::wording::notes::{draws, gaps, seeds};
use crate::report::wording::values::noun;
use crate::store::columns::{ColumnId, Stat, Status};

const MOST_POINTS: usize = 300;

/// With more points than this, rings would hide the line.
const MOST_RINGS: usize = 60;

/// Up to so many points without rings get dots, which tell them from the line between.
const MOST_DOTS: usize = 30;

pub const ERROR_BAR: &str = "95% interval";
pub const STAND_IN: &str = "simulated only: no exact value";

/// The rows of one series at one x.
struct Station {
    row: Row,
    x: f64,
    center: f64,
    estimate: CellEstimate,
    /// The simulation's own center, and its interval if it is from one job.
    simulated: Option<(f64, Option<(f64, f64)>)>,
    /// For a simulated mean, what it should come to.
    truth: Option<f64>,
    /// Whether the simulated value is shown because there is no exact one.
    stands_in: bool,
}

impl Station {
    /// The band across seeds, if they differ.
    fn band(&self, kind: BandKind) -> Option<(f64, f64)> {
        let CellEstimate { spread, interval, .. } = self.estimate;
        match kind {
            _ if !spread.varies() => None,
            BandKind::Spread => Some((spread.q25, spread.q75)),
            BandKind::Interval => interval,
            BandKind::None => None,
        }
    }

    /// The ends of the error bar of one simulated job.
    fn error_bar(&self, x: f64) -> Vec<Coordinates> {
        let own = self.estimate.interval.filter(|_| self.estimate.spread.count == 1);
        let interval = own.or(self.simulated.and_then(|(_, interval)| interval));
        interval.map_or(Vec::new(), |(low, high)| vec![(x, low), (x, high)])
    }

    fn values(&self, x: &Col) -> Vec<Datum> {
        let CellEstimate { spread, interval, .. } = self.estimate;
        let across = |value: f64| Datum::from(Some(value).filter(|_| spread.varies()));
        let interval = interval.filter(|_| spread.varies() || spread.count == 1);
        vec![
            x.datum(self.row),
            self.center.into(),
            interval.map(|(low, _)| low).into(),
            interval.map(|(_, high)| high).into(),
            across(spread.q25),
            across(spread.q75),
            (spread.count > 1).then_some(spread.count as u64).into(),
            self.simulated.map(|(center, _)| center).into(),
            self.truth.into(),
        ]
    }
}

fn stations(
    measure: &Measure<'_>,
    request: &Request,
    series: &Series,
    x: &Col,
    positions: &Positions,
) -> Result<Vec<Station>> {
    let exact = measure.study.data.stat(Stat::Mean)?;
    let center = |spread: Spread| if request.across_mean { spread.mean } else { spread.median };
    let mut stations: Vec<Station> = Vec::new();
    for rows in Groups::by(&series.rows, x).iter() {
        let position = positions.at(rows[0]);
        let Some(estimate) = measure.estimate(rows).filter(|_| position.is_finite()) else {
            continue;
        };
        // With a precision, only the odd cell that needed no added seed could have a ring.
        let has_ring = !measure.is_simulation() && !measure.study.has_precision;
        let simulated = measure.simulated_estimate(rows).filter(|_| has_ring);
        let mut truth: Option<Spread> = None;
        if measure.column.id == ColumnId::Stat(Stat::SimMean) {
            let played = rows.iter().filter(|row| !measure.at(**row).is_nan());
            truth = Spread::of(played.map(|row| exact.number(*row)));
        }
        stations.push(Station {
            row: rows[0],
            x: position,
            center: center(estimate.spread),
            estimate,
            simulated: simulated
                .map(|it| (center(it.spread), it.interval.filter(|_| rows.len() == 1))),
            truth: truth.map(center),
            stands_in: estimate.is_simulated && !measure.is_simulation(),
        });
    }
    Ok(stations)
}

pub fn figure(study: &Study, request: &Request, x: &Col, y: &Col) -> Result<Figure> {
    let measure = Measure::new(study, y)?;
    let positions = Positions::new(x, &request.rows, MOST_POINTS);
    let split = Split::new(study, request, std::slice::from_ref(x), true);
    let mut lines: Vec<Vec<Station>> = Vec::new();
    for series in &split.series {
        lines.push(stations(&measure, request, series, x, &positions)?);
    }
    let (x_name, y_name) = (x.id.short_name(), y.id.short_name());
    let varies = lines.iter().flatten().any(|station| station.estimate.spread.varies());
    let center = center_heading(&y_name, varies, request.across_mean);
    let headings = [
        &x_name,
        &center,
        "low_95",
        "high_95",
        "lower_quartile",
        "upper_quartile",
        "seeds",
        "simulated",
        "exact",
    ];
    let mut figure = split.figure(&headings);
    label_axes(&mut figure, [x, y], varies, request.across_mean);
    figure.slug = slug(&[&y_name, "by", &x_name]);
    figure.title = format!("{} by {}", y.label.noun, noun(x));
    figure.x = positions.axis(request.log_x);
    name_empty_categories(study, &mut figure.x, &Groups::by(&request.rows, x), &positions);
    let centers: Vec<Vec<f64>> =
        lines.iter().map(|line| line.iter().map(|it| it.center).collect()).collect();
    figure.y = Axis::new(y.label.to_string(), request.log_y.unwrap_or_else(|| needs_log(&centers)));
    // A list of lengths would otherwise blow the simulation's noise up into a difference.
    figure.y.from_zero = positions.is_categorical && y.label.unit == Some("rounds");

    let usual_band = if study.has_precision && !request.across_mean {
        BandKind::Interval
    } else {
        BandKind::Spread
    };
    let band = request.band.unwrap_or(usual_band);
    let mut off_axis: Vec<usize> = Vec::new();
    for (series, line) in split.series.iter().zip(&mut lines) {
        let is_off =
            |it: &mut Station| !figure.x.can_show(it.x) || (figure.y.is_log() && it.center <= 0.0);
        off_axis.push(line.extract_if(.., is_off).map(|it| it.estimate.spread.count).sum());
        let panel = &mut figure.panels[series.panel];
        if positions.is_categorical {
            add_dots(panel, series, line, split.colors, band, x);
        } else {
            add_line(panel, series, line, band, x);
        }
    }
    let stations: Vec<&Station> = lines.iter().flatten().collect();
    explain(&mut figure, &stations, request, band, measure.is_simulation());
    if varies {
        split.note(&mut figure, |places| {
            let counts =
                places.iter().flat_map(|it| &lines[*it]).map(|it| it.estimate.spread.count);
            let draws = draws(study, std::slice::from_ref(x));
            counts.clone().next().map(|_| format!("Each point is from {}{draws}.", seeds(counts)))
        });
    }
    figure.note(positions.note.clone());
    let tied = study
        .tied
        .iter()
        .filter(|it| it.id != x.id && split.series.iter().any(|series| it.varies_in(&series.rows)));
    let tied: Vec<String> = tied.map(|column| column.id.short_name()).collect();
    if !tied.is_empty() {
        figure.note(format!("The grid changes {} together with {x_name}.", listed(&tied, "and")));
    }
    let has_x = |row: Row| positions.is_categorical || x.number(row).is_finite();
    split.note_rows(&mut figure, &request.rows, |rows| {
        gaps(Gaps::of(study, rows, |row| if has_x(row) { measure.at(row) } else { f64::NAN }))
    });
    split.note(&mut figure, |places| {
        let rows: usize = places.iter().map(|place| off_axis[*place]).sum();
        (rows > 0)
            .then(|| format!("A log axis cannot show {} at 0 or below.", counted(rows, "row")))
    });
    Ok(figure)
}

/// Says how seeds were summed up, or a median of means would be taken for a mean.
pub fn center_heading(name: &str, varies: bool, across_mean: bool) -> String {
    let center = if across_mean { "mean" } else { "median" };
    if varies { format!("{name} ({center} across seeds)") } else { name.to_owned() }
}

/// Gives the headings of x and of the center the words of their axes.
pub fn label_axes(figure: &mut Figure, [x, y]: [&Col; 2], varies: bool, across_mean: bool) {
    let center = if across_mean { "mean" } else { "median" };
    let across = if varies { format!(", {center} across seeds") } else { String::new() };
    let heading = center_heading(&y.id.short_name(), varies, across_mean);
    figure.label(&heading, format!("{}{across}", y.label));
    figure.label(&x.id.short_name(), x.label.to_string());
}

/// Draws a dashed line across every panel at a value of y that the others are held against.
pub fn add_reference(figure: &mut Figure, level: f64, meaning: &str) {
    let places = || figure.readings().map(|reading| reading.at.0);
    let ends = match &figure.x.scale {
        Scale::Categories(names) => Some((-0.5, names.len() as f64 - 0.5)),
        _ => places().reduce(f64::min).zip(places().reduce(f64::max)),
    };
    if let Some((first, last)) = ends.filter(|_| !figure.is_empty()) {
        for panel in &mut figure.panels {
            panel.add(Glyph::Dashed, MUTED, [(first, level), (last, level)]);
        }
        figure.key.retain(|(glyph, _)| *glyph != Glyph::Dashed);
        figure.explain(Glyph::Dashed, meaning);
    }
}

/// A category without a mark says why it has none.
fn name_empty_categories(study: &Study, axis: &mut Axis, groups: &Groups, positions: &Positions) {
    let Scale::Categories(names) = &mut axis.scale else { return };
    for rows in groups.iter().filter(|rows| positions.at(rows[0]).is_finite()) {
        let status = study.status(rows[0]);
        if status != Status::Ok && rows.iter().all(|row| study.status(*row) == status) {
            names[positions.at(rows[0]) as usize] += &format!(" ({})", <&str>::from(status));
        }
    }
}

fn explain(
    figure: &mut Figure,
    stations: &[&Station],
    request: &Request,
    band: BandKind,
    is_simulation: bool,
) {
    let stand_ins = stations.iter().filter(|station| station.stands_in).count();
    let mut main = String::from(match stand_ins {
        _ if is_simulation => "simulated",
        0 => "exact",
        _ if figure.x.is_categorical() => "exact",
        _ if stand_ins == stations.len() => "simulated",
        _ => "exact where known",
    });
    if stations.iter().any(|station| station.estimate.spread.varies()) {
        main += if request.across_mean { ", mean across seeds" } else { ", median across seeds" };
    }
    figure.explain(if figure.has(Glyph::Line) { Glyph::Line } else { Glyph::Dot }, main);
    for glyph in [Glyph::Band, Glyph::Span] {
        let is_spread = band == BandKind::Spread;
        figure.explain(
            glyph,
            if is_spread { "middle half of the seeds" } else { "95% interval of the median" },
        );
    }
    figure.explain(Glyph::Ring, "simulated");
    figure.explain(Glyph::Dashed, "exact");
    figure.explain(Glyph::Diamond, STAND_IN);
    figure.explain(Glyph::ErrorBar, ERROR_BAR);
}

fn add_line(panel: &mut Panel, series: &Series, line: &[Station], band: BandKind, x: &Col) {
    let brush = series.brush;
    if line.iter().any(|station| station.band(band).is_some()) {
        let ranges: Vec<(f64, (f64, f64))> =
            line.iter().map(|it| (it.x, it.band(band).unwrap_or((it.center, it.center)))).collect();
        panel.add_band(brush, &ranges);
    }
    let glyph = if line.len() > 1 { Glyph::Line } else { Glyph::Dot };
    panel.add(glyph, brush, line.iter().map(|station| (station.x, station.center)));
    panel.add(
        Glyph::Dashed,
        brush,
        line.iter().filter_map(|station| Some((station.x, station.truth?))),
    );
    if line.len() <= MOST_DOTS && line.iter().all(|it| it.simulated.is_none() && !it.stands_in) {
        panel.add(Glyph::Dot, brush, line.iter().map(|station| (station.x, station.center)));
    }
    let stations: Vec<&Station> = line.iter().collect();
    for station in thinned(&stations, MOST_RINGS) {
        add_simulation(panel, series, station, station.x);
    }
    for station in line {
        series.read(panel, (station.x, station.center), station.values(x));
    }
}

fn add_simulation(panel: &mut Panel, series: &Series, station: &Station, x: f64) {
    panel.add(Glyph::ErrorBar, series.brush, station.error_bar(x));
    if station.stands_in {
        panel.add(Glyph::Diamond, series.brush, [(x, station.center)]);
    } else if let Some((center, _)) = station.simulated {
        panel.add(Glyph::Ring, series.brush, [(x, center)]);
    }
}

fn add_dots(
    panel: &mut Panel,
    series: &Series,
    line: &[Station],
    lanes: usize,
    band: BandKind,
    x: &Col,
) {
    let offset = (series.index as f64 - (lanes - 1) as f64 / 2.0) * 0.8 / lanes as f64;
    for station in line.iter().filter(|station| station.center.is_finite()) {
        let at = (station.x + offset, station.center);
        if let Some((low, high)) = station.band(band) {
            panel.add(Glyph::Span, series.brush, [(at.0, low), (at.0, high)]);
        }
        add_simulation(panel, series, station, at.0);
        if !station.stands_in {
            panel.add(Glyph::Dot, series.brush, [at]);
        }
        panel.annotations.push(Annotation {
            at,
            text: significant(station.center, 3),
            brush: series.brush,
        });
        series.read(panel, at, station.values(x));
    }
}
