//! A figure from top to bottom: title, legends, panels, caption. Every text is measured, so that
//! none is cut or overlaps.

use super::canvas::{Anchor, Canvas, Font, svg};
use super::palette::{GRID, MUTED};
use super::ruler::Ruler;
use super::{WIDE, legend, marks};
use crate::base::error::Result;
use crate::base::words::shorten;
use crate::plot::model::{Coordinates, Figure, Glyph, Panel, Scale};

const PANEL_GAP: f64 = 22.0;
const PANEL_TITLE: Font = Font { is_bold: true, ..Font::SMALL };

pub fn figure(figure: &Figure, width: f64) -> Result<String> {
    let margin = if width < WIDE { 8.0 } else { 20.0 };
    let inner = width - 2.0 * margin;
    let title = if width < WIDE { Font { size: 15.0, ..Font::TITLE } } else { Font::TITLE };
    svg(width, |canvas| {
        let top = canvas.paragraph(
            &shorten(&figure.title, 200),
            (margin, 14.0),
            inner,
            title,
            Anchor::Start,
        );
        let top = canvas.paragraph(
            &figure.subtitle,
            (margin, top),
            inner,
            Font { color: MUTED, ..Font::LABEL },
            Anchor::Start,
        );
        let top = match figure.marks().next() {
            Some(_) => {
                let top = legend::draw(canvas, figure, (margin, top + 6.0), inner);
                panels(canvas, figure, (margin, width - margin), top + 12.0, width < WIDE)
            }
            None => canvas.paragraph(
                "No row has a value to show here.",
                (margin, top + 12.0),
                inner,
                Font::LABEL,
                Anchor::Start,
            ),
        };
        canvas.paragraph(
            &figure.caption.join(" "),
            (margin, top + 8.0),
            inner,
            Font::CAPTION,
            Anchor::Start,
        ) + 12.0
    })
}

/// The values that an axis must cover. Reference lines do not count, and a band counts only so far
/// beyond the other marks, so that one extreme board does not flatten the rest.
fn extent(figure: &Figure, coordinate: fn(&Coordinates) -> f64, is_log: bool) -> Vec<f64> {
    let of = |wanted: &dyn Fn(Glyph) -> bool| -> Vec<f64> {
        figure
            .marks()
            .filter(|mark| wanted(mark.glyph))
            .flat_map(|mark| &mark.points)
            .map(coordinate)
            .collect()
    };
    let is_spread = |glyph: Glyph| matches!(glyph, Glyph::Band | Glyph::Span);
    let mut values = of(&|glyph| {
        !is_spread(glyph) && glyph != Glyph::Dotted && (is_log || glyph != Glyph::Dashed)
    });
    let limit = values
        .iter()
        .filter(|value| value.is_finite())
        .fold(1.0, |most: f64, value| most.max(value.abs()))
        * if is_log { 100.0 } else { 2.5 };
    values.extend(of(&is_spread).into_iter().map(|value| value.min(limit)));
    values
}

