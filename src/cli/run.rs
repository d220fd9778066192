//! `boardsweep run`

use std::path::PathBuf;

use clap::Args;

use super::flags::{self, JobFlags, Threads};
use super::output::{Output, takes_stdout};
use crate::base::datum::Datum;
use crate::base::error::Result;
use crate::base::stop::Stop;
use crate::base::terminal::{print, say};
use crate::cli::view::job;
use crate::engine::tally::Outcome;
use crate::experiment::overrides::Override;
use crate::experiment::read_over;
use crate::store::record::Extras;
use crate::sweep::single::{EachGame, Single};
use crate::sweep::with_threads;

/// Solve and simulate one game, and write no results folder
#[derive(Args)]
#[command(after_help = "Examples:
  boardsweep run --board classic --players 2 --games 1e6
  boardsweep run king --over 118")]
pub struct Run {
    /// Print the job's row of the summary as JSON
    #[arg(long)]
    json: bool,

    /// Also give the share of games longer than each of these, such as 100,400
    #[arg(long, value_name = "ROUNDS")]
    over: Vec<String>,

    /// Also say how long a game takes at the table
    #[arg(long, value_name = "MINUTES", value_parser = flags::amount)]
    minutes_per_turn: Option<f64>,

    /// Write CSV `rounds,count,p`, a row for each length; - is standard output
    #[arg(long, value_name = "FILE")]
    lengths: Option<PathBuf>,

    /// Write CSV `index,rounds,winner`, a row for each game; - is standard output
    #[arg(long, value_name = "FILE")]
    each: Option<PathBuf>,

    #[command(flatten)]
    threads: Threads,

    #[command(flatten)]
    job: JobFlags<flags::EveryParam>,
}

impl Run {
    pub fn execute(self, stop: &Stop) -> Result<()> {
        let single = Single::new(self.job.point()?)?;
        let over = match self.over.is_empty() {
            true => Vec::new(),
            false => {
                read_over(Override::list("over", "--over", &self.over.join(","))?.0.value.items())?
            }
        };
        let json = self.json.then(|| PathBuf::from("-"));
        let is_stdout_taken = takes_stdout(&[
            ("--json", json.as_ref()),
            ("--lengths", self.lengths.as_ref()),
            ("--each", self.each.as_ref()),
        ])?;
        self.each.iter().try_for_each(|_| single.check_has_single_games())?;
        let mut lengths = self.lengths.as_deref().map(Output::open).transpose()?;
        let mut each =
            self.each.as_deref().map(Output::open).transpose()?.map(each_game).transpose()?;

        let extras = Extras { over, listing: lengths.is_some() };
        let quiet = self.each.as_deref().is_some_and(super::output::is_stdout);
        let solved = with_threads(self.threads.count, || {
            single.solve(extras, each.as_mut().map(|each| each as EachGame<'_>), quiet, stop)
        })?;
        if let Some(output) = &mut lengths {
            let row = |(rounds, games, p): (u64, u64, Option<f64>)| {
                [rounds.to_string(), games.to_string(), Datum::from(p).to_csv()]
            };
            output.write_csv(
                [["rounds", "count", "p"].map(str::to_owned)]
                    .into_iter()
                    .chain(solved.record.lengths(true).into_iter().map(row)),
            )?;
        }
        let settings = &single.point.settings;
        if self.json {
            let mut row = solved.to_json();
            row.extend(self.minutes_per_turn.map(|minutes| {
                ("mean_minutes".to_owned(), job::mean_minutes(settings, &solved, minutes).into())
            }));
            return print(&format!("{:#}\n", serde_json::Value::Object(row)));
        }
        let text = job::text(settings, &solved, self.minutes_per_turn);
        if is_stdout_taken {
            say(&console::strip_ansi_codes(text.trim_end()));
            return Ok(());
        }
        print(&text)
    }
}

/// Games and seats count from 1. An unfinished game has no rounds.
fn each_game(mut output: Output) -> Result<impl FnMut(&[Outcome]) -> Result<()> + Send> {
    output.write(|out| writeln!(out, "index,rounds,winner"))?;
    let mut index: u64 = 0;
    Ok(move |outcomes: &[Outcome]| {
        output.write(|out| {
            outcomes.iter().try_for_each(|outcome| {
                index += 1;
                match (outcome.rounds, outcome.winner) {
                    (Some(rounds), Some(seat)) => writeln!(out, "{index},{rounds},{}", seat + 1),
                    (_, Some(seat)) => writeln!(out, "{index},,{}", seat + 1),
                    (_, None) => writeln!(out, "{index},,"),
                }
            })
        })
    })
}
