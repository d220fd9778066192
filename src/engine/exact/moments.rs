//! The moments of one token's length, from every state.

use super::hubs::Hubs;
use super::system::System;
use crate::model::table::{FINISHED, Move, Table};

/// `raw[k][state]` is E[Tᵏ; the token finishes], so `raw[0]` is the chance to finish at all.
pub struct Moments {
    pub raw: [Vec<f64>; 4],
    /// From the start, the chance never to finish. It is solved for apart, to keep it accurate
    /// when tiny.
    pub stuck: f64,
}

enum Factored<'a> {
    Dense(Hubs<'a>),
    Sparse(System),
}

impl Factored<'_> {
    fn expect(&self, table: &Table, reward: impl Fn(Move) -> f64) -> Vec<f64> {
        match self {
            Self::Dense(hubs) => hubs.expect(reward),
            Self::Sparse(system) => system.expect(table, reward),
        }
    }
}

impl Moments {
    pub fn of(table: &Table) -> Self {
        let sparse = || Factored::Sparse(System::of_game(table));
        Self::solve(table, &Hubs::of(table).map_or_else(sparse, Factored::Dense))
    }

    fn solve(table: &Table, system: &Factored<'_>) -> Self {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::stream::{below, stream};
    use crate::model::table::Face;

    #[test]
    fn both_eliminations_agree_on_random_tables() {
        let mut random = stream("test", &[3]);
        let mut with_traps = 0;
        for states in (1..60).cycle().take(600) {
            let mut draw = |face: u32| match below(&mut random, u64::from(states) + 1) as u32 {
                to if to == states => Move::ending_at(FINISHED),
                to => Move { to, again: face.is_multiple_of(6) },
            };
            let moves: Vec<Move> = (0..2 * states).map(&mut draw).collect();
            let faces = [1, 3].map(|weight| Face { weight, step: 1 }).into();
            let table =
                Table::new(states, faces, 0, |state, face| moves[2 * state as usize + face]);
            let dense = Moments::solve(&table, &Factored::Dense(Hubs::of(&table).unwrap()));
            let sparse = Moments::solve(&table, &Factored::Sparse(System::of_game(&table)));
            for (a, b) in dense.raw.concat().iter().zip(sparse.raw.concat()) {
                assert!((a - b).abs() <= 1e-13 * b, "{a} and {b}");
            }
            with_traps += u32::from(table.has_traps());
        }
        assert!((50..550).contains(&with_traps), "{with_traps}");
    }
}
