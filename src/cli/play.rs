//! `boardsweep play`

use std::io::IsTerminal;
use std::time::Duration;

use clap::Args;

use super::flags::{self, JobFlags};
use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Result};
use crate::base::random::seeded_stream;
use crate::base::text::{format_integer, format_probability, pluralize};
use crate::cli::terminal::{print, wrapped};
use crate::cli::view::job::heading;
use crate::engine::roll::serial::{Event, Serial};
use crate::engine::table::{Distribution, conditioned};
use crate::engine::tally::Outcome;
use crate::job::Job;
use crate::model::game::{GameRules, TabularRules};
use crate::model::script::{ScriptedRules, TurnReport};
use crate::model::simulation::{Simulation, Until};
use crate::model::table::Table;
use crate::param::settings::Settings;

const FRAME_SECONDS: f64 = 0.25;

/// Show one game, turn by turn
#[derive(Args)]
#[command(after_help = "Examples:
  boardsweep play king --seed 7
  boardsweep play --board classic-48 --lasting 729")]
pub struct PlayCommand {
    /// Pause after each turn, in a terminal [default: 0.25 for the king, else 0]
    #[arg(long, value_name = "SECONDS", value_parser = flags::parse_non_negative)]
    delay: Option<f64>,

    /// Show a solo game of exactly this many turns, drawn fairly from all such games
    #[arg(long, value_name = "TURNS", value_parser = flags::count_up_to(u32::MAX))]
    lasting: Option<u32>,

    #[command(flatten)]
    job: JobFlags<flags::SingleGameParams>,
}

impl PlayCommand {
    pub fn execute(self, cancel: &CancelToken) -> Result<()> {
        let settings = self.job.point()?.0.settings;
        let job = Job::new(&settings)?;
        match &job.rules {
            GameRules::Tabular(rules) => self.play_tabled(&settings, &job, rules.as_ref(), cancel),
            GameRules::Scripted(script) => {
                self.play_scripted(&settings, &job, script.as_ref(), cancel)
            }
        }
    }

    fn play_scripted(
        &self,
        settings: &Settings,
        job: &Job,
        script: &dyn ScriptedRules,
        cancel: &CancelToken,
    ) -> Result<()> {
        if self.lasting.is_some() {
            return Err(Error::input("`--lasting` is for the games snakes and king")
                .hint("`--seed` gives another game"));
        }
        begin_narration(settings)?;
        let (seating, mut rng) = (job.simulation.seating, seeded_stream("play", &job.id().0));
        let pause = self.delay.filter(|_| std::io::stdout().is_terminal()).unwrap_or(0.0);
        let mut interpreter = script.runner(&job.simulation);
        let ending = interpreter.narrate(
            &mut rng,
            cancel,
            &mut |TurnReport { round, seat, events: actions }| {
                print(&format!(
                    "{}: {}\n",
                    turn_label(round, seat, seating.players),
                    actions.join("; ")
                ))?;
                std::thread::sleep(Duration::from_secs_f64(pause));
                Ok(())
            },
        )?;
        let outcome = Outcome { rounds: ending.rounds, winner: ending.winner };
        let trap = ending.rounds.is_none().then(|| interpreter.trap_note()).flatten();
        print(&wrapped(&describe_outcome(outcome, &job.simulation, trap)))
    }

    fn play_tabled(
        &self,
        settings: &Settings,
        job: &Job,
        rules: &dyn TabularRules,
        cancel: &CancelToken,
    ) -> Result<()> {
        let (table, seating) = (rules.table(), job.simulation.seating);
        let mut rng = seeded_stream("play", &job.id().0);
        if self.lasting.is_some() && seating.players > 1 {
            return Err(
                Error::input("`--lasting` is for a solo game").hint("leave out `--players`")
            );
        }
        let sampled_rolls = self
            .lasting
            .map(|turns| conditioned::sample_game(&table, turns.into(), &mut rng))
            .transpose()?;

        begin_narration(settings)?;
        let mut screen = Screen::new(rules, vec![table.start(); seating.players], self.delay);
        screen.show("Start")?;
        let mut observe = |event: Event| cancel.check().and_then(|()| screen.observe(event));
        let outcome = match sampled_rolls {
            Some(rolls) => replay(&table, &rolls, observe)?,
            None => Serial::new(&table, &job.simulation).play(&mut rng, &mut observe)?,
        };
        let trap = rules.trap_note(&table).filter(|_| screen.round < job.simulation.max_rounds);
        let mut message = describe_outcome(outcome, &job.simulation, trap);
        let probability = self
            .lasting
            .and_then(|turns| Distribution::new(&table, seating).pmf(turns.into()))
            .filter(|p| *p > 0.0);
        message.extend(
            probability.map(|p| {
                format!(" The chance of exactly that length is {}.", format_probability(p))
            }),
        );
        print(&wrapped(&message))
    }
}

