//! Whole sweeps: their tables, and what never changes them.

use std::collections::HashMap;

use serde_json::json;

use crate::support::{Output, Sandbox, assert_close, assert_has, number, project, table};

const MIXED: &str = "over = [20]\n[grid]\nsize = [4, 12, 17]\nplayers = [1, 3]\nuntil = ['first', 'all']\nseed = '1..3'\ngames = [500, 140_000]";

/// The mean of 2,070 standard normals has sd 0.022, and their sd has sd 0.016. Both bounds are
/// five of those, so a false alarm has probability near 10⁻⁶. The medians are compared with those of
/// 4,000 other boards a size; 8% is four standard errors of the difference, 6 × 10⁻⁴ for the nine.
#[test]
fn the_default_sweep_finds_the_true_medians_and_its_z_is_standard_normal() {
    let sandbox = Sandbox::new();
    let output = sandbox.run("sweep --set size=3..25").says(0, &["on top of the grid's 2,070"]);
    assert_has(
        &output.stdout,
        &["How game length grows with the board", "Report: results/board-size/report.html"],
    );
    let cells = table::read(&sandbox.path("results/board-size/cells.parquet"));
    assert_eq!(cells.len(), 69);
    for cell in &cells {
        let median = number(&cell["job_median"]);
        assert!(number(&cell["job_median_low"]) >= 0.97 * median, "{cell}");
        assert!(number(&cell["job_median_high"]) <= 1.03 * median, "{cell}");
    }
    let known = [(1, [35.5, 128.5, 197.0]), (2, [25.0, 79.0, 118.0]), (4, [18.5, 52.9, 76.0])];
    for (players, medians) in known {
        for (size, median) in [10, 20, 25].into_iter().zip(medians) {
            let cell = cells.iter().find(|it| it["size"] == size && it["players"] == players);
            assert_close(number(&cell.unwrap()["job_median"]), median, 0.08);
        }
    }
    let rows = sandbox.json("show board-size --where 'games > 0' --columns status,z");
    let rows = rows.as_array().unwrap();
    assert!(rows.len() == 2070 && rows.iter().all(|row| row["status"] == "ok"));
    let mean = rows.iter().map(|row| number(&row["z"])).sum::<f64>() / 2070.0;
    let sd =
        (rows.iter().map(|row| (number(&row["z"]) - mean).powi(2)).sum::<f64>() / 2069.0).sqrt();
    assert!(mean.abs() < 0.11 && (sd - 1.0).abs() < 0.08, "mean {mean}, sd {sd}");
    assert!(
        std::fs::read(sandbox.path("results/board-size/plots/01-mean-by-size.png"))
            .unwrap()
            .starts_with(b"\x89PNG")
    );
}

#[test]
fn every_built_in_experiment_is_built_in_and_runs() {
    let sandbox = Sandbox::new();
    for path in
        std::fs::read_dir(project().join("experiments")).unwrap().map(|entry| entry.unwrap().path())
    {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let is_named =
            crate::docs::pages().iter().any(|(_, page)| page.contains(&format!("sweep {name}")));
        assert!(is_named, "no page of the manual runs {name}");
        // These two take seconds, and have tests of their own.
        if !["board-size", "regimes"].contains(&name) {
            let output = sandbox.run(&format!("sweep {name}")).ok();
            assert!(!output.stderr.contains("warning"), "{}", output.stderr);
            assert_has(&sandbox.page_text(name), &["The simulation agrees"]);
        }
    }
    assert!(sandbox.files("results").len() >= 9);
}

#[test]
fn tables_are_equal_for_any_threads_kernel_or_shards() {
    let sandbox = Sandbox::with(MIXED);
    sandbox.sweep("--threads 1");
    let expected = sandbox.tables("results/test");
    sandbox.sweep("--threads 5 --out five");
    assert!(sandbox.tables("five/test") == expected);
    for kernel in ["portable", "avx2", "avx512", "neon"] {
        let output = Output::of(
            sandbox
                .command(&format!("sweep test.toml --no-report --out {kernel}"))
                .env("BOARDSWEEP_KERNEL", kernel),
        );
        if output.code == Some(0) || kernel == "portable" {
            assert!(sandbox.tables(&format!("{kernel}/test")) == expected, "{kernel}");
        } else {
            output.says(2, &["which this CPU lacks"]);
        }
    }
    for shard in [1, 3] {
        sandbox.sweep(&format!("--out parts --shard {shard}/3"));
    }
    assert!(!sandbox.path("parts/test/summary.parquet").exists());
    sandbox
        .run("sweep test.toml --out parts --assemble 3")
        .says(1, &["shard 2 of 3 did not finish"]);
    sandbox.sweep("--out parts --shard 2/3");
    sandbox.sweep("--out parts").says(0, &["0 jobs computed, 72 reused"]);
    assert!(sandbox.tables("parts/test") == expected);
}

