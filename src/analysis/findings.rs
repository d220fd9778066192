//! What the rows show, as values. The report words them.

use super::column::{Col, Row};
use super::groups::{Groups, select};
use super::measure::{CellEstimate, Measure};
use super::predictors::{self, Predictor};
use super::slice::{Fixed, RowSlice};
use super::spread::{Spread, Z_95, are_equal};
use super::study::Study;
use super::trend::Trend;
use crate::base::error::Result;
use crate::model::params::PLAYERS;
use crate::model::threshold::Threshold;
use crate::store::columns::{ColumnId, MEAN_MINUTES, Origin, RELATIVE, Stat, Status};

/// So many factors get a finding of their own.
const MOST_FACTORS: usize = 8;
const MOST_OUTCOMES: usize = 3;

pub struct Finding {
    /// The factors that are held at one value for it.
    pub fixed: Vec<Fixed>,
    pub fact: Fact,
}

pub enum Fact {
    /// Each case's length over that of the baseline, on the same boards.
    Relative {
        case: Col,
        baseline: Option<Row>,
        ratios: Vec<(Row, CellEstimate)>,
    },
    /// How many games give the mean to within 1%, 19 times in 20.
    EnoughGames(f64),
    /// How the expected length differs between seeds.
    Boards(Spread),
    Predictors(Vec<Predictor>),
    /// How the length differs between games on one board.
    Games {
        mean: CellEstimate,
        median: f64,
        q99: f64,
    },
    /// `note` has the cause.
    NoMean {
        p_finish: Option<f64>,
        note: String,
    },
    /// A game file's own figures.
    Outcomes(Vec<(Col, CellEstimate)>),
    Minutes(CellEstimate),
    Longest {
        rounds: u64,
        games: f64,
    },
    /// The chance to run over each threshold.
    Over(Vec<(Threshold, CellEstimate)>),
    FirstSeat {
        chance: CellEstimate,
        players: u64,
    },
}

/// The games that `max_rounds` stopped, although they would have ended.
pub struct Stopped {
    pub jobs: usize,
    pub games: f64,
    /// All the games of those jobs.
    pub of: f64,
}

impl Stopped {
    pub fn of(study: &Study, rows: &[Row]) -> Result<Option<Self>> {
        let rows: Vec<Row> = study.distinct_jobs(&select(rows, |row| study.is_cut_short(row)))?;
        Ok((!rows.is_empty()).then(|| Self {
            jobs: rows.len(),
            games: rows.iter().map(|row| study.unfinished_games(*row) as f64).sum(),
            of: rows.iter().map(|row| study.games.number(*row)).sum(),
        }))
    }
}

/// What each factor does, the greatest effect first. In a comparison the folders come first, and
/// each has its own trends.
pub fn trends(mean: &Measure<'_>, rows: &[Row]) -> Vec<Trend> {
    let (study, experiment) = (mean.study, &mean.study.data.experiment);
    let sets = Groups::by(rows, experiment);
    let mut lists: Vec<Vec<Trend>> = Vec::new();
    for factor in study.causes().iter().take(MOST_FACTORS) {
        if study.is_experiment(factor) || !study.is_comparison() {
            lists.push(Trend::each_of(mean, rows, factor));
            continue;
        }
        for rows in sets.iter() {
            let mut trends: Vec<Trend> = Trend::each_of(mean, rows, factor);
            for trend in &mut trends {
                trend
                    .fixed
                    .insert(0, Fixed { column: experiment.clone(), row: rows[0], within: vec![] });
            }
            lists.push(trends);
        }
    }
    lists.retain(|trends| !trends.is_empty());
    lists.sort_by(|a, b| b[0].ratio().total_cmp(&a[0].ratio()));
    lists.sort_by_key(|trends| !study.is_experiment(&trends[0].factor));
    lists.concat()
}

