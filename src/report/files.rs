//! A report's files. Only those that boardsweep wrote are ever replaced or removed.
//!
//! The page and the tables have fixed names, and say in themselves who wrote them. Plots get copied
//! and edited, so `plots/` has a manifest with the name and the hash of each file as it was written.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use crate::base::error::{Context, Error, Result};
use crate::plot::canvas::SIGNATURE;
use crate::store::atomic;
use crate::store::layout::PAGE;
use crate::store::parquet::Reader;

pub const CELLS: &str = "cells.parquet";
pub const LAWS: &str = "laws.parquet";
pub const EFFECTS: &str = "effects.parquet";
pub const CHECKS: &str = "checks.parquet";
pub const CONSTANTS: &str = "constants.parquet";
pub const TABLES: [&str; 5] = [CELLS, LAWS, CHECKS, CONSTANTS, EFFECTS];

const PLOTS: &str = "plots";
const MANIFEST: &str = ".boardsweep.json";

/// Every page of ours ends with this footer.
const PAGE_SIGNATURE: &str = "<footer>Made by boardsweep ";

/// For each file's name, the hashes that it may have if it is ours.
type Manifest = BTreeMap<String, Vec<String>>;

fn hash(bytes: &[u8]) -> String {
    format!("{:016x}", xxh3_64(bytes))
}

/// Whether the page or a table is one that a report wrote.
fn is_ours(path: &Path) -> bool {
    if path.ends_with(PAGE) {
        return fs::read_to_string(path).is_ok_and(|page| page.contains(PAGE_SIGNATURE));
    }
    // A damaged table may not open, but its metadata is plain text.
    let names_us = |bytes: Vec<u8>| bytes.windows(17).any(|text| text == b"boardsweep.format");
    Reader::open(path).is_ok_and(|table| table.format().is_some())
        || fs::read(path).is_ok_and(names_us)
}

/// Refuses to go on if somebody else's file has one of these names.
pub fn check_are_free(folder: &Path, names: &[&str]) -> Result<()> {
    for path in names.iter().map(|name| folder.join(name)) {
        if path.symlink_metadata().is_ok() && !is_ours(&path) {
            let message = format!("{} is not from a report, and would be replaced", path.display());
            return Err(Error::input(message).hint("move it away, or write elsewhere with `--out`"));
        }
    }
    Ok(())
}

/// Removes those of the page and the tables that are ours, and tells whether there were any.
pub fn remove_own(folder: &Path, names: &[&str]) -> Result<bool> {
    let mut paths: Vec<PathBuf> = names.iter().map(|name| folder.join(name)).collect();
    paths.retain(|path| is_ours(path));
    for path in &paths {
        remove(path)?;
    }
    Ok(!paths.is_empty())
}

/// Removes an earlier report's own files, and tells whether there were any. A sweep calls this once
/// it has replaced the tables, so that no report stands beside tables that it does not describe.
pub fn remove_report(folder: &Path) -> Result<bool> {
    if folder.join(PLOTS).is_dir() {
        write_plots(folder, &[])?;
    }
    let had_tables = remove_own(folder, &TABLES)?;
    Ok(remove_own(folder, &[PAGE])? || had_tables)
}

/// Removes a page, whoever wrote it, for a user who has allowed that.
pub fn make_way(folder: &Path) -> Result<()> {
    remove(&folder.join(PAGE))
}

fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => Ok(()),
        result => result.cannot("remove", path),
    }
}

/// Makes these our files in `plots/`. Returns those that were not written, because a file that is
/// not ours has their name. Call it before the page is replaced.
pub fn write_plots(folder: &Path, files: &[(String, Vec<u8>)]) -> Result<Vec<PathBuf>> {
    let plots = folder.join(PLOTS);
    atomic::remove_abandoned(&plots);
    let mut earlier: Manifest = match fs::read(plots.join(MANIFEST)) {
        Ok(bytes) => serde_json::from_slice(&bytes).unwrap_or_default(),
        Err(_) => manifest_from_page(folder),
    };
    // The names come from a file that anybody may have written, and must not lead out of the folder.
    earlier.retain(|name, hashes| {
        Path::new(name).file_name().is_some_and(|own| own == name.as_str())
            && fs::read(plots.join(name)).is_ok_and(|bytes| hashes.contains(&hash(&bytes)))
    });
    let mut current = Manifest::new();
    let mut in_the_way: Vec<PathBuf> = Vec::new();
    for (name, bytes) in files {
        let path = plots.join(name);
        let is_free = earlier.contains_key(name) || path.symlink_metadata().is_err();
        if is_free || fs::read(&path).is_ok_and(|there| there == *bytes) {
            current.insert(name.clone(), vec![hash(bytes)]);
        } else {
            in_the_way.push(path);
        }
    }
    // Until the end the manifest has both sets, so that an interruption disowns no file.
    let mut both: Manifest = earlier.clone();
    for (name, hashes) in &current {
        both.entry(name.clone()).or_default().extend_from_slice(hashes);
    }
    if !current.is_empty() {
        save_manifest(&plots, &both)?;
    }
    for name in earlier.keys().filter(|name| !current.contains_key(*name)) {
        remove(&plots.join(name))?;
    }
    let allowed = files.par_iter().filter(|(name, _)| current.contains_key(name));
    allowed.try_for_each(|(name, bytes)| atomic::write(&plots.join(name), bytes))?;
    save_manifest(&plots, &current)?;
    Ok(in_the_way)
}

fn save_manifest(plots: &Path, manifest: &Manifest) -> Result<()> {
    let path = plots.join(MANIFEST);
    if !manifest.is_empty() {
        return atomic::write(&path, &serde_json::to_vec_pretty(manifest).cannot("write", &path)?);
    }
    remove(&path)?;
    // This fails, as it should, if the folder holds anything.
    let _ = fs::remove_dir(plots);
    Ok(())
}

/// The first release kept no manifest. Its plots are the numbered SVG files that its page repeats,
/// and their PNG files. Of a plot and its copies, the one with the shortest name is the original.
fn manifest_from_page(folder: &Path) -> Manifest {
    let page = fs::read_to_string(folder.join(PAGE)).unwrap_or_default();
    let entries = fs::read_dir(folder.join(PLOTS)).into_iter().flatten().flatten();
    let mut names: Vec<String> =
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort_by_key(String::len);
    let mut manifest = Manifest::new();
    let pictures = page.split(r#"<div class="wide">"#).skip(1);
    for (number, picture) in (1..).zip(pictures) {
        for stem in names.iter().filter_map(|name| name.strip_suffix(".svg")) {
            let read = |ending: &str| fs::read(folder.join(PLOTS).join(format!("{stem}.{ending}")));
            let is_repeated = |svg: Vec<u8>| {
                String::from_utf8(svg)
                    .is_ok_and(|svg| svg.contains(SIGNATURE) && picture.starts_with(&svg))
            };
            if stem.starts_with(&format!("{number:02}-")) && read("svg").is_ok_and(is_repeated) {
                for ending in ["svg", "png"] {
                    manifest.insert(
                        format!("{stem}.{ending}"),
                        read(ending).iter().map(|it| hash(it)).collect(),
                    );
                }
                break;
            }
        }
    }
    manifest
}
