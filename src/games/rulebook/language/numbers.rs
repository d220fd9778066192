//! Arithmetic, exact wherever the result is a fraction.

use dashu_int::ops::{SquareRoot, UnsignedAbs};
use dashu_ratio::RBig;

use super::heap::{Attempt, MOST_BITS, Mishap, too_many_digits};
use super::operator::Operation;
use crate::formula::snapped;
use crate::model::scalar::Scalar;

pub fn binary(operator: Operation, a: &Scalar, b: &Scalar) -> Attempt<Scalar> {
    Ok(match operator {
        Operation::Add => a.plus(b),
        Operation::Subtract => a.minus(b),
        Operation::Multiply => a.times(b),
        Operation::Divide | Operation::Remainder if b.is_zero() => return Err(by_zero()),
        Operation::Divide => a.over(b),
        Operation::Remainder => a.minus(&abs(b).times(&a.over(&abs(b)).floor())),
        Operation::Power => power(a, b)?,
        _ => unreachable!("{operator:?} does not take two numbers"),
    })
}

pub fn unary(operator: Operation, a: &Scalar) -> Scalar {
    let meant = match a {
        Scalar::Real(real) => Scalar::Real(snapped(*real)),
        exact => exact.clone(),
    };
    match operator {
        Operation::Plus => a.clone(),
        Operation::Negate => negated(a),
        Operation::Abs => abs(a),
        Operation::Floor => meant.floor(),
        Operation::Ceil => negated(&negated(&meant).floor()),
        Operation::Round => {
            let size = abs(&meant).plus(&Scalar::Small(1, 2)).floor();
            if is_negative(a) { negated(&size) } else { size }
        }
        Operation::Sqrt => square_root(a),
        Operation::Log if *a == Scalar::ONE => Scalar::ZERO,
        Operation::Log => Scalar::Real(libm::log(a.real())),
        Operation::Exp if a.is_zero() => Scalar::ONE,
        Operation::Exp => Scalar::Real(libm::exp(a.real())),
        _ => unreachable!("{operator:?} does not take one number"),
    }
}

fn by_zero() -> Mishap {
    Mishap::new("this divides by zero")
}

pub fn is_negative(a: &Scalar) -> bool {
    a.compare(&Scalar::ZERO).is_lt()
}

fn negated(a: &Scalar) -> Scalar {
    Scalar::ZERO.minus(a)
}

fn abs(a: &Scalar) -> Scalar {
    if is_negative(a) { negated(a) } else { a.clone() }
}

fn square_root(a: &Scalar) -> Scalar {
    if let Some(exact) = a.exact().filter(|_| !is_negative(a)) {
        let top = exact.numerator().unsigned_abs().sqrt();
        let root = RBig::from_parts(top.into(), exact.denominator().sqrt());
        if &root * &root == exact {
            return root.into();
        }
    }
    Scalar::Real(a.real().sqrt())
}

fn power(base: &Scalar, exponent: &Scalar) -> Attempt<Scalar> {
    if base.is_zero() && is_negative(exponent) {
        return Err(by_zero());
    }
    let (Scalar::Small(..) | Scalar::Big(_), Scalar::Small(whole, 1)) = (base, exponent) else {
        return Ok(match exponent {
            Scalar::Small(1, 2) => square_root(base),
            _ => Scalar::Real(libm::pow(base.real(), exponent.real())),
        });
    };
    let mut result = Scalar::ONE;
    for bit in (0..u64::BITS - whole.unsigned_abs().leading_zeros()).rev() {
        result = result.times(&result);
        if whole.unsigned_abs() >> bit & 1 == 1 {
            result = result.times(base);
        }
        if result.bits() > MOST_BITS {
            return Err(too_many_digits());
        }
    }
    Ok(if *whole < 0 { Scalar::ONE.over(&result) } else { result })
}
