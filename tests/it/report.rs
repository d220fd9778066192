//! The page, the fits and the `report` command. The plots' numbers are tested beside their code.

use crate::support::{Sandbox, assert_close, assert_has, number, table};

#[test]
fn the_page_has_its_parts_in_order_and_needs_nothing_else() {
    let sandbox = Sandbox::with("size = '6..10'\nseed = '1..5'\nplayers = [1, 2]\ngames = 500");
    sandbox.run("sweep test.toml").ok();
    let page = sandbox.read("results/test/report.html");
    let parts = ["findings", "plots", "table", "boards", "check", "again"]
        .map(|id| page.find(&format!("<h2 id=\"{id}\"")).unwrap());
    assert!(parts.is_sorted());
    assert!(
        !page.contains(" src=") && !page.replace("http://www.w3.org/2000/svg", "").contains("http")
    );

    // Each board's command plays the board that its caption describes.
    let mut means: Vec<f64> = sandbox
        .table("summary")
        .iter()
        .filter(|row| row["size"] == 10 && row["players"] == 1)
        .map(|row| number(&row["mean"]))
        .collect();
    means.sort_by(f64::total_cmp);
    let page = page.replace("<span>", "").replace("</span>", "");
    let commands: Vec<&str> = page
        .split(">boardsweep play")
        .skip(1)
        .map(|rest| rest.split('<').next().unwrap())
        .collect();
    assert_eq!(
        commands
            .iter()
            .map(|flags| number(&sandbox.json(&format!("run {flags}"))["mean"]))
            .collect::<Vec<_>>(),
        [means[0], means[2], means[4]]
    );
}

#[test]
fn findings_are_computed_from_the_rows() {
    let sandbox = Sandbox::with("board = 'classic'\ndie = '2..20'\ngames = 0");
    sandbox.run("sweep test.toml").ok();
    assert_has(&sandbox.read("results/test/report.html"), &["is least, 25.8 rounds with die 15"]);
}

#[test]
fn a_users_text_stays_text() {
    let sandbox = Sandbox::with(
        "title = '<b>A & B</b>'\ngames = 10\n[[case]]\nname = '</svg><script>{{ x }}'\n[[case]]\nname = \"\\u0007]]>\"\n[[plot]]\nx = 'case_name'\ntitle = '<b>A & B</b>'",
    );
    sandbox.run("sweep test.toml").ok();
    let (page, svg) = (
        sandbox.read("results/test/report.html"),
        sandbox.read("results/test/plots/01-mean-by-case.svg"),
    );
    assert!(!page.contains("<b>") && !svg.contains("<b>") && page.matches("<script>").count() == 1);
    assert_has(&page, &["<h1>&lt;b&gt;A &amp; B&lt;"]);
    assert_has(&svg, &["&lt;b&gt;A &amp; B&lt;/b&gt;"]);
}

/// The king's mean is near 0.2213 × (size + 1)², whose slope on log-log axes is 2 × size / (size + 1).
#[test]
fn the_kings_exponent_is_found() {
    let sandbox =
        Sandbox::with("game = 'king'\nsize = { from = 15, to = 45, step = 6 }\ngames = 0");
    assert_has(&sandbox.run("sweep test.toml").ok().stdout, &["length ∝ size^k", "k = 1.92"]);
    let fit = &sandbox.table("fits")[0];
    assert_close(number(&fit["k"]), (46f64 / 16.0).ln() * 2.0 / 3f64.ln(), 2e-3);
    assert_close(number(&fit["k_local"]), 2.0 * 42.0 / 43.0, 1e-3);
    assert!(fit["fits_well"] == true && fit["k_low"].is_null());
}

#[test]
fn report_draws_again_from_the_tables_alone() {
    let sandbox = Sandbox::with("board = ['mine.csv', 'classic']\ngames = 100");
    sandbox.write("mine.csv", "4,60");
    sandbox.run("sweep test.toml").ok();
    let plots = || {
        sandbox
            .files("results/test/plots")
            .into_iter()
            .map(|path| std::fs::read(path).unwrap())
            .collect::<Vec<_>>()
    };
    let before = plots();
    sandbox.shell("rm -r mine.csv test.toml && cd results/test && rm -r jobs boards plots report.html experiment.toml").ok();
    sandbox.run("report results/test").ok();
    assert!(plots() == before && before.len() == 8);
}

