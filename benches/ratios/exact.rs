//! `exact`: every column, against SciPy's `spsolve` for the mean alone.

use std::path::Path;
use std::process::Command;

use crate::{best, boardsweep, folder_with, run_seconds, sweep_seconds};

const ARGUMENTS: &str = "bench --no-report --quiet --threads 1";

pub fn section() {
    println!("exact on one thread, with every column written, and spsolve for the means alone");
    against_spsolve(
        "1,100 boards of sizes 15 to 25",
        "size = '15..25'\nsnakes = 10\nladders = 10\nseed = '1..100'\ngames = 0",
    );
    against_spsolve(
        "size 100, 900 snakes, 900 ladders",
        "size = 100\nsnakes = 900\nladders = 900\ngames = 0",
    );
    let experiment = "size = 100\nextra_roll = true\ngames = 0";
    let forfeiting = format!("{experiment}\nforfeit_after = 20");
    let [without, with] =
        best(|| [sweep_seconds(ARGUMENTS, experiment), sweep_seconds(ARGUMENTS, &forfeiting)]);
    println!(
        "size 100, forfeit_after = 20: {with:.3} s, {:.1} times as long as with extra_roll alone",
        with / without
    );
}

fn against_spsolve(name: &str, experiment: &str) {
    let folder = folder_with(experiment);
    run_seconds(boardsweep(&format!("sweep {ARGUMENTS}"), folder.path()));
    let mut problem = String::new();
    let [ours, theirs] = best(|| {
        let theirs = spsolve_seconds(&folder.path().join("results/bench"));
        [
            sweep_seconds(ARGUMENTS, experiment),
            theirs.map_err(|why| problem = why).unwrap_or(f64::INFINITY),
        ]
    });
    print!("{name}: {ours:.3} s");
    if theirs.is_finite() {
        println!(", {:.1} times as fast as spsolve's {theirs:.3} s", theirs / ours);
    } else {
        println!("; no baseline, which needs python3 with scipy and pyarrow. {problem}");
    }
}

fn spsolve_seconds(results: &Path) -> Result<f64, String> {
    let output = Command::new("python3")
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/ratios/spsolve.py"))
        .arg(results)
        .env("OPENBLAS_NUM_THREADS", "1")
        .output()
        .map_err(|error| error.to_string())?;
    let last_error =
        |_| String::from_utf8_lossy(&output.stderr).lines().last().unwrap_or("").into();
    String::from_utf8_lossy(&output.stdout).trim().parse().map_err(last_error)
}
