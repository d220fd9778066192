//! What kind of row a record is, by its look alone.

use super::records::{TextRecord, digit_runs};
use super::vocabulary::{Direction, Words, has_digit};
use crate::base::number::Number;

pub fn is_matrix_row(record: &TextRecord) -> bool {
    let is_gap = |cell: &String| Number::parse(cell) == Some(Number::Integer(-1));
    !record.is_comment && record.numeric_columns().len() > 2 && record.cells.iter().any(is_gap)
}

/// `L` is a ladder beside `S`, but only a name beside `K` and `M`.
pub fn letters_are_kinds(records: &[TextRecord]) -> bool {
    let is_other_letter = |cell: &String| {
        cell.len() == 1
            && cell.contains(char::is_alphabetic)
            && Direction::of_letter(cell).is_none()
    };
    let is_row = |record: &&TextRecord| !record.is_comment && record.numeric_columns().len() > 1;
    let mut rows = records.iter().filter(is_row);
    !rows.any(|row| row.cells.iter().any(is_other_letter) && !row.text.contains(" x "))
}

/// Whether two whole cells are numbers, and the other cells are text that names no end.
pub fn is_labelled_row(record: &TextRecord) -> bool {
    let [first, second] = record.numeric_columns()[..] else { return false };
    let is_label = |(column, cell): (usize, &String)| {
        let term = Words::new(cell);
        if column == first || column == second || !has_digit(cell) {
            return !(term.is_plain_end() && (first..second).contains(&column))
                && cell.parse::<char>().ok().is_none_or(char::is_alphanumeric);
        }
        let is_pair = term.is_plain_end() || (term.is_plain() && digit_runs(cell) > 1);
        !is_pair && !(first..second).contains(&column)
    };
    record.is_delimited && record.cells.iter().enumerate().all(is_label)
}
