//! The machine's random instructions: `roll`, `pick`, `chance`, `draw` and `shuffle`.

use super::super::heap::{Heap, MAX_ENTRIES, RuntimeError, RuntimeResult, compare_approx};
use super::super::program::Register;
use super::Machine;
use crate::base::text::format_integer;
use crate::games::script::language::arithmetic::is_negative;
use crate::games::script::language::draw::{DrawSource, MAX_ORDERS};
use crate::games::script::language::value::ScriptValue;
use crate::model::scalar::Scalar;

impl Heap {
    #[inline(always)]
    fn face_count(&self, die: ScriptValue) -> RuntimeResult<u64> {
        match (die, self.as_int(die)) {
            (ScriptValue::List(list), _) if list.length() > 0 => Ok(list.length() as u64),
            (_, Some(faces)) if faces > 0 => Ok(faces as u64),
            _ => Err(self.type_error("`roll`", "1 or more faces, as an integer or a list", die)),
        }
    }

    #[inline]
    fn face(&self, die: ScriptValue, face: u64) -> ScriptValue {
        match die {
            ScriptValue::List(list) => self.entries(list)[face as usize],
            _ => ScriptValue::Int(face as i64 + 1),
        }
    }

    /// Returns the index of the first face with this value.
    fn first_face(&self, die: ScriptValue, value: ScriptValue) -> u64 {
        (0..).find(|face| self.are_equal(self.face(die, *face), value)).expect("the die showed it")
    }

    /// Groups equal faces. Returns a representative face and the multiplicity of each distinct
    /// value.
    fn face_groups(&self, die: ScriptValue, faces: u64) -> Vec<(u64, u64)> {
        let mut face_groups: Vec<(u64, u64)> = (0..faces).map(|face| (face, 1)).collect();
        let order = |a: u64, b: u64| self.total_cmp(self.face(die, a), self.face(die, b), false);
        face_groups.sort_by(|a, b| order(a.0, b.0));
        face_groups
            .chunk_by(|a, b| order(a.0, b.0).is_eq())
            .map(|run| (run[0].0, run.len() as u64))
            .collect()
    }
}

