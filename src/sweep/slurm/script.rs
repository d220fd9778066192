//! The two batch scripts of a Slurm sweep.

use std::path::{Path, PathBuf};

use crate::base::error::{Context, Error, Result};
use crate::base::words::shell_word;
use crate::store::layout::EXPERIMENT;

/// The count that Slurm granted, whether or not the user asked for one.
const THREADS: &str = r#"--threads "${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}""#;

pub struct Scripts {
    /// Holds the frozen experiment, the scripts and the logs.
    pub folder: PathBuf,
    /// `None` if every job is stored already.
    pub shards: Option<Script>,
    pub assembly: Script,
}

pub struct Script {
    pub file: &'static str,
    pub text: String,
    /// For `sbatch`: what holds a path, which an `#SBATCH` line cannot quote.
    pub arguments: [String; 2],
}

pub struct ScriptRequest<'a> {
    pub name: &'a str,
    pub out: &'a Path,
    pub folder: PathBuf,
    pub shards: u32,
    /// The shards that have work to do, ascending.
    pub unfinished: &'a [u32],
    pub fresh: bool,
    pub report: bool,
}

impl Scripts {
    pub fn new(request: ScriptRequest<'_>) -> Result<Self> {
        let ScriptRequest { name, out, folder, shards, unfinished, fresh, report } = request;
        let program = std::env::current_exe().cannot("find", Path::new("this program"))?;
        let command = format!(
            "exec {} sweep {} --out {}",
            word(&program)?,
            word(&folder.join(EXPERIMENT))?,
            word(out)?
        );
        // `#SBATCH` lines are not read by a shell, so nothing that a user wrote goes there unchanged.
        let name: String = name
            .chars()
            .map(|c| if c.is_ascii_alphanumeric() || "-_.".contains(c) { c } else { '_' })
            .collect();
        let logs = log_pattern(&absolute(&folder)?);
        let script = |file: &'static str, suffix: &str, log: &str, body: String| Script {
            file,
            text: format!("#!/bin/sh\n#SBATCH --job-name=boardsweep-{name}{suffix}\n{body}\n"),
            arguments: [format!("--output={logs}/{log}.log"), "--open-mode=append".into()],
        };
        let (fresh, report) =
            (if fresh { " --fresh" } else { "" }, if report { "" } else { " --no-report" });
        // The count of shards is written out: Slurm's own changes when some are submitted again.
        let array = format!(
            "#SBATCH --array={}\n{command} --shard \"$SLURM_ARRAY_TASK_ID/{shards}\" {THREADS}{fresh}",
            indices(unfinished),
        );
        let assembly = format!("{command} --assemble {shards} {THREADS}{report}");
        Ok(Self {
            shards: (!unfinished.is_empty()).then(|| script("shards.sh", "", "shard-%a", array)),
            assembly: script("assembly.sh", "-assembly", "assembly", assembly),
            folder,
        })
    }
}

/// Slurm reads `%` in a log's path as its own, unless the path has a backslash: then it replaces
/// nothing, and the shards append to one log.
fn log_pattern(path: &str) -> String {
    if path.contains('\\') { path.replace('\\', "\\\\") } else { path.replace('%', "%%") }
}

fn word(path: &Path) -> Result<String> {
    absolute(path).map(|path| shell_word(&path))
}

fn absolute(path: &Path) -> Result<String> {
    let absolute = std::path::absolute(path).cannot("find", path)?;
    let invalid = |_| Error::input(format!("the path {} is not valid Unicode", path.display()));
    absolute.into_os_string().into_string().map_err(invalid)
}

fn indices(numbers: &[u32]) -> String {
    let run = |run: &[u32]| {
        if let [first, .., last] = run { format!("{first}-{last}") } else { run[0].to_string() }
    };
    numbers.chunk_by(|a, b| a + 1 == *b).map(run).collect::<Vec<_>>().join(",")
}
