//! One token's transition table: a move for each state and each face of the die. Construction
//! validates the table, and finds its reachable states and traps.

use std::ops::Range;

use crate::base::error::{Error, Result};

/// The state of a token that has finished.
pub const FINISHED: u32 = u32::MAX;

/// A step is only a hint, so its magnitude is clamped to the number of states plus this margin.
const MAX_STEP_OVERSHOOT: i64 = 256;

/// One outcome of a roll.
#[derive(Clone, Copy, Debug)]
pub struct Face {
    pub weight: u32,
    /// The amount that this face usually adds to the state. The engines use it to choose fast
    /// paths, but never rely on it for correctness.
    pub step: i32,
}

/// Where a roll leads, and whether the turn continues. Finishing always ends the turn.
///
/// The top bit is set if the turn continues. The other bits are a signed number: a state, or −1 for
/// the finish.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move(u32);

impl Move {
    pub const FINISH: Self = Self::ending_at(FINISHED);
    const AGAIN: u32 = 1 << 31;

    pub const fn ending_at(to: u32) -> Self {
        Self(to & !Self::AGAIN)
    }

    pub const fn rolling_again(to: u32) -> Self {
        if to == FINISHED { Self::FINISH } else { Self(to | Self::AGAIN) }
    }

    /// A state, or [`FINISHED`].
    pub const fn to(self) -> u32 {
        ((self.0 << 1) as i32 >> 1) as u32
    }

    pub const fn is_again(self) -> bool {
        self.0 & Self::AGAIN != 0
    }
}

/// A transition table. Every move stays within the table or finishes, every face has a positive
/// weight, and every turn ends with probability 1.
#[derive(Clone, Debug)]
pub struct Table {
    faces: Vec<Face>,
    total_weight: u32,
    start: u32,
    states: usize,
    moves: Vec<Move>,
    /// See [`Self::is_sliding`].
    sliding: Range<u32>,
    /// The states that are reachable from the start, ascending.
    reachable: Vec<u32>,
    /// The reachable states from which a token can finish.
    live: Vec<u32>,
    /// For each state, whether it is reachable but cannot finish. Empty if there are no traps.
    trapped: Vec<bool>,
    /// Each state's location on the board. Empty if no states share a location.
    locations: Vec<u32>,
    has_extra_rolls: bool,
    has_endless_turns: bool,
}

impl Table {
    /// Builds a table from `next(state, face)`.
    pub fn new(
        states: u32,
        faces: Vec<Face>,
        start: u32,
        mut next: impl FnMut(u32, usize) -> Move,
    ) -> Result<Self> {
        let mut moves: Vec<Move> = Vec::with_capacity(states as usize * faces.len());
        for state in 0..states {
            moves.extend((0..faces.len()).map(|face| next(state, face)));
        }
        Self::from_moves(faces, start, moves)
    }

    /// `moves` has a row for each state, with a move for each face. Extra rolls that would continue
    /// for ever end the turn instead, so the token is trapped as in any other closed loop.
    pub fn from_moves(mut faces: Vec<Face>, start: u32, moves: Vec<Move>) -> Result<Self> {
        let total_weight = checked_total(&faces)?;
        let states = (moves.len() / faces.len()) as u32;
        if start >= states {
            return Err(Error::infeasible(format!(
                "the game starts on state {start}, but has only {states} states"
            )));
        }
        let max_step = (i64::from(states) + MAX_STEP_OVERSHOOT).min(i32::MAX.into()) as i32;
        for face in &mut faces {
            face.step = face.step.clamp(-max_step, max_step);
        }
        // The finish wraps round to 0. Folding without an early exit lets the loop vectorise.
        let is_outside = |step: &Move| step.to().wrapping_add(1) > states;
        let (has_outside, has_extra_rolls) = moves.iter().fold((false, false), |found, step| {
            (found.0 | is_outside(step), found.1 | step.is_again())
        });
        if has_outside && let Some(at) = moves.iter().position(is_outside) {
            return Err(out_of_range_error((at / faces.len()) as u32, moves[at].to(), states));
        }
        let mut table = Self {
            sliding: match faces.len() {
                _ if has_extra_rolls => 0..0,
                // A constant lets the compiler unroll the comparison of two rows.
                6 => sliding_states(&moves, 6),
                faces => sliding_states(&moves, faces),
            },
            faces,
            total_weight,
            start,
            states: states as usize,
            moves,
            reachable: Vec::new(),
            live: Vec::new(),
            trapped: Vec::new(),
            locations: Vec::new(),
            has_extra_rolls,
            has_endless_turns: false,
        };
        let seen = table.reachable_from(start);
        table.reachable = (0..states).collect();
        if has_extra_rolls {
            table.end_endless_turns(&seen);
        }
        table.reachable.retain(|state| seen[*state as usize]);
        table.find_traps();
        Ok(table)
    }

