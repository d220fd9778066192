//! One large job is stored as it goes, and is dealt among shards.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::support::{Sandbox, assert_has};

/// 23 blocks.
const DEALT: &str = "board = 'classic'\nextra_roll = true\ngames = 3e6";

fn stretches(sandbox: &Sandbox) -> Vec<PathBuf> {
    let mut files = sandbox.files("results/test/jobs");
    files.retain(|path| path.extension().is_some_and(|it| it == "blocks"));
    files
}

/// The version of its dice, the job's blocks, its first block and its end.
fn numbers(stretch: &std::path::Path) -> [u64; 4] {
    let name = stretch.file_stem().unwrap().to_str().unwrap();
    let numbers: Vec<u64> = name.split('-').skip(1).map(|it| it.parse().unwrap()).collect();
    numbers.try_into().unwrap()
}

fn assert_equals_an_unbroken_run(sandbox: &Sandbox) {
    sandbox.sweep("--out unbroken");
    assert!(sandbox.tables("results/test") == sandbox.tables("unbroken/test"));
    assert_eq!(stretches(sandbox), Vec::<PathBuf>::new());
}

/// The runs that are killed use the portable kernel on one thread, so they last long enough.
#[test]
fn kills_at_random_moments_lose_little_and_change_no_count() {
    let sandbox = Sandbox::with("board = 'classic'\ndie = '2d6'\novershoot = 'win'\ngames = 3e8");
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut stored: u64 = 0;
    for _ in 0..3 {
        let mut command = sandbox.command("sweep test.toml --no-report --threads 1");
        command.env("BOARDSWEEP_KERNEL", "portable").stdout(Stdio::null()).stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        let end = || stretches(&sandbox).iter().map(|it| numbers(it)[3]).max().unwrap_or(0);
        while end() <= stored {
            assert!(child.try_wait().unwrap().is_none(), "it ended without storing a block");
            std::thread::sleep(Duration::from_millis(5));
        }
        std::thread::sleep(Duration::from_millis(random.random_range(0..600)));
        child.kill().unwrap();
        child.wait().unwrap();
        // Each run has gone on from where the last one stopped.
        let first = stretches(&sandbox).iter().map(|it| numbers(it)[2]).max();
        assert_eq!(first, Some(stored));
        stored = end();
    }
    sandbox.sweep("").says(0, &["1 job computed", "reused from stored blocks"]);
    assert_equals_an_unbroken_run(&sandbox);
}

#[test]
fn shards_share_one_job_and_the_assembly_joins_it() {
    let sandbox = Sandbox::with(DEALT);
    for shard in [1, 2, 4] {
        sandbox.sweep(&format!("--shard {shard}/4")).says(0, &["1 job computed (1 in part)"]);
    }
    for stretch in stretches(&sandbox) {
        let [_, of, first, end] = numbers(&stretch);
        assert!(of == 23 && (5..=6).contains(&(end - first)), "{stretch:?}");
    }
    sandbox.sweep("--shard 2/4").says(0, &["0 jobs computed, 1 reused"]);
    sandbox.run("sweep test.toml --assemble 4").says(1, &["shard 3 of 4 did not finish"]);
    assert_has(&sandbox.run("sweep test.toml --slurm 4 --dry-run").ok().stdout, &["--array=3 "]);
    sandbox.sweep("--shard 3/4");
    sandbox
        .sweep("--assemble 4")
        .says(0, &["0 jobs computed, 1 reused", "3 million games were reused"]);
    assert_equals_an_unbroken_run(&sandbox);
}

#[test]
fn parts_of_different_cuts_fit_together_even_where_they_overlap() {
    let sandbox = Sandbox::with(DEALT);
    for shard in ["1/2", "2/5 --fresh", "3/7 --fresh", "1/3", "2/3", "3/3"] {
        sandbox.sweep(&format!("--shard {shard}"));
    }
    sandbox.sweep("--assemble 3").says(0, &["3 million games were reused"]);
    assert_equals_an_unbroken_run(&sandbox);
}

#[test]
fn a_game_files_ends_and_counters_survive_in_blocks() {
    let sandbox = Sandbox::with("game = 'mine.toml'\nmax_states = 100\ngames = 4e5");
    sandbox.write(
        "mine.toml",
        "[counters]\npips = 0\n[rules]\nturn = \"\"\"\nlet die = roll(6)\npips += die / 3\n\
         if die == 1: end 'lost'\nif die == 6: win\n\"\"\"\n",
    );
    for shard in [1, 2] {
        sandbox.sweep(&format!("--shard {shard}/2")).says(0, &["(1 in part)"]);
    }
    sandbox.sweep("--assemble 2");
    assert!(sandbox.table("summary")[0]["sim_total_pips"].is_f64());
    assert_equals_an_unbroken_run(&sandbox);
}

#[test]
fn damaged_blocks_and_those_of_other_dice_are_played_again() {
    let sandbox = Sandbox::with(DEALT);
    for shard in 1..=4 {
        sandbox.sweep(&format!("--shard {shard}/4"));
    }
    let [damaged, older, misnamed, sound] = &stretches(&sandbox)[..] else { panic!("four parts") };
    let mut bytes = std::fs::read(damaged).unwrap();
    bytes[100] ^= 1;
    std::fs::write(damaged, bytes).unwrap();
    std::fs::copy(sound, misnamed).unwrap();
    let dice = numbers(older)[0];
    let name = older.file_name().unwrap().to_str().unwrap();
    let name = name.replacen(&format!("-{dice}-"), &format!("-{}-", dice - 1), 1);
    std::fs::rename(older, older.with_file_name(name)).unwrap();

    sandbox.run("sweep test.toml --assemble 4").says(1, &["of 4 did not finish"]);
    let output = sandbox.sweep("").says(0, &["1 job computed"]);
    assert_eq!(output.stderr.matches("damaged,").count(), 2, "{}", output.stderr);
    assert_equals_an_unbroken_run(&sandbox);
}
