//! Lists the outcomes of one pass through the rules.
//!
//! The pass is run a draw at a time, and the ways that leave the same values behind are merged
//! before the next. So ten dice that are added up take 1,500 runs, and not 60 million.

use super::language::liveness::live_at_draws;
use super::language::luck::Odometer;
use super::language::machine::{Machine, Pause, WayOut};
use super::language::program::Register;
use super::settled::Settled;
use crate::base::words::grouped;
use crate::model::chain::{Exit, Shape};
use crate::model::scalar::Scalar;
use crate::model::search::{Branch, Halt, Process, Sequel, StateSet, Visitor, bounded};

/// In one pass: the runs, and the steps of the rules from one finished outcome to the next.
const MOST_RUNS: u64 = 1_000_000;
const MOST_STEPS: u64 = 200_000_000;

/// About what it costs to keep a turn that is under way, in steps of the rules.
const STEPS_PER_PAUSE: u64 = 30;

/// The ways that have led to one point of the pass, with the same values.
struct Progress {
    chance: Scalar,
    /// What the first of them took, and what its forks chose.
    steps: u64,
    choices: Vec<u64>,
}

/// The listing of one state.
#[derive(Default)]
struct Listing {
    /// Where the pass is about to draw again.
    paused: StateSet,
    progress: Vec<Progress>,
    runs: u64,
    /// Those that the search has not been told of.
    steps: u64,
}

pub struct Lister<'a> {
    pub settled: &'a Settled,
    pub machine: Machine<'a>,
    pub start: Vec<u8>,
    live: Vec<Vec<Register>>,
    next: Vec<u8>,
}

impl<'a> Lister<'a> {
    pub fn new(settled: &'a Settled, seats: usize) -> Self {
        let machine = Machine::new(&settled.program, seats);
        let mut start: Vec<u8> = Vec::new();
        machine.save(&mut start);
        Self { settled, machine, start, live: live_at_draws(&settled.program), next: Vec::new() }
    }

    pub fn describe(&mut self, state: &[u8]) -> String {
        self.machine.load(state);
        self.settled.describe(&self.machine)
    }

    /// Runs the outcome that failed once more, to say how it came about.
    #[cold]
    fn explain(&mut self, state: &[u8], choices: &[u64]) -> Halt {
        let description = self.describe(state);
        self.machine.log = Some(Vec::new());
        let replay = self.machine.run(&mut Odometer::following(choices));
        let mishap = replay.expect_err("the same draws fail in the same way");
        if mishap.is_overgrown {
            return Halt::TooLarge(mishap.error.message().to_owned());
        }
        Halt::Failed(self.settled.blame(mishap, &self.machine, &description))
    }

    /// Runs each outcome of the next draw, from where the machine has been loaded.
    fn follow(
        &mut self,
        state: &[u8],
        (pause, progress): (Pause, Progress),
        listing: &mut Listing,
        visit: &mut Visitor<'_>,
    ) -> Result<(), Halt> {
        let snapshot = self.machine.snapshot();
        let mut odometer = Odometer::for_one_draw(progress.chance);
        loop {
            let choices =
                |odometer: &Odometer| [&progress.choices[..], &odometer.choices()].concat();
            let Ok(way_out) = self.machine.resume(&pause, progress.steps, &mut odometer) else {
                return Err(self.explain(state, &choices(&odometer)));
            };
            let steps = self.machine.heap.steps;
            let instructions = self.machine.last.abs_diff(pause.at) as u64;
            listing.steps += steps - progress.steps + instructions + odometer.steps;
            if way_out == WayOut::Pause {
                self.keep(listing, odometer.chance(), steps, || choices(&odometer))?;
            } else {
                self.finish(way_out, odometer.chance(), std::mem::take(&mut listing.steps), visit)?;
            }
            listing.runs += 1;
            if listing.runs > MOST_RUNS || listing.steps > MOST_STEPS {
                let most = grouped(MOST_RUNS);
                let why =
                    format!("one turn has over {most} outcomes, or they take too long to list");
                return Err(Halt::TooLarge(why));
            }
            if !odometer.advance() {
                return Ok(());
            }
            self.machine.restore(&snapshot);
        }
    }

    /// Notes a pass that has come to another draw.
    fn keep(
        &mut self,
        listing: &mut Listing,
        chance: &Scalar,
        steps: u64,
        choices: impl FnOnce() -> Vec<u64>,
    ) -> Result<(), Halt> {
        let live = &self.live[self.machine.last];
        self.check_size(live)?;
        self.machine.save_pause(live, &mut self.next);
        listing.steps += STEPS_PER_PAUSE + self.next.len() as u64;
        match listing.progress.get_mut(listing.paused.number(&self.next) as usize) {
            Some(known) => known.chance = bounded(known.chance.plus(chance)),
            None => {
                let choices = choices();
                listing.steps += size_of_val(&choices[..]) as u64;
                listing.progress.push(Progress { chance: chance.clone(), steps, choices });
            }
        }
        Ok(())
    }

    fn finish(
        &mut self,
        way_out: WayOut,
        chance: &Scalar,
        steps: u64,
        visit: &mut Visitor<'_>,
    ) -> Result<(), Halt> {
        let mover = self.machine.mover;
        let exit = |winner: Option<u8>, name: Option<u8>| {
            Sequel::Exit(Exit { mover: mover as u8, winner, name })
        };
        if way_out == WayOut::Stop {
            self.machine.hand_to((mover + 1) % self.machine.seat_count());
        }
        self.check_size(&[])?;
        self.machine.save(&mut self.next);
        let sequel = match way_out {
            WayOut::Stop if self.machine.mover == 0 => Sequel::NextRound(&self.next),
            WayOut::Stop | WayOut::Again => Sequel::SameRound(&self.next),
            WayOut::Win(seat) => exit(Some(seat), None),
            WayOut::End(name) => exit(None, name),
            WayOut::Interact => return Err(Halt::TooLarge("the players interact".into())),
            WayOut::Pause => unreachable!("a pass that has paused goes on"),
        };
        let steps = steps + self.next.len() as u64;
        visit(Branch { chance, gains: &self.machine.gains, sequel, steps })
    }

    fn check_size(&self, locals: &[Register]) -> Result<(), Halt> {
        let checked = self.machine.check_size(locals);
        checked.map_err(|mishap| Halt::TooLarge(mishap.error.message().to_owned()))
    }
}

impl Process for Lister<'_> {
    fn shape(&self) -> Shape {
        let book = &self.settled.book;
        Shape {
            seats: self.machine.seat_count(),
            named_ends: book.ends.len(),
            counters: book.counters.len(),
        }
    }

    fn start(&mut self) -> Vec<u8> {
        self.start.clone()
    }

    fn branches(&mut self, state: &[u8], visit: &mut Visitor<'_>) -> Result<(), Halt> {
        self.machine.load(state);
        let mut listing = Listing::default();
        let first = Progress { chance: Scalar::ONE, steps: 0, choices: Vec::new() };
        self.follow(state, (Pause::default(), first), &mut listing, visit)?;
        while !listing.progress.is_empty() {
            let paused = std::mem::take(&mut listing.paused);
            for (number, progress) in (0..).zip(std::mem::take(&mut listing.progress)) {
                let pause = self.machine.load_pause(paused.get(number), &self.live);
                self.follow(state, (pause, progress), &mut listing, visit)?;
            }
        }
        Ok(())
    }
}
