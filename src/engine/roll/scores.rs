//! Lengths and winners, counted from a bit for each token and turn: has it finished?

use super::coding::EndCodes;
use super::lanes::{Lanes, WORD, for_each_lane};
use crate::engine::tally::{Outcome, Tally};
use crate::model::simulation::{Seating, Until};

pub struct Scores<'a> {
    lanes: &'a dyn Lanes,
    tally: Tally,
    going: usize,
    /// A bit for each game that has a winner. The spare lanes of the last word count as won.
    won: Vec<u64>,
    /// When play goes on to the last: a bit for each game that has ended.
    ended: Option<Vec<u64>>,
    scratch: Vec<u64>,
    each: Option<EachGame<'a>>,
}

/// For `--each`.
struct EachGame<'a> {
    outcomes: &'a mut [Outcome],
    /// The game that each lane holds.
    games: Vec<usize>,
}

impl EachGame<'_> {
    fn note(&mut self, bits: &[u64], known: &[u64], note: impl Fn(&mut Outcome)) {
        let new = bits.iter().zip(known).map(|(bits, known)| bits & !known);
        for_each_lane(new, |lane| note(&mut self.outcomes[self.games[lane]]));
    }
}

impl<'a> Scores<'a> {
    pub fn new(
        lanes: &'a dyn Lanes,
        seating: Seating,
        games: usize,
        outcomes: Option<&'a mut [Outcome]>,
    ) -> Self {
        let goes_on = seating.until == Until::All && seating.players > 1;
        let mut scores = Self {
            lanes,
            tally: Tally::new(seating.players),
            going: games,
            won: Vec::new(),
            ended: goes_on.then(Vec::new),
            scratch: Vec::new(),
            each: outcomes.map(|outcomes| EachGame { outcomes, games: (0..games).collect() }),
        };
        scores.clear_bits();
        scores
    }

    pub fn going(&self) -> usize {
        self.going
    }

    /// A bit for each lane whose game is not going.
    pub fn over(&self) -> &[u64] {
        self.ended.as_ref().unwrap_or(&self.won)
    }

    pub fn into_tally(mut self) -> Tally {
        self.tally.unfinished += self.going as u64;
        self.tally
    }

    fn clear_bits(&mut self) {
        self.won.clear();
        self.won.resize(self.going / WORD, 0);
        if !self.going.is_multiple_of(WORD) {
            self.won.push(u64::MAX << (self.going % WORD));
        }
        if let Some(ended) = &mut self.ended {
            ended.clone_from(&self.won);
        }
    }

    /// `finished` gives a seat's bits after this round.
    pub fn count<'b>(&mut self, round: u64, finished: impl Fn(usize) -> &'b [u64]) {
        let mut ending: u64 = 0;
        for (seat, wins) in self.tally.wins.iter_mut().enumerate() {
            if let Some(each) = &mut self.each {
                let rounds = self.ended.is_none().then_some(round);
                let won = Outcome { rounds, winner: Some(seat as u8) };
                each.note(finished(seat), &self.won, |outcome| *outcome = won);
            }
            let won = self.lanes.claim(finished(seat), &mut self.won);
            *wins += won;
            ending += won;
        }
        if let Some(ended) = &mut self.ended {
            let all_home = &mut self.scratch;
            finished(0).clone_into(all_home);
            for seat in 1..self.tally.wins.len() {
                for (all, bits) in all_home.iter_mut().zip(finished(seat)) {
                    *all &= bits;
                }
            }
            if let Some(each) = &mut self.each {
                each.note(all_home, ended, |outcome| outcome.rounds = Some(round));
            }
            ending = self.lanes.claim(all_home, ended);
        }
        self.tally.record(round, ending);
        self.going -= ending as usize;
    }

    /// Counts these games as unfinished. Nothing more may come of them.
    pub fn give_up(&mut self, games: &[u64]) {
        let count = self.lanes.claim(games, self.ended.as_mut().unwrap_or(&mut self.won));
        self.tally.unfinished += count;
        self.going -= count as usize;
    }

    /// Moves the games that are going to the front.
    pub fn pack(&mut self, seats: &mut [&mut [u8]], ends: EndCodes) {
        let dropped = self.ended.as_ref().unwrap_or(&self.won);
        for tokens in seats.iter_mut() {
            for plane in tokens.chunks_exact_mut(tokens.len() / ends.planes) {
                self.lanes.pack(plane, dropped);
            }
        }
        if let Some(EachGame { games, .. }) = &mut self.each {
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
                self.lanes.mark(tokens, ends.finished, &mut self.scratch);
                self.lanes.claim(&self.scratch, &mut self.won);
            }
        }
    }
}
