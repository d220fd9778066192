//! Fuzz tests: no input makes the parsers panic or hang. The inputs are seeded mutations of valid
//! and empty text.

use std::path::Path;

use super::builtin::BUILT_IN;
use super::overrides::Override;
use super::point::Point;
use super::*;
use crate::base::error::Result;
use crate::base::random::{RandomStream, seeded_stream, uniform_below};
use crate::games::snakes::board::Board;
use crate::games::snakes::file;
use crate::job::Job;
use crate::param::die::Die;

const FRAGMENTS: &str = "[ ] [[ ]] { } = , . .. - – \" ' # \n \r \t \0 \\ : ( ) ** / 0 1 -1 7 100 1e308 1e-320 1e19 \
    9223372036854775807 -9223372036854775808 nan inf 0x1f 1979-05-27 true none size squares seed snakes random from to \
    step times d é → “ \u{feff} \u{1f40d} and not min( [grid] [vars] [[case]] [[plot]] where over board die";

fn pick<'a, T>(rng: &mut RandomStream, items: &'a [T]) -> &'a T {
    &items[uniform_below(rng, items.len() as u64) as usize]
}

fn mutations(purpose: &str, samples: &[&str], count: usize) -> impl Iterator<Item = String> {
    let (mut rng, fragments) =
        (seeded_stream(purpose, &[]), FRAGMENTS.split(' ').chain([" "]).collect::<Vec<_>>());
    let mutate = move || {
        let mut text: Vec<char> = pick(&mut rng, samples).chars().collect();
        for _ in 0..=*pick(&mut rng, &[0, 0, 0, 1, 2, 8]) {
            let at = uniform_below(&mut rng, text.len() as u64 + 1) as usize;
            let end = (at + pick(&mut rng, &[0, 1, 1, 2, 4, 9])).min(text.len());
            text.splice(at..end, pick(&mut rng, &fragments).chars());
        }
        text.into_iter().collect()
    };
    std::iter::repeat_with(mutate).take(count)
}

/// Both outcomes must be common, or the mutations would prove little.
fn assert_mixed(results: impl Iterator<Item = Result<()>>) {
    let (mut good, mut bad) = (0, 0);
    for result in results {
        match result {
            Ok(()) => good += 1,
            Err(error) => {
                assert!(
                    error.is_bad_input() && error.render(false).starts_with("error"),
                    "{error}"
                );
                bad += 1;
            }
        }
    }
    assert!(good > 50 && bad > 50, "{good} accepted, {bad} rejected");
}

/// An accepted experiment must freeze to text that has the same points.
fn check_round_trip(text: &str, overrides: Vec<Override>) -> Result<()> {
    let experiment =
        Experiment::parse(Source::new("test.toml", text), None, "test", overrides, &[])?;
    let frozen = experiment.frozen_text().unwrap();
    let again =
        Experiment::parse(Source::new("frozen.toml", &frozen), None, "other", Vec::new(), &[])
            .unwrap_or_else(|error| panic!("{error}\n{frozen}"));
    assert_eq!((again.points, &again.name), (experiment.points, &experiment.name));
    for index in [0, experiment.points / 3, experiment.points - 1] {
        let point = experiment.point(index, Default::default())?;
        assert_eq!(
            again.point(index, Default::default()).unwrap().as_ref().map(Point::fingerprint),
            point.as_ref().map(Point::fingerprint),
            "{frozen}"
        );
        if let Some(point) = point
            && let Some(rules) = Job::new(&point.settings)?.rules.as_tabular()
        {
            rules.table();
        }
    }
    Ok(())
}

const DENSE: &str = r#"where = "snakes <= ladders + 9 or not chain"
over = [5, 10]
die = ["2d6", 4, "1:2"]
[vars]
d = { from = 0.1, to = 0.3, step = 0.05 }
[grid]
size = "4..6"
snakes = "round(min(d * squares, 3))"
ladders = { random = [1, "size - 1"] }
games = { from = 1, to = 1e3, times = 10 }
[[case]]
name = "a"
board = { size = 4, jumps = [[3, 9], [12, 2]] }
[[case]]
d = 0.2
[[plot]]
x = "size"
where = "d > 0.1"
"#;

#[test]
fn no_experiment_text_panics() {
    let without_comments = |text: &str| {
        text.lines().map(|line| line.split('#').next().unwrap_or("")).collect::<Vec<_>>().join("\n")
    };
    let shipped: Vec<String> = BUILT_IN.iter().map(|(_, text)| without_comments(text)).collect();
    let samples: Vec<&str> =
        shipped.iter().map(String::as_str).chain([DENSE; 6]).chain([""]).collect();
    assert_mixed(
        mutations("experiment", &samples, 6000).map(|text| check_round_trip(&text, Vec::new())),
    );
}

#[test]
fn no_set_value_panics() {
    let samples = [
        "size=3..12",
        "players=1,2",
        "d=0.1,0.2",
        "snakes={random=[1,\"size\"]}",
        "ladders=min(size, 3),2",
        "die=2d6,4",
        "chain=true",
        "board=classic",
        "seed={from=1,to=9,step=2}",
        "",
    ];
    assert_mixed(
        mutations("set", &samples, 4000)
            .map(|text| check_round_trip(DENSE, vec![Override::parse(&text)?])),
    );
}

#[test]
fn no_die_panics() {
    assert_mixed(
        mutations("die", &["6", "2d6", "1:1:1:1:1:3", "10d20", ""], 4000)
            .map(|text| Die::parse(&text).map(drop)),
    );
}

#[test]
fn no_board_file_panics() {
    let samples = [
        "size = 4\n[snakes]\n12 = 2\n[ladders]\n3 = 9\n",
        r#"{"squares": 16, "jumps": [{"from": 3, "to": 9}, [12, 2]]}"#,
        "[[-1,-1,-1],[-1,2,-1],[-1,8,-1]]",
        "kind;from;to\nladder;3;9\nsnake;12;2\n",
        "3 -> 9\n12 2 # a snake\n",
        "-1,-1,-1\n-1,2,-1\n-1,8,-1\n",
    ];
    let names = ["a.toml", "a.json", "a.csv", "a.txt"];
    let read = |text: &str, name: &str| {
        let board = file::parse(&Source::new(name, text), name)?;
        // A board that parses must survive a round trip through a file.
        let jumps: Vec<_> = board.jumps().collect();
        let saved = file::write(Path::new(name), &Board::plain(10_000, jumps.clone()));
        board.check_fits(10_000).map(|()| {
            assert_eq!(
                file::parse(&Source::new(name, &saved), name).unwrap().jumps().collect::<Vec<_>>(),
                jumps
            )
        })
    };
    assert_mixed(
        mutations("board", &samples, 3000).flat_map(|text| names.map(|name| read(&text, name))),
    );
}

#[test]
fn the_deepest_nesting_is_refused_or_read() {
    let formula = |text: String| check_round_trip(&format!("snakes = \"{text}\""), Vec::new());
    assert!(formula("(".repeat(499) + "1" + &")".repeat(499)).is_ok());
    assert!(formula("-".repeat(998) + "1").is_ok());
    assert!(formula("(".repeat(1000)).is_err());
    assert!(check_round_trip(&format!("size = {}", "[".repeat(100_000)), Vec::new()).is_err());
    assert!(check_round_trip(&format!("{}a = 1", "a.".repeat(100_000)), Vec::new()).is_err());
    assert!(file::parse(&Source::new("a.json", &"[".repeat(100_000)), "a").is_err());
}
