//! Submits a sweep to Slurm as a job array of shards, followed by an assembly job. `script`
//! generates the batch scripts, `arguments` parses the user's `sbatch` options, and `receipts`
//! tracks the finished shards of a `--fresh` sweep.

pub mod arguments;
pub mod receipts;
mod script;

use std::ffi::OsString;
use std::io::{BufRead, BufReader, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use super::prepared::PreparedSweep;

use crate::base::error::{Error, IoContext, Result};
use crate::store::atomic::{self, StagedFile};
use crate::store::folder::frozen_files;
use crate::store::jobs::unique_name;
use crate::store::layout::SUMMARY;
use script::{Script, ScriptRequest};
pub use script::{Scripts, SlurmOptions};

/// Variables that may be set by an enclosing job. They would leak into the new jobs or override the
/// scripts.
const CLEARED_ENV_VARS: [&str; 4] =
    ["SLURM_CPUS_PER_TASK", "SLURM_TRES_PER_TASK", "SBATCH_ARRAY_INX", "SBATCH_WAIT"];

/// A job that `sbatch` has accepted.
struct SubmittedJob {
    id: String,
    /// The cluster that accepted the job, if there are several.
    cluster: Option<String>,
    sbatch: Child,
}

pub struct Submission {
    pub array: Option<String>,
    pub assembly: String,
    /// With `--wait`, this process exits when the assembly ends.
    sbatch: Child,
    folder: PathBuf,
    previous_summary_mtime: Option<std::time::SystemTime>,
}

impl PreparedSweep {
    /// Generates the scripts without writing them. Shards whose jobs are all stored are omitted.
    pub fn slurm_scripts(&self, options: SlurmOptions<'_>) -> Result<Scripts> {
        // A fresh sweep needs every shard's receipt, and a sampled plan cannot show which have
        // finished.
        let unfinished: Vec<u32> = if self.options.fresh || self.sample_scale() > 1.0 {
            (1..=options.shards).collect()
        } else {
            self.unfinished_shards(&self.reusable_index()?, options.shards)?
        };
        Scripts::new(ScriptRequest {
            name: &self.experiment.name,
            out: self
                .folder
                .0
                .parent()
                .filter(|out| !out.as_os_str().is_empty())
                .unwrap_or(Path::new(".")),
            folder: self.folder.0.join("slurm").join(unique_name()),
            options,
            unfinished: &unfinished,
            fresh: self.options.fresh,
            replace: self.options.replace,
        })
    }

    pub fn submit(
        &self,
        scripts: &Scripts,
        arguments: &[OsString],
        wait: bool,
    ) -> Result<Submission> {
        Command::new("sbatch").arg("--version").output().map_err(|cause| spawn_error(&cause))?;
        self.open_folder()?;
        frozen_files(&scripts.folder, &self.experiment)?
            .into_iter()
            .try_for_each(StagedFile::publish)?;
        let submit = |script: &Script, extra_arguments: &[String]| {
            atomic::write(&scripts.folder.join(script.file), script.text.as_bytes())?;
            sbatch(&scripts.folder, script, arguments, extra_arguments)
        };
        let mut extra_arguments: Vec<String> = Vec::from_iter(wait.then(|| "--wait".to_owned()));
        let mut array: Option<String> = None;
        if let Some(script) = &scripts.shards {
            let SubmittedJob { id, cluster, mut sbatch } = submit(script, &[])?;
            let _ = sbatch.wait();
            // After a failed array, an `afterok` job would wait for ever.
            extra_arguments.push(format!("--dependency=afterany:{id}"));
            // A job id is valid only on its own cluster.
            extra_arguments.extend(cluster.map(|cluster| format!("--clusters={cluster}")));
            array = Some(id);
        }
        let previous_summary_mtime = self.summary_mtime();
        let accepted =
            submit(&scripts.assembly, &extra_arguments).map_err(|error| match &array {
                Some(id) => error.hint(format!(
                    "the shards run as job {id}; when they are done, a plain `sweep` assembles them"
                )),
                None => error,
            })?;
        let SubmittedJob { id: assembly, sbatch, .. } = accepted;
        Ok(Submission {
            array,
            assembly,
            sbatch,
            folder: scripts.folder.clone(),
            previous_summary_mtime,
        })
    }

    /// `sbatch --wait` exits with 0 for a cancelled job, so the outcome is verified from the files.
    pub fn wait_for(&self, mut submission: Submission, shards: u32) -> Result<()> {
        let status = submission.sbatch.wait();
        self.options.cancel.check()?;
        let logs = format!("the logs are in {}", submission.folder.display());
        if self.options.fresh {
            receipts::check(&submission.folder, shards).map_err(|it| it.with_context(&logs))?;
        }
        self.check_complete(&self.open_folder()?, shards)
            .map_err(|error| error.with_context(&logs))?;
        if status.is_ok_and(|status| status.success())
            && self.summary_mtime() != submission.previous_summary_mtime
        {
            return Ok(());
        }
        Err(Error::failed("the assembly did not finish")
            .with_context(&logs)
            .hint("every job is stored: a plain `sweep` assembles them"))
    }

    fn summary_mtime(&self) -> Option<std::time::SystemTime> {
        self.folder.0.join(SUMMARY).metadata().and_then(|metadata| metadata.modified()).ok()
    }
}

/// Returns as soon as the job id is known. The user's arguments follow the script's, which they may
/// override, and precede `extra_arguments`, which link the two jobs.
fn sbatch(
    folder: &Path,
    script: &Script,
    arguments: &[OsString],
    extra_arguments: &[String],
) -> Result<SubmittedJob> {
    let path = folder.join(script.file);
    let mut command = Command::new("sbatch");
    command.args(&script.arguments).args(arguments).arg("--parsable").args(extra_arguments);
    command.arg(std::path::absolute(&path).io_context("find", &path)?);
    for variable in CLEARED_ENV_VARS {
        command.env_remove(variable);
    }
    let mut child = command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .spawn()
        .map_err(|cause| spawn_error(&cause))?;
    if let Some((id, cluster)) = child.stdout.as_mut().and_then(read_job_id) {
        return Ok(SubmittedJob { id: id.to_string(), cluster, sbatch: child });
    }
    let path = path.display();
    if child.wait().is_ok_and(|status| status.success()) {
        return Err(Error::failed(format!("sbatch accepted {path}, but printed no job id")).hint(
            "`squeue` shows whether it runs; afterwards, a plain `sweep` writes the tables",
        ));
    }
    Err(Error::failed(format!("sbatch did not accept {path}"))
        .hint("its own message is above; many clusters allow at most 1,000 shards"))
}

/// `--parsable` prints `id` or `id;cluster`, perhaps after a site's own messages.
fn read_job_id(output: &mut ChildStdout) -> Option<(u64, Option<String>)> {
    for line in BufReader::new(output).lines() {
        let line = line.ok()?;
        let mut parts = line.trim().split(';');
        if let Some(id) = parts.next().and_then(|id| id.parse().ok()) {
            return Some((id, parts.next().map(str::to_owned)));
        }
    }
    None
}

fn spawn_error(cause: &std::io::Error) -> Error {
    match cause.kind() {
        ErrorKind::NotFound => {
            Error::failed("`--slurm` needs Slurm's `sbatch`, which is not on the PATH")
                .hint("run this on a cluster's login node; `--dry-run` prints the scripts anywhere")
        }
        _ => Error::failed(format!("cannot run sbatch: {cause}")),
    }
}
