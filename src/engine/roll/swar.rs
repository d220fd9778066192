//! SIMD within a register (SWAR) for the portable kernel: eight byte lanes in one `u64`.

use super::lanes::WORD;

/// For each mask of kept lanes and each step of [`compress`], the lanes that a byte moves into.
static SHIFT_MASKS: [[u64; 3]; 256] = {
    let mut table = [[0; 3]; 256];
    let mut index: usize = 0;
    while index < 256 * 8 * 3 {
        let (mask, lane, step) = (index / 24, index / 3 % 8, index % 3);
        let gaps = lane - (mask % (1 << lane)).count_ones() as usize;
        if mask >> lane & 1 == 1 && gaps >> step & 1 == 1 {
            table[mask][step] |= 0xff << (8 * (lane - gaps % (2 << step)));
        }
        index += 1;
    }
    table
};

/// A table, because the portable kernel cannot assume a population count instruction.
static POPCOUNTS: [u8; 256] = {
    let mut table = [0; 256];
    let mut mask: usize = 0;
    while mask < 256 {
        table[mask] = mask.count_ones() as u8;
        mask += 1;
    }
    table
};

/// Writes the bytes whose bit is set to the front of `out`, and returns their count. It may
/// overwrite a whole word.
///
/// A kept byte moves down by the number of gaps below it, in steps of 1, 2 and 4 that follow the
/// bits of that number. No two bytes collide (Warren, *Hacker's Delight*, 2012, section 7-4).
#[inline(always)]
pub fn compress(bytes: &[u8; WORD], keep: u64, out: &mut [u8]) -> usize {
    let (out, mut length) = (&mut out[..WORD], 0);
    for (chunk, mask) in bytes.as_chunks::<8>().0.iter().zip(keep.to_le_bytes()) {
        let mut chunk = u64::from_le_bytes(*chunk);
        for (step, into) in SHIFT_MASKS[usize::from(mask)].iter().enumerate() {
            chunk ^= (chunk ^ (chunk >> (8 << step))) & into;
        }
        out[length..length + 8].copy_from_slice(&chunk.to_le_bytes());
        length += usize::from(POPCOUNTS[usize::from(mask)]);
    }
    length
}

/// Collects one bit of each byte. The multiplier has the bits 56 − 7j, so bit 8i lands on 56 + i
/// when j = i. All the positions 56 + 8i − 7j are distinct, so nothing carries.
#[inline(always)]
pub fn movemask(flags: &[u8; WORD], bit: usize) -> u64 {
    let mut bits = [0; 8];
    for (bits, chunk) in bits.iter_mut().zip(flags.as_chunks::<8>().0) {
        let spread = u64::from_le_bytes(*chunk) >> bit & 0x0101_0101_0101_0101;
        *bits = (spread.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
    }
    u64::from_le_bytes(bits)
}

/// Replaces `array::map`, which does not always vectorise.
#[inline(always)]
pub fn map_lanes<A: Copy, B: Copy + Default>(lanes: &[A; WORD], map: impl Fn(A) -> B) -> [B; WORD] {
    let mut mapped = [B::default(); WORD];
    for lane in 0..WORD {
        mapped[lane] = map(lanes[lane]);
    }
    mapped
}
