//! The plot of the distribution of a game's score.

use super::facets::{Facets, Series};
use super::request::{PlotRequest, Views};
use crate::analysis::column::{Col, Row};
use crate::analysis::groups::filter_rows;
use crate::analysis::scores::pooled_scores;
use crate::analysis::slice::RowSlice;
use crate::analysis::study::Study;
use crate::base::error::Result;
use crate::base::text::format_significant;
use crate::columns::{ColumnId, Origin, Status};
use crate::games;
use crate::job::scores::ScoreRow;
use crate::plot::model::{Axis, Figure, Glyph, Panel};
use crate::report::score_bins::{Binning, ScoreBin, histogram};
use crate::report::text::values::format_percent;

const MAX_BINS: usize = 60;

/// An automatic plot gives the first factor a panel for each value, and holds the others fixed.
/// Returns `None` if no row has a score.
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
    let slice = if request.is_custom {
        RowSlice { rows: rows.clone(), fixed: Vec::new() }
    } else {
        RowSlice::typical(study, &rows, &free)
    };
    let request = PlotRequest { rows, ..request.clone() };
    Views::from_slices(&request, slice, |request| figure(study, request)).map(Some)
}

fn figure(study: &Study, request: &PlotRequest) -> Result<Figure> {
    let facets = Facets::new(study, request, &[], false);
    let mut figure = facets.new_figure(&["from", "to", "exact", "simulated"]);
    let groups: Vec<Vec<Row>> =
        facets.series.iter().map(|it| study.distinct_jobs(&it.rows)).collect::<Result<_>>()?;
    let distributions = pooled_scores(study, &groups)?;
    let binning = Binning::covering(&distributions, MAX_BINS);
    let bar_width = 0.85 * binning.as_ref().map_or_else(|| spacing(&distributions), |it| it.width);
    let mut max_hidden: f64 = 0.0;
    for (series, rows) in facets.series.iter().zip(&distributions) {
        let (tails, bins): (Vec<ScoreBin>, Vec<ScoreBin>) =
            histogram(rows, binning.as_ref()).into_iter().partition(ScoreBin::is_tail);
        max_hidden =
            max_hidden.max(tails.iter().filter_map(|bin| bin.probability.or(bin.frequency)).sum());
        draw(&mut figure.panels[series.panel], series, &bins, bar_width);
    }
    let is_integer = distributions.iter().flatten().all(|row| row.score.fract() == 0.0);
    figure.slug = "scores".into();
    figure.title = "How often each score occurs".into();
    figure.x = Axis::new("Score", request.log_x == Some(true)).integer(is_integer);
    figure.y =
        Axis { from_zero: true, ..Axis::new("Probability (%)", request.log_y == Some(true)) };
    figure.add_legend_key(Glyph::Dot, "exact");
    figure.add_legend_key(Glyph::Bar, "simulated");
    figure.label("from", "Score, from");
    for kind in ["exact", "simulated"] {
        figure.label_percent(kind, &format!("Probability, {kind}"));
    }
    if let Some(Binning { width, .. }) = binning.filter(|it| !is_integer || it.width > 1.0) {
        figure
            .add_note(format!("Scores are added up in bins of {}.", format_significant(width, 1)));
    }
    if max_hidden > 1e-4 {
        figure.add_note(format!(
            "Up to {} of a panel's games are beyond the edges.",
            format_percent(max_hidden)
        ));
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

/// The smallest gap between two scores of one panel, but no less than a visible part of the axis.
fn spacing(distributions: &[Vec<ScoreRow>]) -> f64 {
    let gaps = distributions
        .iter()
        .flat_map(|rows| rows.windows(2))
        .map(|pair| pair[1].score - pair[0].score);
    let scores = || distributions.iter().flatten().map(|row| row.score);
    let range = scores().fold(f64::MIN, f64::max) - scores().fold(f64::MAX, f64::min);
    gaps.reduce(f64::min).unwrap_or(1.0).max(range / 200.0)
}

fn draw(panel: &mut Panel, series: &Series, bins: &[ScoreBin], bar_width: f64) {
    let centre = |bin: &ScoreBin| f64::midpoint(bin.from, bin.to);
    for bin in bins {
        let x = centre(bin);
        if let Some(frequency) = bin.frequency.filter(|it| *it > 0.0) {
            panel.add(
                Glyph::Bar,
                series.style,
                [(x - bar_width / 2.0, 0.0), (x + bar_width / 2.0, 100.0 * frequency)],
            );
        }
        let top = (x, 100.0 * bin.probability.or(bin.frequency).unwrap_or(0.0));
        series.add_data_point(
            panel,
            top,
            [bin.from.into(), bin.to.into(), bin.probability.into(), bin.frequency.into()],
        );
    }
    let dots = bins
        .iter()
        .filter_map(|bin| Some((centre(bin), 100.0 * bin.probability.filter(|p| *p > 0.0)?)));
    panel.add(Glyph::Dot, series.style, dots);
}
