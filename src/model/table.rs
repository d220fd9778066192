//! A game as states and moves: all that the engines see of it.

use crate::base::error::{Error, Result};

/// The state of a token that has finished.
pub const FINISHED: u32 = u32::MAX;

/// A step is only a hint, so one that leaves any table is cut to this much beyond the table.
const LONGEST_STEP_OUTSIDE: i64 = 256;

/// One outcome of a roll.
#[derive(Clone, Copy, Debug)]
pub struct Face {
    pub weight: u32,
    /// What this face adds to the state in most of the table. The engines use it to find fast
    /// ways to apply the table, and never trust it.
    pub step: i32,
}

/// Where a roll leads, and whether the turn goes on. Finishing always ends the turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    to: u32,
    again: bool,
}

impl Move {
    pub const FINISH: Self = Self::ending_at(FINISHED);

    pub const fn ending_at(to: u32) -> Self {
        Self { to, again: false }
    }

    pub const fn rolling_again(to: u32) -> Self {
        Self { to, again: to != FINISHED }
    }

    /// A state, or [`FINISHED`].
    pub const fn to(self) -> u32 {
        self.to
    }

    pub const fn is_again(self) -> bool {
        self.again
    }
}

/// Every move stays within the table or finishes, every face can occur, and every turn ends.
#[derive(Clone, Debug)]
pub struct Table {
    faces: Vec<Face>,
    total_weight: u32,
    start: u32,
    states: usize,
    moves: Vec<Move>,
    /// The states that a token can get to, ascending.
    reachable: Vec<u32>,
    /// Those of them from which it can finish.
    live: Vec<u32>,
    /// For each state: a token can get there, and never finish. Empty if there is no such state.
    trapped: Vec<bool>,
    /// For each state, where a token in it stands. Empty if every state is a place of its own.
    places: Vec<u32>,
    has_extra_rolls: bool,
    has_endless_turns: bool,
}

impl Table {
    /// `next` gives the move of each state and face. Where extra rolls would go on for ever, each
    /// of them ends the turn instead, so the token is trapped as it is in any other closed loop.
    pub fn new(
        states: u32,
        mut faces: Vec<Face>,
        start: u32,
        mut next: impl FnMut(u32, usize) -> Move,
    ) -> Result<Self> {
        let total_weight = checked_total(&faces)?;
        if start >= states {
            return Err(Error::infeasible(format!(
                "the game starts on state {start}, but has only {states} states"
            )));
        }
        let longest = (i64::from(states) + LONGEST_STEP_OUTSIDE).min(i32::MAX.into()) as i32;
        for face in &mut faces {
            face.step = face.step.clamp(-longest, longest);
        }
        let mut moves: Vec<Move> = vec![Move::FINISH; states as usize * faces.len()];
        let mut has_extra_rolls = false;
        for (state, row) in (0..states).zip(moves.chunks_exact_mut(faces.len())) {
            for (face, step) in row.iter_mut().enumerate() {
                *step = next(state, face);
                if step.to >= states && step.to != FINISHED {
                    return Err(stray_move(state, step.to, states));
                }
                has_extra_rolls |= step.again;
            }
        }
        let mut table = Self {
            faces,
            total_weight,
            start,
            states: states as usize,
            moves,
            reachable: Vec::new(),
            live: Vec::new(),
            trapped: Vec::new(),
            places: Vec::new(),
            has_extra_rolls,
            has_endless_turns: false,
        };
        let seen = table.reach_from(start);
        table.reachable = (0..states).collect();
        if has_extra_rolls {
            table.end_endless_turns(&seen);
        }
        table.reachable.retain(|state| seen[*state as usize]);
        table.find_traps();
        Ok(table)
    }

    /// `places` has, for each state, the state that stands for its place. A token that waits out a
    /// turn has a state of its own, but still shares its square with others.
    pub fn with_places(self, places: Vec<u32>) -> Self {
        assert!(
            places.len() == self.states && places.iter().all(|it| (*it as usize) < self.states)
        );
        Self { places, ..self }
    }

    pub fn has_shared_places(&self) -> bool {
        (0..).zip(&self.places).any(|(state, place)| state != *place)
    }

    /// Tokens meet if their places are equal.
    #[inline]
    pub fn place(&self, state: u32) -> u32 {
        *self.places.get(state as usize).unwrap_or(&state)
    }

    pub fn states(&self) -> usize {
        self.states
    }

    pub fn start(&self) -> u32 {
        self.start
    }