/// glibc has other code for `exp`, `log` and `pow` on a CPU without FMA, and the variable chooses it.
/// The two differ in one result of some thousands, so the sweep has many: slow boards, whose chances
/// come from the closed tail.
#[test]
fn exact_statistics_have_the_same_bits_on_an_older_cpu() {
    let sandbox = Sandbox::with(
        "lengths = 'all'\nover = [100, 5000]\n[grid]\nsize = 8\nsnakes = 14\nladders = 0\n\
         players = [1, 3]\nseed = '1..6'\ngames = 0\n[columns]\nmine = 'log(mean) + exp(skewness) + sd ** 0.3'",
    );
    sandbox.sweep("");
    let mut older = sandbox.command("sweep test.toml --no-report --out older");
    older.env("GLIBC_TUNABLES", "glibc.cpu.hwcaps=-FMA,-AVX2,-FMA4");
    Output::of(older.env("BOARDSWEEP_KERNEL", "portable")).ok();
    for table in ["summary", "lengths"] {
        let bytes = |out| std::fs::read(sandbox.path(&format!("{out}/test/{table}.parquet")));
        assert!(bytes("older").unwrap() == bytes("results").unwrap(), "{table}");
    }
}

#[test]
fn one_large_job_is_the_same_on_any_threads() {
    let sandbox =
        Sandbox::with("board = 'classic'\ngames = 2e7\nmethod = ['roll', 'crowd']\nplayers = 2");
    sandbox.sweep("--threads 1");
    sandbox.sweep("--threads 5 --out five");
    assert!(sandbox.tables("five/test") == sandbox.tables("results/test"));
}

#[test]
fn run_gives_the_row_of_the_same_job_in_a_sweep() {
    let sandbox = Sandbox::with(MIXED);
    sandbox.sweep("");
    let row =
        sandbox.json("run --size 17 --players 3 --until all --seed 3 --games 140000 --over 20");
    assert_eq!(sandbox.table("summary").last(), Some(&row));
}

#[test]
fn ten_seeds_give_ten_results_and_every_count_agrees() {
    let sandbox = Sandbox::with("board = 'classic'\nseed = '1..10'");
    let preview = sandbox.run("sweep test.toml --dry-run").ok().stdout;
    assert_has(
        &preview,
        &[
            "seed 10 1, 2, 3, … 10",
            "10 jobs.",
            "0 stored already, 10 to compute",
            "of disk space",
            "The first jobs",
        ],
    );
    assert!(!sandbox.path("results").exists());
    sandbox.sweep("--threads 8").says(0, &["10 jobs computed"]);
    let means = sandbox.column("sim_mean");
    assert_eq!(
        means
            .as_array()
            .unwrap()
            .iter()
            .map(|mean| mean.to_string())
            .collect::<std::collections::HashSet<_>>()
            .len(),
        10
    );
    sandbox.sweep("--threads 1 --fresh").says(0, &["10 jobs computed"]);
    assert_eq!(sandbox.column("sim_mean"), means);
    assert_has(
        &sandbox.run("sweep test.toml --dry-run --set seed=1..12").ok().stdout,
        &["10 stored already, 2 to compute"],
    );
}

#[test]
fn rows_that_share_a_job_list_it_once() {
    let sandbox = Sandbox::with("board = 'classic'\ngames = 1000\n[vars]\nunused = [1, 2]");
    sandbox.sweep("").says(0, &["1 job computed"]);
    assert_eq!((sandbox.table("summary").len(), sandbox.table("jumps").len()), (2, 19));
    assert_eq!(
        sandbox.table("lengths").iter().map(|row| number(&row["count"])).sum::<f64>(),
        1000.0
    );
    assert_has(&sandbox.run("show test --by game --csv").ok().stdout, &["snakes,1,1000,"]);
}

#[test]
fn the_lengths_table_holds_what_was_asked_for() {
    let lengths = |option: &str| {
        let sandbox =
            Sandbox::with(&format!("board = 'classic'\ngames = 100\nlengths = '{option}'"));
        sandbox.sweep("");
        sandbox.table("lengths")
    };
    let (seen, all) = (lengths("seen"), lengths("ALL"));
    assert!(lengths("none").is_empty());
    assert_eq!(seen, all.iter().filter(|row| row["count"] != 0).cloned().collect::<Vec<_>>());
    assert_eq!(all[0]["rounds"], 7);
    assert_close(number(&all[0]["p"]), 423.0 / 6f64.powi(7), 1e-12);
    assert_close(all.iter().map(|row| number(&row["p"])).sum(), 1.0, 1e-9);
}

