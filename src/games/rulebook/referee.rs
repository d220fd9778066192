//! Plays a game file's games, straight from its rules.

use super::language::machine::{Machine, Snapshot, WayOut};
use super::listing::is_trap;
use super::settled::{Settled, endless_again};
use crate::base::error::{Error, Result};
use crate::base::stop::Stop;
use crate::base::stream::Stream;
use crate::base::words::significant;
use crate::model::script::{GameEnding, Referee, ToldTurn};
use crate::model::simulation::{Simulation, Until};

/// Of one turn, with all its uses of `again`.
const MOST_STEPS_IN_TURN: u64 = 100_000_000;

type Listener<'a> = &'a mut dyn FnMut(ToldTurn) -> Result<()>;

pub struct RuleReferee<'a> {
    settled: &'a Settled,
    machine: Machine<'a>,
    start: Snapshot,
    is_independent: bool,
    /// A bit for each seat that has finished.
    finished: u64,
    /// A narrated game was given up, since it could never end.
    is_trapped: bool,
    until: Until,
    max_rounds: u64,
    steps: u64,
    totals: Vec<f64>,
}

impl<'a> RuleReferee<'a> {
    pub fn new(settled: &'a Settled, is_independent: bool, simulation: &Simulation) -> Self {
        let machine = Machine::new(&settled.program, simulation.seating.players);
        Self {
            settled,
            start: machine.snapshot(),
            machine,
            is_independent,
            finished: 0,
            is_trapped: false,
            until: simulation.seating.until,
            max_rounds: simulation.max_rounds,
            steps: 0,
            totals: vec![0.0; settled.program.counters],
        }
    }

    /// `turn` plays the mover's turn of a round.
    #[inline(always)]
    fn game(
        &mut self,
        max_steps: u64,
        stop: &Stop,
        mut turn: impl FnMut(&mut Self, u64) -> Result<WayOut>,
    ) -> Result<GameEnding> {
        self.machine.restore(&self.start);
        (self.steps, self.finished) = (0, 0);
        self.totals.fill(0.0);
        let players = self.machine.seat_count();
        let mut winner: Option<u8> = None;
        for round in 1..=self.max_rounds {
            stop.check()?;
            for seat in 0..players {
                if self.finished >> seat & 1 == 1 {
                    continue;
                }
                self.machine.hand_to(seat);
                match turn(self, round)? {
                    WayOut::Win(first) => {
                        winner = winner.or(Some(first));
                        self.finished |= 1 << seat;
                        if self.until == Until::First
                            || self.finished.count_ones() as usize == players
                        {
                            return Ok(GameEnding { rounds: Some(round), winner, name: None });
                        }
                    }
                    WayOut::End(name) => {
                        return Ok(GameEnding { rounds: Some(round), winner, name });
                    }
                    _ => {}
                }
            }
            if self.steps > max_steps || self.is_trapped {
                break;
            }
        }
        Ok(GameEnding { winner, ..GameEnding::default() })
    }

    /// An error here lacks its state and draws, unless the machine keeps a log.
    #[inline(always)]
    fn turn(&mut self, random: &mut Stream, state: &str) -> Result<WayOut> {
        let first_step = self.steps;
        loop {
            if let Err(mishap) = self.machine.clear_garbage() {
                return Err(self.settled.blame(mishap, &self.machine, state));
            }
            let way_out = match self.machine.run(random) {
                Ok(way_out) => way_out,
                Err(mishap) => return Err(self.settled.blame(mishap, &self.machine, state)),
            };
            self.steps += self.machine.heap.steps;
            for (total, gain) in self.totals.iter_mut().zip(&self.machine.gains) {
                *total += gain;
            }
            if way_out != WayOut::Again {
                return Ok(way_out);
            }
            if self.steps - first_step > MOST_STEPS_IN_TURN {
                return Err(self.settled.blame(endless_again(), &self.machine, state));
            }
        }
    }

