//! Validates a design request into a problem, and runs the search that solves it.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::assessment::Assessment;
use super::criteria::{Criteria, Criterion, Goal, Sense};
use super::layout_report::LayoutReport;
use super::limits::{JumpLimits, jump_count_text};
use super::quantity::PlayerSetup;
use super::request::{DesignOption, Request};
use super::search::SearchResult;
use super::search::score::{Objective, Score};
use super::search::space::{JumpCount, SearchSpace};
use super::search::task::{Search, Termination};
use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Kind, Result};
use crate::base::progress::{Observer, Progress};
use crate::base::text::format_magnitude;
use crate::games::snakes::keys::{BUMP, SQUARES};
use crate::games::snakes::rules::Snakes;
use crate::input::number::Number;
use crate::input::number::parse_non_negative;
use crate::model::params::{MAX_STATES, SEED, UNTIL, parse_players};
use crate::model::simulation::{Seating, Until};
use crate::param::settings::Settings;

/// The default time limit. The default number of tries exceeds it only on large boards.
const DEFAULT_SECONDS: f64 = 8.0;

pub struct Problem {
    pub space: SearchSpace,
    pub criteria: Criteria,
    /// The house rules, on the board that the search starts from.
    rules: Snakes,
    seed: u64,
    /// `None` selects the search method's default.
    pub(super) tries: Option<u64>,
    pub(super) seconds: Option<f64>,
    /// Whether the target's tolerance is the default one of the layout rules.
    ignores_digits: bool,
}

pub struct Solution {
    /// The house rules, on the best board that was found.
    pub rules: Snakes,
    pub assessment: Assessment,
    pub layout: LayoutReport,
    pub termination: Termination,
    pub tries: u64,
    pub boards_scored: u64,
}

impl Problem {
    pub fn new(
        request: &Request,
        settings: &Settings,
        observer: &dyn Observer,
        cancel: &CancelToken,
    ) -> Result<Self> {
        request.check_conflicts()?;
        let (rules, space) = JumpLimits::new(request, observer)?.search_space(settings)?;
        let tries = request.parse(DesignOption::Tries, parse_tries)?;
        let (tries, seconds) =
            match (tries, request.parse(DesignOption::Seconds, parse_non_negative)?) {
                (None, None) => (None, Some(DEFAULT_SECONDS)),
                (None, seconds) => (Some(u64::MAX), seconds),
                given => given,
            };
        let mut criteria = criteria(request, settings, cancel)?;
        // The last digits need boards that the layout rules forbid, so the search would never stop.
        let ignores_digits = space.layout.is_some() && request.get(DesignOption::Within).is_none();
        if let Some(goal) = criteria.goal.as_mut().filter(|_| ignores_digits) {
            goal.ignore_further_digits();
        }
        Ok(Self {
            space,
            criteria,
            rules,
            seed: settings.get(SEED),
            tries,
            seconds,
            ignores_digits,
        })
    }

    /// Searches on the current rayon pool. A cancelled search returns the best board so far.
    pub fn solve(&self, observer: &dyn Observer) -> Result<Solution> {
        let (found, tries, boards_scored) =
            Progress::with_observer(observer, "designing", |progress| {
                let found = self.search_with_preferences(progress);
                (found, progress.work_done.get() as u64, progress.boards_scored.get() as u64)
            });
        let Some(SearchResult { best, termination }) = found? else {
            let jump_count = jump_count_text(&self.space.jump_count);
            return Err(Error::input(format!(
                "found no way to place {jump_count} within the limits"
            ))
            .hint("ask for fewer, or loosen `--min-jump`, `--max-jump` and the excluded squares"));
        };
        // A search that was cut short proves nothing about the boards that it did not try.
        check_is_playable(&best.score, termination, &self.criteria)
            .map_err(|error| self.criteria.cancel.check().err().unwrap_or(error))?;
        let rules = self.rules.with_jumps(best.jumps);
        let assessment = Assessment::new(&rules, &self.criteria)?;
        let deviation = assessment.goal.as_ref().and_then(|goal| goal.deviation);
        let is_inexact = self.ignores_digits
            && deviation.is_some_and(|it| it != 0.0)
            && self.criteria.min_cost() == Some(best.score.cost);
        let termination = if is_inexact && termination.proves_optimality() {
            Termination::CloseEnough
        } else {
            termination
        };
        let layout = LayoutReport::new(self, &rules, deviation, observer)?;
        Ok(Solution { rules, assessment, layout, termination, tries, boards_scored })
    }