#[test]
fn outdated_plots_go_and_the_users_own_files_stay() {
    let sandbox = Sandbox::with("size = '4..6'\ngames = 0");
    sandbox.run("sweep test.toml").ok();
    sandbox.write("results/test/plots/07-mine.png", "precious");
    sandbox.run("sweep test.toml --set size=4").ok();
    let names: Vec<String> = sandbox
        .files("results/test/plots")
        .iter()
        .map(|path| path.file_name().unwrap().to_string_lossy().into())
        .collect();
    assert_eq!(
        names,
        [
            "01-distribution.png",
            "01-distribution.svg",
            "02-survival.png",
            "02-survival.svg",
            "07-mine.png"
        ]
    );
    assert!(!sandbox.path("results/test/fits.parquet").exists());
}

#[test]
fn several_folders_are_overlaid_and_their_differences_named() {
    let sandbox = Sandbox::with("size = '4..8'\nseed = '1..3'\ngames = 100");
    sandbox.run("sweep test.toml king --set size=4..8 --no-report").ok();
    let text = sandbox.run("report test king").ok().stdout;
    assert_has(
        &text,
        &[
            "They differ in game: snakes in test; king in king.",
            "They differ in games",
            "results/test-vs-king/report.html",
        ],
    );
    assert!(!text.contains("differ in size"));
    assert_has(
        &sandbox.read("results/test-vs-king/plots/01-mean-by-size.svg"),
        &["> test <", "king, may_stay = true"],
    );
    assert_eq!(table::read(&sandbox.path("results/test-vs-king/fits.parquet")).len(), 3);
}

#[test]
fn grids_without_any_answer_still_get_a_page() {
    let experiments = [
        "size = 3\nsnakes = [8, 9]",
        "board = { 2 = 1 }\ndie = 1\nplayers = [1, 2]",
        "bump = true\nplayers = [2, 3]\ngames = 0",
        "die = 1\nsnakes = 0\nladders = 0\nsize = '3..6'",
    ];
    for experiment in experiments {
        let sandbox = Sandbox::with(experiment);
        sandbox.run("sweep test.toml").ok();
        assert!(
            !sandbox.read("results/test/report.html").replace("isNaN(", "").contains("NaN"),
            "{experiment}"
        );
    }
}

/// Raises one job's stored exact mean, with a right checksum, as a faulty engine would.
#[test]
fn a_z_that_chance_cannot_explain_is_flagged() {
    let sandbox = Sandbox::with("size = 6\nseed = '1..20'");
    assert_has(&sandbox.run("sweep test.toml").ok().stdout, &["The simulation agrees"]);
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
    assert_has(
        &sandbox.run("sweep test.toml").ok().stdout,
        &["more than chance explains in 1 of 20 jobs"],
    );
    assert_has(
        sandbox.read("results/test/report.html").split("<h2 id=\"check\"").nth(1).unwrap(),
        &["class=\"alarm\"", ">7</td>"],
    );
}

#[test]
fn folders_are_compared_at_a_value_that_they_share() {
    let sandbox = Sandbox::with("board = 'classic'\nplayers = [2, 3, 4]\ngames = 0");
    sandbox.sweep("");
    sandbox.sweep("--name other --set players=1,4 --set start=1");
    assert_has(&sandbox.run("report test other").ok().stdout, &["They differ in start"]);
    assert_has(
        &sandbox.read("results/test-vs-other/report.html"),
        &["For 4 players, the expected length is least, 19.3 rounds with test"],
    );
    sandbox.run("report test results/test").says(2, &["given twice"]);
}

#[test]
fn a_median_without_the_longest_boards_is_said_to_be_too_low() {
    let sandbox = Sandbox::with("die = [2, 6]\nsnakes = 20\nseed = '1..20'\ngames = 0");
    assert_has(&sandbox.sweep("").stdout, &["endless. The longest games are among them"]);
    let cut = sandbox
        .sweep("--set die=6 --set bump=true --set players=2 --set games=50 --set max_rounds=200 --max-states 1");
    assert_has(&cut.stdout, &["with games unfinished at max_rounds"]);
}
