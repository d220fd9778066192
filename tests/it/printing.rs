//! The board as a picture and as a page.

use resvg::tiny_skia::Pixmap;

use crate::support::{Sandbox, assert_close, assert_has, number};

/// A text of an SVG, and where the middle of its baseline is.
struct Text {
    words: String,
    x: f64,
    y: f64,
}

fn attribute<'a>(tag: &'a str, name: &str) -> &'a str {
    tag.split_once(&format!(" {name}=\"")).unwrap().1.split_once('"').unwrap().0
}

fn texts(svg: &str) -> Vec<Text> {
    let mut texts = Vec::new();
    for tag in svg.split("<text").skip(1) {
        let number = |name| attribute(tag, name).trim_end_matches("em").parse::<f64>().unwrap();
        let (x, y) = (number("x"), number("y") + number("dy") * number("font-size"));
        texts.push(Text { words: tag.split(['<', '>']).nth(1).unwrap().into(), x, y });
    }
    texts
}

fn picture(sandbox: &Sandbox, name: &str) -> Pixmap {
    Pixmap::decode_png(&std::fs::read(sandbox.path(name)).unwrap()).unwrap()
}

#[test]
fn a_page_has_its_papers_size_and_blank_margins() {
    let sandbox = Sandbox::new();
    for (paper, squares, width, height) in
        [("a4", 100, 210.0, 297.0), ("A3", 30, 297.0, 420.0), ("letter", 2, 215.9, 279.4)]
    {
        let flags = "--extra-roll --forfeit-after 3 --enter 6 --players 2..4";
        let files = format!("--paper {paper} --pdf x.pdf --png x.png");
        sandbox.run(&format!("board --squares {squares} {flags} {files}")).ok();
        let pdf =
            String::from_utf8_lossy(&std::fs::read(sandbox.path("x.pdf")).unwrap()).to_string();
        let corners = pdf.split_once("/MediaBox [0 0 ").unwrap().1.split_once(']').unwrap().0;
        for (points, millimetres) in corners.split(' ').zip([width, height]) {
            assert_close(points.parse().unwrap(), millimetres * 72.0 / 25.4, 1e-4);
        }
        assert!(pdf.contains("/FontFile2") && !pdf.contains("/Image"));

        let page = picture(&sandbox, "x.png");
        assert!(f64::from(page.width()) / width * 25.4 > 299.9, "{paper}");
        let margin = (10.0 * f64::from(page.width()) / width) as u32;
        let mut inked = 0;
        for (index, pixel) in (0..).zip(page.data().chunks(4)) {
            if pixel != [255; 4] {
                let (x, y) = (index % page.width(), index / page.width());
                assert!((margin..page.width() - margin).contains(&x), "{paper}");
                assert!((margin..page.height() - margin).contains(&y), "{paper}");
                inked += 1;
            }
        }
        assert!(inked > page.width() * page.height() / 3, "{paper}");
    }
}

#[test]
fn no_jump_changes_a_pixel_of_any_number() {
    let sandbox = Sandbox::new();
    sandbox.run("board --snakes 0 --ladders 0 --png bare.png --svg bare.svg").ok();
    sandbox.run("board --snakes 22 --ladders 22 --png full.png").ok();
    let (bare, full) = (picture(&sandbox, "bare.png"), picture(&sandbox, "full.png"));
    let svg = sandbox.read("bare.svg");
    let view: Vec<f64> =
        attribute(&svg, "viewBox").split(' ').map(|it| it.parse().unwrap()).collect();
    let scale = f64::from(bare.width()) / view[2];
    let numbers: Vec<_> =
        texts(&svg).into_iter().filter(|text| text.words.parse::<u32>().is_ok()).collect();
    assert_eq!(numbers.len(), 100);
    for Text { words, x, y } in numbers {
        // A square is 1,000 units wide, and a digit about 160 wide and 170 high.
        let half = 80.0 * words.len() as f64;
        let pixels = |from: f64, to: f64| (from * scale) as u32..=(to * scale) as u32;
        let mut dark = 0;
        for across in pixels(x - half - view[0], x + half - view[0]) {
            for down in pixels(y - 170.0 - view[1], y - view[1]) {
                assert_eq!(bare.pixel(across, down), full.pixel(across, down), "{words}");
                dark += u32::from(bare.pixel(across, down).unwrap().red() < 80);
            }
        }
        assert!(dark > 30, "{words}");
    }
    assert_ne!(bare, full);
}

#[test]
fn the_page_names_the_start_the_finish_the_special_squares_and_the_rules() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "b.toml",
        "squares = 23\nmiss_turn = [11]\nroll_again = [7]\njumps = [[20, 0], [2, 7], [4, 11]]",
    );
    let flags = "--overshoot bounce --start 1 --die 4 --players 2";
    let facts = sandbox.json(&format!("board --board b.toml {flags} --paper a4 --svg x.svg"));
    let texts = texts(&sandbox.read("x.svg"));
    let square_of = |words: &str| {
        let text = texts.iter().find(|text| text.words == words).unwrap();
        [text.x, text.y].map(|units| (units / 1000.0).floor())
    };
    for (name, square) in
        [("START", "1"), ("FINISH", "23"), ("Miss a turn", "11"), ("Roll again", "7"), ("↓0", "20")]
    {
        assert_eq!(square_of(name), square_of(square), "{name}");
    }
    let mean = number(&facts["games"][0]["mean"]);
    let run = sandbox.json(&format!("run --board b.toml {flags} --games 0"));
    assert_eq!(mean, number(&run["mean"]));
    let words: Vec<_> = texts.iter().map(|text| text.words.as_str()).collect();
    let length = format!("{} rounds with 2 players", mean.round());
    assert_has(&words.join(" "), &["a die with 4 sides", "count the rest backwards", &length]);
}

#[test]
fn squares_too_small_to_play_on_get_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.run("board --size 20 --pdf x.pdf").says(0, &["9.3 mm wide", "--paper a3"]);
    assert!(sandbox.run("board --size 20 --pdf x.pdf --paper a3").ok().stderr.is_empty());
}

#[test]
fn a_picture_is_never_written_under_another_formats_name() {
    let sandbox = Sandbox::new();
    for flags in ["--svg x.pdf", "--png x.SVG", "--pdf x.png", "--save x.pdf"] {
        sandbox.run(&format!("board {flags}")).says(2, &["does not write"]);
    }
    assert!(sandbox.files(".").is_empty());
}
