//! The sources of a turn's random outcomes: a random stream for simulation, and an exhaustive
//! enumerator for building the chain.

use rand::RngExt;

use crate::base::random::{RandomStream, shuffle, uniform_below};
use crate::model::explore::limit_precision;
use crate::model::scalar::Scalar;

/// Supplies the outcome of each draw. Faces and weights are indexed from 0.
pub trait DrawSource {
    /// Whether the machine should pause instead of executing the draw that it has reached.
    fn should_pause(&self) -> bool;

    fn uniform(&mut self, faces: u64) -> u64;

    /// The weights must be non-negative, and not all zero.
    fn categorical(&mut self, weights: &[Scalar]) -> usize;

    /// `p` must be from 0 to 1.
    fn bernoulli(&mut self, p: &Scalar) -> bool;

    /// Appends the faces of `count` dice to `rolled`, in unspecified order. `face_groups` returns a
    /// representative face and the multiplicity of each distinct value.
    fn multinomial(
        &mut self,
        faces: u64,
        count: usize,
        face_groups: impl Fn() -> Vec<(u64, u64)>,
        rolled: &mut Vec<u64>,
    );

    /// Like [`Self::uniform`]. `groups` returns a representative index and the size of each set of
    /// indices that lead to the same outcome.
    fn grouped(&mut self, count: u64, groups: impl Fn() -> Vec<(u64, u64)>) -> u64;

    /// Appends the indices below `count` to `order`, in a uniformly random order. A representative
    /// may stand for every index of its group. Returns false if there are too many orders to list.
    fn permutation(
        &mut self,
        count: u64,
        groups: impl Fn() -> Vec<(u64, u64)>,
        order: &mut Vec<u64>,
    ) -> bool;
}

/// The most orders of a shuffle that are enumerated.
pub const MAX_ORDERS: u64 = 1_000_000;

impl DrawSource for RandomStream {
    #[inline]
    fn should_pause(&self) -> bool {
        false
    }

    #[inline]
    fn uniform(&mut self, faces: u64) -> u64 {
        uniform_below(self, faces)
    }

    fn categorical(&mut self, weights: &[Scalar]) -> usize {
        let mut left = self.random::<f64>() * weights.iter().map(Scalar::to_f64).sum::<f64>();
        let mut chosen: usize = 0;
        for (index, weight) in weights.iter().enumerate() {
            if left >= 0.0 && !weight.is_zero() {
                chosen = index;
            }
            left -= weight.to_f64();
        }
        chosen
    }

    #[inline]
    fn bernoulli(&mut self, p: &Scalar) -> bool {
        match p {
            Scalar::Small(numerator, denominator) => {
                uniform_below(self, *denominator as u64) < *numerator as u64
            }
            _ => self.random::<f64>() < p.to_f64(),
        }
    }

    fn multinomial(
        &mut self,
        faces: u64,
        count: usize,
        _: impl Fn() -> Vec<(u64, u64)>,
        rolled: &mut Vec<u64>,
    ) {
        rolled.extend((0..count).map(|_| uniform_below(self, faces)));
    }

    fn grouped(&mut self, count: u64, _: impl Fn() -> Vec<(u64, u64)>) -> u64 {
        uniform_below(self, count)
    }

    fn permutation(
        &mut self,
        count: u64,
        _: impl Fn() -> Vec<(u64, u64)>,
        order: &mut Vec<u64>,
    ) -> bool {
        order.extend(0..count);
        shuffle(self, order);
        true
    }
}

/// A branching point in the tree of outcomes.
struct ChoicePoint {
    choice: u64,
    options: u64,
    /// The probability of the path up to and including this choice, once it has been computed.
    probability: Option<Scalar>,
}

/// Enumerates outcomes depth-first by re-execution. The code is run once per outcome, and between
/// runs the last choice point with an untried option advances, like an odometer.
pub struct OutcomeEnumerator {
    is_single_draw: bool,
    /// The probability of reaching the first choice point.
    initial_probability: Scalar,
    choice_points: Vec<ChoicePoint>,
    /// The number of choice points that the current run has passed.
    depth: usize,
    /// The cost of the current run, in steps.
    pub steps: u64,
}

impl OutcomeEnumerator {
    pub fn single_draw(initial_probability: Scalar) -> Self {
        Self {
            is_single_draw: true,
            initial_probability,
            choice_points: Vec::new(),
            depth: 0,
            steps: 0,
        }
    }

    /// Creates an enumerator that runs a whole pass without pausing. It follows `choices`, and then
    /// takes the first option at each further choice point.
    pub fn replaying(choices: &[u64]) -> Self {
        let to_point =
            |choice: &u64| ChoicePoint { choice: *choice, options: choice + 1, probability: None };
        let choice_points = choices.iter().map(to_point).collect();
        Self { is_single_draw: false, choice_points, ..Self::single_draw(Scalar::ONE) }
    }

    /// Returns the option taken at each choice point of the last run.
    pub fn choices(&self) -> Vec<u64> {
        self.choice_points.iter().map(|point| point.choice).collect()
    }

