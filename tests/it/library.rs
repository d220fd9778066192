//! The public Rust interface.

use std::error::Error as _;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::mpsc;

use boardsweep::{Answer, Error, Game, Sweep};

use crate::support::{Sandbox, json};

/// A program may rely on these without naming them.
const _: fn() = || {
    fn is_plain<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe>() {}
    is_plain::<(Game, Answer, Sweep, Error)>();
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
