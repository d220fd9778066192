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
    // Separate arrays of floats let the inner loop vectorise. The products keep their signs.
    let coordinates = |read: fn(&Segment) -> i32| -> Vec<f32> {
        segments.iter().map(|segment| read(segment) as f32).collect()
    };
    let (xs, ys) = (coordinates(|it| it.top.column), coordinates(|it| it.top.line));
    let dxs = coordinates(|it| it.bottom.column - it.top.column);
    let dys = coordinates(|it| it.bottom.line - it.top.line);
    let mut crossings: u64 = 0;
    for (index, segment) in segments.iter().enumerate() {
        let end = segments.partition_point(|lower| lower.top.line < segment.bottom.line);
        let lower = index + 1..end.max(index + 1);
        let (x, y, dx, dy) = (xs[index], ys[index], dxs[index], dys[index]);
        let tops = xs[lower.clone()].iter().zip(&ys[lower.clone()]);
        let directions = dxs[lower.clone()].iter().zip(&dys[lower]);
        let crosses = tops.zip(directions).map(|((other_x, other_y), (other_dx, other_dy))| {
            u32::from(cross_properly([dx, dy], [other_x - x, other_y - y], [*other_dx, *other_dy]))
        });
        crossings += u64::from(crosses.sum::<u32>());
    }
    crossings
}

/// Whether each of two segments has its ends strictly on opposite sides of the other. One leads
/// from the origin to `a`, and the other from `offset` to `offset + b`.
#[inline(always)]
fn cross_properly(a: [f32; 2], offset: [f32; 2], b: [f32; 2]) -> bool {
    let cross = |u: [f32; 2], v: [f32; 2]| u[0] * v[1] - u[1] * v[0];
    let (side_of_a, side_of_b, turn) = (cross(a, offset), cross(b, offset), cross(a, b));
    (side_of_a * (side_of_a + turn) < 0.0) & (side_of_b * (side_of_b + turn) < 0.0)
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

    fn vector_to(self, other: Self) -> [f32; 2] {
        [(other.column - self.column) as f32, (other.line - self.line) as f32]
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

    pub fn ends(self) -> [GridPos; 2] {
        [self.top, self.bottom]
    }

    /// The numbers of rows and of columns between the ends.
    pub fn span(self) -> (u32, u32) {
        (self.top.line.abs_diff(self.bottom.line), self.top.column.abs_diff(self.bottom.column))
    }

    /// Whether the bounding boxes meet. If not, the segments are at least one square apart.
    pub fn may_touch(self, other: Self) -> bool {
        let reaches = |a: Self, b: Self| {
            a.bottom.line >= b.top.line
                && a.top.column.max(a.bottom.column) >= b.top.column.min(b.bottom.column)
        };
        reaches(self, other) && reaches(other, self)
    }

    /// As the column `crossings` counts them.
    pub fn crosses(self, other: Self) -> bool {
        cross_properly(
            self.top.vector_to(self.bottom),
            self.top.vector_to(other.top),
            other.top.vector_to(other.bottom),
        )
    }

    pub fn distance_to(self, point: GridPos) -> f64 {
        let [[dx, dy], [x, y]] =
            [self.bottom, point].map(|to| self.top.vector_to(to).map(f64::from));
        let along = ((x * dx + y * dy) / (dx * dx + dy * dy)).clamp(0.0, 1.0);
        let (x, y) = (x - along * dx, y - along * dy);
        (x * x + y * y).sqrt()
    }
}
