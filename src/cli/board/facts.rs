//! What there is to say about one board, for one token: its shortest games, and what each jump does.

use std::collections::HashMap;

use rayon::prelude::*;
use serde::Serialize;

use crate::base::terminal::{self, wrapped};
use crate::base::text_table::{TextCell, TextTable};
use crate::base::words::{chance, counted, grouped, significant};
use crate::engine::exact::turn::Turn;
use crate::engine::exact::{Distribution, Moments, System};
use crate::engine::routes::{Routes, fewest_turns};
use crate::games::snakes::board::{Jump, Layout};
use crate::games::snakes::rules::Snakes;
use crate::model::game::Rules;
use crate::model::simulation::Seating;
use crate::model::table::Table;

/// Removing a jump means solving the board again, which is done for at most this many.
const MOST_REMOVALS: usize = 500;

#[derive(Serialize)]
pub struct Facts {
    pub squares: u32,
    pub p_finish: f64,
    /// Null if infinite.
    pub mean: Option<f64>,
    pub note: Option<String>,
    pub shortest: Shortest,
    pub jumps: Vec<JumpFacts>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<After>,
}

#[derive(Serialize)]
pub struct Shortest {
    turns: Option<u32>,
    count: serde_json::Number,
    p: Option<f64>,
    routes: Vec<Route>,
    /// Then not every game of the fewest turns has the fewest rolls, and only those are counted.
    #[serde(skip)]
    has_extra_rolls: bool,
}

#[derive(Serialize)]
struct Route {
    rolls: Vec<u32>,
    squares: Vec<u32>,
}

#[derive(Serialize)]
pub struct JumpFacts {
    source: u32,
    target: u32,
    kind: &'static str,
    /// Times a game, on average.
    taken: f64,
    mean_without: Option<f64>,
    change: Option<f64>,
    #[serde(skip)]
    is_endless_without: bool,
}

#[derive(Serialize)]
pub struct After {
    turns: u32,
    /// For each square from 0 to the last, which stands for having finished.
    p: Vec<f64>,
    p_trapped: f64,
}

fn mean_of(table: &Table) -> Option<f64> {
    (!table.has_traps()).then(|| Moments::of(table).raw[1][table.start() as usize])
}

impl Facts {
    pub fn new(rules: &Snakes, table: &Table, routes: usize, after: Option<u32>) -> Self {
        let mut distribution = Distribution::new(table, Seating::SOLO);
        let (mean, shortest) = (mean_of(table), Routes::new(table));
        let route = |moves: Vec<(u32, usize)>| {
            let (rolls, squares) = moves
                .into_iter()
                .map(|(state, face)| rules.played(state, face))
                .map(|it| (it.roll, it.square))
                .unzip();
            Route { rolls, squares }
        };
        let (turns, count) = (fewest_turns(table), shortest.count().min(f64::MAX));
        let taken = times_taken(rules, table);
        let jump = |jump: &Jump| {
            let without = (rules.jumps().len() <= MOST_REMOVALS)
                .then(|| mean_of(&rules.without(*jump).table()));
            JumpFacts {
                source: jump.source,
                target: jump.target,
                kind: jump.kind(),
                taken: taken.get(&jump.source).copied().unwrap_or(0.0),
                mean_without: without.flatten(),
                change: without.flatten().zip(mean).map(|(without, mean)| without - mean),
                is_endless_without: without == Some(None),
            }
        };
        Self {
            squares: rules.squares,
            p_finish: distribution.finish_chance(),
            mean,
            note: rules.trap_note(table),
            shortest: Shortest {
                turns,
                count: serde_json::Number::from_f64(count)
                    .filter(|_| count > 9e15)
                    .unwrap_or_else(|| (count as u64).into()),
                p: turns.and_then(|turns| distribution.chance(turns.into())),
                routes: shortest.list(routes).into_iter().map(route).collect(),
                has_extra_rolls: table.has_extra_rolls(),
            },
            jumps: rules.jumps().par_iter().map(jump).collect(),
            after: after.map(|turns| After::new(rules.squares, table, turns)),
        }
    }

    pub fn text(&self) -> String {
        let ends: HashMap<u32, String> = self
            .jumps
            .iter()
            .map(|jump| {
                (
                    jump.source,
                    format!("{}{}", if jump.target < jump.source { '↓' } else { '↑' }, jump.target),
                )
            })
            .collect();
        let mut parts =
            vec![grid(self.squares, |square| ends.get(&square).cloned().unwrap_or_default())];
        parts.push(wrapped(&match (&self.note, self.mean) {
            (Some(note), _) => {
                format!("Endless: {note}. It finishes with a chance of {}.", chance(self.p_finish))
            }
            (None, Some(mean)) if mean.is_finite() => {
                format!("One token needs {} turns on average.", significant(mean, 6))
            }
            (None, _) => "The game is too long for floating-point numbers.".into(),
        }));
        parts.extend(self.shortest.text());
        parts.extend((!self.jumps.is_empty()).then(|| self.jump_table()));
        parts.extend(self.after.as_ref().map(|after| after.text(self.squares)));
        parts.join("\n")
    }

