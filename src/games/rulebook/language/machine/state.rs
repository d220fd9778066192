//! A machine's state between two passes: whose turn it is, and how it is saved and loaded.

use super::super::heap::{Attempt, Heap, HeapLevel, MOST_ENTRIES, MOST_IN_ALL, Mishap};
use super::super::item::RuleItem;
use super::super::program::Register;
use super::Machine;
use crate::base::words::grouped;

/// Once a game has made this many more entries than it keeps, the rest are thrown away.
const GARBAGE: usize = 16_384;

/// A state, to go back to.
pub struct Snapshot {
    variables: Vec<RuleItem>,
    seats: Vec<RuleItem>,
    mover: usize,
    level: HeapLevel,
}

/// What a pass that is under way has beside the state.
#[derive(Default)]
pub struct Pause {
    pub at: usize,
    pub(super) locals: Vec<(Register, RuleItem)>,
    pub(super) gains: Vec<f64>,
}

impl Machine<'_> {
    pub fn snapshot(&self) -> Snapshot {
        let variables = self.registers[..self.program.shared + self.program.own].to_vec();
        Snapshot {
            variables,
            seats: self.seats.clone(),
            mover: self.mover,
            level: self.heap.level(),
        }
    }

    /// The heap must not have been cleared of anything that the snapshot holds.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.registers[..snapshot.variables.len()].copy_from_slice(&snapshot.variables);
        self.seats.copy_from_slice(&snapshot.seats);
        self.mover = snapshot.mover;
        self.heap.drain_to(snapshot.level);
    }

    #[inline(always)]
    pub fn hand_to(&mut self, seat: usize) {
        let (shared, own) = (self.program.shared, self.program.own);
        if seat != self.mover {
            for field in 0..own {
                self.seats[self.mover * own + field] = self.registers[shared + field];
                self.registers[shared + field] = self.seats[seat * own + field];
            }
            self.mover = seat;
        }
    }

    pub fn seat_count(&self) -> usize {
        self.seat_count
    }

    /// The shared variables, and then each seat's.
    pub fn variables(&self) -> impl Iterator<Item = RuleItem> + '_ {
        let (shared, own) = self.registers.split_at(self.program.shared);
        let (before, rest) = self.seats.split_at(self.mover * self.program.own);
        let parts = [shared, before, &own[..self.program.own], &rest[self.program.own..]];
        parts.into_iter().flatten().copied()
    }

    /// Variables share their lists here, but each has a copy once the state is saved.
    pub fn check_size(&self, locals: &[Register]) -> Attempt<()> {
        let count = self.program.shared + self.seats.len() + locals.len();
        if count * (MOST_ENTRIES + 1) <= MOST_IN_ALL {
            return Ok(());
        }
        let locals = locals.iter().map(|local| self.get(*local));
        if self.variables().chain(locals).map(Heap::weight).sum::<usize>() <= MOST_IN_ALL {
            return Ok(());
        }
        let most = grouped(MOST_IN_ALL);
        Err(Mishap::overgrown(format!("the game's state is over the limit of {most} entries")))
    }

    pub fn save(&self, bytes: &mut Vec<u8>) {
        bytes.clear();
        bytes.push(self.mover as u8);
        // A `for` loop would step through the flattened parts more slowly.
        self.variables().for_each(|item| self.heap.encode(item, bytes));
    }

    /// As a machine that holds only this seat would save it.
    pub fn save_seat(&self, seat: usize) -> Vec<u8> {
        let (shared, own) = (self.program.shared, self.program.own);
        let mut bytes: Vec<u8> = vec![0];
        for item in self
            .variables()
            .take(shared)
            .chain(self.variables().skip(shared + seat * own).take(own))
        {
            self.heap.encode(item, &mut bytes);
        }
        bytes
    }

    /// Returns the bytes after the state.
    pub fn load<'b>(&mut self, bytes: &'b [u8]) -> &'b [u8] {
        let (shared, own) = (self.program.shared, self.program.own);
        self.heap.drain_to(self.program.heap.level());
        self.mover = bytes[0].into();
        let mut rest = &bytes[1..];
        for item in self.registers[..shared].iter_mut().chain(&mut self.seats) {
            *item = self.heap.decode(&mut rest);
        }
        self.registers[shared..][..own].copy_from_slice(&self.seats[self.mover * own..][..own]);
        rest
    }

    /// Saves a pass that has paused, with the registers that it still needs.
    pub fn save_pause(&self, live: &[Register], bytes: &mut Vec<u8>) {
        self.save(bytes);
        self.heap.encode(RuleItem::Whole(self.last as i64), bytes);
        for register in live {
            self.heap.encode(self.get(*register), bytes);
        }
        bytes.extend(self.gains.iter().flat_map(|gain| gain.to_le_bytes()));
    }

    /// `live` has the registers that were saved at each instruction.
    pub fn load_pause(&mut self, bytes: &[u8], live: &[Vec<Register>]) -> Pause {
        let mut rest = self.load(bytes);
        let RuleItem::Whole(at) = self.heap.decode(&mut rest) else {
            unreachable!("it was saved so")
        };
        let mut pause = Pause { at: at as usize, ..Pause::default() };
        for register in &live[pause.at] {
            pause.locals.push((*register, self.heap.decode(&mut rest)));
        }
        pause.gains.extend(rest.as_chunks().0.iter().map(|bytes| f64::from_le_bytes(*bytes)));
        pause
    }

    /// Between two passes only the state is alive, so saving and loading it frees all else.
    #[inline(always)]
    pub fn clear_garbage(&mut self) -> Attempt<()> {
        let constants = self.program.heap.level();
        if self.heap.used_since(constants) > GARBAGE + 2 * self.kept {
            self.reload()?;
            self.kept = self.heap.used_since(constants);
        }
        Ok(())
    }

    #[cold]
    fn reload(&mut self) -> Attempt<()> {
        self.check_size(&[])?;
        let mut bytes: Vec<u8> = Vec::new();
        self.save(&mut bytes);
        self.load(&bytes);
        Ok(())
    }
}
