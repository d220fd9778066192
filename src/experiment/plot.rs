//! Parses `[[plot]]` tables. Their column names are validated by the report, which knows the
//! columns.

use std::ops::RangeInclusive;

use serde_json::{Value, json};
use strum::{EnumString, IntoStaticStr, VariantNames};

use super::scope::resolve_compared_strings;
use crate::base::error::Result;
use crate::base::source::SourceSpan;
use crate::base::text::suggest;
use crate::expr::Formula;
use crate::input::node::{Node, NodeValue};
use crate::input::number::Number;
use crate::param::catalog::Catalog;

const KEYS: [&str; 21] = [
    "kind", "x", "y", "color", "facet", "row", "log", "across", "band", "where", "title", "xlabel",
    "ylabel", "xlim", "ylim", "caption", "legend", "width", "height", "file", "format",
];
const LOG_CHOICES: [&str; 4] = ["x", "y", "xy", "none"];
const ACROSS_CHOICES: [&str; 2] = ["median", "mean"];

/// In CSS pixels: from 40 mm to about a metre.
const SIZE_RANGE: RangeInclusive<f64> = 151.0..=4000.0;
const PIXELS_PER_UNIT: [(&str, f64); 5] =
    [("mm", 96.0 / 25.4), ("cm", 96.0 / 2.54), ("in", 96.0), ("pt", 96.0 / 72.0), ("px", 1.0)];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, VariantNames, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum PlotKind {
    #[default]
    Line,
    Scatter,
    Heatmap,
    Distribution,
    Survival,
    Scores,
    Scaling,
    Spread,
    Seats,
    Effects,
    Convergence,
    Check,
    /// All the plots that are chosen from the grid.
    Auto,
}

