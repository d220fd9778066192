//! Routes the jumps in a picture so that they overlap little, and assigns different skins to jumps
//! that meet.

use std::collections::{HashMap, HashSet};
use std::f64::consts::PI;

use super::Point;
use crate::games::snakes::board::{GridLayout, Jump};
use crate::games::snakes::features::GridPos;

/// The position of a jump's end within its square, clear of the labels along the top.
const END_OFFSET: Point = (0.5, 0.63);

/// The candidate sideways offsets of a jump's midpoint, in squares, smallest first.
const BENDS: [f64; 9] = [0.0, 0.2, -0.2, 0.4, -0.4, 0.6, -0.6, 0.85, -0.85];

/// Overlap is measured on a finer grid, with this many subcells along the side of a square.
const SUBCELLS_PER_SIDE: f64 = 8.0;

/// The costs of crossing an occupied subcell, and of bending by one square.
const END_OVERLAP_COST: f64 = 8.0;
const JUMP_OVERLAP_COST: f64 = 1.5;
const NUMBER_OVERLAP_COST: f64 = 0.4;
const OFF_BOARD_COST: f64 = 6.0;
const SNAKE_BEND_COST: f64 = 3.0;
const LADDER_BEND_COST: f64 = 22.0;

type Subcell = (i32, i32);

#[derive(Clone, Copy)]
pub struct Track {
    pub jump: Jump,
    from: Point,
    to: Point,
    bend: f64,
}

impl Track {
    pub fn straight(layout: GridLayout, jump: Jump) -> Self {
        Self {
            jump,
            from: end_point(layout, jump.source),
            to: end_point(layout, jump.target),
            bend: 0.0,
        }
    }

    pub fn length(&self) -> f64 {
        (self.to.0 - self.from.0).hypot(self.to.1 - self.from.1)
    }

    /// Returns the point at fraction `t` of the track, displaced by `offset` along its normal.
    pub fn point_at(&self, t: f64, offset: f64) -> Point {
        const STEP: f64 = 1e-4;
        let (here, ahead) = (self.centerline(t), self.centerline(t + STEP));
        let (dx, dy) = (ahead.0 - here.0, ahead.1 - here.1);
        let offset = offset / dx.hypot(dy);
        (here.0 - offset * dy, here.1 + offset * dx)
    }

    fn centerline(&self, t: f64) -> Point {
        let mut offset = self.bend * 4.0 * t * (1.0 - t);
        if self.jump.is_snake() {
            let bends = (self.length() / 0.95).round().clamp(2.0, 14.0);
            offset += 0.08 * self.length().min(1.7) * (t * bends * PI).sin();
        }
        let (dx, dy) = (self.to.0 - self.from.0, self.to.1 - self.from.1);
        let offset = offset / self.length();
        (self.from.0 + t * dx - offset * dy, self.from.1 + t * dy + offset * dx)
    }

    /// Returns the subcells on the centre line and at `half_width` to either side, in order.
    fn subcells(&self, half_width: f64) -> Vec<Subcell> {
        let steps = (self.length() * SUBCELLS_PER_SIDE).ceil();
        let mut subcells: Vec<Subcell> = Vec::new();
        for step in 0..=steps as u32 {
            for offset in [-half_width, 0.0, half_width] {
                subcells.push(subcell_at(self.point_at(f64::from(step) / steps, offset)));
            }
        }
        subcells
    }
}

fn end_point(layout: GridLayout, square: u32) -> Point {
    let position = GridPos::of(layout, square);
    (f64::from(position.column) + END_OFFSET.0, f64::from(position.line) + END_OFFSET.1)
}

fn subcell_at((x, y): Point) -> Subcell {
    ((x * SUBCELLS_PER_SIDE).floor() as i32, (y * SUBCELLS_PER_SIDE).floor() as i32)
}

