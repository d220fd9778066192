//! Detects a study's findings: trends, differences between cases or seeds, predictors and
//! first-seat advantage. The report turns them into sentences. Each kind is tested at the
//! family-wise level [`ALPHA`], with a Bonferroni correction.

use super::column::{Col, Row};
use super::contrast::{Contrast, Generality};
use super::descriptive::{SummaryStats, approx_eq, mean, variance};
use super::distributions::{ALPHA, Z_95, f_p_value};
use super::groups::{Groups, filter_rows};
use super::measure::{CellEstimate, Measure};
use super::predictors::{self, Predictor};
use super::seats::FirstSeatAdvantage;
use super::slice::{FixedFactor, RowSlice};
use super::study::Study;
use super::trend::Trend;
use crate::base::error::Result;
use crate::columns::{ColumnId, Stat};

/// The maximum number of factors that are tested for a trend.
const MAX_FACTORS: usize = 8;
const MAX_OUTCOMES: usize = 3;

pub struct Finding {
    /// The factors that are held fixed for this finding.
    pub fixed: Vec<FixedFactor>,
    pub kind: FindingKind,
}

pub enum FindingKind {
    /// The ratio of each case's length to the baseline's, paired by seed.
    Relative {
        case: Col,
        baseline: Row,
        ratios: Vec<CaseRatio>,
    },
    /// The sample size that estimates the mean to ±1% at 95% confidence: (1.96 σ / 0.01 μ)².
    GamesNeeded(f64),
    /// The expected length differs between seeds. `stats` covers the finite lengths.
    SeedsDiffer {
        stats: SummaryStats,
        is_simulated: bool,
    },
    Predictors(Vec<Predictor>),
    /// No row has a finite expected length. `note` gives the cause for the first row.
    NoMean {
        p_finish: Option<f64>,
        note: String,
    },
    FirstSeat(FirstSeatAdvantage),
}

pub struct CaseRatio {
    /// A row of the case.
    pub row: Row,
    pub ratio: CellEstimate,
    /// `None` if the difference from the baseline is not significant.
    pub generality: Option<Generality>,
}

/// The games that `max_rounds` stopped, although they would have ended.
pub struct CensoredGames {
    pub jobs: usize,
    pub games: f64,
    /// The number of games that the censored jobs played in all.
    pub total_games: f64,
}

impl CensoredGames {
    pub fn of(study: &Study, rows: &[Row]) -> Result<Option<Self>> {
        let rows: Vec<Row> =
            study.distinct_jobs(&filter_rows(rows, |row| study.is_censored(row)))?;
        Ok((!rows.is_empty()).then(|| Self {
            jobs: rows.len(),
            games: rows.iter().map(|row| study.unfinished_games(*row) as f64).sum(),
            total_games: rows.iter().map(|row| study.games.number(*row)).sum(),
        }))
    }
}

/// The effect of each factor on the expected length, largest first.
pub fn trends(study: &Study, rows: &[Row]) -> Result<Vec<Trend>> {
    trends_of(&Measure::mean(study)?, rows, ALPHA)
}

/// In a comparison, the trend across folders comes first, and other trends are tested per folder.
fn trends_of(measure: &Measure<'_>, rows: &[Row], alpha: f64) -> Result<Vec<Trend>> {
    let (study, experiment) = (measure.study, &measure.study.data.experiment);
    let rows: &[Row] = &study.in_complete_cells(rows);
    if rows.is_empty() {
        return Ok(Vec::new());
    }
    let (sets, model_factors) = (Groups::by(rows, experiment), study.model_factors());
    let alpha = alpha / (model_factors.len().min(MAX_FACTORS) * sets.len()) as f64;
    let mut lists: Vec<Vec<Trend>> = Vec::new();
    for factor in model_factors.iter().take(MAX_FACTORS) {
        if study.is_experiment(factor) || !study.is_comparison() {
            lists.push(Trend::for_factor(measure, rows, factor, alpha)?);
            continue;
        }
        for rows in sets.iter() {
            let mut trends: Vec<Trend> = Trend::for_factor(measure, rows, factor, alpha)?;
            for trend in &mut trends {
                trend.fixed.insert(
                    0,
                    FixedFactor { column: experiment.clone(), row: rows[0], within: vec![] },
                );
            }
            lists.push(trends);
        }
    }
    lists.retain(|trends| !trends.is_empty());
    lists.sort_by(|a, b| b[0].ratio().total_cmp(&a[0].ratio()));
    lists.sort_by_key(|trends| !study.is_experiment(trends[0].factor()));
    Ok(lists.concat())
}

