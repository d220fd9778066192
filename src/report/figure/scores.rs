//! The plot of the distribution of a game's score.

use super::facets::{Facets, Series};
use super::request::{PlotRequest, Views};
use crate::analysis::column::{Col, Row};
use crate::analysis::groups::filter_rows;
use crate::analysis::scores::pooled_scores;
use crate::analysis::slice::RowSlice;
use crate::analysis::study::Study;
use crate::base::error::Result;
use crate::columns::{ColumnId, Origin, Status};
use crate::games;
use crate::job::scores::{ScoreBin, histogram};
use crate::plot::model::{Axis, Figure, Glyph, Panel};

const MAX_BINS: usize = 60;

/// Gives the first factor a panel for each value. Returns `None` if no row has a score.
pub fn views(study: &Study, request: &PlotRequest) -> Result<Option<Views>> {
    let simulated = study.data.column(&ColumnId::ScoreMean(Origin::Simulated))?;
    let exact = study.data.column(&ColumnId::ScoreMean(Origin::Exact))?;
    let rows: Vec<Row> = filter_rows(&request.rows, |row| {
        games::any_has_score(&study.data.sets[study.data.folder_of(row)].catalog)
            && !(exact.is_null(row) && simulated.is_null(row))
    });
    if rows.is_empty() {
        return Ok(None);
    }
    let free: Vec<Col> =
        study.model_factors().into_iter().filter(|it| it.varies_in(&rows)).take(1).collect();
    let slice = RowSlice::typical(study, &rows, &free);
    let request = PlotRequest { rows, ..request.clone() };
    Views::from_slices(&request, slice, |request| figure(study, request)).map(Some)
}

fn figure(study: &Study, request: &PlotRequest) -> Result<Figure> {
    let facets = Facets::new(study, request, &[], false);
    let mut figure = facets.new_figure(&["from", "to", "exact", "simulated"]);
    let groups: Vec<Vec<Row>> =
        facets.series.iter().map(|it| study.distinct_jobs(&it.rows)).collect::<Result<_>>()?;
    let (mut is_binned, mut is_integer) = (false, true);
    for (series, rows) in facets.series.iter().zip(pooled_scores(study, &groups)?) {
        let bins = histogram(&rows, MAX_BINS);
        is_binned |= bins.len() < rows.len();
        is_integer &= rows.iter().all(|row| row.score.fract() == 0.0);
        draw(&mut figure.panels[series.panel], series, &bins);
    }
    figure.slug = "scores".into();
    figure.title = "How often each score occurs".into();
    figure.x = Axis::new("Score", false).integer(is_integer);
    figure.y = Axis { from_zero: true, ..Axis::new("Probability (%)", false) };
    figure.add_legend_key(Glyph::SmallDot, "exact");
    figure.add_legend_key(Glyph::Bar, "simulated");
    figure.label("from", "Score, from");
    for kind in ["exact", "simulated"] {
        figure.label_percent(kind, &format!("Probability, {kind}"));
    }
    if is_binned {
        figure.add_note(
            "Nearby scores are added up in bins, and the outer bins include the tails.".to_owned(),
        );
    }
    if groups.iter().any(|jobs| jobs.len() > 1) {
        figure.add_note("A panel pools its seeds.".to_owned());
    }
    if request
        .rows
        .iter()
        .any(|row| study.status(*row) == Status::Endless || study.is_censored(*row))
    {
        figure.add_note("Only the games that end are counted.".to_owned());
    }
    Ok(figure)
}

fn draw(panel: &mut Panel, series: &Series, bins: &[ScoreBin]) {
    let mut centres: Vec<f64> =
        bins.iter().map(|bin| f64::midpoint(bin.lowest, bin.highest)).collect();
    // An outer bin may hold a long tail, so it is drawn no further out than its neighbour's width.
    if let [first, second, ..] = bins {
        centres[0] = centres[0].max(first.highest - (second.highest - second.lowest) / 2.0);
    }
    if let [.., previous, last] = bins {
        let end = bins.len() - 1;
        centres[end] = centres[end].min(last.lowest + (previous.highest - previous.lowest) / 2.0);
    }
    let spacing = centres.windows(2).map(|pair| pair[1] - pair[0]).reduce(f64::min).unwrap_or(1.0);
    let range = centres.last().zip(centres.first()).map_or(0.0, |(last, first)| last - first);
    let half_width = 0.4 * spacing.max(range / 200.0);
    for (bin, x) in bins.iter().zip(&centres) {
        if let Some(frequency) = bin.frequency.filter(|it| *it > 0.0) {
            panel.add(
                Glyph::Bar,
                series.style,
                [(x - half_width, 0.0), (x + half_width, 100.0 * frequency)],
            );
        }
        let top = (*x, 100.0 * bin.probability.or(bin.frequency).unwrap_or(0.0));
        let values =
            [bin.lowest.into(), bin.highest.into(), bin.probability.into(), bin.frequency.into()];
        series.add_data_point(panel, top, values);
    }
    let dots = bins.iter().zip(centres).filter_map(|(bin, x)| Some((x, 100.0 * bin.probability?)));
    panel.add(Glyph::SmallDot, series.style, dots);
}
