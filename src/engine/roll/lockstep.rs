//! The main loop that all kernels share: it plays a block of games in lockstep, one lane each.
//!
//! Running games are periodically packed to the front. Packing, and the choice between passes and
//! single rolls, determine which game gets which dice, so neither may depend on the kernel.

use std::cell::Cell;

use rand::SeedableRng;

use super::bumping::Bumping;
use super::dice::{DiceFormat, DiceStream};
use super::encoding::StateEncoding;
use super::lanes::{LaneOps, PassKernel, TILE_WORDS, Tile, WORD, aligned_scratch};
use super::large_dice::FaceStream;
use super::layout::Layout;
use super::memory_table;
use super::scoreboard::Scoreboard;
use super::stages::Stages;
use super::traps::TrapDetector;
use super::turns::{TurnBuffers, TurnContext, TurnPlayer};
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::base::random::{RandomStream, derive_seed};
use crate::engine::tally::Tally;
use crate::model::simulation::Outcome;
use crate::model::simulation::{Seating, Simulation};
use crate::model::table::Table;

/// Packing costs about 1/4 of a pass, so it waits until idle lanes have wasted that much.
const PASSES_PER_PACK: usize = 4;

/// An in-memory pass table takes 512 bytes per state. Beyond 8 MB, single rolls are faster.
const MAX_STATES_IN_PASSES: usize = 16_384;

/// An in-memory table of single rolls takes up to 16 bytes per move.
const MAX_MOVES: usize = 1 << 23;

/// A trap check costs about as much per lane as this many rounds in registers.
const ROUNDS_PER_TRAP_CHECK: u64 = 16;

/// The turns between progress reports. Most blocks finish before the first.
const TURNS_PER_REPORT: u64 = 1 << 24;

/// A progress callback, which receives the total rounds played and the number of running games.
pub type OnRounds<'a> = &'a mut dyn FnMut(u64, usize);

pub struct Lockstep<'a> {
    table: &'a Table,
    lanes: Box<dyn LaneOps>,
    encoding: StateEncoding,
    /// `None` if the die has too many outcomes for a byte.
    format: Option<DiceFormat>,
    mode: StepMode<'a>,
    /// `None` if the table has no traps.
    trap_detector: Option<TrapDetector>,
    /// `None` if tokens never meet.
    bumping: Option<Bumping>,
    is_in_registers: bool,
}

enum StepMode<'a> {
    /// Plays a byte of dice at a time. The number is the turns per byte.
    Passes(Box<dyn PassKernel>, usize),
    Rolls(TurnPlayer<'a>),
}

/// A block's buffers, which each thread reuses. The allocator would return them to the system, and
/// faulting them in again takes half as long as playing the games.
#[derive(Default)]
struct BlockBuffers {
    tokens: Vec<u8>,
    finished: Vec<u64>,
    dice: Vec<u8>,
    faces: Vec<u8>,
    roll_buffers: TurnBuffers,
}

thread_local! {
    static BUFFERS: Cell<BlockBuffers> = Cell::default();
}

impl<'a> Lockstep<'a> {
    /// Whether a face fits in a byte, and the table is within [`MAX_MOVES`].
    pub fn supports(table: &Table) -> bool {
        table.faces().len() <= 256 && table.reachable().len() * table.faces().len() <= MAX_MOVES
    }

    pub fn new(table: &'a Table, seating: Seating, lanes: Box<dyn LaneOps>) -> Self {
        debug_assert!(Self::supports(table));
        let (stages, format) = (Stages::new(table), DiceFormat::for_table(table));
        let can_use_passes =
            !seating.bump && !table.has_extra_rolls() && table.states() <= MAX_STATES_IN_PASSES;
        let pass_format = format.as_ref().filter(|_| can_use_passes);
        let register_layout =
            lanes.register_kernels().and_then(|cpu| Some((cpu, Layout::fit(&stages)?)));
        let is_in_registers = register_layout.is_some();
        let (mut pass, mut roll) = (None, None);
        let encoding = match register_layout {
            Some((cpu, layout)) => {
                match pass_format {
                    Some(format) => pass = Some(cpu.pass_kernel(&layout, format)),
                    None => roll = Some(cpu.roll_kernel(&layout)),
                }
                layout.encoding
            }
            None => StateEncoding::sequential(stages.states(), table.start()),
        };
        let bumping = seating.bump.then(|| Bumping::new(table, stages.states(), &encoding));
        let mode = match pass_format {
            Some(format) => StepMode::Passes(
                pass.unwrap_or_else(|| memory_table::pass_kernel(table, format, &encoding)),
                format.per_byte,
            ),
            None => StepMode::Rolls(TurnPlayer::new(
                lanes.as_ref(),
                stages,
                format.as_ref(),
                &encoding,
                roll,
            )),
        };
        let trap_detector = table.has_traps().then(|| TrapDetector::new(table, &encoding));
        Self { table, lanes, encoding, format, mode, trap_detector, bumping, is_in_registers }
    }

