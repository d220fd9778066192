//! The default sweep, and a sweep of a million small jobs.

use std::path::Path;

use crate::{board_of, boardsweep, folder_with, plain, seconds, watch};

/// These take seconds each, so they get fewer tries than the rest.
const TRIES: usize = 3;

const PLAIN_GAMES: u64 = 100_000_000;

pub fn default_sweep() {
    let classic = board_of("--board classic");
    let [mut ours, mut again, mut baseline] = [f64::INFINITY; 3];
    let (mut memory, mut disk): (f64, u64) = (0.0, 0);
    for _ in 0..TRIES {
        let folder = folder_with("");
        let (time, peak) = watch(boardsweep("sweep", folder.path()));
        (ours, memory) = (ours.min(time), memory.max(peak));
        disk = bytes_in(&folder.path().join("results"));
        again = again.min(watch(boardsweep("sweep", folder.path())).0);
        baseline = baseline.min(seconds(|| _ = plain::snakes(&classic, 1, PLAIN_GAMES)));
    }
    println!(
        "the default sweep with its report, best of {TRIES}: {ours:.1} s, {:.2} of the plain \
         loop's {baseline:.1} s for 100 million classic games on one thread",
        ours / baseline
    );
    println!("it takes {memory:.0} MB of memory and {:.0} MB of disk", disk as f64 / 1e6);
    println!("again, with every job stored: {again:.1} s");
}

fn bytes_in(folder: &Path) -> u64 {
    let mut bytes: u64 = 0;
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        bytes += if path.is_dir() { bytes_in(&path) } else { path.metadata().unwrap().len() };
    }
    bytes
}

pub fn scale() {
    let sweep = |seeds: u32| {
        let folder = folder_with(&format!(
            "size = '4..8'\nplayers = [1, 2]\ngames = 10\nseed = '1..{seeds}'"
        ));
        (watch(boardsweep("sweep bench", folder.path())), folder)
    };
    let ((tenth, _), ((time, peak), folder)) = (sweep(10_000).0, sweep(100_000));
    println!(
        "a million small jobs with the report, one try: {time:.1} s, {:.1} times a tenth as many; {peak:.0} MB",
        time / tenth
    );
    for arguments in ["show bench --by size,players", "report bench"] {
        let (time, peak) = watch(boardsweep(arguments, folder.path()));
        println!("then `{arguments}`: {time:.1} s, {peak:.0} MB");
    }
    let page = folder.path().join("results/bench/report.html").metadata().unwrap().len();
    println!("its page: {:.1} MB", page as f64 / 1e6);
}
