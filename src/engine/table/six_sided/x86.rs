//! The kernel for AVX-512 and AVX2, which keeps a sliding window of rows in registers.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::cell::Cell;
use std::mem::transmute;

use crate::engine::roll::Kernel;
use crate::engine::table::striped::{MIN_ROWS, Row};

/// The only function that chooses a [`RowRegister`]. A kernel proves that the CPU has its features.
#[inline(always)]
pub fn convolve(kernel: Kernel, mass: &mut [Row], is_descending: bool) {
    match kernel {
        Kernel::Avx512(_) => convolve_with::<__m512d>(mass, is_descending),
        Kernel::Avx2(_) => convolve_with::<[__m256d; 2]>(mass, is_descending),
        Kernel::Portable => super::convolve_portable(mass),
    }
}

#[inline(always)]
fn convolve_with<R: RowRegister>(mass: &mut [Row], is_descending: bool) {
    let [a, b, c, d, e, f] = mass.last_chunk::<MIN_ROWS>().expect("a layout has enough rows");
    let last = [R::load(a), R::load(b), R::load(c), R::load(d), R::load(e), R::load(f)];
    let mut before = last;
    for row in &mut before {
        *row = row.shift_lanes();
    }
    if is_descending {
        let [a, b, c, d, e, f] = last;
        let mut window = SlidingSum::new([f, e, d, c, b, a]);
        let rows = Cell::from_mut(&mut *mass).as_slice_of_cells();
        for (out, lowest) in rows[MIN_ROWS..].iter().zip(rows).rev() {
            window.push(R::load(&lowest.get()));
            out.set(window.sum().store());
        }
        for row in (0..MIN_ROWS).rev() {
            window.push(before[row]);
            mass[row] = window.sum().store();
        }
    } else {
        let mut window = SlidingSum::new(before);
        for row in mass {
            let sum = window.sum();
            window.push(R::load(row));
            *row = sum.store();
        }
    }
}

/// The sum of the last six rows pushed. Each sum of two adjacent rows serves three windows.
struct SlidingSum<R> {
    last: R,
    pairs: [R; 5],
}

impl<R: RowRegister> SlidingSum<R> {
    #[inline(always)]
    fn new([a, b, c, d, e, f]: [R; 6]) -> Self {
        Self { last: f, pairs: [a.add(b), b.add(c), c.add(d), d.add(e), e.add(f)] }
    }

    #[inline(always)]
    fn sum(&self) -> R {
        self.pairs[0].add(self.pairs[4]).add(self.pairs[2])
    }

    #[inline(always)]
    fn push(&mut self, row: R) {
        let [_, b, c, d, e] = self.pairs;
        *self = Self { last: row, pairs: [b, c, d, e, self.last.add(row)] };
    }
}

/// A row in registers. Left to itself, the compiler splits a window of arrays across the lanes.
trait RowRegister: Copy {
    fn load(row: &Row) -> Self;
    fn store(self) -> Row;
    fn add(self, other: Self) -> Self;
    /// Moves each value to the next lane, and puts 0 in the first.
    fn shift_lanes(self) -> Self;
}

impl RowRegister for __m512d {
    #[inline(always)]
    fn load(row: &Row) -> Self {
        // SAFETY: both types are eight floats.
        unsafe { transmute::<Row, Self>(*row) }
    }

    #[inline(always)]
    fn store(self) -> Row {
        // SAFETY: both types are eight floats.
        unsafe { transmute::<Self, Row>(self) }
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        // SAFETY: the kernel is `Avx512`, whose features imply AVX-512F.
        unsafe { _mm512_add_pd(self, other) }
    }

    #[inline(always)]
    fn shift_lanes(self) -> Self {
        // SAFETY: the kernel is `Avx512`, whose features imply AVX-512F.
        unsafe { _mm512_maskz_permutexvar_pd(!1, _mm512_setr_epi64(0, 0, 1, 2, 3, 4, 5, 6), self) }
    }
}

impl RowRegister for [__m256d; 2] {
    #[inline(always)]
    fn load(row: &Row) -> Self {
        // SAFETY: both types are eight floats.
        unsafe { transmute::<Row, Self>(*row) }
    }

    #[inline(always)]
    fn store(self) -> Row {
        // SAFETY: both types are eight floats.
        unsafe { transmute::<Self, Row>(self) }
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        // SAFETY: the kernel is `Avx2`.
        unsafe { [_mm256_add_pd(self[0], other[0]), _mm256_add_pd(self[1], other[1])] }
    }

    /// Rotates each half by one lane, and then replaces its lowest lane.
    #[inline(always)]
    fn shift_lanes(self) -> Self {
        // SAFETY: the kernel is `Avx2`.
        unsafe {
            let low = _mm256_permute4x64_pd::<0b10_01_00_11>(self[0]);
            let high = _mm256_permute4x64_pd::<0b10_01_00_11>(self[1]);
            [_mm256_blend_pd::<1>(low, _mm256_setzero_pd()), _mm256_blend_pd::<1>(high, low)]
        }
    }
}