impl Machine<'_> {
    #[inline(always)]
    fn store_draw(&mut self, to: Register, verb: &str, drawn: ScriptValue) {
        self.set(to, drawn);
        if let Some(log) = &mut self.log {
            log_draw(log, verb, &self.heap, drawn);
        }
    }

    #[inline(always)]
    pub(super) fn roll(
        &mut self,
        to: Register,
        die: Register,
        draws: &mut impl DrawSource,
    ) -> RuntimeResult<()> {
        let die = self.get(die);
        let face = draws.uniform(self.heap.face_count(die)?);
        self.store_draw(to, "rolls", self.heap.face(die, face));
        Ok(())
    }

    /// Implements `roll(die, n)`. The list has the numbers in descending order, and then any other
    /// faces in the die's order.
    #[inline(never)]
    pub(super) fn roll_several(
        &mut self,
        to: Register,
        die: Register,
        count: Register,
        draws: &mut impl DrawSource,
    ) -> RuntimeResult<()> {
        let (die, count) = (self.get(die), self.get(count));
        let faces = self.heap.face_count(die)?;
        let Some(count) = self.heap.as_int(count).and_then(|count| usize::try_from(count).ok())
        else {
            return Err(self.heap.type_error("`roll(die, n)`", "an integer n of 0 or more", count));
        };
        if count > MAX_ENTRIES || faces > MAX_ENTRIES as u64 {
            return Err(RuntimeError::limit_exceeded(
                "`roll(die, n)` takes up to 10,000 dice of up to 10,000 faces",
            ));
        }
        self.heap.charge_steps(count * Heap::deep_size(die))?;
        let heap = &self.heap;
        self.rolled.clear();
        draws.multinomial(faces, count, || heap.face_groups(die, faces), &mut self.rolled);
        let is_number =
            |item: ScriptValue| matches!(item, ScriptValue::Int(_) | ScriptValue::Number(_));
        for face in &mut self.rolled {
            if !is_number(heap.face(die, *face)) {
                *face = heap.first_face(die, heap.face(die, *face));
            }
        }
        self.rolled.sort_unstable_by(|a, b| {
            let (first, second) = (heap.face(die, *a), heap.face(die, *b));
            match (is_number(first), is_number(second)) {
                (true, true) => heap.total_cmp(second, first, false),
                (false, false) => a.cmp(b),
                (first, second) => second.cmp(&first),
            }
        });
        self.scratch.clear();
        self.scratch.extend(self.rolled.iter().map(|face| heap.face(die, *face)));
        let dice = self.heap.list(&self.scratch)?;
        if count == 0 {
            self.set(to, dice);
        } else {
            self.store_draw(to, "rolls", dice);
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn pick(
        &mut self,
        to: Register,
        weights: Register,
        draws: &mut impl DrawSource,
    ) -> RuntimeResult<()> {
        let given = self.get(weights);
        self.heap.charge_steps(Heap::deep_size(given))?;
        let type_error = || {
            self.heap.type_error("`pick`", "a list of weights, none below 0 and not all 0", given)
        };
        let ScriptValue::List(list) = given else { return Err(type_error()) };
        self.weights.clear();
        for entry in self.heap.entries(list) {
            let weight = self.heap.scalar(*entry).filter(|weight| !is_negative(weight));
            self.weights.push(weight.ok_or_else(type_error)?);
        }
        let total: f64 = self.weights.iter().map(Scalar::to_f64).sum();
        if !total.is_normal() {
            return Err(type_error());
        }
        let index = draws.categorical(&self.weights);
        self.store_draw(to, "picks", ScriptValue::Int(index as i64 + 1));
        Ok(())
    }

    #[inline(never)]
    pub(super) fn take_card(
        &mut self,
        to: Register,
        deck: Register,
        draws: &mut impl DrawSource,
    ) -> RuntimeResult<()> {
        let given = self.get(deck);
        let ScriptValue::List(list) = given else {
            return Err(self.heap.type_error("`draw`", "a list", given));
        };
        if list.length() == 0 {
            let error = RuntimeError::new("`draw` cannot take from an empty list");
            return Err(
                error.hint("start with more cards, or test `len(deck) == 0` before drawing")
            );
        }
        self.heap.charge_steps(Heap::deep_size(given))?;
        let (heap, cards) = (&self.heap, self.heap.entries(list));
        // Equal cards leave the same deck behind only if they are adjacent.
        let runs = || {
            let sizes = cards
                .chunk_by(|a, b| heap.total_cmp(*a, *b, false).is_eq())
                .map(|run| run.len() as u64);
            sizes
                .scan(0, |next, size| Some((std::mem::replace(next, *next + size), size)))
                .collect()
        };
        let index = draws.grouped(cards.len() as u64, runs) as usize;
        self.scratch.clear();
        self.scratch.extend_from_slice(cards);
        let card = self.scratch.remove(index);
        self.registers[deck as usize] = self.heap.list(&self.scratch)?;
        self.store_draw(to, "draws", card);
        Ok(())
    }

    #[inline(never)]
    pub(super) fn shuffle(
        &mut self,
        to: Register,
        list: Register,
        draws: &mut impl DrawSource,
    ) -> RuntimeResult<()> {
        let given = self.get(list);
        let ScriptValue::List(list) = given else {
            return Err(self.heap.type_error("`shuffle`", "a list", given));
        };
        self.heap.charge_steps(Heap::deep_size(given))?;
        let (heap, count) = (&self.heap, list.length() as u64);
        self.rolled.clear();
        if !draws.permutation(count, || heap.face_groups(given, count), &mut self.rolled) {
            let limit = format_integer(MAX_ORDERS);
            return Err(RuntimeError::limit_exceeded(format!(
                "a shuffle of {count} entries has over {limit} orders"
            )));
        }
        self.scratch.clear();
        self.scratch.extend(self.rolled.iter().map(|index| heap.face(given, *index)));
        let shuffled = self.heap.list(&self.scratch)?;
        self.store_draw(to, "shuffles to", shuffled);
        Ok(())
    }

    pub(super) fn chance(
        &mut self,
        to: Register,
        p: Register,
        draws: &mut impl DrawSource,
    ) -> RuntimeResult<()> {
        let given = self.get(p);
        let p = match self.heap.scalar(given).filter(|p| !is_negative(p)) {
            Some(p) if compare_approx(&p, &Scalar::ONE).is_eq() => Scalar::ONE,
            Some(p) if p.compare(&Scalar::ONE).is_lt() => p,
            _ => {
                let err = self.heap.type_error("`chance`", "a number from 0 to 1", given);
                return Err(err.hint("30% is written 0.3"));
            }
        };
        let happens = draws.bernoulli(&p);
        self.set(to, ScriptValue::from_bool(happens));
        if let Some(log) = &mut self.log {
            let verb = if happens { "hits a chance of" } else { "misses a chance of" };
            log_draw(log, verb, &self.heap, given);
        }
        Ok(())
    }
}

#[cold]
fn log_draw(log: &mut Vec<String>, verb: &str, heap: &Heap, drawn: ScriptValue) {
    const MAX_LOGGED: usize = 200;
    const MAX_ENTRY_LENGTH: usize = 100;
    let can_append = |last: &&mut String| last.starts_with(verb) && last.len() < MAX_ENTRY_LENGTH;
    if let Some(last) = log.last_mut().filter(can_append) {
        *last += &format!(", {}", heap.format_short(drawn));
    } else if log.len() <= MAX_LOGGED {
        let is_full = log.len() == MAX_LOGGED;
        log.push(if is_full {
            "…".into()
        } else {
            format!("{verb} {}", heap.format_short(drawn))
        });
    }
}
