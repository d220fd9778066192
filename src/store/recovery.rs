//! Reconstructs missing manifest entries by recognising boardsweep's own files, for folders from
//! earlier releases and folders whose manifest was lost.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::checksum::{self, ChecksumStatus};
use super::fingerprint::Fingerprint;
use super::layout::{
    EXPERIMENT, EXPERIMENT_KEY, LEGACY_FITS_TABLE, OWNER, PLOTS, REPORT_PAGE, REPORT_TABLES,
    SUMMARY, is_report_file, sweep_tables,
};
use super::owner::Owner;
use super::parquet::Reader;
use super::results::Results;
use crate::base::error::Result;
use crate::base::source::Source;
use crate::games;
use crate::games::builtin::GameAttachmentKind;
use crate::param::attachment::AttachmentKind;
use crate::param::catalog::GAME;
use crate::param::spec::ValueKind;
use crate::param::value::Value;

/// Maps each file name to the fingerprints that count as ours. An empty list marks a user's file.
pub type ManifestEntries = BTreeMap<String, Vec<Fingerprint>>;

/// The list of plot hashes that earlier releases wrote in format 2.
const PLOT_LIST: &str = ".boardsweep.json";

/// Files of one set are written within this time of each other, so a newer one has been edited.
const SAME_RUN_WINDOW: Duration = Duration::from_secs(2);

/// Adds entries for the files that the manifest does not account for.
pub fn recover_entries(folder: &Path, entries: &mut ManifestEntries) {
    let lacks_report = !entries.keys().any(|name| is_report_file(name));
    let summary = Fingerprint::of_file(&folder.join(SUMMARY));
    // An earlier release may have run a sweep since the manifest was written.
    let lacks_sweep = summary.is_ok_and(|summary| match entries.get(SUMMARY) {
        Some(written) => !written.contains(&summary) && is_valid_table(&folder.join(SUMMARY)),
        None => true,
    });
    let lacks_tables = lacks_sweep || entries.is_empty();
    let lacks_owner = lacks_sweep || !entries.contains_key(OWNER);
    let has_owner = Owner::is_unedited(folder);
    let mut recovery = EntryRecovery { folder, entries, has_owner };
    if lacks_owner {
        recovery.add(OWNER, has_owner);
    }
    if lacks_tables {
        sweep_tables().for_each(|name| recovery.add_table(&name));
        recovery.add_inputs();
    }
    if lacks_sweep || lacks_report {
        REPORT_TABLES
            .into_iter()
            .chain([LEGACY_FITS_TABLE])
            .for_each(|name| recovery.add_table(name));
        recovery.add_page_and_plots();
    }
}

fn is_valid_table(path: &Path) -> bool {
    Reader::open(path).is_ok_and(|table| table.format().is_some())
}

/// Whether a file is empty, or has Parquet's leading magic bytes but not the trailing ones.
pub fn is_truncated(path: &Path) -> bool {
    let has_magic = |at: SeekFrom| -> std::io::Result<bool> {
        let (mut file, mut bytes) = (File::open(path)?, [0; 4]);
        file.seek(at)?;
        file.read_exact(&mut bytes)?;
        Ok(&bytes == b"PAR1")
    };
    path.metadata().is_ok_and(|it| it.len() == 0)
        || matches!([SeekFrom::Start(0), SeekFrom::End(-4)].map(has_magic), [Ok(true), Ok(false)])
}

struct EntryRecovery<'a> {
    folder: &'a Path,
    entries: &'a mut ManifestEntries,
    has_owner: bool,
}

