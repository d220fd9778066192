//! `[[plot]]` tables. The report checks their columns, since it knows which there are.

use std::sync::Arc;

use super::names::within_limit;
use super::scope::settle_compared_words;
use crate::base::error::Result;
use crate::base::node::{Node, plain_name};
use crate::base::source::{Place, Source};
use crate::base::words::suggest;
use crate::formula::Formula;
use crate::param::catalog::Catalog;

pub const KEYS: [&str; 9] = ["kind", "x", "y", "color", "facet", "log", "across", "where", "title"];
pub const KINDS: [&str; 5] = ["line", "scatter", "heatmap", "distribution", "survival"];
pub const LOGS: [&str; 4] = ["x", "y", "xy", "none"];
pub const ACROSS: [&str; 2] = ["median", "mean"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PlotKind {
    #[default]
    Line,
    Scatter,
    Heatmap,
    Distribution,
    Survival,
}

#[derive(Clone, Debug)]
pub struct ColumnName {
    pub name: String,
    pub place: Place,
}

#[derive(Clone, Debug, Default)]
pub struct PlotSpec {
    pub kind: PlotKind,
    pub x: Option<ColumnName>,
    pub y: Option<ColumnName>,
    pub color: Option<ColumnName>,
    pub facet: Option<ColumnName>,
    /// For x and y. Without it, the data decide.
    pub log: Option<(bool, bool)>,
    pub across_mean: bool,
    pub condition: Option<Formula>,
    pub title: Option<String>,
}

/// The title and the plots of an experiment's text, without its grid or its board files.
pub fn presentation(source: &Arc<Source>, catalog: &Catalog) -> Result<(String, Vec<PlotSpec>)> {
    let root = Node::from_toml(source)?;
    let entries = root.entries("an experiment")?;
    let find =
        |key: &str| entries.iter().find(|entry| entry.name() == key).map(|entry| &entry.value);
    let title = find("title").map_or(Ok(""), |title| title.text("`title`"))?;
    let plots = within_limit(find("plot").map_or(&[], Node::items), "plots")?;
    Ok((
        title.trim().to_owned(),
        plots.iter().map(|plot| PlotSpec::read(plot, catalog)).collect::<Result<_>>()?,
    ))
}

impl PlotSpec {
    fn read(table: &Node, catalog: &Catalog) -> Result<Self> {
        let mut spec = Self::default();
        for entry in table.entries("a plot")? {
            let (key, value) = (entry.name(), &entry.value);
            let what = format!("`{key}`");
            let column = || {
                Ok(Some(ColumnName {
                    name: plain_name(value.text(&what)?),
                    place: value.place.clone(),
                }))
            };
            match key.as_str() {
                "kind" => {
                    spec.kind = match value.word(&what, &KINDS)? {
                        "scatter" => PlotKind::Scatter,
                        "heatmap" => PlotKind::Heatmap,
                        "distribution" => PlotKind::Distribution,
                        "survival" => PlotKind::Survival,
                        _ => PlotKind::Line,
                    }
                }
                "x" => spec.x = column()?,
                "y" => spec.y = column()?,
                "color" | "colour" => spec.color = column()?,
                "facet" => spec.facet = column()?,
                "log" => {
                    spec.log = value
                        .word(&what, &LOGS)
                        .map(|axes| Some((axes.contains('x'), axes.contains('y'))))?
                }
                "across" => spec.across_mean = value.word(&what, &ACROSS)? == "mean",
                "where" => spec.condition = Some(Formula::parse(value.text(&what)?, &value.place)?),
                "title" => spec.title = Some(value.text(&what)?.to_owned()),
                _ => {
                    return Err(entry
                        .error(format!("a plot has no key `{}`", entry.key))
                        .hint(suggest(&key, &KEYS)));
                }
            }
        }
        if let Some(condition) = &mut spec.condition {
            settle_compared_words(condition, catalog)?;
        }
        let has_own_axes = matches!(spec.kind, PlotKind::Distribution | PlotKind::Survival);
        match spec.kind {
            _ if has_own_axes && (spec.x.is_some() || spec.y.is_some()) => Err(table
                .error("this kind of plot has its own axes, and takes no `x` or `y`")
                .hint("split it with `color` or `facet`")),
            PlotKind::Heatmap if spec.x.is_none() || spec.y.is_none() => {
                Err(table.error("a heat map needs `x` and `y`"))
            }
            _ if !has_own_axes && spec.x.is_none() => Err(table.error("this plot needs an `x`")),
            _ => Ok(spec),
        }
    }
}
