//! The wandering king: a random walk on a square grid, which ends when a move leaves the grid.

use std::sync::Arc;

use crate::base::error::Result;
use crate::model::game::{GameRules, GameType, ParamInput, TabularRules};
use crate::model::params::{self, SIZE};
use crate::model::table::{FINISHED, Face, Move, Table};
use crate::param::key::Key;
use crate::param::settings::Settings;
use crate::param::spec::ParamSpec;
use crate::param::value::Value;

const MAY_STAY: Key<bool> = Key::new("may_stay");

const DEFAULT_SIZE: i64 = 9;

/// Each move's row offset, column offset and description. Staying is last, so that it can be sliced
/// off.
const MOVES: [(i32, i32, &str); 9] = [
    (-1, -1, "moves north-west"),
    (-1, 0, "moves north"),
    (-1, 1, "moves north-east"),
    (0, -1, "moves west"),
    (0, 1, "moves east"),
    (1, -1, "moves south-west"),
    (1, 0, "moves south"),
    (1, 1, "moves south-east"),
    (0, 0, "stays"),
];

pub struct KingGame;

impl GameType for KingGame {
    fn name(&self) -> &str {
        "king"
    }

    fn title(&self) -> &str {
        "The wandering king"
    }

    fn params(&self) -> Vec<ParamSpec> {
        let help = "Whether the king may stay on his square as one of his moves";
        vec![params::size(), MAY_STAY.boolean(true).with_help("Freedom to stay put", help)]
    }

    fn resolve(&self, spec: &ParamSpec, input: &dyn ParamInput) -> Result<Value> {
        if SIZE.matches(spec) {
            return Ok(input.given_value(SIZE.name)?.unwrap_or(Value::Integer(DEFAULT_SIZE)));
        }
        input.given_or_default(spec)
    }

    fn rules(&self, settings: &Settings) -> Result<GameRules> {
        let moves = if settings.get(MAY_STAY) { &MOVES[..] } else { &MOVES[..8] };
        let size = settings.get(SIZE).expect("the king's size is always resolved");
        Ok(GameRules::Tabular(Arc::new(King { size: size as i32, moves })))
    }
}

struct King {
    size: i32,
    moves: &'static [(i32, i32, &'static str)],
}

impl King {
    /// The number of states per row. Each row has one padding state, on which a step off either
    /// side lands, so every move is a fixed offset.
    fn stride(&self) -> i32 {
        self.size + 1
    }

    fn state(&self, row: i32, column: i32) -> u32 {
        let inside = 0..self.size;
        if inside.contains(&row) && inside.contains(&column) {
            (row * self.stride() + column) as u32
        } else {
            FINISHED
        }
    }

    fn cell(&self, state: u32) -> (i32, i32) {
        (state as i32 / self.stride(), state as i32 % self.stride())
    }

    fn next(&self, state: u32, face: usize) -> u32 {
        let ((row, column), (down, right, _)) = (self.cell(state), self.moves[face]);
        self.state(row + down, column + right)
    }
}

impl TabularRules for King {
    fn table(&self) -> Table {
        let face = |&(down, right, _): &(i32, i32, &str)| Face {
            weight: 1,
            step: down * self.stride() + right,
        };
        let middle = (self.size - 1) / 2;
        Table::new(
            (self.size * self.stride()) as u32,
            self.moves.iter().map(face).collect(),
            self.state(middle, middle),
            |state, face| Move::ending_at(self.next(state, face)),
        )
        .expect("the parameter limits guarantee a valid table")
    }

    fn state_count_hint(&self) -> u64 {
        (self.size * self.size) as u64
    }

    fn describe_move(&self, state: u32, face: usize) -> String {
        let (next, action) = (self.next(state, face), self.moves[face].2);
        if next == FINISHED {
            return format!("{action}, off the grid");
        }
        let (row, column) = self.cell(next);
        let preposition = if next == state { "on" } else { "to" };
        format!("{action} {preposition} row {}, column {}", row + 1, column + 1)
    }

    fn frame(&self, tokens: &[u32]) -> Option<String> {
        let width = tokens.len().to_string().len() + 1;
        let mark = |row: i32, column: i32| {
            let mark = match tokens.iter().position(|token| *token == self.state(row, column)) {
                None => "·".to_owned(),
                Some(_) if tokens.len() == 1 => "K".to_owned(),
                Some(seat) => (seat + 1).to_string(),
            };
            format!("{mark:>width$}")
        };
        let line =
            |row: i32| (0..self.size).map(|column| mark(row, column)).collect::<String>() + "\n";
        Some((0..self.size).map(line).collect())
    }
}
