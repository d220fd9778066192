//! The joint process of all seats' tokens, used for bumping and for exact fractions.

use super::chain::{Chain, ChainShape, Exit, START};
use super::explore::{Branch, BranchVisitor, ExploreError, Process, Successor};
use super::graph::Target;
use super::scalar::Scalar;
use super::simulation::{Seating, Until};
use super::table::{FINISHED, Move, Table};

/// A state's bytes are the current seat, the winner (from 1, or 0 for none), then each token.
const HEADER_BYTES: usize = 2;

pub struct JointProcess {
    seating: Seating,
    start: u32,
    /// One token's moves from each of its states.
    moves: Vec<Vec<(Scalar, Move)>>,
    /// Each state's location on the board, used only with `bump`.
    locations: Vec<u32>,
    tokens: Vec<u32>,
    next: Vec<u8>,
}

impl JointProcess {
    pub fn from_table(table: &Table, seating: Seating) -> Self {
        let mut moves: Vec<Vec<(Scalar, Move)>> = vec![Vec::new(); table.states()];
        let total = i128::from(table.total_weight());
        let probabilities: Vec<Scalar> =
            table.faces().iter().map(|face| Scalar::ratio(face.weight.into(), total)).collect();
        for &state in table.reachable() {
            moves[state as usize] =
                probabilities.iter().cloned().zip(table.moves(state).iter().copied()).collect();
        }
        let locations: Vec<u32> =
            (0..table.states() as u32).map(|state| table.location(state)).collect();
        Self {
            seating,
            start: table.start(),
            moves,
            locations,
            tokens: Vec::new(),
            next: Vec::new(),
        }
    }

    /// `chain` must describe one token, and the players must not bump each other.
    pub fn from_chain(chain: &Chain, seating: Seating) -> Self {
        debug_assert!(chain.shape.seats == 1 && !seating.bump);
        let mut moves: Vec<Vec<(Scalar, Move)>> = vec![Vec::new(); chain.states()];
        for (state, row) in moves.iter_mut().enumerate() {
            for &edge in chain.edges(state as u32) {
                let step = match edge.target() {
                    Target::SameRound(to) => Move::rolling_again(to),
                    Target::NextRound(to) => Move::ending_at(to),
                    Target::Exit(_) => Move::FINISH,
                };
                row.push((chain.effect(edge).exact_probability.clone(), step));
            }
        }
        Self {
            seating,
            start: START,
            moves,
            locations: Vec::new(),
            tokens: Vec::new(),
            next: Vec::new(),
        }
    }
}

fn set_token(state: &mut [u8], seat: usize, token: u32) {
    state[HEADER_BYTES + 4 * seat..][..4].copy_from_slice(&token.to_le_bytes());
}

impl Process for JointProcess {
    fn shape(&self) -> ChainShape {
        ChainShape { seats: self.seating.players, named_ends: 0, counters: 0 }
    }

    fn start(&mut self) -> Vec<u8> {
        [vec![0; HEADER_BYTES], self.start.to_le_bytes().repeat(self.seating.players)].concat()
    }

    fn for_each_branch(
        &mut self,
        state: &[u8],
        visit: &mut BranchVisitor<'_>,
    ) -> Result<(), ExploreError> {
        let Self {
            seating: Seating { players, until, bump },
            start,
            moves,
            locations,
            tokens,
            next,
        } = self;
        debug_assert!(!*bump || *until == Until::First);
        let current_seat = usize::from(state[0]);
        tokens.clear();
        tokens.extend(
            state[HEADER_BYTES..].as_chunks().0.iter().map(|bytes| u32::from_le_bytes(*bytes)),
        );
        let others = (1..*players).map(|ahead| (current_seat + ahead) % *players);
        let next_mover = others.clone().find(|seat| tokens[*seat] != FINISHED);
        for (probability, step) in &moves[tokens[current_seat] as usize] {
            next.clear();
            next.extend_from_slice(state);
            set_token(next, current_seat, step.to());
            if step.to() == FINISHED && next[1] == 0 {
                next[1] = current_seat as u8 + 1;
            }
            let successor = if step.is_again() {
                Successor::SameRound(next)
            } else if step.to() == FINISHED && (*until == Until::First || next_mover.is_none()) {
                Successor::Exit(Exit {
                    current_seat: current_seat as u8,
                    winner: Some(next[1] - 1),
                    name: None,
                    score: None,
                })
            } else {
                let location = |token: u32| locations[token as usize];
                if *bump && location(step.to()) != location(*start) {
                    for other in others
                        .clone()
                        .filter(|other| location(tokens[*other]) == location(step.to()))
                    {
                        set_token(next, other, *start);
                    }
                }
                next[0] = next_mover.unwrap_or(current_seat) as u8;
                if next[0] > state[0] {
                    Successor::SameRound(next)
                } else {
                    Successor::NextRound(next)
                }
            };
            visit(Branch { probability, increments: &[], successor, steps: *players as u64 })?;
        }
        Ok(())
    }
}
