//! Decimals of any length, read and written without rounding on the way.

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

/// The significant digits that a floating-point figure is trusted with.
pub const FLOAT_DIGITS: usize = 15;

/// Beyond these, a target is no number that anyone means.
const MAX_DIGITS: usize = 1000;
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
        let text = text.trim().replace('_', "");
        let (text, shift) = text.strip_suffix('%').map_or((&*text, 0), |text| (text.trim(), -2));
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let exponent: i32 = exponent.parse().ok()?;
        let (integer_part, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits =
            format!("{}{fraction}", integer_part.strip_prefix(['-', '+']).unwrap_or(integer_part));
        if !digits.bytes().all(|byte| byte.is_ascii_digit())
            || digits.len() > MAX_DIGITS
            || !(-MAX_EXPONENT..=MAX_EXPONENT).contains(&exponent)
        {
            return None;
        }
        let magnitude: IBig = digits.parse().ok()?;
        let resolution = power_of_ten(exponent + shift - fraction.len() as i32);
        let exact =
            &resolution * if integer_part.starts_with('-') { -magnitude } else { magnitude };
        let approx = exact.to_f64().value();
        approx.is_finite().then(|| Self {
            exact,
            approx,
            digits: digits.trim_start_matches('0').len().max(1),
            resolution: resolution.to_f64().value(),
        })
    }
}

fn power_of_ten(exponent: i32) -> RBig {
    let power = RBig::from(UBig::from(10u8).pow(exponent.unsigned_abs() as usize));
    if exponent < 0 { RBig::ONE / power } else { power }
}

/// A number of 1 or more, rounded to so many significant digits. Whole digits are never dropped.
pub fn format_rounded(number: &RBig, digits: usize) -> String {
    let places = digits.saturating_sub(number.floor().to_string().len());
    let mut text = (number * power_of_ten(places as i32)).round().to_string();
    if places > 0 {
        text.insert(text.len() - places, '.');
    }
    text
}
