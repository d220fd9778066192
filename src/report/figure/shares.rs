//! What matters most: a bar for each variable's share of the variance.

use super::request::Request;
use crate::analysis::variance::{VarianceShares, VarianceSource};
use crate::base::words::capitalized;
use crate::plot::model::{Annotation, Axis, Figure, Glyph, Panel, Reading};
use crate::plot::palette::PLAIN;
use crate::report::wording::notes::confounded;
use crate::report::wording::values::share;

pub fn figure(request: &Request, shares: &VarianceShares) -> Figure {
    let mut panel = Panel::default();
    let mut names: Vec<String> = Vec::new();
    for (place, (source, part)) in shares.sources.iter().enumerate() {
        let at = (place as f64, 100.0 * part);
        panel.add(Glyph::Block, PLAIN, [(at.0 - 0.3, 0.0), (at.0 + 0.3, at.1)]);
        panel.annotations.push(Annotation { at, text: share(*part), brush: PLAIN.into() });
        let values = vec![source.name().as_str().into(), (*part).into()];
        panel.readings.push(Reading { at, series: None, values });
        names.push(match source {
            VarianceSource::Variable(column) => column.label.noun.clone(),
            other => capitalized(&other.name()),
        });
    }
    let mut figure = Figure {
        slug: "effects".into(),
        title: "What matters most".into(),
        subtitle: request.subtitle(),
        x: Axis::categories("", names),
        y: Axis::new("Share of the variance of the log expected length (%)", false),
        headings: vec!["factor".into(), "share".into()],
        panels: vec![panel],
        ..Figure::default()
    };
    figure.label_percent("share", "Share of the variance");
    figure.note("A share depends on the range that was swept.".to_owned());
    if shares.sources.iter().any(|(source, _)| matches!(source, VarianceSource::Layout)) {
        figure.note(
            "The layout is what is left between seeds, with any variable that has no clear effect."
                .to_owned(),
        );
    }
    figure.note(confounded(shares));
    figure
}
