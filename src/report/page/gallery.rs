//! The page's gallery of the quickest, median and slowest board of each cell and of the sweep.

use std::collections::HashMap;

use rayon::prelude::*;
use serde::Serialize;

use super::pack::pack;
use crate::analysis::column::{Col, Row};
use crate::analysis::groups::{Groups, filter_rows, subsample};
use crate::analysis::measure::Measure;
use crate::analysis::overview::Analysis;
use crate::analysis::slice::RowSlice;
use crate::analysis::study::Study;
use crate::base::error::Result;
use crate::base::text::{format_integer, format_significant, pluralize};
use crate::columns::ColumnId;
use crate::job::Job;
use crate::model::game::TabularRules;
use crate::model::params::SEED;
use crate::param::settings::Settings;
use crate::param::spec::Role;
use crate::report::text::notes::unbounded_cause;
use crate::report::text::values::{
    command_arguments, format_condition, format_setting, series_name,
};

const WHOLE_SWEEP: &str = "the whole sweep";

const MAX_CELLS: usize = 300;

/// Boards are drawn, smallest first, until their total number of squares reaches this limit.
const MAX_SQUARES: u64 = 120_000;

/// If the boards have more squares than this in total, they are drawn as thumbnails.
const MAX_SQUARES_IN_FULL: u64 = 450;

/// The packed pictures' share of the page's 5 MB budget.
const MAX_PICTURE_BYTES: usize = 1_300_000;

/// A larger picture is included only in packed form, not as inline SVG.
const MAX_INLINE_BYTES: usize = 250_000;

/// Pictures are compressed in chunks of this many, which the script unpacks on demand.
const PICTURES_PER_CHUNK: usize = 36;

#[derive(Serialize)]
pub struct Gallery {
    /// The page shows the first selection even without JavaScript.
    choices: Vec<BoardSelection>,
    /// The first selection's pictures, as SVG.
    inline: Vec<String>,
    packed: String,
    packed_pictures: Vec<String>,
    note: String,
}

/// Up to three boards that represent a set of rows.
#[derive(Serialize)]
struct BoardSelection {
    choice: String,
    note: String,
    boards: Vec<GalleryBoard>,
}

#[derive(Serialize)]
struct GalleryBoard {
    #[serde(skip)]
    row: Row,
    heading: &'static str,
    length: String,
    #[serde(skip)]
    is_simulated: bool,
    /// The commands that compute the board's mean, and that play one game on it.
    run: String,
    play: String,
    /// The picture's chunk and its index within it, or `None` if the page has no room for it.
    picture: Option<(usize, usize)>,
}

/// Pictures with their lines deduplicated, since boards of one size share most of their markup.
#[derive(Default, Serialize)]
struct PictureChunk<'a> {
    pieces: Vec<&'a str>,
    /// Each picture as a list of half-open ranges of `pieces`.
    pictures: Vec<Vec<[usize; 2]>>,
}

