//! The life cycle of a report: lock the results, analyse them, and replace the report's files.

use std::path::PathBuf;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::answer_table::AnswerTable;
use super::export::{Export, export};
use super::summary::Summary;
use super::text_table::TextTable;
use super::{figure, page, tables};
use crate::analysis::overview::Analysis;
use crate::analysis::study::Study;
use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Result};
use crate::base::progress::{Observer, Progress};
use crate::store::atomic::{self, StagedFile};
use crate::store::layout::{PLOTS, REPORT_PAGE, is_report_file};
use crate::store::lock::{FolderLock, LockKind};
use crate::store::manifest::Publisher;
use crate::store::results::{find_folder, has_sweep};
use crate::store::stamp::{InputHash, Outputs, Stamp, Step};
use crate::sweep::run::CompletedSweep;

/// Open, locked results, and the destination folder of their report.
pub struct Report<'a> {
    study: Study,
    folder: PathBuf,
    replace: bool,
    observer: &'a dyn Observer,
    /// Keeps a sweep from replacing the tables before their report is written.
    _lock: FolderLock,
}

/// What a report concludes, without its plots.
#[derive(Serialize, Deserialize)]
pub struct Conclusions {
    pub title: String,
    pub game: String,
    /// The main findings.
    pub paragraphs: Vec<String>,
    pub details: Vec<String>,
    pub caveats: Vec<String>,
    pub table: TextTable,
    pub caption: String,
}

/// What a sweep remembers of its report, in order to skip it the next time.
#[derive(Serialize, Deserialize)]
struct ReportRecord {
    conclusions: Conclusions,
    warnings: Vec<String>,
}

impl Conclusions {
    pub fn of(analysis: &Analysis<'_>) -> Result<Self> {
        let summary = Summary::new(analysis)?;
        let caveats = summary.caveats_with_disagreement(analysis);
        let Summary { title, game, answer: paragraphs, details, .. } = summary;
        let AnswerTable { table, caption, .. } = AnswerTable::short(analysis)?;
        Ok(Self { title, game, paragraphs, details, caveats, table, caption })
    }

    /// The findings, and then their caveats.
    pub fn sentences(&self) -> Vec<String> {
        [&self.paragraphs[..], &self.details, &self.caveats].concat()
    }
}

/// Analyses the tables that a sweep has just written, and writes their report if `has_page` is set.
/// Both are skipped if the tables and the report's files are as the last sweep left them.
pub fn report_sweep(
    CompletedSweep { folder, files, lock, .. }: CompletedSweep,
    has_page: bool,
    replace: bool,
    observer: &dyn Observer,
) -> Result<Conclusions> {
    // The page shows the folder's path as it was given, and the title may be its real name.
    let paths =
        [&folder, &folder.canonicalize().unwrap_or_default()].map(|it| it.display().to_string());
    let inputs = InputHash::of(&(files, paths));
    if let Some(stamp) = Stamp::<ReportRecord>::load(&folder, Step::Report, inputs)
        && (!has_page
            || stamp.outputs.contains_key(REPORT_PAGE) && stamp.has_intact_outputs(&folder))
    {
        for warning in stamp.value.warnings.iter().filter(|_| has_page) {
            observer.warning(warning);
        }
        return Ok(stamp.value.conclusions);
    }
    let report = Report { study: Study::open(&folder)?, folder, replace, observer, _lock: lock };
    let (value, outputs) = report.build(has_page)?;
    let stamp = Stamp { inputs, outputs, value };
    stamp.save(&report.folder, Step::Report)?;
    Ok(stamp.value.conclusions)
}

impl<'a> Report<'a> {
    /// Opens one results folder, or several to compare. By default, the report goes into the one
    /// folder, or into `A-vs-B` beside the first.
    pub fn open(
        results: &[PathBuf],
        out: Option<PathBuf>,
        replace: bool,
        observer: &'a dyn Observer,
        cancel: &CancelToken,
    ) -> Result<Self> {
        let lock = LockKind::Report.exclusive(&find_folder(&results[0])?);
        let study = Study::open_latest(results, observer, cancel)?;
        let first = &study.data.sets[0].folder;
        let folder = match out {
            Some(out) => out,
            None if study.is_comparison() => folder_for_comparison(&study),
            None => first.clone(),
        };
        let is_own_folder =
            !study.is_comparison() && folder.canonicalize().ok() == first.canonicalize().ok();
        if has_sweep(&folder) && !is_own_folder {
            let folder = folder.display();
            let message = format!("{folder} holds other results, whose report this would replace");
            return Err(Error::input(message).hint("choose another folder with `--out`"));
        }
        Ok(Self { study, folder, replace, observer, _lock: lock })
    }

    pub fn page(&self) -> PathBuf {
        self.folder.join(REPORT_PAGE)
    }

    /// Analyses the results, and writes the report if `has_page` is set. The lock is released on
    /// return, so that a pager that stays open does not keep other sweeps waiting.
    pub fn finish(self, has_page: bool) -> Result<Conclusions> {
        Ok(self.build(has_page)?.0.conclusions)
    }

    fn build(&self, has_page: bool) -> Result<(ReportRecord, Outputs)> {
        let Self { study, folder, replace, observer, .. } = self;
        let analysis =
            Progress::with_observer(*observer, "analysing the results", |_| Analysis::of(study))?;
        let (mut warnings, mut outputs) = (Vec::new(), Outputs::new());
        if has_page {
            let publisher =
                Publisher { folder, replace: *replace, command: "report", observer: *observer };
            outputs = Progress::with_observer(*observer, "drawing the report", |_| {
                write(&analysis, publisher, &mut warnings)
            })?;
        }
        Ok((ReportRecord { conclusions: Conclusions::of(&analysis)?, warnings }, outputs))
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

/// Writes the plots, tables and page, replacing any earlier report.
fn write(
    analysis: &Analysis<'_>,
    publisher: Publisher<'_>,
    warnings: &mut Vec<String>,
) -> Result<Outputs> {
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
        if let Some(warning) = export.warning {
            observer.warning(&warning);
            warnings.push(warning);
        }
    }
    let (plots, path) = (folder.join(PLOTS), folder.join(REPORT_PAGE));
    atomic::remove_abandoned(&plots);
    let pictures = pictures.par_iter().map(|it| StagedFile::with_bytes(&plots.join(&it.0), &it.1));
    let tables = tables.par_iter().map(|(name, table)| table.stage(&folder.join(name)));
    let mut files: Vec<StagedFile> = pictures.chain(tables).collect::<Result<_>>()?;
    files.push(StagedFile::with_bytes(&path, page.as_bytes())?);
    Ok(publisher.publish(files, is_report_file)?.outputs)
}
