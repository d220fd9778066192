//! Speed and memory, as ratios to baselines that are timed in the same run.
//!
//! It drives the real binary, so every time includes its start and its exact answer. Arguments
//! choose sections: `kernels`, `crowd`, `threads`, `exact`, `sweep`, `scale`.

mod plain;
#[path = "../../tests/it/support/table.rs"]
mod table;

use std::collections::HashMap;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use serde_json::Value;

const TRIES: usize = 5;

/// Plays so many games, and returns the rolls that it made.
type PlainLoop<'a> = &'a dyn Fn(u64) -> u64;

fn main() {
    let sections: [(&str, fn()); 6] = [
        ("kernels", kernels),
        ("crowd", crowd),
        ("threads", threads),
        ("exact", exact),
        ("sweep", sweep),
        ("scale", scale),
    ];
    let chosen: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let cpu = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = cpu.lines().find_map(|line| line.strip_prefix("model name")?.split(": ").nth(1));
    println!(
        "{}, {} threads. Times are the best of {TRIES}.",
        model.unwrap_or("This CPU"),
        rayon::current_num_threads()
    );
    for (_, section) in sections
        .iter()
        .filter(|(name, _)| chosen.is_empty() || chosen.iter().any(|word| word == name))
    {
        println!();
        section();
    }
}

fn boardsweep(arguments: &str, folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_boardsweep"));
    command.args(arguments.split(' ')).current_dir(folder).stderr(Stdio::null());
    command
}

fn json(arguments: &str, kernel: &str) -> Option<Value> {
    let output = boardsweep(&format!("{arguments} --json"), Path::new("."))
        .env("BOARDSWEEP_KERNEL", kernel)
        .output()
        .unwrap();
    serde_json::from_slice(&output.stdout).ok()
}

fn seconds(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64()
}

fn best(time: impl FnMut() -> f64) -> f64 {
    std::iter::repeat_with(time).take(TRIES).fold(f64::INFINITY, f64::min)
}

fn run_seconds(mut command: Command) -> f64 {
    seconds(|| assert!(command.stdout(Stdio::null()).status().unwrap().success(), "{command:?}"))
}

/// Each try is in an empty folder, so nothing is reused.
fn sweep_seconds(arguments: &str, experiment: &str) -> f64 {
    best(|| run_seconds(boardsweep(&format!("sweep {arguments}"), folder_with(experiment).path())))
}

fn folder_with(experiment: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    std::fs::write(folder.path().join("bench.toml"), experiment).unwrap();
    folder
}

