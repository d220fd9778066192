//! `boardsweep design`

mod limits;
mod view;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::{ArgGroup, Args};

use super::board;
use super::board::files::BoardFiles;
use super::flags::{self, JobFlags, ParamFilter, Threads};
use super::output::check_destinations;
use super::progress::with_status;
use super::signals;
use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Result};
use crate::base::text::{format_duration, format_integer, format_magnitude, format_significant};
use crate::cli::terminal::{print, print_stderr};
use crate::design::assessment::Assessment;
use crate::design::criteria::{Criteria, Criterion, Goal, Sense};
use crate::design::quantity::PlayerSetup;
use crate::design::search::SearchResult;
use crate::design::search::score::Score;
use crate::design::search::space::SearchSpace;
use crate::design::search::task::{Search, Termination};
use crate::design::search::tracker::ProgressTracker;
use crate::experiment::point::Point;
use crate::games::snakes::game::NAME;
use crate::games::snakes::keys::{BOARD, BUMP, SQUARES};
use crate::games::snakes::rules::Snakes;
use crate::input::int_list;
use crate::input::number::Number;
use crate::model::params::{MAX_STATES, SEED, UNTIL};
use crate::model::simulation::{Seating, Until};
use crate::param::catalog::{Catalog, ParamId};
use crate::param::settings::Settings;
use crate::param::spec::Role;
use crate::sweep::with_threads;
use limits::{JumpLimits, amount_text};
use view::DesignView;

/// The default tries take less on the usual boards. This ends them on large ones.
const DEFAULT_SECONDS: f64 = 8.0;

/// Search for a board that plays as you wish
#[derive(Args)]
#[command(
    group(ArgGroup::new("goal").args(["target", "minimize", "maximize"])),
    after_help = "Examples:
  boardsweep design --jumps 10 --target mean=66.978705 --save ibm.toml
  boardsweep design --size 8 --snakes 3 --ladders 3 --min-jump 8 --no-snakes 57..64 \\
      --players 2,3 --minutes-per-turn 0.25 --minimize p_over_20min \\
      --require 'mean_minutes >= 10 and mean_minutes <= 15' --pdf kids.pdf
  boardsweep design --board classic --change 2 --minimize q99

Ctrl-C gives the best board so far. If no board meets the requirements, the nearest is shown and
the exit status is 1."
)]
pub struct DesignCommand {
    /// A condition on the exact columns, such as 'mean >= 20 and crossings == 0'; may be repeated
    #[arg(long, value_name = "CONDITION", allow_hyphen_values = true)]
    require: Vec<String>,

    /// Bring a column as near as possible to a value, such as mean=30
    #[arg(long, value_name = "COLUMN=VALUE")]
    target: Option<String>,

    /// Take any miss of the target up to this as a hit, and then prefer fewer crossings
    #[arg(long, value_name = "MISS", requires = "target", value_parser = flags::parse_non_negative)]
    within: Option<f64>,

    /// Make a formula of the exact columns as small as possible, such as q99 or 'sd / mean'
    #[arg(long, alias = "minimise", value_name = "FORMULA", allow_hyphen_values = true)]
    minimize: Option<String>,

    /// Make a formula as large as possible
    #[arg(long, alias = "maximise", value_name = "FORMULA", allow_hyphen_values = true)]
    maximize: Option<String>,

    /// Numbers of players, such as 2,3: requirements hold for each, and the worst is the score
    /// [default: 1]
    #[arg(long, value_name = "LIST")]
    players: Vec<String>,

    /// How long a turn takes, for mean_minutes and for columns such as p_over_20min
    #[arg(long, value_name = "MINUTES", value_parser = flags::parse_non_negative)]
    minutes_per_turn: Option<f64>,

    /// Boards to try; with a seed, it gives one board on any threads [default: a few seconds' worth]
    #[arg(long, value_name = "N", value_parser = parse_tries)]
    tries: Option<u64>,

    /// Search for at most this long [default: 8, or no limit with --tries]
    #[arg(long, value_name = "SECONDS", value_parser = flags::parse_non_negative)]
    seconds: Option<f64>,

    /// Print the board and its figures as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    threads: Threads,

