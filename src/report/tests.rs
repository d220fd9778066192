//! Calibration tests of the false-positive rate and the power of every kind of finding.
//! One large sweep with fixed seeds is split into blocks of seeds, each reported as its own sweep.
//! With no true effect, a claim may appear in at most 5% of 200 blocks: a test at the 1% level
//! exceeds that with probability 7 × 10⁻⁶. A clear effect must appear in at least 90% of 40 blocks.

use std::sync::Arc;

use rayon::prelude::*;
use tempfile::TempDir;

use super::summary::Summary;
use crate::analysis::column::Row;
use crate::analysis::overview::Analysis;
use crate::analysis::study::Study;
use crate::base::cancel::CancelToken;
use crate::base::progress::Silent;
use crate::engine::roll::Kernel;
use crate::experiment::Experiment;
use crate::sweep::prepared::{Options, PreparedSweep};

const SEEDS: [usize; 4] = [1, 2, 5, 30];

/// Phrases that claim that a variable has an effect.
const EFFECT: &[&str] = &[
    " grows ",
    " falls ",
    "is least",
    " longer with",
    "as long with",
    ", against ",
    "multiplied by",
];

/// Phrases that claim that a variable has no effect.
const NO_EFFECT: &[&str] = &["no clear effect", "does not depend", "does not change"];

const SMALL_BOARDS: &str = "size = 4\nsnakes = 2\nladders = 2\n";
const EXACT: &str = "games = 0\n";

/// Bumping needs state-space exploration, so `max_states = 1` leaves only simulated results.
const SIMULATED: &str = "players = 2\nbump = true\nmax_states = 1\ngames = 30\n";
const SIMULATED_FILE: &str = "max_states = 1\ngames = 100\n";

/// The length is 1 plus a geometric variable with mean `wait`. `idle` changes only the random
/// stream. With `has_winner`, the first seat wins with probability `edge`, and otherwise a random
/// seat does. Without it, the game ends as `heads` or `tails`.
const GAME: &str = r#"
[parameters]
wait = 3.0
size = 5
idle = 0
heads = 0.5
edge = 0.0
has_winner = false
[shared]
turns = 0
[rules]
turn = """
if idle + size < 0: stop
if turns == 0: turns = 1; stop
if not chance(1 / wait): stop
if has_winner and chance(edge): win 1
if has_winner: win roll(players)
if chance(heads): end 'heads'
end 'tails'
"""
"#;

struct Trials {
    study: Study,
    count: usize,
    experiment: String,
    _folder: TempDir,
}

impl Trials {
    fn new(experiment: &str, count: usize) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("test.toml");
        std::fs::write(folder.path().join("game.toml"), GAME).unwrap();
        std::fs::write(&path, format!("seed = '1..{}'\n{experiment}", count * 30)).unwrap();
        let observer = Arc::new(Silent);
        let (kernel, cancel) = (Kernel::from_env().unwrap(), CancelToken::default());
        let options =
            Options { fresh: false, replace: false, has_report: false, kernel, cancel, observer };
        let loaded = Experiment::load(&path, None, Vec::new(), &[]).unwrap();
        PreparedSweep::new(loaded, folder.path(), options).unwrap().run().unwrap();
        let study = Study::open(&folder.path().join("test")).unwrap();
        Self { study, count, experiment: experiment.to_owned(), _folder: folder }
    }

    /// Returns the report's text for each block of `seeds` seeds.
    fn texts(&self, seeds: usize) -> Vec<String> {
        let mut blocks: Vec<Vec<Row>> = vec![Vec::new(); self.count];
        for &row in &self.study.rows {
            if let Some(block) = blocks.get_mut((self.study.seed.number(row) as usize - 1) / seeds)
            {
                block.push(row);
            }
        }
        let text = |rows: &Vec<Row>| {
            let summary = Summary::new(&Analysis::of_rows(&self.study, rows).unwrap()).unwrap();
            [summary.answer, summary.details, summary.caveats, Vec::from_iter(summary.agreement)]
                .concat()
                .join(" ")
        };
        blocks.par_iter().map(text).collect()
    }

    #[track_caller]
    fn assert_rates(&self, seeds: &[usize], claims: &[(&[&str], std::ops::RangeInclusive<f64>)]) {
        for &seeds in seeds {
            let texts = self.texts(seeds);
            for (phrases, allowed) in claims {
                let (with, without): (Vec<_>, Vec<_>) =
                    texts.iter().partition(|text| phrases.iter().any(|it| text.contains(it)));
                let rate = with.len() as f64 / texts.len() as f64;
                println!("{rate:.3} for {:?} with {seeds} seeds", phrases.first());
                let example = if rate > *allowed.end() { with.first() } else { without.first() };
                assert!(
                    allowed.contains(&rate),
                    "{rate} of {phrases:?} with {seeds} seeds, as in\n{example:?}\nof\n{}",
                    self.experiment
                );
            }
        }
    }
}

