//! What a report says is true, keeps its conditions, and claims no more than the data show.

use crate::support::{Sandbox, assert_has, csv_numbers, number, table};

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

/// The exact probability is 34.30% without bumping, and 33.93% with it.
#[test]
fn a_finding_keeps_its_condition() {
    let (_, page) =
        reported("board = 'classic'\nplayers = [3, 4]\nbump = [false, true]\ngames = 100");
    assert_has(
        &page,
        &[
            "For 3 players and bump = false, the first seat wins 34.30% of the games; a fair share is 33.33%",
        ],
    );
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
    assert_has(&page, &["p_over_50", "p_over_60"]);
}

#[test]
fn games_that_were_stopped_are_owned_up_to() {
    let (terminal, page) = reported("board = 'classic'\nmax_rounds = 32\ngames = 1000");
    for text in [terminal, page] {
        assert_has(&text, &["max_rounds stopped", "of the 1,000 simulated games"]);
    }
    let cut =
        "bump = true\nplayers = 3\nuntil = 'all'\nseed = '1..9'\ngames = 50\nmax_rounds = 100";
    assert_has(&Sandbox::with(cut).sweep("").stdout, &["with games cut short by max_rounds"]);
}

#[test]
fn endless_boards_are_counted_and_games_that_were_cut_short_are_not_called_endless() {
    let endless = "die = 2\nsize = 8\nsnakes = 8\nladders = 0\nseed = '1..8'\ngames = 0";
    assert_has(
        &Sandbox::with(endless).sweep("").stdout,
        &["Counted as the longest of 8 rows", "endless"],
    );
    let cut = "board = 'classic'\nbump = true\nplayers = [2, 3, 4]\nmax_states = 1\ngames = 2000\nmax_rounds = 100";
    let (terminal, page) = reported(cut);
    assert_has(&terminal, &["2 players, where some games were cut short by max_rounds"]);
    assert!(!page.contains("not end") && !page.contains("never end"), "{page}");
}

#[test]
fn a_check_of_only_the_lucky_jobs_says_so() {
    let (_, page) = reported("board = 'classic'\ngames = 5\nmax_rounds = 40\nseed = '1..300'");
    assert_has(&page, &["Only the jobs whose games all ended within max_rounds were compared"]);
    assert!(!page.contains("agrees") && !page.contains("disagree"), "{page}");
}

/// The first seat wins with probability (1/6) / (1 − (4/6)²) = 0.3, and the second with 0.2.
#[test]
fn a_fair_share_is_of_the_games_that_have_a_winner() {
    let turn = "let d = roll(6)\nif d == 6: win\nif d == 1: end 'draw'";
    let draws = Sandbox::with_game("", turn, "players = 2\ngames = 0");
    assert_has(
        &draws.sweep("").stdout,
        &["first seat wins 30.00% of the games; a fair share is 25"],
    );
    let (terminal, page) =
        reported("game = 'orchard'\nplayers = 2\nfruit = [2, 3, 4]\ngames = 100");
    assert!(!terminal.contains("seat") && !page.contains("seat"), "{page}");
}

#[test]
fn every_parameter_that_the_cases_vary_is_shown() {
    let cases = "games = 0\ncase = [{ goal = 5, luck = 0.5 }, { goal = 10, luck = 0.7 }, { goal = 15, luck = 0.9 }]";
    let sandbox = Sandbox::with_game(
        "goal = 5\nluck = 0.5",
        "if chance(luck): at += 1\nif at == goal: win",
        cases,
    );
    let text = sandbox.sweep("").stdout;
    assert_has(
        &text,
        &[
            "10 rounds with goal 5 and luck 0.5",
            "does not separate goal and luck",
            "goal luck mean",
        ],
    );
    assert_has(&sandbox.run("show test").ok().stdout, &["goal luck mean"]);
    assert_eq!(sandbox.show("--cells")[1]["luck"], 0.7);
}

#[test]
fn the_settings_that_stay_fixed_are_named() {
    let heading = |arguments: &str| {
        Sandbox::new().run(&format!("sweep {arguments} --set games=0 --no-report")).ok().stdout
    };
    assert_has(&heading("pig-hold --set hold=19..21"), &["Pig, with 1 player and goal 100"]);
    assert_has(
        &heading("house-rules"),
        &["Snakes & Ladders, with 2 players and board = classic The"],
    );
}

