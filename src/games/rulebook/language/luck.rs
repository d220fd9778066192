//! Where a turn's chance comes from: a random stream, or a walk through every outcome.

use rand::RngExt;

use crate::base::stream::{Stream, below};
use crate::model::scalar::Scalar;
use crate::model::search::bounded;

/// Faces and weights are counted from 0.
pub trait Luck {
    /// Whether the pass is to pause before the draw that it has come to.
    fn pauses(&self) -> bool;

    fn one_of(&mut self, faces: u64) -> u64;

    /// No weight is negative, and some is not zero.
    fn weighted(&mut self, weights: &[Scalar]) -> usize;

    /// `p` is from 0 to 1.
    fn happens(&mut self, p: &Scalar) -> bool;

    /// Throws `count` dice, in any order. `kinds` gives a face of each value, with how many have it.
    fn several(
        &mut self,
        faces: u64,
        count: usize,
        kinds: impl Fn() -> Vec<(u64, u64)>,
        thrown: &mut Vec<u64>,
    );
}

impl Luck for Stream {
    #[inline]
    fn pauses(&self) -> bool {
        false
    }

    #[inline]
    fn one_of(&mut self, faces: u64) -> u64 {
        below(self, faces)
    }

    fn weighted(&mut self, weights: &[Scalar]) -> usize {
        let mut left = self.random::<f64>() * weights.iter().map(Scalar::real).sum::<f64>();
        let mut chosen: usize = 0;
        for (index, weight) in weights.iter().enumerate() {
            if left >= 0.0 && !weight.is_zero() {
                chosen = index;
            }
            left -= weight.real();
        }
        chosen
    }

    #[inline]
    fn happens(&mut self, p: &Scalar) -> bool {
        match p {
            Scalar::Small(top, bottom) => below(self, *bottom as u64) < *top as u64,
            _ => self.random::<f64>() < p.real(),
        }
    }

    fn several(
        &mut self,
        faces: u64,
        count: usize,
        _: impl Fn() -> Vec<(u64, u64)>,
        thrown: &mut Vec<u64>,
    ) {
        thrown.extend((0..count).map(|_| below(self, faces)));
    }
}

/// One point at which the turn could go several ways.
struct Fork {
    taken: u64,
    ways: u64,
    /// The chance of the path up to here and through it, once that is worked out.
    chance: Option<Scalar>,
}

/// Leads a turn through each of its outcomes, like an odometer: the turn is run once for each, and
/// the last fork that has another way takes it.
pub struct Odometer {
    is_for_one_draw: bool,
    /// The chance of coming to the first fork.
    first_chance: Scalar,
    forks: Vec<Fork>,
    /// The forks that this run has passed.
    passed: usize,
    /// The work of this run, in steps of the rules.
    pub steps: u64,
}

impl Odometer {
    pub fn for_one_draw(first_chance: Scalar) -> Self {
        Self { is_for_one_draw: true, first_chance, forks: Vec::new(), passed: 0, steps: 0 }
    }

    /// For a whole pass, which takes these ways, and after them the first of each fork.
    pub fn following(choices: &[u64]) -> Self {
        let fork = |taken: &u64| Fork { taken: *taken, ways: taken + 1, chance: None };
        let forks = choices.iter().map(fork).collect();
        Self { is_for_one_draw: false, forks, ..Self::for_one_draw(Scalar::ONE) }
    }

    /// The way that each fork of the last run took.
    pub fn choices(&self) -> Vec<u64> {
        self.forks.iter().map(|fork| fork.taken).collect()
    }

    /// The chance of the outcome that was just run.
    pub fn chance(&self) -> &Scalar {
        self.chance_before(self.forks.len())
    }

    fn chance_before(&self, fork: usize) -> &Scalar {
        self.forks[..fork]
            .last()
            .and_then(|fork| fork.chance.as_ref())
            .unwrap_or(&self.first_chance)
    }

    /// Gets ready to run the next outcome, if there is one.
    pub fn advance(&mut self) -> bool {
        (self.passed, self.steps) = (0, 0);
        while let Some(fork) = self.forks.last_mut() {
            if fork.taken + 1 < fork.ways {
                (fork.taken, fork.chance) = (fork.taken + 1, None);
                return true;
            }
            self.forks.pop();
        }
        false
    }

    /// Takes one of the ways from `first` up to `ways`, where `factor` gives a way's chance.
    fn fork(&mut self, first: u64, ways: u64, factor: impl Fn(u64) -> Scalar) -> u64 {
        if self.passed == self.forks.len() {
            self.forks.push(Fork { taken: first, ways, chance: None });
        }
        let index = self.passed;
        if self.forks[index].chance.is_none() {
            let factor = factor(self.forks[index].taken);
            let before = self.chance_before(index);
            let chance = if *before == Scalar::ONE { factor } else { before.times(&factor) };
            self.steps += 10 + 2 * chance.bits() as u64;
            self.forks[index].chance = Some(bounded(chance));
        }
        self.passed += 1;
        self.forks[index].taken
    }
}

impl Luck for Odometer {
    fn pauses(&self) -> bool {
        self.is_for_one_draw && self.passed > 0
    }

    fn one_of(&mut self, faces: u64) -> u64 {
        self.fork(0, faces, |_| Scalar::Small(1, faces as i64))
    }

    fn weighted(&mut self, weights: &[Scalar]) -> usize {
        let possible: Vec<usize> =
            (0..weights.len()).filter(|it| !weights[*it].is_zero()).collect();
        let chance = |way: u64| {
            let mut total = Scalar::ZERO;
            for weight in weights {
                total = bounded(total.plus(weight));
            }
            weights[possible[way as usize]].over(&total)
        };
        self.steps += 10 * weights.len() as u64;
        possible[self.fork(0, possible.len() as u64, chance) as usize]
    }

    fn happens(&mut self, p: &Scalar) -> bool {
        self.weighted(&[p.clone(), Scalar::ONE.minus(p)]) == 0
    }

    /// Only throws in ascending order are listed, each with the chance of all its orders. That is a
    /// multinomial, built up a die at a time: the nth die, as the rth of its kind, multiplies it by n/r.
    fn several(
        &mut self,
        faces: u64,
        count: usize,
        kinds: impl Fn() -> Vec<(u64, u64)>,
        thrown: &mut Vec<u64>,
    ) {
        let kinds = kinds();
        self.steps += (10 * kinds.len() + count) as u64;
        let (mut last, mut run): (u64, i128) = (0, 0);
        for nth in 1..=count as i128 {
            let run_with = |kind: u64| if kind == last { run + 1 } else { 1 };
            let kind = self.fork(last, kinds.len() as u64, |kind| {
                Scalar::ratio(
                    nth * i128::from(kinds[kind as usize].1),
                    run_with(kind) * i128::from(faces),
                )
            });
            (last, run) = (kind, run_with(kind));
            thrown.push(kinds[kind as usize].0);
        }
    }
}
