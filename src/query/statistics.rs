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
                Some(column) => query.columns.extend(self.add(&name, &column, &STATISTICS[..4])?),
                None => query.columns.push(name),
            }
        }
        let parse =
            |text: &str| Formula::parse(text, &Source::new("--sort", text).full_span()).ok();
        let sort_formulas: Vec<Formula> =
            query.sort.iter().filter_map(|key| parse(&key.0)).collect();
        let formula_names = conditions.iter().chain(&sort_formulas).flat_map(|it| &it.names);
        for name in query.columns.iter().chain(formula_names.map(|(name, _)| name)) {
            self.add_named_statistic(&normalize_key(name))?;
        }
        for key in &mut query.sort {
            self.sort_by_median(key)?;
        }
        Ok(query)
    }

    fn add_named_statistic(&mut self, name: &str) -> Result<()> {
        if self.study.find(name).is_ok() {
            return Ok(());
        }
        for statistic in STATISTICS {
            if let Some(prefix) = name.strip_suffix(statistic.0)
                && let Some(column) = self.study.find(prefix).ok().filter(is_number)
            {
                self.add(prefix, &column, &[statistic])?;
            }
        }
        Ok(())
    }

    /// Rewrites a key that only the summary can evaluate, so that it sorts by each group's median.
    fn sort_by_median(&mut self, key: &mut SortKey) -> Result<()> {
        let (text, is_descending) = key.split_sign(self.study);
        let span = Source::new("--sort", text).full_span();
        if self.frame.evaluate_expr(text, &span).is_err()
            && let Some(column) = self.study.evaluate_expr(text, &span).ok().filter(is_number)
        {
            let prefix = if self.study.find(text).is_ok() {
                text.to_owned()
            } else {
                self.unused("formula")
            };
            let name = self.add(&prefix, &column, &STATISTICS[1..2])?.concat();
            key.0 = if is_descending { format!("-{name}") } else { name };
        }
        Ok(())
    }

    /// A prefix whose median the frame does not have yet.
    fn unused(&self, prefix: &str) -> String {
        let mut prefix = prefix.to_owned();
        while self.frame.find(&format!("{prefix}_median")).is_ok() {
            prefix.push('_');
        }
        prefix
    }

    /// The numeric column of the summary with this name, unless the frame has its own.
    fn summarised(&self, name: &str) -> Option<Col> {
        self.study.find(name).ok().filter(|it| is_number(it) && self.frame.find(name).is_err())
    }

    /// Adds the statistics that the frame does not have yet, and returns the names of all.
    fn add(&mut self, prefix: &str, column: &Col, statistics: &[Statistic]) -> Result<Vec<String>> {
        let measure = Measure::new(self.study, column)?;
        let all: Vec<Option<SummaryStats>> =
            self.groups.iter().map(|rows| measure.stats(rows)).collect();
        let mut names: Vec<String> = Vec::new();
        for (suffix, read) in statistics {
            let mut name = normalize_key(prefix) + suffix;
            // A column of the summary keeps its name.
            while self.study.find(&name).is_ok() {
                name.push('_');
            }
            if self.frame.find(&name).is_err() {
                self.frame.add_reals(&name, all.iter().map(|stats| stats.map(read)));
            }
            names.push(name);
        }
        Ok(names)
    }
}

fn is_number(column: &Col) -> bool {
    matches!(column.kind, DatumType::Integer | DatumType::Real)
}
