//! The rows of one or more results folders as a single table, whose columns are loaded lazily.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::column::{Col, ColumnBuilder, Row};
use super::lookup::ColumnSource;
use crate::base::datum::{ColumnDef, Datum, DatumType};
use crate::base::error::{Error, Result};
use crate::columns::{ColumnId, Label, Stat};
use crate::param::catalog::{Catalog, GAME};
use crate::param::settings::Settings;
use crate::store::results::Results;

pub struct Dataset {
    pub sets: Vec<Results>,
    /// The name of each row's folder.
    pub experiment: Col,
    /// The union of the sets' columns.
    column_defs: Vec<ColumnDef>,
    /// The first row of each set, followed by the total row count.
    starts: Vec<usize>,
    loaded: Mutex<HashMap<String, Col>>,
    jobs: OnceLock<Vec<u128>>,
}

impl Dataset {
    pub fn new(sets: Vec<Results>) -> Result<Self> {
        let mut starts: Vec<usize> = vec![0];
        let mut column_defs: Vec<ColumnDef> = Vec::new();
        let mut names = ColumnBuilder::new(DatumType::Text);
        for (index, set) in sets.iter().enumerate() {
            let canonical = set.folder.canonicalize().ok();
            if sets[..index].iter().any(|earlier| earlier.folder.canonicalize().ok() == canonical) {
                return Err(Error::input(format!("{} is given twice", set.folder.display())));
            }
            if set.summary.row_count() == 0 {
                return Err(Error::input(format!("{} has no rows", set.summary.path.display())));
            }
            starts.push(starts[index] + set.row_count());
            for column in &set.summary.columns {
                merge_column_def(&mut column_defs, column);
            }
            let is_shared = sets.iter().filter(|other| other.name() == set.name()).count() > 1;
            let name = if is_shared { set.folder.display().to_string() } else { set.name() };
            let name = Datum::from(name.as_str());
            for _ in 0..set.row_count() {
                names.push(&name);
            }
        }
        let label = Label { noun: "Experiment".into(), unit: None };
        let experiment = names.finish(ColumnId::Named("experiment".into()), label, None);
        Ok(Self {
            sets,
            experiment,
            column_defs,
            starts,
            loaded: Mutex::default(),
            jobs: OnceLock::new(),
        })
    }

    pub fn folder_of(&self, row: Row) -> usize {
        self.starts.partition_point(|start| *start <= row as usize) - 1
    }

    /// Whether a row is at a check value. Such rows follow the rows of their set's summary.
    pub fn is_check(&self, row: Row) -> bool {
        let set = self.folder_of(row);
        row as usize - self.starts[set] >= self.sets[set].summary.row_count()
    }

    pub fn is_cell_complete(&self, row: Row) -> bool {
        let set = self.folder_of(row);
        let Some(completion) = &self.sets[set].completion else { return true };
        completion.is_cell_complete[row as usize - self.starts[set]]
    }

    /// The catalog that declares a parameter, or else the first set's.
    pub fn catalog_for(&self, name: &str) -> &Catalog {
        let owner = self.sets.iter().find(|set| set.catalog.find(name).is_some());
        &owner.unwrap_or(&self.sets[0]).catalog
    }

    fn id_of(&self, name: &str) -> ColumnId {
        ColumnId::parse(name, self.catalog_for(name))
    }

    pub fn ids(&self) -> Vec<ColumnId> {
        self.column_defs.iter().map(|column| self.id_of(&column.name)).collect()
    }

    pub fn stat(&self, stat: Stat) -> Result<Col> {
        self.column(&ColumnId::Stat(stat))
    }

    pub fn param(&self, name: &str) -> Result<Col> {
        self.column(&ColumnId::Param(name.to_owned()))
    }

    /// Loads and caches a column. If a set lacks it, a parameter has its default and any other
    /// column is null.
    pub fn column(&self, id: &ColumnId) -> Result<Col> {
        let lock = || self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(column) = lock().get(&id.name()) {
            return Ok(Arc::clone(column));
        }
        // Load without the lock: while polars waits for its threads, rayon runs other work on this
        // one, which could deadlock.
        let column = self.load(id)?;
        lock().insert(id.name(), Arc::clone(&column));
        Ok(column)
    }

