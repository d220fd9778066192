//! Reading the tables of a finished sweep, a column or a few rows at a time.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::cell::Cell;
use super::check_format;
use super::folder::{EXPERIMENT, JUMPS, LENGTHS, SUMMARY};
use super::parquet::Reader;
use super::tables::{EXPERIMENT_KEY, FORMAT_KEY, GRID_KEY, GridShape};
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::games::die::Die;
use crate::games::params::{Kind, Param};
use crate::games::snakes::board::{FixedBoard, Jump, RANDOM};
use crate::games::value::{Settings, Value};

pub struct Results {
    pub folder: PathBuf,
    pub summary: Reader,
    pub shape: GridShape,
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
        Ok(Self { folder, summary, shape, experiment })
    }

    pub fn name(&self) -> String {
        let folder = self.folder.canonicalize().unwrap_or_else(|_| self.folder.clone());
        folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// One column of the summary, for rows in any order.
    pub fn cells(&self, name: &str, rows: &[usize]) -> Result<Vec<Cell>> {
        let mut cells: Vec<Cell> = vec![Cell::Null; rows.len()];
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
        let columns: Vec<Vec<Cell>> =
            Param::ALL.iter().map(|param| self.cells(param.name(), rows)).collect::<Result<_>>()?;
        let jobs = self.cells("job", rows)?;
        let is_fixed = |slot: &usize| {
            columns[Param::Board as usize][*slot].text().is_some_and(|board| board != RANDOM)
        };
        let mut jumps: HashMap<&str, Vec<Jump>> = (0..rows.len())
            .filter(is_fixed)
            .filter_map(|slot| Some((jobs[slot].text()?, Vec::new())))
            .collect();
        let wanted: HashMap<&str, &str> = jumps.keys().map(|job| (*job, *job)).collect();
        self.scan(
            JUMPS,
            ["source", "target"],
            wanted.len(),
            |job| wanted.get(job).copied(),
            |job, [source, target]| {
                let [source, target] =
                    [source, target].map(|square| square.integer().unwrap_or(0) as u32);
                jumps.entry(job).or_default().push(Jump { source, target });
            },
        )?;
        let value = |slot: usize, param: Param| {
            Ok(match (&columns[param as usize][slot], param.spec().kind) {
                // A parameter that is newer than these results had its default.
                _ if self.summary.column(param.name()).is_none() => param.default(),
                (Cell::Integer(whole), _) => Value::Integer(*whole),
                (Cell::Flag(flag), _) => Value::Flag(*flag),
                (Cell::Text(text), Kind::Word(words)) => words
                    .iter()
                    .find(|word| **word == &**text)
                    .map_or(Value::Null, |word| Value::Word(word)),
                (Cell::Text(text), Kind::Die) => Value::Die(Arc::new(Die::parse(text)?)),
                (Cell::Text(label), _) => match jobs[slot].text().and_then(|job| jumps.get(job)) {
                    Some(jumps) if is_fixed(&slot) => Value::Board(Arc::new(FixedBoard::new(
                        label,
                        None,
                        jumps.iter().map(|jump| (*jump, None)).collect(),
                    ))),
                    _ => param.default(),
                },
                _ => Value::Null,
            })
        };
        (0..rows.len()).map(|slot| Settings::try_from_fn(|param| value(slot, param))).collect()
    }

    /// Visits rounds, count and chance for each stored length of the jobs that `find` knows.
    pub fn scan_lengths<K: Copy>(
        &self,
        jobs: usize,
        find: impl Fn(&str) -> Option<K>,
        mut visit: impl FnMut(K, u64, u64, Option<f64>),
    ) -> Result<()> {
        self.scan(LENGTHS, ["rounds", "count", "p"], jobs, find, |key, [rounds, games, p]| {
            visit(
                key,
                rounds.integer().unwrap_or(0) as u64,
                games.integer().unwrap_or(0) as u64,
                p.real(),
            );
        })
    }

    /// Reads only the row groups that hold a wanted job, and stops after the last of the `jobs`.
    fn scan<K: Copy, const N: usize>(
        &self,
        file: &str,
        names: [&str; N],
        mut jobs: usize,
        find: impl Fn(&str) -> Option<K>,
        mut visit: impl FnMut(K, [&Cell; N]),
    ) -> Result<()> {
        if jobs == 0 {
            return Ok(());
        }
        let table = self.open_beside(file)?;
        let mut unfinished = Cell::Null;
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
            unfinished = Cell::Null;
            if let (Some((_, first)), Some((_, last))) = (runs.first(), runs.last()) {
                let read = |name: &&str| {
                    table.read(name, group.start + first.start..group.start + last.end)
                };
                let columns: Vec<Vec<Cell>> = names.iter().map(read).collect::<Result<_>>()?;
                for (key, rows) in &runs {
                    rows.clone().for_each(|row| {
                        visit(
                            *key,
                            std::array::from_fn(|column| &columns[column][row - first.start]),
                        )
                    });
                }
                unfinished = ids
                    .get(last.start)
                    .filter(|_| last.end == ids.len())
                    .cloned()
                    .unwrap_or(Cell::Null);
            }
            if jobs == 0 && unfinished == Cell::Null {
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