    /// Many boards meet a target, so the search can afford the layout's preferences. If it then fails,
    /// it is repeated without them, and each of the two gets half the time.
    fn search_with_preferences(&self, progress: &Progress) -> Result<Option<SearchResult>> {
        let good_enough =
            if self.criteria.goal.is_none() { Some(0.0) } else { self.criteria.clear_miss() };
        let (Some(layout), Some(good_enough)) = (&self.space.layout, good_enough) else {
            return self.search(&self.space, self.tries, self.seconds, progress);
        };
        let layout = layout.with_preferences(matches!(self.space.jump_count, JumpCount::Total(_)));
        let preferred = SearchSpace { layout: Some(layout), ..self.space.clone() };
        let seconds = self.seconds.map(|seconds| seconds / 2.0);
        let Some(first) = self.search(&preferred, self.tries, seconds, progress)? else {
            return Ok(None);
        };
        let is_final =
            first.termination.proves_optimality() || first.termination == Termination::Cancelled;
        if is_final || first.best.score.meets_all(good_enough) {
            return Ok(Some(first));
        }
        let second = match self.search(&self.space, self.tries, seconds, progress) {
            Err(error) if error.kind() == Kind::Interrupted => None,
            second => second?,
        };
        Ok(second.filter(|second| second.best.score.beats(&first.best.score)).or(Some(first)))
    }

    pub(super) fn search(
        &self,
        space: &SearchSpace,
        tries: Option<u64>,
        seconds: Option<f64>,
        progress: &Progress,
    ) -> Result<Option<SearchResult>> {
        progress.time_limit.set(seconds.unwrap_or(0.0));
        let search = Search {
            rules: &self.rules,
            space,
            objective: &self.criteria,
            seed: self.seed,
            tries,
            deadline: seconds.map(|seconds| Instant::now() + Duration::from_secs_f64(seconds)),
            cancel: &self.criteria.cancel,
            progress,
            best_reported: Mutex::default(),
        };
        search.run()
    }
}

fn parse_tries(text: &str) -> std::result::Result<u64, String> {
    let tries = Number::parse(text).and_then(Number::as_integer).filter(|tries| *tries > 0);
    tries.map(i64::unsigned_abs).ok_or("give an integer of 1 or more, such as 50000 or 1e6".into())
}

fn criteria(request: &Request, settings: &Settings, cancel: &CancelToken) -> Result<Criteria> {
    let setup = player_setup(request, settings)?;
    let mut requirements: Vec<Criterion> = Vec::new();
    for text in &request.all(DesignOption::Require) {
        requirements.push(Criterion::condition(text, &setup)?);
    }
    let goal = if let Some(text) = request.get(DesignOption::Target) {
        Some(Goal::target(text, request.parse(DesignOption::Within, parse_non_negative)?, &setup)?)
    } else if let Some(text) = request.get(DesignOption::Minimize) {
        Some(Goal::extremum("--minimize", text, Sense::Minimize, &setup)?)
    } else if let Some(text) = request.get(DesignOption::Maximize) {
        Some(Goal::extremum("--maximize", text, Sense::Maximize, &setup)?)
    } else {
        None
    };
    Ok(Criteria { requirements, goal, setup, cancel: cancel.clone() })
}

fn player_setup(request: &Request, settings: &Settings) -> Result<PlayerSetup> {
    let mut counts = parse_players(&request.all(DesignOption::Players))?;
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
    let minutes_per_turn = request.parse(DesignOption::MinutesPerTurn, parse_non_negative)?;
    if minutes_per_turn == Some(0.0) {
        return Err(Error::input("`--minutes-per-turn` must be above 0"));
    }
    Ok(PlayerSetup { seatings, minutes_per_turn })
}

/// Checks that players who bump each other can be solved on any board that the search may try.
/// Their chain has at most k · nᵏ states, for k players and n squares.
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
        .hint("use fewer players or squares, or raise `--max-states`"));
    }
    Ok(())
}

fn check_is_playable(score: &Score, termination: Termination, criteria: &Criteria) -> Result<()> {
    let which = match termination {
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
