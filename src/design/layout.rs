//! The layout rules, which make a designed board pleasant to look at and to play on. Distances are
//! between the centres of squares, in squares.

use strum::VariantArray;

use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::games::snakes::board::{GridLayout, Jump};
use crate::games::snakes::features::{GridPos, Segment};
use crate::games::snakes::rules::Snakes;
use crate::games::snakes::stats::times_taken;
use crate::model::game::TabularRules;

pub const MAX_COLUMNS_PER_ROW: u32 = 2;
const MIN_DISTANCE: f64 = 0.7;
const JUMPS_PER_CROSSING: usize = 5;
/// Each quarter of the board must hold at least one end in this many.
const ENDS_PER_REQUIRED_END: usize = 6;
const MIN_USES: f64 = 0.1;

/// The preferences: no jump is shorter than this, and each kind has one jump in so many.
const PREFERRED_MIN_LENGTH: u32 = 3;
const JUMPS_PER_PREFERRED_KIND: usize = 3;

/// In [`Layout::untidiness`], a violation of a rule counts as this many unmet preferences.
pub const RULE_WEIGHT: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Rule {
    Upright,
    NotTooLong,
    Apart,
    Spread,
    Used,
}

impl Rule {
    /// The rule's name and what it demands, for use in a sentence.
    pub fn description(self) -> &'static str {
        match self {
            Self::Upright => {
                "“upright” (a jump spans at least one row, and at most two columns for each)"
            }
            Self::NotTooLong => "“not too long” (a jump spans at most half the rows)",
            Self::Apart => "“apart” (jumps keep clear of each other's ends, and seldom cross)",
            Self::Spread => "“spread” (each quarter of the board has its share of the ends)",
            Self::Used => "“used” (each jump is taken at least 0.1 times a game)",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Layout {
    pub grid: GridLayout,
    /// The rules that apply.
    rules: Vec<Rule>,
    /// The sorted jumps of a board that is being edited, which the rules do not bind.
    exempt: Vec<Jump>,
    /// Preferences steer the proposals, but are no part of a board's score.
    avoids_stubs: bool,
    mixes_kinds: bool,
}

impl Layout {
    /// `original` is the board that is being edited. Its spread is not the editor's to repair.
    pub fn new(squares: u32, original: Option<&[Jump]>) -> Self {
        let rules = Rule::VARIANTS
            .iter()
            .copied()
            .filter(|rule| *rule != Rule::Spread || original.is_none());
        Self {
            grid: GridLayout::of(squares),
            rules: rules.collect(),
            exempt: original.unwrap_or(&[]).to_vec(),
            avoids_stubs: false,
            mixes_kinds: false,
        }
    }

    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    /// Also avoids very short jumps and, if `mixes_kinds` is set, a board of nearly one kind.
    pub fn with_preferences(&self, mixes_kinds: bool) -> Self {
        Self { avoids_stubs: true, mixes_kinds, ..self.clone() }
    }

    pub fn without(&self, lifted: Rule) -> Self {
        Self {
            rules: self.rules.iter().copied().filter(|rule| *rule != lifted).collect(),
            ..self.clone()
        }
    }

    /// The most rows that a jump may span.
    pub fn max_rows(&self) -> u32 {
        self.grid.lines / 2
    }

    /// The rules that the board breaks.
    pub fn broken_rules(&self, rules: &Snakes, cancel: &CancelToken) -> Result<Vec<Rule>> {
        let (jumps, unused) = (&rules.board().jumps, self.usage_violation(rules, cancel)?);
        let is_broken = |rule: &Rule| {
            if *rule == Rule::Used { unused > 0.0 } else { self.excess(*rule, jumps) > 0 }
        };
        Ok(self.rules.iter().copied().filter(is_broken).collect())
    }

    /// How far the board is from meeting the rules: 0 if it meets them all. It moves in steps, so
    /// that boards which cannot meet them still tie, and are then ranked by the objective.
    pub fn violation(&self, rules: &Snakes, cancel: &CancelToken) -> Result<f64> {
        let geometric: u32 =
            self.rules.iter().map(|rule| self.excess(*rule, &rules.board().jumps)).sum();
        Ok(f64::from(geometric) + self.usage_violation(rules, cancel)?)
    }

    /// How far the jumps are from meeting the preferences and the rules that need no solving.
    pub fn untidiness(&self, jumps: &[Jump]) -> u32 {
        self.untidiness_terms(jumps).sum()
    }

    /// Whether the untidiness is at most `limit`. It stops at the first term that exceeds it.
    pub fn is_within(&self, jumps: &[Jump], limit: u32) -> bool {
        self.untidiness_terms(jumps).try_fold(limit, u32::checked_sub).is_some()
    }

    fn untidiness_terms(&self, jumps: &[Jump]) -> impl Iterator<Item = u32> {
        let snakes = jumps.iter().filter(|jump| jump.is_snake()).count();
        let wanted = if self.mixes_kinds { jumps.len() / JUMPS_PER_PREFERRED_KIND } else { 0 };
        let missing = wanted.saturating_sub(snakes.min(jumps.len() - snakes));
        let stubs = jumps.iter().filter(|jump| self.is_stub(**jump)).count();
        let rules = self.rules.iter().map(|rule| RULE_WEIGHT * self.excess(*rule, jumps));
        std::iter::once((missing + stubs) as u32).chain(rules)
    }

    fn is_stub(&self, jump: Jump) -> bool {
        self.avoids_stubs
            && jump.source.abs_diff(jump.target) < PREFERRED_MIN_LENGTH
            && self.binds(&jump)
    }

    /// Whether a jump meets the rules that concern it alone.
    pub fn allows_shape(&self, jump: Jump) -> bool {
        let is_met = |rule: &Rule| !self.rules.contains(rule) || self.excess(*rule, &[jump]) == 0;
        [Rule::Upright, Rule::NotTooLong].iter().all(is_met)
    }

    /// Whether `jump` has a valid shape, and neither touches nor crosses any of `others`.
    pub fn is_clear(&self, jump: Jump, others: &[Jump]) -> bool {
        let segment = Segment::of(self.grid, jump);
        let is_apart =
            |other: &Jump| conflicts(segment, Segment::of(self.grid, *other)) == (0, false);
        self.allows_shape(jump) && !self.is_stub(jump) && others.iter().all(is_apart)
    }

    fn binds(&self, jump: &Jump) -> bool {
        self.exempt.binary_search(jump).is_err()
    }

    fn excess(&self, rule: Rule, jumps: &[Jump]) -> u32 {
        let spans = jumps
            .iter()
            .filter(|jump| self.binds(jump))
            .map(|jump| Segment::of(self.grid, *jump).span());
        match rule {
            Rule::Upright => {
                spans.filter(|(rows, columns)| *columns > MAX_COLUMNS_PER_ROW * rows).count() as u32
            }
            Rule::NotTooLong => spans.map(|(rows, _)| rows.saturating_sub(self.max_rows())).sum(),
            Rule::Apart => self.crowding(jumps),
            Rule::Spread => self.missing_ends(jumps),
            Rule::Used => 0,
        }
    }

    /// The number of ends that are too near another jump, plus the crossings beyond the allowance.
    fn crowding(&self, jumps: &[Jump]) -> u32 {
        let segments: Vec<(Segment, bool)> =
            jumps.iter().map(|jump| (Segment::of(self.grid, *jump), self.binds(jump))).collect();
        let (mut near_ends, mut new_crossings, mut allowance) =
            (0, 0u32, (jumps.len() / JUMPS_PER_CROSSING) as u32);
        for (index, (segment, is_bound)) in segments.iter().enumerate() {
            for (other, is_other_bound) in &segments[..index] {
                let (near, is_crossing) = conflicts(*segment, *other);
                if *is_bound || *is_other_bound {
                    (near_ends, new_crossings) =
                        (near_ends + near, new_crossings + u32::from(is_crossing));
                } else {
                    allowance = allowance.saturating_sub(is_crossing.into());
                }
            }
        }
        near_ends + new_crossings.saturating_sub(allowance)
    }

    fn missing_ends(&self, jumps: &[Jump]) -> u32 {
        let GridLayout { columns, lines } = self.grid;
        let (mut by_row, mut by_column): ([u32; 4], [u32; 4]) = Default::default();
        for square in jumps.iter().flat_map(|jump| [jump.source, jump.target]) {
            let (line, column) = self.grid.cell(square);
            by_row[(4 * (lines - 1 - line) / lines) as usize] += 1;
            by_column[(4 * column / columns) as usize] += 1;
        }
        let required = (2 * jumps.len() / ENDS_PER_REQUIRED_END) as u32;
        // With fewer than four rows or columns, some quarters do not exist.
        let missing = |ends: [u32; 4], size: u32| -> u32 {
            let quarters =
                (0..4).filter(|quarter| size >= 4 || (0..size).any(|it| 4 * it / size == *quarter));
            quarters.map(|quarter| required.saturating_sub(ends[quarter as usize])).sum()
        };
        missing(by_row, lines) + missing(by_column, columns)
    }

    /// Each jump adds up to 1, in tenths.
    fn usage_violation(&self, rules: &Snakes, cancel: &CancelToken) -> Result<f64> {
        if !self.rules.contains(&Rule::Used) {
            return Ok(0.0);
        }
        let uses = times_taken(rules, &rules.table(), cancel)?;
        let bound = rules.board().jumps.iter().zip(uses).filter(|(jump, _)| self.binds(jump));
        Ok(bound.map(|(_, uses)| (10.0 * (1.0 - uses / MIN_USES)).ceil().max(0.0)).sum::<f64>()
            / 10.0)
    }
}

/// How many of the four ends are too near the other segment, and whether the two cross.
fn conflicts(a: Segment, b: Segment) -> (u32, bool) {
    if !a.may_touch(b) {
        return (0, false);
    }
    let near = |ends: [GridPos; 2], other: Segment| {
        ends.iter().filter(|end| other.distance_to(**end) < MIN_DISTANCE).count() as u32
    };
    (near(a.ends(), b) + near(b.ends(), a), a.crosses(b))
}
