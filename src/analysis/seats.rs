//! Tests whether the first seat's win probability differs from a fair share.

use super::column::Row;
use super::descriptive::{approx_eq, mean};
use super::distributions::{ALPHA, t_p_value};
use super::groups::subsample;
use super::slice::{FixedFactor, RowSlice};
use super::study::Study;
use crate::base::error::Result;
use crate::columns::{Stat, Status};
use crate::model::params::PLAYERS;

/// Win probabilities vary little between boards, so a sample of this many seeds is enough.
const MAX_SEEDS: usize = 200;

/// The normal approximation to the binomial needs about this many expected wins of the first seat.
const MIN_EXPECTED_WINS: f64 = 10.0;

/// Both probabilities are means over the seeds.
pub struct FirstSeatAdvantage {
    pub p_win: f64,
    /// The mean win probability of all seats. It is below 1 / players if a game can have no winner.
    pub p_fair: f64,
    /// The number of seeds used, if the seed changes the game.
    pub seeds: Option<usize>,
    /// Whether those seeds are only a sample of the swept ones.
    pub is_sample: bool,
    pub is_simulated: bool,
}

impl FirstSeatAdvantage {
    /// Tests at typical values of the factors. `None` unless the difference is significant.
    pub fn of(study: &Study, rows: &[Row]) -> Result<Option<(Vec<FixedFactor>, Self)>> {
        let players = study.data.param(PLAYERS.name)?;
        let p_first = study.data.stat(Stat::PFirst)?;
        // An unfinished game has no winner, so censoring would bias the simulated win rates low.
        let is_contest = |row: Row| {
            let has_win_rates =
                !p_first.is_null(row) || (study.is_simulated(row) && !study.is_censored(row));
            players.number(row) > 1.0 && study.status(row) == Status::Ok && has_win_rates
        };
        if !rows.iter().any(|row| is_contest(*row)) {
            return Ok(None);
        }
        let RowSlice { rows, fixed } = RowSlice::typical_among(study, rows, &[], &is_contest);
        if rows.is_empty() || players.varies_in(&rows) {
            return Ok(None);
        }
        let is_sample = rows.len() > MAX_SEEDS;
        let rows: Vec<Row> = subsample(&rows, MAX_SEEDS);
        let is_simulated = rows.iter().any(|row| p_first.is_null(*row));
        let rows: Vec<Row> =
            rows.into_iter().filter(|row| p_first.is_null(*row) == is_simulated).collect();
        let column = if is_simulated { Stat::SimWin } else { Stat::PWin };
        let lists = study.data.read(column.name(), &rows)?;
        let win_rates = lists
            .iter()
            .filter_map(|list| Some((*list.as_list()?.first()?, mean(list.as_list()?))));
        let (firsts, fair): (Vec<f64>, Vec<f64>) = win_rates.unzip();
        let (p_win, p_fair) = (mean(&firsts), mean(&fair));
        let is_significant = if is_simulated {
            // Given the m games that have a winner, the first seat's wins are Binomial(m, 1 /
            // players) under the null hypothesis. This is the z-test of that count.
            let games: f64 = rows.iter().map(|row| study.games.number(*row)).sum();
            let expected = p_fair * games;
            let sd = (expected * (1.0 - 1.0 / players.number(rows[0]))).sqrt();
            expected >= MIN_EXPECTED_WINS
                && t_p_value((p_win * games - expected) / sd, f64::INFINITY) <= ALPHA
        } else {
            let agrees = |(first, fair): (&f64, &f64)| {
                !approx_eq(*first, *fair) && (first > fair) == (p_win > p_fair)
            };
            firsts.iter().zip(&fair).all(agrees)
        };
        let seeds = study.depends_on_seed(&rows[..1])?[0].then_some(rows.len());
        Ok(is_significant
            .then_some((fixed, Self { p_win, p_fair, seeds, is_sample, is_simulated })))
    }
}
