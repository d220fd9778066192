//! Seeds until a precision is reached.

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_has, number};

const SMALL: &str = "[grid]\nsize = [5, 6]\nplayers = [1, 2]\ngames = 50\n\
                     seed = { from = 1, to = 8, precision = '8%' }\n";

fn rows_of(sandbox: &Sandbox, size: u32, players: u32) -> Vec<Value> {
    let rows = sandbox.table("summary").into_iter();
    rows.filter(|row| row["size"] == size && row["players"] == players).collect()
}

/// The ranks come from the binomial distribution, summed here term by term, and go one further out.
fn is_within(means: &[f64], share: f64) -> bool {
    let (mut sorted, count) = (means.to_vec(), means.len());
    sorted.sort_by(f64::total_cmp);
    let (mut rank, mut term) = (0, 0.5f64.powi(count as i32));
    let mut at_most = term;
    while at_most <= 0.025 {
        rank += 1;
        term *= (count - rank + 1) as f64 / rank as f64;
        at_most += term;
    }
    let median = f64::midpoint(sorted[(count - 1) / 2], sorted[count / 2]);
    sorted[rank - 2] >= median * (1.0 - share) && sorted[count - rank + 1] <= median * (1.0 + share)
}

#[test]
fn each_cell_stops_at_the_first_look_that_is_precise_enough() {
    let sandbox = Sandbox::with(SMALL);
    sandbox.sweep("").says(0, &["Seeds were added to estimate each median to ±8%"]);
    let looks = std::iter::successors(Some(30), |seeds: &usize| Some(seeds + seeds.div_ceil(10)));
    for (size, players) in [(5, 1), (5, 2), (6, 1), (6, 2)] {
        let rows = rows_of(&sandbox, size, players);
        let means: Vec<f64> = rows.iter().map(|row| number(&row["mean"])).collect();
        let first = looks.clone().find(|seeds| is_within(&means[..*seeds], 0.08));
        assert_eq!(first, Some(rows.len()));
        for (seed, row) in (1..).zip(&rows) {
            let expected = json!([seed, if seed > 8 { 0 } else { 50 }, seed > 8]);
            assert_eq!(json!([row["seed"], row["games"], row["added"]]), expected);
        }
    }
}

#[test]
fn an_added_row_is_the_row_of_that_job_alone() {
    let sandbox = Sandbox::with(SMALL);
    sandbox.sweep("");
    let mut row = rows_of(&sandbox, 6, 2).remove(20);
    row.as_object_mut().unwrap().shift_remove("added");
    assert_eq!(row, sandbox.json("run --size 6 --players 2 --seed 21 --games 0"));
}

#[test]
fn threads_shards_and_a_looser_run_before_all_give_the_same_tables() {
    let sandbox = Sandbox::with(SMALL);
    sandbox.sweep("--threads 1");
    let expected = sandbox.tables("results/test");
    sandbox.sweep("").says(0, &["0 jobs computed"]);

    sandbox.sweep("--threads 5 --out later --precision 0.2");
    let loose = sandbox.tables("later/test")[0].len();
    assert!(loose < expected[0].len());
    sandbox.sweep("--threads 5 --out later").says(0, &[&format!("{loose} reused")]);
    assert!(sandbox.tables("later/test") == expected);

    sandbox.sweep("--out parts --shard 1/2");
    sandbox.sweep("--out parts --shard 2/2 --precision 20%");
    let early = sandbox.run("sweep test.toml --out parts --assemble 2");
    early.says(1, &["shard 2 of 2 did not finish"]);
    let scripts = sandbox.run("sweep test.toml --out parts --slurm 2 --dry-run").ok().stdout;
    assert!(scripts.contains("--array=2\n"), "{scripts}");
    sandbox.sweep("--out parts --shard 2/2");
    sandbox.sweep("--out parts --assemble 2").says(0, &["0 jobs computed"]);
    assert!(sandbox.tables("parts/test") == expected);
}

#[test]
fn the_flag_is_frozen_with_the_results_and_set_gives_just_its_seeds() {
    let sandbox = Sandbox::with(
        "size = 5\ngames = 0\nseed = '1..4'\n[[case]]\n[[case]]\nseed = { from = 10, to = 20, step = 5 }\nplayers = 2",
    );
    sandbox.sweep("--precision 20%");
    assert_eq!(rows_of(&sandbox, 5, 2)[4]["seed"], 30);
    sandbox.run("sweep results/test/experiment.toml --no-report --out again").ok();
    assert!(sandbox.tables("again/test") == sandbox.tables("results/test"));
    sandbox.run("sweep results/test/experiment.toml --no-report --set seed=1..3").ok();
    assert_eq!(sandbox.column("seed"), json!([1, 2, 3, 1, 2, 3]));
}