    fn jump_table(&self) -> String {
        let mut table = TextTable::new(["jump", "times a game", "mean without it", "change"], 1);
        for jump in &self.jumps {
            let without =
                if jump.is_endless_without { Some(f64::INFINITY) } else { jump.mean_without };
            let change = TextCell::figure(jump.change, 3);
            let sign = if jump.change > Some(0.0) { "+" } else { "" };
            let name = TextCell::text(format!("{} {}→{}", jump.kind, jump.source, jump.target));
            table.rows.push(vec![
                name,
                TextCell::figure(Some(jump.taken), 3),
                TextCell::figure(without, 6),
                TextCell { text: format!("{sign}{}", change.text), ..change },
            ]);
        }
        let mut notes = String::new();
        if self.note.is_some() {
            notes += &wrapped("A jump is counted only while the token can still finish.");
        }
        if self.jumps.len() > MOST_REMOVALS {
            notes += &wrapped(
                "The effect of removing a jump is worked out only for boards of up to 500 jumps.",
            );
        }
        table.without_empty_columns().render() + &notes
    }
}

/// By the jump's source.
fn times_taken(rules: &Snakes, table: &Table) -> HashMap<u32, f64> {
    let mut visits: Vec<f64> = vec![0.0; table.states()];
    visits[table.start() as usize] = 1.0;
    System::of_game(table).count_visits(&mut visits);
    let mut taken: HashMap<u32, f64> = HashMap::new();
    for state in table.live() {
        for (face, (_, chance)) in table.chances(state).enumerate() {
            for jump in rules.played(state, face).jumps {
                *taken.entry(jump.source).or_default() += visits[state as usize] * chance;
            }
        }
    }
    taken
}

impl Shortest {
    fn text(&self) -> Option<String> {
        let count = self.count.as_f64()?;
        let games = if count == 1.0 {
            "is 1 such game".to_owned()
        } else {
            format!("are {} such games", significant(count, 4))
        };
        let odds = self
            .p
            .filter(|p| *p > 0.0)
            .map_or(String::new(), |p| format!(", with a chance of {}", chance(p)));
        let fewest = if self.has_extra_rolls { " with the fewest rolls" } else { "" };
        let listed = if self.routes.is_empty() { "" } else { " As roll→square:" };
        let sentence = format!(
            "The shortest game takes {}{odds}. There {games}{fewest}.{listed}",
            counted(self.turns?, "turn")
        );
        let route = |route: &Route| {
            let steps: Vec<String> = route
                .rolls
                .iter()
                .zip(&route.squares)
                .map(|(roll, square)| format!("{roll}→{square}"))
                .collect();
            format!("  {}\n", steps.join(", "))
        };
        let rest = count - self.routes.len() as f64;
        let more = if rest > 0.0 && !self.routes.is_empty() {
            format!("  and {} more; --routes lists them\n", significant(rest, 4))
        } else {
            String::new()
        };
        Some(wrapped(&sentence) + &self.routes.iter().map(route).collect::<String>() + &more)
    }
}

impl After {
    fn new(squares: u32, table: &Table, turns: u32) -> Self {
        let mut turn = Turn::following(&table.unpruned());
        let finished: f64 = (0..turns).map(|_| turn.play()).fold(0.0, |sum, mass| sum + mass);
        let p: Vec<f64> =
            turn.mass()[..squares as usize].iter().copied().chain([finished]).collect();
        let p_trapped = (0..squares)
            .filter(|square| table.is_trapped(*square))
            .fold(0.0, |sum, square| sum + p[square as usize]);
        Self { turns, p, p_trapped }
    }

    fn text(&self, squares: u32) -> String {
        let percent = |square: u32| match 100.0 * self.p[square as usize] {
            0.0 => String::new(),
            ..0.05 => "·".into(),
            percent => format!("{percent:.1}"),
        };
        let mut likeliest: Vec<usize> =
            (0..squares as usize).filter(|square| self.p[*square] > 0.0).collect();
        likeliest.sort_by(|a, b| self.p[*b].total_cmp(&self.p[*a]));
        let top: Vec<String> = likeliest
            .iter()
            .take(3)
            .map(|square| format!("{} ({})", grouped(square), chance(self.p[*square])))
            .collect();
        let top = if top.is_empty() {
            String::new()
        } else {
            format!(
                " Short of that, it is likeliest to be on {}.",
                crate::base::words::listed(&top, "or")
            )
        };
        let heading = wrapped(&format!(
            "Where a token is after {}, in percent:",
            counted(self.turns, "turn")
        ));
        let summary = wrapped(&format!(
            "It has finished with a chance of {}.{top}",
            chance(self.p[squares as usize])
        ));
        format!("{heading}{}{summary}", grid(squares, percent))
    }
}

/// The squares as they are printed, each with a remark under its number.
fn grid(squares: u32, remark: impl Fn(u32) -> String) -> String {
    let plan = Layout::of(squares);
    let width = squares.to_string().len().max(3) + 2;
    if terminal::width().is_some_and(|columns| plan.columns as usize * width > columns) {
        return wrapped(
            "The board is too wide for this terminal: pipe the output, or use --svg or --json.",
        );
    }
    let mut lines = vec![
        [
            vec![" ".repeat(width); plan.columns as usize],
            vec![" ".repeat(width); plan.columns as usize]
        ];
        plan.lines as usize
    ];
    for square in 1..=squares {
        let (line, column) = plan.cell(square);
        let remark = console::style(format!("{:>width$}", remark(square)));
        let remark = match remark.to_string() {
            text if text.contains('↓') => remark.yellow(),
            _ => remark.cyan(),
        };
        lines[line as usize][0][column as usize] = format!("{square:>width$}");
        lines[line as usize][1][column as usize] = remark.to_string();
    }
    lines.iter().flatten().map(|line| line.concat().trim_end().to_owned() + "\n").collect()
}
