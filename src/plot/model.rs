//! The data model of a figure: axes, panels, marks, legend and caption, without any layout.

use super::palette::{Color, Colormap};
use crate::base::datum::Datum;

pub type Coordinates = (f64, f64);

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Scale {
    #[default]
    Linear,
    Log,
    /// The categories are at 0, 1, 2, …, counted from the top on a y axis.
    Categories(Vec<String>),
}

#[derive(Clone, Debug, Default)]
pub struct Axis {
    pub label: String,
    pub scale: Scale,
    pub is_integer: bool,
    /// Whether a linear axis starts at 0 even if all the marks are far from it.
    pub from_zero: bool,
    /// If `None`, the range is computed from the marks.
    pub range: Option<(f64, f64)>,
}

impl Axis {
    pub fn new(label: impl Into<String>, is_log: bool) -> Self {
        let scale = if is_log { Scale::Log } else { Scale::Linear };
        Self { label: label.into(), scale, ..Self::default() }
    }

    pub fn categories(label: impl Into<String>, names: Vec<String>) -> Self {
        Self { label: label.into(), scale: Scale::Categories(names), ..Self::default() }
    }

    pub fn integer(self, is_integer: bool) -> Self {
        Self { is_integer, ..self }
    }

    pub fn with_range(self, low: f64, high: f64) -> Self {
        Self { range: Some((low, high)), ..self }
    }

    pub fn is_log(&self) -> bool {
        self.scale == Scale::Log
    }

    pub fn is_categorical(&self) -> bool {
        matches!(self.scale, Scale::Categories(_))
    }

