//! The machine's game state: switching seats, snapshots, serialisation and garbage collection.

use super::super::heap::{
    Heap, HeapMark, MAX_ENTRIES, MAX_TOTAL_ENTRIES, RuntimeError, RuntimeResult,
};
use super::super::program::Register;
use super::Machine;
use crate::base::text::format_integer;
use crate::games::script::language::value::ScriptValue;

/// Garbage is collected when the heap exceeds twice its last live size by this many entries.
const GC_THRESHOLD: usize = 16_384;

/// This bit is set in a saved state's first byte, beside the current seat, until the setup has run.
const IN_SETUP: u8 = 0x80;

/// An in-memory copy of the state, for [`Machine::restore`].
pub struct Snapshot {
    variables: Vec<ScriptValue>,
    seats: Vec<ScriptValue>,
    current_seat: usize,
    is_in_setup: bool,
    heap_mark: HeapMark,
}

/// What a paused pass needs besides the game state: its program counter, live registers and counter
/// increments.
#[derive(Default)]
pub struct Continuation {
    pub pc: usize,
    pub(super) locals: Vec<(Register, ScriptValue)>,
    pub(super) counter_deltas: Vec<f64>,
}

impl Machine<'_> {
    /// The continuation that starts a pass from the current state.
    pub fn start_of_pass(&self) -> Continuation {
        Continuation { pc: self.entry_point(), ..Continuation::default() }
    }

    pub fn snapshot(&self) -> Snapshot {
        let variables = self.registers[..self.program.shared + self.program.per_seat].to_vec();
        Snapshot {
            variables,
            seats: self.seats.clone(),
            current_seat: self.current_seat,
            is_in_setup: self.is_in_setup,
            heap_mark: self.heap.mark(),
        }
    }

    /// The heap must not have been compacted, or truncated below the snapshot's mark, in the
    /// meantime.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.registers[..snapshot.variables.len()].copy_from_slice(&snapshot.variables);
        self.seats.copy_from_slice(&snapshot.seats);
        (self.current_seat, self.is_in_setup) = (snapshot.current_seat, snapshot.is_in_setup);
        self.heap.truncate(snapshot.heap_mark);
    }

    #[inline(always)]
    pub fn set_mover(&mut self, seat: usize) {
        let (shared, per_seat) = (self.program.shared, self.program.per_seat);
        if seat != self.current_seat {
            for field in 0..per_seat {
                self.seats[self.current_seat * per_seat + field] = self.registers[shared + field];
                self.registers[shared + field] = self.seats[seat * per_seat + field];
            }
            self.current_seat = seat;
        }
    }

    pub fn seat_count(&self) -> usize {
        self.seat_count
    }

    /// The shared variables, and then each seat's.
    pub fn variables(&self) -> impl Iterator<Item = ScriptValue> + '_ {
        let (shared, mover_registers) = self.registers.split_at(self.program.shared);
        let (before, rest) = self.seats.split_at(self.current_seat * self.program.per_seat);
        let parts = [
            shared,
            before,
            &mover_registers[..self.program.per_seat],
            &rest[self.program.per_seat..],
        ];
        parts.into_iter().flatten().copied()
    }

    /// Checks the total size of the state and `locals`. A shared list counts once per variable,
    /// because each has its own copy once the state is saved.
    pub fn check_size(&self, locals: &[Register]) -> RuntimeResult<()> {
        let count = self.program.shared + self.seats.len() + locals.len();
        if count * (MAX_ENTRIES + 1) <= MAX_TOTAL_ENTRIES {
            return Ok(());
        }
        let locals = locals.iter().map(|local| self.get(*local));
        if self.variables().chain(locals).map(Heap::deep_size).sum::<usize>() <= MAX_TOTAL_ENTRIES {
            return Ok(());
        }
        let limit = format_integer(MAX_TOTAL_ENTRIES);
        Err(RuntimeError::limit_exceeded(format!(
            "the game's state is over the limit of {limit} entries"
        )))
    }

    pub fn save(&self, bytes: &mut Vec<u8>) {
        bytes.clear();
        bytes.push(self.current_seat as u8 | if self.is_in_setup { IN_SETUP } else { 0 });
        // `for_each` iterates over a `Flatten` faster than a `for` loop does.
        self.variables().for_each(|item| self.heap.encode(item, bytes));
    }

    /// Serialises one seat's state, in the format of a single-seat machine.
    pub fn save_seat(&self, seat: usize) -> Vec<u8> {
        let (shared, per_seat) = (self.program.shared, self.program.per_seat);
        let mut bytes: Vec<u8> = vec![0];
        for item in self
            .variables()
            .take(shared)
            .chain(self.variables().skip(shared + seat * per_seat).take(per_seat))
        {
            self.heap.encode(item, &mut bytes);
        }
        bytes
    }

    /// Loads a saved state, and returns the bytes that follow it.
    pub fn load<'b>(&mut self, bytes: &'b [u8]) -> &'b [u8] {
        let (shared, per_seat) = (self.program.shared, self.program.per_seat);
        self.heap.truncate(self.program.heap.mark());
        (self.current_seat, self.is_in_setup) =
            ((bytes[0] & !IN_SETUP).into(), bytes[0] & IN_SETUP != 0);
        let mut rest = &bytes[1..];
        for item in self.registers[..shared].iter_mut().chain(&mut self.seats) {
            *item = self.heap.decode(&mut rest);
        }
        self.registers[shared..][..per_seat]
            .copy_from_slice(&self.seats[self.current_seat * per_seat..][..per_seat]);
        rest
    }

    /// Serialises a paused pass: the state, the program counter, the `live` registers and the
    /// counter increments.
    pub fn save_continuation(&self, live: &[Register], bytes: &mut Vec<u8>) {
        self.save(bytes);
        self.heap.encode(ScriptValue::Int(self.last_pc as i64), bytes);
        for register in live {
            self.heap.encode(self.get(*register), bytes);
        }
        bytes.extend(self.counter_deltas.iter().flat_map(|delta| delta.to_le_bytes()));
    }

    /// Loads a paused pass. `live[pc]` lists the registers that are saved at instruction `pc`.
    pub fn load_continuation(&mut self, bytes: &[u8], live: &[Vec<Register>]) -> Continuation {
        let mut rest = self.load(bytes);
        let ScriptValue::Int(pc) = self.heap.decode(&mut rest) else {
            unreachable!("the program counter is saved as an integer")
        };
        let mut continuation = Continuation { pc: pc as usize, ..Continuation::default() };
        for register in &live[continuation.pc] {
            continuation.locals.push((*register, self.heap.decode(&mut rest)));
        }
        continuation
            .counter_deltas
            .extend(rest.as_chunks().0.iter().map(|bytes| f64::from_le_bytes(*bytes)));
        continuation
    }

    /// A copying collector. Between passes only the state is live, so saving and reloading it frees
    /// everything else.
    #[inline(always)]
    pub fn collect_garbage(&mut self) -> RuntimeResult<()> {
        let constants = self.program.heap.mark();
        if self.heap.used_since(constants) > GC_THRESHOLD + 2 * self.live_after_gc {
            self.compact_heap()?;
            self.live_after_gc = self.heap.used_since(constants);
        }
        Ok(())
    }

    #[cold]
    fn compact_heap(&mut self) -> RuntimeResult<()> {
        self.check_size(&[])?;
        let mut bytes: Vec<u8> = Vec::new();
        self.save(&mut bytes);
        self.load(&bytes);
        Ok(())
    }
}
