//! Warnings and hints for values that are valid but probably not what the user meant.

use super::Experiment;
use super::axis::{AxisItem, GridAxis};
use super::scope::Variable;
use crate::base::text::{pluralize, suggest, truncate_text};
use crate::expr::{Formula, Operand, are_equal};
use crate::input::node::{Entry, Node, NodeValue};
use crate::input::number::{Number, thousands_point_warning};
use crate::param::value::Value;

/// Warns about misleading integers: `10.000` is ten, and a date is a subtraction.
pub fn check_integer_literals(node: &Node, warnings: &mut Vec<String>) {
    let text = match &node.data {
        NodeValue::Text(text) => text.trim(),
        NodeValue::Number(_) => node.span.text(),
        NodeValue::List(items) => {
            for item in items {
                check_integer_literals(item, warnings);
            }
            return;
        }
        NodeValue::Table(entries) => {
            for entry in entries.iter().filter(|entry| entry.name() != "precision") {
                check_integer_literals(&entry.value, warnings);
            }
            return;
        }
        NodeValue::Null | NodeValue::Bool(_) => return,
    };
    let span = &node.span;
    if let Some(warning) = thousands_point_warning(text) {
        warnings.push(format!("{span}: {warning}"));
    } else if looks_like_date(text)
        && let Ok(value) =
            Formula::parse(text, span).and_then(|formula| formula.evaluate_number(&[]))
    {
        let digits = text.replace(['-', '/'], "");
        warnings.push(format!(
            "{span}: `{text}` is read as a formula, which gives {value}; for a date, write {digits}"
        ));
    }
}

/// A hint for an unknown key that counts dice or seeds. Suggesting the nearest of `known_keys`
/// would mislead, because the number has a different meaning there.
pub fn count_key_hint(entry: &Entry, known_keys: &[&str]) -> Option<String> {
    let name = entry.name();
    let has = |word: &str| name.split('_').any(|part| part == word);
    let values = entry.value.items();
    let count = values.last()?.number()?.as_integer().filter(|count| *count > 0)?;
    if has("dice") && known_keys.contains(&"die") {
        return Some(format!(
            "`die = \"{count}d6\"` throws {}, and `die = {count}` is one die with {}",
            if count == 1 { "1 die".to_owned() } else { format!("{count} dice") },
            pluralize(count, "face")
        ));
    }
    ((has("seeds") || has("boards")) && values.len() == 1)
        .then(|| format!("for {}, write `seed = \"1..{count}\"`", pluralize(count, "seed")))
}

/// Whether `text` is three or more integers joined by the same separator.
fn looks_like_date(text: &str) -> bool {
    let is_digits = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_ascii_digit());
    ['-', '/'].iter().any(|separator| {
        text.split(*separator).count() > 2 && text.split(*separator).all(is_digits)
    })
}

/// Whether a number is written with a decimal point, even if its value is an integer.
pub fn has_decimal_point(node: &Node) -> bool {
    let text = if let NodeValue::Text(text) = &node.data { text } else { node.span.text() };
    text.split("..").any(|part| part.trim_start_matches('.').contains('.'))
}

impl Experiment {
    /// Warns about comparisons with a string that no row has, whose result is the same for every
    /// row.
    pub(super) fn unmatched_string_warnings(&self) -> Vec<String> {
        let mut formulas: Vec<&Formula> = Vec::new();
        formulas.extend(self.condition.iter().map(|condition| &condition.formula));
        for item in self.axes().flat_map(|axis| axis.items()) {
            formulas.extend(item.formulas().iter().map(|resolved| &resolved.formula));
        }
        formulas.extend(self.presentation.plots.iter().filter_map(|plot| plot.condition.as_ref()));
        formulas.extend(self.outputs.columns.iter().map(|column| &column.formula));

        let mut warnings: Vec<String> = Vec::new();
        for formula in formulas {
            for (name, text) in formula.compared_strings() {
                let Some(hint) = self.unmatched_string_hint(name, text) else { continue };
                let (span, text) = (&formula.span, truncate_text(text, 60));
                let warning = format!("{span}: no row's `{name}` is {text:?}; {hint}");
                if !warnings.contains(&warning) {
                    warnings.push(warning);
                }
            }
        }
        warnings
    }

    /// `None` if some row may have the value `word`.
    fn unmatched_string_hint(&self, name: &str, word: &str) -> Option<String> {
        const MAX_SUGGESTIONS: usize = 20;
        let mut values: Vec<Operand> = Vec::new();
        let mut has_numbers = false;
        if name == "case_name" {
            let names = self.cases.iter().filter_map(|case| case.name.as_deref());
            values.extend(names.map(|name| Operand::Text(name.to_owned())));
        } else {
            let variable = self.scope.find(name)?;
            for case in &self.cases {
                match case.axes.iter().find(|axis| axis.variable == variable) {
                    Some(axis) => has_numbers |= collect_fixed_values(axis, &mut values),
                    None => has_numbers |= self.collect_default_values(variable, &mut values),
                }
            }
        }
        let wanted = Operand::Text(word.to_owned());
        if values.iter().any(|value| are_equal(value, &wanted))
            || (has_numbers && Number::parse(word).is_some())
        {
            return None;
        }
        let mut candidates: Vec<&str> = Vec::new();
        for value in &values {
            if let Operand::Text(text) = value
                && !candidates.contains(&text.as_str())
                && candidates.len() < MAX_SUGGESTIONS
            {
                candidates.push(text);
            }
        }
        Some(if candidates.is_empty() {
            "none of its values is a string".to_owned()
        } else {
            suggest(word, &candidates)
        })
    }

    /// Adds the variable's default to `values`, and returns whether it may also be a number.
    fn collect_default_values(&self, variable: Variable, values: &mut Vec<Operand>) -> bool {
        let Variable::Param(id) = variable else { return true };
        let catalog = &self.scope.catalog;
        values.push(catalog[id].default.operand());
        matches!(catalog[id].default, Value::Null | Value::Integer(_) | Value::Real(_))
    }
}

/// Adds the axis's literals to `values`, and returns whether it also has computed numbers.
fn collect_fixed_values(axis: &GridAxis, values: &mut Vec<Operand>) -> bool {
    let mut has_numbers = false;
    for item in axis.items() {
        match item {
            AxisItem::Fixed(value) => values.push(value.operand()),
            _ => has_numbers = true,
        }
    }
    has_numbers
}
