//! Where a turn's chance comes from: a random stream, or a walk through every outcome.

use rand::RngExt;

use crate::base::random::{RandomStream, uniform_below};
use crate::model::explore::limit_precision;
use crate::model::scalar::Scalar;

/// Faces and weights are counted from 0.
pub trait DrawSource {
    /// Whether the pass is to pause before the draw that it has come to.
    fn should_pause(&self) -> bool;

    fn uniform(&mut self, faces: u64) -> u64;

    /// No weight is negative, and some is not zero.
    fn categorical(&mut self, weights: &[Scalar]) -> usize;

    /// `p` is from 0 to 1.
    fn bernoulli(&mut self, p: &Scalar) -> bool;

    /// Throws `count` dice, in any order. `kinds` gives a face of each value, with how many have it.
    fn multinomial(
        &mut self,
        faces: u64,
        count: usize,
        face_groups: impl Fn() -> Vec<(u64, u64)>,
        rolled: &mut Vec<u64>,
    );
}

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
}

/// One point at which the turn could go several ways.
struct ChoicePoint {
    choice: u64,
    options: u64,
    /// The chance of the path up to here and through it, once that is worked out.
    probability: Option<Scalar>,
}

/// Leads a turn through each of its outcomes, like an odometer: the turn is run once for each, and
/// the last fork that has another way takes it.
pub struct OutcomeEnumerator {
    is_single_draw: bool,
    /// The chance of coming to the first fork.
    initial_probability: Scalar,
    choice_points: Vec<ChoicePoint>,
    /// The forks that this run has passed.
    depth: usize,
    /// The work of this run, in steps of the rules.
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

    /// For a whole pass, which takes these ways, and after them the first of each fork.
    pub fn replaying(choices: &[u64]) -> Self {
        let to_point =
            |choice: &u64| ChoicePoint { choice: *choice, options: choice + 1, probability: None };
        let choice_points = choices.iter().map(to_point).collect();
        Self { is_single_draw: false, choice_points, ..Self::single_draw(Scalar::ONE) }
    }

    /// The way that each fork of the last run took.
    pub fn choices(&self) -> Vec<u64> {
        self.choice_points.iter().map(|point| point.choice).collect()
    }

    /// The chance of the outcome that was just run.
    pub fn probability(&self) -> &Scalar {
        self.probability_before(self.choice_points.len())
    }

    fn probability_before(&self, depth: usize) -> &Scalar {
        self.choice_points[..depth]
            .last()
            .and_then(|point| point.probability.as_ref())
            .unwrap_or(&self.initial_probability)
    }

    /// Gets ready to run the next outcome, if there is one.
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

    /// Takes one of the ways from `first` up to `ways`, where `factor` gives a way's chance.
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

    /// Only throws in ascending order are listed, each with the chance of all its orders. That is a
    /// multinomial, built up a die at a time: the nth die, as the rth of its kind, multiplies it by n/r.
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
}