    pub fn faces(&self) -> &[Face] {
        &self.faces
    }

    pub fn total_weight(&self) -> u32 {
        self.total_weight
    }

    /// A move for each face.
    #[inline]
    pub fn moves(&self, state: u32) -> &[Move] {
        &self.moves[state as usize * self.faces.len()..][..self.faces.len()]
    }

    /// Each move with its chance.
    pub fn chances(&self, state: u32) -> impl Iterator<Item = (Move, f64)> + '_ {
        let total = f64::from(self.total_weight);
        let chances = self.faces.iter().map(move |face| f64::from(face.weight) / total);
        self.moves(state).iter().copied().zip(chances)
    }

    pub fn reachable(&self) -> &[u32] {
        &self.reachable
    }

    /// The states that a token can get to, and finish from, ascending.
    pub fn live(&self) -> impl DoubleEndedIterator<Item = u32> + ExactSizeIterator + '_ {
        self.live.iter().copied()
    }

    #[inline]
    pub fn is_trapped(&self, state: u32) -> bool {
        self.trapped.get(state as usize) == Some(&true)
    }

    pub fn has_traps(&self) -> bool {
        !self.trapped.is_empty()
    }

    pub fn has_extra_rolls(&self) -> bool {
        self.has_extra_rolls
    }

    /// Whether a token can get to where, by the rules as given, its extra rolls never stop.
    pub fn has_endless_turns(&self) -> bool {
        self.has_endless_turns
    }

    /// The same moves, for following a token wherever it goes.
    pub fn unpruned(&self) -> Unpruned {
        let all: Vec<u32> = (0..self.states as u32).collect();
        Unpruned(Self { reachable: all.clone(), live: all, trapped: Vec::new(), ..self.clone() })
    }

    /// For each state, whether a token can get there from `origin`.
    pub fn reach_from(&self, origin: u32) -> Vec<bool> {
        // One more slot stands for the finish.
        let mut seen = vec![false; self.states + 1];
        seen[origin as usize] = true;
        // Games move mostly upwards, so one sweep finds nearly every state. Only those that it has
        // passed wait on a stack.
        let mut passed: Vec<u32> = Vec::new();
        for swept in origin..self.states as u32 {
            let mut next = seen[swept as usize].then_some(swept);
            while let Some(state) = next {
                for step in self.moves(state) {
                    if step.to < swept && !seen[step.to as usize] {
                        passed.push(step.to);
                    }
                    seen[self.states.min(step.to as usize)] = true;
                }
                next = passed.pop();
            }
        }
        seen.pop();
        seen
    }

    fn end_endless_turns(&mut self, is_reachable: &[bool]) {
        let faces = self.faces.len();
        for state in self.without_way_out(|step| !step.again) {
            self.has_endless_turns |= is_reachable[state as usize];
            for step in &mut self.moves[state as usize * faces..][..faces] {
                step.again = false;
            }
        }
    }

    fn find_traps(&mut self) {
        self.live = self.reachable.clone();
        let traps = self.without_way_out(|step| step == Move::FINISH);
        if !traps.is_empty() {
            self.trapped = vec![false; self.states];
            for state in traps {
                self.trapped[state as usize] = true;
            }
            self.live.retain(|state| !self.trapped[*state as usize]);
        }
    }

    /// Those of `reachable` from which no run of moves gets to a way out. Finishing must be one.
    fn without_way_out(&self, is_way_out: impl Fn(Move) -> bool) -> Vec<u32> {
        // Games move mostly upwards, so a sweep from the top settles nearly every state.
        let mut gets_out = vec![false; self.states];
        let mut unsettled: Vec<u32> = Vec::new();
        let leads_out = |state: u32, gets_out: &[bool]| {
            self.moves(state).iter().any(|step| is_way_out(*step) || gets_out[step.to as usize])
        };
        for &state in self.reachable.iter().rev() {
            gets_out[state as usize] = leads_out(state, &gets_out);
            if !gets_out[state as usize] {
                unsettled.push(state);
            }
        }
        // The rest are settled by a search against the moves, however the states are numbered.
        let mut arrivals: Vec<(u32, u32)> = Vec::new();
        let mut open: Vec<u32> = Vec::new();
        for &state in &unsettled {
            if leads_out(state, &gets_out) {
                gets_out[state as usize] = true;
                open.push(state);
            } else {
                arrivals.extend(self.moves(state).iter().map(|step| (step.to, state)));
            }
        }
        arrivals.sort_unstable();
        while let Some(state) = open.pop() {
            let first = arrivals.partition_point(|(to, _)| *to < state);
            for &(_, from) in arrivals[first..].iter().take_while(|(to, _)| *to == state) {
                if !gets_out[from as usize] {
                    gets_out[from as usize] = true;
                    open.push(from);
                }
            }
        }
        unsettled.retain(|state| !gets_out[*state as usize]);
        unsettled
    }
}

