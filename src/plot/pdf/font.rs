//! Embeds a font in a PDF, as a subset of the glyphs used with a map back to Unicode.

use std::collections::BTreeMap;

use pdf_writer::types::{CidFontType, FontFlags, SystemInfo, UnicodeCmap};
use pdf_writer::{Filter, Finish, Name, Pdf, Rect, Ref, Str};
use resvg::usvg::{FontData, FontKey};
use subsetter::GlyphRemapper;
use ttf_parser::{Face, GlyphId, name_id};
use xxhash_rust::xxh3::xxh3_64;

use super::{deflate, pdf_error};
use crate::base::error::Result;

/// The identity mapping: a character code is a glyph index.
const IDENTITY: SystemInfo<'_> =
    SystemInfo { registry: Str(b"Adobe"), ordering: Str(b"Identity"), supplement: 0 };

/// PDF requires a stem width (`StemV`), but only a viewer that substitutes the font uses it.
const STEM_WIDTH: f32 = 80.0;

pub struct EmbeddedFont<'a> {
    pub key: FontKey,
    data: &'a FontData,
    face: Face<'a>,
    glyphs: GlyphRemapper,
    /// The text of each character code, so that the PDF can be searched and copied.
    texts: BTreeMap<u16, String>,
}

impl<'a> EmbeddedFont<'a> {
    pub fn new(key: FontKey, data: &'a FontData) -> Result<Self> {
        let face = Face::parse(data.as_bytes(), data.index).map_err(pdf_error)?;
        Ok(Self { key, data, face, glyphs: GlyphRemapper::new(), texts: BTreeMap::new() })
    }

    pub fn units_per_em(&self) -> f32 {
        self.face.units_per_em().into()
    }

    /// Adds a glyph to the subset and returns its character code.
    pub fn code(&mut self, glyph: u16, text: &str) -> [u8; 2] {
        let code = self.glyphs.remap(glyph);
        // Glyph 0 (`.notdef`) stands for every character that the font lacks.
        if glyph != 0 && !text.is_empty() {
            self.texts.entry(code).or_insert_with(|| text.to_owned());
        }
        code.to_be_bytes()
    }

    pub fn embed(&self, file: &mut Pdf, next: &mut Ref) -> Result<Ref> {
        let [id, descendant, descriptor, program, unicode] = [(); 5].map(|()| next.bump());
        let subset = subsetter::subset(self.data.as_bytes(), self.data.index, &self.glyphs)
            .map_err(pdf_error)?;
        let name = self.name(&subset);
        let name = Name(name.as_bytes());
        file.type0_font(id)
            .base_font(name)
            .encoding_predefined(Name(b"Identity-H"))
            .descendant_font(descendant)
            .to_unicode(unicode);

        let mut widths: Vec<f32> = Vec::new();
        for glyph in self.glyphs.remapped_gids() {
            widths.push(
                self.to_glyph_space(self.face.glyph_hor_advance(GlyphId(glyph)).unwrap_or(0)),
            );
        }
        let mut font = file.cid_font(descendant);
        font.subtype(CidFontType::Type2).base_font(name).system_info(IDENTITY);
        font.font_descriptor(descriptor).cid_to_gid_map_predefined(Name(b"Identity"));
        font.widths().consecutive(0, widths);
        font.finish();

        let bounds = self.face.global_bounding_box();
        let [left, bottom, right, top] = [bounds.x_min, bounds.y_min, bounds.x_max, bounds.y_max]
            .map(|units| self.to_glyph_space(units));
        file.font_descriptor(descriptor)
            .name(name)
            .flags(FontFlags::SYMBOLIC)
            .bbox(Rect::new(left, bottom, right, top))
            .italic_angle(0.0)
            .ascent(self.to_glyph_space(self.face.ascender()))
            .descent(self.to_glyph_space(self.face.descender()))
            .cap_height(self.to_glyph_space(self.face.ascender()))
            .stem_v(STEM_WIDTH)
            .font_file2(program);
        file.stream(program, &deflate(&subset))
            .filter(Filter::FlateDecode)
            .pair(Name(b"Length1"), subset.len() as i32);

        let mut map: UnicodeCmap<u16> = UnicodeCmap::new(Name(b"Custom"), IDENTITY);
        for (code, text) in &self.texts {
            map.pair_with_multiple(*code, text.chars());
        }
        file.cmap(unicode, &map.finish());
        Ok(id)
    }

    fn to_glyph_space(&self, units: impl Into<f32>) -> f32 {
        1000.0 * units.into() / self.units_per_em()
    }

    /// Returns the font's name with the six-letter tag that PDF requires to identify a subset.
    fn name(&self, subset: &[u8]) -> String {
        let hash = xxh3_64(subset).to_le_bytes();
        let tag: String = hash[..6].iter().map(|byte| char::from(b'A' + byte % 26)).collect();
        let postscript_name = (self.face.names().into_iter())
            .filter(|name| name.name_id == name_id::POST_SCRIPT_NAME)
            .find_map(|name| name.to_string());
        format!("{tag}+{}", postscript_name.as_deref().unwrap_or("Font"))
    }
}
