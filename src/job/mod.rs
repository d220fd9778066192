//! One job: its rules, its players, its simulation, and the hash that names it.

use std::fmt::Write;

use xxhash_rust::xxh3::xxh3_128;

use crate::base::error::{Error, Result};
use crate::games::params::{Param, Role};
use crate::games::value::{Settings, Value};
use crate::games::{Rules, game_named};
use crate::model::simulation::{JobId, Method, Seating, Simulation, Until};

/// Raise this when an engine's results change, so that stored jobs are computed again.
const ENGINES_VERSION: u32 = 1;

pub struct Job {
    pub rules: Box<dyn Rules>,
    pub simulation: Simulation,
}

impl Job {
    /// Fails with an infeasible error if the values cannot go together.
    pub fn new(settings: &Settings) -> Result<Self> {
        let players = settings.count(Param::Players) as usize;
        let until = if settings.word(Param::Until) == "all" { Until::All } else { Until::First };
        let method =
            if settings.word(Param::Method) == "crowd" { Method::Crowd } else { Method::Roll };
        let bump = settings.is_on(Param::Bump) && players > 1;
        if bump && method == Method::Crowd {
            return Err(Error::infeasible(
                "`bump` makes players interact, which `crowd` cannot simulate",
            )
            .hint("use the method `roll`"));
        }
        let rules = game_named(settings.word(Param::Game)).rules(settings)?;
        let simulation = Simulation {
            seating: Seating { players, until, bump },
            games: settings.count(Param::Games),
            method,
            max_rounds: settings.count(Param::MaxRounds),
            key: job_id(settings, Some(rules.as_ref())),
        };
        Ok(Self { rules, simulation })
    }

    pub fn id(&self) -> JobId {
        self.simulation.key
    }
}

/// Defaults are left out, so a new parameter does not rename the stored jobs. Names are sorted, so
/// neither does the order of the declarations. An infeasible job has no `rules`, and is named by
/// the layout that it asked for.
pub fn job_id(settings: &Settings, rules: Option<&dyn Rules>) -> JobId {
    let counts = |param: &Param| {
        (rules.is_none() || param.spec().role != Role::Layout)
            && *settings.get(*param) != Value::Null
            && *settings.get(*param) != param.default()
    };
    let mut params: Vec<Param> = Param::ALL.iter().copied().filter(counts).collect();
    params.sort_by_key(|param| param.name());
    let mut text = format!("engines={ENGINES_VERSION};");
    for param in params {
        let _ = match settings.get(param) {
            Value::Die(die) => write!(text, "{}={:?};", param.name(), die.weights()),
            Value::Board(board) => write!(text, "{}={:?};", param.name(), board.pairs()),
            value => write!(text, "{}={value};", param.name()),
        };
    }
    let mut message: Vec<u8> = text.into_bytes();
    for jump in rules.map_or(&[][..], Rules::jumps) {
        message.extend(jump.source.to_le_bytes());
        message.extend(jump.target.to_le_bytes());
    }
    let hash = xxh3_128(&message);
    JobId([(hash >> 64) as u64, hash as u64])
}
