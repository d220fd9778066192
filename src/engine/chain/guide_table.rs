//! Guide tables, which draw a chain's next state, nearly always with one look-up (Chen and Asau,
//! *AIIE Transactions* 6, 1974). Each state's cdf is cut into equal cells, and only a cell that
//! spans several outcomes needs a second draw. With a small common denominator, no cell does and
//! sampling is exact. Otherwise it is accurate to about 10⁻¹⁶.

use rand::RngExt;

use crate::base::random::RandomStream;
use crate::model::chain::{Chain, START};
use crate::model::graph::{Edge, Target};
use crate::model::scalar::{Scalar, gcd};

/// A row may have this many cells per outcome, or more if the table fits the inner cache (or the
/// outer cache, if that makes sampling exact). Changing these five constants changes the random
/// stream: raise `versions::SIMULATION`.
const CELLS_PER_OUTCOME: usize = 16;
const CELLS_IN_INNER_CACHE: usize = 1 << 15;
const CELLS_IN_OUTER_CACHE: usize = 1 << 18;
const MAX_CELLS: usize = 1 << 24;

/// One 64-bit draw chooses four cells, so the fourth power of the width must fit in it.
const MAX_ROW_WIDTH: usize = 1 << 13;

/// Where a draw leads, packed as `first_cell << 3 | flags`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Transition(u32);

impl Transition {
    /// Marks a cell that spans several outcomes.
    pub const AMBIGUOUS: Self = Self(u32::MAX);
    const ENDS_TURN: u32 = 1;
    const IS_EXIT: u32 = 2;
    const CHANGES_COUNTER: u32 = 4;

    fn new(first_cell: u32, flags: u32) -> Self {
        Self(first_cell << 3 | flags)
    }

    #[inline]
    pub fn first_cell(self) -> usize {
        (self.0 >> 3) as usize
    }

    /// Whether the turn ends and the game continues, so false for an exit.
    #[inline]
    pub fn ends_turn(self) -> bool {
        self.0 & Self::ENDS_TURN != 0
    }

    #[inline]
    pub fn is_exit(self) -> bool {
        self.0 & Self::IS_EXIT != 0
    }

    #[inline]
    pub fn changes_counter(self) -> bool {
        self.0 & Self::CHANGES_COUNTER != 0
    }
}

/// One outcome's interval of its state's cdf.
#[derive(Clone, Copy)]
pub struct OutcomeInterval {
    /// The lower end, measured in cells.
    start: f64,
    pub transition: Transition,
    pub effect: u32,
}

/// The rows are one per exit, then one for all traps, then one per state. An exit's row is a copy
/// of the start's, so the next game begins without a branch.
pub struct GuideTable {
    /// The number of cells in a row.
    pub width: u32,
    /// ⌈2³² / w⌉ for the width w. With e < w, kw · reciprocal = k·2³² + ke, so shifting the product
    /// right by 32 gives exactly k whenever kw < 2³².
    reciprocal: u64,
    pub buckets: Vec<Transition>,
    /// Each cell's effect index. Empty if there are no counters.
    pub effects: Vec<u32>,
    intervals: Vec<OutcomeInterval>,
    /// Each row's range in `intervals`.
    bounds: Vec<[u32; 2]>,
    pub start: Transition,
    /// The transition to the trap row, which leads only to itself.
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
                let mut transition = match edge.target() {
                    Target::SameRound(to) | Target::NextRound(to) if chain.is_trapped(to) => {
                        trapped
                    }
                    Target::SameRound(to) => to_state(to, 0),
                    Target::NextRound(to) => to_state(to, Transition::ENDS_TURN),
                    Target::Exit(exit) => Transition::new(exit * width, Transition::IS_EXIT),
                };
                if changes_counter(chain, edge) {
                    transition.0 |= Transition::CHANGES_COUNTER;
                }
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
            buckets: Vec::with_capacity(bounds.len() * width as usize),
            effects: Vec::new(),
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
            for bucket in (0..self.width).map(f64::from) {
                while rest.get(1).is_some_and(|next| next.start <= bucket) {
                    rest = &rest[1..];
                }
                let is_shared = rest.get(1).is_some_and(|next| next.start < bucket + 1.0);
                self.buckets.push(if is_shared {
                    Transition::AMBIGUOUS
                } else {
                    rest[0].transition
                });
                if has_counters {
                    self.effects.push(rest[0].effect);
                }
            }
        }
    }

    /// Draws an outcome within an ambiguous cell.
    #[cold]
    #[inline(never)]
    pub fn resolve(&self, bucket: usize, random: &mut RandomStream) -> OutcomeInterval {
        let [first, end] = self.bounds[bucket / self.width as usize];
        let intervals = &self.intervals[first as usize..end as usize];
        let point = (bucket % self.width as usize) as f64 + random.random::<f64>();
        intervals[intervals.partition_point(|interval| interval.start <= point) - 1]
    }

    /// The index of an exit transition in the chain's exits.
    #[inline]
    pub fn exit_index(&self, transition: Transition) -> usize {
        ((transition.first_cell() as u64 * self.reciprocal) >> 32) as usize
    }

    /// As [`Self::exit_index`] for up to 255 exits, in 32-bit arithmetic. The same argument holds
    /// with 2²³ for 2³², because a row has at most 2¹³ cells.
    pub fn small_exit_index(&self) -> impl Fn(Transition) -> u32 + Copy + use<> {
        let reciprocal = (1u32 << 23).div_ceil(self.width);
        move |transition| (transition.first_cell() as u32).wrapping_mul(reciprocal) >> 23
    }
}

fn max_row_width(chain: &Chain, cached_cells: usize) -> u64 {
    let rows = chain.exits.len() + 1 + chain.states();
    let outcomes = chain.graph.edge_count().div_ceil(chain.states());
    let buckets = (CELLS_PER_OUTCOME * outcomes).max(cached_cells / rows).min(MAX_CELLS / rows);
    buckets.clamp(1, MAX_ROW_WIDTH) as u64
}

/// The least common denominator of the sampled probabilities, if it is at most `max`.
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

/// The edges to sample from. A self-loop that changes nothing only repeats the draw, so it is
/// omitted. Every turn can end, so some edge remains.
fn drawn_edges(chain: &Chain, state: u32) -> impl Iterator<Item = Edge> {
    chain.edges(state).iter().copied().filter(move |edge| {
        edge.target() != Target::SameRound(state) || changes_counter(chain, *edge)
    })
}

fn changes_counter(chain: &Chain, edge: Edge) -> bool {
    chain.effect(edge).increments.iter().any(|gain| *gain != 0.0)
}
