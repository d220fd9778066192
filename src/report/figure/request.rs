//! The input and output of the plot builders: a [`PlotRequest`] and the resulting [`Views`].

use rayon::prelude::*;

use crate::analysis::column::{Col, Row};
use crate::analysis::slice::RowSlice;
use crate::base::error::Result;
use crate::experiment::plot::BandKind;
use crate::plot::model::Figure;
use crate::report::text::values::format_condition;

/// The maximum number of views of a plot that holds variables fixed.
pub const MAX_VIEWS: usize = 25;

/// A plot's options, with its rows and columns resolved.
#[derive(Clone, Default)]
pub struct PlotRequest {
    pub rows: Vec<Row>,
    /// A description of the selected rows, or empty if all are selected.
    pub condition: String,
    pub color: Option<Col>,
    pub facet: Option<Col>,
    /// With `facet`, the column that gets a row of panels for each value.
    pub facet_row: Option<Col>,
    /// If `None`, the scale is chosen from the data.
    pub log_x: Option<bool>,
    pub log_y: Option<bool>,
    /// The upper end of the x axis, if the user gave one.
    pub x_limit: Option<f64>,
    pub uses_mean: bool,
    pub band: Option<BandKind>,
    /// Whether the plot is specified by a `[[plot]]` rather than chosen automatically.
    pub is_custom: bool,
}

impl PlotRequest {
    /// Returns the columns that are mapped to colours and panels.
    pub fn facet_columns(&self) -> Vec<Col> {
        [&self.color, &self.facet, &self.facet_row].into_iter().flatten().cloned().collect()
    }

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

/// One plot, drawn for each setting of the variables that it holds fixed, as named in the subtitle.
pub struct Views {
    pub figures: Vec<Figure>,
    /// The index of the figure that is shown first and saved to files.
    pub default_view: usize,
}

impl From<Figure> for Views {
    fn from(figure: Figure) -> Self {
        Self { figures: vec![figure], default_view: 0 }
    }
}

impl Views {
    /// Draws `slice` as the default view, and a view for each other setting of its fixed factors.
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

/// Joins words into a hyphenated ASCII file name.
pub fn slug(words: &[&str]) -> String {
    let text: String = words.join(" ").chars().take(80).collect();
    let parts = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|part| !part.is_empty());
    parts.collect::<Vec<&str>>().join("-")
}
