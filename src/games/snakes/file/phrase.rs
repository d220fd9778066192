//! Parses free text such as `Snakes: 16 -> 6, 47 -> 26`, by splitting it into numbers and the gaps
//! between them.

use super::draft::{BoardDraft, WarningKind, coordinates_error};
use super::end_pair::EndPair;
use super::vocabulary::{Dimension, Direction, End, JUMPS, Words, has_digit};
use crate::base::error::{Error, Result};
use crate::base::source::SourceSpan;
use crate::base::text::truncate_text;
use crate::input::number::{COMMA_HINT, Number, has_comma_in_number};

pub struct Phrase<'a> {
    pub numbers: Vec<&'a str>,
    /// The text before each number, followed by the text after the last one.
    pub gaps: Vec<&'a str>,
    span: &'a SourceSpan,
}

impl<'a> Phrase<'a> {
    pub fn new(text: &'a str, span: &'a SourceSpan) -> Self {
        let is_in_word = |c: char| c.is_alphanumeric() || "_.#/+".contains(c);
        let mut phrase = Self { numbers: Vec::new(), gaps: Vec::new(), span };
        let (mut gap_start, mut end) = (0, 0);
        while let Some(skipped) = text[end..].find(is_in_word) {
            let mut start = end + skipped;
            end = text[start..].find(|c| !is_in_word(c)).map_or(text.len(), |at| start + at);
            if Number::parse(&text[start..end]).is_none() {
                continue;
            }
            // The dash in `9-6` joins two squares, and that in `9 -6` is a sign.
            if let Some(before) = text[..start].strip_suffix(['-', '−'])
                && !before.ends_with(|c: char| c.is_alphanumeric() || c == '-')
            {
                start = before.len();
            }
            phrase.gaps.push(&text[gap_start..start]);
            phrase.numbers.push(&text[start..end]);
            gap_start = end;
        }
        phrase.gaps.push(&text[gap_start..]);
        phrase
    }

    /// Reads a size such as `rows 4, cols 6` or `size 8 x 8`. Returns false if there is none.
    pub fn read_dimensions(&self, draft: &mut BoardDraft) -> Result<bool> {
        let prefixes = &self.gaps[..self.numbers.len()];
        let dimensions: Vec<Option<Dimension>> =
            prefixes.iter().map(|it| Words::new(it).dimension()).collect();
        if let ([Some(Dimension::Side | Dimension::SideOrSquares), None], [rows, columns]) =
            (&dimensions[..], &self.numbers[..])
            && ["", "x", "×", "by", ","].contains(&self.gaps[1].trim())
        {
            draft.declare_sides(
                parse_square(rows, self.span)?,
                parse_square(columns, self.span)?,
                self.span,
            );
            return Ok(true);
        }
        let suffix = self.gaps[self.numbers.len()];
        // As in "64 squares".
        if let [number] = self.numbers[..]
            && let Some(Dimension::Squares) = Words::new(suffix).dimension()
            && !has_digit(suffix)
            && (dimensions[0].is_some() || !prefixes[0].contains(char::is_alphanumeric))
        {
            draft.declare_dimension(
                Dimension::Squares,
                suffix,
                parse_square(number, self.span)?,
                self.span,
            );
            return Ok(true);
        }
        let is_named = |prefix: &&str| prefix.contains(char::is_alphabetic) && !has_digit(prefix);
        if dimensions.iter().all(Option::is_none) || !prefixes.iter().all(is_named) {
            return Ok(false);
        }
        for ((prefix, number), dimension) in prefixes.iter().zip(&self.numbers).zip(dimensions) {
            let name = prefix.trim_matches(|c: char| !c.is_alphabetic());
            match dimension {
                Some(dimension) => draft.declare_dimension(
                    dimension,
                    name,
                    parse_square(number, self.span)?,
                    self.span,
                ),
                None => {
                    draft.warn(WarningKind::UnusedSetting, &format!("{name} {number}"), self.span)
                }
            }
        }
        if suffix.contains(char::is_alphanumeric) {
            draft.warn(WarningKind::NotAJump, suffix, self.span);
        }
        Ok(true)
    }

