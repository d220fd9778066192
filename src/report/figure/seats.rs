//! Each seat's chance to finish first, against a fair share.

use std::collections::HashMap;

use super::line::{self, ERROR_BAR, STAND_IN};
use super::request::{MOST_VIEWS, Request, Views};
use super::split::{Series, Split};
use crate::analysis::column::{Col, Row};
use crate::analysis::distributions::Z_95;
use crate::analysis::groups::{select, thinned};
use crate::analysis::measure::{Gaps, share_error};
use crate::analysis::slice::RowSlice;
use crate::analysis::spread::{Spread, are_equal};
use crate::analysis::study::Study;
use crate::base::datum::Datum;
use crate::base::error::Result;
use crate::base::words::grouped;
use crate::model::params::PLAYERS;
use crate::plot::model::{Axis, Figure, Glyph, Panel};
use crate::plot::palette::MUTED;
use crate::report::wording::notes::gaps;
use crate::store::columns::{Stat, Status};

/// The seats' chances differ little between boards, so a sample of this many gives their medians.
const MOST_ROWS_IN_SERIES: usize = 200;

/// Each row's exact and simulated chances.
type SeatChances = HashMap<Row, [Datum; 2]>;

/// `None` if no game has several players and a winner.
pub fn views(study: &Study, request: &Request) -> Result<Option<Views>> {
    let players = study.data.param(PLAYERS.name)?;
    let is_contest = |row: Row| players.number(row) > 1.0;
    let contests: Vec<Row> = select(&request.rows, is_contest);
    let some: Vec<Row> =
        thinned(&select(&contests, |row| study.status(row) == Status::Ok), MOST_ROWS_IN_SERIES);
    let totals: Vec<f64> = chances_of_a_winner(study, &some)?;
    if !totals.iter().any(|total| *total > 0.0) {
        return Ok(None);
    }
    // With draws, a fair share is less than a half, and the first seat's chance does not tell the other's.
    let is_duel = contests.iter().all(|row| players.number(*row) == 2.0)
        && totals.iter().all(|it| are_equal(*it, 1.0));
    let cause: Option<Col> = study.causes().into_iter().find(|cause| cause.id != players.id);
    if let Some(x) = cause.as_ref().filter(|_| is_duel && !request.is_own) {
        // With two seats, the first one's chance says it all.
        let slice =
            RowSlice::usual_among(study, &request.rows, std::slice::from_ref(x), &is_contest);
        let p_first = study.data.stat(Stat::PFirst)?;
        let views = Views::of(&Request { rows: contests, ..request.clone() }, slice, |request| {
            let mut figure = line::figure(study, request, x, &p_first)?;
            line::add_reference(&mut figure, 0.5, "a fair share");
            Ok(figure)
        });
        return views.map(Some);
    }
    let mut request = request.clone();
    if request.color.is_none() && !players.varies_in(&contests) {
        request.color = cause.filter(|cause| !cause.is_size());
    }
    // Four seats show the pattern best.
    let distance = |row: Row| (players.number(row) as u64).abs_diff(4);
    let nearest = contests.iter().map(|row| distance(*row)).min();
    let free: Vec<Col> = request.split_columns();
    let is_usual =
        |row: Row| is_contest(row) && (players.is_among(&free) || Some(distance(row)) == nearest);
    let (slices, usual) = RowSlice::usual_among(study, &request.rows, &free, &is_usual)
        .with_alternatives(&contests, MOST_VIEWS);

    let mut splits: Vec<(Split, Vec<Row>)> = Vec::new();
    for slice in slices {
        let request = request.within(slice);
        splits.push((Split::new(study, &request, &[], true), request.rows));
    }
    let rows: Vec<Row> = splits
        .iter()
        .flat_map(|(split, _)| &split.series)
        .flat_map(|it| sample(study, it))
        .collect();
    let (exact, simulated) =
        (study.data.read(Stat::PWin.name(), &rows)?, study.data.read(Stat::SimWin.name(), &rows)?);
    let chances: SeatChances =
        rows.into_iter().zip(exact.into_iter().zip(simulated).map(Into::into)).collect();
    let figures = splits.iter().map(|(split, rows)| figure(study, split, &chances, rows)).collect();
    Ok(Some(Views { figures, usual }))
}

/// For each row that tells, the chance that some seat wins.
fn chances_of_a_winner(study: &Study, rows: &[Row]) -> Result<Vec<f64>> {
    let (exact, simulated) =
        (study.data.read(Stat::PWin.name(), rows)?, study.data.read(Stat::SimWin.name(), rows)?);
    let total = |index: usize| {
        let shares = exact[index]
            .list()
            .or(simulated[index].list().filter(|_| !study.is_cut_short(rows[index])))?;
        Some(shares.iter().sum())
    };
    Ok((0..rows.len()).filter_map(total).collect())
}

