//! Plots: their numbers against closed forms and published values, and the `[[plot]]` keys.

use std::collections::HashMap;

use crate::support::{Sandbox, assert_close, assert_has, json, number};

/// The plots of an experiment.
struct Plots(Sandbox);

impl Plots {
    /// Each of `plots` is the keys of a `[[plot]]`. They are named 1, 2, … and drawn as SVG alone.
    fn of(grid: &str, plots: &[&str]) -> Self {
        let mut experiment = grid.to_owned();
        for (number, keys) in (1..).zip(plots) {
            experiment += &format!("\n[[plot]]\nfile = '{number}'\nformat = 'svg'\n{keys}");
        }
        let sandbox = Sandbox::with(&experiment);
        sandbox.run("sweep test.toml").ok();
        Self(sandbox)
    }

    fn svg(&self, plot: u32) -> String {
        self.0.read(&format!("results/test/plots/{plot}.svg"))
    }

    fn texts(&self, plot: u32) -> Vec<String> {
        let svg = self.svg(plot);
        let texts = svg.split("</text>").map(|before| before.rsplit('>').next().unwrap());
        texts.map(str::to_owned).collect()
    }

    /// A column of the plot's CSV file, with NaN for what is no number.
    fn column(&self, plot: u32, name: &str) -> Vec<f64> {
        let file = self.0.path(&format!("results/test/plots/{plot}.csv"));
        let mut numbers: Vec<f64> = Vec::new();
        for row in csv::Reader::from_path(file).unwrap().deserialize::<HashMap<String, String>>() {
            numbers.push(row.unwrap()[name].parse().unwrap_or(f64::NAN));
        }
        numbers
    }
}

fn automatic(grid: &str) -> Vec<String> {
    let sandbox = Sandbox::with(&format!("{grid}\n[[plot]]\nkind = 'auto'\nformat = 'svg'"));
    sandbox.run("sweep test.toml").ok();
    let mut files = sandbox.files("results/test/plots");
    files.retain(|path| path.extension().is_some_and(|ending| ending == "svg"));
    files.iter().map(|path| path.file_stem().unwrap().to_str().unwrap()[3..].to_owned()).collect()
}

/// No classic game ends within five rounds.
#[test]
fn the_interval_of_a_simulated_proportion_stays_below_one() {
    let grid = "board = 'classic'\nplayers = [1, 2]\ngames = 50\nover = [5]";
    let plots = Plots::of(grid, &["x = 'players'\ny = 'sim_over_5'"]);
    assert_eq!(plots.column(1, "high_95"), [1.0, 1.0]);
}

#[test]
fn a_line_is_the_median_across_seeds_within_its_band() {
    let keys = [
        "x = 'size'",
        "x = 'size'\nacross = 'mean'\nband = 'none'",
        "x = 'size'\nband = 'interval'",
    ];
    let plots = Plots::of("size = [6, 8]\nseed = '1..9'\ngames = 0", &keys);
    let solve = |seed: u32| number(&json(&format!("run --size 8 --seed {seed} --games 0"))["mean"]);
    let mut means: Vec<f64> = (1..=9).map(solve).collect();
    means.sort_by(f64::total_cmp);
    let columns =
        ["low_95", "lower_quartile", "mean (median across seeds)", "upper_quartile", "high_95"];
    assert_eq!(columns.map(|name| plots.column(1, name)[1]), [1, 2, 4, 6, 7].map(|it| means[it]));
    assert_close(
        plots.column(2, "mean (mean across seeds)")[1],
        means.iter().sum::<f64>() / 9.0,
        1e-12,
    );
    assert_has(&plots.svg(1), &["middle half of the seeds"]);
    assert!(!plots.svg(2).contains("<polygon"));
    assert_has(&plots.svg(3), &["95% interval of the median"]);
}

#[test]
fn every_other_factor_gets_a_colour_or_a_panel() {
    let grid = "board = 'classic'\ngames = 0\nplayers = [2, 3, 4]\nuntil = ['first', 'all']\nstart = [0, 1]";
    let plots =
        Plots::of(grid, &["x = 'players'", "x = 'players'\nfacet = 'start'\nrow = 'until'"]);
    assert_has(&plots.svg(1), &[">until = first<", ">until = all<", ">start 0<", ">start 1<"]);
    assert_close(plots.column(1, "mean")[2], 19.26697475, 1e-9);
    assert_close(plots.column(1, "mean")[4], 60.4105475, 1e-9);
    let mut titles = plots.texts(2);
    titles.retain(|text| text.starts_with("until"));
    let expected = ["first, start 0", "first, start 1", "all, start 0", "all, start 1"];
    assert_eq!(titles, expected.map(|title| format!("until = {title}")));
}

