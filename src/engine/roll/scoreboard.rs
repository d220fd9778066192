//! Counts a block's lengths and winners, from bit masks of the tokens that have finished.

use super::encoding::BoundaryCodes;
use super::lanes::{LaneOps, WORD, for_each_lane};
use crate::engine::tally::Tally;
use crate::model::simulation::Outcome;
use crate::model::simulation::{Seating, Until};

pub struct Scoreboard<'a> {
    lanes: &'a dyn LaneOps,
    tally: Tally,
    active: usize,
    /// A bit for each game that has a winner. The spare lanes of the last word count as won.
    won: Vec<u64>,
    /// With `until = "all"`, a bit for each game that has ended.
    ended: Option<Vec<u64>>,
    scratch: Vec<u64>,
    outcome_log: Option<OutcomeLog<'a>>,
}

/// The outcome of every game, for `--each`.
struct OutcomeLog<'a> {
    outcomes: &'a mut [Outcome],
    /// The game that each lane holds.
    games: Vec<usize>,
}

impl OutcomeLog<'_> {
    fn update(&mut self, bits: &[u64], seen: &[u64], update: impl Fn(&mut Outcome)) {
        let new = bits.iter().zip(seen).map(|(bits, seen)| bits & !seen);
        for_each_lane(new, |lane| update(&mut self.outcomes[self.games[lane]]));
    }
}

impl<'a> Scoreboard<'a> {
    pub fn new(
        lanes: &'a dyn LaneOps,
        seating: Seating,
        games: usize,
        outcomes: Option<&'a mut [Outcome]>,
    ) -> Self {
        let plays_to_last = seating.until == Until::All && seating.players > 1;
        let mut scores = Self {
            lanes,
            tally: Tally::new(seating.players),
            active: games,
            won: Vec::new(),
            ended: plays_to_last.then(Vec::new),
            scratch: Vec::new(),
            outcome_log: outcomes
                .map(|outcomes| OutcomeLog { outcomes, games: (0..games).collect() }),
        };
        scores.clear_bits();
        scores
    }

    pub fn active(&self) -> usize {
        self.active
    }

    /// A bit for each lane that has no running game.
    pub fn done(&self) -> &[u64] {
        self.ended.as_ref().unwrap_or(&self.won)
    }

    pub fn into_tally(mut self) -> Tally {
        self.tally.unfinished += self.active as u64;
        self.tally
    }

    fn clear_bits(&mut self) {
        self.won.clear();
        self.won.resize(self.active / WORD, 0);
        if !self.active.is_multiple_of(WORD) {
            self.won.push(u64::MAX << (self.active % WORD));
        }
        if let Some(ended) = &mut self.ended {
            ended.clone_from(&self.won);
        }
    }

    /// `finished(seat)` is the mask of that seat's tokens that have finished by this round.
    pub fn record_round<'b>(&mut self, round: u64, finished: impl Fn(usize) -> &'b [u64]) {
        let mut ending: u64 = 0;
        for (seat, wins) in self.tally.wins.iter_mut().enumerate() {
            if let Some(outcome_log) = &mut self.outcome_log {
                let rounds = self.ended.is_none().then_some(round);
                let won = Outcome { rounds, winner: Some(seat as u8), ..Outcome::default() };
                outcome_log.update(finished(seat), &self.won, |outcome| *outcome = won);
            }
            let won = self.lanes.union_count_new(finished(seat), &mut self.won);
            *wins += won;
            ending += won;
        }
        if let Some(ended) = &mut self.ended {
            let all_finished = &mut self.scratch;
            finished(0).clone_into(all_finished);
            for seat in 1..self.tally.wins.len() {
                for (all, bits) in all_finished.iter_mut().zip(finished(seat)) {
                    *all &= bits;
                }
            }
            if let Some(outcome_log) = &mut self.outcome_log {
                outcome_log.update(all_finished, ended, |outcome| outcome.rounds = Some(round));
            }
            ending = self.lanes.union_count_new(all_finished, ended);
        }
        self.tally.record(round, ending);
        self.active -= ending as usize;
    }

    /// Counts the masked games as unfinished. They must be unable to end or to gain a winner.
    pub fn mark_unfinished(&mut self, games: &[u64]) {
        let count = self.lanes.union_count_new(games, self.ended.as_mut().unwrap_or(&mut self.won));
        self.tally.unfinished += count;
        self.active -= count as usize;
    }

    /// Moves the running games to the front of every plane.
    pub fn pack(&mut self, seats: &mut [&mut [u8]], ends: BoundaryCodes) {
        let dropped = self.ended.as_ref().unwrap_or(&self.won);
        for tokens in seats.iter_mut() {
            for plane in tokens.chunks_exact_mut(tokens.len() / ends.planes) {
                self.lanes.pack(plane, dropped);
            }
        }
        if let Some(OutcomeLog { games, .. }) = &mut self.outcome_log {
            let mut kept = 0;
            for_each_lane(dropped.iter().map(|bits| !bits), |lane| {
                games[kept] = games[lane];
                kept += 1;
            });
        }
        self.clear_bits();
        if self.ended.is_some() {
            self.scratch.resize(self.won.len(), 0);
            for tokens in seats {
                self.lanes.mark_at_least(tokens, ends.finished, &mut self.scratch);
                self.lanes.union_count_new(&self.scratch, &mut self.won);
            }
        }
    }
}
