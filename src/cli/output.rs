//! Writes the output files that flags name, where `-` means standard output. Regular files are
//! written atomically.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::status::suspend;
use crate::base::error::{Error, IoContext, Result};
use crate::base::text::join_list;
use crate::cli::terminal::write_error;
use crate::store::atomic::PendingFile;

#[must_use = "nothing is saved until `finish`"]
pub struct Output {
    name: String,
    writer: BufWriter<Box<dyn Write + Send>>,
    /// `None` for standard output, a pipe or a device, which are written directly.
    file: Option<PendingFile>,
}

pub fn is_stdout(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Checks that no output overwrites another output or an input, and returns whether one goes to
/// standard output. The paths in `inputs` must be canonical.
pub fn check_destinations(
    outputs: &[(&str, Option<&PathBuf>)],
    inputs: &[PathBuf],
) -> Result<bool> {
    let mut taken: Vec<(&str, PathBuf)> = Vec::new();
    for (flag, path) in outputs {
        let Some(path) = path else { continue };
        let destination = if is_stdout(path) { PathBuf::from("-") } else { real_path(path) };
        if let Some((other, _)) = taken.iter().find(|(_, existing)| *existing == destination) {
            let destination = if is_stdout(path) { Path::new("standard output") } else { path };
            let message =
                format!("`{other}` and `{flag}` cannot both write to {}", destination.display());
            return Err(Error::input(message));
        }
        if destination.is_file() && inputs.contains(&destination) {
            let message = format!("`{flag}` would replace {}, which is an input", path.display());
            return Err(Error::input(message).hint("write to another name"));
        }
        taken.push((flag, destination));
    }
    Ok(taken.iter().any(|(_, destination)| is_stdout(destination)))
}

/// Rejects a path whose extension names a known format that is not in `written`.
pub fn check_extension(flag: &str, path: &Path, written: &[&str]) -> Result<()> {
    const FORMATS: [&str; 22] = [
        "arrow", "csv", "docx", "eps", "feather", "gif", "gz", "html", "jpeg", "jpg", "json",
        "ods", "parquet", "pdf", "png", "svg", "toml", "tsv", "webp", "xls", "xlsx", "yaml",
    ];
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if !FORMATS.contains(&extension.as_str()) || written.contains(&extension.as_str()) {
        return Ok(());
    }
    let (name, upper) = (path.display(), extension.to_uppercase());
    let is_image = |format: &str| ["svg", "png", "pdf"].contains(&format);
    let hint = if is_image(&extension) && !written.contains(&"csv") {
        format!("use `--{extension} {name}`")
    } else {
        format!("end the name in {}", join_list(written, "or"))
    };
    Err(Error::input(format!("`{flag}` does not write {upper}, which the name {name} implies"))
        .hint(hint))
}

/// Resolves symbolic links, `.` and `..`, even if the file does not exist yet.
fn real_path(path: &Path) -> PathBuf {
    let in_real_folder = || {
        let folder = std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?;
        Some(folder.join(path.file_name()?))
    };
    path.canonicalize().ok().or_else(in_real_folder).unwrap_or_else(|| path.to_owned())
}

impl Output {
    pub fn open(path: &Path) -> Result<Self> {
        if is_stdout(path) {
            return Ok(Self::stdout());
        }
        let (name, real) = (path.display().to_string(), real_path(path));
        let is_regular_file =
            real.is_file() || (!real.exists() && real.parent().is_some_and(Path::is_dir));
        // A link such as /dev/stdout may lead to a file that the shell has open, which must not be
        // replaced by a rename.
        let is_device = path.starts_with("/dev") && !path.starts_with("/dev/shm");
        if !is_regular_file || is_device || path.starts_with("/proc") {
            let device = File::create(path).io_context("write", path)?;
            return Ok(Self { name, writer: BufWriter::new(Box::new(device)), file: None });
        }
        let file = PendingFile::new(&real)?;
        let handle = file.file().try_clone().io_context("write", path)?;
        if let Ok(existing) = real.metadata() {
            handle.set_permissions(existing.permissions()).io_context("write", path)?;
        }
        Ok(Self { name, writer: BufWriter::new(Box::new(handle)), file: Some(file) })
    }

    pub fn stdout() -> Self {
        let writer = BufWriter::new(Box::new(io::stdout()) as Box<dyn Write + Send>);
        Self { name: "to standard output".into(), writer, file: None }
    }

    pub fn save(path: &Path, bytes: &[u8]) -> Result<()> {
        let mut output = Self::open(path)?;
        output.write(|out| out.write_all(bytes))?;
        output.finish()
    }

    pub fn write(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let write_and_flush = || write(&mut self.writer).and_then(|()| self.writer.flush());
        // A device may be the terminal that shows the progress bar.
        let written =
            if self.file.is_some() { write_and_flush() } else { suspend(write_and_flush) };
        written.map_err(|cause| write_error(&self.name, &cause))
    }

    pub fn write_csv<R: IntoIterator<Item = String>>(
        &mut self,
        rows: impl IntoIterator<Item = R>,
    ) -> Result<()> {
        self.write(|out| {
            let mut writer = csv::Writer::from_writer(out);
            for row in rows {
                writer.write_record(row).map_err(|error| match error.into_kind() {
                    csv::ErrorKind::Io(cause) => cause,
                    other => io::Error::other(format!("{other:?}")),
                })?;
            }
            writer.flush()
        })
    }

    /// Moves the temporary file into place, if there is one.
    pub fn finish(self) -> Result<()> {
        let Some(file) = self.file else { return Ok(()) };
        file.finish()?.publish()
    }
}
