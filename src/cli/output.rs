//! Files that a flag names, where `-` is standard output.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::base::error::{Context, Error, Result};
use crate::base::terminal::write_error;

pub struct Output {
    name: String,
    writer: BufWriter<Box<dyn Write + Send>>,
}

pub fn is_stdout(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Checks that no two outputs go to one place, and tells whether one goes to standard output.
pub fn takes_stdout(outputs: &[(&str, Option<&PathBuf>)]) -> Result<bool> {
    let given: Vec<(&str, &PathBuf)> =
        outputs.iter().filter_map(|(flag, path)| Some((*flag, (*path)?))).collect();
    for (index, (flag, path)) in given.iter().enumerate() {
        if let Some((other, _)) = given[..index].iter().find(|(_, earlier)| earlier == path) {
            let place =
                if is_stdout(path) { "standard output".into() } else { path.display().to_string() };
            return Err(Error::input(format!(
                "`{other}` and `{flag}` cannot both write to {place}"
            )));
        }
    }
    Ok(given.iter().any(|(_, path)| is_stdout(path)))
}

impl Output {
    pub fn open(path: &Path) -> Result<Self> {
        if is_stdout(path) {
            return Ok(Self::stdout());
        }
        Ok(Self {
            name: path.display().to_string(),
            writer: BufWriter::new(Box::new(File::create(path).cannot("write", path)?)),
        })
    }

    pub fn stdout() -> Self {
        Self { name: "to standard output".into(), writer: BufWriter::new(Box::new(io::stdout())) }
    }

    pub fn write(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        write(&mut self.writer)
            .and_then(|()| self.writer.flush())
            .map_err(|cause| write_error(&self.name, &cause))
    }

    pub fn write_csv<R: IntoIterator<Item = String>>(
        &mut self,
        rows: impl IntoIterator<Item = R>,
    ) -> Result<()> {
        self.write(|out| {
            let mut writer = csv::Writer::from_writer(out);
            let written = rows.into_iter().try_for_each(|row| writer.write_record(row));
            written.map_err(|error| match error.into_kind() {
                csv::ErrorKind::Io(cause) => cause,
                other => io::Error::other(format!("{other:?}")),
            })?;
            writer.flush()
        })
    }
}
