//! The flags that say which boards may be chosen.

use clap::Args;

use crate::base::error::{Error, Result};
use crate::base::text::{join_list, pluralize};
use crate::cli::flags::count_up_to;
use crate::design::search::space::{JumpCount, SearchSpace};
use crate::games::snakes::board::{Board, Jump, MAX_SQUARES};
use crate::games::snakes::house_rules::HouseRules;
use crate::games::snakes::keys::{BOARD, LADDERS, SNAKES, SQUARES};
use crate::games::snakes::rules::Snakes;
use crate::input::int_list::parse_integers;
use crate::param::settings::Settings;

const MAX_COUNT: u32 = MAX_SQUARES as u32;

#[derive(Args)]
#[command(next_help_heading = "Jumps")]
pub struct JumpLimits {
    /// Snakes on the board [default: ⌊√squares⌋ − 1]
    #[arg(long, value_name = "N", value_parser = count_up_to(MAX_COUNT))]
    snakes: Option<u32>,

    /// Ladders on the board [default: ⌊√squares⌋ − 1]
    #[arg(long, value_name = "N", value_parser = count_up_to(MAX_COUNT))]
    ladders: Option<u32>,

    /// Snakes and ladders together, in any mix
    #[arg(long, value_name = "N", value_parser = count_up_to(MAX_COUNT), conflicts_with_all = ["snakes", "ladders"])]
    jumps: Option<u32>,

    /// Start from --board, and move, add or remove at most this many jumps
    #[arg(long, value_name = "K", value_parser = count_up_to(MAX_COUNT), conflicts_with_all = ["snakes", "ladders", "jumps"])]
    change: Option<u32>,

    /// The shortest jump, in squares
    #[arg(long, alias = "min_jump", value_name = "N", value_parser = count_up_to(MAX_COUNT))]
    min_jump: Option<u32>,

    /// The longest jump, in squares
    #[arg(long, alias = "max_jump", value_name = "N", value_parser = count_up_to(MAX_COUNT))]
    max_jump: Option<u32>,

    /// No snake begins on these squares, such as 57..64 or 5,9..12
    #[arg(long, value_name = "SQUARES")]
    no_snakes: Vec<String>,

    /// No ladder begins on these squares
    #[arg(long, value_name = "SQUARES")]
    no_ladders: Vec<String>,
}

impl JumpLimits {
    /// The rules on the board that the search starts from, and the boards that it may go to.
    pub fn read(&self, settings: &Settings) -> Result<(Snakes, SearchSpace)> {
        let squares = settings.get(SQUARES);
        let (rules, amount) = match (settings.get(BOARD).attached(), self.change) {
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
                (rules, self.amount(settings)?)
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
        let mut space = SearchSpace {
            jump_count: amount,
            ends: 1..squares,
            lengths: min..=max,
            no_snakes: parse_excluded_squares("--no-snakes", &self.no_snakes, squares)?,
            no_ladders: parse_excluded_squares("--no-ladders", &self.no_ladders, squares)?,
        };
        // A jump from a special square would keep tokens off it.
        for &square in rules.board().special.0.keys() {
            if rules.board().jump_from(square).is_none() {
                space.no_snakes[square as usize] = true;
                space.no_ladders[square as usize] = true;
            }
        }
        self.check_original_jumps(&space)?;
        Ok((rules, space))
    }

    fn amount(&self, settings: &Settings) -> Result<JumpCount> {
        let squares = settings.get(SQUARES);
        let capacity = (squares - 1) / 2;
        let remaining_after = |other: Option<u32>| capacity.saturating_sub(other.unwrap_or(0));
        let snakes = self.snakes.unwrap_or(settings.get(SNAKES).min(remaining_after(self.ladders)));
        let ladders =
            self.ladders.unwrap_or(settings.get(LADDERS).min(remaining_after(self.snakes)));
        let amount = self.jumps.map_or(JumpCount::PerKind { snakes, ladders }, JumpCount::Total);
        if self.jumps.unwrap_or(snakes + ladders) > capacity {
            return Err(Error::input(format!(
                "{} do not fit: a board of {squares} squares has room for {}",
                amount_text(&amount),
                pluralize(capacity, "jump")
            )));
        }
        Ok(amount)
    }

    /// The limits hold for the whole board, so an original jump that breaks one takes a change.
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

pub fn amount_text(amount: &JumpCount) -> String {
    match amount {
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
