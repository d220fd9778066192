//! Reading the tables of a finished sweep, a column or a few rows at a time.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::check_format;
use super::folder::{EXPERIMENT, LENGTHS, SUMMARY};
use super::parquet::Reader;
use super::tables::{EXPERIMENT_KEY, FORMAT_KEY, GRID_KEY, GridShape};
use crate::base::datum::Datum;
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::games;
use crate::param::attachment::SideRows;
use crate::param::catalog::Catalog;
use crate::param::die::Die;
use crate::param::settings::Settings;
use crate::param::spec::{Spec, ValueKind};
use crate::param::value::Value;

pub struct Results {
    pub folder: PathBuf,
    pub summary: Reader,
    pub shape: GridShape,
    pub catalog: Arc<Catalog>,
    /// The text of the experiment as it ran.
    pub experiment: Arc<Source>,
}

/// `None` if the file is missing, damaged or not ours.
pub fn stored_format(path: &Path) -> Option<u32> {
    Reader::open(path).ok()?.metadata(FORMAT_KEY)?.parse().ok()
}

impl Results {
    /// Takes a folder, a file in it, or a name within `results/`.
    pub fn open(wanted: &Path) -> Result<Self> {
        let beside =
            wanted.parent().filter(|_| wanted.is_file()).map(|parent| Path::new(".").join(parent));
        let mut folders =
            [Some(wanted.to_owned()), beside, Some(Path::new("results").join(wanted))]
                .into_iter()
                .flatten();
        let Some(folder) = folders.find(|folder| folder.join(SUMMARY).is_file()) else {
            let hint = match wanted.join("jobs").is_dir() {
                true => "its sweep has not finished: run it again to write the tables",
                false => "give a folder that `boardsweep sweep` wrote, such as results/board-size",
            };
            return Err(
                Error::input(format!("there are no results in {}", wanted.display())).hint(hint)
            );
        };
        let summary = Reader::open(&folder.join(SUMMARY))?;
        let not_ours =
            || Error::input(format!("{} was not written by boardsweep", summary.path.display()));
        check_format(
            summary
                .metadata(FORMAT_KEY)
                .and_then(|format| format.parse().ok())
                .ok_or_else(not_ours)?,
            &summary.path,
        )?;
        let shape = summary
            .metadata(GRID_KEY)
            .and_then(|json| serde_json::from_str(json).ok())
            .ok_or_else(not_ours)?;
        let experiment = Source::new(
            folder.join(EXPERIMENT).display().to_string(),
            summary.metadata(EXPERIMENT_KEY).ok_or_else(not_ours)?,
        );
        Ok(Self { folder, summary, shape, catalog: games::catalog(), experiment })
    }

