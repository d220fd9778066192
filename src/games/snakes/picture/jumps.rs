//! Draws the snakes and the ladders.

use std::f64::consts::TAU;

use super::tracks::{Track, choose_skins, route_tracks};
use super::{Point, Stroke};
use crate::games::snakes::board::{GridLayout, Jump};
use crate::plot::canvas::Canvas;
use crate::plot::palette::{Color, FOREGROUND, WHITE};

/// With more jumps there is no room for rungs and skins, so each jump is drawn as a plain line.
const MAX_DETAILED_JUMPS: usize = 130;

const EDGE: Stroke = (FOREGROUND, 0.016);

/// A white rim shows which of two jumps lies on top.
const HALO: Stroke = (WHITE, 0.07);

#[derive(Clone, Copy)]
enum Marking {
    Bands,
    Spots,
    Stripe,
    Zigzag,
}

/// Each skin's body colour, marking and marking colour. Any two differ in their marking or in
/// whether the body is light or dark, so they are also distinct in greyscale.
const SKINS: [(Color, Marking, Color); 8] = [
    (Color(0x1b7837), Marking::Spots, Color(0xf3fadf)),
    (Color(0xffd23f), Marking::Bands, Color(0x3a2c12)),
    (Color(0xc1272d), Marking::Stripe, Color(0xfff0e0)),
    (Color(0x9fdcf5), Marking::Zigzag, Color(0x123a6b)),
    (Color(0x6a3d9a), Marking::Bands, Color(0xf3e8ff)),
    (Color(0xffb877), Marking::Spots, Color(0x5c2400)),
    (Color(0x1d5fa8), Marking::Zigzag, Color(0xffffff)),
    (Color(0xc5e88a), Marking::Stripe, Color(0x1d4716)),
];

const LADDER_COLORS: [Color; 2] = [Color(0xe3b778), Color(0xa8703a)];

pub fn draw(
    canvas: &mut Canvas<'_>,
    layout: GridLayout,
    squares: u32,
    jumps: &[Jump],
    is_detailed: bool,
) {
    if !is_detailed || jumps.len() > MAX_DETAILED_JUMPS {
        for jump in jumps {
            draw_plain(canvas, &Track::straight(layout, *jump));
        }
        return;
    }
    let tracks = route_tracks(layout, squares, jumps);
    let woods = choose_skins(&tracks, LADDER_COLORS.len());
    let skins = choose_skins(&tracks, SKINS.len());
    for (index, track) in tracks.iter().enumerate() {
        if track.jump.is_snake() {
            draw_body(canvas, track, skins[index]);
        } else {
            draw_ladder(canvas, track, LADDER_COLORS[woods[index]]);
        }
    }
    // The heads come last, so that none is hidden.
    for (track, skin) in tracks.iter().zip(skins) {
        if track.jump.is_snake() {
            draw_head(canvas, track, SKINS[skin].0);
        }
    }
}

/// Draws a dark line for a snake or a light one for a ladder, with a dot at its source.
fn draw_plain(canvas: &mut Canvas<'_>, track: &Track) {
    let color = if track.jump.is_snake() { Color(0xa8231b) } else { Color(0x56b4e9) };
    let ends = [track.point_at(0.0, 0.0), track.point_at(1.0, 0.0)];
    canvas.line(&ends, color, 1.0, 0.07);
    canvas.disc(ends[0], 0.14, color, 1.0);
}

/// Returns evenly spaced fractions from 0 to 1 inclusive, about `gap` squares apart on the track.
fn sample_fractions(track: &Track, gap: f64) -> Vec<f64> {
    let steps = (track.length() / gap).round().max(2.0);
    (0..=steps as u32).map(|step| f64::from(step) / steps).collect()
}