/// The game's own figures that are worth following over the grid. Of two ends, one tells the other.
pub fn main_outcomes(study: &Study) -> Result<Vec<Col>> {
    let mut outcomes: Vec<Col> = study.outcomes()?;
    let ends: Vec<Col> = outcomes.iter().filter(|it| it.is_end_chance()).cloned().collect();
    if let [first, second] = &ends[..] {
        let sum = |row: Row| first.number(row) + second.number(row);
        if study.rows.iter().all(|row| sum(*row).is_nan() || are_equal(sum(*row), 1.0)) {
            outcomes.retain(|outcome| outcome.id != second.id);
        }
    }
    outcomes.truncate(MOST_OUTCOMES);
    Ok(outcomes)
}

/// What each factor clearly does to the game's own figures.
pub fn outcome_trends(study: &Study, rows: &[Row]) -> Result<Vec<Trend>> {
    let mut all: Vec<Trend> = Vec::new();
    for outcome in main_outcomes(study)? {
        all.extend(trends(&Measure::new(study, &outcome)?, rows));
    }
    all.retain(Trend::is_clear);
    Ok(all)
}

/// The facts of one experiment, the most telling first.
pub fn facts(mean: &Measure<'_>, rows: &[Row]) -> Result<Vec<Finding>> {
    let study = mean.study;
    let mut findings: Vec<Finding> = Vec::new();
    if study.is_comparison() {
        return Ok(findings);
    }
    if let Some(finding) = relative(study, rows)? {
        findings.push(finding);
    }
    let usual = RowSlice::usual(study, rows, &[]);
    for fact in of_cell(mean, &usual.rows)? {
        // These facts do not depend on how many games were played.
        let mut fixed: Vec<Fixed> = usual.fixed.clone();
        fixed.retain(|it| it.column.id != study.games.id);
        findings.push(Finding { fixed, fact });
    }
    if let Some(finding) = first_seat(study, rows)? {
        findings.push(finding);
    }
    Ok(findings)
}

fn of_cell(mean: &Measure<'_>, rows: &[Row]) -> Result<Vec<Fact>> {
    let (study, data, row) = (mean.study, &mean.study.data, rows[0]);
    let measure = |id: ColumnId| Measure::new(study, &data.column(&id)?);
    let mut facts: Vec<Fact> = Vec::new();
    let mut boards_differ = false;
    if let Some(estimate) = mean.estimate(rows).filter(|it| it.spread.min.is_finite()) {
        boards_differ = estimate.spread.varies()
            && (!estimate.is_simulated || study.depends_on_seed(&[row])?[0]);
        if boards_differ {
            facts.push(Fact::Boards(estimate.spread));
            let predictors: Vec<Predictor> = predictors::of(mean, rows)?;
            if !predictors.is_empty() {
                facts.push(Fact::Predictors(predictors));
            }
        } else {
            let variation = measure(ColumnId::Stat(Stat::Sd))?.at(row) / estimate.spread.median;
            if study.games.is_among(&study.factors) && variation > 0.0 {
                facts.push(Fact::EnoughGames((Z_95 * variation / 0.01).powi(2)));
            }
            let median = measure(ColumnId::Stat(Stat::Median))?.at(row);
            let q99 = measure(ColumnId::Stat(Stat::Q99))?.at(row);
            facts.push(Fact::Games { mean: estimate, median, q99 });
        }
    } else {
        let p_finish = Some(data.stat(Stat::PFinish)?.number(row)).filter(|chance| *chance < 1.0);
        let note = data.read(&ColumnId::Note.name(), &[row])?[0].text().unwrap_or("").to_owned();
        facts.push(Fact::NoMean { p_finish, note });
    }
    let mut outcomes: Vec<(Col, CellEstimate)> = Vec::new();
    for column in study.outcomes()? {
        if let Some(estimate) = Measure::new(study, &column)?.estimate(rows) {
            outcomes.push((column, estimate));
        }
    }
    if !outcomes.is_empty() {
        facts.push(Fact::Outcomes(outcomes));
    }
    let longest = data.stat(Stat::SimMax)?;
    let played: Vec<Row> = study.distinct_jobs(&select(rows, |row| study.is_simulated(row)))?;
    let is_one_sample = !boards_differ && !study.games.is_among(&study.factors);
    if is_one_sample && !played.is_empty() && played.iter().all(|row| !longest.is_null(*row)) {
        let rounds = played.iter().map(|row| longest.number(*row) as u64).max().unwrap_or(0);
        let games = played.iter().map(|row| study.games.number(*row)).sum();
        facts.push(Fact::Longest { rounds, games });
    }
    let minutes = ColumnId::Named(MEAN_MINUTES.into());
    if data.ids().contains(&minutes)
        && let Some(minutes) =
            measure(minutes)?.estimate(rows).filter(|it| it.spread.median.is_finite())
    {
        facts.push(Fact::Minutes(minutes));
    }
    let mut chances: Vec<(Threshold, CellEstimate)> = Vec::new();
    for id in data.ids() {
        if let ColumnId::Over(threshold, Origin::Exact) = id
            && let Some(chance) = measure(id)?.estimate(rows)
        {
            chances.push((threshold, chance));
        }
    }
    if !chances.is_empty() {
        facts.push(Fact::Over(chances));
    }
    Ok(facts)
}

