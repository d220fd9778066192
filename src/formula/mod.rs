//! Formulas, such as `round(density * squares)` and `snakes <= ladders`.
//!
//! The expression crates at hand divide whole numbers, read `-2**2` as 4, or order text against
//! numbers without complaint. Each would be a silently wrong grid, so this one is the project's own.

mod evaluate;
mod operator;
mod parse;
mod shortfall;
mod term;

use crate::base::datum::DatumType;
use crate::base::error::{Error, Result};
use crate::base::number::Number;
use crate::base::source::Place;
pub use evaluate::{are_equal, is_close, snapped};
use operator::Operator;
pub use parse::is_name_part;
pub use term::Operand;
use term::Term;

const MAX_CHARACTERS: usize = 1000;

/// No var or column may have one of these names. Any later function is known by its `(`.
pub const RESERVED: [&str; 13] = [
    "round", "floor", "ceil", "sqrt", "abs", "min", "max", "and", "or", "not", "true", "false",
    "none",
];

#[derive(Clone, Debug)]
pub struct Formula {
    pub text: String,
    pub place: Place,
    /// The variables that it uses, in lower case.
    pub names: Vec<(String, Place)>,
    root: Term,
}

impl Formula {
    pub fn parse(text: &str, place: &Place) -> Result<Self> {
        if text.chars().count() > MAX_CHARACTERS {
            return Err(
                Error::input("this formula is over the limit of 1,000 characters").at(place)
            );
        }
        let (root, names) = parse::parse(text, place)?;
        Ok(Self { text: text.to_owned(), place: place.clone(), names, root })
    }

    /// `values` has one operand for each of [`Self::names`].
    pub fn evaluate(&self, values: &[Operand]) -> Result<Operand> {
        evaluate::evaluate(&self.root, values).map_err(|fault| {
            Error::input(fault.message).at(&self.place.within(&self.text, fault.span))
        })
    }

    pub fn number(&self, values: &[Operand]) -> Result<Number> {
        match self.evaluate(values)? {
            Operand::Number(number) => Ok(Number::from(evaluate::snapped(number))),
            other => Err(self.wrong_result(&other, "a number", values)),
        }
    }

    pub fn holds(&self, values: &[Operand]) -> Result<bool> {
        match self.evaluate(values)? {
            Operand::Flag(flag) => Ok(flag),
            other => Err(self.wrong_result(&other, "true or false", values)),
        }
    }

    /// Finds what is wrong whatever the values are, given an example of each one's type. A fault of
    /// arithmetic may be the examples' own, and passes.
    pub fn check_is_condition(&self, examples: &[Operand]) -> Result<()> {
        match evaluate::evaluate(&self.root, examples) {
            Err(fault) if fault.is_arithmetic => Ok(()),
            _ => self.holds(examples).map(drop),
        }
    }

    /// What the formula gives, from an example of each name's type. It fails where the formula is
    /// wrong whatever the values are.
    pub fn result_type(&self, examples: &[Operand]) -> Result<DatumType> {
        if evaluate::evaluate(&self.root, examples).is_err_and(|fault| !fault.is_arithmetic) {
            self.evaluate(examples)?;
        }
        Ok(self.type_of(&self.root, examples)?.unwrap_or(DatumType::Real))
    }

    /// `None` for `none`, which goes with any type.
    fn type_of(&self, term: &Term, examples: &[Operand]) -> Result<Option<DatumType>> {
        let operand = match term {
            Term::Constant(constant) => constant,
            Term::Name(index) => &examples[*index],
            Term::Apply(Operator::If, span, terms) => {
                let (first, second) =
                    (self.type_of(&terms[1], examples)?, self.type_of(&terms[2], examples)?);
                if first.is_some() && second.is_some() && first != second {
                    let error = Error::input("the two values of `if` must be of one kind");
                    return Err(error.at(&self.place.within(&self.text, span.clone())));
                }
                return Ok(first.or(second));
            }
            Term::Apply(operator, ..) if operator.is_comparison() || operator.is_logic() => {
                &Operand::Flag(true)
            }
            Term::Apply(..) => &Operand::Number(0.0),
        };
        Ok(match operand {
            Operand::Missing => None,
            Operand::Number(_) => Some(DatumType::Real),
            Operand::Flag(_) => Some(DatumType::Flag),
            Operand::Text(_) => Some(DatumType::Text),
        })
    }

    fn wrong_result(&self, result: &Operand, wanted: &str, values: &[Operand]) -> Error {
        match self.names.iter().zip(values).find(|(_, value)| **value == Operand::Missing) {
            Some(((name, place), _)) if *result == Operand::Missing => {
                Error::input(format!("`{name}` has no value here"))
                    .hint(format!("in a condition, test for that first: `{name} == none or …`"))
                    .at(place)
            }
            _ => Error::input(format!("this formula must give {wanted}")).at(&self.place),
        }
    }

