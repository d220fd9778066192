//! The `boardsweep` command.

use std::env;
use std::ffi::OsString;

/// A sweep of small boards would spend near a tenth of its time in the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    let arguments: Vec<OsString> = env::args_os().skip(1).collect();
    let program = env::current_exe().map_or("boardsweep".into(), OsString::from);
    boardsweep::command_line(vec![program], &arguments).into()
}