impl Gallery {
    /// `None` for a game without a board.
    pub fn new(analysis: &Analysis<'_>) -> Result<Option<Self>> {
        let mean = Measure::mean(analysis.study)?;
        let (study, cells) = (analysis.study, &analysis.cells.groups);
        let (mut choices, mut drawable): (Vec<BoardSelection>, Vec<Row>) = (Vec::new(), Vec::new());
        let games = Groups::by(&study.rows, &study.game);
        for all in games.iter() {
            let mut rows: Vec<Row> = filter_rows(all, |row| !mean.at(row).is_nan());
            rows.sort_unstable();
            if rows.is_empty() || render_pictures(&study.data.settings(&rows[..1])?, 1)?.is_empty()
            {
                continue;
            }
            let game = (games.len() > 1).then(|| format_setting(&study.game, rows[0]));
            choices.push(default_selection(&mean, all, &rows, game.as_deref())?);
            choices.push(BoardSelection::new(&mean, game.unwrap_or(WHOLE_SWEEP.into()), &rows));
            drawable.push(rows[0]);
        }
        if choices.is_empty() {
            return Ok(None);
        }
        let mut note = String::new();
        if cells.len() < study.rows.len() {
            let mut cells: Vec<&[Row]> = cells.to_vec();
            let game = |row: Row| study.game.key(row);
            cells.retain(|cell| drawable.iter().any(|row| game(*row) == game(cell[0])));
            for cell in subsample(&cells, MAX_CELLS) {
                let rows: Vec<Row> = filter_rows(cell, |row| !mean.at(row).is_nan());
                choices.push(BoardSelection::new(
                    &mean,
                    series_name(&study.cell_keys(), cell[0]),
                    &rows,
                ));
            }
            if cells.len() > MAX_CELLS {
                note = format!(
                    "The list has {MAX_CELLS} of the {} combinations.",
                    format_integer(cells.len())
                );
            }
        }
        let rows_of = |selection: &BoardSelection| -> Vec<Row> {
            selection.boards.iter().map(|board| board.row).collect()
        };
        let first: Vec<Row> = rows_of(&choices[0]);
        let repeats = choices.extract_if(1.., |it| it.boards.is_empty() || rows_of(it) == first);
        repeats.count();

        let shown: Vec<Row> = choices.iter().flat_map(rows_of).collect();
        let settings: Vec<Settings> = study.data.settings(&shown)?;
        // The first two selections have the boards that most readers want.
        let priority_count = choices.iter().take(2).map(|selection| selection.boards.len()).sum();
        let pictures: Vec<(usize, String)> = render_pictures(&settings, priority_count)?;
        let mut boards: Vec<&mut GalleryBoard> =
            choices.iter_mut().flat_map(|it| &mut it.boards).collect();
        for (board, settings) in boards.iter_mut().zip(&settings) {
            let set = &study.data.sets[study.data.folder_of(board.row)];
            // Until its sweep finishes, a folder may hold the board files of an earlier one.
            let folder = set.completion.is_none().then_some(set.folder.as_path());
            let arguments = command_arguments(settings, folder);
            let mut run: Vec<String> = vec!["boardsweep run".into(), arguments.clone()];
            run.extend(if board.is_simulated {
                simulation_flags(settings)
            } else {
                vec!["--games 0".into()]
            });
            run.retain(|words| !words.is_empty());
            board.run = run.join(" ");
            board.play = format!("boardsweep play {arguments}").trim_end().to_owned();
        }
        let chunks: Vec<&[(usize, String)]> = pictures.chunks(PICTURES_PER_CHUNK).collect();
        let packed: Vec<String> = chunks
            .par_iter()
            .map(|chunk| pack(&PictureChunk::new(chunk)))
            .collect::<Result<_>>()?;
        let mut packed_pictures: Vec<String> = Vec::new();
        for (chunk, packed) in chunks.iter().zip(packed) {
            if packed_pictures.iter().map(String::len).sum::<usize>() + packed.len()
                <= MAX_PICTURE_BYTES
            {
                for (position, (board, _)) in chunk.iter().enumerate() {
                    boards[*board].picture = Some((packed_pictures.len(), position));
                }
                packed_pictures.push(packed);
            }
        }
        let mut inline: Vec<String> = vec![String::new(); first.len()];
        for (board, svg) in pictures {
            if board < inline.len() && svg.len() <= MAX_INLINE_BYTES {
                inline[board] = svg;
            }
        }
        Ok(Some(Self { packed: pack(&choices)?, choices, inline, packed_pictures, note }))
    }
}

/// Returns the additional flags that `run` needs to repeat a board's simulation.
fn simulation_flags(settings: &Settings) -> Vec<String> {
    let flags = settings
        .non_default()
        .filter(|(spec, _)| spec.role == Role::Simulation && !SEED.matches(spec));
    flags.map(|(spec, value)| format!("--{} {value}", spec.flag())).collect()
}

/// Selects from one game's boards, with the factors at typical values. `rows` is the sorted subset
/// of `all` that has a mean. If that leaves too few boards, the layout and size factors may vary.
fn default_selection(
    mean: &Measure<'_>,
    all: &[Row],
    rows: &[Row],
    game: Option<&str>,
) -> Result<BoardSelection> {
    let study: &Study = mean.study;
    let is_layout = |it: &Col| {
        matches!(it.id, ColumnId::Var(_))
            || it.spec.as_ref().is_some_and(|it| it.role == Role::Layout)
    };
    let mut free: Vec<Col> = Vec::new();
    let mut slice =
        RowSlice::typical_among(study, all, &free, &|row| rows.binary_search(&row).is_ok());
    for should_free in [is_layout, |factor: &Col| factor.is_size()] {
        let count = BoardSelection::sorted_boards(mean, &slice.rows).len();
        if count < 3 || !study.depends_on_seed(&slice.rows[..1])?[0] {
            free.extend(study.factors.iter().filter(|factor| should_free(factor)).cloned());
            slice =
                RowSlice::typical_among(study, all, &free, &|row| rows.binary_search(&row).is_ok());
        }
    }
    if slice.rows.iter().all(|row| mean.uses_fallback(*row))
        && !study.depends_on_seed(&slice.rows[..1])?[0]
    {
        // The means then differ only by simulation noise, so keep one row per cell.
        slice.rows = Groups::new(&slice.rows, &study.factors).first_rows();
    }
    let choice = match (game, format_condition(&slice.fixed)) {
        (game, _) if slice.fixed.is_empty() => game.unwrap_or(WHOLE_SWEEP).into(),
        (Some(game), condition) => format!("{game}, {condition}"),
        (None, condition) => condition,
    };
    Ok(BoardSelection::new(mean, choice, &slice.rows))
}

