//! Parsing of command-line flags that take a list of integers.

use crate::base::error::{Error, Result};
use crate::input::number::Number;
use crate::input::range::parse_ends;

/// Parses integers and ranges from 1 to `max`, such as `2,4..6`. The result is sorted and has no
/// duplicates.
pub fn parse_integers(flag: &str, texts: &[String], max: u32) -> Result<Vec<u32>> {
    let mut numbers: Vec<u32> = Vec::new();
    for text in texts {
        let text = text.trim().trim_start_matches('[').trim_end_matches(']');
        for part in text.split(',').map(str::trim) {
            let ends = Number::parse(part).map(|it| (it, it)).or_else(|| parse_ends(part));
            let Some((Number::Integer(first), Number::Integer(last))) = ends else {
                return Err(Error::input(format!("`{flag}` cannot use {part:?}"))
                    .hint("give integers and ranges, such as 2,4..6"));
            };
            if first > last {
                return Err(Error::input(format!("the range {part} of `{flag}` runs backwards"))
                    .hint(format!("write {last}..{first}")));
            }
            if first < 1 || last > i64::from(max) {
                return Err(Error::input(format!("`{flag}` takes 1 to {max}, not {part}")));
            }
            numbers.extend(first as u32..=last as u32);
        }
    }
    numbers.sort_unstable();
    numbers.dedup();
    Ok(numbers)
}
