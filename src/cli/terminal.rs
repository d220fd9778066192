//! Writes to standard output and standard error without panicking if either is closed, and wraps
//! text to the terminal's width.

use std::io::{self, Write};

use super::status::suspend;
use crate::base::error::{Error, Kind, Result};

pub fn print(text: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    suspend(|| out.write_all(text.as_bytes()).and_then(|()| out.flush()))
        .map_err(|cause| write_error("to standard output", &cause))
}

pub fn write_error(target: &str, cause: &io::Error) -> Error {
    let kind =
        if cause.kind() == io::ErrorKind::BrokenPipe { Kind::BrokenPipe } else { Kind::Failed };
    Error::new(kind, format!("cannot write {target}: {cause}"))
}

/// Prints a line to standard error. A failure is ignored, because there is nowhere to report it.
pub fn print_stderr(message: &str) {
    let _ = suspend(|| io::stderr().write_all(format!("{message}\n").as_bytes()));
}

pub fn warn(message: &str) {
    print_stderr(&format!("{} {message}", console::style("warning:").yellow().for_stderr()));
}

/// The width of standard output, if it is a terminal or `COLUMNS` gives one.
pub fn width() -> Option<usize> {
    let from_env = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse::<usize>().ok());
    let measured = || console::Term::stdout().size_checked().map(|(_, columns)| columns.into());
    from_env.or_else(measured).filter(|width| *width > 0)
}

/// Wraps text to the width of standard output, at most 100 columns, and ends it with a newline.
pub fn wrapped(sentence: &str) -> String {
    let width = width().unwrap_or(usize::MAX).min(100);
    // Paths and flags stay whole, so that they can be copied.
    let options = textwrap::Options::new(width)
        .break_words(false)
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(sentence, options) + "\n"
}
