//! The plot of each seat's win probability, compared with a fair share.

use std::collections::HashMap;

use super::facets::{Facets, Series};
use super::line::{self, ERROR_BAR_LABEL, FALLBACK_LABEL};
use super::request::{MAX_VIEWS, PlotRequest, Views};
use crate::analysis::column::{Col, Row};
use crate::analysis::descriptive::{SummaryStats, approx_eq};
use crate::analysis::distributions::Z_95;
use crate::analysis::groups::{filter_rows, subsample};
use crate::analysis::measure::{MissingCounts, proportion_se};
use crate::analysis::slice::RowSlice;
use crate::analysis::study::Study;
use crate::base::datum::Datum;
use crate::base::error::Result;
use crate::base::text::format_integer;
use crate::columns::{Stat, Status};
use crate::model::params::PLAYERS;
use crate::plot::model::{Axis, Figure, Glyph, Panel};
use crate::plot::palette::MUTED;
use crate::report::text::notes::describe_gaps;

/// Win probabilities vary little between boards, so this many rows suffice for their medians.
const MAX_ROWS_IN_SERIES: usize = 200;

/// Each row's exact and simulated win probabilities.
type WinProbabilities = HashMap<Row, [Datum; 2]>;

/// `None` if no game has several players and a winner.
pub fn views(study: &Study, request: &PlotRequest) -> Result<Option<Views>> {
    let players = study.data.param(PLAYERS.name)?;
    let is_multiplayer = |row: Row| players.number(row) > 1.0;
    let multiplayer_rows: Vec<Row> = filter_rows(&request.rows, is_multiplayer);
    let sampled_rows: Vec<Row> = subsample(
        &filter_rows(&multiplayer_rows, |row| study.status(row) == Status::Ok),
        MAX_ROWS_IN_SERIES,
    );
    let totals: Vec<f64> = total_win_probabilities(study, &sampled_rows)?;
    if !totals.iter().any(|total| *total > 0.0) {
        return Ok(None);
    }
    // If games can be drawn, the first seat's win probability does not determine the second's.
    let is_two_player = multiplayer_rows.iter().all(|row| players.number(*row) == 2.0)
        && totals.iter().all(|it| approx_eq(*it, 1.0));
    let factor: Option<Col> =
        study.model_factors().into_iter().find(|factor| factor.id != players.id);
    if let Some(x) = factor.as_ref().filter(|_| is_two_player && !request.is_custom) {
        // With two seats and no draws, it is enough to plot the first seat.
        let slice =
            RowSlice::typical_among(study, &request.rows, std::slice::from_ref(x), &is_multiplayer);
        let p_first = study.data.stat(Stat::PFirst)?;
        let views = Views::from_slices(
            &PlotRequest { rows: multiplayer_rows, ..request.clone() },
            slice,
            |request| {
                let mut figure = line::figure(study, request, x, &p_first)?;
                line::add_reference_line(&mut figure, 0.5, "a fair share");
                Ok(figure)
            },
        );
        return views.map(Some);
    }
    let mut request = request.clone();
    if request.color.is_none() && !players.varies_in(&multiplayer_rows) {
        request.color = factor.filter(|factor| !factor.is_size());
    }
    // The default view has the number of players closest to four, which shows the pattern best.
    let distance = |row: Row| (players.number(row) as u64).abs_diff(4);
    let nearest = multiplayer_rows.iter().map(|row| distance(*row)).min();
    let free: Vec<Col> = request.facet_columns();
    let is_default = |row: Row| {
        is_multiplayer(row) && (players.is_among(&free) || Some(distance(row)) == nearest)
    };
    let (slices, default_view) = RowSlice::typical_among(study, &request.rows, &free, &is_default)
        .with_alternatives(&multiplayer_rows, MAX_VIEWS);

    let mut splits: Vec<(Facets, Vec<Row>)> = Vec::new();
    for slice in slices {
        let request = request.restricted_to(slice);
        splits.push((Facets::new(study, &request, &[], true), request.rows));
    }
    let rows: Vec<Row> = splits
        .iter()
        .flat_map(|(facets, _)| &facets.series)
        .flat_map(|it| sample_rows(study, it))
        .collect();
    let (exact, simulated) =
        (study.data.read(Stat::PWin.name(), &rows)?, study.data.read(Stat::SimWin.name(), &rows)?);
    let probabilities: WinProbabilities =
        rows.into_iter().zip(exact.into_iter().zip(simulated).map(Into::into)).collect();
    let figures =
        splits.iter().map(|(facets, rows)| figure(study, facets, &probabilities, rows)).collect();
    Ok(Some(Views { figures, default_view }))
}

/// Returns the probability that some seat wins, for each row where it is known.
fn total_win_probabilities(study: &Study, rows: &[Row]) -> Result<Vec<f64>> {
    let (exact, simulated) =
        (study.data.read(Stat::PWin.name(), rows)?, study.data.read(Stat::SimWin.name(), rows)?);
    let total = |index: usize| {
        let win_probabilities = exact[index]
            .as_list()
            .or(simulated[index].as_list().filter(|_| !study.is_censored(rows[index])))?;
        Some(win_probabilities.iter().sum())
    };
    Ok((0..rows.len()).filter_map(total).collect())
}

