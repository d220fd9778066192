//! What varies in a set of rows. Only seeds, and what is drawn from them, are ever summed up.

use std::collections::HashSet;
use std::path::PathBuf;

use rayon::prelude::*;

use super::column::{Col, Row};
use super::dataset::Dataset;
use super::groups::{Groups, follows_from, select};
use super::lookup::Columns;
use crate::base::datum::ColumnDef;
use crate::base::error::Result;
use crate::experiment::plot::{PlotSpec, presentation};
use crate::games;
use crate::model::params::{GAMES, SEED};
use crate::param::catalog::GAME;
use crate::param::spec::Role;
use crate::store::columns::{ColumnId, Stat, Status};
use crate::store::results::Results;

pub struct Study {
    pub data: Dataset,
    pub rows: Vec<Row>,
    /// Empty if the experiment has none, or there are several.
    pub title: String,
    pub plots: Vec<PlotSpec>,
    /// The variables, but for the seed, that set rows apart. None follows from those before it.
    /// The rows that agree in all of them are a cell.
    pub factors: Vec<Col>,
    /// One row of each cell, for questions about the factors alone.
    pub cell_rows: Vec<Row>,
    /// The variables that are drawn anew for each seed.
    pub drawn: Vec<Col>,
    pub seed: Col,
    pub game: Col,
    /// The games that each row simulated.
    pub games: Col,
    /// Whether seeds were to be added until a precision was reached.
    pub has_precision: bool,
    statuses: Vec<Status>,
    unfinished: Col,
}

impl Study {
    pub fn open(folders: &[PathBuf]) -> Result<Self> {
        let sets: Vec<Results> =
            folders.iter().map(|it| Results::open(it)).collect::<Result<_>>()?;
        let data = Dataset::new(sets)?;
        let (title, plots) = match &data.sets[..] {
            [only] => presentation(&only.experiment, &only.catalog)?,
            _ => Default::default(),
        };
        let variables: Vec<Col> =
            variable_ids(&data).par_iter().map(|id| data.column(id)).collect::<Result<_>>()?;
        let rows: Vec<Row> = (0..data.row_count() as Row).collect();
        let (status, added) = (data.column(&ColumnId::Status)?, data.column(&ColumnId::Added)?);
        let mut statuses: Vec<Status> = Vec::with_capacity(rows.len());
        for &row in &rows {
            let known = status.datum(row).text().and_then(|text| text.parse().ok());
            statuses.push(known.unwrap_or(Status::Infeasible));
        }
        // Added seeds are only solved, which must not make `games` a factor.
        let listed: Vec<Row> = select(&rows, |row| added.datum(row).flag() != Some(true));
        let mut study = Self {
            seed: data.param(SEED.name)?,
            game: data.param(GAME)?,
            games: data.param(GAMES.name)?,
            unfinished: data.stat(Stat::SimUnfinished)?,
            has_precision: data.sets.iter().any(|set| set.shape.precision.is_some()),
            factors: Vec::new(),
            cell_rows: Vec::new(),
            drawn: Vec::new(),
            data,
            rows,
            title,
            plots,
            statuses,
        };
        study.find_factors(&variables, &listed)?;
        if study.has_precision {
            study.give_added_rows_their_games(&listed);
        }
        study.cell_rows = Groups::new(&listed, &study.factors).firsts();
        Ok(study)
    }

    fn find_factors(&mut self, variables: &[Col], rows: &[Row]) -> Result<()> {
        let shapes = || self.data.sets.iter().map(|set| &set.shape);
        let swept: Vec<&String> = shapes().flat_map(|shape| &shape.swept).collect();
        for column in variables {
            let name = column.id.name();
            let is_drawn = shapes().any(|shape| shape.drawn.contains(&name));
            if is_drawn && !swept.contains(&&name) && !column.is_constant() {
                self.drawn.push(column.clone());
            }
        }
        // The game comes early, or a parameter that only one game has would stand in for it.
        let mut given: Vec<Col> = vec![
            self.data.experiment.clone(),
            self.data.column(&ColumnId::Case)?,
            self.game.clone(),
        ];
        for name in swept {
            given.push(self.data.named(name)?);
        }
        for (index, column) in given.iter().chain(variables).enumerate() {
            let mut basis: Vec<Col> = self.factors.clone();
            if index >= given.len() {
                basis.extend(self.drawn.iter().cloned());
            }
            if column.id != self.seed.id && !follows_from(column, &basis, rows) {
                self.factors.push(column.clone());
            }
        }
        Ok(())
    }

    /// A cell's added rows follow its last listed one, whose `games` they take as a factor.
    fn give_added_rows_their_games(&mut self, listed: &[Row]) {
        if let Some(factor) = self.factors.iter_mut().find(|it| it.id == self.games.id) {
            let source = |row: &Row| listed[listed.partition_point(|it| it <= row).max(1) - 1];
            *factor = self.games.take(self.rows.iter().map(source));
        }
    }

