//! A token's curve beyond the turns that were stepped: sampled by squaring the matrix where that is
//! needed, and geometric from there on.

use super::curve::TokenState;
use super::moments::Moments;
use super::turn::{Turn, dot};
use crate::model::table::{FINISHED, Table};

const MAX_SQUARED_STATES: usize = 2000;

/// Samples for each doubling of the time. The error of interpolation falls with its fourth power.
const SAMPLES: usize = 256;

const TOO_LARGE: &str = "the tail needs matrix squaring, which is limited to 2,000 states";
const ROUGH: &str = "the tail is too uneven to interpolate, and too long to step through";
const OVERFLOW: &str = "the game is too long for floating-point numbers";

/// What is known of the tokens that are yet to finish.
pub struct Remainder {
    pub pending: f64,
    /// The first and second moments of the turns left, times `pending`.
    pub turns: f64,
    pub squares: f64,
    /// The chance to finish in the next turn.
    pub hazard: f64,
}

impl Remainder {
    pub fn is_spent(&self) -> bool {
        self.pending < 1e-290
    }

    /// Whether a constant hazard explains both moments. A steady hazard alone proves nothing: on a
    /// board with two bottlenecks it is steady for ages, at the wrong value.
    pub fn is_geometric(&self) -> bool {
        let (mean, square) = (self.turns / self.pending, self.squares / self.pending);
        let is_one = |ratio: f64| (ratio - 1.0).abs() < 1e-10;
        self.hazard < 0.9
            && is_one(self.hazard * mean)
            && is_one(square / (mean * (2.0 * mean - 1.0)))
    }
}

#[derive(Clone, Copy)]
struct Sample {
    turn: f64,
    /// −ln of the share of the finishers that are still pending.
    decay: f64,
    hazard: f64,
}

pub struct Tail {
    samples: Vec<Sample>,
    /// Where the geometric part starts.
    start: f64,
    done: f64,
    pending: f64,
    hazard: f64,
}

impl Tail {
    pub fn geometric(start: f64, done: f64, remainder: &Remainder) -> Self {
        let (pending, hazard) = match remainder.is_spent() {
            true => (0.0, 0.5),
            false => (remainder.pending, remainder.pending / remainder.turns),
        };
        Self { samples: Vec::new(), start, done, pending, hazard }
    }

    pub fn is_sampled(&self, turn: f64) -> bool {
        !self.samples.is_empty() && turn < self.start
    }

    pub fn hazard(&self, turn: f64) -> f64 {
        if self.is_sampled(turn) { interpolate(&self.samples, turn).hazard } else { self.hazard }
    }

    pub fn at(&self, turn: f64) -> TokenState {
        let (done, pending, decay, hazard) = if self.is_sampled(turn) {
            let sample = interpolate(&self.samples, turn);
            (0.0, self.done + self.pending, sample.decay, sample.hazard)
        } else {
            (self.done, self.pending, (self.start - turn) * (-self.hazard).ln_1p(), self.hazard)
        };
        let (done, pending) = (done - pending * (-decay).exp_m1(), pending * (-decay).exp());
        let finishing = pending * hazard / (1.0 - hazard);
        TokenState { finishing, done, pending, done_before: (done - finishing).max(0.0) }
    }

    /// At least E[T²; T > turn].
    pub fn late_square(&self, turn: f64) -> f64 {
        match self.is_sampled(turn) {
            true => f64::INFINITY,
            false => self.at(turn).pending * (turn + 2.0 / self.hazard).powi(2),
        }
    }

    /// Goes on from the end of `head`, in strides that double as the time does.
    pub fn by_squaring(
        table: &Table,
        moments: &Moments,
        turn: &mut Turn,
        head: &[TokenState],
    ) -> Result<Self, &'static str> {
        if !moments.raw[2].iter().all(|square| square.is_finite()) {
            return Err(OVERFLOW);
        }
        let last = head.len() - 1;
        let mut stride = last / SAMPLES;
        let stepped = |at: usize| {
            sample(
                at as f64,
                head[at].done,
                head[at].pending,
                head[at].finishing / head[at - 1].pending,
            )
        };
        let mut samples: Vec<Sample> =
            (0..4).rev().map(|back| stepped(last - back * stride)).collect();
        let is_smooth = |at: usize| {
            let hazard = stepped(at).hazard;
            (interpolate(&samples, at as f64).hazard - hazard).abs() <= 1e-7 * hazard
        };
        if !(last - stride..last).all(is_smooth) {
            return Err(ROUGH);
        }
        let states = resting_states(table);
        if states.len() > MAX_SQUARED_STATES {
            return Err(TOO_LARGE);
        }

