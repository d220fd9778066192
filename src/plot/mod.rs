//! Figures → SVG, PNG and PDF.

pub mod canvas;
mod layout;
mod legend;
mod marks;
pub mod model;
pub mod palette;
pub mod pdf;
mod raster;
mod ruler;

pub use canvas::SIGNATURE;
pub use layout::figure;
pub use raster::png;

/// Widths in CSS pixels: for files and desktops, and for phones.
pub const WIDE: f64 = 800.0;
pub const NARROW: f64 = 380.0;
