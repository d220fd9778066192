//! The parameters of Snakes & Ladders: their typed keys, ranges, defaults and help text.

use std::sync::Arc;

use strum::{EnumString, VariantNames};

use super::attachment::BoardKind;
use super::board::{FixedBoard, MAX_SQUARES};
use crate::model::params;
use crate::param::die::Die;
use crate::param::key::{Key, Keyword, KeywordOr};
use crate::param::spec::{Extent, ParamSpec, Role};

pub const SQUARES: Key<u32> = Key::new("squares");
pub const BOARD: Key<KeywordOr<FixedBoard>> = Key::new("board");
pub const SNAKES: Key<u32> = Key::new("snakes");
pub const LADDERS: Key<u32> = Key::new("ladders");
pub const MAX_JUMP: Key<Option<u32>> = Key::new("max_jump");
pub const MIN_JUMP: Key<Option<u32>> = Key::new("min_jump");
pub const START: Key<u32> = Key::new("start");
pub const DIE: Key<Arc<Die>> = Key::new("die");
pub const OVERSHOOT: Key<Overshoot> = Key::new("overshoot");
pub const CHAIN: Key<bool> = Key::new("chain");
pub const EXTRA_ROLL: Key<bool> = Key::new("extra_roll");
pub const FORFEIT_AFTER: Key<Option<u32>> = Key::new("forfeit_after");
pub const ENTER: Key<Option<u32>> = Key::new("enter");
pub const BUMP: Key<bool> = Key::new("bump");

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Overshoot {
    Stay,
    Win,
    Bounce,
}

impl Keyword for Overshoot {}

/// Returns the parameters in column order.
pub fn specs() -> Vec<ParamSpec> {
    let jump_count = |key: Key<u32>| {
        key.integer(0..=MAX_SQUARES, None).derived("⌊√squares⌋ − 1").role(Role::Layout).counted()
    };
    vec![
        params::size().derived("10 for snakes, 9 for king"),
        SQUARES
            .integer(2..=MAX_SQUARES, None)
            .derived("size²")
            .extent(Extent::Area)
            .counted()
            .with_help("Squares on the board", "Number of squares, as an alternative to size"),
        BOARD.attachment(&BoardKind).role(Role::Layout).with_help(
            "Board",
            "random, classic (Milton Bradley's, with the snake 47→26), classic-48 (the same with \
             48→26; published results use either) or the path of a board file. Several \
             files, such as one of snakes and one of ladders, are merged into one board",
        ),
        jump_count(SNAKES).with_help("Number of snakes", "Number of snakes on a random board"),
        jump_count(LADDERS).with_help("Number of ladders", "Number of ladders on a random board"),
        MAX_JUMP
            .integer(1..=MAX_SQUARES, None)
            .role(Role::Layout)
            .unit("squares")
            .with_help("Longest jump", "Maximum length of a jump on a random board, in squares"),
        MIN_JUMP
            .integer(1..=MAX_SQUARES, None)
            .role(Role::Layout)
            .unit("squares")
            .with_help("Shortest jump", "Minimum length of a jump on a random board, in squares"),
        START
            .integer(0..=MAX_SQUARES, Some(0))
            .with_help("Starting square", "The square that tokens start on; 0 is off the board"),
        DIE.die().with_help(
            "Die",
            "A number of faces, a sum such as 2d6, or an integer weight for each face such as \
             1:1:1:1:1:3",
        ),
        OVERSHOOT.choice().with_help("Overshoot rule", "What a roll past the last square does"),
        CHAIN
            .boolean(false)
            .with_help("Chained jumps", "If a jump ends where another starts, take that one too"),
        EXTRA_ROLL
            .boolean(false)
            .with_help("Extra roll", "The highest roll earns another roll in the same turn"),
        FORFEIT_AFTER.integer(1..=20, None).with_help(
            "Highest rolls that forfeit a turn",
            "With extra_roll: this many highest rolls in a row undo the turn and end it",
        ),
        ENTER.integer(1..=200, None).with_help(
            "Roll needed to enter",
            "The roll that a token needs to get from square 0 to square 1",
        ),
        BUMP.boolean(false).multiplayer_only().with_help(
            "Bumping",
            "A token that ends its turn on another token's square sends that token back to the start",
        ),
    ]
}
