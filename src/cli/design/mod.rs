//! The `design` command, which searches for a board. `view` formats the result.

mod view;

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;

use super::board;
use super::board::files::BoardFiles;
use super::flags::{JobFlags, ParamFilter, Threads};
use super::output::check_destinations;
use super::progress::TerminalObserver;
use super::signals;
use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Result};
use crate::base::text::{format_duration, format_integer};
use crate::cli::terminal::{print, print_stderr, warn};
use crate::design::problem::{Problem, Solution};
use crate::design::request::{DesignOption, Request, takes_param};
use crate::design::search::task::Termination;
use crate::experiment::point::Point;
use crate::param::catalog::{Catalog, ParamId};
use crate::sweep::with_threads;
use view::DesignView;

/// Search for a Snakes & Ladders board that meets your criteria
#[derive(Args)]
#[command(after_help = "Examples:
  boardsweep design --jumps 10 --target mean=30 --title 'Our game' --pdf ours.pdf
  boardsweep design --jumps 10 --target mean=66.978705 --any-layout --save ibm.toml
  boardsweep design --size 8 --snakes 3 --ladders 3 --min-jump 8 --no-snakes 57..64 \\
      --players 2,3 --minutes-per-turn 0.25 --minimize p_over_20min \\
      --require 'mean_minutes >= 10 and mean_minutes <= 15' --pdf kids.pdf
  boardsweep design --board classic --change 2 --minimize q99

Ctrl-C stops the search and shows the best board so far. If no board meets the requirements, the
closest is shown and the exit status is 1.")]
pub struct DesignCommand {
    /// Require a condition on the exact statistics, such as 'mean >= 20 and crossings == 0'; may be
    /// repeated
    #[arg(long, value_name = "CONDITION", allow_hyphen_values = true)]
    require: Vec<String>,

    /// Bring a statistic as close as possible to a value, such as mean=30
    #[arg(long, value_name = "COLUMN=VALUE")]
    target: Option<String>,

    /// Count any error up to this size as meeting --target, and among such boards prefer fewer
    /// crossing jumps
    #[arg(long, value_name = "MISS")]
    within: Option<String>,

    /// Minimise a formula of the exact statistics, such as q99 or 'sd / mean'
    #[arg(long, alias = "minimise", value_name = "FORMULA", allow_hyphen_values = true)]
    minimize: Option<String>,

    /// Maximise a formula of the exact statistics
    #[arg(long, alias = "maximise", value_name = "FORMULA", allow_hyphen_values = true)]
    maximize: Option<String>,

    /// Numbers of players, such as 2,3; the requirements must hold for each, and a board is scored
    /// by its worst case [default: 1]
    #[arg(long, value_name = "LIST")]
    players: Vec<String>,

    /// Duration of a turn, needed for mean_minutes and for statistics such as p_over_20min
    #[arg(long, value_name = "MINUTES")]
    minutes_per_turn: Option<String>,

    /// Number of boards to try; the same seed then gives the same result on any number of threads
    /// [default: a few seconds' worth]
    #[arg(long, value_name = "N")]
    tries: Option<String>,

    /// Time limit for the search [default: 8, or no limit with --tries]
    #[arg(long, value_name = "SECONDS")]
    seconds: Option<String>,

    /// Print the board and its statistics as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    threads: Threads,

    #[command(flatten)]
    jumps: JumpFlags,

    #[command(flatten)]
    files: BoardFiles,

    #[command(flatten)]
    job: JobFlags<DesignParams>,
}

#[derive(Args)]
#[command(next_help_heading = "Jumps")]
struct JumpFlags {
    /// Number of snakes [default: ⌊√squares⌋ − 1]
    #[arg(long, value_name = "N")]
    snakes: Option<String>,

    /// Number of ladders [default: ⌊√squares⌋ − 1]
    #[arg(long, value_name = "N")]
    ladders: Option<String>,

    /// Total number of snakes and ladders, in any mix
    #[arg(long, value_name = "N")]
    jumps: Option<String>,

    /// Start from --board, and move, add or remove at most this many jumps
    #[arg(long, value_name = "K")]
    change: Option<String>,

    /// Minimum length of a snake or ladder, in squares
    #[arg(long, alias = "min_jump", value_name = "N")]
    min_jump: Option<String>,

    /// Maximum length of a snake or ladder, in squares
    #[arg(long, alias = "max_jump", value_name = "N")]
    max_jump: Option<String>,

