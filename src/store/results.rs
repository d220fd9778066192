//! Reads the tables of a sweep, one column or a few rows at a time.

use std::borrow::Borrow;
use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::in_progress;
use super::layout::{
    CHECK_SUMMARY, EXPERIMENT, EXPERIMENT_KEY, GAMES_KEY, GRID_KEY, GridShape, JOBS, LENGTHS,
    SCORES, SUMMARY, check_format, side_table_file,
};
use super::lock::LockKind;
use super::parquet::{REWRITE_HINT, Reader};
use crate::base::datum::Datum;
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::games;
use crate::games::builtin::GameAttachmentKind;
use crate::job::scores::ScoreRow;
use crate::param::attachment::{Attachment, AttachmentKind, SideRows};
use crate::param::catalog::{Catalog, GAME};
use crate::param::die::Die;
use crate::param::settings::Settings;
use crate::param::spec::{ParamSpec, ValueKind};
use crate::param::value::Value;

/// The default parent of the results folders.
pub const DEFAULT_OUT: &str = "results";

pub struct Results {
    pub folder: PathBuf,
    pub summary: Reader,
    /// The rows at check values, which are numbered after the summary's rows.
    checks: Option<Reader>,
    pub shape: GridShape,
    pub catalog: Arc<Catalog>,
    /// The text of the experiment as it ran.
    pub experiment: Arc<Source>,
    /// The lengths, scores and side tables that exist, by file name.
    other_tables: HashMap<String, Reader>,
    /// `None` if the sweep has finished.
    pub completion: Option<Completion>,
}

/// How much of an unfinished sweep is stored.
pub struct Completion {
    /// The feasible rows of the grid, without added seeds and check values.
    pub stored_rows: usize,
    pub grid_rows: usize,
    /// A cell is complete once all its rows are stored, including any added seeds.
    pub complete_cells: usize,
    pub cells: usize,
    pub incomplete_check_cells: usize,
    /// For each row, whether its cell is complete.
    pub is_cell_complete: Vec<bool>,
}

impl Results {
    /// Opens results given a folder, a file in it, or a name within `results/`. All tables are
    /// opened together, so that a concurrent sweep can safely replace them afterwards.
    pub fn open(wanted: &Path) -> Result<Self> {
        let folder = find_folder(wanted)?;
        let _lock = LockKind::Files.shared(&folder);
        if !folder.join(SUMMARY).is_file() {
            return Err(no_results_error(&folder));
        }
        Self::read(folder)
    }

    /// Like [`Self::open`], for a caller that already holds the folder's lock.
    pub(super) fn read(folder: PathBuf) -> Result<Self> {
        let summary = Reader::open(&folder.join(SUMMARY))?;
        let foreign_file_error =
            || Error::input(format!("{} was not written by boardsweep", summary.path.display()));
        check_format(summary.format().ok_or_else(foreign_file_error)?, &summary.path)?;
        let shape = summary.metadata(GRID_KEY).ok_or_else(foreign_file_error)?;
        let shape: GridShape = serde_json::from_str(shape).map_err(|_| foreign_file_error())?;
        let text = summary.metadata(EXPERIMENT_KEY).ok_or_else(foreign_file_error)?;
        let experiment = Source::new(folder.join(EXPERIMENT).display().to_string(), text);
        let mut other_tables: HashMap<String, Reader> = HashMap::new();
        for file in games::side_tables().map(side_table_file).chain([LENGTHS.to_owned()]) {
            let path = folder.join(&file);
            if path.exists() {
                other_tables.insert(file, Reader::open(&path)?);
            }
        }
        let checks =
            (!shape.checked.is_empty()).then(|| open_checks(&folder, &summary)).transpose()?;
        let texts: Vec<(String, String)> =
            serde_json::from_str(summary.metadata(GAMES_KEY).unwrap_or("[]"))
                .map_err(|_| foreign_file_error())?;
        let mut files: Vec<Arc<dyn Attachment>> = Vec::new();
        for (label, text) in texts {
            let path = folder.join(GameAttachmentKind.folder()).join(&label);
            files.push(
                GameAttachmentKind
                    .read_file(&Source::new(path.display().to_string(), &text), &label)?,
            );
        }
        let (catalog, scores) = (games::catalog_with(files)?, folder.join(SCORES));
        // In any other sweep's folder, a file of that name is the user's.
        if games::any_has_score(&catalog) && scores.exists() {
            other_tables.insert(SCORES.to_owned(), Reader::open(&scores)?);
        }
        Ok(Self {
            folder,
            summary,
            checks,
            shape,
            catalog,
            experiment,
            other_tables,
            completion: None,
        })
    }

