//! Plays one game of a job, and reports each turn to a callback.

use std::sync::Arc;

use super::Job;
use super::model::Model;
use crate::base::cancel::CancelToken;
use crate::base::error::{Error, Result};
use crate::base::random::{RandomStream, seeded_stream};
use crate::engine::roll::serial::{Event, Serial};
use crate::engine::table::conditioned;
use crate::model::game::{GameRules, TabularRules};
use crate::model::script::TurnReport;
use crate::model::simulation::Outcome;
use crate::model::table::Table;

pub struct PlayEvent {
    /// `None` for the first event, which is the start of the game.
    pub turn: Option<TurnReport>,
    /// A text picture of the position after the turn, if the game draws one.
    pub frame: Option<String>,
}

pub struct PlayedGame {
    pub outcome: Outcome,
    /// Why an unfinished game was abandoned before `max_rounds`.
    pub trap_note: Option<String>,
    /// The probability of the length given by `lasting`, unless it is too small to compute.
    pub probability: Option<f64>,
}

/// With `lasting`, samples a one-player game conditioned on lasting exactly that many turns. Bad
/// input is rejected before the first event.
pub fn play(
    job: &Job,
    lasting: Option<u32>,
    cancel: &CancelToken,
    mut on_event: impl FnMut(PlayEvent) -> Result<()>,
) -> Result<PlayedGame> {
    let mut rng = seeded_stream("play", &job.id().0);
    match &job.rules {
        GameRules::Tabular(rules) => {
            play_tabular(job, rules.as_ref(), lasting, &mut rng, cancel, on_event)
        }
        GameRules::Scripted(_) if lasting.is_some() => {
            Err(Error::input("`--lasting` works only with the games snakes and king")
                .hint("use `--seed` to see a different game"))
        }
        GameRules::Scripted(script) => {
            on_event(PlayEvent { turn: None, frame: None })?;
            let mut runner = script.runner(&job.simulation);
            let mut on_turn = |turn| on_event(PlayEvent { turn: Some(turn), frame: None });
            let result = runner.narrate(&mut rng, cancel, &mut on_turn)?;
            Ok(PlayedGame {
                outcome: result,
                trap_note: result.rounds.is_none().then(|| runner.trap_note()).flatten(),
                probability: None,
            })
        }
    }
}

fn play_tabular(
    job: &Job,
    rules: &dyn TabularRules,
    lasting: Option<u32>,
    rng: &mut RandomStream,
    cancel: &CancelToken,
    mut on_event: impl FnMut(PlayEvent) -> Result<()>,
) -> Result<PlayedGame> {
    let (table, players) = (Arc::new(rules.table()), job.simulation.seating.players);
    if lasting.is_some() && players > 1 {
        return Err(
            Error::input("`--lasting` works only with one player").hint("leave out `--players`")
        );
    }
    let sampled_rolls =
        lasting.map(|turns| conditioned::sample_game(&table, turns.into(), rng)).transpose()?;

    let (mut tokens, mut actions, mut last_round) = (vec![table.start(); players], Vec::new(), 0);
    on_event(PlayEvent { turn: None, frame: rules.frame(&tokens) })?;
    let observe = |event: Event| {
        cancel.check()?;
        match event {
            Event::Roll { state, face } => actions.push(rules.describe_move(state, face)),
            Event::Bump { seat } => {
                tokens[seat] = table.start();
                actions.push(format!("sends player {} back to the start", seat + 1));
            }
            Event::TurnEnd { round, seat, state } => {
                (tokens[seat], last_round) = (state, round);
                let turn = TurnReport { round, seat, events: std::mem::take(&mut actions) };
                on_event(PlayEvent { turn: Some(turn), frame: rules.frame(&tokens) })?;
            }
        }
        Ok(())
    };
    let outcome = match sampled_rolls {
        Some(rolls) => replay(&table, &rolls, observe)?,
        None => Serial::new(&table, &job.simulation).play(rng, observe)?,
    };
    let trap_note = rules.trap_note(&table).filter(|_| last_round < job.simulation.max_rounds);
    let mut probability: Option<f64> = None;
    if let Some(turns) = lasting {
        let model = Model::independent(table);
        let distribution = model.distribution(job, cancel)?.ok();
        probability = distribution.and_then(|mut it| it.pmf(turns.into())).filter(|p| *p > 0.0);
        cancel.check()?;
    }
    Ok(PlayedGame { outcome, trap_note, probability })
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
    Ok(Outcome { rounds: Some(round), winner: Some(0), ..Outcome::default() })
}
