//! The `new` command, which writes a starter experiment or game file.

use std::path::PathBuf;

use clap::Args;

use super::progress::TerminalObserver;
use crate::base::error::Result;
use crate::base::text::shell_quote;
use crate::cli::terminal::print;
use crate::scaffold::{self, FileKind};

/// Create a commented experiment file or game file to start from
#[derive(Args)]
#[command(after_help = "Examples:
  boardsweep new ladders
  boardsweep new wander --from king
  boardsweep new fruit --game --from cherry-o")]
pub struct NewCommand {
    /// A name, to create experiments/NAME.toml or games/NAME.toml, or a path that ends in .toml
    name: PathBuf,

    /// Create a game file instead of an experiment
    #[arg(long)]
    game: bool,

    /// Experiment or game to copy, such as house-rules or pig
    /// [default: a small example of the format]
    #[arg(long, value_name = "NAME")]
    from: Option<PathBuf>,
}

impl NewCommand {
    pub fn execute(self) -> Result<()> {
        let (kind, command) =
            if self.game { (FileKind::Game, "run") } else { (FileKind::Experiment, "sweep") };
        let path = scaffold::create(kind, &self.name, self.from.as_deref(), &TerminalObserver)?;
        let quoted = shell_quote(&path.to_string_lossy());
        print(&format!("Wrote {}. Run it with:\n  boardsweep {command} {quoted}\n", path.display()))
    }
}
