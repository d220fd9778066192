//! The numbers behind the plots, against closed forms and published figures.

use super::*;
use crate::plot::model::{Coordinates, Glyph, Scale};

fn figures(experiment: &str) -> Vec<Figure> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("test.toml");
    std::fs::write(&path, experiment).unwrap();
    let study = Study::open(&[crate::Sweep::new(path).run(folder.path()).unwrap()]).unwrap();
    all(&study, Fits::of(&study).unwrap().as_ref(), &Check::of(&study).unwrap()).unwrap()
}

fn points(figure: &Figure, glyph: Glyph) -> Vec<Vec<Coordinates>> {
    figure.marks().filter(|mark| mark.glyph == glyph).map(|mark| mark.points.clone()).collect()
}

fn slugs(figures: &[Figure]) -> Vec<&str> {
    figures.iter().map(|figure| figure.slug.as_str()).collect()
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance * expected.abs(), "{actual} is not {expected}");
}

#[test]
fn a_line_is_the_median_across_seeds_within_its_quartiles() {
    let experiment = "size = [6, 8]\nseed = '1..5'\ngames = 0\n[[plot]]\nx = 'size'\n[[plot]]\nx = 'size'\nacross = 'mean'";
    let [median, mean] = &figures(experiment)[..] else { panic!() };
    let of_seed = |seed| {
        crate::Game::new("snakes")
            .with("size", 8)
            .with("seed", seed)
            .solve()
            .unwrap()
            .number("mean")
            .unwrap()
    };
    let mut means: Vec<f64> = (1..=5).map(of_seed).collect();
    means.sort_by(f64::total_cmp);
    assert_eq!(points(median, Glyph::Line)[0][1], (8.0, means[2]));
    assert_eq!(points(median, Glyph::Band)[0][1..3], [(8.0, means[1]), (8.0, means[3])]);
    assert_near(points(median, Glyph::Dotted)[0][1].1, means.iter().sum::<f64>() / 5.0, 1e-12);
    assert_eq!(points(mean, Glyph::Line), points(median, Glyph::Dotted));
}

#[test]
fn every_other_factor_gets_a_colour_or_a_panel() {
    let figure = &figures(
        "board = 'classic'\ngames = 0\nplayers = [2, 3, 4]\nuntil = ['first', 'all']\nstart = [0, 1]\n[[plot]]\nx = 'players'",
    )[0];
    assert_eq!(
        figure.series.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>(),
        ["until = first", "until = all"]
    );
    assert_eq!(
        figure.panels.iter().map(|panel| panel.title.as_str()).collect::<Vec<_>>(),
        ["start 0", "start 1"]
    );
    let lines = points(figure, Glyph::Line);
    assert_near(lines[0][2].1, 19.26697475, 1e-9);
    assert_near(lines[1][1].1, 60.4105475, 1e-9);
}

#[test]
fn a_line_never_joins_cases_that_each_cover_a_stretch_of_x() {
    let lines = |cases: &str| {
        let figure = &figures(&format!("games = 0\ncase = [{cases}]\n[[plot]]\nx = 'ladders'"))[0];
        points(figure, Glyph::Line).iter().map(Vec::len).collect::<Vec<_>>()
    };
    assert_eq!(
        lines("{ name = 'a', ladders = '0..1' }, { name = 'b', snakes = 3, ladders = '4..6' }"),
        [2, 3]
    );
    assert_eq!(lines("{ name = 'a', ladders = 1 }, { name = 'b', ladders = 2 }"), [2]);
}

#[test]
fn a_value_keeps_its_colour_when_others_are_filtered_out() {
    let figures = figures(
        "size = [4, 5]\nplayers = [1, 2, 4]\ngames = 0\n[[plot]]\nx = 'size'\n[[plot]]\nx = 'size'\nwhere = 'players > 1'",
    );
    assert_eq!(figures[0].series[1..], figures[1].series);
}

#[test]
fn one_job_gets_its_distribution_and_its_tail() {
    // On a grid of one square the king stays with a chance of 1/9, so the length is geometric.
    let figures = figures("game = 'king'\nsize = 1\ngames = 100_000");
    assert_eq!(slugs(&figures), ["distribution", "survival"]);
    for (rounds, percent) in &points(&figures[0], Glyph::Line)[0] {
        assert_near(*percent, 800.0 / 9f64.powf(*rounds), 1e-9);
    }
    // Ten standard errors.
    assert_near(points(&figures[0], Glyph::Bar)[0][1].1, 800.0 / 9.0, 0.012);
    for (rounds, chance) in &points(&figures[1], Glyph::Line)[0] {
        assert_near(*chance, 9f64.powf(-rounds), 1e-9);
    }
    assert_eq!(figures[1].y.scale, Scale::Log);
}

