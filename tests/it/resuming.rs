//! A sweep survives whatever happens to it, and never repeats a finished job.

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::support::{Sandbox, assert_has};

const SMALL: &str = "[grid]\nsize = [5, 6]\nplayers = [1]\ngames = 200\n";

fn start(sandbox: &Sandbox, arguments: &str) -> Child {
    sandbox
        .command(&format!("sweep test.toml --no-report {arguments}"))
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

fn batches(sandbox: &Sandbox) -> Vec<std::path::PathBuf> {
    sandbox
        .files("results/test/jobs")
        .into_iter()
        .filter(|path| path.extension().is_some_and(|it| it == "jobs"))
        .collect()
}

#[test]
fn another_spelling_computes_nothing() {
    let sandbox = Sandbox::with(SMALL);
    sandbox.sweep("").says(0, &["2 jobs computed, 0 reused"]);
    sandbox.write("test.toml", "title = 'x'\ndie = '1d6' # the default\n[grid]\ngames = 2e2\nplayers = [1.0]\nsquares = [36, 25]\nchain = false\n[[case]]\nname = 'a'");
    sandbox.sweep("").says(0, &["0 jobs computed, 2 reused,"]);
    assert_eq!(batches(&sandbox).len(), 1);
}

#[test]
fn widening_an_axis_or_putting_a_value_back_computes_only_what_is_new() {
    let sandbox = Sandbox::with(SMALL);
    sandbox.sweep("");
    sandbox.sweep("--set size=6..8").says(0, &["2 jobs computed, 1 reused"]);
    assert_eq!(sandbox.column("size"), serde_json::json!([6, 7, 8]));
    sandbox.sweep("--set size=5..8").says(0, &["0 jobs computed, 4 reused"]);
    let before = batches(&sandbox);
    sandbox.sweep("--fresh").says(0, &["2 jobs computed, 0 reused"]);
    assert!(batches(&sandbox).starts_with(&before));
}

#[test]
fn new_exact_columns_simulate_nothing_and_equal_a_first_run() {
    let sandbox = Sandbox::with(SMALL);
    sandbox.sweep("");
    sandbox.write("test.toml", format!("over = [9, 500]\nlengths = 'all'\n{SMALL}"));
    sandbox.sweep("").says(0, &["0 jobs computed, 2 reused (2 with new exact statistics)"]);
    sandbox.sweep("").says(0, &["0 jobs computed, 2 reused, in"]);
    sandbox.sweep("--out first");
    assert!(sandbox.tables("first/test") == sandbox.tables("results/test"));
}

#[test]
fn an_edited_board_file_is_computed_again_and_a_renamed_one_is_not() {
    let sandbox = Sandbox::with("board = 'a.csv'\ngames = 10");
    sandbox.write("a.csv", "3,30\n50,5");
    sandbox.sweep("");
    sandbox.write("b.json", "[[50, 5], [3, 30]]");
    sandbox.sweep("--set board=b.json").says(0, &["0 jobs computed"]);
    sandbox.write("a.csv", "3,31\n50,5");
    sandbox.sweep("").says(0, &["1 job computed"]);
}

/// The last job would take months, so the sweep cannot end by itself.
#[test]
fn a_signal_stops_a_huge_job_and_keeps_the_finished_ones() {
    for signal in ["INT", "TERM", "KILL"] {
        let sandbox = Sandbox::with("board = 'classic'\ngames = [100, 1e15]");
        let child = start(&sandbox, "");
        while batches(&sandbox).is_empty() {
            std::thread::sleep(Duration::from_millis(20));
        }
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -{signal} {}", child.id())])
                .status()
                .unwrap()
                .success()
        );
        let output = child.wait_with_output().unwrap();
        if signal != "KILL" {
            let died_of = std::os::unix::process::ExitStatusExt::signal(&output.status);
            let expected = if signal == "INT" { (Some(2), None) } else { (None, Some(130)) };
            assert_eq!((died_of, output.status.code()), expected);
            assert_has(&String::from_utf8_lossy(&output.stderr), &["run the same command again"]);
        }
        sandbox.sweep("--set games=100").says(0, &["0 jobs computed, 1 reused"]);
    }
}

#[test]
fn after_a_kill_at_any_moment_the_tables_are_whole_and_the_next_run_is_exact() {
    let sandbox = Sandbox::with("size = '4..9'\nseed = '1..50'\ngames = 300");
    sandbox.sweep("--out unbroken");
    sandbox.sweep("--set seed=1");
    for milliseconds in (0..16).map(|step| 2 + step * step) {
        let mut child = start(&sandbox, "");
        std::thread::sleep(Duration::from_millis(milliseconds));
        child.kill().unwrap();
        child.wait().unwrap();
        assert!([6, 300].contains(&sandbox.tables("results/test")[0].len()));
    }
    sandbox.sweep("");
    assert!(sandbox.tables("results/test") == sandbox.tables("unbroken/test"));
}

/// A limit on the size of files fails writes as a full disk does.
#[test]
fn a_full_disk_leaves_the_earlier_tables() {
    let sandbox = Sandbox::with("size = 8\nseed = '1..200'\ngames = 500");
    sandbox.sweep("--out unbroken");
    sandbox.sweep("--set seed=1");
    let earlier = sandbox.tables("results/test");
    let cramped =
        || sandbox.shell("trap '' XFSZ; ulimit -f 40; boardsweep sweep test.toml --no-report");
    cramped().says(1, &["cannot write", ".jobs"]);
    sandbox.sweep("--shard 1/1");
    cramped().says(1, &["cannot write", ".parquet"]);
    assert!(sandbox.tables("results/test") == earlier);
    assert!(
        sandbox
            .files("results/test")
            .iter()
            .all(|path| !path.to_string_lossy().contains("unfinished"))
    );
    sandbox.sweep("").says(0, &["0 jobs computed"]);
    assert!(sandbox.tables("results/test") == sandbox.tables("unbroken/test"));
}

