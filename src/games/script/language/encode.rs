//! A compact, canonical byte encoding of values: equal states have equal bytes, so states can be
//! interned.

use std::sync::Arc;

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::heap::Heap;
use super::value::ScriptValue;
use crate::model::scalar::Scalar;

/// An integer from 0 to this is encoded as a single byte. Higher bytes are type tags.
const MAX_INLINE_INT: u8 = 239;
const NONE: u8 = 240;
const FALSE: u8 = 241;
const TRUE: u8 = 242;
const INT16: u8 = 243;
const INT64: u8 = 244;
const STRING: u8 = 245;
const SMALL_RATIO: u8 = 246;
const BIG_RATIO: u8 = 247;
const REAL: u8 = 248;
const LIST: u8 = 249;
const MAP: u8 = 250;

fn put(bytes: &mut Vec<u8>, tag: u8, payload: &[u8]) {
    bytes.push(tag);
    bytes.extend_from_slice(payload);
}

fn take<const N: usize>(bytes: &mut &[u8]) -> [u8; N] {
    let (first, rest) = bytes.split_first_chunk().expect("an encoded state is complete");
    *bytes = rest;
    *first
}

fn take_length_prefixed<'a>(bytes: &mut &'a [u8]) -> &'a [u8] {
    let length = u16::from_le_bytes(take(bytes));
    let (first, rest) = bytes.split_at(length.into());
    *bytes = rest;
    first
}

impl Heap {
    #[inline]
    pub fn encode(&self, item: ScriptValue, bytes: &mut Vec<u8>) {
        match item {
            ScriptValue::Int(int) if (0..=MAX_INLINE_INT.into()).contains(&int) => {
                bytes.push(int as u8)
            }
            ScriptValue::Int(int) => match i16::try_from(int) {
                Ok(short) => put(bytes, INT16, &short.to_le_bytes()),
                Err(_) => put(bytes, INT64, &int.to_le_bytes()),
            },
            ScriptValue::None => bytes.push(NONE),
            ScriptValue::False => bytes.push(FALSE),
            ScriptValue::True => bytes.push(TRUE),
            ScriptValue::Str(string) => put(bytes, STRING, &(string as u16).to_le_bytes()),
            ScriptValue::Number(_) => {
                encode_number(&self.scalar(item).expect("it is a number"), bytes)
            }
            ScriptValue::List(slice) | ScriptValue::Map(slice) => {
                let tag = if matches!(item, ScriptValue::List(_)) { LIST } else { MAP };
                put(bytes, tag, &(slice.length() as u16).to_le_bytes());
                for entry in self.entries(slice) {
                    self.encode(*entry, bytes);
                }
            }
        }
    }

    /// Decodes one value, and advances `bytes` past it.
    pub fn decode(&mut self, bytes: &mut &[u8]) -> ScriptValue {
        // Decoding must not count towards the step limit.
        self.steps = 0;
        let [tag] = take(bytes);
        let decoded = match tag {
            ..=MAX_INLINE_INT => return ScriptValue::Int(tag.into()),
            NONE => return ScriptValue::None,
            FALSE | TRUE => return ScriptValue::from_bool(tag == TRUE),
            INT16 => return ScriptValue::Int(i16::from_le_bytes(take(bytes)).into()),
            INT64 => return ScriptValue::Int(i64::from_le_bytes(take(bytes))),
            STRING => return ScriptValue::Str(u16::from_le_bytes(take(bytes)).into()),
            SMALL_RATIO => {
                let (numerator, denominator) = (take(bytes), take(bytes));
                self.number(Scalar::Small(
                    i64::from_le_bytes(numerator),
                    i64::from_le_bytes(denominator),
                ))
            }
            BIG_RATIO => {
                let numerator = IBig::from_le_bytes(take_length_prefixed(bytes));
                let denominator = UBig::from_le_bytes(take_length_prefixed(bytes));
                self.number(Scalar::Big(Arc::new(RBig::from_parts(numerator, denominator))))
            }
            REAL => self.number(Scalar::Real(f64::from_le_bytes(take(bytes)))),
            _ => {
                let length = u16::from_le_bytes(take(bytes));
                let entries: Vec<ScriptValue> = (0..length).map(|_| self.decode(bytes)).collect();
                if tag == LIST { self.list(&entries) } else { self.map(&entries) }
            }
        };
        decoded.expect("a value that was within the limits still is")
    }
}

fn encode_number(number: &Scalar, bytes: &mut Vec<u8>) {
    match number {
        Scalar::Small(numerator, denominator) => {
            put(bytes, SMALL_RATIO, &numerator.to_le_bytes());
            bytes.extend(denominator.to_le_bytes());
        }
        Scalar::Big(big) => {
            bytes.push(BIG_RATIO);
            for part in [big.numerator().to_le_bytes(), big.denominator().to_le_bytes()] {
                bytes.extend((part.len() as u16).to_le_bytes());
                bytes.extend_from_slice(&part);
            }
        }
        // Adding 0.0 turns −0.0 into 0.0, so that both have the same encoding.
        Scalar::Real(real) => put(bytes, REAL, &(real + 0.0).to_le_bytes()),
    }
}
