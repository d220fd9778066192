//! The public Rust interface.

use std::error::Error as _;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::mpsc;

use boardsweep::{
    Answer, Design, DesignedBoard, Error, Game, Monitor, Results, Sweep, Table, Value,
};

use crate::support::{Sandbox, json};

/// A program may rely on these without naming them.
const _: fn() = || {
    fn is_plain<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe>() {}
    is_plain::<(Game, Answer, Sweep, Error, Design, DesignedBoard, Monitor, Results, Table)>();
};

#[test]
fn warnings_go_to_the_caller() {
    let answer = Game::new("snakes").with("board", "classic").with("size", 5).solve().unwrap();
    assert_eq!(answer.warnings(), ["a fixed board overrides `size`"]);

    let sandbox = Sandbox::with("size = [3, 5]\nsnakes = 5\ngames = 0");
    let (sender, warnings) = mpsc::channel();
    let keep = move |warning: &str| sender.send(warning.to_owned()).unwrap();
    Sweep::new(sandbox.path("test.toml")).run_with(sandbox.path("out"), keep).unwrap();
    assert!(warnings.try_recv().unwrap().starts_with("1 of 2 rows is infeasible"));
}

#[test]
fn an_error_keeps_its_cause() {
    let sandbox = Sandbox::with("games = 0");
    let error = Sweep::new(sandbox.path("test.toml")).run(sandbox.path("test.toml")).unwrap_err();
    let cause = error.source().unwrap().downcast_ref::<std::io::Error>().unwrap();
    assert_eq!(cause.kind(), std::io::ErrorKind::NotADirectory);
    assert!(Game::new("chess").solve().unwrap_err().is_bad_input());
}

const FIRST_SIX: &str = "[parameters]\nfaces = 6\n[rules]\nturn = 'if roll(faces) == 1: win'";

#[test]
fn a_game_from_text_has_its_parameters_and_the_hash_of_its_file() {
    let answer = Game::from_toml(FIRST_SIX).with("faces", 20).solve().unwrap();
    assert!((answer.number("mean").unwrap() - 20.0).abs() < 1e-12);
    let sandbox = Sandbox::with(FIRST_SIX);
    let from_file = Game::new(sandbox.path("test.toml").to_str().unwrap()).with("faces", 20);
    assert_eq!(answer.text("job"), from_file.solve().unwrap().text("job"));

    let error = Game::from_toml("[rules]\nturn = 'wim'").solve().unwrap_err();
    assert!(error.is_bad_input() && error.to_string().starts_with("<game>.toml:2:"), "{error}");
}

#[test]
fn an_answer_lists_the_columns_of_the_command_line() {
    let answer = Game::new("snakes").with("board", "classic").solve().unwrap();
    let names: Vec<String> = answer.columns().map(|(column, _)| column.name).collect();
    let row = json("run --board classic --games 0");
    assert_eq!(names, row.as_object().unwrap().keys().cloned().collect::<Vec<_>>());
    let (median, value) = answer.columns().find(|(column, _)| column.name == "median").unwrap();
    assert_eq!((median.unit, value), (Some("rounds"), Value::Float(32.0)));
}

/// The first of k players to throw a 1 needs a geometric number of rounds, with q = (5/6)^k. The
/// same game is written once as a file and once as a board, so that both exact engines answer.
#[test]
fn the_distribution_is_geometric_in_both_exact_engines() {
    let board = Game::new("snakes").with("squares", 2).with("start", 1);
    for game in [Game::from_toml(FIRST_SIX), board.with("snakes", 0).with("ladders", 0)] {
        for players in [1, 3] {
            let answer = game.clone().with("players", players).solve().unwrap();
            let mut length = answer.distribution().unwrap();
            let q = (5.0_f64 / 6.0).powi(players);
            let is_close = |found: f64, expected: f64| (found / expected - 1.0).abs() < 1e-11;
            for rounds in [1000, 1, 2, 50] {
                let sf = q.powi(rounds as i32);
                assert!(is_close(length.sf(rounds).unwrap(), sf), "{game:?} {rounds}");
                assert!(is_close(length.cdf(rounds).unwrap(), 1.0 - sf));
                assert!(is_close(length.pmf(rounds).unwrap(), sf / q * (1.0 - q)));
            }
            let at_zero = [length.pmf(0), length.cdf(0), length.sf(0)].map(Result::unwrap);
            assert_eq!(at_zero, [0.0, 0.0, 1.0]);
            assert!(is_close(length.cdf(u64::MAX).unwrap(), 1.0));
            assert_eq!(length.sf(u64::MAX).unwrap(), 0.0);
            for level in [1e-9, 0.5, 0.999_999] {
                let expected = ((1.0_f64 - level).ln() / q.ln()).ceil();
                assert_eq!(length.quantile(level).unwrap(), Some(expected));
            }
            assert_eq!(length.quantile(1.0).unwrap(), Some(f64::INFINITY));
            for level in [0.0, 1.5, f64::NAN] {
                assert!(length.quantile(level).unwrap_err().is_bad_input());
            }
        }
    }
}

