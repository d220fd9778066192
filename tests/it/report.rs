//! The page, and the report's files. `tests/system/browser.py` tests the page in a browser.

use std::fs::File;
use std::time::{Duration, SystemTime};

use crate::support::{Sandbox, assert_has, number};

/// One light plot, for tests that are about files.
const ONE_PLOT: &str = "size = '4..6'\ngames = 0\n[[plot]]\nx = 'size'\nformat = 'svg'";

fn plots(sandbox: &Sandbox) -> Vec<String> {
    let names = sandbox.files("results/test/plots").into_iter();
    let names = names.map(|path| path.file_name().unwrap().to_string_lossy().into_owned());
    names.filter(|name| name != ".boardsweep.json").collect()
}

#[test]
fn the_page_has_its_parts_in_order_and_needs_nothing_else() {
    let sandbox = Sandbox::with("size = '8..10'\nseed = '1..5'\nplayers = [1, 2]\ngames = 500");
    sandbox.run("sweep test.toml").ok();
    let page = sandbox.read("results/test/report.html");
    let parts = ["answer", "plot-1", "findings", "plots", "table", "boards", "check", "again"];
    assert!(parts.map(|id| page.find(&format!(" id=\"{id}\"")).unwrap()).is_sorted());
    assert!(
        !page.contains(" src=") && !page.replace("http://www.w3.org/2000/svg", "").contains("://")
    );
    let text = sandbox.page_text("test");
    assert_eq!(text.matches("A seed is the number that").count(), 1);

    // Each board's command gives the mean that its caption has.
    let mut rows = sandbox.table("summary");
    rows.retain(|row| row["size"] == 10 && row["players"] == 1);
    let mut means: Vec<f64> = rows.iter().map(|row| number(&row["mean"])).collect();
    means.sort_by(f64::total_cmp);
    let page = page.replace("<span>", "").replace("</span>", "");
    let mut replayed: Vec<f64> = Vec::new();
    for rest in page.split(">boardsweep run").skip(1) {
        let flags = rest.split('<').next().unwrap();
        replayed.push(number(&sandbox.json(&format!("run {flags}"))["mean"]));
    }
    assert_eq!(replayed, [means[0], means[2], means[4]]);
}

#[test]
fn a_users_text_stays_text() {
    let sandbox = Sandbox::with(
        "title = '<b>A & B</b>'\ngames = 10\n[[case]]\nname = '</svg><script>{{ x }}'\n[[case]]\nname = \"\\u0007]]>\"\n\
         [[case]]\nname = '=1+1'\n[[plot]]\nx = 'case_name'\ntitle = '<b>A & B</b>'\nxlabel = '<b>'\ncaption = '<b>'",
    );
    sandbox.run("sweep test.toml").ok();
    let page = sandbox.read("results/test/report.html");
    let svg = sandbox.read("results/test/plots/01-mean-by-case.svg");
    assert!(!page.contains("<b>") && !svg.contains("<b>") && page.matches("<script>").count() == 1);
    assert_has(&page, &["<h1>&lt;b&gt;A &amp; B&lt;"]);
    assert_has(&svg, &["&lt;b&gt;A &amp; B&lt;/b&gt;"]);
    assert_has(&sandbox.read("results/test/plots/01-mean-by-case.csv"), &["'=1+1,"]);
}

#[test]
fn grids_without_any_answer_still_get_a_page() {
    let experiments = [
        "size = 3\nsnakes = [0, 8, 9]",
        "board = { 2 = 1 }\ndie = 1\nplayers = [1, 2]",
        "bump = true\nplayers = [3, 4]\nuntil = 'all'\ngames = 0",
        "die = 1\nsnakes = 0\nladders = 0\nsize = '3..6'",
    ];
    for experiment in experiments {
        let sandbox = Sandbox::with(experiment);
        sandbox.run("sweep test.toml").ok();
        assert!(!sandbox.page_text("test").contains("NaN"), "{experiment}");
    }
}

#[test]
fn report_draws_again_from_the_tables_alone() {
    let sandbox = Sandbox::with("board = ['mine.csv', 'classic']\ngames = 100");
    sandbox.write("mine.csv", "4,60");
    sandbox.run("sweep test.toml").ok();
    let contents = || -> Vec<Vec<u8>> {
        sandbox.files("results/test/plots").iter().map(|it| std::fs::read(it).unwrap()).collect()
    };
    let before = contents();
    let others = "jobs boards plots report.html experiment.toml";
    sandbox.shell(&format!("rm mine.csv test.toml && cd results/test && rm -r {others}")).ok();
    sandbox.run("report results/test").ok();
    assert!(contents() == before && before.len() > 6);
}

