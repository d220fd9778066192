//! The `run` command, which solves and simulates a single job.

use std::fmt;
use std::path::{Path, PathBuf};

use clap::Args;

use super::flags::{self, JobFlags, Threads};
use super::output::{Output, check_destinations, check_extension};
use super::progress::{TerminalObserver, with_spinner};
use crate::base::cancel::CancelToken;
use crate::base::datum::Datum;
use crate::base::error::{Error, Result};
use crate::base::text::format_significant;
use crate::cli::terminal::{print, print_stderr, warn};
use crate::cli::view::job;
use crate::columns::{ColumnId, Origin};
use crate::engine::chain::fraction::Fractions;
use crate::experiment::outputs::{Lengths, Outputs};
use crate::experiment::overrides::Override;
use crate::games;
use crate::input::number::parse_non_negative;
use crate::input::number::thousands_point_warning;
use crate::job::model::fractions;
use crate::job::single::{SingleJob, SingleJobResult};
use crate::model::game::GameType;
use crate::model::simulation::{FinalScore, Outcome};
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

    /// Also show the mean and the probability of each seat's win and each named end as exact fractions,
    /// for games of up to 5,000 states
    #[arg(long)]
    fraction: bool,

    /// Write the distribution of game lengths as CSV with the columns rounds, count and p; use -
    /// for standard output
    #[arg(long, value_name = "FILE")]
    lengths: Option<PathBuf>,

    /// Write the distribution of the score as CSV with the columns score, p and count; use - for
    /// standard output
    #[arg(id = "scores-file", long = flags::name_unless_taken("scores", "scores-csv"), value_name = "FILE")]
    scores: Option<PathBuf>,

    /// Write every simulated game as CSV with the columns index, rounds and winner, and end and
    /// score if the game has them; use - for standard output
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
                ("--scores", self.scores.as_ref()),
                ("--each", self.each.as_ref()),
            ],
            &inputs,
        )?;
        for (flag, path) in
            [("--lengths", &self.lengths), ("--scores", &self.scores), ("--each", &self.each)]
        {
            if let Some(path) = path {
                check_extension(flag, path, &["csv"])?;
            }
        }
        if self.each.is_some() {
            single.check_supports_each()?;
        }
        let game = games::from_settings(&single.point.settings);
        if self.scores.is_some() && !game.has_score() {
            let error = Error::input("`--scores` needs a game with a score");
            return Err(
                error.hint("a game file defines one under [rules], as in score = \"total\"")
            );
        }
        let fractions = self
            .fraction
            .then(|| with_spinner("computing fractions", || fractions(&single.job, cancel)))
            .transpose()?;
        let lengths = self.lengths.as_deref().map(Output::open).transpose()?;
        let scores = self.scores.as_deref().map(Output::open).transpose()?;
        let solved = with_threads(self.threads.count, || {
            let Some(path) = &self.each else {
                return single.solve(&outputs, None, &TerminalObserver, cancel);
            };
            let mut writer = OutcomeWriter::open(path, game)?;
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
        if let Some(output) = scores {
            write_scores(output, &solved)?;
        }
        if self.json {
            let mut row = solved.to_json();
            if let Some(Fractions { mean, wins, ends }) = fractions {
                row.insert("mean_fraction".into(), mean.into());
                row.insert("p_win_fraction".into(), wins.into());
                for (name, p) in game.end_names().iter().zip(ends) {
                    row.entry(ColumnId::End(name.clone(), Origin::Exact).name() + "_fraction")
                        .or_insert(p.into());
                }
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

fn write_scores(mut output: Output, solved: &SingleJobResult) -> Result<()> {
    let mut rows: Vec<[String; 3]> = vec![["score", "p", "count"].map(str::to_owned)];
    for row in solved.record.scores() {
        rows.push([
            row.score.to_string(),
            Datum::from(row.probability).to_csv(),
            row.games.to_string(),
        ]);
    }
    output.write_csv(rows)?;
    output.finish()
}

/// Writes the CSV of `--each`. Games and seats are numbered from 1, and `rounds` is empty for an
/// unfinished game.
struct OutcomeWriter<'a> {
    output: Output,
    games: u64,
    end_names: &'a [String],
    has_score: bool,
}

impl<'a> OutcomeWriter<'a> {
    fn open(path: &Path, game: &'a dyn GameType) -> Result<Self> {
        let (mut output, end_names, has_score) =
            (Output::open(path)?, game.end_names(), game.has_score());
        let end = if end_names.is_empty() { "" } else { ",end" };
        let score = if has_score { ",score" } else { "" };
        output.write(|out| writeln!(out, "index,rounds,winner{end}{score}"))?;
        Ok(Self { output, games: 0, end_names, has_score })
    }

    fn add(&mut self, outcomes: &[Outcome]) -> Result<()> {
        self.output.write(|out| {
            for outcome in outcomes {
                self.games += 1;
                let winner = outcome.winner.map(|seat| seat + 1);
                write!(out, "{},{},{}", self.games, Field(outcome.rounds), Field(winner))?;
                if !self.end_names.is_empty() {
                    // A name has only letters, digits and `_`, so it needs no quotes.
                    write!(
                        out,
                        ",{}",
                        Field(outcome.name.map(|end| &self.end_names[usize::from(end)]))
                    )?;
                }
                if self.has_score {
                    write!(out, ",{}", Field(outcome.score.map(FinalScore::value)))?;
                }
                writeln!(out)?;
            }
            Ok(())
        })
    }
}

/// A CSV field that is empty for `None`.
struct Field<T>(Option<T>);

impl<T: fmt::Display> fmt::Display for Field<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.as_ref().map_or(Ok(()), |value| value.fmt(f))
    }
}
