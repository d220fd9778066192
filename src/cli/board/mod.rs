//! `boardsweep board`

mod facts;

use std::path::PathBuf;

use clap::Args;

use super::flags::{self, FlagSet, JobFlags};
use super::output::{Output, takes_stdout};
use crate::base::datum::Datum;
use crate::base::error::{Error, Result};
use crate::base::terminal::print;
use crate::cli::view::job::heading;
use crate::engine::exact::turn::Turn;
use crate::games::snakes::file;
use crate::games::snakes::game::NAME;
use crate::games::snakes::picture::picture;
use crate::games::snakes::rules::Snakes;
use crate::model::game::Rules;
use crate::model::params::SEED;
use crate::model::table::Table;
use crate::param::catalog::{Catalog, ParamId};
use facts::Facts;

/// Draw a board, and tell its shortest games and what each jump does
#[derive(Args)]
#[command(after_help = "Examples:
  boardsweep board --board classic --svg classic.svg
  boardsweep board --size 8 --seed 3 --save mine.toml")]
pub struct BoardCommand {
    /// How many of the shortest games to list
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = flags::count_up_to(10_000))]
    routes: u32,

    /// Show where a token is likely to stand after this many turns
    #[arg(long, value_name = "TURNS", value_parser = flags::count_up_to(1_000_000))]
    after: Option<u32>,

    /// Print the facts as JSON
    #[arg(long)]
    json: bool,

    /// Draw the board with its snakes and ladders; - is standard output
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,

    /// Write one turn's transition matrix as CSV, a row for each square moved from
    #[arg(long, value_name = "FILE")]
    matrix: Option<PathBuf>,

    /// Write a board file: JSON or CSV if the name says so, else TOML
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,

    #[command(flatten)]
    job: JobFlags<OneToken>,
}

/// The parameters that decide how one token moves on the board.
struct OneToken;

impl FlagSet for OneToken {
    fn takes(catalog: &Catalog, id: ParamId) -> bool {
        let is_own = catalog.owners(id).iter().any(|game| game == NAME);
        (is_own && !catalog[id].needs_company) || SEED.names(&catalog[id])
    }
}

impl BoardCommand {
    pub fn execute(self) -> Result<()> {
        let settings = self.job.point()?.settings;
        let rules = Snakes::new(&settings)?;
        let table = rules.table();
        if table.faces().len() == 1
            && table.has_extra_rolls()
            && (self.after.is_some() || self.matrix.is_some())
        {
            return Err(Error::input(
                "with this die every roll earns another, so no turn ends before the game does",
            ));
        }
        let json = self.json.then(|| PathBuf::from("-"));
        let outputs = [
            ("--json", json.as_ref()),
            ("--svg", self.svg.as_ref()),
            ("--matrix", self.matrix.as_ref()),
            ("--save", self.save.as_ref()),
        ];
        let is_stdout_taken = takes_stdout(&outputs)?;
        if let Some(path) = &self.save {
            Output::open(path)?.write(|out| {
                out.write_all(file::write(path, rules.squares, rules.jumps()).as_bytes())
            })?;
        }
        if let Some(path) = &self.svg {
            let svg = picture(rules.squares, rules.jumps())?;
            Output::open(path)?.write(|out| out.write_all(svg.as_bytes()))?;
        }
        if let Some(path) = &self.matrix {
            Output::open(path)?.write_csv(matrix(rules.squares, &table))?;
        }
        let facts = || Facts::new(&rules, &table, self.routes as usize, self.after);
        match (self.json, is_stdout_taken) {
            (true, _) => print(&format!("{:#}\n", serde_json::json!(facts()))),
            (false, false) => print(&format!("{}\n{}", heading(&settings), facts().text())),
            (false, true) => Ok(()),
        }
    }
}

/// A header, and a row for each square from 0 to the last, which keeps its tokens.
fn matrix(squares: u32, table: &Table) -> impl Iterator<Item = Vec<String>> {
    let mut turn = Turn::following(&table.unpruned());
    let row = move |from: u32| {
        let chances: Vec<f64> = if from < squares {
            turn.restart_from(from);
            let finished = turn.play();
            turn.mass()[..squares as usize].iter().copied().chain([finished]).collect()
        } else {
            (0..=squares).map(|to| f64::from(to == squares)).collect()
        };
        let cell =
            |chance: f64| if chance == 0.0 { "0".to_owned() } else { Datum::from(chance).to_csv() };
        std::iter::once(from.to_string()).chain(chances.into_iter().map(cell)).collect()
    };
    let header =
        std::iter::once("from".to_owned()).chain((0..=squares).map(|square| square.to_string()));
    std::iter::once(header.collect()).chain((0..=squares).map(row))
}
