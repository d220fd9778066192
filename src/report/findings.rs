//! The findings: a few sentences, each computed from the rows.

use serde::Serialize;

use super::Report;
use crate::analysis::data::{Col, EXPERIMENT, Groups, Row};
use crate::analysis::labels::{noun, setting};
use crate::analysis::measure::{Measure, Spread};
use crate::analysis::study::Study;
use crate::base::error::Result;
use crate::base::words::{capitalized, chance, counted, significant};

const MOST_FACTORS: usize = 4;

#[derive(Serialize)]
pub struct Finding {
    text: String,
    details: Vec<String>,
}

pub fn all(report: &Report<'_>) -> Result<Vec<Finding>> {
    let study = report.study;
    let mean = Measure::new(study, "mean")?;
    let plain = |text: String| Finding { text, details: Vec::new() };
    let mut findings: Vec<Finding> = Vec::new();
    if study.is_comparison() {
        findings.push(Finding {
            text: "These experiments are not alike in everything:".into(),
            details: study.differences()?,
        });
    }
    let causes = study.causes();
    for (index, cause) in causes.iter().take(MOST_FACTORS).enumerate() {
        findings.extend(effects(study, &mean, cause)?.into_iter().map(|(_, text)| plain(text)));
        if let (0, Some(fits)) = (index, &report.fits) {
            let mut details = fits.sentences(6);
            findings.push(Finding { text: details.remove(0), details });
        }
    }
    let (usual, condition) = study.slice(&study.rows, &[]);
    if !study.is_comparison() {
        findings
            .extend(typical(study, &mean, &usual)?.map(|text| plain(opening(&condition, &text))));
        findings.extend(first_seat(study)?.map(plain));
    }
    let is_new = |note: &String| !findings.iter().any(|finding| finding.text.ends_with(note));
    let left_out = mean.left_out(&study.rows).filter(is_new);
    findings.extend(left_out.map(plain));
    findings.extend(report.check.verdict().map(plain));
    Ok(findings)
}

/// What the cause that makes the most difference does.
pub fn main_effect(study: &Study) -> Result<Vec<String>> {
    let mean = Measure::new(study, "mean")?;
    let mut greatest: (f64, Vec<String>) = (0.0, Vec::new());
    for cause in study.causes().iter().take(MOST_FACTORS) {
        let (ratios, texts): (Vec<f64>, Vec<String>) =
            effects(study, &mean, cause)?.into_iter().unzip();
        let ratio = ratios.into_iter().fold(0.0, f64::max);
        if ratio > greatest.0 {
            greatest = (ratio, texts);
        }
    }
    Ok(greatest.1)
}

fn opening(condition: &str, text: &str) -> String {
    if condition.is_empty() { capitalized(text) } else { format!("For {condition}, {text}") }
}

