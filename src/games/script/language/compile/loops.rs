//! Compiles `for` loops, and unrolls short loops over `others`.

use super::super::program::Instruction;
use super::Compiler;
use crate::games::script::language::ast::{
    Assignable, ExprKind, Expression, SeatKeyword, Statement,
};
use crate::games::script::language::value::ScriptValue;

/// A loop over `others` is unrolled for up to this many players, because interpreted games spend
/// much of their time in such loops.
const MAX_PLAYERS_UNROLLED: usize = 8;

impl Compiler<'_> {
    pub(super) fn for_loop(&mut self, local: usize, list: &Expression, body: &[Statement]) {
        if matches!(list.kind, ExprKind::Literal(ScriptValue::List(entries)) if entries.length() == 0)
        {
            return;
        }
        let is_over_few_others = matches!(list.kind, ExprKind::Seats(SeatKeyword::Others))
            && self.program.players <= MAX_PLAYERS_UNROLLED;
        if is_over_few_others && can_be_unrolled(body, local) {
            for nth in 0..self.program.players as u32 - 1 {
                self.unrolled = Some((local, nth));
                self.block(body);
            }
            self.unrolled = None;
            return;
        }
        let (start, may_interact) = (self.program.instructions.len(), self.program.may_interact);
        let (iterable, index) =
            (self.new_register(ScriptValue::None), self.new_register(ScriptValue::None));
        self.compile_into(list, iterable);
        let (zero, top, test) =
            (self.new_register(ScriptValue::Int(0)), self.new_label(), self.new_label());
        self.emit(Instruction::Copy { to: index, from: zero }, &list.span);
        self.emit(Instruction::Jump { target: test }, &list.span);
        self.bind_label(top);
        let body_start = self.program.instructions.len();
        self.block(body);
        // If constant folding emptied a loop over seats, drop the loop, so that it does not count
        // as an interaction.
        if self.program.instructions.len() == body_start && matches!(list.kind, ExprKind::Seats(_))
        {
            self.program.instructions.truncate(start);
            self.program.spans.truncate(start);
            self.program.may_interact = may_interact;
            return;
        }
        self.bind_label(test);
        let to = self.variable(Assignable::Local(local));
        self.emit(Instruction::ForNext { to, list: iterable, index, target: top }, &list.span);
    }

    /// Returns the current position in `others`, if `kind` is the variable of the loop that is
    /// being unrolled.
    pub(super) fn nth_other(&self, kind: ExprKind) -> Option<u32> {
        let (local, nth) = self.unrolled?;
        matches!(kind, ExprKind::Variable(Assignable::Local(index)) if index == local)
            .then_some(nth)
    }
}

/// Whether the body has no nested `for`, whose copies would multiply, and never assigns to the loop
/// variable.
fn can_be_unrolled(body: &[Statement], local: usize) -> bool {
    body.iter().all(|statement| match statement {
        Statement::For { .. } => false,
        Statement::While { body, .. } => can_be_unrolled(body, local),
        Statement::If { arms, otherwise } => {
            arms.iter().all(|(_, body)| can_be_unrolled(body, local))
                && can_be_unrolled(otherwise, local)
        }
        Statement::Assign { target, .. } => {
            !matches!(target.kind, ExprKind::Variable(Assignable::Local(index)) if index == local)
        }
        _ => true,
    })
}
