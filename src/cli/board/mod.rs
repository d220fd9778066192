//! The `board` command, which describes one Snakes & Ladders board. `grid` draws the board as text,
//! `stats` and `games` format its statistics, and `files` writes its file and pictures.

pub mod files;
mod games;
pub mod grid;
pub mod stats;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use clap::{Args, ValueEnum};
use serde_json::Value;

use super::flags::{self, JobFlags, ParamFilter};
use super::output::{Output, check_destinations, check_extension};
use super::progress::with_status;
use crate::base::cancel::CancelToken;
use crate::base::datum::Datum;
use crate::base::error::{Error, Result};
use crate::base::text::pluralize;
use crate::cli::terminal::{print, warn, wrapped};
use crate::cli::view::job::heading;
use crate::engine::distribution::AMBIGUOUS_QUANTILE;
use crate::experiment::point::Point;
use crate::games::snakes::game::NAME;
use crate::games::snakes::picture::shading::Shading;
use crate::games::snakes::rules::Snakes;
use crate::games::snakes::stats::{
    BoardStats, PlayingTime, PositionDistribution, TransitionMatrix,
};
use crate::input::number::parse_non_negative;
use crate::job::board::{BoardAnalysis, PlayerCountStats};
use crate::model::params::SEED;
use crate::model::params::parse_players;
use crate::param::catalog::{Catalog, ParamId};
use files::BoardFiles;

/// The default number of shortest games to list.
pub const DEFAULT_ROUTES: u32 = 3;

/// Draw a Snakes & Ladders board, and show its shortest games and the effect of each snake and
/// ladder
#[derive(Args)]
#[command(after_help = "Examples:
  boardsweep board --board classic --players 2..4 --pdf classic.pdf
  boardsweep board --size 8 --seed 3 --save mine.toml")]
pub struct BoardCommand {
    /// Number of shortest games to list, roll by roll
    #[arg(long, value_name = "N", default_value_t = DEFAULT_ROUTES, value_parser = flags::count_up_to(10_000))]
    routes: u32,

    /// Show the probability that a token is on each square after this many turns, and shade the
    /// picture by it unless --shade is given
    #[arg(long, value_name = "TURNS", value_parser = flags::count_up_to(1_000_000))]
    after: Option<u32>,

    /// Also show the length of a game for each of these numbers of players, such as 2..4
    #[arg(long, value_name = "LIST")]
    players: Vec<String>,

    /// Duration of a turn, used to show and print the playing time in minutes, by default for 2 to 4 players
    #[arg(long, value_name = "MINUTES", value_parser = parse_non_negative)]
    minutes_per_turn: Option<f64>,

    /// Show each seat's probability of finishing first from these squares, such as 65,81, with the
    /// first seat to move
    #[arg(long, value_name = "SQUARES")]
    tokens: Option<String>,

    /// Show this number for each square, and shade the picture by it
    #[arg(long, value_name = "NUMBER", ignore_case = true)]
    shade: Option<Shade>,

    /// Print the board and its statistics as JSON
    #[arg(long)]
    json: bool,

    /// Write the transition matrix of one turn as CSV, with a row for each starting square
    #[arg(long, value_name = "FILE")]
    matrix: Option<PathBuf>,

    #[command(flatten)]
    files: BoardFiles,

    #[command(flatten)]
    job: JobFlags<SingleTokenParams>,
}

#[derive(Clone, Copy, ValueEnum, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
enum Shade {
    /// The expected number of rolls that a token makes from the square
    Visits,
    /// The expected number of turns that a token needs from the square
    #[value(alias = "turns_left")]
    TurnsLeft,
}

impl Shade {
    fn shading(self, analysis: &BoardAnalysis<'_>, cancel: &CancelToken) -> Result<Shading> {
        let (description, values) = match self {
            Self::Visits => (
                "How often a token rolls from each square, on average in a game",
                analysis.visits(cancel)?,
            ),
            Self::TurnsLeft => (
                "The turns that a token still needs from each square, on average",
                analysis.turns_left(cancel)?,
            ),
        };
        Ok(Shading::new(description.to_owned(), values))
    }
}

fn position_shading(after: &PositionDistribution) -> Shading {
    Shading::new(
        stats::positions_title(after),
        after.probabilities.iter().map(|p| Some(100.0 * p)).collect(),
    )
}

/// The parameters that decide how one token moves on the board.
struct SingleTokenParams;

impl ParamFilter for SingleTokenParams {
    fn includes(catalog: &Catalog, id: ParamId) -> bool {
        let is_game_param = catalog.owners(id).iter().any(|game| game == NAME);
        (is_game_param && !catalog[id].multiplayer_only) || SEED.matches(&catalog[id])
    }
}

