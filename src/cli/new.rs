//! `boardsweep new`

use std::path::PathBuf;

use clap::Args;

use super::progress::TerminalObserver;
use crate::base::error::Result;
use crate::base::text::shell_quote;
use crate::cli::terminal::print;
use crate::scaffold::{self, FileKind};

/// Write a commented experiment or game to start from
#[derive(Args)]
#[command(after_help = "Examples:
  boardsweep new ladders
  boardsweep new wander --from king
  boardsweep new fruit --game --from cherry-o")]
pub struct NewCommand {
    /// A name, which gives experiments/NAME.toml or games/NAME.toml, or a path that ends in .toml
    name: PathBuf,

    /// Write a game file, and not an experiment
    #[arg(long)]
    game: bool,

    /// Copy this experiment or game, such as house-rules or pig [default: a small one that shows every key]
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
