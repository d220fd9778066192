//! Values and findings, in plain words.

pub mod facts;
pub mod growth;
pub mod notes;
pub mod terms;
pub mod trends;
pub mod values;
