//! Enumerates the outcomes of one pass through the rules, with their probabilities.
//!
//! The pass runs one draw at a time, and execution paths with equal live values are merged before
//! the next draw. Summing ten dice therefore takes about 1,400 runs instead of 6¹⁰ ≈ 60 million.

use super::language::draw::OutcomeEnumerator;
use super::language::liveness::live_at_draws;
use super::language::machine::{Continuation, Machine, TurnExit};
use super::language::program::Register;
use super::resolved::ResolvedGame;
use crate::base::text::format_integer;
use crate::model::chain::{ChainShape, Exit};
use crate::model::explore::{
    Branch, BranchVisitor, ExploreError, Process, StateSet, Successor, limit_precision,
};
use crate::model::scalar::Scalar;

/// The limits on the runs in one pass, and on the steps between two completed outcomes.
const MAX_RUNS: u64 = 1_000_000;
const MAX_STEPS: u64 = 200_000_000;

/// The approximate cost of saving a paused pass, in steps.
const STEPS_PER_PAUSE: u64 = 30;

/// The merged execution paths that reach one draw with the same live values.
struct PathPrefix {
    probability: Scalar,
    /// The step count and the choices of the first such path. The choices let an error be replayed.
    steps: u64,
    choices: Vec<u64>,
}

/// The work in progress while one state's outcomes are enumerated.
#[derive(Default)]
struct Expansion {
    /// The interned continuations that are paused at a draw. Their ids index `prefixes`.
    paused: StateSet,
    prefixes: Vec<PathPrefix>,
    runs: u64,
    /// The steps that have not yet been reported to the exploration.
    steps: u64,
}

/// Presents a compiled game as a [`Process`], for state-space exploration.
pub struct StateExpander<'a> {
    pub resolved: &'a ResolvedGame,
    pub machine: Machine<'a>,
    pub start: Vec<u8>,
    live: Vec<Vec<Register>>,
    next_state: Vec<u8>,
}

impl<'a> StateExpander<'a> {
    pub fn new(resolved: &'a ResolvedGame, seats: usize) -> Self {
        let machine = Machine::new(&resolved.program, seats);
        let mut start: Vec<u8> = Vec::new();
        machine.save(&mut start);
        Self {
            resolved,
            machine,
            start,
            live: live_at_draws(&resolved.program),
            next_state: Vec::new(),
        }
    }

    pub fn describe(&mut self, state: &[u8]) -> String {
        self.machine.load(state);
        self.resolved.describe(&self.machine)
    }

    /// Replays a failed outcome with logging on, so that the error can list the draws that led to
    /// it.
    #[cold]
    fn replay_error(&mut self, state: &[u8], choices: &[u64]) -> ExploreError {
        let description = self.describe(state);
        self.machine.log = Some(Vec::new());
        let replay = self.machine.run(&mut OutcomeEnumerator::replaying(choices));
        let err = replay.expect_err("the same draws fail in the same way");
        if err.is_limit_exceeded {
            return ExploreError::TooLarge(err.inner.message().to_owned());
        }
        ExploreError::Failed(self.resolved.contextualize(err, &self.machine, &description))
    }

    /// Runs every outcome of the next draw, starting from the state that the machine has loaded.
    fn expand_draw(
        &mut self,
        state: &[u8],
        (pause, prefix): (Continuation, PathPrefix),
        expansion: &mut Expansion,
        visit: &mut BranchVisitor<'_>,
    ) -> Result<(), ExploreError> {
        let snapshot = self.machine.snapshot();
        let mut outcomes = OutcomeEnumerator::single_draw(prefix.probability);
        loop {
            let choices =
                |outcomes: &OutcomeEnumerator| [&prefix.choices[..], &outcomes.choices()].concat();
            let Ok(turn_exit) = self.machine.resume(&pause, prefix.steps, &mut outcomes) else {
                return Err(self.replay_error(state, &choices(&outcomes)));
            };
            let steps = self.machine.heap.steps;
            let instructions = self.machine.last_pc.abs_diff(pause.pc) as u64;
            expansion.steps += steps - prefix.steps + instructions + outcomes.steps;
            if turn_exit == TurnExit::Pause {
                self.record_pause(expansion, outcomes.probability(), steps, || choices(&outcomes))?;
            } else {
                self.emit_branch(
                    turn_exit,
                    outcomes.probability(),
                    std::mem::take(&mut expansion.steps),
                    visit,
                )?;
            }
            expansion.runs += 1;
            if expansion.runs > MAX_RUNS || expansion.steps > MAX_STEPS {
                let limit = format_integer(MAX_RUNS);
                let reason = format!(
                    "one turn has over {limit} outcomes, or they take too long to enumerate"
                );
                return Err(ExploreError::TooLarge(reason));
            }
            if !outcomes.advance() {
                return Ok(());
            }
            self.machine.restore(&snapshot);
        }
    }

