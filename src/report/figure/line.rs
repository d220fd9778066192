//! One column against another, summed up across seeds: lines for a numeric x, and dots for words.

use super::split::{Series, Split};
use super::{Request, slug};
use crate::analysis::data::{Col, Groups, Row, compare, thinned};
use crate::analysis::labels::{label, noun};
use crate::analysis::measure::{Measure, Spread, left_out};
use crate::analysis::study::Study;
use crate::base::error::Result;
use crate::base::words::{capitalized, counted, grouped, significant};
use crate::plot::model::{Axis, Figure, Glyph, Panel, Scale};

const MOST_POINTS: usize = 300;
const MOST_CATEGORIES: usize = 30;

/// With more points than this, rings would hide the line.
const MOST_RINGS: usize = 60;

/// The rows of one series at one x.
struct Station {
    x: f64,
    spread: Spread,
    center: f64,
    simulated: Option<f64>,
    /// For a simulated column, what it should come to.
    truth: Option<f64>,
    /// There is no exact value, so the simulated one is shown.
    stands_in: bool,
}

/// Where each row lies along the x axis.
pub struct Positions {
    column: Col,
    /// A row for each value that is shown.
    levels: Vec<Row>,
    pub is_categorical: bool,
    pub note: Option<String>,
}

impl Positions {
    pub fn new(column: &Col, rows: &[Row], most_numbers: usize) -> Self {
        let all: Vec<Row> =
            Groups::new(rows, std::slice::from_ref(column)).iter().map(|rows| rows[0]).collect();
        // "None" is a value of a parameter, but of a result it means that there is nothing to show.
        let has_none = crate::games::catalog().find(&column.name).is_some()
            && all.iter().any(|row| column.at(*row).is_nan());
        let is_few = all.len() <= MOST_CATEGORIES;
        let is_categorical = !column.is_numeric()
            || (is_few && (has_none || all.len() == 1 || column.name == "seed"));
        let levels = thinned(&all, if is_categorical { MOST_CATEGORIES } else { most_numbers });
        let note = (levels.len() < all.len()).then(|| {
            format!(
                "Shows {} of the {} values of {}.",
                levels.len(),
                grouped(all.len()),
                noun(&column.name)
            )
        });
        Self { column: column.clone(), levels, is_categorical, note }
    }

    /// NaN for a row that is not shown.
    pub fn at(&self, row: Row) -> f64 {
        match self
            .levels
            .binary_search_by(|level| compare(std::slice::from_ref(&self.column), *level, row))
        {
            Ok(index) if self.is_categorical => index as f64,
            Ok(_) => self.column.at(row),
            Err(_) => f64::NAN,
        }
    }

    /// Without a wish, the axis is logarithmic if the values are spread like a geometric range.
    pub fn axis(&self, log: Option<bool>) -> Axis {
        let label = label(&self.column.name);
        if self.is_categorical {
            let names = self.levels.iter().map(|row| self.column.show(*row)).collect();
            return Axis { label, scale: Scale::Categories(names), ..Axis::default() };
        }
        let spread = Spread::of(self.levels.iter().map(|row| self.column.at(*row)));
        let is_geometric = spread.is_some_and(|it| {
            it.min > 0.0 && it.max >= 100.0 * it.min && it.median < 0.15 * it.max
        });
        Axis::new(label, log.unwrap_or(is_geometric)).whole(self.column.is_whole)
    }
}

