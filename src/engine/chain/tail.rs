//! A chain's distribution beyond the stepped rounds, as a small chain that advances a period at a
//! time by repeated squaring. A geometric tail is the one-state case. Unlike `table/tail.rs`, this
//! handles periods and rewards, but it stores every square, which limits it to 500 states.

use super::round::{RoundFlows, RoundOperator};
use crate::base::cancel::CancelToken;
use crate::engine::power::PortablePowi;

/// A smaller mass is flushed to zero, because arithmetic on subnormal numbers is slow.
pub const NEGLIGIBLE_MASS: f64 = f64::MIN_POSITIVE;

/// The flush threshold for matrix entries, which is higher because they are multiplied together.
const MIN_ENTRY: f64 = 1e-290;

/// The limit on the total entries of all the squares: 160 MB.
const MAX_ENTRIES: usize = 20_000_000;

/// A sum over the tail stops once this fraction of its mass remains.
const TRUNCATION_TOLERANCE: f64 = 1e-40;

/// With at most this relative change between nodes, Boole's rule errs by about 10⁻¹³.
const CHANGE_PER_NODE: f64 = 0.02;

/// The terms are added one by one unless the nodes can be this many periods apart.
const MIN_STRIDE: f64 = 16.0;

/// The correction that turns an integral from 0 into a sum from 0, as weights on the first five
/// terms. It is Gregory's formula, g/2 − Δg/12 + Δ²g/24 − 19Δ³g/720 + 3Δ⁴g/160.
const GREGORY: [f64; 5] = [193.0 / 288.0, -77.0 / 240.0, 7.0 / 30.0, -73.0 / 720.0, 3.0 / 160.0];

/// The weights of Boole's rule, the five-point Newton–Cotes formula.
const BOOLE: [f64; 5] = [14.0 / 45.0, 64.0 / 45.0, 24.0 / 45.0, 64.0 / 45.0, 14.0 / 45.0];

/// One term of a sum over the lengths.
pub struct TailTerm<'a> {
    pub rounds: f64,
    pub flows: &'a RoundFlows,
    pub weight: f64,
    /// The number of rounds between terms where the sum skips some, and otherwise 0.
    pub gap: f64,
}

/// Each distribution has an entry per state, then one for finished games and one for trapped games.
/// Each matrix has one such row per state.
#[derive(Clone)]
pub struct ChainTail {
    /// The last round before the tail.
    pub start: usize,
    initial_mass: Vec<f64>,
    /// `phases[r][s]` holds the flows in round r of a period, from unit mass on state s.
    phases: Vec<Vec<RoundFlows>>,
    /// The matrices of 1, 2, 4, … periods, up to the first in which all mass is absorbed.
    squares: Vec<Vec<Vec<f64>>>,
}

impl ChainTail {
    /// Repeats the last period of `head` with geometric decay. Returns `None` if it never decays.
    pub fn geometric(head: &[RoundFlows], period: usize, cancel: &CancelToken) -> Option<Self> {
        let before = &head[head.len() - 1 - period];
        let mut phases: Vec<Vec<RoundFlows>> = Vec::new();
        for flows in &head[head.len() - period..] {
            let mut unit =
                RoundFlows { rewards: vec![0.0; flows.rewards.len()], ..RoundFlows::default() };
            unit.add_scaled(flows, 1.0 / before.live);
            phases.push(vec![unit.accumulate(phases.last().map(|phase| &phase[0]))]);
        }
        let (end, last) = (&phases[period - 1][0], &head[head.len() - 1]);
        let matrix = vec![vec![end.live, end.done, end.trapped]];
        Self::new(head, vec![last.live], phases, matrix, cancel)
    }

    /// The tail of a game with no mass left after `head`.
    pub fn empty(head: &[RoundFlows]) -> Self {
        let last = &head[head.len() - 1];
        let zero = RoundFlows { rewards: vec![0.0; last.rewards.len()], ..RoundFlows::default() };
        Self {
            start: head.len() - 1,
            initial_mass: vec![0.0, last.done, last.trapped],
            phases: vec![vec![zero]],
            squares: vec![vec![vec![0.0, 1.0, 0.0]]],
        }
    }

    /// Continues the full chain from `mass` at the end of `head`. Returns `None` if that needs too
    /// many squares.
    pub fn from_full_chain(
        head: &[RoundFlows],
        mass: &[f64],
        operator: &mut RoundOperator<'_>,
        period: usize,
        cancel: &CancelToken,
    ) -> Option<Self> {
        let mut phases: Vec<Vec<RoundFlows>> = vec![Vec::new(); period];
        let mut matrix: Vec<Vec<f64>> = Vec::new();
        for start_index in 0..mass.len() {
            cancel.check().ok()?;
            let (mut row, mut last): (Vec<f64>, RoundFlows) =
                (operator.point_mass(start_index), RoundFlows::default());
            for phase in &mut phases {
                last = operator.step(&mut row).accumulate(Some(&last));
                phase.push(last.clone());
            }
            row.extend([last.done, last.trapped]);
            matrix.push(row);
        }
        Self::new(head, mass.to_vec(), phases, matrix, cancel)
    }

