//! Speed and memory, as ratios to baselines that are timed in the same run.
//!
//! It drives the real binary, so every time includes its start and its exact answer. Arguments
//! choose sections: `kernels`, `rules`, `crowd`, `threads`, `exact`, `sweep`, `memory`, `scale`,
//! `design`, `files`, `war`, `python`.

mod design;
mod exact;
mod files;
mod kernels;
mod plain;
mod sweep;

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

const TRIES: usize = 10;

fn main() {
    let sections: [(&str, fn()); 12] = [
        ("kernels", kernels::games),
        ("rules", kernels::rules),
        ("crowd", crowd),
        ("threads", threads),
        ("exact", exact::section),
        ("sweep", sweep::default_sweep),
        ("memory", sweep::memory),
        ("scale", sweep::scale),
        ("design", design::section),
        ("files", files::section),
        ("war", files::war),
        ("python", python),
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

/// The least of each time. The tries take turns, so that a busy spell slows them all alike.
fn best<const N: usize>(times: impl FnMut() -> [f64; N]) -> [f64; N] {
    let least = |a: [f64; N], b: [f64; N]| std::array::from_fn(|index| a[index].min(b[index]));
    std::iter::repeat_with(times).take(TRIES).fold([f64::INFINITY; N], least)
}

fn run_seconds(mut command: Command) -> f64 {
    seconds(|| assert!(command.stdout(Stdio::null()).status().unwrap().success(), "{command:?}"))
}

/// In an empty folder, so nothing is reused.
fn sweep_seconds(arguments: &str, experiment: &str) -> f64 {
    run_seconds(boardsweep(&format!("sweep {arguments}"), folder_with(experiment).path()))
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

fn python() {
    let status = Command::new("python3")
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/ratios/package.py"))
        .env("OPENBLAS_NUM_THREADS", "1")
        .status();
    if !status.is_ok_and(|status| status.success()) {
        println!("the section `python` needs python3 with the wheel of `just wheel` installed");
    }
}

fn crowd() {
    let board = board_of("--board classic-48");
    let arguments = "run --board classic-48 --games 1e12 --method crowd";
    let [plain, crowd] = best(|| {
        [
            seconds(|| _ = plain::snakes(&board, 1, 3_000_000)),
            run_seconds(boardsweep(arguments, Path::new("."))),
        ]
    });
    println!(
        "crowd, a trillion games: {crowd:.3} s, {:.2} of the plain loop's time for 3 million",
        crowd / plain
    );
}

fn threads() {
    let experiments = [
        ("one large job", "board = 'classic'\ngames = 1e9"),
        (
            "jobs that differ a thousandfold",
            "board = 'classic'\ngames = { from = 1e4, to = 1e7, times = 10 }\nseed = '1..100'",
        ),
    ];
    for (name, experiment) in experiments {
        let time = |threads: u32| {
            sweep_seconds(&format!("bench --no-report --threads {threads}"), experiment)
        };
        // Two programs that share nothing show what the machine itself allows.
        let apart = || {
            let (first, second) = rayon::join(|| time(1), || time(1));
            (first + second) / 4.0
        };
        let [one, two, apart] = best(|| [time(1), time(2), apart()]);
        println!(
            "two threads over one, {name}: {:.2} ({one:.2} s and {two:.2} s); two separate programs: {:.2}",
            one / two,
            one / apart
        );
    }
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
