//! The `board` command, which describes one Snakes & Ladders board. `grid` draws the board as text,
//! `stats` formats its statistics, and `files` writes its file and pictures. `design` uses all
//! three.

pub mod files;
pub mod grid;
pub mod stats;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use clap::Args;
use serde_json::{Value, json};

use super::flags::{self, JobFlags, ParamFilter};
use super::output::{Output, check_destinations, check_extension};
use super::progress::with_status;
use crate::base::cancel::CancelToken;
use crate::base::datum::Datum;
use crate::base::error::Result;
use crate::base::text::{format_probability, pluralize};
use crate::cli::terminal::{print, warn};
use crate::cli::view::job::heading;
use crate::engine::distribution::AMBIGUOUS_QUANTILE;
use crate::experiment::point::Point;
use crate::games::snakes::game::NAME;
use crate::games::snakes::rules::Snakes;
use crate::games::snakes::stats::{BoardStats, PlayingTime, TransitionMatrix};
use crate::job::board::{BoardAnalysis, PlayerCountStats};
use crate::model::params::SEED;
use crate::model::params::parse_players;
use crate::param::catalog::{Catalog, ParamId};
use crate::report::text_table::{TextCell, TextTable};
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

    /// Show the probability that a token is on each square after this many turns
    #[arg(long, value_name = "TURNS", value_parser = flags::count_up_to(1_000_000))]
    after: Option<u32>,

    /// Also show the length of a game for each of these numbers of players, such as 2..4
    #[arg(long, value_name = "LIST")]
    players: Vec<String>,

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

        let mut games: Vec<PlayerCountStats> = Vec::new();
        for players in parse_players(&self.players)? {
            let game = analysis.for_players(players, cancel)?;
            if game.has_ambiguous_quantile {
                warn(&format!("some exact statistics are missing: {AMBIGUOUS_QUANTILE}"));
            }
            games.push(game);
        }
        let times: Vec<PlayingTime> = games.iter().map(PlayerCountStats::playing_time).collect();
        self.files.write(&rules, &times)?;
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
        let after = self.after.map(|turns| analysis.positions_after(turns, cancel)).transpose()?;
        if self.json {
            let mut object = stats::json(rules.board(), &stats);
            if let Some(after) = &after {
                object.insert("after".into(), stats::positions_json(after));
            }
            if !games.is_empty() {
                object.insert("games".into(), games_json(&games));
            }
            return print(&format!("{:#}\n", Value::Object(object)));
        }
        let mut parts = vec![heading(&settings)];
        parts.extend(stats::text(rules.board(), &stats));
        if !games.is_empty() {
            parts.push(games_text(&games));
        }
        if let Some(after) = &after {
            parts.push(stats::positions_text(after));
        }
        print(&parts.join("\n"))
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

fn games_json(games: &[PlayerCountStats]) -> Value {
    let mut list: Vec<Value> = Vec::new();
    for PlayerCountStats { players, statistics, .. } in games {
        let [q25, median, q75, q90, q99] =
            statistics.quantiles.map(|rounds| rounds.map(|rounds| Datum::from(rounds).to_json()));
        list.push(json!({
            "players": players,
            "mean": statistics.mean,
            "sd": statistics.sd,
            "q25": q25,
            "median": median,
            "q75": q75,
            "q90": q90,
            "q99": q99,
            "mean_turns": statistics.mean_turns,
            "p_win": statistics.p_win,
        }));
    }
    list.into()
}

fn games_text(games: &[PlayerCountStats]) -> String {
    let headers = ["players", "mean rounds", "half within", "9 in 10 within", "first seat wins"];
    let mut table = TextTable::new(headers, 1);
    for PlayerCountStats { players, statistics, .. } in games {
        let [_, median, _, q90, _] = statistics.quantiles;
        let first_seat =
            statistics.p_win.as_ref().map_or(String::new(), |wins| format_probability(wins[0]));
        table.rows.push(vec![
            TextCell::text(players.to_string()),
            TextCell::numeric(statistics.mean, 6),
            TextCell::numeric(median, 6),
            TextCell::numeric(q90, 6),
            TextCell::text(first_seat),
        ]);
    }
    table.render()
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
