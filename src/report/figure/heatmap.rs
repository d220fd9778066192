//! A column's value over two variables.

use super::request::{Request, slug};
use super::split::Split;
use crate::analysis::column::{Col, Row};
use crate::analysis::groups::Groups;
use crate::analysis::lookup::Columns;
use crate::analysis::measure::Measure;
use crate::analysis::spread::Spread;
use crate::analysis::study::Study;
use crate::base::datum::Datum;
use crate::base::error::Result;
use crate::base::words::{counted, listed, significant};
use crate::plot::model::{Annotation, Axis, ColorBar, Figure, Glyph};
use crate::plot::palette::{MUTED, Ramp};
use crate::report::wording::notes::gaps;
use crate::report::wording::values::{noun, value};
use crate::store::columns::Stat;

const MOST_BINS: usize = 30;
const MOST_TILES: usize = 2400;

/// Drawn values scatter over many tiles, so they are binned more coarsely.
const MOST_DRAWN_BINS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shade {
    Value,
    /// Each row's value over the median of its cell. That lets rows of all sizes share one picture.
    Ratio,
}

/// Neighbouring values of a column, taken together.
struct Bins<'a> {
    column: &'a Col,
    /// For each bin, a row with its first value and one with its last.
    ends: Vec<(Row, Row)>,
}

impl<'a> Bins<'a> {
    fn new(column: &'a Col, rows: &[Row], most: usize) -> Self {
        let levels: Vec<Row> = Groups::by(rows, column).firsts();
        let bins = levels.chunks(levels.len().div_ceil(most).max(1));
        Self { column, ends: bins.map(|bin| (bin[0], bin[bin.len() - 1])).collect() }
    }

    fn of(&self, row: Row) -> usize {
        self.ends.partition_point(|(_, last)| self.column.key(*last) < self.column.key(row))
    }

    fn is_coarse(&self) -> bool {
        self.ends.iter().any(|(first, last)| first != last)
    }

    fn name(&self, bin: usize) -> String {
        match self.ends[bin] {
            (first, last) if first == last => value(self.column, first),
            (first, last) => format!("{}–{}", value(self.column, first), value(self.column, last)),
        }
    }

    fn datum(&self, bin: usize) -> Datum {
        if self.is_coarse() {
            self.name(bin).as_str().into()
        } else {
            self.column.datum(self.ends[bin].0)
        }
    }
}

