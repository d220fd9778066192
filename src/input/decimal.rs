//! Decimals of any length, read and written without rounding on the way.

use dashu_ratio::RBig;

use super::numeral::{Numeral, power_of_ten};

/// The significant digits that a floating-point figure is trusted with.
pub const FLOAT_DIGITS: usize = 15;

/// Beyond this, a target is no number that anyone means.
const MAX_EXPONENT: i32 = 300;

/// A number as it was typed.
#[derive(Clone)]
pub struct Decimal {
    pub exact: RBig,
    pub approx: f64,
    /// Significant digits, with any zeros at the end.
    pub digits: usize,
    /// What the last digit counts.
    pub resolution: f64,
}

impl Decimal {
    /// Such as `66.9787`, `-1e-3` or `2.5%`.
    pub fn parse(text: &str) -> Option<Self> {
        let (text, shift) = text.trim().strip_suffix('%').map_or((text, 0), |text| (text, -2));
        let numeral = Numeral::scan(text)?;
        let exact = numeral.to_rational()? * power_of_ten(shift);
        let approx = exact.to_f64().value();
        (approx.is_finite() && numeral.exponent.abs() <= MAX_EXPONENT).then(|| Self {
            exact,
            approx,
            digits: numeral.digits.trim_start_matches('0').len().max(1),
            resolution: power_of_ten(numeral.scale() + shift).to_f64().value(),
        })
    }
}

/// A number of 1 or more, rounded to so many significant digits. Whole digits are never dropped.
pub fn format_rounded(number: &RBig, digits: usize) -> String {
    let places = digits.saturating_sub(number.floor().to_string().len());
    let mut text = (number * power_of_ten(places as i64)).round().to_string();
    if places > 0 {
        text.insert(text.len() - places, '.');
    }
    text
}