/// The outcome columns of a game file to test for trends. If there are two ends whose probabilities
/// sum to 1, the second is redundant and is dropped.
pub fn main_outcomes(study: &Study) -> Result<Vec<Col>> {
    let mut outcomes: Vec<Col> = study.outcomes()?;
    let ends: Vec<Col> = outcomes.iter().filter(|it| it.is_end_probability()).cloned().collect();
    if let [first, second] = &ends[..] {
        let (first, second) = (Measure::new(study, first)?, Measure::new(study, second)?);
        let sum = |row: Row| first.at(row) + second.at(row);
        if study.rows.iter().all(|row| sum(*row).is_nan() || approx_eq(sum(*row), 1.0)) {
            outcomes.retain(|outcome| outcome.id != second.column.id);
        }
    }
    outcomes.truncate(MAX_OUTCOMES);
    Ok(outcomes)
}

/// The significant effects of each factor on a game file's outcome columns.
pub fn outcome_trends(study: &Study, rows: &[Row]) -> Result<Vec<Trend>> {
    let (outcomes, mut all) = (main_outcomes(study)?, Vec::new());
    for outcome in &outcomes {
        all.extend(trends_of(&Measure::new(study, outcome)?, rows, ALPHA / outcomes.len() as f64)?);
    }
    all.retain(Trend::is_significant);
    Ok(all)
}

/// The findings of one experiment other than trends, most informative first.
pub fn general_findings(study: &Study, rows: &[Row]) -> Result<Vec<Finding>> {
    let (mean, mut findings) = (Measure::mean(study)?, Vec::new());
    let rows: &[Row] = &study.in_complete_cells(rows);
    if study.is_comparison() || rows.is_empty() {
        return Ok(findings);
    }
    if !rows.iter().any(|row| mean.at(*row).is_finite()) {
        // Infeasible cells are complete from the start, and say nothing about the others.
        if study.is_partial() {
            return Ok(findings);
        }
        let p_finish = Some(study.data.stat(Stat::PFinish)?.number(rows[0]))
            .filter(|p| *p < 1.0 && rows.len() == 1);
        let note = study.data.read(&ColumnId::Note.name(), &rows[..1])?[0]
            .as_text()
            .unwrap_or("")
            .to_owned();
        return Ok(vec![Finding {
            fixed: Vec::new(),
            kind: FindingKind::NoMean { p_finish, note },
        }]);
    }
    findings.extend(relative_finding(&mean, rows)?);
    let RowSlice { rows: baseline_rows, mut fixed } = RowSlice::typical(study, rows, &[]);
    // These findings do not depend on how many games were played.
    fixed.retain(|it| it.column.id != study.games.id);
    findings.extend(
        cell_findings(&mean, &baseline_rows)?
            .into_iter()
            .map(|kind| Finding { fixed: fixed.clone(), kind }),
    );
    let first_seat = FirstSeatAdvantage::of(study, rows)?;
    findings.extend(
        first_seat.map(|(fixed, seat)| Finding { fixed, kind: FindingKind::FirstSeat(seat) }),
    );
    Ok(findings)
}

