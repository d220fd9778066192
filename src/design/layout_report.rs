//! Finds the layout rules that a designed board breaks, and those that keep it from its target.

use super::layout::{Layout, Rule};
use super::problem::Problem;
use super::search::space::SearchSpace;
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::base::progress::{Observer, Progress};
use crate::base::text::join_list;
use crate::games::snakes::rules::Snakes;

/// The limits on each search with a rule lifted.
const PROBE_TRIES: u64 = 3000;
const PROBE_SECONDS: f64 = 0.5;

#[derive(Default)]
pub struct LayoutReport {
    pub broken: Vec<Rule>,
    /// The rules without any one of which a short search meets the target. It is empty if several
    /// must go, and `None` if the layout is not known to be at fault.
    pub blocking: Option<Vec<Rule>>,
}

impl LayoutReport {
    /// `deviation` is the board's distance from the target, if there is one.
    pub fn new(
        problem: &Problem,
        rules: &Snakes,
        deviation: Option<f64>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let Some(layout) = &problem.space.layout else { return Ok(Self::default()) };
        let mut report =
            Self { broken: layout.broken_rules(rules, &CancelToken::default())?, blocking: None };
        let Some(tolerance) = problem
            .criteria
            .clear_miss()
            .filter(|it| deviation.is_some_and(|miss| miss.abs() > *it))
        else {
            return Ok(report);
        };
        let meets_target = |layout: Option<Layout>| {
            let space = SearchSpace { layout, ..problem.space.clone() };
            let tries = problem.tries.unwrap_or(PROBE_TRIES).min(PROBE_TRIES);
            let seconds = problem.seconds.map(|seconds| seconds.min(PROBE_SECONDS));
            let found = Progress::with_observer(observer, "testing the layout rules", |progress| {
                problem.search(&space, Some(tries), seconds, progress)
            });
            // The board is already chosen, so a probe that fails or is cancelled only proves nothing.
            let score = found.ok().flatten().map(|found| found.best.score);
            score.is_some_and(|it| it.meets_all(tolerance))
        };
        if meets_target(None) {
            let rules = layout.rules().iter().copied();
            report.blocking =
                Some(rules.filter(|rule| meets_target(Some(layout.without(*rule)))).collect());
        }
        Ok(report)
    }

    /// What the designer should be told, as sentences without their full stops.
    pub fn notes(&self) -> Vec<String> {
        let list = |rules: &[Rule], conjunction: &str| {
            join_list(
                &rules.iter().map(|rule| rule.description()).collect::<Vec<&str>>(),
                conjunction,
            )
        };
        let mut notes: Vec<String> = Vec::new();
        if !self.broken.is_empty() {
            let noun = if self.broken.len() == 1 { "rule" } else { "rules" };
            notes.push(format!(
                "no board that was tried meets the limits, the requirements and every layout rule; this one breaks the {noun} {}",
                list(&self.broken, "and")
            ));
        }
        if let Some(rules) = &self.blocking {
            let which = if rules.is_empty() {
                "the layout rules".to_owned()
            } else {
                format!("the layout rule {}", list(rules, "or"))
            };
            notes.push(format!(
                "the target can be met without {which}; `--any-layout` lifts the rules"
            ));
        }
        notes
    }
}