    pub fn name(&self) -> String {
        let folder = self.folder.canonicalize().unwrap_or_else(|_| self.folder.clone());
        folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// One column of the summary, for rows in any order.
    pub fn cells(&self, name: &str, rows: &[usize]) -> Result<Vec<Datum>> {
        let mut cells: Vec<Datum> = vec![Datum::Null; rows.len()];
        for group in self.summary.row_groups() {
            let within = || rows.iter().copied().enumerate().filter(|(_, row)| group.contains(row));
            let (Some(first), Some(last)) =
                (within().map(|(_, row)| row).min(), within().map(|(_, row)| row).max())
            else {
                continue;
            };
            let read = self.summary.read(name, first..last + 1)?;
            within().for_each(|(slot, row)| cells[slot] = read[row - first].clone());
        }
        Ok(cells)
    }

    /// The parameters of some rows, from which their jobs can be built again.
    pub fn settings(&self, rows: &[usize]) -> Result<Vec<Settings>> {
        let mut columns: Vec<Vec<Datum>> = Vec::new();
        for spec in self.catalog.specs() {
            columns.push(self.cells(&spec.name, rows)?);
        }
        let jobs = self.cells("job", rows)?;
        let side = self.side_rows(&jobs)?;
        let mut all: Vec<Settings> = Vec::new();
        for (slot, job) in jobs.iter().enumerate() {
            let mut values: Vec<Value> = Vec::new();
            for (spec, column) in self.catalog.specs().iter().zip(&columns) {
                values.push(self.value(spec, &column[slot], &side[job.text().unwrap_or("")])?);
            }
            all.push(Settings::new(&self.catalog, values));
        }
        Ok(all)
    }

    fn value(&self, spec: &Spec, datum: &Datum, side: &SideRows) -> Result<Value> {
        // A parameter that is newer than these results had its default.
        if self.summary.column(&spec.name).is_none() {
            return Ok(spec.default.clone());
        }
        Ok(match (datum, &spec.kind) {
            (Datum::Null, _) => Value::Null,
            (Datum::Integer(integer), ValueKind::Integer(range))
                if range.contains(integer) || *integer == 1 =>
            {
                Value::Integer(*integer)
            }
            (Datum::Flag(flag), ValueKind::Flag) => Value::Flag(*flag),
            (Datum::Text(text), ValueKind::Die) => Value::Die(Arc::new(Die::parse(text)?)),
            (Datum::Text(text), ValueKind::Word(words))
                if words.iter().any(|word| **word == **text) =>
            {
                Value::Word(Arc::clone(text))
            }
            (Datum::Text(text), ValueKind::Attachment(kind)) => {
                if kind.words().contains(&&**text) && kind.built_in(text).is_none() {
                    Value::Word(Arc::clone(text))
                } else {
                    Value::Attachment(kind.restore(text, side)?)
                }
            }
            _ => {
                return Err(Error::input(format!(
                    "{} has the value {} for `{}`, which this release does not know",
                    self.summary.path.display(),
                    datum.to_json(),
                    spec.name
                ))
                .hint("upgrade boardsweep"));
            }
        })
    }

    fn side_rows<'a>(&self, jobs: &'a [Datum]) -> Result<HashMap<&'a str, SideRows>> {
        let mut side: HashMap<&str, SideRows> =
            jobs.iter().map(|job| (job.text().unwrap_or(""), SideRows::new())).collect();
        let wanted: HashMap<&str, &str> = side.keys().map(|job| (*job, *job)).collect();
        for table in games::side_tables() {
            let names: Vec<&str> = table.columns.iter().map(|(name, _)| *name).collect();
            self.scan(
                &format!("{}.parquet", table.name),
                &names,
                wanted.len(),
                |job| wanted.get(job).copied(),
                |job, row| {
                    side.entry(job).or_default().entry(table.name).or_default().push(row.to_vec());
                },
            )?;
        }
        Ok(side)
    }

    /// Visits rounds, count and chance for each stored length of the jobs that `find` knows.
    pub fn scan_lengths<K: Copy>(
        &self,
        jobs: usize,
        find: impl Fn(&str) -> Option<K>,
        mut visit: impl FnMut(K, u64, u64, Option<f64>),
    ) -> Result<()> {
        self.scan(LENGTHS, &["rounds", "count", "p"], jobs, find, |key, row| {
            let (rounds, games, p) = (&row[0], &row[1], &row[2]);
            visit(
                key,
                rounds.integer().unwrap_or(0) as u64,
                games.integer().unwrap_or(0) as u64,
                p.real(),
            );
        })
    }

    /// Reads only the row groups that hold a wanted job, and stops after the last of the `jobs`.
    fn scan<K: Copy>(
        &self,
        file: &str,
        names: &[&str],
        mut jobs: usize,
        find: impl Fn(&str) -> Option<K>,
        mut visit: impl FnMut(K, &[Datum]),
    ) -> Result<()> {
        if jobs == 0 {
            return Ok(());
        }
        let table = self.open_beside(file)?;
        let mut unfinished = Datum::Null;
        for group in table.row_groups() {
            let ids = table.read("job", group.clone())?;
            let mut runs: Vec<(K, std::ops::Range<usize>)> = Vec::new();
            let mut start = 0;
            for run in ids.chunk_by(|a, b| a == b) {
                if let Some(key) = run[0].text().and_then(&find) {
                    runs.push((key, start..start + run.len()));
                    jobs = jobs.saturating_sub(usize::from(run[0] != unfinished));
                }
                start += run.len();
            }
            unfinished = Datum::Null;
            if let (Some((_, first)), Some((_, last))) = (runs.first(), runs.last()) {
                let read = |name: &&str| {
                    table.read(name, group.start + first.start..group.start + last.end)
                };
                let columns: Vec<Vec<Datum>> = names.iter().map(read).collect::<Result<_>>()?;
                for (key, rows) in &runs {
                    rows.clone().for_each(|row| {
                        visit(
                            *key,
                            &columns
                                .iter()
                                .map(|column| column[row - first.start].clone())
                                .collect::<Vec<Datum>>(),
                        )
                    });
                }
                unfinished = ids
                    .get(last.start)
                    .filter(|_| last.end == ids.len())
                    .cloned()
                    .unwrap_or(Datum::Null);
            }
            if jobs == 0 && unfinished == Datum::Null {
                break;
            }
        }
        Ok(())
    }

    fn open_beside(&self, file: &str) -> Result<Reader> {
        let table = Reader::open(&self.folder.join(file))?;
        if table.metadata(GRID_KEY) == self.summary.metadata(GRID_KEY) {
            return Ok(table);
        }
        Err(Error::failed(format!(
            "{} is from another run than the summary beside it",
            table.path.display()
        ))
        .hint("run the sweep again: it writes the tables from the stored jobs"))
    }
}
