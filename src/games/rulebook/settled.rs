//! A game file with its parameters put in.

use std::sync::Arc;

use super::book::{Book, Declared};
use super::language::compile::compile;
use super::language::heap::Mishap;
use super::language::item::RuleItem;
use super::language::machine::Machine;
use super::language::program::Program;
use crate::base::error::{Error, Result};
use crate::base::words::shorten;
use crate::param::settings::Settings;

pub struct Settled {
    pub book: Arc<Book>,
    pub program: Program,
    constants: Vec<RuleItem>,
}

impl Settled {
    /// With `marks_interaction`, the program stops wherever the players would depend on each other.
    pub fn new(book: &Arc<Book>, settings: &Settings, marks_interaction: bool) -> Result<Self> {
        let mut heap = book.heap.clone();
        let setting = |_: usize, name: &str| Ok(Some(settings.value(name).clone()));
        let constants = book.constant_values(book.constants.len(), &mut heap, setting)?;
        let mut registers: Vec<RuleItem> = Vec::new();
        heap.steps = 0;
        for variable in book.shared.iter().chain(&book.player) {
            registers.push(variable.blueprint.value(&constants, &mut heap)?);
        }
        registers.resize(registers.len() + book.locals, RuleItem::None);
        let RuleItem::Whole(players) = constants[0] else {
            unreachable!("`players` is a whole number")
        };
        let program = Program {
            registers,
            heap,
            shared: book.shared.len(),
            own: book.player.len(),
            counters: book.counters.len(),
            players: players as usize,
            ..Program::default()
        };
        let program = compile(program, &book.rules, &constants, marks_interaction);
        Machine::new(&program, program.players).check_size(&[]).map_err(|mishap| mishap.error)?;
        Ok(Self { book: Arc::clone(book), program, constants })
    }

    /// Every value, and nothing of how the file is laid out.
    pub fn identity(&self) -> String {
        let (book, registers) = (&self.book, &self.program.registers);
        let spelling = book.spelling(&self.program.heap);
        let sections: [(&str, &[Declared], &[RuleItem]); 3] = [
            ("constant", &book.constants, &self.constants),
            ("shared", &book.shared, registers),
            ("player", &book.player, &registers[book.shared.len()..]),
        ];
        let mut lines: Vec<String> =
            book.counters.iter().map(|name| format!("counter {name};")).collect();
        for (section, names, items) in sections {
            for (declared, item) in names.iter().zip(items) {
                lines.push(format!("{section} {}={};", declared.name, spelling.item(*item)));
            }
        }
        lines.sort();
        lines.concat()
    }

    /// The name of each of a machine's variables, as seen by `mover`: only other seats are named.
    pub fn variable_names(&self, seats: usize, mover: Option<usize>) -> Vec<String> {
        let mut names: Vec<String> = self.book.shared.iter().map(|it| it.name.clone()).collect();
        for seat in 0..seats {
            let is_own = seats == 1 || Some(seat) == mover;
            let owner = if is_own { String::new() } else { format!("player {}'s ", seat + 1) };
            names.extend(self.book.player.iter().map(|it| format!("{owner}{}", it.name)));
        }
        names
    }

    /// Such as "player 2 to move, score = 3 and player 1's score = 5".
    pub fn describe(&self, machine: &Machine<'_>) -> String {
        let mut parts: Vec<String> = Vec::new();
        if machine.seat_count() > 1 {
            parts.push(format!("player {} to move", machine.mover + 1));
        }
        let names = self.variable_names(machine.seat_count(), Some(machine.mover));
        for (name, item) in names.iter().zip(machine.variables()) {
            parts.push(format!("{name} = {}", machine.heap.brief(item)));
        }
        if parts.is_empty() { "the start".into() } else { shorten(&parts.join(", "), 250) }
    }

    /// The error of the instruction that the machine ran last, with the state and draws that led there.
    pub fn blame(&self, mishap: Mishap, machine: &Machine<'_>, state: &str) -> Error {
        let place = self.book.turn.place_of(&self.program.spans[machine.last]);
        let mut context = format!("line {}; from {state}", place.line_number());
        if let Some(draws) = machine.log.as_ref().filter(|draws| !draws.is_empty()) {
            context += &format!("; the turn {}", shorten(&draws.join(", "), 150));
        }
        mishap.error.with_context(&context).at(&place)
    }
}

pub fn endless_again() -> Mishap {
    Mishap::new("`again` never stops")
        .hint("some outcome must get past it, or leave by `stop`, `win` or `end`")
}
