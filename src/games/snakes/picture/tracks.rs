//! Where each jump runs in the picture, and which skin each snake wears.

use std::collections::{HashMap, HashSet};
use std::f64::consts::PI;

use super::pen::Coordinates;
use crate::games::snakes::board::{Arrangement, Jump};
use crate::games::snakes::features::Spot;

/// Where a jump ends within its square: clear of the number and the sign along the top.
const END: Coordinates = (0.5, 0.63);

/// How far a jump's middle may bend aside to keep clear of others, the least first.
const BOWS: [f64; 9] = [0.0, 0.2, -0.2, 0.4, -0.4, 0.6, -0.6, 0.85, -0.85];

/// Room is reckoned in patches, this many to the side of a square.
const PATCHES: f64 = 8.0;

/// What it costs to run through a patch, and to bend by a whole square.
const OVER_AN_END: f64 = 8.0;
const OVER_A_JUMP: f64 = 1.5;
const UNDER_A_NUMBER: f64 = 0.4;
const OFF_THE_BOARD: f64 = 6.0;
const BENDING_A_SNAKE: f64 = 3.0;
const BENDING_A_LADDER: f64 = 22.0;

type Patch = (i32, i32);

#[derive(Clone, Copy)]
pub struct Track {
    pub jump: Jump,
    from: Coordinates,
    to: Coordinates,
    bow: f64,
}

impl Track {
    pub fn straight(layout: Arrangement, jump: Jump) -> Self {
        Self { jump, from: end(layout, jump.source), to: end(layout, jump.target), bow: 0.0 }
    }

    pub fn length(&self) -> f64 {
        (self.to.0 - self.from.0).hypot(self.to.1 - self.from.1)
    }

    /// The place a share of the way along, and so far to the side of the track.
    pub fn at(&self, share: f64, aside: f64) -> Coordinates {
        const STEP: f64 = 1e-4;
        let (here, ahead) = (self.middle(share), self.middle(share + STEP));
        let (across, down) = (ahead.0 - here.0, ahead.1 - here.1);
        let aside = aside / across.hypot(down);
        (here.0 - aside * down, here.1 + aside * across)
    }

    fn middle(&self, share: f64) -> Coordinates {
        let mut aside = self.bow * 4.0 * share * (1.0 - share);
        if self.jump.is_snake() {
            let bends = (self.length() / 0.95).round().clamp(2.0, 14.0);
            aside += 0.08 * self.length().min(1.7) * (share * bends * PI).sin();
        }
        let (across, down) = (self.to.0 - self.from.0, self.to.1 - self.from.1);
        let aside = aside / self.length();
        (self.from.0 + share * across - aside * down, self.from.1 + share * down + aside * across)
    }

    /// The patches along the track and so far to either side, in order.
    fn patches(&self, half_width: f64) -> Vec<Patch> {
        let steps = (self.length() * PATCHES).ceil();
        let mut patches: Vec<Patch> = Vec::new();
        for step in 0..=steps as u32 {
            for aside in [-half_width, 0.0, half_width] {
                patches.push(patch(self.at(f64::from(step) / steps, aside)));
            }
        }
        patches
    }
}

fn end(layout: Arrangement, square: u32) -> Coordinates {
    let spot = Spot::of(layout, square);
    (f64::from(spot.column) + END.0, f64::from(spot.line) + END.1)
}

fn patch((x, y): Coordinates) -> Patch {
    ((x * PATCHES).floor() as i32, (y * PATCHES).floor() as i32)
}

/// Bends each jump, as little as will do, so that it neither hides another's end nor runs along
/// another. They come in the order of drawing: ladders first, and long ones under short ones.
pub fn lay(layout: Arrangement, squares: u32, jumps: &[Jump]) -> Vec<Track> {
    let mut ground = Ground::new(layout, squares, jumps);
    let mut tracks: Vec<Track> = jumps.iter().map(|jump| Track::straight(layout, *jump)).collect();
    // Short jumps have the least freedom, so they choose first.
    tracks.sort_by(|a, b| a.length().total_cmp(&b.length()));
    for is_snake in [false, true] {
        for track in tracks.iter_mut().filter(|track| track.jump.is_snake() == is_snake) {
            let mut least = f64::INFINITY;
            for bow in BOWS {
                let bent = Track { bow, ..*track };
                let cost = ground.cost(&bent);
                if cost < least && bow.abs() <= 0.22 * track.length() {
                    (*track, least) = (bent, cost);
                }
            }
            ground.taken.extend(track.patches(0.11));
        }
    }
    tracks.reverse();
    tracks.sort_by_key(|track| track.jump.is_snake());
    tracks
}

/// What is already in the picture.
struct Ground {
    cells: HashSet<(i32, i32)>,
    /// The square whose jump ends in the patch.
    ends: HashMap<Patch, u32>,
    taken: HashSet<Patch>,
}

impl Ground {
    fn new(layout: Arrangement, squares: u32, jumps: &[Jump]) -> Self {
        let spots = (0..=squares).map(|square| Spot::of(layout, square));
        let mut ends: HashMap<Patch, u32> = HashMap::new();
        for square in jumps.iter().flat_map(|jump| [jump.source, jump.target]) {
            let (x, y) = patch(end(layout, square));
            for (across, down) in
                (-2..=1).flat_map(|across| [-2, -1, 0, 1].map(|down| (across, down)))
            {
                ends.insert((x + across, y + down), square);
            }
        }
        let cells = spots.map(|spot| (spot.column, spot.line)).collect();
        Self { cells, ends, taken: HashSet::new() }
    }

    fn cost(&self, track: &Track) -> f64 {
        let bending = if track.jump.is_snake() { BENDING_A_SNAKE } else { BENDING_A_LADDER };
        let mut cost = bending * track.bow.abs();
        let side = PATCHES as i32;
        for (x, y) in track.patches(0.08) {
            let own = [track.jump.source, track.jump.target];
            if self.ends.get(&(x, y)).is_some_and(|square| !own.contains(square)) {
                cost += OVER_AN_END / 3.0;
            }
            if self.taken.contains(&(x, y)) {
                cost += OVER_A_JUMP / 3.0;
            }
            if x.rem_euclid(side) < side / 2 && y.rem_euclid(side) < side / 3 + 1 {
                cost += UNDER_A_NUMBER / 3.0;
            }
            if !self.cells.contains(&(x.div_euclid(side), y.div_euclid(side))) {
                cost += OFF_THE_BOARD / 3.0;
            }
        }
        cost
    }
}

/// For each track, one of so many skins: the one that the tracks of its kind which it meets wear
/// least, and among those, the one that is rarest on the board.
pub fn choose_skins(tracks: &[Track], skins: usize) -> Vec<usize> {
    let covers: Vec<HashSet<Patch>> =
        tracks.iter().map(|track| track.patches(0.12).into_iter().collect()).collect();
    let mut chosen: Vec<usize> = Vec::new();
    for (track, cover) in tracks.iter().zip(&covers) {
        let mut worn: Vec<(u32, u32)> = vec![(0, 0); skins];
        for (other, skin) in chosen.iter().enumerate() {
            if tracks[other].jump.is_snake() == track.jump.is_snake() {
                worn[*skin].0 += u32::from(!covers[other].is_disjoint(cover));
                worn[*skin].1 += 1;
            }
        }
        chosen.push((0..skins).min_by_key(|skin| worn[*skin]).unwrap_or(0));
    }
    chosen
}
