//! Games that are written in a file: docs/games.md has their language.

mod blueprint;
mod book;
mod doubts;
mod fractions;
mod growth;
mod language;
mod listing;
mod orders;
mod outcomes;
mod parameters;
mod referee;
pub mod schema;
mod settled;

use std::sync::Arc;

use book::Book;
pub use parameters::BuiltIn;
use referee::RuleReferee;
use settled::Settled;

use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::base::stop::Stop;
use crate::model::game::{GameRules, GameType, Input};
use crate::model::params::{PLAYERS, UNTIL};
use crate::model::script::{Referee, ScriptedRules, Tabulation};
use crate::model::simulation::{Simulation, Until};
use crate::param::attachment::Attachment;
use crate::param::settings::Settings;
use crate::param::spec::Spec;
use crate::param::value::Value;

#[derive(Debug)]
pub struct GameFile {
    label: String,
    book: Arc<Book>,
    is_shipped: bool,
}

impl GameFile {
    pub fn read(
        source: &Arc<Source>,
        label: &str,
        is_shipped: bool,
        built_in: &BuiltIn,
    ) -> Result<Self> {
        Ok(Self {
            label: label.to_owned(),
            book: Arc::new(Book::read(source, built_in)?),
            is_shipped,
        })
    }

    pub fn usual_players(&self) -> i64 {
        self.book.usual_players()
    }

    pub fn source(&self) -> &Arc<Source> {
        &self.book.source
    }
}

impl Attachment for GameFile {
    fn label(&self) -> &str {
        &self.label
    }

    fn file(&self) -> Option<&Arc<Source>> {
        (!self.is_shipped).then_some(&self.book.source)
    }

    /// The rules alone. The values are hashed once they are settled.
    fn identity(&self) -> String {
        self.book.spelled_rules()
    }

    fn inline(&self) -> String {
        if self.is_shipped { self.label.clone() } else { self.book.source.name.clone() }
    }

    fn warnings(&self) -> Vec<String> {
        self.book.source.warning().into_iter().chain(doubts::warnings(&self.book)).collect()
    }
}

impl GameType for GameFile {
    fn name(&self) -> &str {
        &self.label
    }

    fn title(&self) -> &str {
        self.book.title.as_deref().filter(|title| !title.is_empty()).unwrap_or(&self.label)
    }

    fn params(&self) -> Vec<Spec> {
        self.book.parameters.clone()
    }

    fn end_names(&self) -> &[String] {
        &self.book.ends
    }

    fn counter_names(&self) -> &[String] {
        &self.book.counters
    }

    fn settle(&self, spec: &Spec, input: &dyn Input) -> Result<Value> {
        if let Some(given) = input.given_value(&spec.name)? {
            return Ok(given);
        }
        Ok(self.book.default_of(&spec.name, input)?.unwrap_or_else(|| spec.default.clone()))
    }

    fn rules(&self, settings: &Settings) -> Result<GameRules> {
        let settled = Settled::new(&self.book, settings, false)?;
        let has_company = settings.get(PLAYERS) > 1;
        let is_independent = !settled.program.may_interact
            || (has_company
                && listing::never_interacts(&Settled::new(&self.book, settings, true)?));
        if !is_independent && has_company && settings.get(UNTIL) == Until::All {
            return Err(Error::infeasible(
                "`until = \"all\"` needs independent players, and these rules use another seat, \
                 [shared], `end` or `win SEAT`",
            ));
        }
        Ok(GameRules::Scripted(Box::new(FileRules { settled, is_independent })))
    }
}

struct FileRules {
    settled: Settled,
    is_independent: bool,
}

impl ScriptedRules for FileRules {
    fn end_names(&self) -> &[String] {
        &self.settled.book.ends
    }

    fn counter_names(&self) -> &[String] {
        &self.settled.book.counters
    }

    fn write_identity(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.settled.identity().as_bytes());
        bytes.extend(self.settled.book.spelled_rules().as_bytes());
    }

    fn tabulate(&self, max_states: u64, stop: &Stop) -> Result<Tabulation> {
        listing::tabulate(&self.settled, self.is_independent, max_states, stop)
    }

    fn referee(&self, simulation: &Simulation) -> Box<dyn Referee + '_> {
        Box::new(RuleReferee::new(&self.settled, self.is_independent, simulation))
    }
}