#[test]
fn a_line_never_joins_cases_that_each_cover_a_stretch_of_x() {
    let series = |cases: &str| {
        let plots = Plots::of(&format!("games = 0\ncase = [{cases}]"), &["x = 'ladders'"]);
        plots.svg(1).matches("data-legend").count()
    };
    assert_eq!(
        series("{ name = 'a', ladders = '0..1' }, { name = 'b', snakes = 3, ladders = '4..6' }"),
        2
    );
    assert_eq!(series("{ name = 'a', ladders = 1 }, { name = 'b', ladders = 2 }"), 0);
}

#[test]
fn a_value_keeps_its_colour_in_every_plot() {
    let keys =
        ["x = 'size'", "x = 'size'\nwhere = 'players > 1'", "kind = 'survival'\ncolor = 'players'"];
    let plots = Plots::of("size = [4, 5]\nplayers = [1, 2, 4]\ngames = 0", &keys);
    let color = |plot: u32, name: &str| {
        let svg = plots.svg(plot);
        let entry = svg.split("data-legend").skip(1).find(|entry| entry.contains(name)).unwrap();
        entry.split("fill=\"").nth(2).unwrap()[..7].to_owned()
    };
    assert!([2, 3].iter().all(|plot| color(*plot, "4 players") == color(1, "4 players")));
    assert_ne!(color(1, "2 players"), color(1, "4 players"));
}

/// On a grid of one square the king stays with probability 1/9, so the length is geometric.
#[test]
fn the_distribution_and_its_tail_are_exact_and_reach_the_longest_game() {
    let keys = ["kind = 'distribution'", "kind = 'survival'"];
    let plots = Plots::of("game = 'king'\nsize = 1\ngames = 100_000", &keys);
    for (rounds, probability) in plots.column(1, "to").into_iter().zip(plots.column(1, "exact")) {
        assert_close(probability, 8.0 / 9f64.powf(rounds), 1e-9);
    }
    // Ten standard errors.
    assert_close(plots.column(1, "simulated")[0], 8.0 / 9.0, 0.012);
    for (rounds, probability) in plots.column(2, "rounds").into_iter().zip(plots.column(2, "exact"))
    {
        assert_close(probability, 9f64.powf(-rounds), 1e-9);
    }
    assert!(plots.column(2, "rounds").contains(&number(&plots.0.column("sim_max")[0])));
}

#[test]
fn a_pooled_curve_mixes_the_boards() {
    let plots = Plots::of("seed = [1, 2]\ngames = 0", &["kind = 'survival'"]);
    let rounds = plots.column(1, "rounds")[3];
    let over = |seed| {
        number(&json(&format!("run --seed {seed} --over {rounds}"))[format!("p_over_{rounds}")])
    };
    assert_close(plots.column(1, "exact")[3], f64::midpoint(over(1), over(2)), 1e-12);
}

#[test]
fn thirty_games_get_few_bars() {
    let plots = Plots::of("board = 'classic'\ngames = 30", &["kind = 'distribution'"]);
    assert!((5..=10).contains(&plots.column(1, "simulated").len()));
}

#[test]
fn seats_show_their_probabilities_with_the_simulations_error() {
    let plots = Plots::of("board = 'classic'\nplayers = 4\ngames = 1000", &["kind = 'seats'"]);
    let probabilities = [0.2600788392, 0.2532246570, 0.2465745325, 0.2401219712];
    for (seat, probability) in probabilities.into_iter().enumerate() {
        assert_close(plots.column(1, "p_win")[seat], probability, 1e-9);
    }
    assert_close(plots.column(1, "sim_win_error")[0], (0.25 * 0.75 / 1000f64).sqrt(), 0.1);
    assert_has(&plots.svg(1), &["Win probability (%)", ">26<", "95% interval", "a fair share"]);
}

#[test]
fn scaling_has_the_law_and_the_board_without_jumps() {
    let plots =
        Plots::of("size = [6, 10, 25]\nsnakes = 0\nladders = 0\ngames = 0", &["kind = 'scaling'"]);
    assert_close(plots.column(1, "law")[2], 550.0 / 3.0, 1e-4);
    assert_has(&plots.svg(1), &["4.762 + 0.2857 × size²", "stroke-dasharray"]);
}