/// What one factor does, with the others at a usual value: in a comparison, for each folder. Each
/// sentence comes with the ratio of its greatest length to its least.
fn effects(study: &Study, mean: &Measure<'_>, factor: &Col) -> Result<Vec<(f64, String)>> {
    let experiment = study.data.column(EXPERIMENT)?;
    let sets = Groups::new(
        &study.rows,
        &Vec::from_iter((factor.name != EXPERIMENT).then(|| experiment.clone())),
    );
    let effect = |rows: &[Row]| {
        let (rows, condition) = study.slice(rows, std::slice::from_ref(factor));
        let groups = Groups::new(&rows, std::slice::from_ref(factor));
        let levels: Vec<(Row, Spread)> = groups
            .iter()
            .filter_map(|rows| {
                Some((*rows.iter().find(|row| mean.at(**row).is_finite())?, mean.spread(rows)?))
            })
            .collect();
        let by_median = |a: &&(Row, Spread), b: &&(Row, Spread)| a.1.median.total_cmp(&b.1.median);
        let (least, most) = (levels.iter().min_by(by_median)?, levels.iter().max_by(by_median)?);
        let (first, last) = (levels.first()?, levels.get(1..)?.last()?);
        let subject = if levels.iter().any(|(_, spread)| spread.varies()) {
            "the expected length (median across seeds)"
        } else {
            "the expected length"
        };
        let at = |(row, spread): &(Row, Spread)| {
            let mark = if mean.is_simulated(*row) { " (simulated)" } else { "" };
            format!("{} rounds{mark} with {}", significant(spread.median, 3), setting(factor, *row))
        };
        let is_near = |a: &(Row, Spread), b: &(Row, Spread)| {
            a.0 == b.0 || (a.1.varies() && (a.1.q25..=a.1.q75).contains(&b.1.median))
        };
        let text = match factor.is_numeric() {
            _ if most.1.median <= least.1.median * (1.0 + 1e-9) => {
                format!("{subject} does not depend on {}.", noun(&factor.name))
            }
            true if is_near(first, least)
                && is_near(last, most)
                && first.1.median < last.1.median =>
            {
                format!("{subject} grows from {} to {}.", at(first), at(last))
            }
            true if is_near(first, most)
                && is_near(last, least)
                && first.1.median > last.1.median =>
            {
                format!("{subject} falls from {} to {}.", at(first), at(last))
            }
            _ => format!("{subject} is least, {}, and greatest, {}.", at(least), at(most)),
        };
        let is_own = study.is_comparison() && factor.name != EXPERIMENT;
        let parts: Vec<String> = is_own
            .then(|| experiment.show(rows[0]))
            .into_iter()
            .chain(Some(condition).filter(|it| !it.is_empty()))
            .collect();
        let missing = mean.left_out(&rows).map_or(String::new(), |note| format!(" {note}"));
        Some((most.1.median / least.1.median, opening(&parts.join(" with "), &text) + &missing))
    };
    Ok(sets.iter().filter_map(effect).collect())
}

/// How much boards differ, or, if they do not, how much games do.
fn typical(study: &Study, mean: &Measure<'_>, rows: &[Row]) -> Result<Option<String>> {
    let Some(&row) = rows.first() else { return Ok(None) };
    let show = |x: f64| significant(x, 3);
    if let Some(spread) =
        mean.spread(rows).filter(|spread| spread.varies() && !mean.is_simulated(row))
    {
        let Spread { count, min, median, max, mean, .. } = spread;
        return Ok(Some(format!(
            "the expected length of {}{} runs from {} to {} rounds, with median {} and mean {}.",
            counted(count, "seed"),
            study.draws("").map_or(String::new(), |draws| format!(", {draws},")),
            show(min),
            show(max),
            show(median),
            show(mean),
        )));
    }
    let [median, q99] =
        ["median", "q99"].map(|name| Measure::new(study, name).map(|measure| measure.at(row)));
    let (median, q99, p_finish) = (median?, q99?, study.data.column("p_finish")?.at(row));
    let note = study
        .data
        .cells("note", &[row])?
        .pop()
        .and_then(|note| note.text().map(str::to_owned))
        .unwrap_or_default();
    Ok(if mean.at(row).is_finite() && q99.is_finite() {
        Some(format!(
            "a game lasts {} rounds on average. Half the games are over by round {}, and 99 in 100 by round {}.",
            significant(mean.at(row), 4),
            show(median),
            show(q99)
        ))
    } else if p_finish < 1.0 {
        Some(format!("the game ends with a chance of {}: {note}.", chance(p_finish)))
    } else {
        (!note.is_empty()).then(|| format!("there is no answer: {note}."))
    })
}

fn first_seat(study: &Study) -> Result<Option<String>> {
    let (players, p_first) = (study.data.column("players")?, study.data.column("p_first")?);
    let rows: Vec<Row> = study
        .rows
        .iter()
        .copied()
        .filter(|row| {
            players.at(*row) > 1.0 && study.has_status(*row, "ok") && p_first.at(*row).is_finite()
        })
        .collect();
    let (rows, condition) = study.slice(&rows, &[]);
    Ok(Spread::of(rows.iter().map(|row| p_first.at(*row)))
        .filter(|_| !players.varies_in(&rows))
        .map(|spread| {
            let across = if spread.varies() { " (median across seeds)" } else { "" };
            let text = format!(
                "the first seat wins {} of the games{across}; a fair share is {}.",
                chance(spread.median),
                chance(1.0 / players.at(rows[0]))
            );
            opening(&condition, &text)
        }))
}
