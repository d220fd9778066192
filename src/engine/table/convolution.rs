//! Convolution of a [striped](super::striped) distribution with the die.
//!
//! The compiler vectorises this code for each instruction set without reordering its operations,
//! so the results are bit-identical on every CPU.

use super::dense::{LANES, add_scaled};
use super::striped::{AlignedBuffer, Layout, MIN_ROWS, Row};

/// Moves mass by each step of the die. Mass that leaves the states at either end is dropped.
pub enum Convolution {
    /// A fair die with the steps 1 to 6, which each have this probability.
    SixSided(f64),
    General(GeneralConvolution),
}

pub struct GeneralConvolution {
    /// For each step, the row of `extended` that moves to row 0, and the probability.
    taps: Vec<(usize, f64)>,
    /// A copy of the input, which the neighbouring stripes extend in both directions.
    extended: AlignedBuffer,
    rows_before: usize,
    padding: Vec<usize>,
}

impl Convolution {
    pub fn new(layout: Layout, steps: &[(isize, f64)]) -> Self {
        if let Some(&(_, p)) = steps.first()
            && steps.iter().copied().eq((1..=6).map(|step| (step, p)))
        {
            return Self::SixSided(p);
        }
        let reach = |sign: isize| steps.iter().map(|(step, _)| sign * step).fold(0, isize::max);
        let (before, after) = (reach(1), reach(-1));
        Self::General(GeneralConvolution {
            taps: steps.iter().map(|(step, p)| ((before - step) as usize, *p)).collect(),
            extended: AlignedBuffer::zeros(layout.slots() + LANES * (before + after) as usize),
            rows_before: before as usize,
            padding: layout.padding_slots().collect(),
        })
    }

    #[inline(always)]
    pub fn apply(&mut self, mass: &mut [Row]) {
        match self {
            Self::SixSided(p) => convolve_six(mass, *p),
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
            for (from, p) in &self.taps {
                add_scaled(&mut sums, *p, &extended[from + row]);
            }
            *out = sums;
        }
        for slot in &self.padding {
            mass.as_flattened_mut()[*slot] = 0.0;
        }
    }
}

/// Works in place. Each sum of two adjacent rows stays in a register, and serves three outputs.
#[inline(always)]
fn convolve_six(mass: &mut [Row], p: f64) {
    let [a, b, c, d, e, f] = mass.last_chunk::<MIN_ROWS>().expect("a layout has enough rows");
    let mut previous = from_previous_lane(f);
    let pair = |low: &Row, high: &Row| from_previous_lane(&add(low, high));
    let mut pairs = [pair(a, b), pair(b, c), pair(c, d), pair(d, e), pair(e, f)];
    for row in mass {
        let (input, sum) = (*row, add(&add(&pairs[0], &pairs[4]), &pairs[2]));
        for lane in 0..LANES {
            row[lane] = sum[lane] * p;
        }
        pairs = [pairs[1], pairs[2], pairs[3], pairs[4], add(&previous, &input)];
        previous = input;
    }
}

#[inline(always)]
fn add(a: &Row, b: &Row) -> Row {
    let mut sum = *a;
    for lane in 0..LANES {
        sum[lane] += b[lane];
    }
    sum
}

#[inline(always)]
fn from_previous_lane(&[a, b, c, d, e, f, g, _]: &Row) -> Row {
    [0.0, a, b, c, d, e, f, g]
}

#[inline(always)]
fn from_next_lane(&[_, b, c, d, e, f, g, h]: &Row) -> Row {
    [b, c, d, e, f, g, h, 0.0]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::roll::Kernel;

    /// Small integers and a probability of 1/8 keep the arithmetic exact.
    #[test]
    fn every_kernel_gives_the_sum_of_the_shifted_inputs() {
        let dice: [&[isize]; 4] = [&[1, 2, 3, 4, 5, 6], &[1, 2, 3, 4, 5], &[-26, 0, 25], &[-1, 90]];
        for (states, die) in (1..130).flat_map(|states| dice.map(|die| (states, die))) {
            let input: Vec<f64> = (0..states).map(|n| (n * n % 97 + 1) as f64).collect();
            let moved_to = |state: usize, step: &isize| input.get(state.wrapping_sub_signed(*step));
            let expected = (0..states).map(|state| {
                die.iter().filter_map(|step| moved_to(state, step)).sum::<f64>() / 8.0
            });
            let layout = Layout::new(states);
            let steps: Vec<_> = die.iter().map(|step| (*step, 0.125)).collect();
            let mut expected_slots = vec![0.0; layout.slots()];
            layout.scatter(&expected.collect::<Vec<_>>(), &mut expected_slots);
            for kernel in Kernel::available() {
                let mut mass = AlignedBuffer::zeros(layout.slots());
                layout.scatter(&input, mass.slots_mut());
                kernel.run(
                    #[inline(always)]
                    || Convolution::new(layout, &steps).apply(mass.rows_mut()),
                );
                assert_eq!(mass.slots(), expected_slots, "{states} {die:?} {kernel:?}");
            }
        }
    }
}