fn draw_ladder(canvas: &mut Canvas<'_>, track: &Track, wood: Color) {
    const HALF_WIDTH: f64 = 0.105;
    const RAIL: f64 = 0.042;
    const RUNG: f64 = 0.03;
    let steps = sample_fractions(track, 0.24);
    let mut parts: Vec<(Vec<Point>, f64)> = Vec::new();
    for pair in steps.windows(2) {
        let t = f64::midpoint(pair[0], pair[1]);
        parts.push((vec![track.point_at(t, -HALF_WIDTH), track.point_at(t, HALF_WIDTH)], RUNG));
    }
    for side in [-HALF_WIDTH, HALF_WIDTH] {
        let rail: Vec<Point> = steps.iter().map(|t| track.point_at(*t, side)).collect();
        canvas.line(&rail, HALO.0, 1.0, RAIL + HALO.1);
        parts.push((rail, RAIL));
    }
    for (points, width) in &parts {
        canvas.line(points, EDGE.0, 1.0, width + 1.6 * EDGE.1);
    }
    for (points, width) in &parts {
        canvas.line(points, wood, 1.0, *width);
    }
}

/// Half the width of a snake, which tapers over the last square or so.
fn half_width(track: &Track, t: f64) -> f64 {
    let to_the_tip = (1.0 - t) * track.length() / track.length().min(1.3);
    0.008 + 0.077 * to_the_tip.clamp(0.0, 1.0).powf(0.6)
}

/// Returns the outline of the part of a snake that `fractions` covers, with its width scaled by
/// `width`.
fn body_outline(track: &Track, fractions: &[f64], width: f64) -> Vec<Point> {
    let side = |t: &f64, sign: f64| track.point_at(*t, sign * width * half_width(track, *t));
    let left = fractions.iter().map(|t| side(t, 1.0));
    left.chain(fractions.iter().rev().map(|t| side(t, -1.0))).collect()
}

fn draw_body(canvas: &mut Canvas<'_>, track: &Track, skin: usize) {
    let (color, marking, ink) = SKINS[skin];
    let steps = sample_fractions(track, 0.075);
    let outline = body_outline(track, &steps, 1.0);
    canvas.outlined(HALO, |canvas| canvas.polygon(&outline, HALO.0, 1.0));
    canvas.polygon(&outline, color, 1.0);
    match marking {
        Marking::Bands => {
            for band in steps.windows(2).step_by(3) {
                canvas.polygon(&body_outline(track, band, 1.0), ink, 1.0);
            }
        }
        Marking::Spots => {
            for t in steps.iter().step_by(2) {
                canvas.disc(track.point_at(*t, 0.0), 0.48 * half_width(track, *t), ink, 1.0);
            }
        }
        Marking::Stripe => canvas.polygon(&body_outline(track, &steps, 0.28), ink, 1.0),
        Marking::Zigzag => {
            let mut corners: Vec<Point> = Vec::new();
            for (t, side) in steps.iter().zip([0.6, -0.6].into_iter().cycle()) {
                corners.push(track.point_at(*t, side * half_width(track, *t)));
            }
            canvas.line(&corners, ink, 1.0, 0.022);
        }
    }
    canvas.line(&outline, EDGE.0, 1.0, EDGE.1);
}

fn draw_head(canvas: &mut Canvas<'_>, track: &Track, color: Color) {
    const CORNERS: u32 = 24;
    let (middle, neck) = (track.point_at(0.0, 0.0), track.point_at(0.1 / track.length(), 0.0));
    let (sin, cos) = (middle.1 - neck.1).atan2(middle.0 - neck.0).sin_cos();
    let at = |ahead: f64, aside: f64| {
        (middle.0 + ahead * cos - aside * sin, middle.1 + ahead * sin + aside * cos)
    };
    for side in [-0.035, 0.035] {
        canvas.line(&[at(0.12, 0.0), at(0.21, 0.0), at(0.26, side)], Color(0xc1272d), 1.0, 0.018);
    }
    let mut outline: Vec<Point> = Vec::new();
    for corner in 0..CORNERS {
        let (aside, ahead) = (TAU * f64::from(corner) / f64::from(CORNERS)).sin_cos();
        outline.push(at(0.165 * ahead, 0.135 * aside * (1.0 - 0.18 * ahead)));
    }
    canvas.outlined(EDGE, |canvas| canvas.polygon(&outline, color, 1.0));
    for side in [-0.062, 0.062] {
        canvas.disc(at(0.02, side), 0.052, FOREGROUND, 1.0);
        canvas.disc(at(0.02, side), 0.043, WHITE, 1.0);
        canvas.disc(at(0.033, side), 0.022, FOREGROUND, 1.0);
    }
}
