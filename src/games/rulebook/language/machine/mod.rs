//! Runs a program on the state of one game.

mod draws;

use super::heap::{Attempt, Heap, Item, Level, Mishap};
use super::luck::Luck;
use super::operator::Operator;
use super::program::{Instruction, Program, Register};
use crate::base::words::counted;
use crate::model::scalar::Scalar;

/// Once a game has made this many more entries than it keeps, the rest are thrown away.
const GARBAGE: usize = 16_384;

/// How a pass through the rules ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WayOut {
    Stop,
    Again,
    /// The seat, from 0.
    Win(u8),
    End(Option<u8>),
    /// See [`Instruction::Interact`].
    Interact,
}

pub struct Machine<'a> {
    pub program: &'a Program,
    pub heap: Heap,
    registers: Vec<Item>,
    /// Each seat's variables. The mover's are in the registers, and out of date here.
    seats: Vec<Item>,
    seat_count: usize,
    pub mover: usize,
    /// What the last pass added to each counter.
    pub gains: Vec<f64>,
    /// The instruction that ended the last pass.
    pub last: usize,
    /// If set, it gets each draw in words.
    pub log: Option<Vec<String>>,
    /// How much the heap held after it was last cleared of garbage.
    kept: usize,
    operands: Vec<Item>,
    scratch: Vec<Item>,
    thrown: Vec<u64>,
    weights: Vec<Scalar>,
}

/// A state, to go back to.
pub struct Snapshot {
    variables: Vec<Item>,
    seats: Vec<Item>,
    mover: usize,
    level: Level,
}

impl<'a> Machine<'a> {
    /// At the start of a game. It holds either all the seats, or one.
    pub fn new(program: &'a Program, seat_count: usize) -> Self {
        Self {
            program,
            heap: program.heap.clone(),
            registers: program.registers.clone(),
            seats: program.registers[program.shared..][..program.own].repeat(seat_count),
            seat_count,
            mover: 0,
            gains: vec![0.0; program.counters],
            last: 0,
            log: None,
            kept: 0,
            operands: Vec::new(),
            scratch: Vec::new(),
            thrown: Vec::new(),
            weights: Vec::new(),
        }
    }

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

