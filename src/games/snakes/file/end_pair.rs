//! Finds the pairs of column names or keys that hold the two ends of a jump, such as `from` and
//! `to`.

use super::vocabulary::{Direction, End, Words};
use crate::base::error::{Error, Result};

/// Pairing takes quadratic time, and no real spreadsheet has this many ends side by side.
const MAX_ENDS: usize = 200;

#[derive(Clone, Copy, Debug)]
pub struct EndPair {
    /// The index of the source or, if `by_height` is set, of the upper end.
    pub first: usize,
    pub second: usize,
    by_height: bool,
    /// The kind of jump that the names state, as in `snake_start`.
    pub named_kind: Option<Direction>,
    /// "Head" and "tail" imply a snake, whereas "top" and "bottom" could be either kind.
    implied_kind: Option<Direction>,
}

impl EndPair {
    pub fn in_order(first: usize, second: usize) -> Self {
        Self { first, second, by_height: false, named_kind: None, implied_kind: None }
    }

    /// Returns every pair of ends among the names, from left to right. The result is empty if the
    /// pairing is ambiguous.
    pub fn find(names: &[Words]) -> Vec<Self> {
        // Prefer fully recognised names: beside `from` and `to`, `start_date` and `end_date` are
        // not a jump.
        let plain = pair_up(names, |name| name.end().filter(|_| name.is_known_end()));
        if !plain.is_empty() {
            return plain;
        }
        pair_up(names, Words::end)
    }

    pub fn contains(&self, index: usize) -> bool {
        self.first == index || self.second == index
    }

    /// Returns the indices of the source and the target, and the direction that the jump must have.
    /// An `explicit` kind takes precedence over one in the names, and that over the `section`'s.
    pub fn orient(
        self,
        explicit: Option<Direction>,
        section: Option<Direction>,
    ) -> Result<(usize, usize, Option<Direction>)> {
        match explicit.or(self.named_kind).or(section).or(self.implied_kind) {
            None if self.by_height => {
                Err(Error::input("a top and a bottom do not tell a snake from a ladder")
                    .hint("say which it is, or name the ends `from` and `to`"))
            }
            Some(Direction::Up) if self.by_height => {
                Ok((self.second, self.first, Some(Direction::Up)))
            }
            direction => Ok((self.first, self.second, direction)),
        }
    }
}

struct Candidate {
    index: usize,
    end: End,
    kind: Option<Direction>,
}

/// Pairs each end with the next opposite end, preferring one of the same kind.
fn pair_up(names: &[Words], end_of: impl Fn(&Words) -> Option<End>) -> Vec<EndPair> {
    let mut unpaired: Vec<Candidate> = Vec::new();
    for (index, name) in names.iter().enumerate() {
        if let Some(end) = end_of(name) {
            unpaired.push(Candidate { index, end, kind: name.direction() });
        }
    }
    if unpaired.iter().all(|it| it.kind.is_some()) {
        for candidate in &mut unpaired {
            candidate.end = to_source_or_target(candidate.end, candidate.kind);
        }
    }
    let mut pairs: Vec<EndPair> = Vec::new();
    while (1..=MAX_ENDS).contains(&unpaired.len()) {
        let one = unpaired.remove(0);
        let is_same_axis = |other: &Candidate| [one.end, one.end.opposite()].contains(&other.end);
        let same_kind = unpaired.iter().position(|it| is_same_axis(it) && it.kind == one.kind);
        let any_kind = unpaired
            .iter()
            .position(|it| is_same_axis(it) && (it.kind.is_none() || one.kind.is_none()));
        let Some(at) = same_kind.or(any_kind) else { continue };
        let other = unpaired.remove(at);
        if other.end == one.end {
            return Vec::new();
        }
        let (first, second) = match one.end {
            End::Source | End::Upper => (one, other),
            End::Target | End::Lower => (other, one),
        };
        let by_height = first.end == End::Upper;
        let is_snake = by_height && !names[first.index].has_any("top");
        pairs.push(EndPair {
            first: first.index,
            second: second.index,
            by_height,
            named_kind: first.kind.or(second.kind),
            implied_kind: is_snake.then_some(Direction::Down),
        });
    }
    pairs
}

/// Converts an upper or lower end to a source or target, given the kind of jump, so that
/// `snake_head` pairs with `snake_end`.
fn to_source_or_target(end: End, kind: Option<Direction>) -> End {
    match (end, kind) {
        (End::Upper, Some(Direction::Down)) | (End::Lower, Some(Direction::Up)) => End::Source,
        (End::Lower, Some(Direction::Down)) | (End::Upper, Some(Direction::Up)) => End::Target,
        _ => end,
    }
}
