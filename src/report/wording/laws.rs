//! Laws and their tests, as sentences. A growth is named only where it is established.

use super::formulas::{MIN_STATED, readable, typeset};
use super::values::{noun, percent, series_name, setting, settings, value};
use crate::analysis::column::{Col, Row};
use crate::analysis::law::fitted::FittedLaw;
use crate::analysis::law::form::Growth;
use crate::analysis::law::requests::LawGroup;
use crate::analysis::law::selection::Selection;
use crate::analysis::law::series::{Law, LawCell, LawSeries};
use crate::analysis::law::validation::TestOutcome;
use crate::base::number::{Number, round_to_digits};
use crate::base::words::{capitalized, grouped, listed, significant};
use crate::param::spec::{Extent, ValueKind};
use crate::store::columns::{ColumnId, Stat};

/// The formulas of so many series fit in a sentence. More go into a table.
pub const MAX_FORMULAS_IN_SENTENCE: usize = 3;

/// Starts a line of a paragraph that is displayed as it is, and not wrapped.
pub const DISPLAY_INDENT: &str = "    ";

const MAX_NAMED_SERIES: usize = 5;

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

fn subject(law: &Law) -> String {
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
fn statement(subject: &str, formulas: &[String], fits: &[FittedLaw<'_>]) -> String {
    let unit = fits[0].law.y.label.unit.map_or(String::new(), |unit| format!(", in {unit},"));
    let lines: String =
        formulas.iter().map(|formula| format!("{DISPLAY_INDENT}{formula}\n")).collect();
    format!("{subject}{unit} is\n{lines}{}.", range(fits))
}

fn formulas(fits: &[FittedLaw<'_>]) -> Vec<String> {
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
fn whose(law: &Law, series: &[&LawSeries]) -> String {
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
fn passed(fits: &[FittedLaw<'_>]) -> String {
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
fn worst_prediction(fits: &[FittedLaw<'_>]) -> String {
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
