//! Finds, counts and lists the shortest games of a table: fewest turns, then fewest rolls.

use std::collections::VecDeque;

use crate::model::table::{FINISHED, Move, Table};

/// Turns in the high 32 bits and rolls in the low 32, so that comparison is lexicographic.
type Distance = u64;

const TURN: Distance = 1 << 32;
const UNREACHABLE: Distance = u64::MAX;

/// The length of the shortest game, by 0–1 breadth-first search: an extra roll costs no turn.
pub fn min_turns(table: &Table) -> Option<u32> {
    // The first turn in which a token can roll from each state.
    let mut turns: Vec<u32> = vec![u32::MAX; table.states()];
    turns[table.start() as usize] = 1;
    let mut queue: VecDeque<u32> = VecDeque::from([table.start()]);
    while let Some(state) = queue.pop_front() {
        let turn = turns[state as usize];
        for step in table.moves(state) {
            let Some(best) = turns.get_mut(step.to() as usize) else { return Some(turn) };
            if step.is_again() && turn < *best {
                *best = turn;
                queue.push_front(step.to());
            } else if turn + 1 < *best {
                *best = turn + 1;
                queue.push_back(step.to());
            }
        }
    }
    None
}

pub struct ShortestRoutes<'a> {
    table: &'a Table,
    /// The distance from each state to the finish.
    distances: Vec<Distance>,
}

impl<'a> ShortestRoutes<'a> {
    pub fn new(table: &'a Table) -> Self {
        let mut routes = Self { table, distances: vec![UNREACHABLE; table.states()] };
        // Bellman–Ford. Most moves go upwards, so sweeping from the top converges quickly.
        loop {
            let mut has_changed = false;
            for state in table.live().rev() {
                for step in table.moves(state) {
                    let distance = routes.distance_via(*step);
                    if distance < routes.distances[state as usize] {
                        routes.distances[state as usize] = distance;
                        has_changed = true;
                    }
                }
            }
            if !has_changed {
                return routes;
            }
        }
    }

    #[inline]
    fn distance_via(&self, step: Move) -> Distance {
        let remaining = self.distances.get(step.to() as usize).copied().unwrap_or(0);
        remaining.saturating_add(if step.is_again() { 1 } else { TURN + 1 })
    }

    /// The faces that keep a token on a shortest route, and where each leads.
    fn optimal_moves(&self, state: u32) -> impl DoubleEndedIterator<Item = (usize, u32)> + '_ {
        let distance = self.distances[state as usize];
        let moves = self.table.moves(state).iter().enumerate();
        moves
            .filter(move |(_, step)| {
                distance != UNREACHABLE && self.distance_via(**step) == distance
            })
            .map(|(face, step)| (face, step.to()))
    }

    /// The number of shortest routes. It can overflow any integer type, and is exact up to 2⁵³.
    pub fn count(&self) -> f64 {
        let mut nearest_first: Vec<u32> = self.table.live().collect();
        nearest_first.sort_by_key(|state| self.distances[*state as usize]);
        let mut counts: Vec<f64> = vec![0.0; self.table.states()];
        for state in nearest_first {
            for (_, to) in self.optimal_moves(state) {
                counts[state as usize] += if to == FINISHED { 1.0 } else { counts[to as usize] };
            }
        }
        counts[self.table.start() as usize]
    }

    /// The first `limit` routes in lexicographic order of faces, as (state, face) pairs.
    pub fn list(&self, limit: usize) -> Vec<Vec<(u32, usize)>> {
        let mut routes: Vec<Vec<(u32, usize)>> = Vec::new();
        let mut route: Vec<(u32, usize)> = Vec::new();
        let branches = |depth: usize, state: u32| {
            self.optimal_moves(state).rev().map(move |(face, to)| (depth, state, face, to))
        };
        let mut stack: Vec<(usize, u32, usize, u32)> = branches(0, self.table.start()).collect();
        while routes.len() < limit
            && let Some((depth, state, face, to)) = stack.pop()
        {
            route.truncate(depth);
            route.push((state, face));
            if to == FINISHED {
                routes.push(route.clone());
            } else {
                stack.extend(branches(depth + 1, to));
            }
        }
        routes
    }
}
