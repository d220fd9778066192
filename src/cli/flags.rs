//! Flags that several commands share, including those generated from the parameter declarations.

use std::ffi::{OsStr, OsString};
use std::marker::PhantomData;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use clap::builder::{
    PossibleValue, PossibleValuesParser, RangedU64ValueParser, StringValueParser, TypedValueParser,
};
use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, ValueHint};

use crate::base::error::{Error, Result};
use crate::cli::terminal::warn;
use crate::experiment::game_files;
use crate::experiment::overrides::Override;
use crate::experiment::point::{Point, StandalonePoint};
use crate::games;
use crate::input::node::normalize_key;
use crate::input::number::parse_count;
use crate::model::params::PLAYERS;
use crate::model::params::{GAMES, METHOD};
use crate::param::attachment::FILES_KEY;
use crate::param::catalog::{Catalog, GAME, ParamId};
use crate::param::spec::{ParamSpec, ValueKind};

const MAX_THREADS: u64 = 1024;
const POSITIONAL_GAME: &str = "GAME";

/// The parameter catalog, if the command line names a game file.
static GAME_FILE_CATALOG: OnceLock<Arc<Catalog>> = OnceLock::new();

fn catalog() -> Arc<Catalog> {
    GAME_FILE_CATALOG.get().cloned().unwrap_or_else(games::catalog)
}

/// Loads the game file that the command line names, if any. A game file declares its own flags, so
/// this must run before clap parses the arguments.
pub fn read_game_file(program: &Command, arguments: &[OsString]) -> Result<()> {
    let args: Vec<String> = arguments.iter().map(|it| it.to_string_lossy().into_owned()).collect();
    let Some(command) = args.first().and_then(|name| program.find_subcommand(name)) else {
        return Ok(());
    };
    if !command.get_positionals().any(|argument| argument.get_id() == POSITIONAL_GAME) {
        return Ok(());
    }
    let mut rest = args[1..].iter().map(String::as_str).peekable();
    while let Some(arg) = rest.next() {
        let game = match arg.strip_prefix("--").map(|flag| flag.split_once('=').ok_or(flag)) {
            Some(Ok((GAME, game))) => Some(game),
            Some(Err(GAME)) => rest.next(),
            Some(Err(flag)) => {
                let declared =
                    command.get_arguments().find(|argument| argument.get_long() == Some(flag));
                if !["", "help"].contains(&flag)
                    && declared.is_none_or(|it| it.get_action().takes_values())
                {
                    rest.next_if(|value| !value.starts_with("--"));
                }
                None
            }
            _ => Some(arg).filter(|arg| !arg.starts_with('-')),
        };
        if let Some(game) = game {
            let catalog = game_files::catalog_for(command.get_name(), game)?;
            GAME_FILE_CATALOG.get_or_init(|| catalog);
            break;
        }
    }
    Ok(())
}

/// The name for a flag that gives way to a game file's parameter of the same name.
pub fn name_unless_taken(name: &'static str, fallback: &'static str) -> &'static str {
    if catalog().find(name).is_some() { fallback } else { name }
}

/// Accepts any string, but lists the built-in games in the help and in shell completion.
#[derive(Clone)]
struct GameNameParser;

impl TypedValueParser for GameNameParser {
    type Value = String;

    fn parse_ref(
        &self,
        command: &Command,
        argument: Option<&Arg>,
        value: &OsStr,
    ) -> std::result::Result<String, clap::Error> {
        StringValueParser::new().parse_ref(command, argument, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(games::catalog().keywords(GAME).into_iter().map(PossibleValue::new)))
    }
}

/// Selects the parameters that a command accepts as flags.
pub trait ParamFilter {
    fn includes(catalog: &Catalog, id: ParamId) -> bool;
}

pub struct AllParams;

impl ParamFilter for AllParams {
    fn includes(_: &Catalog, _: ParamId) -> bool {
        true
    }
}

/// Every parameter except `games` and `method`, for a command that plays a single game.
pub struct SingleGameParams;

impl ParamFilter for SingleGameParams {
    fn includes(catalog: &Catalog, id: ParamId) -> bool {
        !GAMES.matches(&catalog[id]) && !METHOD.matches(&catalog[id])
    }
}

/// The parameter flags of one job, with their unparsed values.
pub struct JobFlags<Set> {
    given: Vec<(ParamSpec, String)>,
    set: PhantomData<Set>,
}

impl<Set> JobFlags<Set> {
    pub fn overrides(&self) -> Result<Vec<Override>> {
        let mut overrides: Vec<Override> = Vec::new();
        for (spec, text) in &self.given {
            let flag = format!("--{}", spec.flag());
            let has_bare_comma = text.contains(',') && !text.contains(['(', '[']);
            if matches!(spec.kind, ValueKind::Integer(_) | ValueKind::Real) && has_bare_comma {
                return Err(Error::input(format!("`{flag}` takes one number, with no comma")).hint(
                    "write 10000 or 1e4; to compare several, use `boardsweep sweep` with `--set`",
                ));
            }
            overrides.push(Override::single(&spec.name, &flag, text)?);
        }
        Ok(overrides)
    }

    /// Resolves the flags into a point and prints any warnings. Also returns the canonical paths of
    /// the files that were read.
    pub fn point(&self) -> Result<(Point, Vec<PathBuf>)> {
        let StandalonePoint { point, warnings, inputs } = Point::standalone(self.overrides()?)?;
        for warning in &warnings {
            warn(warning);
        }
        Ok((point, inputs))
    }
}

