//! A file is replaced or removed only if boardsweep wrote it and it is unchanged.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::support::{Sandbox, project};

const EXPERIMENT: &str = "games = 20
[[case]]\nname = 'a'\nboard = 'mine.csv'\nplayers = [1, 2]
[[case]]\nname = 'b'\ngame = 'game.toml'
[[plot]]\nkind = 'line'\nx = 'players'\nformat = 'svg'";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::with_game("", "if chance(1/3): win", "");
    sandbox.write("test.toml", EXPERIMENT);
    sandbox.write("mine.csv", "3,30\n50,5\n");
    sandbox
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() { files.extend(files_in(&path)) } else { files.push(path) }
    }
    files.sort();
    files
}

fn append(path: &Path, text: &str) -> Vec<u8> {
    let bytes = [&fs::read(path).unwrap_or_default(), text.as_bytes()].concat();
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, &bytes).unwrap();
    bytes
}

/// Names that a command may want, and names that only look like them.
const NAMES: &str = "experiment.toml boardsweep.json summary.parquet summary.parquet.damaged \
    check_summary.parquet lengths.parquet jumps.parquet cells.parquet laws.parquet checks.parquet \
    effects.parquet constants.parquet fits.parquet report.html notes.txt .unfinished-notes \
    boards/mine.csv boards/other.csv games/game.toml jobs/mine.jobs jobs/mine.blocks jobs/a/b.jobs \
    plots/01-mean-by-players.svg plots/01-mean-by-players.csv plots/mine.svg plots/.boardsweep.json \
    slurm/job.sh";

const COMMANDS: [&str; 7] = [
    "sweep test.toml",
    "sweep test.toml --set seed=1,2",
    "sweep test.toml --no-report --set seed=3",
    "sweep test.toml --fresh",
    "sweep test.toml --shard 1/1",
    "sweep results/test/experiment.toml --set games=30",
    "report results/test",
];

/// A damaged file of boardsweep's own may be renamed. Any other stays where it is.
#[test]
fn planted_and_edited_files_survive_every_command() {
    let (mut refusals, mut successes) = (0, 0);
    for seed in 0..40 {
        let (mut random, sandbox) = (Xoshiro256PlusPlus::seed_from_u64(seed), sandbox());
        let folder = sandbox.path("results/test");
        let names: Vec<&str> = NAMES.split(' ').collect();
        fs::create_dir_all(&folder).unwrap();
        if random.random_bool(0.8) {
            sandbox.run(COMMANDS[random.random_range(0..3)]).ok();
        }
        let mut foreign: BTreeMap<PathBuf, Vec<u8>> = BTreeMap::new();
        for step in 0..4 {
            let mut path = folder.join(names.choose(&mut random).unwrap());
            if random.random_bool(0.4) {
                path = files_in(&folder).choose(&mut random).cloned().unwrap_or(path);
            }
            let bytes = append(&path, &format!("\n# mine {seed} {step}\n"));
            foreign.insert(path, bytes);
            if random.random_bool(0.2)
                && !foreign.contains_key(&folder.join("boardsweep-files.json"))
            {
                let _ = fs::remove_file(folder.join("boardsweep-files.json"));
            }
            let before = files_in(&folder);
            let command = COMMANDS.choose(&mut random).unwrap();
            let output = sandbox.run(command);
            if output.code == Some(2) {
                assert_eq!(files_in(&folder), before, "seed {seed}: {command}: {}", output.stderr);
                refusals += 1;
            }
            successes += usize::from(output.code == Some(0));
            let all = files_in(&folder);
            foreign.retain(|path, bytes| {
                let holds = |path: &Path| fs::read(path).is_ok_and(|found| found == *bytes);
                let is_aside = |it: &PathBuf| {
                    it.extension().is_some_and(|it| it == "damaged" || it == "old") && holds(it)
                };
                let was_ours = !bytes.starts_with(b"\n# mine");
                let is_safe = holds(path) || (was_ours && all.iter().any(is_aside));
                assert!(is_safe, "seed {seed}: {command} lost {}", path.display());
                holds(path)
            });
        }
    }
    assert!(refusals > 20 && successes > 40, "{refusals} refusals, {successes} successes");
}

#[test]
fn an_edited_file_is_refused_until_the_user_allows_it() {
    for name in
        ["experiment.toml", "games/game.toml", "boards/mine.csv", "report.html", "summary.parquet"]
    {
        let sandbox = sandbox();
        sandbox.run("sweep test.toml").ok();
        let path = sandbox.path(&format!("results/test/{name}"));
        let edited = append(&path, "\n# mine\n");
        sandbox.run("sweep test.toml").says(2, &[name, "has been changed", "--replace"]);
        assert_eq!(fs::read(&path).unwrap(), edited);
        sandbox.run("sweep test.toml --replace").ok();
        sandbox.run("sweep test.toml").says(0, &["0 jobs computed"]);
        assert_ne!(fs::read(&path).unwrap(), edited);
    }
}

