//! Game files, whose language is described in `docs/games.md`. `definition` parses a file, and
//! `resolved` binds its parameters and compiles the rules with `language`. `tabulate` then builds
//! the Markov chain, or `interpreter` plays the games directly.

mod definition;
mod fractions;
mod initializer;
mod interpreter;
mod language;
mod lint;
mod outcomes;
mod parameters;
mod resolved;
pub mod schema;
mod tabulate;
mod unbounded;
mod unsorted;

use std::sync::Arc;

use definition::GameDefinition;
use interpreter::ScriptInterpreter;
use language::ast::Section;
use resolved::ResolvedGame;

use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::model::game::{GameRules, GameType, ParamInput};
use crate::model::params::{PLAYERS, UNTIL};
use crate::model::script::{GameRunner, ScriptedRules, Tabulation};
use crate::model::simulation::{Simulation, Until};
use crate::param::attachment::Attachment;
use crate::param::catalog::Catalog;
use crate::param::settings::Settings;
use crate::param::spec::ParamSpec;
use crate::param::value::Value;

#[derive(Debug)]
pub struct GameFile {
    label: String,
    definition: Arc<GameDefinition>,
    is_built_in: bool,
}

impl GameFile {
    pub fn read(
        source: &Arc<Source>,
        label: &str,
        is_built_in: bool,
        built_in: &Catalog,
    ) -> Result<Self> {
        Ok(Self {
            label: label.to_owned(),
            definition: Arc::new(GameDefinition::read(source, built_in)?),
            is_built_in,
        })
    }

    pub fn default_players(&self) -> i64 {
        self.definition.default_players()
    }

    pub fn source(&self) -> &Arc<Source> {
        &self.definition.source
    }
}

impl Attachment for GameFile {
    fn label(&self) -> &str {
        &self.label
    }

    fn file(&self) -> Option<&Arc<Source>> {
        (!self.is_built_in).then_some(&self.definition.source)
    }

    /// Covers only the rules. The values are hashed separately, once the parameters are resolved.
    fn identity(&self) -> String {
        self.definition.canonical_rules()
    }

    fn to_inline(&self) -> String {
        if self.is_built_in { self.label.clone() } else { self.definition.source.name.clone() }
    }

    fn warnings(&self) -> Vec<String> {
        self.definition
            .source
            .warning()
            .into_iter()
            .chain(lint::warnings(&self.definition))
            .collect()
    }
}

impl GameType for GameFile {
    fn name(&self) -> &str {
        &self.label
    }

    fn title(&self) -> &str {
        self.definition.title.as_deref().filter(|title| !title.is_empty()).unwrap_or(&self.label)
    }

    fn params(&self) -> Vec<ParamSpec> {
        self.definition.parameters.clone()
    }

    fn end_names(&self) -> &[String] {
        &self.definition.end_names
    }

    fn counter_names(&self) -> &[String] {
        &self.definition.counters
    }

    fn has_score(&self) -> bool {
        self.definition.script(Section::Score).is_some()
    }

    fn resolve(&self, spec: &ParamSpec, input: &dyn ParamInput) -> Result<Value> {
        if let Some(given) = input.given_value(&spec.name)? {
            return Ok(given);
        }
        Ok(self
            .definition
            .default_value(&spec.name, input)?
            .unwrap_or_else(|| spec.default.clone()))
    }

    fn rules(&self, settings: &Settings) -> Result<GameRules> {
        let resolved = ResolvedGame::new(&self.definition, settings, false)?;
        let is_multiplayer = settings.get(PLAYERS) > 1;
        let is_independent = !resolved.program.may_interact
            || (is_multiplayer
                && tabulate::never_interacts(&ResolvedGame::new(
                    &self.definition,
                    settings,
                    true,
                )?));
        if self.has_score() && is_multiplayer && settings.get(UNTIL) == Until::All {
            let message =
                "`until = \"all\"` gives each player an ending, but a game has only one `score`";
            return Err(Error::infeasible(message));
        }
        if !is_independent && is_multiplayer && settings.get(UNTIL) == Until::All {
            return Err(Error::infeasible(
                "`until = \"all\"` needs independent players, and these rules use another seat, \
                 [shared], `setup`, `end` or `win SEAT`",
            ));
        }
        Ok(GameRules::Scripted(Arc::new(FileRules { resolved, is_independent })))
    }
}

struct FileRules {
    resolved: ResolvedGame,
    is_independent: bool,
}

impl ScriptedRules for FileRules {
    fn end_names(&self) -> &[String] {
        &self.resolved.definition.end_names
    }

    fn counter_names(&self) -> &[String] {
        &self.resolved.definition.counters
    }

    fn write_identity(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.resolved.identity().as_bytes());
        bytes.extend(self.resolved.definition.canonical_rules().as_bytes());
    }

    fn tabulate(&self, max_states: u64, cancel: &CancelToken) -> Result<Tabulation> {
        tabulate::tabulate(&self.resolved, self.is_independent, max_states, cancel)
    }

    fn runner(&self, simulation: &Simulation) -> Box<dyn GameRunner + '_> {
        Box::new(ScriptInterpreter::new(&self.resolved, self.is_independent, simulation))
    }
}
