//! The words that people use for jumps and their ends.

use crate::base::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Down,
    Up,
}

impl Direction {
    pub fn named(name: &str) -> Option<Self> {
        match name.trim().to_lowercase().trim_end_matches('s') {
            "snake" | "chute" | "slide" => Some(Self::Down),
            "ladder" => Some(Self::Up),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Source,
    Target,
    /// Which of these two is the source depends on the kind of jump.
    Upper,
    Lower,
}

impl End {
    /// Also finds the word within `From square` or `startSquare`.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.to_lowercase().replace("square", " ").replace("position", " ");
        let mut ends = name.split(|c: char| !c.is_alphabetic()).filter_map(|word| match word {
            "from" | "source" | "src" | "start" | "begin" | "origin" | "entry" => {
                Some(Self::Source)
            }
            "to" | "target" | "dst" | "dest" | "destination" | "end" | "exit" | "finish"
            | "goal" => Some(Self::Target),
            "head" | "mouth" | "top" => Some(Self::Upper),
            "tail" | "bottom" | "foot" | "base" => Some(Self::Lower),
            _ => None,
        });
        ends.next().filter(|_| ends.next().is_none())
    }
}

/// Which two of several named fields hold a jump.
#[derive(Clone, Copy, Debug)]
pub struct Ends {
    first: usize,
    second: usize,
    /// The first is the upper end, not necessarily the source.
    by_height: bool,
    /// A head and a tail are a snake's. A top and a bottom could be either kind's.
    implied: Option<Direction>,
}

impl Ends {
    pub const IN_ORDER: Self = Self { first: 0, second: 1, by_height: false, implied: None };

    pub fn find<T: AsRef<str>>(names: &[T]) -> Option<Self> {
        let only = |end: End| {
            let mut found =
                (0..names.len()).filter(|index| End::named(names[*index].as_ref()) == Some(end));
            found.next().filter(|_| found.next().is_none())
        };
        if let (Some(first), Some(second)) = (only(End::Source), only(End::Target)) {
            return Some(Self { first, second, ..Self::IN_ORDER });
        }
        let (first, second) = (only(End::Upper)?, only(End::Lower)?);
        let is_snake = !names[first].as_ref().to_lowercase().contains("top");
        let implied = is_snake.then_some(Direction::Down);
        Some(Self { first, second, by_height: true, implied })
    }

    /// The fields of the source and the target, and the direction that they must agree with.
    pub fn orient(self, stated: Option<Direction>) -> Result<(usize, usize, Option<Direction>)> {
        match stated.or(self.implied) {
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
