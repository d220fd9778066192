//! The word lists that the board reader recognises for jumps, their ends and a board's size, and
//! the classification of keys and headings by them.

use crate::games::snakes::special::SquareEffect;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    Down,
    Up,
}

impl Direction {
    /// Parses a kind of jump that is abbreviated to `S` or `L`.
    pub fn from_letter(text: &str) -> Option<Self> {
        match text {
            "s" | "S" => Some(Self::Down),
            "l" | "L" => Some(Self::Up),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Source,
    Target,
    /// Whether `Upper` or `Lower` is the source depends on the kind of jump.
    Upper,
    Lower,
}

impl End {
    pub fn opposite(self) -> Self {
        match self {
            Self::Source => Self::Target,
            Self::Target => Self::Source,
            Self::Upper => Self::Lower,
            Self::Lower => Self::Upper,
        }
    }
}

/// A way to state how large a board is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dimension {
    /// The key `size`, which is always the side.
    Side,
    /// A key such as `boardSize`, which may mean either the side or the number of squares.
    SideOrSquares,
    Squares,
    Rows,
    Columns,
}

const DOWN: &str = "snake chute slide down serpent serpiente schlange schlangen";
const UP: &str = "ladder up escalera echelle échelle leiter leitern";
pub const JUMPS: &str = "jump move portal teleport transition shortcut";
const SOURCE: &str = "from source src start starting begin beginning origin entry";
const TARGET: &str = "to target dst dest destination end ending exit finish goal";
const UPPER: &str = "head mouth top";
const LOWER: &str = "tail bottom foot base";

/// These words are ambiguous, in English or in their own languages, so they match only as a whole
/// name.
const STANDALONE_SOURCE: &str = "von anfang van fra från de da desde inicio início origen origem \
                                 debut début depart départ inizio partenza od current old before key in first";
const STANDALONE_TARGET: &str = "nach bis zu ende ziel naar til till a à vers hasta para até fin \
                                 fim destino arrivee arrivée fine arrivo do next new after value out second stop";

const SQUARE: &str = "square position pos cell tile field space";

/// Stop words, which may accompany the words above without changing their meaning.
const FILLER: &str = "the of and at on in is an goes go leads takes you number num no id index \
                      point location board game map list dict pair data put add push append set \
                      insert new action";

/// Columns and keys that only identify a jump or a board.
const LABELS: &str = "name title label id no nr num number index idx row item color colour";
const NOTES: &str = "description comment note remark author version schema";

/// Columns that hold a distance, which must never be taken for a square.
const DISTANCES: &str = "offset delta change shift length distance step";

/// Words for coordinates, so that `start_row` is not mistaken for a square.
pub const COORDINATES: &str = "row col column x y";

/// Stems that are split out of compounds such as `snakehead`.
const STEMS: [&str; 5] = ["square", "position", "snake", "ladder", "board"];

/// The lower-case words of a key, a heading or the text beside a number, split at non-letters and
/// at camel-case boundaries.
pub struct Words {
    words: Vec<String>,
}

impl Words {
    pub fn new(text: &str) -> Self {
        let mut spaced = String::new();
        let mut previous = ' ';
        for letter in text.chars() {
            if !letter.is_alphabetic() || (letter.is_uppercase() && previous.is_lowercase()) {
                spaced.push(' ');
            }
            if letter.is_alphabetic() {
                spaced.extend(letter.to_lowercase());
            }
            previous = letter;
        }
        let mut words: Vec<String> = Vec::new();
        for word in spaced.split_whitespace() {
            let mut parts = word.to_owned();
            for stem in STEMS {
                if word.contains(stem) && !is_in_list(word, stem) {
                    parts = parts.replace(stem, &format!(" {stem} "));
                }
            }
            words.extend(parts.split_whitespace().map(str::to_owned));
        }
        Self { words }
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    pub fn has_any(&self, list: &str) -> bool {
        self.words.iter().any(|word| is_in_list(word, list))
    }

    /// Whether there is at least one word, and every word is in one of the lists.
    fn consists_of(&self, lists: &[&str]) -> bool {
        !self.is_empty()
            && self.words.iter().all(|word| lists.iter().any(|it| is_in_list(word, it)))
    }

    /// Whether every word is in the vocabulary of jumps, or is a single letter.
    pub fn is_all_known(&self) -> bool {
        let lists = [DOWN, UP, JUMPS, SOURCE, TARGET, UPPER, LOWER, SQUARE, FILLER];
        let is_known = |word: &String| lists.iter().any(|list| is_in_list(word, list));
        self.words.iter().all(|word| word.chars().count() == 1 || is_known(word))
    }

    /// Returns the kind of jump that is named, or `None` if neither or both are.
    pub fn direction(&self) -> Option<Direction> {
        match (self.has_any(DOWN), self.has_any(UP)) {
            (true, false) => Some(Direction::Down),
            (false, true) => Some(Direction::Up),
            _ => None,
        }
    }

    /// Like [`Self::direction`], but no other words may be present: "Snake pit" is only a name.
    pub fn exact_direction(&self) -> Option<Direction> {
        self.direction().filter(|_| self.consists_of(&[DOWN, UP, "action"]))
    }

    /// Like [`Self::direction`], but also accepts the letters `S` and `L`.
    pub fn direction_or_letter(&self) -> Option<Direction> {
        self.direction().or_else(|| self.words.iter().find_map(|it| Direction::from_letter(it)))
    }

    pub fn has_kind(&self) -> bool {
        self.has_any(DOWN) || self.has_any(UP) || self.has_any("s l")
    }

    /// Whether there is a single letter with no known meaning, such as the `x` in `8 x 5`.
    pub fn has_stray_letter(&self) -> bool {
        self.words.iter().any(|word| word.len() == 1 && !is_in_list(word, "s l a"))
    }

    /// Returns the end of a jump that the words name, if they name exactly one.
    pub fn end(&self) -> Option<End> {
        if self.words.len() == 1 && self.has_any(STANDALONE_SOURCE) {
            return Some(End::Source);
        }
        if self.words.len() == 1 && self.has_any(STANDALONE_TARGET) {
            return Some(End::Target);
        }
        let ends = [
            (SOURCE, End::Source),
            (TARGET, End::Target),
            (UPPER, End::Upper),
            (LOWER, End::Lower),
        ];
        let mut named = ends.into_iter().filter(|(list, _)| self.has_any(list));
        let (_, end) = named.next()?;
        (named.next().is_none() && !self.has_any(COORDINATES)).then_some(end)
    }

    /// Whether the words name an end in English, and are all in the vocabulary of jumps.
    pub fn is_known_end(&self) -> bool {
        self.is_all_known() && [SOURCE, TARGET, UPPER, LOWER].iter().any(|list| self.has_any(list))
    }

    /// Whether the words only mean "square", without saying which end it is.
    pub fn is_square(&self) -> bool {
        self.consists_of(&[SQUARE])
    }

    pub fn is_distance(&self) -> bool {
        self.has_any(DISTANCES)
    }

    /// Whether the words name jumps, as `snakes`, `LADDER_MAP` and `jumps` do, but `snake_heads`
    /// does not.
    pub fn names_jumps(&self) -> bool {
        (self.has_any(DOWN) || self.has_any(UP) || self.has_any(JUMPS)) && self.end().is_none()
    }

    /// Whether the word for the jumps is a plural.
    pub fn is_plural(&self) -> bool {
        let is_jump = |word: &str| [DOWN, UP, JUMPS].iter().any(|list| is_in_list(word, list));
        self.words.iter().any(|word| word.ends_with('s') && is_jump(word))
    }

    /// Whether the words name a wrapper around the whole board, such as `board` or `gameConfig`.
    pub fn names_board(&self) -> bool {
        self.consists_of(&["board grid game config setting layout"])
    }

    pub fn is_label(&self) -> bool {
        self.consists_of(&[LABELS, DOWN, UP, JUMPS, "board"]) && self.has_any(LABELS)
    }

    pub fn is_note(&self) -> bool {
        self.consists_of(&[NOTES])
    }

    /// Whether the words name an unrelated setting, such as `players`, and so are not a mistyped
    /// square.
    pub fn is_other_setting(&self) -> bool {
        self.has_any("player dice die turn seed game round version board")
    }

    /// Returns the effect that is named by words such as `miss_turn`, "Miss a turn" or
    /// `rollAgainSquares`.
    pub fn effect(&self) -> Option<SquareEffect> {
        let names = |action: &str, object: &str| {
            self.has_any(action)
                && self.has_any(object)
                && self.consists_of(&[action, object, SQUARE, "a one"])
        };
        if names("miss skip lose", "turn go") {
            return Some(SquareEffect::MissTurn);
        }
        names("roll throw", "again").then_some(SquareEffect::RollAgain)
    }

    pub fn is_total(&self) -> bool {
        self.consists_of(&["grand sub total subtotal sum"])
    }

    pub fn dimension(&self) -> Option<Dimension> {
        let filler = "the of number num no n total count board grid game";
        let mut words = self.words.iter().filter(|word| !is_in_list(word, filler));
        let (Some(word), None) = (words.next(), words.next()) else { return None };
        match word.as_str() {
            "size" if self.words.len() == 1 => Some(Dimension::Side),
            "side" => Some(Dimension::Side),
            "size" | "dimension" | "dimensions" => Some(Dimension::SideOrSquares),
            "squares" | "cells" | "tiles" | "fields" | "spaces" => Some(Dimension::Squares),
            "rows" | "height" => Some(Dimension::Rows),
            "cols" | "columns" | "width" => Some(Dimension::Columns),
            _ => None,
        }
    }
}

/// Whether the word, or its singular, is in the space-separated list.
fn is_in_list(word: &str, list: &str) -> bool {
    let singular = word.strip_suffix('s').filter(|stem| stem.len() > 2);
    list.contains(singular.unwrap_or(word))
        && list.split(' ').any(|known| known == word || Some(known) == singular)
}

pub fn has_digit(text: &str) -> bool {
    text.contains(char::is_numeric)
}