pub fn figure(study: &Study, request: &Request, [x, y]: [&Col; 2], shade: Shade) -> Result<Figure> {
    let shaded = request.color.clone().map_or_else(|| study.data.stat(Stat::Mean), Ok)?;
    let measure = Measure::new(study, &shaded)?;
    let mut values: Vec<f64> = (0..study.row_count() as Row).map(|row| measure.at(row)).collect();
    let mut shown: Vec<Col> = vec![x.clone(), y.clone()];
    if shade == Shade::Ratio {
        for rows in Groups::new(&request.rows, &study.factors).iter() {
            let typical = measure.spread(rows).map_or(f64::NAN, |spread| spread.median);
            for row in rows {
                values[*row as usize] /= if typical.is_finite() { typical } else { f64::NAN };
            }
        }
        shown.extend(study.factors.iter().cloned());
    }
    let split = Split::new(study, request, &shown, false);
    let room = MOST_BINS.min((MOST_TILES / split.panels().max(1)).isqrt());
    let [columns, lines] = [x, y].map(|column| {
        Bins::new(
            column,
            &request.rows,
            if column.is_among(&study.drawn) { MOST_DRAWN_BINS } else { room },
        )
    });
    let (width, height) = (columns.ends.len(), lines.ends.len());
    let center = |spread: &Spread| if request.across_mean { spread.mean } else { spread.median };
    let mut maps: Vec<Vec<Option<Spread>>> = Vec::new();
    for series in &split.series {
        let mut tiles: Vec<Vec<f64>> = vec![Vec::new(); width * height];
        for &row in &series.rows {
            tiles[lines.of(row) * width + columns.of(row)].push(values[row as usize]);
        }
        maps.push(tiles.into_iter().map(Spread::of).collect());
    }
    let bar = color_bar(maps.iter().flatten().flatten().map(center), &shaded, shade);

    let [x_name, y_name, name] = [x, y, &shaded].map(|column| column.id.short_name());
    let mut figure = split.figure(&[
        &x_name,
        &y_name,
        if shade == Shade::Ratio { "ratio" } else { &name },
        "rows",
    ]);
    figure.label(&x_name, x.label.to_string());
    figure.label(&y_name, y.label.to_string());
    figure.label(if shade == Shade::Ratio { "ratio" } else { &name }, &bar.axis.label);
    let has_values = maps.iter().flatten().any(Option::is_some);
    for (series, map) in split.series.iter().zip(&maps).filter(|_| has_values) {
        let panel = &mut figure.panels[series.panel];
        for (index, spread) in map.iter().enumerate() {
            let (column, line) = (index % width, index / width);
            let at = (column as f64, (height - 1 - line) as f64);
            if let Some(value) = spread.as_ref().map(center).filter(|value| value.is_finite()) {
                let color = bar.color(value);
                panel.add(Glyph::Tile, color, [(at.0 - 0.5, at.1 - 0.5), (at.0 + 0.5, at.1 + 0.5)]);
                panel.annotations.push(Annotation {
                    at,
                    text: significant(value, 3),
                    brush: color.into(),
                });
            } else {
                panel.add(Glyph::Cross, MUTED, [at]);
            }
            if let Some(spread) = spread {
                let figures = [center(spread).into(), (spread.count as u64).into()];
                series.read(
                    panel,
                    at,
                    [columns.datum(column), lines.datum(line)].into_iter().chain(figures),
                );
            }
        }
    }
    figure.slug = slug(&[&name, "by", &x_name, "and", &y_name]);
    figure.title = format!("{} by {} and {}", shaded.label.noun, noun(x), noun(y));
    figure.x =
        Axis::categories(x.label.to_string(), (0..width).map(|bin| columns.name(bin)).collect());
    figure.y = Axis::categories(
        y.label.to_string(),
        (0..height).rev().map(|bin| lines.name(bin)).collect(),
    );
    figure.color_bar = Some(bar);
    figure.explain(Glyph::Cross, "no finite value");
    if maps.iter().flatten().flatten().any(Spread::varies) {
        let across = if request.across_mean { "mean" } else { "median" };
        let over =
            if columns.is_coarse() || lines.is_coarse() { "over its rows" } else { "across seeds" };
        figure.note(format!("A tile is the {across} {over}."));
    }
    add_notes(&mut figure, &measure, request, shade);
    Ok(figure)
}

fn add_notes(figure: &mut Figure, measure: &Measure<'_>, request: &Request, shade: Shade) {
    if shade == Shade::Ratio {
        let factors: Vec<String> = measure.study.factors.iter().map(noun).collect();
        let factors = listed(&factors, "and");
        figure
            .note(format!("Each row is divided by the median across seeds at its own {factors}."));
    }
    let stand_ins = request.rows.iter().filter(|row| measure.stands_in(**row)).count();
    if stand_ins > 0 {
        let rows = counted(stand_ins, "row");
        figure.note(format!("Simulated values stand in for {rows} without an exact one."));
    }
    figure.note(gaps(measure.gaps(&request.rows)));
}

/// The scale covers every tile. It is logarithmic where a few tiles would leave the rest alike.
fn color_bar(values: impl Iterator<Item = f64>, column: &Col, shade: Shade) -> ColorBar {
    let spread = Spread::of(values.filter(|value| value.is_finite()));
    let (least, most) = spread.map_or((1.0, 1.0), |spread| (spread.min, spread.max));
    if shade == Shade::Ratio {
        let reach = most.max(1.0 / least).max(1.1);
        let axis = Axis::new("Expected length, over that of the median board", true);
        return ColorBar { axis: axis.spanning(1.0 / reach, reach), ramp: Ramp::Diverging };
    }
    let (low, high) = if most > least { (least, most) } else { (least - 0.5, least + 0.5) };
    let axis = Axis::new(column.label.to_string(), low > 0.0 && high > 8.0 * low);
    ColorBar { axis: axis.spanning(low, high), ramp: Ramp::Heat }
}
