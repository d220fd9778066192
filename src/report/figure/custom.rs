//! Validates and builds the plots that an experiment requests with `[[plot]]`.

use super::heatmap::{self, ColorMode};
use super::request::{PlotRequest, Views};
use super::{
    agreement, auto, effects, lengths, line, scaling, scatter, scores, seats, seed_spread,
};
use crate::analysis::column::Col;
use crate::analysis::findings;
use crate::analysis::law::requests::Laws;
use crate::analysis::lookup::{ColumnSource, check_condition, expr_type};
use crate::analysis::overview::Analysis;
use crate::analysis::slice::RowSlice;
use crate::analysis::study::Study;
use crate::analysis::variance::VarianceShares;
use crate::base::datum::{ColumnDef, DatumType};
use crate::base::error::{Error, Result};
use crate::columns::Stat;
use crate::experiment::plot::{ColumnExpr, PlotKind, PlotSpec};
use crate::plot::model::Figure;

/// Checks a plot's columns and condition, so that errors are reported before any job runs.
pub fn validate(spec: &PlotSpec, columns: &[ColumnDef]) -> Result<()> {
    for ColumnExpr { text, span } in
        [&spec.x, &spec.y, &spec.color, &spec.facet, &spec.row].into_iter().flatten()
    {
        expr_type(text, span, columns)?;
    }
    let measured = if spec.kind == PlotKind::Heatmap { &spec.color } else { &spec.y };
    if let Some(ColumnExpr { text, span }) = measured
        && !matches!(expr_type(text, span, columns)?, DatumType::Integer | DatumType::Real)
    {
        let message = format!("the plotted column must hold numbers, and `{text}` does not");
        return Err(Error::input(message).at(span));
    }
    if let Some(condition) = &spec.condition {
        check_condition(condition, columns)?;
    }
    Ok(())
}

fn resolve_column(study: &Study, quantity: &Option<ColumnExpr>) -> Result<Option<Col>> {
    quantity.as_ref().map(|it| study.evaluate_expr(&it.text, &it.span)).transpose()
}

fn build_request(study: &Study, spec: &PlotSpec) -> Result<PlotRequest> {
    // Limits that reach 0 rule out a log axis.
    let needs_linear =
        |limits: Option<(f64, f64)>| limits.filter(|(low, _)| *low <= 0.0).map(|_| false);
    let mut request = PlotRequest {
        rows: study.rows.clone(),
        condition: String::new(),
        color: resolve_column(study, &spec.color)?,
        facet: resolve_column(study, &spec.facet)?,
        facet_row: resolve_column(study, &spec.row)?,
        log_x: spec.log.map(|(x, _)| x).or(needs_linear(spec.xlim)),
        log_y: spec.log.map(|(_, y)| y).or(needs_linear(spec.ylim)),
        x_limit: spec.xlim.map(|(_, high)| high),
        uses_mean: spec.across_mean,
        band: spec.band,
        is_custom: spec.kind != PlotKind::Auto,
    };
    if let Some(condition) = &spec.condition {
        request.rows = study.matching_rows(&study.rows, condition)?;
        request.condition.clone_from(&condition.text);
    }
    Ok(request)
}

