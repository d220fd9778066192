//! Syntax → a program. Whatever the parameters decide is worked out here, once.

mod loops;

use super::constant::fold;
use super::item::RuleItem;
use super::operator::Operation;
use super::program::{Address, Instruction, Program, Register};
use super::syntax::{Assignable, DrawKind, Expression, Form, Span, Statement};

/// A constant list of whole numbers below this gets a table of its members.
const LARGEST_SET: i64 = 16_384;
const SMALLEST_SET: usize = 1024;

/// `program` comes with its heap, its counts, and the registers of the variables and the locals.
/// With `marks_interaction`, it gets an [`Instruction::Interact`] before each interaction.
pub fn compile(
    program: Program,
    rules: &[Statement],
    constants: &[RuleItem],
    marks_interaction: bool,
) -> Program {
    let mut compiler =
        Compiler { program, constants, labels: Vec::new(), marks_interaction, unrolled: None };
    compiler.program.heap.steps = 0;
    compiler.block(rules);
    compiler.emit(Instruction::Stop, &(0..0));
    let Compiler { mut program, labels, .. } = compiler;
    for goal in program.instructions.iter_mut().filter_map(Instruction::goal) {
        *goal = labels[*goal as usize];
    }
    program.heap.steps = 0;
    let everyone: Vec<RuleItem> = (1..=program.players as i64).map(RuleItem::Whole).collect();
    for mover in 0..program.players {
        let others: Vec<RuleItem> = [&everyone[..mover], &everyone[mover + 1..]].concat();
        let [me, next, previous] =
            [0, 1, program.players - 1].map(|ahead| everyone[(mover + ahead) % program.players]);
        let [others, everyone] =
            [&others, &everyone].map(|seats| program.heap.list(seats).expect("seats are few"));
        program.seat_words.push([me, next, previous, others, everyone]);
    }
    program
}

struct Compiler<'a> {
    program: Program,
    constants: &'a [RuleItem],
    labels: Vec<Address>,
    marks_interaction: bool,
    /// Within a loop over `others` that is written out: its local, and which of them it stands for.
    unrolled: Option<(usize, u32)>,
}

