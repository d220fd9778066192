//! The table solver's SIMD kernels: convolution of a distribution with the die, and dot products.
//!
//! Every variant does the same operations in the same order, so the results are bit-identical.
#![cfg_attr(target_arch = "x86_64", allow(unsafe_code))]

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

use crate::engine::roll::Kernel;

/// The output's length must be a multiple of this, and the input must be `2 * LANES` longer.
pub const LANES: usize = 8;

/// Floats aligned to the vector size, so that no store straddles a cache line.
pub struct AlignedBuffer {
    memory: Vec<f64>,
    start: usize,
}

impl AlignedBuffer {
    pub fn zeros(count: usize) -> Self {
        let memory: Vec<f64> = vec![0.0; count + LANES];
        Self { start: memory.as_ptr().align_offset(8 * LANES).min(LANES), memory }
    }

    #[inline]
    pub fn slots(&self) -> &[f64] {
        &self.memory[self.start..]
    }

    #[inline]
    pub fn slots_mut(&mut self) -> &mut [f64] {
        &mut self.memory[self.start..]
    }
}

pub enum Convolution {
    /// A fair six-sided die: six adjacent taps with the same probability.
    SixSided {
        first: usize,
        p: f64,
    },
    General(Vec<(usize, f64)>),
}

impl Convolution {
    /// Each tap is an offset and a probability: `out[i] = Σ p · mass[i + offset]`.
    pub fn new(taps: Vec<(usize, f64)>) -> Self {
        let are_neighbours = taps.windows(2).all(|pair| pair[0] == (pair[1].0 + 1, pair[1].1));
        match taps[..] {
            [_, _, _, _, _, (first, p)] if are_neighbours => Self::SixSided { first, p },
            _ => Self::General(taps),
        }
    }

    #[inline(always)]
    pub fn apply(&self, kernel: Kernel, out: &mut [f64], mass: &[f64]) {
        debug_assert!(out.len().is_multiple_of(LANES));
        match self {
            Self::SixSided { first, p } => convolve_six(kernel, out, &mass[*first..], *p),
            Self::General(taps) => convolve_general(out, mass, taps),
        }
    }
}

#[inline(always)]
fn convolve_general(out: &mut [f64], mass: &[f64], taps: &[(usize, f64)]) {
    for (chunk, out) in out.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
        let mut sums = [0.0; LANES];
        for (from, p) in taps {
            let mass = &mass[from + chunk * LANES..][..LANES];
            for lane in 0..LANES {
                sums[lane] += mass[lane] * p;
            }
        }
        *out = sums;
    }
}

#[inline(always)]
fn convolve_six(kernel: Kernel, out: &mut [f64], mass: &[f64], p: f64) {
    debug_assert!(mass.len() >= out.len() + 2 * LANES);
    match kernel {
        // SAFETY: an `Avx512` value exists only if the CPU has AVX-512BW, which implies AVX-512F.
        #[cfg(target_arch = "x86_64")]
        Kernel::Avx512(_) => unsafe { convolve_six_avx512(out, mass, p) },
        // SAFETY: an `Avx2` value exists only if the CPU has AVX2, which implies AVX.
        #[cfg(target_arch = "x86_64")]
        Kernel::Avx2(_) => unsafe { convolve_six_avx(out, mass, p) },
        _ => convolve_six_portable(out, mass, p),
    }
}

fn convolve_six_portable(out: &mut [f64], mass: &[f64], p: f64) {
    for (out, [a, b, c, d, e, f]) in out.iter_mut().zip(mass.array_windows()) {
        *out = (((a + b) + (e + f)) + (c + d)) * p;
    }
}

/// Each sum of two adjacent inputs is reused by three outputs, which saves two loads in three.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx")]
fn convolve_six_avx(out: &mut [f64], mass: &[f64], p: f64) {
    let (even, odd) = (mass.as_chunks::<4>().0, mass[1..].as_chunks::<4>().0);
    // SAFETY: each unaligned load reads exactly the four floats of a `[f64; 4]`.
    let pairs = |a: &[f64; 4], b: &[f64; 4]| unsafe {
        _mm256_add_pd(_mm256_loadu_pd(a.as_ptr()), _mm256_loadu_pd(b.as_ptr()))
    };
    let mut low = pairs(&even[0], &odd[0]);
    for (out, (even, odd)) in
        out.as_chunks_mut::<4>().0.iter_mut().zip(even[1..].iter().zip(&odd[1..]))
    {
        let high = pairs(even, odd);
        let sum =
            _mm256_add_pd(_mm256_add_pd(low, high), _mm256_permute2f128_pd::<0x21>(low, high));
        // SAFETY: the unaligned store writes exactly the four floats of `out`.
        unsafe { _mm256_storeu_pd(out.as_mut_ptr(), _mm256_mul_pd(sum, _mm256_set1_pd(p))) };
        low = high;
    }
}

/// Like [`convolve_six_avx`], with vectors twice as wide.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512f")]
fn convolve_six_avx512(out: &mut [f64], mass: &[f64], p: f64) {
    let (even, odd) = (mass.as_chunks::<8>().0, mass[1..].as_chunks::<8>().0);
    // SAFETY: each unaligned load reads exactly the eight floats of a `[f64; 8]`.
    let pairs = |a: &[f64; 8], b: &[f64; 8]| unsafe {
        _mm512_add_pd(_mm512_loadu_pd(a.as_ptr()), _mm512_loadu_pd(b.as_ptr()))
    };
    let (two_on, four_on) =
        (_mm512_setr_epi64(2, 3, 4, 5, 6, 7, 8, 9), _mm512_setr_epi64(4, 5, 6, 7, 8, 9, 10, 11));
    let mut low = pairs(&even[0], &odd[0]);
    for (out, (even, odd)) in
        out.as_chunks_mut::<8>().0.iter_mut().zip(even[1..].iter().zip(&odd[1..]))
    {
        let high = pairs(even, odd);
        let ends = _mm512_add_pd(low, _mm512_permutex2var_pd(low, four_on, high));
        let sum = _mm512_add_pd(ends, _mm512_permutex2var_pd(low, two_on, high));
        // SAFETY: the unaligned store writes exactly the eight floats of `out`.
        unsafe { _mm512_storeu_pd(out.as_mut_ptr(), _mm512_mul_pd(sum, _mm512_set1_pd(p))) };
        low = high;
    }
}

#[inline(always)]
pub fn add_scaled(sums: &mut [f64], weight: f64, terms: &[f64]) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += weight * term;
    }
}

/// Sums in a fixed order that vectorises, so the result is bit-identical on every CPU.
#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let (a_chunks, a_rest) = a.as_chunks::<LANES>();
    let (b_chunks, b_rest) = b[..a.len()].as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kernel_gives_the_same_bits() {
        let mass: Vec<f64> = (1..200).map(|n| 1.0 / f64::from(n * n % 97 + 1)).collect();
        let mut portable = [1.0; 160];
        convolve_six_portable(&mut portable, &mass, 1.0 / 6.0);
        for kernel in Kernel::available() {
            let mut out = [0.0; 160];
            convolve_six(kernel, &mut out, &mass, 1.0 / 6.0);
            assert_eq!(out, portable, "{kernel:?}");
        }
    }
}
