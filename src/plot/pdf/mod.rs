//! Converts SVG to vector PDF. `font` subsets and embeds the fonts.
//!
//! svg2pdf and krilla-svg need an older resvg and many more crates, which would slow the first
//! build. Our pictures contain only flat colours, paths and text, which map directly to PDF.

mod font;

use pdf_writer::types::{LineCapStyle, LineJoinStyle};
use pdf_writer::{Content, Filter, Finish, Name, Pdf, Rect, Ref, Str, TextStr};
use resvg::tiny_skia::{PathSegment, Point, Transform};
use resvg::usvg::{self, FillRule, LineCap, LineJoin, Node, Paint};

use super::raster::parse;
use crate::base::error::{Error, Result};
use font::EmbeddedFont;

const POINTS_PER_CSS_PIXEL: f32 = 0.75;

/// Converts an SVG document to a single page of the same size. Gradients, patterns, images, clips,
/// masks and filters are errors. A group's opacity is applied to each of its shapes separately.
pub fn pdf(svg: &str) -> Result<Vec<u8>> {
    let tree = parse(svg).map_err(pdf_error)?;
    let width = tree.size().width() * POINTS_PER_CSS_PIXEL;
    let height = tree.size().height() * POINTS_PER_CSS_PIXEL;
    let mut painter =
        PdfPainter { tree: &tree, content: Content::new(), fonts: vec![], opacities: vec![] };
    // PDF's y axis points upwards.
    painter.content.transform([POINTS_PER_CSS_PIXEL, 0.0, 0.0, -POINTS_PER_CSS_PIXEL, 0.0, height]);
    painter.group(tree.root(), 1.0)?;

    let mut file = Pdf::new();
    // PDF 1.4 is the first version with transparency, and pdfLaTeX warns about versions above 1.5.
    file.set_version(1, 4);
    let mut next = Ref::new(1);
    let [catalog, pages, page, contents, info] = [(); 5].map(|()| next.bump());
    file.catalog(catalog).pages(pages);
    file.pages(pages).kids([page]).count(1);
    file.document_info(info).producer(TextStr("boardsweep"));
    file.stream(contents, &deflate(&painter.content.finish())).filter(Filter::FlateDecode);
    let mut fonts: Vec<Ref> = Vec::new();
    for font in &painter.fonts {
        fonts.push(font.embed(&mut file, &mut next)?);
    }
    let mut states: Vec<Ref> = Vec::new();
    for [fill, stroke] in painter.opacities {
        let id = next.bump();
        file.ext_graphics(id).non_stroking_alpha(fill).stroking_alpha(stroke);
        states.push(id);
    }
    let mut page = file.page(page);
    page.parent(pages).media_box(Rect::new(0.0, 0.0, width, height)).contents(contents);
    let mut resources = page.resources();
    write_resources(resources.fonts(), &fonts);
    write_resources(resources.ext_g_states(), &states);
    resources.finish();
    page.finish();
    Ok(file.finish())
}

fn pdf_error(cause: impl std::fmt::Display) -> Error {
    Error::failed(format!("cannot make a PDF: {cause}"))
}

fn deflate(bytes: &[u8]) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec_zlib(bytes, 3)
}

/// Names a font or graphics state by its index.
fn resource_name(index: usize) -> Vec<u8> {
    format!("r{index}").into_bytes()
}

fn write_resources(mut dictionary: pdf_writer::Dict<'_>, ids: &[Ref]) {
    for (index, id) in ids.iter().enumerate() {
        dictionary.pair(Name(&resource_name(index)), *id);
    }
}

fn matrix(transform: Transform) -> [f32; 6] {
    let Transform { sx, ky, kx, sy, tx, ty } = transform;
    [sx, ky, kx, sy, tx, ty]
}

fn channels(paint: &Paint) -> Result<[f32; 3]> {
    let Paint::Color(color) = paint else {
        return Err(pdf_error("it has a gradient or a pattern"));
    };
    Ok([color.red, color.green, color.blue].map(|channel| f32::from(channel) / 255.0))
}

struct PdfPainter<'a> {
    tree: &'a usvg::Tree,
    content: Content,
    fonts: Vec<EmbeddedFont<'a>>,
    /// The distinct pairs of fill and stroke opacity.
    opacities: Vec<[f32; 2]>,
}

