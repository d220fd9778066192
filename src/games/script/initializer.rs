//! The initialisers of a game file's tables, parameters and state variables.

use super::language::ScriptText;
use super::language::ast::Expression;
use super::language::const_eval::evaluate;
use super::language::heap::{Heap, RuntimeResult};
use super::language::operator::Operation;
use super::language::value::ScriptValue;
use crate::base::error::Result;
use crate::base::source::SourceSpan;

/// A declared value, which may depend on the parameters.
#[derive(Debug)]
pub enum Initializer {
    Constant(ScriptValue),
    Formula(Expression, ScriptText),
    /// A list or map, with an initialiser for each operand of the operation that builds it.
    Collection(Operation, Vec<Initializer>, SourceSpan),
}

impl Initializer {
    /// Evaluates the initialiser. Any error is of the infeasible kind.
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
