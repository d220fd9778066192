//! A plot as data: what is shown, and nothing of how it is laid out.

use crate::plot::palette::{Color, Ramp};

pub type Coordinates = (f64, f64);

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Scale {
    #[default]
    Linear,
    Log,
    /// At 0, 1, 2, …; on the y axis, from the top.
    Categories(Vec<String>),
}

#[derive(Clone, Debug, Default)]
pub struct Axis {
    pub label: String,
    pub scale: Scale,
    pub is_whole: bool,
    /// A linear axis then starts at 0, however close together the marks are.
    pub from_zero: bool,
    /// Without it, the marks decide.
    pub range: Option<(f64, f64)>,
}

impl Axis {
    pub fn new(label: impl Into<String>, is_log: bool) -> Self {
        Self {
            label: label.into(),
            scale: if is_log { Scale::Log } else { Scale::Linear },
            ..Self::default()
        }
    }

    pub fn whole(self, is_whole: bool) -> Self {
        Self { is_whole, ..self }
    }

    pub fn can_show(&self, value: f64) -> bool {
        value.is_finite() && (value > 0.0 || self.scale != Scale::Log)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Glyph {
    Line,
    /// Dashed and dotted lines are for reference: they do not stretch the axes, and are cut off.
    Dashed,
    Dotted,
    /// Its points go along one edge and back along the other.
    Band,
    Dot,
    SmallDot,
    Ring,
    Diamond,
    /// Each pair of points is two opposite corners.
    Bar,
    Tile,
    /// Each pair of points is the two ends.
    Whisker,
    Span,
}

#[derive(Clone, Debug)]
pub struct Mark {
    pub glyph: Glyph,
    pub color: Color,
    pub points: Vec<Coordinates>,
}

#[derive(Clone, Debug, Default)]
pub struct Panel {
    pub title: String,
    pub marks: Vec<Mark>,
    /// Written to the right of their points.
    pub labels: Vec<(Coordinates, String)>,
}

impl Panel {
    pub fn add(
        &mut self,
        glyph: Glyph,
        color: Color,
        points: impl IntoIterator<Item = Coordinates>,
    ) {
        let points: Vec<Coordinates> = points.into_iter().collect();
        self.marks.extend((!points.is_empty()).then_some(Mark { glyph, color, points }));
    }
}

/// A ramp over an axis, which must have a range.
#[derive(Clone, Debug)]
pub struct ColorBar {
    pub axis: Axis,
    pub ramp: Ramp,
}

impl ColorBar {
    /// From 0 to 1 along the bar.
    pub fn share(&self, value: f64) -> f64 {
        let (low, high) = self.axis.range.unwrap_or((0.0, 1.0));
        let along = |value: f64| if self.axis.scale == Scale::Log { value.ln() } else { value };
        ((along(value) - along(low)) / (along(high) - along(low))).clamp(0.0, 1.0)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Figure {
    /// For its file name.
    pub slug: String,
    pub title: String,
    pub subtitle: String,
    pub x: Axis,
    pub y: Axis,
    /// What each colour means.
    pub series: Vec<(String, Color)>,
    /// What each kind of mark means. One that no panel has is not shown.
    pub key: Vec<(Glyph, String)>,
    pub color_bar: Option<ColorBar>,
    pub panels: Vec<Panel>,
    pub caption: Vec<String>,
}

impl Figure {
    pub fn marks(&self) -> impl Iterator<Item = &Mark> {
        self.panels.iter().flat_map(|panel| &panel.marks)
    }

    pub fn has_tiles(&self) -> bool {
        self.panels
            .iter()
            .filter_map(|panel| panel.marks.first())
            .any(|mark| mark.glyph == Glyph::Tile)
    }

    /// Exchanges the axes, so that long names of categories can be written out level.
    pub fn flip(&mut self) {
        std::mem::swap(&mut self.x, &mut self.y);
        for Panel { marks, labels, .. } in &mut self.panels {
            let points = marks
                .iter_mut()
                .flat_map(|mark| &mut mark.points)
                .chain(labels.iter_mut().map(|(point, _)| point));
            points.for_each(|point| *point = (point.1, point.0));
        }
    }
}