        // The chain is conditioned on finishing, so that each row sums to 1.
        let finish = &moments.raw[0];
        let conditioned = |mass: &[f64], done: f64| -> Vec<f64> {
            states.iter().map(|&state| mass[state] * finish[state]).chain([done]).collect()
        };
        let mut mass = conditioned(turn.mass(), head[last].done);
        let row = |&state: &usize| {
            turn.restart_from(state as u32);
            let done = turn.play();
            normalized(conditioned(turn.mass(), done))
        };
        let mut matrix: Vec<Vec<f64>> = states.iter().map(row).collect();
        let exits: Vec<f64> = matrix.iter().map(|row| row[states.len()]).collect();
        let stays: Vec<f64> = matrix.iter().map(|row| row[..states.len()].iter().sum()).collect();
        let [turns, squares]: [Vec<f64>; 2] = [1, 2]
            .map(|k| states.iter().map(|&state| moments.raw[k][state] / finish[state]).collect());
        while stride > 1 {
            (matrix, stride) = (squared(&matrix), stride / 2);
        }
        let mut now = last as f64;
        while now < 1e160 {
            let stride = now / SAMPLES as f64;
            for _ in 0..SAMPLES {
                mass = advanced(&mass, &matrix);
                now += stride;
                let (live, done) = (&mass[..states.len()], mass[states.len()]);
                let pending: f64 = live.iter().sum();
                let finishing = dot(live, &exits);
                let hazard = finishing / pending;
                let remainder = Remainder {
                    pending,
                    turns: dot(live, &turns),
                    squares: dot(live, &squares),
                    hazard,
                };
                // That is the hazard of the next turn, so the sample is of that turn too.
                samples.push(sample(now + 1.0, done + finishing, dot(live, &stays), hazard));
                if remainder.is_spent() || remainder.is_geometric() {
                    return Ok(Self { samples, ..Self::geometric(now, done, &remainder) });
                }
            }
            matrix = squared(&matrix);
        }
        Err(OVERFLOW)
    }
}

fn sample(turn: f64, done: f64, pending: f64, hazard: f64) -> Sample {
    Sample {
        turn,
        decay: (done / pending.max(1e-305)).ln_1p(),
        hazard: if pending > 0.0 { hazard } else { 0.0 },
    }
}

/// The cubic through the four nearest samples. Behind several bottlenecks the chances rise as a high
/// power of the time, so where it can, it is drawn on logarithmic axes.
fn interpolate(samples: &[Sample], turn: f64) -> Sample {
    let after = samples.partition_point(|sample| sample.turn < turn);
    let nearest = &samples[after.saturating_sub(2).min(samples.len() - 4)..][..4];
    let places: [f64; 4] = std::array::from_fn(|index| (nearest[index].turn / turn).ln());
    let weights = places.map(|place| -> f64 {
        places
            .iter()
            .filter(|other| **other != place)
            .map(|other| other / (other - place))
            .product()
    });
    let cubic = |value: fn(&Sample) -> f64| -> f64 {
        let (terms, base) = (nearest.iter().map(value).zip(weights), value(&nearest[1]));
        match nearest.iter().all(|sample| value(sample) > 0.0) {
            true => {
                base * terms.map(|(value, weight)| weight * (value / base).ln()).sum::<f64>().exp()
            }
            false => terms.map(|(value, weight)| weight * value).sum(),
        }
    };
    Sample { turn, decay: cubic(|sample| sample.decay), hazard: cubic(|sample| sample.hazard) }
}

/// The states, short of traps, on which a turn can end.
fn resting_states(table: &Table) -> Vec<usize> {
    let mut rests = vec![false; table.states()];
    for step in table
        .live()
        .flat_map(|state| table.moves(state))
        .filter(|step| !step.again && step.to != FINISHED)
    {
        rests[step.to as usize] = true;
    }
    table.live().map(|state| state as usize).filter(|state| rests[*state]).collect()
}

/// The last entry of `mass` and of each row is the finish, which keeps what it has.
fn advanced(mass: &[f64], matrix: &[Vec<f64>]) -> Vec<f64> {
    let mut next: Vec<f64> = vec![0.0; mass.len()];
    next[matrix.len()] = mass[matrix.len()];
    for (mass, row) in mass.iter().zip(matrix).filter(|(mass, _)| **mass > 0.0) {
        next.iter_mut().zip(row).for_each(|(sum, chance)| *sum += mass * chance);
    }
    next
}

/// Rounding errors in the row sums would double with each squaring, so they are divided out.
fn squared(matrix: &[Vec<f64>]) -> Vec<Vec<f64>> {
    matrix.iter().map(|row| normalized(advanced(row, matrix))).collect()
}

fn normalized(mut row: Vec<f64>) -> Vec<f64> {
    let sum: f64 = row.iter().sum();
    row.iter_mut().for_each(|chance| *chance /= sum);
    row
}
