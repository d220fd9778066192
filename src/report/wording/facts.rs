//! Findings, as sentences.

use super::notes::draws;
use super::trends::{basis, length, outcome, outcome_name};
use super::values::{noun, opening, setting};
use crate::analysis::column::{Col, Row};
use crate::analysis::findings::{Fact, Finding};
use crate::analysis::groups::thinned;
use crate::analysis::measure::CellEstimate;
use crate::analysis::predictors::Predictor;
use crate::analysis::spread::Spread;
use crate::analysis::study::Study;
use crate::base::number::round_to_digits;
use crate::base::words::{chance, counted, grouped, listed, magnitude, significant};
use crate::model::threshold::Threshold;

const MOST_LISTED: usize = 10;

pub fn sentence(study: &Study, finding: &Finding) -> String {
    let text = match &finding.fact {
        Fact::Relative { case, baseline, ratios } => relative(case, *baseline, ratios),
        Fact::EnoughGames(games) => format!(
            "about {} games give the mean to within 1%, 19 times in 20, and {} to within 0.1%. Each \
             further digit takes a hundred times as many.",
            magnitude(round_to_digits(games.ceil(), 2)),
            magnitude(round_to_digits((100.0 * games).ceil(), 2)),
        ),
        Fact::Boards(spread) => boards(study, spread),
        Fact::Predictors(predictors) => best_predictors(predictors),
        Fact::Games { mean, median, q99 } => {
            let mut text =
                format!("a game lasts {} rounds on average{}.", length(mean, 4), basis(&[mean]));
            if q99.is_finite() {
                let [median, q99] = [median, q99].map(|rounds| significant(*rounds, 3));
                text += &format!(
                    " Half the games are over by round {median}, and 99 in 100 by round {q99}."
                );
            }
            text
        }
        Fact::NoMean { p_finish: Some(p), note } => {
            format!("the game ends with a chance of {}: {note}.", chance(*p))
        }
        Fact::NoMean { note, .. } if note.is_empty() => "there is no expected length.".into(),
        Fact::NoMean { note, .. } => format!("there is no expected length: {note}."),
        Fact::Outcomes(outcomes) => {
            let mut parts: Vec<String> = Vec::new();
            for (column, estimate) in outcomes.iter().take(MOST_LISTED) {
                let value = outcome(column, estimate);
                parts.push(format!("{} is {value}{}", outcome_name(column), basis(&[estimate])));
            }
            format!("{}.", parts.join("; "))
        }
        Fact::Minutes(minutes) => {
            format!("a game takes {} minutes on average{}.", length(minutes, 3), basis(&[minutes]))
        }
        Fact::Longest { rounds, games } => {
            format!(
                "the longest of {} simulated games took {}.",
                magnitude(*games),
                counted(rounds, "round")
            )
        }
        Fact::Over(chances) => over(chances),
        Fact::FirstSeat { chance: first, players } => {
            let fair = 1.0 / *players as f64;
            let is_unclear = first.interval.is_some_and(|(low, high)| (low..=high).contains(&fair));
            let doubt = if is_unclear && first.is_simulated {
                ", and too few games were simulated to tell the two apart"
            } else {
                ""
            };
            format!(
                "the first seat wins {} of the games{}; a fair share is {}{doubt}.",
                chance(first.spread.median),
                basis(&[first]),
                chance(fair)
            )
        }
    };
    opening(&finding.fixed, &text)
}

fn boards(study: &Study, spread: &Spread) -> String {
    let [min, q25, median, q75, max] =
        [spread.min, spread.q25, spread.median, spread.q75, spread.max]
            .map(|it| significant(it, 3));
    let seeds = format!("across {}{}", counted(spread.count, "seed"), draws(study, &[]));
    let range = if spread.max.is_finite() {
        format!("the expected length runs from {min} to {max} rounds {seeds}.")
    } else {
        format!("the expected length is at least {min} rounds {seeds}, and some games do not end.")
    };
    if spread.q75.is_finite() {
        format!("{range} Half of them lie between {q25} and {q75}, and the median is {median}.")
    } else if spread.median.is_finite() {
        format!("{range} The median is {median}.")
    } else {
        format!("{range} That is so on half of the boards or more.")
    }
}

fn relative(case: &Col, baseline: Option<Row>, ratios: &[(Row, CellEstimate)]) -> String {
    let mut parts: Vec<String> = Vec::new();
    for (row, ratio) in thinned(ratios, MOST_LISTED) {
        let mut part =
            format!("{} with {}", significant(ratio.spread.median, 3), setting(case, row));
        if let Some((low, high)) = ratio.interval.filter(|_| ratio.spread.varies()) {
            let doubt = if (low..=high).contains(&1.0) { ", so no clear change" } else { "" };
            part += &format!(" ({} to {}{doubt})", significant(low, 3), significant(high, 3));
        }
        parts.push(part);
    }
    let baseline = baseline.map_or("the baseline".into(), |row| setting(case, row));
    let mut text = format!(
        "against {baseline} on the same board, the expected length is multiplied by {}.",
        listed(&parts, "and")
    );
    if ratios.iter().any(|(_, ratio)| ratio.spread.varies()) {
        let has_intervals = ratios.iter().any(|(_, ratio)| ratio.interval.is_some());
        text += " These are medians across seeds";
        text += if has_intervals {
            ", with their 95% intervals."
        } else {
            ", of too few for intervals."
        };
    }
    text
}

fn best_predictors(predictors: &[Predictor]) -> String {
    let describe = |it: &Predictor| {
        format!("the {} ({:+.2})", noun(&it.column), it.correlation).replace("(-", "(−")
    };
    let leading: Vec<String> = predictors.iter().filter(|it| it.is_leading).map(describe).collect();
    let rest: Vec<String> = predictors[leading.len()..].iter().take(3).map(describe).collect();
    let (plural, verb) = if leading.len() == 1 { ("", "is") } else { ("s", "are, about equally,") };
    let mut text = format!(
        "the best predictor{plural} of a board's length, by rank correlation, {verb} {}.",
        listed(&leading, "and")
    );
    if !rest.is_empty() {
        text += &format!(" Next: {}.", listed(&rest, "and"));
    }
    text
}

fn over(chances: &[(Threshold, CellEstimate)]) -> String {
    let mut parts: Vec<String> = Vec::new();
    for (threshold, estimate) in chances.iter().take(MOST_LISTED) {
        parts.push(format!("{} for {threshold}", chance(estimate.spread.median)));
    }
    if chances.len() > MOST_LISTED {
        parts.push(format!("the table has {} more", grouped(chances.len() - MOST_LISTED)));
    }
    let estimates: Vec<&CellEstimate> = chances.iter().map(|(_, estimate)| estimate).collect();
    if let [(threshold, only)] = chances {
        let only = chance(only.spread.median);
        return format!(
            "the chance that a game lasts more than {threshold} is {only}{}.",
            basis(&estimates)
        );
    }
    format!("the chance that a game runs over is {}{}.", listed(&parts, "and"), basis(&estimates))
}
