//! Maps an axis's values to pixels, and chooses round ticks whose labels do not overlap.

use super::canvas::Font;
use super::model::{Axis, Scale};
use crate::base::text::{format_integer, round_to_digits, superscript};

/// Values within this relative distance are treated as equal.
const RELATIVE_EPSILON: f64 = 1e-9;

/// The padding at each end of an axis, as a fraction of the data's range.
const MARGIN: f64 = 0.04;

pub struct Tick {
    pub value: f64,
    pub label: String,
}

#[derive(Clone, Debug)]
pub struct AxisScale<'a> {
    pub axis: &'a Axis,
    low: f64,
    high: f64,
    /// The pixel coordinates of `low` and `high`.
    pixel_range: (f64, f64),
}

impl<'a> AxisScale<'a> {
    /// Creates a scale that covers `values`, unless the axis has an explicit range. With
    /// `prefers_zero`, a linear axis starts at 0 if that wastes little space.
    pub fn new(axis: &'a Axis, values: &[f64], prefers_zero: bool) -> Self {
        let shown = || values.iter().copied().filter(|value| axis.can_show(*value));
        let min = shown().reduce(f64::min).unwrap_or(1.0);
        let max = shown().reduce(f64::max).unwrap_or(1.0);
        let (low, high) = match (&axis.scale, axis.range) {
            (_, Some(range)) => range,
            (Scale::Categories(names), _) => (-0.5, names.len().max(1) as f64 - 0.5),
            (Scale::Log, _) => {
                let margin = if max > 1.01 * min { (max / min).powf(MARGIN) } else { 1.5 };
                (min / margin, (max * margin).min(f64::MAX))
            }
            (Scale::Linear, _) => {
                let is_flat = max - min <= RELATIVE_EPSILON * max.abs();
                let is_near_zero = is_flat || axis.from_zero || min < 0.6 * max;
                if prefers_zero && min >= 0.0 && max > 0.0 && is_near_zero {
                    (0.0, max * (1.0 + MARGIN))
                } else {
                    let margin =
                        if is_flat { 0.5 * max.abs().max(1.0) } else { MARGIN * (max - min) };
                    (min - margin, max + margin)
                }
            }
        };
        Self { axis, low, high, pixel_range: (0.0, 1.0) }
    }

    pub fn with_pixel_range(&self, from: f64, to: f64) -> Self {
        Self { pixel_range: (from, to), ..self.clone() }
    }

    /// Extends the high end so that `fraction` of the axis lies beyond the previous range.
    pub fn with_end_padding(mut self, fraction: f64) -> Self {
        let (low, high) = (self.transform(self.low), self.transform(self.high));
        let high = low + (high - low) / (1.0 - fraction);
        self.high = if self.axis.is_log() { high.exp().min(f64::MAX) } else { high };
        self
    }

    fn transform(&self, value: f64) -> f64 {
        if self.axis.is_log() { value.clamp(f64::MIN_POSITIVE, f64::INFINITY).ln() } else { value }
    }

    pub fn pixel(&self, value: f64) -> f64 {
        let (low, high) = (self.transform(self.low), self.transform(self.high));
        self.pixel_range.0
            + (self.transform(value) - low) / (high - low)
                * (self.pixel_range.1 - self.pixel_range.0)
    }

    /// Returns the pixel range in ascending order.
    pub fn span(&self) -> (f64, f64) {
        (self.pixel_range.0.min(self.pixel_range.1), self.pixel_range.0.max(self.pixel_range.1))
    }

    pub fn covers(&self, pixel: f64) -> bool {
        let (first, last) = self.span();
        (first - 0.5..=last + 0.5).contains(&pixel)
    }

    /// Returns the densest set of round ticks whose labels do not overlap.
    pub fn ticks(&self, is_horizontal: bool) -> Vec<Tick> {
        let (gap, max_ticks) = match (self.axis.is_categorical(), is_horizontal) {
            (true, true) => (6.0, usize::MAX),
            (true, false) => (2.0, usize::MAX),
            (false, true) => (16.0, 11),
            (false, false) => (12.0, 9),
        };
        let size = |tick: &Tick| {
            if is_horizontal { Font::TICK.width(&tick.label) } else { Font::TICK.size }
        };
        for values in self.tick_candidates() {
            if values.len() > max_ticks {
                continue;
            }
            let ticks: Vec<Tick> = self.label_ticks(&values);
            let are_apart = ticks.array_windows().all(|[a, b]| {
                (self.pixel(b.value) - self.pixel(a.value)).abs() >= (size(a) + size(b)) / 2.0 + gap
            });
            if are_apart {
                return ticks;
            }
        }
        Vec::new()
    }

