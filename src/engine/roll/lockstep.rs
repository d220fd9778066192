//! A block of games in lockstep, one lane each: the part that all kernels share.
//!
//! Now and then the games that are still going are packed to the front. That decides which game
//! gets which dice, so the rule for it lives here, and not in a kernel. For the same reason, the
//! choice between passes and single rolls depends on the job alone.

use std::cell::Cell;

use super::bumping::Bumping;
use super::coding::Coding;
use super::dice::{Dice, DiceFormat};
use super::lanes::{Lanes, PlayPass, TILE_WORDS, Tile, WORD, reuse};
use super::layout::Layout;
use super::listed;
use super::scores::Scores;
use super::stages::Stages;
use super::traps::Lookout;
use super::turns::{Supplies, TurnMemory, Turns};
use crate::base::error::Result;
use crate::base::stop::Stop;
use crate::base::stream::stream;
use crate::engine::tally::{Outcome, Tally};
use crate::model::simulation::{Seating, Simulation};
use crate::model::table::Table;

/// Packing costs about this fraction of a pass, so it waits until as much has been wasted.
const PASSES_PER_PACK: usize = 4;

/// A listed pass takes 512 bytes a state. Beyond 8 MB, the smaller table of single rolls is quicker.
const MOST_STATES_IN_PASSES: usize = 16_384;

/// The list of single rolls takes up to 16 bytes a move.
const MOST_MOVES: usize = 1 << 23;

/// Looking for hopeless games costs a lane about as much as this many rounds in registers.
const ROUNDS_PER_LOOK: u64 = 16;

/// The turns between two reports. Most blocks are over before the first.
const TURNS_PER_REPORT: u64 = 1 << 24;

/// Told the rounds that all the games have played so far, and how many games are still going.
pub type OnRounds<'a> = &'a mut dyn FnMut(u64, usize);

pub struct Lockstep<'a> {
    table: &'a Table,
    lanes: Box<dyn Lanes>,
    coding: Coding,
    /// `None` if the die has too many outcomes for a byte.
    format: Option<DiceFormat>,
    pace: Pace<'a>,
    /// `None` if the table has no traps.
    lookout: Option<Lookout>,
    /// `None` if tokens never meet.
    bumping: Option<Bumping>,
    is_in_registers: bool,
}

enum Pace<'a> {
    /// A byte of dice at a time, which is so many turns.
    Passes(Box<dyn PlayPass>, usize),
    Rolls(Turns<'a>),
}

/// A block's memory. Each thread keeps its own for the next block: the allocator would give it back
/// to the system, and getting it again takes half as long as the games.
#[derive(Default)]
struct Memory {
    tokens: Vec<u8>,
    finished: Vec<u64>,
    dice: Vec<u8>,
    faces: Vec<u8>,
    levels: TurnMemory,
}

thread_local! {
    static MEMORY: Cell<Memory> = Cell::default();
}

impl<'a> Lockstep<'a> {
    /// Whether a face fits a byte, and the table's list the memory.
    pub fn can_play(table: &Table) -> bool {
        table.faces().len() <= 256 && table.reachable().len() * table.faces().len() <= MOST_MOVES
    }

    pub fn new(table: &'a Table, seating: Seating, lanes: Box<dyn Lanes>) -> Self {
        debug_assert!(Self::can_play(table));
        let (stages, format) = (Stages::new(table), DiceFormat::of(table));
        let is_plain =
            !seating.bump && !table.has_extra_rolls() && table.states() <= MOST_STATES_IN_PASSES;
        let in_passes = format.as_ref().filter(|_| is_plain);
        let fitted = lanes.registers().and_then(|cpu| Some((cpu, Layout::fit(&stages)?)));
        let is_in_registers = fitted.is_some();
        let (mut pass, mut roll) = (None, None);
        let coding = match fitted {
            Some((cpu, layout)) => {
                match in_passes {
                    Some(format) => pass = Some(cpu.passes(&layout, format)),
                    None => roll = Some(cpu.rolls(&layout)),
                }
                layout.coding
            }
            None => Coding::counted(stages.states(), table.start()),
        };
        let bumping = seating.bump.then(|| Bumping::new(table, stages.states(), &coding));
        let pace = match in_passes {
            Some(format) => Pace::Passes(
                pass.unwrap_or_else(|| listed::passes(table, format, &coding)),
                format.per_byte,
            ),
            None => Pace::Rolls(Turns::new(lanes.as_ref(), stages, format.as_ref(), &coding, roll)),
        };
        let lookout = table.has_traps().then(|| Lookout::new(table, &coding));
        Self { table, lanes, coding, format, pace, lookout, bumping, is_in_registers }
    }