#[track_caller]
fn assert_rare(experiment: &str, claims: &[&[&str]]) {
    let claims: Vec<_> = claims.iter().map(|phrases| (*phrases, 0.0..=0.05)).collect();
    Trials::new(experiment, 200).assert_rates(&SEEDS, &claims);
}

#[track_caller]
fn assert_detected(experiment: &str, seeds: &[usize], phrases: &[&str], contrary_phrases: &[&str]) {
    Trials::new(experiment, 40)
        .assert_rates(seeds, &[(phrases, 0.9..=1.0), (contrary_phrases, 0.0..=0.1)]);
}

fn custom_game_experiment(method: &str, rest: &str) -> String {
    format!("game = 'game.toml'\n{method}{rest}")
}

/// A `max_jump` above the number of squares changes the boards drawn, but not their distribution.
#[test]
fn noise_from_random_boards_is_no_effect() {
    let cases = "relative_to = 'a'\ncase = [{ name = 'a' }, { name = 'b', max_jump = 201 }, { name = 'c', max_jump = 202 }]";
    for method in [EXACT, SIMULATED] {
        for grid in ["max_jump = [200, 201]", "max_jump = '200..205'", cases] {
            assert_rare(&format!("{SMALL_BOARDS}{method}{grid}"), &[EFFECT, &["does not depend"]]);
        }
    }
    let shared = "max_jump = '200 + floor(a / 4)'\nplayers = 2\n[vars]\na = '0..7'\nb = [1, 2]";
    assert_rare(&format!("{SMALL_BOARDS}{EXACT}{shared}"), &[EFFECT]);
}

#[test]
fn noise_from_the_dice_is_no_effect() {
    for games in [5, 100] {
        let method = format!("max_states = 1\ngames = {games}\n");
        assert_rare(
            &custom_game_experiment(&method, "idle = '1..4'"),
            &[EFFECT, &["does not depend"]],
        );
    }
    let cases = "relative_to = 'a'\ncase = [{ name = 'a' }, { name = 'b', idle = 1 }]";
    assert_rare(&custom_game_experiment(SIMULATED_FILE, cases), &[EFFECT]);
    assert_rare(
        &custom_game_experiment(SIMULATED_FILE, "idle = '1..3'\nwait = { random = [2, 9] }"),
        &[EFFECT],
    );
    assert_rare(&custom_game_experiment(EXACT, "idle = '1..3'"), &[EFFECT]);
}

