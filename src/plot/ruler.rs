//! An axis laid out in pixels, with round ticks whose labels do not touch.

use super::canvas::Font;
use crate::base::number::round_to_digits;
use crate::base::words::grouped;
use crate::plot::model::{Axis, Scale};

#[derive(Clone, Debug)]
pub struct Ruler<'a> {
    pub axis: &'a Axis,
    low: f64,
    high: f64,
    /// The pixels of `low` and `high`.
    ends: (f64, f64),
}

impl<'a> Ruler<'a> {
    /// Covers `values`, unless the axis has a range of its own. An axis of amounts starts at 0
    /// where that costs little room.
    pub fn new(axis: &'a Axis, values: impl Iterator<Item = f64>, is_amount: bool) -> Self {
        let shown = values.filter(|value| axis.can_show(*value));
        let (least, most) = shown
            .fold(None, |ends: Option<(f64, f64)>, value| {
                Some(ends.map_or((value, value), |(a, b)| (a.min(value), b.max(value))))
            })
            .unwrap_or((1.0, 1.0));
        let (low, high) = match (&axis.scale, axis.range) {
            (_, Some(range)) => range,
            (Scale::Categories(names), _) => (-0.5, names.len().max(1) as f64 - 0.5),
            (Scale::Log, _) => {
                let margin =
                    (most / least).powf(0.04).max(if most > 1.01 * least { 1.0 } else { 1.5 });
                (least / margin, most * margin)
            }
            (Scale::Linear, _) => {
                let is_flat = most - least <= 1e-9 * most.abs();
                let least = if is_amount
                    && least > 0.0
                    && (is_flat || axis.from_zero || least < 0.6 * most)
                {
                    0.0
                } else {
                    least
                };
                let margin = if most - least > 1e-9 * most.abs() {
                    0.04 * (most - least)
                } else {
                    0.5 * most.abs().max(1.0)
                };
                (if least == 0.0 && is_amount { 0.0 } else { least - margin }, most + margin)
            }
        };
        Self { axis, low, high, ends: (0.0, 1.0) }
    }

    pub fn between(&self, from: f64, to: f64) -> Self {
        Self { ends: (from, to), ..self.clone() }
    }

    /// Stretches the axis so that what it covered leaves this share free at the high end.
    pub fn with_room(mut self, share: f64) -> Self {
        let high =
            self.along(self.low) + (self.along(self.high) - self.along(self.low)) / (1.0 - share);
        self.high = if self.axis.scale == Scale::Log { high.exp() } else { high };
        self
    }

    pub fn is_categorical(&self) -> bool {
        matches!(self.axis.scale, Scale::Categories(_))
    }

    fn along(&self, value: f64) -> f64 {
        if self.axis.scale == Scale::Log { value.max(f64::MIN_POSITIVE).ln() } else { value }
    }

    pub fn pixel(&self, value: f64) -> f64 {
        let share = (self.along(value) - self.along(self.low))
            / (self.along(self.high) - self.along(self.low));
        self.ends.0 + share * (self.ends.1 - self.ends.0)
    }

    /// The pixels that it spans, ascending.
    pub fn span(&self) -> (f64, f64) {
        (self.ends.0.min(self.ends.1), self.ends.0.max(self.ends.1))
    }

    /// The densest round ticks whose labels keep apart.
    pub fn ticks(&self, is_horizontal: bool) -> Vec<(f64, String)> {
        let (gap, most) = match (self.is_categorical(), is_horizontal) {
            (true, true) => (6.0, usize::MAX),
            (true, false) => (2.0, usize::MAX),
            (false, true) => (16.0, 11),
            (false, false) => (16.0, 9),
        };
        let size =
            |label: &str| if is_horizontal { Font::TICK.width(label) } else { Font::TICK.size };
        let are_apart = |pair: &[(f64, String)]| {
            (self.pixel(pair[1].0) - self.pixel(pair[0].0)).abs()
                >= (size(&pair[0].1) + size(&pair[1].1)) / 2.0 + gap
        };
        let labelled = |values: Vec<f64>| (values.len() <= most).then(|| self.labelled(values));
        self.candidates()
            .into_iter()
            .filter_map(labelled)
            .find(|ticks| ticks.windows(2).all(are_apart))
            .unwrap_or_default()
    }

