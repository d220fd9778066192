//! The command line. Each command has a module that parses its flags, calls the library and prints
//! the result. `flags` has the shared flags, `view` formats results, `terminal` and `output` write
//! them, and `progress` and `status` show progress. Doc comments on clap items are the `--help`
//! text.

mod board;
mod completions;
mod design;
mod dry_run;
mod flags;
mod new;
mod output;
mod play;
mod progress;
mod report;
mod run;
mod show;
mod signals;
mod status;
mod sweep;
mod terminal;
mod view;

use std::ffi::OsString;

use clap::{CommandFactory, Parser, Subcommand};

use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Kind, Result};
use crate::cli::terminal::{print, print_stderr};
use crate::scaffold::FileKind;

/// Run parameter sweeps over games of pure chance, solving each game exactly and simulating it
#[derive(Parser)]
#[command(
    name = "boardsweep",
    version,
    max_term_width = 100,
    after_help = "Examples:
  boardsweep sweep
  boardsweep run --board classic --players 2

Exit status: 0 success, 1 the run failed, 2 bad input, 130 interrupted."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Sweep(sweep::SweepCommand),
    Run(run::RunCommand),
    Play(play::PlayCommand),
    Board(board::BoardCommand),
    Design(Box<design::DesignCommand>),
    Show(show::ShowCommand),
    Report(report::ReportCommand),
    New(new::NewCommand),
    /// Print the JSON Schema of experiment files, for completion and validation in an editor
    #[command(after_help = "Example:\n  boardsweep schema > boardsweep.schema.json")]
    Schema {
        /// Print the schema of game files instead
        #[arg(long)]
        game: bool,
    },
    Completions(completions::CompletionsCommand),
}

pub fn main(program: Vec<OsString>, arguments: &[OsString]) -> u8 {
    if let Err(error) = flags::read_game_file(&Cli::command(), arguments) {
        return fail(&error, "");
    }
    let mut command = match Cli::try_parse_from([&"boardsweep".into()].into_iter().chain(arguments))
    {
        Ok(cli) => cli.command,
        Err(error) => {
            return fail(
                &flags::explain_parse_error(&error, arguments).unwrap_or_else(|| error.exit()),
                "",
            );
        }
    };
    let on_interrupt = match &mut command {
        Command::Sweep(sweep) => {
            sweep.program = program;
            sweep.interrupt_message()
        }
        _ => "Interrupted.",
    };
    let cancel = signals::install_handlers(on_interrupt);
    if !matches!(&command, Command::Sweep(sweep) if sweep.quiet) {
        status::start();
    }
    let result = execute(command, &cancel);
    status::stop();
    match result.and_then(|()| cancel.check()) {
        Ok(()) => 0,
        Err(error) => fail(&error, on_interrupt),
    }
}

fn execute(command: Command, cancel: &CancelToken) -> Result<()> {
    match command {
        Command::Sweep(sweep) => sweep.execute(cancel),
        Command::Run(run) => run.execute(cancel),
        Command::Play(play) => play.execute(cancel),
        Command::Board(board) => board.execute(cancel),
        Command::Design(design) => design.execute(cancel),
        Command::Show(show) => show.execute(cancel),
        Command::Report(report) => report.execute(cancel),
        Command::New(new) => new.execute(),
        Command::Schema { game } => {
            let kind = if game { FileKind::Game } else { FileKind::Experiment };
            print(&format!("{:#}\n", kind.json_schema()))
        }
        Command::Completions(completions) => completions.execute(),
    }
}

fn fail(error: &Error, on_interrupt: &str) -> u8 {
    match error.kind() {
        Kind::BrokenPipe => 0,
        Kind::Interrupted => signals::exit(on_interrupt),
        _ => {
            print_stderr(error.render(console::colors_enabled_stderr()).trim_end());
            if error.is_bad_input() { 2 } else { 1 }
        }
    }
}
