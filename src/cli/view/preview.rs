//! What `--dry-run` prints: the axes, the counts, the estimate and the first jobs.

use std::sync::Arc;

use crate::base::error::Result;
use crate::base::text_table::{TextCell, TextTable};
use crate::base::words::{counted, duration, grouped, shorten, significant};
use crate::cli::terminal::wrapped;
use crate::experiment::GridAxis;
use crate::experiment::precision::percent;
use crate::experiment::scope::Variable;
use crate::sweep::estimate::Estimate;
use crate::sweep::prepared::PreparedSweep;
use crate::sweep::shard::Shard;

const FIRST_JOBS: usize = 8;
const FIRST_CASES: usize = 12;

pub fn text(sweep: &PreparedSweep, shard: Option<Shard>) -> Result<String> {
    let heading = wrapped(&format!(
        "{} would write to {}",
        sweep.experiment.source.name,
        sweep.folder.0.display()
    ));
    let sentences: String =
        counts(sweep, shard)?.iter().map(|sentence| wrapped(sentence)).collect();
    Ok([heading, axes(sweep), sentences, first_jobs(sweep)?]
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join("\n"))
}

fn axes(sweep: &PreparedSweep) -> String {
    let cases = &sweep.experiment.cases;
    let is_shared = |axis: &&Arc<GridAxis>| {
        cases.iter().all(|case| case.axes.iter().any(|other| Arc::ptr_eq(axis, other)))
    };
    let mut table = TextTable::new(["variable", "count", "values"], 1);
    for axis in cases[0].axes.iter().filter(is_shared) {
        table.rows.push(vec![
            TextCell::text(&axis.name),
            TextCell::figure(Some(axis.count as f64), 4),
            TextCell::text(axis.describe()),
        ]);
    }
    let mut text = if table.rows.is_empty() { String::new() } else { table.render() };
    for (case, number) in cases.iter().zip(1..).take(FIRST_CASES).filter(|_| cases.len() > 1) {
        let own: Vec<String> = case
            .axes
            .iter()
            .filter(|axis| !is_shared(axis))
            .map(|axis| format!("{} = {}", axis.name, axis.describe()))
            .collect();
        let name = case
            .name
            .as_deref()
            .map_or(number.to_string(), |name| format!("“{}”", shorten(name, 60)));
        text += &wrapped(&format!(
            "case {name}: {}",
            if own.is_empty() { "the grid as it is".into() } else { own.join("; ") }
        ));
    }
    text.extend(
        (cases.len() > FIRST_CASES)
            .then(|| format!("and {}\n", counted(cases.len() - FIRST_CASES, "more case"))),
    );
    text
}

fn counts(sweep: &PreparedSweep, shard: Option<Shard>) -> Result<Vec<String>> {
    let (plan, estimate) = (&sweep.plan, Estimate::of(sweep, shard)?);
    let (rows, jobs, infeasible) = (plan.rows.len(), plan.distinct_jobs(), plan.infeasible());
    let mut total = if rows == jobs {
        counted(jobs, "job")
    } else {
        format!("{} with {}", counted(rows, "row"), counted(jobs, "distinct job"))
    };
    total.extend((infeasible > 0).then(|| format!("; {} infeasible", grouped(infeasible))));
    total.extend(
        (plan.filtered > 0).then(|| format!("; `where` drops {}", counted(plan.filtered, "point"))),
    );
    let whose =
        shard.map_or(String::new(), |shard| format!("In shard {}/{}: ", shard.number, shard.of));
    let mut sentences = vec![
        total + ".",
        format!(
            "{whose}{} stored already, {} to compute.",
            grouped(estimate.counts.reused),
            grouped(estimate.counts.computed)
        ),
    ];
    sentences.extend((estimate.sampled > 0).then(|| {
        let (time, threads) =
            (duration(estimate.seconds), counted(rayon::current_num_threads(), "thread"));
        format!(
            "From a sample of {}: about {time} of computing on {threads}, and {} of disk space.",
            counted(estimate.sampled, "job"),
            bytes(estimate.bytes)
        )
    }));
    if let (Some(share), cells @ 1..) = (sweep.experiment.precision(), plan.cells.len()) {
        sentences.push(format!("Seeds are then added, and only solved, until each median is known to ±{}, in {}. That work is not counted above.", percent(share), counted(cells, "cell")));
    }
    sentences.extend(estimate.warning.map(|warning| format!("Note: {warning}.")));
    Ok(sentences)
}

fn bytes(count: f64) -> String {
    let (scale, unit) = [(1e12, "TB"), (1e9, "GB"), (1e6, "MB")]
        .into_iter()
        .find(|(scale, _)| count >= *scale)
        .unwrap_or((1e3, "kB"));
    format!("{} {unit}", significant(count / scale, 2))
}

fn first_jobs(sweep: &PreparedSweep) -> Result<String> {
    let experiment = &sweep.experiment;
    let mut variables: Vec<Variable> = Vec::new();
    for axis in experiment.cases.iter().flat_map(|case| &case.axes) {
        variables.extend(Some(axis.variable).filter(|variable| !variables.contains(variable)));
    }
    let mut table = TextTable::new(
        ["job"]
            .into_iter()
            .chain(variables.iter().map(|variable| experiment.scope.name_of(*variable))),
        1,
    );
    for row in sweep.plan.rows.iter().take(FIRST_JOBS) {
        let point = row.point(experiment)?;
        let value = |variable: &Variable| {
            shorten(&point.value(&experiment.scope, *variable).to_string(), 40)
        };
        let job = row.job.map_or("infeasible".into(), |job| job.id.to_string()[..12].to_owned());
        let values =
            variables.iter().map(|variable| TextCell { text: value(variable), number: Some(0.0) });
        table.rows.push(std::iter::once(TextCell::text(job)).chain(values).collect());
    }
    Ok(format!("The first jobs:\n{}", table.render()))
}
