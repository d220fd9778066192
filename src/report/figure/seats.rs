//! Each seat's chance to finish first, against a fair share.

use super::split::Split;
use super::{Request, line};
use crate::analysis::data::{Row, thinned};
use crate::analysis::measure::Spread;
use crate::analysis::study::Study;
use crate::base::datum::Datum;
use crate::base::error::Result;
use crate::plot::model::{Axis, Coordinates, Figure, Glyph};

const MOST_ROWS_IN_SERIES: usize = 2000;

/// `None` if no game has several players.
pub fn figure(study: &Study) -> Result<Option<Figure>> {
    let players = study.data.column("players")?;
    let rows: Vec<Row> = study
        .rows
        .iter()
        .copied()
        .filter(|row| players.at(*row) > 1.0 && study.has_status(*row, "ok"))
        .collect();
    let Some(&first) = rows.first() else { return Ok(None) };
    let free = if players.is_constant() {
        study.causes().into_iter().next()
    } else {
        Some(players.clone())
    };
    if let Some(x) = free.as_ref().filter(|_| players.is_constant() && players.at(first) == 2.0) {
        // With two seats, the first one's chance says it all.
        let request = Request::new(study.slice(&study.rows, std::slice::from_ref(x)));
        return line::figure(study, &request, x, &study.data.column("p_first")?).map(Some);
    }
    let request =
        Request { color: free.clone(), ..Request::new(study.slice(&rows, &Vec::from_iter(free))) };
    let split = Split::new(study, &request, &[], true);
    let edges = |name: &str, rows: &[Row]| -> Result<Vec<Coordinates>> {
        let cells = study.data.cells(name, &thinned(rows, MOST_ROWS_IN_SERIES))?;
        let lists: Vec<&[f64]> = cells.iter().filter_map(Datum::list).collect();
        let edge = |seat: usize| {
            Spread::of(
                lists
                    .iter()
                    .filter_map(|list| Some(100.0 * (list.get(seat)? * list.len() as f64 - 1.0))),
            )
        };
        Ok((0..).map_while(|seat| Some((seat as f64 + 1.0, edge(seat)?.median))).collect())
    };
    let curves: Vec<(Vec<Coordinates>, Vec<Coordinates>)> = split
        .series()
        .map(|it| Ok((edges("p_win", &it.rows)?, edges("sim_win", &it.rows)?)))
        .collect::<Result<_>>()?;
    let seats =
        request.rows.iter().map(|row| players.at(*row)).fold(players.at(first).min(2.0), f64::max);
    let mut curves = curves.into_iter();
    let mut figure = split.figure(|panel, series| {
        let (exact, simulated) = curves.next().unwrap_or_default();
        if panel.marks.is_empty() {
            panel.add(Glyph::Dashed, crate::plot::palette::MUTED, [(1.0, 0.0), (seats, 0.0)]);
        }
        panel.add(
            if exact.is_empty() { Glyph::Diamond } else { Glyph::Ring },
            series.color,
            simulated,
        );
        panel.add(Glyph::Line, series.color, exact);
    });
    let across =
        if study.seed.varies_in(&request.rows) { "exact, median across seeds" } else { "exact" };
    figure.key = vec![
        (Glyph::Line, across.into()),
        (Glyph::Ring, "simulated".into()),
        (Glyph::Diamond, "simulated only: no exact value".into()),
        (Glyph::Dashed, "a fair share".into()),
    ];
    figure.caption.push(
        "With 4 players a fair share is a chance of 25%, and an edge of 4% makes that 26%.".into(),
    );
    let several: Vec<Row> =
        study.rows.iter().copied().filter(|row| players.at(*row) > 1.0).collect();
    figure.caption.extend(crate::analysis::measure::left_out(
        study,
        several.iter().copied().filter(|row| !study.has_status(*row, "ok")),
        several.len(),
    ));
    Ok(Some(Figure {
        slug: "seats".into(),
        title: "The edge of moving first".into(),
        x: Axis::new("Seat", false).whole(true),
        y: Axis::new("Chance to win, above a fair share (%)", false),
        ..figure
    }))
}
