//! The strongly connected components of a graph: the sets of states that all lead to each other.
//!
//! R. Tarjan, "Depth-first search and linear graph algorithms", SIAM Journal on Computing 1 (1972).

use super::graph::{Edge, Graph};
use super::scalar::gcd;

const NONE: u32 = u32::MAX;

#[derive(Debug)]
pub struct Components {
    /// The states, by component. A component comes after all that it leads to.
    members: Vec<u32>,
    /// Where each component starts in `members`, and where the last one ends.
    bounds: Vec<u32>,
    component_of: Vec<u32>,
    /// The rounds that end on the search's path to each state.
    depth: Vec<u32>,
}

/// A state on the search's path.
struct Visit {
    state: u32,
    next_edge: u32,
    /// The earliest open state that it is known to lead to.
    earliest: u32,
}

impl Components {
    /// Of the graph that has only the edges for which `follows` holds.
    pub fn new(graph: &Graph, follows: impl Fn(Edge) -> bool) -> Self {
        let states = graph.states();
        let mut found = Self {
            members: Vec::with_capacity(states),
            bounds: vec![0],
            component_of: vec![NONE; states],
            depth: vec![0; states],
        };
        // The order in which the states were met, from 1. A finished state gets `NONE`.
        let mut number: Vec<u32> = vec![0; states];
        let (mut path, mut open): (Vec<Visit>, Vec<u32>) = (Vec::new(), Vec::new());
        let mut met: u32 = 0;
        for root in 0..states as u32 {
            if number[root as usize] == 0 {
                path.push(Visit { state: root, next_edge: 0, earliest: NONE });
            }
            while let Some(visit) = path.last_mut() {
                let state = visit.state;
                if number[state as usize] == 0 {
                    met += 1;
                    (number[state as usize], visit.earliest) = (met, met);
                    open.push(state);
                }
                if let Some(&edge) = graph.edges(state).get(visit.next_edge as usize) {
                    visit.next_edge += 1;
                    let Some(to) = edge.state().filter(|_| follows(edge)) else { continue };
                    if number[to as usize] == 0 {
                        found.depth[to as usize] =
                            found.depth[state as usize] + u32::from(!edge.stays_in_round());
                        path.push(Visit { state: to, next_edge: 0, earliest: NONE });
                    } else {
                        visit.earliest = visit.earliest.min(number[to as usize]);
                    }
                    continue;
                }
                let earliest = visit.earliest;
                path.pop();
                if earliest == number[state as usize] {
                    found.close(state, &mut open, &mut number);
                } else if let Some(parent) = path.last_mut() {
                    parent.earliest = parent.earliest.min(earliest);
                }
            }
        }
        found
    }

    /// Makes a component of `first` and the states that were opened after it.
    fn close(&mut self, first: u32, open: &mut Vec<u32>, number: &mut [u32]) {
        while let Some(state) = open.pop() {
            self.component_of[state as usize] = self.bounds.len() as u32;
            number[state as usize] = NONE;
            self.members.push(state);
            if state == first {
                break;
            }
        }
        self.bounds.push(self.members.len() as u32);
    }

    /// Each component's states. A component comes after all that it leads to.
    pub fn last_to_first(&self) -> impl DoubleEndedIterator<Item = &[u32]> {
        self.bounds.windows(2).map(|ends| &self.members[ends[0] as usize..ends[1] as usize])
    }

    #[inline]
    pub fn are_together(&self, a: u32, b: u32) -> bool {
        self.component_of[a as usize] == self.component_of[b as usize]
    }

    /// The greatest common divisor of the lengths, in rounds, of a component's cycles; 1 if it has
    /// none. A cycle's length is the sum of how far each of its edges strays from the depths.
    pub fn period(&self, graph: &Graph, members: &[u32]) -> u64 {
        let mut period: u64 = 0;
        for &state in members {
            for edge in graph.edges(state) {
                let Some(to) = edge.state().filter(|to| self.are_together(state, *to)) else {
                    continue;
                };
                let arrival = self.depth[state as usize] + u32::from(!edge.stays_in_round());
                period = gcd(period, arrival.abs_diff(self.depth[to as usize]).into());
                if period == 1 {
                    return 1;
                }
            }
        }
        period.max(1)
    }
}
