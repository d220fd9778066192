//! The flags that say which boards may be chosen.

use clap::Args;

use crate::base::error::{Error, Result};
use crate::base::words::{counted, listed};
use crate::cli::board::lists::whole_numbers;
use crate::cli::flags::count_up_to;
use crate::games::snakes::board::{Board, Jump, MAX_SQUARES};
use crate::games::snakes::house::HouseRules;
use crate::games::snakes::keys::{BOARD, LADDERS, SNAKES, SQUARES};
use crate::games::snakes::rules::Snakes;
use crate::games::snakes::search::space::{Amount, Space};
use crate::param::settings::Settings;

const MOST: u32 = MAX_SQUARES as u32;

#[derive(Args)]
#[command(next_help_heading = "Jumps")]
pub struct JumpLimits {
    /// Snakes on the board [default: ⌊√squares⌋ − 1]
    #[arg(long, value_name = "N", value_parser = count_up_to(MOST))]
    snakes: Option<u32>,

    /// Ladders on the board [default: ⌊√squares⌋ − 1]
    #[arg(long, value_name = "N", value_parser = count_up_to(MOST))]
    ladders: Option<u32>,

    /// Snakes and ladders together, in any mix
    #[arg(long, value_name = "N", value_parser = count_up_to(MOST), conflicts_with_all = ["snakes", "ladders"])]
    jumps: Option<u32>,

    /// Start from --board, and move, add or remove at most this many jumps
    #[arg(long, value_name = "K", value_parser = count_up_to(MOST), conflicts_with_all = ["snakes", "ladders", "jumps"])]
    change: Option<u32>,

    /// The shortest jump, in squares
    #[arg(long, alias = "min_jump", value_name = "N", value_parser = count_up_to(MOST))]
    min_jump: Option<u32>,

    /// The longest jump, in squares
    #[arg(long, alias = "max_jump", value_name = "N", value_parser = count_up_to(MOST))]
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
    pub fn read(&self, settings: &Settings) -> Result<(Snakes, Space)> {
        let squares = settings.get(SQUARES);
        let (rules, amount) = match (settings.get(BOARD).attached(), self.change) {
            (Some(_), Some(most)) => {
                let rules = Snakes::new(settings)?;
                let original = rules.board().jumps.clone();
                (rules, Amount::Changed { original, most })
            }
            (None, None) => {
                let rules =
                    Snakes::on(Board::plain(squares, Vec::new()), HouseRules::of(settings))?;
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
        let (least, most) = (self.min_jump.unwrap_or(1).max(1), self.max_jump.unwrap_or(MOST));
        if least > most {
            return Err(Error::input(format!(
                "no jump is at least {} long and at most {most}",
                counted(least, "square")
            )));
        }
        let mut space = Space {
            amount,
            ends: 1..squares,
            lengths: least..=most,
            no_snakes: barred("--no-snakes", &self.no_snakes, squares)?,
            no_ladders: barred("--no-ladders", &self.no_ladders, squares)?,
        };
        // A jump from a special square would keep tokens off it.
        for &square in rules.board().special.0.keys() {
            if rules.board().jump_from(square).is_none() {
                space.no_snakes[square as usize] = true;
                space.no_ladders[square as usize] = true;
            }
        }
        self.check_the_original(&space)?;
        Ok((rules, space))
    }

    fn amount(&self, settings: &Settings) -> Result<Amount> {
        let squares = settings.get(SQUARES);
        let room = (squares - 1) / 2;
        let left_by = |other: Option<u32>| room.saturating_sub(other.unwrap_or(0));
        let snakes = self.snakes.unwrap_or(settings.get(SNAKES).min(left_by(self.ladders)));
        let ladders = self.ladders.unwrap_or(settings.get(LADDERS).min(left_by(self.snakes)));
        let amount = self.jumps.map_or(Amount::Each { snakes, ladders }, Amount::Together);
        if self.jumps.unwrap_or(snakes + ladders) > room {
            return Err(Error::input(format!(
                "{} do not fit: a board of {squares} squares has room for {}",
                amount_text(&amount),
                counted(room, "jump")
            )));
        }
        Ok(amount)
    }

    /// The limits hold for the whole board, so an original jump that breaks one takes a change.
    fn check_the_original(&self, space: &Space) -> Result<()> {
        let broken = space.original().iter().filter(|jump| !space.allows(**jump));
        let mut names: Vec<String> = broken.map(Jump::to_string).collect();
        let count = names.len();
        let Some(most) = self.change.filter(|most| count > *most as usize) else { return Ok(()) };
        if count > 8 {
            names.splice(7.., [format!("{} more", count - 7)]);
        }
        let names = listed(&names, "and");
        Err(Error::input(format!("the limits rule out {names}, but `--change` is only {most}"))
            .hint(format!("loosen the limits, or give `--change {count}` or more")))
    }
}

pub fn amount_text(amount: &Amount) -> String {
    match amount {
        Amount::Each { snakes, ladders } => {
            format!("{} and {}", counted(snakes, "snake"), counted(ladders, "ladder"))
        }
        Amount::Together(count) => counted(count, "jump"),
        Amount::Changed { most, .. } => counted(most, "change"),
    }
}

fn barred(flag: &str, texts: &[String], squares: u32) -> Result<Vec<bool>> {
    let mut barred = vec![false; squares as usize + 1];
    for square in whole_numbers(flag, texts, squares)? {
        barred[square as usize] = true;
    }
    Ok(barred)
}
