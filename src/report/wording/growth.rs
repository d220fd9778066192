//! Growth laws and shares of variance, as sentences.

use super::values::{opening, percent, series_name, setting, value};
use crate::analysis::effects::FactorEffect;
use crate::analysis::growth::{Growth, GrowthSeries, shared_law};
use crate::analysis::laws::{GrowthLaw, LawKind, LawVerdict};
use crate::analysis::slice::Fixed;
use crate::base::number::round_to_digits;
use crate::base::words::{capitalized, listed, significant};

/// Below this factor from the first size to the last, a law's way of growing is not worth naming.
const NOTABLE_GROWTH: f64 = 1.2;

const MOST_EFFECTS: usize = 8;

/// A law for people: `4.7 + 0.309 × squares`.
pub fn formula(growth: &Growth, law: &GrowthLaw) -> String {
    let number =
        |x: f64, digits: usize| significant(round_to_digits(x, digits), digits).replace('-', "−");
    let side = if growth.is_area() { "√squares" } else { "size" };
    let (b, c) = (number(law.b, 3), number(law.c.abs(), 2));
    let sign = if law.c < 0.0 { '−' } else { '+' };
    let with_offset = |term: String| {
        if law.c < 0.0 { format!("{term} − {c}") } else { format!("{c} + {term}") }
    };
    let power = format!("{b} × {side}^{}", number(law.k, 3));
    match law.kind {
        LawKind::Linear => with_offset(format!("{b} × squares")),
        LawKind::ShiftedSquare => format!("{b} × ({side} {sign} {c})²"),
        LawKind::Power => power,
        LawKind::OffsetPower => with_offset(power),
        LawKind::Exponential => format!("{b} × exp({} × squares)", number(law.k, 3)),
    }
}

fn manner(kind: LawKind) -> &'static str {
    match kind {
        LawKind::Linear => "linearly with the number of squares",
        LawKind::ShiftedSquare => "as the square of the side",
        LawKind::Power | LawKind::OffsetPower => "as a power of the side",
        LawKind::Exponential => "exponentially with the number of squares",
    }
}

pub fn name(kind: LawKind) -> &'static str {
    match kind {
        LawKind::Linear => "a line in the squares",
        LawKind::ShiftedSquare => "a shifted square",
        LawKind::Power => "a power",
        LawKind::OffsetPower => "a power with an offset",
        LawKind::Exponential => "an exponential",
    }
}

/// Why no law is best, and what would help.
pub fn no_law(series: &GrowthSeries) -> &'static str {
    match series.choice.verdict {
        LawVerdict::TooNoisy if series.is_across_seeds => {
            "there are too few seeds to choose a growth law: add some with `--set seed=1..30 --precision 3%`."
        }
        LawVerdict::TooNoisy => {
            "the lengths are too uncertain to choose a growth law: simulate more games."
        }
        LawVerdict::Ambiguous => {
            "the data cannot choose a growth law, since an exponential fits as well as a power: sweep a wider range of sizes, or more seeds."
        }
        _ => {
            "no growth law comes within 15% of every size: try larger boards, or a narrower range of sizes."
        }
    }
}

pub fn sentence(growth: &Growth, series: &GrowthSeries) -> String {
    let mut fixed: Vec<Fixed> = Vec::new();
    for column in
        growth.by.iter().filter(|column| growth.by.len() == 1 || !column.is_null(series.row()))
    {
        fixed.push(Fixed { column: column.clone(), row: series.row(), within: Vec::new() });
    }
    let Some(best) = series.choice.best() else { return opening(&fixed, no_law(series)) };
    let subject = subject(series);
    let how = if grows(series, &best.law) {
        format!("grows {}:", manner(best.law.kind))
    } else {
        "is".into()
    };
    let about = if best.fits { "about" } else { "roughly" };
    let rivals: Vec<&str> = series.choice.rivals().into_iter().map(name).collect();
    let rivals = match rivals.len() {
        0 => String::new(),
        1 => format!("; {} fits as well", rivals[0]),
        _ => format!("; {} fit as well", listed(&rivals, "and")),
    };
    let text = format!(
        "{subject} {how} {about} {} rounds (within {} from {} to {}{rivals}).",
        formula(growth, &best.law),
        percent(best.worst_miss.max(1e-4)),
        setting(&growth.x, series.first_fitted()),
        value(&growth.x, series.point_rows[series.point_rows.len() - 1]),
    );
    opening(&fixed, &text)
}

/// The laws of several series by their ways of growing, without their constants.
pub fn overview(growth: &Growth, series: &[&GrowthSeries]) -> String {
    let shared: Option<LawKind> = shared_law(series);
    let mut groups: Vec<(&str, Vec<String>)> = Vec::new();
    for series in series {
        let how = series.choice.best().map_or("by no law that the data single out", |best| {
            if grows(series, &best.law) {
                manner(shared.unwrap_or(best.law.kind))
            } else {
                "hardly or not at all"
            }
        });
        let name = match &growth.by[..] {
            [only] => setting(only, series.row()),
            several => format!("“{}”", series_name(several, series.row())),
        };
        match groups.iter_mut().find(|(known, _)| *known == how) {
            Some((_, names)) => names.push(name),
            None => groups.push((how, vec![name])),
        }
    }
    let parts: Vec<String> =
        groups.iter().map(|(how, names)| format!("{how} for {}", listed(names, "and"))).collect();
    let mut text = format!("{} grows {}.", capitalized(subject(series[0])), parts.join("; "));
    if series.iter().any(|series| !series.choice.rivals().is_empty()) {
        text +=
            " Where another law fits as well, larger boards or more seeds would tell them apart.";
    }
    text
}

fn subject(series: &GrowthSeries) -> &'static str {
    if series.is_across_seeds { "the median expected length" } else { "the expected length" }
}

fn grows(series: &GrowthSeries, law: &GrowthLaw) -> bool {
    let (first, last) =
        (series.points[series.choice.skipped], series.points[series.points.len() - 1]);
    law.at(last.size) >= NOTABLE_GROWTH * law.at(first.size)
}

pub fn share(share: f64) -> String {
    if share < 0.001 { "under 0.1%".into() } else { percent(share) }
}

pub fn effects(effects: &[FactorEffect]) -> String {
    let mut parts: Vec<String> = Vec::new();
    for effect in effects.iter().take(MOST_EFFECTS) {
        let name =
            if effect.column.is_some() { effect.name() } else { "the board's layout".into() };
        let verb = if parts.is_empty() { " explains" } else { "" };
        parts.push(format!("{name}{verb} {}", share(effect.share)));
    }
    format!("Of the variance in length over this grid, {}.", listed(&parts, "and"))
}
