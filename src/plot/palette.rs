//! Colour palettes and colormaps that colour-blind readers can distinguish.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Color(pub u32);

impl Color {
    pub fn channels(self) -> [u8; 3] {
        let [_, red, green, blue] = self.0.to_be_bytes();
        [red, green, blue]
    }

    /// Returns a legible text colour for this background, based on its Rec. 601 luma.
    pub fn text_color(self) -> Self {
        let [red, green, blue] = self.channels().map(f64::from);
        let luma = 0.299 * red + 0.587 * green + 0.114 * blue;
        if luma > 135.0 { FOREGROUND } else { WHITE }
    }
}

pub const WHITE: Color = Color(0xffffff);
pub const FOREGROUND: Color = Color(0x1f2328);
pub const MUTED: Color = Color(0x59636e);
pub const GRID: Color = Color(0xe4e7eb);
pub const WARNING: Color = Color(0xd55e00);

/// The colour of a series that represents no particular value.
pub const DEFAULT_COLOR: Color = Color(0x34506b);

pub const MAX_COLORS: usize = 10;

/// A numeric variable with more values than this gets a sequential colormap, which shows order.
pub const MAX_UNORDERED: usize = 6;

/// The first is Okabe and Ito's, without its pale yellow; the others are from Paul Tol's schemes.
const PALETTES: [[u32; MAX_COLORS]; 3] = [
    [
        0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x000000, 0x882255, 0x999933,
        0x888888,
    ],
    [
        0x332288, 0xcc6677, 0x117733, 0xddaa33, 0x44aa99, 0xaa4499, 0x88ccee, 0x663333, 0x555555,
        0xee7733,
    ],
    [
        0xee3377, 0x225555, 0x33bbee, 0xcc3311, 0x666633, 0x4477aa, 0xccbb44, 0x222255, 0x009988,
        0xbbbbbb,
    ],
];

const VIRIDIS: [u32; 6] = [0x440154, 0x414487, 0x2a788e, 0x22a884, 0x7ad151, 0xfde725];

pub fn categorical(palette: usize, index: usize) -> Color {
    Color(PALETTES[palette % PALETTES.len()][index % MAX_COLORS])
}

/// Samples viridis, excluding the yellow end, which is hard to see on white.
pub fn sequential(fraction: f64) -> Color {
    interpolate(&VIRIDIS, 0.85 * fraction)
}

#[derive(Clone, Copy, Debug)]
pub enum Colormap {
    /// Magma, from light to dark.
    Heat,
    /// ColorBrewer's blue to red.
    Diverging,
    /// The colours of [`sequential`], for marks that must be visible on white.
    Sequential,
}

impl Colormap {
    pub fn at(self, fraction: f64) -> Color {
        match self {
            Self::Sequential => sequential(fraction),
            Self::Heat => {
                interpolate(&[0xfcf0b2, 0xfe9f6d, 0xde4968, 0x8c2981, 0x3b0f70], fraction)
            }
            Self::Diverging => interpolate(
                &[0x2166ac, 0x67a9cf, 0xd1e5f0, 0xe3e0dc, 0xfddbc7, 0xef8a62, 0xb2182b],
                fraction,
            ),
        }
    }
}

fn interpolate(stops: &[u32], fraction: f64) -> Color {
    let position = fraction.clamp(0.0, 1.0) * (stops.len() - 1) as f64;
    let [low, high] =
        [position.floor(), position.ceil()].map(|stop| Color(stops[stop as usize]).channels());
    let mix = |channel: usize| {
        (f64::from(low[channel])
            + position.fract() * (f64::from(high[channel]) - f64::from(low[channel])))
        .round() as u8
    };
    Color(u32::from_be_bytes([0, mix(0), mix(1), mix(2)]))
}
