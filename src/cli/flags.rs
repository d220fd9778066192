//! Flags that several commands share. The parameters' own follow from their declarations.

use std::marker::PhantomData;

use clap::builder::{PossibleValuesParser, RangedU64ValueParser};
use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, ValueHint};

use crate::base::error::{Error, Result};
use crate::base::node::plain_name;
use crate::base::number::{Number, with_thousands_point};
use crate::base::terminal::warn;
use crate::experiment::overrides::Override;
use crate::experiment::point::Point;
use crate::games;
use crate::model::params::{GAMES, METHOD};
use crate::param::attachment::PARTS;
use crate::param::catalog::{Catalog, GAME, ParamId};
use crate::param::spec::{Spec, ValueKind};

const MAX_THREADS: u64 = 1024;
const POSITIONAL_GAME: &str = "GAME";

/// Which parameters a command takes as flags.
pub trait FlagSet {
    fn takes(catalog: &Catalog, id: ParamId) -> bool;
}

pub struct EveryParam;

impl FlagSet for EveryParam {
    fn takes(_: &Catalog, _: ParamId) -> bool {
        true
    }
}

/// For a command that plays a single game.
pub struct OneGame;

impl FlagSet for OneGame {
    fn takes(catalog: &Catalog, id: ParamId) -> bool {
        !GAMES.names(&catalog[id]) && !METHOD.names(&catalog[id])
    }
}

/// The parameters of one job, as typed.
pub struct JobFlags<Set> {
    given: Vec<(Spec, String)>,
    set: PhantomData<Set>,
}

impl<Set> JobFlags<Set> {
    pub fn overrides(&self) -> Result<Vec<Override>> {
        let mut overrides: Vec<Override> = Vec::new();
        for (spec, text) in &self.given {
            let flag = format!("--{}", spec.flag());
            let has_bare_comma = text.contains(',') && !text.contains(['(', '[']);
            if matches!(spec.kind, ValueKind::Integer(_)) && has_bare_comma {
                return Err(Error::input(format!("`{flag}` takes one number, with no comma")).hint(
                    "write 10000 or 1e4; to compare several, use `boardsweep sweep` with `--set`",
                ));
            }
            overrides.push(Override::single(&spec.name, &flag, text)?);
        }
        Ok(overrides)
    }

    pub fn point(&self) -> Result<Point> {
        let (point, warnings) = Point::alone(self.overrides()?)?;
        for warning in &warnings {
            warn(warning);
        }
        Ok(point)
    }
}

fn flag(catalog: &Catalog, id: ParamId) -> Arg {
    let spec = &catalog[id];
    let heading = match catalog.owners(id) {
        [only] => format!("Parameters of {only}"),
        _ => "Parameters".to_owned(),
    };
    let mut arg = Arg::new(&spec.name)
        .long(spec.flag())
        .help(format!("{} [default: {}]", spec.help, spec.default_text()))
        .help_heading(heading);
    if spec.flag() != spec.name {
        arg = arg.alias(&spec.name);
    }
    match &spec.kind {
        ValueKind::Integer(_) => arg.value_name("N").allow_negative_numbers(true),
        ValueKind::Flag => arg.value_name("BOOL").num_args(0..=1).default_missing_value("true"),
        ValueKind::Word(words) => {
            arg.value_name("WORD").value_parser(PossibleValuesParser::new(words)).ignore_case(true)
        }
        ValueKind::Die => arg.value_name("DIE"),
        ValueKind::Attachment(_) => {
            let action = if spec.name == GAME { ArgAction::Set } else { ArgAction::Append };
            arg.value_name(spec.name.to_uppercase()).value_hint(ValueHint::FilePath).action(action)
        }
    }
}

impl<Set: FlagSet> Args for JobFlags<Set> {
    fn augment_args(mut command: Command) -> Command {
        let catalog = games::catalog();
        for id in catalog.ids().filter(|id| Set::takes(&catalog, *id)) {
            command = command.arg(flag(&catalog, id));
        }
        let game = catalog.id(GAME);
        if !Set::takes(&catalog, game) {
            return command;
        }
        command.arg(
            Arg::new(POSITIONAL_GAME)
                .help(format!("The game [default: {}]", catalog[game].default))
                .help_heading(None)
                .value_parser(PossibleValuesParser::new(catalog[game].words()))
                .ignore_case(true)
                .conflicts_with(GAME),
        )
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<Set: FlagSet> FromArgMatches for JobFlags<Set> {
    fn from_arg_matches(matches: &ArgMatches) -> std::result::Result<Self, clap::Error> {
        let catalog = games::catalog();
        let mut given: Vec<(Spec, String)> = Vec::new();
        for id in catalog.ids().filter(|id| Set::takes(&catalog, *id)) {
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

/// A flag that is given several times, as an experiment would say it.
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
    format!("{{ {PARTS} = [{}] }}", parts.join(", "))
}

/// For the slips that clap's own message would answer with a wrong turn.
pub fn explain(error: &clap::Error) -> Option<Error> {
    let context = |kind: ContextKind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let (argument, value) = (context(ContextKind::InvalidArg), context(ContextKind::InvalidValue));
    let is_sweep = std::env::args_os().nth(1).is_some_and(|command| command == "sweep");
    let hint = match games::catalog().spec(&plain_name(argument.trim_start_matches('-'))) {
        Some(spec) if is_sweep && error.kind() == ErrorKind::UnknownArgument => {
            let hint = format!("use `--set {}=VALUES`", spec.name);
            return Some(Error::input(format!("`sweep` has no flag `{argument}`")).hint(hint));
        }
        _ if !argument.contains(POSITIONAL_GAME) => return None,
        _ if value.ends_with(".toml") => {
            "`boardsweep sweep` runs an experiment, and `--board` takes a board file"
        }
        _ if value.starts_with("classic") || value.contains('.') => "give a board with `--board`",
        _ => return None,
    };
    Some(Error::input(format!("there is no game {value:?}")).hint(hint))
}

#[derive(Args)]
pub struct Threads {
    /// Threads to use [default: one for each CPU]
    #[arg(long = "threads", value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=MAX_THREADS))]
    pub count: Option<usize>,
}

/// A whole number up to `most`, also typed as `1e6`.
pub fn count_up_to(most: u32) -> impl Fn(&str) -> std::result::Result<u32, String> + Clone {
    move |text| {
        if let Some(warning) = with_thousands_point(text) {
            warn(&warning);
        }
        let count = Number::parse(text)
            .and_then(Number::integer)
            .and_then(|whole| u32::try_from(whole).ok());
        count.filter(|count| *count <= most).ok_or_else(|| {
            format!("give a whole number from 0 to {}", crate::base::words::grouped(most))
        })
    }
}

/// A number from 0 to a million.
pub fn amount(text: &str) -> std::result::Result<f64, String> {
    let amount =
        Number::parse(text).map(Number::real).filter(|amount| (0.0..=1e6).contains(amount));
    amount.ok_or_else(|| {
        "give a number from 0 to 1,000,000, with a decimal point and no unit, such as 0.5".into()
    })
}
