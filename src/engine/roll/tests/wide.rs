//! Emulates a 64-lane [`Vector`] with arrays, so that any CPU can test the code that only AVX-512
//! runs. Bytes that the trait leaves unspecified are poisoned, so a test fails if it depends on one.

use std::array::from_fn;

use crate::engine::roll::layout::ByteTable;
use crate::engine::roll::vector::Vector;

type Bytes = [u8; 64];

const UNSPECIFIED_BYTE: u8 = 0xa7;

#[derive(Clone, Copy)]
pub struct Emulated64;

fn bytewise(a: Bytes, b: Bytes, operation: impl Fn(u8, u8) -> u8) -> Bytes {
    from_fn(|lane| operation(a[lane], b[lane]))
}

/// Applies `operation` to each word of `N` bytes.
#[inline(never)]
fn wordwise<const N: usize>(a: Bytes, b: Bytes, operation: impl Fn(u64, u64) -> u64) -> Bytes {
    let word = |bytes: &[u8]| u64::from_le_bytes(from_fn(|at| if at < N { bytes[at] } else { 0 }));
    let mut result = [0; 64];
    for at in (0..64).step_by(N) {
        result[at..at + N]
            .copy_from_slice(&operation(word(&a[at..]), word(&b[at..])).to_le_bytes()[..N]);
    }
    result
}

#[inline(never)]
fn mask(is_set: impl Fn(usize) -> bool) -> u64 {
    (0..64).map(|lane| u64::from(is_set(lane)) << lane).sum()
}

macro_rules! operations {
    ($($name:ident($($argument:ident: $type:ty),*) -> $result:ty = $body:expr;)*) => {$(
        #[inline(never)]
        fn $name(self, $($argument: $type),*) -> $result {
            $body
        }
    )*};
}

impl Vector for Emulated64 {
    type Bytes = Bytes;
    type Mask = u64;
    const NAME: &'static str = "wide";
    const WIDTH: usize = 64;

    fn run<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    operations! {
        load(from: &[u8]) -> Bytes = from[..64].try_into().unwrap();
        store(to: &mut [u8], bytes: Bytes) -> () = to[..64].copy_from_slice(&bytes);
        splat(byte: u8) -> Bytes = [byte; 64];
        splat16(word: u16) -> Bytes = from_fn(|lane| word.to_le_bytes()[lane % 2]);
        add(a: Bytes, b: Bytes) -> Bytes = bytewise(a, b, u8::wrapping_add);
        add_saturating(a: Bytes, b: Bytes) -> Bytes = bytewise(a, b, u8::saturating_add);
        sub(a: Bytes, b: Bytes) -> Bytes = bytewise(a, b, u8::wrapping_sub);
        and(a: Bytes, b: Bytes) -> Bytes = bytewise(a, b, |a, b| a & b);
        or(a: Bytes, b: Bytes) -> Bytes = bytewise(a, b, |a, b| a | b);
        xor(a: Bytes, b: Bytes) -> Bytes = bytewise(a, b, |a, b| a ^ b);
        multiply_low16(a: Bytes, b: Bytes) -> Bytes = wordwise::<2>(a, b, |a, b| a * b);
        multiply_high16(a: Bytes, b: Bytes) -> Bytes = wordwise::<2>(a, b, |a, b| (a * b) >> 16);
        add64(a: Bytes, b: Bytes) -> Bytes = wordwise::<8>(a, b, u64::wrapping_add);
        shift_left64(a: Bytes, bits: i32) -> Bytes = wordwise::<8>(a, a, |a, _| a << bits);
        rotate_left64(a: Bytes, bits: i32) -> Bytes = wordwise::<8>(a, a, |a, _| a.rotate_left(bits as u32));
        equal(a: Bytes, b: Bytes) -> u64 = mask(|lane| a[lane] == b[lane]);
        at_most(a: Bytes, b: Bytes) -> u64 = mask(|lane| a[lane] <= b[lane]);
        greater(a: Bytes, b: Bytes) -> u64 = mask(|lane| a[lane] as i8 > b[lane] as i8);
        top_bit(a: Bytes) -> u64 = mask(|lane| a[lane] >= 128);
        mask_and(a: u64, b: u64) -> u64 = a & b;
        select(mask: u64, set: Bytes, clear: Bytes) -> Bytes = from_fn(|lane| if mask >> lane & 1 == 1 { set[lane] } else { clear[lane] });
        increment(a: Bytes, mask: u64) -> Bytes = from_fn(|lane| a[lane].wrapping_add((mask >> lane & 1) as u8));
        bits(mask: u64) -> u64 = mask;
    }

    fn prepare(table: ByteTable) -> ByteTable {
        table
    }

    #[inline(never)]
    fn look_up<const FROM: usize, const TO: usize>(self, table: &ByteTable, index: Bytes) -> Bytes {
        index
            .map(usize::from)
            .map(|at| if (FROM..TO).contains(&at) { table[at] } else { UNSPECIFIED_BYTE })
    }

    #[inline(never)]
    fn compress(self, bytes: Bytes, keep: u64, out: &mut [u8]) -> usize {
        let mut kept = (0..64).filter(|lane| keep >> lane & 1 == 1).map(|lane| bytes[lane]);
        out[..64].fill_with(|| kept.next().unwrap_or(UNSPECIFIED_BYTE));
        keep.count_ones() as usize
    }

    #[inline(never)]
    fn expand(self, bytes: Bytes, replace: u64, from: &[u8]) -> Bytes {
        let mut from = from[..64].iter();
        from_fn(|lane| if replace >> lane & 1 == 1 { *from.next().unwrap() } else { bytes[lane] })
    }
}
