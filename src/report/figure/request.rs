//! What a plot is asked to show, and the views that it gets.

use rayon::prelude::*;

use crate::analysis::column::{Col, Row};
use crate::analysis::slice::RowSlice;
use crate::base::error::Result;
use crate::experiment::plot::BandKind;
use crate::plot::model::Figure;
use crate::report::text::values::format_condition;

/// A plot that holds variables fixed is drawn for at most so many of their values.
pub const MAX_VIEWS: usize = 25;

/// A plot's rows and columns, looked up.
#[derive(Clone, Default)]
pub struct PlotRequest {
    pub rows: Vec<Row>,
    /// Which rows these are, in words, if not all.
    pub condition: String,
    pub color: Option<Col>,
    pub facet: Option<Col>,
    /// With `facet`, the column that gets a row of panels for each value.
    pub facet_row: Option<Col>,
    /// Without a wish, the data decide.
    pub log_x: Option<bool>,
    pub log_y: Option<bool>,
    /// The upper end of the x axis, if the user gave one.
    pub x_limit: Option<f64>,
    pub uses_mean: bool,
    pub band: Option<BandKind>,
    /// Whether it comes from a `[[plot]]`, and is not chosen from the grid.
    pub is_custom: bool,
}

impl PlotRequest {
    /// The columns that are told apart by colours and panels.
    pub fn facet_columns(&self) -> Vec<Col> {
        [&self.color, &self.facet, &self.facet_row].into_iter().flatten().cloned().collect()
    }

    /// The same request, for some of its rows.
    pub fn restricted_to(&self, slice: RowSlice) -> Self {
        let mut parts: Vec<String> = vec![self.condition.clone(), format_condition(&slice.fixed)];
        parts.retain(|part| !part.is_empty());
        Self {
            rows: slice.rows,
            condition: parts.join(", "),
            color: self.color.clone(),
            facet: self.facet.clone(),
            facet_row: self.facet_row.clone(),
            ..*self
        }
    }

    pub fn subtitle(&self) -> String {
        if self.condition.is_empty() { String::new() } else { format!("For {}", self.condition) }
    }
}

/// One plot, drawn for each value of what it holds fixed. The subtitles tell them apart.
pub struct Views {
    pub figures: Vec<Figure>,
    /// The one that is shown first, and saved.
    pub default_view: usize,
}

impl From<Figure> for Views {
    fn from(figure: Figure) -> Self {
        Self { figures: vec![figure], default_view: 0 }
    }
}

impl Views {
    /// Draws a slice of the request's rows, and the slices that hold its factors at other values.
    pub fn from_slices(
        request: &PlotRequest,
        slice: RowSlice,
        draw: impl Fn(&PlotRequest) -> Result<Figure> + Sync,
    ) -> Result<Self> {
        let (slices, default_view) = slice.with_alternatives(&request.rows, MAX_VIEWS);
        let figures = slices.into_par_iter().map(|slice| draw(&request.restricted_to(slice)));
        Ok(Self { figures: figures.collect::<Result<_>>()?, default_view })
    }

    pub fn default_figure(&self) -> &Figure {
        &self.figures[self.default_view]
    }
}

/// Words as part of a file's name.
pub fn slug(words: &[&str]) -> String {
    let text: String = words.join(" ").chars().take(80).collect();
    let parts = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|part| !part.is_empty());
    parts.collect::<Vec<&str>>().join("-")
}