    fn new(
        head: &[RoundFlows],
        mut initial_mass: Vec<f64>,
        phases: Vec<Vec<RoundFlows>>,
        mut matrix: Vec<Vec<f64>>,
        cancel: &CancelToken,
    ) -> Option<Self> {
        let (states, last) = (initial_mass.len(), &head[head.len() - 1]);
        initial_mass.extend([last.done, last.trapped]);
        let mut squares: Vec<Vec<Vec<f64>>> = Vec::new();
        while squares.len() < f64::MAX_EXP as usize && squares.len() * states * states < MAX_ENTRIES
        {
            cancel.check().ok()?;
            // Renormalise, because the rounding error in a row's sum doubles with each squaring.
            for row in &mut matrix {
                let sum: f64 = row.iter().sum();
                for p in row {
                    *p = if *p < MIN_ENTRY { 0.0 } else { *p / sum };
                }
            }
            let is_absorbed = matrix.iter().flat_map(|row| &row[..states]).all(|stay| *stay == 0.0);
            let squared = matrix.iter().map(|row| product(row, &matrix)).collect();
            squares.push(std::mem::replace(&mut matrix, squared));
            if is_absorbed {
                return Some(Self { start: head.len() - 1, initial_mass, phases, squares });
            }
        }
        None
    }

    pub fn period(&self) -> f64 {
        self.phases.len() as f64
    }

    /// The flows in round `rounds`, which must be an integer greater than [`Self::start`].
    pub fn at(&self, rounds: f64) -> RoundFlows {
        let since = rounds - (self.start + 1) as f64;
        let mass = self.advance(&self.initial_mass, (since / self.period()).floor());
        self.flows(&mass, (since % self.period()) as usize)
    }

    fn advance(&self, mass: &[f64], mut periods: f64) -> Vec<f64> {
        let mut mass = mass.to_vec();
        let mut span = 2f64.portable_powi(self.squares.len() as i32 - 1);
        for square in self.squares.iter().rev() {
            if periods >= span {
                mass = product(&mass, square);
                periods -= span;
            }
            span /= 2.0;
        }
        mass
    }

    fn flows(&self, mass: &[f64], phase: usize) -> RoundFlows {
        let units = &self.phases[phase];
        let (done, trapped) = (mass[units.len()], mass[units.len() + 1]);
        let rewards = vec![0.0; units[0].rewards.len()];
        let mut flows =
            RoundFlows { done, done_before: done, trapped, rewards, ..RoundFlows::default() };
        for (unit, mass) in units.iter().zip(mass) {
            flows.add_scaled(unit, *mass);
        }
        flows
    }

    /// Visits quadrature terms whose weighted sum equals the sum over all the tail's rounds. The
    /// summand may depend on the round and on products of up to `power` flows. Returns `None` if
    /// the tail is not smooth enough.
    pub fn for_each_term(&self, power: usize, visit: &mut dyn FnMut(TailTerm<'_>)) -> Option<()> {
        let states = self.initial_mass.len() - 2;
        let live = |mass: &[f64]| mass[..states].iter().sum::<f64>();
        let mut emit = |mass: &[f64], periods: f64, weight: f64, stride: f64| {
            for phase in 0..self.phases.len() {
                let rounds = (self.start + 1 + phase) as f64 + periods * self.period();
                let flows = &self.flows(mass, phase);
                visit(TailTerm { rounds, flows, weight, gap: stride * self.period() });
            }
        };
        let (mut mass, mut periods) = (self.initial_mass.clone(), 0.0);
        let mut is_integrating = false;
        while live(&mass) > TRUNCATION_TOLERANCE * live(&self.initial_mass) {
            let stride = self.stride(&mass, periods, power);
            if !is_integrating && stride < MIN_STRIDE {
                emit(&mass, periods, 1.0, 0.0);
                (mass, periods) = (self.advance(&mass, 1.0), periods + 1.0);
                continue;
            }
            if !is_integrating {
                is_integrating = true;
                let next: [Vec<f64>; 5] = std::array::from_fn(|n| self.advance(&mass, n as f64));
                if !self.is_smooth(&next) {
                    return None;
                }
                for (n, weight) in GREGORY.into_iter().enumerate() {
                    emit(&next[n], periods + n as f64, weight, 0.0);
                }
            }
            for (node, weight) in BOOLE.into_iter().enumerate() {
                if node > 0 {
                    (mass, periods) = (self.advance(&mass, stride), periods + stride);
                }
                emit(&mass, periods, weight * stride, stride);
            }
        }
        Some(())
    }

    /// The spacing of the nodes in periods: a power of two over which the flows change little.
    fn stride(&self, mass: &[f64], periods: f64, power: usize) -> f64 {
        let states = mass.len() - 2;
        let (mut live, mut leaving) = (0.0, 0.0);
        for (mass, row) in mass.iter().zip(&self.squares[0]) {
            live += mass;
            leaving += mass * (row[states] + row[states + 1]);
        }
        let mut stride = CHANGE_PER_NODE * live / (leaving * power as f64);
        if states > 1 {
            // Modes that decay much faster than the elapsed time have already died out.
            stride = stride.min((self.start as f64 / self.period() + periods) / 64.0);
        }
        2f64.portable_powi(libm::ilogb(stride.clamp(1.0, 1e300)))
    }

    /// Whether the pmf's fourth difference over five consecutive periods is negligible.
    fn is_smooth(&self, masses: &[Vec<f64>; 5]) -> bool {
        (0..self.phases.len()).all(|phase| {
            let [a, b, c, d, e] = masses.each_ref().map(|mass| self.flows(mass, phase).finishing);
            (a - 4.0 * b + 6.0 * c - 4.0 * d + e).abs() <= 1e-10 * c
        })
    }
}

/// Multiplies `mass` by `matrix`. The last two columns are absorbing, and their rows are implicit.
fn product(mass: &[f64], matrix: &[Vec<f64>]) -> Vec<f64> {
    let mut next: Vec<f64> = vec![0.0; mass.len()];
    next[matrix.len()..].copy_from_slice(&mass[matrix.len()..]);
    for (mass, row) in mass.iter().zip(matrix) {
        if *mass > 0.0 {
            for (sum, p) in next.iter_mut().zip(row) {
                *sum += mass * p;
            }
        }
    }
    next
}
