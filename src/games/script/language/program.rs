//! The bytecode of the register machine: the instruction set, and a program compiled for one set of
//! parameter values.

use super::ast::{SeatKeyword, Section, Span};
use super::heap::Heap;
use super::operator::Operation;
use super::value::ScriptValue;

/// An index into the registers. The shared variables come first, then the current player's, then
/// the locals, and then the temporaries and constants.
pub type Register = u32;

/// An index into the instructions. During compilation it is a label number, which is patched at the
/// end.
pub type Address = u32;

/// A conditional branch jumps to `target` if its condition equals `when`. `Add`, `Subtract`,
/// `Index`, `Len`, `Range`, `Replace`, `Compare` and `Member` are fast paths for the most common
/// uses of `Apply`.
#[derive(Clone, Copy, Debug)]
pub enum Instruction {
    Copy {
        to: Register,
        from: Register,
    },
    /// The operand registers are `count` entries of [`Program::operands`], starting at `first`.
    Apply {
        operator: Operation,
        to: Register,
        first: u32,
        count: u32,
    },
    Add {
        to: Register,
        a: Register,
        b: Register,
    },
    Subtract {
        to: Register,
        a: Register,
        b: Register,
    },
    Index {
        to: Register,
        collection: Register,
        index: Register,
    },
    Len {
        to: Register,
        list: Register,
    },
    /// With `is_index`, the range serves only as the index of the next instruction, so the two can
    /// be fused into taking a slice.
    Range {
        to: Register,
        first: Register,
        last: Register,
        is_index: bool,
    },
    /// Replaces one entry of the list or map in the register `collection`.
    Replace {
        collection: Register,
        index: Register,
        entry: Register,
    },
    /// Bits 0, 1 and 2 of `jump_mask` say whether to jump if `a` is less than, equal to or greater
    /// than `b`.
    Compare {
        operator: Operation,
        when: bool,
        jump_mask: u8,
        a: Register,
        b: Register,
        target: Address,
    },
    /// Branches on whether `entry` is in the set with index `set` in [`Program::sets`].
    Member {
        when: bool,
        entry: Register,
        set: u32,
        target: Address,
    },
    Test {
        when: bool,
        condition: Register,
        target: Address,
    },
    Jump {
        target: Address,
    },
    /// A backward jump, which charges the loop body's steps.
    LoopBack {
        target: Address,
    },
    /// Stores the list's next entry in `to` and jumps back, or falls through at the end. `index`
    /// counts from 0.
    ForNext {
        to: Register,
        list: Register,
        index: Register,
        target: Address,
    },
    Seats {
        to: Register,
        keyword: SeatKeyword,
    },
    /// Loads the `nth` seat of `others`, counted from 0.
    OtherSeat {
        to: Register,
        nth: u32,
    },
    OtherSeatField {
        to: Register,
        nth: u32,
        field: u32,
    },
    Field {
        to: Register,
        seat: Register,
        field: u32,
    },
    SetField {
        seat: Register,
        field: u32,
        from: Register,
    },
    Roll {
        to: Register,
        die: Register,
    },
    RollSeveral {
        to: Register,
        die: Register,
        count: Register,
    },
    Pick {
        to: Register,
        weights: Register,
    },
    Chance {
        to: Register,
        p: Register,
    },
    /// Moves a random entry of the list in the register `deck` to `to`.
    TakeCard {
        to: Register,
        deck: Register,
    },
    Shuffle {
        to: Register,
        list: Register,
    },
    AddToCounter {
        counter: u32,
        amount: Register,
    },
    Win {
        seat: Option<Register>,
    },
    End {
        name: Option<u8>,
    },
    Again,
    Stop,
    /// Ends the setup.
    StartGame,
    /// Records the score, and completes the `Win` or `End` that jumped to its code.
    Score {
        value: Register,
    },
    /// Halts, because the next operation would make the players depend on each other. It is emitted
    /// only with `trap_on_interaction`.
    Interact,
}

impl Instruction {
    pub fn is_draw(self) -> bool {
        matches!(
            self,
            Self::Roll { .. }
                | Self::RollSeveral { .. }
                | Self::Pick { .. }
                | Self::Chance { .. }
                | Self::TakeCard { .. }
                | Self::Shuffle { .. }
        )
    }

    pub fn target(&mut self) -> Option<&mut Address> {
        match self {
            Self::Compare { target, .. }
            | Self::Member { target, .. }
            | Self::Test { target, .. }
            | Self::Jump { target }
            | Self::LoopBack { target }
            | Self::ForNext { target, .. } => Some(target),
            _ => None,
        }
    }
}

#[derive(Debug, Default)]
pub struct Program {
    pub instructions: Vec<Instruction>,
    /// The addresses of the code of `setup` and of `score`. They follow the turn, in that order.
    pub setup: Option<usize>,
    pub score: Option<usize>,
    /// The source span of each instruction, within its section.
    pub spans: Vec<Span>,
    pub operands: Vec<Register>,
    /// Membership tables for constant lists and maps of small integers, indexed by the integer.
    pub sets: Vec<Vec<bool>>,
    /// The initial value of each register.
    pub registers: Vec<ScriptValue>,
    pub heap: Heap,
    pub shared: usize,
    pub per_seat: usize,
    pub counters: usize,
    pub players: usize,
    /// The value of each [`SeatKeyword`], for each seat as the current player.
    pub seat_keywords: Vec<[ScriptValue; 5]>,
    /// Whether any instruction uses another seat, `[shared]`, `end` or `win SEAT`, or there is a setup.
    pub may_interact: bool,
}

impl Program {
    pub fn section_at(&self, address: usize) -> Section {
        let has_begun = |start: Option<usize>| start.is_some_and(|start| address >= start);
        if has_begun(self.score) {
            Section::Score
        } else if has_begun(self.setup) {
            Section::Setup
        } else {
            Section::Turn
        }
    }
}
