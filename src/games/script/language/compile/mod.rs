//! Compiles the AST to bytecode for one set of parameter values, with constant folding and removal
//! of dead branches. `loops` compiles `for`, and `places` compiles changes to variables.

mod loops;
mod places;

use super::ast::{Assignable, DrawKind, ExprKind, Expression, Script, Section, Span, Statement};
use super::const_eval::fold;
use super::operator::Operation;
use super::program::{Address, Instruction, Program, Register};
use super::value::ScriptValue;

/// A constant list or map gets a membership table if its members are all integers in
/// `0..MAX_SET_MEMBER`.
const MAX_SET_MEMBER: i64 = 16_384;
const MIN_SET_TABLE_LEN: usize = 1024;

/// Compiles `scripts` into `program`, which must already have its heap, its counts, and the registers
/// of the variables and locals. With `trap_on_interaction`, an [`Instruction::Interact`] precedes
/// each interaction.
pub fn compile(
    program: Program,
    scripts: &[Script],
    constants: &[ScriptValue],
    trap_on_interaction: bool,
) -> Program {
    let mut compiler =
        Compiler { program, constants, labels: Vec::new(), trap_on_interaction, unrolled: None };
    compiler.program.heap.steps = 0;
    for script in scripts {
        compiler.script(script);
    }
    let Compiler { mut program, labels, .. } = compiler;
    for target in program.instructions.iter_mut().filter_map(Instruction::target) {
        *target = labels[*target as usize];
    }
    program.heap.steps = 0;
    let everyone: Vec<ScriptValue> = (1..=program.players as i64).map(ScriptValue::Int).collect();
    for current_seat in 0..program.players {
        let others: Vec<ScriptValue> =
            [&everyone[..current_seat], &everyone[current_seat + 1..]].concat();
        let [me, next, previous] = [0, 1, program.players - 1]
            .map(|ahead| everyone[(current_seat + ahead) % program.players]);
        let [others, everyone] =
            [&others, &everyone].map(|seats| program.heap.list(seats).expect("seats are few"));
        program.seat_keywords.push([me, next, previous, others, everyone]);
    }
    program
}

struct Compiler<'a> {
    program: Program,
    constants: &'a [ScriptValue],
    labels: Vec<Address>,
    trap_on_interaction: bool,
    /// While a loop over `others` is unrolled: its variable, and the current position in `others`.
    unrolled: Option<(usize, u32)>,
}

