//! Snakes & Ladders: how its parameters follow from each other.

pub mod board;
#[allow(dead_code)]
pub mod features;
pub mod file;
pub mod picture;
mod random;
pub mod rules;

use std::sync::Arc;

use super::params::Param;
use super::value::{Settings, Value};
use super::{GameType, Input, Rules};
use crate::base::error::{Error, Result};
use board::FixedBoard;

pub const NAME: &str = "snakes";

const DEFAULT_SQUARES: u32 = 100;

pub struct SnakesGame;

impl GameType for SnakesGame {
    fn settle(&self, param: Param, input: &dyn Input) -> Result<Value> {
        match param {
            Param::Size => size(input),
            Param::Squares => Ok(Some(squares(input)?).into()),
            Param::Snakes | Param::Ladders | Param::MaxJump => layout(param, input),
            _ => input.given_or_default(param),
        }
    }

    fn rules(&self, settings: &Settings) -> Result<Box<dyn Rules>> {
        Ok(Box::new(rules::Snakes::new(settings)?))
    }

    fn baseline(&self) -> Option<(&'static str, Vec<(Param, Value)>)> {
        let none = |param: Param| (param, Value::Integer(0));
        let random = (Param::Board, Param::Board.default());
        Some(("no jumps", vec![random, none(Param::Snakes), none(Param::Ladders)]))
    }
}

fn fixed_board(input: &dyn Input) -> Result<Option<Arc<FixedBoard>>> {
    Ok(match input.value(Param::Board)? {
        Value::Board(board) => Some(board),
        _ => None,
    })
}

fn given_number(param: Param, input: &dyn Input) -> Result<Option<u32>> {
    Ok(input.given(param)?.and_then(|value| value.integer()).map(|whole| whole as u32))
}

/// The number of squares that a fixed board states, which overrides the user's.
fn stated_squares(param: Param, input: &dyn Input) -> Result<Option<u32>> {
    let stated = fixed_board(input)?.and_then(|board| board.squares);
    if stated.is_some() {
        input.overridden(param);
    }
    Ok(stated)
}

fn size(input: &dyn Input) -> Result<Value> {
    let squares = match stated_squares(Param::Size, input)? {
        Some(squares) => squares,
        None => match given_number(Param::Size, input)? {
            Some(size) => size * size,
            None => squares(input)?,
        },
    };
    Ok(Some(squares.isqrt()).filter(|side| side * side == squares).into())
}

fn squares(input: &dyn Input) -> Result<u32> {
    if let Some(squares) = stated_squares(Param::Squares, input)? {
        return Ok(squares);
    }
    let given = given_number(Param::Squares, input)?;
    let size_follows = given.is_some() && input.depends_on(Param::Size, Param::Squares);
    let size = if size_follows { None } else { given_number(Param::Size, input)? };
    match (size, given) {
        (Some(size), Some(squares)) if size * size != squares => {
            let error = disagreement(size, squares);
            Err(input.place(Param::Squares).iter().fold(error, Error::at))
        }
        (_, Some(squares)) => Ok(squares),
        (Some(size), None) => Ok(size * size),
        (None, None) => {
            if let Some(board) = fixed_board(input)? {
                board.check_fits(DEFAULT_SQUARES)?;
            }
            Ok(DEFAULT_SQUARES)
        }
    }
}

fn disagreement(size: u32, squares: u32) -> Error {
    Error::input(format!("`size` {size} means {} squares, but `squares` is {squares}", size * size))
        .hint("give only one of `size` and `squares`")
}

fn layout(param: Param, input: &dyn Input) -> Result<Value> {
    if let Some(board) = fixed_board(input)? {
        input.overridden(param);
        let count =
            |snakes: bool| board.jumps().filter(|jump| jump.is_snake() == snakes).count() as u32;
        return Ok((param != Param::MaxJump).then(|| count(param == Param::Snakes)).into());
    }
    if param == Param::MaxJump || input.place(param).is_some() {
        return input.given_or_default(param);
    }
    let squares = input.value(Param::Squares)?.integer().unwrap_or(1) as u32;
    let other = if param == Param::Snakes { Param::Ladders } else { Param::Snakes };
    let taken = if input.depends_on(other, param) { None } else { given_number(other, input)? };
    let pairs = (squares - 1) / 2;
    let room = taken.map_or(pairs / 2, |taken| pairs.saturating_sub(taken));
    Ok(Some(room.min(squares.isqrt() - 1)).into())
}
