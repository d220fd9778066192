//! Finds a game's states, by following every outcome from the start.

use std::collections::HashMap;

use hashbrown::HashTable;
use xxhash_rust::xxh3::xxh3_64;

use super::chain::{Chain, EdgeEffect, Exit, Shape};
use super::graph::{Edge, Graph, Target};
use super::scalar::Scalar;
use crate::base::error::{Error, Result};
use crate::base::stop::Stop;
use crate::base::words::grouped;

/// The default of `max_states`, and the largest chain that `roll` plays from. The second use fixes
/// which dice a job gets, so this must not change.
pub const USUAL_STATES: u64 = 200_000;

/// What a search may use for each state of its budget, so that a few states with very many or very
/// costly outcomes cannot take all the memory or time there is.
const BYTES_PER_STATE: u64 = 1000;
const STEPS_PER_STATE: u64 = 10_000;
const MOST_BYTES: u64 = 3_000_000_000;

/// About what it costs to list an outcome, in steps of the rules, and to keep an effect, in bytes.
const STEPS_PER_BRANCH: u64 = 20;
const BYTES_PER_EFFECT: usize = 200;

const MOST_WAITING_BYTES: usize = 4096;

/// What follows one outcome. A state is any bytes, as long as equal states have equal bytes.
#[derive(Clone, Copy)]
pub enum Sequel<'a> {
    SameRound(&'a [u8]),
    NextRound(&'a [u8]),
    Exit(Exit),
}

/// One outcome of a state.
pub struct Branch<'a> {
    pub chance: &'a Scalar,
    /// What it adds to each counter.
    pub gains: &'a [f64],
    pub sequel: Sequel<'a>,
    /// The work of finding it.
    pub steps: u64,
}

/// Why a search ends early.
pub enum Halt {
    Failed(Error),
    /// The reason, in words.
    TooLarge(String),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub type Visitor<'a> = dyn FnMut(Branch<'_>) -> std::result::Result<(), Halt> + 'a;

/// A game whose outcomes can be listed.
pub trait Process {
    fn shape(&self) -> Shape;

    fn start(&mut self) -> Vec<u8>;

    /// Visits every outcome that has a chance. Several may lead to one state.
    fn branches(&mut self, state: &[u8], visit: &mut Visitor<'_>) -> std::result::Result<(), Halt>;
}

/// States, numbered in the order in which they were found.
#[derive(Default)]
pub struct StateSet {
    bytes: Vec<u8>,
    ends: Vec<u32>,
    numbers: HashTable<u32>,
}

fn slice<'a>(bytes: &'a [u8], ends: &[u32], number: u32) -> &'a [u8] {
    let start = if number == 0 { 0 } else { ends[number as usize - 1] };
    &bytes[start as usize..ends[number as usize] as usize]
}

impl StateSet {
    pub fn count(&self) -> u32 {
        self.ends.len() as u32
    }

    pub fn get(&self, number: u32) -> &[u8] {
        slice(&self.bytes, &self.ends, number)
    }

    pub fn find(&self, state: &[u8]) -> Option<u32> {
        self.numbers.find(xxh3_64(state), |number| self.get(*number) == state).copied()
    }

    /// A new state gets the next number.
    pub fn number(&mut self, state: &[u8]) -> u32 {
        if let Some(number) = self.find(state) {
            return number;
        }
        let number = self.count();
        self.bytes.extend_from_slice(state);
        self.ends.push(self.bytes.len() as u32);
        let hash = |number: &u32| xxh3_64(slice(&self.bytes, &self.ends, *number));
        self.numbers.insert_unique(xxh3_64(state), number, hash);
        number
    }
}

/// What a search has used. It only grows, so a finished search tells which budgets would have done.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    states: u64,
    bytes: u64,
    steps: u64,
}

impl Usage {
    /// Why this is too much for a budget of so many states, if it is.
    #[inline]
    pub fn excess(self, max_states: u64) -> Option<String> {
        let allowance = max_states.max(USUAL_STATES);
        let what = if self.states > max_states {
            "the game has more states than"
        } else if self.bytes > MOST_BYTES {
            return Some("the game's outcomes take more than 3 GB".into());
        } else if self.bytes > allowance * BYTES_PER_STATE {
            "the game's outcomes take more memory than is allowed by"
        } else if self.steps > allowance * STEPS_PER_STATE {
            "the game's outcomes take longer to list than is allowed by"
        } else {
            return None;
        };
        Some(format!("{what} `max_states`, {}", grouped(max_states)))
    }
}

pub struct Exploration {
    /// The chain, or why the game is too large for one.
    pub chain: std::result::Result<Chain, String>,
    pub states: StateSet,
    pub usage: Usage,
}

