//! Integer powers that are bit-identical on every platform, which `f64::powi` does not guarantee.

pub trait PortablePowi {
    fn portable_powi(self, exponent: i32) -> Self;
}

impl PortablePowi for f64 {
    /// Right-to-left binary exponentiation.
    #[inline]
    fn portable_powi(self, exponent: i32) -> Self {
        let (mut product, mut square, mut bits) = (1.0, self, exponent.unsigned_abs());
        while bits > 0 {
            if bits & 1 == 1 {
                product *= square;
            }
            bits >>= 1;
            square *= square;
        }
        if exponent < 0 { 1.0 / product } else { product }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn powers_that_floats_hold_exactly_are_exact() {
        for exponent in 0..=33 {
            assert_eq!(3.0.portable_powi(exponent as i32), 3u64.pow(exponent) as f64);
        }
        assert_eq!(
            [2.0.portable_powi(-3), (-2.0).portable_powi(5), 0.0.portable_powi(0)],
            [0.125, -32.0, 1.0]
        );
    }
}
