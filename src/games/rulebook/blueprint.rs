//! The values in a game file's sections.

use super::language::Text;
use super::language::constant::evaluate;
use super::language::heap::{Attempt, Heap};
use super::language::item::RuleItem;
use super::language::operator::Operation;
use super::language::syntax::Expression;
use crate::base::error::Result;
use crate::base::source::Place;

/// A value of the file that may depend on the parameters.
#[derive(Debug)]
pub enum Blueprint {
    Fixed(RuleItem),
    Formula(Expression, Text),
    /// A list or a map, of its operands.
    Made(Operation, Vec<Blueprint>, Place),
}

impl Blueprint {
    /// Fails with an infeasible error.
    pub fn value(&self, constants: &[RuleItem], heap: &mut Heap) -> Result<RuleItem> {
        match self {
            Self::Fixed(item) => Ok(*item),
            Self::Formula(formula, text) => evaluate(formula, constants, heap)
                .map_err(|(mishap, span)| mishap.error.at(&text.place_of(&span))),
            Self::Made(operator, parts, place) => {
                let mut items: Vec<RuleItem> = Vec::new();
                for part in parts {
                    items.push(part.value(constants, heap)?);
                }
                located(heap.apply(*operator, &items, &mut Vec::new()), place)
            }
        }
    }

    /// The constants that its formulas use.
    pub fn uses(&self) -> Vec<usize> {
        match self {
            Self::Fixed(_) => Vec::new(),
            Self::Formula(formula, _) => {
                formula.parts().into_iter().filter_map(Expression::constant).collect()
            }
            Self::Made(_, parts, _) => parts.iter().flat_map(Self::uses).collect(),
        }
    }
}

pub fn located(attempt: Attempt<RuleItem>, place: &Place) -> Result<RuleItem> {
    attempt.map_err(|mishap| mishap.error.at(place))
}
