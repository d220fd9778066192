//! The shape of the source, as docs/architecture.md describes it.

use std::collections::BTreeMap;
use std::path::Path;

use crate::support::project;

/// Each module's path, such as `engine::table::hub_lu`, and its code without its tests.
fn modules() -> BTreeMap<String, String> {
    let mut found = BTreeMap::new();
    collect(&project().join("src"), "", &mut found);
    found.remove("lib");
    found.remove("main");
    assert!(found.len() > 100);
    found
}

fn collect(folder: &Path, prefix: &str, found: &mut BTreeMap<String, String>) {
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let stem = path.file_stem().unwrap().to_str().unwrap();
        if stem == "tests" {
            continue;
        }
        if path.is_dir() {
            collect(&path, &format!("{prefix}{stem}::"), found);
        } else if path.extension().is_some_and(|it| it == "rs") {
            let text = std::fs::read_to_string(&path).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            let name = format!("{prefix}{stem}");
            found.insert(name.trim_end_matches("::mod").to_owned(), code.to_owned());
        }
    }
}

fn without_comments(code: &str) -> String {
    code.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

fn folder(module: &str) -> &str {
    module.split("::").next().unwrap()
}

#[test]
fn no_folder_uses_one_that_is_listed_below_it() {
    let lib = std::fs::read_to_string(project().join("src/lib.rs")).unwrap();
    let order: Vec<&str> =
        lib.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect();
    let rank = |folder: &str| order.iter().position(|it| *it == folder).unwrap();
    for (module, code) in modules() {
        for path in without_comments(&code).split("crate::").skip(1) {
            let used = path.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
            assert!(rank(used) <= rank(folder(&module)), "{module} uses {used}");
        }
    }
    let page = std::fs::read_to_string(project().join("docs/architecture.md")).unwrap();
    let rows = page.lines().filter_map(|line| line.strip_prefix("| `")?.split_once("/` |"));
    let listed: Vec<&str> = rows.map(|(folder, _)| folder).collect();
    assert_eq!(listed, order);
}

#[test]
fn only_the_command_line_prints_and_only_one_file_knows_polars() {
    for (module, code) in modules() {
        let code = without_comments(&code);
        for word in ["println!", "print!", "stdout()", "stderr()", "indicatif::", "console::style"]
        {
            assert!(folder(&module) == "cli" || !code.contains(word), "{module} has {word}");
        }
        assert!(module == "store::parquet" || !code.contains("polars::"), "{module}");
    }
}

/// The last bits of these vary by platform.
#[test]
fn the_exact_engines_call_none_of_the_platforms_powers() {
    let is_exact = |module: &str| {
        ["engine::table", "engine::chain", "engine::distribution"]
            .iter()
            .any(|it| module.starts_with(it))
    };
    for (module, code) in modules().iter().filter(|it| is_exact(it.0)) {
        for call in [".powi(", ".powf(", ".exp()"] {
            assert!(!code.contains(call), "{module} has {call}");
        }
    }
}