    /// Reads a list such as `miss_turn,11,33` or `Roll again: 7`. Returns false if the text does
    /// not start with an effect's name.
    pub fn read_special_squares(
        &self,
        could_be_jump: bool,
        draft: &mut BoardDraft,
    ) -> Result<bool> {
        let Some(effect) = Words::new(self.gaps[0]).effect() else { return Ok(false) };
        if self.numbers.is_empty() {
            return Err(Error::input("the squares must follow on the same line").at(self.span));
        }
        let is_comma = |gap: &&str| {
            gap.split(|c: char| c.is_whitespace() || ",;|[]()\"".contains(c))
                .all(|word| word.is_empty() || word == "and")
        };
        if could_be_jump || has_digit(self.gaps[0]) || !self.gaps[1..].iter().all(is_comma) {
            let key = effect.key();
            return Err(Error::input(format!("this is not clearly a list of `{key}` squares"))
                .hint(format!("list each square, as in `{key},11,33`, above any header"))
                .at(self.span));
        }
        for number in &self.numbers {
            draft.add_special(parse_square(number, self.span)?, effect, self.span)?;
        }
        Ok(true)
    }

    /// Reads one or more jumps, each a pair of numbers.
    pub fn read_jumps(&self, section: Option<Direction>, draft: &mut BoardDraft) -> Result<()> {
        let terms: Vec<Words> = self.gaps.iter().map(|gap| Words::new(gap)).collect();
        self.check_is_pairs(&terms)?;
        let kind_in = |gap: usize| terms[gap].direction_or_letter();
        let kinds_follow = kind_in(0).is_none() && kind_in(self.numbers.len()).is_some();
        let mut kind: Option<Direction> = None;
        for first in (0..self.numbers.len()).step_by(2) {
            let beside = if kinds_follow { kind_in(first + 2) } else { kind_in(first).or(kind) };
            kind = beside.or(kind_in(first + 1));
            let (source, target, direction) = self
                .find_ends(&terms[first..first + 2])?
                .orient(kind, section)
                .map_err(|error| error.at(self.span))?;
            let source = parse_square(self.numbers[first + source], self.span)?;
            let target = parse_square(self.numbers[first + target], self.span)?;
            draft.add_jump(source, target, direction, self.span)?;
        }
        Ok(())
    }

