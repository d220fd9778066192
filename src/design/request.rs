//! The unparsed options of a design, as given on the command line or through the library.

use strum::{EnumString, IntoStaticStr, VariantNames};

use crate::base::error::{Error, Result};
use crate::games::snakes::game::NAME;
use crate::games::snakes::keys::BOARD;
use crate::model::params::{MAX_STATES, SEED, UNTIL};
use crate::param::catalog::{Catalog, ParamId};
use crate::param::spec::Role;

/// The flags of `boardsweep design` that are not parameters of the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum DesignOption {
    Require,
    Target,
    Within,
    Minimize,
    Maximize,
    Players,
    MinutesPerTurn,
    Tries,
    Seconds,
    Snakes,
    Ladders,
    Jumps,
    Change,
    MinJump,
    MaxJump,
    NoSnakes,
    NoLadders,
    AnyLayout,
}

impl DesignOption {
    pub fn flag(self) -> String {
        format!("--{}", <&str>::from(self).replace('_', "-"))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Request(pub Vec<(DesignOption, String)>);

impl Request {
    /// Every value of an option that may be repeated.
    pub fn all(&self, option: DesignOption) -> Vec<String> {
        self.0.iter().filter(|(given, _)| *given == option).map(|(_, text)| text.clone()).collect()
    }

    /// The last value of an option.
    pub fn get(&self, option: DesignOption) -> Option<&str> {
        self.0.iter().rfind(|(given, _)| *given == option).map(|(_, text)| text.as_str())
    }

    /// Parses an option's last value, if it has one. An error from `parse` becomes the hint, so it
    /// should say what the option accepts.
    pub fn parse<T>(
        &self,
        option: DesignOption,
        parse: impl Fn(&str) -> std::result::Result<T, String>,
    ) -> Result<Option<T>> {
        let Some(text) = self.get(option) else { return Ok(None) };
        parse(text).map(Some).map_err(|hint| {
            Error::input(format!("invalid value {text:?} for `{}`", option.flag())).hint(hint)
        })
    }

    /// Fails if mutually exclusive options are given, or `--within` without `--target`.
    pub fn check_conflicts(&self) -> Result<()> {
        use DesignOption::{Change, Jumps, Ladders, Maximize, Minimize, Snakes, Target, Within};
        for group in
            [[Target, Minimize, Maximize], [Change, Jumps, Snakes], [Change, Jumps, Ladders]]
        {
            let mut given = group.into_iter().filter(|option| self.get(*option).is_some());
            if let (Some(first), Some(second)) = (given.next(), given.next()) {
                let (first, second) = (first.flag(), second.flag());
                return Err(Error::input(format!("`{first}` cannot be used with `{second}`")));
            }
        }
        if self.get(Within).is_some() && self.get(Target).is_none() {
            return Err(Error::input("`--within` needs `--target`"));
        }
        Ok(())
    }
}

/// Whether a design accepts this parameter. The search replaces the random board generator, so that
/// generator's parameters are excluded.
pub fn takes_param(catalog: &Catalog, id: ParamId) -> bool {
    let spec = &catalog[id];
    let is_game_param = catalog.owners(id).iter().any(|game| game == NAME);
    (is_game_param && spec.role != Role::Layout)
        || [BOARD.name, SEED.name, UNTIL.name, MAX_STATES.name].contains(&spec.name.as_str())
}
