//! The clauses that sentences about laws are made of.

use super::formulas::{MIN_STATED, readable};
use super::values::{noun, percent, series_name, setting, settings, value};
use crate::analysis::column::Col;
use crate::analysis::law::fitted::FittedLaw;
use crate::analysis::law::series::{Law, LawCell, LawSeries};
use crate::analysis::law::validation::TestOutcome;
use crate::base::number::round_to_digits;
use crate::base::words::{grouped, listed, significant};
use crate::store::columns::{ColumnId, Stat};

/// Starts a line of a paragraph that is displayed as it is, and not wrapped.
pub const DISPLAY_INDENT: &str = "    ";

const MAX_NAMED_SERIES: usize = 5;

pub fn subject(law: &Law) -> String {
    let is_median = law.series.iter().any(|series| series.is_across_seeds);
    let name = match &law.y.id {
        ColumnId::Named(name) if *name == law.y.label.noun => format!("value of {name}"),
        _ => noun(&law.y),
    };
    match law.y.id {
        _ if !is_median => format!("the {name}"),
        ColumnId::Stat(Stat::Mean) => format!("the median {name}"),
        _ => format!("the {name} (median across seeds)"),
    }
}

/// Rounded up, so that it is never better than the truth.
pub fn accuracy(share: f64) -> String {
    let share = share.max(MIN_STATED);
    let rounded = round_to_digits(share, 2);
    percent(if rounded < share {
        rounded + 10f64.powf(share.log10().floor() - 1.0)
    } else {
        rounded
    })
}

