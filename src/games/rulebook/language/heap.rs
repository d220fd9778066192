//! The values of the language, and where their lists are kept.
//!
//! A list never changes once it is made, so a value is a few bytes that can be copied freely.

use std::cmp::Ordering;

use crate::base::error::Error;
use crate::base::words::{grouped, shorten};
use crate::formula::is_close;
use crate::model::scalar::Scalar;

/// A list's entries, with those of the lists within it; and how deep lists may lie within lists.
pub const MOST_ENTRIES: usize = 10_000;
const MOST_DEPTH: u8 = 8;

/// The bits of a numerator or a denominator: about 1,200 digits.
pub const MOST_BITS: usize = 4096;

/// In one pass through the rules. Each operation is a step, and so is each entry that it touches.
pub const MOST_STEPS: u64 = 5_000_000;

#[derive(Clone, Copy, Debug)]
pub enum Item {
    None,
    Whole(i64),
    Flag(bool),
    /// An index into the heap's words.
    Word(u32),
    /// Any other number, as an index into the heap's numbers.
    Number(u32),
    List(Slice),
    /// Its keys ascending, each followed by its value.
    Map(Slice),
}

#[derive(Clone, Copy, Debug)]
pub struct Slice {
    start: u32,
    length: u16,
    /// See [`MOST_ENTRIES`].
    entries: u16,
    depth: u8,
}

impl Slice {
    pub fn length(self) -> usize {
        self.length.into()
    }
}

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
    items: Vec<Item>,
    numbers: Vec<Scalar>,
    /// As first written.
    words: Vec<String>,
    /// The work done in this pass through the rules.
    pub steps: u64,
}

/// How full a heap was.
#[derive(Clone, Copy, Debug)]
pub struct Level(usize, usize);

impl Heap {
    pub fn level(&self) -> Level {
        Level(self.items.len(), self.numbers.len())
    }

    #[inline]
    pub fn used_since(&self, level: Level) -> usize {
        self.items.len() - level.0 + self.numbers.len() - level.1
    }

