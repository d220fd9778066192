//! Converts SVG to PNG with resvg. Rasterising the SVG keeps the two formats alike, and renders
//! text better than plotters' bitmap backend.

use std::collections::BTreeSet;
use std::sync::Arc;

use resvg::tiny_skia::{Color, Pixmap, Transform};
use resvg::usvg::{self, fontdb};
use ttf_parser::Face;

use crate::base::error::{Error, Result};

/// The range of PNG pixels per CSS pixel. Narrow pictures, such as for a journal column, get the
/// higher scales, up to 600 dpi.
const SCALES: std::ops::RangeInclusive<f32> = 2.0..=6.25;
const TARGET_WIDTH: f32 = 1600.0;
const PRINT_SCALE: f32 = 300.0 / 96.0;
/// A picture wider than A3's long side is viewed from afar, and 300 dpi would take too much memory.
const MAX_PRINT_WIDTH: f32 = 1600.0;
const CSS_PIXELS_PER_METRE: f32 = 96.0 / 0.0254;

fn fonts() -> fontdb::Database {
    let mut fonts = fontdb::Database::new();
    for bytes in [dejavu::sans::regular(), dejavu::sans::bold()] {
        fonts.load_font_source(fontdb::Source::Binary(Arc::new(bytes)));
    }
    fonts
}

/// Parses SVG using only the built-in fonts, so that the output is the same on every computer.
pub(super) fn parse(svg: &str) -> std::result::Result<usvg::Tree, usvg::Error> {
    let font = usvg::FontdbResolver::new(fonts);
    let resolvers = usvg::Resolvers { font: &font, ..usvg::Resolvers::default() };
    usvg::Tree::from_str(svg, &usvg::Options::default(), &resolvers)
}

/// Returns the characters that the built-in font lacks, which a PNG or PDF would show as boxes.
pub fn missing_glyphs(svg: &str) -> BTreeSet<char> {
    let face = Face::parse(dejavu::sans::regular(), 0).expect("the built-in font is valid");
    svg.chars().filter(|it| !it.is_ascii() && face.glyph_index(*it).is_none()).collect()
}

/// Returns the number of PNG pixels per CSS pixel. A picture for print gets at least 300 dpi,
/// unless it is wider than `MAX_PRINT_WIDTH`.
pub fn png_scale(width: f32, is_for_print: bool) -> f32 {
    let min_scale =
        if is_for_print && width <= MAX_PRINT_WIDTH { PRINT_SCALE } else { *SCALES.start() };
    (TARGET_WIDTH / width).clamp(min_scale, *SCALES.end())
}

/// Renders a PNG. An SVG whose size is in millimetres is assumed to be for print.
pub fn png(svg: &str) -> Result<Vec<u8>> {
    let tree = parse(svg).map_err(|cause| png_error(&cause))?;
    let is_for_print = svg.split_once('>').is_some_and(|(tag, _)| tag.contains("mm\""));
    encode(&tree, png_scale(tree.size().width(), is_for_print))
}

pub fn scaled_png(svg: &str, scale: f32) -> Result<Vec<u8>> {
    encode(&parse(svg).map_err(|cause| png_error(&cause))?, scale)
}

fn png_error(cause: &dyn std::fmt::Display) -> Error {
    Error::failed(format!("cannot make a PNG: {cause}"))
}

fn encode(tree: &usvg::Tree, scale: f32) -> Result<Vec<u8>> {
    let size = tree.size();
    // Rounding down would leave the picture just below its target resolution.
    let [width, height] =
        [size.width(), size.height()].map(|side| (side * scale - 0.01).ceil() as u32);
    let mut pixmap = Pixmap::new(width, height).ok_or_else(|| png_error(&"it has no area"))?;
    pixmap.fill(Color::WHITE);
    resvg::render(tree, Transform::from_scale(scale, scale), &mut pixmap.as_mut());

    let mut bytes: Vec<u8> = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    // The background is opaque, so premultiplied alpha equals straight alpha.
    encoder.set_color(png::ColorType::Rgba);
    let density = (scale * CSS_PIXELS_PER_METRE).round() as u32;
    let unit = png::Unit::Meter;
    encoder.set_pixel_dims(Some(png::PixelDimensions { xppu: density, yppu: density, unit }));
    encoder.set_compression(png::Compression::Fast);
    encoder.set_filter(png::Filter::Up);
    encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(pixmap.data()))
        .map_err(|cause| png_error(&cause))?;
    Ok(bytes)
}