    fn check_is_pairs(&self, terms: &[Words]) -> Result<()> {
        let error = |message: &str| Error::input(message).at(self.span);
        let count = self.numbers.len();
        // `snakes 8, ladders 3` gives two counts, not a snake from 8 to 3.
        let are_counts =
            count > 1 && terms[..2].iter().all(|it| it.names_jumps() && it.is_plural());
        if are_counts || terms.iter().any(|term| term.dimension().is_some()) {
            return Err(error("this line is a list of options, not of jumps")
                .hint("put the size on a line of its own, and list each jump, as in `16 -> 6`"));
        }
        let is_connector =
            |at: usize| self.gaps[at].contains(['>', '→']) || terms[at].is_known_end();
        // In `snake (4,3) (2,1)`, one jump has four numbers.
        let is_one_jump = count == 4
            && self.gaps[2].contains(['(', '['])
            && terms[2].is_empty()
            && terms[0].has_kind() != terms[4].has_kind()
            && !terms.iter().any(Words::is_plural);
        if count > 3
            && self.gaps[1].trim() == ","
            && (is_connector(2) || is_one_jump)
            && !is_connector(3)
        {
            return Err(coordinates_error(self.span));
        }
        for (at, (gap, term)) in self.gaps.iter().zip(terms).enumerate() {
            let is_label =
                |word: &str| word.strip_prefix('#').is_some_and(|it| it.parse::<u32>().is_ok());
            let mut words = gap.split([' ', '\t', ',', ';', ':']);
            if let Some(word) = words.find(|word| has_digit(word) && !is_label(word)) {
                parse_square(word, self.span)?;
            }
            // Any words must name a kind or an end. `start 1 5` names only one end, so it is not a
            // jump.
            let opens_pair = at % 2 == 0 && at + 1 < count;
            let is_expected = term.is_empty()
                || term.direction_or_letter().is_some()
                || term.has_any(JUMPS)
                || (count > 2 && term.has_any("and"))
                || (term.is_square() && self.gaps[(at | 1).min(count)].contains(['>', '→']))
                || (term.is_known_end() && (!opens_pair || is_connector(at + 1)));
            if !is_expected
                || !term.is_all_known()
                || term.has_stray_letter()
                || term.has_any("board game")
                || gap.contains(['<', '←', '×'])
            {
                return Err(error("this line is not a jump").hint(
                    "write a jump as `16 -> 6`, and the board's sides as `size 8 5`; start a comment \
                     with `#`; for rows with names, add a header such as `name,from,to`",
                ));
            }
        }
        // The gaps between pairs must outrank those within pairs, since `2 15 14 3` could be one
        // row of a table.
        let within = (1..count).step_by(2).filter(|gap| !terms[*gap].is_known_end());
        let max_rank_within = within.map(|gap| gap_rank(self.gaps[gap])).max();
        let min_rank_between = (2..count).step_by(2).map(|gap| gap_rank(self.gaps[gap])).min();
        if count == 0 || count % 2 == 1 || (count > 2 && max_rank_within >= min_rank_between) {
            return Err(error(
                "expected two squares on this line: where a jump starts, and where it ends",
            )
            .hint(
                "remove any numbering; with more columns, add a header that names `from` and `to`",
            ));
        }
        Ok(())
    }

    /// Determines which number is the source, from the words before each of the two.
    fn find_ends(&self, prefixes: &[Words]) -> Result<EndPair> {
        let named = |prefix: &Words| prefix.end().filter(|_| prefix.is_known_end());
        match (named(&prefixes[0]), named(&prefixes[1])) {
            (None | Some(End::Source), None | Some(End::Target)) => Ok(EndPair::in_order(0, 1)),
            _ => EndPair::find(prefixes).pop().ok_or_else(|| {
                Error::input("these words do not say which square the jump starts on")
                    .hint("name the ends `from` and `to`")
                    .at(self.span)
            }),
        }
    }
}

/// Ranks how strongly a gap separates two numbers, from 0 for an arrow to 5 for a bracket or a
/// word.
fn gap_rank(gap: &str) -> u8 {
    if gap.contains(|c: char| c.is_alphabetic() || "()[]{}".contains(c)) {
        5
    } else if gap.contains([';', '|']) {
        4
    } else if gap == "," {
        1
    } else if gap.contains(',') {
        3
    } else if !gap.trim().is_empty() {
        0
    } else if gap == " " {
        2
    } else {
        3
    }
}

pub fn parse_square(text: &str, span: &SourceSpan) -> Result<i64> {
    if let Some(square) = Number::parse(text).and_then(Number::as_integer) {
        return Ok(square);
    }
    if text.is_empty() {
        return Err(Error::input("a square is missing on this line").at(span));
    }
    let message = format!("a square must be an integer, not {:?}", truncate_text(text, 60));
    let error = Error::input(message).at(span);
    Err(if has_comma_in_number(text) { error.hint(COMMA_HINT) } else { error })
}

/// Parses the rows and columns of a size such as `10x10`.
pub fn parse_sides(text: &str) -> Option<(i64, i64)> {
    let (rows, columns) = text.split_once(['x', 'X', '×'])?;
    Some((rows.trim().parse().ok()?, columns.trim().parse().ok()?))
}
