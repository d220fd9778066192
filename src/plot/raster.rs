//! SVG → PNG. Rasterising the SVG keeps the two pictures alike, and sets text better than plotters'
//! own bitmaps do.

use std::sync::Arc;

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{self, fontdb};

use crate::base::error::{Error, Result};

/// A picture gets at least two pixels for each CSS pixel. A narrow one, as for a journal's column,
/// gets more, up to 600 to the inch.
const SCALES: std::ops::RangeInclusive<f32> = 2.0..=6.25;
const WANTED_WIDTH: f32 = 1600.0;
const CSS_PIXELS_PER_METRE: f32 = 96.0 / 0.0254;

fn fonts() -> fontdb::Database {
    let mut fonts = fontdb::Database::new();
    for bytes in [dejavu::sans::regular(), dejavu::sans::bold()] {
        fonts.load_font_source(fontdb::Source::Binary(Arc::new(bytes)));
    }
    fonts
}

/// With the built-in fonts alone, so that a picture is the same on every computer.
pub(super) fn parse(svg: &str) -> std::result::Result<usvg::Tree, usvg::Error> {
    let font = usvg::FontdbResolver::new(fonts);
    let resolvers = usvg::Resolvers { font: &font, ..usvg::Resolvers::default() };
    usvg::Tree::from_str(svg, &usvg::Options::default(), &resolvers)
}

pub fn png(svg: &str) -> Result<Vec<u8>> {
    let failed =
        |cause: &dyn std::fmt::Display| Error::failed(format!("cannot make a PNG: {cause}"));
    let tree = parse(svg).map_err(|cause| failed(&cause))?;
    let size = tree.size();
    let scale = (WANTED_WIDTH / size.width()).clamp(*SCALES.start(), *SCALES.end());
    let [width, height] = [size.width(), size.height()].map(|side| (side * scale + 0.01) as u32);
    let mut pixmap = Pixmap::new(width, height).ok_or_else(|| failed(&"it has no area"))?;
    resvg::render(&tree, Transform::from_scale(scale, scale), &mut pixmap.as_mut());

    let mut bytes: Vec<u8> = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    // The background is opaque, so the premultiplied pixels are the plain ones.
    encoder.set_color(png::ColorType::Rgba);
    let density = (scale * CSS_PIXELS_PER_METRE).round() as u32;
    let unit = png::Unit::Meter;
    encoder.set_pixel_dims(Some(png::PixelDimensions { xppu: density, yppu: density, unit }));
    encoder.set_compression(png::Compression::Fast);
    encoder.set_filter(png::Filter::Up);
    encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(pixmap.data()))
        .map_err(|cause| failed(&cause))?;
    Ok(bytes)
}
