//! The movement rules of Snakes & Ladders, and their compilation to a transition table.

use std::ops::Range;

use super::attachment::{JUMPS, SPECIAL_SQUARES};
use super::board::{Board, Jump};
use super::features::Features;
use super::house_rules::HouseRules;
use super::keys::{BOARD, Overshoot, SQUARES};
use super::random::RandomBoardSpec;
use super::special::SquareEffect;
use super::stats::on_demand;
use crate::base::cancel::CancelToken;
use crate::base::datum::Datum;
use crate::base::error::{Error, Kind, Result};
use crate::base::text::format_integer;
use crate::model::game::{OnDemand, SideTable, TabularRules, describe_squares};
use crate::model::simulation::Seating;
use crate::model::table::{Face, Move, Table};
use crate::param::settings::Settings;

/// Only `forfeit_after` with many `roll_again` squares can exceed this limit.
const MAX_STATES: u64 = 1_000_000;

/// A board under house rules.
///
/// The states come in three ranges:
/// 1. The squares below the last.
/// 2. With `forfeit_after`, mid-turn states. They come in layers, each with a state for every
///    square that the turn may have started on: see `Self::decode_state`.
/// 3. A state for each `miss_turn` square, in which a token waits for its turn to pass.
#[derive(Clone, Debug)]
pub struct Snakes {
    board: Board,
    house: HouseRules,
    /// The number of random boards that were rejected before this one.
    redraws: Option<u32>,
    /// For each square, the target of its jump, or the square itself if it has none.
    jump_end: Vec<u32>,
    /// The number rolled for each face of the transition table.
    rolls: Vec<u32>,
    miss_turn: Vec<u32>,
    roll_again: Vec<u32>,
}

/// The result of one roll, in terms of squares and jumps rather than states.
#[derive(Clone, Debug)]
pub struct RollOutcome {
    /// `None` for a turn that is missed.
    pub roll: Option<u32>,
    pub jumps: Vec<Jump>,
    /// The square that the token is on afterwards.
    pub square: u32,
}

/// The decoded state of a token that is about to roll.
#[derive(Clone, Copy)]
struct MidTurnState {
    /// The square on which the turn started, to which a forfeit returns the token.
    origin: u32,
    /// The current number of consecutive highest rolls.
    streak: u32,
    square: u32,
}

impl Snakes {
    pub fn new(settings: &Settings) -> Result<Self> {
        let squares = settings.get(SQUARES);
        let house = HouseRules::of(settings);
        let Some(fixed) = settings.get(BOARD).attached() else {
            check_squares(squares)?;
            let (jumps, redraws) = RandomBoardSpec::of(settings).draw()?;
            let rules = Self::from_board(Board::plain(squares, jumps), house)?;
            return Ok(Self { redraws: Some(redraws), ..rules });
        };
        check_squares(squares)?;
        fixed.check_fits(squares).map_err(|error| error.with_kind(Kind::Infeasible))?;
        let board =
            Board { squares, jumps: fixed.jumps().collect(), special: fixed.special.clone() };
        let rules = Self::new_unchecked(board, house);
        if let Some(square) = rules.find_chain_cycle() {
            let message = format!("with `chain`, the jumps from square {square} form a cycle");
            return Err(fixed.locate_error(square, Error::infeasible(message)));
        }
        rules.validated()
    }

    /// The jumps must fit the board and, with `chain`, must not form a cycle.
    pub fn from_board(board: Board, house: HouseRules) -> Result<Self> {
        check_squares(board.squares)?;
        Self::new_unchecked(board, house).validated()
    }

    /// Returns a copy with other jumps, which must meet the conditions of [`Self::from_board`].
    pub fn with_jumps(&self, jumps: Vec<Jump>) -> Self {
        let special = self.board.special.clone();
        Self::new_unchecked(
            Board { squares: self.board.squares, jumps, special },
            self.house.clone(),
        )
    }

    /// Returns a copy in which tokens start on `square`, which must be below the last.
    pub fn starting_on(&self, square: u32) -> Self {
        Self { house: HouseRules { start: square, ..self.house.clone() }, ..self.clone() }
    }

