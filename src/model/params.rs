//! The parameters that games have in common.

use super::explore::DEFAULT_MAX_STATES;
use super::simulation::{Method, Until};
use crate::base::error::Result;
use crate::input::int_list::parse_integers;
use crate::param::key::{Key, Keyword};
use crate::param::spec::{Extent, ParamSpec, Role};

/// Null for a board that is not square.
pub const SIZE: Key<Option<u32>> = Key::new("size");
pub const MAX_PLAYERS: u32 = 64;

pub const PLAYERS: Key<u32> = Key::new("players");
pub const UNTIL: Key<Until> = Key::new("until");
pub const SEED: Key<u64> = Key::new("seed");
pub const GAMES: Key<u64> = Key::new("games");
pub const METHOD: Key<Method> = Key::new("method");
pub const MAX_ROUNDS: Key<u64> = Key::new("max_rounds");
pub const MAX_STATES: Key<u64> = Key::new("max_states");

pub const MAX_STATES_LIMIT: u64 = 20_000_000;
pub const DEFAULT_MAX_ROUNDS: u64 = 1_000_000;
const MAX_GAMES: i64 = 1_000_000_000_000_000;

impl Keyword for Until {}
impl Keyword for Method {}

/// Parses the values of a `--players` flag that takes several counts.
pub fn parse_players(texts: &[String]) -> Result<Vec<usize>> {
    let counts = parse_integers("--players", texts, MAX_PLAYERS)?;
    Ok(counts.into_iter().map(|count| count as usize).collect())
}

/// The `size` parameter of games on a square board. Each game has its own default.
pub fn size() -> ParamSpec {
    SIZE.integer(1..=100, None)
        .derived("the game's own")
        .extent(Extent::Side)
        .unit("squares a side")
        .with_help("Board size", "Side of the board, in squares")
}

/// The parameters that every game has.
pub fn common() -> Vec<ParamSpec> {
    vec![
        PLAYERS
            .integer(1..=MAX_PLAYERS.into(), Some(1))
            .role(Role::Seating)
            .counted()
            .with_help("Number of players", "Number of players, who move in seat order"),
        UNTIL.choice().role(Role::Seating).multiplayer_only().with_help(
            "Ending rule",
            "End the game when the first player finishes, or when all have",
        ),
        SEED.integer(0..=i64::MAX, Some(1))
            .role(Role::Simulation)
            .with_help("Seed", "Seed for the random board, the drawn variables and the dice"),
        GAMES.integer(0..=MAX_GAMES, Some(10_000)).role(Role::Simulation).counted().with_help(
            "Number of games",
            "Number of games to simulate; with 0, only the exact answer is computed",
        ),
        METHOD.choice().role(Role::Simulation).with_help(
            "Method",
            "Simulation method: roll plays each game, and crowd tracks only how many games are in \
             each state, which is faster for billions of games",
        ),
        MAX_ROUNDS
            .integer(1..=MAX_GAMES, Some(DEFAULT_MAX_ROUNDS as i64))
            .role(Role::Simulation)
            .with_help(
                "Round limit",
                "Stop a simulated game after this many rounds, and count it as unfinished",
            ),
        MAX_STATES
            .integer(1..=MAX_STATES_LIMIT as i64, Some(DEFAULT_MAX_STATES as i64))
            .role(Role::Budget)
            .with_help(
                "State limit",
                "Maximum number of states for solving a game file or interacting players exactly",
            ),
    ]
}
