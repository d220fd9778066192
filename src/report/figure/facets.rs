//! Splits a plot's rows into series, assigning a colour or a panel to each factor that is not on an
//! axis.

use super::request::PlotRequest;
use crate::analysis::column::{Col, Row};
use crate::analysis::groups::{Groups, compare_rows, subsample};
use crate::analysis::study::Study;
use crate::base::datum::Datum;
use crate::base::text::{format_integer, join_list, pluralize};
use crate::plot::model::{
    CaptionNote, Coordinates, DataColumn, DataPoint, Figure, MarkStyle, Panel,
};
use crate::plot::palette::{self, Color};
use crate::report::text::values::{series_name, short_names};

const MAX_PANELS: usize = 9;

/// The maximum number of colours or panels for a column that the user specified.
const MAX_ASKED_FOR: usize = 30;

/// The number of colours or panels that are shown when there are too many.
const THINNED_LEVELS: usize = 6;

/// The rows of one colour in one panel.
pub struct Series {
    pub rows: Vec<Row>,
    pub panel: usize,
    /// The index of the series' colour among all the plot's colours.
    pub color_index: usize,
    pub style: MarkStyle,
    /// The series' values of the colour and panel columns.
    keys: Vec<Datum>,
}

impl Series {
    /// Records a mark's values, in the order of the headings passed to [`Facets::new_figure`].
    pub fn add_data_point(
        &self,
        panel: &mut Panel,
        at: Coordinates,
        values: impl IntoIterator<Item = Datum>,
    ) {
        let values: Vec<Datum> = self.keys.iter().cloned().chain(values).collect();
        panel.data_points.push(DataPoint { at, series: self.style.series, values });
    }
}

pub struct Facets {
    pub series: Vec<Series>,
    pub color_count: usize,
    /// A figure with the empty panels, the legend and the notes.
    template: Figure,
}

impl Facets {
    /// `shown` lists the columns that the plot already distinguishes, such as its x axis.
    pub fn new(study: &Study, request: &PlotRequest, shown: &[Col], has_colors: bool) -> Self {
        let (color_by, facet_by) = assign_columns(study, request, shown, has_colors);
        let row_by: Vec<Col> = request.facet_row.iter().cloned().collect();
        let mut template = Figure { subtitle: request.subtitle(), ..Figure::default() };
        let color_levels =
            visible_levels(request, &color_by, &request.color, palette::MAX_COLORS, &mut template);
        // A note that counts the colours must disappear when the page hides one.
        for note in &mut template.caption {
            note.by_series = Some(Vec::new());
        }
        let facet_levels =
            visible_levels(request, &facet_by, &request.facet, MAX_PANELS, &mut template);
        let row_levels = visible_levels(request, &row_by, &None, MAX_PANELS, &mut template);
        for row in &row_levels {
            for column in &facet_levels {
                let names = [series_name(&row_by, *row), series_name(&facet_by, *column)];
                let title = names.join(", ").trim_matches([',', ' ']).to_owned();
                template.panels.push(Panel { title, ..Panel::default() });
            }
        }
        template.panel_columns = request.facet_row.as_ref().map(|_| facet_levels.len());
        let colors: Vec<Color> = assign_colors(study, &color_by, &color_levels);
        if color_by.iter().any(|column| !column.is_among(&facet_by) && !column.is_among(&row_by)) {
            let names = color_levels.iter().map(|row| series_name(&color_by, *row));
            template.series = names.zip(colors.iter().copied()).collect();
        }

        let mut keys: Vec<Col> = Vec::new();
        for column in row_by.iter().chain(&facet_by).chain(&color_by) {
            if !column.is_among(&keys) {
                keys.push(column.clone());
            }
        }
        template.data_columns = short_names(&keys).iter().map(DataColumn::from).collect();
        let (mut series, mut hidden): (Vec<Series>, usize) = (Vec::new(), 0);
        for rows in Groups::new(&request.rows, &keys).iter() {
            let find = |columns: &[Col], levels: &[Row]| {
                levels.binary_search_by(|level| compare_rows(columns, *level, rows[0])).ok()
            };
            let indices = (
                find(&row_by, &row_levels),
                find(&facet_by, &facet_levels),
                find(&color_by, &color_levels),
            );
            let (Some(panel_row), Some(column), Some(index)) = indices else {
                hidden += rows.len();
                continue;
            };
            series.push(Series {
                rows: rows.to_vec(),
                panel: panel_row * facet_levels.len() + column,
                color_index: index,
                style: MarkStyle {
                    color: colors[index],
                    series: (!template.series.is_empty()).then_some(index),
                },
                keys: keys.iter().map(|key| key.datum(rows[0])).collect(),
            });
        }
        if hidden > 0 {
            let text = format!("That leaves out {}.", pluralize(hidden, "row"));
            template.caption.push(CaptionNote { text, by_series: Some(Vec::new()) });
        }
        Self { series, color_count: colors.len(), template }
    }

    pub fn panel_count(&self) -> usize {
        self.template.panels.len()
    }

    /// Returns an empty figure whose data columns are the series' keys followed by `headings`.
    pub fn new_figure(&self, headings: &[&str]) -> Figure {
        let mut figure = self.template.clone();
        figure.data_columns.extend(headings.iter().map(DataColumn::from));
        figure
    }

