pub mod statistics;
pub mod table;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_boardsweep");

pub fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub struct Output {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!stderr.contains("panicked"), "{stderr}");
        // On a busy machine, any command may take long enough to show its progress.
        let stderr = stderr.split_inclusive('\n').filter(|line| !is_progress(line)).collect();
        Self { code: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        self
    }

    /// Checks the exit status, and that standard error has each of the parts.
    #[track_caller]
    pub fn says(self, code: i32, parts: &[&str]) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.stderr);
        assert_has(&self.stderr, parts);
        self
    }
}

fn is_progress(line: &str) -> bool {
    line.contains("% done") || line.trim_end().ends_with(" so far")
}

/// Line breaks and runs of spaces count as one space.
#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    let flat = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    for part in parts {
        assert!(flat(text).contains(&flat(part)), "no {part:?} in:\n{text}");
    }
}

/// An empty folder to run in.
pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With the experiment `test.toml`.
    pub fn with(experiment: &str) -> Self {
        let sandbox = Self::new();
        sandbox.write("test.toml", experiment);
        sandbox
    }

    /// With `test.toml`, which plays a game file with these parameters and this turn.
    pub fn with_game(parameters: &str, turn: &str, experiment: &str) -> Self {
        let sandbox = Self::with(&format!("game = 'game.toml'\n{experiment}"));
        let game = format!(
            "[parameters]\n{parameters}\n[player]\nat = 0\n[rules]\nturn = \"\"\"\n{turn}\n\"\"\""
        );
        sandbox.write("game.toml", game);
        sandbox
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        std::fs::write(self.path(relative), contents).unwrap();
    }

    pub fn read(&self, relative: &str) -> String {
        std::fs::read_to_string(self.path(relative)).unwrap()
    }

    /// The words of a report's page, without its markup, its style and its script.
    pub fn page_text(&self, results: &str) -> String {
        let page = self.read(&format!("results/{results}/report.html"));
        let main = &page[page.find("<main>").unwrap()..page.find("</main>").unwrap()];
        let texts = main.split('<').filter_map(|part| Some(part.split_once('>')?.1));
        texts.collect::<Vec<&str>>().join(" ").replace("&amp;", "&").replace("&#x27;", "'")
    }

    pub fn files(&self, relative: &str) -> Vec<PathBuf> {
        let mut files: Vec<_> = std::fs::read_dir(self.path(relative))
            .into_iter()
            .flatten()
            .map(|entry| entry.unwrap().path())
            .collect();
        files.sort();
        files
    }

    fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path());
        for variable in ["BOARDSWEEP_KERNEL", "COLUMNS", "CLICOLOR_FORCE", "NO_COLOR"] {
            command.env_remove(variable);
        }
        command
    }

    /// The arguments are split as a shell would.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(BINARY);
        command.args(shlex::split(arguments).unwrap());
        command
    }

    pub fn run(&self, arguments: &str) -> Output {
        Output::of(&mut self.command(arguments))
    }

    /// With the binary on the path.
    pub fn shell(&self, script: &str) -> Output {
        let path = format!(
            "{}:{}",
            Path::new(BINARY).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        Output::of(self.program("sh").args(["-c", script]).env("PATH", path))
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{arguments} --json")).ok().stdout).unwrap()
    }

    /// Sweeps `test.toml` for its tables alone.
    #[track_caller]
    pub fn sweep(&self, arguments: &str) -> Output {
        self.run(&format!("sweep test.toml --no-report {arguments}")).ok()
    }

    /// The rows that `show test` prints with these arguments.
    #[track_caller]
    pub fn show(&self, arguments: &str) -> Vec<Value> {
        self.json(&format!("show test {arguments}")).as_array().unwrap().clone()
    }

    pub fn table(&self, name: &str) -> Vec<Value> {
        table::read(&self.path(&format!("results/test/{name}.parquet")))
    }

    pub fn tables(&self, folder: &str) -> [Vec<Value>; 3] {
        ["summary", "lengths", "jumps"]
            .map(|name| table::read(&self.path(&format!("{folder}/{name}.parquet"))))
    }

    /// One column of the summary.
    pub fn column(&self, name: &str) -> Value {
        self.table("summary").iter().map(|row| row[name].clone()).collect()
    }
}

/// The row that `run --json` prints for a game file with this text.
#[track_caller]
pub fn run_game(text: &str, flags: &str) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("game.toml", text);
    sandbox.json(&format!("run game.toml {flags}"))
}

pub fn json(arguments: &str) -> Value {
    Sandbox::new().json(arguments)
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

/// The rows after the header, with NaN for an empty field.
pub fn csv_numbers(text: &str) -> Vec<Vec<f64>> {
    let field = |field: &str| if field.is_empty() { f64::NAN } else { field.parse().unwrap() };
    text.lines().skip(1).map(|line| line.split(',').map(field).collect()).collect()
}

#[track_caller]
pub fn assert_close(actual: f64, expected: f64, relative: f64) {
    assert!((actual - expected).abs() <= relative * expected.abs(), "{actual} is not {expected}");
}
