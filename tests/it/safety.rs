//! No file is lost, stale or damaged without a word.

use std::process::Stdio;

use xxhash_rust::xxh3::xxh3_64;

use crate::support::Sandbox;

const SMALL: &str = "size = [5, 6]\ngames = 200\n";

#[test]
fn one_built_in_experiment_never_replaces_another() {
    let sandbox = Sandbox::new();
    sandbox.run("sweep king --name x --no-report --set size=3").ok();
    sandbox.run("sweep players --name x").says(2, &["another experiment, the built-in king"]);
    sandbox.run("sweep king --name x --no-report --set size=3,4").says(0, &["2 reused"]);
}

/// The hash is that of the text which the first release had for this experiment.
#[test]
fn a_built_in_experiment_keeps_its_folder_when_its_text_changes() {
    let sandbox = Sandbox::new();
    let owner = r#"{ "format": 1, "experiment": "", "text_hash": "83283deed7edba80" }"#;
    sandbox.write("results/x/boardsweep.json", owner);
    sandbox.run("sweep king --name x").says(2, &["the built-in board-size"]);
    sandbox.run("sweep board-size --name x --no-report --set size=3 --set seed=1").ok();
}

#[test]
fn a_narrower_grid_says_what_it_leaves_out() {
    let sandbox = Sandbox::with("size = '4..9'\ngames = 0");
    assert!(!sandbox.sweep("").stderr.contains("outside"));
    sandbox.sweep("--set size=4,10").says(0, &["5 stored jobs are outside this grid"]);
}

#[test]
fn any_flipped_bit_of_a_table_is_named_as_damage() {
    let sandbox = Sandbox::with(SMALL);
    sandbox.sweep("");
    for table in ["summary", "lengths", "jumps"] {
        let name = format!("results/test/{table}.parquet");
        let bytes = std::fs::read(sandbox.path(&name)).unwrap();
        let find =
            |key: &str| bytes.windows(key.len()).position(|it| it == key.as_bytes()).unwrap();
        let (format, checksum) = (find("boardsweep.format"), find("boardsweep.checksum"));
        let spread = (0..bytes.len()).step_by(bytes.len() / 25);
        let in_metadata = (format + 15..format + 20).chain(checksum + 15..checksum + 23);
        for at in spread.chain(in_metadata).chain([bytes.len() - 6, bytes.len() - 1]) {
            let mut flipped = bytes.clone();
            flipped[at] ^= 1 << (at % 8);
            sandbox.write(&name, flipped);
            sandbox.run("show test").says(1, &[&format!("{table}.parquet is damaged")]);
        }
        sandbox.write(&name, bytes);
    }
    sandbox.run("show test").ok();
}

#[test]
fn sweeps_of_different_grids_at_once_all_succeed() {
    let sandbox = Sandbox::with("games = 20\nseed = '1..3'");
    let start = |size: u32| {
        let mut command = sandbox.command(&format!("sweep test.toml --set size={size}"));
        (size, command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
    };
    for (size, child) in [4, 5, 6, 7].map(start) {
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{size}: {}", String::from_utf8_lossy(&output.stderr));
    }
    let page = sandbox.read("results/test/report.html");
    assert!(page.contains(&format!("size = {}", sandbox.column("size")[0])));
}

/// A limit on the size of files fails writes as a full disk does.
#[test]
#[cfg(unix)]
fn an_output_is_whole_or_left_as_it_was() {
    let sandbox = Sandbox::new();
    sandbox.write("out.csv", "earlier");
    for command in ["run --games 1e5 --each out.csv", "board --size 20 --matrix out.csv"] {
        let script = format!("trap '' XFSZ; ulimit -f 40; boardsweep {command}");
        sandbox.shell(&script).says(1, &["cannot write", "out.csv"]);
        assert_eq!((sandbox.read("out.csv"), sandbox.files(".").len()), ("earlier".into(), 1));
    }
    sandbox.run("run --lengths out.csv --each ./out.csv").says(2, &["cannot both write"]);
    sandbox
        .shell("ln -s out.csv link.csv && boardsweep run --lengths link.csv --each /dev/null")
        .ok();
    assert!(sandbox.read("out.csv").starts_with("rounds,count,p"));
}

#[test]
fn the_hidden_twins_that_macos_makes_are_ignored() {
    let sandbox = Sandbox::with(SMALL);
    sandbox.write("results/test/jobs/._a.jobs", "Mac OS X");
    assert!(!sandbox.sweep("").stderr.contains("damaged"));
    assert_eq!(sandbox.read("results/test/jobs/._a.jobs"), "Mac OS X");
}

/// Sets one half's version to 0 in the one stored record, as if its engine had been corrected since.
fn outdate(sandbox: &Sandbox, half: usize) {
    let path = sandbox.files("results/test/jobs").pop().unwrap();
    let mut bytes = std::fs::read(&path).unwrap();
    bytes.truncate(bytes.len() - 8);
    // After the header and the length come the hash, as two varints, and the number of sections.
    let mut last_bytes = (16..).filter(|at| bytes[*at] < 0x80);
    let section = last_bytes.nth(2).unwrap() + 1;
    assert_eq!(bytes[section..section + 2], [1, 2], "the tag and the length of the versions");
    bytes[section + 2 + half] = 0;
    bytes.extend(xxh3_64(&bytes).to_le_bytes());
    std::fs::write(path, bytes).unwrap();
}

#[test]
fn a_corrected_engine_redoes_only_its_own_half() {
    for (half, message) in [(0, "0 jobs computed, 1 reused (1 with new"), (1, "1 job computed")] {
        let sandbox = Sandbox::with("games = 200");
        sandbox.sweep("");
        let expected = sandbox.tables("results/test");
        outdate(&sandbox, half);
        sandbox.sweep("").says(0, &[message]);
        sandbox.sweep("").says(0, &["0 jobs computed, 1 reused, in"]);
        assert!(sandbox.tables("results/test") == expected);
    }
}
