//! Laws: formulas fitted to the cells along one variable, and validated at larger values.
//! `requests` lists the laws to fit, and `series` turns rows into observations. `fit` fits a `form`
//! or a `custom` formula, `validation` tests it, and `selection` picks the best form. `fitted` and
//! `tables` expose the results.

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
