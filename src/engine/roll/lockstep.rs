//! A block of games in lockstep, one lane each: the part that all kernels share.
//!
//! A pass gives every token of one seat one byte of dice, and yields a bit for each token and turn:
//! has it finished? Lengths and winners are counted from those bits. Now and then the games that
//! are still going are packed to the front. That decides which game gets which dice, so the rule
//! for it lives here, and not in a kernel.

use std::cell::Cell;

use super::dice::{Dice, Generators};
use crate::base::error::Result;
use crate::base::stop::Stop;
use crate::engine::tally::{Outcome, Tally};
use crate::model::simulation::{Simulation, Until};

/// Lanes to a word of bits.
pub const WORD: usize = 64;

/// Packing costs about this fraction of a pass, so it waits until as much has been wasted.
const PASSES_PER_PACK: usize = 4;

pub const TILE_WORDS: usize = 16;

/// A kernel's working space: a byte for each turn of a pass, for a stretch of lanes.
#[repr(align(64))]
pub struct Tile(pub [[[u8; WORD]; TILE_WORDS]; 3]);

/// What a kernel does. `tokens` holds one seat's tokens, in a form of the kernel's own, with
/// [`Lanes::token_bytes`] bytes for each lane of the block.
pub trait Lanes: Send + Sync {
    fn name(&self) -> &'static str;

    fn token_bytes(&self) -> usize;

    fn put_on_start(&self, tokens: &mut [u8]);

    /// Writes at least `wanted` bytes of the dice stream, in whole rounds of the generators, and
    /// returns how many. `out` has room for two words more.
    fn fill(&self, generators: &mut Generators, out: &mut [u8], wanted: usize) -> usize;

    /// Plays a byte of dice for each of the first `dice.len()` tokens. `finished` gets a row of
    /// words for each turn.
    fn advance(&self, tokens: &mut [u8], dice: &[u8], finished: &mut [u64], tile: &mut Tile);

    /// Sets the bit of each token that has finished.
    fn mark_finished(&self, tokens: &[u8], marks: &mut [u64]);

    /// Moves the tokens whose bit is clear to the front, in order.
    fn pack(&self, tokens: &mut [u8], dropped: &[u64]);

    /// Calls [`claim`], with the CPU's own instruction for counting bits.
    fn claim(&self, bits: &[u64], claimed: &mut [u64]) -> u64;
}

/// Adds `bits` to `claimed`, and counts those that are new.
#[inline(always)]
pub fn claim(bits: &[u64], claimed: &mut [u64]) -> u64 {
    let mut count: u64 = 0;
    for (bits, claimed) in bits.iter().zip(claimed) {
        count += u64::from((bits & !*claimed).count_ones());
        *claimed |= bits;
    }
    count
}

/// A block's memory. Each thread keeps its own for the next block: the allocator would give it back
/// to the system, and getting it again takes half as long as the games.
#[derive(Default)]
struct Memory {
    tokens: Vec<u8>,
    finished: Vec<u64>,
    dice: Vec<u8>,
}

thread_local! {
    static MEMORY: Cell<Memory> = Cell::default();
}

/// The start of `memory`, with whatever an earlier block left there.
fn reuse<T: Copy + Default>(memory: &mut Vec<T>, length: usize) -> &mut [T] {
    memory.resize(length.max(memory.len()), T::default());
    &mut memory[..length]
}

pub fn play(
    lanes: &dyn Lanes,
    turns_per_pass: usize,
    dice_key: [u64; 3],
    simulation: &Simulation,
    games: usize,
    outcomes: Option<&mut [Outcome]>,
    stop: &Stop,
) -> Result<Tally> {
    let players = simulation.seating.players;
    let seat_bytes = games.next_multiple_of(WORD) * lanes.token_bytes();
    let mut memory = MEMORY.take();
    let tokens = reuse(&mut memory.tokens, players * seat_bytes + WORD);
    let aligned = tokens.as_ptr().align_offset(WORD).min(WORD);
    let mut seats: Vec<&mut [u8]> =
        tokens[aligned..].chunks_exact_mut(seat_bytes).take(players).collect();
    seats.iter_mut().for_each(|tokens| lanes.put_on_start(tokens));

    let mut scores = Scores::new(lanes, simulation, games, outcomes);
    let mut dice = Dice::new(dice_key, reuse(&mut memory.dice, Dice::buffer_bytes(games)));
    let finished = reuse(&mut memory.finished, players * turns_per_pass * games.div_ceil(WORD));
    let mut tile = Tile([[[0; WORD]; TILE_WORDS]; 3]);
    let (mut width, mut wasted, mut round) = (games, 0, 0);
    while scores.going > 0 && round < simulation.max_rounds {
        stop.check()?;
        let words = width.div_ceil(WORD);
        for (tokens, finished) in
            seats.iter_mut().zip(finished.chunks_exact_mut(turns_per_pass * words))
        {
            lanes.advance(tokens, dice.take(width, lanes), finished, &mut tile);
        }
        for turn in 0..turns_per_pass.min((simulation.max_rounds - round) as usize) {
            round += 1;
            scores
                .count(round, |seat| &finished[(seat * turns_per_pass + turn) * words..][..words]);
        }
        wasted += width - scores.going;
        if wasted * PASSES_PER_PACK >= width {
            scores.pack(&mut seats);
            (width, wasted) = (scores.going, 0);
        }
    }
    MEMORY.set(memory);
    Ok(Tally { unfinished: scores.going as u64, ..scores.tally })
}

