//! Runs a program on the state of one game.

mod draws;
mod state;

use super::heap::{Attempt, Heap, Mishap};
use super::item::RuleItem;
use super::luck::Luck;
use super::operator::Operation;
use super::program::{Instruction, Program, Register};
use crate::base::words::counted;
use crate::model::scalar::Scalar;
pub use state::{Pause, Snapshot};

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
    /// See [`Luck::pauses`].
    Pause,
}

pub struct Machine<'a> {
    pub program: &'a Program,
    pub heap: Heap,
    registers: Vec<RuleItem>,
    /// Each seat's variables. The mover's are in the registers, and out of date here.
    seats: Vec<RuleItem>,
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
    operands: Vec<RuleItem>,
    scratch: Vec<RuleItem>,
    thrown: Vec<u64>,
    weights: Vec<Scalar>,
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

    /// One pass through the rules.
    #[inline(always)]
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

    /// Goes on with a pass that has taken so many steps. The default pause is the pass's start.
    pub fn resume(&mut self, pause: &Pause, steps: u64, luck: &mut impl Luck) -> Attempt<WayOut> {
        for &(register, item) in &pause.locals {
            self.set(register, item);
        }
        self.gains.clone_from(&pause.gains);
        self.gains.resize(self.program.counters, 0.0);
        self.heap.steps = steps;
        let mut next = pause.at;
        let way_out = self.run_from(&mut next, luck);
        self.last = next - 1;
        way_out
    }

    #[inline(always)]
    fn get(&self, register: Register) -> RuleItem {
        self.registers[register as usize]
    }

    #[inline(always)]
    fn set(&mut self, register: Register, item: RuleItem) {
        self.registers[register as usize] = item;
    }

    #[inline(always)]
    fn wholes(&self, a: Register, b: Register) -> Option<(i64, i64)> {
        match (&self.registers[a as usize], &self.registers[b as usize]) {
            (RuleItem::Whole(a), RuleItem::Whole(b)) => Some((*a, *b)),
            _ => None,
        }
    }

    #[inline(always)]
    #[expect(clippy::too_many_lines, reason = "it has one arm for each instruction")]
    fn run_from(&mut self, next: &mut usize, luck: &mut impl Luck) -> Attempt<WayOut> {
        let instructions = &self.program.instructions[..];
        loop {
            let instruction = &instructions[*next];
            *next += 1;
            match *instruction {
                Instruction::Copy { to, from } => self.set(to, self.get(from)),
                Instruction::Apply { operator, to, first, count } => {
                    let operands = &self.program.operands[first as usize..][..count as usize];
                    if let &[a, b] = operands
                        && let Some((a, b)) = self.wholes(a, b)
                        && let Some(result) = operator.on_wholes(a, b)
                    {
                        self.set(to, RuleItem::Whole(result));
                    } else {
                        self.apply(operator, to, operands)?;
                    }
                }
                Instruction::Add { to, a, b } => {
                    match self.wholes(a, b).and_then(|(a, b)| a.checked_add(b)) {
                        Some(sum) => self.set(to, RuleItem::Whole(sum)),
                        None => self.apply(Operation::Add, to, &[a, b])?,
                    }
                }
                Instruction::Subtract { to, a, b } => {
                    match self.wholes(a, b).and_then(|(a, b)| a.checked_sub(b)) {
                        Some(rest) => self.set(to, RuleItem::Whole(rest)),
                        None => self.apply(Operation::Subtract, to, &[a, b])?,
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
                Instruction::Other { to, nth } => {
                    self.set(to, RuleItem::Whole(self.other(nth) as i64 + 1));
                }
                Instruction::OthersField { to, nth, field } => {
                    self.set(to, self.seats[self.other(nth) * self.program.own + field as usize]);
                }
                Instruction::Field { to, seat, field } => {
                    self.registers[to as usize] = match self.get(seat) {
                        RuleItem::List(_) => self.fields(seat, field)?,
                        seat => *self.field(seat, field)?,
                    };
                }
                Instruction::SetField { seat, field, from } => {
                    *self.field(self.get(seat), field)? = self.get(from);
                }
                Instruction::Roll { .. }
                | Instruction::RollSeveral { .. }
                | Instruction::Pick { .. }
                | Instruction::Chance { .. }
                    if luck.pauses() =>
                {
                    return Ok(WayOut::Pause);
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

    #[inline(never)]
    fn apply(&mut self, operator: Operation, to: Register, operands: &[Register]) -> Attempt<()> {
        self.operands.clear();
        self.operands.extend(operands.iter().map(|operand| self.registers[*operand as usize]));
        self.registers[to as usize] =
            self.heap.apply(operator, &self.operands, &mut self.scratch)?;
        Ok(())
    }

    fn compare(&mut self, operator: Operation, a: Register, b: Register) -> Attempt<bool> {
        match (operator, self.get(a), self.get(b)) {
            (Operation::Equal, RuleItem::Word(a), RuleItem::Word(b)) => Ok(a == b),
            (Operation::Unequal, RuleItem::Word(a), RuleItem::Word(b)) => Ok(a != b),
            (_, a, b) => {
                let verdict = self.heap.apply(operator, &[a, b], &mut self.scratch)?;
                self.heap.condition(verdict)
            }
        }
    }

    #[inline(always)]
    fn advance(&mut self, to: Register, list: Register, index: Register) -> Attempt<bool> {
        let RuleItem::Whole(at) = self.get(index) else {
            unreachable!("a loop sets its index first")
        };
        let (slice, stride) = match self.get(list) {
            RuleItem::List(list) => (list, 1),
            RuleItem::Map(map) => (map, 2),
            other => {
                return Err(self
                    .heap
                    .unfit("`for`", "a list", other)
                    .hint("to repeat n times, write `for i in 1..n`"));
            }
        };
        let Some(&entry) = self.heap.entries(slice).get(at as usize) else { return Ok(false) };
        self.set(to, entry);
        self.set(index, RuleItem::Whole(at + stride));
        Ok(true)
    }

    #[inline(always)]
    fn other(&self, nth: u32) -> usize {
        nth as usize + usize::from(nth as usize >= self.mover)
    }

    #[inline(always)]
    fn seat(&self, seat: RuleItem, user: &str) -> Attempt<usize> {
        match seat {
            RuleItem::Whole(seat) if (1..=self.seat_count as i64).contains(&seat) => {
                Ok(seat as usize - 1)
            }
            other => Err(self.no_seat(other, user)),
        }
    }

    #[cold]
    fn no_seat(&self, item: RuleItem, user: &str) -> Mishap {
        let seats = counted(self.seat_count, "player");
        self.heap
            .unfit(user, "a seat", item)
            .hint(format!("seats are counted from 1, and this game has {seats}"))
    }

    #[inline(always)]
    fn field(&mut self, seat: RuleItem, field: u32) -> Attempt<&mut RuleItem> {
        let seat = self.seat(seat, "`.`")?;
        Ok(if seat == self.mover {
            &mut self.registers[self.program.shared + field as usize]
        } else {
            &mut self.seats[seat * self.program.own + field as usize]
        })
    }

    fn fields(&mut self, seats: Register, field: u32) -> Attempt<RuleItem> {
        let RuleItem::List(seats) = self.get(seats) else { unreachable!("the caller saw a list") };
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
