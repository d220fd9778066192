//! The values in a game file's sections.

use super::language::ScriptText;
use super::language::ast::Expression;
use super::language::const_eval::evaluate;
use super::language::heap::{Heap, RuntimeResult};
use super::language::operator::Operation;
use super::language::value::ScriptValue;
use crate::base::error::Result;
use crate::base::source::SourceSpan;

/// A value of the file that may depend on the parameters.
#[derive(Debug)]
pub enum Initializer {
    Constant(ScriptValue),
    Formula(Expression, ScriptText),
    /// A list or a map, of its operands.
    Collection(Operation, Vec<Initializer>, SourceSpan),
}

impl Initializer {
    /// Fails with an infeasible error.
    pub fn evaluate(&self, constants: &[ScriptValue], heap: &mut Heap) -> Result<ScriptValue> {
        match self {
            Self::Constant(item) => Ok(*item),
            Self::Formula(formula, text) => evaluate(formula, constants, heap)
                .map_err(|(err, span)| err.inner.at(&text.source_span(&span))),
            Self::Collection(operator, parts, span) => {
                let mut items: Vec<ScriptValue> = Vec::new();
                for part in parts {
                    items.push(part.evaluate(constants, heap)?);
                }
                with_span(heap.apply(*operator, &items, &mut Vec::new()), span)
            }
        }
    }

    /// The constants that its formulas use.
    pub fn used_constants(&self) -> Vec<usize> {
        match self {
            Self::Constant(_) => Vec::new(),
            Self::Formula(formula, _) => {
                formula.subexpressions().into_iter().filter_map(Expression::as_constant).collect()
            }
            Self::Collection(_, parts, _) => parts.iter().flat_map(Self::used_constants).collect(),
        }
    }
}

pub fn with_span(result: RuntimeResult<ScriptValue>, span: &SourceSpan) -> Result<ScriptValue> {
    result.map_err(|err| err.inner.at(span))
}