/// The column of each row's length over its baseline's, and the factor of the cases.
pub fn relative_columns(study: &Study) -> Result<Option<(Col, Col)>> {
    let has_baseline = !study.is_comparison() && study.data.sets[0].shape.relative_to.is_some();
    match study.factors.iter().find(|factor| factor.id == ColumnId::Case) {
        Some(case) if has_baseline => {
            Ok(Some((study.data.column(&ColumnId::Named(RELATIVE.into()))?, case.clone())))
        }
        _ => Ok(None),
    }
}

fn relative(study: &Study, rows: &[Row]) -> Result<Option<Finding>> {
    let Some((column, case)) = relative_columns(study)? else { return Ok(None) };
    let measure = Measure::new(study, &column)?;
    let slice = RowSlice::usual(study, rows, std::slice::from_ref(&case));
    let (mut baseline, mut ratios): (Option<Row>, Vec<(Row, CellEstimate)>) = (None, Vec::new());
    for rows in Groups::by(&slice.rows, &case).iter() {
        let Some(ratio) = measure.estimate(rows) else { continue };
        if case.datum(rows[0]).text() == study.data.sets[0].shape.relative_to.as_deref() {
            baseline = Some(rows[0]);
        } else {
            ratios.push((rows[0], ratio));
        }
    }
    ratios.sort_by(|a, b| a.1.spread.median.total_cmp(&b.1.spread.median));
    let fact = (!ratios.is_empty()).then_some(Fact::Relative { case, baseline, ratios });
    Ok(fact.map(|fact| Finding { fixed: slice.fixed, fact }))
}

fn first_seat(study: &Study, rows: &[Row]) -> Result<Option<Finding>> {
    let players = study.data.param(PLAYERS.name)?;
    if !rows.iter().any(|row| players.number(*row) > 1.0) {
        return Ok(None);
    }
    let p_first = Measure::new(study, &study.data.stat(Stat::PFirst)?)?;
    let has_chance = |row: Row| {
        players.number(row) > 1.0 && study.status(row) == Status::Ok && p_first.at(row).is_finite()
    };
    let RowSlice { rows, fixed } = RowSlice::usual_among(study, rows, &[], &has_chance);
    let Some(chance) = p_first.estimate(&rows).filter(|_| !players.varies_in(&rows)) else {
        return Ok(None);
    };
    let players = players.number(rows[0]) as u64;
    Ok(Some(Finding { fixed, fact: Fact::FirstSeat { chance, players } }))
}
