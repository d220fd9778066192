//! A common tree for TOML and JSON documents, in which every key and value has a source span for
//! error messages.

use std::sync::Arc;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::number::{COMMA_HINT, Number, has_comma_in_number};
use crate::base::error::{Error, Result};
use crate::base::source::{Source, SourceSpan};
use crate::input::typography::typography_hint;

#[derive(Clone, Debug)]
pub struct Node {
    pub data: NodeValue,
    pub span: SourceSpan,
}

#[derive(Clone, Debug)]
pub enum NodeValue {
    Null,
    Bool(bool),
    Number(Number),
    Text(String),
    List(Vec<Node>),
    /// The entries are in source order.
    Table(Vec<Entry>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: String,
    pub key_span: SourceSpan,
    pub value: Node,
}

impl Entry {
    /// Returns the normalised key: trimmed, in lower case, and with `_` for `-`.
    pub fn name(&self) -> String {
        normalize_key(&self.key)
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::input(message).at(&self.key_span)
    }
}

pub fn normalize_key(key: &str) -> String {
    key.trim().to_lowercase().replace('-', "_")
}

impl Node {
    pub fn from_toml(source: &Arc<Source>) -> Result<Self> {
        let table = DeTable::parse(&source.text).map_err(|error| toml_error(source, &error))?;
        Ok(Self { data: toml_table(source, table.get_ref())?, span: source.full_span() })
    }

    /// Parses a single TOML value, such as `{ from = 1, to = 5 }`.
    pub fn from_toml_value(source: &Arc<Source>) -> Result<Self> {
        let value = DeValue::parse(&source.text).map_err(|error| toml_error(source, &error))?;
        toml_node(source, &value)
    }

    pub fn from_json(source: &Arc<Source>) -> Result<Self> {
        let options =
            jsonc_parser::ParseOptions { allow_missing_commas: false, ..Default::default() };
        let parsed = jsonc_parser::parse_to_ast(&source.text, &Default::default(), &options)
            .map_err(|error| {
                let span = source.span(error.range().start..error.range().end);
                syntax_error(format!("this is not valid JSON: {}", error.kind()), &span)
            })?;
        match parsed.value {
            Some(value) => json_node(source, &value),
            None => Ok(Self { data: NodeValue::Null, span: source.full_span() }),
        }
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::input(message).at(&self.span)
    }

    /// Returns the value as a number. A string that parses as a number is accepted too.
    pub fn number(&self) -> Option<Number> {
        match &self.data {
            NodeValue::Number(number) => Some(*number),
            NodeValue::Text(text) => Number::parse(text),
            _ => None,
        }
    }

    pub fn integer(&self, what: &str) -> Result<i64> {
        self.number()
            .and_then(Number::as_integer)
            .ok_or_else(|| self.type_error(what, "an integer"))
    }

    pub fn type_error(&self, what: &str, expected: &str) -> Error {
        let error = self.error(format!("{what} must be {expected}, not {}", self.describe()));
        let has_comma = matches!(&self.data, NodeValue::Text(text) if has_comma_in_number(text));
        if has_comma { error.hint(COMMA_HINT) } else { error }
    }

    pub fn text(&self, what: &str) -> Result<&str> {
        match &self.data {
            NodeValue::Text(text) => Ok(text),
            _ => Err(self.type_error(what, "a string in quotes")),
        }
    }

