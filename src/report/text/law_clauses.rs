//! Builds the clauses of sentences about laws: subject, formula, accuracy and test result.

use super::formulas::{MIN_REPORTED_ERROR, format_formula};
use super::values::{
    format_percent, format_setting, format_settings, format_value, noun, series_name,
};
use crate::analysis::column::Col;
use crate::analysis::law::fitted::FittedLaw;
use crate::analysis::law::series::{Law, LawCell, LawSeries};
use crate::analysis::law::validation::TestOutcome;
use crate::base::text::{format_integer, format_significant, join_list, round_to_digits};
use crate::columns::{ColumnId, Stat};

/// The prefix of a line that is displayed verbatim, without wrapping.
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

/// Formats a relative error as a percentage, rounded up so as not to overstate the accuracy.
pub fn format_accuracy(relative_error: f64) -> String {
    let relative_error = relative_error.max(MIN_REPORTED_ERROR);
    let rounded = round_to_digits(relative_error, 2);
    format_percent(if rounded < relative_error {
        rounded + 10f64.powf(relative_error.log10().floor() - 1.0)
    } else {
        rounded
    })
}

/// Describes the worst error and common range of the fits: `to within 3.5% from size 3 to 25`.
fn accuracy_and_range(fits: &[FittedLaw<'_>]) -> String {
    let by_x = |a: &&LawCell, b: &&LawCell| a.observation.x.total_cmp(&b.observation.x);
    let first = fits.iter().map(|it| &it.cells()[0]).max_by(by_x);
    let last = fits.iter().filter_map(|it| it.cells().last()).min_by(by_x);
    let worst = fits.iter().map(FittedLaw::fit_error_bound).fold(0.0, f64::max);
    let within = if worst.is_finite() {
        format!("to within {}", format_accuracy(worst))
    } else {
        "roughly,".into()
    };
    match first.zip(last).filter(|(first, last)| by_x(first, last).is_lt()) {
        Some((first, last)) => {
            let x = &fits[0].law.x;
            format!("{within} from {}", format_range(x, first, "to", last))
        }
        None => format!("{within} over the range of each"),
    }
}

/// Formats a range, such as `size 3 to 25` or `1 to 6 players`.
fn format_range(x: &Col, first: &LawCell, conjunction: &str, last: &LawCell) -> String {
    if x.spec.as_ref().is_some_and(|spec| spec.is_count) {
        format!("{} {conjunction} {}", format_value(x, first.row), format_setting(x, last.row))
    } else {
        format!("{} {conjunction} {}", format_setting(x, first.row), format_value(x, last.row))
    }
}

/// Returns a sentence with each formula on its own line.
pub fn formula_sentence(subject: &str, formulas: &[String], fits: &[FittedLaw<'_>]) -> String {
    let unit = fits[0].law.y.label.unit.map_or(String::new(), |unit| format!(", in {unit},"));
    let lines: String =
        formulas.iter().map(|formula| format!("{DISPLAY_INDENT}{formula}\n")).collect();
    format!("{subject}{unit} is\n{lines}{}.", accuracy_and_range(fits))
}

pub fn format_formulas(fits: &[FittedLaw<'_>]) -> Vec<String> {
    let format_fit = |fit: &FittedLaw<'_>| match fit.law.by[..] {
        [] => format_formula(fit),
        _ => format!("{}  for {}", format_formula(fit), series_label(fit.law, fit.series)),
    };
    fits.iter().map(format_fit).collect()
}

fn series_label(law: &Law, series: &LawSeries) -> String {
    match &law.by[..] {
        [only] => format_setting(only, series.row()),
        several => format!("“{}”", series_name(several, series.row())),
    }
}

/// Names a subset of a law's series, as in ` for 1 player and 2 players`. Empty if it has only one.
pub fn series_qualifier(law: &Law, series: &[&LawSeries]) -> String {
    match series.len() {
        _ if law.series.len() == 1 => String::new(),
        count if count == law.series.len() => format!(
            " in {} series",
            if count == 2 { "both".into() } else { format!("all {}", format_integer(count)) }
        ),
        ..=MAX_NAMED_SERIES if law.by.len() == 1 || series.len() == 1 => {
            format!(
                " for {}",
                join_list(
                    &series.iter().map(|it| series_label(law, it)).collect::<Vec<String>>(),
                    "and"
                )
            )
        }
        count => format!(
            " in {} of the {} series",
            format_integer(count),
            format_integer(law.series.len())
        ),
    }
}

/// Describes which held-out values the fits predicted, and how accurately.
pub fn describe_passed_test(fits: &[FittedLaw<'_>]) -> String {
    let mut cells: Vec<&LawCell> =
        fits.iter().flat_map(|it| it.predictions()).map(|(cell, _)| cell).collect();
    cells.sort_by(|a, b| a.observation.x.total_cmp(&b.observation.x));
    cells.dedup_by(|a, b| a.observation.x == b.observation.x);
    let has_same_last_x = |it: &FittedLaw<'_>| {
        it.predictions().last().map(|(cell, _)| cell.observation.x)
            == cells.last().map(|cell| cell.observation.x)
    };
    let refitted = fits.iter().filter(|it| it.series.sample.checks.is_empty()).count();
    let x = &fits[0].law.x;
    let values = match cells[..] {
        _ if !fits.iter().all(has_same_last_x) => "the largest values of its series".to_owned(),
        [only] => format_setting(x, only.row),
        [first, last] => format_range(x, first, "and", last),
        _ => format_range(x, cells[0], "to", cells[cells.len() - 1]),
    };
    let fit_clause = match fits[0].constants().len() {
        0 => "With nothing fitted",
        _ if refitted == fits.len() => "Fitted to the lower half of the range alone",
        _ => "Without being fitted there",
    };
    let worst = fits.iter().map(FittedLaw::prediction_error_bound).fold(0.0, f64::max);
    let within = if worst.is_finite() {
        format!("to within {}", format_accuracy(worst))
    } else {
        "as far as they are known".into()
    };
    let law_name = if fits.len() > 1 { "each law" } else { "the law" };
    format!("{fit_clause}, {law_name} predicted {values} {within}.")
}

/// Describes the worst prediction, as in `it gives 585 for size 100, where 872 was measured`.
pub fn describe_worst_prediction(fits: &[FittedLaw<'_>]) -> String {
    let mut candidates: Vec<(&FittedLaw<'_>, &LawCell, f64)> = Vec::new();
    for fit in fits {
        let not_passed =
            fit.predictions().into_iter().filter(|(_, it)| it.outcome != TestOutcome::Passed);
        candidates.extend(not_passed.map(|(cell, prediction)| (fit, cell, prediction.value)));
    }
    if candidates.is_empty() {
        candidates.extend(fits.iter().flat_map(|fit| {
            fit.cells().iter().map(move |cell| (fit, cell, fit.predict(&cell.observation)))
        }));
    }
    let error_of = |(fit, cell, value): &(&FittedLaw<'_>, &LawCell, f64)| {
        fit.series.sample.transform.relative_error(&cell.observation, *value)
    };
    let Some((fit, cell, predicted)) =
        candidates.into_iter().max_by(|a, b| error_of(a).total_cmp(&error_of(b)))
    else {
        return String::new();
    };
    let cell_name = format_settings(
        &[std::slice::from_ref(&fit.law.x), &fit.law.across, &fit.law.by].concat(),
        cell.row,
    );
    let fit_clause = if fit.series.sample.checks.is_empty()
        && !fit.constants().is_empty()
        && fit.validated.is_adequate
    {
        "fitted to the lower half of the range, "
    } else {
        ""
    };
    let law_name = if fit.law.custom.is_some() { "it" } else { "the best fit" };
    let predicted = if predicted.is_finite() {
        format_significant(predicted, 4)
    } else {
        "no finite value".into()
    };
    let measured = match (cell.observation.value, cell.observation.interval) {
        (f64::INFINITY, None) => "games were cut short by max_rounds".into(),
        (f64::INFINITY, _) => "the game is endless".into(),
        (value, _) => format!("{} was measured", format_significant(value, 4)),
    };
    format!("{fit_clause}{law_name} gives {predicted} for {cell_name}, where {measured}")
}
