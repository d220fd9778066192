//! The `sweep` command, which runs experiments on this machine or submits them to Slurm.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use clap::{Args, value_parser};

use super::dry_run::DryRun;
use super::flags::Threads;
use super::progress::{TerminalObserver, with_spinner};
use super::report::{announce_report, open_in_browser};
use super::view::answer;
use super::view::sweep::{format_counts, table_notes, to_json};
use crate::base::cancel::CancelToken;
use crate::base::error::{Kind, Result};
use crate::base::text::pluralize;
use crate::cli::terminal::{print, print_stderr, warn};
use crate::engine::roll::Kernel;
use crate::experiment::overrides::Override;
use crate::experiment::{Experiment, builtin};
use crate::model::params::MAX_STATES;
use crate::report::publish::{Report, report_sweep};
use crate::report::validate_requests;
use crate::store::layout::REPORT_PAGE;
use crate::sweep::estimate::prepare_with_deadline;
use crate::sweep::load::Loader;
use crate::sweep::prepared::{Options, PreparedSweep};
use crate::sweep::run::CompletedSweep;
use crate::sweep::shard::{MAX_SHARDS, Shard};
use crate::sweep::slurm::arguments::SbatchArguments;
use crate::sweep::slurm::{SlurmOptions, receipts};
use crate::sweep::with_threads;

/// Run an experiment: solve and simulate every job in its grid, then write tables, plots and a
/// report
#[derive(Args)]
#[command(after_help = "Examples:
  boardsweep sweep
  boardsweep sweep king --set size=3..12 --check 25,50
  boardsweep sweep big.toml --slurm 50 -- --time=2:00:00 --cpus-per-task=8")]
pub struct SweepCommand {
    /// The command that starts this program, for the scripts of `--slurm`.
    #[arg(skip)]
    pub program: Vec<OsString>,

    /// Experiments to run: each is a path, a name in experiments/, or the name of a built-in
    /// experiment
    #[arg(value_name = "EXPERIMENT", default_value = builtin::DEFAULT)]
    experiments: Vec<PathBuf>,

    /// Override a variable in the grid and in every case, such as size=3..12 or players=1,2; may be
    /// repeated
    #[arg(long, value_name = "NAME=VALUES")]
    set: Vec<String>,

    /// Add seeds until the 95% confidence interval of each median over the seeds is within this
    /// margin, such as 3%
    #[arg(long, value_name = "SHARE")]
    precision: Option<String>,

    /// Test the fitted formulas at these larger sizes, such as 50,100, or at values of another
    /// variable, such as goal=50,100
    #[arg(long, value_name = "VALUES")]
    check: Option<String>,

    /// Maximum number of states for solving a game file or interacting players exactly
    /// [default: 200,000]
    #[arg(long, value_name = "N")]
    max_states: Option<String>,

    /// Folder in which to create each experiment's results folder [default: results]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Name of the results folder [default: the experiment's name]
    #[arg(long)]
    name: Option<String>,

    /// Show what would run and estimate how long it would take, without writing anything
    #[arg(long)]
    dry_run: bool,

    /// Recompute every job instead of reusing stored results; nothing is deleted first
    #[arg(long)]
    fresh: bool,

    /// Allow overwriting another experiment's results folder, and files that you added or edited;
    /// stored jobs are kept
    #[arg(long)]
    replace: bool,

    #[command(flatten)]
    threads: Threads,

    /// Write the tables, but skip the plots and the HTML report
    #[arg(long)]
    no_report: bool,

    /// Open the report in a browser
    #[arg(long, conflicts_with_all = ["no_report", "shard"])]
    open: bool,

    /// Print the folder, the counts and the findings as JSON, on one line for each experiment
    #[arg(long, conflicts_with_all = ["dry_run", "slurm"])]
    json: bool,

    /// Print only warnings and errors
    #[arg(long, short)]
    pub quiet: bool,

    /// Split the jobs into N shards, and compute and store only shard I; a later sweep without this
    /// flag writes the tables
    #[arg(long, value_name = "I/N", help_heading = "Clusters", group = "part")]
    shard: Option<Shard>,

