//! Computes the expected visits to each state of a chain, by sparse GTH elimination (Grassmann,
//! Taksar and Heyman, *Operations Research* 33, 1985). Each pivot is the sum of the probabilities
//! of leaving a state, so nothing is subtracted. Pivots are chosen greedily to limit fill-in
//! (Markowitz, *Management Science* 3, 1957).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::sparse_operator::SparseOperator;
use crate::base::cancel::CancelToken;
use crate::model::chain::Chain;
use crate::model::components::Components;
use crate::model::graph::Edge;

/// Limits on the entries that one elimination may process (some seconds) and may add (200 MB).
const MAX_WORK: u64 = 3_000_000_000;
const MAX_FILL: usize = 12_000_000;

const ABSENT: u32 = u32::MAX;

/// Builds the operator m ↦ m (I − Q)⁻¹, from the mass entering each state to its expected visits. Q
/// holds the edges that satisfy `follows`, except those into traps, and `components` must be those
/// of the same edges. Returns `None` if a limit is exceeded, or on cancellation.
pub fn visit_operator(
    chain: &Chain,
    components: &Components,
    follows: impl Fn(Edge) -> bool,
    cancel: &CancelToken,
) -> Option<SparseOperator> {
    let mut operator = SparseOperator::default();
    let mut budget = Budget { work: MAX_WORK, fill: MAX_FILL + chain.graph.edge_count() };
    let mut local_index: Vec<u32> = vec![0; chain.states()];
    for members in components.reverse_topological().rev() {
        let first = members[0];
        if chain.is_trapped(first) {
            continue;
        }
        let inner = |edge: Edge| {
            edge.state().filter(|to| follows(edge) && components.same_component(first, *to))
        };
        if members.len() > 1 || chain.edges(first).iter().any(|edge| inner(*edge).is_some()) {
            for (index, state) in members.iter().enumerate() {
                local_index[*state as usize] = index as u32;
            }
            let matrix =
                Matrix::new(chain, members, |edge| Some(local_index[inner(edge)? as usize]));
            matrix.eliminate(members, &mut operator, &mut budget, cancel)?;
        }
        for &from in members {
            for &edge in chain.edges(from) {
                let Some(to) = edge.state().filter(|_| follows(edge)) else { continue };
                if inner(edge).is_none() && !chain.is_trapped(to) {
                    operator.add(from, to, chain.effect(edge).probability);
                }
            }
        }
    }
    Some(operator)
}

struct Budget {
    work: u64,
    fill: usize,
}

#[derive(Clone, Default)]
struct MatrixRow {
    /// The transition probability to each other remaining state.
    entries: Vec<(u32, f64)>,
    stay: f64,
    /// The probability of leaving the component.
    exit: f64,
    /// The rows that have an entry in this state's column, including rows already eliminated.
    sources: Vec<u32>,
    live_sources: usize,
    is_eliminated: bool,
}

impl MatrixRow {
    /// An upper bound on the fill-in from eliminating this row.
    fn markowitz_cost(&self) -> usize {
        self.entries.len() * self.live_sources
    }
}

/// The transition matrix within one strongly connected component.
struct Matrix {
    rows: Vec<MatrixRow>,
    /// Scratch space: each column's index in the row that is being updated, or [`ABSENT`].
    position: Vec<u32>,
}

impl Matrix {
    fn new(chain: &Chain, members: &[u32], row_of: impl Fn(Edge) -> Option<u32>) -> Self {
        let size = members.len();
        let mut matrix =
            Self { rows: vec![MatrixRow::default(); size], position: vec![ABSENT; size] };
        let mut entries: Vec<(u32, f64)> = Vec::new();
        for (row, state) in members.iter().enumerate() {
            entries.clear();
            for &edge in chain.edges(*state) {
                match row_of(edge) {
                    Some(to) => entries.push((to, chain.effect(edge).probability)),
                    None => matrix.rows[row].exit += chain.effect(edge).probability,
                }
            }
            matrix.add(row as u32, &entries, 1.0);
        }
        matrix
    }

    /// Adds `factor` times `addend` to a row, and returns the number of new entries.
    fn add(&mut self, row: u32, addend: &[(u32, f64)], factor: f64) -> usize {
        let mut entries = std::mem::take(&mut self.rows[row as usize].entries);
        let old_len = entries.len();
        for (position, (to, _)) in entries.iter().enumerate() {
            self.position[*to as usize] = position as u32;
        }
        for &(to, p) in addend {
            if to == row {
                self.rows[row as usize].stay += factor * p;
            } else if self.position[to as usize] == ABSENT {
                self.position[to as usize] = entries.len() as u32;
                entries.push((to, factor * p));
                self.rows[to as usize].sources.push(row);
                self.rows[to as usize].live_sources += 1;
            } else {
                entries[self.position[to as usize] as usize].1 += factor * p;
            }
        }
        for (to, _) in &entries {
            self.position[*to as usize] = ABSENT;
        }
        let added = entries.len() - old_len;
        self.rows[row as usize].entries = entries;
        added
    }

    fn eliminate(
        mut self,
        members: &[u32],
        operator: &mut SparseOperator,
        budget: &mut Budget,
        cancel: &CancelToken,
    ) -> Option<()> {
        let mut queue: BinaryHeap<Reverse<(usize, u32)>> = BinaryHeap::new();
        for (index, row) in self.rows.iter().enumerate() {
            queue.push(Reverse((row.markowitz_cost(), index as u32)));
        }
        // These add a state's visits from states eliminated after it, so they run in reverse.
        let mut back_substitutions: Vec<(u32, u32, f64)> = Vec::new();
        while let Some(Reverse((cost, pivot))) = queue.pop() {
            let row = &mut self.rows[pivot as usize];
            if row.is_eliminated {
                continue;
            }
            if row.markowitz_cost() > cost {
                queue.push(Reverse((row.markowitz_cost(), pivot)));
                continue;
            }
            cancel.check().ok()?;
            let row =
                std::mem::replace(row, MatrixRow { is_eliminated: true, ..MatrixRow::default() });
            let state = members[pivot as usize];
            let p_leave = row.exit + row.entries.iter().map(|(_, p)| p).sum::<f64>();
            if row.stay > 0.0 {
                operator.add(state, state, row.stay / p_leave);
            }
            for &(to, p) in &row.entries {
                operator.add(state, members[to as usize], p);
                self.rows[to as usize].live_sources -= 1;
            }
            for &source in &row.sources {
                let other = &mut self.rows[source as usize];
                let Some(at) = other.entries.iter().position(|(to, _)| *to == pivot) else {
                    continue;
                };
                let factor = other.entries.swap_remove(at).1 / p_leave;
                other.exit += factor * row.exit;
                let work = 2 * other.entries.len() + row.entries.len();
                budget.work = budget.work.checked_sub(work as u64)?;
                budget.fill = budget.fill.checked_sub(self.add(source, &row.entries, factor))?;
                back_substitutions.push((members[source as usize], state, factor));
            }
        }
        for (from, to, factor) in back_substitutions.into_iter().rev() {
            operator.add(from, to, factor);
        }
        Some(())
    }
}
