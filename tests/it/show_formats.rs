//! `show` for a paper: markup, sorting by formulas, and statistics of any column.

use serde_json::Value;

use crate::support::{Sandbox, assert_close, assert_has, number};

/// Waiting for an event of probability p has the mean 1 / p, and the variance (1 − p) / p².
fn geometric(experiment: &str) -> Sandbox {
    let sandbox = Sandbox::with_game("n = 2", "if chance(1 / n): win", experiment);
    sandbox.sweep("--set games=0");
    sandbox
}

fn column(rows: &[Value], name: &str) -> Vec<f64> {
    rows.iter().map(|row| number(&row[name])).collect()
}

#[test]
fn markup_is_rounded_as_in_the_terminal_and_text_stays_text() {
    let sandbox = geometric(
        "[[case]]\nname = '[a|b] *50% & $x_1$* <i>'\nn = 3\n[[case]]\nname = '_c\\'\nn = 200000\n\
         [columns]\nminus_p = '-1 / mean'",
    );
    let show =
        |flag: &str| sandbox.run(&format!("show test --columns sd,minus_p {flag}")).ok().stdout;
    assert_has(&show(""), &["2.45 -0.333", "199,999 -5e-6"]);
    assert_eq!(
        show("--markdown"),
        r"| case | sd | minus_p |
| :-- | --: | --: |
| \[a\|b\] \*50% \& \$x_1\$\* \<i\> | 2.45 | -0.333 |
| \_c\\ | 199,999 | -5e-6 |
"
    );
    assert_eq!(
        show("--latex"),
        r"\begin{tabular}{lrr}
\toprule
case & sd & minus\_p \\
\midrule
{[}a\textbar{}b] {*}50\% \& \$x\_1\${*} \textless{}i\textgreater{} & 2.45 & $-$0.333 \\
\_c\textbackslash{} & 199,999 & $-5 \times 10^{-6}$ \\
\bottomrule
\end{tabular}
"
    );
    sandbox.run("show test --latex --csv").says(2, &["cannot be used with"]);
}

#[test]
fn markup_has_every_row() {
    let sandbox = geometric("n = '2..251'");
    assert_eq!(sandbox.run("show test --markdown").ok().stdout.lines().count(), 252);
    assert_eq!(sandbox.run("show test --markdown --top 3").ok().stdout.lines().count(), 5);
}

#[test]
fn rows_sort_by_formulas() {
    let sandbox = geometric("n = '2..6'");
    let orders: [(&str, [u8; 5]); 5] = [
        ("abs(mean - 4.2)", [4, 5, 3, 6, 2]),
        ("-sd / mean", [6, 5, 4, 3, 2]),
        ("-mean + 2 * n", [2, 3, 4, 5, 6]),
        ("min(n, 3), -mean", [2, 6, 5, 4, 3]),
        ("-mean-turns", [6, 5, 4, 3, 2]),
    ];
    for (keys, expected) in orders {
        let rows = sandbox.show(&format!("--sort '{keys}'"));
        assert_eq!(column(&rows, "n"), expected.map(f64::from), "{keys}");
    }
    sandbox.run("show test --sort 'sd / maen'").says(2, &["--sort", "maen", "mean"]);
}

#[test]
fn groups_and_cells_summarise_any_numeric_column() {
    let sandbox =
        geometric("n = '2..6'\nseed = [1, 2]\n[columns]\nvariance = 'sd * sd'\nis_long = 'n > 4'");
    // The variances are 2, 6, 12, 20 and 30, twice each.
    let groups = sandbox.show("--by is_long --columns variance,variance_max");
    let expected = [
        ("variance_q25", [3.0, 20.0]),
        ("variance_median", [6.0, 25.0]),
        ("variance_q75", [10.5, 30.0]),
        ("variance_mean", [20.0 / 3.0, 25.0]),
        ("variance_max", [12.0, 30.0]),
    ];
    for (name, values) in expected {
        for (found, value) in column(&groups, name).into_iter().zip(values) {
            assert_close(found, value, 1e-9);
        }
    }
    let cells = sandbox.show("--cells --where 'variance_median < 25' --sort -variance");
    assert_eq!(column(&cells, "n"), [5.0, 4.0, 3.0, 2.0]);
    let cells = sandbox.show("--cells --sort 'abs(variance - 13), -sd / mean'");
    assert_eq!(column(&cells, "n")[..1], [4.0]);
    sandbox.run("show test --cells --columns status").says(2, &["no column `status`"]);
}

#[test]
fn a_users_column_keeps_its_name_among_the_statistics() {
    let sandbox = geometric("n = [2, 4]\n[columns]\nsd_mean = '100'");
    let cell = &sandbox.show("--cells --columns sd,sd_mean")[0];
    assert_close(number(&cell["sd_mean_"]), 2f64.sqrt(), 1e-9);
    assert_eq!(cell["sd_mean_median"], 100.0);
}