fn panels(
    canvas: &mut Canvas<'_>,
    figure: &Figure,
    (left, right): (f64, f64),
    top: f64,
    is_narrow: bool,
) -> f64 {
    let names = if let Scale::Categories(names) = &figure.y.scale { names.len() } else { 0 };
    let is_list = names > 0 && !figure.has_tiles();
    let has_lanes = figure.panels.iter().any(|panel| !panel.labels.is_empty());
    let count = figure.panels.len();
    let columns = match count {
        _ if is_narrow => 1 + usize::from(count > 3 && names == 0),
        2 | 4 => 2,
        _ => count.min(3),
    };
    let height: f64 = match (count, is_narrow) {
        _ if is_list => {
            names as f64
                * (8.0 + 23.0 * if has_lanes { figure.series.len().max(1) } else { 1 } as f64)
        }
        (1, false) => 350.0,
        (1, true) | (2 | 3, false) => 250.0,
        (_, false) => 170.0,
        (_, true) => 140.0,
    };
    let ruler = |axis, coordinate: fn(&Coordinates) -> f64, is_amount: bool| {
        let axis: &crate::plot::model::Axis = axis;
        Ruler::new(
            axis,
            extent(figure, coordinate, axis.scale == Scale::Log).into_iter(),
            is_amount,
        )
    };
    let (mut x, y) =
        (ruler(&figure.x, |point| point.0, is_list), ruler(&figure.y, |point| point.1, true));
    let upright = |top: f64| {
        if names > 0 { y.between(top, top + height) } else { y.between(top + height, top) }
    };

    let room = (right - left) * 0.42;
    let y_ticks: Vec<(f64, String)> = upright(0.0)
        .ticks(false)
        .into_iter()
        .map(|(value, label)| (value, Font::TICK.fit(&label, room)))
        .collect();
    let lines = count.div_ceil(columns);
    let y_label = Font::LABEL.lines(&figure.y.label, (lines as f64 * height + 20.0).max(90.0));
    let label_width = y_label.len() as f64 * Font::LABEL.line_height();
    let first = left
        + label_width
        + 12.0
        + y_ticks.iter().map(|(_, label)| Font::TICK.width(label)).fold(0.0, f64::max);
    let width = (right - 10.0 - first - PANEL_GAP * (columns - 1) as f64) / columns as f64;
    let widest_label = figure
        .panels
        .iter()
        .flat_map(|panel| &panel.labels)
        .map(|(_, label)| Font::SMALL.width(label) + 8.0)
        .fold(0.0, f64::max);
    x = x.with_room((widest_label / width).min(0.6));

    let mut bottom = top;
    let mut plotted: (f64, f64) = (f64::NAN, top);
    for line in figure.panels.chunks(columns) {
        let starts = (0..).map(|column| first + f64::from(column) * (width + PANEL_GAP));
        let titled = line.iter().zip(starts.clone()).map(|(panel, start)| {
            canvas.paragraph(&panel.title, (start, bottom), width, PANEL_TITLE, Anchor::Start)
        });
        let panel_top = titled.fold(bottom, f64::max) + 4.0;
        let y = upright(panel_top);
        for (value, label) in &y_ticks {
            canvas.text(
                label,
                (first - 7.0, y.pixel(*value)),
                if is_list { Font::SMALL } else { Font::TICK },
                Anchor::End,
            );
        }
        for (panel, start) in line.iter().zip(starts) {
            draw_panel(canvas, figure, panel, (&x.between(start, start + width), &y), &y_ticks);
        }
        plotted = (plotted.0.min(panel_top), panel_top + height);
        bottom = panel_top + height + 36.0;
    }
    for (line, text) in y_label.iter().enumerate() {
        let at = (
            left + (line as f64 + 0.4) * Font::LABEL.line_height(),
            f64::midpoint(plotted.0, plotted.1),
        );
        canvas.text(text, at, Font::LABEL, Anchor::Upright);
    }
    let middle = f64::midpoint(first, right - 10.0);
    canvas.paragraph(
        &figure.x.label,
        (middle, bottom - 11.0),
        2.0 * (right - middle),
        Font::LABEL,
        Anchor::Middle,
    )
}

fn draw_panel(
    canvas: &mut Canvas<'_>,
    figure: &Figure,
    panel: &Panel,
    (x, y): (&Ruler<'_>, &Ruler<'_>),
    y_ticks: &[(f64, String)],
) {
    let ((left, right), (top, bottom)) = (x.span(), y.span());
    let has_grid = !figure.has_tiles();
    for (value, _) in y_ticks.iter().filter(|_| has_grid) {
        canvas.line(&[(left, y.pixel(*value)), (right, y.pixel(*value))], GRID, 1.0, 1.0);
    }
    for (value, label) in x.ticks(true) {
        let at = x.pixel(value);
        if has_grid {
            canvas.line(&[(at, top), (at, bottom)], GRID, 1.0, 1.0);
        }
        canvas.line(&[(at, bottom), (at, bottom + 4.0)], MUTED, 1.0, 1.0);
        // A label at an end may reach only halfway to the next panel.
        let (label, slack) = (Font::TICK.fit(&label, right - left), PANEL_GAP / 2.0 - 1.0);
        let half = Font::TICK.width(&label) / 2.0;
        canvas.text(
            &label,
            (at.max(left - slack + half).min(right + slack - half), bottom + 14.0),
            Font::TICK,
            Anchor::Middle,
        );
    }
    canvas.line(&[(left, bottom), (right, bottom)], MUTED, 1.0, 1.0);
    let scale = if right - left < 330.0 { 0.75 } else { 1.0 };
    let mut layered: Vec<_> = panel.marks.iter().collect();
    layered.sort_by_key(|mark| marks::layer(mark.glyph));
    layered.into_iter().for_each(|mark| marks::place(canvas, mark, x, y, scale));
    for (point, label) in &panel.labels {
        let start = (x.pixel(point.0) + 10.0).min(right + 6.0 - Font::SMALL.width(label));
        canvas.text(label, (start, y.pixel(point.1)), Font::SMALL, Anchor::Start);
    }
}
