//! The findings in words, sorted into the answer and the rest.

use super::wording::values::setting;
use super::wording::{facts, growth, notes, trends};
use crate::analysis::answer::Analysis;
use crate::analysis::differences::Difference;
use crate::analysis::findings::Fact;
use crate::analysis::groups::thinned;
use crate::analysis::growth::{Growth, GrowthSeries};
use crate::analysis::slice::RowSlice;
use crate::analysis::study::Study;
use crate::base::words::{capitalized, counted, shorten};
use crate::param::spec::Role;

pub const ANSWER_SENTENCES: usize = 3;

/// So many series have their growth law told.
const MOST_LAWS: usize = 6;

pub struct Summary {
    pub title: String,
    /// What was played.
    pub game: String,
    /// The few sentences that answer the experiment's question.
    pub answer: Vec<String>,
    /// The other findings.
    pub more: Vec<String>,
    /// What a reader of the answer must also know.
    pub caveats: Vec<String>,
    /// Whether the simulation agrees with the exact answer.
    pub verdict: Option<String>,
}

impl Summary {
    pub fn of(analysis: &Analysis<'_>) -> Self {
        let study = analysis.study;
        let names: Vec<String> = study.data.sets.iter().map(|set| set.name()).collect();
        let title =
            if study.title.is_empty() { names.join(" against ") } else { study.title.clone() };
        let (answer, more) = sentences(analysis);
        let mut caveats: Vec<String> = Vec::new();
        if study.is_comparison() {
            let mut differences: Vec<&Difference> = analysis.differences.iter().collect();
            differences.retain(|it| {
                it.column.spec.as_ref().is_none_or(|spec| spec.role != Role::Simulation)
            });
            caveats = notes::differences(study, &differences);
        }
        if let Some(gaps) = notes::gaps(analysis.gaps).filter(|_| study.rows.len() > 1) {
            caveats.push(gaps);
        }
        if let Some(stopped) = &analysis.stopped {
            caveats.push(notes::stopped(stopped));
        }
        let verdict = notes::verdict(&analysis.check);
        Self { title: shorten(&title, 300), game: game(analysis), answer, more, caveats, verdict }
    }
}

fn game(analysis: &Analysis<'_>) -> String {
    let (study, games) = (analysis.study, &analysis.games);
    let is_one_game = games.iter().all(|(_, title)| *title == games[0].1);
    let mut parts: Vec<String> = Vec::new();
    for (row, title) in games.iter().take(if is_one_game { 1 } else { 12 }) {
        let title = shorten(title, 100);
        if is_one_game || !study.is_comparison() {
            parts.push(title);
        } else {
            parts.push(format!("{title} in {}", setting(&study.data.experiment, *row)));
        }
    }
    // A title may have commas of its own.
    parts.join("; ")
}

/// The answer, and the other findings.
fn sentences(analysis: &Analysis<'_>) -> (Vec<String>, Vec<String>) {
    let study = analysis.study;
    // `leading` competes for the answer in its order, and `rest` never does.
    let (mut leading, mut rest): (Vec<String>, Vec<String>) = (Vec::new(), Vec::new());
    if analysis.has_many_factors() {
        leading.push(growth::effects(&analysis.effects));
    }
    let (paired, facts): (Vec<_>, Vec<_>) =
        analysis.findings.iter().partition(|finding| matches!(finding.fact, Fact::Relative { .. }));
    leading.extend(paired.iter().map(|finding| facts::sentence(study, finding)));
    let (of_folders, of_factors): (Vec<_>, Vec<_>) =
        analysis.trends.iter().partition(|trend| study.is_experiment(&trend.factor));
    leading.extend(of_folders.into_iter().map(trends::sentence));

    let mut length = ANSWER_SENTENCES;
    let mut has_law = false;
    if let Some(laws) = &analysis.growth {
        let told: Vec<&GrowthSeries> = told_series(study, laws);
        has_law = told.iter().any(|series| series.choice.best().is_some());
        let each = told.iter().map(|series| growth::sentence(laws, series));
        if has_law && analysis.has_many_factors() {
            rest.extend(each);
        } else if has_law && told.len() > ANSWER_SENTENCES {
            leading.push(growth::overview(laws, &told));
            rest.extend(each);
        } else if has_law {
            leading.extend(each);
            length = length.max(leading.len());
        }
        if has_law && told.len() < laws.series.len() {
            rest.push(format!(
                "laws.parquet has the laws of {}.",
                counted(laws.series.len() - told.len(), "more line")
            ));
        }
    }
    for trend in of_factors {
        let is_told = trend.factor.is_size() && has_law && !analysis.has_many_factors();
        if is_told { &mut rest } else { &mut leading }.push(trends::sentence(trend));
        if let Some(laws) = analysis.growth.as_ref().filter(|_| trend.factor.is_size() && !has_law)
        {
            let why = capitalized(growth::no_law(&laws.series[0]));
            let list = if analysis.has_many_factors() { &mut rest } else { &mut leading };
            if !list.contains(&why) {
                list.push(why);
            }
        }
    }
    // A game's own figure, such as the chance to win, may matter more than its length.
    let mut outcomes = analysis.outcome_trends.iter().map(trends::outcome_sentence);
    if let Some(first) = outcomes.next() {
        leading.insert(leading.len().min(1), first);
    }
    leading.extend(outcomes);
    // Where something was swept, the facts of one cell are not the answer.
    let facts = facts.into_iter().map(|finding| facts::sentence(study, finding));
    if leading.is_empty() { &mut leading } else { &mut rest }.extend(facts);
    if !analysis.has_many_factors() && analysis.effects.len() > 1 {
        rest.push(growth::effects(&analysis.effects));
    }
    let mut more: Vec<String> = leading.split_off(length.min(leading.len()));
    more.extend(rest);
    (leading, more)
}

/// All the series if they are few, and else those at the usual values of all factors but one.
fn told_series<'a>(study: &Study, growth: &'a Growth) -> Vec<&'a GrowthSeries> {
    let mut series: Vec<&GrowthSeries> = growth.series.iter().collect();
    if series.len() > MOST_LAWS && growth.by.len() > 1 {
        let usual =
            RowSlice::usual(study, &study.cell_rows, &[growth.x.clone(), growth.by[0].clone()]);
        series.retain(|it| {
            usual
                .fixed
                .iter()
                .all(|fixed| fixed.column.key(fixed.row) == fixed.column.key(it.row()))
        });
    }
    thinned(&series, MOST_LAWS)
}
