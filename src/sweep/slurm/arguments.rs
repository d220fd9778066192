//! Parses the user's arguments for `sbatch`. Most are passed to both the job array and the assembly
//! job, and the rest are handled here or rejected.

use std::ffi::OsString;

use crate::base::error::{Error, Result};

/// The short options that take no value, so that another may follow in the same argument.
const SHORT_SWITCHES: &str = "hHOQsvVW";

/// The long options that take no separate value. The list need not be complete: it only allows a
/// stray argument after one of them to be rejected.
const LONG_SWITCHES: [&str; 17] = [
    "contiguous",
    "exclusive",
    "get-user-env",
    "hold",
    "ignore-pbs",
    "nice",
    "no-kill",
    "no-requeue",
    "overcommit",
    "oversubscribe",
    "parsable",
    "propagate",
    "reboot",
    "requeue",
    "spread-job",
    "use-min-nodes",
    "verbose",
];

/// The options that need special handling: the long name, the shortest prefix that `sbatch`
/// accepts, and the short form.
const SPECIAL_OPTIONS: [(&str, &str, Option<char>); 8] = [
    ("array", "ar", Some('a')),
    ("help", "he", Some('h')),
    ("quiet", "qu", Some('Q')),
    ("test-only", "te", None),
    ("usage", "usa", None),
    ("version", "vers", Some('V')),
    ("wait", "wait", Some('W')),
    ("wrap", "wr", None),
];

#[derive(Debug, Default)]
pub struct SbatchArguments {
    /// The arguments for both the shards and the assembly.
    pub shared: Vec<OsString>,
    /// The maximum number of shards that run at once.
    pub throttle: Option<u32>,
    /// The indices of an `--array`, which are ignored.
    pub indices: Option<String>,
    pub wait: bool,
}

/// One option, excluding a value given in the next argument.
struct SbatchOption {
    /// The option's name in [`SPECIAL_OPTIONS`].
    special_name: Option<&'static str>,
    argument: OsString,
    inline_value: Option<String>,
    takes_next: bool,
}

impl SbatchArguments {
    pub fn parse(arguments: &[OsString]) -> Result<Self> {
        let mut this = Self::default();
        let mut rest = arguments.iter().peekable();
        while let Some(argument) = rest.next() {
            for option in split_options(argument)? {
                let next =
                    if option.takes_next { rest.next_if(|next| !is_option(next)) } else { None };
                this.add(option, next)?;
            }
        }
        Ok(this)
    }

    fn add(&mut self, option: SbatchOption, next: Option<&OsString>) -> Result<()> {
        match option.special_name {
            None => {
                self.shared.push(option.argument);
                self.shared.extend(next.cloned());
            }
            Some("array") => {
                let next = next.map(|argument| argument.to_string_lossy().into_owned());
                self.parse_array(&option.inline_value.or(next).unwrap_or_default())?;
            }
            Some("wait") => self.wait = true,
            // `--quiet` would hide the job id, which is parsed here and never shown directly.
            Some("quiet") => {}
            Some(name) => {
                let message = format!("with `--{name}`, sbatch would not submit the sweep");
                return Err(Error::input(message)
                    .hint("leave it out; `--dry-run`, before the `--`, prints the scripts"));
            }
        }
        Ok(())
    }

    fn parse_array(&mut self, value: &str) -> Result<()> {
        let mut indices = value;
        if let Some((before, limit)) = value.split_once('%') {
            indices = before;
            self.throttle = limit.parse().ok().filter(|limit| *limit > 0);
            if self.throttle.is_none() {
                return Err(Error::input(format!("`--array={value}` needs a count after its `%`"))
                    .hint("`--array=%4` lets four shards run at once"));
            }
        }
        self.indices = Some(indices.to_owned()).filter(|indices| !indices.is_empty());
        Ok(())
    }
}

/// Slurm releases differ in which long options take a value, so the next argument's form decides.
fn is_option(argument: &OsString) -> bool {
    let text = argument.to_string_lossy();
    text.strip_prefix('-').is_some_and(|it| it.starts_with(|c: char| c == '-' || c.is_alphabetic()))
}

/// One argument may contain several short options.
fn split_options(argument: &OsString) -> Result<Vec<SbatchOption>> {
    let text = argument.to_string_lossy();
    if let Some(long) = text.strip_prefix("--").filter(|long| !long.is_empty()) {
        let (name, inline_value) = match long.split_once('=') {
            Some((name, value)) => (name, Some(value.to_owned())),
            None => (long, None),
        };
        let special_name =
            SPECIAL_OPTIONS.iter().find(|it| it.0.starts_with(name) && name.starts_with(it.1));
        let special_name = special_name.map(|it| it.0);
        let is_switch =
            LONG_SWITCHES.contains(&name) || special_name.is_some_and(|name| name != "array");
        let takes_next = inline_value.is_none() && !is_switch;
        return Ok(vec![SbatchOption {
            special_name,
            argument: argument.clone(),
            inline_value,
            takes_next,
        }]);
    }
    let Some(letters) = text.strip_prefix('-').filter(|it| it.starts_with(char::is_alphabetic))
    else {
        return Err(Error::input(format!("sbatch would treat `{text}` as a script to run"))
            .hint("only sbatch's options follow `--`, such as --time=2:00:00"));
    };
    let mut options: Vec<SbatchOption> = Vec::new();
    for (at, letter) in letters.char_indices() {
        let special_name = SPECIAL_OPTIONS.iter().find(|it| it.2 == Some(letter)).map(|it| it.0);
        if SHORT_SWITCHES.contains(letter) {
            let argument = format!("-{letter}").into();
            options.push(SbatchOption {
                special_name,
                argument,
                inline_value: None,
                takes_next: false,
            });
            continue;
        }
        let value = &letters[at + letter.len_utf8()..];
        options.push(SbatchOption {
            special_name,
            argument: if at == 0 { argument.clone() } else { format!("-{letter}{value}").into() },
            inline_value: (!value.is_empty()).then(|| value.to_owned()),
            takes_next: value.is_empty() && letter != 'k',
        });
        break;
    }
    Ok(options)
}
