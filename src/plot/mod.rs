//! Renders figures as SVG, PNG and PDF, independently of games and results.
//!
//! `model` describes a figure as data. `layout` arranges its `legend` and its `grid` of `marks` on
//! an SVG `canvas`, and `raster` and `pdf` convert the SVG.

mod axis_scale;
pub mod canvas;
mod font;
mod grid;
mod layout;
mod legend;
mod marks;
pub mod model;
pub mod palette;
pub mod pdf;
mod raster;

pub use layout::{Drawing, PictureSize, draw};
pub use raster::{missing_glyphs, png, png_scale, scaled_png};