/// A table in which every state counts as reachable, and none as a trap. It can be stepped, but
/// not solved: elimination would divide by zero in a trap.
pub struct Unpruned(Table);

impl Unpruned {
    pub fn for_stepping(&self) -> &Table {
        &self.0
    }
}

fn checked_total(faces: &[Face]) -> Result<u32> {
    if faces.is_empty() || faces.iter().any(|face| face.weight == 0) {
        return Err(Error::infeasible("a die needs faces, each with a weight above 0"));
    }
    let total: u64 = faces.iter().map(|face| u64::from(face.weight)).sum();
    u32::try_from(total).map_err(|_| {
        Error::infeasible(format!("the die's weights sum to {total}, which is over {}", u32::MAX))
    })
}

#[cold]
fn stray_move(from: u32, to: u32, states: u32) -> Error {
    Error::infeasible(format!(
        "a move leads from state {from} to state {to}, but the game has only {states} states"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::stream::{below, stream};

    fn faces(weights: &[u32]) -> Vec<Face> {
        weights.iter().map(|&weight| Face { weight, step: 1 }).collect()
    }

    fn coin_table(rows: &[[Move; 2]]) -> Table {
        Table::new(rows.len() as u32, faces(&[1, 1]), 0, |state, face| rows[state as usize][face])
            .unwrap()
    }

    #[test]
    fn a_wrong_table_is_refused() {
        let cases: [(&[u32], u32, u32, &str); 5] = [
            (&[], 0, 0, "needs faces"),
            (&[1, 0], 0, 0, "weight above 0"),
            (&[u32::MAX, 1], 0, 0, "sum to 4294967296"),
            (&[1], 3, 0, "starts on state 3"),
            (&[1], 0, 3, "from state 0 to state 3"),
        ];
        for (weights, start, to, message) in cases {
            let error = Table::new(3, faces(weights), start, |_, _| Move::ending_at(to));
            assert!(error.unwrap_err().to_string().contains(message), "{message}");
        }
    }

    #[test]
    fn states_may_share_a_place() {
        let table = coin_table(&[[Move::FINISH; 2]; 3]);
        assert_eq!(table.place(2), 2);
        let table = table.with_places(vec![0, 1, 1]);
        assert_eq!([0, 1, 2, FINISHED].map(|state| table.place(state)), [0, 1, 1, FINISHED]);
    }

    #[test]
    fn finishing_ends_the_turn() {
        assert_eq!(Move::rolling_again(FINISHED), Move::FINISH);
    }

    #[test]
    fn a_closed_loop_of_extra_rolls_becomes_a_trap() {
        let again = Move::rolling_again;
        let table = coin_table(&[[again(1), Move::FINISH], [again(2); 2], [again(1), again(2)]]);
        assert!(table.has_endless_turns());
        assert_eq!(table.moves(0)[0], again(1));
        assert_eq!(table.moves(2), [Move::ending_at(1), Move::ending_at(2)]);
        assert_eq!(table.live().collect::<Vec<_>>(), [0]);

        let table = coin_table(&[[again(1); 2], [again(0), Move::FINISH], [again(2); 2]]);
        assert!(!table.has_endless_turns() && !table.has_traps());
        assert_eq!(table.moves(0), [again(1); 2]);
    }

    #[test]
    fn the_traps_are_the_states_from_which_no_search_finds_the_finish() {
        let mut random = stream("test", &[4]);
        let mut with_traps = 0;
        for states in (1..40).cycle().take(800) {
            let mut draw = || match below(&mut random, states + 1) {
                to if to == states => Move::FINISH,
                to => Move::ending_at(to as u32),
            };
            let rows: Vec<_> = (0..states).map(|_| [draw(), draw()]).collect();
            let table = coin_table(&rows);
            for &state in table.reachable() {
                let mut onward = rows.iter().zip(table.reach_from(state));
                let finishes = onward.any(|(row, seen)| seen && row.contains(&Move::FINISH));
                assert_eq!(table.is_trapped(state), !finishes);
            }
            with_traps += u32::from(table.has_traps());
        }
        assert!((80..720).contains(&with_traps), "{with_traps}");
    }
}
