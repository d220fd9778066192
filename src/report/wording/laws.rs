//! Laws and their tests, as sentences. A growth is named only where it is established.

use super::formulas::typeset;
use super::law_clauses::{formulas, passed, statement, subject, whose, worst_prediction};
use super::values::noun;
use crate::analysis::column::{Col, Row};
use crate::analysis::law::fitted::FittedLaw;
use crate::analysis::law::form::Growth;
use crate::analysis::law::requests::LawGroup;
use crate::analysis::law::selection::Selection;
use crate::analysis::law::series::{Law, LawSeries};
use crate::analysis::law::validation::TestOutcome;
use crate::base::number::{Number, round_to_digits};
use crate::base::words::{capitalized, grouped, listed};
use crate::param::spec::{Extent, ValueKind};

/// The formulas of so many series fit in a sentence. More go into a table.
pub const MAX_FORMULAS_IN_SENTENCE: usize = 3;

/// The answer about one column along one variable, and what else there is to say of its laws.
/// Of many series, the one with the row `usual` is the example.
pub fn paragraphs(group: &LawGroup<'_>, usual: Option<Row>) -> (Vec<String>, Vec<String>) {
    let (mut answer, mut more): (Vec<String>, Vec<String>) = (Vec::new(), Vec::new());
    let leader = group.leader();
    if leader.custom.is_some() {
        let growth = group.built_in().filter(|_| leader.is_confirmed()).and_then(common_growth);
        answer.push(custom(leader) + &growth.map_or(String::new(), |it| format!(" It {it}.")));
        more.extend(
            group.built_in().map(|law| format!("By the built-in forms, {}", built_in(law, usual))),
        );
    } else {
        answer.push(capitalized(&built_in(leader, usual)));
    }
    answer.extend(group.customs().filter(|law| !std::ptr::eq(*law, leader)).map(custom));
    (answer, more)
}

fn custom(law: &Law) -> String {
    let (fits, subject) = (law.mains(), subject(law));
    let written = law.custom.as_ref().map_or(String::new(), |it| typeset(&it.formula.text));
    let with = |outcome: Option<TestOutcome>| -> Vec<FittedLaw<'_>> {
        fits.iter().copied().filter(|it| it.tested.outcome() == outcome).collect()
    };
    let among =
        |some: &[FittedLaw<'_>]| whose(law, &some.iter().map(|it| it.series).collect::<Vec<_>>());
    if fits.len() < law.series.len() {
        let unfitted: Vec<&LawSeries> =
            law.series.iter().filter(|it| law.main(it).is_none()).collect();
        let why = "it has no value in some cell, or as many constants as there are cells";
        return format!(
            "The law {written} cannot be fitted to {subject}{}: {why}.",
            whose(law, &unfitted)
        );
    }
    let failed: Vec<FittedLaw<'_>> = fits
        .iter()
        .copied()
        .filter(|it| it.tested.outcome() == Some(TestOutcome::Failed) || !it.tested.is_descriptive)
        .collect();
    if !failed.is_empty() {
        return format!(
            "The law {written} fails its test on {subject}{}: {}.",
            among(&failed),
            worst_prediction(&failed)
        );
    }
    if law.series.iter().any(|series| !series.sample.is_precise()) {
        return format!("The law {written} cannot be tested, since {subject} is too uncertain.");
    }
    let formulas: Vec<String> = match fits.len() {
        _ if fits[0].constants().is_empty() => vec![written],
        ..=MAX_FORMULAS_IN_SENTENCE => formulas(&fits),
        count => {
            vec![format!("{written}  with other constants in each of {} series", grouped(count))]
        }
    };
    let (untested, inconclusive) = (with(None), with(Some(TestOutcome::Inconclusive)));
    let verdict = if !untested.is_empty() {
        format!("The range is too short to test that. {}", remedy(&untested))
    } else if !inconclusive.is_empty() {
        format!(
            "It did not pass its test, but the data are too uncertain to reject it: {}.",
            worst_prediction(&inconclusive)
        )
    } else {
        passed(&fits)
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
        format!(" The data do not determine {}.", listed(&undetermined, "or"))
    };
    format!("{}{note} {verdict}", statement(&capitalized(&subject), &formulas, &fits))
}

/// `grows linearly with the size`, if it is established.
pub fn growth(fit: &FittedLaw<'_>) -> Option<String> {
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
    let is_falling = fit.series.selection()?.best()?.is_falling();
    Some(format!("{} {manner}", if is_falling { "falls" } else { "grows" }))
}

fn common_growth(law: &Law) -> Option<String> {
    let each: Vec<String> =
        law.series.iter().map(|it| growth(&law.main(it)?)).collect::<Option<_>>()?;
    each.iter().all(|it| *it == each[0]).then(|| each[0].clone())
}