#[test]
fn a_heat_map_has_its_tiles_in_place_and_marks_the_empty_ones() {
    let grid = "die = 1\nsnakes = 0\nladders = 0\ngames = 0\nsize = [2, 3]\nstart = [0, 5]";
    let plots = Plots::of(grid, &["kind = 'heatmap'\nx = 'size'\ny = 'start'"]);
    let columns = ["size", "start", "mean"].map(|name| plots.column(1, name));
    assert_eq!(columns, [[2.0, 3.0, 3.0], [0.0, 0.0, 5.0], [4.0, 9.0, 4.0]]);
    assert_has(&plots.svg(1), &["no finite value", "1 infeasible"]);
}

#[test]
fn rows_without_a_value_are_counted_and_stand_ins_are_marked() {
    let cases = "case = [{ name = 'plain' }, { name = 'bump', bump = true }, { name = 'trap', die = '2d6' }, { name = 'odd', enter = 7 }]";
    let grid = format!("board = 'classic'\nplayers = 3\nuntil = 'all'\ngames = 100\n{cases}");
    let plots = Plots::of(&grid, &["x = 'case'"]);
    assert_close(plots.column(1, "mean")[0], 60.4105475, 1e-9);
    assert!(plots.column(1, "low_95")[1] < plots.column(1, "mean")[1]);
    assert_has(
        &plots.svg(1),
        &["simulated only", "trap (endless)", "odd (infeasible)", "1 infeasible"],
    );
}

#[test]
fn a_game_files_tail_is_drawn_from_its_chain() {
    let plots = Plots::of("game = 'craps'\ngames = 0", &["kind = 'survival'"]);
    // Two bets in three get a point, and the second throw decides 61 in 324.
    let after_two = plots.column(1, "rounds").iter().position(|rounds| *rounds == 2.0).unwrap();
    assert_close(plots.column(1, "exact")[after_two], 2.0 / 3.0 - 61.0 / 324.0, 1e-9);
}

#[test]
fn the_plots_follow_the_grid() {
    let flag = automatic("board = 'classic'\nextra_roll = [false, true]\ngames = 100");
    assert_eq!(flag, ["distribution", "survival", "check"]);
    let drawn = automatic(
        "size = '5..7'\nsnakes = { random = [1, 4] }\nladders = { random = [1, 4] }\nplayers = [1, 3]\nseed = '1..6'\ngames = 0",
    );
    let expected = "mean-by-size scaling spread effects mean-by-snakes-and-ladders distribution survival seats";
    assert_eq!(drawn.join(" "), expected);
}

#[test]
fn a_log_axis_gets_bins_that_show_a_quick_board_beside_a_slow_one() {
    let plots = Plots::of(
        "game = 'king'\nsize = [1, 30]\ngames = 0",
        &["kind = 'distribution'\nlog = 'x'"],
    );
    assert_eq!(plots.column(1, "to")[..2], [1.0, 2.0]);
    assert_close(plots.column(1, "exact")[1], 8.0 / 81.0, 1e-9);
}

#[test]
fn a_scatter_keeps_every_point_when_coloured_by_a_result() {
    let keys = "kind = 'scatter'\nx = 'min'\ncolor = 'sd'";
    let plots = Plots::of("snakes = [5, 60]\nseed = '1..40'\ngames = 0", &[keys]);
    assert_eq!((plots.column(1, "sd").len(), plots.svg(1).matches("<circle").count()), (40, 40));
}

#[test]
fn axes_and_colours_take_formulas() {
    let grid = "die = 1\nsnakes = 0\nladders = 0\ngames = 0\nsize = [2, 4]\nstart = [0, 2]";
    let plots = Plots::of(grid, &["x = 'size * 10'\ny = 'mean / squares'\ncolor = 'start > 0'"]);
    assert_eq!(plots.column(1, "size * 10"), [20.0, 40.0, 20.0, 40.0]);
    assert_eq!(plots.column(1, "mean / squares"), [1.0, 1.0, 0.5, 0.875]);
}

#[test]
fn limits_cut_the_marks_and_texts_can_be_left_out() {
    let keys = "x = 'size'\nxlim = [0, 20]\nylim = [0, 50]\ntitle = false\nxlabel = false\nylabel = 'Mine'\nlegend = false";
    let plots = Plots::of("size = [5, 10, 25]\nplayers = [1, 2]\ngames = 0", &[keys]);
    let (numbers, words): (Vec<String>, Vec<String>) =
        plots.texts(1).into_iter().partition(|text| text.parse::<u32>().is_ok());
    assert_eq!(words.concat().trim(), "Mine");
    assert_eq!(numbers.iter().map(|text| text.parse::<u32>().unwrap()).max(), Some(50));
}

