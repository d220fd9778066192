//! A rerun skips what is up to date, and notices everything that is not.

use std::fs;
use std::time::SystemTime;

use serde_json::json;

use crate::support::{Sandbox, assert_close, assert_has, number};

const GRID: &str = "size = '4..6'\nseed = '1..3'\ngames = 20\n";
const TABLES: [&str; 4] = ["summary", "lengths", "jumps", "squares"];

fn bytes(sandbox: &Sandbox, path: &str) -> Vec<u8> {
    fs::read(sandbox.path(path)).unwrap()
}

/// Sweeps, and returns which of the summary and the page were written again.
fn rewritten(sandbox: &Sandbox, arguments: &str) -> [bool; 2] {
    let paths = ["summary.parquet", "report.html"].map(|it| sandbox.path("results/test").join(it));
    for path in paths.iter().filter(|path| path.exists()) {
        let file = fs::File::options().write(true).open(path).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }
    sandbox.run(&format!("sweep test.toml {arguments}")).ok();
    paths.map(|path| path.metadata().unwrap().modified().unwrap() != SystemTime::UNIX_EPOCH)
}

#[test]
fn an_unchanged_sweep_writes_nothing_and_says_the_same() {
    let sandbox = Sandbox::with("size = '2..6'\nsnakes = 3\nseed = '1..3'\ngames = 20");
    let first = sandbox.run("sweep test.toml").says(0, &["3 of 15 rows are infeasible"]);
    let again = sandbox.run("sweep test.toml");
    assert_eq!(again.stdout, first.stdout);
    again.says(0, &["0 jobs computed, 12 reused", "3 of 15 rows are infeasible"]);
    assert_eq!(rewritten(&sandbox, ""), [false, false]);
    assert_eq!(rewritten(&sandbox, "--no-report"), [false, false]);
    assert_eq!(rewritten(&sandbox, "--fresh"), [true, true]);
}

#[test]
fn another_title_or_plot_gives_the_files_of_a_first_run() {
    let sandbox = Sandbox::with(GRID);
    sandbox.run("sweep test.toml").ok();
    // The lengths of these texts take one, two and three bytes in the tables' metadata.
    let edits = [
        format!("title = 'Another'\n{GRID}[[plot]]\nx = 'size'\ny = 'sd'\n"),
        format!("title = 'Größer'\n# {}\n{GRID}", "long ".repeat(4000)),
        GRID.to_owned(),
    ];
    for (index, experiment) in edits.iter().enumerate() {
        sandbox.write("test.toml", experiment);
        let edited = sandbox.run("sweep test.toml").says(0, &["0 jobs computed, 9 reused"]);
        let first = sandbox.run(&format!("sweep test.toml --out first{index}")).ok();
        let answers = [&edited, &first].map(|it| it.stdout.split("Report:").next());
        assert_eq!(answers[0], answers[1]);
        let names = TABLES.map(|table| format!("{table}.parquet"));
        for name in names.iter().map(String::as_str).chain(["experiment.toml"]) {
            let folders = ["results".to_owned(), format!("first{index}")];
            let [ours, theirs] = folders.map(|it| bytes(&sandbox, &format!("{it}/test/{name}")));
            assert!(ours == theirs, "{name}");
        }
        let plots = |folder: &str| sandbox.files(&format!("{folder}/test/plots")).len();
        assert_eq!(plots("results"), plots(&format!("first{index}")));
    }
}

#[test]
fn a_damaged_or_missing_file_is_written_again() {
    let sandbox = Sandbox::with(GRID);
    sandbox.run("sweep test.toml").ok();
    for table in TABLES.iter().chain(&["cells"]) {
        let path = format!("results/test/{table}.parquet");
        let intact = bytes(&sandbox, &path);
        let mut damaged = intact.clone();
        damaged[intact.len() / 3] ^= 1;
        sandbox.write(&path, damaged);
        sandbox.run("sweep test.toml").says(0, &["is damaged"]);
        assert!(bytes(&sandbox, &path) == intact, "{table}");
    }
    let plot = sandbox.files("results/test/plots").remove(0);
    for path in [plot, sandbox.path("results/test/experiment.toml")] {
        fs::remove_file(&path).unwrap();
        sandbox.run("sweep test.toml").ok();
        assert!(path.exists());
    }
    for stamp in [".tables.stamp", ".report.stamp"] {
        sandbox.write(&format!("results/test/jobs/{stamp}"), "rubbish");
    }
    assert_eq!(rewritten(&sandbox, ""), [true, true]);
}

#[test]
fn an_edited_game_is_noticed_even_if_its_jobs_stay_the_same() {
    let sandbox = Sandbox::with_game("", "if chance(1 / 2): win", "games = 0");
    sandbox.run("sweep test.toml").ok();
    sandbox.write("game.toml", format!("title = 'Heads'\n{}", sandbox.read("game.toml")));
    assert_has(&sandbox.run("sweep test.toml").says(0, &["0 jobs computed"]).stdout, &["Heads"]);
    sandbox.write("game.toml", sandbox.read("game.toml").replace("1 / 2", "1 / 4"));
    sandbox.run("sweep test.toml").says(0, &["1 job computed"]);
    assert_close(number(&sandbox.column("mean")[0]), 4.0, 1e-9);
}

#[test]
fn json_has_the_folder_the_counts_and_the_findings() {
    let sandbox = Sandbox::with(
        "size = { from = 6, to = 13, check = [40, 80] }\nsnakes = 0\nladders = 0\ngames = 0",
    );
    let (first, again) = (sandbox.json("sweep test.toml"), sandbox.json("sweep test.toml"));
    let counts = |it: &serde_json::Value| json!([it["computed"], it["reused"], it["rows"]]);
    assert_eq!([counts(&first), counts(&again)], [json!([10, 0, 8]), json!([0, 10, 8])]);
    assert_has(first["findings"][0].as_str().unwrap(), &["in proportion to the number of squares"]);
    assert_eq!(first["findings"], again["findings"]);
    assert!(sandbox.path(first["folder"].as_str().unwrap()).join("summary.parquet").is_file());
    assert!(sandbox.path(first["report"].as_str().unwrap()).is_file());
    let shard = sandbox.json("sweep test.toml --shard 1/1 --out other");
    assert_eq!(counts(&shard), json!([10, 0, null]));
}
