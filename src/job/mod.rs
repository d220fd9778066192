//! One job: a game with settled parameters, its players and its simulation.

pub mod id;
pub mod record;
pub mod solver;
pub mod versions;

use crate::base::error::{Error, Result};
use crate::games;
use crate::model::game::Rules;
use crate::model::params::{GAMES, MAX_ROUNDS, METHOD, PLAYERS, UNTIL};
use crate::model::simulation::{JobId, Method, Seating, Simulation};
use crate::param::settings::Settings;

pub struct Job {
    pub rules: Box<dyn Rules>,
    pub simulation: Simulation,
}

impl Job {
    /// Fails with an infeasible error if the values cannot go together.
    pub fn new(settings: &Settings) -> Result<Self> {
        let rules = games::of(settings).rules(settings)?;
        let players = settings.get(PLAYERS) as usize;
        let method = settings.get(METHOD);
        let bump = rules.has_bumping() && players > 1;
        if bump && method == Method::Crowd {
            let message = "`bump` makes players interact, which `crowd` cannot simulate";
            return Err(Error::infeasible(message).hint("use the method `roll`"));
        }
        let simulation = Simulation {
            seating: Seating { players, until: settings.get(UNTIL), bump },
            games: settings.get(GAMES),
            method,
            max_rounds: settings.get(MAX_ROUNDS),
            key: id::of_job(settings, rules.as_ref()),
        };
        Ok(Self { rules, simulation })
    }

    pub fn id(&self) -> JobId {
        self.simulation.key
    }
}
