//! Board files, as people keep them.

use serde_json::json;

use crate::support::{Sandbox, assert_close, assert_has, number};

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
    ("listed.txt", "Snakes: 14->3, 9->6\nLadders:\n2->15"),
    ("no-extension", "{\"2\": 15, \"14\": 3, \"9\": 6}"),
    ("switched-off.csv", "from,to\n2,15 # long, very\n#12,4\n14,3\n// 8,1\n9,6"),
    ("numbered.csv", "id,from,to\n#1,2,15\n#2,14,3\n#3,9,6"),
    ("numbered.tsv", "from\tid\tto\n2\t#1\t15\n14\t#2\t3\n9\t#3\t6"),
    ("named.csv", "Ladder #1,2,15\nSnake #1,14,3\n9,6,snake"),
    ("lettered.csv", "id,from,to\nK,2,15\nL,14,3\nM,9,6"),
    ("german.csv", "nach;von\n15;2\n3;14\n6;9"),
    ("pandas.csv", ",source,destination\n0,2,15\n1,14,3\n2,9,6"),
    ("one-cell.csv", "\"to,from\"\n\"15,2\"\n\"3,14\"\n\"6,9\""),
    ("table.md", "| From | To |\n|---|---|\n| 2 | 15 |\n| 14 | 3 |\n| 9 | 6 |"),
    ("columns.json", r#"{"from": [2, 14, 9], "to": [15, 3, 6]}"#),
    (
        "calls.java",
        "int[] jumps = new int[] {};\nsnakes.put(14, 3);\nsnakes[9] = 6;\nadd(new Ladder(2, 15));",
    ),
    ("exponents.csv", "2E+00,15\n1.4E+01,3\n9,6"),
    ("prose.txt", "Ladder 2 to 15\nFrom 14 to 3\nSnake: 9 6"),
    ("one-each.yaml", "- 2: 15\n- 14: 3\n- 9: 6"),
    ("flow.txt", "snakes: {14: 3, 9: 6}\nladders: [[2, 15]]"),
    ("tabbed.yaml", "snakes:\n\t14: 3\n\t9: 6\nladders:\n\t2: 15"),
    ("toml.yaml", "squares = 16\n\n[snakes]\n9 = 6\n14 = 3\n\n[ladders]\n2 = 15"),
];

fn pairs(facts: &serde_json::Value) -> serde_json::Value {
    let jumps = facts["jumps"].as_array().unwrap();
    jumps.iter().map(|jump| json!([jump["source"], jump["target"]])).collect()
}