impl PlotKind {
    /// Whether a key has a meaning for this kind of plot.
    fn accepts_key(self, key: &str) -> bool {
        use PlotKind::*;
        match key {
            "x" => matches!(self, Line | Scatter | Heatmap | Spread | Scaling),
            "y" => matches!(self, Line | Scatter | Heatmap | Scaling),
            "color" if self == Scores => false,
            "color" | "facet" | "row" => !matches!(self, Spread | Effects | Check | Auto),
            "band" => matches!(self, Line | Scaling | Auto),
            "xlim" | "ylim" => !matches!(self, Heatmap | Auto),
            "file" => self != Auto,
            _ => true,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum BandKind {
    /// The interquartile range across boards.
    Spread,
    /// The 95% interval of the median.
    Interval,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum ImageFormat {
    Svg,
    Png,
    Pdf,
}

/// A column's name, or a formula.
#[derive(Clone, Debug)]
pub struct ColumnExpr {
    pub text: String,
    pub span: SourceSpan,
}

impl ColumnExpr {
    pub(super) fn read(value: &Node, what: &str) -> Result<Self> {
        Ok(Self { text: value.text(what)?.to_owned(), span: value.span.clone() })
    }
}

/// A title, label, caption or legend replaces the default text. An empty string omits it.
#[derive(Clone, Debug, Default)]
pub struct PlotSpec {
    pub kind: PlotKind,
    pub x: Option<ColumnExpr>,
    pub y: Option<ColumnExpr>,
    pub color: Option<ColumnExpr>,
    pub facet: Option<ColumnExpr>,
    pub row: Option<ColumnExpr>,
    /// Whether the x and y axes are logarithmic. If `None`, the scales are chosen from the data.
    pub log: Option<(bool, bool)>,
    pub across_mean: bool,
    pub band: Option<BandKind>,
    pub condition: Option<Formula>,
    pub title: Option<String>,
    pub xlabel: Option<String>,
    pub ylabel: Option<String>,
    pub caption: Option<String>,
    pub legend: Option<String>,
    pub xlim: Option<(f64, f64)>,
    pub ylim: Option<(f64, f64)>,
    /// In CSS pixels.
    pub width: Option<f64>,
    pub height: Option<f64>,
    pub file: Option<String>,
    pub formats: Option<Vec<ImageFormat>>,
}

impl PlotSpec {
    pub(super) fn read(table: &Node, catalog: &Catalog) -> Result<Self> {
        let mut spec = Self::default();
        let entries = table.entries("a plot")?;
        for entry in entries {
            let key = entry.name().replace("colour", "color");
            if !KEYS.contains(&key.as_str()) {
                let message = format!("a plot has no key `{}`", entry.key);
                return Err(entry.error(message).hint(suggest(&key, &KEYS)));
            }
            spec.set(&key, &entry.value)?;
        }
        for entry in entries {
            let key = entry.name().replace("colour", "color");
            if !spec.kind.accepts_key(&key) {
                let kind: &str = spec.kind.into();
                return Err(entry.error(format!("a plot of the kind `{kind}` takes no `{key}`")));
            }
        }
        if let Some(condition) = &mut spec.condition {
            resolve_compared_strings(condition, catalog)?;
        }
        let (log_x, log_y) = spec.log.unwrap_or_default();
        let reaches_zero = |limits: Option<(f64, f64)>| limits.is_some_and(|(low, _)| low <= 0.0);
        if (log_x && reaches_zero(spec.xlim)) || (log_y && reaches_zero(spec.ylim)) {
            return Err(table.error("the limits of a log axis must be above 0"));
        }
        if spec.across_mean && spec.band == Some(BandKind::Interval) {
            return Err(
                table.error("the interval band is for the median, and cannot be used with a mean")
            );
        }
        match spec.kind {
            PlotKind::Heatmap if spec.x.is_none() || spec.y.is_none() => {
                Err(table.error("a heat map needs `x` and `y`"))
            }
            PlotKind::Line | PlotKind::Scatter if spec.x.is_none() => {
                Err(table.error("this plot needs an `x`"))
            }
            _ => Ok(spec),
        }
    }

    fn set(&mut self, key: &str, value: &Node) -> Result<()> {
        let what = &format!("`{key}`");
        match key {
            "kind" => self.kind = value.variant(what)?,
            "x" => self.x = Some(ColumnExpr::read(value, what)?),
            "y" => self.y = Some(ColumnExpr::read(value, what)?),
            "color" => self.color = Some(ColumnExpr::read(value, what)?),
            "facet" => self.facet = Some(ColumnExpr::read(value, what)?),
            "row" => self.row = Some(ColumnExpr::read(value, what)?),
            "log" => {
                let axes = value.keyword(what, &LOG_CHOICES)?;
                self.log = Some((axes.contains('x'), axes.contains('y')));
            }
            "across" => self.across_mean = value.keyword(what, &ACROSS_CHOICES)? == "mean",
            "band" => self.band = Some(value.variant(what)?),
            "where" => self.condition = Some(Formula::parse(value.text(what)?, &value.span)?),
            "title" => self.title = read_custom_text(value, what)?,
            "xlabel" => self.xlabel = read_custom_text(value, what)?,
            "ylabel" => self.ylabel = read_custom_text(value, what)?,
            "caption" => self.caption = read_custom_text(value, what)?,
            "legend" => self.legend = read_custom_text(value, what)?,
            "xlim" => self.xlim = read_limits(value, what)?,
            "ylim" => self.ylim = read_limits(value, what)?,
            "width" => self.width = Some(read_size(value, what)?),
            "height" => self.height = Some(read_size(value, what)?),
            "file" => self.file = Some(read_file_stem(value)?),
            "format" => {
                let formats = value.items().iter().map(|format| format.variant(what));
                self.formats = Some(formats.collect::<Result<_>>()?);
            }
            _ => unreachable!("`{key}` is not among the keys"),
        }
        Ok(())
    }
}

/// The JSON Schema of one `[[plot]]` table.
pub fn json_schema() -> Value {
    let text = |description: &str| json!({ "type": "string", "description": description });
    let column =
        |role: &str| text(&format!("The column of summary.parquet, or the formula, {role}"));
    let choices = |description: &str, choices: &[&str]| json!({ "description": description, "enum": choices });
    let text_or_false = |what: &str| json!({ "type": ["string", "boolean"], "description": format!("{what}, or false to leave it out") });
    let limits = |axis: &str| {
        json!({
            "description": format!("The two ends of the {axis} axis"),
            "type": ["array", "boolean"], "items": { "type": "number" }, "minItems": 2, "maxItems": 2,
        })
    };
    let size = json!({ "type": ["string", "number"], "description": "Pixels, or a length such as \"85mm\" or \"3.3in\"" });
    let format = json!({ "enum": ImageFormat::VARIANTS });
    json!({
        "type": "object",
        "additionalProperties": false,
        "properties": {
            "kind": choices("Default: line", PlotKind::VARIANTS),
            "x": column("along the x axis"),
            "y": column("along the y axis. Default: mean"),
            "color": column("that gets a colour for each value; in a heat map, the one that is shaded"),
            "facet": column("that gets a panel for each value"),
            "row": column("that gets a row of panels for each value"),
            "log": choices("The axes that are logarithmic", &LOG_CHOICES),
            "across": choices("How seeds are aggregated. Default: median", &ACROSS_CHOICES),
            "band": choices("The middle half of the boards, the median's 95% interval, or neither", BandKind::VARIANTS),
            "where": text("A condition on the rows to plot"),
            "title": text_or_false("The heading"),
            "xlabel": text_or_false("The label of the x axis"),
            "ylabel": text_or_false("The label of the y axis"),
            "caption": text_or_false("The text under the plot"),
            "legend": text_or_false("The legend's heading"),
            "xlim": limits("x"),
            "ylim": limits("y"),
            "width": size,
            "height": size,
            "file": text("The name of its files in plots/, without the extension"),
            "format": {
                "description": "The image formats to write. Default: svg and png",
                "anyOf": [format, { "type": "array", "items": format }],
            },
        },
    })
}

/// `true` keeps the default text, and `false` omits it.
fn read_custom_text(value: &Node, what: &str) -> Result<Option<String>> {
    match &value.data {
        NodeValue::Bool(true) => Ok(None),
        NodeValue::Bool(false) => Ok(Some(String::new())),
        NodeValue::Text(text) => Ok(Some(text.clone())),
        _ => Err(value.type_error(what, "a string in quotes, or false")),
    }
}

fn read_limits(value: &Node, what: &str) -> Result<Option<(f64, f64)>> {
    if matches!(value.data, NodeValue::Bool(false)) {
        return Ok(None);
    }
    let ends: Vec<Option<f64>> =
        value.items().iter().map(|end| end.number().map(Number::to_f64)).collect();
    match ends[..] {
        [Some(low), Some(high)] if low < high && (high - low).is_finite() => Ok(Some((low, high))),
        _ => {
            Err(value.error(format!("{what} must be two numbers, the lower first, as in [0, 200]")))
        }
    }
}

/// A width or a height, in CSS pixels.
fn read_size(value: &Node, what: &str) -> Result<f64> {
    let mut pixels: Option<f64> = value.number().map(Number::to_f64);
    let text = value.text(what).unwrap_or("").trim().to_lowercase();
    for (unit, factor) in PIXELS_PER_UNIT {
        if let Some(amount) = text.strip_suffix(unit).and_then(Number::parse) {
            pixels = Some(amount.to_f64() * factor);
        }
    }
    match pixels {
        Some(pixels) if SIZE_RANGE.contains(&pixels) => Ok(pixels),
        Some(_) => Err(value
            .error(format!("{what} must be from 40 mm to 4,000 pixels"))
            .hint("a number alone is pixels; give a unit as in \"85mm\" or \"3.3in\"")),
        None => Err(value.type_error(what, "pixels, or a length such as \"85mm\" or \"3.3in\"")),
    }
}

fn read_file_stem(value: &Node) -> Result<String> {
    let stem = value.text("`file`")?.trim();
    let is_safe = |c: char| c.is_alphanumeric() || " -_.".contains(c);
    if !stem.chars().all(is_safe) || stem.starts_with('.') || !(1..=100).contains(&stem.len()) {
        let message = "`file` must be a short name of letters, digits, `-` and `_`";
        return Err(value.error(message).hint("the files go into the results' folder `plots`"));
    }
    let extension =
        stem.rsplit_once('.').map_or(String::new(), |(_, extension)| extension.to_lowercase());
    if extension == "csv" || ImageFormat::VARIANTS.contains(&extension.as_str()) {
        return Err(value
            .error("`file` must not have an extension")
            .hint("choose the file type with `format`"));
    }
    Ok(stem.to_owned())
}
