//! The `boardsweep` command.

/// A sweep of small boards would spend near a tenth of its time in the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    boardsweep::command_line()
}
