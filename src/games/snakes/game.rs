//! The `GameType` of Snakes & Ladders. It resolves the parameters that depend on each other, such
//! as `size`, `squares` and the numbers of jumps.

use std::sync::Arc;

use super::attachment::{JUMPS, SPECIAL_SQUARES};
use super::board::{FixedBoard, RANDOM};
use super::features::FEATURES;
use super::keys::{self, BOARD, LADDERS, MAX_JUMP, MIN_JUMP, SNAKES, SQUARES};
use super::rules::Snakes;
use crate::base::error::{Error, Result};
use crate::model::game::{GameRules, GameType, ParamInput, SideTable};
use crate::model::params::SIZE;
use crate::param::catalog::Feature;
use crate::param::settings::Settings;
use crate::param::spec::{ParamSpec, Role};
use crate::param::value::Value;

pub const NAME: &str = "snakes";

const DEFAULT_SQUARES: u32 = 100;

pub struct SnakesGame;

impl GameType for SnakesGame {
    fn name(&self) -> &str {
        NAME
    }

    fn title(&self) -> &str {
        "Snakes & Ladders"
    }

    fn params(&self) -> Vec<ParamSpec> {
        keys::specs()
    }

    fn resolve(&self, spec: &ParamSpec, input: &dyn ParamInput) -> Result<Value> {
        if SIZE.matches(spec) {
            resolve_size(input)
        } else if SQUARES.matches(spec) {
            Ok(Value::Integer(resolve_squares(input)?.into()))
        } else if spec.role == Role::Layout && !BOARD.matches(spec) {
            resolve_layout(spec, input)
        } else {
            input.given_or_default(spec)
        }
    }

    fn rules(&self, settings: &Settings) -> Result<GameRules> {
        Ok(GameRules::Tabular(Arc::new(Snakes::new(settings)?)))
    }

    fn depends_on_seed(&self, settings: &Settings) -> bool {
        settings.get(BOARD).attached().is_none() && settings.get(SNAKES) + settings.get(LADDERS) > 0
    }

    fn features(&self) -> &[Feature] {
        &FEATURES
    }

    fn side_tables(&self) -> &'static [SideTable] {
        &[JUMPS, SPECIAL_SQUARES]
    }

    fn baseline(&self, settings: &Settings) -> Option<(&'static str, Settings)> {
        let mut plain = settings.clone();
        plain.set(BOARD.name, Value::Keyword(RANDOM.into()));
        plain.set(SNAKES.name, Value::Integer(0));
        plain.set(LADDERS.name, Value::Integer(0));
        Some(("no jumps", plain))
    }
}

fn fixed_board(input: &dyn ParamInput) -> Result<Option<Arc<FixedBoard>>> {
    Ok(input.resolved(&BOARD)?.attached())
}

/// Returns the number of squares that a fixed board states. If there is one, the parameter `name`
/// is marked as overridden.
fn stated_squares(name: &str, input: &dyn ParamInput) -> Result<Option<u32>> {
    let stated = fixed_board(input)?.and_then(|board| board.squares);
    if stated.is_some() {
        input.mark_overridden(name);
    }
    Ok(stated)
}

fn resolve_size(input: &dyn ParamInput) -> Result<Value> {
    let squares = if let Some(stated) = stated_squares(SIZE.name, input)? {
        stated
    } else if let Some(size) = input.given(&SIZE)?.flatten() {
        size * size
    } else {
        resolve_squares(input)?
    };
    let side = squares.isqrt();
    Ok(if side * side == squares { Value::Integer(side.into()) } else { Value::Null })
}

fn resolve_squares(input: &dyn ParamInput) -> Result<u32> {
    if let Some(squares) = stated_squares(SQUARES.name, input)? {
        return Ok(squares);
    }
    let given = input.given(&SQUARES)?;
    let size_is_derived = given.is_some() && input.depends_on(SIZE.name, SQUARES.name);
    let size = if size_is_derived { None } else { input.given(&SIZE)?.flatten() };
    match (size, given) {
        (Some(size), Some(squares)) if size * size != squares => {
            let message =
                format!("`size` {size} means {} squares, but `squares` is {squares}", size * size);
            let error = Error::input(message).hint("give only one of `size` and `squares`");
            Err(error.maybe_at(input.span(SQUARES.name)))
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

/// Resolves a parameter of random boards. A fixed board overrides the counts with its own, and the
/// length limits with null.
fn resolve_layout(spec: &ParamSpec, input: &dyn ParamInput) -> Result<Value> {
    let is_limit = MAX_JUMP.matches(spec) || MIN_JUMP.matches(spec);
    if let Some(board) = fixed_board(input)? {
        input.mark_overridden(&spec.name);
        if is_limit {
            return Ok(Value::Null);
        }
        let count = board.jumps().filter(|jump| jump.is_snake() == SNAKES.matches(spec)).count();
        return Ok(Value::Integer(count as i64));
    }
    if is_limit || input.span(&spec.name).is_some() {
        return input.given_or_default(spec);
    }
    let squares = input.resolved(&SQUARES)?;
    let other = if SNAKES.matches(spec) { LADDERS } else { SNAKES };
    let taken =
        if input.depends_on(other.name, &spec.name) { None } else { input.given(&other)? };
    // The default is ⌊√squares⌋ − 1, if there is room. Each jump takes two squares, and the other
    // kind takes its given count, or else half of the room.
    let max_jumps = (squares - 1) / 2;
    let room = taken.map_or(max_jumps / 2, |taken| max_jumps.saturating_sub(taken));
    Ok(Value::Integer(room.min(squares.isqrt() - 1).into()))
}
