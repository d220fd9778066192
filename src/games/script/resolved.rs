//! A game file with values bound to its parameters, and its rules compiled for those values.

use std::sync::Arc;

use super::definition::{Declaration, GameDefinition};
use super::language::ast::Section;
use super::language::compile::compile;
use super::language::heap::RuntimeError;
use super::language::machine::Machine;
use super::language::program::Program;
use super::language::value::ScriptValue;
use crate::base::error::{Error, Result};
use crate::base::text::truncate_text;
use crate::param::settings::Settings;

pub struct ResolvedGame {
    pub definition: Arc<GameDefinition>,
    pub program: Program,
    constants: Vec<ScriptValue>,
}

impl ResolvedGame {
    /// With `trap_on_interaction`, the program halts wherever the players would depend on each
    /// other.
    pub fn new(
        definition: &Arc<GameDefinition>,
        settings: &Settings,
        trap_on_interaction: bool,
    ) -> Result<Self> {
        let mut heap = definition.heap.clone();
        let setting = |_: usize, name: &str| Ok(Some(settings.value(name).clone()));
        let constants =
            definition.constant_values(definition.constants.len(), &mut heap, setting)?;
        let mut registers: Vec<ScriptValue> = Vec::new();
        heap.steps = 0;
        for variable in definition.shared.iter().chain(&definition.player) {
            registers.push(variable.initializer.evaluate(&constants, &mut heap)?);
        }
        registers.resize(registers.len() + definition.local_count, ScriptValue::None);
        let ScriptValue::Int(players) = constants[0] else {
            unreachable!("`players` is an integer")
        };
        let program = Program {
            registers,
            heap,
            shared: definition.shared.len(),
            per_seat: definition.player.len(),
            counters: definition.counters.len(),
            players: players as usize,
            ..Program::default()
        };
        let program = compile(program, &definition.scripts, &constants, trap_on_interaction);
        Machine::new(&program, program.players).check_size(&[]).map_err(|err| err.inner)?;
        Ok(Self { definition: Arc::clone(definition), program, constants })
    }

    /// Returns the canonical text of every declared value, for a job's hash. The lines are sorted,
    /// so the file's layout does not matter. The format must never change.
    pub fn identity(&self) -> String {
        let (definition, registers) = (&self.definition, &self.program.registers);
        let writer = definition.canonical_writer(&self.program.heap);
        let sections: [(&str, &[Declaration], &[ScriptValue]); 3] = [
            ("constant", &definition.constants, &self.constants),
            ("shared", &definition.shared, registers),
            ("player", &definition.player, &registers[definition.shared.len()..]),
        ];
        let mut lines: Vec<String> =
            definition.counters.iter().map(|name| format!("counter {name};")).collect();
        for (section, names, items) in sections {
            for (declaration, item) in names.iter().zip(items) {
                lines.push(format!("{section} {}={};", declaration.name, writer.item(*item)));
            }
        }
        lines.sort();
        lines.concat()
    }

    /// Returns a name for each of [`Machine::variables`]. The variables of seats other than `current_seat`
    /// get a prefix such as "player 2's".
    pub fn variable_names(&self, seats: usize, current_seat: Option<usize>) -> Vec<String> {
        let mut names: Vec<String> =
            self.definition.shared.iter().map(|it| it.name.clone()).collect();
        for seat in 0..seats {
            let is_mover = seats == 1 || Some(seat) == current_seat;
            let owner = if is_mover { String::new() } else { format!("player {}'s ", seat + 1) };
            names.extend(self.definition.player.iter().map(|it| format!("{owner}{}", it.name)));
        }
        names
    }

    /// Describes the machine's state, such as "player 2 to move, player 1's score = 5, score = 3".
    pub fn describe(&self, machine: &Machine<'_>) -> String {
        let mut parts: Vec<String> = Vec::new();
        if machine.seat_count() > 1 {
            parts.push(format!("player {} to move", machine.current_seat + 1));
        }
        let names = self.variable_names(machine.seat_count(), Some(machine.current_seat));
        for (name, item) in names.iter().zip(machine.variables()) {
            parts.push(format!("{name} = {}", machine.heap.format_short(item)));
        }
        if parts.is_empty() { "the start".into() } else { truncate_text(&parts.join(", "), 250) }
    }

    /// Adds context to a run-time error: the source span of the last instruction, and the state and
    /// draws that led to it.
    pub fn contextualize(&self, err: RuntimeError, machine: &Machine<'_>, state: &str) -> Error {
        let section = self.program.section_at(machine.last_pc);
        let script = self.definition.script(section).expect("the program was compiled from it");
        let span = script.text.source_span(&self.program.spans[machine.last_pc]);
        let mut context = format!("line {}; from {state}", span.line_number());
        if let Some(draws) = machine.log.as_ref().filter(|draws| !draws.is_empty()) {
            let script = if section == Section::Setup { "setup" } else { "turn" };
            context += &format!("; the {script} {}", truncate_text(&draws.join(", "), 150));
        }
        err.inner.with_context(&context).at(&span)
    }
}

pub fn endless_again_error() -> RuntimeError {
    RuntimeError::new("`again` never stops")
        .hint("some outcome must skip `again`, or reach `stop`, `win` or `end`")
}
