//! A column's value over two variables.

use std::collections::BTreeMap;

use super::split::Split;
use super::{Request, slug};
use crate::analysis::data::{Col, Groups, Row, compare};
use crate::analysis::labels::{label, noun};
use crate::analysis::measure::{Measure, Spread, quantile};
use crate::analysis::study::Study;
use crate::base::error::Result;
use crate::base::words::{capitalized, counted, listed};
use crate::plot::model::{Axis, ColorBar, Figure, Glyph, Scale};
use crate::plot::palette::Ramp;

const MOST_BINS: usize = 30;
const MOST_TILES: usize = 2400;

/// Drawn values scatter over many cells, so they are binned more coarsely.
const MOST_DRAWN_BINS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shade {
    Value,
    /// Each row's value over the median of the rows that differ from it in the seed alone. That
    /// lets rows of all sizes share one picture.
    Ratio,
}

/// Neighbouring values of a column, taken together. Each bin is its first and its last row.
struct Bins<'a>(&'a Col, Vec<(Row, Row)>);

impl<'a> Bins<'a> {
    fn new(column: &'a Col, rows: &[Row], most: usize) -> Self {
        let levels: Vec<Row> =
            Groups::new(rows, std::slice::from_ref(column)).iter().map(|rows| rows[0]).collect();
        Self(
            column,
            levels
                .chunks(levels.len().div_ceil(most).max(1))
                .map(|bin| (bin[0], bin[bin.len() - 1]))
                .collect(),
        )
    }

    fn of(&self, row: Row) -> usize {
        self.1
            .partition_point(|(_, last)| compare(std::slice::from_ref(self.0), *last, row).is_lt())
    }

    fn is_coarse(&self) -> bool {
        self.1.iter().any(|(first, last)| first != last)
    }

    fn names(&self) -> Vec<String> {
        let name = |&(first, last): &(Row, Row)| {
            if first == last {
                self.0.show(first)
            } else {
                format!("{}–{}", self.0.show(first), self.0.show(last))
            }
        };
        self.1.iter().map(name).collect()
    }
}

pub fn figure(study: &Study, request: &Request, [x, y]: [&Col; 2], shade: Shade) -> Result<Figure> {
    let name = request.color.as_ref().map_or("mean", |column| &column.name);
    let measure = Measure::new(study, name)?;
    let mut values: Vec<f64> = study.rows.iter().map(|row| measure.at(*row)).collect();
    let mut shown: Vec<Col> = vec![x.clone(), y.clone()];
    if shade == Shade::Ratio {
        for rows in Groups::new(&request.rows, &study.factors).iter() {
            let typical = measure.spread(rows).map_or(f64::NAN, |spread| spread.median);
            rows.iter().for_each(|row| values[*row as usize] /= typical);
        }
        shown.extend(study.factors.iter().cloned());
    }
    let split = Split::new(study, request, &shown, false);
    let most = |column: &Col| match study.drawn.iter().any(|drawn| drawn.name == column.name) {
        true => MOST_DRAWN_BINS,
        false => MOST_BINS.min((MOST_TILES / split.panels.len().max(1)).isqrt()),
    };
    let (columns, lines) =
        (Bins::new(x, &request.rows, most(x)), Bins::new(y, &request.rows, most(y)));
    let mut is_summed = false;
    let mut tiles_of = |rows: &[Row]| -> Vec<((usize, usize), f64)> {
        let mut cells: BTreeMap<(usize, usize), Vec<f64>> = BTreeMap::new();
        rows.iter().for_each(|row| {
            cells
                .entry((columns.of(*row), lines.1.len() - 1 - lines.of(*row)))
                .or_default()
                .push(values[*row as usize])
        });
        let tile = |(cell, values): ((usize, usize), Vec<f64>)| {
            let spread = Spread::of(values)?;
            is_summed |= spread.varies();
            Some((cell, if request.across_mean { spread.mean } else { spread.median }))
        };
        cells.into_iter().filter_map(tile).collect()
    };
    let tiles: Vec<Vec<((usize, usize), f64)>> =
        split.series().map(|series| tiles_of(&series.rows)).collect();
    let (bar, is_capped) =
        color_bar(tiles.iter().flatten().map(|(_, value)| *value).collect(), name, shade);

    let has_gaps = tiles.iter().any(|tiles| tiles.len() < columns.1.len() * lines.1.len());
    let mut tiles = tiles.into_iter();
    let mut figure = split.figure(|panel, _| {
        for ((column, line), value) in tiles.next().unwrap_or_default() {
            let (x, y) = (column as f64, line as f64);
            panel.add(
                Glyph::Tile,
                bar.ramp.at(bar.share(value)),
                [(x - 0.5, y - 0.5), (x + 0.5, y + 0.5)],
            );
        }
    });
    let across = if request.across_mean { "mean" } else { "median" };
    let over =
        if columns.is_coarse() || lines.is_coarse() { "over its rows" } else { "across seeds" };
    figure.caption.extend(is_summed.then(|| format!("A cell is the {across} {over}.")));
    figure.caption.extend(has_gaps.then(|| "White cells have no value.".to_owned()));
    if shade == Shade::Ratio && !study.factors.is_empty() {
        let factors: Vec<String> = study.factors.iter().map(|factor| noun(&factor.name)).collect();
        figure.caption.push(format!(
            "Each row is divided by the median across seeds at its own {}.",
            listed(&factors, "and")
        ));
    }
    figure.caption.extend(
        is_capped.then(|| "Cells beyond the ends of the scale have the end's colour.".to_owned()),
    );
    let stand_ins = request.rows.iter().filter(|row| measure.is_simulated(**row)).count();
    figure.caption.extend((stand_ins > 0).then(|| {
        format!("Simulated values stand in for {} without an exact one.", counted(stand_ins, "row"))
    }));
    figure.caption.extend(measure.left_out(&request.rows));
    let axis = |column: &Col, names: Vec<String>| Axis {
        label: label(&column.name),
        scale: Scale::Categories(names),
        ..Axis::default()
    };
    Ok(Figure {
        slug: slug(&[name, "by", &x.name, "and", &y.name]),
        title: format!("{} by {} and {}", capitalized(&noun(name)), noun(&x.name), noun(&y.name)),
        x: axis(x, columns.names()),
        y: axis(y, lines.names().into_iter().rev().collect()),
        color_bar: Some(bar),
        ..figure
    })
}

/// The scale, and whether extreme cells lie beyond it.
fn color_bar(mut values: Vec<f64>, name: &str, shade: Shade) -> (ColorBar, bool) {
    values.sort_by(f64::total_cmp);
    let (least, most) =
        (values.first().copied().unwrap_or(0.0), values.last().copied().unwrap_or(1.0));
    let usual_most = quantile(&values, 0.95);
    let top =
        if usual_most > least.max(0.0) && most > 3.0 * usual_most { usual_most } else { most };
    let (axis, range, ramp) = match shade {
        Shade::Ratio => {
            let reach = top.max(1.0 / least).clamp(1.1, 8.0);
            (
                Axis::new("Expected length, over that of the median board", true),
                (1.0 / reach, reach),
                Ramp::Diverging,
            )
        }
        Shade::Value => {
            let range = if top > least { (least, top) } else { (least - 0.5, least + 0.5) };
            (Axis::new(label(name), range.0 > 0.0 && top > 20.0 * least), range, Ramp::Heat)
        }
    };
    (
        ColorBar { axis: Axis { range: Some(range), ..axis }, ramp },
        most > range.1 || least < range.0 * (1.0 - 1e-9),
    )
}
