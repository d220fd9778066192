//! Slips that leave a game playable, but not as its author meant it.

use super::book::Book;
use super::language::item::RuleItem;
use super::language::operator::Operation;
use super::language::syntax::{Assignable, DrawKind, Expression, Form, SeatWord, Statement};
use crate::base::words::nearest;
use crate::param::spec::ValueKind;

pub fn warnings(book: &Book) -> Vec<String> {
    let mut parts: Vec<&Expression> = Vec::new();
    gather(&book.rules, &mut parts);
    let mut warnings = [unused_parameters(book, &parts), unmatched_words(book, &parts)].concat();
    for part in parts {
        if let Some(doubt) = doubt_about(part) {
            warnings.push(format!("{}: {doubt}", book.turn.place_of(&part.span)));
        }
    }
    warnings
}

fn doubt_about(part: &Expression) -> Option<String> {
    let [a, b] = &part.operands[..] else { return None };
    match (part.form, a.form, b.form) {
        (
            Form::Draw(DrawKind::Roll),
            Form::Literal(RuleItem::Whole(1)),
            Form::Literal(RuleItem::Whole(n)),
        ) => {
            Some(format!("this throws {n} dice of one face; a number from 1 to {n} is `roll({n})`"))
        }
        (Form::Apply(Operation::Equal | Operation::Unequal), _, _)
            if are_all_and_one(a, b) || are_all_and_one(b, a) =>
        {
            Some("a list of the seats' values never equals one value; use `in` or `not in`".into())
        }
        _ => None,
    }
}

/// Such as `others.score` and `score`.
fn are_all_and_one(all: &Expression, one: &Expression) -> bool {
    let Form::Field(field) = all.form else { return false };
    let is_list =
        matches!(all.operands[0].form, Form::Seats(SeatWord::Others | SeatWord::Everyone));
    match one.form {
        Form::Literal(_) => is_list,
        Form::Variable(variable) => is_list && variable == Assignable::Player(field),
        _ => false,
    }
}

/// Adds every expression of the block, at any depth.
fn gather<'a>(block: &'a [Statement], parts: &mut Vec<&'a Expression>) {
    for statement in block {
        match statement {
            Statement::Assign { target, value, .. } => {
                parts.extend(target.parts());
                parts.extend(value.parts());
            }
            Statement::Count { amount: only, .. } | Statement::Win(Some(only)) => {
                parts.extend(only.parts());
            }
            Statement::If { arms, otherwise } => {
                for (condition, body) in arms {
                    parts.extend(condition.parts());
                    gather(body, parts);
                }
                gather(otherwise, parts);
            }
            Statement::For { list: head, body, .. }
            | Statement::While { condition: head, body } => {
                parts.extend(head.parts());
                gather(body, parts);
            }
            Statement::Win(None) | Statement::End(_) | Statement::Again(_) | Statement::Stop => {}
        }
    }
}

/// A sweep of such a parameter would find that it does not matter.
fn unused_parameters(book: &Book, parts: &[&Expression]) -> Vec<String> {
    let mut used: Vec<usize> = parts.iter().filter_map(|part| part.constant()).collect();
    for declared in book.constants.iter().chain(&book.player).chain(&book.shared) {
        used.extend(declared.blueprint.uses());
    }
    let mut warnings: Vec<String> = Vec::new();
    for (index, spec) in (book.first_parameter()..).zip(&book.parameters) {
        if !used.contains(&index) {
            let (file, name) = (&book.source.name, &spec.name);
            warnings.push(format!("{file}: the rules never use the parameter `{name}`"));
        }
    }
    warnings
}

/// Words that are only ever looked for, as a mistyped one is.
fn unmatched_words(book: &Book, parts: &[&Expression]) -> Vec<String> {
    // Such a parameter may be given any word that the file has.
    if book.parameters.iter().any(|spec| matches!(spec.kind, ValueKind::Word(_))) {
        return Vec::new();
    }
    let mut sought: Vec<&Expression> = Vec::new();
    for part in parts {
        let compared = match part.form {
            Form::Apply(Operation::Equal | Operation::Unequal | Operation::In) => {
                &part.operands[..]
            }
            Form::Apply(Operation::Count | Operation::Find) => &part.operands[1..],
            _ => continue,
        };
        for operand in compared {
            match operand.form {
                Form::Apply(Operation::List) => sought.extend(&operand.operands),
                _ => sought.push(operand),
            }
        }
    }
    let words = book.heap.words();
    // For each word, the places that can give it as a value. A section counts as one.
    let mut sources: Vec<usize> = vec![0; words.len()];
    sources[..book.words_in_sections].fill(1);
    for word in parts.iter().filter_map(|part| word_of(part)) {
        sources[word] += 1;
    }
    for word in sought.iter().filter_map(|part| word_of(part)) {
        sources[word] -= 1;
    }
    let mut given: Vec<String> = Vec::new();
    for (word, sources) in words.iter().zip(&sources) {
        if *sources > 0 {
            given.push(word.to_lowercase());
        }
    }
    let mut warnings: Vec<String> = Vec::new();
    for part in sought {
        let Some(word) = word_of(part).filter(|word| sources[*word] == 0) else { continue };
        sources[word] = 1;
        let (place, word) = (book.turn.place_of(&part.span), &words[word]);
        let mut warning = format!("{place}: nothing in this game is ever '{word}'");
        if let Some(meant) = nearest(&word.to_lowercase(), &given) {
            warning += &format!("; did you mean '{meant}'?");
        }
        warnings.push(warning);
    }
    warnings
}

fn word_of(expression: &Expression) -> Option<usize> {
    match expression.form {
        Form::Literal(RuleItem::Word(word)) => Some(word as usize),
        _ => None,
    }
}
