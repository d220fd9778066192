//! Figures → SVG, PNG and PDF. This folder knows no game and no results.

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

pub use canvas::SIGNATURE;
pub use layout::{Drawing, PictureSize, draw};
pub use raster::{missing_glyphs, png, png_scale, scaled_png};
