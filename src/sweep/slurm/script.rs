//! Generates the two batch scripts of a Slurm sweep: one for the shards and one for the assembly.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::base::error::{Error, IoContext, Result};
use crate::base::text::shell_quote;
use crate::store::layout::EXPERIMENT;

/// Uses the number of CPUs that Slurm allocated, whether or not the user requested a number.
const THREADS_ARGUMENT: &str = r#"--threads "${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}""#;

/// Slurm rejects a longer `--array` value. This leaves room for the `%` limit on running tasks.
const MAX_ARRAY_BYTES: usize = 4000;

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
    /// The log options for the `sbatch` command line, since an `#SBATCH` line cannot quote a path.
    pub arguments: [String; 2],
}

/// The user's options for a submission.
#[derive(Clone, Copy)]
pub struct SlurmOptions<'a> {
    /// The path of the executable, followed by any arguments that precede `sweep`.
    pub program: &'a [OsString],
    pub shards: u32,
    /// The maximum number of shards that run at once.
    pub throttle: Option<u32>,
    pub threads: Option<usize>,
    pub report: bool,
}

pub struct ScriptRequest<'a> {
    pub name: &'a str,
    pub out: &'a Path,
    pub folder: PathBuf,
    pub options: SlurmOptions<'a>,
    /// The shards that have work to do, ascending.
    pub unfinished: &'a [u32],
    pub fresh: bool,
    pub replace: bool,
}

impl Scripts {
    pub fn new(request: ScriptRequest<'_>) -> Result<Self> {
        let ScriptRequest { name, out, folder, options, unfinished, fresh, replace } = request;
        let SlurmOptions { program, shards, throttle, threads, report } = options;
        let mut words: Vec<String> = vec![quote_path(Path::new(&program[0]))?];
        words.extend(program[1..].iter().map(|word| shell_quote(&word.to_string_lossy())));
        let mut command = format!(
            "exec {} sweep {} --out {}",
            words.join(" "),
            quote_path(&folder.join(EXPERIMENT))?,
            quote_path(out)?
        );
        // Each job checks the folder as the submission did.
        if replace {
            command += " --replace";
        }
        if !report {
            command += " --no-report";
        }
        if fresh {
            command += &format!(" --receipts {}", quote_path(&folder)?);
        }
        command = match threads {
            Some(count) => format!("#SBATCH --cpus-per-task={count}\n{command} --threads {count}"),
            None => format!("{command} {THREADS_ARGUMENT}"),
        };
        // `#SBATCH` lines have no shell quoting, so user input is sanitised first.
        let name: String = name
            .chars()
            .map(|c| if c.is_ascii_alphanumeric() || "-_.".contains(c) { c } else { '_' })
            .collect();
        let logs = absolute(&folder)?;
        // Slurm releases treat a backslash differently, so for such a path the shell opens the log.
        let script = |file: &'static str, suffix: &str, log: &str, mut body: String| {
            let mut output = format!("{}/{log}.log", logs.replace('%', "%%"));
            if logs.contains('\\') {
                let log = log.replace("%a", "$SLURM_ARRAY_TASK_ID");
                body += &format!(" >>{}/\"{log}.log\" 2>&1", shell_quote(&logs));
                output = "/dev/null".into();
            }
            Script {
                file,
                text: format!("#!/bin/sh\n#SBATCH --job-name=boardsweep-{name}{suffix}\n{body}\n"),
                arguments: [format!("--output={output}"), "--open-mode=append".into()],
            }
        };
        let fresh = if fresh { " --fresh" } else { "" };
        // The shard count is explicit, because Slurm's task count changes when a subset is
        // resubmitted.
        let array = format!(
            "#SBATCH --array={}{}\n{command} --shard \"$SLURM_ARRAY_TASK_ID/{shards}\"{fresh}",
            format_array_indices(unfinished),
            throttle.map_or(String::new(), |limit| format!("%{limit}")),
        );
        let assembly = format!("{command} --assemble {shards}");
        Ok(Self {
            shards: (!unfinished.is_empty()).then(|| script("shards.sh", "", "shard-%a", array)),
            assembly: script("assembly.sh", "-assembly", "assembly", assembly),
            folder,
        })
    }
}

fn quote_path(path: &Path) -> Result<String> {
    absolute(path).map(|path| shell_quote(&path))
}

fn absolute(path: &Path) -> Result<String> {
    let absolute = std::path::absolute(path).io_context("find", path)?;
    let invalid = |_| Error::input(format!("the path {} is not valid Unicode", path.display()));
    absolute.into_os_string().into_string().map_err(invalid)
}

/// Formats shard numbers as ranges, filling the smallest gaps until the string fits. A shard in a
/// filled gap finds its jobs already stored, and exits.
fn format_array_indices(numbers: &[u32]) -> String {
    let mut gaps: Vec<usize> = (1..numbers.len()).collect();
    gaps.retain(|after| numbers[*after] > numbers[after - 1] + 1);
    gaps.sort_by_key(|after| std::cmp::Reverse(numbers[*after] - numbers[after - 1]));
    gaps.truncate(MAX_ARRAY_BYTES / 2);
    loop {
        let mut bounds: Vec<usize> = [&[0, numbers.len()], &gaps[..]].concat();
        bounds.sort_unstable();
        let mut runs: Vec<String> = Vec::new();
        for ends in bounds.windows(2) {
            match &numbers[ends[0]..ends[1]] {
                [first, .., last] => runs.push(format!("{first}-{last}")),
                single => runs.extend(single.first().map(u32::to_string)),
            }
        }
        let text = runs.join(",");
        if text.len() <= MAX_ARRAY_BYTES {
            return text;
        }
        gaps.pop();
    }
}
