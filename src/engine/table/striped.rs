//! A vector over the states in the striped layout (Farrar, *Bioinformatics* 23(2), 2007).
//!
//! The states are cut into [`LANES`] stripes of equal length, and a row has one state from each.
//! Adding a constant to every state then moves whole rows, so a convolution needs neither shuffles
//! nor unaligned loads, except where a stripe continues in the next lane.

use super::dense::{LANES, add_products};

/// A stripe is at least as long as the highest roll of a six-sided die.
pub const MIN_ROWS: usize = 6;

pub type Row = [f64; LANES];

#[inline(always)]
pub fn from_previous_lane(&[a, b, c, d, e, f, g, _]: &Row) -> Row {
    [0.0, a, b, c, d, e, f, g]
}

#[inline(always)]
pub fn from_next_lane(&[_, b, c, d, e, f, g, h]: &Row) -> Row {
    [b, c, d, e, f, g, h, 0.0]
}

/// Maps states to slots. The padding precedes state 0, where no forward step can land.
#[derive(Clone, Copy)]
pub struct Layout {
    pub states: usize,
    pub rows: usize,
}

impl Layout {
    pub fn new(states: usize) -> Self {
        Self { states, rows: states.div_ceil(LANES).max(MIN_ROWS) }
    }

    /// The number of slots, including the padding.
    pub fn slots(self) -> usize {
        self.rows * LANES
    }

    #[inline]
    pub fn slot(self, state: u32) -> usize {
        self.slot_at(self.padding() + state as usize)
    }

    pub fn padding_slots(self) -> impl Iterator<Item = usize> {
        (0..self.padding()).map(move |position| self.slot_at(position))
    }

    fn padding(self) -> usize {
        self.slots() - self.states
    }

    #[inline]
    fn slot_at(self, position: usize) -> usize {
        position % self.rows * LANES + position / self.rows
    }

    /// Copies a value for each state to its slot, and 0 to the padding.
    #[inline(always)]
    pub fn scatter(self, by_state: &[f64], slots: &mut [f64]) {
        let by_state = &by_state[..self.states];
        for (row, out) in slots[..self.slots()].as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            for (lane, out) in out.iter_mut().enumerate() {
                let state = (lane * self.rows + row).wrapping_sub(self.padding());
                *out = by_state.get(state).copied().unwrap_or(0.0);
            }
        }
    }

    /// The inverse of [`Self::scatter`].
    #[inline(always)]
    pub fn gather(self, slots: &[f64], by_state: &mut [f64]) {
        let rows = &slots.as_chunks::<LANES>().0[..self.rows];
        // The stripes are counted from the end, because the padding shortens the first.
        for (lane, stripe) in (0..LANES).rev().zip(by_state[..self.states].rchunks_mut(self.rows)) {
            let first_row = self.rows - stripe.len();
            for (out, row) in stripe.iter_mut().zip(&rows[first_row..]) {
                *out = row[lane];
            }
        }
    }
}

/// Floats aligned to the size of a row, so that no row straddles a cache line.
pub struct AlignedBuffer {
    memory: Vec<f64>,
    start: usize,
}

impl AlignedBuffer {
    pub fn zeros(count: usize) -> Self {
        let mut memory: Vec<f64> = vec![0.0; count + LANES];
        let start = memory.as_ptr().align_offset(size_of::<Row>()).min(LANES);
        memory.truncate(start + count);
        Self { memory, start }
    }

    #[inline]
    pub fn slots(&self) -> &[f64] {
        &self.memory[self.start..]
    }

    #[inline]
    pub fn slots_mut(&mut self) -> &mut [f64] {
        &mut self.memory[self.start..]
    }

    #[inline]
    pub fn rows(&self) -> &[Row] {
        self.slots().as_chunks().0
    }

    #[inline]
    pub fn rows_mut(&mut self) -> &mut [Row] {
        self.slots_mut().as_chunks_mut().0
    }
}

/// Three functions of the state, whose expectations are taken together.
pub struct StateFunctions([AlignedBuffer; 3]);

impl StateFunctions {
    pub fn new(layout: Layout, by_state: [&[f64]; 3]) -> Self {
        Self(by_state.map(|values| {
            let mut striped = AlignedBuffer::zeros(layout.slots());
            layout.scatter(values, striped.slots_mut());
            striped
        }))
    }

    /// The dot product of each function with `mass`, in each lane.
    #[inline(always)]
    pub fn lane_sums(&self, mass: &[Row]) -> [Row; 3] {
        let [a, b, c] = &self.0;
        let mut sums = [[0.0; LANES]; 3];
        for (((mass, a), b), c) in mass.iter().zip(a.rows()).zip(b.rows()).zip(c.rows()) {
            add_products(&mut sums[0], mass, a);
            add_products(&mut sums[1], mass, b);
            add_products(&mut sums[2], mass, c);
        }
        sums
    }
}