    /// Squares on which no snake may start, such as 57..64 or 5,9..12
    #[arg(long, value_name = "SQUARES")]
    no_snakes: Vec<String>,

    /// Squares on which no ladder may start
    #[arg(long, value_name = "SQUARES")]
    no_ladders: Vec<String>,

    /// Lift the layout rules, by which jumps are upright, not too long, apart, spread out and used
    #[arg(long, alias = "any_layout")]
    any_layout: bool,
}

struct DesignParams;

impl ParamFilter for DesignParams {
    fn includes(catalog: &Catalog, id: ParamId) -> bool {
        takes_param(catalog, id)
    }
}

impl DesignCommand {
    pub fn execute(self, cancel: &CancelToken) -> Result<()> {
        let (Point { settings, .. }, inputs) = self.job.point()?;
        let problem = Problem::new(&self.request(), &settings, &TerminalObserver, cancel)?;
        let json = self.json.then(|| PathBuf::from("-"));
        let mut outputs = vec![("--json", json.as_ref())];
        outputs.extend(self.files.paths());
        let is_stdout_taken = check_destinations(&outputs, &inputs)?;
        self.files.check()?;

        signals::extend_grace_period();
        let started = Instant::now();
        let solution = with_threads(self.threads.count, || problem.solve(&TerminalObserver))?;
        print_stderr(&self.effort_text(&solution, started));
        let Solution { rules, assessment, layout, termination, .. } = solution;
        let view = DesignView {
            settings: &settings,
            space: &problem.space,
            criteria: &problem.criteria,
            board: rules.board(),
            assessment: &assessment,
            layout: &layout,
            termination,
        };
        // Print the board even if writing the files fails, and the reverse, so that it is not lost.
        let written = self.files.write(&rules, &assessment.times, None);
        if self.json {
            let stats =
                board::compute_stats(&rules, board::DEFAULT_ROUTES, &CancelToken::default())?;
            let mut object = board::stats::json(rules.board(), &stats);
            view.add_json(&mut object);
            layout.notes().iter().for_each(|note| warn(note));
            print(&format!("{:#}\n", serde_json::Value::Object(object)))?;
        } else if is_stdout_taken {
            print_stderr(&console::strip_ansi_codes(view.text().trim_end()));
        } else {
            print(&view.text())?;
        }
        written?;
        if assessment.failures.is_empty() {
            return Ok(());
        }
        let (message, hint) = view.failure_message();
        Err(Error::failed(message).hint(hint))
    }

    fn request(&self) -> Request {
        let jumps = &self.jumps;
        let any_layout = jumps.any_layout.then(|| "true".to_owned());
        let options: [(DesignOption, &[String]); 18] = [
            (DesignOption::Require, &self.require),
            (DesignOption::Target, self.target.as_slice()),
            (DesignOption::Within, self.within.as_slice()),
            (DesignOption::Minimize, self.minimize.as_slice()),
            (DesignOption::Maximize, self.maximize.as_slice()),
            (DesignOption::Players, &self.players),
            (DesignOption::MinutesPerTurn, self.minutes_per_turn.as_slice()),
            (DesignOption::Tries, self.tries.as_slice()),
            (DesignOption::Seconds, self.seconds.as_slice()),
            (DesignOption::Snakes, jumps.snakes.as_slice()),
            (DesignOption::Ladders, jumps.ladders.as_slice()),
            (DesignOption::Jumps, jumps.jumps.as_slice()),
            (DesignOption::Change, jumps.change.as_slice()),
            (DesignOption::MinJump, jumps.min_jump.as_slice()),
            (DesignOption::MaxJump, jumps.max_jump.as_slice()),
            (DesignOption::NoSnakes, &jumps.no_snakes),
            (DesignOption::NoLadders, &jumps.no_ladders),
            (DesignOption::AnyLayout, any_layout.as_slice()),
        ];
        let values = options.into_iter();
        Request(
            values
                .flat_map(|(it, texts)| texts.iter().map(move |text| (it, text.clone())))
                .collect(),
        )
    }

    fn effort_text(&self, solution: &Solution, started: Instant) -> String {
        let suffix = match solution.termination {
            Termination::TimeLimit if self.seconds.is_none() => "; `--seconds` allows longer",
            Termination::Cancelled => "; this is the best board so far",
            _ => "",
        };
        format!(
            "Boards scored: {}, in {} tries and {}{suffix}.",
            format_integer(solution.boards_scored),
            format_integer(solution.tries),
            format_duration(started.elapsed().as_secs_f64()),
        )
    }
}