    /// Forgets all that was made since then.
    pub fn drain_to(&mut self, level: Level) {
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
    pub fn word(&mut self, text: &str) -> Attempt<Item> {
        const MOST_WORDS: usize = 1000;
        let lower = text.to_lowercase();
        let known = self.words.iter().position(|word| word.to_lowercase() == lower);
        if known.is_none() {
            if self.words.len() == MOST_WORDS {
                return Err(Mishap::new("a game may have up to 1,000 different words"));
            }
            self.words.push(text.to_owned());
        }
        Ok(Item::Word(known.unwrap_or(self.words.len() - 1) as u32))
    }

    pub fn number(&mut self, number: Scalar) -> Attempt<Item> {
        match number {
            Scalar::Small(whole, 1) => return Ok(Item::Whole(whole)),
            Scalar::Real(real) if !real.is_finite() => {
                return Err(Mishap::new("this gives no finite number"));
            }
            _ if number.bits() > MOST_BITS => return Err(too_many_digits()),
            _ => {}
        }
        self.spend(10 + 2 * number.bits())?;
        self.numbers.push(number);
        Ok(Item::Number(self.numbers.len() as u32 - 1))
    }

    /// In arithmetic, `false` and `true` count as 0 and 1.
    #[inline]
    pub fn scalar(&self, item: Item) -> Option<Scalar> {
        match item {
            Item::Whole(whole) => Some(Scalar::whole(whole)),
            Item::Flag(flag) => Some(Scalar::whole(flag.into())),
            Item::Number(index) => Some(self.numbers[index as usize].clone()),
            _ => None,
        }
    }

    #[inline]
    pub fn entries(&self, slice: Slice) -> &[Item] {
        &self.items[slice.start as usize..][..slice.length()]
    }

    pub fn pairs(&self, map: Slice) -> &[[Item; 2]] {
        self.entries(map).as_chunks().0
    }

    /// Where a key is among a map's pairs, or else where it would go.
    #[inline]
    pub fn position(&self, map: Slice, key: i64) -> Result<usize, usize> {
        self.pairs(map).binary_search_by_key(&key, |pair| match pair[0] {
            Item::Whole(known) => known,
            _ => unreachable!("a map's keys are whole numbers"),
        })
    }

    pub fn list(&mut self, entries: &[Item]) -> Attempt<Item> {
        self.slice(entries, entries.len()).map(Item::List)
    }

    /// The pairs must be in the order of their keys.
    pub fn map(&mut self, pairs: &[Item]) -> Attempt<Item> {
        self.slice(pairs, pairs.len() / 2).map(Item::Map)
    }

    #[inline]
    fn slice(&mut self, items: &[Item], mut entries: usize) -> Attempt<Slice> {
        let mut depth: u8 = 1;
        for item in items {
            if let Item::List(inner) | Item::Map(inner) = item {
                entries += usize::from(inner.entries);
                depth = depth.max(inner.depth + 1);
            }
        }
        if entries > MOST_ENTRIES {
            return Err(Mishap::too_long());
        }
        if depth > MOST_DEPTH {
            return Err(Mishap::overgrown(format!("lists may lie at most {MOST_DEPTH} deep")));
        }
        self.spend(items.len())?;
        let start = self.items.len() as u32;
        self.items.extend_from_slice(items);
        Ok(Slice { start, length: items.len() as u16, entries: entries as u16, depth })
    }

    /// The steps that it takes to go through all of a value.
    pub fn weight(item: Item) -> usize {
        match item {
            Item::List(slice) | Item::Map(slice) => 1 + usize::from(slice.entries),
            _ => 1,
        }
    }

    #[inline]
    pub fn are_equal(&self, a: Item, b: Item) -> bool {
        match (a, b) {
            (Item::Whole(a), Item::Whole(b)) => a == b,
            (Item::Word(a), Item::Word(b)) => a == b,
            _ => self.order(a, b, true).is_eq(),
        }
    }

    /// An order of all values: by kind, and then as a person would sort them. With `forgives`,
    /// inexact numbers that differ only by rounding are equal, which no sort can rely on.
    pub fn order(&self, a: Item, b: Item, forgives: bool) -> Ordering {
        match (a, b) {
            (Item::Whole(a), Item::Whole(b)) => a.cmp(&b),
            (Item::Flag(a), Item::Flag(b)) => a.cmp(&b),
            (Item::Word(a), Item::Word(b)) => {
                let letters =
                    |word: u32| self.words[word as usize].chars().flat_map(char::to_lowercase);
                letters(a).cmp(letters(b))
            }
            (Item::List(a), Item::List(b)) | (Item::Map(a), Item::Map(b)) => {
                let pairs = self.entries(a).iter().zip(self.entries(b));
                let mut orders = pairs.map(|(a, b)| self.order(*a, *b, forgives));
                orders.find(|order| order.is_ne()).unwrap_or(a.length.cmp(&b.length))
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
    pub fn brief(&self, item: Item) -> String {
        shorten(&self.show(item), 80)
    }

    /// A value as it would be written in the rules.
    pub fn show(&self, item: Item) -> String {
        match item {
            Item::None => "none".into(),
            Item::Whole(whole) => whole.to_string(),
            Item::Flag(flag) => flag.to_string(),
            Item::Word(word) => format!("'{}'", self.words[word as usize]),
            Item::Number(index) => self.numbers[index as usize].to_string(),
            Item::List(list) => {
                let entries: Vec<String> =
                    self.entries(list).iter().map(|it| self.show(*it)).collect();
                format!("[{}]", entries.join(", "))
            }
            Item::Map(map) => {
                let pair = |[key, value]: &[Item; 2]| {
                    format!("{} = {}", self.show(*key), self.show(*value))
                };
                let pairs: Vec<String> = self.pairs(map).iter().map(pair).collect();
                format!("{{ {} }}", pairs.join(", "))
            }
        }
    }

    /// The error for a value of the wrong kind.
    #[cold]
    pub fn unfit(&self, what: &str, wanted: &str, item: Item) -> Mishap {
        let kind = match item {
            Item::Word(_) => "the word ",
            Item::List(_) => "the list ",
            Item::Map(_) => "the map ",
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

fn rank(item: Item) -> u8 {
    match item {
        Item::None => 0,
        Item::Flag(_) => 1,
        Item::Whole(_) | Item::Number(_) => 2,
        Item::Word(_) => 3,
        Item::List(_) => 4,
        Item::Map(_) => 5,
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
