//! `boardsweep._native`: the library's public types, as the Python package uses them. The package
//! adds the conversions to and from NumPy and polars, the progress bar and the notebook views.

mod answer;
mod call;
mod distribution;
mod results;
mod toml;

use std::ffi::OsString;
use std::path::PathBuf;

use boardsweep::{Design, Game, Sweep};
use pyo3::prelude::*;

use answer::{Answer, Board};
use call::Call;
use results::Results;

/// As in the binary, where it saves a sweep a tenth of its time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Names with their values, or the names of files with their texts.
type Pairs = Vec<(String, String)>;

#[pyfunction]
fn run(values: Pairs, files: Pairs, observer: &Bound<'_, PyAny>) -> PyResult<Answer> {
    let call = Call::new();
    let game = Game::default().monitor(call.monitor());
    let game = files.iter().fold(game, |game, (name, text)| game.with_file(name, text));
    let game = values.iter().fold(game, |game, (name, value)| game.with(name, value));
    call.run(observer, move || game.run()).map(Answer::new)
}

#[derive(FromPyObject)]
enum Experiment {
    /// A default name, and TOML.
    Text(String, String),
    Path(PathBuf),
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct SweepOptions {
    name: Option<String>,
    out: PathBuf,
    fresh: bool,
    replace: bool,
    report: bool,
}

#[pyfunction]
fn sweep(
    experiment: Experiment,
    options: SweepOptions,
    values: Pairs,
    files: Pairs,
    observer: &Bound<'_, PyAny>,
) -> PyResult<Results> {
    let (call, SweepOptions { name, out, fresh, replace, report }) = (Call::new(), options);
    let sweep = match experiment {
        Experiment::Text(name, text) => Sweep::from_toml(&name, &text),
        Experiment::Path(path) => Sweep::new(path),
    };
    let sweep = sweep.fresh(fresh).replace(replace).report(report).monitor(call.monitor());
    let sweep = name.iter().fold(sweep, |sweep, name| sweep.name(name));
    let sweep = files.iter().fold(sweep, |sweep, (name, text)| sweep.with_file(name, text));
    let sweep = values.iter().fold(sweep, |sweep, (name, value)| sweep.with(name, value));
    call.run(observer, move || sweep.results(out)).map(Results)
}

/// Returns the board, its score, and the requirements that it does not meet.
#[pyfunction]
fn design(
    values: Pairs,
    files: Pairs,
    observer: &Bound<'_, PyAny>,
) -> PyResult<(Board, Option<f64>, Vec<String>)> {
    let call = Call::new();
    let design = Design::new().monitor(call.monitor());
    let design = files.iter().fold(design, |design, (name, text)| design.with_file(name, text));
    let design = values.iter().fold(design, |design, (name, value)| design.with(name, value));
    let best = call.run(observer, move || design.run())?;
    Ok((Board(best.board), best.score, best.unmet))
}

#[pyfunction]
fn command_line(py: Python<'_>, program: Vec<OsString>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| boardsweep::command_line(program, &arguments))
}

/// Lets the tests check that a bug becomes an exception.
#[pyfunction]
fn panic(observer: &Bound<'_, PyAny>) -> PyResult<()> {
    Call::new().run(observer, || panic!("a test"))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::answer::{Answer, Board};
    #[pymodule_export]
    use super::call::{Error, InputError};
    #[pymodule_export]
    use super::distribution::Distribution;
    #[pymodule_export]
    use super::results::Results;
    #[pymodule_export]
    use super::toml::{toml_document, toml_value};
    #[pymodule_export]
    use super::{command_line, design, panic, run, sweep};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