pub fn figure(study: &Study, request: &Request, x: &Col, y: &Col) -> Result<Figure> {
    let measure = Measure::new(study, &y.name)?;
    let exact = study.data.column(if y.name == "sim_mean" { "mean" } else { "" })?;
    let positions = Positions::new(x, &request.rows, MOST_POINTS);
    let mut x_axis = positions.axis(request.log.map(|(x, _)| x));
    if let Scale::Categories(names) = &mut x_axis.scale {
        for (index, name) in names.iter_mut().enumerate() {
            let rows = || request.rows.iter().filter(|row| positions.at(**row) == index as f64);
            let is_shared = |status: &&str| rows().all(|row| study.has_status(*row, status));
            name.extend(
                ["endless", "infeasible"].into_iter().find(is_shared).map(|it| format!(" ({it})")),
            );
        }
    }
    let split = Split::new(study, request, std::slice::from_ref(x), true);
    let center = |spread: Spread| if request.across_mean { spread.mean } else { spread.median };
    let stops_of = |series: &Series| -> Vec<Station> {
        let stop = |rows: &[Row]| {
            let (x, spread) = (
                Some(positions.at(rows[0])).filter(|x| x_axis.can_show(*x))?,
                measure.spread(rows)?,
            );
            let stands_in = rows.iter().any(|row| measure.is_simulated(*row));
            Some(Station {
                x,
                spread,
                center: center(spread),
                simulated: measure.simulated_spread(rows).map(center),
                stands_in,
                truth: Spread::of(rows.iter().map(|row| exact.at(*row))).map(center),
            })
        };
        Groups::new(&series.rows, std::slice::from_ref(x)).iter().filter_map(stop).collect()
    };
    let mut stops: Vec<Vec<Station>> = split.series().map(stops_of).collect();
    let centers = Spread::of(stops.iter().flatten().map(|stop| stop.center));
    let is_vast = centers
        .is_some_and(|it| it.min > 0.0 && it.max > 300.0 * it.min && it.median < 0.1 * it.max);
    // On a linear axis, the lowest of several series would lie flat on the floor.
    let tops = Spread::of(
        stops.iter().filter_map(|stops| stops.iter().map(|stop| stop.center).reduce(f64::max)),
    );
    let are_apart =
        centers.is_some_and(|it| it.min > 0.0) && tops.is_some_and(|it| it.max > 20.0 * it.min);
    let mut y_axis =
        Axis::new(label(&y.name), request.log.map_or(is_vast || are_apart, |(_, y)| y));
    // A list of lengths would otherwise blow the simulation's noise up into a difference.
    y_axis.from_zero = positions.is_categorical && y_axis.label.ends_with("(rounds)");
    let off_axis: usize = stops
        .iter_mut()
        .flat_map(|stops| stops.extract_if(.., |stop| !y_axis.can_show(stop.center)))
        .map(|stop| stop.spread.count)
        .sum();
    let most_seeds = stops
        .iter()
        .flatten()
        .filter(|stop| stop.spread.varies())
        .map(|stop| stop.spread.count)
        .max();

    let stand_ins = stops.iter().flatten().filter(|stop| stop.stands_in).count();
    let source = match stand_ins {
        _ if y.name.starts_with("sim_") || y.name == "z" => "simulated",
        0 => "exact",
        _ if stand_ins == stops.iter().flatten().count() => "simulated",
        _ => "exact where known",
    };
    let mut stops = stops.iter();
    let mut figure = split.figure(|panel, series| {
        let stops = stops.next().map_or(&[][..], Vec::as_slice);
        match positions.is_categorical {
            true => add_dots(panel, series, stops, split.colors, request.across_mean),
            false => add_line(panel, series, stops, request.across_mean),
        }
    });
    let (this, other) = if request.across_mean { ("mean", "median") } else { ("median", "mean") };

    let main = most_seeds.map_or(source.to_owned(), |_| format!("{source}, {this} across seeds"));
    let [main_glyph, middle, beside] = if positions.is_categorical {
        [Glyph::Dot, Glyph::Span, Glyph::Whisker]
    } else {
        [Glyph::Line, Glyph::Band, Glyph::Dotted]
    };
    figure.key = vec![
        (main_glyph, main),
        (middle, "middle half of the seeds".into()),
        (beside, format!("{other} across seeds")),
        (Glyph::Ring, "simulated".into()),
        (Glyph::Dashed, "exact".into()),
        (Glyph::Diamond, "simulated only: no exact value".into()),
    ];
    figure.caption.extend(most_seeds.map(|seeds| seeds_note(study, x, seeds)));
    figure.caption.extend(positions.note.clone());
    let is_missing = |row: &Row| {
        !measure.at(*row).is_finite() || !(positions.is_categorical || x_axis.can_show(x.at(*row)))
    };
    figure.caption.extend(left_out(
        study,
        request.rows.iter().copied().filter(is_missing),
        request.rows.len(),
    ));
    figure
        .caption
        .extend((off_axis > 0).then(|| {
            format!("A log axis cannot show {} at 0 or below.", counted(off_axis, "row"))
        }));
    let mut figure = Figure {
        slug: slug(&[&y.name, "by", &x.name]),
        title: format!("{} by {}", capitalized(&noun(&y.name)), noun(&x.name)),
        x: x_axis,
        y: y_axis,
        ..figure
    };
    if positions.is_categorical {
        figure.flip();
    }
    Ok(figure)
}

