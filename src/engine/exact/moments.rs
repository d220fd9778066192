//! The moments of one token's length, from every state.

use super::system::System;
use crate::game::table::{FINISHED, Move, Table};

/// `raw[k][state]` is E[Tᵏ; the token finishes], so `raw[0]` is the chance to finish at all.
pub struct Moments {
    pub raw: [Vec<f64>; 4],
    /// From the start, the chance never to finish. It is solved for apart, to keep it accurate
    /// when tiny.
    pub stuck: f64,
}

impl Moments {
    pub fn of(table: &Table) -> Self {
        let system = System::of_game(table);
        let start = table.start as usize;
        let (finish, stuck) = if table.has_traps() {
            let stuck = system.expect(table, |step| f64::from(table.is_trapped(step.to)));
            let finish = system.expect(table, |step| f64::from(step.to == FINISHED));
            (finish, if table.is_trapped(table.start) { 1.0 } else { stuck[start] })
        } else {
            (vec![1.0; table.states()], 0.0)
        };
        // Ending a turn adds (T + 1)ᵏ − Tᵏ, where T is what remains: a sum of lower moments.
        let higher = |lower: &dyn Fn(usize) -> f64| {
            let gain: Vec<f64> = (0..table.states()).map(lower).collect();
            system.expect(table, |step: Move| match step.to {
                FINISHED => 1.0,
                _ if step.again => 0.0,
                to => gain[to as usize],
            })
        };
        let first = higher(&|state| finish[state]);
        let second = higher(&|state| finish[state] + 2.0 * first[state]);
        let third = higher(&|state| finish[state] + 3.0 * (first[state] + second[state]));
        Self { raw: [finish, first, second, third], stuck }
    }

    /// Among the tokens that finish. `None` if none does, or the figures overflow.
    pub fn mean_and_sd_if_finished(&self, state: u32) -> Option<(f64, f64)> {
        let [finish, first, second, _] = self.raw.each_ref().map(|moment| moment[state as usize]);
        let mean = first / finish;
        let sd = (second / finish - mean * mean).max(0.0).sqrt();
        (mean.is_finite() && second.is_finite()).then_some((mean, sd))
    }

    /// How long a token plays, for sizing blocks of games.
    pub fn token_turns(&self, state: u32) -> f64 {
        self.mean_and_sd_if_finished(state).map_or(f64::INFINITY, |(mean, _)| mean)
    }
}
