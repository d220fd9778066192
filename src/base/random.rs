//! Seeded random streams, whose output must never change between releases.
//!
//! `rand` guarantees stable output only for its named generators, not for its range and shuffle
//! helpers. This module therefore names the generator and samples ranges itself.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};
use xxhash_rust::xxh3::xxh3_128_with_seed;

pub type RandomStream = Xoshiro256PlusPlus;

/// Derives a 256-bit seed that depends only on `purpose` and `numbers`.
pub fn derive_seed(purpose: &str, numbers: &[u64]) -> [u8; 32] {
    let mut message: Vec<u8> = Vec::with_capacity(8 * numbers.len() + purpose.len());
    for number in numbers {
        message.extend_from_slice(&number.to_le_bytes());
    }
    message.extend(purpose.as_bytes());
    let mut seed = [0; 32];
    for (half, salt) in seed.chunks_exact_mut(16).zip([1, 2]) {
        half.copy_from_slice(&xxh3_128_with_seed(&message, salt).to_le_bytes());
    }
    seed
}

pub fn seeded_stream(purpose: &str, numbers: &[u64]) -> RandomStream {
    RandomStream::from_seed(derive_seed(purpose, numbers))
}

/// Samples uniformly from `0..bound` by Lemire's multiply-and-reject method (2019).
///
/// Rejecting low words below 2⁶⁴ mod `bound` leaves equally many inputs for each result. That
/// threshold is `bound.wrapping_neg() % bound`, and is below `bound`, so the division is rare.
#[inline]
pub fn uniform_below(rng: &mut RandomStream, bound: u64) -> u64 {
    loop {
        let product = u128::from(rng.next_u64()) * u128::from(bound);
        let low = product as u64;
        if low >= bound || low >= bound.wrapping_neg() % bound {
            return (product >> 64) as u64;
        }
    }
}

/// A Fisher–Yates shuffle of our own, because a new version of `rand` may change its stream.
pub fn shuffle<T>(rng: &mut RandomStream, items: &mut [T]) {
    for last in (1..items.len()).rev() {
        items.swap(last, uniform_below(rng, last as u64 + 1) as usize);
    }
}
