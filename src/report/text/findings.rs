//! Formats the findings other than laws and trends as sentences.

use super::trends::scope_prefix;
use super::values::{format_setting, noun, with_condition};
use crate::analysis::column::{Col, Row};
use crate::analysis::contrast::Generality;
use crate::analysis::descriptive::approx_eq;
use crate::analysis::findings::{CaseRatio, Finding, FindingKind};
use crate::analysis::groups::subsample;
use crate::analysis::predictors::Predictor;
use crate::analysis::seats::FirstSeatAdvantage;
use crate::base::text::{
    format_integer, format_magnitude, format_probability, format_significant, join_list, pluralize,
    round_to_digits,
};

const MAX_CASES: usize = 10;
const MAX_PREDICTORS: usize = 3;

pub fn describe_finding(finding: &Finding) -> String {
    let text = match &finding.kind {
        FindingKind::Relative { case, baseline, ratios } => {
            describe_case_ratios(case, *baseline, ratios)
        }
        FindingKind::GamesNeeded(games) => format!(
            "about {} games give the mean to within 1%, 19 times in 20. Each further digit takes a \
             hundred times as many.",
            format_magnitude(round_to_digits(games.ceil(), 2)),
        ),
        FindingKind::SeedsDiffer { stats, is_simulated } => format!(
            "the expected length depends on the seed: across {}, it runs from {} to {} rounds{}.",
            pluralize(stats.count, "seed"),
            format_significant(stats.min, 3),
            format_significant(stats.max, 3),
            if *is_simulated { " (simulated)" } else { "" },
        ),
        FindingKind::Predictors(predictors) => describe_correlations(predictors),
        FindingKind::NoMean { p_finish: Some(p), note } => {
            format!("the game ends with a probability of {}: {note}.", format_probability(*p))
        }
        FindingKind::NoMean { note, .. } if note.is_empty() => {
            "there is no expected length.".into()
        }
        FindingKind::NoMean { note, .. } => format!("there is no expected length: {note}."),
        FindingKind::FirstSeat(seat) => describe_first_seat(seat),
    };
    with_condition(&finding.fixed, &text)
}

fn describe_first_seat(seat: &FirstSeatAdvantage) -> String {
    let prefix = match seat.seeds {
        Some(seeds) if seat.is_sample => format!("in a sample of {}, ", pluralize(seeds, "seed")),
        seeds => scope_prefix(seeds.map_or(Generality::General, Generality::TheseSeeds)),
    };
    format!(
        "{}the first seat wins {} of the games{}; a fair share is {}.",
        prefix,
        format_probability(seat.p_win),
        if seat.is_simulated { " (simulated)" } else { "" },
        format_probability(seat.p_fair)
    )
}

fn describe_case_ratios(case: &Col, baseline: Row, ratios: &[CaseRatio]) -> String {
    let (clear, unclear): (Vec<&CaseRatio>, Vec<&CaseRatio>) =
        ratios.iter().partition(|it| it.generality.is_some());
    let mut parts: Vec<String> = Vec::new();
    for CaseRatio { row, ratio, .. } in subsample(&clear, MAX_CASES) {
        let digits =
            (3..7).find(|digits| round_to_digits(ratio.stats.median, *digits) != 1.0).unwrap_or(3);
        let mut part = format!(
            "{} with {}",
            format_significant(ratio.stats.median, digits),
            format_setting(case, *row)
        );
        if let Some((low, high)) = ratio.interval.filter(|_| ratio.stats.varies()) {
            part += &format!(
                " ({} to {})",
                format_significant(low, digits),
                format_significant(high, digits)
            );
        }
        parts.push(part);
    }
    let mut clauses: Vec<String> = Vec::new();
    if !parts.is_empty() {
        let narrowest =
            clear.iter().filter_map(|it| it.generality).find(|it| *it != Generality::General);
        let scope = scope_prefix(narrowest.unwrap_or(Generality::General));
        clauses.push(format!(
            "{scope}the expected length is multiplied by {}",
            join_list(&parts, "and")
        ));
    }
    let is_same =
        |it: &&CaseRatio| !it.ratio.stats.varies() && approx_eq(it.ratio.stats.median, 1.0);
    let (same, unclear): (Vec<&CaseRatio>, Vec<&CaseRatio>) =
        unclear.into_iter().partition(is_same);
    for (cases, claim) in [
        (same, "every row has the same length with"),
        (unclear, "the data show no clear effect of"),
    ] {
        let mut names: Vec<String> =
            cases.iter().take(MAX_CASES).map(|it| format_setting(case, it.row)).collect();
        names.extend(
            (cases.len() > MAX_CASES)
                .then(|| format!("{} more", format_integer(cases.len() - MAX_CASES))),
        );
        clauses.extend((!names.is_empty()).then(|| format!("{claim} {}", join_list(&names, "or"))));
    }
    let basis = match clear.iter().find(|it| it.ratio.stats.varies()).map(|it| it.ratio.interval) {
        Some(Some(_)) => " The factors are medians across seeds, with their 95% intervals.",
        Some(None) => " The factors are medians across seeds.",
        None => "",
    };
    format!("against {}, {}.{basis}", format_setting(case, baseline), clauses.join("; "))
}

fn describe_correlations(predictors: &[Predictor]) -> String {
    let describe = |it: &Predictor| {
        format!("the {} ({:+.2})", noun(&it.column), it.correlation).replace("(-", "(−")
    };
    let parts: Vec<String> = predictors.iter().take(MAX_PREDICTORS).map(describe).collect();
    format!(
        "from seed to seed, the expected length has a rank correlation with {}.",
        join_list(&parts, "and")
    )
}
