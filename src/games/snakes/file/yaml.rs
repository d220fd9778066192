//! YAML as the same tree of values as TOML and JSON.

use std::sync::Arc;

use saphyr_parser::{Event, Parser, ScalarStyle, Span, StrInput};

use crate::base::error::{Error, Result};
use crate::base::node::{Data, Entry, Node};
use crate::base::number::Number;
use crate::base::source::{Place, Source};

const DEEPEST_NESTING: usize = 32;

pub fn parse(source: &Arc<Source>) -> Result<Node> {
    let mut reader = YamlReader {
        source,
        parser: Parser::new_from_str(&source.text),
        offsets: source.text.char_indices().map(|(offset, _)| offset).collect(),
    };
    let mut root: Option<Node> = None;
    loop {
        match reader.next()? {
            (Event::StreamEnd, _) => break,
            (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
            (event, place) => match reader.node(event, place, 0)? {
                Node { data: Data::Null, .. } => {}
                node if root.is_some() => {
                    return Err(node.error("this is a second YAML document; only one can be read"));
                }
                node => root = Some(node),
            },
        }
    }
    Ok(root.unwrap_or(Node { data: Data::Null, place: source.whole() }))
}

struct YamlReader<'a> {
    source: &'a Arc<Source>,
    parser: Parser<'a, StrInput<'a>>,
    /// The byte at which each character starts, since the parser counts characters.
    offsets: Vec<usize>,
}

impl<'a> YamlReader<'a> {
    fn place(&self, span: Span) -> Place {
        let byte = |index: usize| *self.offsets.get(index).unwrap_or(&self.source.text.len());
        self.source.place(byte(span.start.index())..byte(span.end.index()))
    }

    fn next(&mut self) -> Result<(Event<'a>, Place)> {
        match self.parser.next_event() {
            None => Ok((Event::StreamEnd, self.source.whole())),
            Some(Ok((event, span))) => Ok((event, self.place(span))),
            Some(Err(error)) => {
                let place = self.place(Span::empty(*error.marker()));
                Err(Error::input(format!("this is not valid YAML: {}", error.info())).at(&place))
            }
        }
    }

    /// The next node of a list or a table, or `None` at its end.
    fn child(&mut self, depth: usize) -> Result<Option<Node>> {
        match self.next()? {
            (Event::SequenceEnd | Event::MappingEnd | Event::StreamEnd, _) => Ok(None),
            (event, place) => self.node(event, place, depth + 1).map(Some),
        }
    }

    fn node(&mut self, event: Event<'a>, place: Place, depth: usize) -> Result<Node> {
        if depth > DEEPEST_NESTING {
            return Err(Error::input("this is nested too deeply").at(&place));
        }
        let data = match event {
            Event::Scalar(text, ScalarStyle::Plain, ..) => plain_scalar(&text),
            Event::Scalar(text, ..) => Data::Text(text.into_owned()),
            Event::SequenceStart(..) => {
                let mut items: Vec<Node> = Vec::new();
                while let Some(item) = self.child(depth)? {
                    items.push(item);
                }
                Data::List(items)
            }
            Event::MappingStart(..) => {
                let mut entries: Vec<Entry> = Vec::new();
                while let Some(key) = self.child(depth)? {
                    let Some(value) = self.child(depth)? else { break };
                    entries.push(Entry { key: key_text(&key)?, key_place: key.place, value });
                }
                Data::Table(entries)
            }
            // Aliases of aliases can make a small file stand for a huge tree.
            _ => {
                return Err(Error::input("a YAML alias is not read")
                    .hint("write its value out")
                    .at(&place));
            }
        };
        Ok(Node { data, place })
    }
}

fn plain_scalar(text: &str) -> Data {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Data::Null,
        "true" | "True" | "TRUE" => Data::Flag(true),
        "false" | "False" | "FALSE" => Data::Flag(false),
        _ => Number::parse(text).map_or_else(|| Data::Text(text.to_owned()), Data::Number),
    }
}

fn key_text(key: &Node) -> Result<String> {
    match &key.data {
        Data::Text(text) => Ok(text.clone()),
        Data::List(_) | Data::Table(_) => Err(key.not_a("a key", "a word or a number")),
        _ => Ok(key.describe()),
    }
}
