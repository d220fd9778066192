//! Assembles the text of a report, dividing the findings into the main answer and the details.

use super::text::values::{format_setting, format_settings};
use super::text::{findings, laws, notes, trends};
use crate::analysis::column::{Col, Row};
use crate::analysis::differences::Difference;
use crate::analysis::findings::FindingKind;
use crate::analysis::overview::Analysis;
use crate::analysis::study::Study;
use crate::analysis::trend::{Trend, TrendShape};
use crate::base::error::Result;
use crate::base::text::truncate_text;
use crate::games;
use crate::model::params::{PLAYERS, SEED};
use crate::param::catalog::GAME;
use crate::param::settings::Settings;
use crate::param::spec::Role;
use crate::param::value::Value;

/// The maximum number of paragraphs in the answer, unless the laws alone need more.
const ANSWER_PARAGRAPHS: usize = 3;

const MAX_GAMES: usize = 12;

pub struct Summary {
    pub title: String,
    /// The game's title and the settings that all rows share.
    pub game: String,
    /// The paragraphs that answer the experiment's question. If nothing varies, the table does.
    pub answer: Vec<String>,
    /// The other findings.
    pub details: Vec<String>,
    /// Warnings that qualify the answer.
    pub caveats: Vec<String>,
    /// A sentence on whether the simulation agrees with the exact answer.
    pub agreement: Option<String>,
}

impl Summary {
    pub fn new(analysis: &Analysis<'_>) -> Result<Self> {
        let study = analysis.study;
        let names: Vec<String> = study.data.sets.iter().map(|set| set.name()).collect();
        let custom_title = &study.presentation.title;
        let title =
            if custom_title.is_empty() { names.join(" against ") } else { custom_title.clone() };
        let (answer, details) = sentences(analysis);
        let mut caveats: Vec<String> = notes::describe_unfinished(study);
        // An unfinished sweep seems to differ by the values that it has not reached.
        if study.is_comparison() && !study.is_partial() {
            let mut differences: Vec<&Difference> = analysis.differences.iter().collect();
            differences.retain(|it| {
                it.column.spec.as_ref().is_none_or(|spec| spec.role != Role::Simulation)
            });
            caveats.extend(notes::differences(study, &differences));
        }
        caveats.extend(notes::describe_gaps(analysis.missing).filter(|_| study.rows.len() > 1));
        caveats.extend(analysis.censored.as_ref().map(notes::stopped));
        caveats.extend(notes::untested_law_notes(analysis)?);
        caveats.extend(notes::precision_advice(analysis));
        let agreement = notes::describe_agreement(&analysis.agreement);
        Ok(Self {
            title: truncate_text(&title, 300),
            game: describe_game(analysis)?,
            answer,
            details,
            caveats,
            agreement,
        })
    }

    /// Returns the caveats, plus the verdict on the simulation if it disagrees with the exact
    /// answer.
    pub fn caveats_with_disagreement(&self, analysis: &Analysis<'_>) -> Vec<String> {
        let disagreement = self.agreement.iter().filter(|_| analysis.agreement.is_suspect());
        self.caveats.iter().chain(disagreement).cloned().collect()
    }
}

fn describe_game(analysis: &Analysis<'_>) -> Result<String> {
    let (study, game_settings) = (analysis.study, &analysis.games);
    let title = |settings: &Settings| truncate_text(games::from_settings(settings).title(), 100);
    let (row, first) = &game_settings[0];
    if game_settings.iter().all(|(_, settings)| title(settings) == title(first)) {
        let fixed = fixed_settings(analysis, *row, first)?;
        return Ok(if fixed.is_empty() {
            title(first)
        } else {
            format!("{}, with {fixed}", title(first))
        });
    }
    let name = |(row, settings): &(Row, Settings)| {
        let folder = study
            .is_comparison()
            .then(|| format!(" in {}", format_setting(&study.data.experiment, *row)));
        title(settings) + &folder.unwrap_or_default()
    };
    // Use semicolons, because a title may contain commas.
    Ok(game_settings.iter().take(MAX_GAMES).map(name).collect::<Vec<String>>().join("; "))
}

