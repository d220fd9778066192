//! Values and findings, in plain words.

pub mod facts;
pub mod formulas;
pub mod law_clauses;
pub mod laws;
pub mod notes;
pub mod terms;
pub mod trends;
pub mod values;