#[test]
fn a_plain_effect_is_found() {
    for (method, grid) in [
        (EXACT, "players = [1, 4]"),
        (EXACT, "start = [0, 14]\novershoot = 'win'"),
        (SIMULATED, "die = [6, '0:0:0:0:0:0:0:0:0:0:0:0:0:0:1:9']\novershoot = 'win'"),
    ] {
        assert_detected(
            &format!("size = 4\nsnakes = 1\nladders = 0\n{method}{grid}"),
            &SEEDS,
            EFFECT,
            NO_EFFECT,
        );
    }
    assert_detected(
        &format!("snakes = 2\nladders = 2\nsize = '4..14'\n{EXACT}"),
        &SEEDS,
        &[" grows ", " is\n"],
        NO_EFFECT,
    );
    for method in [EXACT, SIMULATED_FILE] {
        assert_detected(
            &custom_game_experiment(method, "wait = [2, 6]"),
            &SEEDS,
            &["length grows from"],
            NO_EFFECT,
        );
        assert_detected(
            &custom_game_experiment(method, "heads = [0.2, 0.8]"),
            &SEEDS,
            &["“heads” grows from"],
            &["“heads” falls"],
        );
        let cases = "relative_to = 'a'\ncase = [{ name = 'a' }, { name = 'b', wait = 9 }]";
        assert_detected(
            &custom_game_experiment(method, cases),
            &SEEDS,
            &["multiplied by"],
            NO_EFFECT,
        );
    }
    assert_detected(
        &custom_game_experiment(EXACT, "idle = [1, 2]"),
        &SEEDS,
        &["does not depend on idle"],
        EFFECT,
    );
    assert_detected(
        &custom_game_experiment(SIMULATED_FILE, "idle = [1, 2]"),
        &SEEDS,
        &["no clear effect of idle"],
        EFFECT,
    );
}

#[test]
fn the_first_seat_is_named_only_if_it_has_an_edge() {
    let phrases = &["the first seat wins", "The first seat wins"];
    for method in [EXACT, SIMULATED_FILE] {
        assert_rare(&custom_game_experiment(method, "players = 3\nhas_winner = true"), &[phrases]);
        assert_detected(
            &custom_game_experiment(method, "players = 3\nhas_winner = true\nedge = 0.5"),
            &SEEDS,
            phrases,
            &[],
        );
    }
}

#[test]
fn seeds_are_said_to_differ_only_beyond_the_dice() {
    let (differ, correlates) = (&["depends on the seed"][..], &["rank correlation"][..]);
    for method in [EXACT, SIMULATED_FILE, "max_states = 1\ngames = 5\n"] {
        assert_rare(
            &custom_game_experiment(method, "idle = { random = [1, 99] }"),
            &[differ, correlates],
        );
    }
    for method in [EXACT, "max_states = 1\ngames = 1000\n"] {
        let draws = custom_game_experiment(
            method,
            "wait = { uniform = [1, 30] }\nidle = { random = [1, 99] }",
        );
        let trials = Trials::new(&draws, if method == EXACT { 200 } else { 40 });
        trials.assert_rates(&[5, 30], &[(differ, 0.9..=1.0), (&["the idle ("], 0.0..=0.05)]);
        trials.assert_rates(&[30], &[(&["with the wait (+"], 0.9..=1.0)]);
    }
}

/// `tests/it/findings.rs` shows that a wrong mean is flagged.
#[test]
fn a_right_simulation_is_not_said_to_disagree() {
    for games in [2, 5, 100] {
        assert_rare(&format!("{SMALL_BOARDS}games = {games}"), &[&["disagree"]]);
    }
}

/// The noise is a factor from 1 to 1.2, drawn independently for each size.
#[test]
fn a_law_is_said_to_pass_or_to_fail_only_if_it_does() {
    let sweep = |method: &str, mean: &str, law: &str| {
        let wait = if method == EXACT {
            format!("({mean}) * (1 + 0.2 * u / (1000 + size)) - 1")
        } else {
            format!("({mean}) - 1")
        };
        let vars = if method == EXACT { "[vars]\nu = { random = [0, '1000 + size'] }" } else { "" };
        custom_game_experiment(
            method,
            &format!(
                "size = [2, 3, 4, 6, 9, 12]\nwait = '{wait}'\n{vars}\n[[law]]\nformula = '{law}'"
            ),
        )
    };
    let (fails, passes) = (&["fails its test"][..], &["the law predicted"][..]);
    for (method, seeds) in [(EXACT, &SEEDS[3..]), ("max_states = 1\ngames = 400\n", &SEEDS[..])] {
        assert_rare(&sweep(method, "4", "c"), &[fails, &[" grows ", " falls "]]);
        assert_detected(
            &sweep(method, "3 * size", "a * size"),
            seeds,
            passes,
            &["fails its test", "does not change"],
        );
        assert_detected(
            &sweep(method, "3 * size", "a * size**2"),
            seeds,
            fails,
            &["does not change"],
        );
    }
}
