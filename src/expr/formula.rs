//! Formulas in experiments and command-line flags, such as `round(density * squares)`: name
//! resolution, type checking and evaluation.

use super::ast::{Expr, Operand};
use super::evaluate;
use super::lex::{Dialect, ScriptText, TokenKind, tokenize};
use super::operation::Operation;
use super::parse::{Parser, Syntax, SyntaxKind};
use crate::base::datum::DatumType;
use crate::base::error::{Error, Result};
use crate::base::source::{Source, SourceSpan};
use crate::input::number::Number;

/// Names that no variable or column may have. Functions that are not listed are recognised by the
/// following `(`, so adding one breaks no existing name.
pub const RESERVED: [&str; 13] = [
    "round", "floor", "ceil", "sqrt", "abs", "min", "max", "and", "or", "not", "true", "false",
    "none",
];

#[derive(Clone, Debug)]
pub struct Formula {
    pub text: String,
    pub span: SourceSpan,
    /// The formula's variables in lower case, each with the span of its first use.
    pub names: Vec<(String, SourceSpan)>,
    pub(super) root: Expr,
}

impl Formula {
    pub fn parse(text: &str, span: &SourceSpan) -> Result<Self> {
        let source = ScriptText { text: text.to_owned(), origin: span.clone() };
        let mut parser = Parser::new(&source, Dialect::Formula)?;
        let (syntax, mut names) = (parser.complete_expression()?, Vec::new());
        let root = resolve(&syntax, &parser, &mut names)?;
        Ok(Self { text: source.text, span: source.origin, names, root })
    }

    /// `values` has one operand for each of [`Self::names`].
    pub fn evaluate(&self, values: &[Operand]) -> Result<Operand> {
        evaluate::evaluate(&self.root, values)
            .map_err(|err| Error::input(err.message).at(&self.span.subspan(&self.text, err.range)))
    }

    pub fn evaluate_number(&self, values: &[Operand]) -> Result<Number> {
        match self.evaluate(values)? {
            Operand::Number(number) => Ok(Number::from(evaluate::snap_to_half(number))),
            other => Err(self.result_type_error(&other, "a number", values)),
        }
    }

    pub fn evaluate_bool(&self, values: &[Operand]) -> Result<bool> {
        match self.evaluate(values)? {
            Operand::Bool(flag) => Ok(flag),
            other => Err(self.result_type_error(&other, "true or false", values)),
        }
    }

    /// Checks that the formula is a boolean, given an example value for each variable. Arithmetic
    /// errors are ignored, because they may be specific to the examples.
    pub fn check_is_condition(&self, examples: &[Operand]) -> Result<()> {
        match evaluate::evaluate(&self.root, examples) {
            Err(err) if err.is_arithmetic => Ok(()),
            _ => self.evaluate_bool(examples).map(drop),
        }
    }

    /// Infers the result type from an example value for each variable. Fails on a type error, but
    /// not on an arithmetic error.
    pub fn result_type(&self, examples: &[Operand]) -> Result<DatumType> {
        if evaluate::evaluate(&self.root, examples).is_err_and(|err| !err.is_arithmetic) {
            self.evaluate(examples)?;
        }
        Ok(self.type_of(&self.root, examples)?.unwrap_or(DatumType::Real))
    }

    /// Returns `None` for `none`, which is compatible with every type.
    fn type_of(&self, expr: &Expr, examples: &[Operand]) -> Result<Option<DatumType>> {
        let operand = match expr {
            Expr::Constant(constant) => constant,
            Expr::Variable(index) => &examples[*index],
            Expr::Apply(Operation::If, range, args) => {
                let (first, second) =
                    (self.type_of(&args[1], examples)?, self.type_of(&args[2], examples)?);
                if first.is_some() && second.is_some() && first != second {
                    let error = Error::input("the two values of `if` must have the same type");
                    return Err(error.at(&self.span.subspan(&self.text, range.clone())));
                }
                return Ok(first.or(second));
            }
            Expr::Apply(operator, ..) if operator.is_comparison() || operator.is_logical() => {
                &Operand::Bool(true)
            }
            Expr::Apply(..) => &Operand::Number(0.0),
        };
        Ok(match operand {
            Operand::Missing => None,
            Operand::Number(_) => Some(DatumType::Real),
            Operand::List { .. } => Some(DatumType::List),
            Operand::Bool(_) => Some(DatumType::Bool),
            Operand::Text(_) => Some(DatumType::Text),
        })
    }

    fn result_type_error(&self, result: &Operand, expected: &str, values: &[Operand]) -> Error {
        match self.names.iter().zip(values).find(|(_, value)| **value == Operand::Missing) {
            Some(((name, span), _)) if *result == Operand::Missing => {
                Error::input(format!("`{name}` has no value here"))
                    .hint(format!("in a condition, test for that first: `{name} == none or …`"))
                    .at(span)
            }
            _ => Error::input(format!("this formula must evaluate to {expected}")).at(&self.span),
        }
    }

