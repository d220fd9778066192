//! Compiles changes to a *place*: a variable or a seat's field, with any indices.

use super::super::ast::{ExprKind, Expression, Span};
use super::super::operator::Operation;
use super::super::program::{Instruction, Register};
use super::super::value::ScriptValue;
use super::Compiler;

impl Compiler<'_> {
    pub(super) fn assign(
        &mut self,
        target: &Expression,
        operator: Option<Operation>,
        value: &Expression,
    ) {
        if let (ExprKind::Variable(variable), None) = (target.kind, operator) {
            let to = self.variable(variable);
            return self.compile_into(value, to);
        }
        // The card may come from the target itself, which must therefore be loaded afterwards.
        let evaluated: Option<Register> = value.takes_a_card().then(|| self.compile_expr(value));
        self.update(target, operator.is_some(), |this, place| match (operator, evaluated) {
            (Some(operator), _) => {
                let operands = [place, evaluated.unwrap_or_else(|| this.compile_expr(value))];
                this.apply(operator, &operands, place, &(target.span.start..value.span.end));
            }
            (None, Some(from)) => this.emit(Instruction::Copy { to: place, from }, &value.span),
            (None, None) => this.compile_into(value, place),
        });
    }

    /// Compiles operands from left to right. A variable is copied if a later operand may change it.
    pub(super) fn operands(&mut self, operands: &[Expression]) -> Vec<Register> {
        let last_draw = operands.iter().rposition(Expression::takes_a_card).unwrap_or(0);
        let mut registers: Vec<Register> = Vec::new();
        for operand in &operands[..last_draw] {
            let copy = self.new_register(ScriptValue::None);
            self.compile_into(operand, copy);
            registers.push(copy);
        }
        registers.extend(operands[last_draw..].iter().map(|operand| self.compile_expr(operand)));
        registers
    }

    /// Compiles `draw(deck)`, and returns the register that holds the card.
    pub(super) fn take_card(&mut self, deck: &Expression, span: &Span) -> Register {
        let to = self.new_register(ScriptValue::None);
        self.update(deck, true, |this, deck| this.emit(Instruction::TakeCard { to, deck }, span));
        to
    }

    /// `change` emits the code that writes the new value to the register that it is given. That
    /// register holds the old value if `needs_old_value` is set.
    fn update(
        &mut self,
        target: &Expression,
        needs_old_value: bool,
        change: impl FnOnce(&mut Self, Register),
    ) {
        let (mut root, mut path): (&Expression, Vec<&Expression>) = (target, Vec::new());
        while let ExprKind::Apply(Operation::Index) = root.kind {
            path.push(root);
            root = &root.operands[0];
        }
        let seat = root
            .operands
            .first()
            .map(|seat| (self.seat(seat), self.new_register(ScriptValue::None)));
        // An index may take a card from one of the lists on the path, so those are loaded later.
        let mut early_indices: Vec<Option<Register>> = vec![None; path.len()];
        if target.takes_a_card() {
            for (index, step) in early_indices.iter_mut().zip(&path).rev() {
                *index = Some(self.compile_expr(&step.operands[1]));
            }
        }
        let mut current = match (root.kind, seat) {
            (ExprKind::Field(field), Some((seat, to))) => {
                self.emit(Instruction::Field { to, seat, field: field as u32 }, &root.span);
                to
            }
            _ => self.compile_expr(root),
        };
        // Lists are immutable, so load each list on the path to the entry, and then write back
        // updated copies from the innermost outwards.
        let mut write_backs: Vec<([Register; 3], &Span)> = Vec::new();
        for (depth, step) in path.iter().enumerate().rev() {
            let index =
                early_indices[depth].unwrap_or_else(|| self.compile_expr(&step.operands[1]));
            let to = self.new_register(ScriptValue::None);
            if depth > 0 || needs_old_value {
                self.emit(Instruction::Index { to, collection: current, index }, &step.span);
            }
            write_backs.push(([current, index, to], &step.span));
            current = to;
        }
        change(self, current);
        for (operands, span) in write_backs.into_iter().rev() {
            self.apply(Operation::Replace, &operands, operands[0], span);
        }
        if let (ExprKind::Field(field), Some((seat, from))) = (root.kind, seat) {
            self.emit(Instruction::SetField { seat, field: field as u32, from }, &root.span);
        }
    }
}
