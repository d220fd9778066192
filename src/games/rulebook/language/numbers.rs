//! Arithmetic, exact wherever the result is a fraction.

use dashu_int::ops::{SquareRoot, UnsignedAbs};
use dashu_ratio::RBig;

use super::heap::{Attempt, MOST_BITS, Mishap, too_many_digits};
use super::operator::Operator;
use crate::formula::snapped;
use crate::model::scalar::Scalar;

pub fn binary(operator: Operator, a: &Scalar, b: &Scalar) -> Attempt<Scalar> {
    Ok(match operator {
        Operator::Add => a.plus(b),
        Operator::Subtract => a.minus(b),
        Operator::Multiply => a.times(b),
        Operator::Divide | Operator::Remainder if b.is_zero() => return Err(by_zero()),
        Operator::Divide => a.over(b),
        Operator::Remainder => a.minus(&abs(b).times(&a.over(&abs(b)).floor())),
        Operator::Power => power(a, b)?,
        _ => unreachable!("{operator:?} does not take two numbers"),
    })
}

pub fn unary(operator: Operator, a: &Scalar) -> Scalar {
    let meant = match a {
        Scalar::Real(real) => Scalar::Real(snapped(*real)),
        exact => exact.clone(),
    };
    match operator {
        Operator::Plus => a.clone(),
        Operator::Negate => negated(a),
        Operator::Abs => abs(a),
        Operator::Floor => meant.floor(),
        Operator::Ceil => negated(&negated(&meant).floor()),
        Operator::Round => {
            let size = abs(&meant).plus(&Scalar::Small(1, 2)).floor();
            if is_negative(a) { negated(&size) } else { size }
        }
        Operator::Sqrt => square_root(a),
        Operator::Log if *a == Scalar::ONE => Scalar::ZERO,
        Operator::Log => Scalar::Real(libm::log(a.real())),
        Operator::Exp if a.is_zero() => Scalar::ONE,
        Operator::Exp => Scalar::Real(libm::exp(a.real())),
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
