//! Compact storage for the values of a column. Loaded columns take most of a report's memory.

use super::column::Row;

/// Represents null among integers. It is never a real value, and it sorts first.
pub const NULL: i64 = i64::MIN;
const NARROW_NULL: i16 = i16::MIN;

/// A power of two.
const PAGE_ROWS: u32 = 256;

/// A value for each row. A page of rows whose values are equal stores only one. Most pages do,
/// because the rows of a cell are adjacent, and added seeds have no simulated values.
#[derive(Clone, Debug)]
pub struct Storage<T> {
    values: Vec<T>,
    pages: Vec<Page>,
    rows: u32,
    is_varied: bool,
}

#[derive(Clone, Copy, Debug)]
struct Page {
    /// The index of the page's first value.
    start: u32,
    /// Maps a row to its offset from `start`. It is 0 if the page has one value.
    mask: u32,
}

impl<T> Default for Storage<T> {
    fn default() -> Self {
        Self { values: Vec::new(), pages: Vec::new(), rows: 0, is_varied: false }
    }
}

impl<T: Copy + PartialEq> Storage<T> {
    #[inline]
    pub fn push(&mut self, value: T) {
        if self.rows.is_multiple_of(PAGE_ROWS) {
            self.start_page();
        }
        self.values.push(value);
        self.is_varied |= value != self.values[0];
        self.rows += 1;
    }

    fn start_page(&mut self) {
        if let Some(full) = self.pages.last_mut()
            && self.values[full.start as usize..].windows(2).all(|pair| pair[0] == pair[1])
        {
            self.values.truncate(full.start as usize + 1);
            full.mask = 0;
        }
        self.pages.push(Page { start: self.values.len() as u32, mask: PAGE_ROWS - 1 });
    }

    #[inline]
    pub fn at(&self, row: Row) -> T {
        let Page { start, mask } = self.pages[(row / PAGE_ROWS) as usize];
        self.values[(start + (row & mask)) as usize]
    }

    #[inline]
    pub fn is_constant(&self) -> bool {
        self.rows > 0 && !self.is_varied
    }

    /// The stored values, which include every distinct one, and end with the last row's.
    pub fn stored(&self) -> &[T] {
        &self.values
    }

    /// `convert` must map distinct values to distinct values.
    pub fn map<U>(&self, convert: impl Fn(T) -> U) -> Storage<U> {
        let values: Vec<U> = self.values.iter().copied().map(convert).collect();
        Storage { values, pages: self.pages.clone(), rows: self.rows, is_varied: self.is_varied }
    }
}

/// Integers take 16 bits each for as long as they fit, which most do.
#[derive(Clone, Debug)]
pub enum Integers {
    Narrow(Storage<i16>),
    Wide(Storage<i64>),
}

impl Integers {
    #[inline]
    pub fn push(&mut self, value: i64) {
        match self {
            Self::Wide(values) => values.push(value),
            Self::Narrow(values) if value == NULL => values.push(NARROW_NULL),
            Self::Narrow(values) => match i16::try_from(value) {
                Ok(narrow) if narrow != NARROW_NULL => values.push(narrow),
                _ => {
                    let mut wide = values.map(widen);
                    wide.push(value);
                    *self = Self::Wide(wide);
                }
            },
        }
    }

    #[inline]
    pub fn at(&self, row: Row) -> i64 {
        match self {
            Self::Narrow(values) => widen(values.at(row)),
            Self::Wide(values) => values.at(row),
        }
    }

    pub fn is_constant(&self) -> bool {
        match self {
            Self::Narrow(values) => values.is_constant(),
            Self::Wide(values) => values.is_constant(),
        }
    }
}

#[inline]
fn widen(value: i16) -> i64 {
    if value == NARROW_NULL { NULL } else { value.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn constant_and_varied_pages_are_read_back() {
        let value = |row: Row| if (700..900).contains(&row) { row } else { row / 1500 };
        let mut storage: Storage<u32> = Storage::default();
        for row in 0..3000 {
            storage.push(value(row));
        }
        assert!(
            (0..3000).all(|row| storage.at(row) == value(row)) && storage.stored().len() < 1000
        );
    }

    #[test]
    fn integers_of_any_size_and_null_are_read_back() {
        let values = [7, 7, NULL, -32_767, -32_768, NULL, i64::MAX, i64::MAX];
        for (first, end) in (0..8).flat_map(|first| (first + 1..=8).map(move |end| (first, end))) {
            let (pushed, mut integers) =
                (&values[first..end], Integers::Narrow(Storage::default()));
            for value in pushed {
                integers.push(*value);
            }
            assert!((0..).zip(pushed).all(|(row, value)| integers.at(row) == *value));
            assert_eq!(integers.is_constant(), pushed.iter().all(|value| *value == pushed[0]));
        }
    }
}
