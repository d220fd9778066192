//! Where the lists, the words and the fractions of a game are kept.

use std::cmp::Ordering;

use super::item::{ListSlice, RuleItem};
use crate::base::error::Error;
use crate::base::words::{grouped, shorten};
use crate::formula::is_close;
use crate::model::scalar::Scalar;

/// A list's entries, with those of the lists within it; and how deep lists may lie within lists.
pub const MOST_ENTRIES: usize = 10_000;
const MOST_DEPTH: u8 = 8;

/// The entries of all the tables and parameters together, and likewise of one state.
pub const MOST_IN_ALL: usize = 1_000_000;

/// The bits of a numerator or a denominator: about 1,200 digits.
pub const MOST_BITS: usize = 4096;

/// In one pass through the rules. Each operation is a step, and so is each entry that it touches.
pub const MOST_STEPS: u64 = 5_000_000;

/// What stops the rules from going on.
#[derive(Debug)]
pub struct Mishap {
    pub error: Error,
    /// A value has outgrown a limit, as it may in a sound game that has no bound.
    pub is_overgrown: bool,
}

pub type Attempt<T> = Result<T, Mishap>;

impl Mishap {
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        Self { error: Error::infeasible(message), is_overgrown: false }
    }

    pub fn overgrown(message: impl Into<String>) -> Self {
        Self { is_overgrown: true, ..Self::new(message) }
    }

    pub fn too_long() -> Self {
        Self::overgrown(format!("a list is over the limit of {} entries", grouped(MOST_ENTRIES)))
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { error: self.error.hint(hint), ..self }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Heap {
    items: Vec<RuleItem>,
    numbers: Vec<Scalar>,
    /// As first written.
    words: Vec<String>,
    /// The work done in this pass through the rules.
    pub steps: u64,
}

/// How full a heap was.
#[derive(Clone, Copy, Debug, Default)]
pub struct HeapLevel(usize, usize);

impl Heap {
    pub fn level(&self) -> HeapLevel {
        HeapLevel(self.items.len(), self.numbers.len())
    }

    #[inline]
    pub fn used_since(&self, level: HeapLevel) -> usize {
        self.items.len() - level.0 + self.numbers.len() - level.1
    }

    /// Forgets all that was made since then.
    pub fn drain_to(&mut self, level: HeapLevel) {
        self.items.truncate(level.0);
        self.numbers.truncate(level.1);
    }

    #[inline]
    pub fn spend(&mut self, steps: usize) -> Attempt<()> {
        self.steps += steps as u64;
        if self.steps > MOST_STEPS { Err(too_many_steps()) } else { Ok(()) }
    }

    pub fn words(&self) -> &[String] {
        &self.words
    }

    /// Words that differ only in case are one word.
    pub fn word(&mut self, text: &str) -> Attempt<RuleItem> {
        const MOST_WORDS: usize = 1000;
        let lower = text.to_lowercase();
        let known = self.words.iter().position(|word| word.to_lowercase() == lower);
        if known.is_none() {
            if self.words.len() == MOST_WORDS {
                return Err(Mishap::new("a game may have up to 1,000 different words"));
            }
            self.words.push(text.to_owned());
        }
        Ok(RuleItem::Word(known.unwrap_or(self.words.len() - 1) as u64))
    }

    pub fn number(&mut self, number: Scalar) -> Attempt<RuleItem> {
        match number {
            Scalar::Small(whole, 1) => return Ok(RuleItem::Whole(whole)),
            Scalar::Real(real) if !real.is_finite() => {
                return Err(Mishap::new("this gives no finite number"));
            }
            _ if number.bits() > MOST_BITS => return Err(too_many_digits()),
            _ => {}
        }
        self.spend(10 + 2 * number.bits())?;
        self.numbers.push(number);
        Ok(RuleItem::Number(self.numbers.len() as u64 - 1))
    }

    /// In arithmetic, `false` and `true` count as 0 and 1.
    #[inline]
    pub fn scalar(&self, item: RuleItem) -> Option<Scalar> {
        match item {
            RuleItem::Whole(whole) => Some(Scalar::whole(whole)),
            RuleItem::False => Some(Scalar::ZERO),
            RuleItem::True => Some(Scalar::ONE),
            RuleItem::Number(index) => Some(self.numbers[index as usize].clone()),
            _ => None,
        }
    }

    #[inline]
    pub fn entries(&self, slice: ListSlice) -> &[RuleItem] {
        &self.items[slice.start()..][..slice.length()]
    }

    pub fn pairs(&self, map: ListSlice) -> &[[RuleItem; 2]] {
        self.entries(map).as_chunks().0
    }

    /// Where a key is among a map's pairs, or else where it would go.
    #[inline]
    pub fn position(&self, map: ListSlice, key: i64) -> Result<usize, usize> {
        self.pairs(map).binary_search_by_key(&key, |pair| match pair[0] {
            RuleItem::Whole(known) => known,
            _ => unreachable!("a map's keys are whole numbers"),
        })
    }

    pub fn list(&mut self, entries: &[RuleItem]) -> Attempt<RuleItem> {
        self.slice(entries, entries.len()).map(RuleItem::List)
    }

    /// The pairs must be in the order of their keys.
    pub fn map(&mut self, pairs: &[RuleItem]) -> Attempt<RuleItem> {
        self.slice(pairs, pairs.len() / 2).map(RuleItem::Map)
    }

    #[inline]
    fn slice(&mut self, items: &[RuleItem], mut entries: usize) -> Attempt<ListSlice> {
        let mut depth: u8 = 1;
        for item in items {
            match item {
                RuleItem::List(inner) | RuleItem::Map(inner) => {
                    entries += inner.entries();
                    depth = depth.max(inner.depth() + 1);
                }
                // A long number takes the room of several entries.
                RuleItem::Number(index) => entries += self.numbers[*index as usize].bits() / 64,
                _ => {}
            }
        }
        if entries > MOST_ENTRIES {
            return Err(Mishap::too_long());
        }
        if depth > MOST_DEPTH {
            return Err(Mishap::overgrown(format!("lists may lie at most {MOST_DEPTH} deep")));
        }
        self.spend(items.len())?;
        let slice = ListSlice::new(self.items.len(), depth, entries, items.len());
        self.items.extend_from_slice(items);
        Ok(slice)
    }

    /// The steps that it takes to go through all of a value.
    pub fn weight(item: RuleItem) -> usize {
        match item {
            RuleItem::List(slice) | RuleItem::Map(slice) => 1 + slice.entries(),
            _ => 1,
        }
    }

    #[inline]
    pub fn are_equal(&self, a: RuleItem, b: RuleItem) -> bool {
        match (a, b) {
            (RuleItem::Whole(a), RuleItem::Whole(b)) => a == b,
            (RuleItem::Word(a), RuleItem::Word(b)) => a == b,
            (RuleItem::Whole(_), RuleItem::Word(_)) | (RuleItem::Word(_), RuleItem::Whole(_)) => {
                false
            }
            _ => self.order(a, b, true).is_eq(),
        }
    }

    /// An order of all values: by kind, and then as a person would sort them. With `forgives`,
    /// inexact numbers that differ only by rounding are equal, which no sort can rely on.
    pub fn order(&self, a: RuleItem, b: RuleItem, forgives: bool) -> Ordering {
        match (a, b) {
            (RuleItem::Whole(a), RuleItem::Whole(b)) => a.cmp(&b),
            (RuleItem::Word(a), RuleItem::Word(b)) => {
                let letters =
                    |word: u64| self.words[word as usize].chars().flat_map(char::to_lowercase);
                letters(a).cmp(letters(b))
            }
            (RuleItem::List(a), RuleItem::List(b)) | (RuleItem::Map(a), RuleItem::Map(b)) => {
                let pairs = self.entries(a).iter().zip(self.entries(b));
                let mut orders = pairs.map(|(a, b)| self.order(*a, *b, forgives));
                orders.find(|order| order.is_ne()).unwrap_or(a.length().cmp(&b.length()))
            }
            _ => match (rank(a).cmp(&rank(b)), self.scalar(a), self.scalar(b)) {
                (Ordering::Equal, Some(a), Some(b)) if forgives => compare(&a, &b),
                (Ordering::Equal, Some(a), Some(b)) => match (&a, &b) {
                    (Scalar::Real(_), _) | (_, Scalar::Real(_)) => exactly(&a).cmp(&exactly(&b)),
                    _ => a.compare(&b),
                },
                (order, _, _) => order,
            },
        }
    }

    /// A value for a message, cut short if need be.
    pub fn brief(&self, item: RuleItem) -> String {
        shorten(&self.show(item), 80)
    }

    /// A value as it would be written in the rules.
    pub fn show(&self, item: RuleItem) -> String {
        match item {
            RuleItem::None => "none".into(),
            RuleItem::Whole(whole) => whole.to_string(),
            RuleItem::False => "false".into(),
            RuleItem::True => "true".into(),
            RuleItem::Word(word) => format!("'{}'", self.words[word as usize]),
            RuleItem::Number(index) => self.numbers[index as usize].to_string(),
            RuleItem::List(list) => {
                let entries: Vec<String> =
                    self.entries(list).iter().map(|it| self.show(*it)).collect();
                format!("[{}]", entries.join(", "))
            }
            RuleItem::Map(map) => {
                let pair = |[key, value]: &[RuleItem; 2]| {
                    format!("{} = {}", self.show(*key), self.show(*value))
                };
                let pairs: Vec<String> = self.pairs(map).iter().map(pair).collect();
                format!("{{ {} }}", pairs.join(", "))
            }
        }
    }

    /// The error for a value of the wrong kind.
    #[cold]
    pub fn unfit(&self, what: &str, wanted: &str, item: RuleItem) -> Mishap {
        let kind = match item {
            RuleItem::Word(_) => "the word ",
            RuleItem::List(_) => "the list ",
            RuleItem::Map(_) => "the map ",
            _ => "",
        };
        Mishap::new(format!("{what} needs {wanted}, not {kind}{}", self.brief(item)))
    }
}

/// As in an experiment's formulas, inexact numbers that differ only by rounding are equal.
pub fn compare(a: &Scalar, b: &Scalar) -> Ordering {
    let is_inexact = matches!((a, b), (Scalar::Real(_), _) | (_, Scalar::Real(_)));
    if is_inexact && is_close(a.real(), b.real()) { Ordering::Equal } else { a.compare(b) }
}

/// The fraction that a number is, even one that is only near what it stands for.
fn exactly(number: &Scalar) -> Option<dashu_ratio::RBig> {
    number.exact().or_else(|| number.real().try_into().ok())
}

fn rank(item: RuleItem) -> u8 {
    match item {
        RuleItem::None => 0,
        RuleItem::False | RuleItem::True => 1,
        RuleItem::Whole(_) | RuleItem::Number(_) => 2,
        RuleItem::Word(_) => 3,
        RuleItem::List(_) => 4,
        RuleItem::Map(_) => 5,
    }
}

pub fn too_many_digits() -> Mishap {
    Mishap::overgrown("a number is over the limit of 1,200 digits")
}

#[cold]
fn too_many_steps() -> Mishap {
    Mishap::new(format!("the turn is still going after {} steps", grouped(MOST_STEPS)))
        .hint("a loop must come to an end: see that something in it changes its condition")
}