#[test]
fn links_and_folders_in_the_way_are_refused_before_any_job() {
    for (script, cause) in [
        ("ln -s ../../mine.csv lengths.parquet", "is not from a sweep"),
        ("mkdir report.html", "is a folder"),
        ("touch plots", "is not a folder"),
        ("touch jobs", "is not a folder"),
    ] {
        let sandbox = sandbox();
        sandbox.shell(&format!("mkdir -p results/test && cd results/test && {script}")).ok();
        sandbox.run("sweep test.toml").says(2, &[cause]);
        assert_eq!(sandbox.files("results/test").len(), 1);
    }
}

#[test]
fn the_unedited_files_of_earlier_formats_are_ours_and_the_edited_are_not() {
    for (format, board, edit) in
        [("format-1", "boards/mine.csv", "2,9\n"), ("format-2", "games/coin.toml", "# mine\n")]
    {
        let sandbox = Sandbox::new();
        let stored = project().join("tests/stored").join(format);
        let copy = format!(
            "rm -rf results source; mkdir results; cp -r '{0}' results; cp -r '{0}' source",
            stored.display()
        );
        let sweep = format!("sweep results/{format}/experiment.toml --no-report --set games=7");
        sandbox.shell(&copy).ok();
        sandbox.run(&sweep).ok();

        // The copy is ours, so it follows its source. Without their owner, any experiment may
        // have the results.
        let unowned = format!("{copy}; rm source/boardsweep.json results/*/boardsweep.json");
        sandbox.shell(&unowned).ok();
        let edited = append(&sandbox.path(&format!("source/{board}")), edit);
        let from_source = "sweep source/experiment.toml --no-report";
        sandbox.run(from_source).ok();
        assert_eq!(fs::read(sandbox.path(&format!("results/{format}/{board}"))).unwrap(), edited);

        for (name, edit) in [(board, edit), ("experiment.toml", "# mine\n")] {
            sandbox.shell(&unowned).ok();
            append(&sandbox.path(&format!("results/{format}/{name}")), edit);
            sandbox.run(from_source).says(2, &[name, "is not from a sweep"]);
        }
    }
}

#[test]
fn no_output_takes_the_place_of_an_input() {
    let sandbox = sandbox();
    sandbox.shell("ln -s mine.csv link.csv").ok();
    for command in [
        "run --board mine.csv --each mine.csv",
        "run --board mine.csv --lengths ./link.csv",
        "board --board link.csv --matrix mine.csv",
        "board --board mine.csv --save mine.csv",
        "design --board mine.csv --change 1 --target mean=30 --save mine.csv",
    ] {
        sandbox.run(command).says(2, &["is an input"]);
    }
    assert_eq!(sandbox.read("mine.csv"), "3,30\n50,5\n");
}

#[test]
fn a_sweep_waits_for_the_lock_on_a_regular_file() {
    let sandbox = sandbox();
    sandbox.sweep("");
    let lock = fs::File::open(sandbox.path("results/test/jobs/.report.lock")).unwrap();
    lock.lock().unwrap();
    let before = sandbox.files("results/test/jobs").len();
    let mut child =
        sandbox.command("sweep test.toml -q --no-report --set seed=1,2").spawn().unwrap();
    while sandbox.files("results/test/jobs").len() == before {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    std::thread::sleep(std::time::Duration::from_millis(500));
    assert_eq!(sandbox.table("summary").len(), 3);
    drop(lock);
    assert!(child.wait().unwrap().success());
    assert_eq!(sandbox.table("summary").len(), 6);
}

#[test]
fn a_copy_without_hidden_files_is_still_ours() {
    let sandbox = sandbox();
    sandbox.run("sweep test.toml").ok();
    sandbox.shell("mkdir -p copy/test && cp -r results/test/* copy/test").ok();
    let output = sandbox.run("sweep test.toml --out copy --set seed=1,2").ok();
    assert!(!output.stderr.contains("warning"), "{}", output.stderr);
}

/// Copying gives every file a new time, so nothing shows that the comment came after the sweep.
#[test]
fn a_file_that_may_have_been_edited_before_a_copy_is_kept() {
    let sandbox = Sandbox::new();
    let stored = project().join("tests/stored/format-1");
    let script = format!(
        "cp -r '{}' source; rm source/boardsweep.json; mkdir results; cp -r source results/format-1",
        stored.display()
    );
    sandbox.shell(&script).ok();
    let edited = append(&sandbox.path("results/format-1/boards/mine.csv"), "# mine\n");
    sandbox.shell("touch results/format-1/*.parquet").ok();
    sandbox.run("sweep source/experiment.toml --no-report").says(0, &["may have been edited"]);
    assert_eq!(fs::read(sandbox.path("results/format-1/boards/mine.csv.old")).unwrap(), edited);
}

#[test]
fn without_a_manifest_the_times_of_files_prove_no_page_unedited() {
    let sandbox = sandbox();
    sandbox.run("sweep test.toml").ok();
    let edited = sandbox.read("results/test/report.html").replace("<main>", "<main>Mine");
    sandbox.write("results/test/report.html", &edited);
    sandbox.shell("cd results/test && rm boardsweep-files.json && touch experiment.toml").ok();
    sandbox.run("sweep test.toml --set seed=1,2").says(0, &["may have been edited"]);
    assert_eq!(sandbox.read("results/test/report.html.old"), edited);
}
