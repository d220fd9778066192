//! The tables that a report adds to the results.

use super::files::{CELLS, EFFECTS, LAWS};
use super::wording::values::series_name;
use crate::analysis::answer::Analysis;
use crate::analysis::effects;
use crate::analysis::frame::Frame;
use crate::analysis::growth::Growth;
use crate::base::error::Result;
use crate::store::layout::FITS;

pub fn laws(growth: &Growth) -> Frame {
    growth.laws_frame(|row| series_name(&growth.by, row), |law| growth.formula(law))
}

/// Each with its file's name. A table that would say nothing is left out.
pub fn all(analysis: &Analysis<'_>) -> Result<Vec<(&'static str, Frame)>> {
    let mut tables: Vec<(&str, Frame)> = vec![(CELLS, analysis.cells.frame(analysis.study))];
    if let Some(growth) = &analysis.growth {
        tables.push((LAWS, laws(growth)));
        tables.push((FITS, growth.fits_frame(analysis.study, |row| series_name(&growth.by, row))?));
    }
    if !analysis.effects.is_empty() {
        tables.push((EFFECTS, effects::frame(&analysis.effects)));
    }
    Ok(tables)
}