    fn new_unchecked(board: Board, house: HouseRules) -> Self {
        let mut jump_end: Vec<u32> = (0..=board.squares).collect();
        for jump in &board.jumps {
            jump_end[jump.source as usize] = jump.target;
        }
        Self {
            redraws: None,
            jump_end,
            rolls: house.die.rolls().map(|(roll, _)| roll).collect(),
            miss_turn: board.special.squares_with(SquareEffect::MissTurn),
            roll_again: board.special.squares_with(SquareEffect::RollAgain),
            board,
            house,
        }
    }

    fn validated(self) -> Result<Self> {
        self.house.check(self.board.squares)?;
        if self.state_count_hint() > MAX_STATES {
            return Err(Error::infeasible(format!(
                "`forfeit_after` with {} `roll_again` squares needs over {} states on this board",
                format_integer(self.roll_again.len()),
                format_integer(MAX_STATES)
            )));
        }
        Ok(self)
    }

    pub fn board(&self) -> &Board {
        &self.board
    }

    pub fn house(&self) -> &HouseRules {
        &self.house
    }

    /// Returns a square whose chain of jumps never ends. A chain that is longer than the number of
    /// jumps must repeat one.
    fn find_chain_cycle(&self) -> Option<u32> {
        let jumps = &self.board.jumps;
        let mut sources = jumps.iter().map(|jump| jump.source);
        sources.find(|source| self.jumps_from(*source).nth(jumps.len()).is_some())
    }

