//! Tests every kernel against the portable one, and that against the stream's definition and the
//! serial player. `games` builds the tables, and `wide` emulates a 64-lane instruction set.

mod games;
#[cfg(not(target_arch = "aarch64"))]
mod wide;

use std::io::Write;

use rand::{Rng, SeedableRng};

use super::lanes::LaneOps;
use super::*;
use crate::base::random::{RandomStream, derive_seed, uniform_below};
use crate::model::simulation::{JobId, Method, Until};
use crate::model::table::FINISHED;
use games::{Race, king, random_table};

fn simulation(games: u64, players: usize, until: Until, bump: bool) -> Simulation {
    let seating = Seating { players, until, bump };
    Simulation { seating, games, method: Method::Roll, max_rounds: 1500, key: JobId([games, 7]) }
}

fn solo(games: u64) -> Simulation {
    simulation(games, 1, Until::First, false)
}

/// Plays the games as one block. Also returns whether the table was in registers.
fn play(table: &Table, simulation: &Simulation, lanes: Box<dyn LaneOps>) -> (Vec<Outcome>, bool) {
    let lockstep = Lockstep::new(table, simulation.seating, lanes);
    let mut outcomes = vec![Outcome::default(); simulation.games as usize];
    let tally = lockstep.play(
        simulation,
        0,
        outcomes.len(),
        Some(&mut outcomes),
        &mut |_, _| (),
        &CancelToken::default(),
    );
    assert_eq!(tally.unwrap(), Tally::from_outcomes(&outcomes, simulation.seating.players));
    (outcomes, lockstep.is_in_registers())
}

/// Compares game by game, and returns whether the table fits the registers.
#[track_caller]
fn compare(table: &Table, simulation: Simulation) -> bool {
    let (expected, _) = play(table, &simulation, Kernel::Portable.lanes());
    let context = format!("{} states, {:?}, {simulation:?}", table.states(), table.faces());
    let mut is_in_registers = false;
    for lanes in vector_kernels() {
        let (name, outcomes);
        (name, (outcomes, is_in_registers)) = (lanes.name(), play(table, &simulation, lanes));
        assert!(outcomes == expected, "{name}: {context}");
    }
    is_in_registers
}

/// This CPU's vector kernels, plus the 64-lane emulation, which is too slow on emulated ARM.
fn vector_kernels() -> Vec<Box<dyn LaneOps>> {
    let mut kernels: Vec<Box<dyn LaneOps>> = Kernel::available().map(Kernel::lanes).collect();
    kernels.retain(|lanes| lanes.register_kernels().is_some());
    #[cfg(not(target_arch = "aarch64"))]
    kernels.push(Box::new(super::vector::lanes::VectorLanes(wide::Emulated64)));
    kernels
}

#[test]
fn a_kernel_of_this_architecture_is_tested() {
    let expected_kernels: &[&str] =
        if cfg!(target_arch = "x86_64") { &["avx2", "avx512"] } else { &[] };
    for name in expected_kernels.iter().filter(|name| Kernel::from_name(name).is_none()) {
        // Write directly, because the test harness captures `eprintln!`.
        let _ = writeln!(std::io::stderr(), "skipped: this CPU lacks the {name} kernel");
    }
    assert_eq!(Kernel::from_name("neon").is_some(), cfg!(target_arch = "aarch64"));
}

#[test]
fn kernels_agree_on_every_board_size() {
    for size in 3..=25 {
        for (jumps, overshoot_wins) in [(size - 1, false), (2 * size - 2, true)] {
            let race = Race { overshoot_wins, ..Race::random(size * size, jumps) };
            assert!(compare(&race.table(), solo(300)), "{race:?}");
        }
    }
}