    #[command(flatten)]
    limits: JumpLimits,

    #[command(flatten)]
    files: BoardFiles,

    #[command(flatten)]
    job: JobFlags<DesignParams>,
}

fn parse_tries(text: &str) -> std::result::Result<u64, &'static str> {
    let tries = Number::parse(text).and_then(Number::as_integer).filter(|tries| *tries > 0);
    tries.map(i64::unsigned_abs).ok_or("give a whole number of 1 or more, such as 50000 or 1e6")
}

/// The parameters of the game but for those of a random board, whose place the search takes.
struct DesignParams;

impl ParamFilter for DesignParams {
    fn includes(catalog: &Catalog, id: ParamId) -> bool {
        let spec = &catalog[id];
        let is_game_param = catalog.owners(id).iter().any(|game| game == NAME);
        (is_game_param && spec.role != Role::Layout)
            || [BOARD.name, SEED.name, UNTIL.name, MAX_STATES.name].contains(&spec.name.as_str())
    }
}

impl DesignCommand {
    pub fn execute(self, cancel: &CancelToken) -> Result<()> {
        let (Point { settings, .. }, inputs) = self.job.point()?;
        let (rules, space) = self.limits.read(&settings)?;
        let criteria = self.criteria(&settings, cancel)?;
        let json = self.json.then(|| PathBuf::from("-"));
        let mut outputs = vec![("--json", json.as_ref())];
        outputs.extend(self.files.paths());
        let is_stdout_taken = check_destinations(&outputs, &inputs)?;
        self.files.check()?;

        signals::extend_grace_period();
        let SearchResult { best, termination: ending } =
            self.search(&rules, &space, &criteria, settings.get(SEED))?;
        check_is_playable(&best.score, ending, &criteria)?;
        let rules = rules.with_jumps(best.jumps);
        let assessment = Assessment::new(&rules, &criteria)?;
        let view = DesignView {
            settings: &settings,
            space: &space,
            criteria: &criteria,
            board: rules.board(),
            assessment: &assessment,
            ending,
        };
        // Whichever of these fails, the other has kept the board.
        let written = self.files.write(&rules, &assessment.times);
        if self.json {
            let facts =
                board::compute_facts(&rules, board::DEFAULT_ROUTES, &CancelToken::default())?;
            let mut object = board::facts::json(rules.board(), &facts);
            view.add_json(&mut object);
            print(&format!("{:#}\n", serde_json::Value::Object(object)))?;
        } else if is_stdout_taken {
            print_stderr(&console::strip_ansi_codes(view.text().trim_end()));
        } else {
            print(&view.text())?;
        }
        written?;
        if assessment.failures.is_empty() {
            return Ok(());
        }
        let (message, hint) = view.failure_message();
        Err(Error::failed(message).hint(hint))
    }

    fn criteria(&self, settings: &Settings, cancel: &CancelToken) -> Result<Criteria> {
        let mut counts = int_list::parse_players(&self.players)?;
        if counts.is_empty() {
            counts.push(1);
        }
        let mut seatings: Vec<Seating> = Vec::new();
        for players in counts {
            let bump = settings.get(BUMP) && players > 1;
            if bump {
                check_has_exact_answer(settings, players)?;
            }
            seatings.push(Seating { players, until: settings.get(UNTIL), bump });
        }
        if self.minutes_per_turn == Some(0.0) {
            return Err(Error::input("`--minutes-per-turn` must be above 0"));
        }
        let setup = PlayerSetup { seatings, minutes_per_turn: self.minutes_per_turn };
        let mut requirements: Vec<Criterion> = Vec::new();
        for text in &self.require {
            requirements.push(Criterion::condition(text, &setup)?);
        }
        let goal = if let Some(text) = &self.target {
            Some(Goal::target(text, self.within, &setup)?)
        } else if let Some(text) = &self.minimize {
            Some(Goal::extremum("--minimize", text, Sense::Minimize, &setup)?)
        } else if let Some(text) = &self.maximize {
            Some(Goal::extremum("--maximize", text, Sense::Maximize, &setup)?)
        } else {
            None
        };
        Ok(Criteria { requirements, goal, setup, cancel: cancel.clone() })
    }

