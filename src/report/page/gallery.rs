//! The quickest, the median and the slowest board: of each cell, and of the whole sweep.

use std::collections::HashMap;

use rayon::prelude::*;
use serde::Serialize;

use super::pack::pack;
use crate::analysis::answer::Analysis;
use crate::analysis::column::{Col, Row};
use crate::analysis::groups::{Groups, select, thinned};
use crate::analysis::measure::Measure;
use crate::analysis::slice::RowSlice;
use crate::analysis::study::Study;
use crate::base::error::Result;
use crate::base::words::{counted, grouped, significant};
use crate::job::Job;
use crate::model::game::Rules;
use crate::model::params::SEED;
use crate::param::settings::Settings;
use crate::param::spec::Role;
use crate::report::wording::notes::unbounded_cause;
use crate::report::wording::values::{arguments, condition, series_name, setting};
use crate::store::columns::ColumnId;

const WHOLE_SWEEP: &str = "the whole sweep";

const MOST_CELLS: usize = 300;

/// Pictures are drawn, the smallest first, until they have this many squares together.
const MOST_SQUARES: u64 = 120_000;

/// Boards with no more squares than this together are drawn in full, and more are sketched.
const MOST_SQUARES_IN_FULL: u64 = 450;

/// The packed pictures' share of the page's 5 MB.
const PICTURE_BYTES: usize = 1_300_000;

/// A picture that is larger than this is not written out in the page, but only packed.
const LARGEST_INLINE: usize = 250_000;

/// Pictures are packed in so many parts, each at once and unpacked only when it is needed.
const PICTURES_IN_PART: usize = 36;

#[derive(Serialize)]
pub struct Gallery {
    /// The first is what the page shows without its script.
    choices: Vec<Lineup>,
    /// The first choice's pictures, as SVG.
    inline: Vec<String>,
    packed: String,
    packed_pictures: Vec<String>,
    note: String,
}

/// Up to three boards of some rows.
#[derive(Serialize)]
struct Lineup {
    choice: String,
    note: String,
    boards: Vec<ShownBoard>,
}

#[derive(Serialize)]
struct ShownBoard {
    #[serde(skip)]
    row: Row,
    heading: &'static str,
    length: String,
    #[serde(skip)]
    is_simulated: bool,
    /// The commands that give its mean, and that play one game on it.
    run: String,
    play: String,
    /// Its part of the packed pictures, and its place there. `None` if the page has no room for it.
    picture: Option<(usize, usize)>,
}

/// Boards of one size have most of their markup in common, so each piece of it is kept once.
#[derive(Default, Serialize)]
struct PicturePart<'a> {
    pieces: Vec<&'a str>,
    /// Each picture as runs of pieces: the first, and the one after the last.
    pictures: Vec<Vec<[usize; 2]>>,
}

