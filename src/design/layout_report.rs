//! Finds the layout rules that a designed board breaks, and those that keep it from its target.

use super::layout::{Layout, Rule};
use super::problem::Problem;
use super::search::score::ScoredBoard;
use super::search::space::SearchSpace;
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::base::progress::{Observer, Progress};
use crate::base::text::join_list;
use crate::games::snakes::rules::Snakes;

/// The limits on a *probe*, which is a short search with a rule lifted. A main search with fewer tries
/// than a probe cannot show that a rule is at fault.
const PROBE_TRIES: u64 = 3000;
const PROBE_SHARE_OF_TIME: f64 = 1.0 / 24.0;

/// A probe that cannot meet the target must cut the miss to this fraction.
const CLEARLY_NEARER: f64 = 0.75;

#[derive(Default)]
pub struct LayoutReport {
    pub broken: Vec<Rule>,
    /// Each rule without which a probe came clearly nearer to the target. It is empty if only the
    /// probe without any rules did, and `None` if none did.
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
        let cancel = CancelToken::default();
        let mut report = Self { broken: layout.broken_rules(rules, &cancel)?, blocking: None };
        let (miss, is_short) = (
            deviation.map_or(0.0, f64::abs),
            problem.tries.is_some_and(|tries| tries < PROBE_TRIES),
        );
        let Some(tolerance) = problem.criteria.clear_miss().filter(|it| miss > *it && !is_short)
        else {
            return Ok(report);
        };
        // The cost of the probe's board. One that keeps every rule shows only the luck of a search.
        let probe = |lifted: Option<Layout>| {
            let space = SearchSpace { layout: lifted, ..problem.space.clone() };
            let seconds = problem.seconds.map(|seconds| PROBE_SHARE_OF_TIME * seconds);
            let found = Progress::with_observer(observer, "testing the layout rules", |progress| {
                problem.search(&space, Some(PROBE_TRIES), seconds, progress)
            });
            // The board is already chosen, so a probe that fails or is cancelled only proves nothing.
            let ScoredBoard { jumps, score } = found.ok()??.best;
            let breaks_a_rule = layout.violation(&rules.with_jumps(jumps), &cancel).ok()? > 0.0;
            (breaks_a_rule && score.meets_all(f64::INFINITY)).then_some(score.cost)
        };
        let Some(free) = probe(None) else { return Ok(report) };
        let wanted = if free <= tolerance { tolerance } else { CLEARLY_NEARER * miss };
        if free <= wanted {
            let is_blocking =
                |rule: &Rule| probe(Some(layout.without(*rule))).is_some_and(|cost| cost <= wanted);
            report.blocking = Some(layout.rules().iter().copied().filter(is_blocking).collect());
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
                "a search came nearer to the target without {which}; `--any-layout` lifts the rules"
            ));
        }
        notes
    }
}