    /// Returns candidate sets of ticks, from dense to sparse.
    fn tick_candidates(&self) -> Vec<Vec<f64>> {
        let mut sets: Vec<Vec<f64>> = Vec::new();
        if let Scale::Categories(names) = &self.axis.scale {
            for stride in [1, 2, 3, 4, 5, 10, 30] {
                sets.push((0..names.len()).step_by(stride).map(|index| index as f64).collect());
            }
        } else if self.axis.is_log() && self.high > 3.0 * self.low {
            if self.high < 15.0 * self.low {
                sets.push(self.log_ticks(&[1.0, 1.5, 2.0, 3.0, 5.0, 7.0], 1));
            }
            sets.push(self.log_ticks(&[1.0, 2.0, 5.0], 1));
            sets.push(self.log_ticks(&[1.0, 3.0], 1));
            for stride in [1, 2, 3, 5, 10, 20, 50, 100] {
                sets.push(self.log_ticks(&[1.0], stride));
            }
        } else {
            let finest = 10f64.powf(((self.high - self.low) / 20.0).log10().floor());
            if !finest.is_normal() {
                return sets;
            }
            for step in [1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0].map(|it| finest * it) {
                let indices = (self.low / step).floor() as i64..=(self.high / step).ceil() as i64;
                sets.push(self.round_and_filter(indices.map(|index| index as f64 * step)));
            }
        }
        sets
    }

    /// Returns `multiples` of each power of ten whose exponent is divisible by `stride`.
    fn log_ticks(&self, multiples: &[f64], stride: i32) -> Vec<f64> {
        let mut values: Vec<f64> = Vec::new();
        for power in self.low.log10().floor() as i32..=self.high.log10().ceil() as i32 {
            if power % stride == 0 {
                values.extend(multiples.iter().map(|multiple| multiple * 10f64.powi(power)));
            }
        }
        self.round_and_filter(values.into_iter())
    }

    /// Rounds off floating-point error, and keeps the values that are valid ticks on this axis.
    fn round_and_filter(&self, values: impl Iterator<Item = f64>) -> Vec<f64> {
        let within = self.low - RELATIVE_EPSILON * self.low.abs()
            ..=self.high + RELATIVE_EPSILON * self.high.abs();
        values
            .map(|value| round_to_digits(value, 14))
            .filter(|value| {
                within.contains(value) && (!self.axis.is_integer || value.fract() == 0.0)
            })
            .collect()
    }

    fn label_ticks(&self, values: &[f64]) -> Vec<Tick> {
        let is_extreme =
            values.iter().any(|value| value.abs() >= 1e7 || (value.abs() < 1e-4 && *value != 0.0));
        let max_decimals = values.iter().map(|value| decimals(*value)).max().unwrap_or(0);
        let mut ticks: Vec<Tick> = Vec::new();
        for &value in values {
            let decimals = if self.axis.is_log() { decimals(value) } else { max_decimals };
            let label = match &self.axis.scale {
                Scale::Categories(names) => names[value as usize].clone(),
                _ if value == 0.0 => "0".into(),
                _ if is_extreme => scientific_label(value),
                _ if decimals == 0 => format_integer(value as i64).replace('-', "−"),
                _ => format!("{value:.decimals$}").replace('-', "−"),
            };
            ticks.push(Tick { value, label });
        }
        ticks
    }
}

fn decimals(value: f64) -> usize {
    value.to_string().split_once('.').map_or(0, |(_, fraction)| fraction.len())
}

fn scientific_label(value: f64) -> String {
    let text = format!("{value:e}");
    let (digits, power) = text.split_once('e').unwrap_or((&text, "0"));
    let digits = digits.replace('-', "−");
    let raised = superscript(power);
    match (digits.as_str(), power) {
        (_, "0") => digits,
        ("1", _) => format!("10{raised}"),
        _ => format!("{digits}×10{raised}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: &Axis, values: [f64; 2]) -> Vec<String> {
        let ticks = AxisScale::new(axis, &values, true).with_pixel_range(300.0, 0.0).ticks(false);
        ticks.into_iter().map(|tick| tick.label).collect()
    }

    #[test]
    fn ticks_are_round_numbers() {
        assert_eq!(
            labels(&Axis::new("", false), [7.0, 2900.0]),
            ["0", "500", "1,000", "1,500", "2,000", "2,500", "3,000"]
        );
        assert_eq!(
            labels(&Axis::new("", false), [0.01, 0.29]),
            ["0", "0.05", "0.10", "0.15", "0.20", "0.25", "0.30"]
        );
        assert_eq!(labels(&Axis::new("", false).integer(true), [1.0, 2.0]), ["0", "1", "2"]);
        assert_eq!(
            labels(&Axis::new("", true), [1e-12, 1.0]),
            ["10⁻¹²", "10⁻¹⁰", "10⁻⁸", "10⁻⁶", "10⁻⁴", "10⁻²", "1"]
        );
    }
}