#[test]
fn a_distribution_says_why_it_has_no_value() {
    let answer = Game::new("cherry-o").with("max_states", 2).simulate(10).unwrap();
    assert!(answer.distribution().unwrap_err().to_string().contains("max_states"));

    let monitor = Monitor::new();
    let answer = Game::new("king").monitor(&monitor).solve().unwrap();
    let mut length = answer.distribution().unwrap();
    monitor.cancel();
    assert!(length.sf(100).unwrap_err().is_cancelled());
    assert!(length.quantile(0.5).unwrap_err().is_cancelled());
}

/// Without jumps and with a die of one face, a board of n squares takes n turns.
#[test]
fn a_sweep_from_text_can_be_loaded_again() {
    let sandbox = Sandbox::with("");
    let text = "squares = '10..20'\nsnakes = 0\nladders = 0\ndie = 1\ngames = 0";
    let folder = Sweep::from_toml("walk", text).run(sandbox.path("out")).unwrap();
    assert_eq!(folder, sandbox.path("out/walk"));

    let results = Results::load(&folder).unwrap();
    let summary = results.table("summary").unwrap();
    assert_eq!(summary.columns()[0].name, "job");
    let means: Vec<Value> = (10..=20).map(|turns| Value::Float(turns.into())).collect();
    assert_eq!(summary.values("mean").unwrap(), means);
    assert!(results.findings().unwrap().iter().any(|it| it.contains("squares")));

    assert!(summary.values("maen").unwrap_err().to_string().contains("`mean`"));
    assert!(results.table("sumary").unwrap_err().to_string().contains("`summary`"));
    assert!(Results::load(sandbox.path("nothing")).unwrap_err().is_bad_input());
    assert!(Sweep::from_toml("../walk", text).run(sandbox.path("out")).unwrap_err().is_bad_input());
}

#[test]
fn a_design_finds_the_board_of_the_command_line() {
    let design = Design::new().with("size", 6).with("jumps", 4).with("die", 4).with("tries", 200);
    let board = design.clone().with("target", "mean=15").run().unwrap();
    let printed = json("design --size 6 --jumps 4 --die 4 --tries 200 --target mean=15");
    let jumps = printed["jumps"].as_array().unwrap().iter();
    let end = |end: &serde_json::Value| end.as_u64().unwrap() as u32;
    let mut jumps: Vec<_> = jumps.map(|it| (end(&it["source"]), end(&it["target"]))).collect();
    jumps.sort_unstable();
    assert_eq!((board.board.squares(), board.board.jumps()), (36, jumps));

    let answer = board.game().solve().unwrap();
    assert!((answer.number("mean").unwrap() - board.score.unwrap()).abs() < 1e-10);
    assert!(answer.warnings().is_empty() && board.unmet.is_empty());

    let impossible = design.clone().with("require", "mean < 1").with("require", "sd > 0");
    assert_eq!(impossible.run().unwrap().unmet, ["mean < 1"]);
    for (name, value) in [("game", "king"), ("snakes", "2"), ("tries", "0"), ("within", "1")] {
        let error = design.clone().with(name, value).run().unwrap_err();
        assert!(error.is_bad_input() && error.to_string().contains(name), "{error}");
    }
}

/// The monitor cancels its own call once it has seen progress, so no timing is involved.
fn cancelling_on_progress() -> Monitor {
    let monitor = Monitor::new();
    let handle = monitor.clone();
    monitor.on_progress(move |progress| {
        if progress.fraction_done > 0.0 && progress.step != "checking the grid" {
            handle.cancel();
        }
    })
}

#[test]
fn a_monitor_sees_progress_and_cancels() {
    let game = Game::new("king").monitor(&cancelling_on_progress());
    assert!(game.simulate(1_000_000_000_000).unwrap_err().is_cancelled());

    let sandbox = Sandbox::with("game = 'king'\ngames = 1e8\nseed = '1..10000'");
    let sweep = Sweep::new(sandbox.path("test.toml")).monitor(&cancelling_on_progress());
    assert!(sweep.run(sandbox.path("out")).unwrap_err().is_cancelled());

    let design = Design::new().with("minimize", "q99").with("seconds", 1e5);
    assert_eq!(design.monitor(&cancelling_on_progress()).run().unwrap().board.jumps().len(), 18);
}

#[test]
fn a_failed_call_does_not_cancel_its_monitor() {
    let (monitor, sandbox) = (Monitor::new(), Sandbox::with("games = 0"));
    let sweep = Sweep::new(sandbox.path("test.toml")).monitor(&monitor);
    assert!(!sweep.run(sandbox.path("test.toml")).unwrap_err().is_cancelled());
    sweep.run(sandbox.path("out")).unwrap();
}

/// The first release gave these hashes. They cover each kind of value.
#[test]
fn job_hashes_are_pinned() {
    for (flags, hash) in [
        (
            "king --may-stay false --size 4 --players 3 --until all",
            "93ab005f5fa98cda0c4b258dbb7b5a08",
        ),
        ("--die 2d6 --overshoot bounce --chain --seed 7", "194b30b61f48158cf329dbe7f636efca"),
        (
            "--squares 50 --max-jump 9 --extra-roll --forfeit-after 3 --enter 6",
            "63228014ace2ba325e9f402d6f9ffc65",
        ),
        (
            "--board classic-48 --start 1 --method crowd --max-rounds 99",
            "827deed616a8b196e092c6c47e77f169",
        ),
    ] {
        assert_eq!(json(&format!("run {flags} --games 0"))["job"], hash, "{flags}");
    }
}
