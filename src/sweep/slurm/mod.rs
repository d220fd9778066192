//! A sweep as a Slurm job array, and the assembly after it.

mod script;

use std::ffi::OsString;
use std::io::{BufRead, BufReader, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use super::prepared::PreparedSweep;

use crate::base::error::{Error, Result};
use crate::store::atomic::{self, Unfinished};
use crate::store::folder::frozen_files;
use crate::store::jobs::unique_name;
use crate::store::layout::SUMMARY;
pub use script::Scripts;
use script::{Script, ScriptRequest};

pub struct Submission {
    pub array: Option<String>,
    pub assembly: String,
    /// Ends when the assembly does, if it was asked to wait.
    sbatch: Child,
    folder: PathBuf,
    summary_before: Option<std::time::SystemTime>,
}

impl PreparedSweep {
    /// Writes nothing. Shards whose jobs are all stored are left out.
    pub fn slurm_scripts(&self, shards: u32, report: bool) -> Result<Scripts> {
        Scripts::new(ScriptRequest {
            name: &self.experiment.name,
            out: self
                .folder
                .0
                .parent()
                .filter(|out| !out.as_os_str().is_empty())
                .unwrap_or(Path::new(".")),
            folder: self.folder.0.join("slurm").join(unique_name()),
            shards,
            unfinished: &self.unfinished_shards(&self.reusable()?, shards)?,
            fresh: self.options.fresh,
            report,
        })
    }

    pub fn submit(
        &self,
        scripts: &Scripts,
        arguments: &[OsString],
        wait: bool,
    ) -> Result<Submission> {
        Command::new("sbatch").arg("--version").output().map_err(|cause| not_started(&cause))?;
        self.open()?;
        frozen_files(&scripts.folder, &self.experiment)?
            .into_iter()
            .try_for_each(Unfinished::publish)?;
        let submit = |script: &Script, own: &[String]| {
            atomic::write(&scripts.folder.join(script.file), script.text.as_bytes())?;
            sbatch(&scripts.folder, script, arguments, own)
        };
        let mut own: Vec<String> = Vec::from_iter(wait.then(|| "--wait".to_owned()));
        let mut array: Option<String> = None;
        if let Some(script) = &scripts.shards {
            let (id, mut sbatch) = submit(script, &[])?;
            let _ = sbatch.wait();
            // After a failed array, an `afterok` job would wait for ever.
            own.push(format!("--dependency=afterany:{id}"));
            array = Some(id);
        }
        let summary_before = self.summary_time();
        let (assembly, sbatch) = submit(&scripts.assembly, &own).map_err(|error| match &array {
            Some(id) => error.hint(format!(
                "the shards run as job {id}; when they are done, a plain `sweep` assembles them"
            )),
            None => error,
        })?;
        Ok(Submission { array, assembly, sbatch, folder: scripts.folder.clone(), summary_before })
    }

    /// A cancelled job's `sbatch --wait` exits 0, so the outcome is judged by the files.
    pub fn wait_for(&self, mut submission: Submission, shards: u32) -> Result<()> {
        let status = submission.sbatch.wait();
        self.options.stop.check()?;
        let logs = format!("the logs are in {}", submission.folder.display());
        self.check_complete(&self.open()?, shards).map_err(|error| error.with_context(&logs))?;
        if status.is_ok_and(|status| status.success())
            && self.summary_time() != submission.summary_before
        {
            return Ok(());
        }
        Err(Error::failed("the assembly did not finish")
            .with_context(&logs)
            .hint("every job is stored: a plain `sweep` assembles them"))
    }

    fn summary_time(&self) -> Option<std::time::SystemTime> {
        self.folder.0.join(SUMMARY).metadata().and_then(|metadata| metadata.modified()).ok()
    }
}

/// Returns the job's id as soon as it is known. The user's arguments come after the script's
/// own, which they may override, and before those that tie the two jobs together.
fn sbatch(
    folder: &Path,
    script: &Script,
    arguments: &[OsString],
    own: &[String],
) -> Result<(String, Child)> {
    let mut command = Command::new("sbatch");
    command.current_dir(folder).args(&script.arguments).args(arguments);
    command.arg("--parsable").args(own).arg(script.file);
    let mut child = command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .spawn()
        .map_err(|cause| not_started(&cause))?;
    // `--parsable` prints `id` or `id;cluster`, perhaps after a site's own messages.
    let id_in = |line: String| line.trim().split(';').next()?.parse::<u64>().ok();
    match child
        .stdout
        .as_mut()
        .and_then(|out| BufReader::new(out).lines().map_while(|line| line.ok()).find_map(id_in))
    {
        Some(id) => Ok((id.to_string(), child)),
        None => {
            let _ = child.wait();
            Err(Error::failed(format!(
                "sbatch did not accept {}",
                folder.join(script.file).display()
            ))
            .hint("its own message is above; many clusters allow at most 1,000 shards"))
        }
    }
}

fn not_started(cause: &std::io::Error) -> Error {
    match cause.kind() {
        ErrorKind::NotFound => {
            Error::failed("`--slurm` needs Slurm's `sbatch`, which is not on the PATH")
                .hint("run this on a cluster's login node; `--dry-run` prints the scripts anywhere")
        }
        _ => Error::failed(format!("cannot run sbatch: {cause}")),
    }
}
