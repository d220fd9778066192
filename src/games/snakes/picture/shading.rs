//! Colours the squares of a board by a number.

use crate::base::text::format_significant;
use crate::plot::palette::{Color, Colormap};

pub struct Shading {
    /// What the numbers are, without a full stop.
    description: String,
    /// Indexed by the square. A square without a value is not shaded.
    values: Vec<Option<f64>>,
    max: f64,
}

impl Shading {
    pub fn new(description: String, values: Vec<Option<f64>>) -> Self {
        let max = values.iter().flatten().copied().fold(0.0, f64::max);
        Self { description, values, max }
    }

    pub fn values(&self) -> &[Option<f64>] {
        &self.values
    }

    pub fn description(&self) -> &str {
        &self.description
    }

    pub(super) fn caption(&self) -> String {
        format!("{}. The darkest shade is {}.", self.description, format_significant(self.max, 3))
    }

    fn value(&self, square: u32) -> Option<f64> {
        self.values.get(square as usize).copied().flatten().filter(|value| *value > 0.0)
    }

    /// Only the light part of the colour map is used, so that dark text stays legible.
    pub(super) fn color(&self, square: u32) -> Option<Color> {
        Some(Colormap::Heat.at(0.3 * self.value(square)? / self.max))
    }

    /// At most five characters, unless the value is huge.
    pub fn label(&self, square: u32) -> String {
        match self.value(square) {
            None => String::new(),
            Some(..0.005) => "·".into(),
            Some(value @ ..1.0) => format!("{value:.2}"),
            Some(value @ ..100.0) => format!("{value:.1}"),
            Some(value @ ..1e5) => format!("{value:.0}"),
            Some(value) => format!("{value:.0e}"),
        }
    }
}
