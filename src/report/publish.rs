//! The life cycle of a report: lock the results, analyse them, and replace the report's files.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::answer_table::AnswerTable;
use super::export::{Export, export};
use super::summary::Summary;
use super::text_table::TextTable;
use super::{figure, page, tables};
use crate::analysis::overview::Analysis;
use crate::analysis::study::Study;
use crate::base::error::{Error, Result};
use crate::base::progress::{Observer, Progress};
use crate::store::atomic::{self, StagedFile};
use crate::store::layout::{PLOTS, REPORT_PAGE, SUMMARY, is_report_file};
use crate::store::lock::{FolderLock, LockKind};
use crate::store::manifest::Publisher;
use crate::store::results::find_folder;

/// Open, locked results, and the destination folder of their report.
pub struct Report<'a> {
    study: Study,
    folder: PathBuf,
    replace: bool,
    observer: &'a dyn Observer,
    /// Keeps a sweep from replacing the tables before their report is written.
    _lock: FolderLock,
}

/// The main findings and one small table, printed in the terminal at the end of a sweep.
pub struct ShortAnswer {
    pub title: String,
    pub game: String,
    pub paragraphs: Vec<String>,
    pub table: TextTable,
    pub caption: String,
    pub caveats: Vec<String>,
}

impl<'a> Report<'a> {
    /// Opens one results folder, or several to compare. By default, the report goes into the one
    /// folder, or into `A-vs-B` beside the first.
    pub fn open(
        results: &[PathBuf],
        out: Option<PathBuf>,
        replace: bool,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        let lock = LockKind::Report.exclusive(&find_folder(&results[0])?);
        let study = Study::open(results)?;
        let first = &study.data.sets[0].folder;
        let folder = match out {
            Some(out) => out,
            None if study.is_comparison() => folder_for_comparison(&study),
            None => first.clone(),
        };
        let is_own_folder =
            !study.is_comparison() && folder.canonicalize().ok() == first.canonicalize().ok();
        if folder.join(SUMMARY).exists() && !is_own_folder {
            let folder = folder.display();
            let message = format!("{folder} holds other results, whose report this would replace");
            return Err(Error::input(message).hint("choose another folder with `--out`"));
        }
        Ok(Self { study, folder, replace, observer, _lock: lock })
    }

    /// Opens the tables that a sweep has just written, and takes over the sweep's lock.
    pub fn after_sweep(
        folder: &Path,
        lock: FolderLock,
        replace: bool,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        let (study, folder) = (Study::open(&[folder.to_owned()])?, folder.to_owned());
        Ok(Self { study, folder, replace, observer, _lock: lock })
    }

    /// Writes the report, and returns the path of its page.
    pub fn write(self) -> Result<PathBuf> {
        self.write_from(&self.analyse()?)
    }

    /// Returns the short answer, and the path of the page if `write` is set. The lock is released
    /// on return, so that a pager that stays open does not keep other sweeps waiting.
    pub fn answer(self, write: bool) -> Result<(ShortAnswer, Option<PathBuf>)> {
        let analysis = self.analyse()?;
        let page = write.then(|| self.write_from(&analysis)).transpose()?;
        let summary = Summary::new(&analysis)?;
        let caveats = summary.caveats_with_disagreement(&analysis);
        let Summary { title, game, answer: paragraphs, .. } = summary;
        let AnswerTable { table, caption, .. } = AnswerTable::short(&analysis)?;
        Ok((ShortAnswer { title, game, paragraphs, table, caption, caveats }, page))
    }

    fn analyse(&self) -> Result<Analysis<'_>> {
        Progress::with_observer(self.observer, "analysing the results", |_| {
            Analysis::of(&self.study)
        })
    }

    fn write_from(&self, analysis: &Analysis<'_>) -> Result<PathBuf> {
        let Self { folder, replace, observer, .. } = self;
        let publisher =
            Publisher { folder, replace: *replace, command: "report", observer: *observer };
        Progress::with_observer(*observer, "drawing the report", |_| write(analysis, publisher))
    }
}

/// Returns the path `A-vs-B`, beside the first folder.
fn folder_for_comparison(study: &Study) -> PathBuf {
    let names: Vec<String> = study.data.sets.iter().map(|set| set.name()).collect();
    let name = names.join("-vs-");
    let first = &study.data.sets[0].folder;
    let parent = match first.parent() {
        Some(parent) if first.file_name().is_some() => parent.to_owned(),
        _ => first.join(".."),
    };
    parent.join(&name[..name.floor_char_boundary(200)])
}

/// Writes the plots, tables and page, replacing any earlier report. Returns the page's path.
fn write(analysis: &Analysis<'_>, publisher: Publisher<'_>) -> Result<PathBuf> {
    let Publisher { folder, observer, .. } = publisher;
    let ((plots, tables), gallery) = rayon::join(
        || rayon::join(|| figure::build_plots(analysis), || tables::result_tables(analysis)),
        || page::gallery::Gallery::new(analysis),
    );
    let (plots, tables, gallery) = (plots?, tables, gallery?);
    let names = tables.iter().map(|(name, _)| *name).chain([REPORT_PAGE]).map(str::to_owned);
    let planned: Vec<_> = names.chain([format!("{PLOTS}/*")]).map(|name| (name, None)).collect();
    publisher.check(&planned)?;

    let (exports, page) = rayon::join(
        || plots.par_iter().with_max_len(1).map(export).collect::<Result<Vec<Export>>>(),
        || page::render(analysis, &plots, gallery),
    );
    let (mut pictures, page): (Vec<(String, Vec<u8>)>, String) = (Vec::new(), page?);
    for export in exports? {
        pictures.extend(export.files);
        if let Some(warning) = &export.warning {
            observer.warning(warning);
        }
    }
    let (plots, path) = (folder.join(PLOTS), folder.join(REPORT_PAGE));
    atomic::remove_abandoned(&plots);
    let pictures = pictures.par_iter().map(|it| StagedFile::with_bytes(&plots.join(&it.0), &it.1));
    let tables = tables.par_iter().map(|(name, table)| table.stage(&folder.join(name)));
    let mut files: Vec<StagedFile> = pictures.chain(tables).collect::<Result<_>>()?;
    files.push(StagedFile::with_bytes(&path, page.as_bytes())?);
    publisher.publish(files, is_report_file)?;
    Ok(path)
}
