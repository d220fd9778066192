//! Values and findings, in plain words.

pub mod findings;
pub mod formulas;
pub mod glossary;
pub mod law_clauses;
pub mod laws;
pub mod notes;
pub mod trends;
pub mod values;