#[test]
fn kernels_agree_at_the_table_size_boundaries() {
    for edge in [3, 32, 64, 96, 112, 128, 192, 256, 320, 512, 958] {
        for squares in edge - 1..=edge + 1 {
            assert!(compare(&Race::random(squares, squares.min(40) / 4).table(), solo(200)));
        }
    }
    for (squares, jumps) in [(129, 64), (200, 64), (255, 64), (625, 62), (900, 90), (900, 150)] {
        assert!(compare(&Race::random(squares, jumps).table(), solo(200)), "{squares} {jumps}");
    }
    // These do not fit in registers: they need two planes, single rolls, or three planes.
    for (squares, jumps) in [(961, 6), (900, 400), (17_000, 30), (70_000, 30)] {
        let race = Race { weights: vec![1; 100], ..Race::random(squares, jumps) };
        assert!(!compare(&race.table(), solo(70)));
    }
}

#[test]
fn kernels_agree_for_every_number_of_players() {
    let (classic, large) = (Race::classic().table(), Race::random(400, 18).table());
    for until in [Until::First, Until::All] {
        for players in 1..=64 {
            assert!(compare(&classic, simulation(70, players, until, players % 9 == 2)));
        }
        for bump in [false, true] {
            assert!(compare(&large, simulation(500, 3, until, bump)));
        }
    }
}

#[test]
fn kernels_agree_at_every_tail_length() {
    let again = Race { extra_roll: true, ..Race::classic() };
    for race in [Race::classic(), Race::random(144, 10), again] {
        for games in (1..=130).chain(1023..=1025).chain([20_000]) {
            assert!(compare(&race.table(), solo(games)));
        }
    }
}

#[test]
fn kernels_agree_on_dice_and_on_the_king() {
    let mut dice: Vec<Vec<u32>> =
        (1..=21).chain([48, 49, 60]).map(|faces| vec![1; faces]).collect();
    dice.push(vec![0, 1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1]);
    dice.extend(
        [[2, 2, 2, 2, 1, 1], [99, 1, 1, 1, 1, 97], [251, 1, 1, 1, 1, 1], [900; 6]].map(Vec::from),
    );
    for weights in dice {
        for board in [Race::classic(), Race::random(300, 15)] {
            for extra_roll in [false, true] {
                let weights = weights.clone();
                let race = Race { weights, extra_roll, overshoot_wins: true, ..board.clone() };
                assert!(compare(&race.table(), solo(200)) || race.weights.len() == 1, "{race:?}");
            }
        }
    }
    for size in 1..=30 {
        for moves in [8, 9] {
            let is_in_registers =
                compare(&king(size, moves), simulation(200, 2, Until::All, false));
            assert_eq!(is_in_registers, size < 30, "{size}");
        }
    }
}

fn house_rules(board: &Race) -> Vec<Race> {
    let again = Race { extra_roll: true, ..board.clone() };
    vec![
        Race { enter: true, ..board.clone() },
        Race { weights: vec![0, 1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1], ..board.clone() },
        Race { miss_turn: vec![11, 33], roll_again: vec![7, 44], ..board.clone() },
        Race { miss_turn: vec![11, 33], roll_again: vec![7], ..again.clone() },
        Race { squares: 12, jumps: vec![(5, 0), (6, 0)], miss_turn: vec![0, 3], ..board.clone() },
        Race { forfeit_after: Some(2), ..again.clone() },
        Race { forfeit_after: Some(3), miss_turn: vec![11], ..again.clone() },
        Race { forfeit_after: Some(20), weights: vec![1, 9], ..again.clone() },
        Race { weights: vec![1, 9], ..again.clone() },
        again,
    ]
}

#[test]
fn house_rules_traps_and_special_squares_are_played_in_registers() {
    for race in [Race::classic(), Race::random(400, 18)].iter().flat_map(house_rules) {
        for (players, until, bump) in
            [(1, Until::First, false), (3, Until::All, false), (2, Until::First, true)]
        {
            assert!(compare(&race.table(), simulation(700, players, until, bump)), "{race:?}");
        }
    }
}

#[test]
fn kernels_agree_on_irregular_tables() {
    let mut rng = seeded_stream("test", &[7]);
    let mut in_registers = 0;
    for index in 0..600 {
        let players = 1 + uniform_below(&mut rng, 3) as usize;
        let until = if index % 2 == 0 { Until::First } else { Until::All };
        let job = simulation(150, players, until, index % 3 == 0);
        let job = Simulation { max_rounds: 100, ..job };
        in_registers += u32::from(compare(&random_table(&mut rng), job));
    }
    assert!((200..550).contains(&in_registers), "{in_registers}");
}