    /// The jumps that a token takes on landing here.
    fn jumps_from(&self, square: u32) -> impl Iterator<Item = Jump> + '_ {
        let jump = |source: u32| {
            let target = self.jump_end[source as usize];
            (target != source).then_some(Jump { source, target })
        };
        let next = move |last: &Jump| if self.house.chain { jump(last.target) } else { None };
        std::iter::successors(jump(square), next)
    }

    /// Returns the square that a roll lands on before any jump, or `None` if the roll is wasted.
    #[inline]
    pub fn landing(&self, square: u32, roll: u32) -> Option<u32> {
        self.house.landing(self.board.squares, square, roll)
    }

    /// Returns the token's square after a roll and any jumps, or `None` if the roll is wasted.
    #[inline]
    fn arrival(&self, square: u32, roll: u32) -> Option<u32> {
        let landed = self.landing(square, roll)?;
        if !self.house.chain {
            return Some(self.jump_end[landed as usize]);
        }
        Some(self.jumps_from(landed).last().map_or(landed, |jump| jump.target))
    }

    /// The number of layers of states in which a token rolls, including layer 0, the squares.
    fn layers(&self) -> u32 {
        self.house
            .forfeit_after
            .map_or(1, |max_streak| max_streak * (1 + self.roll_again.len() as u32))
    }

    fn first_waiting_state(&self) -> u32 {
        self.board.squares * self.layers()
    }

    /// The square of a token that is about to miss its turn.
    fn waiting_square(&self, state: u32) -> Option<u32> {
        Some(self.miss_turn[state.checked_sub(self.first_waiting_state())? as usize])
    }

    /// Decodes `state = layer × squares + origin`, where `layer = anchor × forfeit_after + streak`.
    ///
    /// The token has made `streak` highest rolls from the anchor. Anchor 0 is the origin, and
    /// anchor i is the ith `roll_again` square, reached by a lower roll. The current square need
    /// not be stored, because replaying those rolls recovers it.
    #[inline]
    fn decode_state(&self, state: u32) -> MidTurnState {
        let squares = self.board.squares;
        let Some(max_streak) = self.house.forfeit_after.filter(|_| state >= squares) else {
            return MidTurnState { origin: state, streak: 0, square: state };
        };
        let (origin, layer) = (state % squares, state / squares);
        let (anchor, streak) = ((layer / max_streak) as usize, layer % max_streak);
        let mut square = if anchor == 0 { origin } else { self.roll_again[anchor - 1] };
        for _ in 0..streak {
            square = self.arrival(square, self.house.die.highest()).unwrap_or(square);
        }
        MidTurnState { origin, streak, square }
    }

    /// Returns the transition for a roll. `state` must not be a waiting state.
    #[inline]
    fn next_move(&self, state: u32, roll: u32) -> Move {
        let MidTurnState { origin, streak, square } = self.decode_state(state);
        if self.house.forfeits(streak, roll) {
            return Move::ending_at(origin);
        }
        let arrival = self.arrival(square, roll);
        let to = arrival.unwrap_or(square);
        if to == self.board.squares {
            return Move::FINISH;
        }
        let mut anchor: Option<usize> = None;
        if arrival.is_some() && !self.board.special.is_empty() {
            if let Ok(index) = self.miss_turn.binary_search(&to) {
                return Move::ending_at(self.first_waiting_state() + index as u32);
            }
            anchor = self.roll_again.binary_search(&to).ok().map(|index| index + 1);
        }
        match (self.house.earns_extra_roll(roll), anchor, self.house.forfeit_after) {
            (false, None, _) => Move::ending_at(to),
            (_, _, None) => Move::rolling_again(to),
            (true, _, Some(_)) => Move::rolling_again(state + self.board.squares),
            (false, Some(anchor), Some(max_streak)) => {
                Move::rolling_again(anchor as u32 * max_streak * self.board.squares + origin)
            }
        }
    }

    /// Returns (state, square) for each state that a token can be in between turns.
    pub fn resting_states(&self) -> impl Iterator<Item = (u32, u32)> + '_ {
        let waiting = (self.first_waiting_state()..).zip(self.miss_turn.iter().copied());
        (0..self.board.squares).map(|square| (square, square)).chain(waiting)
    }

    /// The square from which a token in this state rolls, or `None` if it is missing its turn.
    pub fn rolling_square(&self, state: u32) -> Option<u32> {
        self.waiting_square(state).is_none().then(|| self.decode_state(state).square)
    }

    /// Returns the table for counting shortest games, in which a missed turn is one route rather
    /// than one per face. Only face 0 ends the wait. The others are self-loops, which no shortest
    /// game takes.
    pub fn route_table(&self) -> Table {
        self.build_table(|face| face == 0)
    }

    fn build_table(&self, ends_wait: impl Fn(usize) -> bool) -> Table {
        let faces = self.house.die.rolls().map(|(roll, weight)| Face { weight, step: roll as i32 });
        let first_waiting = self.first_waiting_state();
        let states = first_waiting + self.miss_turn.len() as u32;
        let width = self.rolls.len();
        let mut moves: Vec<Move> = vec![Move::FINISH; states as usize * width];
        let plain = self.fill_plain_moves(&mut moves);
        for state in (0..plain.start).chain(plain.end..states) {
            for (face, step) in moves[state as usize * width..][..width].iter_mut().enumerate() {
                *step = if state < first_waiting {
                    self.next_move(state, self.rolls[face])
                } else if ends_wait(face) {
                    Move::ending_at(self.miss_turn[(state - first_waiting) as usize])
                } else {
                    Move::ending_at(state)
                };
            }
        }
        let table = Table::from_moves(faces.collect(), self.house.start, moves)
            .expect("the parameter limits guarantee a valid table");
        if self.miss_turn.is_empty() {
            return table;
        }
        table.with_locations((0..first_waiting).chain(self.miss_turn.iter().copied()).collect())
    }

    /// A fast path for the states from which every move is a plain step and any jump. Checking every
    /// rule takes many times as long. Returns the states whose rows it has filled.
    fn fill_plain_moves(&self, moves: &mut [Move]) -> Range<u32> {
        let Self { board, house, rolls, jump_end, .. } = self;
        let end = board.squares.saturating_sub(house.die.highest());
        if house.extra_roll || house.chain || !board.special.is_empty() || end <= 1 {
            return 0..0;
        }
        let to_move =
            |to: &u32| if *to == board.squares { Move::FINISH } else { Move::ending_at(*to) };
        let arrivals: Vec<Move> = jump_end.iter().map(to_move).collect();
        for (face, roll) in rolls.iter().enumerate() {
            let rows = moves[rolls.len()..].chunks_exact_mut(rolls.len());
            for (row, arrival) in rows.zip(&arrivals[(1 + roll) as usize..(end + roll) as usize]) {
                row[face] = *arrival;
            }
        }
        1..end
    }

    pub fn roll_outcome(&self, state: u32, face: usize) -> RollOutcome {
        if let Some(square) = self.waiting_square(state) {
            return RollOutcome { roll: None, jumps: Vec::new(), square };
        }
        let (roll, MidTurnState { origin, streak, square }) =
            (self.rolls[face], self.decode_state(state));
        let mut played = RollOutcome { roll: Some(roll), jumps: Vec::new(), square };
        if self.house.forfeits(streak, roll) {
            played.square = origin;
        } else if let Some(landed) = self.landing(square, roll) {
            played.jumps = self.jumps_from(landed).collect();
            played.square = played.jumps.last().map_or(landed, |jump| jump.target);
        }
        played
    }
}

