//! The `run` command, which solves and simulates a single job.

use std::path::{Path, PathBuf};

use clap::Args;

use super::flags::{self, JobFlags, Threads};
use super::output::{Output, check_destinations, check_extension};
use super::progress::{TerminalObserver, with_spinner};
use crate::base::cancel::CancelToken;
use crate::base::datum::Datum;
use crate::base::error::Result;
use crate::base::text::format_significant;
use crate::cli::terminal::{print, print_stderr, warn};
use crate::cli::view::job;
use crate::engine::chain::fraction::Fractions;
use crate::engine::tally::Outcome;
use crate::experiment::outputs::{Lengths, Outputs};
use crate::experiment::overrides::Override;
use crate::input::number::parse_non_negative;
use crate::input::number::thousands_point_warning;
use crate::job::model::fractions;
use crate::job::single::{SingleJob, SingleJobResult};
use crate::sweep::with_threads;

/// Solve and simulate one game and print its statistics, without writing a results folder
#[derive(Args)]
#[command(after_help = "Examples:
  boardsweep run --board classic --players 2 --games 1e6
  boardsweep run king --over 118
  boardsweep run pig --hold 25
  boardsweep run mine.toml --help")]
pub struct RunCommand {
    /// Print the results as JSON, with the same columns as a sweep's summary table
    #[arg(long)]
    json: bool,

    /// Also show the probability that a game lasts longer than each of these, such as 100,400 or
    /// "20 min"
    #[arg(long, value_name = "ROUNDS")]
    over: Vec<String>,

    /// Duration of a turn, used to show the playing time in minutes
    #[arg(long, value_name = "MINUTES", value_parser = parse_non_negative)]
    minutes_per_turn: Option<f64>,

    /// Also show the mean and each seat's win probability as exact fractions, for games of up to
    /// 5,000 states
    #[arg(long)]
    fraction: bool,

    /// Write the distribution of game lengths as CSV with the columns rounds, count and p; use -
    /// for standard output
    #[arg(long, value_name = "FILE")]
    lengths: Option<PathBuf>,

    /// Write every simulated game as CSV with the columns index, rounds and winner; use - for
    /// standard output
    #[arg(long, value_name = "FILE")]
    each: Option<PathBuf>,

    #[command(flatten)]
    threads: Threads,

    #[command(flatten)]
    job: JobFlags<flags::AllParams>,
}

impl RunCommand {
    pub fn execute(self, cancel: &CancelToken) -> Result<()> {
        let (point, inputs) = self.job.point()?;
        let single = SingleJob::new(point)?;
        let mut outputs = Outputs {
            lengths: if self.lengths.is_some() { Lengths::All } else { Lengths::Seen },
            minutes_per_turn: self.minutes_per_turn,
            ..Outputs::default()
        };
        if !self.over.is_empty() {
            let Override(over) = Override::list("over", "--over", &self.over.join(","))?;
            outputs.read_over(over.value.items())?;
            if let Some(warning) = thousands_point_warning(over.value.span.text()) {
                warn(&warning);
            }
        }
        let json = self.json.then(|| PathBuf::from("-"));
        let is_stdout_taken = check_destinations(
            &[
                ("--json", json.as_ref()),
                ("--lengths", self.lengths.as_ref()),
                ("--each", self.each.as_ref()),
            ],
            &inputs,
        )?;
        for (flag, path) in [("--lengths", &self.lengths), ("--each", &self.each)] {
            if let Some(path) = path {
                check_extension(flag, path, &["csv"])?;
            }
        }
        if self.each.is_some() {
            single.check_supports_each()?;
        }
        let fractions = self
            .fraction
            .then(|| with_spinner("computing fractions", || fractions(&single.job, cancel)))
            .transpose()?;
        let lengths = self.lengths.as_deref().map(Output::open).transpose()?;
        let solved = with_threads(self.threads.count, || {
            let Some(path) = &self.each else {
                return single.solve(&outputs, None, &TerminalObserver, cancel);
            };
            let mut writer = OutcomeWriter::open(path)?;
            let solved = single.solve(
                &outputs,
                Some(&mut |games| writer.add(games)),
                &TerminalObserver,
                cancel,
            )?;
            writer.output.finish()?;
            Ok(solved)
        })?;
        if let Some(output) = lengths {
            write_lengths(output, &solved)?;
        }
        if self.json {
            let mut row = solved.to_json();
            if let Some(Fractions { mean, wins }) = fractions {
                row.insert("mean_fraction".into(), mean.into());
                row.insert("p_win_fraction".into(), wins.into());
            }
            return print(&format!("{:#}\n", serde_json::Value::Object(row)));
        }
        let text = job::text(&single.point.settings, &solved, &outputs, fractions.as_ref());
        if is_stdout_taken {
            print_stderr(&console::strip_ansi_codes(text.trim_end()));
            return Ok(());
        }
        print(&text)
    }
}

fn write_lengths(mut output: Output, solved: &SingleJobResult) -> Result<()> {
    let mut rows: Vec<[String; 3]> = vec![["rounds", "count", "p"].map(str::to_owned)];
    let lengths = solved.record.lengths(true);
    if let Some(missing) = solved.record.omitted_probability(&lengths) {
        let percent = format_significant(100.0 * missing, 2);
        warn(&format!(
            "there are too many lengths to list: {percent}% of the probability is missing"
        ));
    }
    for row in lengths {
        rows.push([
            row.rounds.to_string(),
            row.games.to_string(),
            Datum::from(row.probability).to_csv(),
        ]);
    }
    output.write_csv(rows)?;
    output.finish()
}

/// Writes the CSV of `--each`. Games and seats are numbered from 1, and `rounds` is empty for an
/// unfinished game.
struct OutcomeWriter {
    output: Output,
    games: u64,
}

impl OutcomeWriter {
    fn open(path: &Path) -> Result<Self> {
        let mut output = Output::open(path)?;
        output.write(|out| writeln!(out, "index,rounds,winner"))?;
        Ok(Self { output, games: 0 })
    }

    fn add(&mut self, outcomes: &[Outcome]) -> Result<()> {
        self.output.write(|out| {
            for outcome in outcomes {
                self.games += 1;
                let index = self.games;
                match (outcome.rounds, outcome.winner) {
                    (Some(rounds), Some(seat)) => writeln!(out, "{index},{rounds},{}", seat + 1)?,
                    (Some(rounds), None) => writeln!(out, "{index},{rounds},")?,
                    (None, Some(seat)) => writeln!(out, "{index},,{}", seat + 1)?,
                    (None, None) => writeln!(out, "{index},,")?,
                }
            }
            Ok(())
        })
    }
}
