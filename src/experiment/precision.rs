//! Parses `precision` and `most`, which extend a range of seeds until each median is precise
//! enough.

use crate::base::error::{Error, Result};
use crate::base::text::round_to_digits;
use crate::input::node::{Entry, Node, NodeValue};
use crate::input::number::Number;
use crate::input::range::Range;

pub const KEYS: [&str; 2] = ["precision", "most"];

const DEFAULT_MAX_SEEDS: u64 = 20_000;
const MAX_SEEDS_LIMIT: i64 = 10_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Precision {
    /// The maximum distance from the median to either end of its 95% interval, relative to the
    /// median.
    pub relative_error: f64,
    /// The maximum number of seeds that a cell tries.
    pub max_seeds: u64,
}

impl Precision {
    pub fn new(relative_error: f64) -> Self {
        Self { relative_error, max_seeds: DEFAULT_MAX_SEEDS }
    }

    /// Reads [`KEYS`] from the table of a range. `None` if it has neither.
    pub fn read(entries: &[Entry], range: &Range) -> Result<Option<Self>> {
        let [relative_error, max_seeds] =
            KEYS.map(|key| entries.iter().find(|entry| entry.name() == key));
        let Some(relative_error) = relative_error else {
            return match max_seeds {
                Some(max_seeds) => Err(max_seeds.error("`most` needs a `precision` beside it")),
                None => Ok(None),
            };
        };
        if range.positive_int_step().is_none() {
            return Err(
                relative_error.error("`precision` needs an increasing range with a constant step")
            );
        }
        let mut precision = Self::new(read_relative_error(&relative_error.value)?);
        if let Some(Entry { value, .. }) = max_seeds {
            precision.max_seeds = match value.integer("`most`")? {
                max_seeds @ 1..=MAX_SEEDS_LIMIT => max_seeds as u64,
                _ => return Err(value.type_error("`most`", "from 1 to 10 million")),
            };
        }
        Ok(Some(precision))
    }
}

fn read_relative_error(node: &Node) -> Result<f64> {
    let text = match &node.data {
        NodeValue::Text(text) => text.clone(),
        _ => node.describe(),
    };
    parse_relative_error(&text).map_err(|error| error.at(&node.span))
}

/// Parses `3%`, `±3 %` or `0.03`.
pub fn parse_relative_error(input: &str) -> Result<f64> {
    let text = input.trim().trim_start_matches('±');
    let relative_error = match text.strip_suffix('%') {
        Some(percent) => Number::parse(percent).map(|it| round_to_digits(it.to_f64() / 100.0, 15)),
        None => Number::parse(text).map(Number::to_f64),
    };
    relative_error
        .filter(|relative_error| *relative_error > 0.0 && *relative_error < 1.0)
        .ok_or_else(|| {
            let input = crate::base::text::truncate_text(input, 40);
            Error::input(format!("`precision` must be above 0 and below 100%, not {input}"))
                .hint("write \"3%\" or 0.03")
        })
}

/// Formats 0.03 as `3%`.
pub fn format_percent(relative_error: f64) -> String {
    format!("{}%", round_to_digits(100.0 * relative_error, 15))
}