    pub fn kernel_name(&self) -> &'static str {
        self.lanes.name()
    }

    pub fn is_in_registers(&self) -> bool {
        self.is_in_registers
    }

    /// The turns that one byte of dice plays at once. `None` if rolls are played singly.
    pub fn turns_in_pass(&self) -> Option<usize> {
        match self.pace {
            Pace::Passes(_, turns) => Some(turns),
            Pace::Rolls(_) => None,
        }
    }

    pub fn play(
        &self,
        simulation: &Simulation,
        block: u64,
        games: usize,
        outcomes: Option<&mut [Outcome]>,
        on_rounds: OnRounds<'_>,
        stop: &Stop,
    ) -> Result<Tally> {
        let (lanes, coding, seating) = (self.lanes.as_ref(), &self.coding, simulation.seating);
        let (turns, key) = (self.turns_in_pass().unwrap_or(1), simulation.key.0);
        let mut memory = MEMORY.take();
        let mut seats = self.seats_on_start(&mut memory.tokens, seating.players, games);
        let finished = &mut memory.finished;
        finished.resize(finished.len().max(seating.players * turns * games.div_ceil(WORD)), 0);
        let last_byte = self.format.as_ref().map_or(u8::MAX, DiceFormat::last_byte);
        let buffer = reuse(&mut memory.dice, Dice::buffer_bytes(games));
        let mut supplies = Supplies {
            lanes,
            coding,
            dice: &mut Dice::new([key[0], key[1], block], last_byte, buffer),
            random: &mut stream("single", &[key[0], key[1], block]),
            faces: &mut memory.faces,
            stop,
        };
        let mut scores = Scores::new(lanes, seating, games, outcomes);
        let mut tile = Tile([[[0; WORD]; TILE_WORDS]; 3]);
        let (mut width, mut wasted, mut round, mut next_look) = (games, 0, 0, ROUNDS_PER_LOOK);
        let (mut played, mut next_report) = (0, TURNS_PER_REPORT);
        while scores.going() > 0 && round < simulation.max_rounds {
            stop.check()?;
            let words = width.div_ceil(WORD);
            let rows = finished.chunks_exact_mut(turns * words).take(seating.players);
            for (seat, finished) in rows.enumerate() {
                match &self.pace {
                    Pace::Passes(pass, _) => {
                        let dice = supplies.dice.take(width, lanes);
                        pass.play(seats[seat], dice, finished, &mut tile);
                    }
                    Pace::Rolls(rolls) => {
                        rolls.play(seats[seat], width, &mut memory.levels, &mut supplies)?;
                        lanes.mark(seats[seat], coding.ends.finished, finished);
                    }
                }
                if let Some(bumping) = &self.bumping {
                    bumping.bump(self.table, lanes, coding, &mut seats, seat, words);
                }
            }
            for turn in 0..(simulation.max_rounds - round).min(turns as u64) as usize {
                round += 1;
                scores.count(round, |seat| &finished[(seat * turns + turn) * words..][..words]);
            }
            if let Some(lookout) = &self.lookout
                && round >= next_look
            {
                let over = scores.over();
                scores.give_up(&lookout.hopeless(self.table, seating.bump, coding, &seats, over));
                next_look = round + ROUNDS_PER_LOOK.max(round / 2);
            }
            played += (scores.going() * turns) as u64;
            if played * seating.players as u64 >= next_report {
                on_rounds(played, scores.going());
                next_report += TURNS_PER_REPORT;
            }
            wasted += width - scores.going();
            if wasted * PASSES_PER_PACK >= width {
                scores.pack(&mut seats, coding.ends);
                (width, wasted) = (scores.going(), 0);
            }
        }
        MEMORY.set(memory);
        Ok(scores.into_tally())
    }

    fn seats_on_start<'m>(
        &self,
        memory: &'m mut Vec<u8>,
        players: usize,
        games: usize,
    ) -> Vec<&'m mut [u8]> {
        let (ends, plane_bytes) = (self.coding.ends, games.next_multiple_of(WORD));
        let tokens = reuse(memory, players * ends.planes * plane_bytes);
        for (index, plane) in tokens.chunks_exact_mut(plane_bytes).enumerate() {
            plane.fill(ends.start[index % ends.planes]);
        }
        tokens.chunks_exact_mut(ends.planes * plane_bytes).collect()
    }
}
