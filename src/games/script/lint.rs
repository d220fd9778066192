//! Lints for game files: warnings about likely mistakes that still leave the game playable.

use super::definition::GameDefinition;
use super::language::ast::{Assignable, DrawKind, ExprKind, Expression, SeatKeyword, Statement};
use super::language::operator::Operation;
use super::language::value::ScriptValue;
use crate::base::text::closest_match;
use crate::param::spec::ValueKind;

pub fn warnings(definition: &GameDefinition) -> Vec<String> {
    let mut exprs: Vec<&Expression> = Vec::new();
    // The index in `exprs` at which each script ends.
    let mut ends: Vec<usize> = Vec::new();
    for script in &definition.scripts {
        collect_expressions(&script.block, &mut exprs);
        ends.push(exprs.len());
    }
    let locate = |expr: &Expression| {
        let index = exprs.iter().position(|it| std::ptr::eq(*it, expr)).expect("it was collected");
        definition.scripts[ends.partition_point(|end| *end <= index)].text.source_span(&expr.span)
    };
    let mut warnings = unused_parameters(definition, &exprs);
    let linted = exprs.iter().filter_map(|expr| Some((*expr, lint_expression(expr)?)));
    for (expr, message) in unmatched_strings(definition, &exprs).into_iter().chain(linted) {
        warnings.push(format!("{}: {message}", locate(expr)));
    }
    warnings
}

fn lint_expression(expr: &Expression) -> Option<String> {
    let [a, b] = &expr.operands[..] else { return None };
    match (expr.kind, a.kind, b.kind) {
        (
            ExprKind::Draw(DrawKind::Roll),
            ExprKind::Literal(ScriptValue::Int(1)),
            ExprKind::Literal(ScriptValue::Int(n)),
        ) => {
            Some(format!("this throws {n} dice of one face; a number from 1 to {n} is `roll({n})`"))
        }
        (ExprKind::Apply(Operation::Equal | Operation::Unequal), _, _)
            if compares_list_to_scalar(a, b) || compares_list_to_scalar(b, a) =>
        {
            Some("a list of the seats' values never equals one value; use `in` or `not in`".into())
        }
        _ => None,
    }
}

/// Whether the operands are a list of seats' values and a single value, such as `others.score` and
/// `score`.
fn compares_list_to_scalar(list: &Expression, scalar: &Expression) -> bool {
    let ExprKind::Field(field) = list.kind else { return false };
    let is_list = matches!(
        list.operands[0].kind,
        ExprKind::Seats(SeatKeyword::Others | SeatKeyword::Everyone)
    );
    match scalar.kind {
        ExprKind::Literal(_) => is_list,
        ExprKind::Variable(variable) => is_list && variable == Assignable::Player(field),
        _ => false,
    }
}

fn collect_expressions<'a>(block: &'a [Statement], exprs: &mut Vec<&'a Expression>) {
    for statement in block {
        match statement {
            Statement::Assign { target, value, .. } => {
                exprs.extend(target.subexpressions());
                exprs.extend(value.subexpressions());
            }
            Statement::AddToCounter { amount: operand, .. }
            | Statement::Win(Some(operand))
            | Statement::Score(operand) => {
                exprs.extend(operand.subexpressions());
            }
            Statement::If { arms, otherwise } => {
                for (condition, body) in arms {
                    exprs.extend(condition.subexpressions());
                    collect_expressions(body, exprs);
                }
                collect_expressions(otherwise, exprs);
            }
            Statement::For { list: head, body, .. }
            | Statement::While { condition: head, body } => {
                exprs.extend(head.subexpressions());
                collect_expressions(body, exprs);
            }
            Statement::Win(None) | Statement::End(_) | Statement::Again(_) | Statement::Stop => {}
        }
    }
}

/// Warns of unused parameters, since a sweep over one would misleadingly find no effect.
fn unused_parameters(definition: &GameDefinition, exprs: &[&Expression]) -> Vec<String> {
    let mut used: Vec<usize> = exprs.iter().filter_map(|expr| expr.as_constant()).collect();
    for declaration in
        definition.constants.iter().chain(&definition.player).chain(&definition.shared)
    {
        used.extend(declaration.initializer.used_constants());
    }
    let mut warnings: Vec<String> = Vec::new();
    for (index, spec) in (definition.first_parameter_index()..).zip(&definition.parameters) {
        if !used.contains(&index) {
            let (file, name) = (&definition.source.name, &spec.name);
            warnings.push(format!("{file}: the rules never use the parameter `{name}`"));
        }
    }
    warnings
}

/// Warns of strings that are tested for but never produced, which usually means a typo.
fn unmatched_strings<'a>(
    definition: &GameDefinition,
    exprs: &[&'a Expression],
) -> Vec<(&'a Expression, String)> {
    // A string parameter can produce any string that appears in the file.
    if definition.parameters.iter().any(|spec| matches!(spec.kind, ValueKind::Choice(_))) {
        return Vec::new();
    }
    let mut searched: Vec<&Expression> = Vec::new();
    for expr in exprs {
        let compared = match expr.kind {
            ExprKind::Apply(Operation::Equal | Operation::Unequal | Operation::In) => {
                &expr.operands[..]
            }
            ExprKind::Apply(Operation::Count | Operation::Find) => &expr.operands[1..],
            _ => continue,
        };
        for operand in compared {
            match operand.kind {
                ExprKind::Apply(Operation::List) => searched.extend(&operand.operands),
                _ => searched.push(operand),
            }
        }
    }
    let strings = definition.heap.strings();
    // Count each string's occurrences outside comparisons. One that appears outside the rules
    // starts at 1.
    let mut producers: Vec<usize> = vec![0; strings.len()];
    producers[..definition.declared_string_count].fill(1);
    for string in exprs.iter().filter_map(|expr| string_index(expr)) {
        producers[string] += 1;
    }
    for string in searched.iter().filter_map(|expr| string_index(expr)) {
        producers[string] -= 1;
    }
    let mut produced: Vec<String> = Vec::new();
    for (string, producers) in strings.iter().zip(&producers) {
        if *producers > 0 {
            produced.push(string.to_lowercase());
        }
    }
    let mut warnings: Vec<(&Expression, String)> = Vec::new();
    for expr in searched {
        let Some(string) = string_index(expr).filter(|string| producers[*string] == 0) else {
            continue;
        };
        producers[string] = 1;
        let string = &strings[string];
        let mut warning = format!("no value in this game is ever '{string}'");
        if let Some(suggestion) = closest_match(&string.to_lowercase(), &produced) {
            warning += &format!("; did you mean '{suggestion}'?");
        }
        warnings.push((expr, warning));
    }
    warnings
}

fn string_index(expression: &Expression) -> Option<usize> {
    match expression.kind {
        ExprKind::Literal(ScriptValue::Str(string)) => Some(string as usize),
        _ => None,
    }
}
