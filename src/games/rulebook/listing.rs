//! Lists the outcomes of each state of a game file, and so makes its chain.

use super::growth;
use super::language::heap::Item;
use super::language::luck::Odometer;
use super::language::machine::{Machine, WayOut};
use super::settled::{Settled, endless_again};
use crate::base::error::{Error, Result};
use crate::base::stop::Stop;
use crate::base::words::grouped;
use crate::model::chain::{Exit, Shape};
use crate::model::one_die;
use crate::model::script::Tabulation;
use crate::model::search::{
    Branch, Halt, Process, Search, Sequel, StateSet, USUAL_STATES, Visitor, search,
};

/// Of one pass through the rules.
const MOST_OUTCOMES: u64 = 1_000_000;

struct Lister<'a> {
    settled: &'a Settled,
    machine: Machine<'a>,
    start: Vec<u8>,
    next: Vec<u8>,
}

impl<'a> Lister<'a> {
    fn new(settled: &'a Settled, seats: usize) -> Self {
        let machine = Machine::new(&settled.program, seats);
        let mut start: Vec<u8> = Vec::new();
        machine.save(&mut start);
        Self { settled, machine, start, next: Vec::new() }
    }

    fn describe(&mut self, state: &[u8]) -> String {
        self.machine.load(state);
        self.settled.describe(&self.machine)
    }

    /// Runs the outcome that failed once more, to say how it came about.
    #[cold]
    fn explain(&mut self, state: &[u8], odometer: &mut Odometer) -> Halt {
        let description = self.describe(state);
        odometer.rewind();
        self.machine.log = Some(Vec::new());
        let mishap = self.machine.run(odometer).expect_err("the same draws fail in the same way");
        if mishap.is_overgrown {
            return Halt::TooLarge(mishap.error.message().to_owned());
        }
        Halt::Failed(self.settled.blame(mishap, &self.machine, &description))
    }

    fn endless_turn(&mut self, state: &[u8]) -> Error {
        let description = self.describe(state);
        self.machine.log = Some(Vec::new());
        let way_out = self.machine.run(&mut Odometer::default());
        debug_assert!(matches!(way_out, Ok(WayOut::Again)));
        self.machine.log = None;
        self.settled.blame(endless_again(), &self.machine, &description)
    }

    /// Each state's variables, for as long as they are whole numbers or flags.
    fn coordinates(&mut self, states: &StateSet) -> Vec<Vec<i64>> {
        let mut coordinates: Vec<Vec<i64>> = Vec::new();
        for number in 0..states.count().min(one_die::MOST_STATES) {
            self.machine.load(states.get(number));
            let coordinate = |item: Item| match item {
                Item::Whole(whole) => Some(whole),
                Item::Flag(flag) => Some(flag.into()),
                _ => None,
            };
            match self.machine.variables().map(coordinate).collect() {
                Some(state) => coordinates.push(state),
                None => break,
            }
        }
        coordinates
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

    fn branches(&mut self, state: &[u8], visit: &mut Visitor<'_>) -> std::result::Result<(), Halt> {
        self.machine.load(state);
        let (snapshot, mover) = (self.machine.snapshot(), self.machine.mover);
        let mut odometer = Odometer::default();
        for _ in 0..MOST_OUTCOMES {
            let Ok(way_out) = self.machine.run(&mut odometer) else {
                return Err(self.explain(state, &mut odometer));
            };
            let exit = |winner: Option<u8>, name: Option<u8>| {
                Sequel::Exit(Exit { mover: mover as u8, winner, name })
            };
            if way_out == WayOut::Stop {
                self.machine.hand_to((mover + 1) % self.machine.seat_count());
            }
            self.machine.save(&mut self.next);
            let sequel = match way_out {
                WayOut::Stop if self.machine.mover == 0 => Sequel::NextRound(&self.next),
                WayOut::Stop | WayOut::Again => Sequel::SameRound(&self.next),
                WayOut::Win(seat) => exit(Some(seat), None),
                WayOut::End(name) => exit(None, name),
                WayOut::Interact => return Err(Halt::TooLarge("the players interact".into())),
            };
            let steps = self.machine.heap.steps + odometer.steps + self.next.len() as u64;
            visit(Branch { chance: odometer.chance(), gains: &self.machine.gains, sequel, steps })?;
            if !odometer.advance() {
                return Ok(());
            }
            self.machine.restore(&snapshot);
        }
        Err(Halt::TooLarge(format!(
            "one turn has more than {} outcomes; several dice give far fewer as `roll(die, n)`",
            grouped(MOST_OUTCOMES)
        )))
    }
}

/// Whether one token, playing by rules that mark their interactions, never comes to one.
pub fn never_interacts(marked: &Settled) -> bool {
    let found = search(&mut Lister::new(marked, 1), USUAL_STATES, &Stop::default());
    found.is_ok_and(|found| found.chain.is_ok())
}

/// Whether a short search shows that no game ends from this state of so many seats.
pub fn is_trap(settled: &Settled, seats: usize, start: Vec<u8>, stop: &Stop) -> bool {
    const MOST_STATES: u64 = 10_000;
    let found = search(&mut Lister { start, ..Lister::new(settled, seats) }, MOST_STATES, stop);
    found.is_ok_and(|found| found.chain.is_ok_and(|chain| chain.exits.is_empty()))
}

pub fn tabulate(
    settled: &Settled,
    is_independent: bool,
    max_states: u64,
    stop: &Stop,
) -> Result<Tabulation> {
    let mut lister = Lister::new(settled, if is_independent { 1 } else { settled.program.players });
    let Search { chain, states, usage } = search(&mut lister, max_states, stop)?;
    let mut tabulation = Tabulation { chain, usage, table: None, trap: None, growth: None };
    match &tabulation.chain {
        Ok(chain) => {
            if let Some(state) = chain.endless_turn() {
                return Err(lister.endless_turn(states.get(state)));
            }
            if let Some(state) = chain.first_trap() {
                let who = if is_independent {
                    "a player can never finish"
                } else {
                    "the game can never end"
                };
                tabulation.trap =
                    Some(format!("{who} from {}", lister.describe(states.get(state))));
            }
            if is_independent && chain.shape.counters == 0 {
                let coordinates = lister.coordinates(&states);
                tabulation.table = one_die::table(&mut lister, &states, &coordinates);
            }
        }
        Err(_) => tabulation.growth = growth::describe(settled, &mut lister, &states),
    }
    Ok(tabulation)
}