pub fn views(analysis: &Analysis<'_>, spec: &PlotSpec) -> Result<Vec<Views>> {
    let study = analysis.study;
    let mut request = build_request(study, spec)?;
    let (x, y) = (resolve_column(study, &spec.x)?, resolve_column(study, &spec.y)?);
    let mean = study.data.stat(Stat::Mean)?;
    let axes = [x.as_ref().unwrap_or(&mean), y.as_ref().unwrap_or(&mean)];
    let views: std::result::Result<Views, &str> = match spec.kind {
        _ if request.rows.is_empty() => Err("No row meets the plot's condition."),
        PlotKind::Auto if spec.condition.is_none() => return auto::views(analysis, &request),
        PlotKind::Auto => {
            return auto::views(&Analysis::of_rows(study, &request.rows)?, &request);
        }
        PlotKind::Line => Ok(line::figure(study, &request, axes[0], axes[1])?.into()),
        PlotKind::Scatter => Ok(scatter::figure(study, &request, axes[0], axes[1])?.into()),
        PlotKind::Heatmap => Ok(heatmap::figure(study, &request, axes, ColorMode::Value)?.into()),
        PlotKind::Distribution | PlotKind::Survival => {
            let everything = RowSlice { rows: request.rows.clone(), fixed: Vec::new() };
            let [distribution, tail] = lengths::views(study, &request, everything)?;
            Ok(if spec.kind == PlotKind::Survival { tail } else { distribution })
        }
        PlotKind::Scaling => {
            (request.log_x, request.log_y) =
                (request.log_x.or(Some(true)), request.log_y.or(Some(true)));
            let x = x.clone().or_else(|| Some(analysis.laws.all.first()?.x.clone()));
            let figure =
                x.map(|x| scaling_figure(study, &request, [axes[1].clone(), x])).transpose()?;
            figure
                .flatten()
                .map(Views::from)
                .ok_or("A law needs three values of its variable, or more.")
        }
        PlotKind::Spread => {
            let x = x.clone().or_else(|| {
                study.model_factors().into_iter().find(|it| it.varies_in(&request.rows))
            });
            seed_spread::views(study, &request, x.as_ref())?
                .ok_or("No rows differ only in their seed.")
        }
        PlotKind::Scores => scores::views(study, &request)?.ok_or("No game has a score."),
        PlotKind::Seats => {
            seats::views(study, &request)?.ok_or("No game has several players and a winner.")
        }
        PlotKind::Effects => {
            let variance_shares =
                VarianceShares::of(study, &request.rows, &findings::trends(study, &request.rows)?)?;
            Ok(effects::figure(&request, &variance_shares).into())
        }
        PlotKind::Convergence => {
            agreement::convergence(study, &request)?.map(Views::from).ok_or(NOTHING_TO_CHECK)
        }
        PlotKind::Check => {
            agreement::z_scores(study, &request)?.map(Views::from).ok_or(NOTHING_TO_CHECK)
        }
    };
    let blank = |reason: &str| Figure {
        slug: <&str>::from(spec.kind).into(),
        caption: vec![reason.to_owned().into()],
        ..Figure::default()
    };
    Ok(vec![views.unwrap_or_else(|reason| blank(reason).into())])
}

fn scaling_figure(
    study: &Study,
    request: &PlotRequest,
    [y, x]: [Col; 2],
) -> Result<Option<Figure>> {
    let laws = Laws::of_pair(study, &request.rows, [&y, &x])?;
    let figure =
        laws.groups().first().map(|group| scaling::figure(study, request, group)).transpose()?;
    Ok(figure.map(|figure| Figure { slug: "scaling".into(), ..figure }))
}

const NOTHING_TO_CHECK: &str = "Too few jobs have both an exact and a simulated mean.";

/// Applies the user's titles, labels, caption and axis limits to a figure.
pub fn apply_overrides(figure: &mut Figure, spec: &PlotSpec) {
    let overrides = [
        (&mut figure.title, &spec.title),
        (&mut figure.x.label, &spec.xlabel),
        (&mut figure.y.label, &spec.ylabel),
        (&mut figure.legend_title, &spec.legend),
    ];
    for (text, custom) in overrides {
        if let Some(custom) = custom {
            text.clone_from(custom);
        }
    }
    if spec.title.as_deref() == Some("") {
        figure.subtitle.clear();
    }
    figure.hides_legend = spec.legend.as_deref() == Some("");
    if let Some(caption) = &spec.caption {
        figure.caption = if caption.is_empty() { Vec::new() } else { vec![caption.clone().into()] };
    }
    for (axis, limits) in [(&mut figure.x, spec.xlim), (&mut figure.y, spec.ylim)] {
        if limits.is_some() && !axis.is_categorical() {
            axis.range = limits;
        }
    }
}
