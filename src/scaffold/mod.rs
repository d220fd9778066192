//! Creates a new experiment or game file from a template, with its JSON Schema beside it.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::base::error::{Error, IoContext, Result};
use crate::base::progress::Observer;
use crate::experiment::{builtin, check_name, game_files, schema};
use crate::games::{self, script};
use crate::store::atomic;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    Experiment,
    Game,
}

impl FileKind {
    pub fn json_schema(self) -> Value {
        match self {
            Self::Experiment => schema::json_schema(),
            Self::Game => script::schema::json_schema(),
        }
    }
}

/// Writes the file and returns its path. `name` is a bare name, or a path that ends in `.toml`.
/// `from` names an existing experiment or game to copy. No existing file is replaced.
pub fn create(
    kind: FileKind,
    name: &Path,
    from: Option<&Path>,
    observer: &dyn Observer,
) -> Result<PathBuf> {
    let (folder, schema_name) = match kind {
        FileKind::Experiment => (builtin::FOLDER, "boardsweep.schema.json"),
        FileKind::Game => (games::builtin::FOLDER, "boardsweep-game.schema.json"),
    };
    let path = if name.extension().is_some_and(|extension| extension == "toml") {
        name.to_owned()
    } else {
        Path::new(folder).join(check_name(&name.to_string_lossy())? + ".toml")
    };
    check_name(&path.file_stem().unwrap_or_default().to_string_lossy())?;
    let mut text = template(kind, from)?;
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
            let error = Error::input(format!("{} already exists", path.display()));
            return Err(error.hint("choose another name"));
        }
        file => file.and_then(|mut it| it.write_all(text.as_bytes())).io_context("write", &path)?,
    }
    save_schema(&path.with_file_name(schema_name), &kind.json_schema(), observer)?;
    Ok(path)
}

fn template(kind: FileKind, from: Option<&Path>) -> Result<String> {
    let from = match (kind, from) {
        (FileKind::Experiment, None) => return Ok(include_str!("experiment.toml").to_owned()),
        (FileKind::Game, None) => return Ok(include_str!("game.toml").to_owned()),
        (FileKind::Experiment, Some(from)) => return Ok(builtin::find(from)?.0.text.clone()),
        (FileKind::Game, Some(from)) => from,
    };
    match game_files::catalog_for("--from", &from.to_string_lossy())?.game_files.first() {
        Some(file) => Ok(games::as_game_file(file.as_ref()).source().text.clone()),
        None => {
            let message = format!("{} is built in, and has no file to copy", from.display());
            Err(Error::input(message).hint("`snakes-rules` and `knight` are files"))
        }
    }
}

/// An existing file is kept, because the user may have edited it.
fn save_schema(path: &Path, schema: &Value, observer: &dyn Observer) -> Result<()> {
    let text = format!("{schema:#}\n");
    if path.symlink_metadata().is_err() {
        return atomic::write(path, text.as_bytes());
    }
    if std::fs::read_to_string(path).ok() != Some(text) {
        observer.warning(&format!(
            "{} is not this release's schema; delete it, and the next `new` writes the current one",
            path.display()
        ));
    }
    Ok(())
}
