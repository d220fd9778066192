//! Values that can be read, but were likely meant otherwise. Each gets a warning.

use super::Experiment;
use super::axis::{GridAxis, Item};
use super::scope::Variable;
use crate::base::node::{Data, Entry, Node};
use crate::base::number::{Number, with_thousands_point};
use crate::base::words::{counted, shorten, suggest};
use crate::formula::{Formula, Operand, are_equal};
use crate::param::value::Value;

/// For a value whose numbers must be whole: `10.000` is ten, and a date is a subtraction.
pub fn in_whole_numbers(node: &Node, warnings: &mut Vec<String>) {
    let text = match &node.data {
        Data::Text(text) => text.trim(),
        Data::Number(_) => node.place.text(),
        Data::List(items) => {
            for item in items {
                in_whole_numbers(item, warnings);
            }
            return;
        }
        Data::Table(entries) => {
            for entry in entries.iter().filter(|entry| entry.name() != "precision") {
                in_whole_numbers(&entry.value, warnings);
            }
            return;
        }
        Data::Null | Data::Flag(_) => return,
    };
    let place = &node.place;
    if let Some(warning) = with_thousands_point(text) {
        warnings.push(format!("{place}: {warning}"));
    } else if is_like_a_date(text)
        && let Ok(value) = Formula::parse(text, place).and_then(|formula| formula.number(&[]))
    {
        let digits = text.replace(['-', '/'], "");
        warnings.push(format!(
            "{place}: `{text}` is read as a formula, which gives {value}; for a date, write {digits}"
        ));
    }
}

/// A hint for an unknown key that counts dice or seeds. Under the nearest of the `known` keys, its
/// number would mean something else.
pub fn count_in_place_of_values(entry: &Entry, known: &[&str]) -> Option<String> {
    let name = entry.name();
    let has = |word: &str| name.split('_').any(|part| part == word);
    let values = entry.value.items();
    let count = values.last()?.number()?.integer().filter(|count| *count > 0)?;
    if has("dice") && known.contains(&"die") {
        return Some(format!(
            "`die = \"{count}d6\"` throws {}, and `die = {count}` is one die with {}",
            if count == 1 { "1 die".to_owned() } else { format!("{count} dice") },
            counted(count, "face")
        ));
    }
    ((has("seeds") || has("boards")) && values.len() == 1)
        .then(|| format!("for {}, write `seed = \"1..{count}\"`", counted(count, "seed")))
}

/// Three or more numbers with the same mark between them.
fn is_like_a_date(text: &str) -> bool {
    let is_digits = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_ascii_digit());
    ['-', '/'].iter().any(|mark| text.split(*mark).count() > 2 && text.split(*mark).all(is_digits))
}

/// Whether a number is written as a decimal, even if it is whole.
pub fn has_decimal_point(node: &Node) -> bool {
    let text = if let Data::Text(text) = &node.data { text } else { node.place.text() };
    text.split("..").any(|part| part.trim_start_matches('.').contains('.'))
}

impl Experiment {
    /// A comparison with a word that no row has comes out the same for every row.
    pub(super) fn words_that_no_row_has(&self) -> Vec<String> {
        let mut formulas: Vec<&Formula> = Vec::new();
        formulas.extend(self.condition.iter().map(|condition| &condition.formula));
        for item in self.axes().flat_map(|axis| axis.items()) {
            formulas.extend(item.formulas().iter().map(|resolved| &resolved.formula));
        }
        formulas.extend(self.presentation.plots.iter().filter_map(|plot| plot.condition.as_ref()));
        formulas.extend(self.outputs.columns.iter().map(|column| &column.formula));

        let mut warnings: Vec<String> = Vec::new();
        for formula in formulas {
            for (name, text) in formula.compared_texts() {
                let Some(hint) = self.why_no_row_has(name, text) else { continue };
                let (place, text) = (&formula.place, shorten(text, 60));
                let warning = format!("{place}: no row's `{name}` is {text:?}; {hint}");
                if !warnings.contains(&warning) {
                    warnings.push(warning);
                }
            }
        }
        warnings
    }

    /// `None` if some row may have the word.
    fn why_no_row_has(&self, name: &str, word: &str) -> Option<String> {
        const MOST_NAMED: usize = 20;
        let mut values: Vec<Operand> = Vec::new();
        let mut has_numbers = false;
        if name == "case_name" {
            let names = self.cases.iter().filter_map(|case| case.name.as_deref());
            values.extend(names.map(|name| Operand::Text(name.to_owned())));
        } else {
            let variable = self.scope.find(name)?;
            for case in &self.cases {
                match case.axes.iter().find(|axis| axis.variable == variable) {
                    Some(axis) => has_numbers |= fixed_values(axis, &mut values),
                    None => has_numbers |= self.default_values(variable, &mut values),
                }
            }
        }
        let wanted = Operand::Text(word.to_owned());
        if values.iter().any(|value| are_equal(value, &wanted))
            || (has_numbers && Number::parse(word).is_some())
        {
            return None;
        }
        let mut words: Vec<&str> = Vec::new();
        for value in &values {
            if let Operand::Text(text) = value
                && !words.contains(&text.as_str())
                && words.len() < MOST_NAMED
            {
                words.push(text);
            }
        }
        Some(if words.is_empty() { "it holds no words".to_owned() } else { suggest(word, &words) })
    }

    /// Adds each game's default, and tells whether one may be worked out instead.
    fn default_values(&self, variable: Variable, values: &mut Vec<Operand>) -> bool {
        let Variable::Param(id) = variable else { return true };
        let catalog = &self.scope.catalog;
        values.push(catalog[id].default.operand());
        matches!(catalog[id].default, Value::Null | Value::Integer(_) | Value::Real(_))
    }
}

/// Adds the values that are written out, and tells whether the axis has numbers besides.
fn fixed_values(axis: &GridAxis, values: &mut Vec<Operand>) -> bool {
    let mut has_numbers = false;
    for item in axis.items() {
        match item {
            Item::Fixed(value) => values.push(value.operand()),
            _ => has_numbers = true,
        }
    }
    has_numbers
}
