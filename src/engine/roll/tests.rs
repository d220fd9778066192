//! Every kernel against the portable one, and the portable one against the stream's definition.

use std::io::Write;

use rand::{Rng, SeedableRng};

use super::*;
use crate::base::stream::{Stream, seed};
use crate::experiment::overrides::Override;
use crate::experiment::point::Point;

use crate::job::Job;
use crate::model::table::FINISHED;

/// `name=value` pairs, over the classic board unless they give another.
fn job(values: &str) -> Job {
    let board =
        if values.contains("snakes=") || values.contains("game=") { "" } else { "board=classic" };
    let pairs = values.split_whitespace().chain(board.split_whitespace());
    let (point, _) =
        Point::alone(pairs.map(|pair| Override::parse(pair).unwrap()).collect()).unwrap();
    Job::new(&point.settings).unwrap()
}

fn play(job: &Job, kernel: Kernel) -> (Vec<Outcome>, Tally, &'static str) {
    let table = job.rules.tabled().unwrap().table();
    let roller = Roller::new(&table, &job.simulation, 40.0, kernel);
    let mut outcomes = Vec::new();
    let keep = |more: &[Outcome]| {
        outcomes.extend_from_slice(more);
        Ok(())
    };
    let tally = roller.simulate_each(&Stop::default(), keep).unwrap();
    (outcomes, tally, roller.kernel_name())
}

/// Compares game by game, and returns how many of the jobs took the vector path.
fn compare(name: &str, jobs: &[String]) -> Option<usize> {
    let Some(kernel) = Kernel::named(name) else {
        // Past the test harness, which would swallow it.
        let _ = writeln!(std::io::stderr(), "skipped: this CPU lacks the {name} kernel");
        return None;
    };
    let takes_vector_path = |values: &&String| {
        let job = job(values);
        let ((expected, counts, _), (outcomes, tally, used)) =
            (play(&job, Kernel::Portable), play(&job, kernel));
        assert!(outcomes == expected, "{name}: {values}");
        assert_eq!(tally, counts, "{name}: {values}");
        assert_eq!(tally, Tally::of(&outcomes, job.simulation.seating.players), "{values}");
        used == name
    };
    Some(jobs.iter().filter(takes_vector_path).count())
}

fn assert_all_agree_on_the_vector_path(jobs: impl IntoIterator<Item = String>) {
    let jobs: Vec<String> = jobs.into_iter().collect();
    for count in ["avx2", "avx512"].into_iter().filter_map(|name| compare(name, &jobs)) {
        assert_eq!(count, jobs.len());
    }
}

#[test]
fn kernels_agree_on_every_board_size() {
    let rules = |size: u32| {
        ["stay", "win", "bounce"].map(|overshoot| {
            format!(
                "squares={} snakes={1} ladders={1} overshoot={overshoot} games=300 max_rounds=2000",
                size * size,
                size - 1
            )
        })
    };
    assert_all_agree_on_the_vector_path((3..=25).flat_map(rules));
}

#[test]
fn kernels_agree_at_the_table_size_boundaries() {
    let boundaries = [32, 64, 96, 112, 128, 192, 256, 320, 512, 958]
        .into_iter()
        .flat_map(|edge| edge - 1..=edge + 1);
    assert_all_agree_on_the_vector_path(boundaries.chain([2, 3, 7]).map(|squares: u32| {
        format!(
            "squares={squares} snakes={0} ladders={0} games=200 max_rounds=3000",
            squares.min(40) / 8
        )
    }));
    // Too many jumps for the paged layout.
    assert_all_agree_on_the_vector_path(
        [129, 200, 254, 255]
            .map(|squares| format!("squares={squares} snakes=24 ladders=40 games=200")),
    );
}

#[test]
fn kernels_agree_for_every_number_of_players() {
    let endings = |players: u32| {
        ["first", "all"].map(|until| format!("players={players} until={until} games=70"))
    };
    let large = "squares=400 snakes=9 ladders=9 players=3 until=all games=500".to_owned();
    assert_all_agree_on_the_vector_path((1..=64).flat_map(endings).chain([large]));
}

#[test]
fn kernels_agree_at_every_tail_length() {
    let tails = (1..=130).chain(1023..=1025).map(|games| format!("games={games}"));
    let paged = (1..=66).map(|games| format!("squares=144 snakes=5 ladders=5 games={games}"));
    assert_all_agree_on_the_vector_path(tails.chain(paged).chain(["games=140000".into()]));
}

#[test]
fn kernels_agree_on_dice_and_on_the_king() {
    let dice = (2..=16)
        .map(|faces| faces.to_string())
        .chain(["2:2:2:2:1:1", "2d3", "2d4"].map(String::from));
    let boards = |die: String| {
        ["", "squares=300 snakes=6 ladders=9"]
            .map(|board| format!("{board} die={die} overshoot=win games=200 max_rounds=700"))
    };
    let kings = |size: u32| {
        [true, false]
            .map(|stay| format!("game=king size={size} may_stay={stay} players=2 games=200"))
    };
    assert_all_agree_on_the_vector_path(dice.flat_map(boards).chain((1..=14).flat_map(kings)));
}

#[test]
fn what_has_no_vector_path_runs_on_the_portable_kernel() {
    let jobs = [
        "snakes=0 ladders=0 enter=6",
        "extra_roll=true",
        "die=20",
        "die=2d6",
        "game=king size=15",
        "squares=961 snakes=3 ladders=3",
    ];
    let jobs = jobs.map(|values| format!("{values} games=50"));
    for count in ["avx2", "avx512"].into_iter().filter_map(|name| compare(name, &jobs)) {
        assert_eq!(count, 0);
    }
}

/// With one game in the block, that game gets the whole stream: here from `rand`'s own generator.
#[test]
fn a_lone_game_follows_the_documented_stream() {
    for number in 1..=50 {
        let job = job(&format!("games=1 seed={number}"));
        let ([high, low], table) = (job.id().0, job.rules.tabled().unwrap().table());
        let mut generators: Vec<Stream> =
            (0..8).map(|lane| Stream::from_seed(seed("dice", &[high, low, 0, lane]))).collect();
        let bytes = (0..).flat_map(|index: usize| generators[index % 8].next_u64().to_le_bytes());
        let faces =
            bytes.filter(|byte| *byte < 216).flat_map(|byte| [byte / 36, byte / 6 % 6, byte % 6]);
        let mut state = table.start();
        let finishes = |face: u8| {
            state = table.moves(state)[usize::from(face)].to();
            state == FINISHED
        };
        let turns = { faces }.position(finishes).unwrap() as u64 + 1;
        assert_eq!(play(&job, Kernel::Portable).1.lengths, [(turns, 1)]);
    }
}
