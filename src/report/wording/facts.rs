//! The findings other than laws and trends, as sentences.

use super::trends::scope;
use super::values::{noun, opening, setting};
use crate::analysis::column::{Col, Row};
use crate::analysis::contrast::Generality;
use crate::analysis::findings::{CaseRatio, Fact, Finding};
use crate::analysis::groups::thinned;
use crate::analysis::predictors::Predictor;
use crate::analysis::seats::FirstSeat;
use crate::analysis::spread::are_equal;
use crate::base::number::round_to_digits;
use crate::base::words::{chance, counted, grouped, listed, magnitude, significant};

const MAX_CASES: usize = 10;
const MAX_PREDICTORS: usize = 3;

pub fn sentence(finding: &Finding) -> String {
    let text = match &finding.fact {
        Fact::Relative { case, baseline, ratios } => relative(case, *baseline, ratios),
        Fact::EnoughGames(games) => format!(
            "about {} games give the mean to within 1%, 19 times in 20. Each further digit takes a \
             hundred times as many.",
            magnitude(round_to_digits(games.ceil(), 2)),
        ),
        Fact::SeedsDiffer { spread, is_simulated } => format!(
            "the expected length depends on the seed: across {}, it runs from {} to {} rounds{}.",
            counted(spread.count, "seed"),
            significant(spread.min, 3),
            significant(spread.max, 3),
            if *is_simulated { " (simulated)" } else { "" },
        ),
        Fact::Predictors(predictors) => correlations(predictors),
        Fact::NoMean { p_finish: Some(p), note } => {
            format!("the game ends with a chance of {}: {note}.", chance(*p))
        }
        Fact::NoMean { note, .. } if note.is_empty() => "there is no expected length.".into(),
        Fact::NoMean { note, .. } => format!("there is no expected length: {note}."),
        Fact::FirstSeat(seat) => first_seat(seat),
    };
    opening(&finding.fixed, &text)
}

fn first_seat(seat: &FirstSeat) -> String {
    let opening = match seat.seeds {
        Some(seeds) if seat.is_sample => format!("in a sample of {}, ", counted(seeds, "seed")),
        seeds => scope(seeds.map_or(Generality::General, Generality::TheseSeeds)),
    };
    format!(
        "{}the first seat wins {} of the games{}; a fair share is {}.",
        opening,
        chance(seat.chance),
        if seat.is_simulated { " (simulated)" } else { "" },
        chance(seat.fair_share)
    )
}

fn relative(case: &Col, baseline: Row, ratios: &[CaseRatio]) -> String {
    let (clear, unclear): (Vec<&CaseRatio>, Vec<&CaseRatio>) =
        ratios.iter().partition(|it| it.generality.is_some());
    let mut parts: Vec<String> = Vec::new();
    for CaseRatio { row, ratio, .. } in thinned(&clear, MAX_CASES) {
        let digits =
            (3..7).find(|digits| round_to_digits(ratio.spread.median, *digits) != 1.0).unwrap_or(3);
        let mut part =
            format!("{} with {}", significant(ratio.spread.median, digits), setting(case, *row));
        if let Some((low, high)) = ratio.interval.filter(|_| ratio.spread.varies()) {
            part += &format!(" ({} to {})", significant(low, digits), significant(high, digits));
        }
        parts.push(part);
    }
    let mut clauses: Vec<String> = Vec::new();
    if !parts.is_empty() {
        let narrowest =
            clear.iter().filter_map(|it| it.generality).find(|it| *it != Generality::General);
        let scope = scope(narrowest.unwrap_or(Generality::General));
        clauses
            .push(format!("{scope}the expected length is multiplied by {}", listed(&parts, "and")));
    }
    let is_same =
        |it: &&CaseRatio| !it.ratio.spread.varies() && are_equal(it.ratio.spread.median, 1.0);
    let (same, unclear): (Vec<&CaseRatio>, Vec<&CaseRatio>) =
        unclear.into_iter().partition(is_same);
    for (cases, claim) in [
        (same, "every row has the same length with"),
        (unclear, "the data show no clear effect of"),
    ] {
        let mut names: Vec<String> =
            cases.iter().take(MAX_CASES).map(|it| setting(case, it.row)).collect();
        names.extend(
            (cases.len() > MAX_CASES).then(|| format!("{} more", grouped(cases.len() - MAX_CASES))),
        );
        clauses.extend((!names.is_empty()).then(|| format!("{claim} {}", listed(&names, "or"))));
    }
    let basis = match clear.iter().find(|it| it.ratio.spread.varies()).map(|it| it.ratio.interval) {
        Some(Some(_)) => " The factors are medians across seeds, with their 95% intervals.",
        Some(None) => " The factors are medians across seeds.",
        None => "",
    };
    format!("against {}, {}.{basis}", setting(case, baseline), clauses.join("; "))
}

fn correlations(predictors: &[Predictor]) -> String {
    let describe = |it: &Predictor| {
        format!("the {} ({:+.2})", noun(&it.column), it.correlation).replace("(-", "(−")
    };
    let parts: Vec<String> = predictors.iter().take(MAX_PREDICTORS).map(describe).collect();
    format!(
        "from seed to seed, the expected length has a rank correlation with {}.",
        listed(&parts, "and")
    )
}
