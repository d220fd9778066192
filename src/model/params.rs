//! The parameters that games have in common.

use super::search::USUAL_STATES;
use super::simulation::{Method, Until};
use crate::param::key::{Key, Word};
use crate::param::spec::{Extent, Role, Spec};

/// Null for a board that is not square.
pub const SIZE: Key<Option<u32>> = Key::new("size");
pub const MOST_PLAYERS: u32 = 64;

pub const PLAYERS: Key<u32> = Key::new("players");
pub const UNTIL: Key<Until> = Key::new("until");
pub const SEED: Key<u64> = Key::new("seed");
pub const GAMES: Key<u64> = Key::new("games");
pub const METHOD: Key<Method> = Key::new("method");
pub const MAX_ROUNDS: Key<u64> = Key::new("max_rounds");
pub const MAX_STATES: Key<u64> = Key::new("max_states");

pub const HIGHEST_BUDGET: u64 = 20_000_000;
pub const USUAL_MAX_ROUNDS: u64 = 1_000_000;
const MAX_GAMES: i64 = 1_000_000_000_000_000;

impl Word for Until {}
impl Word for Method {}

/// For the games that are played on a square board. Each has its own default.
pub fn size() -> Spec {
    SIZE.integer(1..=100, None)
        .derived("the game's own")
        .extent(Extent::Side)
        .unit("squares a side")
        .described("Board size", "Side of the board, in squares")
}

/// The parameters that every game has.
pub fn common() -> Vec<Spec> {
    vec![
        PLAYERS
            .integer(1..=MOST_PLAYERS.into(), Some(1))
            .role(Role::Seating)
            .counted()
            .described("Number of players", "Number of players, who move in seat order"),
        UNTIL.word().role(Role::Seating).with_company().described(
            "Ending rule",
            "End the game when the first player finishes, or when all have",
        ),
        SEED.integer(0..=i64::MAX, Some(1))
            .role(Role::Simulation)
            .described("Seed", "Fixes the board, the random draws and the dice"),
        GAMES
            .integer(0..=MAX_GAMES, Some(10_000))
            .role(Role::Simulation)
            .counted()
            .described("Number of games", "Games to simulate; 0 gives the exact answer alone"),
        METHOD.word().role(Role::Simulation).described(
            "Method",
            "roll throws every die; crowd splits counts of games among the faces, and suits huge \
             numbers of games",
        ),
        MAX_ROUNDS.integer(1..=MAX_GAMES, Some(USUAL_MAX_ROUNDS as i64)).role(Role::Simulation).described(
            "Most rounds simulated",
            "A simulated game still going after this many rounds is unfinished",
        ),
        MAX_STATES.integer(1..=HIGHEST_BUDGET as i64, Some(USUAL_STATES as i64)).role(Role::Budget).described(
            "Most states solved",
            "A game file, or players who interact, with more states than this get no exact answer",
        ),
    ]
}
