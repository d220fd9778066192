//! The `completions` command, which prints a shell completion script.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::base::error::Result;
use crate::cli::terminal::print;

/// Print a tab-completion script for your shell
#[derive(Args)]
#[command(after_help = "Examples:
  boardsweep completions bash > ~/.local/share/bash-completion/completions/boardsweep
  boardsweep completions fish > ~/.config/fish/completions/boardsweep.fish")]
pub struct CompletionsCommand {
    /// Shell to generate the script for
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl CompletionsCommand {
    pub fn execute(self) -> Result<()> {
        let mut script: Vec<u8> = Vec::new();
        clap_complete::generate(self.shell, &mut super::Cli::command(), "boardsweep", &mut script);
        let mut script = String::from_utf8_lossy(&script).into_owned();
        if self.shell == Shell::Zsh {
            // With two colons, zsh completes no flag once a file has been named.
            script = script.replace("\n'*::", "\n'*:");
        }
        print(&script)
    }
}
