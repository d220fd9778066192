//! Simulates a game file by running its bytecode directly, without a transition table. It also
//! narrates single games for `play`.

use super::language::heap::Heap;
use super::language::machine::{Machine, Snapshot, TurnExit};
use super::language::value::ScriptValue;
use super::resolved::{ResolvedGame, endless_again_error};
use super::tabulate::is_trap;
use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Result};
use crate::base::random::RandomStream;
use crate::base::text::format_significant;
use crate::model::script::{GameRunner, TurnReport};
use crate::model::simulation::{Outcome, Simulation, Until};

/// The limit for one turn, summed over all the passes that `again` starts.
const MAX_STEPS_IN_TURN: u64 = 100_000_000;

type TurnListener<'a> = &'a mut dyn FnMut(TurnReport) -> Result<()>;

/// A variable's value, as `play` shows it.
struct ShownValue {
    full: String,
    short: String,
    /// The length, if the value is a list.
    entries: Option<usize>,
}

impl ShownValue {
    fn new(item: ScriptValue, heap: &Heap) -> Self {
        let entries = if let ScriptValue::List(list) = item { Some(list.length()) } else { None };
        Self { full: heap.format_value(item), short: heap.format_short(item), entries }
    }

    /// A change to a long list may lie beyond the part that is shown, so only its length is given.
    fn describe_change(&self, after: &Self) -> Option<String> {
        let is_cut = |value: &Self| value.short != value.full;
        (self.full != after.full).then(|| match self.entries.zip(after.entries) {
            Some((old, new)) if is_cut(self) && is_cut(after) && old != new => {
                format!("{old} → {new} entries")
            }
            _ if self.short == after.short => "changes".to_owned(),
            _ => format!("{} → {}", self.short, after.short),
        })
    }
}

pub struct ScriptInterpreter<'a> {
    resolved: &'a ResolvedGame,
    machine: Machine<'a>,
    start: Snapshot,
    is_independent: bool,
    /// A bit for each seat that has finished.
    finished: u64,
    /// Whether a narrated game was abandoned because it can never end.
    is_trapped: bool,
    until: Until,
    max_rounds: u64,
    steps: u64,
    totals: Vec<f64>,
}

impl<'a> ScriptInterpreter<'a> {
    pub fn new(resolved: &'a ResolvedGame, is_independent: bool, simulation: &Simulation) -> Self {
        let machine = Machine::new(&resolved.program, simulation.seating.players);
        Self {
            resolved,
            start: machine.snapshot(),
            machine,
            is_independent,
            finished: 0,
            is_trapped: false,
            until: simulation.seating.until,
            max_rounds: simulation.max_rounds,
            steps: 0,
            totals: vec![0.0; resolved.program.counters],
        }
    }

    /// Plays one game. `turn` receives the round number, and plays the current player's turn.
    /// The setup is round 0.
    #[inline(always)]
    fn run_game(
        &mut self,
        max_steps: u64,
        cancel: &CancelToken,
        mut turn: impl FnMut(&mut Self, u64) -> Result<TurnExit>,
    ) -> Result<Outcome> {
        self.machine.restore(&self.start);
        (self.steps, self.finished) = (0, 0);
        self.totals.fill(0.0);
        let players = self.machine.seat_count();
        let mut winner: Option<u8> = None;
        if self.resolved.program.setup.is_some() {
            turn(self, 0)?;
        }
        for round in 1..=self.max_rounds {
            cancel.check()?;
            for seat in 0..players {
                if self.finished >> seat & 1 == 1 {
                    continue;
                }
                self.machine.set_mover(seat);
                match turn(self, round)? {
                    TurnExit::Win(first) => {
                        winner = winner.or(Some(first));
                        self.finished |= 1 << seat;
                        if self.until == Until::First
                            || self.finished.count_ones() as usize == players
                        {
                            return Ok(self.outcome(round, winner, None));
                        }
                    }
                    TurnExit::End(name) => {
                        return Ok(self.outcome(round, winner, name));
                    }
                    _ => {}
                }
            }
            if self.steps > max_steps || self.is_trapped {
                break;
            }
        }
        Ok(Outcome { winner, ..Outcome::default() })
    }

    fn outcome(&self, rounds: u64, winner: Option<u8>, name: Option<u8>) -> Outcome {
        Outcome { rounds: Some(rounds), winner, name, score: self.machine.score }
    }

    /// Runs passes until the turn ends. An error describes its context only through `state` and the
    /// machine's log, which simulation leaves empty for speed.
    #[inline(always)]
    fn run_turn(&mut self, rng: &mut RandomStream, state: &str) -> Result<TurnExit> {
        let first_step = self.steps;
        loop {
            if let Err(err) = self.machine.collect_garbage() {
                return Err(self.resolved.contextualize(err, &self.machine, state));
            }
            let turn_exit = match self.machine.run(rng) {
                Ok(turn_exit) => turn_exit,
                Err(err) => return Err(self.resolved.contextualize(err, &self.machine, state)),
            };
            self.steps += self.machine.heap.steps;
            for (total, increment) in self.totals.iter_mut().zip(&self.machine.counter_deltas) {
                *total += increment;
            }
            if turn_exit != TurnExit::Again {
                return Ok(turn_exit);
            }
            if self.steps - first_step > MAX_STEPS_IN_TURN {
                return Err(self.resolved.contextualize(
                    endless_again_error(),
                    &self.machine,
                    state,
                ));
            }
        }
    }

