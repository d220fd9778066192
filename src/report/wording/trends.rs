//! What a factor does, as a sentence.

use super::notes::unbounded_cause;
use super::values::{noun, opening, setting, settings};
use crate::analysis::column::{Col, Row};
use crate::analysis::contrast::Generality;
use crate::analysis::measure::CellEstimate;
use crate::analysis::study::Study;
use crate::analysis::trend::{Trend, TrendEnd, TrendShape};
use crate::base::words::{chance, grouped, listed, significant};
use crate::model::params::UNTIL;
use crate::model::simulation::Until;
use crate::store::columns::{ColumnId, Stat};

const MAX_NAMED: usize = 3;

/// From this ratio on, "times as long" reads better than a percentage.
const TIMES_FROM: f64 = 1.5;

/// A value without its unit. A simulated one has its 95% margin.
fn amount(column: &Col, estimate: &CellEstimate, digits: usize) -> String {
    let median = estimate.spread.median;
    match estimate.interval {
        _ if column.is_end_chance() => chance(median),
        Some((low, high)) if estimate.spread.count == 1 => {
            format!("{} ± {}", significant(median, digits), significant((high - low) / 2.0, 1))
        }
        _ => significant(median, digits),
    }
}

/// `with 2 players`.
fn with(factors: &[Col], row: Row) -> String {
    match factors {
        [only] if only.id.name() == UNTIL.name => match only.datum(row).text().map(str::parse) {
            Some(Ok(Until::All)) => "when play goes on to the last player".into(),
            _ => "when the first to finish ends it".into(),
        },
        _ => format!("with {}", settings(factors, row)),
    }
}

fn named(factor: &Col, rows: &[Row]) -> String {
    let mut names: Vec<String> =
        rows.iter().take(MAX_NAMED).map(|row| setting(factor, *row)).collect();
    if rows.len() > MAX_NAMED {
        names.push(format!("{} more", grouped(rows.len() - MAX_NAMED)));
    }
    listed(&names, "or")
}

/// Opens a claim that holds only for the seeds that were swept.
pub fn scope(generality: Generality) -> String {
    match generality {
        Generality::General => String::new(),
        Generality::TheseSeeds(1) => "with this one seed, ".into(),
        Generality::TheseSeeds(count) => format!("with these {} seeds, ", grouped(count)),
    }
}

fn factor_names(trend: &Trend) -> String {
    listed(&trend.factors.iter().map(|it| it.id.short_name()).collect::<Vec<String>>(), "and")
}

/// One sentence for all the factors whose effect is unclear.
pub fn unclear(trends: &[&Trend]) -> Option<String> {
    let mut names: Vec<String> = Vec::new();
    for name in trends.iter().map(|trend| factor_names(trend)) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    (!names.is_empty())
        .then(|| format!("The data show no clear effect of {}.", listed(&names, "or")))
}

/// For any trend but an unclear one.
pub fn sentence(study: &Study, trend: &Trend) -> String {
    let Trend { measured, factors, low, high, .. } = trend;
    let is_length = measured.id == ColumnId::Stat(Stat::Mean);
    let [least, most] = [low, high].map(|end| end.estimate.spread.median);
    let digits = (3..7)
        .find(|digits| significant(least, *digits) != significant(most, *digits))
        .unwrap_or(3);
    let unit = if is_length { " rounds" } else { "" };
    let at = |end: &TrendEnd| {
        format!("{}{unit} {}", amount(measured, &end.estimate, digits), with(factors, end.row))
    };
    let extreme = |end: &TrendEnd| match end.ties[..] {
        [] => at(end),
        _ => format!("{} or {}", at(end), named(trend.factor(), &end.ties)),
    };
    let is_median = low.estimate.spread.varies() || high.estimate.spread.varies();
    let subject =
        format!("the {}{}", if is_median && is_length { "median " } else { "" }, noun(measured));
    let claim = match trend.shape {
        TrendShape::Flat | TrendShape::Unclear => {
            format!("the {} does not depend on {}", noun(measured), factor_names(trend))
        }
        TrendShape::Grows => format!("{subject} grows from {} to {}", at(low), at(high)),
        TrendShape::Falls => format!("{subject} falls from {} to {}", at(high), at(low)),
        TrendShape::Differs if trend.is_exact && trend.levels > 2 => {
            format!("{subject} is least, {}, and greatest, {}", extreme(low), extreme(high))
        }
        TrendShape::Differs if is_length => format!(
            "a game takes {} {} {} {}: {} rounds against {}",
            how_much_longer(trend.ratio()),
            with(factors, high.row),
            if trend.ratio() < TIMES_FROM { "than" } else { "as" },
            with(factors, low.row),
            amount(measured, &high.estimate, digits),
            amount(measured, &low.estimate, digits),
        ),
        TrendShape::Differs => format!("{subject} is {}, against {}", at(high), at(low)),
    };
    let mut basis: Vec<&str> = Vec::new();
    if trend.is_clear() {
        basis.extend(
            (is_median && !claim.starts_with("the median")).then_some("medians across seeds"),
        );
        basis.extend(
            (low.estimate.is_simulated || high.estimate.is_simulated).then_some("simulated"),
        );
    }
    let basis = if basis.is_empty() { String::new() } else { format!(" ({})", basis.join(", ")) };
    let mut sentence =
        opening(&trend.fixed, &format!("{}{claim}{basis}.", scope(trend.generality)));
    if factors.len() > 1 && trend.is_clear() {
        sentence += &format!(" The grid does not separate {}.", factor_names(trend));
    }
    if !trend.unbounded.is_empty() {
        let (values, cause) =
            (named(trend.factor(), &trend.unbounded), unbounded_cause(study, &study.rows));
        sentence += &format!(" That leaves aside {values}, where {cause}.");
    }
    sentence
}

fn how_much_longer(ratio: f64) -> String {
    if ratio < TIMES_FROM {
        format!("{}% longer", significant(100.0 * (ratio - 1.0), 2))
    } else {
        format!("{} times as long", significant(ratio, 2))
    }
}
