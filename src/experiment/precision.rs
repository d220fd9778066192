//! A range of seeds that goes on until a median is known well enough.

use super::range::Range;
use crate::base::error::{Error, Result};
use crate::base::node::{Data, Entry, Node};
use crate::base::number::{Number, round_to_digits};

pub const KEYS: [&str; 2] = ["precision", "most"];

const DEFAULT_MOST: u64 = 20_000;
const MAX_MOST: i64 = 10_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Precision {
    /// How far each end of the median's 95% interval may lie from it, as a share of it.
    pub share: f64,
    /// The most seeds that a cell tries.
    pub most: u64,
}

impl Precision {
    pub fn new(share: f64) -> Self {
        Self { share, most: DEFAULT_MOST }
    }

    /// Reads [`KEYS`] from the table of a range. `None` if it has neither.
    pub fn read(entries: &[Entry], range: &Range) -> Result<Option<Self>> {
        let [share, most] = KEYS.map(|key| entries.iter().find(|entry| entry.name() == key));
        let Some(share) = share else {
            return match most {
                Some(most) => Err(most.error("`most` needs a `precision` beside it")),
                None => Ok(None),
            };
        };
        if range.step_up().is_none() {
            return Err(share.error("`precision` needs a range that goes up in even steps"));
        }
        let mut precision = Self::new(read_share(&share.value)?);
        if let Some(Entry { value, .. }) = most {
            precision.most = match value.integer("`most`")? {
                most @ 1..=MAX_MOST => most as u64,
                _ => return Err(value.not_a("`most`", "from 1 to 10 million")),
            };
        }
        Ok(Some(precision))
    }
}

fn read_share(node: &Node) -> Result<f64> {
    let text = match &node.data {
        Data::Text(text) => text.clone(),
        _ => node.describe(),
    };
    parse_share(&text).map_err(|error| error.at(&node.place))
}

/// `3%`, `±3 %` or `0.03`.
pub fn parse_share(typed: &str) -> Result<f64> {
    let text = typed.trim().trim_start_matches('±');
    let share = match text.strip_suffix('%') {
        Some(percent) => Number::parse(percent).map(|it| round_to_digits(it.real() / 100.0, 15)),
        None => Number::parse(text).map(Number::real),
    };
    share.filter(|share| *share > 0.0 && *share < 1.0).ok_or_else(|| {
        let typed = crate::base::words::shorten(typed, 40);
        Error::input(format!("`precision` must be above 0 and below 100%, not {typed}"))
            .hint("write \"3%\" or 0.03")
    })
}

/// `3%`.
pub fn percent(share: f64) -> String {
    format!("{}%", round_to_digits(100.0 * share, 15))
}
