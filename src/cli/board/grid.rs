//! Draws a board as a grid of text.

use crate::cli::terminal::{self, wrapped};
use crate::games::snakes::board::{Board, GridLayout};
use crate::games::snakes::special::SquareEffect;

/// Draws the board with each jump and special effect under its square's number.
pub fn board_grid(board: &Board) -> String {
    let mut text = grid(board.squares, |square| {
        match (board.jump_from(square), board.special.effect(square)) {
            (Some(jump), _) if jump.is_snake() => format!("↓{}", jump.target),
            (Some(jump), _) => format!("↑{}", jump.target),
            (None, Some(SquareEffect::MissTurn)) => "miss".into(),
            (None, Some(SquareEffect::RollAgain)) => "roll".into(),
            (None, None) => String::new(),
        }
    });
    for (effect, name) in
        [(SquareEffect::MissTurn, "Miss a turn"), (SquareEffect::RollAgain, "Roll again")]
    {
        let squares: Vec<String> =
            board.special.squares_with(effect).iter().map(u32::to_string).collect();
        if !squares.is_empty() {
            text +=
                &wrapped(&format!("{name} on {}.", crate::base::text::join_list(&squares, "or")));
        }
    }
    text
}

/// Lays out the squares as on a printed board, with `label` under each number.
pub fn grid(squares: u32, label: impl Fn(u32) -> String) -> String {
    let layout = GridLayout::of(squares);
    let width = squares.to_string().len().max(3) + 2;
    if terminal::width().is_some_and(|columns| layout.columns as usize * width > columns) {
        return wrapped(
            "The board is too wide for this terminal: pipe the output, or use --svg or --json.",
        );
    }
    let blank: Vec<String> = vec![" ".repeat(width); layout.columns as usize];
    let mut lines: Vec<Vec<String>> = vec![blank; 2 * layout.lines as usize];
    for square in 1..=squares {
        let (line, column) = layout.cell(square);
        let label = label(square);
        let style = console::style(format!("{label:>width$}"));
        let style = if label.starts_with('↓') { style.yellow() } else { style.cyan() };
        lines[2 * line as usize][column as usize] = format!("{square:>width$}");
        lines[2 * line as usize + 1][column as usize] = style.to_string();
    }
    lines.iter().map(|line| line.concat().trim_end().to_owned() + "\n").collect()
}
