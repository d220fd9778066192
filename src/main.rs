//! The `boardsweep` command.

fn main() -> std::process::ExitCode {
    boardsweep::command_line()
}
