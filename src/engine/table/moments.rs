//! The first three moments of one token's length from every state, by solving the equations of an
//! absorbing chain (Kemeny and Snell, *Finite Markov Chains*, 1960, chapter 3).

use super::dense::add_scaled;
use super::hub_lu::HubLu;
use super::sparse_lu::{SparseLu, state_rewards};
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::engine::roll::Kernel;
use crate::model::table::{Move, Table};

/// `raw[k][state]` is `E[Tᵏ; T < ∞]`, so `raw[0]` is the probability of finishing.
#[derive(Clone)]
pub struct Moments {
    pub raw: [Vec<f64>; 4],
    /// The probability of never finishing from the start. It is solved for separately, so that a
    /// tiny value stays accurate.
    pub p_trapped: f64,
}

enum Factorization<'a> {
    Dense(HubLu<'a>),
    Sparse(SparseLu),
}

impl Factorization<'_> {
    fn solve(&self, rewards: &[f64]) -> Vec<f64> {
        match self {
            Self::Dense(hubs) => hubs.solve(rewards),
            Self::Sparse(system) => system.solve(rewards),
        }
    }

    /// Solves for the k-th moment from the lower ones. A turn with T turns after it contributes
    /// (T + 1)ᵏ − Tᵏ = Σⱼ C(k, j) Tʲ over j < k, and `binomials` holds the C(k, j).
    fn next_moment(&self, table: &Table, lower: &[&[f64]], binomials: &[f64]) -> Vec<f64> {
        let mut sums: Vec<f64> = vec![0.0; table.states()];
        if table.has_extra_rolls() {
            for (moment, binomial) in lower.iter().zip(binomials) {
                add_scaled(&mut sums, *binomial, moment);
            }
            let after = |step: Move| *sums.get(step.to() as usize).unwrap_or(&1.0);
            return self.solve(&state_rewards(table, |step| {
                if step.is_again() { 0.0 } else { after(step) }
            }));
        }
        // Every roll begins a turn, which contributes Tᵏ − (T − 1)ᵏ with T including that turn, so
        // no move need be read. The signs alternate, but T ≥ 1 keeps the sum above a seventh of the
        // terms' total magnitude.
        let mut weight = f64::from(table.total_weight());
        for (moment, binomial) in lower.iter().zip(binomials).rev() {
            add_scaled(&mut sums, weight * binomial, moment);
            weight = -weight;
        }
        self.solve(&sums)
    }
}

impl Moments {
    pub fn new(table: &Table, cancel: &CancelToken) -> Result<Self> {
        let system = match HubLu::try_new(table, Kernel::current(), cancel)? {
            Some(hubs) => Factorization::Dense(hubs),
            None => Factorization::Sparse(SparseLu::for_game(table, cancel)?),
        };
        Ok(Self::solve(table, &system))
    }

    fn solve(table: &Table, system: &Factorization<'_>) -> Self {
        let (mut finish, mut p_trapped) = (vec![1.0; table.states()], 0.0);
        if table.has_traps() {
            finish = system.solve(&state_rewards(table, |step| f64::from(step == Move::FINISH)));
            let trapped =
                system.solve(&state_rewards(table, |step| f64::from(table.is_trapped(step.to()))));
            let start = table.start();
            p_trapped = if table.is_trapped(start) { 1.0 } else { trapped[start as usize] };
        }
        let first = system.next_moment(table, &[&finish], &[1.0]);
        let second = system.next_moment(table, &[&finish, &first], &[1.0, 2.0]);
        let third = system.next_moment(table, &[&finish, &first, &second], &[1.0, 3.0, 3.0]);
        Self { raw: [finish, first, second, third], p_trapped }
    }

    /// The four entries of `raw` for one state.
    pub fn at(&self, state: u32) -> [f64; 4] {
        self.raw.each_ref().map(|moment| moment[state as usize])
    }

    /// Conditions on finishing. Returns `None` if no token finishes, or if the moments overflow.
    pub fn mean_and_sd_if_finished(&self, state: u32) -> Option<(f64, f64)> {
        let [finish, first, second, _] = self.at(state);
        let mean = first / finish;
        let sd = (second / finish - mean * mean).max(0.0).sqrt();
        (mean.is_finite() && second.is_finite()).then_some((mean, sd))
    }