#[test]
fn an_endless_row_has_an_infinite_mean() {
    let sandbox = Sandbox::with("board = 'classic'\ndie = '2d6'");
    sandbox.sweep("");
    assert_eq!(
        (sandbox.column("status"), sandbox.column("mean"), sandbox.column("sd")),
        (json!(["endless"]), json!(["inf"]), json!(["inf"]))
    );
}

#[test]
fn the_stored_experiment_runs_again_as_it_is() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "in/test.toml",
        "# mine\ngames = 50\n[[case]]\nboard = ['a/b.csv', 'b.csv', { 3 = 9 }]\nplayers = 5",
    );
    sandbox.write("in/a/b.csv", "2,30");
    sandbox.write("in/b.csv", "40,3");
    sandbox.run("sweep in/test.toml --no-report --set players=1,2 --set die=4,2d6").ok();
    std::fs::remove_dir_all(sandbox.path("in")).unwrap();
    assert_has(&sandbox.read("results/test/experiment.toml"), &["# mine", "players = [1, 2]"]);
    sandbox
        .run("sweep results/test/experiment.toml --no-report")
        .says(0, &["0 jobs computed, 12 reused"]);
    sandbox.run("sweep results/test/experiment.toml --no-report --out elsewhere").ok();
    assert!(sandbox.tables("elsewhere/test") == sandbox.tables("results/test"));
}

#[test]
fn untidy_experiment_files_give_the_same_tables() {
    let clean = "title = 'Größe – 盤'\n[grid]\nboard = 'plätze/é.csv'\novershoot = ['stay', 'win']\nextra_roll = true\ngames = 100\n";
    let utf16 =
        [0xfeff].into_iter().chain(clean.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let shouted = clean
        .replace("[grid]", "[Grid]")
        .replace("overshoot", "OverShoot")
        .replace("win", " WIN")
        .replace("extra_roll = true", "extra-roll = 'Yes'");
    let sandbox = Sandbox::with(clean);
    sandbox.write("plätze/é.csv", "5,50");
    sandbox.sweep("");
    let expected = sandbox.tables("results/test");
    for variant in [
        format!("\u{feff}{clean}").into_bytes(),
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "\r").into(),
        shouted.into(),
        utf16,
    ] {
        sandbox.write("test.toml", variant);
        assert_has(&sandbox.sweep("").says(0, &["0 jobs computed"]).stdout, &["Größe – 盤"]);
        assert!(sandbox.tables("results/test") == expected);
    }
}

#[test]
fn pooling_mixes_the_games_and_not_the_quantiles() {
    let sandbox = Sandbox::with("size = 8\nseed = '1..3'\ngames = [1000, 3000]\nplayers = [1, 2]");
    sandbox.sweep("");
    let csv = sandbox
        .run("show results/test --by players --csv")
        .says(0, &["Pooled over games and seed"])
        .stdout;
    let pooled: HashMap<&str, f64> = csv
        .lines()
        .next()
        .unwrap()
        .split(',')
        .zip(crate::support::csv_numbers(&csv).remove(1))
        .collect();
    let rows: Vec<_> =
        sandbox.table("summary").into_iter().filter(|row| row["players"] == 2).collect();
    let lengths = sandbox
        .table("lengths")
        .into_iter()
        .filter(|it| rows.iter().any(|row| row["job"] == it["job"]));
    let mut games: Vec<f64> =
        lengths.flat_map(|it| vec![number(&it["rounds"]); number(&it["count"]) as usize]).collect();
    games.sort_by(f64::total_cmp);
    assert_eq!(
        [pooled["games"], pooled["sim_median"], pooled["sim_q99"], pooled["sim_max"]],
        [12_000.0, games[5999], games[11_879], games[11_999]]
    );
    assert_close(pooled["sim_mean"], games.iter().sum::<f64>() / 12_000.0, 1e-12);
    let moment = |power: &dyn Fn(f64, f64) -> f64| {
        rows.iter()
            .map(|row| number(&row["games"]) * power(number(&row["mean"]), number(&row["sd"])))
            .sum::<f64>()
            / 12_000.0
    };
    assert_close(pooled["mean"], moment(&|mean, _| mean), 1e-12);
    assert_close(
        pooled["sd"].powi(2) + pooled["mean"].powi(2),
        moment(&|mean, sd| mean * mean + sd * sd),
        1e-12,
    );
}

#[test]
fn a_job_of_many_hours_says_so_and_points_to_crowd() {
    let preview = Sandbox::with("board = 'classic'\ngames = 1e15")
        .run("sweep test.toml --dry-run")
        .ok()
        .stdout;
    assert_has(&preview, &["will take about", "`crowd`"]);
}
