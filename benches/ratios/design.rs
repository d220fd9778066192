//! `design`: boards scored a second, and the time to each precision.

use std::path::Path;
use std::process::Stdio;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use serde_json::Value;

use crate::{boardsweep, seconds};

const TARGETS: [&str; 4] = ["66.978705007555420778", "25", "100", "200"];
const PRECISIONS: [f64; 4] = [1e-6, 1e-10, 1e-12, 1e-13];

/// Each search has the generations of the one before it, and one or two more.
const TRIES: [u64; 6] = [193, 961, 4033, 16_321, 32_705, 65_473];

const KIDS: &str = "--size 8 --snakes 3 --ladders 3 --min-jump 8 --no-snakes 57..64 --players 2,3 \
    --minutes-per-turn 0.25 --require mean_minutes>=10 --require mean_minutes<=15 \
    --minimize p_over_20min";

struct Designed {
    json: Value,
    boards: f64,
    seconds: f64,
}

fn design(flags: &str) -> Designed {
    let mut command = boardsweep(&format!("design {flags} --json"), Path::new("."));
    let mut output = None;
    let seconds = seconds(|| output = command.stderr(Stdio::piped()).output().ok());
    let output = output.unwrap();
    let messages = String::from_utf8(output.stderr).unwrap();
    let boards = messages.split_once("Boards scored: ").unwrap().1.split_once(", in").unwrap().0;
    let boards = boards.replace(',', "").parse().unwrap();
    Designed { json: serde_json::from_slice(&output.stdout).unwrap(), boards, seconds }
}

/// The mean of a random board of ten jumps, by Gaussian elimination that skips zeros.
fn plain_mean(random: &mut Xoshiro256PlusPlus) -> f64 {
    const LAST: usize = 100;
    let mut ends: Vec<usize> = (1..LAST).collect();
    ends.shuffle(random);
    let mut leads_to: Vec<usize> = (0..=LAST).collect();
    for pair in ends[..20].chunks(2) {
        leads_to[pair[0]] = pair[1];
    }
    let mut rows = vec![[0.0; LAST + 1]; LAST];
    for (square, row) in rows.iter_mut().enumerate() {
        row[square] = 6.0;
        for roll in 1..=6 {
            row[leads_to.get(square + roll).copied().unwrap_or(square)] -= 1.0;
        }
        row[LAST] = 6.0;
    }
    for last in (1..LAST).rev() {
        let own = rows[last];
        for row in rows[..last].iter_mut().filter(|row| row[last] != 0.0) {
            let share = row[last] / own[last];
            for (entry, other) in row.iter_mut().zip(&own) {
                *entry -= share * other;
            }
        }
    }
    rows[0][LAST] / rows[0][0]
}

pub fn section() {
    const PLAIN_BOARDS: u32 = 20_000;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let plain = f64::from(PLAIN_BOARDS)
        / seconds(|| {
            for _ in 0..PLAIN_BOARDS {
                std::hint::black_box(plain_mean(&mut random));
            }
        });
    println!(
        "design on one thread, one run each: boards scored a second, and over the plain solve"
    );
    println!("{:<44}{plain:>14.0}", "plain solve of a random board");
    for (name, flags) in [
        ("a target for the mean", "--jumps 10 --target mean=66.978705 --tries 4033"),
        ("annealing on the mean", "--jumps 10 --minimize mean --max-jump 30 --tries 100000"),
        ("annealing on q99", "--board classic --change 2 --minimize q99 --tries 30000"),
    ] {
        let run = design(&format!("{flags} --any-layout --threads 1"));
        let rate = run.boards / run.seconds;
        println!("{name:<44}{rate:>14.0}{:>10.1}×", rate / plain);
    }

    println!(
        "\nten jumps, all threads: seconds of the first run that misses the mean by less than"
    );
    println!(
        "{:<24}{}{:>12}",
        "",
        PRECISIONS.map(|it| format!("{it:>10.0e}")).concat(),
        "last miss"
    );
    for target in TARGETS {
        let (mut times, mut miss) = ([None; PRECISIONS.len()], f64::INFINITY);
        for tries in TRIES {
            if times.contains(&None) {
                let run = design(&format!(
                    "--jumps 10 --any-layout --target mean={target} --tries {tries}"
                ));
                miss = run.json["miss"].as_f64().unwrap().abs();
                for (time, precision) in times.iter_mut().zip(PRECISIONS) {
                    *time = time.or((miss < precision).then_some(run.seconds));
                }
            }
        }
        let cells = times.map(|time| time.map_or("–".into(), |time| format!("{time:.2}")));
        println!("{target:<24}{}{miss:>12.1e}", cells.map(|cell| format!("{cell:>10}")).concat());
    }

    println!("\nunder the layout rules, with the default limits");
    for (size, jumps, mean) in
        [(6, 12, 16), (10, 10, 30), (10, 18, 40), (10, 10, 100), (12, 24, 55)]
    {
        let run = design(&format!("--size {size} --jumps {jumps} --target mean={mean}"));
        let (miss, broken) = (run.json["miss"].as_f64().unwrap().abs(), &run.json["broken_rules"]);
        println!(
            "size {size}, {jumps} jumps, mean {mean}: {:.2} s, miss {miss:.1e}, broken {broken}",
            run.seconds
        );
    }

    let kids = design(KIDS);
    let overruns = 100.0 * kids.json["score"].as_f64().unwrap();
    println!(
        "\nthe children's board overruns in {overruns:.2}% of games, after {:.1} s",
        kids.seconds
    );
}
