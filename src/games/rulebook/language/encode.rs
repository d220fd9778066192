//! Values as bytes, so that equal states have equal bytes, and few of them.

use std::sync::Arc;

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::heap::{Heap, Item};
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
    pub fn encode(&self, item: Item, bytes: &mut Vec<u8>) {
        match item {
            Item::Whole(whole) if (0..=LARGEST_BYTE.into()).contains(&whole) => {
                bytes.push(whole as u8)
            }
            Item::Whole(whole) => match i16::try_from(whole) {
                Ok(short) => put(bytes, SHORT, &short.to_le_bytes()),
                Err(_) => put(bytes, WHOLE, &whole.to_le_bytes()),
            },
            Item::None => bytes.push(NONE),
            Item::Flag(flag) => bytes.push(if flag { TRUE } else { FALSE }),
            Item::Word(word) => put(bytes, WORD, &word.to_le_bytes()),
            Item::Number(_) => encode_number(&self.scalar(item).expect("it is a number"), bytes),
            Item::List(slice) | Item::Map(slice) => {
                let tag = if matches!(item, Item::List(_)) { LIST } else { MAP };
                put(bytes, tag, &(slice.length() as u16).to_le_bytes());
                for entry in self.entries(slice) {
                    self.encode(*entry, bytes);
                }
            }
        }
    }

    /// Takes one value off the front of `bytes`.
    pub fn decode(&mut self, bytes: &mut &[u8]) -> Item {
        // Making a value again is no step of the rules.
        self.steps = 0;
        let [tag] = take(bytes);
        let made = match tag {
            ..=LARGEST_BYTE => return Item::Whole(tag.into()),
            NONE => return Item::None,
            FALSE | TRUE => return Item::Flag(tag == TRUE),
            SHORT => return Item::Whole(i16::from_le_bytes(take(bytes)).into()),
            WHOLE => return Item::Whole(i64::from_le_bytes(take(bytes))),
            WORD => return Item::Word(u32::from_le_bytes(take(bytes))),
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
                let entries: Vec<Item> = (0..length).map(|_| self.decode(bytes)).collect();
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
