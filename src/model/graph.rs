//! Which states of a chain lead to which.

/// Where an edge leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// The round goes on, with another roll or the next seat.
    SameRound(u32),
    NextRound(u32),
    /// An index into the chain's exits.
    Exit(u32),
}

/// Eight bytes, as there can be a hundred million.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    /// The target's index, above two bits for its kind.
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

/// Each state's edges, one row after another.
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
