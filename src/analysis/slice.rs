//! Selects a slice of the rows by fixing each factor that a finding or a plot does not vary.

use std::collections::HashSet;

use super::column::{Col, Row};
use super::groups::{Groups, compare_rows, filter_rows, is_determined_by, subsample};
use super::study::Study;
use crate::columns::{ColumnId, Status};
use crate::experiment::overrides::Override;
use crate::experiment::point::Point;
use crate::model::params::{GAMES, PLAYERS};
use crate::param::catalog::GAME;
use crate::param::spec::Extent;

/// A factor that is held at one value.
#[derive(Clone)]
pub struct FixedFactor {
    pub column: Col,
    /// A row that has the value.
    pub row: Row,
    /// The columns that identify the row's folder, game or case, if the value applies only there.
    pub within: Vec<Col>,
}

#[derive(Clone, Default)]
pub struct RowSlice {
    pub rows: Vec<Row>,
    pub fixed: Vec<FixedFactor>,
}

impl RowSlice {
    /// Fixes each factor that is not `free` at a typical value.
    pub fn typical(study: &Study, rows: &[Row], free: &[Col]) -> Self {
        Self::typical_among(study, rows, free, &|_| true)
    }

    /// Like [`Self::typical`], among the eligible rows. A factor is listed as fixed even if they
    /// all agree in it, since a result for those rows need not hold for the others.
    pub fn typical_among(
        study: &Study,
        rows: &[Row],
        free: &[Col],
        is_eligible: &dyn Fn(Row) -> bool,
    ) -> Self {
        // Folders, games and cases may have different values, so each is sliced separately to keep
        // it.
        let mut within: Vec<Col> = vec![study.data.experiment.clone()];
        within.extend(free.iter().filter(|it| is_game_or_case(study, it)).cloned());
        within.retain(|column| column.varies_in(rows));
        let mut parts: Vec<Vec<Row>> = Groups::new(rows, &within).iter().map(Vec::from).collect();
        parts.retain(|part| part.iter().any(|row| is_eligible(*row)));

        let mut fixed: Vec<FixedFactor> = Vec::new();
        for factor in &study.factors {
            if study.is_experiment(factor) || factor.is_among(free) {
                continue;
            }
            let candidates: Vec<Vec<Row>> =
                parts.iter().map(|part| filter_rows(part, is_eligible)).collect();
            let shared: Vec<Row> = shared_rows(factor, &candidates);
            let common = (!shared.is_empty()).then(|| typical_row(study, factor, &shared, free));
            for (part, candidates) in parts.iter_mut().zip(&candidates) {
                // A factor that only relabels the free ones must stay free too.
                let is_game = factor.id == study.game.id;
                let has_alternatives = || {
                    let is_varied = |rows: &[Row]| free.iter().all(|it| it.varies_in(rows));
                    !is_game_or_case(study, factor)
                        && factor.varies_in(part)
                        && Groups::by(part, factor).iter().any(is_varied)
                };
                if is_determined_by(factor, if is_game { &[] } else { free }, part)
                    && !has_alternatives()
                {
                    continue;
                }
                let row = common.unwrap_or_else(|| typical_row(study, factor, candidates, free));
                part.retain(|other| factor.key(*other) == factor.key(row));
                if common.is_none() {
                    fixed.push(FixedFactor { column: factor.clone(), row, within: within.clone() });
                } else if fixed.last().is_none_or(|last| last.column.id != factor.id) {
                    fixed.push(FixedFactor { column: factor.clone(), row, within: Vec::new() });
                }
            }
        }
        Self { rows: filter_rows(&parts.concat(), is_eligible), fixed }
    }