#[test]
fn a_pooled_curve_mixes_the_boards() {
    let figure = &figures("seed = [1, 2]\ngames = 0\n[[plot]]\nkind = 'survival'")[0];
    let line = &points(figure, Glyph::Line)[0];
    let over = |seed| {
        let settings = crate::experiment::point::Point::alone(vec![
            crate::experiment::overrides::Override::single("seed", "seed", seed).unwrap(),
        ])
        .unwrap()
        .0
        .settings;
        let job = crate::job::Job::new(&settings).unwrap();
        crate::engine::exact::Distribution::new(
            &job.rules.tabled().unwrap().table(),
            job.simulation.seating,
        )
        .over(line[20].0)
        .unwrap()
    };
    assert_near(line[20].1, f64::midpoint(over("1"), over("2")), 1e-12);
}

#[test]
fn seats_are_drawn_against_a_fair_share() {
    let figures = figures("board = 'classic'\nplayers = 4\ngames = 0");
    let line =
        &points(figures.iter().find(|figure| figure.slug == "seats").unwrap(), Glyph::Line)[0];
    for ((_, edge), chance) in
        line.iter().zip([0.2600788392, 0.2532246570, 0.2465745325, 0.2401219712])
    {
        assert_near(*edge, 100.0 * (4.0 * chance - 1.0), 1e-6);
    }
    assert_eq!(line.len(), 4);
}

#[test]
fn scaling_is_drawn_beside_the_board_without_jumps() {
    let figures = figures("size = [5, 10, 25]\nseed = '1..3'\ngames = 0");
    let baseline = &points(&figures[1], Glyph::Dashed)[0];
    assert_near(baseline[1].1, 100.0 / 3.0, 1e-9);
    assert_near(baseline[2].1, 550.0 / 3.0, 1e-9);
    assert_eq!((&figures[1].x.scale, &figures[1].y.scale), (&Scale::Log, &Scale::Log));
}

#[test]
fn a_heat_map_has_its_cells_in_place() {
    let figure = &figures(
        "game = 'king'\nsize = [1, 2]\nmay_stay = [true, false]\ngames = 0\n[[plot]]\nkind = 'heatmap'\nx = 'size'\ny = 'may_stay'",
    )[0];
    let bar = figure.color_bar.as_ref().unwrap();
    let (low, high) = bar.axis.range.unwrap();
    assert_near(low, 1.0, 1e-12);
    assert_near(high, 9.0 / 5.0, 1e-12);
    assert_eq!(figure.y.scale, Scale::Categories(vec!["false".into(), "true".into()]));
    let darkest = figure.marks().find(|mark| mark.color == bar.ramp.at(1.0)).unwrap();
    assert_eq!(darkest.points, [(0.5, 0.5), (1.5, 1.5)]);
}

#[test]
fn rows_without_a_value_are_counted_and_stand_ins_are_marked() {
    let cases = "board = 'classic'\nplayers = 2\ngames = 100\n[[case]]\nname = 'plain'\n[[case]]\nname = 'bump'\nbump = true\n\
                 [[case]]\nname = 'trap'\ndie = '2d6'\n[[case]]\nname = 'odd'\nenter = 7";
    let figure = &figures(cases)[0];
    assert!(figure.caption.contains(&"Left out of 4 rows: 1 infeasible and 1 endless.".to_owned()));
    assert_near(points(figure, Glyph::Dot)[0][0].0, 26.33095664, 1e-9);
    assert_eq!(
        points(figure, Glyph::Diamond).concat().iter().map(|point| point.1).collect::<Vec<_>>(),
        [1.0]
    );
}

#[test]
fn the_plots_follow_the_grid() {
    let words = figures("board = 'classic'\novershoot = ['stay', 'win']\ngames = 100");
    assert_eq!(slugs(&words), ["mean-by-overshoot", "distribution", "survival", "check"]);
    let drawn = figures(
        "size = '5..7'\nsnakes = { random = [1, 4] }\nladders = { random = [1, 4] }\nplayers = [1, 3]\nseed = '1..6'\ngames = 0",
    );
    let expected = [
        "mean-by-size",
        "scaling",
        "mean-by-players",
        "mean-by-snakes-and-ladders",
        "spread",
        "distribution",
        "survival",
        "seats",
    ];
    assert_eq!(slugs(&drawn), expected);
}

#[test]
fn a_log_axis_gets_bins_that_show_a_quick_board_beside_a_slow_one() {
    let plot =
        "game = 'king'\nsize = [1, 30]\ngames = 0\n[[plot]]\nkind = 'distribution'\nlog = 'x'";
    let quick = &points(&figures(plot)[0], Glyph::Line)[0];
    assert_eq!((quick[0].0, quick[1].0), (1.0, 2.0));
    assert_near(quick[1].1, 800.0 / 81.0, 1e-9);
}

#[test]
fn a_scatter_keeps_every_point_when_coloured_by_a_result() {
    let plot = "snakes = [5, 60]\nseed = '1..40'\ngames = 0\n[[plot]]\nkind = 'scatter'\nx = 'min'\ncolor = 'sd'";
    let figure = &figures(plot)[0];
    assert_eq!((points(figure, Glyph::Dot).concat().len(), &figure.x.scale), (40, &Scale::Linear));
    assert!(figure.color_bar.is_some());
}