    pub fn can_show(&self, value: f64) -> bool {
        value.is_finite() && (value > 0.0 || !self.is_log())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Glyph {
    Line,
    Dashed,
    Dotted,
    /// A filled area, whose points go along one edge and back along the other.
    Band,
    Dot,
    SmallDot,
    Ring,
    Diamond,
    Square,
    /// Marks a position that has no value.
    Cross,
    /// For `Bar`, `Block` and `Tile`, each pair of points gives a rectangle's opposite corners. A
    /// bar is pale, and tiles form a heat map.
    Bar,
    Block,
    Tile,
    /// For `Whisker`, `Span` and `ErrorBar`, each pair of points is a segment. A span is broad and
    /// pale.
    Whisker,
    Span,
    ErrorBar,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MarkStyle {
    pub color: Color,
    /// An index into [`Figure::series`].
    pub series: Option<usize>,
}

impl From<Color> for MarkStyle {
    fn from(color: Color) -> Self {
        Self { color, series: None }
    }
}

#[derive(Clone, Debug)]
pub struct Mark {
    pub glyph: Glyph,
    pub style: MarkStyle,
    pub points: Vec<Coordinates>,
}

/// The values behind one mark: a row of the plot's CSV file, and the mark's tooltip.
#[derive(Clone, Debug)]
pub struct DataPoint {
    pub at: Coordinates,
    pub series: Option<usize>,
    /// One value for each of [`Figure::data_columns`].
    pub values: Vec<Datum>,
}

/// Describes one of the values of each [`DataPoint`].
#[derive(Clone, Debug)]
pub struct DataColumn {
    /// The header in the CSV file.
    pub name: String,
    /// The label in the tooltip, worded like the axis.
    pub label: String,
    /// Whether the value is a fraction that is displayed as a percentage.
    pub is_percent: bool,
}

impl<T: AsRef<str>> From<T> for DataColumn {
    fn from(name: T) -> Self {
        let name = name.as_ref();
        let label = match name {
            "low_95" => "95% interval, low end",
            "high_95" => "95% interval, high end",
            "lower_quartile" => "lower quartile",
            "upper_quartile" => "upper quartile",
            other => other,
        };
        Self { name: name.into(), label: label.into(), is_percent: false }
    }
}

/// Per-series versions of a caption sentence: (index into [`Figure::series`], name, sentence).
pub type SeriesNotes = Vec<(usize, String, String)>;

/// A sentence of a caption.
#[derive(Clone, Debug)]
pub struct CaptionNote {
    pub text: String,
    /// For a sentence that summarises the series, its replacements when the page hides some.
    pub by_series: Option<SeriesNotes>,
}

impl From<String> for CaptionNote {
    fn from(text: String) -> Self {
        Self { text, by_series: None }
    }
}

/// A value label, drawn on its tile or else level with its mark at the panel's right edge.
#[derive(Clone, Debug)]
pub struct Annotation {
    pub at: Coordinates,
    pub text: String,
    pub style: MarkStyle,
}

#[derive(Clone, Debug, Default)]
pub struct Panel {
    pub title: String,
    pub marks: Vec<Mark>,
    pub annotations: Vec<Annotation>,
    pub data_points: Vec<DataPoint>,
}

impl Panel {
    pub fn add(
        &mut self,
        glyph: Glyph,
        style: impl Into<MarkStyle>,
        points: impl IntoIterator<Item = Coordinates>,
    ) {
        let points: Vec<Coordinates> = points.into_iter().collect();
        if !points.is_empty() {
            self.marks.push(Mark { glyph, style: style.into(), points });
        }
    }

    /// Adds the area between the low and the high value at each x.
    pub fn add_band(&mut self, style: impl Into<MarkStyle>, ranges: &[(f64, (f64, f64))]) {
        let lower = ranges.iter().map(|(x, (low, _))| (*x, *low));
        let upper = ranges.iter().rev().map(|(x, (_, high))| (*x, *high));
        self.add(Glyph::Band, style, lower.chain(upper));
    }
}

/// A colour scale over an axis, which must have an explicit range.
#[derive(Clone, Debug)]
pub struct ColorBar {
    pub axis: Axis,
    pub colormap: Colormap,
}

impl ColorBar {
    pub fn color(&self, value: f64) -> Color {
        let (low, high) = self.axis.range.unwrap_or((0.0, 1.0));
        if self.axis.is_log() {
            self.colormap.at((value / low).ln() / (high / low).ln())
        } else {
            self.colormap.at((value - low) / (high - low))
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Figure {
    /// The descriptive part of the file name.
    pub slug: String,
    pub title: String,
    pub subtitle: String,
    pub x: Axis,
    pub y: Axis,
    pub legend_title: String,
    /// The name and colour of each series.
    pub series: Vec<(String, Color)>,
    /// The meaning of each glyph. Glyphs that no panel uses are left out of the legend.
    pub legend_keys: Vec<(Glyph, String)>,
    pub color_bar: Option<ColorBar>,
    pub hides_legend: bool,
    pub panels: Vec<Panel>,
    /// The number of panels per row, if the grid's rows and columns are meaningful.
    pub panel_columns: Option<usize>,
    pub caption: Vec<CaptionNote>,
    pub data_columns: Vec<DataColumn>,
}

impl Figure {
    pub fn marks(&self) -> impl Iterator<Item = &Mark> {
        self.panels.iter().flat_map(|panel| &panel.marks)
    }

    pub fn data_points(&self) -> impl Iterator<Item = &DataPoint> {
        self.panels.iter().flat_map(|panel| &panel.data_points)
    }

    pub fn has_glyph(&self, glyph: Glyph) -> bool {
        self.marks().any(|mark| mark.glyph == glyph)
    }

    pub fn is_empty(&self) -> bool {
        self.marks().next().is_none()
    }

    pub fn add_legend_key(&mut self, glyph: Glyph, meaning: impl Into<String>) {
        self.legend_keys.push((glyph, meaning.into()));
    }

    /// Appends a sentence to the caption, unless it is `None`.
    pub fn add_note(&mut self, sentence: impl Into<Option<String>>) {
        if let Some(sentence) = sentence.into() {
            self.caption.push(sentence.into());
        }
    }

    /// Sets the label of the last data column called `name`. A user's column of the same name comes
    /// earlier, so it is unaffected.
    pub fn label(&mut self, name: &str, label: impl Into<String>) -> &mut DataColumn {
        let column = self.data_columns.iter_mut().rfind(|column| column.name == name);
        let column = column.expect("the figure has a data column with this name");
        column.label = label.into();
        column
    }

    pub fn label_percent(&mut self, name: &str, label: &str) {
        self.label(name, label).is_percent = true;
    }

    /// Drops the data columns that are null for every data point.
    pub fn drop_empty_columns(&mut self) {
        for column in (0..self.data_columns.len()).rev() {
            if !self.is_empty() && self.data_points().all(|it| it.values[column] == Datum::Null) {
                self.data_columns.remove(column);
                for data_point in self.panels.iter_mut().flat_map(|panel| &mut panel.data_points) {
                    data_point.values.remove(column);
                }
            }
        }
    }

    /// Swaps the axes, so that long category names can be written horizontally.
    pub fn transpose(&mut self) {
        std::mem::swap(&mut self.x, &mut self.y);
        for panel in &mut self.panels {
            let marks = panel.marks.iter_mut().flat_map(|mark| &mut mark.points);
            let annotations = panel.annotations.iter_mut().map(|annotation| &mut annotation.at);
            let data_points = panel.data_points.iter_mut().map(|data_point| &mut data_point.at);
            for point in marks.chain(annotations).chain(data_points) {
                *point = (point.1, point.0);
            }
        }
    }
}