fn check_squares(squares: u32) -> Result<()> {
    if squares < 2 {
        return Err(Error::infeasible("Snakes & Ladders needs a `size` of 2 or more"));
    }
    Ok(())
}

impl TabularRules for Snakes {
    fn table(&self) -> Table {
        self.build_table(|_| true)
    }

    fn describe_move(&self, state: u32, face: usize) -> String {
        if let Some(square) = self.waiting_square(state) {
            return format!("misses the turn and stays on {square}");
        }
        let (roll, MidTurnState { origin, streak, square }) =
            (self.rolls[face], self.decode_state(state));
        if self.house.forfeits(streak, roll) {
            return format!("rolls {roll} and forfeits the turn: back to {origin}");
        }
        let Some(landed) = self.landing(square, roll) else {
            return format!("rolls {roll} and stays on {square}");
        };
        let is_past_the_end = square + roll > self.board.squares;
        let bounces = self.house.overshoot == Overshoot::Bounce && is_past_the_end;
        let verb = if bounces { "bounces back to" } else { "moves to" };
        let mut text = format!("rolls {roll} and {verb} {landed}");
        let played = self.roll_outcome(state, face);
        for jump in played.jumps {
            let verb = if jump.is_snake() { "down a snake" } else { "up a ladder" };
            text += &format!(", {verb} to {}", jump.target);
        }
        text += match self.board.special.effect(played.square) {
            Some(SquareEffect::MissTurn) => ", which costs the next turn",
            Some(SquareEffect::RollAgain) => ", which earns another roll",
            None => "",
        };
        text
    }

    fn describe_states(&self, states: &[u32]) -> String {
        let squares: Vec<u32> =
            states.iter().copied().filter(|state| *state < self.board.squares).collect();
        describe_squares(&squares)
    }

    fn state_count_hint(&self) -> u64 {
        u64::from(self.board.squares) * u64::from(self.layers()) + self.miss_turn.len() as u64
    }

    fn has_bumping(&self) -> bool {
        self.house.bump
    }

    fn write_identity(&self, bytes: &mut Vec<u8>) {
        bytes.reserve(8 * self.board.jumps.len());
        for jump in &self.board.jumps {
            bytes
                .extend_from_slice([jump.source, jump.target].map(u32::to_le_bytes).as_flattened());
        }
        bytes.extend(self.board.special.identity().bytes());
    }

    #[cfg(feature = "sweep")]
    fn board_svg(&self) -> Result<Option<String>> {
        Ok(Some(super::picture::picture(&self.board, self.house.start, Default::default())))
    }

    #[cfg(feature = "sweep")]
    fn thumbnail_svg(&self) -> Result<Option<String>> {
        Ok(Some(super::picture::sketch(&self.board, self.house.start)))
    }

    fn features(&self) -> Vec<Option<u64>> {
        let features = Features::of(self.board.squares, &self.board.jumps);
        Features { redraws: self.redraws, ..features }.values().into()
    }

    fn on_demand(
        &self,
        column: OnDemand,
        seating: Seating,
        cancel: &CancelToken,
    ) -> Result<Option<f64>> {
        on_demand(column, self, &self.table(), seating, cancel)
    }

    fn side_rows(&self, table: &SideTable) -> Vec<Datum> {
        let mut rows: Vec<Datum> = Vec::new();
        if table.name == JUMPS.name {
            rows.reserve(2 * self.board.jumps.len());
            for jump in &self.board.jumps {
                rows.extend([jump.source, jump.target].map(|end| Datum::Integer(end.into())));
            }
        } else if table.name == SPECIAL_SQUARES.name {
            for (square, effect) in &self.board.special.0 {
                rows.extend([Datum::Integer((*square).into()), Datum::Text(effect.key().into())]);
            }
        }
        rows
    }
}
