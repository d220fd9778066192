//! The layout rules of `design`, checked by a second implementation in integers.

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_close, assert_has, json, number};

type Point = (i64, i64);

/// The row from the bottom, and the column.
fn centre(square: &Value, side: i64) -> Point {
    let index = square.as_i64().unwrap() - 1;
    let (row, offset) = (index / side, index % side);
    (row, if row % 2 == 0 { offset } else { side - 1 - offset })
}

fn area(a: Point, b: Point, c: Point) -> i64 {
    (b.0 - a.0) * (c.1 - a.1) - (b.1 - a.1) * (c.0 - a.0)
}

/// Another square's centre can be within 0.7 only of a segment's interior.
fn is_near(point: Point, [a, b]: [Point; 2]) -> bool {
    let dot = |to: Point| (b.0 - a.0) * (to.0 - a.0) + (b.1 - a.1) * (to.1 - a.1);
    (0..=dot(b)).contains(&dot(point)) && 100 * area(a, b, point).pow(2) < 49 * dot(b)
}

fn broken_rules(design: &Value, side: i64) -> Vec<&'static str> {
    let listed = design["jumps"].as_array().unwrap();
    let jumps: Vec<[Point; 2]> = listed
        .iter()
        .map(|it| [centre(&it["source"], side), centre(&it["target"], side)])
        .collect();
    let spans = || jumps.iter().map(|[a, b]| ((a.0 - b.0).abs(), (a.1 - b.1).abs()));
    let pairs =
        || jumps.iter().flat_map(|a| jumps.iter().filter(move |b| a != *b).map(move |b| (*a, *b)));
    let splits = |[a, b]: [Point; 2], [c, d]: [Point; 2]| area(a, b, c) * area(a, b, d) < 0;
    let crossings = pairs().filter(|(a, b)| splits(*a, *b) && splits(*b, *a)).count() / 2;
    let ends = jumps.concat();
    let has_share = |quarter: i64, axis: fn(&Point) -> i64| {
        ends.iter().filter(|end| 4 * axis(end) / side == quarter).count() >= ends.len() / 6
    };
    let rules = [
        ("upright", spans().all(|(rows, columns)| rows >= 1 && columns <= 2 * rows)),
        ("not_too_long", spans().all(|(rows, _)| 2 * rows <= side)),
        (
            "apart",
            5 * crossings <= jumps.len()
                && !pairs().any(|(a, b)| a.iter().any(|end| is_near(*end, b))),
        ),
        ("spread", (0..4).all(|it| has_share(it, |end| end.0) && has_share(it, |end| end.1))),
        ("used", listed.iter().all(|jump| number(&jump["taken"]) >= 0.1)),
    ];
    rules.into_iter().filter(|(_, holds)| !holds).map(|(name, _)| name).collect()
}

#[test]
fn by_default_a_board_meets_every_rule_and_its_mean() {
    for (side, jumps, mean) in [
        (10, 10, 30.0),
        (10, 18, 40.0),
        (10, 10, 100.0),
        (6, 4, 12.2),
        (6, 12, 16.0),
        (12, 24, 55.0),
    ] {
        let design = json(&format!(
            "design --size {side} --jumps {jumps} --target mean={mean} --tries 4000"
        ));
        assert_eq!(
            (broken_rules(&design, side), &design["broken_rules"]),
            (vec![], &json!([])),
            "{side}, {jumps}"
        );
        assert_close(number(&design["mean"]), mean, 1e-3);
        let snakes =
            design["jumps"].as_array().unwrap().iter().filter(|it| it["kind"] == "snake").count();
        assert!(snakes.min(jumps - snakes) >= jumps / 3, "{side}, {jumps}");
    }
    let free = json("design --jumps 10 --target mean=30 --tries 500 --any-layout");
    assert!(broken_rules(&free, 10).len() >= 3);
}

#[test]
fn a_rule_that_gives_way_is_named() {
    for flags in ["--min-jump 62", "--require 'min <= 3'"] {
        let design = json(&format!("design --jumps 3 {flags} --tries 6000"));
        let broken = broken_rules(&design, 10);
        assert!(broken.contains(&"not_too_long") || flags.contains("require"), "{flags}");
        assert_eq!((&design["broken_rules"], &design["unmet"]), (&json!(broken), &json!([])));
    }
    // Only a ladder over nearly the whole board is quick enough.
    let output = Sandbox::new()
        .run("design --snakes 0 --ladders 2 --target mean=21 --within 0.5 --tries 3000")
        .ok();
    assert_has(
        &output.stdout,
        &["above the target", "nearer to the target without the layout rule", "“not too long”"],
    );
}

#[test]
fn a_search_claims_no_more_than_it_showed() {
    let near = json("design --size 6 --jumps 4 --target mean=12.2 --tries 20000");
    assert!(number(&near["miss"]) != 0.0 && near["is_proven_best"] == false);
    let short = json("design --jumps 10 --target mean=22 --tries 3");
    assert!(number(&short["miss"]).abs() > 0.1 && short["blocking_rules"].is_null());
    // Every board of this search breaks a layout rule.
    let line = "design --size 5 --jumps 2 --min-jump 16 --maximize mean";
    assert_eq!(json(line)["is_proven_best"], false);
    assert_has(&Sandbox::new().run(line).ok().stdout, &["better without breaking the layout"]);
}

#[test]
fn a_change_binds_only_the_new_jumps() {
    let design = json("design --board classic --change 2 --minimize q99 --tries 3000");
    assert_eq!(design["broken_rules"], json!([]));
    for jump in design["added"].as_array().unwrap() {
        let (a, b) = (centre(&jump[0], 10), centre(&jump[1], 10));
        assert!((1..=5).contains(&(a.0 - b.0).abs()) && (a.1 - b.1).abs() <= 2 * (a.0 - b.0).abs());
    }
}

#[test]
fn an_exciting_fair_board_can_be_designed_and_printed_again() {
    let sandbox = Sandbox::new();
    let wish = "design --size 6 --jumps 6 --players 2 --require 'max(p_win) - min(p_win) <= 0.04' --require 'mean <= 15' --tries 3000 --save mine.toml";
    let [dull, exciting] = ["minimize", "maximize"]
        .map(|sense| sandbox.json(&format!("{wish} --{sense} lead_changes")));
    assert!(
        number(&exciting["score"]) > 1.2 * number(&dull["score"])
            && broken_rules(&exciting, 6).is_empty()
    );
    let again = sandbox.json(
        "board --board mine.toml --players 2 --title Ours --minutes-per-turn 0.5 --pdf ours.pdf",
    );
    let game = &again["games"][0];
    assert_eq!(game["lead_changes"], exciting["score"]);
    assert!(number(&game["p_win"][0]) - number(&game["p_win"][1]) <= 0.04);
    sandbox.run("design --maximize lead_changes").says(2, &["two or more players"]);
}