fn whole(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

fn board_of(flags: &str) -> plain::Board {
    let facts = json(&format!("board {flags}"), "").unwrap();
    let jumps = facts["jumps"].as_array().unwrap().iter();
    plain::board(
        whole(&facts["squares"]),
        jumps.map(|jump| (whole(&jump["source"]), whole(&jump["target"]))),
    )
}

fn kernels() {
    const LARGE: &str = "--size 25 --snakes 12 --ladders 12";
    const PLAIN_ROLLS: f64 = 1e8;
    const ROLLS: f64 = 3e9;
    let (classic, large) = (board_of("--board classic"), board_of(LARGE));
    let games: [(&str, &str, PlainLoop<'_>); 4] = [
        ("classic", "--board classic", &|games| plain::snakes(&classic, 1, games)),
        ("size 25", LARGE, &|games| plain::snakes(&large, 1, games)),
        ("classic, 4 players", "--board classic --players 4", &|games| {
            plain::snakes(&classic, 4, games)
        }),
        ("king", "king", &|games| plain::king(9, games)),
    ];
    println!(
        "roll on one thread: rolls a second over the plain loop's (and million games a second)"
    );
    println!("{:<20}{:>16}{:>16}{:>16}{:>16}", "", "plain loop", "portable", "avx2", "avx512");
    for (name, flags, plain) in games {
        let rolls_a_game =
            json(&format!("run {flags} --games 0"), "").unwrap()["mean_turns"].as_f64().unwrap();
        let mut rolls: u64 = 0;
        let plain_seconds = best(|| seconds(|| rolls = plain((PLAIN_ROLLS / rolls_a_game) as u64)));
        let plain_rate = rolls as f64 / plain_seconds;
        let cell =
            |rate: f64| format!("{:.1} ({:.1})", rate / plain_rate, rate / rolls_a_game / 1e6);
        print!("{name:<20}{:>16}", cell(plain_rate));
        for kernel in ["portable", "avx2", "avx512"] {
            let arguments =
                format!("run {flags} --threads 1 --games {}", (ROLLS / rolls_a_game) as u64);
            let time = || best(|| seconds(|| drop(json(&arguments, kernel).unwrap())));
            print!(
                "{:>16}",
                json("run --games 1", kernel)
                    .map_or("not on this CPU".into(), |_| cell(ROLLS / time()))
            );
        }
        println!();
    }
}

fn crowd() {
    let board = board_of("--board classic-48");
    let plain = best(|| seconds(|| _ = plain::snakes(&board, 1, 3_000_000)));
    let crowd = best(|| {
        run_seconds(boardsweep(
            "run --board classic-48 --games 1e12 --method crowd",
            Path::new("."),
        ))
    });
    println!(
        "crowd, a trillion games: {crowd:.3} s, {:.2} of the plain loop's time for 3 million",
        crowd / plain
    );
}

fn threads() {
    let experiments = [
        ("one large job", "board = 'classic'\ngames = 3e8"),
        (
            "jobs that differ a thousandfold",
            "board = 'classic'\ngames = { from = 1e4, to = 1e7, times = 10 }\nseed = '1..25'",
        ),
    ];
    for (name, experiment) in experiments {
        let [one, two] = [1, 2].map(|threads| {
            sweep_seconds(&format!("bench --no-report --threads {threads}"), experiment)
        });
        println!("two threads over one, {name}: {:.2} ({one:.2} s and {two:.2} s)", one / two);
    }
}

fn exact() {
    let experiment = "size = '15..25'\nsnakes = 10\nladders = 10\nseed = '1..100'\ngames = 0";
    let arguments = "bench --no-report --quiet --threads 1";
    let ours = sweep_seconds(arguments, experiment);
    print!("exact, 1,100 boards, every column written: {ours:.3} s");
    let folder = folder_with(experiment);
    run_seconds(boardsweep(&format!("sweep {arguments}"), folder.path()));
    let mut python = Command::new("python3");
    python
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/ratios/spsolve.py"))
        .arg(folder.path().join("results/bench"));
    let output = python.env("OPENBLAS_NUM_THREADS", "1").output().ok();
    match output
        .as_ref()
        .and_then(|output| String::from_utf8_lossy(&output.stdout).trim().parse::<f64>().ok())
    {
        Some(theirs) => {
            println!(", {:.2} of spsolve's {theirs:.3} s for the means alone", ours / theirs)
        }
        None => {
            let errors = output
                .map(|output| String::from_utf8_lossy(&output.stderr).into_owned())
                .unwrap_or_default();
            println!(
                "; no baseline, which needs python3 with scipy and pyarrow. {}",
                errors.lines().last().unwrap_or("")
            );
        }
    }
}

fn sweep() {
    let ours = sweep_seconds("board-size", "");
    let folder = folder_with("");
    run_seconds(boardsweep("sweep board-size", folder.path()));
    let again = best(|| run_seconds(boardsweep("sweep board-size --no-report", folder.path())));
    let results = folder.path().join("results/board-size");
    let mut jumps: HashMap<String, Vec<(usize, usize)>> = HashMap::new();
    for jump in table::read(&results.join("jumps.parquet")) {
        jumps
            .entry(jump["job"].to_string())
            .or_default()
            .push((whole(&jump["source"]), whole(&jump["target"])));
    }
    let job = |row: &Value| {
        (
            plain::board(whole(&row["squares"]), jumps[&row["job"].to_string()].clone()),
            whole(&row["players"]),
            whole(&row["games"]),
        )
    };
    let jobs: Vec<(plain::Board, usize, usize)> =
        table::read(&results.join("summary.parquet")).iter().map(job).collect();
    let play = || {
        jobs.par_iter()
            .with_max_len(1)
            .for_each(|(board, players, games)| _ = plain::snakes(board, *players, *games as u64))
    };
    let plain = best(|| seconds(play));
    println!(
        "the default sweep with its report: {ours:.2} s, {:.2} of the plain loop's {plain:.2} s for its games alone",
        ours / plain
    );
    println!("its tables again, with every job stored: {again:.2} s");
}

/// Seconds, and the most megabytes that were resident. The second needs Linux.
fn watch(mut command: Command) -> (f64, f64) {
    let (started, mut child) = (Instant::now(), command.stdout(Stdio::null()).spawn().unwrap());
    let mut peak = f64::NAN;
    while child.try_wait().unwrap().is_none() {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let kilobytes = status.lines().find_map(|line| {
            line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse::<f64>().ok()
        });
        peak = peak.max(kilobytes.map_or(f64::NAN, |kilobytes| kilobytes * 1024.0 / 1e6));
        std::thread::sleep(Duration::from_millis(10));
    }
    assert!(child.wait().unwrap().success(), "{command:?}");
    (started.elapsed().as_secs_f64(), peak)
}

fn scale() {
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
