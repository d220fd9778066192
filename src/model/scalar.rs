//! A number that stays an exact fraction until an irrational operation makes it a float.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use dashu_int::ops::BitTest;
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

pub use crate::input::number::gcd;
use crate::input::numeral::Numeral;

/// The largest denominator for which a float is recognised as a fraction, such as 2/3.
const MAX_INFERRED_DENOMINATOR: f64 = 1e6;

/// Every decimal with up to this many significant digits survives a round trip through `f64`.
const ROUND_TRIP_DIGITS: usize = 15;

/// Each exact value has one canonical form, so structural equality is numerical equality.
#[derive(Clone, Debug, PartialEq)]
pub enum Scalar {
    /// A numerator and a positive denominator, in lowest terms.
    Small(i64, i64),
    /// A fraction that does not fit `Small`.
    Big(Arc<RBig>),
    Real(f64),
}

impl Eq for Scalar {}

impl Hash for Scalar {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        match self {
            Self::Small(numer, denom) => (numer, denom).hash(hasher),
            Self::Big(big) => big.hash(hasher),
            // Adding zero turns −0 into 0, so that equal values hash equally.
            Self::Real(real) => (real + 0.0).to_bits().hash(hasher),
        }
    }
}

impl Scalar {
    pub const ZERO: Self = Self::Small(0, 1);
    pub const ONE: Self = Self::Small(1, 1);

    pub fn from_int(number: i64) -> Self {
        Self::Small(number, 1)
    }

    /// `denom` must be positive.
    pub fn ratio(numer: i128, denom: i128) -> Self {
        debug_assert!(denom > 0);
        if let (Ok(numer), Ok(denom)) = (i64::try_from(numer), i64::try_from(denom)) {
            let common = gcd(numer.unsigned_abs(), denom as u64) as i64;
            return Self::Small(numer / common, denom / common);
        }
        RBig::from_parts(IBig::from(numer), UBig::from(denom as u128)).into()
    }

    /// Parses a decimal such as `-1_000.25e-3` exactly.
    pub fn parse(text: &str) -> Option<Self> {
        Numeral::scan(text)?.to_rational().map(Self::from)
    }

    /// Recovers the fraction that a float stands for: 7/10 for 0.7, and 2/3 for 0.6666666666666666.
    pub fn rationalize(real: f64) -> Self {
        let Some(numeral) = Numeral::of(real) else { return Self::Real(real) };
        if numeral.digits.len() <= ROUND_TRIP_DIGITS {
            return numeral.to_rational().map_or(Self::Real(real), Self::from);
        }
        // Try the convergents of the continued fraction, which are the best rational
        // approximations.
        let (mut before, mut last, mut rest) = ((0.0, 1.0), (1.0, 0.0), real);
        loop {
            let term = rest.floor();
            (before, last) = (last, (term * last.0 + before.0, term * last.1 + before.1));
            if !last.1.is_finite() || last.1 > MAX_INFERRED_DENOMINATOR {
                return Self::Real(real);
            }
            if (last.0 / last.1 - real).abs() <= 4.0 * f64::EPSILON * real.abs() {
                let is_in_range = last.0.abs() < 1e18;
                return if is_in_range {
                    Self::ratio(last.0 as i128, last.1 as i128)
                } else {
                    Self::Real(real)
                };
            }
            rest = 1.0 / (rest - term);
        }
    }

    #[inline]
    pub fn to_f64(&self) -> f64 {
        match self {
            Self::Small(numer, denom) => *numer as f64 / *denom as f64,
            Self::Big(big) => big.to_f64().value(),
            Self::Real(real) => *real,
        }
    }

    /// `None` if the number is not exact.
    pub fn to_rational(&self) -> Option<RBig> {
        match self {
            Self::Small(numer, denom) => {
                Some(RBig::from_parts(IBig::from(*numer), UBig::from(*denom as u64)))
            }
            Self::Big(big) => Some(RBig::clone(big)),
            Self::Real(_) => None,
        }
    }

    /// The bit length of the larger of a `Big` numerator and denominator, or 0 for other variants.
    pub fn bit_len(&self) -> usize {
        match self {
            Self::Big(big) => big.numerator().bit_len().max(big.denominator().bit_len()),
            _ => 0,
        }
    }

    pub fn is_zero(&self) -> bool {
        matches!(self, Self::Small(0, _) | Self::Real(0.0))
    }

    /// Applies a binary operation. For a/b and c/d, `small` maps `[a, b, c, d]` to the result's
    /// numerator and denominator.
    #[inline]
    fn combine(
        &self,
        other: &Self,
        small: impl Fn([i128; 4]) -> (i128, i128),
        big: impl Fn(RBig, RBig) -> RBig,
        real: impl Fn(f64, f64) -> f64,
    ) -> Self {
        if let (Self::Small(a, b), Self::Small(c, d)) = (self, other) {
            let (numer, denom) = small([*a, *b, *c, *d].map(i128::from));
            return Self::ratio(numer, denom);
        }
        match (self.to_rational(), other.to_rational()) {
            (Some(a), Some(b)) => big(a, b).into(),
            _ => Self::Real(real(self.to_f64(), other.to_f64())),
        }
    }

    pub fn plus(&self, other: &Self) -> Self {
        self.combine(other, |[a, b, c, d]| (a * d + c * b, b * d), |a, b| a + b, |a, b| a + b)
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.combine(other, |[a, b, c, d]| (a * d - c * b, b * d), |a, b| a - b, |a, b| a - b)
    }

    pub fn times(&self, other: &Self) -> Self {
        self.combine(other, |[a, b, c, d]| (a * c, b * d), |a, b| a * b, |a, b| a * b)
    }

    /// `other` must not be zero.
    pub fn divided_by(&self, other: &Self) -> Self {
        let small = |[a, b, c, d]: [i128; 4]| (a * d * c.signum(), b * c.abs());
        self.combine(other, small, |a, b| a / b, |a, b| a / b)
    }

    /// The result is exact, even for a finite float.
    pub fn floor(&self) -> Self {
        match self {
            Self::Small(numer, denom) => Self::from_int(numer.div_euclid(*denom)),
            Self::Big(big) => RBig::from(big.floor()).into(),
            Self::Real(real) => RBig::try_from(real.floor()).map_or(Self::Real(*real), Self::from),
        }
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        if let (Self::Small(a, b), Self::Small(c, d)) = (self, other) {
            return (i128::from(*a) * i128::from(*d)).cmp(&(i128::from(*c) * i128::from(*b)));
        }
        match (self.to_rational(), other.to_rational()) {
            (Some(a), Some(b)) => a.cmp(&b),
            _ => (self.to_f64() + 0.0).total_cmp(&(other.to_f64() + 0.0)),
        }
    }
}

impl From<RBig> for Scalar {
    fn from(big: RBig) -> Self {
        match (i64::try_from(big.numerator()), i64::try_from(big.denominator())) {
            (Ok(numer), Ok(denom)) => Self::Small(numer, denom),
            _ => Self::Big(Arc::new(big)),
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Small(numer, 1) => write!(f, "{numer}"),
            Self::Small(numer, denom) => write!(f, "{numer}/{denom}"),
            Self::Big(big) if big.denominator().is_one() => write!(f, "{}", big.numerator()),
            Self::Big(big) => write!(f, "{}/{}", big.numerator(), big.denominator()),
            Self::Real(real) => write!(f, "{real:e}"),
        }
    }
}