/// Starts in lower case.
fn built_in(law: &Law, usual: Option<Row>) -> String {
    let (fits, subject) = (law.mains(), subject(law));
    let series_of =
        |fits: &[FittedLaw<'_>]| whose(law, &fits.iter().map(|it| it.series).collect::<Vec<_>>());
    let (named, unnamed): (Vec<FittedLaw<'_>>, Vec<FittedLaw<'_>>) =
        fits.iter().partition(|it| it.growth.is_some());
    let mut sentences: Vec<String> = Vec::new();
    let mut growths: Vec<(String, Vec<FittedLaw<'_>>)> = Vec::new();
    for (text, fit) in named.iter().filter_map(|fit| Some((growth(fit)?, *fit))) {
        match growths.iter_mut().find(|(known, _)| *known == text) {
            Some((_, same)) => same.push(fit),
            None => growths.push((text, vec![fit])),
        }
    }
    if !growths.is_empty() {
        let parts: Vec<String> =
            growths.iter().map(|(text, fits)| format!("{text}{}", series_of(fits))).collect();
        sentences.push(format!("{subject} {}.", parts.join("; it ")));
    }
    let pronoun = |sentences: &[String], first: &str, later: &str| {
        if sentences.is_empty() { first } else { later }.to_owned()
    };
    if (1..=MAX_FORMULAS_IN_SENTENCE).contains(&fits.len()) {
        sentences.push(statement(
            &pronoun(&sentences, &subject, "Its formula"),
            &formulas(&fits),
            &fits,
        ));
    }
    if fits.len() > MAX_FORMULAS_IN_SENTENCE && named.is_empty() {
        let example = [usual.and_then(|row| law.main(law.series_of(row)?)).unwrap_or(fits[0])];
        sentences.push(statement(&subject, &formulas(&example), &example));
    }
    if unnamed.is_empty() && !named.is_empty() {
        sentences.push(passed(&named));
    } else if !unnamed.is_empty() {
        let growth = pronoun(&sentences, &format!("the growth of {subject}"), "Its growth");
        let among = match named.len() {
            0 if fits.len() > MAX_FORMULAS_IN_SENTENCE => " in any series".into(),
            0 => String::new(),
            _ => series_of(&unnamed),
        };
        sentences.push(format!(
            "{growth} is not established{among}: {}. {}",
            doubt(&unnamed),
            remedy(&unnamed)
        ));
    }
    let (lawless, noisy): (Vec<&LawSeries>, Vec<&LawSeries>) = law
        .series
        .iter()
        .filter(|it| law.main(it).is_none())
        .partition(|it| it.sample.is_precise());
    for (series, why) in
        [(noisy, "is too uncertain for a law"), (lawless, "singles out none of the built-in laws")]
    {
        let among = if fits.is_empty() { String::new() } else { whose(law, &series) };
        match (series.len(), among.trim_start()) {
            (0, _) => {}
            (_, "") => sentences.push(format!("{} {why}.", pronoun(&sentences, &subject, "It"))),
            (_, among) => sentences.push(format!("{}, it {why}.", capitalized(among))),
        }
    }
    sentences.iter().map(|it| it.trim_end()).collect::<Vec<&str>>().join(" ")
}

/// Why the growth of some best forms is not established: the strongest reason among them.
fn doubt(fits: &[FittedLaw<'_>]) -> String {
    let missed: Vec<FittedLaw<'_>> = fits
        .iter()
        .copied()
        .filter(|it| it.tested.outcome().is_some_and(|it| it != TestOutcome::Passed))
        .collect();
    if !missed.is_empty() {
        let which = if missed.len() < fits.len() { "for example, " } else { "" };
        return format!("{which}{}", worst_prediction(&missed));
    }
    let has_rival =
        |fit: &FittedLaw<'_>| fit.series.selection().is_some_and(|it| !it.rivals().is_empty());
    let reason = if fits.iter().any(|it| it.tested.outcome().is_none()) {
        "the range is too short to test it"
    } else if fits.iter().any(has_rival) {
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
    fit.tested.has_passed() && best.is_some_and(|best| !best.is_monotonic())
}

/// The check values that would settle the matter: further out than any so far, within x's limit.
fn remedy(fits: &[FittedLaw<'_>]) -> String {
    if fits.iter().all(levels_off) {
        return String::new();
    }
    let x: &Col = &fits[0].law.x;
    let cells = fits.iter().flat_map(|it| it.series.swept.iter().chain(&it.series.checks));
    let largest = cells
        .filter(|cell| !cell.observation.value.is_nan())
        .map(|cell| cell.observation.x)
        .fold(0.0, f64::max);
    let limit = match x.spec.as_ref().map(|spec| &spec.kind) {
        Some(ValueKind::Integer(range)) => *range.end() as f64,
        // A fraction below 1 may well be a chance or a share.
        _ if largest <= 1.0 => 1.0,
        _ => f64::INFINITY,
    };
    // Where the values explode, half as far again is already a hard test.
    let is_steep = |fit: &FittedLaw<'_>| matches!(fit.cells(), [.., a, b] if (b.observation.value / a.observation.value).ln() > 4.0 * (b.observation.x / a.observation.x).ln());
    let factors = if fits.iter().any(is_steep) { [1.25, 1.5] } else { [2.0, 4.0] };
    let mut values: Vec<f64> = factors.map(|factor| (factor * largest).min(limit)).into();
    for value in &mut values {
        *value = if x.is_whole() { value.ceil() } else { round_to_digits(*value, 6) };
    }
    values.dedup();
    let is_noisy = fits.iter().any(|it| it.fit_accuracy() > it.tested.worst_miss);
    let has_missed_a_check =
        |fit: &FittedLaw<'_>| !fit.series.sample.checks.is_empty() && !fit.tested.has_passed();
    if values[0] <= largest || fits.iter().any(has_missed_a_check) {
        let how = if is_noisy {
            "A tighter `--precision`, or a sweep of larger values,"
        } else {
            "A sweep of larger values"
        };
        return format!("{how} may settle that.");
    }
    let values: Vec<String> = values.into_iter().map(|it| Number::from(it).to_string()).collect();
    let name = if x.is_size() { String::new() } else { format!("{}=", x.id.short_name()) };
    format!("`--check {name}{}` would test it further.", values.join(","))
}