#[test]
fn a_cell_stops_early_only_if_the_seed_cannot_change_its_answer() {
    let rows = |experiment: &str| {
        let seeds = "seed = { from = 1, to = 3, precision = '50%', most = 40 }";
        let sandbox = Sandbox::with(&format!("games = 5\n{seeds}\n{experiment}"));
        (sandbox.sweep("").stderr, sandbox.table("summary").len())
    };
    for fixed in ["board = 'classic'", "game = 'king'", "snakes = 0\nladders = 0"] {
        assert_eq!(rows(fixed).1, 3, "{fixed}");
    }
    assert_eq!(rows("game = 'king'\nsize = { random = [8, 9] }").1, 30);
    // With two dice, every board without a snake at the end has a dead end there.
    assert_eq!(rows("die = '2d6'\nsnakes = 0").1, 30);
    let (warnings, count) = rows("size = [3, 6]\nsnakes = 5");
    assert_has(&warnings, &["1 cell reached `most`, 40 seeds", "size 3", "40 of 70 rows"]);
    assert_eq!(count, 70);
}

#[test]
fn a_warning_names_each_cells_own_target() {
    let case = |players: u32, precision: &str, most: u32| {
        let seed = format!("{{ from = 1, to = 3, precision = '{precision}', most = {most} }}");
        format!("[[case]]\nplayers = {players}\nseed = {seed}\n")
    };
    let sandbox = Sandbox::with(&format!("games = 0\n{}{}", case(1, "1%", 30), case(2, "2%", 40)));
    let expected = ["30 seeds, before a precision of ±1%", "40 seeds, before a precision of ±2%"];
    assert_has(&sandbox.sweep("").stderr, &expected);
}

#[test]
fn a_precision_that_cannot_be_meant_is_refused() {
    for (line, message) in [
        ("seed = { from = 1, to = 9, precision = 3 }", "write \"3%\" or 0.03"),
        ("seed = { from = 1, to = 9, precision = '0%' }", "above 0"),
        ("seed = { from = 1, to = 9, most = 50 }", "`most` needs a `precision`"),
        ("seed = { from = 1, to = 9, times = 3, precision = '3%' }", "a constant step"),
        ("seed = [50, { from = 1, to = 9, precision = '3%' }]", "one range"),
        ("size = { from = 4, to = 9, precision = '3%' }", "only for `seed`"),
    ] {
        Sandbox::with(line).run("sweep test.toml").says(2, &["test.toml:1", message]);
    }
    Sandbox::new().run("sweep king --precision 3%").says(2, &["--set seed=1..30"]);
}

/// One player's expected turns on 12 squares, by iterating the equations until they settle.
fn mean_by_iteration(snake: (usize, usize), ladder: (usize, usize)) -> f64 {
    let mut turns = [0.0; 13];
    for _ in 0..1500 {
        for square in (0..12).rev() {
            let after = |roll: usize| match square + roll {
                13.. => square,
                landed => {
                    [snake, ladder].iter().find(|it| it.0 == landed).map_or(landed, |it| it.1)
                }
            };
            turns[square] = 1.0 + (1..=6).map(|roll| turns[after(roll)]).sum::<f64>() / 6.0;
        }
    }
    turns[0]
}

/// The truth is the median of all 1,980 boards with one snake and one ladder. If 95% of intervals
/// cover it, fewer than 180 of 200 has probability 0.001, and all 200 a probability of 0.00004.
#[test]
fn intervals_cover_the_true_median_despite_the_stopping_rule() {
    let pairs = || (1..12).flat_map(|low| (low + 1..12).map(move |high| (low, high)));
    let mut all = Vec::new();
    for (tail, head) in pairs() {
        let free = |square: &usize| ![tail, head].contains(square);
        let ladders = pairs().filter(|(foot, top)| free(foot) && free(top));
        all.extend(ladders.map(|ladder| mean_by_iteration((head, tail), ladder)));
    }
    all.sort_by(f64::total_cmp);
    assert_eq!(all.len(), 1980);
    let truth = f64::midpoint(all[989], all[990]);

    let mut experiment = "squares = 12\nsnakes = 1\nladders = 1\ngames = 0\n".to_owned();
    for range in 0..200 {
        let (from, to) = (range * 100_000 + 1, range * 100_000 + 30);
        experiment += &format!(
            "[[case]]\nname = '{range}'\nseed = {{ from = {from}, to = {to}, precision = '1.5%' }}\n"
        );
    }
    let sandbox = Sandbox::with(&experiment);
    sandbox.run("sweep test.toml --quiet").ok();
    let cells = sandbox.table("cells");
    assert_eq!(cells.len(), 200);
    let covers = |cell: &&Value| {
        let [low, median, high] =
            ["job_median_low", "job_median", "job_median_high"].map(|name| number(&cell[name]));
        assert!(low >= 0.985 * median && high <= 1.015 * median, "{cell}");
        (low - 1e-9..=high + 1e-9).contains(&truth)
    };
    let covering = cells.iter().filter(covers).count();
    println!("{covering} of 200 intervals cover the truth");
    assert!((180..200).contains(&covering), "{covering} of 200");
}

