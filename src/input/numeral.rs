//! The scanner for decimal literals, which all the number parsers share.

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

/// The maximum number of digits, and the maximum exponent, for conversion to a rational.
const MAX_EXACT_DIGITS: usize = 1000;

/// A decimal literal such as `-1_000.25e-3`, split into its sign, digits and exponent.
#[derive(Clone, Debug, PartialEq)]
pub struct Numeral {
    is_negative: bool,
    /// The digits on both sides of the point, including leading and trailing zeros.
    pub digits: String,
    /// How many of the digits follow the point.
    places: usize,
    pub exponent: i32,
}

impl Numeral {
    /// Returns `None` unless the whole string is one decimal. Underscores are ignored, except that
    /// one may not come first.
    pub fn scan(text: &str) -> Option<Self> {
        let text = text.trim();
        if text.starts_with('_') {
            return None;
        }
        let text = text.replace('_', "").replace('−', "-");
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(&text);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = [whole, fraction].concat();
        if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let (is_negative, places) = (text.starts_with('-'), fraction.len());
        Some(Self { is_negative, digits, places, exponent: exponent.parse().ok()? })
    }

    /// Returns the shortest numeral that round-trips to `real`, or `None` if `real` is not finite.
    pub fn of(real: f64) -> Option<Self> {
        Self::scan(&format!("{real:e}"))
    }

    /// The base-10 exponent of the last digit's place value.
    pub fn scale(&self) -> i64 {
        i64::from(self.exponent) - self.places as i64
    }

    /// Returns the integer m for which the value is `m × 10^scale`, or `None` if m overflows.
    pub fn significand(&self) -> Option<i128> {
        Some(self.digits.parse::<i128>().ok()? * i128::from(self.sign()))
    }

    fn sign(&self) -> i8 {
        if self.is_negative { -1 } else { 1 }
    }

    /// Returns the nearest float, or `None` on overflow.
    pub fn to_f64(&self) -> Option<f64> {
        let magnitude: f64 = format!("{}e{}", self.digits, self.scale()).parse().ok()?;
        magnitude.is_finite().then_some(magnitude * f64::from(self.sign()))
    }

    /// Returns the exact value of a non-zero integer such as `1.5e18`, which a float might round.
    /// Returns `None` for zero, for a fraction, and on overflow.
    pub fn to_integer(&self) -> Option<i64> {
        let digits = self.digits.trim_end_matches('0');
        let zeros = u32::try_from(self.scale() + (self.digits.len() - digits.len()) as i64).ok()?;
        let magnitude = digits.parse::<i128>().ok()?.checked_mul(10i128.checked_pow(zeros)?)?;
        i64::try_from(magnitude * i128::from(self.sign())).ok()
    }

    /// Returns the exact value, or `None` if the length or the exponent exceeds `MAX_EXACT_DIGITS`.
    pub fn to_rational(&self) -> Option<RBig> {
        if self.digits.len().max(self.exponent.unsigned_abs() as usize) > MAX_EXACT_DIGITS {
            return None;
        }
        Some(power_of_ten(self.scale()) * (self.digits.parse::<IBig>().ok()? * self.sign()))
    }
}

pub fn power_of_ten(exponent: i64) -> RBig {
    let power = RBig::from(UBig::from(10u8).pow(exponent.unsigned_abs() as usize));
    if exponent < 0 { RBig::ONE / power } else { power }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_numeral_gives_its_float_its_integer_and_its_fraction() {
        let cases = [
            ("-1_000.25e-3", -1.00025, None, "-4001/4000"),
            ("+.5", 0.5, None, "1/2"),
            ("2.E1", 20.0, Some(20), "20"),
            ("−04.00", -4.0, Some(-4), "-4"),
            ("9007199254740993", 9007199254740992.0, Some((1 << 53) + 1), "9007199254740993"),
            ("1e19", 1e19, None, "10000000000000000000"),
        ];
        for (text, real, integer, fraction) in cases {
            let numeral = Numeral::scan(text).unwrap();
            assert_eq!((numeral.to_f64(), numeral.to_integer()), (Some(real), integer), "{text}");
            assert_eq!(numeral.to_rational().unwrap().to_string(), fraction);
        }
    }

    #[test]
    fn nothing_else_is_a_numeral() {
        for text in ["", ".", "_1", "e5", "1e", "--1", "1.-5", "1.2.3", "0x10", "inf", "1 2"] {
            assert_eq!(Numeral::scan(text), None, "{text}");
        }
    }
}
