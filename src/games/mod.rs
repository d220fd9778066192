//! The games, and the catalogue of their parameters. `snakes` and `king` are written in Rust,
//! `script` runs games that are defined in TOML files, and `builtin` embeds the game files that
//! ship with the program.

pub mod builtin;
mod king;
pub mod script;
pub mod snakes;

use std::any::Any;
use std::sync::{Arc, LazyLock};

use builtin::GameAttachmentKind;
use script::GameFile;

use crate::base::error::{Error, Result};
use crate::model::game::{GameType, SideTable};
use crate::model::params;
use crate::param::attachment::Attachment;
use crate::param::catalog::{Catalog, GAME};
use crate::param::settings::Settings;
use crate::param::spec::{ParamSpec, ValueKind};
use crate::param::value::Value;

/// The games that are written in Rust. The first is the default.
pub const BUILT_IN: [&dyn GameType; 2] = [&snakes::game::SnakesGame, &king::KingGame];

/// The parameters of the built-in games.
pub fn catalog() -> Arc<Catalog> {
    static CATALOG: LazyLock<Arc<Catalog>> = LazyLock::new(|| {
        Arc::new(build_catalog(&[]).expect("built-in games agree on their types"))
    });
    Arc::clone(&CATALOG)
}

/// The parameters of the built-in games and of these files.
pub fn catalog_with(files: Vec<Arc<dyn Attachment>>) -> Result<Arc<Catalog>> {
    if files.is_empty() { Ok(catalog()) } else { build_catalog(&files).map(Arc::new) }
}

fn build_catalog(files: &[Arc<dyn Attachment>]) -> Result<Catalog> {
    let default = Value::Keyword(BUILT_IN[0].name().into());
    let choice = ParamSpec::new(GAME, ValueKind::Attachment(&GameAttachmentKind), default);
    let mut catalog = Catalog::default();
    catalog.add_common(
        choice.with_help("Game", "The game to play: a name, or the path of a game file"),
    );
    let from_files = files.iter().map(|file| as_game_file(file.as_ref()) as &dyn GameType);
    for game in BUILT_IN.into_iter().chain(from_files) {
        for spec in game.params() {
            if let Some(id) =
                catalog.find(&spec.name).filter(|id| !catalog[*id].kind.is_same_type(&spec.kind))
            {
                let (name, other) = (&spec.name, &catalog.owners(id)[0]);
                return Err(Error::input(format!("`{name}` has a different type in {} than in {other}", game.name()))
                    .hint("games in one experiment share a parameter's column: rename one, or make both fractional, as in `1.0`"));
            }
            catalog.add(game.name(), spec);
        }
        catalog.features.extend(game.features());
    }
    for spec in params::common() {
        catalog.add_common(spec);
    }
    catalog.game_files = files.to_vec();
    Ok(catalog)
}

pub fn as_game_file(attachment: &dyn Attachment) -> &GameFile {
    (attachment as &dyn Any).downcast_ref().expect("`game` takes only game files")
}

/// Returns the game that a value of `game` refers to. Panics on an unknown name, because user input
/// is validated when it is parsed.
pub fn from_value(value: &Value) -> &dyn GameType {
    if let Value::Attachment(file) = value {
        return as_game_file(file.as_ref());
    }
    for game in BUILT_IN {
        if matches!(value, Value::Keyword(name) if **name == *game.name()) {
            return game;
        }
    }
    panic!("there is no game {value:?}")
}

pub fn from_settings(settings: &Settings) -> &dyn GameType {
    from_value(settings.value(GAME))
}

/// The label and the text of each game file in `catalog`.
#[cfg(feature = "sweep")]
pub fn game_file_texts(catalog: &Catalog) -> Vec<(&str, &str)> {
    let files = catalog.game_files.iter();
    files.map(|file| (file.label(), &*as_game_file(file.as_ref()).source().text)).collect()
}

/// The game files in `catalog`.
pub fn files(catalog: &Catalog) -> impl Iterator<Item = &dyn GameType> {
    catalog.game_files.iter().map(|file| as_game_file(file.as_ref()) as &dyn GameType)
}

pub fn any_has_score(catalog: &Catalog) -> bool {
    files(catalog).any(GameType::has_score)
}

/// The side tables of all games. Every sweep writes each of them, even if it is empty.
pub fn side_tables() -> impl Iterator<Item = &'static SideTable> {
    BUILT_IN.into_iter().flat_map(GameType::side_tables)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic(expected = "there is no game")]
    fn an_unknown_game_fails_loudly() {
        from_value(&Value::Keyword("chess".into()));
    }
}
