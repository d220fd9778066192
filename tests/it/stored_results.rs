//! Results from every released format open, whole. Never regenerate the folders in `tests/stored`.

use std::path::Path;

use xxhash_rust::xxh3::xxh3_64;

use crate::support::{Sandbox, assert_has, project, table};

fn copy(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy(&entry.path(), &to.join(entry.file_name()));
        } else {
            std::fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}

fn format_1() -> Sandbox {
    let sandbox = Sandbox::new();
    copy(&project().join("tests/stored/format-1"), &sandbox.path("results/format-1"));
    sandbox
}

#[test]
fn format_1_is_shown_and_reported() {
    let sandbox = format_1();
    assert_has(
        &sandbox.run("show format-1").ok().stdout,
        &["classic false 0 39.225", "endless", "infeasible"],
    );
    assert_has(
        &sandbox.run("show format-1 --by case_name --csv").ok().stdout,
        &["classic,1,200,39.2251223"],
    );
    sandbox.run("report format-1").ok();
    assert_has(&sandbox.read("results/format-1/report.html"), &["A sample of format 1"]);
}

/// The column `chain` gets another name, as if the parameter were newer than these results.
#[test]
fn a_parameter_that_older_results_lack_had_its_default() {
    let sandbox = format_1();
    sandbox.run("sweep results/format-1/experiment.toml --name new --no-report").ok();
    let mut bytes = std::fs::read(sandbox.path("results/format-1/summary.parquet")).unwrap();
    while let Some(at) = bytes.windows(6).position(|it| it == b"\x05chain") {
        bytes[at + 5] = b'_';
    }
    sandbox.write("results/format-1/summary.parquet", bytes);
    sandbox.run("show format-1 --columns chain").says(2, &["no column `chain`"]);
    assert_has(&sandbox.run("report format-1 new").ok().stdout, &["take the same values"]);
}

/// A later release may add columns, but keeps every stored value.
#[test]
fn format_1_jobs_are_reused_and_give_the_same_tables() {
    let sandbox = format_1();
    let stored = sandbox.tables("results/format-1");
    let bumping = stored[0].iter().find(|row| row["bump"] == true).unwrap();
    sandbox
        .run("sweep results/format-1/experiment.toml --no-report")
        .says(0, &["0 jobs computed, 6 reused (1 with new exact statistics)"]);
    for (stored, written) in stored.iter().zip(sandbox.tables("results/format-1")) {
        assert_eq!(stored.len(), written.len());
        for (stored, written) in stored.iter().zip(written) {
            // Format 1 had no exact answer for players who bump each other.
            let was_unsolved = stored["job"] == bumping["job"];
            for (column, value) in stored.as_object().unwrap() {
                let is_filled = was_unsolved && (value.is_null() || column == "note");
                assert!(is_filled || written[column] == *value, "{column}");
            }
        }
    }
}

#[test]
fn format_2_opens_whole_and_its_jobs_are_reused() {
    let sandbox = Sandbox::new();
    copy(&project().join("tests/stored/format-2"), &sandbox.path("results/format-2"));
    sandbox.run("report format-2").ok();
    let page = sandbox.read("results/format-2/report.html");
    assert_has(&page, &["A sample of format 2", "Three heads"]);
    let tables = || {
        ["summary", "lengths", "jumps", "squares"]
            .map(|name| table::read(&sandbox.path(&format!("results/format-2/{name}.parquet"))))
    };
    let stored = tables();
    sandbox
        .run("sweep results/format-2/experiment.toml --no-report")
        .says(0, &["0 jobs computed, 35 reused"]);
    for (stored, written) in stored.iter().zip(tables()) {
        assert!(!stored.is_empty() && stored.len() == written.len());
        for (stored, written) in stored.iter().zip(written) {
            for (column, value) in stored.as_object().unwrap() {
                assert_eq!(written[column], *value, "{column}");
            }
        }
    }
}

#[test]
fn a_newer_format_is_refused_and_left_alone() {
    let in_owner =
        |sandbox: &Sandbox| sandbox.write("results/format-1/boardsweep.json", r#"{ "format": 7 }"#);
    let in_jobs = |sandbox: &Sandbox| {
        let body = [&b"BSWPJOBS"[..], &7u32.to_le_bytes(), b"anything"].concat();
        sandbox.write(
            "results/format-1/jobs/new.jobs",
            [&body[..], &xxh3_64(&body).to_le_bytes()].concat(),
        );
    };
    let in_table = |sandbox: &Sandbox| {
        let mut bytes = std::fs::read(sandbox.path("results/format-1/summary.parquet")).unwrap();
        let key = bytes.windows(17).position(|it| it == b"boardsweep.format").unwrap();
        bytes[key + 19] = b'7';
        sandbox.write("results/format-1/summary.parquet", bytes);
        sandbox.run("show format-1").says(2, &["format 7", "newer boardsweep"]);
    };
    for make_newer in [&in_owner as &dyn Fn(&Sandbox), &in_jobs, &in_table] {
        let sandbox = format_1();
        make_newer(&sandbox);
        let files = || {
            [sandbox.files("results/format-1"), sandbox.files("results/format-1/jobs")]
                .concat()
                .into_iter()
                .map(|path| (std::fs::read(&path).ok(), path))
                .collect::<Vec<_>>()
        };
        let before = files();
        sandbox
            .run("sweep results/format-1/experiment.toml --fresh --replace --set games=5")
            .says(2, &["format 7", "newer boardsweep"]);
        assert!(files() == before);
    }
}