#[test]
fn a_damaged_file_is_named_and_set_aside() {
    let sandbox = Sandbox::with(SMALL);
    sandbox.sweep("");
    let expected = sandbox.tables("results/test");
    let damages: [fn(&mut Vec<u8>); 4] =
        [|bytes| bytes[100] ^= 1, |bytes| bytes[8] = 9, |bytes| bytes.truncate(300), Vec::clear];
    for damage in damages {
        let path = batches(&sandbox).remove(0);
        let mut bytes = std::fs::read(&path).unwrap();
        damage(&mut bytes);
        std::fs::write(&path, &bytes).unwrap();
        sandbox.sweep("").says(
            0,
            &[path.file_name().unwrap().to_str().unwrap(), "set aside", "2 jobs computed"],
        );
        assert_eq!(std::fs::read(path.with_extension("jobs.damaged")).unwrap(), bytes);
        assert!(sandbox.tables("results/test") == expected);
    }
    sandbox.write("results/test/summary.parquet", "PAR1 torn");
    sandbox.run("show test").says(1, &["summary.parquet", "run the sweep again"]);
    sandbox.sweep("").says(0, &["0 jobs computed"]);
    assert!(sandbox.tables("results/test") == expected);
}

#[test]
fn the_same_sweep_started_three_times_at_once_does_no_harm() {
    let sandbox = Sandbox::with("size = '4..12'\nseed = '1..20'\ngames = 2000");
    sandbox.sweep("--out alone");
    for child in [(); 3].map(|()| start(&sandbox, "")) {
        assert!(child.wait_with_output().unwrap().status.success());
    }
    assert!(sandbox.tables("results/test") == sandbox.tables("alone/test"));
}

#[test]
fn an_experiment_never_silently_replaces_another_of_the_same_name() {
    let sandbox = Sandbox::with(SMALL);
    sandbox.sweep("");
    let earlier = sandbox.tables("results/test");
    sandbox.write("other/test.toml", "game = 'king'");
    sandbox
        .run("sweep other/test.toml")
        .says(2, &["another experiment", "test.toml", "--name", "--replace"]);
    sandbox.run("sweep test.toml other/test.toml --out both").says(2, &["would both write to"]);
    assert!(sandbox.tables("results/test") == earlier);
    sandbox.write("moved/test.toml", SMALL);
    sandbox.run("sweep moved/test.toml --no-report").says(0, &["2 reused"]);
    sandbox.run("sweep other/test.toml --no-report --replace").ok();
    sandbox.sweep("--replace").says(0, &["2 reused"]);
}

#[test]
fn a_users_own_files_in_the_results_folder_are_never_replaced() {
    for name in ["experiment.toml", "boards/mine.csv", "report.html", "cells.parquet"] {
        let sandbox = Sandbox::with("board = 'mine.csv'");
        sandbox.write("mine.csv", "3,30");
        sandbox.write("test/jobs/mine.jobs", "precious");
        sandbox.write(&format!("test/{name}"), "precious");
        sandbox.run("sweep test.toml --out .").says(2, &["is not from a sweep", "--replace"]);
        assert_eq!(sandbox.read(&format!("test/{name}")), "precious");
        assert_eq!(sandbox.files("test/jobs").len(), 1, "a job ran before the refusal");
        sandbox.run("sweep test.toml --out . --replace").ok();
        assert_ne!(std::fs::read(sandbox.path(&format!("test/{name}"))).unwrap(), b"precious");
        assert_eq!(sandbox.read("test/jobs/mine.jobs"), "precious");
    }
}

#[test]
fn a_moved_folders_own_experiment_runs_in_that_folder() {
    let sandbox = Sandbox::with(SMALL);
    sandbox.sweep("");
    sandbox.shell("mv results/test results/keep && mkdir old").ok();
    sandbox.run("sweep results/keep/experiment.toml").says(0, &["0 jobs computed, 2 reused"]);
    sandbox
        .shell("mv results/keep old/a && boardsweep sweep old/a/experiment.toml")
        .says(0, &["2 reused"]);
    sandbox.shell("cd old/a && boardsweep sweep experiment.toml").says(0, &["2 reused"]);
    assert!(sandbox.files("results").is_empty() && !sandbox.path("old/a/results").exists());
    sandbox.run("sweep old/a/experiment.toml --out new").says(0, &["2 jobs computed"]);
}

/// A shell without job control has its background jobs ignore SIGINT.
#[test]
#[cfg(target_os = "linux")]
fn an_ignored_signal_stays_ignored() {
    let sandbox = Sandbox::with("board = 'classic'\ngames = [100, 1e15]");
    let script =
        "boardsweep sweep test.toml & until ls results/test/jobs/*.jobs; do sleep 0.05; done
        kill -INT $!; sleep 1; grep SigIgn /proc/$!/status; kill -TERM $!; wait $!";
    let output = sandbox.shell(script).says(130, &["Interrupted"]);
    let mask = output.stdout.rsplit_once("SigIgn:").unwrap().1.trim();
    assert_eq!(u64::from_str_radix(mask, 16).unwrap() & 2, 2);
}
