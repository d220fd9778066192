//! The instructions that draw by chance.

use super::super::heap::{Attempt, Heap, MOST_ENTRIES, Mishap, compare};
use super::super::item::RuleItem;
use super::super::luck::Luck;
use super::super::numbers::is_negative;
use super::super::program::Register;
use super::Machine;
use crate::model::scalar::Scalar;

impl Heap {
    #[inline(always)]
    fn faces(&self, die: RuleItem) -> Attempt<u64> {
        match (die, self.whole(die)) {
            (RuleItem::List(list), _) if list.length() > 0 => Ok(list.length() as u64),
            (_, Some(faces)) if faces > 0 => Ok(faces as u64),
            _ => Err(self.unfit("`roll`", "1 or more faces, as a whole number or a list", die)),
        }
    }

    #[inline]
    fn face(&self, die: RuleItem, face: u64) -> RuleItem {
        match die {
            RuleItem::List(list) => self.entries(list)[face as usize],
            _ => RuleItem::Whole(face as i64 + 1),
        }
    }

    /// The first face that shows this value.
    fn first_face(&self, die: RuleItem, value: RuleItem) -> u64 {
        (0..).find(|face| self.are_equal(self.face(die, *face), value)).expect("the die showed it")
    }

    /// A face of each value, with how many have it.
    fn kinds(&self, die: RuleItem, faces: u64) -> Vec<(u64, u64)> {
        let mut kinds: Vec<(u64, u64)> = (0..faces).map(|face| (face, 1)).collect();
        let order = |a: u64, b: u64| self.order(self.face(die, a), self.face(die, b), false);
        kinds.sort_by(|a, b| order(a.0, b.0));
        kinds
            .chunk_by(|a, b| order(a.0, b.0).is_eq())
            .map(|run| (run[0].0, run.len() as u64))
            .collect()
    }
}

impl Machine<'_> {
    #[inline(always)]
    fn drew(&mut self, to: Register, verb: &str, drawn: RuleItem) {
        self.set(to, drawn);
        if let Some(log) = &mut self.log {
            note(log, verb, &self.heap, drawn);
        }
    }

    #[inline(always)]
    pub(super) fn roll(
        &mut self,
        to: Register,
        die: Register,
        luck: &mut impl Luck,
    ) -> Attempt<()> {
        let die = self.get(die);
        let face = luck.one_of(self.heap.faces(die)?);
        self.drew(to, "rolls", self.heap.face(die, face));
        Ok(())
    }

    /// Numbers come first, from the highest down, and then any other faces in the die's order.
    #[inline(never)]
    pub(super) fn roll_several(
        &mut self,
        to: Register,
        die: Register,
        count: Register,
        luck: &mut impl Luck,
    ) -> Attempt<()> {
        let (die, count) = (self.get(die), self.get(count));
        let faces = self.heap.faces(die)?;
        let Some(count) = self.heap.whole(count).and_then(|count| usize::try_from(count).ok())
        else {
            return Err(self.heap.unfit("`roll(die, n)`", "a whole n of 0 or more", count));
        };
        if count > MOST_ENTRIES || faces > MOST_ENTRIES as u64 {
            return Err(Mishap::overgrown(
                "`roll(die, n)` takes up to 10,000 dice of up to 10,000 faces",
            ));
        }
        self.heap.spend(count * Heap::weight(die))?;
        let heap = &self.heap;
        self.thrown.clear();
        luck.several(faces, count, || heap.kinds(die, faces), &mut self.thrown);
        let is_number = |item: RuleItem| matches!(item, RuleItem::Whole(_) | RuleItem::Number(_));
        for face in &mut self.thrown {
            if !is_number(heap.face(die, *face)) {
                *face = heap.first_face(die, heap.face(die, *face));
            }
        }
        self.thrown.sort_unstable_by(|a, b| {
            let (first, second) = (heap.face(die, *a), heap.face(die, *b));
            match (is_number(first), is_number(second)) {
                (true, true) => heap.order(second, first, false),
                (false, false) => a.cmp(b),
                (first, second) => second.cmp(&first),
            }
        });
        self.scratch.clear();
        self.scratch.extend(self.thrown.iter().map(|face| heap.face(die, *face)));
        let dice = self.heap.list(&self.scratch)?;
        if count == 0 {
            self.set(to, dice);
        } else {
            self.drew(to, "rolls", dice);
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn pick(
        &mut self,
        to: Register,
        weights: Register,
        luck: &mut impl Luck,
    ) -> Attempt<()> {
        let given = self.get(weights);
        self.heap.spend(Heap::weight(given))?;
        let unfit =
            || self.heap.unfit("`pick`", "a list of weights, none below 0 and not all 0", given);
        let RuleItem::List(list) = given else { return Err(unfit()) };
        self.weights.clear();
        for entry in self.heap.entries(list) {
            let weight = self.heap.scalar(*entry).filter(|weight| !is_negative(weight));
            self.weights.push(weight.ok_or_else(unfit)?);
        }
        let total: f64 = self.weights.iter().map(Scalar::real).sum();
        if !total.is_normal() {
            return Err(unfit());
        }
        let index = luck.weighted(&self.weights);
        self.drew(to, "picks", RuleItem::Whole(index as i64 + 1));
        Ok(())
    }

    pub(super) fn chance(
        &mut self,
        to: Register,
        p: Register,
        luck: &mut impl Luck,
    ) -> Attempt<()> {
        let given = self.get(p);
        let p = match self.heap.scalar(given).filter(|p| !is_negative(p)) {
            Some(p) if compare(&p, &Scalar::ONE).is_eq() => Scalar::ONE,
            Some(p) if p.compare(&Scalar::ONE).is_lt() => p,
            _ => {
                let mishap = self.heap.unfit("`chance`", "a number from 0 to 1", given);
                return Err(mishap.hint("30% is written 0.3"));
            }
        };
        let happens = luck.happens(&p);
        self.set(to, RuleItem::flag(happens));
        if let Some(log) = &mut self.log {
            let verb = if happens { "hits a chance of" } else { "misses a chance of" };
            note(log, verb, &self.heap, given);
        }
        Ok(())
    }
}

#[cold]
fn note(log: &mut Vec<String>, verb: &str, heap: &Heap, drawn: RuleItem) {
    const MOST_LOGGED: usize = 200;
    const LONGEST_ENTRY: usize = 100;
    let is_like = |last: &&mut String| last.starts_with(verb) && last.len() < LONGEST_ENTRY;
    if let Some(last) = log.last_mut().filter(is_like) {
        *last += &format!(", {}", heap.brief(drawn));
    } else if log.len() <= MOST_LOGGED {
        let is_full = log.len() == MOST_LOGGED;
        log.push(if is_full { "…".into() } else { format!("{verb} {}", heap.brief(drawn)) });
    }
}
