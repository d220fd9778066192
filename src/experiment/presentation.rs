//! Parses the report settings of an experiment: its title, plots and laws. They are read without
//! the grid or the board files, so stored results need only the experiment's text.

use std::sync::Arc;

use super::Experiment;
use super::law::{self, LawSpec};
use super::names::check_count_limit;
use super::plot::PlotSpec;
use crate::base::error::Result;
use crate::base::source::Source;
use crate::input::node::{Entry, Node, NodeValue};
use crate::param::catalog::Catalog;

#[derive(Clone, Debug, Default)]
pub struct Presentation {
    /// Empty if there is none.
    pub title: String,
    pub plots: Vec<PlotSpec>,
    pub laws: Vec<LawSpec>,
    /// The keys that the cases set.
    pub case_keys: Vec<String>,
}

impl Presentation {
    pub fn read(source: &Arc<Source>, catalog: &Catalog) -> Result<Self> {
        let root = Node::from_toml(source)?;
        let mut presentation = Self::default();
        for entry in root.entries("an experiment")? {
            let tables = entry.value.items();
            match entry.name().as_str() {
                "title" => presentation.title = entry.value.text("`title`")?.trim().to_owned(),
                "plot" => {
                    for table in check_count_limit(tables, "plots")? {
                        presentation.add_plot(table, catalog)?;
                    }
                }
                // A game file's parameter of that name takes precedence.
                law::KEY if catalog.find(law::KEY).is_none() => {
                    let laws = check_count_limit(tables, "laws")?.iter().map(LawSpec::read);
                    presentation.laws = laws.collect::<Result<_>>()?;
                }
                // The frozen experiment has the cases in place of their table's path.
                "case" if !matches!(entry.value.data, NodeValue::Text(_)) => {
                    for table in tables {
                        presentation
                            .case_keys
                            .extend(table.entries("a case")?.iter().map(Entry::name));
                    }
                }
                _ => {}
            }
        }
        Ok(presentation)
    }

    fn add_plot(&mut self, table: &Node, catalog: &Catalog) -> Result<()> {
        let plot = PlotSpec::read(table, catalog)?;
        // Some file systems ignore letter case.
        let stem = |plot: &PlotSpec| plot.file.as_ref().map(|file| file.to_lowercase());
        if plot.file.is_some() && self.plots.iter().any(|other| stem(other) == stem(&plot)) {
            return Err(table.error("an earlier plot has the same `file`"));
        }
        self.plots.push(plot);
        Ok(())
    }
}

impl Experiment {
    /// The frozen experiment in a canonical form, without its comments and its presentation. Two
    /// experiments that agree in it, in their attached files and in what they compute at check
    /// values have the same tables.
    pub fn text_without_presentation(&self) -> Result<String> {
        let root = Node::from_toml(&Source::new(&self.source.name, &self.frozen_text()?))?;
        let mut text = String::new();
        for entry in root.entries("an experiment")? {
            let name = entry.name();
            let is_presentation = ["title", "plot", law::KEY].contains(&name.as_str())
                && self.scope.catalog.find(&name).is_none();
            if !is_presentation {
                write_canonical(&entry.key, &entry.value, &mut text);
            }
        }
        // A plot or a law can add one of these columns to the tables.
        Ok(text + &format!("{:?}", self.outputs.on_demand))
    }
}

fn write_canonical(key: &str, node: &Node, text: &mut String) {
    *text += &format!("{key:?}=");
    match &node.data {
        NodeValue::List(items) => {
            text.push('[');
            for item in items {
                write_canonical("", item, text);
            }
        }
        NodeValue::Table(entries) => {
            text.push('{');
            for entry in entries {
                write_canonical(&entry.key, &entry.value, text);
            }
        }
        _ => *text += node.span.text(),
    }
    text.push(';');
}