    pub fn is_comparison(&self) -> bool {
        self.data.sets.len() > 1
    }

    pub fn is_experiment(&self, column: &Col) -> bool {
        column.id == self.data.experiment.id
    }

    pub fn status(&self, row: Row) -> Status {
        self.statuses[row as usize]
    }

    pub fn is_simulated(&self, row: Row) -> bool {
        self.games.number(row) > 0.0 && self.status(row) != Status::Infeasible
    }

    pub fn unfinished_games(&self, row: Row) -> u64 {
        self.unfinished.number(row) as u64
    }

    /// Whether `max_rounds` stopped games that would have ended.
    pub fn is_cut_short(&self, row: Row) -> bool {
        self.unfinished_games(row) > 0 && self.status(row) == Status::Ok
    }

    /// The first of the rows that share a job.
    pub fn distinct_jobs(&self, rows: &[Row]) -> Result<Vec<Row>> {
        let jobs = self.data.jobs()?;
        let mut seen: HashSet<u128> = HashSet::new();
        Ok(rows.iter().copied().filter(|row| seen.insert(jobs[*row as usize])).collect())
    }

    /// For each row, whether another seed could change its true answer, and not only its dice.
    pub fn depends_on_seed(&self, rows: &[Row]) -> Result<Vec<bool>> {
        const SETTINGS_AT_ONCE: usize = 20_000;
        let mut answers: Vec<bool> = Vec::new();
        for rows in rows.chunks(SETTINGS_AT_ONCE) {
            for (row, settings) in rows.iter().zip(self.data.settings(rows)?) {
                let has_draws = !self.data.sets[self.data.set_of(*row)].shape.drawn.is_empty();
                answers.push(has_draws || games::of(&settings).depends_on_seed(&settings));
            }
        }
        Ok(answers)
    }

    /// A game file's own exact figures: the chance of each named end, and each counter's total.
    pub fn outcomes(&self) -> Result<Vec<Col>> {
        let mut outcomes: Vec<Col> = Vec::new();
        let ids: Vec<ColumnId> = self.data.ids();
        for id in ids.iter().filter(|id| matches!(id, ColumnId::Named(_))) {
            if id.simulated_twin().is_some_and(|twin| ids.contains(&twin)) {
                outcomes.push(self.data.column(id)?);
            }
        }
        Ok(outcomes)
    }

    /// The columns that tell single rows apart.
    pub fn row_keys(&self) -> Vec<Col> {
        let columns = self.factors.iter().chain([&self.seed]).chain(&self.drawn);
        columns.filter(|column| !column.is_constant()).cloned().collect()
    }

    /// The factors that can change the true answer, the board's size first.
    pub fn causes(&self) -> Vec<Col> {
        let mut causes: Vec<Col> = self.factors.clone();
        causes.retain(|it| it.spec.as_ref().is_none_or(|spec| spec.role != Role::Simulation));
        causes.sort_by_key(|factor| !factor.is_size());
        causes
    }

    /// The factors that still vary within `rows` once those in `known` are told apart.
    pub fn other_factors(&self, rows: &[Row], known: &[Col]) -> Vec<Col> {
        let mut basis: Vec<Col> = known.to_vec();
        for factor in &self.factors {
            if !follows_from(factor, &basis, rows) {
                basis.push(factor.clone());
            }
        }
        basis.split_off(known.len())
    }

    /// The factors that set apart the lines drawn along `x`. Cases that each cover a stretch of `x`
    /// are among them, although `x` alone tells them apart: one line would join unlike games.
    pub fn series_factors(&self, rows: &[Row], x: &[Col], known: &[Col]) -> Vec<Col> {
        let mut rest: Vec<Col> = self.other_factors(rows, &[x, known].concat());
        if let Some(case) = self.factors.iter().find(|factor| factor.id == ColumnId::Case) {
            let mut basis: Vec<Col> = [known, &rest].concat();
            let is_told_apart = follows_from(case, &basis, rows);
            basis.push(case.clone());
            if !is_told_apart && x.iter().any(|x| !follows_from(x, &basis, rows)) {
                rest.push(case.clone());
            }
        }
        rest
    }
}

impl Columns for Study {
    fn definitions(&self) -> Vec<ColumnDef> {
        self.data.definitions()
    }

    fn row_count(&self) -> usize {
        self.data.row_count()
    }

    /// A factor has its cell's value in every row, added ones too.
    fn named(&self, name: &str) -> Result<Col> {
        match self.factors.iter().find(|factor| factor.id.name() == name) {
            Some(factor) => Ok(factor.clone()),
            None => self.data.named(name),
        }
    }
}

/// The columns of the parameters and the vars.
pub fn variable_ids(data: &Dataset) -> Vec<ColumnId> {
    let mut ids: Vec<ColumnId> = data.ids();
    ids.retain(|id| matches!(id, ColumnId::Param(_) | ColumnId::Var(_)));
    ids
}
