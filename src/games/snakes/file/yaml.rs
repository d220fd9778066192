//! Parses YAML into the same `Node` tree as TOML and JSON.

use std::sync::Arc;

use saphyr_parser::{Event, Parser, ScalarStyle, Span, StrInput};

use crate::base::error::{Error, Result};
use crate::base::source::{Source, SourceSpan};
use crate::input::node::{Entry, Node, NodeValue};
use crate::input::number::Number;

const MAX_DEPTH: usize = 32;

pub fn parse(source: &Arc<Source>) -> Result<Node> {
    let mut reader = YamlReader {
        source,
        parser: Parser::new_from_str(&source.text),
        offsets: source.text.char_indices().map(|(offset, _)| offset).collect(),
    };
    let mut root: Option<Node> = None;
    loop {
        match reader.next_event()? {
            (Event::StreamEnd, _) => break,
            (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
            (event, span) => match reader.read_node(event, span, 0)? {
                Node { data: NodeValue::Null, .. } => {}
                node if root.is_some() => {
                    return Err(node.error("this is a second YAML document; only one can be read"));
                }
                node => root = Some(node),
            },
        }
    }
    Ok(root.unwrap_or(Node { data: NodeValue::Null, span: source.full_span() }))
}

struct YamlReader<'a> {
    source: &'a Arc<Source>,
    parser: Parser<'a, StrInput<'a>>,
    /// The byte offset of each character, because the parser's spans count characters.
    offsets: Vec<usize>,
}

impl<'a> YamlReader<'a> {
    fn source_span(&self, yaml_span: Span) -> SourceSpan {
        let byte = |index: usize| *self.offsets.get(index).unwrap_or(&self.source.text.len());
        self.source.span(byte(yaml_span.start.index())..byte(yaml_span.end.index()))
    }

    fn next_event(&mut self) -> Result<(Event<'a>, SourceSpan)> {
        match self.parser.next_event() {
            None => Ok((Event::StreamEnd, self.source.full_span())),
            Some(Ok((event, yaml_span))) => Ok((event, self.source_span(yaml_span))),
            Some(Err(error)) => {
                let span = self.source_span(Span::empty(*error.marker()));
                Err(Error::input(format!("this is not valid YAML: {}", error.info())).at(&span))
            }
        }
    }

    /// Reads the next child of a sequence or mapping, or returns `None` at its end.
    fn read_child(&mut self, depth: usize) -> Result<Option<Node>> {
        match self.next_event()? {
            (Event::SequenceEnd | Event::MappingEnd | Event::StreamEnd, _) => Ok(None),
            (event, span) => self.read_node(event, span, depth + 1).map(Some),
        }
    }

    fn read_node(&mut self, event: Event<'a>, span: SourceSpan, depth: usize) -> Result<Node> {
        if depth > MAX_DEPTH {
            return Err(Error::input("this is nested too deeply").at(&span));
        }
        let data = match event {
            Event::Scalar(text, ScalarStyle::Plain, ..) => plain_scalar(&text),
            Event::Scalar(text, ..) => NodeValue::Text(text.into_owned()),
            Event::SequenceStart(..) => {
                let mut items: Vec<Node> = Vec::new();
                while let Some(item) = self.read_child(depth)? {
                    items.push(item);
                }
                NodeValue::List(items)
            }
            Event::MappingStart(..) => {
                let mut entries: Vec<Entry> = Vec::new();
                while let Some(key) = self.read_child(depth)? {
                    let Some(value) = self.read_child(depth)? else { break };
                    entries.push(Entry { key: key_text(&key)?, key_span: key.span, value });
                }
                NodeValue::Table(entries)
            }
            // Nested aliases can expand exponentially (the "billion laughs" attack).
            _ => {
                return Err(Error::input("YAML aliases are not supported")
                    .hint("replace the alias with its value")
                    .at(&span));
            }
        };
        Ok(Node { data, span })
    }
}

/// Follows the YAML 1.2 core schema, in which `yes` and `no` are strings.
fn plain_scalar(text: &str) -> NodeValue {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => NodeValue::Null,
        "true" | "True" | "TRUE" => NodeValue::Bool(true),
        "false" | "False" | "FALSE" => NodeValue::Bool(false),
        _ => {
            Number::parse(text).map_or_else(|| NodeValue::Text(text.to_owned()), NodeValue::Number)
        }
    }
}

fn key_text(key: &Node) -> Result<String> {
    match &key.data {
        NodeValue::Text(text) => Ok(text.clone()),
        NodeValue::List(_) | NodeValue::Table(_) => {
            Err(key.type_error("a key", "a string or a number"))
        }
        _ => Ok(key.describe()),
    }
}