    fn load(&self, id: &ColumnId) -> Result<Col> {
        let name = id.name();
        let catalog = self.catalog_for(&name);
        let spec = catalog.spec(&name).filter(|_| matches!(id, ColumnId::Param(_)));
        let stored = self.column_defs.iter().find(|column| column.name == name);
        let mut builder = ColumnBuilder::new(stored.map_or(DatumType::Real, |column| column.kind));
        for set in &self.sets {
            let absent = set.catalog.find(&name).filter(|_| set.summary.column(&name).is_none());
            let Some(param) = absent else {
                for chunk in set.column_chunks(&name) {
                    for datum in chunk? {
                        builder.push(&datum);
                    }
                }
                continue;
            };
            let default = set.catalog[param].default.datum();
            for chunk in set.column_chunks(GAME) {
                for game in chunk? {
                    let belongs = set.catalog.belongs_to(param, game.as_text().unwrap_or(""));
                    builder.push(if belongs { &default } else { &Datum::Null });
                }
            }
        }
        Ok(builder.finish(id.clone(), id.label(catalog), spec.cloned()))
    }

    /// Calls `read` with each set's local row indices, and returns the items in the order of
    /// `rows`.
    fn read_by_set<T>(
        &self,
        rows: &[Row],
        read: impl Fn(&Results, &[usize]) -> Result<Vec<T>>,
    ) -> Result<Vec<T>> {
        let mut local_rows: Vec<Vec<usize>> = vec![Vec::new(); self.sets.len()];
        for &row in rows {
            let set = self.folder_of(row);
            local_rows[set].push(row as usize - self.starts[set]);
        }
        let mut items: Vec<std::vec::IntoIter<T>> = Vec::new();
        for (set, rows) in self.sets.iter().zip(&local_rows) {
            items.push(read(set, rows)?.into_iter());
        }
        Ok(rows.iter().filter_map(|row| items[self.folder_of(*row)].next()).collect())
    }

    /// Reads some rows of a column as stored, including whole lists, without loading the rest.
    pub fn read(&self, name: &str, rows: &[Row]) -> Result<Vec<Datum>> {
        self.read_by_set(rows, |set, rows| set.read_column(name, rows))
    }

    pub fn settings(&self, rows: &[Row]) -> Result<Vec<Settings>> {
        // With several folders, a loaded column may have a wider type than one of them stores.
        if self.sets.len() > 1 {
            return self.read_by_set(rows, Results::settings);
        }
        let loaded = |name: &str| {
            let column = self.param(name)?;
            Ok(rows.iter().map(|row| column.datum(*row)).collect())
        };
        self.read_by_set(rows, |set, local_rows| set.settings_from(local_rows, loaded))
    }

    /// Each row's job id, as an integer.
    pub fn jobs(&self) -> Result<&[u128]> {
        if let Some(jobs) = self.jobs.get() {
            return Ok(jobs);
        }
        let mut jobs: Vec<u128> = Vec::with_capacity(self.row_count());
        for set in &self.sets {
            for ids in set.column_chunks(&ColumnId::Job.name()) {
                jobs.extend(ids?.iter().map(|job| job.as_text().map_or(0, parse_job_id)));
            }
        }
        Ok(self.jobs.get_or_init(|| jobs))
    }
}

impl ColumnSource for Dataset {
    fn definitions(&self) -> Vec<ColumnDef> {
        self.column_defs.clone()
    }

    fn row_count(&self) -> usize {
        self.starts[self.sets.len()]
    }

    fn column_named(&self, name: &str) -> Result<Col> {
        self.column(&self.id_of(name))
    }
}

/// Adds a column definition. If two games give one name different types, the type is widened.
fn merge_column_def(columns: &mut Vec<ColumnDef>, new: &ColumnDef) {
    let is_number = |kind: DatumType| matches!(kind, DatumType::Integer | DatumType::Real);
    match columns.iter_mut().find(|column| column.name == new.name) {
        None => columns.push(new.clone()),
        Some(existing) if existing.kind == new.kind => {}
        Some(existing) if is_number(existing.kind) && is_number(new.kind) => {
            existing.kind = DatumType::Real
        }
        Some(existing) => existing.kind = DatumType::Text,
    }
}

pub fn parse_job_id(job: &str) -> u128 {
    u128::from_str_radix(job, 16).unwrap_or(0)
}