    /// Adds slices that fix the same factors at other values, up to `max` slices in all. Returns
    /// them in grid order, with the index of `self`.
    pub fn with_alternatives(self, rows: &[Row], max: usize) -> (Vec<Self>, usize) {
        let columns: Vec<Col> = self.fixed.iter().map(|fixed| fixed.column.clone()).collect();
        if columns.is_empty()
            || self.rows.is_empty()
            || columns.iter().any(|it| it.varies_in(&self.rows))
        {
            return (vec![self], 0);
        }
        let own_row = self.rows[0];
        let groups = Groups::new(rows, &columns);
        let mut chosen: Vec<&[Row]> = groups.to_vec();
        chosen.retain(|rows| compare_rows(&columns, rows[0], own_row).is_ne());
        if chosen.len() >= max {
            let changes =
                |row: Row| columns.iter().filter(|it| it.key(row) != it.key(own_row)).count();
            chosen.retain(|rows| changes(rows[0]) == 1);
        }
        let mut slices: Vec<Self> = Vec::new();
        for rows in subsample(&chosen, max - 1) {
            let fixed =
                self.fixed.iter().map(|fixed| FixedFactor { row: rows[0], ..fixed.clone() });
            slices.push(Self { rows: rows.to_vec(), fixed: fixed.collect() });
        }
        let position =
            slices.partition_point(|it| compare_rows(&columns, it.rows[0], own_row).is_lt());
        slices.insert(position, self);
        (slices, position)
    }
}

fn is_game_or_case(study: &Study, column: &Col) -> bool {
    column.id == study.game.id || column.id == ColumnId::Case
}

/// The rows whose value of `factor` occurs in every part that has the factor, so that the parts are
/// comparable.
fn shared_rows(factor: &Col, parts: &[Vec<Row>]) -> Vec<Row> {
    if let [only] = parts {
        return only.clone();
    }
    let mut rows: Vec<Row> = Vec::new();
    let mut values: Vec<HashSet<u64>> = Vec::new();
    for part in parts {
        if part.iter().any(|row| !factor.is_null(*row)) {
            values.push(part.iter().map(|row| factor.key(*row)).collect());
            rows.extend(part);
        }
    }
    filter_rows(&rows, |row| values.iter().all(|values| values.contains(&factor.key(row))))
}

/// A row with the factor's default, or else with a value from the middle of its range.
fn typical_row(study: &Study, factor: &Col, rows: &[Row], free: &[Col]) -> Row {
    let solved: Vec<Row> = filter_rows(rows, |row| study.status(row) == Status::Ok);
    let groups = Groups::by(if solved.is_empty() { rows } else { &solved }, factor);
    let mut levels: Vec<&[Row]> = groups.to_vec();
    let free_factors_vary = |rows: &&[Row]| free.iter().all(|column| column.varies_in(rows));
    if levels.iter().any(free_factors_vary) {
        levels.retain(free_factors_vary);
    }
    let levels: Vec<Row> = levels.iter().map(|rows| rows[0]).collect();
    let middle = levels[if factor.is_numeric() { (levels.len() - 1) / 2 } else { 0 }];
    let Some(spec) = &factor.spec else { return middle };
    let multiplayer_only =
        free.iter().any(|it| it.spec.as_ref().is_some_and(|it| it.multiplayer_only));
    let mut level_rows = levels.iter().copied();
    let preferred = if let Some(extent) = default_extent(study, factor, middle) {
        level_rows.min_by_key(|row| (factor.number(*row) as u64).abs_diff(extent))
    } else if PLAYERS.matches(spec) && multiplayer_only {
        level_rows.find(|row| factor.number(*row) > 1.0)
    } else if GAMES.matches(spec) {
        level_rows.next_back()
    } else {
        level_rows.find(|row| factor.datum(*row) == spec.default.datum())
    };
    preferred.unwrap_or(middle)
}

/// If the factor sets the board's size, its default value in the row's game.
fn default_extent(study: &Study, factor: &Col, row: Row) -> Option<u64> {
    let extent: Extent = factor.spec.as_ref()?.extent?;
    let game = Override::single(GAME, GAME, study.game.datum(row).as_text()?).ok()?;
    Point::standalone(vec![game]).ok()?.point.settings.extent(extent)
}
