//! The plots that suit a grid. What would say nothing for it is left out.

use rayon::prelude::*;

use super::heatmap::{self, Shade};
use super::lengths::Mixtures;
use super::{Figure, Request, agreement, line, scaling, seats, spread};
use crate::analysis::check::Check;
use crate::analysis::data::{Col, EXPERIMENT, Groups};
use crate::analysis::fit::Fits;
use crate::analysis::measure::Measure;
use crate::analysis::study::{Study, is_size};
use crate::base::error::Result;

const MOST_LINE_PLOTS: usize = 4;

/// With fewer values than this on either side, lines say it better than a heat map.
const FEWEST_HEAT_LEVELS: usize = 4;

type Maker<'a> = Box<dyn Fn() -> Result<Vec<Figure>> + Sync + 'a>;

pub fn figures(study: &Study, fits: Option<&Fits>, check: &Check) -> Result<Vec<Figure>> {
    let mean = Measure::new(study, "mean")?;
    let everything = Request::new((study.rows.clone(), String::new()));
    let mut causes = study.causes();
    if causes.len() > 1 {
        causes.retain(|cause| cause.name != EXPERIMENT);
    }
    // A factor matters if it changes the answer while the others and the seed stay as they are.
    let matters = |factor: &Col| {
        let others: Vec<Col> = study
            .factors
            .iter()
            .filter(|other| other.name != factor.name)
            .chain([&study.seed])
            .cloned()
            .collect();
        let groups = Groups::new(&study.rows, &others);
        let pairs = || groups.iter().filter(|rows| rows.len() > 1);
        pairs().next().is_none()
            || pairs().any(|rows| {
                mean.spread(rows).is_some_and(|spread| spread.varies() || spread.count < rows.len())
            })
    };
    let shared = |factor: &Col| {
        Groups::new(&study.rows, &study.factors[..usize::from(study.is_comparison())])
            .iter()
            .all(|rows| factor.varies_in(rows))
    };
    let mut lines: Vec<&Col> =
        causes.iter().filter(|cause| matters(cause)).take(MOST_LINE_PLOTS).collect();
    if lines.iter().any(|cause| shared(cause)) {
        lines.retain(|cause| shared(cause));
    }
    let games = study.factors.iter().find(|factor| factor.name == "games");

    let one = |figure: Result<Figure>| figure.map(|figure| vec![figure]);
    let mut makers: Vec<Maker<'_>> = Vec::new();
    for (index, x) in lines.iter().enumerate() {
        // Words already have their colours in the first plot, so here the rest can be held fixed.
        let request = match index > 0 && !x.is_numeric() && lines[0].is_numeric() {
            true => Request::new(study.slice(&study.rows, std::slice::from_ref(*x))),
            false => everything.clone(),
        };
        if !x.varies_in(&request.rows) {
            continue;
        }
        let y = &mean.column;
        makers.push(Box::new(move || one(line::figure(study, &request, x, y))));
        if let (0, Some(fits)) = (index, fits) {
            makers.push(Box::new(move || one(scaling::figure(study, fits))));
        }
    }
    if let Some(games) = games {
        makers.push(Box::new(|| {
            one(line::figure(study, &everything, games, &study.data.column("sim_mean")?))
        }));
        makers.push(Box::new(|| agreement::convergence(study, games).map(Vec::from_iter)));
    }
    makers.push(Box::new(|| heat_maps(study, &everything, &causes)));
    makers.push(Box::new(|| spread::figure(study, causes.first()).map(Vec::from_iter)));
    makers.push(Box::new(|| lengths(study, &causes)));
    makers.push(Box::new(|| seats::figure(study).map(Vec::from_iter)));
    makers.push(Box::new(|| Ok(Vec::from_iter(agreement::z_scores(check)))));
    let figures: Vec<Vec<Figure>> = makers.par_iter().map(|make| make()).collect::<Result<_>>()?;
    Ok(figures.into_iter().flatten().filter(|figure| figure.marks().next().is_some()).collect())
}

fn heat_maps(study: &Study, everything: &Request, causes: &[Col]) -> Result<Vec<Figure>> {
    let has_levels = |least: usize| {
        move |column: &&Col| {
            column.is_numeric()
                && Groups::new(&study.rows, std::slice::from_ref(*column))
                    .iter()
                    .nth(least - 1)
                    .is_some()
        }
    };
    let swept: Vec<&Col> = causes.iter().filter(has_levels(FEWEST_HEAT_LEVELS)).collect();
    let drawn: Vec<&Col> = study.drawn.iter().filter(has_levels(2)).collect();
    let mut figures: Vec<Figure> = Vec::new();
    if let [x, y, ..] = swept[..] {
        figures.push(heatmap::figure(study, everything, [x, y], Shade::Value)?);
    }
    let shade = if study.factors.is_empty() { Shade::Value } else { Shade::Ratio };
    match (&drawn[..], swept.first()) {
        _ if study.is_comparison() => {}
        ([x, y, ..], _) => figures.push(heatmap::figure(study, everything, [x, y], shade)?),
        ([y], Some(x)) => figures.push(heatmap::figure(study, everything, [x, y], Shade::Value)?),
        ([x], None) => {
            figures.push(line::figure(study, everything, x, &study.data.column("mean")?)?)
        }
        ([], _) => {}
    }
    Ok(figures)
}

/// For each value of one factor, with the others at a usual value.
fn lengths(study: &Study, causes: &[Col]) -> Result<Vec<Figure>> {
    let free = match study.is_comparison() {
        true => study.factors.first().cloned(),
        false => causes.iter().find(|cause| !is_size(cause)).cloned(),
    };
    let overlaid = Request {
        color: free.clone(),
        ..Request::new(study.slice(&study.rows, &Vec::from_iter(free.clone())))
    };
    let mixtures = Mixtures::new(study, &overlaid)?;
    Ok(vec![mixtures.distribution_in_panels(), mixtures.survival()])
}