#[test]
fn a_figure_for_a_journal_has_its_size_legible_text_and_its_fonts() {
    let keys = "x = 'size'\ntitle = false\nwidth = '85mm'\nheight = '2.5in'\nfile = 'one'\nformat = ['pdf', 'svg']";
    let sandbox =
        Sandbox::with(&format!("size = '4..9'\nplayers = [1, 2]\ngames = 0\n[[plot]]\n{keys}"));
    sandbox.run("sweep test.toml").ok();
    let pdf = std::fs::read(sandbox.path("results/test/plots/one.pdf")).unwrap();
    let pdf = String::from_utf8_lossy(&pdf);
    let numbers = |text: &str, after: &str| -> Vec<f64> {
        let rest = text.split_once(after).unwrap().1;
        rest.split([' ', ']', '"']).map_while(|word| word.parse().ok()).collect()
    };
    let page = numbers(&pdf, "/MediaBox [");
    assert_close(page[2], 85.0 / 25.4 * 72.0, 1e-4);
    assert_close(page[3], 2.5 * 72.0, 1e-4);
    assert!(pdf.contains("/FontFile") && !pdf.contains("/Subtype /Image"));
    let svg = sandbox.read("results/test/plots/one.svg");
    let points_per_unit = page[2] / numbers(&svg, "viewBox=\"")[2];
    for text in svg.split("<text").skip(1) {
        assert!(numbers(text, "font-size=\"")[0] * points_per_unit >= 7.0, "{text}");
    }
    assert!(!sandbox.path("results/test/plots/one.png").exists());
}

#[test]
fn a_figure_for_print_has_300_dpi_and_a_pdf_that_pdflatex_takes() {
    let keys = "x = 'size'\nwidth = '180mm'\nfile = 'one'\nformat = ['pdf', 'png']";
    let sandbox = Sandbox::with(&format!("size = [4, 5]\ngames = 0\n[[plot]]\n{keys}"));
    sandbox.run("sweep test.toml").ok();
    let read = |name: &str| std::fs::read(sandbox.path("results/test/plots").join(name)).unwrap();
    assert!(read("one.pdf").starts_with(b"%PDF-1.4"));
    let png = png::Decoder::new(std::io::Cursor::new(read("one.png"))).read_info().unwrap();
    // 300 to the inch are 11,811 to the metre.
    assert_eq!((png.info().width, png.info().pixel_dims.unwrap().xppu), (2126, 11_811));
}

#[test]
fn characters_that_the_font_lacks_get_a_warning() {
    let warnings = |title: &str, format: &str| {
        let keys = format!("x = 'size'\ntitle = '{title}'\nformat = '{format}'");
        let sandbox = Sandbox::with(&format!("size = [4, 5]\ngames = 0\n[[plot]]\n{keys}"));
        sandbox.run("sweep test.toml").ok().stderr
    };
    for format in ["pdf", "png"] {
        assert_has(&warnings("Größe 双六", format), &["01-mean-by-size has boxes for “六双”"]);
    }
    assert!(!warnings("双六", "svg").contains("boxes"));
    assert!(!warnings("Größe, длина, μ ≤ 2", "pdf").contains("boxes"));
}

#[test]
fn a_wrong_plot_is_refused_before_any_job_runs() {
    let mistakes = [
        ("x = 'size'\ny = 'mean / sqares'", "did you mean `squares`?"),
        ("x = 'size'\ny = 'status'", "must hold numbers"),
        ("kind = 'seats'\nx = 'size'", "takes no `x`"),
        ("x = 'size'\nwidth = 85", "give a unit"),
        ("x = 'size'\nylim = [5, 1]", "the lower first"),
        ("x = 'size'\nlog = 'y'\nylim = [0, 1]", "must be above 0"),
        ("x = 'size'\nfile = '../up'", "a short name"),
        ("x = 'size'\nfile = 'a.pdf'", "must not have an extension"),
        ("x = 'size'\nformat = 'eps'", "pdf"),
        ("x = 'size'\nfile = 'a'\n[[plot]]\nx = 'size'\nfile = 'A'", "the same `file`"),
    ];
    for (keys, cause) in mistakes {
        let sandbox = Sandbox::with(&format!("size = [4, 5]\n[[plot]]\n{keys}"));
        sandbox.run("sweep test.toml").says(2, &[cause, "test.toml"]);
        assert!(!sandbox.path("results").exists());
    }
}
