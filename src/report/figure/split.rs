//! Gives every factor that a plot does not otherwise show a colour or a panel.

use super::Request;
use crate::analysis::data::{Col, EXPERIMENT, Groups, Row, compare, thinned};
use crate::analysis::labels::{settings, short_name};
use crate::analysis::study::Study;
use crate::base::words::{counted, grouped, listed};
use crate::plot::model::{Figure, Panel};
use crate::plot::palette::{self, Color};

const MOST_PANELS: usize = 9;

/// Colours or panels, where the user has named their column.
const MOST_ASKED_FOR: usize = 30;

/// Where there are too many colours or panels, so many are shown.
const FEWER: usize = 6;

pub struct Series {
    pub color: Color,
    /// Its place among all the colours of the plot.
    pub index: usize,
    pub rows: Vec<Row>,
}

pub struct Split {
    /// Each with its title.
    pub panels: Vec<(String, Vec<Series>)>,
    pub colors: usize,
    legend: Vec<(String, Color)>,
    notes: Vec<String>,
    subtitle: String,
}

impl Split {
    /// `shown` are the columns that the plot tells apart by itself.
    pub fn new(study: &Study, request: &Request, shown: &[Col], has_colors: bool) -> Self {
        let mut color_by: Vec<Col> = request.color.iter().filter(|_| has_colors).cloned().collect();
        let mut facet_by: Vec<Col> = request.facet.iter().cloned().collect();
        let mut rest =
            study.series_factors(&request.rows, shown, &[&color_by[..], &facet_by].concat());
        if has_colors && color_by.is_empty() && !rest.is_empty() {
            color_by.push(rest.remove(0));
            if color_by[0].name == EXPERIMENT {
                // A panel for a factor that only one folder has would keep the folders apart.
                let sets = Groups::new(&request.rows, &color_by);
                color_by.extend(
                    rest.extract_if(.., |factor| sets.iter().any(|rows| !factor.varies_in(rows))),
                );
            }
        }
        facet_by.extend(rest);

        let most = |asked: &Option<Col>, usual: usize| {
            if request.is_own && asked.is_some() { MOST_ASKED_FOR } else { usual }
        };
        let mut notes: Vec<String> = Vec::new();
        let mut choose = |columns: &[Col], most: usize| -> Vec<Row> {
            let levels: Vec<Row> =
                Groups::new(&request.rows, columns).iter().map(|rows| rows[0]).collect();
            if levels.len() <= most {
                return levels;
            }
            let names: Vec<&str> = columns.iter().map(|column| short_name(&column.name)).collect();
            notes.push(format!(
                "Shows {FEWER} of the {} values of {}.",
                grouped(levels.len()),
                listed(&names, "and")
            ));
            thinned(&levels, FEWER)
        };
        let (color_levels, facet_levels) = (
            choose(&color_by, most(&request.color, palette::MOST_COLORS)),
            choose(&facet_by, most(&request.facet, MOST_PANELS)),
        );
        let colors = colors(study, &color_by, &color_levels);

        let mut cells: Vec<Vec<Vec<Row>>> =
            vec![vec![Vec::new(); color_levels.len()]; facet_levels.len()];
        let mut hidden: usize = 0;
        for &row in &request.rows {
            let find = |columns: &[Col], levels: &[Row]| {
                levels.binary_search_by(|level| compare(columns, *level, row)).ok()
            };
            match (find(&facet_by, &facet_levels), find(&color_by, &color_levels)) {
                (Some(panel), Some(color)) => cells[panel][color].push(row),
                _ => hidden += 1,
            }
        }
        notes.extend((hidden > 0).then(|| format!("That leaves out {}.", counted(hidden, "row"))));
        let name = |columns: &[Col], row: Row| match columns {
            [only] if only.name == "case_name" => only.show(row),
            _ => settings(columns, row),
        };
        let panel = |(level, cells): (&Row, Vec<Vec<Row>>)| {
            let series = cells.into_iter().enumerate().map(|(index, rows)| Series {
                color: colors[index],
                index,
                rows,
            });
            (name(&facet_by, *level), series.filter(|series| !series.rows.is_empty()).collect())
        };
        let has_legend =
            color_by.iter().any(|column| !facet_by.iter().any(|facet| facet.name == column.name));
        Self {
            panels: facet_levels.iter().zip(cells).map(panel).collect(),
            colors: colors.len(),
            legend: color_levels
                .iter()
                .zip(&colors)
                .filter(|_| has_legend)
                .map(|(row, color)| (name(&color_by, *row), *color))
                .collect(),
            notes,
            subtitle: request.subtitle(),
        }
    }

    pub fn series(&self) -> impl Iterator<Item = &Series> {
        self.panels.iter().flat_map(|(_, series)| series)
    }

    /// A figure whose panels have been drawn on by `draw`, for each series in the order of
    /// [`Self::series`].
    pub fn figure(&self, mut draw: impl FnMut(&mut Panel, &Series)) -> Figure {
        let panel = |(title, series): &(String, Vec<Series>)| {
            let mut panel = Panel { title: title.clone(), ..Panel::default() };
            series.iter().for_each(|series| draw(&mut panel, series));
            panel
        };
        Figure {
            panels: self.panels.iter().map(panel).collect(),
            series: self.legend.clone(),
            caption: self.notes.clone(),
            subtitle: self.subtitle.clone(),
            ..Figure::default()
        }
    }
}

/// A value's colour follows from its rank among all the rows, so it is the same in every plot.
/// Each factor has a palette of its own.
fn colors(study: &Study, columns: &[Col], levels: &[Row]) -> Vec<Color> {
    let Some(first) = columns.first() else { return vec![palette::PLAIN; levels.len()] };
    let all: Vec<Row> = Groups::new(&study.rows, columns).iter().map(|rows| rows[0]).collect();
    let rank = |row: &Row| all.partition_point(|level| compare(columns, *level, *row).is_lt());
    if all.len() > palette::MOST_COLORS
        || (first.is_numeric() && all.len() > palette::MOST_UNORDERED)
    {
        return levels
            .iter()
            .map(|row| palette::ordered(rank(row) as f64 / (all.len() - 1) as f64))
            .collect();
    }
    // The first of the causes is the x axis of the main plot, so the best palette goes to the next.
    let mut factors: Vec<&Col> = study.factors.iter().collect();
    let main = study.causes().first().map(|cause| cause.name.clone());
    factors.sort_by_key(|factor| Some(&factor.name) == main.as_ref() && factor.name != EXPERIMENT);
    let own = factors.iter().position(|factor| factor.name == first.name).unwrap_or(factors.len());
    // Folders get the best palette where they are split further, and the last where they are not.
    let is_folder_alone = first.name == EXPERIMENT && columns.len() == 1 && factors.len() > 2;
    let family = if is_folder_alone { palette::LAST_FAMILY } else { own };
    levels.iter().map(|row| palette::distinct(family, rank(row))).collect()
}
