//! Formats laws and their tests as sentences. A growth rate is named only if it is established.

use super::formulas::typeset;
use super::law_clauses::{
    describe_passed_test, describe_worst_prediction, format_formulas, formula_sentence,
    series_qualifier, subject,
};
use super::values::noun;
use crate::analysis::column::{Col, Row};
use crate::analysis::law::fitted::FittedLaw;
use crate::analysis::law::form::Growth;
use crate::analysis::law::requests::LawGroup;
use crate::analysis::law::selection::Selection;
use crate::analysis::law::series::{Law, LawSeries};
use crate::analysis::law::validation::TestOutcome;
use crate::base::text::{capitalize, format_integer, join_list, round_to_digits};
use crate::input::number::Number;
use crate::param::spec::{Extent, ValueKind};

/// The maximum number of formulas in a sentence. More than this go into a table.
pub const MAX_FORMULAS_IN_SENTENCE: usize = 3;

/// Returns the answer paragraphs and the detail paragraphs for a group of laws. If there are many
/// series, the one that contains `example_row` serves as the example.
pub fn paragraphs(group: &LawGroup<'_>, example_row: Option<Row>) -> (Vec<String>, Vec<String>) {
    let (mut answer, mut details): (Vec<String>, Vec<String>) = (Vec::new(), Vec::new());
    let primary = group.preferred();
    if primary.custom.is_some() {
        let growth = group.built_in().filter(|_| primary.is_confirmed()).and_then(common_growth);
        answer.push(
            describe_custom(primary) + &growth.map_or(String::new(), |it| format!(" It {it}.")),
        );
        details.extend(
            group.built_in().map(|law| {
                format!("By the built-in forms, {}", describe_built_in(law, example_row))
            }),
        );
    } else {
        answer.push(capitalize(&describe_built_in(primary, example_row)));
    }
    answer.extend(
        group.custom_laws().filter(|law| !std::ptr::eq(*law, primary)).map(describe_custom),
    );
    (answer, details)
}

fn describe_custom(law: &Law) -> String {
    let (fits, subject) = (law.primary_fits(), subject(law));
    let formula_text = law.custom.as_ref().map_or(String::new(), |it| typeset(&it.formula.text));
    let with_outcome = |outcome: Option<TestOutcome>| -> Vec<FittedLaw<'_>> {
        fits.iter().copied().filter(|it| it.validated.outcome() == outcome).collect()
    };
    let qualifier = |subset: &[FittedLaw<'_>]| {
        series_qualifier(law, &subset.iter().map(|it| it.series).collect::<Vec<_>>())
    };
    if fits.len() < law.series.len() {
        let unfitted: Vec<&LawSeries> =
            law.series.iter().filter(|it| law.primary(it).is_none()).collect();
        let reason = "it has no value in some cell, or as many constants as there are cells";
        return format!(
            "The law {formula_text} cannot be fitted to {subject}{}: {reason}.",
            series_qualifier(law, &unfitted)
        );
    }
    let failed: Vec<FittedLaw<'_>> = fits
        .iter()
        .copied()
        .filter(|it| {
            it.validated.outcome() == Some(TestOutcome::Failed) || !it.validated.is_adequate
        })
        .collect();
    if !failed.is_empty() {
        return format!(
            "The law {formula_text} fails its test on {subject}{}: {}.",
            qualifier(&failed),
            describe_worst_prediction(&failed)
        );
    }
    if law.series.iter().any(|series| !series.sample.is_precise()) {
        return format!(
            "The law {formula_text} cannot be tested, since {subject} is too uncertain."
        );
    }
    let formulas: Vec<String> = match fits.len() {
        _ if fits[0].constants().is_empty() => vec![formula_text],
        ..=MAX_FORMULAS_IN_SENTENCE => format_formulas(&fits),
        count => {
            vec![format!(
                "{formula_text}  with other constants in each of {} series",
                format_integer(count)
            )]
        }
    };
    let (untested, inconclusive) =
        (with_outcome(None), with_outcome(Some(TestOutcome::Inconclusive)));
    let verdict = if !untested.is_empty() {
        format!("The range is too short to test that. {}", suggest_checks(&untested))
    } else if !inconclusive.is_empty() {
        format!(
            "It did not pass its test, but the data are too uncertain to reject it: {}.",
            describe_worst_prediction(&inconclusive)
        )
    } else {
        describe_passed_test(&fits)
    };
    let mut undetermined: Vec<&str> = fits
        .iter()
        .flat_map(FittedLaw::constants)
        .filter(|it| it.interval.is_none())
        .map(|it| it.name)
        .collect();
    undetermined.sort_unstable();
    undetermined.dedup();
    let note = if undetermined.is_empty() {
        String::new()
    } else {
        format!(" The data do not determine {}.", join_list(&undetermined, "or"))
    };
    format!("{}{note} {verdict}", formula_sentence(&capitalize(&subject), &formulas, &fits))
}

