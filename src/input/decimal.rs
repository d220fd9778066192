//! Arbitrary-precision decimals, parsed to exact rationals and formatted without going through a
//! float.

use dashu_ratio::RBig;

use super::numeral::{Numeral, power_of_ten};

/// The number of significant decimal digits that an `f64` holds reliably.
pub const FLOAT_DIGITS: usize = 15;

/// A larger exponent, positive or negative, is rejected as implausible for a target.
const MAX_EXPONENT: i32 = 300;

/// A decimal number, with the precision to which it was written.
#[derive(Clone)]
pub struct Decimal {
    pub exact: RBig,
    pub approx: f64,
    /// The number of significant digits, including trailing zeros.
    pub digits: usize,
    /// The place value of the last digit, such as 0.01 for `2.50`.
    pub resolution: f64,
}

impl Decimal {
    /// Parses a number such as `66.9787`, `-1e-3` or `2.5%`.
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

/// Formats a number of at least 1 to `digits` significant digits. The integer part is always
/// written in full.
pub fn format_rounded(number: &RBig, digits: usize) -> String {
    let places = digits.saturating_sub(number.floor().to_string().len());
    let mut text = (number * power_of_ten(places as i64)).round().to_string();
    if places > 0 {
        text.insert(text.len() - places, '.');
    }
    text
}
