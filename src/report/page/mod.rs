//! `report.html`: one file that needs nothing else.

mod boards;

use minijinja::{Environment, UndefinedBehavior, context};
use serde::Serialize;

use super::Report;
use super::answer::{ShortTable, plain_rows};
use crate::analysis::data::{Col, Groups, Row};
use crate::base::error::{Error, Result};
use crate::base::words::{counted, magnitude, shell_word, shorten};
use crate::store::layout::EXPERIMENT;

const TABLE_ROWS: usize = 500;
const FLAGGED_ROWS: usize = 20;
const EXPERIMENT_LINES: usize = 300;

/// The pictures' share of the page's 5 MB. Plots beyond it are only in `plots/`.
const PLOT_BYTES: usize = 3_200_000;

#[derive(Serialize)]
pub struct Plot {
    pub title: String,
    /// SVG, for desktops and for phones.
    pub wide: String,
    pub narrow: String,
}

pub fn render(report: &Report<'_>, mut plots: Vec<Plot>) -> Result<String> {
    let Report { study, check, .. } = report;
    let mut bytes: usize = 0;
    let is_beyond = |plot: &mut Plot| {
        bytes += plot.wide.len() + plot.narrow.len();
        bytes > PLOT_BYTES
    };
    let plots_left_out = plots.extract_if(.., is_beyond).count();
    let ShortTable { table, notes } = ShortTable::of(study, TABLE_ROWS)?;

    let keys: Vec<Col> = study.row_keys();
    let flagged: Vec<Row> = check.flagged.iter().take(FLAGGED_ROWS).map(|(row, _)| *row).collect();
    let flagged =
        plain_rows(study, &flagged, &keys, &["games", "mean", "sim_mean", "z"].map(str::to_owned))?;

    let games = study.data.column("games")?;
    let played: f64 = study
        .rows
        .iter()
        .filter(|row| !study.has_status(**row, "infeasible"))
        .map(|row| games.at(*row))
        .sum();
    let method = study.data.column("method")?;
    let methods = Groups::new(&study.rows, std::slice::from_ref(&method));
    let methods: Vec<String> = methods.iter().map(|rows| method.show(rows[0])).collect();
    let simulated = if played > 0.0 {
        format!(", and {} games simulated by {}", magnitude(played), methods.join(" and "))
    } else {
        ", with no games simulated".into()
    };

    let experiments = study.data.sets.iter().map(|set| {
        let out = set
            .folder
            .parent()
            .filter(|out| !out.as_os_str().is_empty())
            .map_or(".".into(), |out| out.display().to_string());
        let out =
            if out == "results" { String::new() } else { format!(" --out {}", shell_word(&out)) };
        let lines: Vec<String> = set
            .experiment
            .text
            .lines()
            .take(EXPERIMENT_LINES)
            .map(|line| shorten(line, 300))
            .collect();
        let is_cut = set.experiment.text.lines().count() > lines.len();
        let command = format!(
            "boardsweep sweep {}{out}",
            shell_word(&set.folder.join(EXPERIMENT).display().to_string())
        );
        context! { command, text => lines.join("\n") + if is_cut { "\n…" } else { "" } }
    });
    let values = context! {
        title => shorten(&study.title, 300),
        scope => format!("{}{simulated}.", counted(study.rows.len(), "row")),
        findings => super::findings::all(report)?,
        plots,
        plots_left_out,
        table,
        table_notes => notes.join(" "),
        boards => boards::Gallery::of(study)?,
        verdict => check.verdict(),
        limit => format!("{:.1}", check.limit),
        flagged,
        experiments => experiments.collect::<Vec<_>>(),
        version => env!("CARGO_PKG_VERSION"),
    };
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    // The name's extension turns escaping on.
    let page = environment.render_named_str("report.html", include_str!("report.html"), values);
    page.map_err(|cause| Error::failed(format!("cannot fill the page: {cause}")))
}