    /// Returns the probability of the outcome that was just run.
    pub fn probability(&self) -> &Scalar {
        self.probability_before(self.choice_points.len())
    }

    fn probability_before(&self, depth: usize) -> &Scalar {
        self.choice_points[..depth]
            .last()
            .and_then(|point| point.probability.as_ref())
            .unwrap_or(&self.initial_probability)
    }

    /// Advances to the next outcome. Returns false if there is none.
    pub fn advance(&mut self) -> bool {
        (self.depth, self.steps) = (0, 0);
        while let Some(point) = self.choice_points.last_mut() {
            if point.choice + 1 < point.options {
                (point.choice, point.probability) = (point.choice + 1, None);
                return true;
            }
            self.choice_points.pop();
        }
        false
    }

    /// Chooses a group in proportion to its size. The sizes add up to `total`.
    fn choose_group(&mut self, groups: &[(u64, u64)], total: u64) -> usize {
        let share = |group: u64| Scalar::ratio(groups[group as usize].1.into(), total.into());
        self.choose(0, groups.len() as u64, share) as usize
    }

    /// Returns the current option in `first..options`. `factor` gives an option's conditional
    /// probability.
    fn choose(&mut self, first: u64, options: u64, factor: impl Fn(u64) -> Scalar) -> u64 {
        if self.depth == self.choice_points.len() {
            self.choice_points.push(ChoicePoint { choice: first, options, probability: None });
        }
        let index = self.depth;
        if self.choice_points[index].probability.is_none() {
            let factor = factor(self.choice_points[index].choice);
            let before = self.probability_before(index);
            let probability = if *before == Scalar::ONE { factor } else { before.times(&factor) };
            self.steps += 10 + 2 * probability.bit_len() as u64;
            self.choice_points[index].probability = Some(limit_precision(probability));
        }
        self.depth += 1;
        self.choice_points[index].choice
    }
}

impl DrawSource for OutcomeEnumerator {
    fn should_pause(&self) -> bool {
        self.is_single_draw && self.depth > 0
    }

    fn uniform(&mut self, faces: u64) -> u64 {
        self.choose(0, faces, |_| Scalar::Small(1, faces as i64))
    }

    fn categorical(&mut self, weights: &[Scalar]) -> usize {
        let possible: Vec<usize> =
            (0..weights.len()).filter(|it| !weights[*it].is_zero()).collect();
        let probability = |option: u64| {
            let mut total = Scalar::ZERO;
            for weight in weights {
                total = limit_precision(total.plus(weight));
            }
            weights[possible[option as usize]].divided_by(&total)
        };
        self.steps += 10 * weights.len() as u64;
        possible[self.choose(0, possible.len() as u64, probability) as usize]
    }

    fn bernoulli(&mut self, p: &Scalar) -> bool {
        self.categorical(&[p.clone(), Scalar::ONE.minus(p)]) == 0
    }

    /// Enumerates only sorted throws, each with the total probability of its permutations. That is
    /// the multinomial probability `n! ∏ pᵢ^kᵢ / kᵢ!`, built up one die at a time: if the nth die
    /// is the rth to show value i, it contributes the factor `pᵢ · n / r`.
    fn multinomial(
        &mut self,
        faces: u64,
        count: usize,
        face_groups: impl Fn() -> Vec<(u64, u64)>,
        rolled: &mut Vec<u64>,
    ) {
        let face_groups = face_groups();
        self.steps += (10 * face_groups.len() + count) as u64;
        let (mut last, mut run): (u64, i128) = (0, 0);
        for nth in 1..=count as i128 {
            let run_with = |kind: u64| if kind == last { run + 1 } else { 1 };
            let kind = self.choose(last, face_groups.len() as u64, |kind| {
                Scalar::ratio(
                    nth * i128::from(face_groups[kind as usize].1),
                    run_with(kind) * i128::from(faces),
                )
            });
            (last, run) = (kind, run_with(kind));
            rolled.push(face_groups[kind as usize].0);
        }
    }

    fn grouped(&mut self, count: u64, groups: impl Fn() -> Vec<(u64, u64)>) -> u64 {
        let groups = groups();
        self.steps += count;
        groups[self.choose_group(&groups, count)].0
    }

    /// Enumerates the distinct orders, by dealing one entry after another.
    fn permutation(
        &mut self,
        count: u64,
        groups: impl Fn() -> Vec<(u64, u64)>,
        order: &mut Vec<u64>,
    ) -> bool {
        let mut groups = groups();
        // The multinomial coefficient, built up one entry at a time as in `multinomial`.
        let repeats = groups.iter().flat_map(|(_, size)| 1..=*size);
        let orders: f64 =
            repeats.zip(1..=count).map(|(repeat, nth)| nth as f64 / repeat as f64).product();
        if orders > MAX_ORDERS as f64 {
            return false;
        }
        self.steps += 10 * count;
        for left in (1..=count).rev() {
            let group = self.choose_group(&groups, left);
            order.push(groups[group].0);
            groups[group].1 -= 1;
            groups.retain(|(_, size)| *size > 0);
        }
        true
    }
}
