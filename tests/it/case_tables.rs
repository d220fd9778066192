//! `case = "cases.csv"`.

use serde_json::json;

use crate::support::Sandbox;

const EXPERIMENT: &str = "case = 'cases.csv'\nsize = 7\ngames = 10\n[vars]\nshare = 0.1\n";

const AS_TABLES: &str = "size = 7\ngames = 10\n[vars]\nshare = 0.1\n\
    [[case]]\nname = 'small, plain'\nsize = 5\nsnakes = 0\n\
    [[case]]\nname = '007'\nsnakes = 'round(share * squares)'\nextra_roll = true\nshare = 0.05\n\
    [[case]]\nname = 'größer'\nsize = [8, 9]\n";

fn with_cases(text: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = Sandbox::with(EXPERIMENT);
    sandbox.write("cases.csv", text);
    sandbox
}

#[test]
fn a_table_gives_the_rows_of_the_same_cases_in_toml_however_it_is_saved() {
    let expected = Sandbox::with(AS_TABLES);
    expected.sweep("");
    let plain = "name,size,snakes,extra_roll,share\n\"small, plain\",5,0,,\n\
                 007,,round(share * squares),true,0.05\ngrößer,\"[8, 9]\",,,\n";
    let spreadsheet = "\u{feff}sep=;\r\nName;Size;Snakes;Extra roll;Share;\r\nsmall, plain;5;0;;;\r\n;;;;;\r\n\
                       007;;round(share * squares);TRUE;0,05;\r\ngrößer;8..9;;;;";
    let typed = "# Three cases\n\nname\tsize\tsnakes\textra-roll\tshare\n small, plain \t 5.0\t0\t\t\n\
                 007\t\tround(share * squares)\tyes\t5e-2\n\ngrößer\t8-9\t\t\t\n\n";
    let utf16: Vec<u8> =
        format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for text in [plain.as_bytes(), spreadsheet.as_bytes(), typed.as_bytes(), &utf16] {
        let sandbox = with_cases(text);
        sandbox.sweep("");
        assert_eq!(sandbox.table("summary"), expected.table("summary"));

        // The frozen experiment stands alone.
        std::fs::remove_file(sandbox.path("cases.csv")).unwrap();
        sandbox.run("sweep results/test/experiment.toml --no-report --out again").ok();
        assert!(sandbox.tables("again/test") == expected.tables("results/test"));
    }
}

#[test]
fn an_edited_table_is_noticed_and_set_still_wins() {
    let sandbox = with_cases("size,board\n5,\n,b.csv\n");
    sandbox.write("b.csv", "3,30");
    sandbox.sweep("");
    assert_eq!(sandbox.column("board"), json!(["random", "b.csv"]));
    sandbox.write("cases.csv", "size,board\n6,\n,b.csv\n");
    sandbox.sweep("").says(0, &["1 job computed, 1 reused"]);
    sandbox.sweep("--set size=9");
    std::fs::remove_file(sandbox.path("b.csv")).unwrap();
    sandbox.run("sweep results/test/experiment.toml").says(0, &["0 jobs computed"]);
    assert_eq!(sandbox.column("size"), json!([9, 9]));
}

#[test]
fn a_fault_is_shown_with_its_line() {
    let faults = [
        ("size,snaeks\n5,1", "cases.csv:1:6", "snakes"),
        ("size,snakes\n5,1\n\n6,1.5", "cases.csv:4:3", "integer"),
        ("size,snakes\n5,1\n6", "cases.csv:3:", "1 cell, but the header has 2"),
        ("size,share\n5,0,5", "cases.csv:2:", "3 cells"),
        ("size;games\n5;10,000", "cases.csv:2:", "comma"),
        ("size,Size\n5,6", "cases.csv:1:", "given twice"),
        (",size\n0,5", "cases.csv:2:", "no name in the header"),
        ("size,name\n5,\"open\n6,b\n", "cases.csv:2:", "quote"),
        ("# size,snakes\n5,1\n6,2", "cases.csv:2:", "needs a header"),
        ("name,size\na,\"[5, -1]\"", "cases.csv:2:8", "`size`"),
        ("name,size\na,[5", "cases.csv:2:3", "TOML"),
        ("size\n", "cases.csv", "no cases"),
        ("", "cases.csv", "no cases"),
    ];
    for (text, place, cause) in faults {
        with_cases(text).run("sweep test.toml").says(2, &[place, cause]);
    }
    let long = format!("name,size\n{}", format!("{},5\n", "n".repeat(85)).repeat(45_000));
    with_cases(long).run("sweep test.toml").says(2, &["over the limit of 3 MB"]);
    with_cases("name,size\n# 1,4\nb,6").sweep("").says(0, &["cases.csv:2: ", "is a comment"]);
    Sandbox::with(EXPERIMENT).run("sweep test.toml").says(2, &["test.toml:1:", "cannot read"]);
}