    /// Records a pass that has paused at another draw, merging it with any equal continuation.
    fn record_pause(
        &mut self,
        expansion: &mut Expansion,
        probability: &Scalar,
        steps: u64,
        choices: impl FnOnce() -> Vec<u64>,
    ) -> Result<(), ExploreError> {
        let live = &self.live[self.machine.last_pc];
        self.check_size(live)?;
        self.machine.save_continuation(live, &mut self.next_state);
        expansion.steps += STEPS_PER_PAUSE + self.next_state.len() as u64;
        match expansion.prefixes.get_mut(expansion.paused.intern(&self.next_state) as usize) {
            Some(existing) => {
                existing.probability = limit_precision(existing.probability.plus(probability))
            }
            None => {
                let choices = choices();
                expansion.steps += size_of_val(&choices[..]) as u64;
                expansion.prefixes.push(PathPrefix {
                    probability: probability.clone(),
                    steps,
                    choices,
                });
            }
        }
        Ok(())
    }

    fn emit_branch(
        &mut self,
        turn_exit: TurnExit,
        probability: &Scalar,
        steps: u64,
        visit: &mut BranchVisitor<'_>,
    ) -> Result<(), ExploreError> {
        let Machine { current_seat, score, .. } = self.machine;
        let exit = |winner: Option<u8>, name: Option<u8>| {
            Successor::Exit(Exit { current_seat: current_seat as u8, winner, name, score })
        };
        if turn_exit == TurnExit::Stop {
            self.machine.set_mover((current_seat + 1) % self.machine.seat_count());
        }
        self.check_size(&[])?;
        self.machine.save(&mut self.next_state);
        let successor = match turn_exit {
            TurnExit::Stop if self.machine.current_seat == 0 => {
                Successor::NextRound(&self.next_state)
            }
            TurnExit::Stop | TurnExit::Again | TurnExit::Ready => {
                Successor::SameRound(&self.next_state)
            }
            TurnExit::Win(seat) => exit(Some(seat), None),
            TurnExit::End(name) => exit(None, name),
            TurnExit::Interact => {
                return Err(ExploreError::TooLarge("the players interact".into()));
            }
            TurnExit::Pause => unreachable!("a paused pass is resumed, not emitted"),
        };
        let steps = steps + self.next_state.len() as u64;
        visit(Branch { probability, increments: &self.machine.counter_deltas, successor, steps })
    }

    fn check_size(&self, locals: &[Register]) -> Result<(), ExploreError> {
        let checked = self.machine.check_size(locals);
        checked.map_err(|err| ExploreError::TooLarge(err.inner.message().to_owned()))
    }
}

impl Process for StateExpander<'_> {
    fn shape(&self) -> ChainShape {
        let definition = &self.resolved.definition;
        ChainShape {
            seats: self.machine.seat_count(),
            named_ends: definition.end_names.len(),
            counters: definition.counters.len(),
        }
    }

    fn start(&mut self) -> Vec<u8> {
        self.start.clone()
    }

    fn for_each_branch(
        &mut self,
        state: &[u8],
        visit: &mut BranchVisitor<'_>,
    ) -> Result<(), ExploreError> {
        self.machine.load(state);
        let mut expansion = Expansion::default();
        let first = PathPrefix { probability: Scalar::ONE, steps: 0, choices: Vec::new() };
        self.expand_draw(state, (self.machine.start_of_pass(), first), &mut expansion, visit)?;
        while !expansion.prefixes.is_empty() {
            let paused = std::mem::take(&mut expansion.paused);
            for (id, prefix) in (0..).zip(std::mem::take(&mut expansion.prefixes)) {
                let pause = self.machine.load_continuation(paused.get(id), &self.live);
                self.expand_draw(state, (pause, prefix), &mut expansion, visit)?;
            }
        }
        Ok(())
    }
}
