//! `run`, `play`, `board`, `show` and the small commands.

use crate::support::statistics::assert_fits;
use crate::support::{Output, Sandbox, assert_close, assert_has, csv_numbers, json, number};

#[test]
fn run_reads_as_text() {
    let text = Sandbox::new()
        .run("run --board classic --players 2 --over 100 --minutes-per-turn 0.5")
        .ok()
        .stdout;
    // 52.154 turns of half a minute.
    assert_has(
        &text,
        &[
            "mean 26.3310",
            "seat 1 is first 50.79%",
            "over 100",
            "simulated by roll",
            "26 minutes on average",
            "█",
        ],
    );
}

#[test]
fn each_lists_the_very_games_that_were_counted() {
    let sandbox = Sandbox::new();
    for flags in ["--players 3 --until all", "--players 2 --extra-roll"] {
        let row =
            sandbox.json(&format!("run --board classic {flags} --games 70000 --each each.csv"));
        assert_eq!(row, json(&format!("run --board classic {flags} --games 70000")));
        assert!(sandbox.read("each.csv").starts_with("index,rounds,winner\n1,"));
        let games = csv_numbers(&sandbox.read("each.csv"));
        assert_eq!(games[69_999][0], 70_000.0);
        assert_close(
            games.iter().map(|game| game[1]).sum::<f64>() / 7e4,
            number(&row["sim_mean"]),
            1e-12,
        );
        assert_eq!(
            games.iter().filter(|game| game[2] == 2.0).count() as f64 / 7e4,
            number(&row["sim_win"][1])
        );
    }
}

/// 4,000 lengths with sd 25.2 have a mean within 2.0 of the truth, at five sigma.
#[test]
fn the_first_hundred_games_are_a_fair_sample() {
    let sandbox = Sandbox::new();
    let first = |seed: u32| {
        csv_numbers(
            &sandbox.run(&format!("run --board classic --seed {seed} --each -")).ok().stdout,
        )
        .into_iter()
        .take(100)
    };
    assert!(
        ((1..=40).flat_map(first).map(|game| game[1]).sum::<f64>() / 4000.0 - 39.2251).abs() < 2.0
    );
}

#[test]
fn the_king_is_shown_frame_after_frame_in_a_pipe() {
    let text = Sandbox::new().run("play king --size 5 --delay 1000").ok().stdout;
    let turns = text.matches("Turn ").count();
    assert_has(
        &text,
        &[
            "Start · · · · · · · · · · · · K · ·",
            "off the grid",
            &format!("The game took {turns} turn"),
        ],
    );
    assert_eq!(text.matches(" K").count(), turns);
    assert!(!text.contains('\x1b'));
}

#[test]
fn a_game_of_several_players_is_told_to_its_end() {
    let text = Sandbox::new()
        .run("play --board classic --players 3 --until all --bump --extra-roll")
        .ok()
        .stdout;
    assert_has(
        &text,
        &["Round 1, player 3: rolls", "finished first, and all had finished in round"],
    );
    assert_eq!(text.lines().filter(|line| line.ends_with(" to 100")).count(), 3);
    assert_has(
        &Sandbox::new().run("play --board '{ 2 = 1 }' --die 1").ok().stdout,
        &["can no longer end"],
    );
}

#[test]
fn lasting_gives_exactly_that_length() {
    for (flags, turns) in [
        ("--board classic-48", 729),
        ("--board classic --extra-roll --forfeit-after 3", 3),
        ("king", 119),
        ("--board classic", 30_000),
    ] {
        let text = Sandbox::new().run(&format!("play {flags} --lasting {turns}")).ok().stdout;
        assert_eq!(text.matches("Turn ").count(), turns);
        let last = text.lines().rfind(|line| line.starts_with("Turn")).unwrap();
        assert!(last.ends_with("to 100") || last.ends_with("off the grid"), "{last}");
    }
}

