//! A board's features: the columns that follow from its jumps alone, such as their total lengths
//! and the number of crossings.

use super::board::{GridLayout, Jump};
use crate::param::catalog::Feature;

pub const REDRAWS: Feature = Feature { name: "redraws", label: "Redraws", unit: None };
pub const CROSSINGS: Feature =
    Feature { name: "crossings", label: "Crossings of jumps", unit: None };

/// The columns, in the order of [`Features::values`].
pub const FEATURES: [Feature; 5] = [
    REDRAWS,
    Feature { name: "snake_length", label: "Total length of the snakes", unit: Some("squares") },
    Feature { name: "ladder_length", label: "Total length of the ladders", unit: Some("squares") },
    Feature { name: "highest_snake", label: "Position of the highest snake", unit: None },
    CROSSINGS,
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Features {
    /// The number of random boards that were discarded before this one.
    pub redraws: Option<u32>,
    /// In squares.
    pub snake_length: u64,
    /// In squares.
    pub ladder_length: u64,
    /// The square of the highest snake's head.
    pub highest_snake: Option<u32>,
    /// The number of pairs of jumps whose straight lines cross in the picture. Lines that only
    /// touch or are collinear do not count.
    pub crossings: u64,
}

impl Features {
    pub fn of(squares: u32, jumps: &[Jump]) -> Self {
        let mut features = Self { crossings: crossings(squares, jumps), ..Self::default() };
        for jump in jumps {
            let length = u64::from(jump.source.abs_diff(jump.target));
            if jump.is_snake() {
                features.snake_length += length;
                features.highest_snake = features.highest_snake.max(Some(jump.source));
            } else {
                features.ladder_length += length;
            }
        }
        features
    }

    pub fn values(self) -> [Option<u64>; FEATURES.len()] {
        [
            self.redraws.map(u64::from),
            Some(self.snake_length),
            Some(self.ladder_length),
            self.highest_snake.map(u64::from),
            Some(self.crossings),
        ]
    }

    pub fn get(self, feature: Feature) -> Option<u64> {
        self.values()[FEATURES.iter().position(|it| *it == feature)?]
    }
}

/// Counts crossings with a sweep from the top, which tests only segments whose rows overlap.
fn crossings(squares: u32, jumps: &[Jump]) -> u64 {
    let layout = GridLayout::of(squares);
    let mut segments: Vec<Segment> = jumps.iter().map(|jump| Segment::of(layout, *jump)).collect();
    segments.sort_unstable_by_key(|segment| segment.top.line);
    let mut crossings = 0;
    for (index, segment) in segments.iter().enumerate() {
        for lower in &segments[index + 1..] {
            if lower.top.line >= segment.bottom.line {
                break;
            }
            crossings += u64::from(segment.crosses(*lower));
        }
    }
    crossings
}

/// A square's row and column in the picture, counted from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GridPos {
    pub line: i32,
    pub column: i32,
}

impl GridPos {
    /// Square 0 lies off the board, under square 1.
    pub fn of(layout: GridLayout, square: u32) -> Self {
        let (line, column) = if square == 0 { (layout.lines, 0) } else { layout.cell(square) };
        Self { line: line as i32, column: column as i32 }
    }
}

/// The straight line between the two ends of a jump.
#[derive(Clone, Copy, Debug)]
pub struct Segment {
    top: GridPos,
    bottom: GridPos,
}

impl Segment {
    pub fn of(layout: GridLayout, jump: Jump) -> Self {
        Self {
            top: GridPos::of(layout, jump.source.max(jump.target)),
            bottom: GridPos::of(layout, jump.source.min(jump.target)),
        }
    }

    /// Whether the segments intersect properly: each has its ends strictly on opposite sides of the
    /// other.
    pub fn crosses(self, other: Self) -> bool {
        (self.orientation(other.top) * self.orientation(other.bottom) < 0)
            & (other.orientation(self.top) * other.orientation(self.bottom) < 0)
    }

    /// Returns the cross product, whose sign is the side of the line that `point` is on. It is 0 on
    /// the line.
    fn orientation(self, point: GridPos) -> i64 {
        let Self { top, bottom } = self;
        i64::from(bottom.column - top.column) * i64::from(point.line - top.line)
            - i64::from(bottom.line - top.line) * i64::from(point.column - top.column)
    }
}
