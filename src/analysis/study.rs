//! Stored results, loaded for analysis with their experimental design: which variables are factors,
//! which are aliased with a factor, and which are drawn from the seed. Analyses aggregate only over
//! seeds and drawn values.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::column::{Col, Row};
use super::dataset::Dataset;
use super::groups::{Groups, filter_rows, is_determined_by, subsample};
use super::lookup::ColumnSource;
use crate::base::cancel::CancelToken;
use crate::base::datum::ColumnDef;
use crate::base::error::Result;
use crate::base::progress::Observer;
use crate::columns::{ColumnId, Stat, Status};
use crate::experiment::presentation::Presentation;
use crate::games;
use crate::model::params::{GAMES, SEED};
use crate::param::catalog::GAME;
use crate::param::spec::Role;
use crate::store::results::Results;
use crate::sweep::partial;

pub struct Study {
    pub data: Dataset,
    /// The rows of the summaries, which exclude those at check values.
    pub rows: Vec<Row>,
    pub check_rows: Vec<Row>,
    /// Empty if there are several experiments.
    pub presentation: Presentation,
    /// The variables, other than the seed, that distinguish rows. None is determined by the earlier
    /// ones. The rows that agree in all of them form a cell.
    pub factors: Vec<Col>,
    /// The variables that have several values but only change together with a factor, as can happen
    /// with unnamed cases.
    pub aliased: Vec<Col>,
    /// One row of each cell, for questions about the factors alone.
    pub cell_rows: Vec<Row>,
    /// The variables that are drawn anew for each seed.
    pub drawn: Vec<Col>,
    pub seed: Col,
    pub game: Col,
    /// The number of games that each row simulated.
    pub games: Col,
    /// Whether seeds were sampled sequentially to reach a precision.
    pub has_precision_target: bool,
    statuses: Vec<Status>,
    unfinished: Col,
}

impl Study {
    /// Opens the latest results of each folder, which are partial if its sweep has not finished.
    pub fn open_latest(
        folders: &[PathBuf],
        observer: &dyn Observer,
        cancel: &CancelToken,
    ) -> Result<Self> {
        let sets = folders.iter().map(|it| partial::open_latest(it, observer, cancel));
        Self::new(sets.collect::<Result<_>>()?)
    }

    /// Opens the tables of a folder's last finished sweep.
    pub fn open(folder: &Path) -> Result<Self> {
        Self::new(vec![Results::open(folder)?])
    }

    fn new(sets: Vec<Results>) -> Result<Self> {
        let data = Dataset::new(sets)?;
        let presentation = match &data.sets[..] {
            [only] => Presentation::read(&only.experiment, &only.catalog)?,
            _ => Presentation::default(),
        };
        let variables: Vec<Col> =
            variable_ids(&data).par_iter().map(|id| data.column(id)).collect::<Result<_>>()?;
        let (check_rows, rows): (Vec<Row>, Vec<Row>) =
            (0..data.row_count() as Row).partition(|row| data.is_check(*row));
        let (status, added) = (
            data.column(&ColumnId::Status)?,
            data.column(&ColumnId::added(data.catalog_for("added")))?,
        );
        let mut statuses: Vec<Status> = Vec::with_capacity(data.row_count());
        for row in 0..data.row_count() as Row {
            let parsed = status.datum(row).as_text().and_then(|text| text.parse().ok());
            statuses.push(parsed.unwrap_or(Status::Infeasible));
        }
        // Without a precision, a column of that name is the user's own.
        let is_added = |row: Row| {
            data.sets[data.folder_of(row)].shape.precision.is_some()
                && added.datum(row).as_bool() == Some(true)
        };
        // Added seeds are usually not simulated, and their `games = 0` must not make `games` a
        // factor.
        let grid_rows: Vec<Row> = filter_rows(&rows, |row| !is_added(row));
        let mut study = Self {
            seed: data.param(SEED.name)?,
            game: data.param(GAME)?,
            games: data.param(GAMES.name)?,
            unfinished: data.stat(Stat::SimUnfinished)?,
            has_precision_target: data.sets.iter().any(|set| set.shape.precision.is_some()),
            factors: Vec::new(),
            aliased: Vec::new(),
            cell_rows: Vec::new(),
            drawn: Vec::new(),
            data,
            rows,
            check_rows,
            presentation,
            statuses,
        };
        study.find_factors(&variables, &grid_rows)?;
        if study.has_precision_target {
            study.fill_games_of_added_rows(&grid_rows);
        }
        study.cell_rows = Groups::new(&grid_rows, &study.factors).first_rows();
        study.aliased = study.find_aliased(&variables)?;
        Ok(study)
    }