fn cell_findings(mean: &Measure<'_>, rows: &[Row]) -> Result<Vec<FindingKind>> {
    let (study, mut kinds) = (mean.study, Vec::new());
    let finite: Vec<Row> = filter_rows(rows, |row| mean.at(row).is_finite());
    let Some(CellEstimate { stats, is_simulated, .. }) = mean.estimate(&finite) else {
        return Ok(kinds);
    };
    if !study.depends_on_seed(&rows[..1])?[0] {
        let relative_sd =
            Measure::new(study, &study.data.stat(Stat::Sd)?)?.at(finite[0]) / stats.median;
        if study.games.is_among(&study.factors) && relative_sd > 0.0 {
            kinds.push(FindingKind::GamesNeeded((Z_95 * relative_sd / 0.01).powi(2)));
        }
        return Ok(kinds);
    }
    // If another factor is swept, the table already shows the quartiles of each cell.
    if study.model_factors().is_empty() && stats.varies() && differ_beyond_noise(mean, &finite) {
        kinds.push(FindingKind::SeedsDiffer { stats, is_simulated });
    }
    let predictors: Vec<Predictor> = predictors::significant(mean, rows)?;
    if !predictors.is_empty() {
        kinds.push(FindingKind::Predictors(predictors));
    }
    Ok(kinds)
}

/// One-way analysis of variance, with each row's games as its replicates: F = variance of the means
/// / mean squared standard error.
fn differ_beyond_noise(measure: &Measure<'_>, rows: &[Row]) -> bool {
    let values: Vec<f64> = rows.iter().map(|row| measure.at(*row)).collect();
    let errors: Vec<f64> =
        rows.iter().map(|row| measure.sampling_variance(*row).unwrap_or(f64::NAN)).collect();
    let df: f64 = rows.iter().map(|row| (measure.study.games.number(*row) - 1.0).max(1.0)).sum();
    f_p_value(variance(&values) / mean(&errors), rows.len() as f64 - 1.0, df) <= ALPHA
}

/// The `relative` column and the case factor, if the experiment sets `relative_to`.
pub fn relative_columns(study: &Study) -> Result<Option<(Col, Col)>> {
    let has_baseline = !study.is_comparison() && study.data.sets[0].shape.relative_to.is_some();
    match study.factors.iter().find(|factor| factor.id == ColumnId::Case) {
        Some(case) if has_baseline => {
            Ok(Some((study.data.column(&ColumnId::Relative)?, case.clone())))
        }
        _ => Ok(None),
    }
}

fn relative_finding(mean: &Measure<'_>, rows: &[Row]) -> Result<Option<Finding>> {
    let study = mean.study;
    let Some((column, case)) = relative_columns(study)? else { return Ok(None) };
    let measure = Measure::new(study, &column)?;
    let slice = RowSlice::typical(study, rows, std::slice::from_ref(&case));
    let groups = Groups::by(&slice.rows, &case);
    let name = study.data.sets[0].shape.relative_to.as_deref();
    let (baselines, others): (Vec<&[Row]>, Vec<&[Row]>) =
        groups.iter().partition(|rows| case.datum(rows[0]).as_text() == name);
    let [baseline] = baselines[..] else { return Ok(None) };
    let mut ratios: Vec<CaseRatio> = Vec::new();
    for &rows in &others {
        let Some(ratio) = measure.estimate(rows) else { continue };
        let (longer, shorter) =
            if ratio.stats.median > 1.0 { (rows, baseline) } else { (baseline, rows) };
        let excludes_one = ratio.interval.is_none_or(|(low, high)| !(low..=high).contains(&1.0));
        let generality =
            Contrast::new(mean, longer, shorter)?.is_greater(ALPHA / others.len() as f64);
        ratios.push(CaseRatio {
            row: rows[0],
            ratio,
            generality: generality.filter(|_| excludes_one),
        });
    }
    ratios.sort_by(|a, b| a.ratio.stats.median.total_cmp(&b.ratio.stats.median));
    let kind = (!ratios.is_empty()).then_some(FindingKind::Relative {
        case,
        baseline: baseline[0],
        ratios,
    });
    Ok(kind.map(|kind| Finding { fixed: slice.fixed, kind }))
}