    /// `locations` maps each state to the representative state of its square. A token that is
    /// missing a turn has a state of its own, but still shares its square with others.
    pub fn with_locations(self, locations: Vec<u32>) -> Self {
        assert!(
            locations.len() == self.states
                && locations.iter().all(|it| (*it as usize) < self.states)
        );
        Self { locations, ..self }
    }

    pub fn has_shared_locations(&self) -> bool {
        (0..).zip(&self.locations).any(|(state, location)| state != *location)
    }

    /// Tokens meet if their locations are equal.
    #[inline]
    pub fn location(&self, state: u32) -> u32 {
        *self.locations.get(state as usize).unwrap_or(&state)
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

    /// The rows of all the states, in order.
    pub fn all_moves(&self) -> &[Move] {
        &self.moves
    }

    /// Whether the state's moves are those of the state below, without the first and with a new last
    /// one. That is the usual case on a track, where a pass over the states then needs only the last.
    #[inline]
    pub fn is_sliding(&self, state: u32) -> bool {
        self.sliding.contains(&state)
    }

    pub fn sliding_states(&self) -> Range<u32> {
        self.sliding.clone()
    }

    /// Each face's move and probability.
    pub fn transitions(&self, state: u32) -> impl Iterator<Item = (Move, f64)> + '_ {
        let total = f64::from(self.total_weight);
        let probabilities = self.faces.iter().map(move |face| f64::from(face.weight) / total);
        self.moves(state).iter().copied().zip(probabilities)
    }

    pub fn reachable(&self) -> &[u32] {
        &self.reachable
    }

    /// The reachable states from which a token can finish, ascending.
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

    /// Whether the original rules let a token reach an endless loop of extra rolls.
    pub fn has_endless_turns(&self) -> bool {
        self.has_endless_turns
    }

    /// Returns the same moves, for following a token into traps as well.
    pub fn unpruned(&self) -> UnprunedTable {
        let all: Vec<u32> = (0..self.states as u32).collect();
        UnprunedTable(Self {
            reachable: all.clone(),
            live: all,
            trapped: Vec::new(),
            ..self.clone()
        })
    }

    /// For each state, whether it is reachable from `origin`.
    pub fn reachable_from(&self, origin: u32) -> Vec<bool> {
        // The extra slot stands for the finish.
        let mut seen = vec![false; self.states + 1];
        seen[origin as usize] = true;
        // Most moves go upwards, so one sweep finds nearly every state. Only states that the sweep
        // has already passed need the stack.
        let mut passed: Vec<u32> = Vec::new();
        let mut has_previous = false;
        for swept in origin..self.states as u32 {
            let is_shared = std::mem::replace(&mut has_previous, seen[swept as usize]);
            if !has_previous {
                continue;
            }
            let mut moves = self.moves(swept);
            if is_shared && self.is_sliding(swept) {
                moves = &moves[moves.len() - 1..];
            }
            loop {
                for to in moves.iter().map(|step| step.to()) {
                    if to < swept && !seen[to as usize] {
                        passed.push(to);
                    }
                    seen[self.states.min(to as usize)] = true;
                }
                let Some(state) = passed.pop() else { break };
                moves = self.moves(state);
            }
        }
        seen.pop();
        seen
    }

    fn end_endless_turns(&mut self, is_reachable: &[bool]) {
        let faces = self.faces.len();
        for state in self.states_without_exit(|step| !step.is_again()) {
            self.has_endless_turns |= is_reachable[state as usize];
            for step in &mut self.moves[state as usize * faces..][..faces] {
                *step = Move::ending_at(step.to());
            }
        }
    }

    fn find_traps(&mut self) {
        self.live = self.reachable.clone();
        let traps = self.states_without_exit(|step| step == Move::FINISH);
        if !traps.is_empty() {
            self.trapped = vec![false; self.states];
            for state in traps {
                self.trapped[state as usize] = true;
            }
            self.live.retain(|state| !self.trapped[*state as usize]);
        }
    }