#[test]
fn a_table_that_leaves_out_rows_says_so_and_wide_intervals_get_advice() {
    let sandbox = Sandbox::new();
    sandbox.run("new first").ok();
    let text = sandbox.run("sweep first --no-report --set games=0").ok().stdout;
    assert!(
        (0..=16)
            .step_by(2)
            .all(|it| text.lines().any(|line| line.trim().starts_with(&format!("{it} ")))),
        "{text}"
    );
    assert_has(&text, &["is known only to ±", "`--precision 5%`"]);
    let text = sandbox.run("sweep first --no-report --set games=0 --set ladders=0..16").ok().stdout;
    assert_has(&text, &["These are 12 of 17 rows"]);
}

/// At size 9 the medians are 28.2 and 30.1, and the first interval lies within the second.
#[test]
fn medians_whose_intervals_nest_are_not_said_to_differ() {
    let text = Sandbox::new()
        .run("sweep snake-density --no-report --set size=9 --set games=0")
        .ok()
        .stdout;
    assert_has(&text, &["no clear effect of density"]);
}

/// If 95% of the intervals cover the mean, fewer than 92% of 1,000 has probability 2 × 10⁻⁵.
#[test]
fn a_simulated_means_interval_covers_the_truth_or_is_left_out() {
    let intervals = |games: u32| {
        let plot = "[[plot]]\nx = 'seed'\ny = 'sim_mean'\nformat = []";
        let mut all = Vec::new();
        for first in [1, 251, 501, 751] {
            let sandbox = Sandbox::with(&format!(
                "board = 'classic'\ngames = {games}\nseed = '{first}..{}'\n{plot}",
                first + 249
            ));
            sandbox.run("sweep test.toml --quiet").ok();
            let text = sandbox.read("results/test/plots/01-sim-mean-by-seed.csv");
            if text.starts_with("seed,sim_mean,low_95,high_95") {
                all.extend(csv_numbers(&text).into_iter().map(|row| row[2]..=row[3]));
            }
        }
        all
    };
    assert!(intervals(5).is_empty());
    let intervals = intervals(60);
    let covering = intervals.iter().filter(|it| it.contains(&39.225_122)).count();
    assert!(intervals.len() == 1000 && covering >= 920, "{covering}");
}

/// If 95% of the means are within 1%, a count outside 365 to 395 of 400 has probability 0.0006.
#[test]
fn the_games_that_are_said_to_be_enough_are() {
    let sandbox =
        Sandbox::with("board = 'classic'\ngames = 16_000\nmethod = 'crowd'\nseed = '1..400'");
    sandbox.sweep("--quiet");
    let close = sandbox.show("--where 'abs(sim_mean / 39.225122 - 1) <= 0.01'").len();
    assert!((365..=395).contains(&close), "{close}");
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
fn the_built_in_experiments_answer_their_own_questions() {
    let answer =
        |arguments: &str| Sandbox::new().run(&format!("sweep {arguments} --no-report")).ok().stdout;
    assert_has(&answer("trillion"), &["p_over_728 sim_max"]);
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
    let laws = table::read(&sandbox.path("results/test-vs-king/laws.parquet"));
    assert_eq!(laws.iter().filter(|law| law["law"] == "linear").count(), 3);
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

/// Craps is won with probability 244/495. A server who wins a point with probability p wins the game
/// with probability p⁴ (15 − 4p − 10p² / (1 − 2p + 2p²)), which is 0.2643 for 0.4.
#[test]
fn a_game_files_own_statistics_are_reported_and_plotted() {
    let craps = Sandbox::with("game = 'craps'\ngames = 0").sweep("").stdout;
    assert_has(&craps, &["p_end_win", "0.493"]);
    let sheets = Sandbox::with("game = 'sheets'\ngames = 0").sweep("").stdout;
    assert_has(&sheets, &["total_singles", "0.464"]);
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
    assert!(!sandbox.run("sweep test.toml").ok().stdout.contains("simulation"));
    assert_has(&sandbox.page_text("test"), &["The simulation agrees"]);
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
