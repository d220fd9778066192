//! The folders depend on each other one way only.

use std::path::{Path, PathBuf};

use crate::support::project;

const ORDER: [&str; 14] = [
    "base",
    "formula",
    "param",
    "model",
    "plot",
    "engine",
    "games",
    "job",
    "experiment",
    "store",
    "sweep",
    "analysis",
    "report",
    "cli",
];

fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

#[test]
fn no_folder_uses_a_later_one_and_only_one_file_knows_polars() {
    for (index, folder) in ORDER.iter().enumerate() {
        for path in sources(&project().join("src").join(folder)) {
            if path.ends_with("tests.rs") {
                continue;
            }
            let text = std::fs::read_to_string(&path).unwrap();
            for later in &ORDER[index + 1..] {
                assert!(
                    !text.contains(&format!("crate::{later}")),
                    "{} uses {later}",
                    path.display()
                );
            }
            assert!(
                !text.contains("polars::") || path.ends_with("store/parquet.rs"),
                "{}",
                path.display()
            );
        }
    }
}