    /// The reachable states from which no path has a move that satisfies `is_exit`. The predicate
    /// must hold for [`Move::FINISH`].
    fn states_without_exit(&self, is_exit: impl Fn(Move) -> bool) -> Vec<u32> {
        // Most moves go upwards, so one sweep from the top resolves nearly every state.
        let mut can_exit = vec![false; self.states];
        let mut unresolved: Vec<u32> = Vec::new();
        let leads_to_exit = |state: u32, can_exit: &[bool]| {
            self.moves(state).iter().any(|step| is_exit(*step) || can_exit[step.to() as usize])
        };
        for &state in self.reachable.iter().rev() {
            can_exit[state as usize] = leads_to_exit(state, &can_exit);
            if !can_exit[state as usize] {
                unresolved.push(state);
            }
        }
        // A search along reversed edges resolves the rest, however the states are numbered.
        let mut reverse_edges: Vec<(u32, u32)> = Vec::new();
        let mut stack: Vec<u32> = Vec::new();
        for &state in &unresolved {
            if leads_to_exit(state, &can_exit) {
                can_exit[state as usize] = true;
                stack.push(state);
            } else {
                reverse_edges.extend(self.moves(state).iter().map(|step| (step.to(), state)));
            }
        }
        reverse_edges.sort_unstable();
        while let Some(state) = stack.pop() {
            let first = reverse_edges.partition_point(|(to, _)| *to < state);
            for &(_, from) in reverse_edges[first..].iter().take_while(|(to, _)| *to == state) {
                if !can_exit[from as usize] {
                    can_exit[from as usize] = true;
                    stack.push(from);
                }
            }
        }
        unresolved.retain(|state| !can_exit[*state as usize]);
        unresolved
    }
}

/// A table in which every state counts as reachable, and none as a trap. It can be stepped, but
/// not solved: elimination would divide by zero in a trap.
pub struct UnprunedTable(Table);

impl UnprunedTable {
    pub fn for_stepping(&self) -> &Table {
        &self.0
    }
}

/// The run of [sliding](Table::is_sliding) states that includes the middle one.
#[inline(always)]
fn sliding_states(moves: &[Move], faces: usize) -> Range<u32> {
    let states = moves.len() / faces;
    let middle = (states / 2).max(1);
    let (mut first, mut end) = (middle, middle);
    while first > 1 && is_shifted_row(moves, first - 1, faces) {
        first -= 1;
    }
    while end < states && is_shifted_row(moves, end, faces) {
        end += 1;
    }
    first as u32..end as u32
}

#[inline(always)]
fn is_shifted_row(moves: &[Move], state: usize, faces: usize) -> bool {
    let (below, row) = moves[(state - 1) * faces..][..2 * faces].split_at(faces);
    (1..faces).fold(true, |all, face| all & (below[face] == row[face - 1]))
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
fn out_of_range_error(from: u32, to: u32, states: u32) -> Error {
    Error::infeasible(format!(
        "a move leads from state {from} to state {to}, but the game has only {states} states"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::{seeded_stream, uniform_below};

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
    fn states_may_share_a_position() {
        let table = coin_table(&[[Move::FINISH; 2]; 3]);
        assert_eq!(table.location(2), 2);
        let table = table.with_locations(vec![0, 1, 1]);
        assert_eq!([0, 1, 2, FINISHED].map(|state| table.location(state)), [0, 1, 1, FINISHED]);
    }

    #[test]
    fn a_search_that_skips_shared_moves_finds_what_a_plain_one_does() {
        let mut rng = seeded_stream("test", &[7]);
        for states in (8..40).cycle().take(500) {
            let mut landing = |square: u32| match uniform_below(&mut rng, 2) {
                _ if square >= states => Move::FINISH,
                0 => Move::ending_at(square),
                _ => Move::ending_at(uniform_below(&mut rng, states.into()) as u32),
            };
            let landings: Vec<Move> = (0..states + 3).map(&mut landing).collect();
            let next = |state: u32, face: usize| landings[state as usize + face + 1];
            let table = Table::new(states, faces(&[1; 3]), 0, next).unwrap();
            assert!((1..states).all(|state| table.is_sliding(state)));
            let mut found: Vec<u32> = vec![0];
            for index in 0.. {
                let Some(&state) = found.get(index) else { break };
                for to in (0..3).map(|face| next(state, face).to()) {
                    if to != FINISHED && !found.contains(&to) {
                        found.push(to);
                    }
                }
            }
            found.sort_unstable();
            assert_eq!(table.reachable(), found);
        }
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
        let mut rng = seeded_stream("test", &[4]);
        let mut with_traps = 0;
        for states in (1..40).cycle().take(800) {
            let mut draw = || match uniform_below(&mut rng, states + 1) {
                to if to == states => Move::FINISH,
                to => Move::ending_at(to as u32),
            };
            let rows: Vec<_> = (0..states).map(|_| [draw(), draw()]).collect();
            let table = coin_table(&rows);
            for &state in table.reachable() {
                let mut onward = rows.iter().zip(table.reachable_from(state));
                let finishes = onward.any(|(row, seen)| seen && row.contains(&Move::FINISH));
                assert_eq!(table.is_trapped(state), !finishes);
            }
            with_traps += u32::from(table.has_traps());
        }
        assert!((80..720).contains(&with_traps), "{with_traps}");
    }
}
