//! Laws: formulas that are fitted to the cells along one variable, and tested beyond them.

pub mod custom;
pub mod fit;
pub mod fitted;
pub mod form;
mod least_squares;
pub mod requests;
pub mod selection;
pub mod series;
pub mod tables;
pub mod validation;
