//! The language's arithmetic. It uses exact rationals, and falls back to floats for `log`, `exp`,
//! and roots and powers that it cannot compute exactly.

use dashu_int::ops::{SquareRoot, UnsignedAbs};
use dashu_ratio::RBig;

use super::heap::{MAX_BITS, RuntimeError, RuntimeResult, too_many_digits};
use super::operator::Operation;
use crate::expr::snap_to_half;
use crate::model::scalar::Scalar;

pub fn binary(operator: Operation, a: &Scalar, b: &Scalar) -> RuntimeResult<Scalar> {
    Ok(match operator {
        Operation::Add => a.plus(b),
        Operation::Subtract => a.minus(b),
        Operation::Multiply => a.times(b),
        Operation::Divide | Operation::Remainder if b.is_zero() => return Err(division_by_zero()),
        Operation::Divide => a.divided_by(b),
        Operation::Remainder => a.minus(&abs(b).times(&a.divided_by(&abs(b)).floor())),
        Operation::Power => power(a, b)?,
        _ => unreachable!("{operator:?} does not take two numbers"),
    })
}

pub fn unary(operator: Operation, a: &Scalar) -> Scalar {
    let snapped_value = match a {
        Scalar::Real(real) => Scalar::Real(snap_to_half(*real)),
        exact => exact.clone(),
    };
    match operator {
        Operation::Plus => a.clone(),
        Operation::Negate => negated(a),
        Operation::Abs => abs(a),
        Operation::Floor => snapped_value.floor(),
        Operation::Ceil => negated(&negated(&snapped_value).floor()),
        Operation::Round => {
            let size = abs(&snapped_value).plus(&Scalar::Small(1, 2)).floor();
            if is_negative(a) { negated(&size) } else { size }
        }
        Operation::Sqrt => square_root(a),
        Operation::Log if *a == Scalar::ONE => Scalar::ZERO,
        Operation::Log => Scalar::Real(libm::log(a.to_f64())),
        Operation::Exp if a.is_zero() => Scalar::ONE,
        Operation::Exp => Scalar::Real(libm::exp(a.to_f64())),
        _ => unreachable!("{operator:?} does not take one number"),
    }
}

fn division_by_zero() -> RuntimeError {
    RuntimeError::new("this divides by zero")
}

#[inline]
pub fn is_negative(a: &Scalar) -> bool {
    match a {
        Scalar::Small(numerator, _) => *numerator < 0,
        _ => a.compare(&Scalar::ZERO).is_lt(),
    }
}

fn negated(a: &Scalar) -> Scalar {
    Scalar::ZERO.minus(a)
}

fn abs(a: &Scalar) -> Scalar {
    if is_negative(a) { negated(a) } else { a.clone() }
}

fn square_root(a: &Scalar) -> Scalar {
    if let Some(exact) = a.to_rational().filter(|_| !is_negative(a)) {
        let numerator_root = exact.numerator().unsigned_abs().sqrt();
        let root = RBig::from_parts(numerator_root.into(), exact.denominator().sqrt());
        if &root * &root == exact {
            return root.into();
        }
    }
    Scalar::Real(a.to_f64().sqrt())
}

fn power(base: &Scalar, exponent: &Scalar) -> RuntimeResult<Scalar> {
    if base.is_zero() && is_negative(exponent) {
        return Err(division_by_zero());
    }
    let (Scalar::Small(..) | Scalar::Big(_), Scalar::Small(int_exponent, 1)) = (base, exponent)
    else {
        return Ok(match exponent {
            Scalar::Small(1, 2) => square_root(base),
            _ => Scalar::Real(libm::pow(base.to_f64(), exponent.to_f64())),
        });
    };
    // Exponentiation by squaring, from the highest bit down.
    let mut result = Scalar::ONE;
    for bit in (0..u64::BITS - int_exponent.unsigned_abs().leading_zeros()).rev() {
        result = result.times(&result);
        if int_exponent.unsigned_abs() >> bit & 1 == 1 {
            result = result.times(base);
        }
        if result.bit_len() > MAX_BITS {
            return Err(too_many_digits());
        }
    }
    Ok(if *int_exponent < 0 { Scalar::ONE.divided_by(&result) } else { result })
}