impl Gallery {
    /// `None` for a game without a board.
    pub fn of(analysis: &Analysis<'_>) -> Result<Option<Self>> {
        let mean = Measure::mean(analysis.study)?;
        let (study, cells) = (analysis.study, &analysis.cells.groups);
        let (mut choices, mut drawable): (Vec<Lineup>, Vec<Row>) = (Vec::new(), Vec::new());
        let games = Groups::by(&study.rows, &study.game);
        for all in games.iter() {
            let mut rows: Vec<Row> = select(all, |row| !mean.at(row).is_nan());
            rows.sort_unstable();
            if rows.is_empty() || draw(&study.data.settings(&rows[..1])?, 1)?.is_empty() {
                continue;
            }
            let game = (games.len() > 1).then(|| setting(&study.game, rows[0]));
            choices.push(usual(&mean, all, &rows, game.as_deref())?);
            choices.push(Lineup::new(&mean, game.unwrap_or(WHOLE_SWEEP.into()), &rows));
            drawable.push(rows[0]);
        }
        if choices.is_empty() {
            return Ok(None);
        }
        let mut note = String::new();
        if cells.len() < study.rows.len() {
            let mut cells: Vec<&[Row]> = cells.list();
            let game = |row: Row| study.game.key(row);
            cells.retain(|cell| drawable.iter().any(|row| game(*row) == game(cell[0])));
            for cell in thinned(&cells, MOST_CELLS) {
                let rows: Vec<Row> = select(cell, |row| !mean.at(row).is_nan());
                choices.push(Lineup::new(&mean, series_name(&study.keys(), cell[0]), &rows));
            }
            if cells.len() > MOST_CELLS {
                note = format!(
                    "The list has {MOST_CELLS} of the {} combinations.",
                    grouped(cells.len())
                );
            }
        }
        let rows_of =
            |lineup: &Lineup| -> Vec<Row> { lineup.boards.iter().map(|board| board.row).collect() };
        let first: Vec<Row> = rows_of(&choices[0]);
        let repeats = choices.extract_if(1.., |it| it.boards.is_empty() || rows_of(it) == first);
        repeats.count();

        let shown: Vec<Row> = choices.iter().flat_map(rows_of).collect();
        let settings: Vec<Settings> = study.data.settings(&shown)?;
        // The first two choices hold the boards that most readers want.
        let favoured = choices.iter().take(2).map(|lineup| lineup.boards.len()).sum();
        let pictures: Vec<(usize, String)> = draw(&settings, favoured)?;
        let mut boards: Vec<&mut ShownBoard> =
            choices.iter_mut().flat_map(|it| &mut it.boards).collect();
        for (board, settings) in boards.iter_mut().zip(&settings) {
            let folder = &study.data.sets[study.data.set_of(board.row)].folder;
            let arguments = arguments(settings, folder);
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
        let parts: Vec<&[(usize, String)]> = pictures.chunks(PICTURES_IN_PART).collect();
        let packed: Vec<String> =
            parts.par_iter().map(|part| pack(&PicturePart::new(part))).collect::<Result<_>>()?;
        let mut packed_pictures: Vec<String> = Vec::new();
        for (part, packed) in parts.iter().zip(packed) {
            if packed_pictures.iter().map(String::len).sum::<usize>() + packed.len()
                <= PICTURE_BYTES
            {
                for (place, (board, _)) in part.iter().enumerate() {
                    boards[*board].picture = Some((packed_pictures.len(), place));
                }
                packed_pictures.push(packed);
            }
        }
        let mut inline: Vec<String> = vec![String::new(); first.len()];
        for (board, svg) in pictures {
            if board < inline.len() && svg.len() <= LARGEST_INLINE {
                inline[board] = svg;
            }
        }
        Ok(Some(Self { packed: pack(&choices)?, choices, inline, packed_pictures, note }))
    }
}

/// What `run` needs beside a board's arguments to simulate the same games.
fn simulation_flags(settings: &Settings) -> Vec<String> {
    let own =
        settings.unusual().filter(|(spec, _)| spec.role == Role::Simulation && !SEED.names(spec));
    own.map(|(spec, value)| format!("--{} {value}", spec.flag())).collect()
}

/// One game's boards at the usual values of the factors. Of `all` its rows, `rows` have a mean. Where
/// each cell has one board, the factors that choose it are left free.
fn usual(mean: &Measure<'_>, all: &[Row], rows: &[Row], game: Option<&str>) -> Result<Lineup> {
    let study: &Study = mean.study;
    let is_layout = |it: &Col| {
        matches!(it.id, ColumnId::Var(_))
            || it.spec.as_ref().is_some_and(|it| it.role == Role::Layout)
    };
    let mut free: Vec<Col> = Vec::new();
    let mut slice =
        RowSlice::usual_among(study, all, &free, &|row| rows.binary_search(&row).is_ok());
    for is_freed in [is_layout, |factor: &Col| factor.is_size()] {
        let count = Lineup::distinct_boards(mean, &slice.rows).len();
        if count < 3 || !study.depends_on_seed(&slice.rows[..1])?[0] {
            free.extend(study.factors.iter().filter(|factor| is_freed(factor)).cloned());
            slice =
                RowSlice::usual_among(study, all, &free, &|row| rows.binary_search(&row).is_ok());
        }
    }
    if slice.rows.iter().all(|row| mean.stands_in(*row))
        && !study.depends_on_seed(&slice.rows[..1])?[0]
    {
        // The means then differ by their dice alone.
        slice.rows = Groups::new(&slice.rows, &study.factors).firsts();
    }
    let choice = match (game, condition(&slice.fixed)) {
        (game, _) if slice.fixed.is_empty() => game.unwrap_or(WHOLE_SWEEP).into(),
        (Some(game), condition) => format!("{game}, {condition}"),
        (None, condition) => condition,
    };
    Ok(Lineup::new(mean, choice, &slice.rows))
}

impl Lineup {
    /// From the quickest to the slowest. Rows of one board under the same rules have one exact mean.
    fn distinct_boards(mean: &Measure<'_>, rows: &[Row]) -> Vec<Row> {
        let mut boards: Vec<(f64, Row)> = rows.iter().map(|row| (mean.at(*row), *row)).collect();
        boards.sort_by(|a, b| a.0.total_cmp(&b.0));
        if boards.first().map(|it| it.0) == boards.last().map(|it| it.0) {
            boards.truncate(1);
        }
        boards.into_iter().map(|(_, row)| row).collect()
    }

