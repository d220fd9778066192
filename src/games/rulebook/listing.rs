//! Makes a game file's chain.

use super::language::item::RuleItem;
use super::language::luck::Odometer;
use super::language::machine::WayOut;
use super::outcomes::Lister;
use super::settled::{Settled, endless_again};
use super::{growth, orders};
use crate::base::error::{Error, Result};
use crate::base::stop::Stop;
use crate::model::one_die;
use crate::model::script::Tabulation;
use crate::model::search::{Exploration, StateSet, USUAL_STATES, search};

impl Lister<'_> {
    fn endless_turn(&mut self, state: &[u8]) -> Error {
        let description = self.describe(state);
        self.machine.log = Some(Vec::new());
        let way_out = self.machine.run(&mut Odometer::following(&[]));
        debug_assert!(matches!(way_out, Ok(WayOut::Again)));
        self.machine.log = None;
        self.settled.blame(endless_again(), &self.machine, &description)
    }

    /// Each state's variables, for as long as they are whole numbers or flags.
    fn coordinates(&mut self, states: &StateSet) -> Vec<Vec<i64>> {
        let mut coordinates: Vec<Vec<i64>> = Vec::new();
        for number in 0..states.count().min(one_die::MOST_STATES) {
            self.machine.load(states.get(number));
            let coordinate = |item: RuleItem| match item {
                RuleItem::Whole(whole) => Some(whole),
                other => other.as_flag().map(i64::from),
            };
            match self.machine.variables().map(coordinate).collect() {
                Some(state) => coordinates.push(state),
                None => break,
            }
        }
        coordinates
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
    let mut lister = Lister::new(settled, seats);
    lister.start = start;
    let found = search(&mut lister, MOST_STATES, stop);
    found.is_ok_and(|found| found.chain.is_ok_and(|chain| chain.exits.is_empty()))
}

pub fn tabulate(
    settled: &Settled,
    is_independent: bool,
    max_states: u64,
    stop: &Stop,
) -> Result<Tabulation> {
    let seats = if is_independent { 1 } else { settled.program.players };
    let mut lister = Lister::new(settled, seats);
    let Exploration { chain, states, usage } = search(&mut lister, max_states, stop)?;
    let mut tabulation =
        Tabulation { chain, usage, table: None, trap: None, growth: None, unsorted: None };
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
        Err(_) => {
            tabulation.growth = growth::describe(settled, &mut lister, &states);
            tabulation.unsorted = orders::unsorted_list(settled, seats, &states);
        }
    }
    Ok(tabulation)
}