pub fn search(process: &mut dyn Process, max_states: u64, stop: &Stop) -> Result<Exploration> {
    let mut builder = Builder::default();
    builder.states.number(&process.start());
    let mut state: Vec<u8> = Vec::new();
    let mut outcome: std::result::Result<(), Halt> = Ok(());
    while outcome.is_ok() && builder.graph.states() < builder.states.count() as usize {
        state.clear();
        state.extend_from_slice(builder.states.get(builder.graph.states() as u32));
        outcome = process.branches(&state, &mut |branch| {
            stop.check()?;
            builder.add(&branch);
            builder.usage.excess(max_states).map_or(Ok(()), |why| Err(Halt::TooLarge(why)))
        });
        builder.end_row();
        if let (Ok(()), Some(why)) = (&outcome, builder.usage.excess(max_states)) {
            outcome = Err(Halt::TooLarge(why));
        }
    }
    let Builder { states, graph, effects, exits, usage, .. } = builder;
    let chain = match outcome {
        Ok(()) => Ok(Chain::new(process.shape(), graph, effects, exits)),
        Err(Halt::TooLarge(why)) => Err(why),
        Err(Halt::Failed(error)) => return Err(error),
    };
    Ok(Exploration { chain, states, usage })
}

#[derive(Default)]
struct Builder {
    states: StateSet,
    graph: Graph,
    effects: Vec<EdgeEffect>,
    effect_numbers: HashMap<(Scalar, Vec<u64>), u32>,
    last_effect: usize,
    effect_bytes: usize,
    exits: Vec<Exit>,
    exit_numbers: HashMap<Exit, u32>,
    /// The outcomes of the state at hand.
    row: Vec<Edge>,
    /// Those of them that wait for their state's number: each one's place in the row, and where its
    /// bytes end. Look-ups in a large set overlap only if they come one straight after the other.
    waiting: Vec<(usize, usize)>,
    waiting_bytes: Vec<u8>,
    usage: Usage,
}

impl Builder {
    fn add(&mut self, branch: &Branch<'_>) {
        let target = match branch.sequel {
            Sequel::SameRound(state) => self.wait(state, Target::SameRound(0)),
            Sequel::NextRound(state) => self.wait(state, Target::NextRound(0)),
            Sequel::Exit(exit) => {
                Target::Exit(*self.exit_numbers.entry(exit).or_insert_with(|| {
                    self.exits.push(exit);
                    self.exits.len() as u32 - 1
                }))
            }
        };
        let effect = self.effect(branch.chance, branch.gains);
        self.row.push(Edge::new(target, effect));
        self.usage.steps += branch.steps + STEPS_PER_BRANCH;
        if self.waiting_bytes.len() > MOST_WAITING_BYTES {
            self.number_waiting();
        }
    }

    fn wait(&mut self, state: &[u8], for_now: Target) -> Target {
        self.waiting_bytes.extend_from_slice(state);
        self.waiting.push((self.row.len(), self.waiting_bytes.len()));
        for_now
    }

    fn number_waiting(&mut self) {
        let mut start: usize = 0;
        for (place, end) in self.waiting.drain(..) {
            let (state, edge) =
                (self.states.number(&self.waiting_bytes[start..end]), self.row[place]);
            let target = if edge.stays_in_round() { Target::SameRound } else { Target::NextRound };
            (self.row[place], start) = (Edge::new(target(state), edge.effect), end);
        }
        self.waiting_bytes.clear();
        self.usage.states = self.states.count().into();
        let edge_bytes = size_of::<Edge>() * self.graph.edge_count();
        self.usage.bytes = (edge_bytes + self.effect_bytes + self.states.bytes.len()) as u64;
    }

    fn effect(&mut self, chance: &Scalar, gains: &[f64]) -> u32 {
        let last = self.effects.get(self.last_effect);
        if !last.is_some_and(|last| last.exact_chance == *chance && last.gains == gains) {
            let key = (chance.clone(), gains.iter().map(|gain| gain.to_bits()).collect());
            self.last_effect = *self.effect_numbers.entry(key).or_insert_with(|| {
                self.effect_bytes += BYTES_PER_EFFECT + 16 * gains.len() + chance.bits() / 4;
                let (exact_chance, gains) = (chance.clone(), gains.to_vec());
                self.effects.push(EdgeEffect { chance: chance.real(), exact_chance, gains });
                self.effects.len() as u32 - 1
            }) as usize;
        }
        self.last_effect as u32
    }

    /// Makes one edge of the outcomes that differ in nothing but how they came about.
    fn end_row(&mut self) {
        self.number_waiting();
        let mut row = std::mem::take(&mut self.row);
        row.sort_unstable();
        let mut kept: usize = 0;
        let mut next: usize = 0;
        while let Some(&edge) = row.get(next) {
            let first = &self.effects[edge.effect as usize];
            let is_alike = |other: &&Edge| {
                other.target() == edge.target()
                    && self.effects[other.effect as usize].gains == first.gains
            };
            let alike = row[next..].iter().take_while(is_alike).count();
            let mut effect = edge.effect;
            if alike > 1 {
                let mut chance = Scalar::ZERO;
                for other in &row[next..next + alike] {
                    chance =
                        bounded(chance.plus(&self.effects[other.effect as usize].exact_chance));
                }
                effect = self.effect(&chance, &first.gains.clone());
            }
            row[kept] = Edge::new(edge.target(), effect);
            (kept, next) = (kept + 1, next + alike);
        }
        self.graph.push_row(&row[..kept]);
        row.clear();
        self.row = row;
    }
}

/// A chance with thousands of digits would slow the search down, so it becomes a float.
pub fn bounded(chance: Scalar) -> Scalar {
    const MOST_BITS: usize = 4096;
    if chance.bits() > MOST_BITS { Scalar::Real(chance.real()) } else { chance }
}