fn turn_label(round: u64, seat: usize, players: usize) -> String {
    if players > 1 {
        format!("Round {round}, player {}", seat + 1)
    } else {
        format!("Turn {round}")
    }
}

/// `trap` says why an unfinished game was given up early.
fn describe_outcome(outcome: Outcome, simulation: &Simulation, trap: Option<String>) -> String {
    let seating = simulation.seating;
    match (outcome.rounds, outcome.winner.map(|seat| seat + 1), trap) {
        (Some(turns), _, _) if seating.players == 1 => {
            format!("The game took {}.", pluralize(turns, "turn"))
        }
        (Some(rounds), Some(winner), _) if seating.until == Until::First => {
            format!("Player {winner} wins in round {}.", format_integer(rounds))
        }
        (Some(rounds), Some(winner), _) => {
            format!(
                "Player {winner} finished first, and all had finished in round {}.",
                format_integer(rounds)
            )
        }
        (Some(rounds), None, _) => {
            format!("The game ended in round {}, with no winner.", format_integer(rounds))
        }
        (None, _, Some(note)) => format!("This game can no longer end: {note}."),
        (None, _, None) => format!(
            "The game had not ended after `max_rounds`, {}.",
            format_integer(simulation.max_rounds)
        ),
    }
}

fn replay(
    table: &Table,
    rolls: &[(u32, usize)],
    mut observe: impl FnMut(Event) -> Result<()>,
) -> Result<Outcome> {
    let mut round: u64 = 0;
    for &(state, face) in rolls {
        observe(Event::Roll { state, face })?;
        let step = table.moves(state)[face];
        if !step.is_again() {
            round += 1;
            observe(Event::TurnEnd { round, seat: 0, state: step.to() })?;
        }
    }
    Ok(Outcome { rounds: Some(round), winner: Some(0) })
}

struct Screen<'a> {
    rules: &'a dyn TabularRules,
    tokens: Vec<u32>,
    start: u32,
    round: u64,
    /// What has happened in this turn so far.
    actions: Vec<String>,
    pause: Duration,
    /// Each frame is drawn over the last, which has this many lines.
    frame_lines: Option<usize>,
}

impl<'a> Screen<'a> {
    fn new(rules: &'a dyn TabularRules, tokens: Vec<u32>, delay: Option<f64>) -> Self {
        let is_terminal = std::io::stdout().is_terminal();
        let frame = rules.frame(&tokens);
        let seconds = delay.unwrap_or(if frame.is_some() { FRAME_SECONDS } else { 0.0 });
        let (rows, columns) = console::Term::stdout().size();
        let fits = |frame: String| {
            frame.lines().count() + 3 < rows.into()
                && frame.lines().all(|line| line.chars().count() < columns.into())
        };
        let can_redraw = is_terminal
            && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
            && frame.is_some_and(fits);
        let pause = Duration::from_secs_f64(if is_terminal { seconds } else { 0.0 });
        Self {
            rules,
            start: tokens[0],
            tokens,
            round: 0,
            actions: Vec::new(),
            pause,
            frame_lines: can_redraw.then_some(0),
        }
    }

    fn observe(&mut self, event: Event) -> Result<()> {
        match event {
            Event::Roll { state, face } => self.actions.push(self.rules.describe_move(state, face)),
            Event::Bump { seat } => {
                self.tokens[seat] = self.start;
                self.actions.push(format!("sends player {} back to the start", seat + 1));
            }
            Event::TurnEnd { round, seat, state } => {
                (self.tokens[seat], self.round) = (state, round);
                let who = turn_label(round, seat, self.tokens.len());
                let actions = std::mem::take(&mut self.actions).join("; ");
                return self.show(&format!("{who}: {actions}"));
            }
        }
        Ok(())
    }

    fn show(&mut self, line: &str) -> Result<()> {
        match (self.rules.frame(&self.tokens), &mut self.frame_lines) {
            (Some(frame), Some(lines)) => {
                let up = if *lines > 0 { format!("\x1b[{lines}A\x1b[J") } else { String::new() };
                let text = wrapped(line) + &frame;
                *lines = text.lines().count();
                print(&(up + &text))?;
            }
            (Some(frame), None) => print(&format!("{line}\n{frame}\n"))?,
            (None, _) if self.round == 0 => return Ok(()),
            (None, _) => print(&format!("{line}\n"))?,
        }
        std::thread::sleep(self.pause);
        Ok(())
    }
}

/// From here on, a pause is part of the show, and no wait.
fn begin_narration(settings: &Settings) -> Result<()> {
    super::status::stop();
    print(&heading(settings))
}