/// Describes the settings that all rows share: the players, a game file's parameters, any other
/// non-default rule, and the seed if it determines the board.
fn fixed_settings(analysis: &Analysis<'_>, row: Row, first: &Settings) -> Result<String> {
    let (study, catalog): (&Study, _) = (analysis.study, first.catalog());
    let is_file = matches!(first.value(GAME), Value::Attachment(_));
    let non_default: Vec<&str> = first.non_default().map(|(spec, _)| spec.name.as_str()).collect();
    let has_fixed_board = first
        .iter()
        .any(|(spec, value)| spec.role == Role::Layout && matches!(value, Value::Attachment(_)));
    let mut columns: Vec<Col> = Vec::new();
    for (spec, value) in first.iter().filter(|(spec, _)| spec.name != GAME) {
        let is_implied = has_fixed_board
            && (spec.role == Role::Layout || spec.extent.is_some())
            && !matches!(value, Value::Attachment(_));
        let is_rule = !matches!(spec.role, Role::Simulation | Role::Budget) && !is_implied;
        let is_game_specific =
            is_file && !value.is_null() && !catalog.owners(catalog.id(&spec.name)).is_empty();
        let is_reported = if SEED.matches(spec) {
            analysis.is_random
        } else {
            is_rule && non_default.contains(&spec.name.as_str())
        };
        if is_reported || is_game_specific || PLAYERS.matches(spec) {
            columns.push(study.data.param(&spec.name)?);
        }
    }
    columns.retain(|column| !column.varies_in(&study.rows));
    columns.sort_by_key(|column| column.id.name() != PLAYERS.name);
    Ok(format_settings(&columns, row))
}

/// Returns the paragraphs of the answer, and those of the other findings.
fn sentences(analysis: &Analysis<'_>) -> (Vec<String>, Vec<String>) {
    let study = analysis.study;
    // The answer is a prefix of `leading`. Everything in `rest` goes into the details.
    let (mut leading, mut rest): (Vec<String>, Vec<String>) = (Vec::new(), Vec::new());
    // The factors whose effect on the mean is already described by a law or by the case ratios.
    let mut covered: Vec<Col> = Vec::new();
    for group in analysis.laws.groups() {
        let primary = group.preferred();
        let trend_along_x = analysis.trends.iter().find(|trend| trend.factor().id == primary.x.id);
        let (answer, details) = laws::paragraphs(&group, trend_along_x.map(|trend| trend.low.row));
        leading.extend(answer);
        rest.extend(details);
        if analysis.trends.first().is_some_and(|it| it.measured.id == primary.y.id)
            && !primary.primary_fits().is_empty()
        {
            covered.extend([std::slice::from_ref(&primary.x), &primary.across].concat());
        }
    }
    let length = ANSWER_PARAGRAPHS.max(leading.len());
    let mut others: Vec<String> = Vec::new();
    for finding in &analysis.findings {
        if let FindingKind::Relative { case, .. } = &finding.kind {
            covered.push(case.clone());
            leading.push(findings::describe_finding(finding));
        } else {
            others.push(findings::describe_finding(finding));
        }
    }
    let trends = analysis.trends.iter().filter(|trend| !trend.factor().is_among(&covered));
    let (unclear, conclusive): (Vec<&Trend>, Vec<&Trend>) =
        trends.partition(|it| it.shape == TrendShape::NotSignificant);
    let mut effects: Vec<String> =
        conclusive.into_iter().map(|trend| trends::describe_trend(study, trend)).collect();
    // A game-specific outcome, such as a win probability, may matter more than the length.
    let mut outcomes =
        analysis.outcome_trends.iter().map(|trend| trends::describe_trend(study, trend));
    if let Some(first) = outcomes.next() {
        effects.insert(effects.len().min(1), first);
    }
    leading.extend(effects.into_iter().chain(trends::describe_unclear(&unclear)).chain(outcomes));
    // Findings about a single cell are part of the answer only if there is nothing else.
    if leading.is_empty() { &mut leading } else { &mut rest }.extend(others);
    let mut details: Vec<String> = leading.split_off(length.min(leading.len()));
    details.extend(rest);
    (leading, details)
}
