//! The register machine that runs a compiled program on the state of one game. This file has the
//! dispatch loop, `draws`, `lists` and `seats` have the instructions of those kinds, and `state` saves and
//! restores the state.

mod draws;
mod lists;
mod seats;
mod state;

use super::draw::DrawSource;
use super::heap::{Heap, RuntimeError, RuntimeResult};
use super::operator::Operation;
use super::program::{Instruction, Program, Register};
use super::value::ScriptValue;
use crate::model::scalar::Scalar;
use crate::model::simulation::FinalScore;
pub use state::{Continuation, Snapshot};

/// How a pass through the rules ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TurnExit {
    Stop,
    Again,
    /// The setup is over, and seat 1 takes the first turn.
    Ready,
    /// The winning seat, counted from 0.
    Win(u8),
    End(Option<u8>),
    /// See [`Instruction::Interact`].
    Interact,
    /// See [`DrawSource::should_pause`].
    Pause,
}

pub struct Machine<'a> {
    pub program: &'a Program,
    pub heap: Heap,
    registers: Vec<ScriptValue>,
    /// Each seat's variables. The current player's are in the registers, and are stale here.
    seats: Vec<ScriptValue>,
    seat_count: usize,
    /// The current player's seat, counted from 0.
    pub current_seat: usize,
    /// Whether the next pass runs the setup, and not a turn.
    is_in_setup: bool,
    /// How the game ends, while its score is being evaluated.
    ending: TurnExit,
    /// The score of the last game that ended.
    pub score: Option<FinalScore>,
    /// What the last pass added to each counter.
    pub counter_deltas: Vec<f64>,
    /// The instruction that ended the last pass.
    pub last_pc: usize,
    /// If set, a description of each draw is appended.
    pub log: Option<Vec<String>>,
    /// The heap's size after the last garbage collection, excluding constants.
    live_after_gc: usize,
    operands: Vec<ScriptValue>,
    scratch: Vec<ScriptValue>,
    rolled: Vec<u64>,
    weights: Vec<Scalar>,
}

impl<'a> Machine<'a> {
    /// Creates a machine in the initial state. `seat_count` is the number of players, or 1 to model
    /// a single independent token.
    pub fn new(program: &'a Program, seat_count: usize) -> Self {
        Self {
            program,
            heap: program.heap.clone(),
            registers: program.registers.clone(),
            seats: program.registers[program.shared..][..program.per_seat].repeat(seat_count),
            seat_count,
            current_seat: 0,
            is_in_setup: program.setup.is_some(),
            ending: TurnExit::Stop,
            score: None,
            counter_deltas: vec![0.0; program.counters],
            last_pc: 0,
            log: None,
            live_after_gc: 0,
            operands: Vec::new(),
            scratch: Vec::new(),
            rolled: Vec::new(),
            weights: Vec::new(),
        }
    }

    /// Runs one pass through the rules.
    #[inline(always)]
    pub fn run(&mut self, draws: &mut impl DrawSource) -> RuntimeResult<TurnExit> {
        if !self.counter_deltas.is_empty() {
            self.counter_deltas.fill(0.0);
        }
        self.heap.steps = 0;
        let mut pc = self.entry_point();
        let turn_exit = self.run_from(&mut pc, draws);
        self.last_pc = pc - 1;
        self.heap.steps += pc as u64;
        turn_exit
    }

    #[inline(always)]
    fn entry_point(&self) -> usize {
        self.program.setup.filter(|_| self.is_in_setup).unwrap_or(0)
    }

    /// Resumes a paused pass that has already taken `steps` steps.
    pub fn resume(
        &mut self,
        pause: &Continuation,
        steps: u64,
        draws: &mut impl DrawSource,
    ) -> RuntimeResult<TurnExit> {
        for &(register, item) in &pause.locals {
            self.set(register, item);
        }
        self.counter_deltas.clone_from(&pause.counter_deltas);
        self.counter_deltas.resize(self.program.counters, 0.0);
        self.heap.steps = steps;
        let mut pc = pause.pc;
        let turn_exit = self.run_from(&mut pc, draws);
        self.last_pc = pc - 1;
        turn_exit
    }

    #[inline(always)]
    fn get(&self, register: Register) -> ScriptValue {
        self.registers[register as usize]
    }

    #[inline(always)]
    fn set(&mut self, register: Register, item: ScriptValue) {
        self.registers[register as usize] = item;
    }

