//! Board files, as people keep them.

mod lines;
mod tree;
mod vocabulary;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::board::{FixedBoard, Jump, MAX_SQUARES};
use crate::base::error::{Error, Result};
use crate::base::node::Node;
use crate::base::source::{Place, Source};

use vocabulary::Direction;

pub fn parse(source: &Arc<Source>, label: &str) -> Result<FixedBoard> {
    let extension = Path::new(&source.name).extension().map(|it| it.to_ascii_lowercase());
    let tree = match extension.as_ref().and_then(|it| it.to_str()) {
        Some("toml") => Some(Node::from_toml(source)?),
        Some("json") => Some(Node::from_json(source)?),
        Some("csv" | "tsv") => None,
        _ if source.text.trim_start().starts_with('{') => Some(Node::from_json(source)?),
        _ if source.text.contains(['[', '{']) => {
            Node::from_json(source).or_else(|_| Node::from_toml(source)).ok()
        }
        _ => None,
    };
    let mut draft = Draft::default();
    match tree {
        Some(tree) => tree::read(&tree, &mut draft)?,
        None => lines::read(source, &mut draft)?,
    }
    if draft.jumps.is_empty() && draft.squares.is_none() {
        return Err(Error::input(format!("{} has no jumps", source.name))
            .hint("for a board without jumps, state its `size` or `squares` in the file"));
    }
    let mut board = draft.finish(label)?;
    board.file = Some(Arc::clone(source));
    Ok(board)
}

/// A board written out in an experiment.
pub fn from_table(table: &Node, label: &str) -> Result<FixedBoard> {
    let mut draft = Draft::default();
    tree::read(table, &mut draft)?;
    draft.finish(label)
}

/// Writes a board in the form that the file's extension asks for: JSON, CSV, or else TOML.
pub fn write(path: &Path, squares: u32, jumps: &[Jump]) -> String {
    let of_kind = |snakes: bool| jumps.iter().filter(move |jump| jump.is_snake() == snakes);
    match path.extension().map(|it| it.to_ascii_lowercase()).as_ref().and_then(|it| it.to_str()) {
        Some("json") => {
            let pairs = |snakes: bool| {
                of_kind(snakes).map(|jump| [jump.source, jump.target]).collect::<Vec<_>>()
            };
            let (snakes, ladders) = (pairs(true), pairs(false));
            format!(
                "{{\n  \"squares\": {squares},\n  \"snakes\": {snakes:?},\n  \"ladders\": {ladders:?}\n}}\n"
            )
        }
        Some("csv" | "txt") => {
            let lines = jumps.iter().map(|jump| format!("{},{}\n", jump.source, jump.target));
            format!("squares,{squares}\nsource,target\n{}", lines.collect::<String>())
        }
        _ => {
            let map = |snakes: bool| -> String {
                of_kind(snakes).map(|jump| format!("{} = {}\n", jump.source, jump.target)).collect()
            };
            format!("squares = {squares}\n\n[snakes]\n{}\n[ladders]\n{}", map(true), map(false))
        }
    }
}

/// A board being read. Every form of file ends up here, so each fault is checked once.
#[derive(Default)]
struct Draft {
    squares: Option<u32>,
    jumps: BTreeMap<u32, (Jump, Option<Place>)>,
}

impl Draft {
    fn state_size(&mut self, size: i64, place: &Place) -> Result<()> {
        if !(2..=MAX_SQUARES.isqrt()).contains(&size) {
            return Err(Error::input(format!(
                "a board's `size` must be from 2 to 100, not {size}"
            ))
            .hint("`size` is the side of the board; `squares` is the number of squares")
            .at(place));
        }
        self.state_squares(size * size, place)
    }

    fn state_squares(&mut self, squares: i64, place: &Place) -> Result<()> {
        let message = match self.squares {
            _ if !(2..=MAX_SQUARES).contains(&squares) => {
                format!("a board has 2 to 10,000 squares, not {squares}")
            }
            Some(earlier) if i64::from(earlier) != squares => {
                format!("this makes {squares} squares, but the board was said to have {earlier}")
            }
            _ => {
                self.squares = Some(squares as u32);
                return Ok(());
            }
        };
        Err(Error::input(message).at(place))
    }

    fn add(
        &mut self,
        source: i64,
        target: i64,
        direction: Option<Direction>,
        place: &Place,
    ) -> Result<()> {
        let fault = |message: String| Err(Error::input(message).at(place));
        if [source, target].iter().any(|square| !(1..=MAX_SQUARES).contains(square)) {
            return fault(format!(
                "the jump {source}→{target} is off the board, whose squares count from 1"
            ));
        }
        let jump = Jump { source: source as u32, target: target as u32 };
        match (direction, self.jumps.get(&jump.source)) {
            _ if source == target => fault(format!("the jump {jump} leads to its own square")),
            (Some(Direction::Down), _) if !jump.is_snake() => {
                fault(format!("the snake {jump} goes up"))
            }
            (Some(Direction::Up), _) if jump.is_snake() => {
                fault(format!("the ladder {jump} goes down"))
            }
            (_, Some((first, first_place))) => {
                let line = first_place.as_ref().map_or(0, Place::line_number);
                fault(format!(
                    "two jumps start on square {source}: {jump}, and {first} on line {line}"
                ))
            }
            _ => {
                self.jumps.insert(jump.source, (jump, Some(place.clone())));
                Ok(())
            }
        }
    }

    /// LeetCode's form: −1 for no jump, numbered back and forth from the bottom left.
    fn add_matrix(&mut self, rows: &[Vec<(i64, Place)>], place: &Place) -> Result<()> {
        let side = rows.len();
        if let Some(row) = rows.iter().find(|row| row.len() != side) {
            let message = format!(
                "a matrix must be square, but this row has {} numbers, not {side}",
                row.len()
            );
            return Err(Error::input(message).at(row.first().map_or(place, |(_, place)| place)));
        }
        self.state_size(side as i64, place)?;
        for (level, row) in rows.iter().rev().enumerate() {
            for (column, (target, place)) in row.iter().enumerate().filter(|(_, cell)| cell.0 != -1)
            {
                let along = if level % 2 == 0 { column } else { side - 1 - column };
                self.add((level * side + along + 1) as i64, *target, None, place)?;
            }
        }
        Ok(())
    }

    fn finish(self, label: &str) -> Result<FixedBoard> {
        let board = FixedBoard::new(label, self.squares, self.jumps.into_values().collect());
        self.squares.map_or(Ok(()), |squares| board.check_fits(squares))?;
        Ok(board)
    }
}