    /// Between two turns.
    fn can_never_end(&mut self, stop: &Stop) -> bool {
        let (seats, mover) = (self.machine.seat_count(), self.machine.mover);
        if self.is_independent {
            let mut playing = (0..seats).filter(|seat| self.finished >> seat & 1 == 0);
            return playing
                .all(|seat| is_trap(self.settled, 1, self.machine.save_seat(seat), stop));
        }
        let mut state: Vec<u8> = Vec::new();
        self.machine.hand_to((mover + 1) % seats);
        self.machine.save(&mut state);
        is_trap(self.settled, seats, state, stop)
    }

    /// Plays a game that failed once more, and keeps a log of its last turn.
    #[cold]
    fn explain(&mut self, error: Error, mut random: Stream, stop: &Stop) -> Error {
        let mut state: Vec<u8> = Vec::new();
        let mut last_random = random.clone();
        let replay = self.game(u64::MAX, stop, |referee, _| {
            referee.machine.save(&mut state);
            last_random = random.clone();
            referee.turn(&mut random, "")
        });
        if stop.check().is_err() || replay.is_ok() {
            return error;
        }
        self.machine.load(&state);
        self.told_turn(&mut last_random, 0, &mut |_| Ok(())).err().unwrap_or(error)
    }

    fn told_turn(&mut self, random: &mut Stream, round: u64, tell: Listener<'_>) -> Result<WayOut> {
        let shown = |machine: &Machine<'_>| -> Vec<String> {
            machine.variables().map(|item| machine.heap.brief(item)).collect()
        };
        let (state, before, totals) =
            (self.settled.describe(&self.machine), shown(&self.machine), self.totals.clone());
        self.machine.log = Some(Vec::new());
        let way_out = self.turn(random, &state);
        let draws = self.machine.log.take().unwrap_or_default();
        let way_out = way_out?;

        let (book, seat) = (&self.settled.book, self.machine.mover);
        let names = self.settled.variable_names(self.machine.seat_count(), Some(seat));
        let mut changes: Vec<String> = Vec::new();
        for ((name, before), after) in names.iter().zip(before).zip(shown(&self.machine)) {
            if before != after {
                changes.push(format!("{name} {before} → {after}"));
            }
        }
        for ((name, before), after) in book.counters.iter().zip(totals).zip(&self.totals) {
            if before != *after {
                changes.push(format!(
                    "{name} {} → {}",
                    significant(before, 6),
                    significant(*after, 6)
                ));
            }
        }
        let last = match way_out {
            WayOut::Win(winner) if usize::from(winner) == seat => "wins".to_owned(),
            WayOut::Win(winner) => format!("player {} wins", winner + 1),
            WayOut::End(Some(name)) => format!("the game ends: {}", book.ends[usize::from(name)]),
            WayOut::End(None) => "the game ends".to_owned(),
            _ if changes.is_empty() => "nothing changes".to_owned(),
            _ => String::new(),
        };
        let mut doings: Vec<String> = vec![draws.join(", "), changes.join(", "), last];
        doings.retain(|doing| !doing.is_empty());
        tell(ToldTurn { round, seat, doings })?;
        Ok(way_out)
    }
}

impl Referee for RuleReferee<'_> {
    fn play(&mut self, random: &mut Stream, max_steps: u64, stop: &Stop) -> Result<GameEnding> {
        let first_random = random.clone();
        let ending = self.game(max_steps, stop, |referee, _| referee.turn(random, ""));
        ending.map_err(|error| self.explain(error, first_random, stop))
    }

    fn narrate(
        &mut self,
        random: &mut Stream,
        stop: &Stop,
        tell: Listener<'_>,
    ) -> Result<GameEnding> {
        self.game(u64::MAX, stop, |referee, round| {
            let way_out = referee.told_turn(random, round, tell)?;
            // Looking for a trap takes a search, so it is done ever more rarely.
            if round >= 8 && round.is_power_of_two() && way_out == WayOut::Stop {
                referee.is_trapped = referee.can_never_end(stop);
            }
            Ok(way_out)
        })
    }

    fn trap(&self) -> Option<String> {
        self.is_trapped.then(|| {
            format!("nothing leads on to an end from {}", self.settled.describe(&self.machine))
        })
    }

    fn steps(&self) -> u64 {
        self.steps
    }

    fn totals(&self) -> &[f64] {
        &self.totals
    }
}
