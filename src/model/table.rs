//! A game as states and moves: all that the engines see of it.

/// The state of a token that has finished.
pub const FINISHED: u32 = u32::MAX;

/// One outcome of a roll.
#[derive(Clone, Copy, Debug)]
pub struct Face {
    pub weight: u32,
    /// What this face adds to the state in most of the table. The engines use it to find fast
    /// ways to apply the table, and never trust it.
    pub step: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    pub to: u32,
    /// The turn goes on with another roll. At most one face of a state has this.
    pub again: bool,
}

impl Move {
    pub fn ending_at(to: u32) -> Self {
        Self { to, again: false }
    }
}

#[derive(Clone, Debug)]
pub struct Table {
    pub faces: Vec<Face>,
    pub start: u32,
    moves: Vec<Move>,
    /// The states that a token can get to, ascending.
    reachable: Vec<u32>,
    /// For each state that a token can get to: it can never finish from there.
    trapped: Vec<bool>,
    has_traps: bool,
    has_extra_rolls: bool,
}

impl Table {
    pub fn new(
        states: u32,
        faces: Vec<Face>,
        start: u32,
        next: impl Fn(u32, usize) -> Move,
    ) -> Self {
        let mut moves: Vec<Move> = Vec::with_capacity(states as usize * faces.len());
        for state in 0..states {
            moves.extend((0..faces.len()).map(|face| next(state, face)));
        }
        let has_extra_rolls = moves.iter().fold(false, |any, step| any | step.again);
        let (reachable, trapped) = Default::default();
        let mut table =
            Self { faces, start, moves, reachable, trapped, has_traps: false, has_extra_rolls };
        let seen = table.reach_from(start);
        table.reachable = (0..states).filter(|state| seen[*state as usize]).collect();
        table.trapped = table.find_trapped(seen);
        table.has_traps = table.trapped.contains(&true);
        table
    }

    pub fn states(&self) -> usize {
        self.moves.len() / self.faces.len()
    }

    pub fn total_weight(&self) -> u32 {
        self.faces.iter().map(|face| face.weight).sum()
    }

    /// A move for each face.
    #[inline]
    pub fn moves(&self, state: u32) -> &[Move] {
        &self.moves[state as usize * self.faces.len()..][..self.faces.len()]
    }

    /// Each move with its chance.
    pub fn chances(&self, state: u32) -> impl Iterator<Item = (Move, f64)> + '_ {
        let total = f64::from(self.total_weight());
        let chances = self.faces.iter().map(move |face| f64::from(face.weight) / total);
        self.moves(state).iter().copied().zip(chances)
    }

    pub fn reachable(&self) -> &[u32] {
        &self.reachable
    }

    /// The states that a token can get to, and finish from.
    pub fn live(&self) -> impl DoubleEndedIterator<Item = u32> + '_ {
        self.reachable.iter().copied().filter(|state| !self.is_trapped(*state))
    }

    #[inline]
    pub fn is_trapped(&self, state: u32) -> bool {
        self.has_traps && self.trapped.get(state as usize) == Some(&true)
    }

    /// The same moves, with every state taken as reachable and none as a trap: for following a
    /// token wherever it goes, not for solving the game.
    pub fn unpruned(&self) -> Self {
        Self { reachable: (0..self.states() as u32).collect(), has_traps: false, ..self.clone() }
    }

    pub fn has_traps(&self) -> bool {
        self.has_traps
    }

    pub fn has_extra_rolls(&self) -> bool {
        self.has_extra_rolls
    }

    /// For each state, whether a token can get there from `origin`.
    pub fn reach_from(&self, origin: u32) -> Vec<bool> {
        let mut seen = vec![false; self.states()];
        seen[origin as usize] = true;
        let mut open: Vec<u32> = vec![origin];
        while let Some(state) = open.pop() {
            for step in self.moves(state) {
                if step.to != FINISHED && !std::mem::replace(&mut seen[step.to as usize], true) {
                    open.push(step.to);
                }
            }
        }
        seen
    }

    /// Clears the states that lead to the finish, sweeping down and up until none is left.
    /// Games move mostly one way, so one sweep nearly always does it.
    fn find_trapped(&self, mut trapped: Vec<bool>) -> Vec<bool> {
        let mut open: Vec<u32> = self.reachable.clone();
        loop {
            let before = open.len();
            open.reverse();
            open.retain(|&state| {
                let is_way_out = |step: &Move| step.to == FINISHED || !trapped[step.to as usize];
                trapped[state as usize] = !self.moves(state).iter().any(is_way_out);
                trapped[state as usize]
            });
            if open.len() == before {
                return trapped;
            }
        }
    }
}
