//! The transition graph of a chain, in compressed sparse row form.

/// Where an edge leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// The round continues, with another roll or the next seat.
    SameRound(u32),
    NextRound(u32),
    /// An index into the chain's exits.
    Exit(u32),
}

/// A transition, packed into eight bytes because there can be a hundred million.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    /// `index << 2 | kind`, where the kind is 0 (same round), 1 (next round) or 2 (exit).
    target: u32,
    /// An index into the chain's effects.
    pub effect: u32,
}

impl Edge {
    pub fn new(target: Target, effect: u32) -> Self {
        let (index, kind) = match target {
            Target::SameRound(state) => (state, 0),
            Target::NextRound(state) => (state, 1),
            Target::Exit(exit) => (exit, 2),
        };
        debug_assert!(index < 1 << 30);
        Self { target: index << 2 | kind, effect }
    }

    #[inline]
    pub fn target(self) -> Target {
        match self.target & 3 {
            0 => Target::SameRound(self.target >> 2),
            1 => Target::NextRound(self.target >> 2),
            _ => Target::Exit(self.target >> 2),
        }
    }

    /// The next state, unless the game ends.
    #[inline]
    pub fn state(self) -> Option<u32> {
        (self.target & 2 == 0).then_some(self.target >> 2)
    }

    #[inline]
    pub fn stays_in_round(self) -> bool {
        self.target & 3 == 0
    }
}

/// The outgoing edges of every state, stored row by row.
#[derive(Debug)]
pub struct Graph {
    row_starts: Vec<u32>,
    edges: Vec<Edge>,
}

impl Default for Graph {
    fn default() -> Self {
        Self { row_starts: vec![0], edges: Vec::new() }
    }
}

impl Graph {
    pub fn push_row(&mut self, row: &[Edge]) {
        self.edges.extend_from_slice(row);
        self.row_starts.push(self.edges.len() as u32);
    }

    pub fn states(&self) -> usize {
        self.row_starts.len() - 1
    }

    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }

    #[inline]
    pub fn edges(&self, state: u32) -> &[Edge] {
        let state = state as usize;
        &self.edges[self.row_starts[state] as usize..self.row_starts[state + 1] as usize]
    }
}