    /// Whether the variable appears only as an operand of `min` or `max`, and so can be a list.
    pub fn accepts_list(&self, name: &str) -> bool {
        let mut stack: Vec<(&Expr, bool)> = vec![(&self.root, false)];
        while let Some((expr, takes_lists)) = stack.pop() {
            match expr {
                Expr::Variable(index) if self.names[*index].0 == name && !takes_lists => {
                    return false;
                }
                Expr::Apply(operator, _, operands) => {
                    let takes_lists = matches!(operator, Operation::Min | Operation::Max);
                    stack.extend(operands.iter().map(|operand| (operand, takes_lists)));
                }
                _ => {}
            }
        }
        true
    }

    /// Returns a (variable, string) pair for each binary operation on a variable and a string
    /// literal, such as `overshoot == 'stay'`.
    pub fn compared_strings(&self) -> Vec<(&str, &str)> {
        let mut found: Vec<(&str, &str)> = Vec::new();
        let mut stack: Vec<&Expr> = vec![&self.root];
        while let Some(expr) = stack.pop() {
            let Expr::Apply(_, _, operands) = expr else { continue };
            if let [Expr::Variable(name), Expr::Constant(Operand::Text(text))]
            | [Expr::Constant(Operand::Text(text)), Expr::Variable(name)] = &operands[..]
            {
                found.push((&self.names[*name].0, text));
            }
            stack.extend(operands);
        }
        found
    }

    /// Replaces each of the [compared strings](Self::compared_strings) for which
    /// `respell(variable, string)` returns a new spelling.
    pub fn respell(&mut self, respell: impl Fn(&str, &str) -> Option<String>) {
        let mut stack: Vec<&mut Expr> = vec![&mut self.root];
        while let Some(expr) = stack.pop() {
            let Expr::Apply(_, _, operands) = expr else { continue };
            if let [Expr::Variable(name), Expr::Constant(Operand::Text(text))]
            | [Expr::Constant(Operand::Text(text)), Expr::Variable(name)] = &mut operands[..]
                && let Some(other) = respell(&self.names[*name].0, text)
            {
                *text = other;
            }
            stack.extend(operands);
        }
    }
}

/// Lowers a syntax tree to an AST, numbering the variables in order of first appearance.
fn resolve(
    syntax: &Syntax,
    parser: &Parser<'_>,
    names: &mut Vec<(String, SourceSpan)>,
) -> Result<Expr> {
    let operation = match &syntax.kind {
        SyntaxKind::Number(numeral) => {
            let number = numeral.to_f64().ok_or_else(|| parser.number_error(syntax))?;
            return Ok(Expr::Constant(Operand::Number(number)));
        }
        SyntaxKind::Str(text) => return Ok(Expr::Constant(Operand::Text(text.clone()))),
        SyntaxKind::Bool(flag) => return Ok(Expr::Constant(Operand::Bool(*flag))),
        SyntaxKind::None => return Ok(Expr::Constant(Operand::Missing)),
        SyntaxKind::Name(name) => {
            let index = names.iter().position(|(known, _)| known == name).unwrap_or(names.len());
            if index == names.len() {
                names.push((name.clone(), parser.source.source_span(&syntax.token)));
            }
            return Ok(Expr::Variable(index));
        }
        SyntaxKind::Field(_) => unreachable!("only a game file has fields"),
        SyntaxKind::Call(name) => parser.function(name, syntax, None)?,
        SyntaxKind::Operator(operation) => *operation,
    };
    let mut operands: Vec<Expr> = Vec::new();
    for operand in &syntax.operands {
        operands.push(resolve(operand, parser, names)?);
    }
    Ok(Expr::Apply(operation, syntax.token.clone(), operands))
}

/// Returns `text` with each identifier replaced for which `replacement` returns a string.
/// `replacement` receives names in lower case, and is not called for function names or string
/// literals. If lexing fails, `text` is returned unchanged.
pub fn replace_names(text: &str, replacement: impl Fn(&str) -> Option<String>) -> String {
    let source = ScriptText { text: text.to_owned(), origin: Source::new("", text).full_span() };
    let tokens = tokenize(&source, Dialect::Formula).unwrap_or_default();
    let mut replaced = source.text;
    for pair in tokens.windows(2).rev() {
        if let TokenKind::Identifier(name) = &pair[0].kind
            && pair[1].kind != TokenKind::Symbol("(")
            && let Some(new) = replacement(name)
        {
            replaced.replace_range(pair[0].span.clone(), &new);
        }
    }
    replaced
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(text: &str) -> Result<Operand> {
        let formula = Formula::parse(text, &Source::new("test", text).full_span())?;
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
            assert_eq!(value(text).unwrap(), Operand::Bool(true), "{text}");
        }
    }

    #[test]
    fn the_syntax_of_game_files_takes_nothing_from_formulas() {
        let long_sum = ["1"; 500].join("+");
        for (text, expected) in
            [("in + for + let + if", 20.0), ("1++2", 3.0), ("r² +\n1", 6.0), (&long_sum, 500.0)]
        {
            assert_eq!(value(text).unwrap(), Operand::Number(expected), "{text}");
        }
        for text in ["[1]", "size[1]", "size.x", "1 in size", "1..size", "roll(6)", "1 # one"] {
            assert!(value(text).is_err(), "{text}");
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
