//! Game files in experiments: their parameters, their hashes and their stored results.

use serde_json::json;

use crate::support::{Sandbox, assert_close, assert_has, number};

const COIN: &str = "title = 'Heads'\n[parameters]\np = '1 / 2'\nsize = 2\nlast = 'size * size'\n[player]\nx = 0\n[counters]\ntails = 0\n[rules]\nturn = '''
let heads = chance(p)
if heads: x += 1
else: tails += 1
if x == last: win\n'''";

fn with_coin(experiment: &str) -> Sandbox {
    let sandbox = Sandbox::with(experiment);
    sandbox.write("rules/coin.toml", COIN);
    sandbox
}

#[test]
fn a_files_parameters_are_swept_and_the_file_is_frozen() {
    let sandbox =
        with_coin("game = 'rules/coin.toml'\np = [0.2, '1/3']\nsize = [1, 150]\ngames = 0");
    sandbox.run("sweep test.toml --set size=1,3").ok();
    assert_eq!(sandbox.column("last"), json!([1, 9, 1, 9]));
    for row in sandbox.table("summary") {
        let mean = number(&row["last"]) / number(&row["p"]);
        assert_close(number(&row["mean"]), mean, 1e-11);
        assert_close(number(&row["total_tails"]), mean - number(&row["last"]), 1e-11);
    }
    let before = sandbox.tables("results/test");
    std::fs::remove_dir_all(sandbox.path("rules")).unwrap();
    assert_eq!(sandbox.read("results/test/games/coin.toml"), COIN);
    sandbox.run("sweep results/test/experiment.toml --out again").ok();
    assert_eq!(sandbox.tables("again/test"), before);
    std::fs::remove_dir_all(sandbox.path("results/test/games")).unwrap();
    sandbox.run("report test").ok();
    assert_has(
        &sandbox.run("show test --columns p,total_tails").ok().stdout,
        &["total_tails", "36"],
    );
}

#[test]
fn a_hash_has_every_value_and_nothing_of_the_layout() {
    let sandbox = Sandbox::new();
    let hash = |game: &str, flags: &str| {
        sandbox.write("a.toml", game);
        sandbox.json(&format!("run a.toml --games 1 {flags}"))["job"].clone()
    };
    let plain = hash(COIN, "");
    // Stored results are found by this, so it must never change.
    assert_eq!(plain, "7ec96e133f629ad86b7752b3c87d4950");
    let relaid = COIN
        .replace("if heads: x += 1", "# up\nIF (heads):\n\tx+=1")
        .replace("heads", "up")
        .replace("Heads", "Up");
    assert_eq!(hash(&relaid.replace('\n', "\r\n"), "--p 0.5 --max-states 7"), plain);
    assert_eq!(hash(&COIN.replace("size = 2", "size = 3"), "--size 2"), plain);
    for (old, new) in
        [("size = 2", "size = 3"), ("x = 0", "x = 1"), ("x += 1", "x += 2"), ("1 / 2", "0.51")]
    {
        assert_ne!(hash(&COIN.replace(old, new), ""), plain, "{new}");
    }
    assert_eq!(
        sandbox.json("run pig --games 0")["job"],
        sandbox
            .json(&format!("run {}/games/pig.toml --games 0", crate::support::project().display()))
            ["job"]
    );
}

#[test]
fn built_in_games_and_files_share_an_experiment() {
    let sandbox = with_coin("game = ['king', 'rules/coin.toml', 'craps']\nsize = 3\ngames = 100");
    sandbox.run("sweep test.toml").ok();
    assert_eq!(sandbox.column("size"), json!([3, 3, null]));
    let rows = sandbox.table("summary");
    assert_close(number(&rows[1]["mean"]), 18.0, 1e-11);
    assert!(rows[0]["p_end_win"].is_null() && rows[2]["sim_end_win"].is_number());
    sandbox.run("sweep test.toml --set size=101").says(2, &["`size` must be from 1 to 100"]);
    sandbox.run("run rules/coin.toml --size 101 --games 0").ok();
    sandbox.run("run pig --size 3").says(2, &["has no parameter `size`"]);
    sandbox.write("other.toml", "[parameters]\np = true\n[rules]\nturn = 'win'");
    sandbox
        .run("sweep test.toml --set game=rules/coin.toml,other.toml")
        .says(2, &["`p`", "a different type"]);
}

#[test]
fn a_fault_in_the_rules_makes_an_infeasible_row() {
    let sandbox = Sandbox::with("game = 'list.toml'\nfaces = [2, 3]");
    sandbox.write(
        "list.toml",
        "[parameters]\nfaces = 2\n[rules]\nturn = 'if [true, false][roll(faces)]: win'",
    );
    assert_has(&sandbox.run("sweep test.toml").ok().stderr, &["index 3 is out of range"]);
    assert_eq!(sandbox.column("status"), json!(["ok", "infeasible"]));
    assert_has(sandbox.column("note")[1].as_str().unwrap(), &["index 3", "line 4", "rolls 3"]);
}

#[test]
fn a_higher_budget_fills_the_exact_columns_and_replays_no_game() {
    for game in ["game = 'goose'", "board = 'classic'\nbump = true\nplayers = 2"] {
        let sandbox = Sandbox::with(game);
        sandbox.sweep("--max-states 100");
        let before = &sandbox.table("summary")[0];
        assert!(before["mean"].is_null() && before["sim_mean"].is_number());
        assert_has(&sandbox.sweep("").stderr, &["0 jobs computed"]);
        let after = &sandbox.table("summary")[0];
        assert!(number(&after["z"]).abs() < 5.0 && after["sim_mean"] == before["sim_mean"]);
        sandbox.sweep("--name fresh");
        assert_eq!(sandbox.tables("results/test"), sandbox.tables("results/fresh"));
    }
}

#[test]
fn a_new_game_runs_and_so_does_one_from_the_library() {
    let sandbox = Sandbox::new();
    assert_has(&sandbox.run("new race --game").ok().stdout, &["games/race.toml"]);
    assert!(sandbox.json("run --goal 12 race")["total_setbacks"].is_number());
    assert_has(
        &sandbox.run("run games/race.toml --help").ok().stdout,
        &["--goal <N>", "Points that win"],
    );
    sandbox.run("new fruit --game --from cherry-o").ok();
    let path = sandbox.path("games/fruit.toml");
    let answer = boardsweep::Game::new(path.to_str().unwrap()).with("goal", 1).solve().unwrap();
    assert_close(answer.number("mean").unwrap(), 7.0 / 4.0, 1e-12);
    sandbox.run("new pig --game").ok();
    sandbox.run("run pig --games 0").says(0, &["to play games/pig.toml, give its path"]);
    sandbox.run("sweep games/fruit.toml").says(2, &["this is a game file"]);
    assert_has(&sandbox.run("schema --game").ok().stdout, &["\"counters\""]);
}