    /// Returns the entry of `keywords` that this string matches, ignoring case.
    pub fn keyword<'a, T: AsRef<str>>(&self, what: &str, keywords: &'a [T]) -> Result<&'a str> {
        let input = self.text(what).unwrap_or("").trim().to_lowercase();
        keywords.iter().map(AsRef::as_ref).find(|word| *word == input).ok_or_else(|| {
            self.error(format!("{what} cannot be {}", self.describe()))
                .hint(crate::base::text::suggest(&input, keywords))
        })
    }

    /// Parses this string as the name of an enum variant.
    pub fn variant<T: strum::VariantNames + std::str::FromStr>(&self, what: &str) -> Result<T> {
        let Ok(variant) = self.keyword(what, T::VARIANTS)?.parse() else {
            unreachable!("an enum parses the names of its own variants")
        };
        Ok(variant)
    }

    /// Returns a table's entries. Fails if two keys are equal after normalisation.
    pub fn entries(&self, what: &str) -> Result<&[Entry]> {
        let NodeValue::Table(entries) = &self.data else {
            return Err(self.type_error(what, "a table"));
        };
        let mut seen = std::collections::HashSet::<String>::new();
        match entries.iter().find(|entry| !seen.insert(entry.name())) {
            Some(duplicate) => {
                Err(duplicate.error(format!("`{}` is given twice", duplicate.name())))
            }
            None => Ok(entries),
        }
    }

    /// Returns a list's items. Any other value is treated as a list of one item.
    pub fn items(&self) -> &[Node] {
        match &self.data {
            NodeValue::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn describe(&self) -> String {
        match &self.data {
            NodeValue::Null => "null".into(),
            NodeValue::Bool(flag) => flag.to_string(),
            NodeValue::Number(number) => number.to_string(),
            NodeValue::Text(text) => format!("{:?}", crate::base::text::truncate_text(text, 60)),
            NodeValue::List(_) => "a list".into(),
            NodeValue::Table(_) => "a table".into(),
        }
    }
}

fn toml_error(source: &Arc<Source>, error: &toml::de::Error) -> Error {
    let span = source.span(error.span().unwrap_or(0..0));
    if error.message().starts_with("duplicate key") {
        return Error::input(format!("`{}` is given twice", span.text())).at(&span);
    }
    syntax_error(format!("this is not valid TOML: {}", error.message()), &span)
}

/// Builds a syntax error, with a hint for causes that the parser's own message does not explain,
/// such as curly quotes or a decimal comma.
fn syntax_error(message: String, span: &SourceSpan) -> Error {
    let line = span.line();
    let error = Error::input(message).at(span);
    if let Some(hint) = line.chars().find_map(typography_hint) {
        error.hint(hint)
    } else if line.starts_with("```") {
        error.hint("this line is a Markdown fence: delete it, and the one that closes it")
    } else if line.contains('\\') {
        error.hint("a backslash in double quotes starts an escape: write a path with / or in 'single quotes'")
    } else if line.contains("..") {
        error.hint("a range goes in quotes: \"1..5\"")
    } else if has_comma_in_number(line) {
        error.hint(COMMA_HINT)
    } else {
        error
    }
}

fn toml_table(source: &Arc<Source>, table: &DeTable<'_>) -> Result<NodeValue> {
    let entries = table.iter().map(|(key, value)| {
        let (key_span, value) = (source.span(key.span()), toml_node(source, value)?);
        Ok(Entry { key: key.get_ref().to_string(), key_span, value })
    });
    entries.collect::<Result<Vec<Entry>>>().map(NodeValue::Table)
}

fn toml_node(source: &Arc<Source>, value: &Spanned<DeValue<'_>>) -> Result<Node> {
    let span = source.span(value.span());
    let data = match value.get_ref() {
        DeValue::String(text) => NodeValue::Text(text.to_string()),
        DeValue::Integer(digits) if digits.radix() == 10 => number(digits.as_str(), &span)?,
        DeValue::Integer(digits) => i64::from_str_radix(digits.as_str(), digits.radix())
            .map(|integer| NodeValue::Number(Number::Integer(integer)))
            .map_err(|_| Error::input("this number is too large").at(&span))?,
        DeValue::Float(digits) => number(digits.as_str(), &span)?,
        DeValue::Boolean(flag) => NodeValue::Bool(*flag),
        DeValue::Datetime(_) => NodeValue::Text(span.text().to_owned()),
        DeValue::Array(items) => NodeValue::List(
            items.iter().map(|item| toml_node(source, item)).collect::<Result<_>>()?,
        ),
        DeValue::Table(table) => toml_table(source, table)?,
    };
    Ok(Node { data, span })
}

fn json_node(source: &Arc<Source>, value: &ast::Value<'_>) -> Result<Node> {
    let span = source.span(value.start()..value.end());
    let entry = |property: &ast::ObjectProp<'_>| {
        Ok(Entry {
            key: property.name.as_str().to_owned(),
            key_span: source.span(property.name.start()..property.name.end()),
            value: json_node(source, &property.value)?,
        })
    };
    let data = match value {
        ast::Value::NullKeyword(_) => NodeValue::Null,
        ast::Value::BooleanLit(flag) => NodeValue::Bool(flag.value),
        ast::Value::NumberLit(digits) => number(digits.value, &span)?,
        ast::Value::StringLit(text) => NodeValue::Text(text.value.to_string()),
        ast::Value::Array(list) => NodeValue::List(
            list.elements.iter().map(|item| json_node(source, item)).collect::<Result<_>>()?,
        ),
        ast::Value::Object(object) => {
            NodeValue::Table(object.properties.iter().map(entry).collect::<Result<_>>()?)
        }
    };
    Ok(Node { data, span })
}

fn number(digits: &str, span: &SourceSpan) -> Result<NodeValue> {
    Number::parse(digits)
        .map(NodeValue::Number)
        .ok_or_else(|| Error::input("this is not a finite number").at(span))
}
