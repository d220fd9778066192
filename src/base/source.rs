//! Source text from a user's file or flag, and spans within it for error messages. Reading
//! normalises the encoding and the line endings.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use encoding_rs::UTF_8;
use miette::{MietteError, MietteSpanContents, SpanContents};

use super::error::{Error, Result};
use super::text::format_ranges;

const MAX_FILE_BYTES: u64 = 4_000_000;

#[derive(Debug)]
pub struct Source {
    /// The file's path, or the flag that supplied the text.
    pub name: String,
    /// The text, with every line ending converted to `\n`.
    pub text: String,
    /// Whether invalid bytes were replaced with U+FFFD when the file was decoded.
    has_invalid_utf8: bool,
}

impl Source {
    pub fn new(name: impl Into<String>, text: &str) -> Arc<Self> {
        Self::normalized(name.into(), text, false)
    }

    fn normalized(name: String, text: &str, has_invalid_utf8: bool) -> Arc<Self> {
        // Strips a byte order mark, and the end-of-file mark of DOS.
        let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        Arc::new(Self { name, text, has_invalid_utf8 })
    }

    pub fn read(path: &Path) -> Result<Arc<Self>> {
        let name = path.display().to_string();
        let mut bytes: Vec<u8> = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|cause| Error::input(format!("cannot read {name}: {cause}")))?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(Error::input(format!(
                "{name} is over the limit of 4 MB for an input file"
            )));
        }
        // A byte order mark selects UTF-16.
        let (text, _, has_invalid_utf8) = UTF_8.decode(&bytes);
        if text.contains('\0') {
            return Err(Error::input(format!("{name} is not a text file"))
                .hint("save it as plain text in UTF-8; from a spreadsheet, as CSV"));
        }
        Ok(Self::normalized(name, &text, has_invalid_utf8))
    }

    /// A warning that lists the lines with invalid UTF-8, if there are any.
    pub fn warning(&self) -> Option<String> {
        let lines = (1..).zip(self.has_invalid_utf8.then_some(&self.text)?.lines());
        let is_bad = |(_, line): &(u32, &str)| line.contains(char::REPLACEMENT_CHARACTER);
        let bad: Vec<u32> = lines.filter(is_bad).map(|(number, _)| number).collect();
        let (name, first) = (&self.name, bad.first()?);
        let all_lines = match bad.len() {
            1 => String::new(),
            _ => format!(" (lines {})", format_ranges(&bad)),
        };
        Some(format!(
            "{name}:{first}: a byte that is not UTF-8 is read as `\u{fffd}`{all_lines}; save the file as UTF-8"
        ))
    }

    pub fn span(self: &Arc<Self>, range: Range<usize>) -> SourceSpan {
        let start = self.text.floor_char_boundary(range.start);
        let end = self.text.ceil_char_boundary(range.end.clamp(start, self.text.len()));
        SourceSpan { source: Arc::clone(self), range: start..end }
    }

    pub fn full_span(self: &Arc<Self>) -> SourceSpan {
        self.span(0..self.text.len())
    }
}

#[derive(Clone)]
pub struct SourceSpan {
    pub source: Arc<Source>,
    pub range: Range<usize>,
}

impl SourceSpan {
    pub fn text(&self) -> &str {
        &self.source.text[self.range.clone()]
    }

    pub fn line_number(&self) -> usize {
        self.source.text[..self.range.start].matches('\n').count() + 1
    }

    fn line_range(&self) -> Range<usize> {
        let text = &self.source.text;
        let start = text[..self.range.start].rfind('\n').map_or(0, |at| at + 1);
        start..text[start..].find('\n').map_or(text.len(), |at| start + at)
    }

    /// The whole line in which the span starts.
    pub fn line(&self) -> &str {
        &self.source.text[self.line_range()]
    }

    pub fn range_in_first_line(&self) -> Range<usize> {
        self.range.start..self.range.end.min(self.line_range().end)
    }

    pub fn is_quotable(&self, max_line_length: usize) -> bool {
        let line = self.line();
        let is_control = |c: char| c.is_control() && c != '\t';
        !line.trim().is_empty() && line.len() <= max_line_length && !line.contains(is_control)
    }

    /// Narrows the span to the byte range `part` of the string `inner`. The span is unchanged if it
    /// does not contain `inner` verbatim, as when the source uses escapes.
    pub fn subspan(&self, inner: &str, part: Range<usize>) -> SourceSpan {
        match self.text().find(inner) {
            Some(at) => {
                let start = self.range.start + at;
                self.source.span(start + part.start..start + part.end)
            }
            None => self.clone(),
        }
    }
}

/// Makes a diagnostic quote the span's first line in full, with no context lines.
impl miette::SourceCode for SourceSpan {
    fn read_span<'a>(
        &'a self,
        _: &miette::SourceSpan,
        _: usize,
        _: usize,
    ) -> std::result::Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let line = self.line_range();
        let column = self.source.text[line.start..self.range.start].chars().count();
        let (name, text) = (self.source.name.clone(), self.line().as_bytes());
        let index = self.line_number() - 1;
        Ok(Box::new(MietteSpanContents::new_named(name, text, line.into(), index, column, 1)))
    }
}

impl fmt::Display for SourceSpan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.source.name, self.line_number())
    }
}

impl fmt::Debug for SourceSpan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
