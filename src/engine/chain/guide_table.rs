//! Draws a chain's next state, nearly always by one look-up.
//!
//! A state's outcomes lie side by side on a line, which is cut into equal cells. A few random bits
//! choose a cell, and only a cell in which two outcomes meet needs more: H. Chen and Y. Asau, "On
//! generating random variates from an empirical distribution", AIIE Transactions 6 (1974). With dice,
//! the cells can be cut so that no outcomes meet in any. Other chances are right to about 10⁻¹⁶.

use crate::model::chain::{Chain, START};
use crate::model::graph::{Edge, Target};
use crate::model::scalar::{Scalar, gcd};

/// A row may have this many cells for each outcome, or more while a cache holds all the rows: the
/// outer one, if no outcomes then meet. The dice depend on these five.
const CELLS_PER_OUTCOME: usize = 16;
const CELLS_IN_INNER_CACHE: usize = 1 << 15;
const CELLS_IN_OUTER_CACHE: usize = 1 << 18;
const MAX_CELLS: usize = 1 << 24;

/// One random word chooses four cells.
const MAX_ROW_WIDTH: usize = 1 << 13;

/// Where a draw leads: the first cell of a row, above two bits for its flags.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Transition(u32);

impl Transition {
    /// Stands in a cell in which outcomes meet.
    pub const AMBIGUOUS: Self = Self(u32::MAX);
    const ENDS_TURN: u32 = 1;
    const IS_EXIT: u32 = 2;

    fn new(first_cell: u32, flags: u32) -> Self {
        Self(first_cell << 2 | flags)
    }

    #[inline]
    pub fn first_cell(self) -> usize {
        (self.0 >> 2) as usize
    }

    /// It is false for an exit.
    #[inline]
    pub fn ends_turn(self) -> bool {
        self.0 & Self::ENDS_TURN != 0
    }

    #[inline]
    pub fn is_exit(self) -> bool {
        self.0 & Self::IS_EXIT != 0
    }
}

/// One outcome's part of its state's line.
#[derive(Clone, Copy)]
pub struct OutcomeInterval {
    /// In cells.
    start: f64,
    pub transition: Transition,
    pub effect: u32,
}

/// It has a row for each exit, then one that stands for every trap, then one for each state. An
/// exit's row is a copy of the start's, so the next game begins by itself.
pub struct GuideTable {
    /// The cells in a row.
    pub width: u32,
    /// 2³² over the width, rounded up. It divides the width's multiples below 2³² exactly.
    reciprocal: u64,
    pub cells: Vec<Transition>,
    /// For each cell, its effect, if there are counters.
    pub effects: Vec<u32>,
    /// The chain's effects, and after them one that adds nothing.
    pub effect_count: usize,
    intervals: Vec<OutcomeInterval>,
    /// For each row, where its spans start and end.
    bounds: Vec<[u32; 2]>,
    pub start: Transition,
    /// It leads only to itself.
    pub trapped: Transition,
}

impl GuideTable {
    pub fn new(chain: &Chain) -> Self {
        let exits = chain.exits.len() as u32;
        let denominator = common_denominator(chain, max_row_width(chain, CELLS_IN_OUTER_CACHE));
        let width = denominator.unwrap_or(max_row_width(chain, CELLS_IN_INNER_CACHE)) as u32;
        let to_state = |state: u32, flags: u32| Transition::new((exits + 1 + state) * width, flags);
        let trapped = Transition::new(exits * width, Transition::ENDS_TURN);
        let idle =
            OutcomeInterval { start: 0.0, transition: trapped, effect: chain.effects.len() as u32 };
        let mut intervals: Vec<OutcomeInterval> = vec![idle];
        let mut bounds: Vec<[u32; 2]> = vec![[0, 1]; exits as usize + 1];
        for state in 0..chain.states() as u32 {
            let total: f64 =
                drawn_edges(chain, state).map(|edge| chain.effect(edge).probability).sum();
            let (first, mut cumulative) = (intervals.len() as u32, 0.0);
            for edge in drawn_edges(chain, state) {
                let transition = match edge.target() {
                    Target::SameRound(to) | Target::NextRound(to) if chain.is_trapped(to) => {
                        trapped
                    }
                    Target::SameRound(to) => to_state(to, 0),
                    Target::NextRound(to) => to_state(to, Transition::ENDS_TURN),
                    Target::Exit(exit) => Transition::new(exit * width, Transition::IS_EXIT),
                };
                let start = cumulative / total.max(f64::MIN_POSITIVE) * f64::from(width);
                let start = if denominator.is_some() { start.round() } else { start };
                intervals.push(OutcomeInterval { start, transition, effect: edge.effect });
                cumulative += chain.effect(edge).probability;
            }
            bounds.push([first, intervals.len() as u32]);
        }
        let start_bounds = bounds[(exits + 1 + START) as usize];
        bounds[..exits as usize].fill(start_bounds);
        let mut table = Self {
            width,
            reciprocal: (1u64 << 32).div_ceil(width.into()),
            cells: Vec::with_capacity(bounds.len() * width as usize),
            effects: Vec::new(),
            effect_count: chain.effects.len() + 1,
            intervals,
            bounds,
            start: to_state(START, 0),
            trapped,
        };
        table.fill_cells(chain.shape.counters > 0);
        table
    }

