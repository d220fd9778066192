//! `boardsweep new`

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::Value;

use crate::base::error::{Error, IoContext, Result};
use crate::base::text::shell_quote;
use crate::cli::terminal::{print, warn};
use crate::experiment::{builtin, check_name, game_files, schema};
use crate::games::{self, script};
use crate::store::atomic;

const TEMPLATE: &str = include_str!("new.toml");
const GAME_TEMPLATE: &str = include_str!("new-game.toml");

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
        let (folder, command) =
            if self.game { (games::builtin::FOLDER, "run") } else { (builtin::FOLDER, "sweep") };
        let path = if self.name.extension().is_some_and(|extension| extension == "toml") {
            self.name.clone()
        } else {
            Path::new(folder).join(check_name(&self.name.to_string_lossy())? + ".toml")
        };
        check_name(&path.file_stem().unwrap_or_default().to_string_lossy())?;
        let (schema_name, schema) = if self.game {
            ("boardsweep-game.schema.json", script::schema::json_schema())
        } else {
            ("boardsweep.schema.json", schema::json_schema())
        };
        let mut text = self.text()?;
        if text.starts_with("#:schema ") {
            text = text.split_once('\n').unwrap_or_default().1.to_owned();
        }
        // Taplo, and the editors that use it, look for the schema where this line says.
        text.insert_str(0, &format!("#:schema ./{schema_name}\n"));
        if let Some(folder) = path.parent() {
            std::fs::create_dir_all(folder).io_context("create", folder)?;
        }
        match File::create_new(&path) {
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {
                return Err(Error::input(format!("{} exists already", path.display()))
                    .hint("choose another name"));
            }
            file => file
                .and_then(|mut file| file.write_all(text.as_bytes()))
                .io_context("write", &path)?,
        }
        save_schema(&path.with_file_name(schema_name), &schema)?;
        let quoted_path = shell_quote(&path.to_string_lossy());
        print(&format!(
            "Wrote {}. Run it with:\n  boardsweep {command} {quoted_path}\n",
            path.display()
        ))
    }

    fn text(&self) -> Result<String> {
        let Some(from) = &self.from else {
            return Ok(if self.game { GAME_TEMPLATE } else { TEMPLATE }.to_owned());
        };
        if !self.game {
            return Ok(builtin::find(from)?.0.text.clone());
        }
        match game_files::catalog_for("--from", &from.to_string_lossy())?.game_files.first() {
            Some(file) => Ok(games::as_game_file(file.as_ref()).source().text.clone()),
            None => Err(Error::input(format!(
                "{} is built in, and has no file to copy",
                from.display()
            ))
            .hint("`snakes-rules` and `knight` are files")),
        }
    }
}

/// A file that is there may have been edited, so it stays.
fn save_schema(path: &Path, schema: &Value) -> Result<()> {
    let text = format!("{schema:#}\n");
    if path.symlink_metadata().is_err() {
        return atomic::write(path, text.as_bytes());
    }
    if std::fs::read_to_string(path).ok() != Some(text) {
        let path = path.display();
        warn(&format!("{path} is not this release's schema; `new` writes that once it is gone"));
    }
    Ok(())
}