struct Scores<'a> {
    lanes: &'a dyn Lanes,
    tally: Tally,
    going: usize,
    /// A bit for each game that has a winner. The spare lanes of the last word count as won.
    won: Vec<u64>,
    /// When play goes on to the last: a bit for each game that has ended.
    ended: Option<Vec<u64>>,
    all_home: Vec<u64>,
    /// For `--each`: the outcomes, and the game that each lane holds.
    each: Option<(&'a mut [Outcome], Vec<usize>)>,
}

impl<'a> Scores<'a> {
    fn new(
        lanes: &'a dyn Lanes,
        simulation: &Simulation,
        games: usize,
        outcomes: Option<&'a mut [Outcome]>,
    ) -> Self {
        let goes_on = simulation.seating.until == Until::All && simulation.seating.players > 1;
        let mut scores = Self {
            lanes,
            tally: Tally::new(simulation.seating.players),
            going: games,
            won: Vec::new(),
            ended: goes_on.then(Vec::new),
            all_home: Vec::new(),
            each: outcomes.map(|outcomes| (outcomes, (0..games).collect())),
        };
        scores.clear_bits();
        scores
    }

    fn clear_bits(&mut self) {
        self.won.clear();
        self.won.resize(self.going / WORD, 0);
        self.won
            .extend((!self.going.is_multiple_of(WORD)).then(|| u64::MAX << (self.going % WORD)));
        self.ended.iter_mut().for_each(|ended| ended.clone_from(&self.won));
    }

    fn count<'b>(&mut self, round: u64, finished: impl Fn(usize) -> &'b [u64]) {
        let mut ending: u64 = 0;
        for (seat, wins) in self.tally.wins.iter_mut().enumerate() {
            let rounds = self.ended.is_none().then_some(round);
            note_each(&mut self.each, finished(seat), &self.won, |outcome| {
                *outcome = Outcome { rounds, winner: Some(seat as u8) };
            });
            let won = self.lanes.claim(finished(seat), &mut self.won);
            *wins += won;
            ending += won;
        }
        if let Some(ended) = &mut self.ended {
            finished(0).clone_into(&mut self.all_home);
            for seat in 1..self.tally.wins.len() {
                self.all_home.iter_mut().zip(finished(seat)).for_each(|(all, bits)| *all &= bits);
            }
            note_each(&mut self.each, &self.all_home, ended, |outcome| {
                outcome.rounds = Some(round)
            });
            ending = self.lanes.claim(&self.all_home, ended);
        }
        self.tally.record(round, ending);
        self.going -= ending as usize;
    }

    fn pack(&mut self, seats: &mut [&mut [u8]]) {
        let dropped = self.ended.as_ref().unwrap_or(&self.won);
        seats.iter_mut().for_each(|tokens| self.lanes.pack(tokens, dropped));
        if let Some((_, games)) = &mut self.each {
            let mut lanes = 0..;
            games.retain(|_| {
                lanes
                    .next()
                    .is_some_and(|lane: usize| dropped[lane / WORD] >> (lane % WORD) & 1 == 0)
            });
        }
        self.clear_bits();
        if self.ended.is_some() {
            seats.iter().for_each(|tokens| self.lanes.mark_finished(tokens, &mut self.won));
        }
    }
}

fn note_each(
    each: &mut Option<(&mut [Outcome], Vec<usize>)>,
    bits: &[u64],
    known: &[u64],
    note: impl Fn(&mut Outcome),
) {
    let Some((outcomes, games)) = each else { return };
    for (word, (bits, known)) in bits.iter().zip(known).enumerate() {
        let mut new = bits & !known;
        while new != 0 {
            note(&mut outcomes[games[word * WORD + new.trailing_zeros() as usize]]);
            new &= new - 1;
        }
    }
}
