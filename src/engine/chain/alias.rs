//! Draws a chain's next state in constant time.
//!
//! Each state has an alias table (A. Walker, 1977; built as M. Vose does, 1991). Its chances are
//! floats, so a draw is right to about 10⁻¹⁶.

use crate::model::chain::{Chain, START};
use crate::model::graph::Target;

/// The kinds of a hop. The first two are also what it adds to the turns.
const SAME_ROUND: u32 = 0;
const NEXT_ROUND: u32 = 1;
pub const EXIT: u32 = 2;
pub const TRAP: u32 = 3;

/// Where a draw leads.
#[derive(Clone, Copy, Default)]
pub struct Hop {
    /// The first slot of the next state, or the index of the exit.
    pub row: u32,
    /// The slots of the next state, above two bits for the kind.
    pub width_and_kind: u32,
}

#[derive(Clone, Copy, Default)]
pub struct AliasSlot {
    /// A draw that is below this takes the first hop.
    pub threshold: u64,
    pub hops: [Hop; 2],
}

pub struct AliasTable {
    pub slots: Vec<AliasSlot>,
    /// The effect of each slot's hops, if there are counters. A resting token's is past the last.
    pub effects: Vec<[u32; 2]>,
    pub start: Hop,
    /// For a token that has finished or is trapped, while others play on.
    pub resting: Hop,
}

impl AliasTable {
    pub fn new(chain: &Chain) -> Self {
        let mut rows: Vec<u32> = vec![0; chain.states()];
        for state in 1..chain.states() {
            rows[state] = rows[state - 1] + chain.edges(state as u32 - 1).len() as u32;
        }
        let enter = |state: u32, kind: u32| Hop {
            row: rows[state as usize],
            width_and_kind: (chain.edges(state).len() as u32) << 2 | kind,
        };
        let hop = |target: Target| match target {
            Target::SameRound(to) | Target::NextRound(to) if chain.is_trapped(to) => {
                enter(to, TRAP)
            }
            Target::SameRound(to) => enter(to, SAME_ROUND),
            Target::NextRound(to) => enter(to, NEXT_ROUND),
            Target::Exit(exit) => Hop { row: exit, width_and_kind: EXIT },
        };
        let mut slots: Vec<AliasSlot> = Vec::with_capacity(chain.graph.edge_count() + 1);
        let mut effects: Vec<[u32; 2]> = Vec::new();
        for state in 0..chain.states() as u32 {
            let edges = chain.edges(state);
            let chances: Vec<f64> = edges.iter().map(|edge| chain.effect(*edge).chance).collect();
            for (own, (share, alias)) in edges.iter().zip(aliases(chances)) {
                let threshold = (share * 2f64.powi(64)) as u64;
                slots.push(AliasSlot {
                    threshold,
                    hops: [hop(own.target()), hop(edges[alias].target())],
                });
                if chain.shape.counters > 0 {
                    effects.push([own.effect, edges[alias].effect]);
                }
            }
        }
        let resting = Hop { row: slots.len() as u32, width_and_kind: 1 << 2 | NEXT_ROUND };
        slots.push(AliasSlot { threshold: 0, hops: [resting; 2] });
        if chain.shape.counters > 0 {
            effects.push([chain.effects.len() as u32; 2]);
        }
        Self { slots, effects, start: enter(START, SAME_ROUND), resting }
    }
}

/// For each outcome's slot: the share of it that the outcome keeps, and the outcome that gets the rest.
fn aliases(mut shares: Vec<f64>) -> Vec<(f64, usize)> {
    let width = shares.len();
    let mut slots: Vec<(f64, usize)> = (0..width).map(|own| (1.0, own)).collect();
    for share in &mut shares {
        *share *= width as f64;
    }
    let (mut small, mut large): (Vec<usize>, Vec<usize>) =
        (0..width).partition(|it| shares[*it] < 1.0);
    while let (Some(lesser), Some(&greater)) = (small.pop(), large.last()) {
        slots[lesser] = (shares[lesser], greater);
        shares[greater] = (shares[greater] + shares[lesser]) - 1.0;
        if shares[greater] < 1.0 {
            large.pop();
            small.push(greater);
        }
    }
    slots
}