    pub fn name(&self) -> String {
        let folder = self.folder.canonicalize().unwrap_or_else(|_| self.folder.clone());
        folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Returns the number of rows, including those at check values.
    pub fn row_count(&self) -> usize {
        self.summary.row_count() + self.checks.as_ref().map_or(0, Reader::row_count)
    }

    /// Yields each row group's table, its row range in that table, and the table's row offset.
    fn row_groups(&self) -> impl Iterator<Item = (&Reader, Range<usize>, usize)> {
        let tables = [(&self.summary, 0)]
            .into_iter()
            .chain(self.checks.iter().map(|it| (it, self.summary.row_count())));
        tables.flat_map(|(table, first)| table.row_groups().map(move |rows| (table, rows, first)))
    }

    /// Reads a whole column, one row group at a time.
    pub fn column_chunks(&self, name: &str) -> impl Iterator<Item = Result<Vec<Datum>>> {
        self.row_groups().map(move |(table, rows, _)| table.read(name, rows))
    }

    /// Reads a column's values for `rows`, which may be in any order.
    pub fn read_column(&self, name: &str, rows: &[usize]) -> Result<Vec<Datum>> {
        let mut data: Vec<Datum> = vec![Datum::Null; rows.len()];
        for (table, group, offset) in self.row_groups() {
            let group = group.start + offset..group.end + offset;
            let within = || rows.iter().copied().filter(|row| group.contains(row));
            let (Some(first), Some(last)) = (within().min(), within().max()) else { continue };
            let read = table.read(name, first - offset..last - offset + 1)?;
            for (datum, row) in data.iter_mut().zip(rows) {
                if group.contains(row) {
                    *datum = read[row - first].clone();
                }
            }
        }
        Ok(data)
    }

    /// Reconstructs the rows' settings, from which their jobs can be rebuilt.
    pub fn settings(&self, rows: &[usize]) -> Result<Vec<Settings>> {
        self.settings_from(rows, |name| self.read_column(name, rows))
    }

    /// Like [`Self::settings`], but `values_of` supplies each parameter's values for the rows.
    pub fn settings_from(
        &self,
        rows: &[usize],
        values_of: impl Fn(&str) -> Result<Vec<Datum>>,
    ) -> Result<Vec<Settings>> {
        let specs = self.catalog.specs();
        let mut columns: Vec<Vec<Datum>> = Vec::new();
        let mut attached: Vec<usize> = Vec::new();
        for spec in specs {
            let column: Vec<Datum> = values_of(&spec.name)?;
            let slots = (0..rows.len()).filter(|_| spec.name != GAME);
            attached.extend(slots.filter(|slot| is_attached(spec, &column[*slot])));
            columns.push(column);
        }
        // The `job` column is slow to read, and is needed only to look up side rows.
        let jobs: Vec<Datum> = if attached.is_empty() {
            vec![Datum::Null; rows.len()]
        } else {
            self.read_column("job", rows)?
        };
        let mut side: HashMap<&str, SideRows> = HashMap::new();
        for slot in attached {
            side.insert(jobs[slot].as_text().unwrap_or(""), SideRows::new());
        }
        self.fill_side_rows(&mut side)?;
        let mut all: Vec<Settings> = Vec::new();
        for (slot, job) in jobs.iter().enumerate() {
            let mut values: Vec<Value> = Vec::new();
            for (spec, column) in specs.iter().zip(&columns) {
                values.push(self.value(
                    spec,
                    &column[slot],
                    side.get(job.as_text().unwrap_or("")),
                )?);
            }
            all.push(Settings::new(&self.catalog, values));
        }
        Ok(all)
    }

    fn value(&self, spec: &ParamSpec, datum: &Datum, side: Option<&SideRows>) -> Result<Value> {
        // A parameter that was introduced after these results takes its default.
        if self.summary.column(&spec.name).is_none() {
            return Ok(spec.default.clone());
        }
        if spec.name == GAME
            && let Some(file) = datum.as_text().and_then(|it| self.catalog.game_file(it))
        {
            return Ok(Value::Attachment(Arc::clone(file)));
        }
        Ok(match (datum, &spec.kind) {
            // A game's parameter may have changed between integer and real since it was stored.
            (Datum::Integer(integer), ValueKind::Real) => Value::Real(*integer as f64),
            (Datum::Real(real), ValueKind::Integer(_)) if real.fract() == 0.0 => {
                Value::Integer(*real as i64)
            }
            (Datum::Real(real), ValueKind::Real | ValueKind::Integer(_)) => Value::Real(*real),
            (Datum::Null, _) => Value::Null,
            (Datum::Integer(integer), ValueKind::Integer(_)) => Value::Integer(*integer),
            (Datum::Bool(flag), ValueKind::Bool) => Value::Bool(*flag),
            (Datum::Text(text), ValueKind::Die) => Value::Die(Arc::new(Die::parse(text)?)),
            (Datum::Text(text), ValueKind::Choice(words))
                if words.iter().any(|it| **it == **text) =>
            {
                Value::Keyword(text.as_ref().into())
            }
            (Datum::Text(text), ValueKind::Attachment(kind)) => match side {
                Some(side) if is_attached(spec, datum) => {
                    Value::Attachment(kind.restore(text, side)?)
                }
                _ => Value::Keyword(text.as_ref().into()),
            },
            _ => {
                let (path, value) = (self.summary.path.display(), datum.to_json());
                let message = format!("{path} has {value} for `{}`, which is unknown", spec.name);
                return Err(Error::input(message).hint("upgrade boardsweep"));
            }
        })
    }

    /// Reads the side rows of the jobs that are the map's keys.
    fn fill_side_rows(&self, side: &mut HashMap<&str, SideRows>) -> Result<()> {
        let wanted: HashMap<&str, &str> = side.keys().map(|job| (*job, *job)).collect();
        for table in games::side_tables() {
            let file = side_table_file(table);
            if !self.shape.side_tables.iter().any(|written| written == table.name) {
                continue;
            }
            let names: Vec<&str> = table.columns.iter().map(|(name, _)| *name).collect();
            let find = |job: &str| wanted.get(job).copied();
            self.scan(&file, &names, wanted.len(), find, |job, columns, row| {
                let row: Vec<Datum> = columns.iter().map(|column| column[row].clone()).collect();
                side.entry(job).or_default().entry(table.name).or_default().push(row);
            })?;
        }
        Ok(())
    }

    /// Visits the rounds, count and probability of each stored length of the jobs that `find`
    /// matches.
    pub fn scan_lengths<K: Copy>(
        &self,
        jobs: usize,
        find: impl Fn(&str) -> Option<K>,
        mut visit: impl FnMut(K, u64, u64, Option<f64>),
    ) -> Result<()> {
        self.scan(LENGTHS, &["rounds", "count", "p"], jobs, find, |key, columns, row| {
            let count = |column: usize| columns[column][row].as_integer().unwrap_or(0) as u64;
            visit(key, count(0), count(1), columns[2][row].as_real());
        })
    }

    /// Visits each score of the jobs that `find` matches.
    pub fn scan_scores<K: Copy>(
        &self,
        jobs: usize,
        find: impl Fn(&str) -> Option<K>,
        mut visit: impl FnMut(K, ScoreRow),
    ) -> Result<()> {
        self.scan(SCORES, &["score", "p", "count"], jobs, find, |key, columns, row| {
            let (score, probability) =
                (columns[0][row].as_real().unwrap_or(0.0), columns[1][row].as_real());
            visit(
                key,
                ScoreRow {
                    score,
                    probability,
                    games: columns[2][row].as_integer().unwrap_or(0) as u64,
                },
            );
        })
    }

    /// Visits each row of the jobs that `find` matches, passing the columns and the row's index. A
    /// job's rows are contiguous, so the scan stops after `jobs` matching jobs.
    fn scan<K: Copy>(
        &self,
        file: &str,
        names: &[&str],
        jobs: usize,
        find: impl Fn(&str) -> Option<K>,
        mut visit: impl FnMut(K, &[Vec<Datum>], usize),
    ) -> Result<()> {
        if jobs == 0 {
            return Ok(());
        }
        let table = self.other_table(file)?;
        let mut passed: usize = 0;
        for group in table.row_groups() {
            let ids = table.read("job", group.clone())?;
            let runs = matching_runs(&ids, &find);
            let (Some((_, first)), Some((_, last))) = (runs.first(), runs.last()) else { continue };
            let mut columns: Vec<Vec<Datum>> = Vec::new();
            for name in names {
                columns.push(table.read(name, group.start + first.start..group.start + last.end)?);
            }
            for (key, rows) in &runs {
                for row in rows.clone() {
                    visit(*key, &columns, row - first.start);
                }
            }
            // A job at the end of a group may continue in the next, so do not count it yet.
            passed += runs.len() - usize::from(last.end == ids.len());
            if passed >= jobs {
                break;
            }
        }
        Ok(())
    }

    fn other_table(&self, file: &str) -> Result<&Reader> {
        require_same_run(self.other_tables.get(file), &self.summary, &self.folder.join(file))
    }
}

fn open_checks(folder: &Path, summary: &Reader) -> Result<Reader> {
    let path = folder.join(CHECK_SUMMARY);
    require_same_run(path.exists().then(|| Reader::open(&path)).transpose()?, summary, &path)
}

/// Fails unless the table exists and comes from the same run as the summary.
fn require_same_run<T: Borrow<Reader>>(
    table: Option<T>,
    summary: &Reader,
    path: &Path,
) -> Result<T> {
    let problem = match table {
        Some(table) if table.borrow().metadata(GRID_KEY) == summary.metadata(GRID_KEY) => {
            return Ok(table);
        }
        Some(_) => "is from a different run than the summary",
        None => "is missing",
    };
    Err(Error::failed(format!("{} {problem}", path.display())).hint(REWRITE_HINT))
}

/// Whether a folder belongs to a sweep, finished or not.
pub fn has_sweep(folder: &Path) -> bool {
    folder.join(SUMMARY).is_file() || in_progress::is_marked(folder)
}

pub fn find_folder(wanted: &Path) -> Result<PathBuf> {
    let mut candidates: Vec<PathBuf> = vec![wanted.to_owned()];
    if let Some(parent) = wanted.parent().filter(|_| wanted.is_file()) {
        candidates.push(Path::new(".").join(parent));
    }
    candidates.push(Path::new(DEFAULT_OUT).join(wanted));
    candidates.into_iter().find(|folder| has_sweep(folder)).ok_or_else(|| no_results_error(wanted))
}

fn no_results_error(folder: &Path) -> Error {
    let has_jobs = |folder: &Path| folder.join(JOBS).is_dir();
    let hint = if has_jobs(folder) || has_jobs(&Path::new(DEFAULT_OUT).join(folder)) {
        "its sweep has not finished: wait for it, or run it again"
    } else {
        "give a folder that `boardsweep sweep` wrote, such as results/board-size"
    };
    Error::input(format!("there are no results in {}", folder.display())).hint(hint)
}

/// Whether a stored value is the label of an attachment, rather than a plain keyword.
fn is_attached(spec: &ParamSpec, datum: &Datum) -> bool {
    match (&spec.kind, datum.as_text()) {
        (ValueKind::Attachment(kind), Some(label)) => {
            !kind.keywords().contains(&label) || kind.built_in(label).is_some()
        }
        _ => false,
    }
}

/// Returns the row range of each job that `find` matches.
fn matching_runs<K>(ids: &[Datum], find: impl Fn(&str) -> Option<K>) -> Vec<(K, Range<usize>)> {
    let mut runs: Vec<(K, Range<usize>)> = Vec::new();
    let mut start: usize = 0;
    for run in ids.chunk_by(|a, b| a == b) {
        if let Some(key) = run[0].as_text().and_then(&find) {
            runs.push((key, start..start + run.len()));
        }
        start += run.len();
    }
    runs
}
