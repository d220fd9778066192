//! Predicts a job's running time on the engines that its model chooses.

use super::simulator::{MAX_CROWD_STATES, simulation_budget};
use super::{Model, StateSpace};
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::engine::roll::Kernel;
use crate::job::Job;
use crate::job::cost::Cost;
use crate::job::cost::rates::{NS_PER_EDGE_SOLVED, NS_PER_EDGE_SPLIT};
use crate::model::game::GameRules;
use crate::model::simulation::{Method, Simulation, Until};
use crate::model::table::Table;

impl Model {
    /// As [`Self::cost`], for a job that has no model yet. If one is needed, `build_model` is
    /// called with a state budget. A job whose rules fail is given only its rough exact cost.
    pub fn predict_cost(
        job: &Job,
        kernel: Kernel,
        cancel: &CancelToken,
        build_model: impl FnOnce(u64) -> Result<Self>,
    ) -> Result<Cost> {
        if let Some(rules) = job.rules.as_tabular() {
            return table_cost(&rules.table(), job, kernel, cancel);
        }
        let predicted =
            build_model(simulation_budget(job)).and_then(|model| model.cost(job, kernel, cancel));
        cancel.check()?;
        Ok(predicted.unwrap_or(job.exact_cost()))
    }

    pub fn cost(&self, job: &Job, kernel: Kernel, cancel: &CancelToken) -> Result<Cost> {
        let (Some(explored), GameRules::Scripted(script)) = (self.tabulation(), &job.rules) else {
            let table = self.table().expect("a built-in game has a table");
            return table_cost(table, job, kernel, cancel);
        };
        let (simulation, mut cost) = (&job.simulation, job.exact_cost());
        if let Ok(chain) = &explored.chain {
            cost.exact_seconds = chain.graph.edge_count() as f64 * NS_PER_EDGE_SOLVED * 1e-9;
        }
        if simulation.games == 0 {
            return Ok(cost);
        }
        let games = simulation.games as f64;
        if simulation.method == Method::Roll {
            let (engine, nanoseconds) =
                self.script_engine(script.as_ref(), simulation, kernel, cancel)?;
            (cost.simulation_seconds, cost.parallelism) =
                (games * nanoseconds * 1e-9, engine.blocks());
        } else if self.chain_within(MAX_CROWD_STATES).is_some() {
            cost.simulation_seconds = self.crowd_seconds(job, kernel, cancel)?;
        }
        Ok(cost)
    }

    /// The predicted simulation time with the method `crowd`, or infinity if the chain is too
    /// large.
    pub(super) fn crowd_seconds(
        &self,
        job: &Job,
        kernel: Kernel,
        cancel: &CancelToken,
    ) -> Result<f64> {
        let simulation = &Simulation { method: Method::Crowd, ..job.simulation };
        if let StateSpace::SingleToken(table) = &self.states {
            return Ok(Cost::predict(table, simulation, kernel, cancel)?.simulation_seconds);
        }
        let Some(chain) = self.chain_within(MAX_CROWD_STATES) else { return Ok(f64::INFINITY) };
        let player = self.chain_player(chain, simulation);
        let games = simulation.games as f64;
        let longest = player.rounds_per_game(cancel)? * (1.0 + games.ln());
        let splits = games.min(chain.graph.edge_count() as f64) * simulation.seating.players as f64;
        Ok(longest * splits * NS_PER_EDGE_SPLIT * 1e-9)
    }
}

fn table_cost(table: &Table, job: &Job, kernel: Kernel, cancel: &CancelToken) -> Result<Cost> {
    let seating = job.simulation.seating;
    let mut cost = Cost::predict(table, &job.simulation, kernel, cancel)?;
    if seating.bump && seating.until == Until::First {
        cost.exact_seconds = job.exact_cost().exact_seconds;
    }
    Ok(cost)
}
