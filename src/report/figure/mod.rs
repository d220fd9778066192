//! Rows → plots, as data.

mod agreement;
mod choose;
mod heatmap;
mod lengths;
mod line;
mod scaling;
mod scatter;
mod seats;
mod split;
mod spread;
#[cfg(test)]
mod tests;

use crate::analysis::check::Check;
use crate::analysis::data::{Col, Row, resolve};
use crate::analysis::fit::Fits;
use crate::analysis::study::Study;
use crate::base::datum::{Datum, DatumType};
use crate::base::error::{Error, Result};
use crate::base::source::Place;
use crate::experiment::Experiment;
use crate::experiment::plot::{ColumnName, PlotKind, PlotSpec};
use crate::formula::{Formula, Operand};
pub use crate::plot::model::Figure;
use crate::store::summary::SummaryLayout;

/// A plot's rows and columns, looked up.
#[derive(Clone, Default)]
pub struct Request {
    pub rows: Vec<Row>,
    /// Which rows these are, in words, if not all.
    pub condition: String,
    pub color: Option<Col>,
    pub facet: Option<Col>,
    pub log: Option<(bool, bool)>,
    pub across_mean: bool,
    /// From a `[[plot]]`, and not chosen from the grid.
    pub is_own: bool,
}

impl Request {
    fn new((rows, condition): (Vec<Row>, String)) -> Self {
        Self { rows, condition, ..Self::default() }
    }

    fn subtitle(&self) -> String {
        if self.condition.is_empty() { String::new() } else { format!("For {}", self.condition) }
    }
}

/// The user's plots, or else those that suit the grid.
pub fn all(study: &Study, fits: Option<&Fits>, check: &Check) -> Result<Vec<Figure>> {
    if study.plots.is_empty() {
        return choose::figures(study, fits, check);
    }
    study.plots.iter().map(|spec| from_spec(study, spec)).collect()
}

/// Finds a wrong column before any job runs.
pub fn check_plots(experiment: &Experiment) -> Result<()> {
    let columns = SummaryLayout::of(experiment)?.columns();
    let kind_of = |name: &str, place: &Place| {
        let name = resolve(name, &columns).map_err(|error| error.at(place))?;
        Ok::<_, Error>(columns.iter().find(|column| column.name == name).map(|column| column.kind))
    };
    for spec in &experiment.plots {
        let shown = if spec.kind == PlotKind::Heatmap { &spec.color } else { &spec.y };
        for ColumnName { name, place } in
            [&spec.x, &spec.y, &spec.color, &spec.facet].into_iter().flatten()
        {
            let is_number =
                matches!(kind_of(name, place)?, Some(DatumType::Integer | DatumType::Real));
            if !is_number && shown.as_ref().is_some_and(|shown| shown.name == *name) {
                return Err(Error::input(format!(
                    "the plotted column must hold numbers, and `{name}` does not"
                ))
                .at(place));
            }
        }
        if let Some(condition) = &spec.condition {
            let example = |(name, place): &(String, Place)| {
                Ok(match kind_of(name, place)? {
                    Some(DatumType::Flag) => Operand::Flag(true),
                    Some(DatumType::Text) if name != "die" => Operand::Text(String::new()),
                    _ => Operand::Number(std::f64::consts::E),
                })
            };
            let examples: Vec<Operand> =
                condition.names.iter().map(example).collect::<Result<_>>()?;
            condition.check_is_condition(&examples)?;
        }
    }
    Ok(())
}

fn from_spec(study: &Study, spec: &PlotSpec) -> Result<Figure> {
    let column = |name: &Option<ColumnName>| {
        name.as_ref()
            .map(|it| study.data.find(&it.name).map_err(|error| error.at(&it.place)))
            .transpose()
    };
    let rows = match &spec.condition {
        Some(condition) => (matching_rows(study, condition)?, condition.text.clone()),
        None => (study.rows.clone(), String::new()),
    };
    let request = Request {
        color: column(&spec.color)?,
        facet: column(&spec.facet)?,
        log: spec.log,
        across_mean: spec.across_mean,
        is_own: true,
        ..Request::new(rows)
    };
    let mean = || study.data.column("mean");
    let (x, y) = (column(&spec.x)?.map_or_else(mean, Ok)?, column(&spec.y)?.map_or_else(mean, Ok)?);
    let mut figure = match spec.kind {
        PlotKind::Line => line::figure(study, &request, &x, &y)?,
        PlotKind::Scatter => scatter::figure(study, &request, &x, &y)?,
        PlotKind::Heatmap => heatmap::figure(study, &request, [&x, &y], heatmap::Shade::Value)?,
        PlotKind::Distribution => lengths::Mixtures::new(study, &request)?.distribution(),
        PlotKind::Survival => lengths::Mixtures::new(study, &request)?.survival(),
    };
    spec.title.iter().for_each(|title| figure.title.clone_from(title));
    Ok(figure)
}

/// A row for which the condition has no answer, as when a column is null, does not match.
fn matching_rows(study: &Study, condition: &Formula) -> Result<Vec<Row>> {
    let columns: Vec<Col> = condition
        .names
        .iter()
        .map(|(name, place)| study.data.find(name).map_err(|error| error.at(place)))
        .collect::<Result<_>>()?;
    let stored = study.data.stored_columns();
    let flags: Vec<bool> = columns
        .iter()
        .map(|column| stored.iter().any(|it| it.name == column.name && it.kind == DatumType::Flag))
        .collect();
    let matches = |row: &Row| {
        let operand = |(column, is_flag): (&Col, &bool)| match (
            column.label(*row),
            Datum::from(column.at(*row)),
        ) {
            (Some(label), _) if *is_flag => Operand::Flag(label == "true"),
            (Some(label), _) => Operand::Text(label.to_owned()),
            (None, number) => number.real().map_or(Operand::Missing, Operand::Number),
        };
        condition
            .holds(&columns.iter().zip(&flags).map(operand).collect::<Vec<_>>())
            .unwrap_or(false)
    };
    Ok(study.rows.iter().copied().filter(matches).collect())
}

fn slug(words: &[&str]) -> String {
    let safe = |c: char| if c.is_ascii_alphanumeric() { c } else { '-' };
    words
        .iter()
        .map(|word| crate::analysis::labels::short_name(word))
        .collect::<Vec<_>>()
        .join("-")
        .chars()
        .take(80)
        .map(safe)
        .collect()
}
