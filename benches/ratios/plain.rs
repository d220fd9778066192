//! The baseline: the loop that a user would write. Each function returns the rolls that it made.

use std::hint::black_box;

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

/// For each square, where a token that lands on it ends up.
pub type Board = Vec<usize>;

pub fn board(squares: usize, jumps: impl IntoIterator<Item = (usize, usize)>) -> Board {
    let mut board: Board = (0..=squares).collect();
    for (source, target) in jumps {
        board[source] = target;
    }
    board
}

pub fn snakes(board: &[usize], players: usize, games: u64) -> u64 {
    let last = board.len() - 1;
    let turn = |square: usize, random: &mut SmallRng| {
        let reached = square + random.random_range(1..=6u32) as usize;
        if reached <= last { board[reached] } else { square }
    };
    if players == 1 {
        return play(games, |random| {
            let (mut square, mut turns) = (0, 0);
            while square != last {
                square = turn(square, random);
                turns += 1;
            }
            (turns, turns)
        });
    }
    let mut squares: Vec<usize> = vec![0; players];
    play(games, |random| {
        squares.fill(0);
        let mut rounds = 0;
        loop {
            rounds += 1;
            for (seat, square) in squares.iter_mut().enumerate() {
                *square = turn(*square, random);
                if *square == last {
                    return (rounds, (rounds - 1) * players + seat + 1);
                }
            }
        }
    })
}

pub fn king(size: i32, games: u64) -> u64 {
    play(games, |random| {
        let (mut row, mut column, mut turns) = ((size - 1) / 2, (size - 1) / 2, 0);
        while (0..size).contains(&row) && (0..size).contains(&column) {
            let step: i32 = random.random_range(0..9);
            (row, column) = (row + step / 3 - 1, column + step % 3 - 1);
            turns += 1;
        }
        (turns, turns)
    })
}

/// `game` returns its rounds and its rolls.
fn play(games: u64, mut game: impl FnMut(&mut SmallRng) -> (usize, usize)) -> u64 {
    let mut random = SmallRng::seed_from_u64(1);
    let mut histogram: Vec<u64> = Vec::new();
    let mut total: u64 = 0;
    for _ in 0..games {
        let (rounds, rolls) = game(&mut random);
        if rounds >= histogram.len() {
            histogram.resize(rounds + 1, 0);
        }
        histogram[rounds] += 1;
        total += rolls as u64;
    }
    black_box(histogram);
    total
}