/// With a die of 1, 1 and 2 on three squares, the games of three turns are 1 1 1 (8/27) and
/// 2 2 1 (2/27), whose second roll is wasted.
#[test]
fn lasting_draws_from_the_conditional_distribution() {
    let sandbox = Sandbox::new();
    let starts_with_one = |seed: &u32| {
        sandbox
            .run(&format!("play --squares 3 --die 2:1 --lasting 3 --seed {seed}"))
            .ok()
            .stdout
            .contains("Turn 1: rolls 1")
    };
    assert_fits([((1..=300).filter(starts_with_one).count() as f64, 0.8)], 300.0, "first rolls");
}

#[test]
fn the_matrix_and_after_describe_the_same_chain() {
    let sandbox = Sandbox::new();
    for flags in [
        "--board classic",
        "--board classic --extra-roll --forfeit-after 3",
        "--board classic --die 2d6",
    ] {
        let matrix = csv_numbers(&sandbox.run(&format!("board {flags} --matrix -")).ok().stdout);
        let mut probabilities: Vec<f64> = (0..=100).map(|square| f64::from(square == 0)).collect();
        for _ in 0..20 {
            probabilities = (0..=100)
                .map(|to| (0..=100).map(|from| probabilities[from] * matrix[from][to + 1]).sum())
                .collect();
        }
        for row in &matrix {
            assert_close(row[1..].iter().sum(), 1.0, 1e-12);
        }
        let after = sandbox.json(&format!("board {flags} --after 20"));
        for (square, probability) in probabilities.iter().enumerate() {
            assert_close(number(&after["after"]["p"][square]), *probability, 1e-12);
        }
        assert_close(
            1.0 - probabilities[100],
            number(&json(&format!("run {flags} --games 0 --over 20"))["p_over_20"]),
            1e-12,
        );
    }
    let first = csv_numbers(&sandbox.run("board --board classic --matrix -").ok().stdout).remove(0);
    assert_eq!(
        (0..=100).filter(|to| first[to + 1] == 1.0 / 6.0).collect::<Vec<_>>(),
        [2, 3, 5, 6, 14, 38]
    );
}

#[test]
fn the_board_is_drawn_back_and_forth() {
    let sandbox = Sandbox::new();
    let text =
        sandbox.run("board --board '{ size = 3, 2 = 7, 8 = 1 }' --svg board.svg").ok().stdout;
    assert_has(&text, &["7 8 9 ↓1 6 5 4 1 2 3 ↑7", "ladder 2→7", "snake 8→1"]);
    let svg = sandbox.read("board.svg");
    assert!((1..=9).all(|square| svg.matches(&format!(">{square}</text>")).count() == 1));
}

#[test]
fn csv_keeps_a_users_text_as_text() {
    let sandbox = Sandbox::with("games = 10\n[[case]]\nname = '=1+1'\n[[case]]\nname = 'a, \"b\"'");
    sandbox.sweep("");
    for arguments in ["show test --csv", "show test --csv --by case_name"] {
        assert_has(&sandbox.run(arguments).ok().stdout, &["'=1+1,", "\"a, \"\"b\"\"\","]);
    }
}

#[test]
fn output_is_plain_in_a_file_and_calm_on_a_closed_pipe() {
    let sandbox = Sandbox::with("size = '3..9'\nseed = '1..200'\ngames = 10");
    sandbox.shell("boardsweep sweep test.toml > log 2>&1").ok();
    assert!(!sandbox.read("log").contains(['\x1b', '\r']));
    for arguments in [
        "sweep test.toml 2>&1",
        "show test --csv",
        "run --games 1e9 --each -",
        "play --size 100",
        "board --size 60 --matrix -",
    ] {
        let output =
            sandbox.shell(&format!("(boardsweep {arguments}; echo $? > status) | head -n 1")).ok();
        assert_eq!(
            (output.stderr.as_str(), sandbox.read("status").trim()),
            ("", "0"),
            "{arguments}"
        );
    }
    assert_eq!(
        sandbox.run("sweep test.toml --quiet").ok().stdout
            + &sandbox.run("sweep test.toml -q").stderr,
        ""
    );
}