fn param_arg(catalog: &Catalog, id: ParamId) -> Arg {
    let file = catalog.game_files.first().map(|file| file.label());
    let is_foreign = file.is_some_and(|file| !catalog.belongs_to(id, file));
    let spec = file.map_or(&catalog[id], |file| catalog.spec_in(id, file));
    let heading = match catalog.owners(id) {
        [.., last] if Some(last.as_str()) == file => format!("Parameters of {last}"),
        [only] => format!("Parameters of {only}"),
        _ => "Parameters".to_owned(),
    };
    let default = match catalog.game_files.first() {
        Some(file) if spec.name == PLAYERS.name => {
            games::as_game_file(file.as_ref()).default_players().to_string()
        }
        _ => spec.default_text(),
    };
    let mut arg = Arg::new(&spec.name)
        .long(spec.flag())
        .help(format!("{} [default: {default}]", spec.help).trim_start().to_owned())
        .hide(is_foreign)
        .help_heading(heading);
    if spec.flag() != spec.name {
        arg = arg.alias(&spec.name);
    }
    match &spec.kind {
        ValueKind::Integer(_) => arg.value_name("N").allow_negative_numbers(true),
        ValueKind::Real => arg.value_name("X").allow_negative_numbers(true),
        ValueKind::Bool => arg.value_name("BOOL").num_args(0..=1).default_missing_value("true"),
        ValueKind::Choice(choices) => arg
            .value_name("WORD")
            .value_parser(PossibleValuesParser::new(choices))
            .ignore_case(true),
        ValueKind::Die => arg.value_name("DIE"),
        ValueKind::Attachment(_) => {
            let action = if spec.name == GAME { ArgAction::Set } else { ArgAction::Append };
            arg.value_name(spec.name.to_uppercase()).value_hint(ValueHint::FilePath).action(action)
        }
    }
}

impl<Set: ParamFilter> Args for JobFlags<Set> {
    fn augment_args(mut command: Command) -> Command {
        let catalog = catalog();
        for id in catalog.ids().filter(|id| Set::includes(&catalog, *id)) {
            command = command.arg(param_arg(&catalog, id));
        }
        let game = catalog.id(GAME);
        if !Set::includes(&catalog, game) {
            return command;
        }
        command.arg(
            Arg::new(POSITIONAL_GAME)
                .help(format!("A built-in game, or the path of a game file, whose parameters then become flags [default: {}]", catalog[game].default))
                .help_heading(None)
                .value_parser(GameNameParser)
                .conflicts_with(GAME),
        )
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<Set: ParamFilter> FromArgMatches for JobFlags<Set> {
    fn from_arg_matches(matches: &ArgMatches) -> std::result::Result<Self, clap::Error> {
        let catalog = catalog();
        let mut given: Vec<(ParamSpec, String)> = Vec::new();
        for id in catalog.ids().filter(|id| Set::includes(&catalog, *id)) {
            let spec = &catalog[id];
            let mut texts: Vec<&String> =
                matches.get_many(&spec.name).into_iter().flatten().collect();
            if spec.name == GAME {
                texts.extend(matches.get_one::<String>(POSITIONAL_GAME));
            }
            match texts[..] {
                [] => {}
                [text] => given.push((spec.clone(), text.clone())),
                _ => given.push((spec.clone(), joined_files(&texts))),
            }
        }
        Ok(Self { given, set: PhantomData })
    }

    fn update_from_arg_matches(
        &mut self,
        matches: &ArgMatches,
    ) -> std::result::Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

/// Combines the values of a repeated flag into the inline TOML table `{ files = [...] }`.
fn joined_files(texts: &[&String]) -> String {
    let mut parts: Vec<String> = Vec::new();
    for text in texts {
        let is_table = text.trim_start().starts_with('{');
        parts.push(if is_table {
            text.to_string()
        } else {
            toml_edit::Value::from(*text).to_string()
        });
    }
    format!("{{ {FILES_KEY} = [{}] }}", parts.join(", "))
}

/// Returns a better error for the unknown flags where clap's own suggestion would mislead.
pub fn explain_parse_error(error: &clap::Error, arguments: &[OsString]) -> Option<Error> {
    let context = |kind: ContextKind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let argument = context(ContextKind::InvalidArg);
    let is_sweep = arguments.first().is_some_and(|command| command == "sweep");
    if error.kind() != ErrorKind::UnknownArgument {
        return None;
    }
    // Clap would suggest `--die` or `--seed`, where a count means something else.
    let hint = match (argument.as_str(), is_sweep) {
        ("--dice", true) => Some("for two dice, use `--set die=2d6`"),
        ("--dice", false) => Some("for two dice, use `--die 2d6`"),
        ("--seeds", _) => Some("for 50 seeds, use `sweep` with `--set seed=1..50`"),
        _ => None,
    };
    if let Some(hint) = hint {
        return Some(Error::input(format!("there is no flag `{argument}`")).hint(hint));
    }
    if !is_sweep {
        return None;
    }
    let name =
        games::catalog().spec(&normalize_key(argument.trim_start_matches('-')))?.name.clone();
    Some(
        Error::input(format!("`sweep` has no flag `{argument}`"))
            .hint(format!("use `--set {name}=VALUES`")),
    )
}

#[derive(Args)]
pub struct Threads {
    /// Number of threads to use [default: one for each CPU]
    #[arg(long = "threads", value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=MAX_THREADS))]
    pub count: Option<usize>,
}

/// A clap value parser for an integer from 0 to `max`.
pub fn count_up_to(max: u32) -> impl Fn(&str) -> std::result::Result<u32, String> + Clone {
    move |text| parse_count(text, max, warn)
}
