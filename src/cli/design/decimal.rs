//! Decimals of any length, read and written without rounding on the way.

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

/// The significant digits that a floating-point figure is trusted with.
pub const FLOAT_DIGITS: usize = 15;

/// Beyond these, a target is no number that anyone means.
const MOST_DIGITS: usize = 1000;
const LARGEST_EXPONENT: i32 = 300;

/// A number as it was typed.
#[derive(Clone)]
pub struct Decimal {
    pub exact: RBig,
    pub nearest: f64,
    /// Significant digits, with any zeros at the end.
    pub digits: usize,
    /// What the last digit counts.
    pub last_place: f64,
}

impl Decimal {
    /// Such as `66.9787`, `-1e-3` or `2.5%`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().replace('_', "");
        let (text, shift) = text.strip_suffix('%').map_or((&*text, 0), |text| (text.trim(), -2));
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let exponent: i32 = exponent.parse().ok()?;
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = format!("{}{fraction}", whole.strip_prefix(['-', '+']).unwrap_or(whole));
        if !digits.bytes().all(|byte| byte.is_ascii_digit())
            || digits.len() > MOST_DIGITS
            || !(-LARGEST_EXPONENT..=LARGEST_EXPONENT).contains(&exponent)
        {
            return None;
        }
        let size: IBig = digits.parse().ok()?;
        let last_place = power_of_ten(exponent + shift - fraction.len() as i32);
        let exact = &last_place * if whole.starts_with('-') { -size } else { size };
        let nearest = exact.to_f64().value();
        nearest.is_finite().then(|| Self {
            exact,
            nearest,
            digits: digits.trim_start_matches('0').len().max(1),
            last_place: last_place.to_f64().value(),
        })
    }
}

fn power_of_ten(exponent: i32) -> RBig {
    let power = RBig::from(UBig::from(10u8).pow(exponent.unsigned_abs() as usize));
    if exponent < 0 { RBig::ONE / power } else { power }
}

/// A number of 1 or more, rounded to so many significant digits. Whole digits are never dropped.
pub fn rounded(number: &RBig, digits: usize) -> String {
    let places = digits.saturating_sub(number.floor().to_string().len());
    let mut text = (number * power_of_ten(places as i32)).round().to_string();
    if places > 0 {
        text.insert(text.len() - places, '.');
    }
    text
}