impl EntryRecovery<'_> {
    fn add(&mut self, name: &str, is_ours: bool) {
        if let Ok(found) = Fingerprint::of_file(&self.folder.join(name)) {
            self.entries.entry(name.to_owned()).or_default().extend(is_ours.then_some(found));
        }
    }

    /// Classifies a file by modification time. One that is newer than the rest has been edited. An
    /// older one is only probably unchanged, since copying or touching files alters their times.
    fn add_by_time(&mut self, name: &str) {
        self.add_unverified(name, self.newer_by(name) <= SAME_RUN_WINDOW);
    }

    fn add_unverified(&mut self, name: &str, is_likely_ours: bool) {
        if let Ok(found) = Fingerprint::of_file(&self.folder.join(name)) {
            let written = Vec::from_iter(is_likely_ours.then(|| found.unverified()));
            self.entries.entry(name.to_owned()).or_insert(written);
        }
    }

    fn names_in(&self, subfolder: &str) -> Vec<String> {
        let listing = fs::read_dir(self.folder.join(subfolder)).into_iter().flatten().flatten();
        listing.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    fn text(&self, name: &str) -> Option<String> {
        let path = self.folder.join(name);
        path.is_file().then(|| fs::read_to_string(path).ok())?
    }

    fn modified(&self, name: &str) -> Option<SystemTime> {
        self.folder.join(name).metadata().and_then(|it| it.modified()).ok()
    }

    /// Returns how much newer a file is than the newest file attributed to boardsweep.
    fn newer_by(&self, name: &str) -> Duration {
        let ours = self.entries.iter().filter(|(_, written)| !written.is_empty());
        let times = self.modified(name).zip(ours.filter_map(|(name, _)| self.modified(name)).max());
        times.map_or(Duration::MAX, |(mtime, newest)| {
            mtime.duration_since(newest).unwrap_or_default()
        })
    }

    fn add_table(&mut self, name: &str) {
        let path = self.folder.join(name);
        if !path.is_file() {
            return;
        }
        if is_valid_table(&path) {
            return self.add(name, true);
        }
        let checksum = File::open(&path).and_then(|file| checksum::verify(&file));
        let is_damaged =
            is_truncated(&path) || checksum.is_ok_and(|it| it == ChecksumStatus::Invalid);
        self.add_unverified(name, self.has_owner && is_damaged);
    }

    /// Recognises the frozen experiment and its attachments. The tables embed the text of the
    /// experiment and of game files, but at most the parsed contents of other attachments.
    fn add_inputs(&mut self) {
        let paths = sweep_tables().map(|name| self.folder.join(name)).filter(|it| it.is_file());
        let mut texts = paths.filter_map(|path| {
            Some(Reader::open(&path).ok()?.metadata(EXPERIMENT_KEY)?.to_owned())
        });
        let Some(text) = texts.next() else { return };
        self.add(EXPERIMENT, self.text(EXPERIMENT) == Some(text));
        let has_summary = self.folder.join(SUMMARY).is_file();
        let results = has_summary.then(|| Results::read(self.folder.to_owned()).ok()).flatten();
        for (label, text) in results.iter().flat_map(|it| games::game_file_texts(&it.catalog)) {
            let name = format!("{}/{label}", GameAttachmentKind.folder());
            self.add(&name, self.text(&name).as_deref() == Some(text));
        }
        let catalog = games::catalog();
        for spec in catalog.specs() {
            let ValueKind::Attachment(kind) = spec.kind else { continue };
            let labels = self.names_in(kind.folder());
            let results = results.as_ref().filter(|_| spec.name != GAME && !labels.is_empty());
            let stored = results.and_then(|it| identities(it, &spec.name).ok()).unwrap_or_default();
            for label in labels {
                let name = format!("{}/{label}", kind.folder());
                if self.entries.contains_key(&name) && !stored.contains_key(&label) {
                    continue;
                }
                let is_same = stored.get(&label).and_then(|stored| {
                    let source = Source::new(name.clone(), &self.text(&name)?);
                    Some(kind.read_file(&source, &label).ok()?.identity() == *stored)
                });
                if is_same == Some(false) {
                    self.add(&name, false)
                } else {
                    self.add_by_time(&name)
                }
            }
        }
    }

    fn add_page_and_plots(&mut self) {
        let page = self.text(REPORT_PAGE).unwrap_or_default();
        let list = format!("{PLOTS}/{PLOT_LIST}");
        let hashes: Option<BTreeMap<String, Vec<String>>> =
            self.text(&list).and_then(|text| serde_json::from_str(&text).ok());
        self.add(&list, hashes.is_some());
        for (name, hashes) in hashes.iter().flatten() {
            let name = format!("{PLOTS}/{name}");
            let found = Fingerprint::of_file(&self.folder.join(&name));
            self.add(&name, found.is_ok_and(|found| hashes.contains(&found.hash)));
        }
        let is_complete = page.contains("<footer>Made by boardsweep ")
            && page.rsplit_once("</html>").is_none_or(|(_, rest)| rest.trim().is_empty());
        if is_complete { self.add_by_time(REPORT_PAGE) } else { self.add(REPORT_PAGE, false) }
    }
}

/// Maps the label of each attachment in a column to the identity of its stored contents.
fn identities(results: &Results, column: &str) -> Result<HashMap<String, String>> {
    let labels = results.column_chunks(column).collect::<Result<Vec<_>>>()?.concat();
    let rows: HashMap<&str, usize> =
        labels.iter().enumerate().filter_map(|(row, it)| Some((it.as_text()?, row))).collect();
    let settings = results.settings(&rows.into_values().collect::<Vec<usize>>())?;
    let identities = settings.iter().filter_map(|settings| match settings.value(column) {
        Value::Attachment(stored) => Some((stored.label().to_owned(), stored.identity())),
        _ => None,
    });
    Ok(identities.collect())
}
