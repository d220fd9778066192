//! Board files, as people keep them.

use serde_json::json;

use crate::support::Sandbox;

/// A ladder 2→15 and the snakes 14→3 and 9→6, on 16 squares.
const FORMS: &[(&str, &str)] = &[
    ("bare.toml", "2 = 15\n14 = 3\n9 = 6"),
    ("jumps.toml", "size = 4\n[jumps]\n2 = 15\n14 = 3\n9 = 6"),
    ("maps.toml", "name = 'Mine'\nsquares = 16\n[Snakes]\n14 = 3\n9 = 6\n[Ladders]\n2 = '15'"),
    ("pairs.toml", "jumps = [[2, 15], [14, 3], [9.0, 6]]"),
    (
        "objects.toml",
        "[[snake]]\nhead = 14\ntail = 3\n[[snake]]\ntail = 6\nhead = 9\n[[ladder]]\ntop = 15\nbottom = 2",
    ),
    ("bare.json", r#"{"2": 15, "14": 3, "9": 6}"#),
    ("maps.json", "// mine\n{\"chutes\": {\"14\": 3, \"9\": 6,}, \"ladders\": [[2, 15]]}"),
    ("pairs.json", "[[2, 15], [14, 3], [9, 6]]"),
    (
        "objects.json",
        r#"[{"to": 15, "from": 2, "type": "ladder"}, {"start": 14, "end": 3}, {"source": 9, "target": 6}]"#,
    ),
    ("matrix.json", "[[-1,-1,3,-1],[6,-1,-1,-1],[-1,-1,-1,-1],[-1,15,-1,-1]]"),
    ("matrix.csv", "-1,-1,3,-1\n6,-1,-1,-1\n-1,-1,-1,-1\n-1,15,-1,-1\n"),
    ("plain.csv", "2,15\n14,3\n9,6"),
    ("header.csv", "\u{feff}From,To\r\n2,15\r\n\r\n14,3\r\n9,6\r\n,\r\n"),
    ("reversed.csv", "to,from\n15,2\n3,14\n6,9"),
    (
        "sheet.csv",
        "sep=;\nMy board, version 2;;\n;;\n#;Kind;Start square;End square\n1;Ladder;2;15\n2;Snake;\"14\";3.0\n3;Snake;9;6",
    ),
    ("tabs.tsv", "source\ttarget\n2\t15\n14\t3\n9\t6"),
    ("spaces.txt", "# mine\n2 15\n14   3  # a snake\n9 6"),
    ("arrows.txt", "size = 4\nLadders:\n2 -> 15\nSnakes:\n14 → 3\n9-6"),
    ("summed.csv", "kind,from,to\nladder\tfirst,2,15\nsnake,14,3\nsnake,9,6\nTotal,25,24"),
    ("floats.csv", "-1.0,-1.0,3.0,-1.0\n6.0,-1.0,-1.0,-1.0\n−1,−1,−1,−1\n-1.0,15.0,-1.0,-1.0"),
    ("pasted.toml", "```toml\n2\u{a0}= 15\n14 = 3\n9 = 6\n```\n"),
    ("listed.txt", "Snakes: 14->3, 9->6\nLadders:\n2->15"),
    ("no-extension", "{\"2\": 15, \"14\": 3, \"9\": 6}"),
];

#[test]
fn every_form_gives_the_same_board() {
    let sandbox = Sandbox::new();
    for (name, text) in FORMS {
        sandbox.write(name, text);
        let facts = sandbox.json(&format!("board --size 4 --board {name}"));
        let jumps: Vec<_> = facts["jumps"]
            .as_array()
            .unwrap()
            .iter()
            .map(|jump| json!([jump["source"], jump["target"]]))
            .collect();
        assert_eq!(
            (json!(jumps), &facts["squares"]),
            (json!([[2, 15], [9, 6], [14, 3]]), &json!(16)),
            "{name}"
        );
    }
}

#[test]
fn a_fault_is_shown_with_its_line() {
    let faults = [
        ("a.csv", "2,15\n30,101", ":2:", "off a board of 100"),
        ("a.csv", "2,15\n0,5", ":2:", "off the board"),
        ("a.toml", "size = 4\n16 = 3", ":2:", "starts on the last square"),
        ("a.txt", "2 15\n\n7 7", ":3:", "its own square"),
        ("a.json", "{\"2\": 15,\n\"2\": 9}", ":2:", "two jumps start on square 2"),
        ("a.toml", "2 = 15\n2 = 9", ":2:", "given twice"),
        ("a.toml", "[snakes]\n9 = 6\n3 = 14", ":3:", "the snake 3→14 goes up"),
        ("a.csv", "kind,from,to\nladder,9,6", ":2:", "goes down"),
        ("a.csv", "2,15\n9,six", ":2:", "whole number"),
        ("a.csv", "#DIV/0!,15\n9,6", ":1:", "#DIV/0!"),
        ("a.csv", "kind,from,to\nladder,#N/A,15\nsnake,9,6", ":2:", "#N/A"),
        ("a.csv", "from,to\n2x,l5\n9,6", ":2:", "whole number"),
        ("a.csv", "Year 5 class 2\n3,22", ":1:", "not a jump"),
        ("a.csv", "top,bottom\n16,6", ":2:", "a snake from a ladder"),
        ("a.csv", "start,length\n4,10", ":1:", "two ends"),
        ("a.csv", "snakes,ladders\n16,4", ":1:", "two ends"),
        ("a.txt", "Snakes: 14->3, 6->9", ":1:", "the snake 6→9 goes up"),
        ("a.csv", "2,l5\n9,6", ":1:", "whole number"),
        ("a.csv", "2;15,5", ":1:", "decimal comma"),
        ("a.csv", "1,2,15\n2,9,6", ":1:", "expected two squares"),
        ("a.csv", "from,to\n2,15\n9,", ":3:", "missing"),
        ("a.json", "[[-1,-1,-1],\n[-1,-1],\n[-1,5,-1]]", ":2:", "must be square"),
        ("a.json", "{\"snaks\": {}}", ":1:", "did you mean `snakes`?"),
        ("a.csv", "from,to\n", "", "has no jumps"),
    ];
    let sandbox = Sandbox::new();
    for (name, text, line, cause) in faults {
        sandbox.write(name, text);
        sandbox.run(&format!("run --board {name}")).says(2, &[&format!("{name}{line}"), cause]);
    }
}

#[test]
fn a_saved_board_is_the_same_job() {
    let sandbox = Sandbox::new();
    let job = sandbox.json("run --squares 70 --seed 4")["job"].clone();
    for name in ["saved.toml", "saved.json", "saved.csv"] {
        sandbox.run(&format!("board --squares 70 --seed 4 --save {name}")).ok();
        assert_eq!(sandbox.json(&format!("run --board {name} --seed 4"))["job"], job);
    }
}