/// Compares two samples of equal size. By the Dvoretzky–Kiefer–Wolfowitz inequality, each of about
/// 150 comparisons fails spuriously with a probability below 10⁻⁸.
#[test]
fn the_lockstep_has_the_law_of_games_played_one_at_a_time() {
    const GAMES: u64 = 20_000;
    let mut rng = seeded_stream("test", &[8]);
    let mut tables: Vec<Table> = house_rules(&Race::classic()).iter().map(Race::table).collect();
    // This table has too many shared locations for the kernels to bump by aliases.
    tables.push(Race { miss_turn: (10..90).step_by(2).collect(), ..Race::classic() }.table());
    tables.extend((0..15).map(|_| random_table(&mut rng)));
    for table in &tables {
        for (players, until, bump) in
            [(1, Until::First, false), (2, Until::All, true), (3, Until::First, true)]
        {
            let job = Simulation { max_rounds: 60, ..simulation(GAMES, players, until, bump) };
            let serial = Serial::new(table, &job);
            let expected = (0..GAMES).map(|_| serial.play(&mut rng, |_| Ok(())).unwrap());
            let expected = Tally::from_outcomes(&expected.collect::<Vec<_>>(), players);
            let tally =
                Tally::from_outcomes(&play(table, &job, Kernel::current().lanes()).0, players);
            let max_gap = (20.0 / GAMES as f64).sqrt();
            for rounds in 1..=60 {
                let gap =
                    tally.fraction_over(rounds).unwrap() - expected.fraction_over(rounds).unwrap();
                assert!(gap.abs() < max_gap, "{gap} at {rounds}: {job:?} {:?}", table.faces());
            }
            let gap = tally.wins[0].abs_diff(expected.wins[0]) as f64 / GAMES as f64;
            assert!(gap < max_gap, "{gap} in the first seat's wins: {job:?}");
        }
    }
}

#[test]
fn blocks_add_up_in_any_ranges() {
    let table = Race { extra_roll: true, ..Race::classic() }.table();
    let (job, cancel) = (Simulation { max_rounds: 1 << 20, ..solo(7000) }, CancelToken::default());
    let engine = RollEngine::new(&table, &job, 1e6, Kernel::current());
    assert_eq!(engine.blocks, 7);
    let options = |parallel| RunOptions {
        parallel,
        cancel: &cancel,
        on_games: &|_| (),
        rounds_per_game: 1.0,
    };
    let mut sum = engine.simulate_blocks(3..7, options(true)).unwrap();
    sum.merge(&engine.simulate_blocks(0..3, options(false)).unwrap());
    assert_eq!(sum, engine.simulate(options(true)).unwrap());
    assert_eq!(sum.games(), 7000);
}

/// A block's only game gets the whole stream, which is rebuilt here with `rand`'s generator.
#[test]
fn a_lone_game_follows_the_documented_stream() {
    let table = Race::classic().table();
    for key in 1..=50 {
        let mut generators: Vec<RandomStream> = (0..8)
            .map(|lane| RandomStream::from_seed(derive_seed("dice", &[key, 2, 0, lane])))
            .collect();
        let bytes = (0..).flat_map(|index: usize| generators[index % 8].next_u64().to_le_bytes());
        let mut faces =
            bytes.filter(|byte| *byte < 216).flat_map(|byte| [byte / 36, byte / 6 % 6, byte % 6]);
        let (mut state, mut turns) = (table.start(), 0);
        while state != FINISHED {
            state = table.moves(state)[usize::from(faces.next().unwrap())].to();
            turns += 1;
        }
        let job = Simulation { key: JobId([key, 2]), ..solo(1) };
        assert_eq!(play(&table, &job, Kernel::Portable.lanes()).0[0].rounds, Some(turns));
    }
}