    fn search(
        &self,
        rules: &Snakes,
        space: &SearchSpace,
        criteria: &Criteria,
        seed: u64,
    ) -> Result<SearchResult> {
        let (tries, seconds) = match (self.tries, self.seconds) {
            (None, None) => (None, Some(DEFAULT_SECONDS)),
            (None, seconds) => (Some(u64::MAX), seconds),
            given => given,
        };
        let (started, tracker) = (Instant::now(), Arc::new(ProgressTracker::default()));
        let search = Search {
            rules,
            space,
            objective: criteria,
            seed,
            tries,
            deadline: seconds.map(|seconds| started + Duration::from_secs_f64(seconds)),
            cancel: &criteria.cancel,
            tracker: &tracker,
        };
        let (shown, sense) =
            (Arc::clone(&tracker), criteria.goal.as_ref().map(|it| it.sense.clone()));
        let status = move |elapsed: f64| {
            let tries_fraction = shown.tries() as f64 / shown.planned_tries().max(1) as f64;
            let time_fraction = seconds.map_or(0.0, |seconds| elapsed / seconds);
            let mut details =
                vec![format!("{} boards scored", format_magnitude(shown.boards_scored() as f64))];
            if let Some(best) = shown.best() {
                details.push(best_text(&best, sense.as_ref()));
            }
            (tries_fraction.max(time_fraction).min(1.0), details)
        };
        let found =
            with_status("designing", status, || with_threads(self.threads.count, || search.run()))?;
        let Some(found) = found else {
            let amount = amount_text(&space.jump_count);
            return Err(Error::input(format!("found no way to place {amount} within the limits"))
                .hint(
                    "ask for fewer, or loosen `--min-jump`, `--max-jump` and the barred squares",
                ));
        };
        let suffix = match found.termination {
            Termination::TimeLimit if self.seconds.is_none() => "; `--seconds` allows longer",
            Termination::Cancelled => "; this is the best board so far",
            _ => "",
        };
        print_stderr(&format!(
            "Boards scored: {}, in {} tries and {}{suffix}.",
            format_integer(tracker.boards_scored()),
            format_integer(tracker.tries()),
            format_duration(started.elapsed().as_secs_f64()),
        ));
        Ok(found)
    }
}

/// For players who bump each other, on whichever board the search may come to.
fn check_has_exact_answer(settings: &Settings, players: usize) -> Result<()> {
    if settings.get(UNTIL) == Until::All {
        return Err(Error::input("with `--bump`, `--until all` has no exact answer"));
    }
    let states = players as f64 * f64::from(settings.get(SQUARES)).powi(players as i32);
    if states > settings.get(MAX_STATES) as f64 {
        return Err(Error::input(format!(
            "{players} players who bump each other may need {} states for each board",
            format_magnitude(states)
        ))
        .hint("take fewer players or squares, or raise `--max-states`"));
    }
    Ok(())
}

fn best_text(best: &Score, sense: Option<&Sense>) -> String {
    if !best.is_acceptable() {
        return "none meets the requirements yet".into();
    }
    match sense {
        Some(Sense::Minimize) => format!("the least is {}", format_significant(best.cost, 6)),
        Some(Sense::Maximize) => format!("the most is {}", format_significant(-best.cost, 6)),
        Some(Sense::Target { .. }) => {
            format!("the nearest is within {}", format_significant(best.cost, 2))
        }
        None => format!("the fewest crossings are {}", best.crossings),
    }
}

fn check_is_playable(score: &Score, ending: Termination, criteria: &Criteria) -> Result<()> {
    let which = match ending {
        Termination::Exhausted(_) => "every board that the limits allow",
        _ => "every board that was tried",
    };
    if score.traps > 0 {
        return Err(Error::failed(format!("a token can get stuck for ever on {which}")).hint(
            "a die that cannot roll 1 may need `--overshoot win`, or a snake near the last square",
        ));
    }
    match &criteria.goal {
        Some(goal) if score.cost == f64::INFINITY && score.is_acceptable() => {
            let error = Error::failed(format!("this formula has no finite value on {which}"));
            Err(error.at(&goal.criterion.formula.span))
        }
        _ => Ok(()),
    }
}