/// Greedily picks each jump's cheapest bend, so that it avoids other jumps and their ends. Returns
/// the tracks in drawing order: ladders before snakes, and long ones before short ones.
pub fn route_tracks(layout: GridLayout, squares: u32, jumps: &[Jump]) -> Vec<Track> {
    let mut occupancy = Occupancy::new(layout, squares, jumps);
    let mut tracks: Vec<Track> = jumps.iter().map(|jump| Track::straight(layout, *jump)).collect();
    // Short jumps have the least freedom, so they choose first.
    tracks.sort_by(|a, b| a.length().total_cmp(&b.length()));
    for is_snake in [false, true] {
        for track in tracks.iter_mut().filter(|track| track.jump.is_snake() == is_snake) {
            let mut min_cost = f64::INFINITY;
            for bend in BENDS {
                let bent = Track { bend, ..*track };
                let cost = occupancy.cost(&bent);
                if cost < min_cost && bend.abs() <= 0.22 * track.length() {
                    (*track, min_cost) = (bent, cost);
                }
            }
            occupancy.taken.extend(track.subcells(0.11));
        }
    }
    tracks.reverse();
    tracks.sort_by_key(|track| track.jump.is_snake());
    tracks
}

/// The parts of the picture that are already occupied.
struct Occupancy {
    cells: HashSet<(i32, i32)>,
    /// For each subcell that a jump's end covers, the square of that end.
    ends: HashMap<Subcell, u32>,
    taken: HashSet<Subcell>,
}

impl Occupancy {
    fn new(layout: GridLayout, squares: u32, jumps: &[Jump]) -> Self {
        let positions = (0..=squares).map(|square| GridPos::of(layout, square));
        let mut ends: HashMap<Subcell, u32> = HashMap::new();
        for square in jumps.iter().flat_map(|jump| [jump.source, jump.target]) {
            let (x, y) = subcell_at(end_point(layout, square));
            for (dx, dy) in (-2..=1).flat_map(|dx| [-2, -1, 0, 1].map(|dy| (dx, dy))) {
                ends.insert((x + dx, y + dy), square);
            }
        }
        let cells = positions.map(|position| (position.column, position.line)).collect();
        Self { cells, ends, taken: HashSet::new() }
    }

    fn cost(&self, track: &Track) -> f64 {
        let bending = if track.jump.is_snake() { SNAKE_BEND_COST } else { LADDER_BEND_COST };
        let mut cost = bending * track.bend.abs();
        let side = SUBCELLS_PER_SIDE as i32;
        for (x, y) in track.subcells(0.08) {
            let endpoints = [track.jump.source, track.jump.target];
            if self.ends.get(&(x, y)).is_some_and(|square| !endpoints.contains(square)) {
                cost += END_OVERLAP_COST / 3.0;
            }
            if self.taken.contains(&(x, y)) {
                cost += JUMP_OVERLAP_COST / 3.0;
            }
            if x.rem_euclid(side) < side / 2 && y.rem_euclid(side) < side / 3 + 1 {
                cost += NUMBER_OVERLAP_COST / 3.0;
            }
            if !self.cells.contains(&(x.div_euclid(side), y.div_euclid(side))) {
                cost += OFF_BOARD_COST / 3.0;
            }
        }
        cost
    }
}

/// Assigns each track a skin in `0..skins` by greedy colouring. It picks the skin that is least
/// used by overlapping tracks of the same kind, and breaks ties by use on the whole board.
pub fn choose_skins(tracks: &[Track], skins: usize) -> Vec<usize> {
    let covers: Vec<HashSet<Subcell>> =
        tracks.iter().map(|track| track.subcells(0.12).into_iter().collect()).collect();
    let mut chosen: Vec<usize> = Vec::new();
    for (track, cover) in tracks.iter().zip(&covers) {
        let mut usage: Vec<(u32, u32)> = vec![(0, 0); skins];
        for (other, skin) in chosen.iter().enumerate() {
            if tracks[other].jump.is_snake() == track.jump.is_snake() {
                usage[*skin].0 += u32::from(!covers[other].is_disjoint(cover));
                usage[*skin].1 += 1;
            }
        }
        chosen.push((0..skins).min_by_key(|skin| usage[*skin]).unwrap_or(0));
    }
    chosen
}