impl Compiler<'_> {
    fn emit(&mut self, instruction: Instruction, span: &Span) {
        self.program.instructions.push(instruction);
        self.program.spans.push(span.clone());
    }

    fn interact(&mut self) {
        self.program.may_interact = true;
        if self.marks_interaction {
            self.emit(Instruction::Interact, &(0..0));
        }
    }

    fn register(&mut self, item: RuleItem) -> Register {
        self.program.registers.push(item);
        self.program.registers.len() as Register - 1
    }

    fn label(&mut self) -> Address {
        self.labels.push(0);
        self.labels.len() as Address - 1
    }

    fn place(&mut self, label: Address) {
        self.labels[label as usize] = self.program.instructions.len() as Address;
    }

    fn variable(&mut self, variable: Assignable) -> Register {
        let register = (match variable {
            Assignable::Shared(index) => {
                self.interact();
                index
            }
            Assignable::Player(index) => self.program.shared + index,
            Assignable::Local(index) => self.program.shared + self.program.own + index,
        }) as Register;
        if let Some(nth) = self.nth_other(Form::Variable(variable)) {
            self.interact();
            self.emit(Instruction::Other { to: register, nth }, &(0..0));
        }
        register
    }

    fn fold(&mut self, expression: &Expression) -> Expression {
        fold(expression, self.constants, &mut self.program.heap)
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
            Statement::Count { counter, amount } => {
                let folded = self.fold(amount);
                let count =
                    Instruction::Count { counter: *counter as u32, amount: self.value(&folded) };
                self.emit(count, &amount.span);
            }
            Statement::If { arms, otherwise } => self.conditional(arms, otherwise),
            Statement::For { local, list, body } => {
                let list = self.fold(list);
                self.for_loop(*local, &list, body);
            }
            Statement::While { condition, body } => {
                let (condition, top, done) = (self.fold(condition), self.label(), self.label());
                self.place(top);
                self.branch(&condition, false, done);
                self.block(body);
                self.emit(Instruction::Repeat { goal: top }, &condition.span);
                self.place(done);
            }
            Statement::Win(None) => self.emit(Instruction::Win { seat: None }, &(0..0)),
            Statement::Win(Some(seat)) => {
                self.interact();
                let folded = self.fold(seat);
                let win = Instruction::Win { seat: Some(self.value(&folded)) };
                self.emit(win, &seat.span);
            }
            Statement::End(name) => {
                self.interact();
                self.emit(Instruction::End { name: name.map(|name| name as u8) }, &(0..0));
            }
            Statement::Again(span) => self.emit(Instruction::Again, span),
            Statement::Stop => self.emit(Instruction::Stop, &(0..0)),
        }
    }

    fn conditional(&mut self, arms: &[(Expression, Vec<Statement>)], otherwise: &[Statement]) {
        let (done, mut last_block) = (self.label(), otherwise);
        for (index, (condition, body)) in arms.iter().enumerate() {
            let condition = self.fold(condition);
            match condition.form {
                Form::Literal(RuleItem::False) => continue,
                Form::Literal(RuleItem::True) => {
                    last_block = body;
                    break;
                }
                _ => {}
            }
            let next = self.label();
            self.branch(&condition, false, next);
            self.block(body);
            if index + 1 < arms.len() || !otherwise.is_empty() {
                self.emit(Instruction::Jump { goal: done }, &condition.span);
            }
            self.place(next);
        }
        self.block(last_block);
        self.place(done);
    }

    fn assign(&mut self, target: &Expression, operator: Option<Operation>, value: &Expression) {
        if let (Form::Variable(variable), None) = (target.form, operator) {
            let to = self.variable(variable);
            return self.value_into(value, to);
        }
        let (mut root, mut path): (&Expression, Vec<&Expression>) = (target, Vec::new());
        while let Form::Apply(Operation::Index) = root.form {
            path.push(root);
            root = &root.operands[0];
        }
        let seat =
            root.operands.first().map(|seat| (self.seat(seat), self.register(RuleItem::None)));
        let mut held = match (root.form, seat) {
            (Form::Field(field), Some((seat, to))) => {
                self.emit(Instruction::Field { to, seat, field: field as u32 }, &root.span);
                to
            }
            _ => self.value(root),
        };
        // Each list on the way to the entry is taken out, and then put back with its entry replaced.
        let mut taken: Vec<([Register; 3], &Span)> = Vec::new();
        for (depth, step) in path.iter().enumerate().rev() {
            let (index, to) = (self.value(&step.operands[1]), self.register(RuleItem::None));
            if depth > 0 || operator.is_some() {
                self.emit(Instruction::Index { to, whole: held, index }, &step.span);
            }
            taken.push(([held, index, to], &step.span));
            held = to;
        }
        match operator {
            Some(operator) => {
                let operands = [held, self.value(value)];
                self.apply(operator, &operands, held, &(target.span.start..value.span.end));
            }
            None => self.value_into(value, held),
        }
        for (operands, span) in taken.into_iter().rev() {
            self.apply(Operation::Replace, &operands, operands[0], span);
        }
        if let (Form::Field(field), Some((seat, from))) = (root.form, seat) {
            self.emit(Instruction::SetField { seat, field: field as u32, from }, &root.span);
        }
    }

    /// The seat before a `.`.
    fn seat(&mut self, seat: &Expression) -> Register {
        self.interact();
        self.value(seat)
    }

    /// A register that holds the value, and must not be written.
    fn value(&mut self, expression: &Expression) -> Register {
        match expression.form {
            Form::Literal(item) => self.register(item),
            Form::Variable(variable) => self.variable(variable),
            _ => {
                let to = self.register(RuleItem::None);
                self.value_into(expression, to);
                to
            }
        }
    }

    /// `to` is written last, so the expression may read it.
    fn value_into(&mut self, expression: &Expression, to: Register) {
        let Expression { form, operands, span, .. } = expression;
        let instruction = match (*form, &operands[..]) {
            (Form::Literal(_) | Form::Variable(_), _) => {
                Instruction::Copy { to, from: self.value(expression) }
            }
            (Form::Seats(word), _) => {
                self.interact();
                Instruction::Seats { to, word }
            }
            (Form::Field(field), [seat]) if let Some(nth) = self.nth_other(seat.form) => {
                self.interact();
                Instruction::OthersField { to, nth, field: field as u32 }
            }
            (Form::Field(field), [seat]) => {
                Instruction::Field { to, seat: self.seat(seat), field: field as u32 }
            }
            (Form::Apply(operator), _) => {
                let operands: Vec<Register> = operands.iter().map(|it| self.value(it)).collect();
                return self.apply(operator, &operands, to, span);
            }
            (Form::And | Form::Or, _) => {
                let [yes, no] = [true, false].map(|flag| {
                    Expression::new(Form::Literal(RuleItem::flag(flag)), Vec::new(), span.clone())
                });
                return self.choose(expression, &yes, &no, to);
            }
            (Form::If, [condition, yes, no]) => return self.choose(condition, yes, no, to),
            (Form::Draw(DrawKind::Roll), [die]) => Instruction::Roll { to, die: self.value(die) },
            (Form::Draw(DrawKind::Roll), [die, count]) => {
                Instruction::RollSeveral { to, die: self.value(die), count: self.value(count) }
            }
            (Form::Draw(DrawKind::Pick), [weights]) => {
                Instruction::Pick { to, weights: self.value(weights) }
            }
            (Form::Draw(DrawKind::Chance), [p]) => Instruction::Chance { to, p: self.value(p) },
            _ => unreachable!("{form:?} is folded away, or refused by the parser"),
        };
        self.emit(instruction, span);
    }

    fn choose(&mut self, condition: &Expression, yes: &Expression, no: &Expression, to: Register) {
        if let Form::Literal(item) = condition.form
            && let Some(holds) = item.as_flag()
        {
            return self.value_into(if holds { yes } else { no }, to);
        }
        let (otherwise, done) = (self.label(), self.label());
        self.branch(condition, false, otherwise);
        self.value_into(yes, to);
        self.emit(Instruction::Jump { goal: done }, &condition.span);
        self.place(otherwise);
        self.value_into(no, to);
        self.place(done);
    }

    fn apply(&mut self, operator: Operation, operands: &[Register], to: Register, span: &Span) {
        let instruction = match (operator, operands) {
            (Operation::Add, &[a, b]) => Instruction::Add { to, a, b },
            (Operation::Subtract, &[a, b]) => Instruction::Subtract { to, a, b },
            (Operation::Index, &[whole, index]) => Instruction::Index { to, whole, index },
            _ => {
                let first = self.program.operands.len() as u32;
                self.program.operands.extend(operands);
                Instruction::Apply { operator, to, first, count: operands.len() as u32 }
            }
        };
        self.emit(instruction, span);
    }

    /// Jumps to `goal` if the condition comes out as `when`.
    fn branch(&mut self, condition: &Expression, when: bool, goal: Address) {
        let instruction = match (condition.form, &condition.operands[..]) {
            (Form::Literal(item), _) if item.as_flag() == Some(when) => Instruction::Jump { goal },
            (Form::Literal(RuleItem::False | RuleItem::True), _) => return,
            (Form::Apply(Operation::Not), [inner]) => return self.branch(inner, !when, goal),
            (Form::And | Form::Or, [first, second]) => {
                let (deciding, after) = (matches!(condition.form, Form::Or), self.label());
                self.branch(first, deciding, if deciding == when { goal } else { after });
                self.branch(second, when, goal);
                return self.place(after);
            }
            (Form::Apply(operator), [a, b]) => {
                if let Some(verdicts) = operator.verdicts() {
                    let jumps: u8 = (0..3).map(|bit| u8::from(verdicts[bit] == when) << bit).sum();
                    Instruction::Compare {
                        operator,
                        when,
                        jumps,
                        a: self.value(a),
                        b: self.value(b),
                        goal,
                    }
                } else if operator == Operation::In
                    && let Some(members) = self.members(b)
                {
                    self.program.sets.push(members);
                    let set = self.program.sets.len() as u32 - 1;
                    Instruction::Member { when, entry: self.value(a), set, goal }
                } else {
                    Instruction::Test { when, flag: self.value(condition), goal }
                }
            }
            _ => Instruction::Test { when, flag: self.value(condition), goal },
        };
        self.emit(instruction, &condition.span);
    }

    fn members(&self, whole: &Expression) -> Option<Vec<bool>> {
        let (slice, stride) = match whole.form {
            Form::Literal(RuleItem::List(list)) => (list, 1),
            Form::Literal(RuleItem::Map(map)) => (map, 2),
            _ => return None,
        };
        // Most entries that are looked for then lie within the table, which saves a mispredicted jump.
        let mut members: Vec<bool> = vec![false; SMALLEST_SET];
        for entry in self.program.heap.entries(slice).iter().step_by(stride) {
            let RuleItem::Whole(member @ 0..LARGEST_SET) = *entry else { return None };
            members.resize(members.len().max(member as usize + 1), false);
            members[member as usize] = true;
        }
        Some(members)
    }
}
