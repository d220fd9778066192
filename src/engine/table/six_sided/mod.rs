//! Convolves a [striped](super::striped) distribution with a fair six-sided die, in place. Every
//! kernel adds in the same order, so the results are bit-identical.

#[cfg(target_arch = "x86_64")]
mod x86;

use super::striped::{MIN_ROWS, Row, from_previous_lane};
#[cfg(target_arch = "x86_64")]
pub use x86::convolve;

#[cfg(not(target_arch = "x86_64"))]
pub fn convolve(_: crate::engine::roll::Kernel, mass: &mut [Row], _is_descending: bool) {
    convolve_portable(mass);
}

/// Replaces each row with the sum of the six before it. The rows that precede row 0 are the ends of
/// the previous stripes.
fn convolve_portable(mass: &mut [Row]) {
    let mut first = [Row::default(); 2 * MIN_ROWS];
    for (before, end) in first.iter_mut().zip(&mass[mass.len() - MIN_ROWS..]) {
        *before = from_previous_lane(end);
    }
    first[MIN_ROWS..].copy_from_slice(&mass[..MIN_ROWS]);
    for row in (MIN_ROWS..mass.len()).rev() {
        mass[row] = sum_of_six(&mass[row - MIN_ROWS..row]);
    }
    for (out, rows) in mass.iter_mut().zip(first.windows(MIN_ROWS)).take(MIN_ROWS) {
        *out = sum_of_six(rows);
    }
}

#[inline(always)]
fn sum_of_six(rows: &[Row]) -> Row {
    std::array::from_fn(|lane| {
        let pair = |first: usize| rows[first][lane] + rows[first + 1][lane];
        (pair(0) + pair(4)) + pair(2)
    })
}