impl PdfPainter<'_> {
    fn group(&mut self, group: &usvg::Group, opacity: f32) -> Result<()> {
        if group.clip_path().is_some() || group.mask().is_some() || !group.filters().is_empty() {
            return Err(pdf_error("it has a clip, a mask or a filter"));
        }
        let opacity = opacity * group.opacity().get();
        self.content.transform(matrix(group.transform()));
        for node in group.children() {
            self.content.save_state();
            match node {
                Node::Group(group) => self.group(group, opacity)?,
                Node::Path(path) => self.path(path, opacity)?,
                Node::Text(text) => self.text(text, opacity)?,
                Node::Image(_) => return Err(pdf_error("it has an image")),
            }
            self.content.restore_state();
        }
        Ok(())
    }

    fn path(&mut self, path: &usvg::Path, opacity: f32) -> Result<()> {
        if !path.is_visible() {
            return Ok(());
        }
        self.set_paints(path.fill(), path.stroke(), opacity)?;
        let mut pen = Point::zero();
        for segment in path.data().segments() {
            match segment {
                PathSegment::MoveTo(to) => {
                    self.content.move_to(to.x, to.y);
                    pen = to;
                }
                PathSegment::LineTo(to) => {
                    self.content.line_to(to.x, to.y);
                    pen = to;
                }
                PathSegment::QuadTo(control, to) => {
                    // PDF has only cubic Bézier curves, so elevate the degree.
                    let [a, b] = [pen, to].map(|end| {
                        Point::from_xy(
                            (end.x + 2.0 * control.x) / 3.0,
                            (end.y + 2.0 * control.y) / 3.0,
                        )
                    });
                    self.content.cubic_to(a.x, a.y, b.x, b.y, to.x, to.y);
                    pen = to;
                }
                PathSegment::CubicTo(a, b, to) => {
                    self.content.cubic_to(a.x, a.y, b.x, b.y, to.x, to.y);
                    pen = to;
                }
                PathSegment::Close => {
                    self.content.close_path();
                }
            }
        }
        match (path.fill().map(usvg::Fill::rule), path.stroke()) {
            (Some(FillRule::NonZero), Some(_)) => self.content.fill_nonzero_and_stroke(),
            (Some(FillRule::EvenOdd), Some(_)) => self.content.fill_even_odd_and_stroke(),
            (Some(FillRule::NonZero), None) => self.content.fill_nonzero(),
            (Some(FillRule::EvenOdd), None) => self.content.fill_even_odd(),
            (None, Some(_)) => self.content.stroke(),
            (None, None) => self.content.end_path(),
        };
        Ok(())
    }

    /// Places each glyph where resvg laid it out, so that the PDF matches the PNG.
    fn text(&mut self, text: &usvg::Text, opacity: f32) -> Result<()> {
        for span in text.layouted() {
            if !span.visible || span.fill.is_none() {
                continue;
            }
            self.content.save_state();
            self.set_paints(span.fill.as_ref(), None, opacity)?;
            self.content.begin_text();
            for glyph in &span.positioned_glyphs {
                let index = self.font_index(glyph.font)?;
                let font = &mut self.fonts[index];
                let size = glyph.font_size();
                let scale = font.units_per_em() / size;
                let transform = glyph.outline_transform().pre_scale(scale, scale);
                self.content.set_font(Name(&resource_name(index)), size);
                self.content.set_text_matrix(matrix(transform));
                self.content.show(Str(&font.code(glyph.id.0 as u16, &glyph.text)));
            }
            self.content.end_text();
            self.content.restore_state();
        }
        Ok(())
    }

    fn font_index(&mut self, key: usvg::FontKey) -> Result<usize> {
        if let Some(index) = self.fonts.iter().position(|font| font.key == key) {
            return Ok(index);
        }
        let data = self.tree.font(key).ok_or_else(|| pdf_error("a font is missing"))?;
        self.fonts.push(EmbeddedFont::new(key, data)?);
        Ok(self.fonts.len() - 1)
    }

    fn set_paints(
        &mut self,
        fill: Option<&usvg::Fill>,
        stroke: Option<&usvg::Stroke>,
        opacity: f32,
    ) -> Result<()> {
        let mut opacities = [opacity; 2];
        if let Some(fill) = fill {
            let [red, green, blue] = channels(fill.paint())?;
            self.content.set_fill_rgb(red, green, blue);
            opacities[0] *= fill.opacity().get();
        }
        if let Some(stroke) = stroke {
            self.set_stroke(stroke)?;
            opacities[1] *= stroke.opacity().get();
        }
        if opacities != [1.0; 2] {
            let index = self.opacities.iter().position(|existing| *existing == opacities);
            let name = resource_name(index.unwrap_or(self.opacities.len()));
            if index.is_none() {
                self.opacities.push(opacities);
            }
            self.content.set_parameters(Name(&name));
        }
        Ok(())
    }

    fn set_stroke(&mut self, stroke: &usvg::Stroke) -> Result<()> {
        let [red, green, blue] = channels(stroke.paint())?;
        self.content.set_stroke_rgb(red, green, blue);
        self.content.set_line_width(stroke.width().get());
        self.content.set_line_cap(match stroke.linecap() {
            LineCap::Butt => LineCapStyle::ButtCap,
            LineCap::Round => LineCapStyle::RoundCap,
            LineCap::Square => LineCapStyle::ProjectingSquareCap,
        });
        self.content.set_line_join(match stroke.linejoin() {
            LineJoin::Miter | LineJoin::MiterClip => LineJoinStyle::MiterJoin,
            LineJoin::Round => LineJoinStyle::RoundJoin,
            LineJoin::Bevel => LineJoinStyle::BevelJoin,
        });
        if let Some(dashes) = stroke.dasharray() {
            self.content.set_dash_pattern(dashes.iter().copied(), stroke.dashoffset());
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(body: &str) -> Result<String> {
        let svg = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="8.5in" height="11in">{body}</svg>"#
        );
        Ok(String::from_utf8_lossy(&pdf(&svg)?).into_owned())
    }

    #[test]
    fn a_page_has_the_size_of_its_picture_and_only_the_glyphs_that_it_needs() {
        let file = page(r#"<text y="20" font-family="DejaVu Sans">9→31</text>"#).unwrap();
        assert!(file.contains("/MediaBox [0 0 612 792]"));
        assert!(file.contains("+DejaVuSans") && file.contains("/FontFile2"));
        assert!(file.contains("<2192>"), "the arrow can be copied as text");
        assert!(file.len() < 40_000, "the whole font has 750 kB");
    }

    #[test]
    fn what_cannot_be_drawn_is_not_left_out_in_silence() {
        let clipped = r#"<clipPath id="c"><rect width="5" height="5"/></clipPath>
            <rect width="9" height="9" clip-path="url(#c)"/>"#;
        assert!(page(clipped).unwrap_err().to_string().contains("clip"));
    }
}
