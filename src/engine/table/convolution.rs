//! Convolution of a [striped](super::striped) distribution with the die.

use super::dense::{LANES, add_scaled};
use super::six_sided;
use super::striped::{AlignedBuffer, Layout, Row, from_next_lane, from_previous_lane};
use crate::engine::roll::Kernel;

/// Moves mass by each step of the die, times the step's weight. Mass that leaves the states at
/// either end is dropped.
pub enum Convolution {
    /// The steps 1 to 6, each with a weight of 1. Passes alternate in direction, so that on a large
    /// board each one starts with the rows that are still in the cache.
    SixSided {
        is_descending: bool,
    },
    General(GeneralConvolution),
}

pub struct GeneralConvolution {
    /// For each step, the row of `extended` that moves to row 0, and the weight.
    taps: Vec<(usize, f64)>,
    /// A copy of the input, which the neighbouring stripes extend in both directions.
    extended: AlignedBuffer,
    rows_before: usize,
    padding: Vec<usize>,
}

impl Convolution {
    pub fn new(layout: Layout, steps: &[(isize, f64)]) -> Self {
        if steps.iter().copied().eq((1..=6).map(|step| (step, 1.0))) {
            return Self::SixSided { is_descending: false };
        }
        let reach = |sign: isize| steps.iter().map(|(step, _)| sign * step).fold(0, isize::max);
        let (before, after) = (reach(1), reach(-1));
        Self::General(GeneralConvolution {
            taps: steps.iter().map(|(step, weight)| ((before - step) as usize, *weight)).collect(),
            extended: AlignedBuffer::zeros(layout.slots() + LANES * (before + after) as usize),
            rows_before: before as usize,
            padding: layout.padding_slots().collect(),
        })
    }

    #[inline(always)]
    pub fn apply(&mut self, kernel: Kernel, mass: &mut [Row]) {
        match self {
            Self::SixSided { is_descending } => {
                six_sided::convolve(kernel, mass, *is_descending);
                *is_descending = !*is_descending;
            }
            Self::General(general) => general.apply(mass),
        }
    }
}

impl GeneralConvolution {
    #[inline(always)]
    fn apply(&mut self, mass: &mut [Row]) {
        let (extended, rows) = (self.extended.rows_mut(), mass.len());
        extended[self.rows_before..][..rows].copy_from_slice(mass);
        for row in (0..self.rows_before).rev() {
            extended[row] = from_previous_lane(&extended[row + rows]);
        }
        for row in self.rows_before + rows..extended.len() {
            extended[row] = from_next_lane(&extended[row - rows]);
        }
        for (row, out) in mass.iter_mut().enumerate() {
            let mut sums = [0.0; LANES];
            for (from, weight) in &self.taps {
                add_scaled(&mut sums, *weight, &extended[from + row]);
            }
            *out = sums;
        }
        for slot in &self.padding {
            mass.as_flattened_mut()[*slot] = 0.0;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Small integers keep the arithmetic exact. Two passes cover both directions.
    #[test]
    fn every_kernel_gives_the_sum_of_the_shifted_inputs() {
        let dice: [&[isize]; 4] = [&[1, 2, 3, 4, 5, 6], &[1, 2, 3, 4, 5], &[-26, 0, 25], &[-1, 90]];
        for (states, die) in (1..130).flat_map(|states| dice.map(|die| (states, die))) {
            let shifted = |input: &[f64]| -> Vec<f64> {
                let from = |state: usize, step: &isize| input.get(state.wrapping_sub_signed(*step));
                (0..states).map(|to| die.iter().filter_map(|step| from(to, step)).sum()).collect()
            };
            let input: Vec<f64> = (0..states).map(|n| (n * n % 97 + 1) as f64).collect();
            let layout = Layout::new(states);
            let steps: Vec<_> = die.iter().map(|step| (*step, 1.0)).collect();
            let mut expected = vec![0.0; layout.slots()];
            layout.scatter(&shifted(&shifted(&input)), &mut expected);
            for kernel in Kernel::available() {
                let mut mass = AlignedBuffer::zeros(layout.slots());
                layout.scatter(&input, mass.slots_mut());
                let mut convolution = Convolution::new(layout, &steps);
                for _ in 0..2 {
                    kernel.run(
                        #[inline(always)]
                        || convolution.apply(kernel, mass.rows_mut()),
                    );
                }
                assert_eq!(mass.slots(), expected, "{states} {die:?} {kernel:?}");
            }
        }
    }
}