    /// Submit the sweep to Slurm as a job array of N shards, followed by a job that assembles their
    /// results
    #[arg(long, value_name = "N", help_heading = "Clusters", group = "part", value_parser = value_parser!(u32).range(1..=i64::from(MAX_SHARDS)))]
    slurm: Option<u32>,

    /// With --slurm, wait until the results have been assembled
    #[arg(long, help_heading = "Clusters", requires = "slurm")]
    wait: bool,

    /// Write the tables from the stored results of N shards, without simulating; fail if any shard
    /// is unfinished
    #[arg(long, value_name = "N", help_heading = "Clusters", group = "part", conflicts_with = "fresh", value_parser = value_parser!(u32).range(1..=i64::from(MAX_SHARDS)))]
    assemble: Option<u32>,

    /// Folder in which each shard of a submission records that it has finished, for --assemble to
    /// check
    #[arg(long, value_name = "DIR", hide = true, requires = "part")]
    receipts: Option<PathBuf>,

    /// With --slurm, arguments to pass on to sbatch
    #[arg(last = true, value_name = "SBATCH_ARGS", help_heading = "Clusters", requires = "slurm")]
    sbatch: Vec<OsString>,
}

impl SweepCommand {
    pub fn interrupt_message(&self) -> &'static str {
        match self.slurm {
            _ if self.dry_run => "Interrupted.",
            Some(_) => {
                "Interrupted. Submitted jobs keep running: `squeue` lists them, and `scancel` cancels them."
            }
            None if self.fresh => {
                "Interrupted. The finished jobs are stored: leave out `--fresh` to resume, reusing every stored job."
            }
            None => {
                "Interrupted. The finished jobs are stored: run the same command again to resume."
            }
        }
    }

    pub fn execute(&self, cancel: &CancelToken) -> Result<()> {
        let sbatch = SbatchArguments::parse(&self.sbatch)?;
        let options = Options {
            fresh: self.fresh,
            replace: self.replace,
            has_report: !self.no_report,
            observer: Arc::new(TerminalObserver),
            kernel: Kernel::from_env()?,
            cancel: cancel.clone(),
        };
        let experiments = self.experiments()?;
        if self.dry_run && self.slurm.is_none() {
            let (shard, threads) = (self.shard, self.threads.count);
            return experiments.into_iter().try_for_each(|(experiment, out)| {
                DryRun { out, options: options.clone(), shard, threads }.print(experiment)
            });
        }
        with_threads(self.threads.count, || {
            // Validate every experiment before running any of them.
            let prepare = if self.dry_run { prepare_with_deadline } else { PreparedSweep::new };
            let mut sweeps: Vec<PreparedSweep> = Vec::new();
            for (experiment, out) in experiments {
                sweeps.push(prepare(experiment, &out, options.clone())?);
            }
            for sweep in sweeps {
                let result = match (self.slurm, self.shard) {
                    (Some(shards), _) => self.submit(&sweep, shards, &sbatch),
                    (None, Some(shard)) => self.run_shard(&sweep, shard),
                    (None, None) => self.run(sweep),
                };
                // A broken pipe must not prevent the remaining experiments from running.
                if result.as_ref().is_err_and(|error| error.kind() != Kind::BrokenPipe) {
                    return result;
                }
            }
            Ok(())
        })
    }

    /// Loads and validates the experiments. Each is paired with the parent of its results folder.
    fn experiments(&self) -> Result<Vec<(Experiment, PathBuf)>> {
        let mut overrides: Vec<Override> =
            self.set.iter().map(|argument| Override::parse(argument)).collect::<Result<_>>()?;
        if let Some(states) = &self.max_states {
            overrides.push(Override::single(MAX_STATES.name, "--max-states", states)?);
        }
        let loader = Loader {
            files: &[],
            overrides,
            out: self.out.as_deref(),
            name: self.name.as_deref(),
            precision: self.precision.as_deref(),
            check: self.check.as_deref(),
        };
        let mut experiments = loader.load_all(&self.experiments)?;
        for (experiment, _) in &mut experiments {
            validate_requests(experiment)?;
        }
        Ok(experiments)
    }

    fn info(&self, message: &str) {
        if !self.quiet {
            print_stderr(message);
        }
    }

    fn run_shard(&self, sweep: &PreparedSweep, shard: Shard) -> Result<()> {
        let started = Instant::now();
        let counts = sweep.run_shard(shard)?;
        if let Some(folder) = &self.receipts {
            receipts::write(folder, shard)?;
        }
        let (name, Shard { number, count }) = (&sweep.experiment.name, shard);
        self.info(&format!("{name}, shard {number}/{count}: {}", format_counts(counts, started)));
        if self.json {
            print(&format!("{}\n", to_json(&sweep.folder.0, counts, None)))
        } else {
            Ok(())
        }
    }

    fn run(&self, sweep: PreparedSweep) -> Result<()> {
        let started = Instant::now();
        if let (Some(folder), Some(shards)) = (&self.receipts, self.assemble) {
            receipts::check(folder, shards)?;
        }
        let completed = match self.assemble {
            Some(shards) => sweep.assemble(shards)?,
            None => sweep.run()?,
        };
        let counts = format_counts(completed.counts, started);
        self.info(&format!("{}: {counts}", sweep.experiment.name));
        for note in table_notes(&sweep, &completed.tables) {
            self.info(&note);
        }
        if completed.removed_report && self.no_report {
            self.info("The earlier report was removed; `boardsweep report` writes a new one.");
        }
        // The plan is large, and the report needs the memory.
        drop(sweep);
        if self.quiet && self.no_report && !self.json { Ok(()) } else { self.report(completed) }
    }

    fn report(&self, completed: CompletedSweep) -> Result<()> {
        let (folder, page) = (completed.folder.clone(), completed.folder.join(REPORT_PAGE));
        let mut json = to_json(&folder, completed.counts, Some(&completed.tables));
        let conclusions =
            report_sweep(completed, !self.no_report, self.replace, &TerminalObserver)?;
        if self.json {
            json["report"] = (!self.no_report).then(|| page.display().to_string()).into();
            json["findings"] = conclusions.sentences().into();
            if self.open {
                open_in_browser(&page);
            }
            return print(&format!("{json}\n"));
        }
        if self.quiet {
            return if self.open { announce_report(&page, true) } else { Ok(()) };
        }
        print_stderr("");
        print(&answer::text(&conclusions))?;
        if self.no_report {
            print(&format!("\nResults: {}\n", folder.display()))
        } else {
            announce_report(&page, self.open)
        }
    }

    fn submit(&self, sweep: &PreparedSweep, shards: u32, sbatch: &SbatchArguments) -> Result<()> {
        if let Some(indices) = sbatch.indices.as_ref().filter(|it| **it != format!("1-{shards}")) {
            warn(&format!(
                "`--array={indices}` is ignored: the array has a task for each of the {} that has work to do",
                pluralize(shards, "shard")
            ));
        }
        let wait = self.wait || sbatch.wait;
        let scripts = sweep.slurm_scripts(SlurmOptions {
            program: &self.program,
            shards,
            throttle: sbatch.throttle,
            threads: self.threads.count,
            report: !self.no_report,
        })?;
        if self.dry_run {
            if sweep.sample_scale() > 1.0 {
                self.info("Only a sample of the grid was checked, so every shard is listed.");
            }
            let all = scripts.shards.iter().chain([&scripts.assembly]);
            return print(&all.map(|script| script.text.as_str()).collect::<Vec<_>>().join("\n"));
        }
        let submission = sweep.submit(&scripts, &sbatch.shared, wait)?;
        let array = submission
            .array
            .as_ref()
            .map_or("Every job is stored already".into(), |id| format!("The shards are job {id}"));
        self.info(&format!(
            "{array}, and the assembly is job {}. The logs go to {}.",
            submission.assembly,
            scripts.folder.display()
        ));
        if !wait {
            return Ok(());
        }
        with_spinner("waiting for Slurm", || sweep.wait_for(submission, shards))?;
        if self.quiet {
            return Ok(());
        }
        let results = std::slice::from_ref(&sweep.folder.0);
        let report = Report::open(results, None, false, &TerminalObserver, &sweep.options.cancel)?;
        print(&answer::text(&report.finish(false)?))?;
        if self.no_report {
            Ok(())
        } else {
            announce_report(&sweep.folder.0.join(REPORT_PAGE), self.open)
        }
    }
}
