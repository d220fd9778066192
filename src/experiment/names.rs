//! Validates the names in an experiment, and limits the lengths of its lists.

use crate::base::error::{Error, Result};
use crate::base::text::truncate_text;
use crate::expr::RESERVED;
use crate::input::node::{Entry, Node};

const MAX_NAME_BYTES: usize = 200;

/// Limits lists such as `[vars]`, `over`, `[columns]` and `[[plot]]`, whose every item costs a
/// column or a plot.
const MAX_LISTED: usize = 100;

/// Validates an experiment's name, which becomes a single folder within the output folder.
pub fn check_name(name: &str) -> Result<String> {
    let name = name.trim();
    let problem = if name.len() > MAX_NAME_BYTES {
        "is over the limit of 200 bytes"
    } else if name.contains(|c: char| c == '/' || c == '\\' || c.is_control()) {
        "has a slash or a control character"
    } else if name.chars().all(|c| c == '.') {
        "has no letters"
    } else {
        return Ok(name.to_owned());
    };
    Err(Error::input(format!("the name {:?} {problem}", truncate_text(name, 40)))
        .hint("the name must be a single folder name; use `--out` to choose its location"))
}

pub fn check_count_limit<'a>(items: &'a [Node], what: &str) -> Result<&'a [Node]> {
    match items.get(MAX_LISTED) {
        Some(extra) => Err(extra.error(format!("this is over the limit of {MAX_LISTED} {what}"))),
        None => Ok(items),
    }
}

/// Checks that there are not too many keys, and that a formula could use each of them.
pub fn check_keys_are_names(entries: &[Entry], what: &str) -> Result<()> {
    if let Some(extra) = entries.get(MAX_LISTED) {
        return Err(extra.error(format!("this is over the limit of {MAX_LISTED} {what}s")));
    }
    for entry in entries {
        let name = entry.name();
        let is_name = name.starts_with(char::is_alphabetic)
            && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        if !is_name || RESERVED.contains(&name.as_str()) {
            return Err(entry
                .error(format!("`{}` cannot name a {what}", entry.key))
                .hint("use letters, digits and `_`, and avoid the reserved words of formulas"));
        }
    }
    Ok(())
}
