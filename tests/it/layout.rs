//! The shape of the source, as docs/architecture.md describes it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::support::project;

/// Each module's path, such as `engine::exact::hubs`, and its code without its tests.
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

/// `a::{b, c::{d, e}}` as `a::b`, `a::c::d` and `a::c::e`.
fn paths_in(code: &str) -> Vec<String> {
    let (mut paths, mut open, mut path) = (Vec::new(), Vec::<String>::new(), String::new());
    for c in code.chars() {
        if c.is_alphanumeric() || c == '_' || c == ':' {
            path.push(c);
            continue;
        }
        let whole = open.last().cloned().unwrap_or_default() + &std::mem::take(&mut path);
        if c == '{' && whole.ends_with("::") {
            open.push(whole);
            continue;
        }
        if whole.contains("::") && !whole.ends_with("::") {
            paths.push(whole);
        }
        if c == '}' {
            open.pop();
        }
    }
    paths
}

/// The files that each file names.
fn imports() -> BTreeMap<String, BTreeSet<String>> {
    let modules = modules();
    let mut imports = BTreeMap::new();
    for (name, code) in &modules {
        let mut used = BTreeSet::new();
        for path in paths_in(&without_comments(code)) {
            let mut parts: Vec<&str> = name.split("::").collect();
            for part in path.split("::") {
                match part {
                    "crate" => parts.clear(),
                    "super" => drop(parts.pop()),
                    "self" => {}
                    _ => parts.push(part),
                }
            }
            while !parts.is_empty() && !modules.contains_key(&parts.join("::")) {
                parts.pop();
            }
            used.insert(parts.join("::"));
        }
        used.retain(|other| !other.is_empty() && other != name);
        imports.insert(name.clone(), used);
    }
    imports
}

fn folder(module: &str) -> &str {
    module.split("::").next().unwrap()
}

#[test]
fn no_folder_uses_one_that_is_listed_below_it() {
    let lib = std::fs::read_to_string(project().join("src/lib.rs")).unwrap();
    let order: Vec<&str> =
        lib.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect();
    let rank = |module: &str| order.iter().position(|it| *it == folder(module)).unwrap();
    for (module, used) in imports() {
        for other in used {
            assert!(rank(&other) <= rank(&module), "{module} uses {other}");
        }
    }
    let page = std::fs::read_to_string(project().join("docs/architecture.md")).unwrap();
    let rows = page.lines().filter_map(|line| line.strip_prefix("| `")?.split_once("/` |"));
    let listed: Vec<&str> = rows.map(|(folder, _)| folder).collect();
    assert_eq!(listed, order.into_iter().filter(|it| *it != "api").collect::<Vec<_>>());
}

#[test]
fn no_circle_of_imports_has_more_than_two_files() {
    let imports = imports();
    let reached_from = |start: &String| {
        let mut reached: BTreeSet<&String> = imports[start].iter().collect();
        let mut pending: Vec<&String> = reached.iter().copied().collect();
        while let Some(module) = pending.pop() {
            pending.extend(imports[module].iter().filter(|other| reached.insert(*other)));
        }
        reached
    };
    let reached: BTreeMap<_, _> = imports.keys().map(|it| (it, reached_from(it))).collect();
    assert!(reached[&"cli".to_owned()].contains(&"base::error".to_owned()));
    let mut circles = BTreeSet::new();
    for (module, others) in &reached {
        circles
            .insert(others.iter().filter(|it| reached[*it].contains(module)).collect::<Vec<_>>());
    }
    circles.retain(|circle| circle.len() > 2);
    assert!(circles.is_empty(), "{circles:#?}");
}

/// Help texts and hints may give snakes as an example, but no code may depend on them.
#[test]
fn only_the_game_and_its_own_commands_name_snakes() {
    let is_its_own = |module: &str| {
        module == "games"
            || ["games::snakes", "cli::board", "cli::design"]
                .iter()
                .any(|it| module.starts_with(it))
    };
    let mut strangers = Vec::new();
    for (module, code) in modules().into_iter().filter(|(module, _)| !is_its_own(module)) {
        let code = without_comments(&code).replace("'\"'", "").replace("\\\"", "");
        for (index, part) in code.split('"').enumerate() {
            let is_prose = index % 2 == 1 && part.contains(' ');
            let part = part.to_lowercase();
            if !is_prose && (part.contains("snake") || part.contains("ladder")) {
                strangers.push(format!("{module}: {}", part.trim()));
            }
        }
    }
    // These are serde's name for a letter case, and the names of files that are built in.
    strangers.retain(|it| {
        !it.ends_with(": snake_case")
            && !it.ends_with(": snake-density")
            && !it.contains("::shipped: ")
    });
    assert!(strangers.is_empty(), "{strangers:#?}");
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

/// The stored formats are frozen copies, which differ only in their file.
#[test]
fn no_two_public_types_share_a_name() {
    let mut homes: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (module, code) in modules().iter().filter(|it| !it.0.starts_with("store::format::")) {
        for line in code.lines() {
            let words: Vec<&str> = line.split([' ', '<', '(', ':', ';']).collect();
            if let ["pub", "struct" | "enum" | "trait", name, ..] = words[..] {
                homes.entry(name.to_owned()).or_default().push(module.clone());
            }
        }
    }
    homes.retain(|_, modules| modules.len() > 1);
    assert!(homes.is_empty(), "{homes:#?}");
}

/// The last bits of these vary by platform.
#[test]
fn the_exact_engines_call_none_of_the_platforms_powers() {
    let is_exact =
        |module: &str| ["engine::exact", "engine::chain"].iter().any(|it| module.starts_with(it));
    for (module, code) in modules().iter().filter(|it| is_exact(it.0)) {
        for call in [".powi(", ".powf(", ".exp()"] {
            assert!(!code.contains(call), "{module} has {call}");
        }
    }
}
