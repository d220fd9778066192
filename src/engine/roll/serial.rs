//! Plays one game at a time, for watching a game and for tables too large to play in lockstep.

use super::dice::DieSampler;
use super::traps::is_stuck;
use crate::base::error::Result;
use crate::base::random::RandomStream;
use crate::model::simulation::Outcome;
use crate::model::simulation::{Seating, Simulation, Until};
use crate::model::table::{FINISHED, Table};

const MAX_PLAYERS: usize = crate::model::params::MAX_PLAYERS as usize;

/// An event that is reported to the observer of a game.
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
    sampler: DieSampler,
}

impl<'a> Serial<'a> {
    pub fn new(table: &'a Table, simulation: &Simulation) -> Self {
        let Simulation { seating, max_rounds, .. } = *simulation;
        Self { table, seating, max_rounds, sampler: DieSampler::new(table) }
    }

    pub fn play(
        &self,
        rng: &mut RandomStream,
        mut observe: impl FnMut(Event) -> Result<()>,
    ) -> Result<Outcome> {
        let Seating { players, until, bump } = self.seating;
        let start = self.table.start();
        let tokens = &mut [start; MAX_PLAYERS][..players];
        let (mut winner, mut playing): (Option<u8>, usize) = (None, players);
        for round in 1..=self.max_rounds {
            // With `bump` the check is slow, so it runs at exponentially spaced rounds.
            let should_check_traps = self.table.has_traps() && (!bump || round.is_power_of_two());
            if should_check_traps && is_stuck(self.table, bump, tokens) {
                break;
            }
            for seat in 0..players {
                let mut state = tokens[seat];
                if state == FINISHED {
                    continue;
                }
                loop {
                    let face = self.sampler.sample(rng);
                    observe(Event::Roll { state, face })?;
                    let step = self.table.moves(state)[face];
                    state = step.to();
                    if !step.is_again() {
                        break;
                    }
                }
                let location = self.table.location(state);
                if bump && location != self.table.location(start) && state != FINISHED {
                    for other in (0..players).filter(|other| *other != seat) {
                        if self.table.location(tokens[other]) == location {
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
                        return Ok(Outcome { rounds: Some(round), winner, ..Outcome::default() });
                    }
                }
            }
        }
        Ok(Outcome { winner, ..Outcome::default() })
    }
}