/// Describes an established growth rate, as in `grows linearly with the size`.
pub fn describe_growth(fit: &FittedLaw<'_>) -> Option<String> {
    let (growth, x) = (fit.growth?, &fit.law.x);
    let is_side = x.spec.as_ref().is_some_and(|spec| spec.extent == Some(Extent::Side));
    let is_area = x.is_size() && !is_side;
    let name = if x.is_size() { x.id.short_name() } else { noun(x) };
    let name = match name.chars().count() {
        _ if is_area => "the number of squares".to_owned(),
        ..=2 => name,
        _ => format!("the {name}"),
    };
    let manner = match growth {
        Growth::Constant => return Some(format!("does not change with {name}")),
        Growth::Logarithmic => format!("logarithmically with {name}"),
        Growth::Linear if is_area => "in proportion to the number of squares".into(),
        Growth::Linear => format!("linearly with {name}"),
        Growth::Linearithmic => format!("as n log n, where n is {name}"),
        Growth::Quadratic if is_side => "in proportion to the number of squares".into(),
        Growth::Quadratic => format!("quadratically with {name}"),
        Growth::Power => format!("as a power of {name}"),
        Growth::Exponential => format!("exponentially with {name}"),
        Growth::ExponentialInSquare if is_side => "exponentially with the number of squares".into(),
        Growth::ExponentialInSquare => format!("exponentially with the square of {name}"),
    };
    let is_falling = fit.series.selection()?.best()?.is_decreasing();
    Some(format!("{} {manner}", if is_falling { "falls" } else { "grows" }))
}

fn common_growth(law: &Law) -> Option<String> {
    let per_series: Vec<String> =
        law.series.iter().map(|it| describe_growth(&law.primary(it)?)).collect::<Option<_>>()?;
    per_series.iter().all(|it| *it == per_series[0]).then(|| per_series[0].clone())
}

