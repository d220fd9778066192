//! Formats a factor's effect on a result as a sentence.

use super::notes::unbounded_cause;
use super::values::{format_setting, format_settings, noun, with_condition};
use crate::analysis::column::{Col, Row};
use crate::analysis::contrast::Generality;
use crate::analysis::measure::CellEstimate;
use crate::analysis::study::Study;
use crate::analysis::trend::{Trend, TrendEndpoint, TrendShape};
use crate::base::text::{format_integer, format_probability, format_significant, join_list};
use crate::columns::{ColumnId, Stat};
use crate::model::params::UNTIL;
use crate::model::simulation::Until;

const MAX_NAMED: usize = 3;

/// From this ratio on, "times as long" reads better than a percentage.
const MIN_RATIO_AS_MULTIPLE: f64 = 1.5;

/// Formats an estimate without its unit, adding the 95% margin if it is from a single simulation.
fn format_estimate(column: &Col, estimate: &CellEstimate, digits: usize) -> String {
    let median = estimate.stats.median;
    match estimate.interval {
        _ if column.is_end_probability() => format_probability(median),
        Some((low, high)) if estimate.stats.count == 1 => {
            format!(
                "{} ± {}",
                format_significant(median, digits),
                format_significant((high - low) / 2.0, 1)
            )
        }
        _ => format_significant(median, digits),
    }
}

/// Formats a clause such as `with 2 players`.
fn with_clause(factors: &[Col], row: Row) -> String {
    match factors {
        [only] if only.id.name() == UNTIL.name => match only.datum(row).as_text().map(str::parse) {
            Some(Ok(Until::All)) => "when play goes on to the last player".into(),
            _ => "when the first to finish ends it".into(),
        },
        _ => format!("with {}", format_settings(factors, row)),
    }
}

fn list_levels(factor: &Col, rows: &[Row]) -> String {
    let mut names: Vec<String> =
        rows.iter().take(MAX_NAMED).map(|row| format_setting(factor, *row)).collect();
    if rows.len() > MAX_NAMED {
        names.push(format!("{} more", format_integer(rows.len() - MAX_NAMED)));
    }
    join_list(&names, "or")
}

/// Returns the prefix that limits a claim to the swept seeds, or nothing for a general claim.
pub fn scope_prefix(generality: Generality) -> String {
    match generality {
        Generality::General => String::new(),
        Generality::TheseSeeds(1) => "with this one seed, ".into(),
        Generality::TheseSeeds(count) => format!("with these {} seeds, ", format_integer(count)),
    }
}

fn factor_names(trend: &Trend) -> String {
    join_list(&trend.factors.iter().map(|it| it.id.short_name()).collect::<Vec<String>>(), "and")
}

/// Returns one sentence that lists all the factors without a significant effect.
pub fn describe_unclear(trends: &[&Trend]) -> Option<String> {
    let mut names: Vec<String> = Vec::new();
    for name in trends.iter().map(|trend| factor_names(trend)) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    (!names.is_empty())
        .then(|| format!("The data show no clear effect of {}.", join_list(&names, "or")))
}

/// Describes a trend. For `TrendShape::NotSignificant`, use [`describe_unclear`] instead.
pub fn describe_trend(study: &Study, trend: &Trend) -> String {
    let Trend { measured, factors, low, high, .. } = trend;
    let is_length = measured.id == ColumnId::Stat(Stat::Mean);
    let [low_median, high_median] = [low, high].map(|end| end.estimate.stats.median);
    let digits = (3..7)
        .find(|digits| {
            format_significant(low_median, *digits) != format_significant(high_median, *digits)
        })
        .unwrap_or(3);
    let unit = if is_length { " rounds" } else { "" };
    let describe_end = |end: &TrendEndpoint| {
        format!(
            "{}{unit} {}",
            format_estimate(measured, &end.estimate, digits),
            with_clause(factors, end.row)
        )
    };
    let describe_with_ties = |end: &TrendEndpoint| match end.ties[..] {
        [] => describe_end(end),
        _ => format!("{} or {}", describe_end(end), list_levels(trend.factor(), &end.ties)),
    };
    let is_median = low.estimate.stats.varies() || high.estimate.stats.varies();
    let subject =
        format!("the {}{}", if is_median && is_length { "median " } else { "" }, noun(measured));
    let claim = match trend.shape {
        TrendShape::Flat | TrendShape::NotSignificant => {
            format!("the {} does not depend on {}", noun(measured), factor_names(trend))
        }
        TrendShape::Increasing => {
            format!("{subject} grows from {} to {}", describe_end(low), describe_end(high))
        }
        TrendShape::Decreasing => {
            format!("{subject} falls from {} to {}", describe_end(high), describe_end(low))
        }
        TrendShape::Differs if trend.is_exact && trend.levels > 2 => {
            format!(
                "{subject} is least, {}, and greatest, {}",
                describe_with_ties(low),
                describe_with_ties(high)
            )
        }
        TrendShape::Differs if is_length => format!(
            "a game takes {} {} {} {}: {} rounds against {}",
            format_length_ratio(trend.ratio()),
            with_clause(factors, high.row),
            if trend.ratio() < MIN_RATIO_AS_MULTIPLE { "than" } else { "as" },
            with_clause(factors, low.row),
            format_estimate(measured, &high.estimate, digits),
            format_estimate(measured, &low.estimate, digits),
        ),
        TrendShape::Differs => {
            format!("{subject} is {}, against {}", describe_end(high), describe_end(low))
        }
    };
    let mut basis: Vec<&str> = Vec::new();
    if trend.is_significant() {
        basis.extend(
            (is_median && !claim.starts_with("the median")).then_some("medians across seeds"),
        );
        basis.extend(
            (low.estimate.is_simulated || high.estimate.is_simulated).then_some("simulated"),
        );
    }
    let basis = if basis.is_empty() { String::new() } else { format!(" ({})", basis.join(", ")) };
    let mut sentence =
        with_condition(&trend.fixed, &format!("{}{claim}{basis}.", scope_prefix(trend.generality)));
    if factors.len() > 1 && trend.is_significant() {
        sentence += &format!(" The grid does not separate {}.", factor_names(trend));
    }
    if !trend.unbounded.is_empty() {
        let (values, cause) =
            (list_levels(trend.factor(), &trend.unbounded), unbounded_cause(study, &study.rows));
        sentence += &format!(" That leaves aside {values}, where {cause}.");
    }
    sentence
}

fn format_length_ratio(ratio: f64) -> String {
    if ratio < MIN_RATIO_AS_MULTIPLE {
        format!("{}% longer", format_significant(100.0 * (ratio - 1.0), 2))
    } else {
        format!("{} times as long", format_significant(ratio, 2))
    }
}
