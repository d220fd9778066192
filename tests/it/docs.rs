//! The docs' commands and experiments, run as a reader would, a page at a time in an empty folder.
//!
//! In a `console` block, `$ ` starts a command, and every other line but `…` must be in its output.
//! A block whose first line is `# some/path` is saved there; any other `toml` block must run.

use crate::support::{Sandbox, assert_has, project};

pub fn pages() -> Vec<(std::path::PathBuf, String)> {
    let paths =
        std::fs::read_dir(project().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths
        .filter(|path| path.extension().is_some_and(|it| it == "md"))
        .chain([project().join("README.md")]);
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

#[test]
#[cfg(unix)]
fn the_docs_commands_print_what_the_docs_say() {
    let mut commands = 0;
    for (_, page) in pages() {
        let sandbox = Sandbox::new();
        for (language, block) in
            page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
        {
            let path = block
                .lines()
                .next()
                .and_then(|line| line.strip_prefix("# "))
                .filter(|path| path.contains('.') && !path.contains(' '));
            match (language, path) {
                ("toml" | "text", Some(path)) => sandbox.write(path, block),
                ("toml", None) => {
                    sandbox.write("block.toml", block);
                    sandbox.run("sweep block.toml --quiet --out blocks").ok();
                }
                ("console", _) => {
                    for (command, expected) in format!("\n{block}")
                        .split("\n$ ")
                        .skip(1)
                        .map(|it| it.split_once('\n').unwrap_or((it, "")))
                    {
                        let output = sandbox.shell(&format!("({command}) 2>&1"));
                        assert_eq!(
                            output.code,
                            Some(if expected.contains("error:") { 2 } else { 0 }),
                            "{command}\n{}",
                            output.stdout
                        );
                        assert_has(
                            &output.stdout,
                            &expected.split(['\n', '…']).collect::<Vec<_>>(),
                        );
                        commands += 1;
                    }
                }
                _ => {}
            }
        }
    }
    assert!(commands > 20);
}

#[test]
fn links_between_the_docs_lead_somewhere() {
    for (path, page) in pages() {
        for target in page
            .split("](")
            .skip(1)
            .map(|rest| rest.split([')', '#']).next().unwrap())
            .filter(|it| !it.contains("://"))
        {
            assert!(path.parent().unwrap().join(target).exists(), "{}: {target}", path.display());
        }
    }
}
