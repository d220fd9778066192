//! Adds statistics of the summary's columns to a table of cells or groups, as a query names them.

use super::{Query, SortKey};
use crate::analysis::column::Col;
use crate::analysis::descriptive::SummaryStats;
use crate::analysis::frame::Frame;
use crate::analysis::groups::Groups;
use crate::analysis::lookup::ColumnSource;
use crate::analysis::measure::Measure;
use crate::analysis::study::Study;
use crate::base::datum::DatumType;
use crate::base::error::Result;
use crate::base::source::Source;
use crate::expr::Formula;
use crate::input::node::normalize_key;

/// A statistic's suffix, and how to read it.
type Statistic = (&'static str, fn(SummaryStats) -> f64);

/// The first four are what a column's plain name stands for.
const STATISTICS: [Statistic; 6] = [
    ("_q25", |stats| stats.q25),
    ("_median", |stats| stats.median),
    ("_q75", |stats| stats.q75),
    ("_mean", |stats| stats.mean),
    ("_min", |stats| stats.min),
    ("_max", |stats| stats.max),
];

pub struct GroupStatistics<'a> {
    pub study: &'a Study,
    /// The summary's rows behind each row of the frame.
    pub groups: Groups,
    pub frame: &'a mut Frame,
}

impl GroupStatistics<'_> {
    /// Adds the columns that the query and the conditions name, such as `sd_median`. Returns the
    /// query with each plain name, such as `sd`, replaced: by four statistics in its columns, and by
    /// the median as a sort key.
    pub fn add_for(&mut self, query: &Query, conditions: &[Formula]) -> Result<Query> {
        let mut query = query.clone();
        for name in std::mem::take(&mut query.columns) {
            match self.summarised(&name) {
                Some(column) => query.columns.extend(self.add(&column, &STATISTICS[..4])?),
                None => query.columns.push(name),
            }
        }
        let mut names: Vec<String> = query.columns.clone();
        let mut formulas: Vec<Formula> = conditions.to_vec();
        for SortKey(text) in &mut query.sort {
            let name = text.trim().trim_start_matches('-').to_owned();
            if let Some(column) = self.summarised(&name) {
                *text = text.replace(&name, &self.add(&column, &STATISTICS[1..2])?[0]);
            }
            formulas.extend(Formula::parse(text, &Source::new("--sort", text).full_span()));
        }
        names.extend(formulas.iter().flat_map(|it| &it.names).map(|(name, _)| name.clone()));
        for name in names.iter().map(|name| normalize_key(name)) {
            for statistic in STATISTICS {
                if let Some(column) = name.strip_suffix(statistic.0).and_then(|it| self.numeric(it))
                {
                    self.add(&column, &[statistic])?;
                }
            }
        }
        Ok(query)
    }

    fn numeric(&self, name: &str) -> Option<Col> {
        let column = self.study.find(name).ok()?;
        matches!(column.kind, DatumType::Integer | DatumType::Real).then_some(column)
    }

    /// The numeric column of the summary with this name, unless the frame has its own.
    fn summarised(&self, name: &str) -> Option<Col> {
        self.numeric(name).filter(|_| self.frame.find(name).is_err())
    }

    /// Adds the statistics that the frame does not have yet, and returns the names of all.
    fn add(&mut self, column: &Col, statistics: &[Statistic]) -> Result<Vec<String>> {
        let measure = Measure::new(self.study, column)?;
        let all: Vec<Option<SummaryStats>> =
            self.groups.iter().map(|rows| measure.stats(rows)).collect();
        let mut names: Vec<String> = Vec::new();
        for (suffix, read) in statistics {
            let name = column.id.short_name() + suffix;
            if self.frame.find(&name).is_err() {
                self.frame.add_reals(&name, all.iter().map(|stats| stats.map(read)));
            }
            names.push(name);
        }
        Ok(names)
    }
}
