//! What a report says is true, keeps its conditions, and claims no more than the data show.

use crate::support::{Sandbox, assert_has, number, table};

/// What the terminal shows, and the page without its markup.
fn reported(experiment: &str) -> (String, String) {
    let sandbox = Sandbox::with(experiment);
    let terminal = sandbox.run("sweep test.toml").ok().stdout;
    (terminal, sandbox.page_text("test"))
}

#[test]
fn findings_are_computed_from_the_rows() {
    let text = Sandbox::with("board = 'classic'\ndie = '2..20'\ngames = 0").sweep("").stdout;
    assert_has(&text, &["Snakes & Ladders", "is least, 25.8 rounds with die 15"]);
}

#[test]
fn a_parameter_of_one_game_never_stands_in_for_the_game() {
    let (_, page) = reported("die = [6, 8]\ngame = ['king', 'snakes']\ngames = 0");
    assert_has(&page, &["game = king", "22.3"]);
    assert!(!page.contains("die none"), "{page}");
}

#[test]
fn simulated_boards_are_ranked_like_solved_ones() {
    let (_, page) =
        reported("bump = true\nplayers = 3\nuntil = 'all'\nseed = '1..20'\ngames = 200");
    assert_has(&page, &["Of 20 boards", "Quickest", "median", "Slowest"]);
}

/// The exact chance is 34.30% without bumping, and 33.93% with it.
#[test]
fn a_finding_keeps_its_condition() {
    let (_, page) =
        reported("board = 'classic'\nplayers = [3, 4]\nbump = [false, true]\ngames = 100");
    assert_has(&page, &["For 3 players and bump = false, the first seat wins 34.30%"]);
}

#[test]
fn rows_that_share_a_job_share_its_games() {
    let (_, page) = reported("games = 1000\n[vars]\nunused = [1, 2, 3]");
    assert_has(&page, &["3 rows, and 1,000 games simulated", "does not depend on"]);
}

#[test]
fn every_threshold_is_shown() {
    let across_seeds =
        Sandbox::with("over = [50, 100]\nseed = '1..20'\ngames = 0").sweep("").stdout;
    assert_has(&across_seeds, &["p_over_50", "p_over_100"]);
    let (terminal, page) = reported("over = [10, 20, 30, 40, 50, 60]\ngames = 0");
    assert_has(&terminal, &["p_over_10", "p_over_50", "p_over_60"]);
    assert_has(&page, &["p_over_60", "for 50 rounds", "for 60 rounds"]);
}

#[test]
fn games_that_were_stopped_are_owned_up_to() {
    let (terminal, page) = reported("board = 'classic'\nmax_rounds = 32\ngames = 1000");
    for text in [terminal, page] {
        assert_has(&text, &["max_rounds stopped", "of the 1,000 simulated games"]);
    }
    let cut =
        "bump = true\nplayers = 3\nuntil = 'all'\nseed = '1..9'\ngames = 50\nmax_rounds = 100";
    assert_has(&Sandbox::with(cut).sweep("").stdout, &["with games unfinished at max_rounds"]);
}

#[test]
fn boards_that_are_mostly_endless_get_no_middle_half_and_no_minutes() {
    let text =
        Sandbox::with("die = 2\nsize = 8\nsnakes = 8\nladders = 0\nseed = '1..8'\ngames = 0")
            .sweep("")
            .stdout;
    assert_has(&text, &["some games do not end. That is so on half of the boards or more"]);
    assert!(!text.contains("minutes"), "{text}");
}

#[test]
fn the_table_across_seeds_has_no_mean_beside_its_median() {
    let text = Sandbox::with("size = [6, 8]\nseed = '1..9'\ngames = 100").sweep("").stdout;
    assert_has(
        &text,
        &["size seeds median 95% from 95% to q25 q75 6 9", "its median across seeds"],
    );
}

/// Both cases are one game in law, with other dice. The test is seeded, and 1 seed in 20 would fail it.
#[test]
fn no_difference_is_claimed_that_dice_explain() {
    let rules = "board = 'classic'\nbump = true\nplayers = 3\nuntil = 'all'\ngames = 2000";
    let cases = "case = [{ name = 'a', seed = 1 }, { name = 'b', seed = 2 }]";
    let text = Sandbox::with(&format!("{rules}\n{cases}")).sweep("").stdout;
    assert_has(&text, &["no clear effect"]);
}

/// A player alone has nobody to wait for.
#[test]
fn an_effect_that_the_usual_values_hide_is_found() {
    let grid =
        "board = 'classic'\ngames = 0\nplayers = 'if(a == 2, 1, 2)'\nuntil = ['first', 'all']";
    let (_, page) = reported(&format!("{grid}\n[vars]\na = [1, 2, 3]"));
    assert_has(
        &page,
        &["2.0 times as long when play goes on", "For a = 2, the expected length does not depend"],
    );
}