    /// From dense to sparse.
    fn candidates(&self) -> Vec<Vec<f64>> {
        let within = |value: &f64| {
            (self.low * (1.0 - 1e-9 * self.low.signum())
                ..=self.high * (1.0 + 1e-9 * self.high.signum()))
                .contains(value)
                && (!self.axis.is_whole || value.fract() == 0.0)
        };
        let tidy = |values: &mut dyn Iterator<Item = f64>| -> Vec<f64> {
            values.map(|value| round_to_digits(value, 14)).filter(within).collect()
        };
        match &self.axis.scale {
            Scale::Categories(names) => [1, 2, 3, 4, 5, 10, 30]
                .map(|stride| (0..names.len()).step_by(stride).map(|index| index as f64).collect())
                .into(),
            Scale::Log if self.high > 3.0 * self.low => {
                let decades = self.low.log10().floor() as i32..=self.high.log10().ceil() as i32;
                let patterns: [&[f64]; 3] =
                    [&[1.0, 1.5, 2.0, 3.0, 5.0, 7.0], &[1.0, 2.0, 5.0], &[1.0, 3.0]];
                let is_short = self.high < 15.0 * self.low;
                let fine = patterns[usize::from(!is_short)..].iter().map(|pattern| {
                    tidy(&mut decades.clone().flat_map(|power| {
                        pattern.iter().map(move |digit| digit * 10f64.powi(power))
                    }))
                });
                let coarse = [1, 2, 3, 5, 10, 20, 50, 100].map(|stride| {
                    tidy(
                        &mut decades
                            .clone()
                            .filter(|power| power % stride == 0)
                            .map(|power| 10f64.powi(power)),
                    )
                });
                fine.chain(coarse).collect()
            }
            _ => {
                let finest = 10f64.powf(((self.high - self.low) / 20.0).log10().floor());
                let steps =
                    [1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0].map(|factor| finest * factor);
                let multiples = |step: f64| {
                    tidy(
                        &mut ((self.low / step).floor() as i64..=(self.high / step).ceil() as i64)
                            .map(|index| index as f64 * step),
                    )
                };
                steps.into_iter().map(multiples).collect()
            }
        }
    }

    fn labelled(&self, values: Vec<f64>) -> Vec<(f64, String)> {
        let is_extreme =
            values.iter().any(|value| value.abs() >= 1e7 || (value.abs() < 1e-4 && *value != 0.0));
        let decimals = |value: &f64| {
            value.to_string().split_once('.').map_or(0, |(_, fraction)| fraction.len())
        };
        let shared = if self.axis.scale == Scale::Log {
            0
        } else {
            values.iter().map(decimals).max().unwrap_or(0)
        };
        let label = |value: f64| match &self.axis.scale {
            Scale::Categories(names) => names[value as usize].clone(),
            _ if value == 0.0 => "0".into(),
            _ if is_extreme => with_power_of_ten(value),
            _ if value.abs() >= 1000.0 && shared == 0 => grouped(value as i64).replace('-', "−"),
            _ => format!("{value:.*}", shared.max(decimals(&value))).replace('-', "−"),
        };
        values.iter().map(|value| (*value, label(*value))).collect()
    }
}

fn with_power_of_ten(value: f64) -> String {
    let text = format!("{value:e}");
    let (digits, power) = text.split_once('e').unwrap_or((&text, "0"));
    let raise = |c: char| {
        c.to_digit(10).and_then(|digit| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit as usize)).unwrap_or('⁻')
    };
    let (digits, raised): (String, String) =
        (digits.replace('-', "−"), power.chars().map(raise).collect());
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
        let ticks = Ruler::new(axis, values.into_iter(), true).between(300.0, 0.0).ticks(false);
        ticks.into_iter().map(|(_, label)| label).collect()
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
        assert_eq!(labels(&Axis::new("", false).whole(true), [1.0, 2.0]), ["0", "1", "2"]);
        assert_eq!(
            labels(&Axis::new("", true), [1e-12, 1.0]),
            ["10⁻¹²", "10⁻¹⁰", "10⁻⁸", "10⁻⁶", "10⁻⁴", "10⁻²", "1"]
        );
    }
}
