//! One game at a time, for the rules that do not run in lockstep: extra rolls, bumping, traps, and
//! dice of more than 256 outcomes.

use crate::base::error::Result;
use crate::base::stream::{Stream, below};
use crate::engine::tally::Outcome;
use crate::model::simulation::{Seating, Simulation, Until};
use crate::model::table::{FINISHED, Table};

const MAX_PLAYERS: usize = 64;

/// A die of up to this many outcomes gets a table of faces; a larger one is searched.
const MAX_LISTED_OUTCOMES: u32 = 4096;

/// What happens in a game, in order.
#[derive(Clone, Copy, Debug)]
pub enum Event {
    Roll { state: u32, face: usize },
    Bump { seat: usize },
    TurnEnd { round: u64, seat: usize, state: u32 },
}

pub struct Serial<'a> {
    table: &'a Table,
    seating: Seating,
    max_rounds: u64,
    has_traps: bool,
    /// The running total of the faces' weights.
    bounds: Vec<u64>,
    faces: Vec<u32>,
}

impl<'a> Serial<'a> {
    pub fn new(table: &'a Table, simulation: &Simulation) -> Self {
        let add_weight = |total: &mut u64, weight: u32| {
            *total += u64::from(weight);
            Some(*total)
        };
        let bounds: Vec<u64> =
            table.faces().iter().map(|face| face.weight).scan(0, add_weight).collect();
        let listed = u64::from(table.total_weight().min(MAX_LISTED_OUTCOMES));
        let faces = (0..listed)
            .map(|outcome| bounds.partition_point(|bound| *bound <= outcome) as u32)
            .collect();
        Self {
            table,
            seating: simulation.seating,
            max_rounds: simulation.max_rounds,
            has_traps: table.has_traps(),
            bounds,
            faces,
        }
    }

    #[inline]
    fn throw(&self, random: &mut Stream) -> usize {
        let outcome = below(random, self.bounds[self.bounds.len() - 1]);
        match self.faces.get(outcome as usize) {
            Some(face) => *face as usize,
            None => self.bounds.partition_point(|bound| *bound <= outcome),
        }
    }

    pub fn play(
        &self,
        random: &mut Stream,
        mut observe: impl FnMut(Event) -> Result<()>,
    ) -> Result<Outcome> {
        let Seating { players, until, bump } = self.seating;
        let start = self.table.start();
        let tokens = &mut [start; MAX_PLAYERS][..players];
        let (mut winner, mut playing): (Option<u8>, usize) = (None, players);
        for round in 1..=self.max_rounds {
            if self.has_traps && self.is_hopeless(tokens, round) {
                break;
            }
            for seat in 0..players {
                let mut state = tokens[seat];
                if state == FINISHED {
                    continue;
                }
                loop {
                    let face = self.throw(random);
                    observe(Event::Roll { state, face })?;
                    let step = self.table.moves(state)[face];
                    state = step.to();
                    if !step.is_again() {
                        break;
                    }
                }
                let place = self.table.place(state);
                if bump && place != self.table.place(start) && state != FINISHED {
                    for other in (0..players).filter(|other| *other != seat) {
                        if self.table.place(tokens[other]) == place {
                            tokens[other] = start;
                            observe(Event::Bump { seat: other })?;
                        }
                    }
                }
                tokens[seat] = state;
                observe(Event::TurnEnd { round, seat, state })?;
                if state == FINISHED {
                    winner.get_or_insert(seat as u8);
                    playing -= 1;
                    if until == Until::First || playing == 0 {
                        return Ok(Outcome { rounds: Some(round), winner });
                    }
                }
            }
        }
        Ok(Outcome { rounds: None, winner })
    }

    /// Whether nothing more can come of the game: neither an end nor a first finisher.
    fn is_hopeless(&self, tokens: &[u32], round: u64) -> bool {
        let trapped = tokens.iter().filter(|token| self.table.is_trapped(**token)).count();
        let finished = tokens.iter().filter(|token| **token == FINISHED).count();
        if !self.seating.bump || self.table.is_trapped(self.table.start()) {
            return trapped == tokens.len() || (trapped > 0 && finished > 0);
        }
        // A trapped token is freed when another bumps it. Searching for that is slow, hence rare.
        trapped + finished == tokens.len() && round.is_power_of_two() && !self.can_meet(tokens)
    }

    fn can_meet(&self, tokens: &[u32]) -> bool {
        let mut claimed = vec![false; self.table.states()];
        for &token in tokens.iter().filter(|token| **token != FINISHED) {
            let mut places: Vec<usize> = Vec::new();
            for (state, reaches) in (0..).zip(self.table.reach_from(token)) {
                if reaches {
                    places.push(self.table.place(state) as usize);
                }
            }
            if places.iter().any(|place| claimed[*place]) {
                return true;
            }
            for place in places {
                claimed[place] = true;
            }
        }
        false
    }
}
