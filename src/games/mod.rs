//! The games. Each turns its own parameters into a table of moves.

mod king;
pub mod snakes;

use std::sync::{Arc, LazyLock};

use crate::model::game::{Feature, GameType, SideTable};
use crate::model::params;
use crate::param::catalog::{Catalog, GAME};
use crate::param::settings::Settings;
use crate::param::spec::{Spec, ValueKind};
use crate::param::value::Value;

/// The first is the default.
pub const BUILT_IN: [&dyn GameType; 2] = [&snakes::game::SnakesGame, &king::KingGame];

/// The parameters of the built-in games.
pub fn catalog() -> Arc<Catalog> {
    static CATALOG: LazyLock<Arc<Catalog>> = LazyLock::new(|| Arc::new(catalog_of(&BUILT_IN)));
    Arc::clone(&CATALOG)
}

fn catalog_of(games: &[&dyn GameType]) -> Catalog {
    let names: Vec<String> = games.iter().map(|game| game.name().to_owned()).collect();
    let choice = Spec::new(GAME, ValueKind::Word(names), Value::Word(games[0].name().into()));
    let mut catalog = Catalog::default();
    catalog.add_common(choice.described("Game", "The game to play"));
    for game in games {
        for spec in game.params() {
            catalog.add(game.name(), spec);
        }
    }
    for spec in params::common() {
        catalog.add_common(spec);
    }
    catalog
}

/// The game that a value of `game` stands for. Users' words are checked when they are read.
pub fn chosen_by(value: &Value) -> &dyn GameType {
    for game in BUILT_IN {
        if matches!(value, Value::Word(name) if **name == *game.name()) {
            return game;
        }
    }
    panic!("there is no game {value:?}")
}

pub fn of(settings: &Settings) -> &dyn GameType {
    chosen_by(settings.value(GAME))
}

/// The summary has these columns whichever game is played, so that its shape is always the same.
pub fn features() -> impl Iterator<Item = &'static Feature> {
    BUILT_IN.into_iter().flat_map(GameType::features)
}

/// Every sweep writes all of these, empty or not.
pub fn side_tables() -> impl Iterator<Item = &'static SideTable> {
    BUILT_IN.into_iter().flat_map(GameType::side_tables)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic(expected = "there is no game")]
    fn an_unknown_game_fails_loudly() {
        chosen_by(&Value::Word("chess".into()));
    }
}
