//! Builds the search space from the limits on the number, the length and the position of jumps.

use super::layout::Layout;
use super::request::{DesignOption, Request};
use crate::base::error::{Error, Result};
use crate::base::progress::Observer;
use crate::base::text::{join_list, pluralize};
use crate::design::search::space::{JumpCount, SearchSpace};
use crate::games::snakes::board::{Board, Jump, MAX_SQUARES};
use crate::games::snakes::house_rules::HouseRules;
use crate::games::snakes::keys::{BOARD, LADDERS, SNAKES, SQUARES};
use crate::games::snakes::rules::Snakes;
use crate::input::int_list::parse_integers;
use crate::input::number::parse_count;
use crate::param::settings::Settings;

const MAX_COUNT: u32 = MAX_SQUARES as u32;

pub struct JumpLimits {
    snakes: Option<u32>,
    ladders: Option<u32>,
    jumps: Option<u32>,
    change: Option<u32>,
    min_jump: Option<u32>,
    max_jump: Option<u32>,
    no_snakes: Vec<String>,
    no_ladders: Vec<String>,
    any_layout: bool,
}

impl JumpLimits {
    pub fn new(request: &Request, observer: &dyn Observer) -> Result<Self> {
        let count = |option: DesignOption| {
            request.parse(option, |text| parse_count(text, MAX_COUNT, |it| observer.warning(it)))
        };
        Ok(Self {
            snakes: count(DesignOption::Snakes)?,
            ladders: count(DesignOption::Ladders)?,
            jumps: count(DesignOption::Jumps)?,
            change: count(DesignOption::Change)?,
            min_jump: count(DesignOption::MinJump)?,
            max_jump: count(DesignOption::MaxJump)?,
            no_snakes: request.all(DesignOption::NoSnakes),
            no_ladders: request.all(DesignOption::NoLadders),
            any_layout: request
                .parse(DesignOption::AnyLayout, |text| {
                    text.to_lowercase().parse().map_err(|_| "give true or false".into())
                })?
                .unwrap_or(false),
        })
    }

    /// Returns the rules on the initial board, and the space of boards to search.
    pub fn search_space(&self, settings: &Settings) -> Result<(Snakes, SearchSpace)> {
        let squares = settings.get(SQUARES);
        let (rules, jump_count) = match (settings.get(BOARD).attached(), self.change) {
            (Some(_), Some(max)) => {
                let rules = Snakes::new(settings)?;
                let original = rules.board().jumps.clone();
                (rules, JumpCount::Edits { original, max_edits: max })
            }
            (None, None) => {
                let rules = Snakes::from_board(
                    Board::plain(squares, Vec::new()),
                    HouseRules::of(settings),
                )?;
                (rules, self.jump_count(settings)?)
            }
            (Some(_), None) => {
                return Err(Error::input("`--board` needs `--change`").hint(
                    "say how many of its jumps may be moved, added or removed: `--change 2`",
                ));
            }
            (None, Some(_)) => {
                return Err(Error::input("`--change` needs a board to change")
                    .hint("add `--board classic`, or the path of a board file"));
            }
        };
        let (min, max) = (self.min_jump.unwrap_or(1).max(1), self.max_jump.unwrap_or(MAX_COUNT));
        if min > max {
            return Err(Error::input(format!(
                "no jump is at least {} long and at most {max}",
                pluralize(min, "square")
            )));
        }
        let original = self.change.map(|_| &rules.board().jumps[..]);
        let mut space = SearchSpace {
            layout: (!self.any_layout).then(|| Layout::new(squares, original)),
            jump_count,
            ends: 1..squares,
            lengths: min..=max,
            no_snakes: parse_excluded_squares("--no-snakes", &self.no_snakes, squares)?,
            no_ladders: parse_excluded_squares("--no-ladders", &self.no_ladders, squares)?,
        };
        // A jump from a special square would disable it, because no token could stay there.
        for &square in rules.board().special.0.keys() {
            if rules.board().jump_from(square).is_none() {
                space.no_snakes[square as usize] = true;
                space.no_ladders[square as usize] = true;
            }
        }
        self.check_original_jumps(&space)?;
        Ok((rules, space))
    }

    fn jump_count(&self, settings: &Settings) -> Result<JumpCount> {
        let squares = settings.get(SQUARES);
        let capacity = (squares - 1) / 2;
        let remaining_after = |other: Option<u32>| capacity.saturating_sub(other.unwrap_or(0));
        let snakes = self.snakes.unwrap_or(settings.get(SNAKES).min(remaining_after(self.ladders)));
        let ladders =
            self.ladders.unwrap_or(settings.get(LADDERS).min(remaining_after(self.snakes)));
        let jump_count =
            self.jumps.map_or(JumpCount::PerKind { snakes, ladders }, JumpCount::Total);
        if self.jumps.unwrap_or(snakes + ladders) > capacity {
            return Err(Error::input(format!(
                "{} do not fit: a board of {squares} squares has room for {}",
                jump_count_text(&jump_count),
                pluralize(capacity, "jump")
            )));
        }
        Ok(jump_count)
    }

    /// The limits also apply to the original jumps, so each one that violates them uses up an edit.
    fn check_original_jumps(&self, space: &SearchSpace) -> Result<()> {
        let violating = space.original().iter().filter(|jump| !space.allows_jump(**jump));
        let mut names: Vec<String> = violating.map(Jump::to_string).collect();
        let count = names.len();
        let Some(max) = self.change.filter(|max| count > *max as usize) else { return Ok(()) };
        if count > 8 {
            names.splice(7.., [format!("{} more", count - 7)]);
        }
        let names = join_list(&names, "and");
        Err(Error::input(format!("the limits rule out {names}, but `--change` is only {max}"))
            .hint(format!("loosen the limits, or give `--change {count}` or more")))
    }
}

pub fn jump_count_text(jump_count: &JumpCount) -> String {
    match jump_count {
        JumpCount::PerKind { snakes, ladders } => {
            format!("{} and {}", pluralize(snakes, "snake"), pluralize(ladders, "ladder"))
        }
        JumpCount::Total(count) => pluralize(count, "jump"),
        JumpCount::Edits { max_edits: max, .. } => pluralize(max, "change"),
    }
}

fn parse_excluded_squares(flag: &str, texts: &[String], squares: u32) -> Result<Vec<bool>> {
    let mut excluded = vec![false; squares as usize + 1];
    for square in parse_integers(flag, texts, squares)? {
        excluded[square as usize] = true;
    }
    Ok(excluded)
}
