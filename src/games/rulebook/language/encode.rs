//! Values as bytes, so that equal states have equal bytes, and few of them.

use std::sync::Arc;

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::heap::Heap;
use super::item::RuleItem;
use crate::model::scalar::Scalar;

/// A whole number from 0 up to this is its own byte. The bytes above it say what follows.
const LARGEST_BYTE: u8 = 239;
const NONE: u8 = 240;
const FALSE: u8 = 241;
const TRUE: u8 = 242;
const SHORT: u8 = 243;
const WHOLE: u8 = 244;
const WORD: u8 = 245;
const SMALL: u8 = 246;
const BIG: u8 = 247;
const REAL: u8 = 248;
const LIST: u8 = 249;
const MAP: u8 = 250;

fn put(bytes: &mut Vec<u8>, tag: u8, more: &[u8]) {
    bytes.push(tag);
    bytes.extend_from_slice(more);
}

fn take<const N: usize>(bytes: &mut &[u8]) -> [u8; N] {
    let (first, rest) = bytes.split_first_chunk().expect("a state holds what was written to it");
    *bytes = rest;
    *first
}

fn take_counted<'a>(bytes: &mut &'a [u8]) -> &'a [u8] {
    let length = u16::from_le_bytes(take(bytes));
    let (first, rest) = bytes.split_at(length.into());
    *bytes = rest;
    first
}

impl Heap {
    #[inline]
    pub fn encode(&self, item: RuleItem, bytes: &mut Vec<u8>) {
        match item {
            RuleItem::Whole(whole) if (0..=LARGEST_BYTE.into()).contains(&whole) => {
                bytes.push(whole as u8)
            }
            RuleItem::Whole(whole) => match i16::try_from(whole) {
                Ok(short) => put(bytes, SHORT, &short.to_le_bytes()),
                Err(_) => put(bytes, WHOLE, &whole.to_le_bytes()),
            },
            RuleItem::None => bytes.push(NONE),
            RuleItem::False => bytes.push(FALSE),
            RuleItem::True => bytes.push(TRUE),
            RuleItem::Word(word) => put(bytes, WORD, &(word as u16).to_le_bytes()),
            RuleItem::Number(_) => {
                encode_number(&self.scalar(item).expect("it is a number"), bytes)
            }
            RuleItem::List(slice) | RuleItem::Map(slice) => {
                let tag = if matches!(item, RuleItem::List(_)) { LIST } else { MAP };
                put(bytes, tag, &(slice.length() as u16).to_le_bytes());
                for entry in self.entries(slice) {
                    self.encode(*entry, bytes);
                }
            }
        }
    }

    /// Takes one value off the front of `bytes`.
    pub fn decode(&mut self, bytes: &mut &[u8]) -> RuleItem {
        // Making a value again is no step of the rules.
        self.steps = 0;
        let [tag] = take(bytes);
        let made = match tag {
            ..=LARGEST_BYTE => return RuleItem::Whole(tag.into()),
            NONE => return RuleItem::None,
            FALSE | TRUE => return RuleItem::flag(tag == TRUE),
            SHORT => return RuleItem::Whole(i16::from_le_bytes(take(bytes)).into()),
            WHOLE => return RuleItem::Whole(i64::from_le_bytes(take(bytes))),
            WORD => return RuleItem::Word(u16::from_le_bytes(take(bytes)).into()),
            SMALL => {
                let (top, bottom) = (take(bytes), take(bytes));
                self.number(Scalar::Small(i64::from_le_bytes(top), i64::from_le_bytes(bottom)))
            }
            BIG => {
                let top = IBig::from_le_bytes(take_counted(bytes));
                let bottom = UBig::from_le_bytes(take_counted(bytes));
                self.number(Scalar::Big(Arc::new(RBig::from_parts(top, bottom))))
            }
            REAL => self.number(Scalar::Real(f64::from_le_bytes(take(bytes)))),
            _ => {
                let length = u16::from_le_bytes(take(bytes));
                let entries: Vec<RuleItem> = (0..length).map(|_| self.decode(bytes)).collect();
                if tag == LIST { self.list(&entries) } else { self.map(&entries) }
            }
        };
        made.expect("a value that was within the limits still is")
    }
}

fn encode_number(number: &Scalar, bytes: &mut Vec<u8>) {
    match number {
        Scalar::Small(top, bottom) => {
            put(bytes, SMALL, &top.to_le_bytes());
            bytes.extend(bottom.to_le_bytes());
        }
        Scalar::Big(big) => {
            bytes.push(BIG);
            for part in [big.numerator().to_le_bytes(), big.denominator().to_le_bytes()] {
                bytes.extend((part.len() as u16).to_le_bytes());
                bytes.extend_from_slice(&part);
            }
        }
        Scalar::Real(real) => put(bytes, REAL, &(real + 0.0).to_le_bytes()),
    }
}
