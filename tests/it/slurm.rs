//! What `sbatch` is told, seen by a stand-in for it. `tests/system/slurm.sh` runs the real one.

use std::os::unix::fs::PermissionsExt;

use crate::support::{Output, Sandbox, assert_has};

/// It notes each call, and answers as Slurm does where there are several clusters.
const SBATCH: &str = r#"#!/bin/sh
[ "$1" = --version ] && exit
echo "cpus=$SLURM_CPUS_PER_TASK$SBATCH_ARRAY_INX $*" >>calls
echo "Welcome to the cluster"
echo "$ANSWER"
"#;

fn with_sbatch(experiment: &str) -> Sandbox {
    let sandbox = Sandbox::with(experiment);
    sandbox.write("bin/sbatch", SBATCH);
    std::fs::set_permissions(sandbox.path("bin/sbatch"), PermissionsExt::from_mode(0o755)).unwrap();
    sandbox
}

fn submit(sandbox: &Sandbox, arguments: &str, answer: &str) -> Output {
    let mut command = sandbox.command(&format!("sweep test.toml --no-report {arguments}"));
    command.env("PATH", sandbox.path("bin")).env("ANSWER", answer);
    Output::of(command.env("SLURM_CPUS_PER_TASK", "1").env("SBATCH_ARRAY_INX", "5"))
}

#[test]
fn each_job_gets_the_arguments_that_suit_it() {
    let sandbox = with_sbatch("seed = '1..80'");
    let arguments =
        "--slurm 8 -- --array=1-8%2 -vQ --quiet -M a,b --export-file mine.env --stepmgr -t 10";
    submit(&sandbox, arguments, "41;b").says(0, &["The shards are job 41"]);
    // That the notes are here shows that sbatch ran where the user is.
    let calls = sandbox.read("calls");
    let [shards, assembly] = calls.lines().collect::<Vec<_>>()[..] else { panic!("{calls}") };
    let shared = "--open-mode=append -v -M a,b --export-file mine.env --stepmgr -t 10 --parsable";
    assert_has(shards, &["cpus= ", &format!("{shared} /")]);
    assert_has(assembly, &[&format!("{shared} --dependency=afterany:41 --clusters=b /")]);
    let script = |call: &str| std::fs::read_to_string(call.rsplit(' ').next().unwrap()).unwrap();
    assert_has(&script(shards), &["#SBATCH --array=1-8%2"]);
    assert!(!script(assembly).contains("--array"));
}

#[test]
fn every_spelling_of_a_throttle_is_taken() {
    let sandbox = Sandbox::with("seed = '1..80'");
    for array in ["--array %3", "--arr=%3", "-a 1-4%3", "-a%3", "-Ha%3"] {
        let output = sandbox.run(&format!("sweep test.toml --slurm 4 --dry-run -- {array}")).ok();
        assert_has(&output.stdout, &["#SBATCH --array=1-4%3 "]);
        assert_eq!(output.stderr, "");
    }
    sandbox.run("sweep test.toml --slurm 4 --dry-run -- -a 0-3").says(0, &["0-3` is ignored"]);
}

#[test]
fn what_would_submit_no_sweep_is_refused_beforehand() {
    let sandbox = with_sbatch("");
    let refusals = [
        ("--test-only", "`--test-only`"),
        ("--wrap=true", "`--wrap`"),
        ("-vV", "`--version`"),
        ("--time=5 other.sh", "`other.sh`"),
        ("--hold other.sh", "`other.sh`"),
        ("--array=1-2%", "a count"),
    ];
    for (arguments, cause) in refusals {
        submit(&sandbox, &format!("--slurm 2 -- {arguments}"), "7").says(2, &[cause]);
    }
    assert!(!sandbox.path("calls").exists() && !sandbox.path("results").exists());
    submit(&sandbox, "--slurm 2", "").says(1, &["accepted", "no job id"]);
}

#[test]
fn a_fresh_sweep_is_not_assembled_from_earlier_jobs() {
    let sandbox = with_sbatch("seed = '1..8'\ngames = 10");
    sandbox.sweep("");
    submit(&sandbox, "--slurm 2 --fresh --threads 3", "7").ok();
    let run = |task: u32, script: &str| {
        sandbox.shell(&format!("SLURM_ARRAY_TASK_ID={task} sh results/test/slurm/*/{script}.sh"))
    };
    run(2, "shards").ok();
    run(0, "assembly").says(1, &["shard 1 of 2 did not finish", "`--fresh`"]);
    run(1, "shards").ok();
    run(0, "assembly").says(0, &["8 reused"]);
    let script = sandbox.shell("cat results/test/slurm/*/shards.sh").stdout;
    assert_has(&script, &["#SBATCH --cpus-per-task=3", "--threads 3"]);
}

#[test]
fn a_ragged_array_fits_slurms_limit_and_has_every_shard_with_work() {
    let sandbox = Sandbox::with("size = 3\nseed = '1..3000'\ngames = 0");
    let scripts = sandbox.run("sweep test.toml --slurm 9000 --dry-run").ok().stdout;
    let array = scripts.lines().find_map(|line| line.strip_prefix("#SBATCH --array=")).unwrap();
    assert!((3000..4096).contains(&array.len()), "{}", array.len());
    let mut tasks: Vec<u64> = Vec::new();
    for run in array.split(',') {
        let (first, last) = run.split_once('-').unwrap_or((run, run));
        tasks.extend(first.parse::<u64>().unwrap()..=last.parse().unwrap());
    }
    assert!(tasks.len() < 8000 && tasks.is_sorted());
    sandbox.sweep("");
    for job in sandbox.column("job").as_array().unwrap() {
        let hash = u64::from_str_radix(&job.as_str().unwrap()[..16], 16).unwrap();
        assert!(tasks.binary_search(&(hash % 9000 + 1)).is_ok(), "{job}");
    }
}

#[test]
fn slurm_scripts_keep_a_users_text_as_text() {
    let sandbox = Sandbox::with("name = \"it's $(touch x) `y` %j\"\nseed = '1..40'");
    let scripts = sandbox.run("sweep test.toml --slurm 3 --dry-run --out 'my \"out\"'").ok().stdout;
    assert_has(
        &scripts,
        &[
            "#SBATCH --array=1-3",
            "--shard \"$SLURM_ARRAY_TASK_ID/3\"",
            "--assemble 3",
            "--job-name=boardsweep-it_s___touch_x___y___j",
        ],
    );
    assert_eq!(sandbox.files(""), [sandbox.path("test.toml")]);
    let command = scripts.lines().find_map(|line| line.strip_prefix("exec ")).unwrap();
    let words = sandbox.shell(&format!("printf '%s\\n' {command}")).ok().stdout;
    assert_has(words.lines().nth(2).unwrap(), &["my \"out\"/it's $(touch x) `y` %j/slurm/"]);
    Output::of(sandbox.command("sweep test.toml --slurm 3").env("PATH", ""))
        .says(1, &["`sbatch`", "not on the PATH"]);
    assert_eq!(sandbox.files(""), [sandbox.path("test.toml")]);
}

#[test]
fn with_a_backslash_in_the_path_the_script_opens_its_own_log() {
    let sandbox = with_sbatch("seed = '1..8'\ngames = 10");
    submit(&sandbox, r"--slurm 2 --out 'a\b'", "7").ok();
    assert_has(&sandbox.read("calls"), &["--output=/dev/null"]);
    let script = r"cd 'a\b'/test/slurm/* && SLURM_ARRAY_TASK_ID=2 sh shards.sh && cat shard-2.log";
    assert_has(&sandbox.shell(script).ok().stdout, &["shard 2/2"]);
}