    /// Adds a caption sentence about the series. `describe` receives indices into [`Self::series`].
    pub fn add_series_note(
        &self,
        figure: &mut Figure,
        describe: impl Fn(&[usize]) -> Option<String>,
    ) {
        let all: Vec<usize> = (0..self.series.len()).collect();
        self.add_note(figure, describe(&all), describe);
    }

    /// Adds a caption sentence about the rows in `all`, some of which may belong to no series.
    pub fn add_rows_note(
        &self,
        figure: &mut Figure,
        all: &[Row],
        describe: impl Fn(&[Row]) -> Option<String>,
    ) {
        self.add_note(figure, describe(all), |indices| {
            let rows = indices.iter().flat_map(|position| &self.series[*position].rows);
            describe(&rows.copied().collect::<Vec<Row>>())
        });
    }

    fn add_note(
        &self,
        figure: &mut Figure,
        text: Option<String>,
        describe: impl Fn(&[usize]) -> Option<String>,
    ) {
        let Some(text) = text else { return };
        let of_color = |color: usize| {
            let indices = (0..self.series.len())
                .filter(|position| self.series[*position].color_index == color);
            let sentence = describe(&indices.collect::<Vec<usize>>())?;
            Some((color, self.template.series[color].0.clone(), sentence))
        };
        let by_series = (0..figure.series.len()).filter_map(of_color).collect();
        figure.caption.push(CaptionNote { text, by_series: Some(by_series) });
    }
}

/// Returns the columns that are mapped to colours, and those that are mapped to panels.
fn assign_columns(
    study: &Study,
    request: &PlotRequest,
    shown: &[Col],
    has_colors: bool,
) -> (Vec<Col>, Vec<Col>) {
    let mut color_by: Vec<Col> = request.color.iter().filter(|_| has_colors).cloned().collect();
    let mut facet_by: Vec<Col> = request.facet.iter().cloned().collect();
    let mut assigned: Vec<Col> = [&color_by[..], &facet_by].concat();
    assigned.extend(request.facet_row.iter().cloned());
    let mut rest: Vec<Col> = study.series_factors(&request.rows, shown, &assigned);
    if has_colors && color_by.is_empty() && !rest.is_empty() {
        color_by.push(rest.remove(0));
        if study.is_experiment(&color_by[0]) || color_by[0].id == study.game.id {
            // Faceting by a factor that only some folders or games vary would put them in separate
            // panels, so such a factor gets colours instead.
            let parts = Groups::new(&request.rows, &color_by);
            color_by.extend(rest.extract_if(.., |it| parts.iter().any(|rows| !it.varies_in(rows))));
        }
    }
    facet_by.extend(rest);
    (color_by, facet_by)
}

/// Returns a representative row for each level shown, and notes in the caption if any are omitted.
fn visible_levels(
    request: &PlotRequest,
    columns: &[Col],
    requested: &Option<Col>,
    max_levels: usize,
    figure: &mut Figure,
) -> Vec<Row> {
    let levels: Vec<Row> = Groups::new(&request.rows, columns).first_rows();
    if levels.len()
        <= if request.is_custom && requested.is_some() { MAX_ASKED_FOR } else { max_levels }
    {
        return levels;
    }
    let names = join_list(&short_names(columns), "and");
    figure.add_note(format!(
        "Shows {THINNED_LEVELS} of the {} values of {names}.",
        format_integer(levels.len())
    ));
    subsample(&levels, THINNED_LEVELS)
}

/// Colours each level by its rank in the whole study, so that it has the same colour in every plot.
/// Each factor has its own palette.
fn assign_colors(study: &Study, columns: &[Col], levels: &[Row]) -> Vec<Color> {
    let Some(first) = columns.first() else { return vec![palette::DEFAULT_COLOR; levels.len()] };
    let main: Option<Col> =
        study.model_factors().into_iter().find(|cause| !study.is_experiment(cause));
    let is_main = |factor: &Col| main.as_ref().is_some_and(|main| main.id == factor.id);
    let mut ranked_by: Vec<Col> = vec![first.clone()];
    if study.is_experiment(first) || first.id == study.game.id {
        // The main plot subdivides folders and games by these factors, and the colours must match.
        let parts = Groups::by(&study.cell_rows, first);
        let is_partial =
            |factor: &&Col| !is_main(factor) && parts.iter().any(|rows| !factor.varies_in(rows));
        ranked_by.extend(study.factors.iter().filter(is_partial).cloned());
    }
    ranked_by.extend(columns[1..].iter().cloned());
    let are_factors = ranked_by.iter().all(|column| column.is_among(&study.factors));
    let all: Vec<Row> =
        Groups::new(if are_factors { &study.cell_rows } else { &study.rows }, &ranked_by)
            .first_rows();
    let is_ramp =
        all.len() > if first.is_numeric() { palette::MAX_UNORDERED } else { palette::MAX_COLORS };

    // The main factor is the x axis of the first plot, so the best palette goes to the next one.
    let mut factors: Vec<&Col> = study.factors.iter().collect();
    factors.sort_by_key(|factor| is_main(factor));
    let palette_index =
        factors.iter().position(|factor| factor.id == first.id).unwrap_or(factors.len());
    let mut colors: Vec<Color> = Vec::new();
    for row in levels {
        let rank = all.partition_point(|level| compare_rows(&ranked_by, *level, *row).is_lt());
        let fraction = rank as f64 / (all.len() - 1) as f64;
        colors.push(if is_ramp {
            palette::sequential(fraction)
        } else {
            palette::categorical(palette_index, rank)
        });
    }
    colors
}
