//! The one-turn transition operator of a table, applied to a distribution over the states.
//!
//! Most moves are a constant offset, so a turn is a convolution (a sum of shifted copies) plus a
//! short list of exceptions. The convolution vectorises, unlike a general sparse product.

use super::convolution::Convolution;
use super::sparse_lu::SparseLu;
use super::streak::Streak;
use super::striped::{AlignedBuffer, Layout, StateFunctions};
use super::transfers::{StreakRolls, Transfers};
use crate::engine::roll::Kernel;
use crate::model::table::{Table, UnprunedTable};

/// The operator and its current distribution.
pub struct TurnOperator {
    kernel: Kernel,
    layout: Layout,
    total_weight: f64,
    extra_rolls: ExtraRolls,
    convolution: Convolution,
    transfers: Transfers,
    /// The mass on the states, followed by the slots that `transfers` adds.
    mass: AlignedBuffer,
    /// Scratch space for `extra_rolls`.
    copy: Vec<f64>,
}

/// How the mass at the start of a turn is converted to the expected rolls from each state.
enum ExtraRolls {
    None,
    Solved(SparseLu),
    Streaks(StreakRolls),
}

impl TurnOperator {
    /// Starts with all the mass on the start state. Mass that enters a trap is dropped.
    pub fn new(table: &Table) -> Self {
        Self::with_streak(table, Streak::detect(table))
    }

    /// Like [`Self::new`], but mass is followed into traps, and [`Self::mass`] covers every state.
    pub fn including_traps(table: &UnprunedTable) -> Self {
        Self::with_streak(table.for_stepping(), None)
    }

    fn with_streak(table: &Table, streak: Option<Streak>) -> Self {
        let layout = Layout::new(streak.map_or(table.states(), |streak| streak.turn_end_states));
        let (transfers, streak_rolls) = Transfers::new(table, layout, streak);
        let extra_rolls = match streak_rolls {
            Some(rolls) => ExtraRolls::Streaks(rolls),
            None if table.has_extra_rolls() => {
                ExtraRolls::Solved(SparseLu::for_turn(table).renumbered(|state| layout.slot(state)))
            }
            None => ExtraRolls::None,
        };
        let mut mass = AlignedBuffer::zeros(transfers.slots);
        if !table.is_trapped(table.start()) {
            mass.slots_mut()[layout.slot(table.start())] = 1.0;
        }
        Self {
            kernel: Kernel::current(),
            layout,
            total_weight: table.total_weight().into(),
            extra_rolls,
            convolution: Convolution::new(layout, &transfers.shifts),
            mass,
            copy: vec![0.0; if streak.is_some() { layout.slots() } else { 0 }],
            transfers,
        }
    }

    /// The mass on each state. Trailing states that occur only within a turn may be omitted.
    pub fn mass(&self) -> Vec<f64> {
        let mut by_state: Vec<f64> = vec![0.0; self.layout.states];
        self.layout.gather(self.mass.slots(), &mut by_state);
        by_state
    }

    /// Prepares three functions of the state for [`Self::expectations`].
    pub fn state_functions(&self, by_state: [&[f64]; 3]) -> StateFunctions {
        StateFunctions::new(self.layout, by_state)
    }

    /// The sum of each function over the states, weighted by their mass.
    pub fn expectations(&self, functions: &StateFunctions) -> [f64; 3] {
        // If the lanes are added inside the kernel, the compiler vectorises across the functions.
        let sums = self.kernel.run(
            #[inline(always)]
            || functions.lane_sums(self.mass.rows()),
        );
        sums.map(|lanes| lanes.iter().sum())
    }

    /// Puts all the mass on `state`, which must be covered by [`Self::mass`].
    pub fn restart_from(&mut self, state: u32) {
        assert!((state as usize) < self.layout.states);
        let slots = self.mass.slots_mut();
        slots.fill(0.0);
        slots[self.layout.slot(state)] = 1.0;
    }

    /// Plays one turn, and returns the mass that finished in it.
    pub fn step(&mut self) -> f64 {
        let [finished] = self.step_many();
        finished
    }

    /// Multiplies by the faces' weights, and divides by their total only once at the end. That
    /// saves a six-sided die its multiplications. A total is below 2³², so 16 turns cannot overflow.
    pub fn step_many<const TURNS: usize>(&mut self) -> [f64; TURNS] {
        const { assert!(TURNS <= 16) };
        let mut finished = [0.0; TURNS];
        self.kernel.run(
            #[inline(always)]
            || {
                let mut total = 1.0;
                for finished in &mut finished {
                    total *= self.total_weight;
                    *finished = self.step_unnormalized() / total;
                }
                let scale = 1.0 / total;
                for mass in self.mass.slots_mut() {
                    *mass *= scale;
                }
            },
        );
        finished
    }

    #[inline(always)]
    fn step_unnormalized(&mut self) -> f64 {
        let (mass, layout, transfers) = (self.mass.slots_mut(), self.layout, &self.transfers);
        match &self.extra_rolls {
            ExtraRolls::None => {}
            ExtraRolls::Solved(system) => system.expected_visits(mass),
            ExtraRolls::Streaks(StreakRolls { rolls, own_slots }) => {
                self.copy.copy_from_slice(&mass[..layout.slots()]);
                mass[own_slots.clone()].fill(0.0);
                for (p, pairs) in rolls {
                    for &(origin, slot) in pairs {
                        mass[slot as usize] += self.copy[origin as usize] * p;
                    }
                }
            }
        }
        for &(from, to) in &transfers.saved {
            mass[to] = mass[from];
        }
        for &slot in &transfers.unshifted {
            mass[slot] = 0.0;
        }
        self.convolution.apply(self.kernel, mass[..layout.slots()].as_chunks_mut().0);
        for &(from, to) in &transfers.redirects {
            mass[to] += std::mem::take(&mut mass[from]);
        }
        for &(from, to, weight) in &transfers.exceptions {
            mass[to] += mass[from] * weight;
        }
        let mut finished = std::mem::take(&mut mass[transfers.finish_slot]);
        for &(from, weight) in &transfers.finishes {
            finished += mass[from] * weight;
        }
        finished
    }
}
