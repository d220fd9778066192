//! Formats the output of `sweep --dry-run`: the axes, the job counts, the estimate and the first
//! jobs.

use std::path::Path;
use std::sync::Arc;

use indicatif::DecimalBytes;

use crate::base::error::Result;
use crate::base::text::{
    format_duration, format_integer, pluralize, round_to_digits, truncate_text,
};
use crate::cli::terminal::wrapped;
use crate::experiment::precision::format_percent;
use crate::experiment::scope::Variable;
use crate::experiment::{Experiment, GridAxis, checks};
use crate::input::number::Number;
use crate::report::text_table::{TextCell, TextTable};
use crate::sweep::estimate::SweepEstimate;
use crate::sweep::prepared::PreparedSweep;
use crate::sweep::shard::Shard;

const MAX_LISTED_JOBS: usize = 8;
const MAX_LISTED_CASES: usize = 12;

/// Describes the grid. This needs no point to be evaluated, so it can be printed at once.
pub fn grid(experiment: &Experiment, out: &Path) -> String {
    let heading = wrapped(&format!(
        "{} would write to {}",
        experiment.source.name,
        out.join(&experiment.name).display()
    ));
    let mut parts = vec![heading, axes(experiment)];
    parts.retain(|part| !part.is_empty());
    let checks = match experiment.points - experiment.grid_points {
        0 => String::new(),
        points => format!(", and its check values add {}", format_integer(points)),
    };
    parts.push(format!("The grid has {}{checks}.\n", pluralize(experiment.grid_points, "point")));
    parts.join("\n")
}

fn axes(experiment: &Experiment) -> String {
    let cases = &experiment.cases;
    let is_shared = |axis: &&Arc<GridAxis>| {
        cases.iter().all(|case| case.axes.iter().any(|other| Arc::ptr_eq(axis, other)))
    };
    let mut table = TextTable::new(["variable", "count", "values"], 1);
    for axis in cases[0].axes.iter().filter(is_shared) {
        table.rows.push(vec![
            TextCell::text(&axis.name),
            TextCell::numeric(Some(axis.count as f64), 4),
            TextCell::text(values(experiment, axis)),
        ]);
    }
    let mut text = if table.rows.is_empty() { String::new() } else { table.render() };
    for (case, number) in cases.iter().zip(1..).take(MAX_LISTED_CASES).filter(|_| cases.len() > 1) {
        let case_axes: Vec<String> = case
            .axes
            .iter()
            .filter(|axis| !is_shared(axis))
            .map(|axis| format!("{} = {}", axis.name, values(experiment, axis)))
            .collect();
        let name = case
            .name
            .as_deref()
            .map_or(number.to_string(), |name| format!("“{}”", truncate_text(name, 60)));
        text += &wrapped(&format!(
            "case {name}: {}",
            if case_axes.is_empty() { "the grid as it is".into() } else { case_axes.join("; ") }
        ));
    }
    text.extend(
        (cases.len() > MAX_LISTED_CASES)
            .then(|| format!("and {}\n", pluralize(cases.len() - MAX_LISTED_CASES, "more case"))),
    );
    text
}

fn values(experiment: &Experiment, axis: &GridAxis) -> String {
    let checks: Vec<String> = experiment.checks_of(axis).iter().map(Number::to_string).collect();
    let checks =
        if checks.is_empty() { String::new() } else { format!("; check {}", checks.join(", ")) };
    axis.describe() + &truncate_text(&checks, 60)
}

pub fn counts(sweep: &PreparedSweep) -> String {
    let (plan, scale) = (&sweep.plan, sweep.sample_scale());
    let (rows, jobs, infeasible) = (plan.rows.len(), plan.distinct_jobs(), plan.infeasible_count());
    let mut total = if rows == jobs {
        pluralize(scaled(jobs, scale), "job")
    } else {
        let jobs = pluralize(scaled(jobs, scale), "distinct job");
        format!("{} with {jobs}", pluralize(scaled(rows, scale), "row"))
    };
    if infeasible > 0 {
        total += &format!("; {} infeasible", format_integer(scaled(infeasible, scale)));
    }
    if plan.filtered > 0 {
        total += &format!("; `where` drops {}", pluralize(scaled(plan.filtered, scale), "point"));
    }
    if scale > 1.0 {
        total = format!(
            "Only {} of them were checked, so errors or duplicates elsewhere would be missed. From \
             that sample: about {total}",
            format_integer(plan.examined)
        );
    }
    wrapped(&(total + "."))
}

