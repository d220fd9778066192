//! Parses variable values from the command line: `--set NAME=VALUES`, and the flags of a single
//! job.

use std::ops::Range;
use std::sync::Arc;

use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::input::comma_list::split_at_commas;
use crate::input::node::{Entry, Node, NodeValue};
use crate::input::number::COMMA_HINT;

/// Replaces one variable's values, in the grid and in every case.
#[derive(Clone, Debug)]
pub struct Override(pub Entry);

impl Override {
    /// Parses an argument such as `size=3..12` or `players=1,2`.
    pub fn parse(argument: &str) -> Result<Self> {
        let source = Source::new("--set", argument);
        let Some((key, _)) = source.text.split_once('=') else {
            return Err(Error::input("`--set` takes NAME=VALUES")
                .hint("for example --set size=3..12")
                .at(&source.full_span()));
        };
        Self::split(&source, key, key.len())
    }

    /// Parses comma-separated values. `label` is the name as the user spelled it.
    pub fn list(name: &str, label: &str, text: &str) -> Result<Self> {
        Self::split(&Source::new("command line", &format!("{label} {text}")), name, label.len())
    }

    /// The values start one byte after `key_end`.
    fn split(source: &Arc<Source>, key: &str, key_end: usize) -> Result<Self> {
        let mut items: Vec<Node> = Vec::new();
        for range in split_at_commas(&source.text, key_end + 1) {
            let is_after_digit =
                source.text[..range.start - 1].ends_with(|c: char| c.is_ascii_digit());
            let has_leading_zero =
                matches!(source.text[range.clone()].as_bytes(), [b'0', b'0'..=b'9', ..]);
            if !items.is_empty() && is_after_digit && has_leading_zero {
                return Err(Error::input("this looks like one number with a comma in it")
                    .hint(COMMA_HINT)
                    .at(&source.span(range)));
            }
            items.extend_from_slice(parse_value(source, range)?.items());
        }
        let value = Node {
            data: NodeValue::List(items),
            span: source.span(key_end + 1..source.text.len()),
        };
        Ok(Self(Entry { key: key.to_owned(), key_span: source.span(0..key_end), value }))
    }

    /// Parses a single value, without splitting at commas.
    pub fn single(name: &str, label: &str, text: &str) -> Result<Self> {
        Self::whole(&Source::new("command line", &format!("{label} {text}")), name, label.len())
    }

    /// As [`Self::single`], for an argument of a library call.
    pub fn single_argument(name: &str, text: &str) -> Result<Self> {
        Self::whole(&Source::new("argument", &format!("{name}={text}")), name, name.len())
    }

    /// As [`Self::list`], for an argument of a library call.
    pub fn list_argument(name: &str, text: &str) -> Result<Self> {
        Self::split(&Source::new("argument", &format!("{name}={text}")), name, name.len())
    }

    fn whole(source: &Arc<Source>, name: &str, key_end: usize) -> Result<Self> {
        let key_span = source.span(0..key_end);
        let value = parse_value(
            source,
            (key_span.range.end + 1).min(source.text.len())..source.text.len(),
        )?;
        Ok(Self(Entry { key: name.to_owned(), key_span, value }))
    }
}

/// A value that starts with a bracket or a quote is TOML. Anything else is a string, which is
/// parsed later according to the variable's type.
fn parse_value(source: &Arc<Source>, range: Range<usize>) -> Result<Node> {
    let span = source.span(range);
    match span.text().trim() {
        "" => Err(Error::input("a value is missing").at(&source.full_span())),
        text if text.starts_with(['[', '{', '"', '\'']) => {
            Node::from_toml_value(&Source::new(&source.name, text))
        }
        text => Ok(Node { data: NodeValue::Text(text.to_owned()), span: span.clone() }),
    }
}
