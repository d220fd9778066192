//! Every parameter, declared once. The grid, the flags, the schema, the job hash and the columns
//! all follow from this list.

use super::die::Die;
use super::value::Value;
use super::{GAME_NAMES, king, snakes};

/// The values that a parameter takes.
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    /// From the first number to the second. It may also be `"none"` if that is its default.
    Integer(i64, i64),
    Flag,
    Word(&'static [&'static str]),
    Die,
    Board,
}

#[derive(Clone, Copy, Debug)]
pub enum Preset {
    Integer(i64),
    Off,
    On,
    /// The first of the words, a six-sided die, or a random board.
    Usual,
    None,
    /// Worked out by the game; the text says how.
    Derived(&'static str),
}

/// What a parameter has a say in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The true answer.
    Rule,
    /// Only which jumps there are. The job hash takes the jumps instead.
    Layout,
    /// Only the simulation.
    Simulation,
}

#[derive(Debug)]
pub struct Spec {
    pub name: &'static str,
    /// The games that have it.
    pub games: &'static [&'static str],
    pub kind: Kind,
    pub preset: Preset,
    pub role: Role,
    /// For an axis or a legend.
    pub label: &'static str,
    pub help: &'static str,
}

const EVERY: &[&str] = &GAME_NAMES;
const SNAKES: &[&str] = &[snakes::NAME];
const KING: &[&str] = &[king::NAME];

pub const MAX_SQUARES: i64 = 10_000;
pub const MAX_GAMES: i64 = 1_000_000_000_000_000;

macro_rules! parameters {
    ($($id:ident $name:literal: $games:expr, $kind:expr, $preset:expr, $role:ident, $label:literal, $help:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Param { $($id),* }

        impl Param {
            pub const ALL: &[Param] = &[$(Param::$id),*];
        }

        const SPECS: &[Spec] = &[$(Spec {
            name: $name, games: $games, kind: $kind, preset: $preset, role: Role::$role, label: $label, help: $help,
        }),*];
    };
}

parameters! {
    Game "game": EVERY, Kind::Word(EVERY), Preset::Usual, Rule, "Game",
        "The game to play";
    Size "size": EVERY, Kind::Integer(1, 100), Preset::Derived("10 for snakes, 9 for king"), Rule,
        "Board size (squares a side)", "Side of the board, in squares";
    Squares "squares": SNAKES, Kind::Integer(2, MAX_SQUARES), Preset::Derived("size²"), Rule,
        "Squares on the board", "Number of squares, in place of size";
    Board "board": SNAKES, Kind::Board, Preset::Usual, Layout, "Board",
        "random, classic (Milton Bradley's, with the snake 47→26), classic-48 (the same with 48→26; published figures use either) or the path of a board file";
    Snakes "snakes": SNAKES, Kind::Integer(0, MAX_SQUARES), Preset::Derived("⌊√squares⌋ − 1"), Layout,
        "Number of snakes", "Snakes on a random board";
    Ladders "ladders": SNAKES, Kind::Integer(0, MAX_SQUARES), Preset::Derived("⌊√squares⌋ − 1"), Layout,
        "Number of ladders", "Ladders on a random board";
    MaxJump "max_jump": SNAKES, Kind::Integer(1, MAX_SQUARES), Preset::None, Layout,
        "Longest jump (squares)", "Longest jump on a random board, in squares";
    Start "start": SNAKES, Kind::Integer(0, MAX_SQUARES), Preset::Integer(0), Rule, "Starting square",
        "The square that tokens start on; 0 is off the board";
    Die "die": SNAKES, Kind::Die, Preset::Usual, Rule, "Die",
        "A number of faces, a sum such as 2d6, or a whole weight for each face such as 1:1:1:1:1:3";
    Overshoot "overshoot": SNAKES, Kind::Word(&["stay", "win", "bounce"]), Preset::Usual, Rule,
        "Overshoot rule", "What a roll past the last square does";
    Chain "chain": SNAKES, Kind::Flag, Preset::Off, Rule, "Chained jumps",
        "Follow on when a jump ends where another starts";
    ExtraRoll "extra_roll": SNAKES, Kind::Flag, Preset::Off, Rule, "Extra roll",
        "The highest roll earns another roll in the same turn";
    ForfeitAfter "forfeit_after": SNAKES, Kind::Integer(1, 20), Preset::None, Rule,
        "Highest rolls that forfeit a turn",
        "With extra_roll: this many highest rolls in a row undo the turn and end it";
    Enter "enter": SNAKES, Kind::Integer(1, 200), Preset::None, Rule, "Roll needed to enter",
        "The roll that a token needs to get from square 0 to square 1";
    Bump "bump": SNAKES, Kind::Flag, Preset::Off, Rule, "Bumping",
        "A token that ends its turn on another's square sends that one back to the start";
    MayStay "may_stay": KING, Kind::Flag, Preset::On, Rule, "Freedom to stay put",
        "Whether staying put is one of the king's moves";
    Players "players": EVERY, Kind::Integer(1, 64), Preset::Integer(1), Rule, "Number of players",
        "Number of players, who move in seat order";
    Until "until": EVERY, Kind::Word(&["first", "all"]), Preset::Usual, Rule, "Ending rule",
        "End the game when the first player finishes, or when all have";
    Seed "seed": EVERY, Kind::Integer(0, i64::MAX), Preset::Integer(1), Simulation, "Seed",
        "Fixes the board, the random draws and the dice";
    Games "games": EVERY, Kind::Integer(0, MAX_GAMES), Preset::Integer(10_000), Simulation,
        "Number of games", "Games to simulate; 0 gives the exact answer alone";
    Method "method": EVERY, Kind::Word(&["roll", "crowd"]), Preset::Usual, Simulation, "Method",
        "roll throws every die; crowd splits counts of games among the faces, and suits huge numbers of games";
    MaxRounds "max_rounds": EVERY, Kind::Integer(1, MAX_GAMES), Preset::Integer(1_000_000), Simulation,
        "Most rounds simulated", "A simulated game still going after this many rounds is unfinished";
}

impl Param {
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|param| param.name() == name)
    }

    pub fn spec(self) -> &'static Spec {
        &SPECS[self as usize]
    }

    pub fn name(self) -> &'static str {
        self.spec().name
    }

    /// The command-line flag, without its dashes.
    pub fn flag(self) -> String {
        self.name().replace('_', "-")
    }

    pub fn belongs_to(self, game: &str) -> bool {
        self.spec().games.contains(&game)
    }

    /// Null where the game works it out.
    pub fn default(self) -> Value {
        match (self.spec().preset, self.spec().kind) {
            (Preset::Integer(integer), _) => Value::Integer(integer),
            (Preset::Off, _) => Value::Flag(false),
            (Preset::On, _) => Value::Flag(true),
            (Preset::Usual, Kind::Word(words)) => Value::Word(words[0]),
            (Preset::Usual, Kind::Die) => Value::Die(Die::usual()),
            (Preset::Usual, Kind::Board) => Value::Word(snakes::board::RANDOM),
            _ => Value::Null,
        }
    }

    pub fn default_text(self) -> String {
        match self.spec().preset {
            Preset::Derived(text) => text.to_owned(),
            _ => self.default().to_string(),
        }
    }
}
