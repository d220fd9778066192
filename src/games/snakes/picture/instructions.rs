//! The instructions that are printed below a board, in language simple enough for children.

use crate::base::text::truncate_text;
use crate::games::snakes::keys::Overshoot;
use crate::games::snakes::rules::Snakes;
use crate::games::snakes::special::SquareEffect;

pub fn instructions(rules: &Snakes) -> String {
    let (board, house) = (rules.board(), rules.house());
    let (name, highest) = (house.die.name(), house.die.highest());
    let die = match name.split_once('d') {
        Some((count, faces)) => format!("{count} dice with {faces} sides each"),
        None if name.contains(':') => {
            format!("a spinner from 1 to {highest} ({})", truncate_text(name, 40))
        }
        None if highest == 6 => "a die".to_owned(),
        None => format!("a die with {highest} sides"),
    };
    let mut sentences: Vec<String> =
        vec![format!("Begin on START. Take turns to roll {die}, and follow the arrows that far.")];
    if let Some(roll) = house.enter {
        sentences.push(format!("To leave START, roll {roll} and go to square 1."));
    }
    if board.jumps.iter().any(|jump| !jump.is_snake()) {
        sentences.push("If you land at the foot of a ladder, climb up.".into());
    }
    if board.jumps.iter().any(|jump| jump.is_snake()) {
        sentences.push("If you land on a snake’s head, slide down.".into());
    }
    if board.jumps.iter().any(|jump| board.jump_from(jump.target).is_some()) {
        let verb = if house.chain { "take" } else { "do not take" };
        sentences.push(format!("If that brings you to another snake or ladder, {verb} it."));
    }
    if house.extra_roll {
        let misses = !board.special.squares_with(SquareEffect::MissTurn).is_empty();
        let exception = if misses { ", unless you must miss a turn" } else { "" };
        sentences.push(format!("After a roll of {highest}, roll again{exception}."));
    }
    if let Some(streak) = house.forfeit_after {
        let times = if streak == 1 { String::new() } else { format!(" {streak} times in a row") };
        sentences.push(format!(
            "But if you roll {highest}{times}, go back to where your turn began, and stop."
        ));
    }
    if house.bump {
        sentences.push("If you end your turn on another player, send them back to START.".into());
    }
    let ending = match house.overshoot {
        Overshoot::Stay => "The first to land on FINISH wins. If your roll is too high, stay put.",
        Overshoot::Win => "The first to reach or pass FINISH wins.",
        Overshoot::Bounce => {
            "The first to land on FINISH wins. If your roll is too high, count the rest backwards."
        }
    };
    sentences.push(ending.into());
    sentences.join(" ")
}