#[test]
fn a_narrow_terminal_is_respected() {
    let sandbox = Sandbox::with("size = '5..7'\nseed = '1..3'\nplayers = [1, 2]");
    for arguments in [
        "sweep test.toml",
        "show test",
        "show test --by size",
        "run --players 2",
        "board --size 12 --routes 0",
        "run --help",
    ] {
        let text = Output::of(sandbox.command(arguments).env("COLUMNS", "48")).ok().stdout;
        let widest = text
            .lines()
            .filter(|line| !line.contains("boardsweep "))
            .map(|line| line.chars().count())
            .max();
        assert!(widest <= Some(48), "{arguments}:\n{text}");
    }
}

#[test]
fn new_writes_an_experiment_that_runs_and_never_overwrites() {
    let sandbox = Sandbox::new();
    sandbox.run("new mine").ok();
    sandbox.run("sweep mine --no-report").ok();
    sandbox.write("experiments/mine.toml", "precious");
    sandbox.run("new mine --from king").says(2, &["already exists"]);
    assert_eq!(sandbox.read("experiments/mine.toml"), "precious");
    sandbox.run("new ../out").says(2, &["the name"]);
    sandbox.run("new walk --from king").ok();
    assert_has(&sandbox.run("sweep walk --no-report").ok().stdout, &["wandering king"]);
}

#[test]
fn every_parameter_is_in_the_help_the_schema_the_completions_and_the_docs() {
    let sandbox = Sandbox::new();
    let schema: serde_json::Value =
        serde_json::from_str(&sandbox.run("schema").ok().stdout).unwrap();
    let columns: Vec<String> = json("run --games 0").as_object().unwrap().keys().cloned().collect();
    let parameters: Vec<&String> =
        columns.iter().skip(4).take_while(|column| *column != "redraws").collect();
    assert_eq!(
        parameters,
        schema["properties"]["grid"]["properties"].as_object().unwrap().keys().collect::<Vec<_>>()
    );
    let texts = ["run --help", "completions bash", "completions zsh", "completions fish"]
        .map(|arguments| sandbox.run(arguments).ok().stdout);
    let docs = |page: &str| std::fs::read_to_string(crate::support::project().join(page)).unwrap();
    for name in &parameters {
        for text in &texts {
            assert_has(text, &[&name.replace('_', "-")]);
        }
        assert_has(schema["definitions"][name]["description"].as_str().unwrap(), &["Default: "]);
        assert_has(&docs("docs/rules.md"), &[&format!("`{name}`")]);
    }
    for column in columns.iter().filter(|column| !parameters.contains(column)) {
        assert_has(&docs("docs/results.md"), &[&format!("`{column}`")]);
    }
    for command in [
        "sweep",
        "run",
        "play",
        "board",
        "design",
        "show",
        "report",
        "new",
        "schema",
        "completions",
    ] {
        assert_has(
            &sandbox.run(&format!("{command} --help")).ok().stdout,
            &["Example", &format!("boardsweep {command}")],
        );
    }
}

#[test]
fn the_library_gives_what_the_command_gives() {
    let answer = boardsweep::Game::new("king").with("players", 2).simulate(500).unwrap();
    let row = json("run king --players 2 --games 500");
    assert_eq!(
        (answer.number("sim_mean"), answer.text("job")),
        (row["sim_mean"].as_f64(), row["job"].as_str())
    );
    assert_eq!(
        (answer.by_seat("p_win").unwrap().len(), answer.lengths().map(|(_, games)| games).sum()),
        (2, 500u64)
    );
    assert!(boardsweep::Game::new("chess").solve().unwrap_err().is_bad_input());
    let sandbox = Sandbox::new();
    let folder =
        boardsweep::Sweep::new("king").with("size", "2,3").run(sandbox.path("out")).unwrap();
    assert!(folder.join("report.html").exists() && sandbox.tables("out/king")[0].len() == 4);
}
