//! The summary rows of one or more results folders, loaded a column at a time and only on demand.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use crate::base::datum::{ColumnDef, Datum, DatumType};
use crate::base::error::{Error, Result};
use crate::base::number::Number;
use crate::base::words::{abridge, shorten, significant, suggest};
use crate::param::settings::Settings;
use crate::store::results::Results;

/// The column that tells several folders apart.
pub const EXPERIMENT: &str = "experiment";

/// An index into the rows of all the folders.
pub type Row = u32;

pub type Col = Arc<Column>;

/// Every column as numbers, with NaN for null. Of a list, it has the first seat's.
#[derive(Debug)]
pub struct Column {
    pub name: String,
    /// Only one if the column is constant.
    values: Vec<f64>,
    /// For text and flags, the values are indices into this, in grid order.
    labels: Option<Vec<Arc<str>>>,
    pub is_whole: bool,
}

impl Column {
    #[inline]
    pub fn at(&self, row: Row) -> f64 {
        self.values[(row as usize).min(self.values.len() - 1)]
    }

    pub fn is_numeric(&self) -> bool {
        self.labels.is_none()
    }

    pub fn is_constant(&self) -> bool {
        self.values.len() == 1
    }

    pub fn varies_in(&self, rows: &[Row]) -> bool {
        !self.is_constant()
            && rows.iter().any(|row| self.at(*row).to_bits() != self.at(rows[0]).to_bits())
    }

    pub fn label(&self, row: Row) -> Option<&str> {
        let value = self.at(row);
        self.labels.as_ref().filter(|_| !value.is_nan()).map(|labels| &*labels[value as usize])
    }

    pub fn show(&self, row: Row) -> String {
        let value = self.at(row);
        match self.label(row) {
            Some(label) => abridge(label, 60),
            None if value.is_nan() => "none".into(),
            None if self.name == "seed" => value.to_string(),
            None if self.name.starts_with("var_") && value.fract() != 0.0 => {
                Number::from(value).to_string()
            }
            None => significant(value, 4),
        }
    }
}

pub struct Dataset {
    pub sets: Vec<Results>,
    /// The first row of each set, and the end of the last.
    starts: Vec<usize>,
    loaded: Mutex<HashMap<String, Col>>,
}

impl Dataset {
    pub fn new(sets: Vec<Results>) -> Result<Self> {
        let mut starts: Vec<usize> = vec![0];
        for (index, set) in sets.iter().enumerate() {
            let real = |set: &Results| set.folder.canonicalize().ok();
            if sets[..index].iter().any(|earlier| real(earlier) == real(set)) {
                return Err(Error::input(format!("{} is given twice", set.folder.display())));
            }
            if set.summary.rows() == 0 {
                return Err(Error::input(format!("{} has no rows", set.summary.path.display())));
            }
            starts.push(starts[starts.len() - 1] + set.summary.rows());
        }
        Ok(Self { sets, starts, loaded: Mutex::default() })
    }

    pub fn all_rows(&self) -> Vec<Row> {
        (0..self.starts[self.sets.len()] as Row).collect()
    }

    pub fn set_of(&self, row: Row) -> usize {
        self.starts.partition_point(|start| *start <= row as usize) - 1
    }

    /// The columns of all the sets, each once.
    pub fn stored_columns(&self) -> Vec<ColumnDef> {
        let mut columns: Vec<ColumnDef> = Vec::new();
        for column in self.sets.iter().flat_map(|set| &set.summary.columns) {
            columns.extend(Some(column.clone()).filter(|column| !columns.contains(column)));
        }
        columns
    }

    /// A column by a name that a user typed.
    pub fn find(&self, typed: &str) -> Result<Col> {
        self.column(&resolve(typed, &self.stored_columns())?)
    }

    /// A column that no set has is null.
    pub fn column(&self, name: &str) -> Result<Col> {
        if let Some(column) = self.loaded.lock().unwrap_or_else(PoisonError::into_inner).get(name) {
            return Ok(Arc::clone(column));
        }
        // Not under the lock: polars waits for its own threads, and rayon runs other work meanwhile.
        let column = Arc::new(self.load(name)?);
        self.loaded
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(name.to_owned(), Arc::clone(&column));
        Ok(column)
    }

    fn load(&self, name: &str) -> Result<Column> {
        let mut values: Vec<f64> = Vec::with_capacity(self.starts[self.sets.len()]);
        let mut labels: Vec<Arc<str>> = Vec::new();
        let mut codes: HashMap<Arc<str>, usize> = HashMap::new();
        let mut code = |label: Arc<str>| {
            *codes.entry(label).or_insert_with_key(|label| {
                labels.push(Arc::clone(label));
                labels.len() - 1
            }) as f64
        };
        for (index, set) in self.sets.iter().enumerate() {
            for group in set.summary.row_groups() {
                let cells = if name == EXPERIMENT {
                    vec![Datum::from(self.set_name(index).as_str()); group.len()]
                } else {
                    set.summary.read(name, group)?
                };
                for run in cells.chunk_by(|a, b| a == b) {
                    let value = match &run[0] {
                        Datum::Text(text) => code(Arc::clone(text)),
                        Datum::Flag(flag) => code(flag.to_string().into()),
                        Datum::List(seats) => seats.first().copied().unwrap_or(f64::NAN),
                        cell => cell.real().unwrap_or(f64::NAN),
                    };
                    values.extend(std::iter::repeat_n(value, run.len()));
                }
            }
        }
        // Fair dice are named by their number of faces, which makes an axis.
        let faces: Option<Vec<f64>> = labels.iter().map(|label| label.parse().ok()).collect();
        if let Some(faces) = faces.filter(|_| name == "die") {
            values
                .iter_mut()
                .filter(|value| !value.is_nan())
                .for_each(|value| *value = faces[*value as usize]);
            labels.clear();
        }
        if values.iter().all(|value| value.to_bits() == values[0].to_bits()) {
            values = vec![values[0]];
        }
        let is_whole = values.iter().all(|value| value.is_nan() || value.fract() == 0.0);
        Ok(Column {
            name: name.to_owned(),
            values,
            labels: Some(labels).filter(|labels| !labels.is_empty()),
            is_whole,
        })
    }

