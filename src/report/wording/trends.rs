//! What one factor does, as a sentence.

use super::values::{noun, opening, setting};
use crate::analysis::column::{Col, Row};
use crate::analysis::measure::CellEstimate;
use crate::analysis::trend::{Trend, TrendEnd, TrendShape};
use crate::base::words::{chance, grouped, listed, significant};
use crate::model::params::UNTIL;
use crate::model::simulation::Until;

const MOST_NAMED: usize = 3;

/// A length without its unit. A simulated one has its 95% margin.
pub fn length(estimate: &CellEstimate, digits: usize) -> String {
    let median = significant(estimate.spread.median, digits);
    match estimate.interval {
        Some((low, high)) if estimate.spread.count == 1 => {
            format!("{median} ± {}", significant((high - low) / 2.0, 1))
        }
        _ => median,
    }
}

/// What kind of figure this is, in brackets, unless it is simply exact.
pub fn basis(estimates: &[&CellEstimate]) -> &'static str {
    let varies = estimates.iter().any(|estimate| estimate.spread.varies());
    match (varies, estimates.iter().any(|estimate| estimate.is_simulated)) {
        (true, true) => " (median across seeds, simulated)",
        (true, false) => " (median across seeds)",
        (false, true) => " (simulated)",
        (false, false) => "",
    }
}

/// `with 2 players`.
fn with(factor: &Col, row: Row) -> String {
    let until = factor.datum(row).text().filter(|_| factor.id.name() == UNTIL.name).map(str::parse);
    match until {
        Some(Ok(Until::All)) => "when play goes on to the last player".into(),
        Some(Ok(Until::First)) => "when the first to finish ends it".into(),
        _ => format!("with {}", setting(factor, row)),
    }
}

fn named(factor: &Col, rows: &[Row], last_word: &str) -> String {
    let mut names: Vec<String> =
        rows.iter().take(MOST_NAMED).map(|row| setting(factor, *row)).collect();
    if rows.len() > MOST_NAMED {
        names.push(format!("{} more", grouped(rows.len() - MOST_NAMED)));
    }
    listed(&names, last_word)
}

pub fn sentence(trend: &Trend) -> String {
    let Trend { factor, short, long, .. } = trend;
    let ends = [short.estimate.spread.median, long.estimate.spread.median];
    let digits =
        (3..7).find(|digits| significant(ends[0], *digits) != significant(ends[1], *digits));
    let digits = digits.unwrap_or(3);
    let at = |end: &TrendEnd| {
        let mark = if end.estimate.is_simulated { " (simulated)" } else { "" };
        format!("{} rounds{mark} {}", length(&end.estimate, digits), with(factor, end.row))
    };
    let extreme = |end: &TrendEnd| match end.ties[..] {
        [] => at(end),
        _ if end.has_exact_ties => format!("{} or {}", at(end), named(factor, &end.ties, "or")),
        _ => format!(
            "{} (the data cannot tell that from {})",
            at(end),
            named(factor, &end.ties, "or")
        ),
    };
    let varies = short.estimate.spread.varies() || long.estimate.spread.varies();
    let subject = if varies { "the median expected length" } else { "the expected length" };
    let text = match trend.shape {
        TrendShape::Flat => format!("{subject} does not depend on the {}.", noun(factor)),
        TrendShape::Unclear => format!(
            "the data show no clear effect of the {}: {subject} is between {} and {} rounds.",
            noun(factor),
            significant(ends[0], 3),
            significant(ends[1], 3)
        ),
        TrendShape::Grows => format!("{subject} grows from {} to {}.", at(short), at(long)),
        TrendShape::Falls => format!("{subject} falls from {} to {}.", at(long), at(short)),
        TrendShape::Extremes if trend.levels == 2 => format!(
            "a game takes {} {} {} {}: {} rounds against {}{}.",
            how_much_longer(trend.ratio()),
            with(factor, long.row),
            if trend.ratio() < TIMES_FROM { "than" } else { "as" },
            with(factor, short.row),
            length(&long.estimate, digits),
            length(&short.estimate, digits),
            basis(&[&short.estimate, &long.estimate]),
        ),
        TrendShape::Extremes => {
            format!("{subject} is least, {}, and greatest, {}.", extreme(short), extreme(long))
        }
    };
    let mut sentence = opening(&trend.fixed, &text);
    if !trend.unbounded.is_empty() {
        let values = named(factor, &trend.unbounded, "or");
        sentence += &format!(" That leaves aside {values}, where some games do not end.");
    }
    sentence
}

/// For a clear trend in one of a game's own figures.
pub fn outcome_sentence(trend: &Trend) -> String {
    let Trend { measured, factor, short, long, .. } = trend;
    let at =
        |end: &TrendEnd| format!("{} {}", outcome(measured, &end.estimate), with(factor, end.row));
    let change = match trend.shape {
        TrendShape::Grows => format!("grows from {} to {}", at(short), at(long)),
        TrendShape::Falls => format!("falls from {} to {}", at(long), at(short)),
        _ => format!("ranges from {} to {}", at(short), at(long)),
    };
    let basis = basis(&[&short.estimate, &long.estimate]);
    opening(&trend.fixed, &format!("{} {change}{basis}.", outcome_name(measured)))
}

pub fn outcome_name(column: &Col) -> String {
    format!("the {}", noun(column))
}

/// The value of one of a game's own figures.
pub fn outcome(column: &Col, estimate: &CellEstimate) -> String {
    let value = estimate.spread.median;
    if column.is_end_chance() { chance(value) } else { significant(value, 4) }
}

/// From this ratio on, "times as long" reads better than a percentage.
const TIMES_FROM: f64 = 1.5;

fn how_much_longer(ratio: f64) -> String {
    if ratio < TIMES_FROM {
        format!("{}% longer", significant(100.0 * (ratio - 1.0), 2))
    } else {
        format!("{} times as long", significant(ratio, 2))
    }
}
