//! Parameters → board → table of moves.

pub mod die;
mod king;
pub mod params;
pub mod snakes;
pub mod value;

use crate::base::error::Result;
use crate::base::source::Place;
use crate::base::words::runs;
use crate::model::table::Table;
use params::Param;
use snakes::board::Jump;
use value::{Settings, Value};

/// Every game. The first is the default.
const GAMES: &[(&str, &dyn GameType)] =
    &[(snakes::NAME, &snakes::SnakesGame), (king::NAME, &king::KingGame)];

pub const GAME_NAMES: [&str; GAMES.len()] = {
    let mut names = [""; GAMES.len()];
    let mut index = 0;
    while index < names.len() {
        names[index] = GAMES[index].0;
        index += 1;
    }
    names
};

pub fn game_named(name: &str) -> &'static dyn GameType {
    GAMES.iter().find(|(known, _)| *known == name).unwrap_or(&GAMES[0]).1
}

/// A game, before its parameters are known.
pub trait GameType: Sync {
    /// The value that a parameter takes, which may follow from others.
    fn settle(&self, param: Param, input: &dyn Input) -> Result<Value>;

    fn rules(&self, settings: &Settings) -> Result<Box<dyn Rules>>;

    /// Changes to `settings` that give the plain game against which scaling is drawn, and its name.
    fn baseline(&self) -> Option<(&'static str, Vec<(Param, Value)>)> {
        None
    }
}

/// What the user asked for at one point of a grid. Values are worked out on demand, so that a
/// formula may use a default, and a default may use a formula.
pub trait Input {
    /// The user's own value.
    fn given(&self, param: Param) -> Result<Option<Value>>;

    /// The settled value.
    fn value(&self, param: Param) -> Result<Value>;

    /// Where the user gave the parameter, if at all.
    fn place(&self, param: Param) -> Option<Place>;

    /// Whether the user's value for `param` is computed from `other`.
    fn depends_on(&self, param: Param, other: Param) -> bool;

    /// Notes that a fixed board takes the place of any value that the user gave.
    fn overridden(&self, param: Param);

    fn given_or_default(&self, param: Param) -> Result<Value> {
        Ok(self.given(param)?.unwrap_or_else(|| param.default()))
    }
}

/// One game with all its parameters settled.
pub trait Rules: Send + Sync {
    fn table(&self) -> Table;

    /// One move in words, such as "rolls 4 and climbs from 4 to 14".
    fn narrate(&self, state: u32, face: usize) -> String;

    /// The playing field with a token on each of the states, for games that are shown in frames.
    fn frame(&self, _tokens: &[u32]) -> Option<String> {
        None
    }

    fn name_states(&self, states: &[u32]) -> String {
        name_squares(states)
    }

    /// Names the traps of this game's table, if it has any.
    fn trap_note(&self, table: &Table) -> Option<String> {
        let trapped: Vec<u32> =
            table.reachable().iter().copied().filter(|state| table.is_trapped(*state)).collect();
        (!trapped.is_empty())
            .then(|| format!("a token can never finish from {}", self.name_states(&trapped)))
    }

    /// Sorted by their source.
    fn jumps(&self) -> &[Jump] {
        &[]
    }

    /// How often a random board was drawn again.
    fn redraws(&self) -> Option<u32> {
        None
    }
}

fn name_squares(squares: &[u32]) -> String {
    format!("{} {}", if squares.len() == 1 { "square" } else { "squares" }, runs(squares))
}
