//! A job: one game with all its parameters resolved. `id` hashes it, `model` chooses its engines,
//! `cost` predicts its running time, `solver` produces its `record`, and `row` turns that into a
//! row of the summary. `single`, `play` and `board` serve the commands `run`, `play` and `board`.

pub mod board;
pub mod cost;
pub mod custom_columns;
pub mod id;
pub mod model;
pub mod named_values;
pub mod play;
pub mod record;
pub mod row;
pub mod scores;
pub mod single;
pub mod solver;
pub mod versions;

use crate::base::error::{Error, Result};
use crate::experiment::point::Point;
use crate::games;
use crate::model::game::GameRules;
use crate::model::params::{GAMES, MAX_ROUNDS, MAX_STATES, METHOD, PLAYERS, UNTIL};
use crate::model::simulation::{JobId, Method, Seating, Simulation, Until};
use crate::param::settings::Settings;
use cost::Cost;

pub struct Job {
    pub rules: GameRules,
    pub simulation: Simulation,
    /// The maximum number of states to explore for the exact answer.
    pub max_states: u64,
    /// Whether the job's only result is an approximate mean. Such a job has a hash of its own, so
    /// that its record never passes for that of the full job.
    pub is_mean_only: bool,
}

impl Job {
    /// Fails with an infeasible error if the settings are incompatible.
    pub fn new(settings: &Settings) -> Result<Self> {
        let rules = games::from_settings(settings).rules(settings)?;
        let players = settings.get(PLAYERS) as usize;
        let method = settings.get(METHOD);
        let bump = rules.as_tabular().is_some_and(|rules| rules.has_bumping()) && players > 1;
        if bump && method == Method::Crowd && settings.get(UNTIL) == Until::All {
            let message = "`crowd` cannot simulate players who `bump` each other with `until` all";
            return Err(Error::infeasible(message).hint("use the method `roll`"));
        }
        let simulation = Simulation {
            seating: Seating { players, until: settings.get(UNTIL), bump },
            games: settings.get(GAMES),
            method,
            max_rounds: settings.get(MAX_ROUNDS),
            key: id::job_id(settings, &rules),
        };
        Ok(Self { rules, simulation, max_states: settings.get(MAX_STATES), is_mean_only: false })
    }

    /// The job of a sweep's row.
    pub fn for_point(point: &Point) -> Result<Self> {
        let mut job = Self::new(&point.settings)?;
        if point.needs_only_mean && !job.needs_exploration() {
            (job.is_mean_only, job.simulation.key) = (true, id::mean_only_id(job.id()));
        }
        Ok(job)
    }

    /// A rough estimate of the number of states, made without exploring them.
    pub fn state_count_hint(&self) -> u64 {
        const GAME_FILE_ESTIMATE: u64 = 2000;
        let Seating { players, bump, .. } = self.simulation.seating;
        match self.rules.as_tabular().map(|rules| rules.state_count_hint()) {
            None => GAME_FILE_ESTIMATE,
            Some(states) if bump => states.saturating_pow(players as u32).min(self.max_states),
            Some(states) => states,
        }
    }

    /// A rough estimate of the cost of the exact answer, made without exploring the states.
    pub fn exact_cost(&self) -> Cost {
        Cost::exact_only(self.state_count_hint())
    }

    /// Whether the job needs state-space exploration, which `max_states` limits.
    pub fn needs_exploration(&self) -> bool {
        self.rules.as_tabular().is_none() || self.simulation.seating.bump
    }

    pub fn id(&self) -> JobId {
        self.simulation.key
    }
}