    /// Whether a bounded search proves that the game cannot end. Must be called between turns.
    fn can_never_end(&mut self, cancel: &CancelToken) -> bool {
        let (seats, current_seat) = (self.machine.seat_count(), self.machine.current_seat);
        if self.is_independent {
            let mut playing = (0..seats).filter(|seat| self.finished >> seat & 1 == 0);
            return playing
                .all(|seat| is_trap(self.resolved, 1, self.machine.save_seat(seat), cancel));
        }
        let mut state: Vec<u8> = Vec::new();
        self.machine.set_mover((current_seat + 1) % seats);
        self.machine.save(&mut state);
        is_trap(self.resolved, seats, state, cancel)
    }

    /// Replays a failed game from the same random state, and logs its last turn, so that the error
    /// can show the state and the draws.
    #[cold]
    fn replay_error(&mut self, error: Error, mut rng: RandomStream, cancel: &CancelToken) -> Error {
        let mut state: Vec<u8> = Vec::new();
        let mut last_rng = rng.clone();
        let replay = self.run_game(u64::MAX, cancel, |interpreter, _| {
            interpreter.machine.save(&mut state);
            last_rng = rng.clone();
            interpreter.run_turn(&mut rng, "")
        });
        if cancel.check().is_err() || replay.is_ok() {
            return error;
        }
        self.machine.load(&state);
        self.narrate_turn(&mut last_rng, 0, &mut |_| Ok(())).err().unwrap_or(error)
    }

    fn narrate_turn(
        &mut self,
        rng: &mut RandomStream,
        round: u64,
        on_turn: TurnListener<'_>,
    ) -> Result<TurnExit> {
        let format_variables = |machine: &Machine<'_>| -> Vec<ShownValue> {
            machine.variables().map(|item| ShownValue::new(item, &machine.heap)).collect()
        };
        let (state, before, totals) = (
            self.resolved.describe(&self.machine),
            format_variables(&self.machine),
            self.totals.clone(),
        );
        self.machine.log = Some(Vec::new());
        let turn_exit = self.run_turn(rng, &state);
        let draws = self.machine.log.take().unwrap_or_default();
        let turn_exit = turn_exit?;

        let (definition, seat) = (&self.resolved.definition, self.machine.current_seat);
        let mover = (turn_exit != TurnExit::Ready).then_some(seat);
        let names = self.resolved.variable_names(self.machine.seat_count(), mover);
        let mut changes: Vec<String> = Vec::new();
        for ((name, before), after) in names.iter().zip(before).zip(format_variables(&self.machine))
        {
            changes.extend(before.describe_change(&after).map(|change| format!("{name} {change}")));
        }
        for ((name, before), after) in definition.counters.iter().zip(totals).zip(&self.totals) {
            if before != *after {
                changes.push(format!(
                    "{name} {} → {}",
                    format_significant(before, 6),
                    format_significant(*after, 6)
                ));
            }
        }
        let last = match turn_exit {
            TurnExit::Win(winner) if usize::from(winner) == seat => "wins".to_owned(),
            TurnExit::Win(winner) => format!("player {} wins", winner + 1),
            TurnExit::End(Some(name)) => {
                format!("the game ends: {}", definition.end_names[usize::from(name)])
            }
            TurnExit::End(None) => "the game ends".to_owned(),
            _ if changes.is_empty() => "nothing changes".to_owned(),
            _ => String::new(),
        };
        let mut events: Vec<String> = vec![draws.join(", "), changes.join(", "), last];
        events.retain(|event| !event.is_empty());
        on_turn(TurnReport { round, seat, events })?;
        Ok(turn_exit)
    }
}

impl GameRunner for ScriptInterpreter<'_> {
    fn play(
        &mut self,
        rng: &mut RandomStream,
        max_steps: u64,
        cancel: &CancelToken,
    ) -> Result<Outcome> {
        let initial_rng = rng.clone();
        let ending =
            self.run_game(max_steps, cancel, |interpreter, _| interpreter.run_turn(rng, ""));
        ending.map_err(|error| self.replay_error(error, initial_rng, cancel))
    }

    fn narrate(
        &mut self,
        rng: &mut RandomStream,
        cancel: &CancelToken,
        on_turn: TurnListener<'_>,
    ) -> Result<Outcome> {
        self.run_game(u64::MAX, cancel, |interpreter, round| {
            let turn_exit = interpreter.narrate_turn(rng, round, on_turn)?;
            // Detecting a trap needs a search, so it is done at exponentially growing intervals.
            if round >= 8 && round.is_power_of_two() && turn_exit == TurnExit::Stop {
                interpreter.is_trapped = interpreter.can_never_end(cancel);
            }
            Ok(turn_exit)
        })
    }

    fn trap_note(&self) -> Option<String> {
        self.is_trapped.then(|| {
            format!("the game can never end from {}", self.resolved.describe(&self.machine))
        })
    }

    fn steps(&self) -> u64 {
        self.steps
    }

    fn totals(&self) -> &[f64] {
        &self.totals
    }
}
