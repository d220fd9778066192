//! The heat map of a column against two variables.

use super::facets::Facets;
use super::request::{PlotRequest, slug};
use crate::analysis::column::{Col, Row};
use crate::analysis::descriptive::SummaryStats;
use crate::analysis::groups::Groups;
use crate::analysis::lookup::ColumnSource;
use crate::analysis::measure::Measure;
use crate::analysis::study::Study;
use crate::base::datum::Datum;
use crate::base::error::Result;
use crate::base::text::{format_significant, join_list, pluralize};
use crate::columns::Stat;
use crate::plot::model::{Annotation, Axis, ColorBar, Figure, Glyph};
use crate::plot::palette::{Colormap, MUTED};
use crate::report::text::notes::describe_gaps;
use crate::report::text::values::{format_value, noun};

const MAX_BINS: usize = 30;
const MAX_TILES: usize = 2400;

/// Drawn values scatter over many tiles, so they are binned more coarsely.
const MAX_DRAWN_BINS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ColorMode {
    Value,
    /// Each row's value divided by its cell's median, so that all board sizes can share one plot.
    Ratio,
}

/// A column's distinct values, grouped into bins of consecutive values.
struct Bins<'a> {
    column: &'a Col,
    /// For each bin, a row with its first value and one with its last.
    bounds: Vec<(Row, Row)>,
}

impl<'a> Bins<'a> {
    fn new(column: &'a Col, rows: &[Row], max_bins: usize) -> Self {
        let levels: Vec<Row> = Groups::by(rows, column).first_rows();
        let bins = levels.chunks(levels.len().div_ceil(max_bins).max(1));
        Self { column, bounds: bins.map(|bin| (bin[0], bin[bin.len() - 1])).collect() }
    }

    fn index_of(&self, row: Row) -> usize {
        self.bounds.partition_point(|(_, last)| self.column.key(*last) < self.column.key(row))
    }

    fn is_coarse(&self) -> bool {
        self.bounds.iter().any(|(first, last)| first != last)
    }

    fn name(&self, bin: usize) -> String {
        match self.bounds[bin] {
            (first, last) if first == last => format_value(self.column, first),
            (first, last) => {
                format!("{}–{}", format_value(self.column, first), format_value(self.column, last))
            }
        }
    }

    fn datum(&self, bin: usize) -> Datum {
        if self.is_coarse() {
            self.name(bin).as_str().into()
        } else {
            self.column.datum(self.bounds[bin].0)
        }
    }
}

