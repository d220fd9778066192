//! The bar chart of each variable's share of the variance ("What matters most").

use super::request::PlotRequest;
use crate::analysis::variance::{VarianceShares, VarianceSource};
use crate::base::text::capitalize;
use crate::plot::model::{Annotation, Axis, DataPoint, Figure, Glyph, Panel};
use crate::plot::palette::DEFAULT_COLOR;
use crate::report::text::notes::confounding_note;
use crate::report::text::values::share;

pub fn figure(request: &PlotRequest, shares: &VarianceShares) -> Figure {
    let mut panel = Panel::default();
    let mut names: Vec<String> = Vec::new();
    for (position, (source, fraction)) in shares.sources.iter().enumerate() {
        let at = (position as f64, 100.0 * fraction);
        panel.add(Glyph::Block, DEFAULT_COLOR, [(at.0 - 0.3, 0.0), (at.0 + 0.3, at.1)]);
        panel.annotations.push(Annotation {
            at,
            text: share(*fraction),
            style: DEFAULT_COLOR.into(),
        });
        let values = vec![source.name().as_str().into(), (*fraction).into()];
        panel.data_points.push(DataPoint { at, series: None, values });
        names.push(match source {
            VarianceSource::Variable(column) => column.label.noun.clone(),
            other => capitalize(&other.name()),
        });
    }
    let mut figure = Figure {
        slug: "effects".into(),
        title: "What matters most".into(),
        subtitle: request.subtitle(),
        x: Axis::categories("", names),
        y: Axis::new("Share of the variance of the log expected length (%)", false),
        data_columns: vec!["factor".into(), "share".into()],
        panels: vec![panel],
        ..Figure::default()
    };
    figure.label_percent("share", "Share of the variance");
    figure.add_note("A share depends on the range that was swept.".to_owned());
    if shares.sources.iter().any(|(source, _)| matches!(source, VarianceSource::Layout)) {
        figure.add_note(
            "The layout is what is left between seeds, with any variable that has no clear effect."
                .to_owned(),
        );
    }
    figure.add_note(confounding_note(shares));
    figure
}