/// Extrapolates a count from the sample to the whole grid.
fn scaled(count: usize, scale: f64) -> u64 {
    if scale > 1.0 { round_estimate(count as f64 * scale) } else { count as u64 }
}

fn round_estimate(count: f64) -> u64 {
    round_to_digits(count, 2).round() as u64
}

pub fn estimate(
    sweep: &PreparedSweep,
    estimate: &SweepEstimate,
    shard: Option<Shard>,
    has_report: bool,
) -> String {
    let scale = sweep.sample_scale();
    let prefix =
        shard.map_or(String::new(), |shard| format!("In shard {}/{}: ", shard.number, shard.count));
    let mut sentences = vec![format!(
        "{prefix}{} stored already, {} to compute.",
        format_integer(scaled(estimate.counts.reused, scale)),
        format_integer(scaled(estimate.counts.computed, scale))
    )];
    if let Some(precision) = sweep.experiment.precision().filter(|_| sweep.plan.is_open_ended()) {
        let mut aim = format!(
            "Seeds are then added until each median is known to ±{}",
            format_percent(precision)
        );
        if sweep.experiment.points > sweep.experiment.grid_points {
            aim += &format!(", or to ±{} at a check value", format_percent(checks::PRECISION));
        }
        sentences.push(match estimate.added {
            Some(added) => {
                format!(
                    "{aim}: about {} more to compute, based on the spread in {}.",
                    pluralize(round_estimate(added.jobs), "job"),
                    pluralize(added.sampled_cells, "cell")
                )
            }
            None => {
                format!("{aim}. No cell could be sampled in time, so that work is not counted.")
            }
        });
    }
    let has_added_jobs = estimate.added.is_some_and(|added| added.jobs > 0.0);
    if estimate.counts.computed + estimate.counts.extended > 0 || has_added_jobs {
        let total = estimate.total();
        let basis = match estimate.timed_jobs {
            0 if !estimate.has_unfinished_trials => "In all".to_owned(),
            0 => "No job finished in time, so this estimate may be far too low".to_owned(),
            jobs => format!("From a sample of {}", pluralize(jobs, "job")),
        };
        sentences.push(format!(
            "{basis}: about {} of computing on {}, and {} of disk space.",
            format_duration(total.seconds),
            pluralize(estimate.threads, "thread"),
            DecimalBytes(round_estimate(total.bytes))
        ));
        if estimate.has_unfinished_trials && estimate.timed_jobs > 0 {
            sentences.push(
                "The largest jobs were too slow to time, so they may take longer than that.".into(),
            );
        }
    }
    if has_report && shard.is_none() {
        let seconds = estimate.report_seconds(sweep);
        sentences.push(format!("The report takes roughly {} more.", format_duration(seconds)));
    }
    sentences.extend(estimate.warning.iter().map(|warning| format!("Note: {warning}.")));
    sentences.iter().map(|sentence| wrapped(sentence)).collect()
}

pub fn first_jobs(sweep: &PreparedSweep) -> Result<String> {
    let experiment = &sweep.experiment;
    let mut variables: Vec<Variable> = Vec::new();
    for axis in experiment.cases.iter().flat_map(|case| &case.axes) {
        if !variables.contains(&axis.variable) {
            variables.push(axis.variable);
        }
    }
    let mut table = TextTable::new(
        ["job"]
            .into_iter()
            .chain(variables.iter().map(|variable| experiment.scope.name_of(*variable))),
        1,
    );
    for row in sweep.plan.rows.iter().take(MAX_LISTED_JOBS) {
        let point = row.point(experiment)?;
        let value = |variable: &Variable| {
            truncate_text(&point.value(&experiment.scope, *variable).to_string(), 40)
        };
        let job = row.job.map_or("infeasible".into(), |job| job.id.to_string()[..12].to_owned());
        let values =
            variables.iter().map(|variable| TextCell { text: value(variable), number: Some(0.0) });
        table.rows.push(std::iter::once(TextCell::text(job)).chain(values).collect());
    }
    let heading =
        if sweep.sample_scale() > 1.0 { "The sample's first jobs" } else { "The first jobs" };
    Ok(format!("\n{heading}:\n{}", table.render()))
}
