//! Liveness analysis of the bytecode. A pass that pauses at a draw saves only its live registers,
//! so paths that differ only in dead values can be merged.

use super::program::{Instruction, Program, Register};

/// Returns the locals and temporaries that are live on entry to each draw, indexed by instruction.
/// State variables and registers that are never written (constants) are left out.
pub fn live_at_draws(program: &Program) -> Vec<Vec<Register>> {
    let count = program.instructions.len();
    let mut predecessors: Vec<Vec<usize>> = vec![Vec::new(); count];
    let mut readers: Vec<Vec<usize>> = vec![Vec::new(); program.registers.len()];
    let mut is_written: Vec<bool> = vec![false; program.registers.len()];
    let mut written_by: Vec<Option<Register>> = Vec::new();
    for (at, mut instruction) in program.instructions.iter().copied().enumerate() {
        if let Some(target) = instruction.target() {
            predecessors[*target as usize].push(at);
        }
        if falls_through(instruction) {
            predecessors[at + 1].push(at);
        }
        let (read, written) = uses_and_def(instruction, program);
        for register in read {
            readers[register as usize].push(at);
        }
        if let Some(register) = written {
            is_written[register as usize] = true;
        }
        written_by.push(written);
    }

    // Walk the control-flow graph backwards from each use of a register, up to its definitions.
    let mut live: Vec<Vec<Register>> = vec![Vec::new(); count];
    let mut last_marked: Vec<Option<Register>> = vec![None; count];
    for (register, mut worklist) in (0..).zip(readers).skip(program.shared + program.per_seat) {
        while let Some(at) = worklist.pop().filter(|_| is_written[register as usize]) {
            if last_marked[at].replace(register) == Some(register) {
                continue;
            }
            if program.instructions[at].is_draw() {
                live[at].push(register);
            }
            worklist.extend(
                predecessors[at]
                    .iter()
                    .filter(|predecessor| written_by[**predecessor] != Some(register)),
            );
        }
    }
    live
}

fn falls_through(instruction: Instruction) -> bool {
    use Instruction::*;
    !matches!(
        instruction,
        Jump { .. }
            | LoopBack { .. }
            | Win { .. }
            | End { .. }
            | Again
            | Stop
            | StartGame
            | Score { .. }
    )
}

/// Returns the registers that the instruction reads, and the one that it overwrites.
fn uses_and_def(instruction: Instruction, program: &Program) -> (Vec<Register>, Option<Register>) {
    use Instruction::*;
    match instruction {
        Apply { to, first, count, .. } => {
            (program.operands[first as usize..][..count as usize].to_vec(), Some(to))
        }
        Copy { to, from: a }
        | Len { to, list: a }
        | Field { to, seat: a, .. }
        | Roll { to, die: a }
        | Pick { to, weights: a }
        | TakeCard { to, deck: a }
        | Shuffle { to, list: a }
        | Chance { to, p: a } => (vec![a], Some(to)),
        Add { to, a, b }
        | Subtract { to, a, b }
        | Index { to, collection: a, index: b }
        | Range { to, first: a, last: b, .. }
        | ForNext { to, list: a, index: b, .. }
        | RollSeveral { to, die: a, count: b } => (vec![a, b], Some(to)),
        Replace { collection, index, entry } => (vec![collection, index, entry], Some(collection)),
        Seats { to, .. } | OtherSeat { to, .. } | OtherSeatField { to, .. } => {
            (Vec::new(), Some(to))
        }
        Compare { a, b, .. } | SetField { seat: a, from: b, .. } => (vec![a, b], None),
        Member { entry: a, .. }
        | Test { condition: a, .. }
        | AddToCounter { amount: a, .. }
        | Score { value: a }
        | Win { seat: Some(a) } => (vec![a], None),
        Jump { .. }
        | LoopBack { .. }
        | Win { seat: None }
        | End { .. }
        | Again
        | Stop
        | StartGame
        | Interact => (Vec::new(), None),
    }
}
