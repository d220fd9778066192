//! Groups a game's scores into the bins of a histogram, for the terminal and for a plot.

use std::ops::RangeInclusive;

use crate::job::scores::ScoreRow;

/// The bins leave out up to this much probability at each end.
const TAIL: f64 = 1e-3;

/// One score, or a range of them. The outer end of a tail is infinite.
pub struct ScoreBin {
    pub from: f64,
    /// It is the last score in the bin if the scores are integers, and otherwise the next bin's start.
    pub to: f64,
    pub probability: Option<f64>,
    /// The fraction of the simulated games that ended.
    pub frequency: Option<f64>,
}

impl ScoreBin {
    pub fn is_tail(&self) -> bool {
        self.from.is_infinite() || self.to.is_infinite()
    }
}

/// Bins of one round width, which start at its multiples.
pub struct Binning {
    pub width: f64,
    indices: RangeInclusive<i64>,
    is_integer: bool,
}

impl Binning {
    /// Covers several distributions, each in ascending order. Returns `None` if each has at most
    /// `max_bins` scores, and so needs no bins.
    pub fn covering(distributions: &[Vec<ScoreRow>], max_bins: usize) -> Option<Self> {
        if distributions.iter().all(|rows| rows.len() <= max_bins) {
            return None;
        }
        let low =
            distributions.iter().filter_map(|rows| end_of_tail(rows.iter())).reduce(f64::min)?;
        let high = distributions
            .iter()
            .filter_map(|rows| end_of_tail(rows.iter().rev()))
            .reduce(f64::max)?;
        let is_integer = distributions.iter().flatten().all(|row| row.score.fract() == 0.0);
        // The floor keeps the indices small, and the edges distinct in floating point.
        let floor = (1e-12 * low.abs().max(high.abs())).max(if is_integer { 1.0 } else { 1e-12 });
        let min_width = ((high - low) / (max_bins - 1) as f64).max(floor);
        let decade = 10f64.powf(min_width.log10().floor());
        let width = [1.0, 2.0, 5.0, 10.0]
            .map(|digit| digit * decade)
            .into_iter()
            .find(|it| *it >= min_width)?;
        Some(Self { width, indices: index(low, width)..=index(high, width), is_integer })
    }
}

/// The margin keeps 0.3 in the bin that starts at 3 × 0.1.
fn index(score: f64, width: f64) -> i64 {
    (score / width + 1e-9).floor() as i64
}

fn end_of_tail<'a>(mut rows: impl Iterator<Item = &'a ScoreRow> + Clone) -> Option<f64> {
    let (games, mut mass): (f64, f64) = (rows.clone().map(|row| row.games as f64).sum(), 0.0);
    rows.find_map(|row| {
        mass += row.probability.unwrap_or(row.games as f64 / games);
        (mass > TAIL).then_some(row.score)
    })
}

/// Without a `binning`, each score is a bin. A tail is included only if it has a score.
pub fn histogram(rows: &[ScoreRow], binning: Option<&Binning>) -> Vec<ScoreBin> {
    let games: f64 = rows.iter().map(|row| row.games as f64).sum();
    let is_solved = rows.iter().any(|row| row.probability.is_some());
    let bin = |from: f64, to: f64, rows: &[ScoreRow]| ScoreBin {
        from,
        to,
        probability: is_solved
            .then(|| rows.iter().filter_map(|row| row.probability).fold(0.0, |sum, p| sum + p)),
        frequency: (games > 0.0)
            .then(|| rows.iter().fold(0.0, |sum, row| sum + row.games as f64) / games),
    };
    let Some(&Binning { width, ref indices, is_integer }) = binning else {
        return rows.chunks(1).map(|row| bin(row[0].score, row[0].score, row)).collect();
    };
    let start = |bin: i64| rows.partition_point(|row| index(row.score, width) < bin);
    let edge = |bin: i64| bin as f64 * width;
    let (first, end) = (*indices.start(), indices.end() + 1);
    let (below, above) = (&rows[..start(first)], &rows[start(end)..]);
    let lower_tail = (!below.is_empty()).then(|| bin(f64::NEG_INFINITY, edge(first), below));
    let upper_tail = (!above.is_empty()).then(|| bin(edge(end), f64::INFINITY, above));
    let inner = (first..end).map(|it| {
        bin(edge(it), edge(it + 1) - f64::from(is_integer), &rows[start(it)..start(it + 1)])
    });
    lower_tail.into_iter().chain(inner).chain(upper_tail).collect()
}
