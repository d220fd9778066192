//! Splits a flag's value at the commas that are outside brackets and quotes.

use std::ops::Range;

/// The byte ranges of the items in `text[from..]`.
pub fn split_at_commas(text: &str, from: usize) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    let (mut start, mut depth, mut quote): (usize, usize, Option<char>) = (from, 0, None);
    for (at, c) in text.char_indices().skip_while(|(at, _)| *at < from) {
        match (quote, c) {
            (Some(open), _) => quote = Some(open).filter(|open| *open != c),
            (None, '"' | '\'') if depth > 0 || at == start => quote = Some(c),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => depth = depth.saturating_sub(1),
            (None, ',') if depth == 0 => spans.push(std::mem::replace(&mut start, at + 1)..at),
            _ => {}
        }
    }
    spans.push(start..text.len());
    spans
}
