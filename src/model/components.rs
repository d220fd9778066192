//! The strongly connected components of a graph, by an iterative form of Tarjan's algorithm
//! ("Depth-first search and linear graph algorithms", *SIAM Journal on Computing* 1, 1972).

use super::graph::{Edge, Graph};
use super::scalar::gcd;

const NONE: u32 = u32::MAX;

#[derive(Debug)]
pub struct Components {
    /// The states, grouped by component in reverse topological order.
    members: Vec<u32>,
    /// The offset of each component in `members`, followed by the total length.
    bounds: Vec<u32>,
    component_of: Vec<u32>,
    /// Each state's depth in the depth-first search tree, in rounds.
    depth: Vec<u32>,
}

/// A state on the current depth-first search path.
struct DfsFrame {
    state: u32,
    next_edge: u32,
    /// The lowest preorder number of a state on the stack that is known to be reachable.
    low_link: u32,
}

impl Components {
    /// Finds the components of the subgraph whose edges satisfy `follows`.
    pub fn new(graph: &Graph, follows: impl Fn(Edge) -> bool) -> Self {
        let states = graph.states();
        let mut components = Self {
            members: Vec::with_capacity(states),
            bounds: vec![0],
            component_of: vec![NONE; states],
            depth: vec![0; states],
        };
        // Preorder numbers start at 1. A state whose component is complete gets `NONE`.
        let mut preorder: Vec<u32> = vec![0; states];
        let (mut path, mut stack): (Vec<DfsFrame>, Vec<u32>) = (Vec::new(), Vec::new());
        let mut visited: u32 = 0;
        for root in 0..states as u32 {
            if preorder[root as usize] == 0 {
                path.push(DfsFrame { state: root, next_edge: 0, low_link: NONE });
            }
            while let Some(frame) = path.last_mut() {
                let state = frame.state;
                if preorder[state as usize] == 0 {
                    visited += 1;
                    (preorder[state as usize], frame.low_link) = (visited, visited);
                    stack.push(state);
                }
                if let Some(&edge) = graph.edges(state).get(frame.next_edge as usize) {
                    frame.next_edge += 1;
                    let Some(to) = edge.state().filter(|_| follows(edge)) else { continue };
                    if preorder[to as usize] == 0 {
                        components.depth[to as usize] =
                            components.depth[state as usize] + u32::from(!edge.stays_in_round());
                        path.push(DfsFrame { state: to, next_edge: 0, low_link: NONE });
                    } else {
                        frame.low_link = frame.low_link.min(preorder[to as usize]);
                    }
                    continue;
                }
                let low_link = frame.low_link;
                path.pop();
                if low_link == preorder[state as usize] {
                    components.pop_component(state, &mut stack, &mut preorder);
                } else if let Some(parent) = path.last_mut() {
                    parent.low_link = parent.low_link.min(low_link);
                }
            }
        }
        components
    }

    /// Pops the stack down to and including `first`, as one component.
    fn pop_component(&mut self, first: u32, stack: &mut Vec<u32>, preorder: &mut [u32]) {
        while let Some(state) = stack.pop() {
            self.component_of[state as usize] = self.bounds.len() as u32;
            preorder[state as usize] = NONE;
            self.members.push(state);
            if state == first {
                break;
            }
        }
        self.bounds.push(self.members.len() as u32);
    }

    /// Yields each component's states, after those of every component reachable from it.
    pub fn reverse_topological(&self) -> impl DoubleEndedIterator<Item = &[u32]> {
        self.bounds.windows(2).map(|ends| &self.members[ends[0] as usize..ends[1] as usize])
    }

    #[inline]
    pub fn same_component(&self, a: u32, b: u32) -> bool {
        self.component_of[a as usize] == self.component_of[b as usize]
    }

    /// The greatest common divisor of a component's cycle lengths in rounds, or 1 if it has no
    /// cycle. With depths d, this is the gcd of d(u) + rounds(u, v) − d(v) over the edges (u, v),
    /// because the depths cancel around a cycle.
    pub fn period(&self, graph: &Graph, members: &[u32]) -> u64 {
        let mut period: u64 = 0;
        for &state in members {
            for edge in graph.edges(state) {
                let Some(to) = edge.state().filter(|to| self.same_component(state, *to)) else {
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