impl BoardSelection {
    /// Sorts rows from quickest to slowest. If all their means are equal, they count as one board.
    fn sorted_boards(mean: &Measure<'_>, rows: &[Row]) -> Vec<Row> {
        let mut boards: Vec<(f64, Row)> = rows.iter().map(|row| (mean.at(*row), *row)).collect();
        boards.sort_by(|a, b| a.0.total_cmp(&b.0));
        if boards.first().map(|it| it.0) == boards.last().map(|it| it.0) {
            boards.truncate(1);
        }
        boards.into_iter().map(|(_, row)| row).collect()
    }

    fn new(mean: &Measure<'_>, choice: String, rows: &[Row]) -> Self {
        let all: Vec<Row> = Self::sorted_boards(mean, rows);
        let headings: &[&str] = match all.len() {
            1 => &["The board"],
            2 => &["Quickest", "Slowest"],
            count if count.is_multiple_of(2) => &["Quickest", "Near median", "Slowest"],
            _ => &["Quickest", "Median", "Slowest"],
        };
        let mut boards: Vec<GalleryBoard> = Vec::new();
        for (row, heading) in subsample(&all, 3).into_iter().zip(headings) {
            let length = match mean.at(row) {
                f64::INFINITY => unbounded_cause(mean.study, &[row]).into(),
                rounds if mean.uses_fallback(row) => {
                    format!("{} rounds, simulated", format_significant(rounds, 4))
                }
                rounds => format!("{} rounds", format_significant(rounds, 4)),
            };
            boards.push(GalleryBoard {
                row,
                heading,
                length,
                is_simulated: mean.uses_fallback(row),
                run: String::new(),
                play: String::new(),
                picture: None,
            });
        }
        let note = if all.len() > 1 {
            format!("Of {}", pluralize(all.len(), "board"))
        } else {
            "The board".into()
        };
        Self { note: format!("{note} for {choice}."), choice, boards }
    }
}

/// Renders the boards that fit the budget, as (index, SVG) pairs. The first `priority_count` boards
/// come first and are exempt from the budget.
fn render_pictures(settings: &[Settings], priority_count: usize) -> Result<Vec<(usize, String)>> {
    let jobs: Vec<Job> = settings.par_iter().map(Job::new).collect::<Result<_>>()?;
    let mut order: Vec<usize> = (0..jobs.len()).collect();
    order[priority_count..].sort_by_key(|board| {
        jobs[*board].rules.as_tabular().map_or(0, TabularRules::state_count_hint)
    });
    let mut squares: u64 = 0;
    order.retain(|board| {
        squares = squares.saturating_add(
            jobs[*board].rules.as_tabular().map_or(0, TabularRules::state_count_hint),
        );
        *board < priority_count || squares <= MAX_SQUARES
    });
    let pictures = order.into_par_iter().map(|board| {
        let Some(rules) = jobs[board].rules.as_tabular() else { return Ok(None) };
        let svg = if squares <= MAX_SQUARES_IN_FULL {
            rules.board_svg()?
        } else {
            rules.thumbnail_svg()?
        };
        Ok(svg.map(|svg| (board, svg)))
    });
    Ok(pictures.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

impl<'a> PictureChunk<'a> {
    fn new(pictures: &'a [(usize, String)]) -> Self {
        let mut chunk = Self::default();
        let mut piece_indices: HashMap<&str, usize> = HashMap::new();
        for (_, svg) in pictures {
            let mut runs: Vec<[usize; 2]> = Vec::new();
            for piece in svg.split_inclusive('\n') {
                let position = *piece_indices.entry(piece).or_insert(chunk.pieces.len());
                if position == chunk.pieces.len() {
                    chunk.pieces.push(piece);
                }
                match runs.last_mut() {
                    Some([_, end]) if *end == position => *end += 1,
                    _ => runs.push([position, position + 1]),
                }
            }
            chunk.pictures.push(runs);
        }
        chunk
    }
}
