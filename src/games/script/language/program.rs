//! The rules with their parameters put in, as instructions on registers.

use super::ast::{SeatKeyword, Span};
use super::heap::Heap;
use super::operator::Operation;
use super::value::ScriptValue;

/// An index into the registers. The shared variables come first, and then the mover's.
pub type Register = u32;

/// An index into the instructions. Until the compiler is done, it is the number of a label.
pub type Address = u32;

/// A test jumps if it comes out as `when`. Those after `Apply` are quick ways to its commonest uses.
#[derive(Clone, Copy, Debug)]
pub enum Instruction {
    Copy {
        to: Register,
        from: Register,
    },
    /// The operands' registers are `count` of [`Program::operands`], from `first` on.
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
    /// `jumps` has a bit for each of less, equal and greater.
    Compare {
        operator: Operation,
        when: bool,
        jump_mask: u8,
        a: Register,
        b: Register,
        target: Address,
    },
    /// Whether the entry is in one of [`Program::sets`].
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
    /// A jump back, which counts the loop's steps.
    LoopBack {
        target: Address,
    },
    /// Takes the list's next entry and jumps back, unless there is none. `index` counts from 0.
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
    /// One of `others`, counted from 0.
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
    /// Only in a program that looks for it: what follows makes the players depend on each other.
    Interact,
}

impl Instruction {
    pub fn is_draw(self) -> bool {
        matches!(
            self,
            Self::Roll { .. } | Self::RollSeveral { .. } | Self::Pick { .. } | Self::Chance { .. }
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
    /// Where each instruction is written.
    pub spans: Vec<Span>,
    pub operands: Vec<Register>,
    /// Constant lists and maps of small whole numbers: for each number, whether it is there.
    pub sets: Vec<Vec<bool>>,
    /// At the start of a game.
    pub registers: Vec<ScriptValue>,
    pub heap: Heap,
    pub shared: usize,
    pub per_seat: usize,
    pub counters: usize,
    pub players: usize,
    /// For each mover, the value of each [`SeatWord`].
    pub seat_keywords: Vec<[ScriptValue; 5]>,
    /// Some instruction uses another seat, `[shared]`, `end` or `win SEAT`.
    pub may_interact: bool,
}