    /// Greedy selection: a column is a factor unless the earlier factors determine it. A column that
    /// is not swept must not be determined by the drawn variables either.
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
        // The game comes early, or a parameter that only one game has would replace it as the
        // factor.
        let mut given: Vec<Col> = vec![
            self.data.experiment.clone(),
            self.data.column(&ColumnId::Case)?,
            self.game.clone(),
        ];
        for name in swept {
            given.push(self.data.column_named(name)?);
        }
        for (index, column) in given.iter().chain(variables).enumerate() {
            let mut basis: Vec<Col> = self.factors.clone();
            if index >= given.len() {
                basis.extend(self.drawn.iter().cloned());
            }
            if column.id != self.seed.id && !is_determined_by(column, &basis, rows) {
                self.factors.push(column.clone());
            }
        }
        Ok(())
    }

    fn find_aliased(&self, variables: &[Col]) -> Result<Vec<Col>> {
        let swept: Vec<&String> = self.data.sets.iter().flat_map(|set| &set.shape.swept).collect();
        let case_columns: Vec<Col> =
            self.presentation.case_keys.iter().filter_map(|key| self.find(key).ok()).collect();
        // A variable that the case or the folder determines is already described by that name.
        let names = [self.data.experiment.clone(), self.data.column(&ColumnId::Case)?];
        let is_aliased = |column: &&Col| {
            (swept.contains(&&column.id.name()) || column.is_among(&case_columns))
                && self.is_setting(column)
                && !column.is_among(&self.factors)
                && !is_determined_by(column, &names, &self.cell_rows)
                && (column.id != self.games.id || !self.has_precision_target)
        };
        Ok(variables.iter().filter(is_aliased).cloned().collect())
    }

    /// If `games` is a factor, gives each added row the value of the grid row before it, which is
    /// in the same cell.
    fn fill_games_of_added_rows(&mut self, grid_rows: &[Row]) {
        if let Some(factor) = self.factors.iter_mut().find(|it| it.id == self.games.id) {
            let last_grid_row =
                |row: Row| grid_rows[grid_rows.partition_point(|it| *it <= row).max(1) - 1];
            let source = |row: Row| if self.data.is_check(row) { row } else { last_grid_row(row) };
            *factor = self.games.take((0..self.data.row_count() as Row).map(source));
        }
    }

    pub fn is_comparison(&self) -> bool {
        self.data.sets.len() > 1
    }

    /// Whether some sweep has not finished.
    pub fn is_partial(&self) -> bool {
        self.data.sets.iter().any(|set| set.completion.is_some())
    }

    /// The rows that findings may use, which excludes the incomplete cells of an unfinished sweep.
    pub fn in_complete_cells(&self, rows: &[Row]) -> Vec<Row> {
        filter_rows(rows, |row| self.data.is_cell_complete(row))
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
    pub fn is_censored(&self, row: Row) -> bool {
        self.unfinished_games(row) > 0 && self.status(row) == Status::Ok
    }

    /// Keeps the first row of each job.
    pub fn distinct_jobs(&self, rows: &[Row]) -> Result<Vec<Row>> {
        let jobs = self.data.jobs()?;
        let mut seen: HashSet<u128> = HashSet::new();
        Ok(rows.iter().copied().filter(|row| seen.insert(jobs[*row as usize])).collect())
    }

    /// For each row, whether another seed could change its exact distribution, and not only its sample.
    pub fn depends_on_seed(&self, rows: &[Row]) -> Result<Vec<bool>> {
        const SETTINGS_PER_CHUNK: usize = 20_000;
        let mut answers: Vec<bool> = Vec::new();
        for rows in rows.chunks(SETTINGS_PER_CHUNK) {
            for (row, settings) in rows.iter().zip(self.data.settings(rows)?) {
                let has_draws = !self.data.sets[self.data.folder_of(*row)].shape.drawn.is_empty();
                answers
                    .push(has_draws || games::from_settings(&settings).depends_on_seed(&settings));
            }
        }
        Ok(answers)
    }

    /// Whether [`Self::depends_on_seed`] holds for any row in a sample of `rows`.
    pub fn any_depends_on_seed(&self, rows: &[Row]) -> Result<bool> {
        Ok(self.depends_on_seed(&subsample(rows, 200))?.contains(&true))
    }

    /// The columns that determine what a seed draws in these rows. Two rows that agree in them have
    /// the same board and the same draws. Empty if the seed changes only the dice.
    pub fn random_inputs(&self, rows: &[Row]) -> Result<Vec<Col>> {
        if !self.depends_on_seed(rows)?.contains(&true) {
            return Ok(Vec::new());
        }
        let mut inputs: Vec<Col> = [&self.drawn[..], std::slice::from_ref(&self.seed)].concat();
        if self.data.settings(rows)?.iter().any(|it| games::from_settings(it).depends_on_seed(it)) {
            for id in variable_ids(&self.data) {
                let column = self.data.column(&id)?;
                if column.is_size()
                    || column.spec.as_ref().is_some_and(|it| it.role == Role::Layout)
                {
                    inputs.push(column);
                }
            }
        }
        Ok(inputs)
    }

    /// Whether a column is a parameter, a var or the case, and is constant within each cell.
    pub fn is_setting(&self, column: &Col) -> bool {
        matches!(column.id, ColumnId::Param(_) | ColumnId::Var(_) | ColumnId::Case)
            && column.id != self.seed.id
            && !column.is_among(&self.drawn)
    }

    /// The factor that sets the board's size.
    pub fn size_factor(&self) -> Option<Col> {
        self.factors.iter().find(|factor| factor.is_size()).cloned()
    }

    /// The variables that have check values.
    pub fn checked_variables(&self) -> Result<Vec<Col>> {
        self.data
            .sets
            .iter()
            .flat_map(|set| &set.shape.checked)
            .map(|name| self.column_named(name))
            .collect()
    }

    /// The columns that identify a cell.
    pub fn cell_keys(&self) -> Vec<Col> {
        [&self.factors[..], &self.aliased].concat()
    }

    /// The other keys that vary in `rows` along with `factor`, and so are confounded with it. Empty
    /// for a folder, case or game, whose name already covers everything that differs.
    pub fn confounders(&self, factor: &Col, rows: &[Row]) -> Vec<Col> {
        let is_name =
            self.is_experiment(factor) || factor.id == ColumnId::Case || factor.id == self.game.id;
        let mut keys: Vec<Col> = self.cell_keys();
        keys.retain(|key| !is_name && key.id != factor.id && key.varies_in(rows));
        keys
    }

    /// A game file's exact outcome columns: the mean score, each end's probability and each counter's total.
    pub fn outcomes(&self) -> Result<Vec<Col>> {
        let mut outcomes: Vec<Col> = Vec::new();
        let ids: Vec<ColumnId> = self.data.ids();
        for id in ids.iter().filter(|id| {
            matches!(id, ColumnId::ScoreMean(_) | ColumnId::End(..) | ColumnId::Total(..))
        }) {
            if id
                .simulated_counterpart()
                .is_some_and(|twin| ids.iter().any(|it| it.name() == twin.name()))
            {
                outcomes.push(self.data.column(id)?);
            }
        }
        Ok(outcomes)
    }

    /// The columns that identify a row.
    pub fn row_keys(&self) -> Vec<Col> {
        let columns =
            self.factors.iter().chain(&self.aliased).chain([&self.seed]).chain(&self.drawn);
        columns.filter(|column| !column.is_constant()).cloned().collect()
    }

    /// The factors that can change the exact distribution, with the board's size first.
    pub fn model_factors(&self) -> Vec<Col> {
        let mut model_factors: Vec<Col> = self.factors.clone();
        model_factors
            .retain(|it| it.spec.as_ref().is_none_or(|spec| spec.role != Role::Simulation));
        model_factors.sort_by_key(|factor| !factor.is_size());
        model_factors
    }

    /// The factors that still vary within `rows` after grouping by `given`.
    pub fn other_factors(&self, rows: &[Row], given: &[Col]) -> Vec<Col> {
        let mut basis: Vec<Col> = given.to_vec();
        for factor in &self.factors {
            if !is_determined_by(factor, &basis, rows) {
                basis.push(factor.clone());
            }
        }
        basis.split_off(given.len())
    }

    /// The factors that distinguish the lines plotted along `x`. The case is included if each case
    /// covers its own range of `x`: although `x` determines it, one line would join different
    /// games.
    pub fn series_factors(&self, rows: &[Row], x: &[Col], given: &[Col]) -> Vec<Col> {
        let mut rest: Vec<Col> = self.other_factors(rows, &[x, given].concat());
        if let Some(case) = self.factors.iter().find(|factor| factor.id == ColumnId::Case) {
            let mut basis: Vec<Col> = [given, &rest].concat();
            let is_distinguished = is_determined_by(case, &basis, rows);
            basis.push(case.clone());
            if !is_distinguished && x.iter().any(|x| !is_determined_by(x, &basis, rows)) {
                rest.push(case.clone());
            }
        }
        rest
    }
}

impl ColumnSource for Study {
    fn definitions(&self) -> Vec<ColumnDef> {
        self.data.definitions()
    }

    fn row_count(&self) -> usize {
        self.data.row_count()
    }

    fn visible_rows(&self) -> Vec<Row> {
        self.rows.clone()
    }

    /// A factor has its cell's value in every row, including added rows.
    fn column_named(&self, name: &str) -> Result<Col> {
        match self.factors.iter().find(|factor| factor.id.name() == name) {
            Some(factor) => Ok(factor.clone()),
            None => self.data.column_named(name),
        }
    }
}

/// The columns of the parameters and the vars.
pub fn variable_ids(data: &Dataset) -> Vec<ColumnId> {
    let mut ids: Vec<ColumnId> = data.ids();
    ids.retain(|id| matches!(id, ColumnId::Param(_) | ColumnId::Var(_)));
    ids
}