#[test]
fn the_shipped_experiments_answer_their_own_questions() {
    let answer =
        |arguments: &str| Sandbox::new().run(&format!("sweep {arguments} --no-report")).ok().stdout;
    assert_has(&answer("trillion"), &["The longest of 1 trillion simulated games took"]);
    // The mean is 39.225 and the sd 25.225, so ±1% takes (1.96 × 25.225 / 0.39225)² = 15,887 games.
    assert_has(
        &answer("convergence --set games=10,100"),
        &["About 16,000 games give the mean to within 1%"],
    );
    assert_has(
        &answer("players --set games=0"),
        &["times as long when play goes on to the last player"],
    );
}

#[test]
fn a_comparison_opens_with_the_lengths_and_then_names_the_differences() {
    let sandbox = Sandbox::with("size = '4..8'\nseed = '1..9'\ngames = 100");
    sandbox.run("sweep test.toml --quiet --no-report").ok();
    sandbox.run("sweep king --set size=4..8 --set games=0 --quiet --no-report").ok();
    let text = sandbox.run("report test king").ok().stdout;
    assert_has(
        &text,
        &["Snakes & Ladders in “test”; The wandering king", "results/test-vs-king/report.html"],
    );
    assert!(!text.contains("differ in size") && !text.contains("king in king"), "{text}");
    let page = sandbox.page_text("test-vs-king");
    assert!(page.find("rounds against").unwrap() < page.find("Not every game has").unwrap());
    let plot = sandbox.read("results/test-vs-king/plots/01-mean-by-size.svg");
    assert_has(&plot, &[">test", ">king, may_stay = true"]);
    assert_eq!(table::read(&sandbox.path("results/test-vs-king/fits.parquet")).len(), 3);
}

#[test]
fn folders_are_compared_at_a_value_that_they_share() {
    let sandbox = Sandbox::with("board = 'classic'\nplayers = [2, 3, 4]\ngames = 0");
    sandbox.sweep("");
    sandbox.sweep("--name other --set players=1,4 --set start=1");
    let text = sandbox.run("report test other").ok().stdout;
    assert_has(&text, &["They differ in start", "For 4 players, a game takes", "against 19.3"]);
    sandbox.run("report test results/test").says(2, &["given twice"]);
}

/// Craps is won with a chance of 244/495. A server who wins a point with the chance p wins the game
/// with the chance p⁴ (15 − 4p − 10p² / (1 − 2p + 2p²)), which is 0.2643 for 0.4.
#[test]
fn a_game_files_own_figures_are_told_and_plotted() {
    let craps = Sandbox::with("game = 'craps'\ngames = 0").sweep("").stdout;
    assert_has(&craps, &["p_end_win", "The chance of the end “win” is 49.29%"]);
    let sheets = Sandbox::with("game = 'sheets'\ngames = 0").sweep("").stdout;
    assert_has(&sheets, &["The expected total of “singles” is 0.4644"]);
    let sandbox = Sandbox::with("game = 'tennis'\np = [0.4, 0.5, 0.6]\ngames = 100");
    let tennis = sandbox.run("sweep test.toml").ok().stdout;
    assert_has(
        &tennis,
        &["with p = 0.4 or p = 0.6", "“server” grows from 26.43% with p = 0.4 to 73.57%"],
    );
    assert_has(&sandbox.read("results/test/plots/02-p-end-server-by-p.csv"), &["0.5,0.5,"]);
}

/// Raises one job's stored exact mean, with a right checksum, as a faulty engine would.
#[test]
fn a_z_that_chance_cannot_explain_is_flagged() {
    let sandbox = Sandbox::with("size = 6\nseed = '1..20'");
    assert_has(&sandbox.sweep("").stdout, &["The simulation agrees"]);
    let mean = number(&sandbox.column("mean")[6]);
    for path in sandbox.files("results/test/jobs") {
        let mut bytes = std::fs::read(&path).unwrap();
        bytes.truncate(bytes.len() - 8);
        if let Some(at) = bytes.windows(8).position(|it| it == mean.to_le_bytes()) {
            bytes[at..at + 8].copy_from_slice(&(1.1 * mean).to_le_bytes());
        }
        bytes.extend(xxhash_rust::xxh3::xxh3_64(&bytes).to_le_bytes());
        std::fs::write(path, bytes).unwrap();
    }
    let text = sandbox.run("sweep test.toml").ok().stdout;
    assert_has(&text, &["more than chance explains in 1 of 20 jobs"]);
    let page = sandbox.read("results/test/report.html");
    assert_has(page.split("<h2 id=\"check\"").nth(1).unwrap(), &["class=\"alarm\"", ">7</td>"]);
}