/// `to within 3.5% from size 3 to 25`, for some fits together.
fn range(fits: &[FittedLaw<'_>]) -> String {
    let by_x = |a: &&LawCell, b: &&LawCell| a.observation.x.total_cmp(&b.observation.x);
    let first = fits.iter().map(|it| &it.cells()[0]).max_by(by_x);
    let last = fits.iter().filter_map(|it| it.cells().last()).min_by(by_x);
    let worst = fits.iter().map(FittedLaw::fit_accuracy).fold(0.0, f64::max);
    let within = if worst.is_finite() {
        format!("to within {}", accuracy(worst))
    } else {
        "roughly,".into()
    };
    match first.zip(last).filter(|(first, last)| by_x(first, last).is_lt()) {
        Some((first, last)) => {
            let x = &fits[0].law.x;
            format!("{within} from {}", span(x, first, "to", last))
        }
        None => format!("{within} over the range of each"),
    }
}

/// `size 3 to 25`, or `1 to 6 players`.
fn span(x: &Col, first: &LawCell, joint: &str, last: &LawCell) -> String {
    if x.spec.as_ref().is_some_and(|spec| spec.is_count) {
        format!("{} {joint} {}", value(x, first.row), setting(x, last.row))
    } else {
        format!("{} {joint} {}", setting(x, first.row), value(x, last.row))
    }
}

/// A sentence that sets each formula on a line of its own.
pub fn statement(subject: &str, formulas: &[String], fits: &[FittedLaw<'_>]) -> String {
    let unit = fits[0].law.y.label.unit.map_or(String::new(), |unit| format!(", in {unit},"));
    let lines: String =
        formulas.iter().map(|formula| format!("{DISPLAY_INDENT}{formula}\n")).collect();
    format!("{subject}{unit} is\n{lines}{}.", range(fits))
}

pub fn formulas(fits: &[FittedLaw<'_>]) -> Vec<String> {
    let one = |fit: &FittedLaw<'_>| match fit.law.by[..] {
        [] => readable(fit),
        _ => format!("{}  for {}", readable(fit), name(fit.law, fit.series)),
    };
    fits.iter().map(one).collect()
}

fn name(law: &Law, series: &LawSeries) -> String {
    match &law.by[..] {
        [only] => setting(only, series.row()),
        several => format!("“{}”", series_name(several, series.row())),
    }
}

/// ` for 1 player and 2 players`, or nothing if the law has no other series.
pub fn whose(law: &Law, series: &[&LawSeries]) -> String {
    match series.len() {
        _ if law.series.len() == 1 => String::new(),
        count if count == law.series.len() => format!(
            " in {} series",
            if count == 2 { "both".into() } else { format!("all {}", grouped(count)) }
        ),
        ..=MAX_NAMED_SERIES if law.by.len() == 1 || series.len() == 1 => {
            format!(
                " for {}",
                listed(&series.iter().map(|it| name(law, it)).collect::<Vec<String>>(), "and")
            )
        }
        count => format!(" in {} of the {} series", grouped(count), grouped(law.series.len())),
    }
}

/// What fits that passed their test predicted, and how well.
pub fn passed(fits: &[FittedLaw<'_>]) -> String {
    let mut cells: Vec<&LawCell> =
        fits.iter().flat_map(|it| it.predictions()).map(|(cell, _)| cell).collect();
    cells.sort_by(|a, b| a.observation.x.total_cmp(&b.observation.x));
    cells.dedup_by(|a, b| a.observation.x == b.observation.x);
    let is_alike = |it: &FittedLaw<'_>| {
        it.predictions().last().map(|(cell, _)| cell.observation.x)
            == cells.last().map(|cell| cell.observation.x)
    };
    let refitted = fits.iter().filter(|it| it.series.sample.checks.is_empty()).count();
    let x = &fits[0].law.x;
    let values = match cells[..] {
        _ if !fits.iter().all(is_alike) => "the largest values of its series".to_owned(),
        [only] => setting(x, only.row),
        [first, last] => span(x, first, "and", last),
        _ => span(x, cells[0], "to", cells[cells.len() - 1]),
    };
    let how = match fits[0].constants().len() {
        0 => "With nothing fitted",
        _ if refitted == fits.len() => "Fitted to the lower half of the range alone",
        _ => "Without being fitted there",
    };
    let worst = fits.iter().map(FittedLaw::prediction_accuracy).fold(0.0, f64::max);
    let within = if worst.is_finite() {
        format!("to within {}", accuracy(worst))
    } else {
        "as far as they are known".into()
    };
    let who = if fits.len() > 1 { "each law" } else { "the law" };
    format!("{how}, {who} predicted {values} {within}.")
}

/// `at size 100 it predicts 585, and 872 was measured`, where it is furthest off.
pub fn worst_prediction(fits: &[FittedLaw<'_>]) -> String {
    let mut misses: Vec<(&FittedLaw<'_>, &LawCell, f64)> = Vec::new();
    for fit in fits {
        let missed =
            fit.predictions().into_iter().filter(|(_, it)| it.outcome != TestOutcome::Passed);
        misses.extend(missed.map(|(cell, prediction)| (fit, cell, prediction.value)));
    }
    if misses.is_empty() {
        misses.extend(fits.iter().flat_map(|fit| {
            fit.cells().iter().map(move |cell| (fit, cell, fit.predict(&cell.observation)))
        }));
    }
    let size = |(fit, cell, value): &(&FittedLaw<'_>, &LawCell, f64)| {
        fit.series.sample.transform.miss(&cell.observation, *value)
    };
    let Some((fit, cell, predicted)) =
        misses.into_iter().max_by(|a, b| size(a).total_cmp(&size(b)))
    else {
        return String::new();
    };
    let place = settings(
        &[std::slice::from_ref(&fit.law.x), &fit.law.across, &fit.law.by].concat(),
        cell.row,
    );
    let how = if fit.series.sample.checks.is_empty()
        && !fit.constants().is_empty()
        && fit.tested.is_descriptive
    {
        "fitted to the lower half of the range, "
    } else {
        ""
    };
    let who = if fit.law.custom.is_some() { "it" } else { "the best fit" };
    let predicted =
        if predicted.is_finite() { significant(predicted, 4) } else { "no finite value".into() };
    let measured = match (cell.observation.value, cell.observation.interval) {
        (f64::INFINITY, None) => "games were cut short by max_rounds".into(),
        (f64::INFINITY, _) => "the game is endless".into(),
        (value, _) => format!("{} was measured", significant(value, 4)),
    };
    format!("{how}{who} gives {predicted} for {place}, where {measured}")
}
