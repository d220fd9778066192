//! `boardsweep play`

use std::io::IsTerminal;
use std::time::Duration;

use clap::Args;

use super::flags::{self, JobFlags};
use crate::base::error::{Error, Result};
use crate::base::stop::Stop;
use crate::base::stream::stream;
use crate::base::words::{chance, counted, grouped};
use crate::cli::terminal::{print, wrapped};
use crate::cli::view::job::heading;
use crate::engine::exact::{Distribution, lasting};
use crate::engine::roll::serial::{Event, Serial};
use crate::engine::tally::Outcome;
use crate::job::Job;
use crate::model::game::{GameRules, Rules};
use crate::model::script::{ScriptedRules, ToldTurn};
use crate::model::simulation::{Simulation, Until};
use crate::model::table::Table;
use crate::param::settings::Settings;

const FRAME_SECONDS: f64 = 0.25;

/// Show one game, turn by turn
#[derive(Args)]
#[command(after_help = "Examples:
  boardsweep play king --seed 7
  boardsweep play --board classic-48 --lasting 729")]
pub struct Play {
    /// Pause after each turn, in a terminal [default: 0.25 for the king, else 0]
    #[arg(long, value_name = "SECONDS", value_parser = flags::amount)]
    delay: Option<f64>,

    /// Show a solo game of exactly this many turns, drawn fairly from all such games
    #[arg(long, value_name = "TURNS", value_parser = flags::count_up_to(u32::MAX))]
    lasting: Option<u32>,

    #[command(flatten)]
    job: JobFlags<flags::OneGame>,
}

impl Play {
    pub fn execute(self, stop: &Stop) -> Result<()> {
        let settings = self.job.point()?.0.settings;
        let job = Job::new(&settings)?;
        match &job.rules {
            GameRules::Tabled(rules) => self.on_table(&settings, &job, rules.as_ref(), stop),
            GameRules::Scripted(script) => self.by_script(&settings, &job, script.as_ref(), stop),
        }
    }

    fn by_script(
        &self,
        settings: &Settings,
        job: &Job,
        script: &dyn ScriptedRules,
        stop: &Stop,
    ) -> Result<()> {
        if self.lasting.is_some() {
            return Err(Error::input("`--lasting` is for the games snakes and king")
                .hint("`--seed` gives another game"));
        }
        begin_telling(settings)?;
        let (seating, mut random) = (job.simulation.seating, stream("play", &job.id().0));
        let pause = self.delay.filter(|_| std::io::stdout().is_terminal()).unwrap_or(0.0);
        let mut referee = script.referee(&job.simulation);
        let ending =
            referee.narrate(&mut random, stop, &mut |ToldTurn { round, seat, doings }| {
                print(&format!(
                    "{}: {}\n",
                    whose_turn(round, seat, seating.players),
                    doings.join("; ")
                ))?;
                std::thread::sleep(Duration::from_secs_f64(pause));
                Ok(())
            })?;
        let outcome = Outcome { rounds: ending.rounds, winner: ending.winner };
        let trap = ending.rounds.is_none().then(|| referee.trap()).flatten();
        print(&wrapped(&verdict(outcome, &job.simulation, trap)))
    }

    fn on_table(
        &self,
        settings: &Settings,
        job: &Job,
        rules: &dyn Rules,
        stop: &Stop,
    ) -> Result<()> {
        let (table, seating) = (rules.table(), job.simulation.seating);
        let mut random = stream("play", &job.id().0);
        if self.lasting.is_some() && seating.players > 1 {
            return Err(
                Error::input("`--lasting` is for a solo game").hint("leave out `--players`")
            );
        }
        let scripted = self
            .lasting
            .map(|turns| lasting::draw(&table, turns.into(), &mut random))
            .transpose()?;

        begin_telling(settings)?;
        let mut screen = Screen::new(rules, vec![table.start(); seating.players], self.delay);
        screen.show("Start")?;
        let mut observe = |event: Event| stop.check().and_then(|()| screen.observe(event));
        let outcome = match scripted {
            Some(rolls) => replay(&table, &rolls, observe)?,
            None => Serial::new(&table, &job.simulation).play(&mut random, &mut observe)?,
        };
        let trap = rules.trap_note(&table).filter(|_| screen.round < job.simulation.max_rounds);
        let mut verdict = verdict(outcome, &job.simulation, trap);
        let odds = self
            .lasting
            .and_then(|turns| Distribution::new(&table, seating).chance(turns.into()))
            .filter(|p| *p > 0.0);
        verdict
            .extend(odds.map(|p| format!(" The chance of exactly that length is {}.", chance(p))));
        print(&wrapped(&verdict))
    }
}

fn whose_turn(round: u64, seat: usize, players: usize) -> String {
    if players > 1 {
        format!("Round {round}, player {}", seat + 1)
    } else {
        format!("Turn {round}")
    }
}

/// `trap` says why an unfinished game was given up early.
fn verdict(outcome: Outcome, simulation: &Simulation, trap: Option<String>) -> String {
    let seating = simulation.seating;
    match (outcome.rounds, outcome.winner.map(|seat| seat + 1), trap) {
        (Some(turns), _, _) if seating.players == 1 => {
            format!("The game took {}.", counted(turns, "turn"))
        }
        (Some(rounds), Some(winner), _) if seating.until == Until::First => {
            format!("Player {winner} wins in round {}.", grouped(rounds))
        }
        (Some(rounds), Some(winner), _) => {
            format!(
                "Player {winner} finished first, and all had finished in round {}.",
                grouped(rounds)
            )
        }
        (Some(rounds), None, _) => {
            format!("The game ended in round {}, with no winner.", grouped(rounds))
        }
        (None, _, Some(note)) => format!("This game can no longer end: {note}."),
        (None, _, None) => format!(
            "The game had not ended after `max_rounds`, {}.",
            grouped(simulation.max_rounds)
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
    rules: &'a dyn Rules,
    tokens: Vec<u32>,
    start: u32,
    round: u64,
    /// What has happened in this turn so far.
    doings: Vec<String>,
    pause: Duration,
    /// Each frame is drawn over the last, which has this many lines.
    frame_lines: Option<usize>,
}

impl<'a> Screen<'a> {
    fn new(rules: &'a dyn Rules, tokens: Vec<u32>, delay: Option<f64>) -> Self {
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
            doings: Vec::new(),
            pause,
            frame_lines: can_redraw.then_some(0),
        }
    }

    fn observe(&mut self, event: Event) -> Result<()> {
        match event {
            Event::Roll { state, face } => self.doings.push(self.rules.narrate(state, face)),
            Event::Bump { seat } => {
                self.tokens[seat] = self.start;
                self.doings.push(format!("sends player {} back to the start", seat + 1));
            }
            Event::TurnEnd { round, seat, state } => {
                (self.tokens[seat], self.round) = (state, round);
                let who = whose_turn(round, seat, self.tokens.len());
                let doings = std::mem::take(&mut self.doings).join("; ");
                return self.show(&format!("{who}: {doings}"));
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
fn begin_telling(settings: &Settings) -> Result<()> {
    super::status::stop();
    print(&heading(settings))
}
