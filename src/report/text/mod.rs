//! Formats the results of an analysis as English text.
//!
//! `laws`, `trends`, `findings` and `notes` build sentences from the fragments in `law_clauses`,
//! `formulas` and `values`. `glossary` defines the terms that they use.

pub mod findings;
pub mod formulas;
pub mod glossary;
pub mod law_clauses;
pub mod laws;
pub mod notes;
pub mod trends;
pub mod values;