impl Compiler<'_> {
    fn emit(&mut self, instruction: Instruction, span: &Span) {
        self.program.instructions.push(instruction);
        self.program.spans.push(span.clone());
    }

    fn mark_interaction(&mut self) {
        self.program.may_interact = true;
        if self.trap_on_interaction {
            self.emit(Instruction::Interact, &(0..0));
        }
    }

    fn new_register(&mut self, item: ScriptValue) -> Register {
        self.program.registers.push(item);
        self.program.registers.len() as Register - 1
    }

    fn new_label(&mut self) -> Address {
        self.labels.push(0);
        self.labels.len() as Address - 1
    }

    fn bind_label(&mut self, label: Address) {
        self.labels[label as usize] = self.program.instructions.len() as Address;
    }

    fn variable(&mut self, variable: Assignable) -> Register {
        let register = (match variable {
            Assignable::Shared(index) => {
                self.mark_interaction();
                index
            }
            Assignable::Player(index) => self.program.shared + index,
            Assignable::Local(index) => self.program.shared + self.program.per_seat + index,
        }) as Register;
        if let Some(nth) = self.nth_other(ExprKind::Variable(variable)) {
            self.mark_interaction();
            self.emit(Instruction::OtherSeat { to: register, nth }, &(0..0));
        }
        register
    }

    fn fold(&mut self, expression: &Expression) -> Expression {
        fold(expression, self.constants, &mut self.program.heap)
    }

    fn script(&mut self, script: &Script) {
        let start = Some(self.program.instructions.len());
        match script.section {
            Section::Turn => {}
            Section::Setup => {
                self.program.setup = start;
                // Only seat 1 runs the setup, so the seats differ.
                self.mark_interaction();
            }
            Section::Score => self.program.score = start,
        }
        self.block(&script.block);
        self.statement(&Statement::Stop);
    }

    fn block(&mut self, block: &[Statement]) {
        for statement in block {
            self.statement(statement);
        }
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Assign { target, operator, value } => {
                let (target, value) = (self.fold(target), self.fold(value));
                self.assign(&target, *operator, &value);
            }
            Statement::AddToCounter { counter, amount } => {
                let folded = self.fold(amount);
                let count = Instruction::AddToCounter {
                    counter: *counter as u32,
                    amount: self.compile_expr(&folded),
                };
                self.emit(count, &amount.span);
            }
            Statement::If { arms, otherwise } => self.conditional(arms, otherwise),
            Statement::For { local, list, body } => {
                let list = self.fold(list);
                self.for_loop(*local, &list, body);
            }
            Statement::While { condition, body } => {
                let (condition, top, done) =
                    (self.fold(condition), self.new_label(), self.new_label());
                self.bind_label(top);
                self.branch(&condition, false, done);
                self.block(body);
                self.emit(Instruction::LoopBack { target: top }, &condition.span);
                self.bind_label(done);
            }
            Statement::Win(None) => self.emit(Instruction::Win { seat: None }, &(0..0)),
            Statement::Win(Some(seat)) => {
                self.mark_interaction();
                let folded = self.fold(seat);
                let win = Instruction::Win { seat: Some(self.compile_expr(&folded)) };
                self.emit(win, &seat.span);
            }
            Statement::End(name) => {
                self.mark_interaction();
                self.emit(Instruction::End { name: name.map(|name| name as u8) }, &(0..0));
            }
            Statement::Again(span) => self.emit(Instruction::Again, span),
            Statement::Stop => match self.program.section_at(self.program.instructions.len()) {
                Section::Setup => self.emit(Instruction::StartGame, &(0..0)),
                _ => self.emit(Instruction::Stop, &(0..0)),
            },
            Statement::Score(value) => {
                let folded = self.fold(value);
                let score = Instruction::Score { value: self.compile_expr(&folded) };
                self.emit(score, &value.span);
            }
        }
    }

    fn conditional(&mut self, arms: &[(Expression, Vec<Statement>)], otherwise: &[Statement]) {
        let (done, mut last_block) = (self.new_label(), otherwise);
        for (index, (condition, body)) in arms.iter().enumerate() {
            let condition = self.fold(condition);
            match condition.kind {
                ExprKind::Literal(ScriptValue::False) => continue,
                ExprKind::Literal(ScriptValue::True) => {
                    last_block = body;
                    break;
                }
                _ => {}
            }
            let next = self.new_label();
            self.branch(&condition, false, next);
            self.block(body);
            if index + 1 < arms.len() || !otherwise.is_empty() {
                self.emit(Instruction::Jump { target: done }, &condition.span);
            }
            self.bind_label(next);
        }
        self.block(last_block);
        self.bind_label(done);
    }

    /// Compiles the seat operand of a field access, which counts as an interaction.
    fn seat(&mut self, seat: &Expression) -> Register {
        self.mark_interaction();
        self.compile_expr(seat)
    }

    /// Compiles an expression, and returns the register that holds its value. That may be a
    /// variable's own register, so the caller must treat it as read-only.
    fn compile_expr(&mut self, expression: &Expression) -> Register {
        match expression.kind {
            ExprKind::Literal(item) => self.new_register(item),
            ExprKind::Variable(variable) => self.variable(variable),
            _ => {
                let to = self.new_register(ScriptValue::None);
                self.compile_into(expression, to);
                to
            }
        }
    }

    /// Compiles an expression into `to`, which is written last, so the expression may read it.
    fn compile_into(&mut self, expression: &Expression, to: Register) {
        let Expression { kind, operands, span, .. } = expression;
        let instruction = match (*kind, &operands[..]) {
            (ExprKind::Literal(_) | ExprKind::Variable(_), _) => {
                Instruction::Copy { to, from: self.compile_expr(expression) }
            }
            (ExprKind::Seats(keyword), _) => {
                self.mark_interaction();
                Instruction::Seats { to, keyword }
            }
            (ExprKind::Field(field), [seat]) => match self.nth_other(seat.kind) {
                Some(nth) => {
                    self.mark_interaction();
                    Instruction::OtherSeatField { to, nth, field: field as u32 }
                }
                None => Instruction::Field { to, seat: self.seat(seat), field: field as u32 },
            },
            (ExprKind::Apply(operator), _) => {
                let registers = self.operands(operands);
                if operator == Operation::Index
                    && matches!(operands[1].kind, ExprKind::Apply(Operation::Range))
                    && let Some(Instruction::Range { is_index, .. }) =
                        self.program.instructions.last_mut()
                {
                    *is_index = true;
                }
                return self.apply(operator, &registers, to, span);
            }
            (ExprKind::And | ExprKind::Or, _) => {
                let [yes, no] = [true, false].map(|flag| {
                    Expression::new(
                        ExprKind::Literal(ScriptValue::from_bool(flag)),
                        Vec::new(),
                        span.clone(),
                    )
                });
                return self.compile_select(expression, &yes, &no, to);
            }
            (ExprKind::If, [condition, yes, no]) => {
                return self.compile_select(condition, yes, no, to);
            }
            (ExprKind::Draw(DrawKind::Roll), [die]) => {
                Instruction::Roll { to, die: self.compile_expr(die) }
            }
            (ExprKind::Draw(DrawKind::Roll), [_, _]) => {
                let registers = self.operands(operands);
                Instruction::RollSeveral { to, die: registers[0], count: registers[1] }
            }
            (ExprKind::Draw(DrawKind::Pick), [weights]) => {
                Instruction::Pick { to, weights: self.compile_expr(weights) }
            }
            (ExprKind::Draw(DrawKind::Chance), [p]) => {
                Instruction::Chance { to, p: self.compile_expr(p) }
            }
            (ExprKind::Draw(DrawKind::Card), [deck]) => {
                Instruction::Copy { to, from: self.take_card(deck, span) }
            }
            (ExprKind::Draw(DrawKind::Shuffle), [list]) => {
                Instruction::Shuffle { to, list: self.compile_expr(list) }
            }
            _ => unreachable!("{kind:?} is folded away, or rejected by the parser"),
        };
        self.emit(instruction, span);
    }

    fn compile_select(
        &mut self,
        condition: &Expression,
        yes: &Expression,
        no: &Expression,
        to: Register,
    ) {
        if let ExprKind::Literal(item) = condition.kind
            && let Some(holds) = item.as_bool()
        {
            return self.compile_into(if holds { yes } else { no }, to);
        }
        let (otherwise, done) = (self.new_label(), self.new_label());
        self.branch(condition, false, otherwise);
        self.compile_into(yes, to);
        self.emit(Instruction::Jump { target: done }, &condition.span);
        self.bind_label(otherwise);
        self.compile_into(no, to);
        self.bind_label(done);
    }

    fn apply(&mut self, operator: Operation, operands: &[Register], to: Register, span: &Span) {
        let instruction = match (operator, operands) {
            (Operation::Add, &[a, b]) => Instruction::Add { to, a, b },
            (Operation::Subtract, &[a, b]) => Instruction::Subtract { to, a, b },
            (Operation::Index, &[collection, index]) => {
                Instruction::Index { to, collection, index }
            }
            (Operation::Len, &[list]) => Instruction::Len { to, list },
            (Operation::Range, &[first, last]) => {
                Instruction::Range { to, first, last, is_index: false }
            }
            (Operation::Replace, &[collection, index, entry]) if collection == to => {
                Instruction::Replace { collection, index, entry }
            }
            _ => {
                let first = self.program.operands.len() as u32;
                self.program.operands.extend(operands);
                Instruction::Apply { operator, to, first, count: operands.len() as u32 }
            }
        };
        self.emit(instruction, span);
    }

    /// Emits a jump to `target` that is taken if the condition equals `when`. `and` and `or`
    /// short-circuit.
    fn branch(&mut self, condition: &Expression, when: bool, target: Address) {
        let instruction = match (condition.kind, &condition.operands[..]) {
            (ExprKind::Literal(item), _) if item.as_bool() == Some(when) => {
                Instruction::Jump { target }
            }
            (ExprKind::Literal(ScriptValue::False | ScriptValue::True), _) => return,
            (ExprKind::Apply(Operation::Not), [inner]) => return self.branch(inner, !when, target),
            (ExprKind::And | ExprKind::Or, [first, second]) => {
                let (short_circuit, after) =
                    (matches!(condition.kind, ExprKind::Or), self.new_label());
                self.branch(
                    first,
                    short_circuit,
                    if short_circuit == when { target } else { after },
                );
                self.branch(second, when, target);
                return self.bind_label(after);
            }
            (ExprKind::Apply(operator), [a, b]) => {
                if let Some(truth_table) = operator.truth_table() {
                    let jumps: u8 =
                        (0..3).map(|bit| u8::from(truth_table[bit] == when) << bit).sum();
                    let registers = self.operands(&condition.operands);
                    Instruction::Compare {
                        operator,
                        when,
                        jump_mask: jumps,
                        a: registers[0],
                        b: registers[1],
                        target,
                    }
                } else if operator == Operation::In
                    && let Some(members) = self.membership_table(b)
                {
                    self.program.sets.push(members);
                    let set = self.program.sets.len() as u32 - 1;
                    Instruction::Member { when, entry: self.compile_expr(a), set, target }
                } else {
                    Instruction::Test { when, condition: self.compile_expr(condition), target }
                }
            }
            _ => Instruction::Test { when, condition: self.compile_expr(condition), target },
        };
        self.emit(instruction, &condition.span);
    }

    fn membership_table(&self, collection: &Expression) -> Option<Vec<bool>> {
        let (slice, stride) = match collection.kind {
            ExprKind::Literal(ScriptValue::List(list)) => (list, 1),
            ExprKind::Literal(ScriptValue::Map(map)) => (map, 2),
            _ => return None,
        };
        // With a minimum size, most lookups are in bounds, so the bounds check is rarely
        // mispredicted.
        let mut members: Vec<bool> = vec![false; MIN_SET_TABLE_LEN];
        for entry in self.program.heap.entries(slice).iter().step_by(stride) {
            let ScriptValue::Int(member @ 0..MAX_SET_MEMBER) = *entry else { return None };
            members.resize(members.len().max(member as usize + 1), false);
            members[member as usize] = true;
        }
        Some(members)
    }
}