#[test]
fn every_form_gives_the_same_board() {
    let sandbox = Sandbox::new();
    for (name, text) in FORMS {
        sandbox.write(name, text);
        let facts = sandbox.json(&format!("board --size 4 --board {name}"));
        assert_eq!(
            (pairs(&facts), &facts["squares"]),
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
        ("a.csv", "2,15\n9,six", ":2:", "an integer"),
        ("a.csv", "#DIV/0!,15\n9,6", ":1:", "#DIV/0!"),
        ("a.csv", "kind,from,to\nladder,#N/A,15\nsnake,9,6", ":2:", "#N/A"),
        ("a.csv", "from,to\n2x,l5\n9,6", ":2:", "an integer"),
        ("a.csv", "Year 5 class 2\n3,22", ":1:", "not a jump"),
        ("a.csv", "top,bottom\n16,6", ":2:", "a snake from a ladder"),
        ("a.csv", "start,length\n4,10", ":1:", "two ends"),
        ("a.csv", "snakes,ladders\n16,4", ":1:", "two ends"),
        ("a.txt", "Snakes: 14->3, 6->9", ":1:", "the snake 6→9 goes up"),
        ("a.csv", "2,l5\n9,6", ":1:", "an integer"),
        ("a.csv", "2;15,5", ":1:", "decimal comma"),
        ("a.csv", "1,2,15\n2,9,6", ":1:", "expected two squares"),
        ("a.csv", "from,to\n2,15\n9,", ":3:", "missing"),
        ("a.json", "[[-1,-1,-1],\n[-1,-1],\n[-1,5,-1]]", ":2:", "must be square"),
        ("a.json", "{\"snaks\": {}}", ":1:", "did you mean `snakes`?"),
        ("a.csv", "from,to\n", "", "has no jumps"),
        ("a.csv", "from,to\n47,26,,4,14", ":2:", "a column that has no name"),
        ("a.csv", "from,to\n2,15,\"long\n9,6", ":2:", "never closed"),
        ("a.txt", "4 6\nL 2 13\nS 19 7", ":1:", "the only line that does not say"),
        ("a.csv", "square,offset\n2,11\n5,9", ":1:", "`square,offset`"),
        ("a.csv", "loppu,alku\n13,2", ":1:", "`loppu,alku`"),
        ("a.csv", "from,to\nfour,fourteen\n9,31", ":2:", "an integer"),
        ("a.csv", "L,14,4", ":1:", "the ladder 14→4 goes down"),
        ("a.csv", "snake_start,snake_end\n26,47", ":2:", "the snake 26→47 goes up"),
        ("a.csv", "NaN,15\n9,6", ":1:", "an integer"),
        ("a.csv", ",15\n9,6\n14,3", ":1:", "missing"),
        ("a.csv", "4,0;14,0", ":1:", "decimal comma"),
        ("a.txt", "2 15 14 3", ":1:", "expected two squares"),
        ("a.txt", "1. 16 -> 6", ":1:", "expected two squares"),
        ("a.toml", "```toml\n2 = 15\n```", ":1:", "Markdown fence"),
        ("a.toml", "2\u{a0}= 15", ":1:", "non-breaking space"),
        ("a.toml", "2 = １５", ":1:", "full-width digits"),
        ("a.csv", "9,6\n2,１５", ":2:", "full-width digits"),
        ("a.csv", "V1,V2\n2,15", ":1:", "`V1,V2`"),
        ("a.csv", "destination,square\n15,2", ":1:", "`destination,square`"),
        ("a.py", "DATA = {19: 7}", ":1:", "name them `jumps`"),
        ("a.txt", "6 ← 16", ":1:", "not a jump"),
        ("a.txt", "100\n19 7\n2 13", ":1:", "the lone number 100"),
        ("a.xml", "<board>\n<snake from='19' to='7'/>\n</board>", ":1:", "XML"),
        ("a.json", r#"{"tiles": [{"id": 2, "next": 3}]}"#, ":1:", "the keys `id` and `next`"),
        ("a.json", r#"{"snakes": {"9": 6}, "stairs": {"2": 15}}"#, ":1:", "no key `stairs`"),
        ("a.json", r#"[{"snakes": {"9": 6}}, {"snakes": {"8": 2}}]"#, ":1:", "several boards"),
        ("a.py", "EASY_SNAKES = {9: 6}\nHARD_SNAKES = {8: 2}", ":2:", "several boards"),
        ("a.py", "snakes = {9: 6,\n8: 2", ":1:", "never closed"),
        ("a.py", "snakes = {9: 6 8: 2}", ":1:", "an integer"),
        ("a.toml", "[snakes]\n9 = 6\nl4 = 3", ":3:", "no key `l4`"),
        ("a.yaml", "# é\njumps:\n- from: 9\n   to: 6", ":4:", "not valid YAML"),
    ];
    let sandbox = Sandbox::new();
    for (name, text, line, cause) in faults {
        sandbox.write(name, text);
        sandbox.run(&format!("run --board {name}")).says(2, &[&format!("{name}{line}"), cause]);
    }
}

#[track_caller]
fn assert_refused(name: &str, texts: &[&str], line: u32, cause: &str) {
    let sandbox = Sandbox::new();
    for text in texts {
        sandbox.write(name, text);
        let output = sandbox.run(&format!("board --board {name}"));
        assert_eq!(output.code, Some(2), "{text}");
        output.says(2, &[&format!("{name}:{line}:"), cause]);
    }
}

#[test]
fn an_unknown_word_before_numbers_makes_no_jump() {
    let lines = ["BOARD 8 5", "dice 1,4,5", "dice,4,5", "game 3 4", "P 2 4", "8 x 5", "start 1 5"];
    let ranges =
        ["board 1 to 30", "positions 1 to 100", "position 1 to 100", "Board: 1 -> 36", "8 5 board"];
    for line in lines.into_iter().chain(ranges) {
        assert_refused("a.txt", &[&format!("{line}\n2 17\n29-8")], 1, "not a jump");
        assert_refused("a.txt", &[&format!("L 2 17\nS 29 8\n{line}")], 3, "not a jump");
    }
    assert_refused("a.txt", &["Snakes and Ladders 8 5\n2 17"], 1, "not a jump");
    assert_refused("a.csv", &["Long one,87,24"], 1, "add a header");
}

#[test]
fn a_first_line_that_may_be_the_size_says_so() {
    let texts = ["6 6\nL 2 17\nS 29 8", "BOARD 6 6\nLADDER 2 17", "5 8\nL 2 17"];
    assert_refused("a.txt", &texts, 1, "if it is the board's size, write `size` before it");
    let sandbox = Sandbox::new();
    for text in texts {
        sandbox.write("a.txt", format!("size {text}"));
        let squares = if text.starts_with('5') { 40 } else { 36 };
        assert_eq!(sandbox.json("board --board a.txt")["squares"], squares);
    }
}

#[test]
fn a_kind_holds_for_the_lists_within_it() {
    let text = r#"{"squares": 30, "snakes": {"count": 1, "jumps": [[7, 25]]}}"#;
    assert_refused("a.json", &[text], 1, "the snake 7→25 goes up");
}

#[test]
fn code_beside_a_board_is_called_code() {
    let code = [
        "def move(at):\n    return snakes.get(at, at)",
        "at = 0\nprint(snakes.get(at, 0))",
        "at = 0\nif hard: snakes[20] = 3",
        "at = 0\nwhile at < 100:\n    at = snakes[at]",
    ];
    for code in code {
        assert_refused("a.py", &[&format!("snakes = {{16: 6}}\n{code}")], 3, "this line is code");
    }
}

#[test]
fn forms_that_are_not_read_are_named() {
    let coordinates = [
        r#"{"snakes": [{"start": {"x": 1, "y": 2}, "end": {"x": 3, "y": 0}}]}"#,
        r#"{"snakes": [{"x1": 1, "y1": 2, "x2": 3, "y2": 0}]}"#,
        r#"{"snakes": [[[1, 2], [3, 0]]]}"#,
        "[[[1, 2], [3, 0]]]",
        "start_x,start_y,end_x,end_y\n1,2,3,0",
        "(1,2) -> (3,4), (5,6) -> (7,8)",
        "snake from (1,2) to (3,4)",
        "snake (4,3) (2,1)",
        "ladder (1,2) (3,4)",
    ];
    assert_refused("a.txt", &coordinates, 1, "as x and y");
    let boards = [
        r#"[{"16": 6, "2": 15}, {"17": 6, "3": 15}]"#,
        r#"[{"name": "a", "layout": [[16, 6]]}, {"name": "b", "layout": [[17, 6]]}]"#,
        "[[[16, 6], [2, 15], [9, 3]], [[17, 6]]]",
        "[[[16, 6], [2, 15]], [[17, 6], [3, 15]]]",
    ];
    assert_refused("a.json", &boards, 1, "several boards");
    let options =
        ["--size 10 --snakes 16:6,47:26", "size=10 snakes=16:6 ladders=2:15", "snakes=8 ladders=3"];
    assert_refused("a.txt", &options, 1, "a list of options");
}

#[test]
fn a_saved_board_is_the_same_job() {
    let sandbox = Sandbox::new();
    let job = sandbox.json("run --squares 70 --seed 4")["job"].clone();
    for name in ["saved.toml", "saved.json", "saved.csv", "saved.yaml"] {
        sandbox.run(&format!("board --squares 70 --seed 4 --save {name}")).ok();
        assert_eq!(sandbox.json(&format!("run --board {name} --seed 4"))["job"], job);
    }
}

/// The means were computed independently of this program, from each board's transition matrix.
#[test]
fn boards_as_people_keep_them_have_the_right_mean() {
    let cases = [
        (
            "a.csv",
            "name,from,to\nLong one,87,24\nSnake #2,16,6\nLadder #1,1,38\nShort,4,14",
            38.979564,
        ),
        (
            "a.csv",
            "Snake Head,Snake Tail,Ladder Start,Ladder End\n47,26,4,14\n98,78,28,84",
            31.876795,
        ),
        (
            "a.json",
            r#"[{"Snake Head": 47, "Snake Tail": 26, "Ladder Start": 4, "Ladder End": 14},
                {"Snake Head": 98, "Snake Tail": 78, "Ladder Start": 28, "Ladder End": 84}]"#,
            31.876795,
        ),
        ("a.csv", "Board size,8\nfrom,to\n47,26\n4,14", 24.694736),
        ("a.txt", "Number of squares: 64\nfrom,to\n47,26\n4,14", 24.694736),
        ("a.txt", "UP = {\n2: 13,\n}\nDOWN = {19: 7}", 34.167826),
        ("a.js", "const snakes = {19: 7}; // x\nconst ladders = [(2, 13)];", 34.167826),
        ("a.yml", "jumps:\n  - source: 19\n    destination: 7\n  - [2, 13]", 34.167826),
        ("a.txt", "rows 4\ncols 6\nladder 2 13\nsnake 19 7", 12.522295),
        ("a.txt", "SNAKE=19,7\nLADDER=2,13", 34.167826),
        ("a.txt", "1\n19 7\n1\n2 13", 34.167826),
        ("a.txt", "2-13 19-7", 34.167826),
        ("a.json", r#"{"squares": 12, "jumps": {"7": 0, "3": 9}}"#, 8.297302),
    ];
    let sandbox = Sandbox::new();
    for (name, text, mean) in cases {
        sandbox.write(name, text);
        let output = sandbox.run(&format!("run --board {name} --games 0 --json")).ok();
        assert_eq!(output.stderr, "", "{text}");
        let row: serde_json::Value = serde_json::from_str(&output.stdout).unwrap();
        assert_close(number(&row["mean"]), mean, 1e-7);
    }
}

#[test]
fn what_is_not_used_or_could_mean_something_else_gets_one_warning() {
    let settings =
        r#"{"boardSize": 5, "snakes": [{"head": 19, "tail": 7}], "diceCount": 1, "players": 2}"#;
    let cases = [
        ("a.json", settings, 25, json!([[19, 7]]), "`diceCount` (line 1) and `players` (line 1)"),
        ("a.csv", "id,from,to\n#1,87,24\n2,16,6", 100, json!([[16, 6], [87, 24]]), "`#1,87,24`"),
        ("a.csv", "name,from,to\n#old,87,24\nnew,16,6", 100, json!([[16, 6]]), "as a comment"),
        ("a.csv", "name,from,to\nA,16,6\nSum,87,24", 100, json!([[16, 6]]), "row of totals"),
        ("a.csv", "#1,87,24\n16,6", 100, json!([[16, 6]]), "as a comment"),
        ("a.csv", "id,from,to\n#1,16,6\n#2,9,six", 100, json!([[16, 6]]), "`#2,9,six`"),
        ("a.csv", "16,6\nTotal,500,6", 100, json!([[16, 6]]), "row of totals"),
        ("a.csv", "from,to\n87,24,\"was\n88,25\"", 100, json!([[87, 24]]), "`was 88,25`"),
        ("a.csv", "Snake from 47 to 26\nfrom,to\n9,31", 100, json!([[9, 31]]), "47 to 26"),
        ("a.csv", "from,to,effect\n30,27,miss a turn", 100, json!([[30, 27]]), "`effect`"),
        ("a.json", r#"{"size": 30, "jumps": {"19": 7}}"#, 900, json!([[19, 7]]), "`squares = 30`"),
        ("a.json", r#"{"boardSize": 30, "19": 7}"#, 30, json!([[19, 7]]), "read as 30 squares"),
        ("a.txt", "1\n19 7\n0\n2\nAnn\nBo", 100, json!([[19, 7]]), "`2` (line 4), `Ann`"),
        ("a.txt", "2\n3 2\n4 1", 100, json!([[3, 2], [4, 1]]), "not as the board's size"),
    ];
    let sandbox = Sandbox::new();
    for (name, text, squares, jumps, warning) in cases {
        sandbox.write(name, text);
        let output = sandbox.run(&format!("board --board {name} --json")).says(0, &[warning]);
        assert_eq!(output.stderr.matches("warning:").count(), 1, "{}", output.stderr);
        let facts: serde_json::Value = serde_json::from_str(&output.stdout).unwrap();
        assert_eq!((pairs(&facts), &facts["squares"]), (jumps, &json!(squares)), "{text}");
    }
    assert_has(&sandbox.run("run --board a.txt --games 0").ok().stderr, &["number of jumps"]);
}

#[test]
fn a_snake_to_the_start_can_be_drawn() {
    let sandbox = Sandbox::new();
    sandbox.run("board --board '{ squares = 12, 1 = 0, 7 = 0 }' --svg a.svg").ok();
    assert!(!sandbox.read("a.svg").contains("NaN"));
}

#[test]
fn snakes_in_one_file_and_ladders_in_another_are_one_board() {
    let sandbox = Sandbox::new();
    sandbox.write("kept/it's down.csv", "19,7");
    sandbox.write("kept/up.json", "[[2, 13]]");
    let row = sandbox.json("run --board \"kept/it's down.csv\" --board kept/up.json");
    assert_close(number(&row["mean"]), 34.167826, 1e-7);
    assert_eq!(row["job"], sandbox.json("run --board '{ 19 = 7, 2 = 13 }'")["job"]);

    let files = r#"files = ["kept/it's down.csv", "kept/up.json"]"#;
    for experiment in [format!("board = {{ {files} }}"), format!("[[grid.board]]\n{files}")] {
        sandbox.write("test.toml", experiment);
        sandbox.sweep("");
        assert_eq!(sandbox.column("job"), json!([row["job"]]));
        assert_eq!(sandbox.column("board"), json!(["it's down.csv+up.json"]));
        // The frozen experiment finds its own copies.
        sandbox.run("sweep results/test/experiment.toml --no-report").says(0, &["1 reused"]);
    }

    sandbox.write("clash.csv", "30,4\n19,3");
    sandbox.run("run --board '{ 19 = 7 }' --board clash.csv").says(2, &["clash.csv:2", "19→7"]);
    sandbox.run("run --board classic --board '{ size = 5 }'").says(2, &["25 squares", "100"]);
    sandbox.run("run --board '{ size = 4 }' --board clash.csv").says(2, &["off a board of 16"]);
    sandbox.run("run --board random --board clash.csv").says(2, &["cannot be joined"]);
}

#[test]
fn among_other_letters_l_is_only_a_rows_name() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", ",from,to\nK,51,1\nL,62,12\n");
    sandbox.write("b.csv", "51,1\n62,12\n");
    assert_eq!(sandbox.json("board --board a.csv"), sandbox.json("board --board b.csv"));
    sandbox.write("a.csv", "id,type,head,tail\nA,S,16,6\nB,L,14,4\n");
    sandbox.write("b.csv", "16,6\n4,14\n");
    assert_eq!(sandbox.json("board --board a.csv"), sandbox.json("board --board b.csv"));
}

#[test]
fn unpacking_is_called_code() {
    let text = "snakes = {16: 6}\nladders = {2: 15}\njumps = {**snakes, **ladders}";
    assert_refused("a.py", &[text], 3, "this line is code");
}

#[test]
fn a_jump_in_full_width_digits_is_not_dropped() {
    assert_refused("a.txt", &["20 -> 3\n１６ -> ６"], 2, "full-width digits");
}

#[test]
fn the_word_square_may_precede_the_ends_of_an_arrow() {
    let sandbox = crate::support::Sandbox::new();
    sandbox.write("a.txt", "square 16 -> square 6");
    let jump = &sandbox.json("board --board a.txt")["jumps"][0];
    assert_eq!([&jump["source"], &jump["target"]], [16, 6]);
}
