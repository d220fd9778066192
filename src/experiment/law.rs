//! Parses `[[law]]` tables. Their column names are validated by the analysis, which knows the
//! columns.

use serde_json::{Value, json};

use super::plot::ColumnExpr;
use crate::base::error::Result;
use crate::base::text::suggest;
use crate::expr::Formula;
use crate::input::node::Node;

pub const KEY: &str = "law";

const KEYS: [&str; 3] = ["y", "x", "formula"];

#[derive(Clone, Debug, Default)]
pub struct LawSpec {
    /// `mean` by default.
    pub y: Option<ColumnExpr>,
    /// The board's size by default.
    pub x: Option<ColumnExpr>,
    /// If `None`, the best built-in form is selected.
    pub formula: Option<Formula>,
}

impl LawSpec {
    pub(super) fn read(table: &Node) -> Result<Self> {
        let mut spec = Self::default();
        for entry in table.entries("a law")? {
            let (key, value) = (entry.name(), &entry.value);
            let what = &format!("`{key}`");
            match key.as_str() {
                "y" => spec.y = Some(ColumnExpr::read(value, what)?),
                "x" => spec.x = Some(ColumnExpr::read(value, what)?),
                "formula" => spec.formula = Some(Formula::parse(value.text(what)?, &value.span)?),
                _ => {
                    let message = format!("a law has no key `{}`", entry.key);
                    return Err(entry.error(message).hint(suggest(&key, &KEYS)));
                }
            }
        }
        Ok(spec)
    }
}

/// The JSON Schema of one `[[law]]` table.
pub fn json_schema() -> Value {
    let text = |description: &str| json!({ "type": "string", "description": description });
    json!({
        "type": "object",
        "additionalProperties": false,
        "properties": {
            "y": text("The column, or the formula of columns, that the law describes. Default: mean"),
            "x": text("The swept variable along which the law is tested. Default: size or squares"),
            "formula": text("Every name that is not a column is a constant to fit. Default: the best built-in form"),
        },
    })
}