pub fn figure(
    study: &Study,
    request: &PlotRequest,
    [x, y]: [&Col; 2],
    color_mode: ColorMode,
) -> Result<Figure> {
    let color_column = request.color.clone().map_or_else(|| study.data.stat(Stat::Mean), Ok)?;
    let measure = Measure::new(study, &color_column)?;
    let mut values: Vec<f64> = (0..study.row_count() as Row).map(|row| measure.at(row)).collect();
    let mut shown: Vec<Col> = vec![x.clone(), y.clone()];
    if color_mode == ColorMode::Ratio {
        for rows in Groups::new(&request.rows, &study.factors).iter() {
            let typical = measure.stats(rows).map_or(f64::NAN, |stats| stats.median);
            for row in rows {
                values[*row as usize] /= if typical.is_finite() { typical } else { f64::NAN };
            }
        }
        shown.extend(study.factors.iter().cloned());
    }
    let facets = Facets::new(study, request, &shown, false);
    let bin_limit = MAX_BINS.min((MAX_TILES / facets.panel_count().max(1)).isqrt());
    let [x_bins, y_bins] = [x, y].map(|column| {
        Bins::new(
            column,
            &request.rows,
            if column.is_among(&study.drawn) { MAX_DRAWN_BINS } else { bin_limit },
        )
    });
    let (width, height) = (x_bins.bounds.len(), y_bins.bounds.len());
    let center = |stats: &SummaryStats| if request.uses_mean { stats.mean } else { stats.median };
    let mut maps: Vec<Vec<Option<SummaryStats>>> = Vec::new();
    for series in &facets.series {
        let mut tiles: Vec<Vec<f64>> = vec![Vec::new(); width * height];
        for &row in &series.rows {
            tiles[y_bins.index_of(row) * width + x_bins.index_of(row)].push(values[row as usize]);
        }
        maps.push(tiles.into_iter().map(SummaryStats::of).collect());
    }
    let bar = color_bar(maps.iter().flatten().flatten().map(center), &color_column, color_mode);

    let [x_name, y_name, name] = [x, y, &color_column].map(|column| column.id.short_name());
    let mut figure = facets.new_figure(&[
        &x_name,
        &y_name,
        if color_mode == ColorMode::Ratio { "ratio" } else { &name },
        "rows",
    ]);
    figure.label(&x_name, x.label.to_string());
    figure.label(&y_name, y.label.to_string());
    figure.label(if color_mode == ColorMode::Ratio { "ratio" } else { &name }, &bar.axis.label);
    let has_values = maps.iter().flatten().any(Option::is_some);
    for (series, map) in facets.series.iter().zip(&maps).filter(|_| has_values) {
        let panel = &mut figure.panels[series.panel];
        for (index, stats) in map.iter().enumerate() {
            let (column, tile_row) = (index % width, index / width);
            let at = (column as f64, (height - 1 - tile_row) as f64);
            if let Some(value) = stats.as_ref().map(center).filter(|value| value.is_finite()) {
                let color = bar.color(value);
                panel.add(Glyph::Tile, color, [(at.0 - 0.5, at.1 - 0.5), (at.0 + 0.5, at.1 + 0.5)]);
                panel.annotations.push(Annotation {
                    at,
                    text: format_significant(value, 3),
                    style: color.into(),
                });
            } else {
                panel.add(Glyph::Cross, MUTED, [at]);
            }
            if let Some(stats) = stats {
                let statistics = [center(stats).into(), (stats.count as u64).into()];
                series.add_data_point(
                    panel,
                    at,
                    [x_bins.datum(column), y_bins.datum(tile_row)].into_iter().chain(statistics),
                );
            }
        }
    }
    figure.slug = slug(&[&name, "by", &x_name, "and", &y_name]);
    figure.title = format!("{} by {} and {}", color_column.label.noun, noun(x), noun(y));
    figure.x =
        Axis::categories(x.label.to_string(), (0..width).map(|bin| x_bins.name(bin)).collect());
    figure.y = Axis::categories(
        y.label.to_string(),
        (0..height).rev().map(|bin| y_bins.name(bin)).collect(),
    );
    figure.color_bar = Some(bar);
    figure.add_legend_key(Glyph::Cross, "no finite value");
    if maps.iter().flatten().flatten().any(SummaryStats::varies) {
        let statistic = if request.uses_mean { "mean" } else { "median" };
        let over =
            if x_bins.is_coarse() || y_bins.is_coarse() { "over its rows" } else { "across seeds" };
        figure.add_note(format!("A tile is the {statistic} {over}."));
    }
    add_notes(&mut figure, &measure, request, color_mode);
    Ok(figure)
}

fn add_notes(
    figure: &mut Figure,
    measure: &Measure<'_>,
    request: &PlotRequest,
    color_mode: ColorMode,
) {
    if color_mode == ColorMode::Ratio {
        let factors: Vec<String> = measure.study.factors.iter().map(noun).collect();
        let factors = join_list(&factors, "and");
        figure.add_note(format!(
            "Each row is divided by the median across seeds at its own {factors}."
        ));
    }
    let fallback_count = request.rows.iter().filter(|row| measure.uses_fallback(**row)).count();
    if fallback_count > 0 {
        let rows = pluralize(fallback_count, "row");
        figure.add_note(format!("Simulated values stand in for {rows} without an exact one."));
    }
    figure.add_note(describe_gaps(measure.missing_counts(&request.rows)));
}

/// Returns a colour scale that covers every tile. It is logarithmic if the range is wide, so that a
/// few extreme tiles do not make the rest look alike.
fn color_bar(values: impl Iterator<Item = f64>, column: &Col, color_mode: ColorMode) -> ColorBar {
    let stats = SummaryStats::of(values.filter(|value| value.is_finite()));
    let (min, max) = stats.map_or((1.0, 1.0), |stats| (stats.min, stats.max));
    if color_mode == ColorMode::Ratio {
        let max_ratio = max.max(1.0 / min).max(1.1);
        let axis = Axis::new("Expected length relative to the median board", true);
        return ColorBar {
            axis: axis.with_range(1.0 / max_ratio, max_ratio),
            colormap: Colormap::Diverging,
        };
    }
    let (low, high) = if max > min { (min, max) } else { (min - 0.5, min + 0.5) };
    let axis = Axis::new(column.label.to_string(), low > 0.0 && high > 8.0 * low);
    ColorBar { axis: axis.with_range(low, high), colormap: Colormap::Heat }
}
