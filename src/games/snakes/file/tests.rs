//! Randomised round-trip tests: a board written in any supported format must be parsed to the same
//! board, and any extra number must be used or reported.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

use super::parse;
use crate::base::source::Source;
use crate::games::snakes::board::FixedBoard;

type Pair = (u32, u32);

fn pairs_of(board: &FixedBoard) -> Vec<Pair> {
    board.jumps().map(|jump| (jump.source, jump.target)).collect()
}

/// A random board, with the generator that chooses how to format it.
struct BoardWriter {
    rng: Xoshiro256PlusPlus,
    side: Option<u32>,
    snakes: Vec<Pair>,
    ladders: Vec<Pair>,
}

impl BoardWriter {
    fn new(seed: u64) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let side = rng.random_bool(0.5).then(|| rng.random_range(7..=12));
        let mut squares: Vec<u32> = (13..side.unwrap_or(10_u32).pow(2)).collect();
        squares.shuffle(&mut rng);
        let mut pairs = squares.chunks(2).map(|ends| (ends[0].max(ends[1]), ends[0].min(ends[1])));
        let snakes = pairs.by_ref().take(rng.random_range(1..6)).collect();
        let ladders = pairs.take(rng.random_range(1..6)).map(|(a, b)| (b, a)).collect();
        Self { rng, side, snakes, ladders }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.rng).unwrap()
    }

    fn shuffled_jumps(&mut self) -> Vec<Pair> {
        let mut all = [self.snakes.clone(), self.ladders.clone()].concat();
        all.shuffle(&mut self.rng);
        all
    }

    /// Formats each pair with a pattern, in which `A` is the source, `B` the target, `K` the kind
    /// and `N` the row number.
    fn fill(pattern: &str, pairs: &[Pair], separator: &str) -> String {
        let one = |(index, (a, b)): (usize, &Pair)| {
            pattern
                .replace('A', &a.to_string())
                .replace('B', &b.to_string())
                .replace('N', &(index + 1).to_string())
                .replace('K', if a > b { "snake" } else { "ladder" })
        };
        pairs.iter().enumerate().map(one).collect::<Vec<_>>().join(separator)
    }

    /// Formats the size with a random pattern, in which `A` is the side and `B` the squares.
    fn size(&mut self, patterns: &[&str]) -> String {
        let pattern = self.pick(patterns);
        self.side.map_or(String::new(), |side| Self::fill(pattern, &[(side, side * side)], ""))
    }

    fn sheet(&mut self) -> String {
        let size = self.size(&["size,A\n", "board size,A,,\n", "number of squares,B\n"]);
        let title = self.pick(&["", "My board,,\n,,\n", "# 3 drafts\n"]);
        let [from, to] =
            self.pick(&[["from", "to"], ["Start square", "End square"], ["von", "nach"]]);
        let mut columns = vec![(from, "A"), (to, "B")];
        let others = [("kind", "K"), ("name", "K #N"), ("id", "#N"), ("note", "\"so,\nso\"")];
        for other in others {
            if self.rng.random_bool(0.4) {
                columns.push(other);
            }
        }
        columns.shuffle(&mut self.rng);
        let (header, row): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
        let rows = Self::fill(&row.join(","), &self.shuffled_jumps(), "\n");
        format!("{title}{size}{}\n{rows}\n", header.join(","))
            .replace(',', self.pick(&[",", ";", "\t"]))
    }

    fn side_by_side(&mut self) -> String {
        let mut text = self.size(&["size,A\n"]);
        text += self.pick(&[
            "Snake Head,Snake Tail,,Ladder Start,Ladder End",
            "Snakes,,,Ladders,\ntop,bottom,,bottom,top",
            "Snakes,,,Ladders,",
            "from,to,,from,to",
        ]);
        let cells = |pair: Option<&Pair>| pair.map_or(",".into(), |(a, b)| format!("{a},{b}"));
        for row in 0..self.snakes.len().max(self.ladders.len()) {
            text += &format!("\n{},,{}", cells(self.snakes.get(row)), cells(self.ladders.get(row)));
        }
        text
    }

    fn lines(&mut self) -> String {
        let size = self.size(&["size A\n", "rows A\ncols A\n", "AxA\n", "B squares\n"]);
        let (pattern, separator) = self.pick(&[
            ("A,B", "\n"),
            ("A -> B  # jump N", "\n"),
            ("K A B", "\n"),
            ("K=A,B", "\n"),
            ("K from A to B", "\n"),
            ("to=B, from=A", "\n"),
            ("A-B", " "),
            ("(A, B)", ", "),
            ("K A B", "; "),
        ]);
        size + &Self::fill(pattern, &self.shuffled_jumps(), separator)
    }

    fn lists(&mut self) -> String {
        let size = self.size(&["size: A\n"]);
        let heading = self.pick(&["N\n", "Ks:\n", "Ks: N\n"]);
        let pattern = self.pick(&["A B", "A: B", "A → B"]);
        let list = |kind: &str, pairs: &[Pair]| {
            heading.replace('N', &pairs.len().to_string()).replace('K', kind)
                + &Self::fill(pattern, pairs, "\n")
        };
        format!("{size}{}\n{}", list("snake", &self.snakes), list("ladder", &self.ladders))
    }

    fn code(&mut self) -> String {
        let size = self.size(&["const boardSize = A;\n", "numSquares = B\n"]);
        let (open, pattern, close) = self.pick(&[
            ("Ks = {", "A: B", "}"),
            ("const Ks: TextRecord<number, number> = { // 2 kinds\n", "A: B", ",\n};"),
            ("int[][] Ks = new int[][] {", "{A, B}", "};"),
            ("let Ks: [(u32, u32); 5] = [", "(A, B)", "];"),
            ("var Ks = List.of(", "new K(A, B)", ");"),
            ("export const Ks = [", "{\n  start: A,\n  end: B,\n}", "]"),
        ]);
        let separator = self.pick(&[", ", ",\n"]);
        let list = |kind: &str, pairs: &[Pair]| {
            open.replace('K', kind) + &Self::fill(pattern, pairs, separator) + close
        };
        format!("{size}{}\n{}", list("snake", &self.snakes), list("ladder", &self.ladders))
    }

    fn json(&mut self) -> String {
        let size = self.size(&[r#""size": A,"#, r#""rows": A, "columns": A,"#]);
        let (open, pattern, close) = self.pick(&[
            ("{", r#""A": B"#, "}"),
            ("[", "[A, B]", "]"),
            ("[", r#"{"id": N, "to": B, "from": A, "type": "K"}"#, "]"),
            ("[", r#""A->B""#, "]"),
        ]);
        let list = |pairs: &[Pair]| format!("{open}{}{close}", Self::fill(pattern, pairs, ", "));
        let (snakes, ladders) = (list(&self.snakes), list(&self.ladders));
        let board = format!("{{{size}\n\"snakes\": {snakes},\n\"ladders\": {ladders}}}");
        self.pick(&["@", r#"{"level": @}"#]).replace('@', &board)
    }

    fn yaml(&mut self) -> String {
        let size = self.size(&["size: A\n", "board:\n  width: A\n  height: A\n"]);
        let pattern = self.pick(&["  A: B", "  - [A, B]", "- source: A\n  destination: B"]);
        format!("# é\n{size}jumps:\n{}", Self::fill(pattern, &self.shuffled_jumps(), "\n"))
    }

    /// Returns a file's name and contents.
    fn write(&mut self) -> (&'static str, String) {
        match self.rng.random_range(0..7) {
            0 => ("a.csv", self.sheet()),
            1 => ("a.csv", self.side_by_side()),
            2 => ("a.txt", self.lines()),
            3 => ("a.txt", self.lists()),
            4 => ("a.txt", self.code()),
            5 => ("a.json", self.json()),
            _ => ("a.yaml", self.yaml()),
        }
    }

    fn expected(&mut self) -> (Option<u32>, Vec<Pair>) {
        let mut pairs = self.shuffled_jumps();
        pairs.sort_unstable();
        (self.side.map(|side| side * side), pairs)
    }
}

/// On failure, prints the shortest inputs, which are the easiest to debug.
fn assert_none_misread(mut misread: Vec<String>) {
    misread.sort_by_key(String::len);
    assert!(
        misread.is_empty(),
        "{} misread: {:#?}",
        misread.len(),
        &misread[..misread.len().min(15)]
    );
}

#[test]
fn a_board_in_any_shape_reads_back_the_same() {
    let mut misread = Vec::new();
    for seed in 0..2000 {
        let mut writer = BoardWriter::new(seed);
        let (name, text) = writer.write();
        match parse(&Source::new(name, &text), name) {
            Ok(board)
                if (board.squares, pairs_of(&board)) == writer.expected()
                    && board.warnings.is_empty() => {}
            other => misread.push(format!(
                "{text} gave {:?}",
                other.map(|it| it.warnings).map_err(|it| it.to_string())
            )),
        }
    }
    assert_none_misread(misread);
}

/// Each addition has the number 5 or 6, which the boards never use as a square.
#[test]
fn a_number_that_is_added_is_used_or_spoken_of() {
    let additions = [
        "\n6,5\n",
        "\nSnake from 6 to 5\n",
        "\nplayers: 5\n",
        "\ndice = 6\n",
        "\n\"dice\": 6,\n",
        "\nextra = {6: 5}\n",
        "\n6\n",
        "\nVersion 5 of 6\n",
        ",6,5",
        ",,6,5",
        " 6->5",
        ",\"was\n6,5\"",
    ];
    let (mut reported, mut misread) = (0, Vec::new());
    for seed in 0..4000 {
        let mut writer = BoardWriter::new(seed);
        let (name, mut text) = writer.write();
        let ends: Vec<usize> =
            text.match_indices('\n').map(|(at, _)| at).chain([text.len()]).collect();
        let at = writer.pick(&ends);
        let line = text[..at].rsplit('\n').next().unwrap();
        let is_in_quotes = text[..at].matches('"').count() % 2 == 1;
        if line.contains(['#', '/']) || is_in_quotes {
            continue;
        }
        text.insert_str(at, writer.pick(&additions));
        match parse(&Source::new(name, &text), name) {
            Ok(board) if board.warnings.is_empty() => {
                let (squares, mut pairs) = writer.expected();
                // If the header has the target column first, the added pair is a ladder.
                let is_ladder = pairs_of(&board).contains(&(5, 6));
                pairs.insert(0, if is_ladder { (5, 6) } else { (6, 5) });
                if (board.squares, pairs_of(&board)) != (squares, pairs) {
                    misread.push(text);
                }
            }
            _ => reported += 1,
        }
    }
    assert_none_misread(misread);
    assert!((2000..3900).contains(&reported), "{reported}");
}
