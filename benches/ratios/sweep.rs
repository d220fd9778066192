//! The default sweep, its reruns, ten times as much, and a sweep of a million small jobs.

use std::path::Path;

use crate::{board_of, boardsweep, folder_with, plain, run_seconds, seconds, watch};

/// These take seconds each, so they get fewer tries than the rest.
const TRIES: usize = 3;

const PLAIN_GAMES: u64 = 20_000_000;

const DEFAULT: &str = include_str!("../../experiments/board-size.toml");

pub fn default_sweep() {
    let classic = board_of("--board classic");
    let mut least = [f64::INFINITY; 5];
    let (mut memory, mut disk): (f64, u64) = (0.0, 0);
    for _ in 0..TRIES {
        let folder = folder_with(DEFAULT);
        let sweep = || boardsweep("sweep bench --threads 2", folder.path());
        let (first, peak) = watch(sweep());
        (memory, disk) = (memory.max(peak), bytes_in(&folder.path().join("results")));
        let edited = |text: String| {
            std::fs::write(folder.path().join("bench.toml"), text).unwrap();
            run_seconds(sweep())
        };
        let times = [
            first,
            edited(DEFAULT.into()),
            edited(DEFAULT.replace("title = \"", "title = \"Again: ")),
            edited(format!("{DEFAULT}[[plot]]\nx = 'size'\ny = 'sd'\ncolor = 'players'")),
            seconds(|| _ = plain::snakes(&classic, 1, PLAIN_GAMES)) / PLAIN_GAMES as f64,
        ];
        least = std::array::from_fn(|index| least[index].min(times[index]));
    }
    let [first, unchanged, title, plot, plain_game] = least;
    println!(
        "the default sweep with its report, on two threads, best of {TRIES}: {first:.1} s, the \
         time of {:.0} million classic games in the plain loop",
        first / plain_game / 1e6
    );
    println!("it takes {memory:.0} MB of memory and {:.0} MB of disk", disk as f64 / 1e6);
    for (name, time) in [("unchanged", unchanged), ("another title", title), ("another plot", plot)]
    {
        println!("again, {name}: {time:.3} s, {:.3} of the first run", time / first);
    }
}

/// The rows grow with the inverse square of the precision.
pub fn memory() {
    let folder = folder_with(
        &DEFAULT
            .replace("to = 30, precision = \"3%\"", "to = 300, precision = \"0.9%\", most = 1e5"),
    );
    let (time, peak) = watch(boardsweep("sweep bench --threads 2", folder.path()));
    let rerun = boardsweep("sweep bench --json", folder.path()).output().unwrap();
    let rows = serde_json::from_slice::<serde_json::Value>(&rerun.stdout).unwrap()["rows"].clone();
    println!("ten times the default sweep, one try: {rows} rows, {time:.0} s, {peak:.0} MB");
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