/// Samples a series, preferring simulated rows so that both kinds of mark describe the same boards.
fn sample_rows(study: &Study, series: &Series) -> Vec<Row> {
    let solved: Vec<Row> = filter_rows(&series.rows, |row| study.status(row) == Status::Ok);
    let simulated_rows: Vec<Row> = filter_rows(&solved, |row| study.is_simulated(row));
    subsample(if simulated_rows.is_empty() { &solved } else { &simulated_rows }, MAX_ROWS_IN_SERIES)
}

fn figure(study: &Study, facets: &Facets, probabilities: &WinProbabilities, all: &[Row]) -> Figure {
    let mut figure = facets.new_figure(&["seat", "p_win", "sim_win", "sim_win_error"]);
    figure.label("seat", "Seat");
    figure.label_percent("p_win", "Win probability, exact");
    figure.label_percent("sim_win", "Win probability, simulated");
    figure.label_percent("sim_win_error", "its standard error");
    let mut counts: Vec<usize> = Vec::new();
    for series in &facets.series {
        let rows: Vec<Row> = sample_rows(study, series);
        counts.push(rows.len());
        add_seats(study, &mut figure.panels[series.panel], series, &rows, probabilities);
    }
    figure.slug = "seats".into();
    figure.title = "Each seat's win probability".into();
    figure.x = Axis::new("Seat, in the order of play", false).integer(true);
    figure.y = Axis::new("Win probability (%)", false);
    figure.add_legend_key(Glyph::Line, "exact");
    figure.add_legend_key(Glyph::Ring, "simulated");
    figure.add_legend_key(Glyph::Diamond, FALLBACK_LABEL);
    figure.add_legend_key(Glyph::ErrorBar, ERROR_BAR_LABEL);
    figure.add_legend_key(Glyph::Dashed, "a fair share");
    facets.add_series_note(&mut figure, |indices| {
        let max_seeds = indices
            .iter()
            .map(|position| counts[*position])
            .max()
            .filter(|max_seeds| *max_seeds > 1)?;
        Some(format!("Each point is the median of up to {} seeds.", format_integer(max_seeds)))
    });
    facets.add_rows_note(&mut figure, all, |rows| {
        describe_gaps(MissingCounts::of(study, rows, |row| {
            if study.status(row) == Status::Ok { 0.0 } else { f64::NAN }
        }))
    });
    figure
}

fn add_seats(
    study: &Study,
    panel: &mut Panel,
    series: &Series,
    rows: &[Row],
    probabilities: &WinProbabilities,
) {
    // Unfinished games have no winner, so they would bias the simulated proportions downwards.
    let has_all_winners = !rows.iter().any(|row| study.is_censored(*row));
    let median = |kind: usize, seat: usize| {
        let values =
            rows.iter().filter_map(|row| probabilities[row][kind].as_list()?.get(seat).copied());
        SummaryStats::of(values).map(|stats| stats.median)
    };
    let games: f64 = rows.iter().map(|row| study.games.number(*row)).sum();
    // For a large normal sample, the median's standard error is √(π/2) times the mean's.
    let median_se_factor = if rows.len() > 2 { std::f64::consts::FRAC_PI_2.sqrt() } else { 1.0 };
    let (mut curve, mut win_probabilities): (Vec<(f64, f64)>, Vec<f64>) = (Vec::new(), Vec::new());
    for seat in 0.. {
        let (exact, simulated) = (median(0, seat), median(1, seat).filter(|_| has_all_winners));
        let Some(p_win) = exact.or(simulated) else { break };
        let x = seat as f64 + 1.0;
        let error = simulated.map(|p_win| median_se_factor * proportion_se(p_win, games));
        if let Some((p_win, error)) = simulated.zip(error) {
            let ends = [p_win - Z_95 * error, p_win + Z_95 * error]
                .map(|end| (x, 100.0 * end.clamp(0.0, 1.0)));
            panel.add(Glyph::ErrorBar, series.style, ends);
            panel.add(
                if exact.is_some() { Glyph::Ring } else { Glyph::Diamond },
                series.style,
                [(x, 100.0 * p_win)],
            );
        }
        if exact.is_some() {
            curve.push((x, 100.0 * p_win));
        }
        win_probabilities.push(p_win);
        series.add_data_point(
            panel,
            (x, 100.0 * p_win),
            [(seat as u64 + 1).into(), exact.into(), simulated.into(), error.into()],
        );
    }
    panel.add(Glyph::Line, series.style, curve);
    if !win_probabilities.is_empty() {
        // The fair share is the mean over seats, which is below 1 / players if games can be drawn.
        let fair = 100.0 * win_probabilities.iter().sum::<f64>() / win_probabilities.len() as f64;
        let is_drawn = panel
            .marks
            .iter()
            .any(|it| it.glyph == Glyph::Dashed && (it.points[0].1 - fair).abs() < 0.05);
        if !is_drawn {
            panel.add(Glyph::Dashed, MUTED, [(1.0, fair), (win_probabilities.len() as f64, fair)]);
        }
    }
}