    #[inline]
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
    pub fn variables(&self) -> impl Iterator<Item = Item> + '_ {
        let (shared, own) = self.registers.split_at(self.program.shared);
        let (before, rest) = self.seats.split_at(self.mover * self.program.own);
        let parts = [shared, before, &own[..self.program.own], &rest[self.program.own..]];
        parts.into_iter().flatten().copied()
    }

    pub fn save(&self, bytes: &mut Vec<u8>) {
        bytes.clear();
        bytes.push(self.mover as u8);
        for item in self.variables() {
            self.heap.encode(item, bytes);
        }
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

    pub fn load(&mut self, bytes: &[u8]) {
        let (shared, own) = (self.program.shared, self.program.own);
        self.heap.drain_to(self.program.heap.level());
        self.mover = bytes[0].into();
        let mut rest = &bytes[1..];
        for item in self.registers[..shared].iter_mut().chain(&mut self.seats) {
            *item = self.heap.decode(&mut rest);
        }
        self.registers[shared..][..own].copy_from_slice(&self.seats[self.mover * own..][..own]);
    }

    /// Between two passes only the state is alive, so saving and loading it frees all else.
    #[inline]
    pub fn clear_garbage(&mut self) {
        let constants = self.program.heap.level();
        if self.heap.used_since(constants) > GARBAGE + 2 * self.kept {
            let mut bytes: Vec<u8> = Vec::new();
            self.save(&mut bytes);
            self.load(&bytes);
            self.kept = self.heap.used_since(constants);
        }
    }

    /// One pass through the rules.
    #[inline]
    pub fn run(&mut self, luck: &mut impl Luck) -> Attempt<WayOut> {
        if !self.gains.is_empty() {
            self.gains.fill(0.0);
        }
        self.heap.steps = 0;
        let mut next: usize = 0;
        let way_out = self.run_from(&mut next, luck);
        self.last = next - 1;
        self.heap.steps += next as u64;
        way_out
    }

    #[inline(always)]
    fn get(&self, register: Register) -> Item {
        self.registers[register as usize]
    }

    #[inline(always)]
    fn set(&mut self, register: Register, item: Item) {
        self.registers[register as usize] = item;
    }

    #[inline(always)]
    fn wholes(&self, a: Register, b: Register) -> Option<(i64, i64)> {
        match (&self.registers[a as usize], &self.registers[b as usize]) {
            (Item::Whole(a), Item::Whole(b)) => Some((*a, *b)),
            _ => None,
        }
    }

    #[inline(always)]
    fn run_from(&mut self, next: &mut usize, luck: &mut impl Luck) -> Attempt<WayOut> {
        let instructions = &self.program.instructions[..];
        loop {
            let instruction = &instructions[*next];
            *next += 1;
            match *instruction {
                Instruction::Copy { to, from } => self.set(to, self.get(from)),
                Instruction::Apply { operator, to, first, count } => {
                    self.apply(
                        operator,
                        to,
                        &self.program.operands[first as usize..][..count as usize],
                    )?;
                }
                Instruction::Add { to, a, b } => {
                    match self.wholes(a, b).and_then(|(a, b)| a.checked_add(b)) {
                        Some(sum) => self.set(to, Item::Whole(sum)),
                        None => self.apply(Operator::Add, to, &[a, b])?,
                    }
                }
                Instruction::Subtract { to, a, b } => {
                    match self.wholes(a, b).and_then(|(a, b)| a.checked_sub(b)) {
                        Some(rest) => self.set(to, Item::Whole(rest)),
                        None => self.apply(Operator::Subtract, to, &[a, b])?,
                    }
                }
                Instruction::Index { to, whole, index } => {
                    self.registers[to as usize] =
                        self.heap.index(self.get(whole), self.get(index))?;
                }
                Instruction::Compare { operator, when, jumps, a, b, goal } => {
                    let is_taken = match self.wholes(a, b) {
                        Some((a, b)) => jumps >> (a.cmp(&b) as i8 + 1) & 1 == 1,
                        None => self.compare(operator, a, b)? == when,
                    };
                    if is_taken {
                        *next = goal as usize;
                    }
                }
                Instruction::Member { when, entry, set, goal } => {
                    let (set, entry) =
                        (&self.program.sets[set as usize], self.heap.whole(self.get(entry)));
                    if entry.is_some_and(|entry| set.get(entry as usize) == Some(&true)) == when {
                        *next = goal as usize;
                    }
                }
                Instruction::Test { when, flag, goal } => {
                    if self.heap.condition(self.get(flag))? == when {
                        *next = goal as usize;
                    }
                }
                Instruction::Jump { goal } => *next = goal as usize,
                Instruction::Repeat { goal } => {
                    self.heap.spend(*next - goal as usize)?;
                    *next = goal as usize;
                }
                Instruction::Advance { to, list, index, goal } => {
                    if self.advance(to, list, index)? {
                        self.heap.spend(*next - goal as usize)?;
                        *next = goal as usize;
                    }
                }
                Instruction::Seats { to, word } => {
                    self.set(to, self.program.seat_words[self.mover][word as usize]);
                }
                Instruction::Field { to, seat, field } => {
                    self.registers[to as usize] = match self.get(seat) {
                        Item::List(_) => self.fields(seat, field)?,
                        seat => *self.field(seat, field)?,
                    };
                }
                Instruction::SetField { seat, field, from } => {
                    *self.field(self.get(seat), field)? = self.get(from);
                }
                Instruction::Roll { to, die } => self.roll(to, die, luck)?,
                Instruction::RollSeveral { to, die, count } => {
                    self.roll_several(to, die, count, luck)?
                }
                Instruction::Pick { to, weights } => self.pick(to, weights, luck)?,
                Instruction::Chance { to, p } => self.chance(to, p, luck)?,
                Instruction::Count { counter, amount } => self.count(counter, amount)?,
                Instruction::Win { seat: None } => return Ok(WayOut::Win(self.mover as u8)),
                Instruction::Win { seat: Some(seat) } => {
                    return Ok(WayOut::Win(self.seat(self.get(seat), "`win`")? as u8));
                }
                Instruction::End { name } => return Ok(WayOut::End(name)),
                Instruction::Again => return Ok(WayOut::Again),
                Instruction::Stop => return Ok(WayOut::Stop),
                Instruction::Interact => return Ok(WayOut::Interact),
            }
        }
    }

    fn apply(&mut self, operator: Operator, to: Register, operands: &[Register]) -> Attempt<()> {
        self.operands.clear();
        self.operands.extend(operands.iter().map(|operand| self.registers[*operand as usize]));
        self.registers[to as usize] =
            self.heap.apply(operator, &self.operands, &mut self.scratch)?;
        Ok(())
    }

    fn compare(&mut self, operator: Operator, a: Register, b: Register) -> Attempt<bool> {
        match (operator, self.get(a), self.get(b)) {
            (Operator::Equal, Item::Word(a), Item::Word(b)) => Ok(a == b),
            (Operator::Unequal, Item::Word(a), Item::Word(b)) => Ok(a != b),
            (_, a, b) => {
                let verdict = self.heap.apply(operator, &[a, b], &mut self.scratch)?;
                self.heap.condition(verdict)
            }
        }
    }

    #[inline(always)]
    fn advance(&mut self, to: Register, list: Register, index: Register) -> Attempt<bool> {
        let Item::Whole(at) = self.get(index) else { unreachable!("a loop sets its index first") };
        let (slice, stride) = match self.get(list) {
            Item::List(list) => (list, 1),
            Item::Map(map) => (map, 2),
            other => {
                return Err(self
                    .heap
                    .unfit("`for`", "a list", other)
                    .hint("to repeat n times, write `for i in 1..n`"));
            }
        };
        let Some(&entry) = self.heap.entries(slice).get(at as usize) else { return Ok(false) };
        self.set(to, entry);
        self.set(index, Item::Whole(at + stride));
        Ok(true)
    }

    #[inline(always)]
    fn seat(&self, seat: Item, user: &str) -> Attempt<usize> {
        match seat {
            Item::Whole(seat) if (1..=self.seat_count as i64).contains(&seat) => {
                Ok(seat as usize - 1)
            }
            other => Err(self.no_seat(other, user)),
        }
    }

    #[cold]
    fn no_seat(&self, item: Item, user: &str) -> Mishap {
        let seats = counted(self.seat_count, "player");
        self.heap
            .unfit(user, "a seat", item)
            .hint(format!("seats are counted from 1, and this game has {seats}"))
    }

    #[inline(always)]
    fn field(&mut self, seat: Item, field: u32) -> Attempt<&mut Item> {
        let seat = self.seat(seat, "`.`")?;
        Ok(if seat == self.mover {
            &mut self.registers[self.program.shared + field as usize]
        } else {
            &mut self.seats[seat * self.program.own + field as usize]
        })
    }

    fn fields(&mut self, seats: Register, field: u32) -> Attempt<Item> {
        let Item::List(seats) = self.get(seats) else { unreachable!("the caller saw a list") };
        self.scratch.clear();
        for index in 0..seats.length() {
            let value = *self.field(self.heap.entries(seats)[index], field)?;
            self.scratch.push(value);
        }
        self.heap.list(&self.scratch)
    }

    fn count(&mut self, counter: u32, amount: Register) -> Attempt<()> {
        let amount = self.get(amount);
        let number = self
            .heap
            .scalar(amount)
            .ok_or_else(|| self.heap.unfit("a counter", "a number", amount))?;
        self.gains[counter as usize] += number.real();
        if self.gains[counter as usize].is_finite() {
            Ok(())
        } else {
            Err(Mishap::overgrown("this is too much for a counter"))
        }
    }
}