    /// Each name that is compared with a text in quotes, and that text.
    pub fn compared_texts(&self) -> Vec<(&str, &str)> {
        let mut found: Vec<(&str, &str)> = Vec::new();
        let mut open: Vec<&Term> = vec![&self.root];
        while let Some(term) = open.pop() {
            let Term::Apply(_, _, operands) = term else { continue };
            if let [Term::Name(name), Term::Constant(Operand::Text(text))]
            | [Term::Constant(Operand::Text(text)), Term::Name(name)] = &operands[..]
            {
                found.push((&self.names[*name].0, text));
            }
            open.extend(operands);
        }
        found
    }

    /// Replaces each of the [compared texts](Self::compared_texts) for which `respell` has another.
    pub fn respell(&mut self, respell: impl Fn(&str, &str) -> Option<String>) {
        let mut open: Vec<&mut Term> = vec![&mut self.root];
        while let Some(term) = open.pop() {
            let Term::Apply(_, _, operands) = term else { continue };
            if let [Term::Name(name), Term::Constant(Operand::Text(text))]
            | [Term::Constant(Operand::Text(text)), Term::Name(name)] = &mut operands[..]
                && let Some(other) = respell(&self.names[*name].0, text)
            {
                *text = other;
            }
            open.extend(operands);
        }
    }
}

/// A formula's text, with each name that `replacement` knows replaced. It gets them in lower case,
/// and does not get functions or words in quotes.
pub fn replace_names(text: &str, replacement: impl Fn(&str) -> Option<String>) -> String {
    let (mut replaced, mut rest) = (String::new(), text);
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '\'' | '"' => rest[1..].find(first).map_or(rest.len(), |end| end + 2),
            // A number's exponent is no name.
            '0'..='9' => rest.find(|c: char| !is_name_part(c) && c != '.').unwrap_or(rest.len()),
            _ if is_name_part(first) => rest.find(|c| !is_name_part(c)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        let (token, after) = rest.split_at(length);
        let is_name =
            is_name_part(first) && !first.is_ascii_digit() && !after.trim_start().starts_with('(');
        let new = is_name.then(|| replacement(&token.to_lowercase())).flatten();
        replaced += new.as_deref().unwrap_or(token);
        rest = after;
    }
    replaced
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::source::Source;

    fn value(text: &str) -> Result<Operand> {
        let formula = Formula::parse(text, &Source::new("test", text).whole())?;
        formula.evaluate(&vec![Operand::Number(5.0); formula.names.len()])
    }

    #[test]
    fn arithmetic_follows_the_usual_conventions() {
        let cases = [
            ("-2**2", -4.0),
            ("2**3**2", 512.0),
            ("2**-1", 0.5),
            ("7 / 2", 3.5),
            ("10 - 3 - 2", 5.0),
            ("1 + 2 * Size", 11.0),
            ("round(2.5) + round(-0.5)", 2.0),
            ("ceil(0.07 * 100)", 7.0),
            ("floor(0.29 * 100)", 29.0),
            ("min(3, size, 4) + max(1, sqrt(16))", 7.0),
            ("1e3 % 7", 6.0),
            ("round(1000 * log(10)) + round(1000 * exp(1))", 2303.0 + 2718.0),
            ("if(size > 4, 1, 1 / 0) + IF(false, 1 / 0, 2)", 3.0),
            ("log + exp", 10.0),
        ];
        for (text, expected) in cases {
            assert_eq!(value(text).unwrap(), Operand::Number(expected), "{text}");
        }
    }

    #[test]
    fn conditions_follow_the_usual_conventions() {
        for text in [
            "not 1 > 2 and size == 5",
            "true or 1 / 0 > 1",
            "0.1 + 0.2 == 0.3",
            "'Stay' == \"stay\"",
            "size != none",
        ] {
            assert_eq!(value(text).unwrap(), Operand::Flag(true), "{text}");
        }
    }

    #[test]
    fn only_names_are_replaced() {
        let replaced = replace_names("E * 1e3 + log(log) + if(die == 'e', 2.e1, ee)", |name| {
            ["e", "log"].contains(&name).then(|| "7".into())
        });
        assert_eq!(replaced, "7 * 1e3 + log(7) + if(die == 'e', 2.e1, ee)");
    }

    #[test]
    fn nonsense_is_refused() {
        for text in [
            "'stay' < 3",
            "1 / 0",
            "sqrt(-1)",
            "1 < 2 < 3",
            "1 and 2",
            "2 ^ 3",
            "round()",
            "(1",
            "log(0)",
            "if(1, 2, 3)",
            "if(true, 2)",
            "1 2",
            "",
        ] {
            assert!(value(text).is_err(), "{text}");
        }
    }
}