    /// A token's mean length, or infinity if there is none. It is used to size blocks of games.
    pub fn mean_token_turns(&self, state: u32) -> f64 {
        self.mean_and_sd_if_finished(state).map_or(f64::INFINITY, |(mean, _)| mean)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::{RandomStream, seeded_stream, uniform_below};
    use crate::model::table::Face;

    /// A table with random moves, in which any face may roll again.
    fn random_table(random: &mut RandomStream, states: u32, weights: &[u32]) -> Table {
        let faces = weights.iter().map(|&weight| Face { weight, step: 1 }).collect();
        let draw = |_, _| match uniform_below(random, u64::from(states) + 1) as u32 {
            to if to == states => Move::FINISH,
            to if uniform_below(random, 3) == 0 => Move::rolling_again(to),
            to => Move::ending_at(to),
        };
        Table::new(states, faces, 0, draw).unwrap()
    }

    fn dense(table: &Table, kernel: Kernel) -> Moments {
        let hubs = HubLu::try_new(table, kernel, &CancelToken::default()).unwrap().unwrap();
        Moments::solve(table, &Factorization::Dense(hubs))
    }

    fn assert_eliminations_agree(table: &Table) {
        let sparse = Moments::solve(table, &Factorization::Sparse(SparseLu::for_test_game(table)));
        for (a, b) in dense(table, Kernel::Portable).raw.concat().iter().zip(sparse.raw.concat()) {
            assert!((a - b).abs() <= 1e-13 * b, "{a} and {b}");
        }
    }

    #[test]
    fn both_eliminations_agree_on_random_tables() {
        let mut random = seeded_stream("test", &[3]);
        let mut with_traps = 0;
        for states in (1..60).cycle().take(600).chain([150, 333]) {
            let weights: &[u32] = if states < 60 { &[1, 3] } else { &[1; 6] };
            let table = random_table(&mut random, states, weights);
            assert_eliminations_agree(&table);
            with_traps += u32::from(table.has_traps());
        }
        assert!((50..550).contains(&with_traps), "{with_traps}");
    }

    /// Each square has a state for each six of a streak, and the last six forfeits the turn.
    fn forfeiting_table(random: &mut RandomStream, squares: u32, sixes: u32) -> Table {
        let mut ends: Vec<u32> = (0..squares + 6).collect();
        for _ in 0..squares / 3 {
            ends[uniform_below(random, squares.into()) as usize] =
                uniform_below(random, squares.into()) as u32;
        }
        let faces = (1..=6).map(|step| Face { weight: step as u32, step }).collect();
        let next = |state: u32, face: usize| {
            let (origin, streak) = (state % squares, state / squares);
            let onward = |square: u32, roll: u32| ends[(square.min(squares - 1) + roll) as usize];
            let square = (0..streak).fold(origin, |square, _| onward(square, 6));
            match onward(square, face as u32 + 1) {
                _ if face == 5 && streak + 1 == sixes => Move::ending_at(origin),
                to if to >= squares => Move::FINISH,
                _ if face == 5 => Move::rolling_again(state + squares),
                to => Move::ending_at(to),
            }
        };
        Table::new(squares * sixes, faces, 0, next).unwrap()
    }

    #[test]
    fn both_eliminations_agree_on_streaks() {
        let mut random = seeded_stream("test", &[9]);
        for (squares, sixes) in (3..64).cycle().zip((2..9).cycle()).take(300).chain([(30, 40)]) {
            let table = forfeiting_table(&mut random, squares, sixes);
            assert_eliminations_agree(&table);
        }
    }

    #[test]
    fn every_kernel_gives_the_same_bits() {
        let table = random_table(&mut seeded_stream("test", &[5]), 200, &[1; 6]);
        for kernel in Kernel::available() {
            assert_eq!(dense(&table, kernel).raw, dense(&table, Kernel::Portable).raw);
        }
    }

    /// Each roll finishes with probability 1/9 and rolls again with probability 6/9, so every turn
    /// finishes with probability (1/9) / (1 − 6/9) = 1/3.
    #[test]
    fn several_faces_may_roll_again() {
        let faces = [4, 2, 2, 1].map(|weight| Face { weight, step: 0 }).into();
        let table = Table::new(2, faces, 0, |state, face| match face {
            0 => Move::rolling_again(state),
            1 => Move::rolling_again(1 - state),
            2 => Move::ending_at(0),
            _ => Move::FINISH,
        });
        let (mean, sd) = Moments::new(&table.unwrap(), &CancelToken::default())
            .unwrap()
            .mean_and_sd_if_finished(0)
            .unwrap();
        assert!((mean - 3.0).abs() < 1e-14 && (sd * sd - 6.0).abs() < 1e-13, "{mean} {sd}");
    }

    #[test]
    fn both_eliminations_can_be_cancelled() {
        let (table, cancel) =
            (random_table(&mut seeded_stream("test", &[6]), 50, &[1; 6]), CancelToken::default());
        cancel.cancel_on_failure();
        assert!(Moments::new(&table, &cancel).is_err());
        assert!(SparseLu::for_game(&table, &cancel).is_err());
    }
}
