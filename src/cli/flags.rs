//! Flags that several commands share. The parameters' own follow from their declarations.

use clap::builder::{PossibleValuesParser, RangedU64ValueParser};
use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches, ValueHint};

use crate::base::error::{Error, Result};
use crate::base::node::plain_name;
use crate::base::number::Number;
use crate::base::terminal::warn;
use crate::experiment::overrides::Override;
use crate::experiment::point::Point;
use crate::games::params::{Kind, Param};
use crate::games::{GAME_NAMES, snakes};

const MAX_THREADS: u64 = 1024;
const POSITIONAL_GAME: &str = "GAME";

/// Which parameters a command takes.
pub const ALL: u8 = 0;
pub const ONE_GAME: u8 = 1;
pub const ONE_TOKEN: u8 = 2;

fn takes(scope: u8, param: Param) -> bool {
    let is_for_many = matches!(param, Param::Games | Param::Method);
    let is_for_play = matches!(
        param,
        Param::Game | Param::Players | Param::Until | Param::Bump | Param::MaxRounds
    );
    match scope {
        ONE_GAME => !is_for_many,
        ONE_TOKEN => !is_for_many && !is_for_play && param.belongs_to(snakes::NAME),
        _ => true,
    }
}

/// The parameters of one job, as typed.
pub struct JobFlags<const SCOPE: u8>(Vec<(Param, String)>);

impl<const SCOPE: u8> JobFlags<SCOPE> {
    pub fn point(&self) -> Result<Point> {
        let value = |(param, text): &(Param, String)| {
            let flag = format!("--{}", param.flag());
            if matches!(param.spec().kind, Kind::Integer(..))
                && text.contains(',')
                && !text.contains(['(', '['])
            {
                return Err(Error::input(format!("`{flag}` takes one number, with no comma"))
                    .hint("write 10000 or 1e4; to compare several, use `boardsweep sweep` with `--set`"));
            }
            Override::single(param.name(), &flag, text)
        };
        let (point, warnings) = Point::alone(self.0.iter().map(value).collect::<Result<_>>()?)?;
        warnings.iter().for_each(|warning| warn(warning));
        Ok(point)
    }
}

fn flag(param: Param) -> Arg {
    let spec = param.spec();
    let heading = match spec.games {
        [only] => format!("Parameters of {only}"),
        _ => "Parameters".to_owned(),
    };
    let arg = Arg::new(spec.name)
        .long(param.flag())
        .help(format!("{} [default: {}]", spec.help, param.default_text()))
        .help_heading(heading);
    let arg = if param.flag() == spec.name { arg } else { arg.alias(spec.name) };
    match spec.kind {
        Kind::Integer(..) => arg.value_name("N").allow_negative_numbers(true),
        Kind::Flag => arg.value_name("BOOL").num_args(0..=1).default_missing_value("true"),
        Kind::Word(words) => {
            arg.value_name("WORD").value_parser(PossibleValuesParser::new(words)).ignore_case(true)
        }
        Kind::Die => arg.value_name("DIE"),
        Kind::Board => arg.value_name("BOARD").value_hint(ValueHint::FilePath),
    }
}

impl<const SCOPE: u8> Args for JobFlags<SCOPE> {
    fn augment_args(command: Command) -> Command {
        let command = command.args(
            Param::ALL.iter().filter(|param| takes(SCOPE, **param)).map(|param| flag(*param)),
        );
        if !takes(SCOPE, Param::Game) {
            return command;
        }
        let game = Arg::new(POSITIONAL_GAME)
            .help(format!("The game [default: {}]", GAME_NAMES[0]))
            .help_heading(None);
        command
            .arg(game.value_parser(GAME_NAMES).ignore_case(true).conflicts_with(Param::Game.name()))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<const SCOPE: u8> FromArgMatches for JobFlags<SCOPE> {
    fn from_arg_matches(matches: &ArgMatches) -> std::result::Result<Self, clap::Error> {
        let ids = Param::ALL
            .iter()
            .map(|param| (*param, param.name()))
            .chain([(Param::Game, POSITIONAL_GAME)]);
        let given =
            |(param, id): (Param, &str)| Some((param, matches.get_one::<String>(id)?.clone()));
        Ok(Self(ids.filter(|(param, _)| takes(SCOPE, *param)).filter_map(given).collect()))
    }

    fn update_from_arg_matches(
        &mut self,
        matches: &ArgMatches,
    ) -> std::result::Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

/// For the slips that clap's own message would answer with a wrong turn.
pub fn explain(error: &clap::Error) -> Option<Error> {
    let context = |kind: ContextKind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let (argument, value) = (context(ContextKind::InvalidArg), context(ContextKind::InvalidValue));
    let is_sweep = std::env::args_os().nth(1).is_some_and(|command| command == "sweep");
    let hint = match Param::named(&plain_name(argument.trim_start_matches('-'))) {
        Some(param) if is_sweep && error.kind() == ErrorKind::UnknownArgument => {
            let hint = format!("use `--set {}=VALUES`", param.name());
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