    fn fill_cells(&mut self, has_counters: bool) {
        for &[first, end] in &self.bounds {
            let mut rest = &self.intervals[first as usize..end as usize];
            for cell in (0..self.width).map(f64::from) {
                while rest.get(1).is_some_and(|next| next.start <= cell) {
                    rest = &rest[1..];
                }
                let is_shared = rest.get(1).is_some_and(|next| next.start < cell + 1.0);
                self.cells.push(if is_shared { Transition::AMBIGUOUS } else { rest[0].transition });
                if has_counters {
                    self.effects.push(rest[0].effect);
                }
            }
        }
    }

    /// The outcome at a point of the cell, which `within` gives from 0 to 1.
    #[cold]
    pub fn resolve(&self, cell: usize, offset: f64) -> OutcomeInterval {
        let [first, end] = self.bounds[cell / self.width as usize];
        let intervals = &self.intervals[first as usize..end as usize];
        let point = (cell % self.width as usize) as f64 + offset;
        intervals[intervals.partition_point(|interval| interval.start <= point) - 1]
    }

    /// Which of the chain's exits the hop is.
    #[inline]
    pub fn exit_index(&self, transition: Transition) -> usize {
        ((transition.first_cell() as u64 * self.reciprocal) >> 32) as usize
    }
}

fn max_row_width(chain: &Chain, cached_cells: usize) -> u64 {
    let rows = chain.exits.len() + 1 + chain.states();
    let outcomes = chain.graph.edge_count().div_ceil(chain.states());
    let cells = (CELLS_PER_OUTCOME * outcomes).max(cached_cells / rows).min(MAX_CELLS / rows);
    cells.clamp(1, MAX_ROW_WIDTH) as u64
}

/// The least number, up to `most`, of which every chance that is drawn is a whole number of parts.
fn common_denominator(chain: &Chain, max: u64) -> Option<u64> {
    let mut common: u64 = 1;
    for state in 0..chain.states() as u32 {
        let probabilities =
            || drawn_edges(chain, state).map(|edge| &chain.effect(edge).exact_probability);
        let mut total = Scalar::ZERO;
        for p in probabilities() {
            total = total.plus(p);
            if !matches!(total, Scalar::Small(..)) {
                return None;
            }
        }
        for p in probabilities() {
            let Scalar::Small(_, denominator) = p.divided_by(&total) else { return None };
            common = common.checked_mul(denominator as u64 / gcd(common, denominator as u64))?;
            if common > max {
                return None;
            }
        }
    }
    Some(common)
}

/// A roll that changes nothing, and is only made again, need not be drawn. Every turn can end, so
/// some edge is left.
fn drawn_edges(chain: &Chain, state: u32) -> impl Iterator<Item = Edge> {
    chain.edges(state).iter().copied().filter(move |edge| {
        let changes_counter = || chain.effect(*edge).increments.iter().any(|gain| *gain != 0.0);
        edge.target() != Target::SameRound(state) || changes_counter()
    })
}
