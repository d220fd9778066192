//! `boardsweep new`

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use clap::Args;

use crate::base::error::{Context, Error, Result};
use crate::base::terminal::print;
use crate::base::words::shell_word;
use crate::experiment::{check_name, shipped};

const TEMPLATE: &str = include_str!("new.toml");

/// Write a commented experiment to start from
#[derive(Args)]
#[command(after_help = "Examples:
  boardsweep new ladders
  boardsweep new wander --from king")]
pub struct New {
    /// A name, which gives experiments/NAME.toml, or a path that ends in .toml
    name: PathBuf,

    /// Copy this experiment, such as king or house-rules [default: a small one that shows every key]
    #[arg(long, value_name = "EXPERIMENT")]
    from: Option<PathBuf>,
}

impl New {
    pub fn execute(self) -> Result<()> {
        let is_path = self.name.extension().is_some_and(|extension| extension == "toml");
        let path = match is_path {
            true => self.name.clone(),
            false => {
                Path::new(shipped::FOLDER).join(check_name(&self.name.to_string_lossy())? + ".toml")
            }
        };
        check_name(&path.file_stem().unwrap_or_default().to_string_lossy())?;
        let text = self.from.as_deref().map_or(Ok(TEMPLATE.to_owned()), |from| {
            shipped::find(from).map(|(source, _)| source.text.clone())
        })?;
        path.parent()
            .map_or(Ok(()), |folder| std::fs::create_dir_all(folder).cannot("create", folder))?;
        match File::create_new(&path) {
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {
                return Err(Error::input(format!("{} exists already", path.display()))
                    .hint("choose another name"));
            }
            file => {
                file.and_then(|mut file| file.write_all(text.as_bytes())).cannot("write", &path)?
            }
        }
        print(&format!(
            "Wrote {}. Run it with:\n  boardsweep sweep {}\n",
            path.display(),
            shell_word(&path.to_string_lossy())
        ))
    }
}