/// Simulated rows are preferred, so that both kinds of mark are for the same boards.
fn sample(study: &Study, series: &Series) -> Vec<Row> {
    let solved: Vec<Row> = select(&series.rows, |row| study.status(row) == Status::Ok);
    let played: Vec<Row> = select(&solved, |row| study.is_simulated(row));
    thinned(if played.is_empty() { &solved } else { &played }, MOST_ROWS_IN_SERIES)
}

fn figure(study: &Study, split: &Split, chances: &SeatChances, all: &[Row]) -> Figure {
    let mut figure = split.figure(&["seat", "p_win", "sim_win", "sim_win_error"]);
    figure.label("seat", "Seat");
    figure.label_percent("p_win", "Chance to win, exact");
    figure.label_percent("sim_win", "Chance to win, simulated");
    figure.label_percent("sim_win_error", "its standard error");
    let mut counts: Vec<usize> = Vec::new();
    for series in &split.series {
        let rows: Vec<Row> = sample(study, series);
        counts.push(rows.len());
        add_seats(study, &mut figure.panels[series.panel], series, &rows, chances);
    }
    figure.slug = "seats".into();
    figure.title = "Each seat's chance to win".into();
    figure.x = Axis::new("Seat, in the order of play", false).whole(true);
    figure.y = Axis::new("Chance to win (%)", false);
    figure.explain(Glyph::Line, "exact");
    figure.explain(Glyph::Ring, "simulated");
    figure.explain(Glyph::Diamond, STAND_IN);
    figure.explain(Glyph::ErrorBar, ERROR_BAR);
    figure.explain(Glyph::Dashed, "a fair share");
    split.note(&mut figure, |places| {
        let most = places.iter().map(|place| counts[*place]).max().filter(|most| *most > 1)?;
        Some(format!("Each point is the median of up to {} seeds.", grouped(most)))
    });
    split.note_rows(&mut figure, all, |rows| {
        gaps(Gaps::of(
            study,
            rows,
            |row| if study.status(row) == Status::Ok { 0.0 } else { f64::NAN },
        ))
    });
    figure
}

fn add_seats(
    study: &Study,
    panel: &mut Panel,
    series: &Series,
    rows: &[Row],
    chances: &SeatChances,
) {
    // An unfinished game has no winner, so with any the simulated shares would be too low.
    let has_all_winners = !rows.iter().any(|row| study.is_cut_short(*row));
    let median = |kind: usize, seat: usize| {
        let each = rows.iter().filter_map(|row| chances[row][kind].list()?.get(seat).copied());
        Spread::of(each).map(|spread| spread.median)
    };
    let games: f64 = rows.iter().map(|row| study.games.number(*row)).sum();
    // The median of many normal values strays √(π/2) times as far as their mean.
    let widening = if rows.len() > 2 { std::f64::consts::FRAC_PI_2.sqrt() } else { 1.0 };
    let (mut curve, mut shares): (Vec<(f64, f64)>, Vec<f64>) = (Vec::new(), Vec::new());
    for seat in 0.. {
        let (exact, simulated) = (median(0, seat), median(1, seat).filter(|_| has_all_winners));
        let Some(share) = exact.or(simulated) else { break };
        let x = seat as f64 + 1.0;
        let error = simulated.map(|share| widening * share_error(share, games));
        if let Some((share, error)) = simulated.zip(error) {
            let ends = [share - Z_95 * error, share + Z_95 * error]
                .map(|end| (x, 100.0 * end.clamp(0.0, 1.0)));
            panel.add(Glyph::ErrorBar, series.brush, ends);
            panel.add(
                if exact.is_some() { Glyph::Ring } else { Glyph::Diamond },
                series.brush,
                [(x, 100.0 * share)],
            );
        }
        if exact.is_some() {
            curve.push((x, 100.0 * share));
        }
        shares.push(share);
        series.read(
            panel,
            (x, 100.0 * share),
            [(seat as u64 + 1).into(), exact.into(), simulated.into(), error.into()],
        );
    }
    panel.add(Glyph::Line, series.brush, curve);
    if !shares.is_empty() {
        // Where games can end in a draw, the seats share less than the whole.
        let fair = 100.0 * shares.iter().sum::<f64>() / shares.len() as f64;
        let is_drawn = panel
            .marks
            .iter()
            .any(|it| it.glyph == Glyph::Dashed && (it.points[0].1 - fair).abs() < 0.05);
        if !is_drawn {
            panel.add(Glyph::Dashed, MUTED, [(1.0, fair), (shares.len() as f64, fair)]);
        }
    }
}