impl BoardCommand {
    pub fn execute(self, cancel: &CancelToken) -> Result<()> {
        let (Point { settings, .. }, inputs) = self.job.point()?;
        let rules = Snakes::new(&settings)?;
        let analysis = BoardAnalysis::new(&rules);
        if self.after.is_some() || self.matrix.is_some() {
            analysis.check_turns_end()?;
        }
        let json = self.json.then(|| PathBuf::from("-"));
        let mut outputs = vec![("--json", json.as_ref()), ("--matrix", self.matrix.as_ref())];
        outputs.extend(self.files.paths());
        let is_stdout_taken = check_destinations(&outputs, &inputs)?;
        self.files.check()?;
        if let Some(path) = &self.matrix {
            check_extension("--matrix", path, &["csv"])?;
        }

        let tokens =
            self.tokens.as_ref().map(|text| games::parse_tokens(text, &rules)).transpose()?;

        let games = self.games(&analysis, cancel)?;
        let times: Vec<PlayingTime> =
            games.iter().map(|game| game.playing_time(self.minutes_per_turn)).collect();
        let after = self.after.map(|turns| analysis.positions_after(turns, cancel)).transpose()?;
        let shading = self.shade.map(|shade| shade.shading(&analysis, cancel)).transpose()?;
        self.files.write(
            &rules,
            &times,
            shading.as_ref().or(after.as_ref().map(position_shading).as_ref()),
        )?;
        if let Some(path) = &self.matrix {
            let rows = transition_matrix_rows(&rules, analysis.transition_matrix()?);
            let mut output = Output::open(path)?;
            // A cancelled write never reaches `finish`, so it leaves no partial file.
            output.write_csv(rows.take_while(|_| !cancel.is_signalled()))?;
            cancel.check()?;
            output.finish()?;
        }
        if is_stdout_taken && !self.json {
            return Ok(());
        }

        let stats = compute_stats(&rules, self.routes, cancel)?;
        let wins = tokens
            .as_ref()
            .map(|squares| analysis.win_probabilities(squares, cancel))
            .transpose()?;
        if self.json {
            let mut object = stats::json(rules.board(), &stats);
            if let Some(after) = &after {
                object.insert("after".into(), stats::positions_json(after));
            }
            if !games.is_empty() {
                object.insert("games".into(), games::json(&games, self.minutes_per_turn));
            }
            object.extend(wins.map(|wins| ("p_win".to_owned(), wins.into())));
            if let Some((shade, shading)) = self.shade.zip(shading) {
                object.insert(<&str>::from(shade).into(), shading.values().into());
            }
            return print(&format!("{:#}\n", Value::Object(object)));
        }
        let mut parts = vec![heading(&settings)];
        parts.extend(stats::text(rules.board(), &stats));
        if !games.is_empty() {
            parts.push(games::text(&games, self.minutes_per_turn));
        }
        if let Some(after) = &after {
            parts.push(stats::positions_text(after));
        }
        if let Some(shading) = shading {
            let numbers = grid::grid(rules.board().squares, |square| shading.label(square));
            parts.push(wrapped(&format!("{}:", shading.description())) + &numbers);
        }
        parts.extend(tokens.zip(wins).map(|(squares, wins)| games::race_text(&squares, &wins)));
        print(&parts.join("\n"))
    }

    fn games(
        &self,
        analysis: &BoardAnalysis<'_>,
        cancel: &CancelToken,
    ) -> Result<Vec<PlayerCountStats>> {
        if self.minutes_per_turn == Some(0.0) {
            return Err(Error::input("`--minutes-per-turn` must be above 0"));
        }
        let mut counts = parse_players(&self.players)?;
        if counts.is_empty() && self.minutes_per_turn.is_some() {
            counts.extend(2..=4);
        }
        let games: Vec<PlayerCountStats> =
            counts.into_iter().map(|it| analysis.for_players(it, cancel)).collect::<Result<_>>()?;
        if games.iter().any(|game| game.has_ambiguous_quantile) {
            warn(&format!("some exact statistics are missing: {AMBIGUOUS_QUANTILE}"));
        }
        Ok(games)
    }
}

/// Computes the board's statistics, and shows progress if that is slow.
pub fn compute_stats(rules: &Snakes, routes: u32, cancel: &CancelToken) -> Result<BoardStats> {
    let (jumps, done) = (rules.board().jumps.len(), Arc::new(AtomicUsize::new(0)));
    let shown = Arc::clone(&done);
    let status = move |_| {
        let done = shown.load(Relaxed);
        (done as f64 / jumps.max(1) as f64, vec![format!("{done} of {}", pluralize(jumps, "jump"))])
    };
    with_status("solving the board without each jump", status, || {
        BoardAnalysis::new(rules).stats(routes as usize, cancel, || {
            done.fetch_add(1, Relaxed);
        })
    })
}

/// A header, and a row for each state that a token can be in between turns.
fn transition_matrix_rows(
    rules: &Snakes,
    mut transitions: TransitionMatrix,
) -> impl Iterator<Item = Vec<String>> {
    let mut names: Vec<String> = Vec::new();
    for (index, square) in transitions.squares.iter().enumerate() {
        let is_waiting = index > rules.board().squares as usize;
        names.push(if is_waiting { format!("{square} waiting") } else { square.to_string() });
    }
    let header = [vec!["from".to_owned()], names.clone()].concat();
    let rows = names.into_iter().enumerate().map(move |(index, name)| {
        let mut row: Vec<String> = vec![name];
        for probability in transitions.row(index) {
            row.push(if probability == 0.0 {
                "0".to_owned()
            } else {
                Datum::from(probability).to_csv()
            });
        }
        row
    });
    std::iter::once(header).chain(rows)
}