/// The mean is 1 + 1/u² for a uniform u, so its median is 5. If 95% of the intervals cover that,
/// fewer than 93% of 600 has probability 0.012.
#[test]
fn intervals_cover_the_median_of_a_heavy_tail_at_a_loose_precision() {
    let mut experiment =
        "games = 0\nwait = '1 + 1 / u**2'\n[vars]\nu = { uniform = [1e-4, 1] }\n".to_owned();
    for range in 0..600 {
        let (from, to) = (range * 100_000 + 1, range * 100_000 + 30);
        experiment += &format!(
            "[[case]]\nname = '{range}'\nseed = {{ from = {from}, to = {to}, precision = '30%' }}\n"
        );
    }
    let sandbox = Sandbox::with_game("wait = 2.0", "if chance(1 / wait): win", &experiment);
    sandbox.sweep("--quiet");
    let covering =
        sandbox.show("--cells --where 'job_median_low <= 5 and 5 <= job_median_high'").len();
    println!("{covering} of 600 intervals cover the truth");
    assert!(covering >= 558, "{covering}");
}

#[test]
fn answers_from_a_higher_budget_do_not_change_the_seeds() {
    let sandbox = Sandbox::with(
        "size = 4\nbump = true\nplayers = 2\ngames = 100\nmax_states = 20\nseed = '1..30'",
    );
    sandbox.sweep("--max-states 200000");
    sandbox.sweep("--precision 5%");
    sandbox.sweep("--precision 5% --out fresh");
    let jobs = |folder: &str| -> Vec<_> {
        sandbox.tables(folder)[0].iter().map(|row| row["job"].clone()).collect()
    };
    assert_eq!(jobs("results/test"), jobs("fresh/test"));
    assert!((31..1000).contains(&jobs("fresh/test").len()));
}

/// The first seed's board has an exact answer within the budget, and many later ones have none.
#[test]
fn an_added_seed_without_an_exact_answer_is_played() {
    let sandbox =
        Sandbox::with("size = 5\ndie = 2\nbump = true\nplayers = 2\ngames = 100\nseed = '1..40'");
    sandbox.sweep("--out all");
    let rows = &sandbox.tables("all/test")[0];
    let least = rows.iter().min_by_key(|row| row["states"].as_u64().unwrap_or(u64::MAX)).unwrap();
    let (seed, states) = (least["seed"].as_u64().unwrap(), &least["states"]);
    sandbox.sweep(&format!("--set seed={seed}..{seed} --max-states {states} --precision 10%"));
    let rows = sandbox.table("summary");
    assert!(rows.iter().filter(|row| row["mean"].is_null()).count() > 5);
    assert!(rows.iter().all(|row| !row["mean"].is_null() || row["games"] == 100));
}

#[test]
fn a_parameter_may_have_the_name_of_a_column_that_a_report_adds() {
    for name in ["x", "series", "added", "measured", "predicted"] {
        let turn = format!("at += roll(2)\nif at >= {name}: win");
        let experiment = format!(
            "{name} = {{ from = 4, to = 9, check = 20 }}\ngames = 0\n\
             seed = {{ from = 1, to = 30, precision = '5%' }}\n[[law]]\nformula = 'a + b * {name}'"
        );
        let sandbox = Sandbox::with_game(&format!("{name} = 4"), &turn, &experiment);
        sandbox.run("sweep test.toml").ok();
        assert_eq!(sandbox.column(name)[0], 4);
        assert_eq!(sandbox.column(if name == "added" { "added_" } else { "added" })[0], false);
    }
}
