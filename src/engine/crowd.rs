//! The `crowd` engine for tables: a global random walk (Vamoş, Suciu and Vereecken, *Journal of
//! Computational Physics* 186(2), 2003). It stores only the number of games in each state, and
//! splits each count among the faces by binomial draws. The histogram has the same distribution as
//! if every die were thrown. Seats are simulated separately, and then matched into games by
//! hypergeometric draws.

use std::collections::VecDeque;

use rayon::prelude::*;

use super::RunOptions;
use super::sampling::{binomial, hypergeometric};
use super::tally::Tally;
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::base::random::{RandomStream, seeded_stream};
use crate::model::simulation::{Simulation, Until};
use crate::model::table::{FINISHED, Table};

/// The length assigned to an unfinished token.
const NEVER: u64 = u64::MAX;

pub fn simulate(table: &Table, simulation: &Simulation, options: RunOptions<'_>) -> Result<Tally> {
    let [high, low] = simulation.key.0;
    let run_seat = |seat: usize| {
        simulate_seat(
            table,
            simulation,
            seeded_stream("crowd", &[high, low, seat as u64]),
            options.cancel,
        )
    };
    let seats = 0..simulation.seating.players;
    let seats: Vec<Tally> = if options.parallel {
        seats.into_par_iter().map(run_seat).collect::<Result<_>>()?
    } else {
        seats.map(run_seat).collect::<Result<_>>()?
    };
    let tally = combine_seats(&seats, simulation, seeded_stream("pairing", &[high, low]));
    (options.on_games)(simulation.games);
    Ok(tally)
}

fn simulate_seat(
    table: &Table,
    simulation: &Simulation,
    mut rng: RandomStream,
    cancel: &CancelToken,
) -> Result<Tally> {
    let total_weight = u64::from(table.total_weight());
    let mut tally = Tally::new(1);
    let is_branching = table
        .reachable()
        .iter()
        .any(|state| table.moves(*state).iter().filter(|step| step.is_again()).count() > 1);
    let (mut waiting, mut moved) =
        (Population::new(table, is_branching), Population::new(table, is_branching));
    waiting.add(table.start(), simulation.games);
    for round in 1..=simulation.max_rounds {
        let mut finished: u64 = 0;
        while let Some((state, mut games)) = waiting.pop() {
            cancel.check()?;
            // A multinomial draw, by conditional binomials: Binomial(games left, wᵢ / weight left).
            let mut weight_left = total_weight;
            for (step, face) in table.moves(state).iter().zip(table.faces()) {
                let count = binomial(&mut rng, games, face.weight.into(), weight_left);
                games -= count;
                weight_left -= u64::from(face.weight);
                match step.to() {
                    FINISHED => finished += count,
                    to if step.is_again() => waiting.add(to, count),
                    to => moved.add(to, count),
                }
            }
        }
        tally.record(round, finished);
        if moved.occupied.is_empty() {
            break;
        }
        std::mem::swap(&mut waiting, &mut moved);
    }
    tally.unfinished = simulation.games - tally.games();
    Ok(tally)
}

/// The number of games in each state, excluding traps.
struct Population<'a> {
    table: &'a Table,
    counts: Vec<u64>,
    occupied: VecDeque<u32>,
    /// Whether some state has several faces that roll again. If so, states are taken first in,
    /// first out, so that a turn's branches merge instead of each being followed to its end.
    is_branching: bool,
}

impl<'a> Population<'a> {
    fn new(table: &'a Table, is_branching: bool) -> Self {
        Self { table, counts: vec![0; table.states()], occupied: VecDeque::new(), is_branching }
    }

    fn add(&mut self, state: u32, games: u64) {
        if games == 0 || self.table.is_trapped(state) {
            return;
        }
        if self.counts[state as usize] == 0 {
            self.occupied.push_back(state);
        }
        self.counts[state as usize] += games;
    }

    fn pop(&mut self) -> Option<(u32, u64)> {
        let state = if self.is_branching {
            self.occupied.pop_front()?
        } else {
            self.occupied.pop_back()?
        };
        Some((state, std::mem::take(&mut self.counts[state as usize])))
    }
}

/// The tokens of one seat that have the same length.
struct Group {
    rounds: u64,
    seat: usize,
    tokens: u64,
}

/// Combines independent seats into games by matching their tokens at random. Scanning in order of
/// play finds each game's first finisher, and scanning in reverse finds its last.
pub(super) fn combine_seats(
    seats: &[Tally],
    simulation: &Simulation,
    mut rng: RandomStream,
) -> Tally {
    let mut groups: Vec<Group> = Vec::new();
    for (seat, seat_tally) in seats.iter().enumerate() {
        for &(rounds, tokens) in &seat_tally.lengths {
            groups.push(Group { rounds, seat, tokens });
        }
        groups.push(Group { rounds: NEVER, seat, tokens: seat_tally.unfinished });
    }
    groups.sort_by_key(|group| group.rounds);
    let mut tally = Tally::new(seats.len());
    let mut ending = claim_games(groups.iter(), simulation, &mut rng);
    for (group, games) in groups.iter().zip(&ending).filter(|(group, _)| group.rounds != NEVER) {
        tally.wins[group.seat] += games;
    }
    if simulation.seating.until == Until::All {
        ending = claim_games(groups.iter().rev(), simulation, &mut rng);
        ending.reverse();
    }
    let mut ending = ending.into_iter();
    for round in groups.chunk_by(|a, b| a.rounds == b.rounds) {
        let games: u64 = ending.by_ref().take(round.len()).sum();
        match round[0].rounds {
            NEVER => tally.unfinished = games,
            rounds => tally.record(rounds, games),
        }
    }
    tally
}

/// For each group, draws the number of games in which its token comes first. The draw is
/// hypergeometric, because a seat's tokens in the unclaimed games are a uniform sample of its
/// remaining tokens.
fn claim_games<'a>(
    groups: impl Iterator<Item = &'a Group>,
    simulation: &Simulation,
    rng: &mut RandomStream,
) -> Vec<u64> {
    let mut remaining: Vec<u64> = vec![simulation.games; simulation.seating.players];
    let mut unclaimed = simulation.games;
    let mut claimed: Vec<u64> = Vec::new();
    for group in groups {
        remaining[group.seat] -= group.tokens;
        let games = hypergeometric(rng, group.tokens, remaining[group.seat], unclaimed);
        unclaimed -= games;
        claimed.push(games);
    }
    claimed
}
