//! Parsing of user input: TOML and JSON trees with source spans, numbers and ranges.

pub mod decimal;
pub mod int_list;
pub mod node;
pub mod number;
pub mod numeral;
pub mod range;
pub mod typography;
