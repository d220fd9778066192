//! The two batch scripts of a Slurm sweep.

use std::path::{Path, PathBuf};

use crate::base::error::{Context, Error, Result};
use crate::base::words::shell_word;
use crate::store::folder::EXPERIMENT;

/// The count that Slurm granted, whether or not the user asked for one.
const THREADS: &str = r#"--threads "${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}""#;

pub struct Scripts {
    /// Holds the frozen experiment, the scripts and the logs.
    pub folder: PathBuf,
    /// `None` if every job is stored already.
    pub shards: Option<String>,
    pub assembly: String,
}

pub struct Request<'a> {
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
    pub fn new(request: Request<'_>) -> Result<Self> {
        let Request { name, out, folder, shards, unfinished, fresh, report } = request;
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
        let header = |suffix: &str, log: &str| {
            format!(
                "#!/bin/sh\n#SBATCH --job-name=boardsweep-{name}{suffix}\n#SBATCH --output={log}.log\n"
            )
        };
        let (fresh, report) =
            (if fresh { " --fresh" } else { "" }, if report { "" } else { " --no-report" });
        // The count of shards is written out: Slurm's own changes when some are submitted again.
        let array = format!(
            "{}#SBATCH --array={}\n{command} --shard \"$SLURM_ARRAY_TASK_ID/{shards}\" {THREADS}{fresh}\n",
            header("", "shard-%a"),
            indices(unfinished),
        );
        let assembly = format!(
            "{}{command} --assemble {shards} {THREADS}{report}\n",
            header("-assembly", "assembly")
        );
        Ok(Self { folder, shards: (!unfinished.is_empty()).then_some(array), assembly })
    }
}

fn word(path: &Path) -> Result<String> {
    let absolute = std::path::absolute(path).cannot("find", path)?;
    absolute
        .to_str()
        .map(shell_word)
        .ok_or_else(|| Error::input(format!("the path {} is not valid Unicode", path.display())))
}

fn indices(numbers: &[u32]) -> String {
    let run = |run: &[u32]| {
        if let [first, .., last] = run { format!("{first}-{last}") } else { run[0].to_string() }
    };
    numbers.chunk_by(|a, b| a + 1 == *b).map(run).collect::<Vec<_>>().join(",")
}