    #[inline(always)]
    fn int_pair(&self, a: Register, b: Register) -> Option<(i64, i64)> {
        match (&self.registers[a as usize], &self.registers[b as usize]) {
            (ScriptValue::Int(a), ScriptValue::Int(b)) => Some((*a, *b)),
            _ => None,
        }
    }

    #[inline(always)]
    #[expect(clippy::too_many_lines, reason = "it has one arm for each instruction")]
    fn run_from(&mut self, pc: &mut usize, draws: &mut impl DrawSource) -> RuntimeResult<TurnExit> {
        let instructions = &self.program.instructions[..];
        loop {
            let instruction = &instructions[*pc];
            *pc += 1;
            match *instruction {
                Instruction::Copy { to, from } => self.set(to, self.get(from)),
                Instruction::Apply { operator, to, first, count } => {
                    let operands = &self.program.operands[first as usize..][..count as usize];
                    if let &[a, b] = operands
                        && let Some((a, b)) = self.int_pair(a, b)
                        && let Some(result) = operator.apply_ints(a, b)
                    {
                        self.set(to, ScriptValue::Int(result));
                    } else {
                        self.apply(operator, to, operands)?;
                    }
                }
                Instruction::Add { to, a, b } => {
                    match self.int_pair(a, b).and_then(|(a, b)| a.checked_add(b)) {
                        Some(sum) => self.set(to, ScriptValue::Int(sum)),
                        None => self.add(to, a, b)?,
                    }
                }
                Instruction::Subtract { to, a, b } => {
                    match self.int_pair(a, b).and_then(|(a, b)| a.checked_sub(b)) {
                        Some(rest) => self.set(to, ScriptValue::Int(rest)),
                        None => self.apply(Operation::Subtract, to, &[a, b])?,
                    }
                }
                Instruction::Index { to, collection, index } => {
                    self.registers[to as usize] =
                        self.heap.index(self.get(collection), self.get(index))?;
                }
                Instruction::Len { to, list } => match self.get(list) {
                    ScriptValue::List(list) => self.set(to, ScriptValue::Int(list.length() as i64)),
                    _ => self.apply(Operation::Len, to, &[list])?,
                },
                Instruction::Range { to, first, last, is_index } => {
                    if is_index && self.try_slice(first, last, instructions[*pc]) {
                        *pc += 1;
                    } else {
                        self.range(to, first, last)?;
                    }
                }
                Instruction::Replace { collection, index, entry } => {
                    self.replace(collection, index, entry)?;
                }
                Instruction::Compare { operator, when, jump_mask: jumps, a, b, target } => {
                    let is_taken = match self.int_pair(a, b) {
                        // `Ordering` is −1, 0 or 1, so adding 1 gives its bit in the mask.
                        Some((a, b)) => jumps >> (a.cmp(&b) as i8 + 1) & 1 == 1,
                        None => self.compare(operator, a, b)? == when,
                    };
                    if is_taken {
                        *pc = target as usize;
                    }
                }
                Instruction::Member { when, entry, set, target } => {
                    let (set, entry) =
                        (&self.program.sets[set as usize], self.heap.as_int(self.get(entry)));
                    if entry.is_some_and(|entry| set.get(entry as usize) == Some(&true)) == when {
                        *pc = target as usize;
                    }
                }
                Instruction::Test { when, condition: flag, target } => {
                    if self.heap.require_bool(self.get(flag))? == when {
                        *pc = target as usize;
                    }
                }
                Instruction::Jump { target } => *pc = target as usize,
                Instruction::LoopBack { target } => {
                    self.heap.charge_steps(*pc - target as usize)?;
                    *pc = target as usize;
                }
                Instruction::ForNext { to, list, index, target } => {
                    if self.advance(to, list, index)? {
                        self.heap.charge_steps(*pc - target as usize)?;
                        *pc = target as usize;
                    }
                }
                Instruction::Seats { to, keyword } => {
                    self.set(to, self.program.seat_keywords[self.current_seat][keyword as usize]);
                }
                Instruction::OtherSeat { to, nth } => {
                    self.set(to, ScriptValue::Int(self.other_seat(nth) as i64 + 1));
                }
                Instruction::OtherSeatField { to, nth, field } => {
                    self.set(
                        to,
                        self.seats[self.other_seat(nth) * self.program.per_seat + field as usize],
                    );
                }
                Instruction::Field { to, seat, field } => {
                    self.registers[to as usize] = match self.get(seat) {
                        ScriptValue::List(_) => self.gather_field(seat, field)?,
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
                | Instruction::TakeCard { .. }
                | Instruction::Shuffle { .. }
                    if draws.should_pause() =>
                {
                    return Ok(TurnExit::Pause);
                }
                Instruction::Roll { to, die } => self.roll(to, die, draws)?,
                Instruction::RollSeveral { to, die, count } => {
                    self.roll_several(to, die, count, draws)?
                }
                Instruction::Pick { to, weights } => self.pick(to, weights, draws)?,
                Instruction::Chance { to, p } => self.chance(to, p, draws)?,
                Instruction::TakeCard { to, deck } => self.take_card(to, deck, draws)?,
                Instruction::Shuffle { to, list } => self.shuffle(to, list, draws)?,
                Instruction::AddToCounter { counter, amount } => {
                    self.add_to_counter(counter, amount)?
                }
                Instruction::Win { .. } | Instruction::End { .. } => {
                    self.ending = self.ending(*instruction)?;
                    let Some(score) = self.program.score else { return Ok(self.ending) };
                    *pc = score;
                }
                Instruction::Score { value } => {
                    self.score = Some(self.final_score(value)?);
                    return Ok(self.ending);
                }
                Instruction::StartGame => {
                    self.is_in_setup = false;
                    return Ok(TurnExit::Ready);
                }
                Instruction::Again => return Ok(TurnExit::Again),
                Instruction::Stop => return Ok(TurnExit::Stop),
                Instruction::Interact => return Ok(TurnExit::Interact),
            }
        }
    }

    #[inline(never)]
    fn apply(
        &mut self,
        operator: Operation,
        to: Register,
        operands: &[Register],
    ) -> RuntimeResult<()> {
        self.operands.clear();
        self.operands.extend(operands.iter().map(|operand| self.registers[*operand as usize]));
        self.registers[to as usize] =
            self.heap.apply(operator, &self.operands, &mut self.scratch)?;
        Ok(())
    }

    fn compare(&mut self, operator: Operation, a: Register, b: Register) -> RuntimeResult<bool> {
        match (operator, self.get(a), self.get(b)) {
            (Operation::Equal, ScriptValue::Str(a), ScriptValue::Str(b)) => Ok(a == b),
            (Operation::Unequal, ScriptValue::Str(a), ScriptValue::Str(b)) => Ok(a != b),
            (_, a, b) => {
                let result = self.heap.apply(operator, &[a, b], &mut self.scratch)?;
                self.heap.require_bool(result)
            }
        }
    }

    /// Stores a `for` loop's next list entry or map key in `to`. Returns false at the end.
    #[inline(always)]
    fn advance(&mut self, to: Register, list: Register, index: Register) -> RuntimeResult<bool> {
        let ScriptValue::Int(at) = self.get(index) else {
            unreachable!("a loop sets its index first")
        };
        let (slice, stride) = match self.get(list) {
            ScriptValue::List(list) => (list, 1),
            ScriptValue::Map(map) => (map, 2),
            other => {
                return Err(self
                    .heap
                    .type_error("`for`", "a list", other)
                    .hint("to repeat n times, write `for i in 1..n`"));
            }
        };
        let Some(&entry) = self.heap.entries(slice).get(at as usize) else { return Ok(false) };
        self.set(to, entry);
        self.set(index, ScriptValue::Int(at + stride));
        Ok(true)
    }

    fn ending(&self, instruction: Instruction) -> RuntimeResult<TurnExit> {
        Ok(match instruction {
            Instruction::End { name } => TurnExit::End(name),
            Instruction::Win { seat: Some(seat) } => {
                TurnExit::Win(self.seat(self.get(seat), "`win`")? as u8)
            }
            _ => TurnExit::Win(self.current_seat as u8),
        })
    }

    fn final_score(&self, value: Register) -> RuntimeResult<FinalScore> {
        let value = self.get(value);
        let number = self
            .heap
            .scalar(value)
            .ok_or_else(|| self.heap.type_error("`score`", "a number", value))?;
        FinalScore::new(number.to_f64())
            .ok_or_else(|| RuntimeError::new("this score is beyond ±10¹⁵⁰"))
    }

    fn add_to_counter(&mut self, counter: u32, amount: Register) -> RuntimeResult<()> {
        let amount = self.get(amount);
        let number = self
            .heap
            .scalar(amount)
            .ok_or_else(|| self.heap.type_error("a counter", "a number", amount))?;
        self.counter_deltas[counter as usize] += number.to_f64();
        if self.counter_deltas[counter as usize].is_finite() {
            Ok(())
        } else {
            Err(RuntimeError::limit_exceeded("this amount overflows the counter"))
        }
    }
}
