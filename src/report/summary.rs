//! The findings in words, sorted into the answer and the rest.

use super::wording::values::{setting, settings};
use super::wording::{facts, laws, notes, trends};
use crate::analysis::answer::Analysis;
use crate::analysis::column::{Col, Row};
use crate::analysis::differences::Difference;
use crate::analysis::findings::Fact;
use crate::analysis::study::Study;
use crate::analysis::trend::{Trend, TrendShape};
use crate::base::error::Result;
use crate::base::words::shorten;
use crate::games;
use crate::model::params::{PLAYERS, SEED};
use crate::param::catalog::GAME;
use crate::param::settings::Settings;
use crate::param::spec::Role;
use crate::param::value::Value;

/// The answer has no more paragraphs than this, unless there are more laws.
const ANSWER_PARAGRAPHS: usize = 3;

const MAX_GAMES: usize = 12;

pub struct Summary {
    pub title: String,
    /// What was played, with the settings that are the same throughout.
    pub game: String,
    /// The few sentences that answer the experiment's question. Where nothing varies, the table does.
    pub answer: Vec<String>,
    /// The other findings.
    pub more: Vec<String>,
    /// What a reader of the answer must also know.
    pub caveats: Vec<String>,
    /// Whether the simulation agrees with the exact answer.
    pub verdict: Option<String>,
}

impl Summary {
    pub fn of(analysis: &Analysis<'_>) -> Result<Self> {
        let study = analysis.study;
        let names: Vec<String> = study.data.sets.iter().map(|set| set.name()).collect();
        let own = &study.presentation.title;
        let title = if own.is_empty() { names.join(" against ") } else { own.clone() };
        let (answer, more) = sentences(analysis);
        let mut caveats: Vec<String> = Vec::new();
        if study.is_comparison() {
            let mut differences: Vec<&Difference> = analysis.differences.iter().collect();
            differences.retain(|it| {
                it.column.spec.as_ref().is_none_or(|spec| spec.role != Role::Simulation)
            });
            caveats = notes::differences(study, &differences);
        }
        caveats.extend(notes::gaps(analysis.gaps).filter(|_| study.rows.len() > 1));
        caveats.extend(analysis.stopped.as_ref().map(notes::stopped));
        caveats.extend(notes::untested(analysis)?);
        caveats.extend(notes::advice(analysis));
        let verdict = notes::verdict(&analysis.agreement);
        Ok(Self {
            title: shorten(&title, 300),
            game: game(analysis)?,
            answer,
            more,
            caveats,
            verdict,
        })
    }
}

fn game(analysis: &Analysis<'_>) -> Result<String> {
    let (study, played) = (analysis.study, &analysis.games);
    let title = |settings: &Settings| shorten(games::of(settings).title(), 100);
    let (row, first) = &played[0];
    if played.iter().all(|(_, settings)| title(settings) == title(first)) {
        let fixed = fixed_settings(analysis, *row, first)?;
        return Ok(if fixed.is_empty() {
            title(first)
        } else {
            format!("{}, with {fixed}", title(first))
        });
    }
    let name = |(row, settings): &(Row, Settings)| {
        let folder =
            study.is_comparison().then(|| format!(" in {}", setting(&study.data.experiment, *row)));
        title(settings) + &folder.unwrap_or_default()
    };
    // A title may have commas of its own.
    Ok(played.iter().take(MAX_GAMES).map(name).collect::<Vec<String>>().join("; "))
}

/// Of the settings that no row changes: the players, a game file's parameters, and any other rule
/// that is not at its default. The seed counts if it draws the board.
fn fixed_settings(analysis: &Analysis<'_>, row: Row, first: &Settings) -> Result<String> {
    let (study, catalog): (&Study, _) = (analysis.study, first.catalog());
    let is_file = matches!(first.value(GAME), Value::Attachment(_));
    let unusual: Vec<&str> = first.unusual().map(|(spec, _)| spec.name.as_str()).collect();
    let has_fixed_board = first
        .iter()
        .any(|(spec, value)| spec.role == Role::Layout && matches!(value, Value::Attachment(_)));
    let mut columns: Vec<Col> = Vec::new();
    for (spec, value) in first.iter().filter(|(spec, _)| spec.name != GAME) {
        let is_implied = has_fixed_board
            && (spec.role == Role::Layout || spec.extent.is_some())
            && !matches!(value, Value::Attachment(_));
        let is_rule = !matches!(spec.role, Role::Simulation | Role::Budget) && !is_implied;
        let is_own =
            is_file && !value.is_null() && !catalog.owners(catalog.id(&spec.name)).is_empty();
        let is_told = if SEED.names(spec) {
            analysis.is_random
        } else {
            is_rule && unusual.contains(&spec.name.as_str())
        };
        if is_told || is_own || PLAYERS.names(spec) {
            columns.push(study.data.param(&spec.name)?);
        }
    }
    columns.retain(|column| !column.varies_in(&study.rows));
    columns.sort_by_key(|column| column.id.name() != PLAYERS.name);
    Ok(settings(&columns, row))
}

/// The answer, and the other findings.
fn sentences(analysis: &Analysis<'_>) -> (Vec<String>, Vec<String>) {
    let study = analysis.study;
    // `leading` competes for the answer in its order, and `rest` never does.
    let (mut leading, mut rest): (Vec<String>, Vec<String>) = (Vec::new(), Vec::new());
    // The factors whose effect on the expected length a law or the cases' factors already give.
    let mut covered: Vec<Col> = Vec::new();
    for group in analysis.laws.groups() {
        let leader = group.leader();
        let along = analysis.trends.iter().find(|trend| trend.factor().id == leader.x.id);
        let (answer, more) = laws::paragraphs(&group, along.map(|trend| trend.low.row));
        leading.extend(answer);
        rest.extend(more);
        if analysis.trends.first().is_some_and(|it| it.measured.id == leader.y.id)
            && !leader.mains().is_empty()
        {
            covered.extend([std::slice::from_ref(&leader.x), &leader.across].concat());
        }
    }
    let length = ANSWER_PARAGRAPHS.max(leading.len());
    let mut others: Vec<String> = Vec::new();
    for finding in &analysis.findings {
        if let Fact::Relative { case, .. } = &finding.fact {
            covered.push(case.clone());
            leading.push(facts::sentence(finding));
        } else {
            others.push(facts::sentence(finding));
        }
    }
    let trends = analysis.trends.iter().filter(|trend| !trend.factor().is_among(&covered));
    let (unclear, told): (Vec<&Trend>, Vec<&Trend>) =
        trends.partition(|it| it.shape == TrendShape::Unclear);
    let mut effects: Vec<String> =
        told.into_iter().map(|trend| trends::sentence(study, trend)).collect();
    // A game's own column, such as the chance to win, may matter more than its length.
    let mut outcomes = analysis.outcome_trends.iter().map(|trend| trends::sentence(study, trend));
    if let Some(first) = outcomes.next() {
        effects.insert(effects.len().min(1), first);
    }
    leading.extend(effects.into_iter().chain(trends::unclear(&unclear)).chain(outcomes));
    // Where something was swept, the facts of one cell are not the answer.
    if leading.is_empty() { &mut leading } else { &mut rest }.extend(others);
    let mut more: Vec<String> = leading.split_off(length.min(leading.len()));
    more.extend(rest);
    (leading, more)
}