    pub fn kernel_name(&self) -> &'static str {
        self.lanes.name()
    }

    pub fn is_in_registers(&self) -> bool {
        self.is_in_registers
    }

    /// The number of turns that one byte of dice plays, or `None` if rolls are played singly.
    pub fn turns_per_pass(&self) -> Option<usize> {
        match self.mode {
            StepMode::Passes(_, turns) => Some(turns),
            StepMode::Rolls(_) => None,
        }
    }

    pub fn play(
        &self,
        simulation: &Simulation,
        block: u64,
        games: usize,
        outcomes: Option<&mut [Outcome]>,
        on_rounds: OnRounds<'_>,
        cancel: &CancelToken,
    ) -> Result<Tally> {
        let (lanes, encoding, seating) = (self.lanes.as_ref(), &self.encoding, simulation.seating);
        let (turns, key) = (self.turns_per_pass().unwrap_or(1), simulation.key.0);
        let mut memory = BUFFERS.take();
        let mut seats = self.init_tokens(&mut memory.tokens, seating.players, games);
        let finished = &mut memory.finished;
        finished.resize(finished.len().max(seating.players * turns * games.div_ceil(WORD)), 0);
        let max_byte = self.format.as_ref().map_or(u8::MAX, DiceFormat::max_byte);
        let buffer = aligned_scratch(&mut memory.dice, DiceStream::buffer_bytes(games));
        let seed = derive_seed("single", &[key[0], key[1], block]);
        let mut context = TurnContext {
            lanes,
            encoding,
            dice: &mut DiceStream::new([key[0], key[1], block], max_byte, buffer),
            rng: &mut RandomStream::from_seed(seed),
            large_dice: &mut FaceStream::new(seed),
            faces: &mut memory.faces,
            cancel,
        };
        let mut scores = Scoreboard::new(lanes, seating, games, outcomes);
        let mut tile = Tile([[[0; WORD]; TILE_WORDS]; 3]);
        let (mut width, mut wasted, mut round, mut next_trap_check) =
            (games, 0, 0, ROUNDS_PER_TRAP_CHECK);
        let (mut played, mut next_report) = (0, TURNS_PER_REPORT);
        while scores.active() > 0 && round < simulation.max_rounds {
            cancel.check()?;
            let words = width.div_ceil(WORD);
            let rows = finished.chunks_exact_mut(turns * words).take(seating.players);
            for (seat, finished) in rows.enumerate() {
                match &self.mode {
                    StepMode::Passes(pass, _) => {
                        let dice = context.dice.take(width, lanes);
                        pass.play(seats[seat], dice, finished, &mut tile);
                    }
                    StepMode::Rolls(rolls) => {
                        rolls.play(seats[seat], width, &mut memory.roll_buffers, &mut context)?;
                        lanes.mark_at_least(seats[seat], encoding.ends.finished, finished);
                    }
                }
                if let Some(bumping) = &self.bumping {
                    bumping.bump(self.table, lanes, encoding, &mut seats, seat, words);
                }
            }
            for turn in 0..(simulation.max_rounds - round).min(turns as u64) as usize {
                round += 1;
                scores.record_round(round, |seat| {
                    &finished[(seat * turns + turn) * words..][..words]
                });
            }
            if let Some(trap_detector) = &self.trap_detector
                && round >= next_trap_check
            {
                let done = scores.done();
                scores.mark_unfinished(&trap_detector.stuck_games(
                    self.table,
                    seating.bump,
                    encoding,
                    &seats,
                    done,
                ));
                next_trap_check = round + ROUNDS_PER_TRAP_CHECK.max(round / 2);
            }
            played += (scores.active() * turns) as u64;
            if played * seating.players as u64 >= next_report {
                on_rounds(played, scores.active());
                next_report += TURNS_PER_REPORT;
            }
            wasted += width - scores.active();
            if wasted * PASSES_PER_PACK >= width {
                scores.pack(&mut seats, encoding.ends);
                (width, wasted) = (scores.active(), 0);
            }
        }
        BUFFERS.set(memory);
        Ok(scores.into_tally())
    }

    fn init_tokens<'m>(
        &self,
        memory: &'m mut Vec<u8>,
        players: usize,
        games: usize,
    ) -> Vec<&'m mut [u8]> {
        let (ends, plane_bytes) = (self.encoding.ends, games.next_multiple_of(WORD));
        let tokens = aligned_scratch(memory, players * ends.planes * plane_bytes);
        for (index, plane) in tokens.chunks_exact_mut(plane_bytes).enumerate() {
            plane.fill(ends.start[index % ends.planes]);
        }
        tokens.chunks_exact_mut(ends.planes * plane_bytes).collect()
    }
}