    /// The folder's name, or its path where names clash.
    pub fn set_name(&self, index: usize) -> String {
        let name = self.sets[index].name();
        let is_shared = self.sets.iter().filter(|set| set.name() == name).count() > 1;
        if is_shared { self.sets[index].folder.display().to_string() } else { name }
    }

    /// Reads something of each row from its own set.
    fn by_set<T>(
        &self,
        rows: &[Row],
        read: impl Fn(&Results, &[usize]) -> Result<Vec<T>>,
    ) -> Result<Vec<T>> {
        let mut items: Vec<std::vec::IntoIter<T>> = Vec::new();
        for (index, set) in self.sets.iter().enumerate() {
            let own = rows
                .iter()
                .filter(|row| self.set_of(**row) == index)
                .map(|row| *row as usize - self.starts[index]);
            items.push(read(set, &own.collect::<Vec<usize>>())?.into_iter());
        }
        Ok(rows.iter().filter_map(|row| items[self.set_of(*row)].next()).collect())
    }

    pub fn cells(&self, name: &str, rows: &[Row]) -> Result<Vec<Datum>> {
        self.by_set(rows, |set, rows| set.cells(name, rows))
    }

    pub fn settings(&self, rows: &[Row]) -> Result<Vec<Settings>> {
        self.by_set(rows, Results::settings)
    }

    /// Each row's job, as a number.
    pub fn jobs(&self) -> Result<Vec<u128>> {
        let mut jobs: Vec<u128> = Vec::with_capacity(self.starts[self.sets.len()]);
        for set in &self.sets {
            for group in set.summary.row_groups() {
                jobs.extend(
                    set.summary
                        .read("job", group)?
                        .iter()
                        .map(|job| job.text().map_or(0, job_number)),
                );
            }
        }
        Ok(jobs)
    }
}

pub fn job_number(job: &str) -> u128 {
    u128::from_str_radix(job, 16).unwrap_or(0)
}

/// The column that a user means. A var may go without its prefix, and `case_name` as `case`.
pub fn resolve(typed: &str, columns: &[ColumnDef]) -> Result<String> {
    let name = crate::base::node::plain_name(typed);
    let find = |name: &str| columns.iter().find(|column| column.name == name);
    match [name.clone(), format!("var_{name}"), format!("{name}_name")]
        .iter()
        .find_map(|name| find(name))
    {
        Some(column) if column.kind == DatumType::List => {
            Err(Error::input(format!("`{name}` holds a list, with a number for each seat"))
                .hint("`p_first` is the first seat's"))
        }
        Some(column) => Ok(column.name.clone()),
        None => {
            let names: Vec<&str> =
                columns.iter().map(|column| column.name.trim_start_matches("var_")).collect();
            let over = name.strip_prefix("p_over_").or(name.strip_prefix("sim_over_"));
            let hint = over.map_or_else(
                || suggest(&name, &names),
                |rounds| format!("add `over = [{rounds}]` to the experiment"),
            );
            Err(Error::input(format!("there is no column `{}`", shorten(typed, 60))).hint(hint))
        }
    }
}

/// Rows sorted by some columns, null first.
pub struct Groups {
    rows: Vec<Row>,
    columns: Vec<Col>,
}

impl Groups {
    pub fn new(rows: &[Row], columns: &[Col]) -> Self {
        let mut rows = rows.to_vec();
        rows.sort_by(|a, b| compare(columns, *a, *b));
        Self { rows, columns: columns.to_vec() }
    }

    pub fn iter(&self) -> impl Iterator<Item = &[Row]> {
        self.rows.chunk_by(|a, b| compare(&self.columns, *a, *b).is_eq())
    }

    pub fn list(&self) -> Vec<&[Row]> {
        self.iter().collect()
    }
}

#[inline]
pub fn compare(columns: &[Col], a: Row, b: Row) -> Ordering {
    let order = |column: &Col| {
        let (a, b) = (column.at(a), column.at(b));
        a.partial_cmp(&b).unwrap_or_else(|| b.is_nan().cmp(&a.is_nan()))
    };
    columns.iter().map(order).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}

/// At most `most` items, evenly spread, with the first and the last among them.
pub fn thinned<T: Clone>(items: &[T], most: usize) -> Vec<T> {
    if items.len() <= most {
        return items.to_vec();
    }
    let gaps = (most - 1).max(1);
    (0..most).map(|index| items[(index * (items.len() - 1) + gaps / 2) / gaps].clone()).collect()
}
