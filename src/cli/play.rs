//! The `play` command, which shows one game turn by turn.

use std::io::IsTerminal;
use std::time::Duration;

use clap::Args;

use super::flags::{self, JobFlags};
use crate::base::cancel::CancelToken;
use crate::base::error::Result;
use crate::base::text::{format_integer, format_probability, format_significant, pluralize};
use crate::cli::terminal::{print, wrapped};
use crate::cli::view::job::heading;
use crate::input::number::parse_non_negative;
use crate::job::Job;
use crate::job::play::{PlayEvent, play};
use crate::model::script::TurnReport;
use crate::model::simulation::Outcome;
use crate::model::simulation::{Simulation, Until};

const FRAME_SECONDS: f64 = 0.25;

/// Play one game and show it turn by turn
#[derive(Args)]
#[command(after_help = "Examples:
  boardsweep play king --seed 7
  boardsweep play --board classic-48 --lasting 729")]
pub struct PlayCommand {
    /// Time to pause after each turn, if the output is a terminal
    /// [default: 0.25 for the king, otherwise 0]
    #[arg(long, value_name = "SECONDS", value_parser = parse_non_negative)]
    delay: Option<f64>,

    /// Show a random one-player game, conditioned on lasting exactly this many turns
    #[arg(long, value_name = "TURNS", value_parser = flags::count_up_to(u32::MAX))]
    lasting: Option<u32>,

    #[command(flatten)]
    job: JobFlags<flags::SingleGameParams>,
}

impl PlayCommand {
    pub fn execute(self, cancel: &CancelToken) -> Result<()> {
        let settings = self.job.point()?.0.settings;
        let job = Job::new(&settings)?;
        let (mut screen, mut last_seat) = (Screen::default(), 0);
        let game = play(&job, self.lasting, cancel, |PlayEvent { turn, frame }| match turn {
            None => {
                // The pauses between turns are deliberate, so they need no progress indicator.
                super::status::stop();
                print(&heading(&settings))?;
                screen = Screen::new(frame.as_deref(), self.delay);
                frame.map_or(Ok(()), |frame| screen.show("Start", Some(frame)))
            }
            Some(TurnReport { round, seat, events }) => {
                last_seat = seat;
                let who = turn_label(round, seat, job.simulation.seating.players);
                screen.show(&format!("{who}: {}", events.join("; ")), frame)
            }
        })?;
        let mut message = describe_outcome(game.outcome, &job.simulation, game.trap_note);
        if let Some(score) = game.outcome.score {
            let whose = if job.simulation.seating.players > 1 {
                format!(", for player {},", last_seat + 1)
            } else {
                String::new()
            };
            message += &format!(" The score{whose} is {}.", format_significant(score.value(), 9));
        }
        if let Some(p) = game.probability {
            message +=
                &format!(" The probability of exactly that length is {}.", format_probability(p));
        }
        print(&wrapped(&message))
    }
}

fn turn_label(round: u64, seat: usize, players: usize) -> String {
    if round == 0 {
        "Setup".to_owned()
    } else if players > 1 {
        format!("Round {round}, player {}", seat + 1)
    } else {
        format!("Turn {round}")
    }
}

/// `trap` is the reason why an unfinished game was abandoned before `max_rounds`.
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

#[derive(Default)]
struct Screen {
    pause: Duration,
    /// The height of the previous frame, which the next one overwrites. `None` if frames are not
    /// redrawn in place.
    frame_lines: Option<usize>,
}

impl Screen {
    /// `frame` is the first one, if the game is shown in frames.
    fn new(frame: Option<&str>, delay: Option<f64>) -> Self {
        let is_terminal = std::io::stdout().is_terminal();
        let seconds = delay.unwrap_or(if frame.is_some() { FRAME_SECONDS } else { 0.0 });
        let (rows, columns) = console::Term::stdout().size();
        let fits = |frame: &str| {
            frame.lines().count() + 3 < rows.into()
                && frame.lines().all(|line| line.chars().count() < columns.into())
        };
        let can_redraw = is_terminal
            && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
            && frame.is_some_and(fits);
        let pause = Duration::from_secs_f64(if is_terminal { seconds } else { 0.0 });
        Self { pause, frame_lines: can_redraw.then_some(0) }
    }

    fn show(&mut self, line: &str, frame: Option<String>) -> Result<()> {
        match (frame, &mut self.frame_lines) {
            (Some(frame), Some(lines)) => {
                let up = if *lines > 0 { format!("\x1b[{lines}A\x1b[J") } else { String::new() };
                let text = wrapped(line) + &frame;
                *lines = text.lines().count();
                print(&(up + &text))?;
            }
            (Some(frame), None) => print(&format!("{line}\n{frame}\n"))?,
            (None, _) => print(&format!("{line}\n"))?,
        }
        std::thread::sleep(self.pause);
        Ok(())
    }
}