    fn new(mean: &Measure<'_>, choice: String, rows: &[Row]) -> Self {
        let all: Vec<Row> = Self::distinct_boards(mean, rows);
        let headings: &[&str] = match all.len() {
            1 => &["The board"],
            2 => &["Quickest", "Slowest"],
            count if count.is_multiple_of(2) => &["Quickest", "Near median", "Slowest"],
            _ => &["Quickest", "Median", "Slowest"],
        };
        let mut boards: Vec<ShownBoard> = Vec::new();
        for (row, heading) in thinned(&all, 3).into_iter().zip(headings) {
            let length = match mean.at(row) {
                f64::INFINITY => unbounded_cause(mean.study, &[row]).into(),
                rounds if mean.stands_in(row) => {
                    format!("{} rounds, simulated", significant(rounds, 4))
                }
                rounds => format!("{} rounds", significant(rounds, 4)),
            };
            boards.push(ShownBoard {
                row,
                heading,
                length,
                is_simulated: mean.stands_in(row),
                run: String::new(),
                play: String::new(),
                picture: None,
            });
        }
        let note = if all.len() > 1 {
            format!("Of {}", counted(all.len(), "board"))
        } else {
            "The board".into()
        };
        Self { note: format!("{note} for {choice}."), choice, boards }
    }
}

/// The pictures that are affordable, each with its board's place. The first `favoured` come first.
fn draw(settings: &[Settings], favoured: usize) -> Result<Vec<(usize, String)>> {
    let jobs: Vec<Job> = settings.par_iter().map(Job::new).collect::<Result<_>>()?;
    let mut order: Vec<usize> = (0..jobs.len()).collect();
    order[favoured..]
        .sort_by_key(|board| jobs[*board].rules.tabled().map_or(0, Rules::state_count_hint));
    let mut squares: u64 = 0;
    order.retain(|board| {
        squares =
            squares.saturating_add(jobs[*board].rules.tabled().map_or(0, Rules::state_count_hint));
        *board < favoured || squares <= MOST_SQUARES
    });
    let pictures = order.into_par_iter().map(|board| {
        let Some(rules) = jobs[board].rules.tabled() else { return Ok(None) };
        let svg =
            if squares <= MOST_SQUARES_IN_FULL { rules.picture()? } else { rules.sketch()? };
        Ok(svg.map(|svg| (board, svg)))
    });
    Ok(pictures.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

impl<'a> PicturePart<'a> {
    fn new(pictures: &'a [(usize, String)]) -> Self {
        let mut part = Self::default();
        let mut places: HashMap<&str, usize> = HashMap::new();
        for (_, svg) in pictures {
            let mut runs: Vec<[usize; 2]> = Vec::new();
            for piece in svg.split_inclusive('\n') {
                let place = *places.entry(piece).or_insert(part.pieces.len());
                if place == part.pieces.len() {
                    part.pieces.push(piece);
                }
                match runs.last_mut() {
                    Some([_, end]) if *end == place => *end += 1,
                    _ => runs.push([place, place + 1]),
                }
            }
            part.pictures.push(runs);
        }
        part
    }
}
