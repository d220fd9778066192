//! What matters most: a bar for each variable's share of the variance.

use super::request::Request;
use crate::analysis::effects::FactorEffect;
use crate::plot::model::{Annotation, Axis, Figure, Glyph, Panel, Reading};
use crate::plot::palette::PLAIN;
use crate::report::wording::growth::share;

pub fn figure(request: &Request, effects: &[FactorEffect]) -> Figure {
    let mut panel = Panel::default();
    let mut names: Vec<String> = Vec::new();
    for (place, effect) in effects.iter().enumerate() {
        let at = (place as f64, 100.0 * effect.share);
        panel.add(Glyph::Block, PLAIN, [(at.0 - 0.3, 0.0), (at.0 + 0.3, at.1)]);
        panel.annotations.push(Annotation { at, text: share(effect.share), brush: PLAIN.into() });
        let values = vec![effect.name().as_str().into(), effect.share.into()];
        panel.readings.push(Reading { at, series: None, values });
        names.push(
            effect.column.as_ref().map_or("Layout".into(), |column| column.label.noun.clone()),
        );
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
    figure.note("A share depends on the range that was swept.".to_owned());
    if effects.iter().any(|effect| effect.column.is_none()) {
        figure.note("The layout is what is left between seeds.".to_owned());
    }
    figure
}
