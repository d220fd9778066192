//! Parsing of user input. `node` turns TOML and JSON into one tree with source spans. `numeral`
//! scans decimal literals for `number` (integers and floats) and `decimal` (exact rationals), and
//! `range` and `int_list` build on `number`. `typography` has hints for pasted characters.

pub mod comma_list;
pub mod decimal;
pub mod int_list;
pub mod node;
pub mod number;
pub mod numeral;
pub mod range;
pub mod typography;