#[test]
fn outdated_plots_go_but_copies_and_edited_plots_stay() {
    let sandbox = Sandbox::with(ONE_PLOT);
    sandbox.run("sweep test.toml").ok();
    let name = "results/test/plots/01-mean-by-size.svg";
    sandbox.write("results/test/plots/01-mean-by-size-for-my-paper.svg", sandbox.read(name));
    let edited = sandbox.read(name).replace("rounds", "Runden");
    sandbox.write(name, &edited);
    sandbox.run("report test").says(0, &["01-mean-by-size.svg is not as boardsweep wrote it"]);
    assert_eq!(sandbox.read(name), edited);

    sandbox.write("test.toml", ONE_PLOT.replace("x = 'size'", "x = 'size'\nfile = 'new'"));
    sandbox.run("sweep test.toml --set size=4").ok();
    let kept = ["01-mean-by-size-for-my-paper.svg", "01-mean-by-size.svg", "new.csv", "new.svg"];
    assert_eq!(plots(&sandbox), kept);
    assert!(!sandbox.path("results/test/laws.parquet").exists());
}

/// The first release kept no list of its plots.
#[test]
fn plots_that_no_manifest_lists_are_kept_unless_replacing_is_allowed() {
    let sandbox = Sandbox::with(ONE_PLOT);
    sandbox.sweep("");
    let [needed, other] =
        ["01-mean-by-size.svg", "01-old.svg"].map(|it| format!("results/test/plots/{it}"));
    sandbox.write(&needed, "<svg/>");
    sandbox.write(&other, "<svg/>");
    sandbox.run("report test").says(0, &["01-mean-by-size.svg is not as boardsweep wrote it"]);
    assert_eq!(sandbox.read(&needed), "<svg/>");
    sandbox.run("report test --replace").ok();
    assert!(sandbox.read(&needed).contains("rounds"));
    assert_eq!(sandbox.read(&other), "<svg/>");
}

#[test]
fn a_report_never_takes_the_place_of_foreign_files() {
    let sandbox = Sandbox::with(ONE_PLOT);
    sandbox.sweep("");
    for name in ["report.html", "laws.parquet", "cells.parquet"] {
        let path = format!("{name}.d/{name}");
        sandbox.write(&path, "precious");
        sandbox
            .run(&format!("report test --out {name}.d"))
            .says(2, &[name, "is not from a report"]);
        assert!(
            sandbox.read(&path) == "precious" && sandbox.files(&format!("{name}.d")).len() == 1
        );
    }
    // A report without laws has no use for the name, and leaves the file alone.
    sandbox.sweep("--set size=4");
    sandbox.run("report test --out laws.parquet.d").ok();
    sandbox.run("report test --out laws.parquet.d").ok();
    assert_eq!(sandbox.read("laws.parquet.d/laws.parquet"), "precious");
}

#[test]
fn no_report_stands_beside_tables_that_it_does_not_describe() {
    let sandbox = Sandbox::with(ONE_PLOT);
    sandbox.run("sweep test.toml").ok();
    sandbox.sweep("--set size=7..9").says(0, &["The earlier report was removed"]);
    for name in ["report.html", "plots", "constants.parquet", "laws.parquet", "cells.parquet"] {
        assert!(!sandbox.path(&format!("results/test/{name}")).exists(), "{name}");
    }
    assert!(!sandbox.sweep("").stderr.contains("earlier report"));
}

#[test]
fn abandoned_temporary_files_are_removed_from_the_plots() {
    let sandbox = Sandbox::with(ONE_PLOT);
    sandbox.write("results/test/plots/.unfinished-recent", "");
    let old = File::create(sandbox.path("results/test/plots/.unfinished-0a1B2c3D4e5F")).unwrap();
    old.set_modified(SystemTime::now() - Duration::from_secs(48 * 3600)).unwrap();
    sandbox.run("sweep test.toml").ok();
    assert_eq!(
        plots(&sandbox),
        [".unfinished-recent", "01-mean-by-size.csv", "01-mean-by-size.svg"]
    );
}