/// Describes the best built-in forms, in text that starts in lower case.
fn describe_built_in(law: &Law, example_row: Option<Row>) -> String {
    let (fits, subject) = (law.primary_fits(), subject(law));
    let qualifier_for = |fits: &[FittedLaw<'_>]| {
        series_qualifier(law, &fits.iter().map(|it| it.series).collect::<Vec<_>>())
    };
    let (established, unestablished): (Vec<FittedLaw<'_>>, Vec<FittedLaw<'_>>) =
        fits.iter().partition(|it| it.growth.is_some());
    let mut sentences: Vec<String> = Vec::new();
    let mut growths: Vec<(String, Vec<FittedLaw<'_>>)> = Vec::new();
    for (text, fit) in established.iter().filter_map(|fit| Some((describe_growth(fit)?, *fit))) {
        match growths.iter_mut().find(|(existing, _)| *existing == text) {
            Some((_, same)) => same.push(fit),
            None => growths.push((text, vec![fit])),
        }
    }
    if !growths.is_empty() {
        let parts: Vec<String> =
            growths.iter().map(|(text, fits)| format!("{text}{}", qualifier_for(fits))).collect();
        sentences.push(format!("{subject} {}.", parts.join("; it ")));
    }
    let pronoun = |sentences: &[String], first: &str, later: &str| {
        if sentences.is_empty() { first } else { later }.to_owned()
    };
    if (1..=MAX_FORMULAS_IN_SENTENCE).contains(&fits.len()) {
        sentences.push(formula_sentence(
            &pronoun(&sentences, &subject, "Its formula"),
            &format_formulas(&fits),
            &fits,
        ));
    }
    if fits.len() > MAX_FORMULAS_IN_SENTENCE && established.is_empty() {
        let example =
            [example_row.and_then(|row| law.primary(law.series_of(row)?)).unwrap_or(fits[0])];
        sentences.push(formula_sentence(&subject, &format_formulas(&example), &example));
    }
    if unestablished.is_empty() && !established.is_empty() {
        sentences.push(describe_passed_test(&established));
    } else if !unestablished.is_empty() {
        let growth = pronoun(&sentences, &format!("the growth of {subject}"), "Its growth");
        let qualifier = match established.len() {
            0 if fits.len() > MAX_FORMULAS_IN_SENTENCE => " in any series".into(),
            0 => String::new(),
            _ => qualifier_for(&unestablished),
        };
        sentences.push(format!(
            "{growth} is not established{qualifier}: {}. {}",
            inconclusive_reason(&unestablished),
            suggest_checks(&unestablished)
        ));
    }
    let (unfitted, noisy): (Vec<&LawSeries>, Vec<&LawSeries>) = law
        .series
        .iter()
        .filter(|it| law.primary(it).is_none())
        .partition(|it| it.sample.is_precise());
    for (series, reason) in
        [(noisy, "is too uncertain for a law"), (unfitted, "singles out none of the built-in laws")]
    {
        let qualifier =
            if fits.is_empty() { String::new() } else { series_qualifier(law, &series) };
        match (series.len(), qualifier.trim_start()) {
            (0, _) => {}
            (_, "") => sentences.push(format!("{} {reason}.", pronoun(&sentences, &subject, "It"))),
            (_, qualifier) => sentences.push(format!("{}, it {reason}.", capitalize(qualifier))),
        }
    }
    sentences.iter().map(|it| it.trim_end()).collect::<Vec<&str>>().join(" ")
}

/// Returns the strongest reason why the fits' growth rates are not established.
fn inconclusive_reason(fits: &[FittedLaw<'_>]) -> String {
    let not_passed: Vec<FittedLaw<'_>> = fits
        .iter()
        .copied()
        .filter(|it| it.validated.outcome().is_some_and(|it| it != TestOutcome::Passed))
        .collect();
    if !not_passed.is_empty() {
        let prefix = if not_passed.len() < fits.len() { "for example, " } else { "" };
        return format!("{prefix}{}", describe_worst_prediction(&not_passed));
    }
    let has_alternative = |fit: &FittedLaw<'_>| {
        fit.series.selection().is_some_and(|it| !it.rival_growths().is_empty())
    };
    let reason = if fits.iter().any(|it| it.validated.outcome().is_none()) {
        "the range is too short to test it"
    } else if fits.iter().any(has_alternative) {
        "a law of another growth passed the same test"
    } else if fits.iter().all(levels_off) {
        "the best fit levels off or turns round"
    } else {
        "it passed its test, but a slightly different growth would too"
    };
    reason.into()
}

fn levels_off(fit: &FittedLaw<'_>) -> bool {
    let best = fit.series.selection().and_then(Selection::best);
    fit.validated.has_passed() && best.is_some_and(|best| !best.is_monotonic())
}

/// Suggests how to test the fits further, usually with larger check values within the range of x.
fn suggest_checks(fits: &[FittedLaw<'_>]) -> String {
    if fits.iter().all(levels_off) {
        return String::new();
    }
    if fits[0].law.is_provisional {
        return "The finished sweep may settle that.".into();
    }
    let x: &Col = &fits[0].law.x;
    let cells = fits.iter().flat_map(|it| it.series.swept.iter().chain(&it.series.checks));
    let largest = cells
        .filter(|cell| !cell.observation.value.is_nan())
        .map(|cell| cell.observation.x)
        .fold(0.0, f64::max);
    let limit = match x.spec.as_ref().map(|spec| &spec.kind) {
        Some(ValueKind::Integer(range)) => *range.end() as f64,
        // A variable that never exceeds 1 is likely to be a probability or a proportion.
        _ if largest <= 1.0 => 1.0,
        _ => f64::INFINITY,
    };
    // If the log-log slope exceeds 4, extending x by half is already a demanding test.
    let is_steep = |fit: &FittedLaw<'_>| matches!(fit.cells(), [.., a, b] if (b.observation.value / a.observation.value).ln() > 4.0 * (b.observation.x / a.observation.x).ln());
    let factors = if fits.iter().any(is_steep) { [1.25, 1.5] } else { [2.0, 4.0] };
    let mut values: Vec<f64> = factors.map(|factor| (factor * largest).min(limit)).into();
    for value in &mut values {
        *value = if x.is_integer() { value.ceil() } else { round_to_digits(*value, 6) };
    }
    values.dedup();
    let is_noisy = fits.iter().any(|it| it.fit_error_bound() > it.validated.max_relative_error);
    let has_failed_check =
        |fit: &FittedLaw<'_>| !fit.series.sample.checks.is_empty() && !fit.validated.has_passed();
    if values[0] <= largest || fits.iter().any(has_failed_check) {
        let suggestion = if is_noisy {
            "A tighter `--precision`, or a sweep of larger values,"
        } else {
            "A sweep of larger values"
        };
        return format!("{suggestion} may settle that.");
    }
    let values: Vec<String> = values.into_iter().map(|it| Number::from(it).to_string()).collect();
    let name = if x.is_size() { String::new() } else { format!("{}=", x.id.short_name()) };
    format!("`--check {name}{}` would test it further.", values.join(","))
}