fn seeds_note(study: &Study, x: &Col, seeds: usize) -> String {
    let draws = study.draws(&x.name).map_or(String::new(), |draws| format!(", {draws}"));
    format!("Each point is from up to {}{draws}.", counted(seeds, "seed"))
}

fn other_center(stop: &Station, across_mean: bool) -> f64 {
    if across_mean { stop.spread.median } else { stop.spread.mean }
}

fn add_line(panel: &mut Panel, series: &Series, stops: &[Station], across_mean: bool) {
    let color = series.color;
    if stops.iter().any(|stop| stop.spread.varies()) {
        let (lower, upper) = (
            stops.iter().map(|stop| (stop.x, stop.spread.q25)),
            stops.iter().rev().map(|stop| (stop.x, stop.spread.q75)),
        );
        panel.add(Glyph::Band, color, lower.chain(upper));
        panel.add(
            Glyph::Dotted,
            color,
            stops.iter().map(|stop| (stop.x, other_center(stop, across_mean))),
        );
    }
    panel.add(
        if stops.len() > 1 { Glyph::Line } else { Glyph::Dot },
        color,
        stops.iter().map(|stop| (stop.x, stop.center)),
    );
    panel.add(Glyph::Dashed, color, stops.iter().filter_map(|stop| Some((stop.x, stop.truth?))));
    let rings: Vec<(f64, f64)> = stops
        .iter()
        .filter(|stop| !stop.stands_in)
        .filter_map(|stop| Some((stop.x, stop.simulated?)))
        .collect();
    panel.add(Glyph::Ring, color, thinned(&rings, MOST_RINGS));
    panel.add(
        Glyph::Diamond,
        color,
        stops.iter().filter(|stop| stop.stands_in).map(|stop| (stop.x, stop.center)),
    );
}

fn add_dots(
    panel: &mut Panel,
    series: &Series,
    stops: &[Station],
    colors: usize,
    across_mean: bool,
) {
    let (color, lane) = (series.color, 0.7 / colors as f64);
    for stop in stops {
        let x = stop.x + lane * (series.index as f64 - (colors - 1) as f64 / 2.0);
        let mut end = stop.center.max(stop.simulated.unwrap_or(stop.center));
        if stop.spread.varies() {
            // One extreme seed can put the mean far outside the picture; the table still has it.
            let other = Some(other_center(stop, across_mean))
                .filter(|other| *other <= 4.0 * stop.spread.q75.abs());
            panel.add(Glyph::Span, color, [(x, stop.spread.q25), (x, stop.spread.q75)]);
            panel.add(
                Glyph::Whisker,
                color,
                other
                    .into_iter()
                    .flat_map(|other| [(x - 0.3 * lane, other), (x + 0.3 * lane, other)]),
            );
            end = end.max(stop.spread.q75).max(other.unwrap_or(end));
        }
        panel.add(
            Glyph::Ring,
            color,
            stop.simulated.filter(|_| !stop.stands_in).map(|simulated| (x, simulated)),
        );
        panel.add(
            if stop.stands_in { Glyph::Diamond } else { Glyph::Dot },
            color,
            [(x, stop.center)],
        );
        panel.labels.push(((x, end), significant(stop.center, 3)));
    }
}
