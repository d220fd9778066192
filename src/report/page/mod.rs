//! Renders `report.html`, a self-contained page that is readable without JavaScript.
//!
//! `plots` and `gallery` supply the template's pictures, and `pack` encodes the data for the files
//! in `script/`, which make the page interactive.

pub mod gallery;
mod pack;
mod plots;

use minijinja::{Environment, UndefinedBehavior, Value, context};

use super::answer_table::{AnswerTable, raw_table};
use super::figure::Plot;
use super::summary::Summary;
use super::text::glossary::Glossary;
use super::text::notes;
use super::text::values::format_value;
use crate::analysis::column::{Col, Row};
use crate::analysis::groups::{Groups, filter_rows};
use crate::analysis::overview::Analysis;
use crate::analysis::study::Study;
use crate::base::error::{Error, Result};
use crate::base::text::{format_magnitude, join_list, pluralize, shell_quote, truncate_text};
use crate::columns::Stat;
use crate::model::params::METHOD;
use crate::report::text_table::TextTable;
use crate::store::layout::EXPERIMENT;
use crate::store::results::DEFAULT_OUT;
use crate::store::results::Results;
use gallery::Gallery;

const MAX_TABLE_ROWS: usize = 500;
const MAX_FLAGGED_ROWS: usize = 20;
const MAX_EXPERIMENT_LINES: usize = 300;

/// The width of a printed page in characters. A wider table is printed in blocks.
const PRINTED_WIDTH: usize = 96;

/// The scripts share one scope. `main.js` is the entry point, so it comes last.
const SCRIPT: &str = concat!(
    include_str!("script/common.js"),
    include_str!("script/caption.js"),
    include_str!("script/plot.js"),
    include_str!("script/filter.js"),
    include_str!("script/table.js"),
    include_str!("script/gallery.js"),
    include_str!("script/main.js"),
);

pub fn render(analysis: &Analysis<'_>, plots: &[Plot], gallery: Option<Gallery>) -> Result<String> {
    let (study, agreement) = (analysis.study, &analysis.agreement);
    let summary = Summary::new(analysis)?;
    let shown = plots::render_all(plots)?;
    let short = AnswerTable::short(analysis)?;
    let AnswerTable { table, caption, mut notes } =
        AnswerTable::from_cells(analysis, MAX_TABLE_ROWS)?;
    // Omit a short table that is just an excerpt of the long one, unless it is the whole answer.
    let short =
        (short.table.headers != table.headers || summary.answer.is_empty()).then_some(short);
    notes.insert(0, caption);
    let blocks: Vec<TextTable> = table.split_to_width(PRINTED_WIDTH);
    let flagged: Vec<Row> =
        agreement.flagged.iter().take(MAX_FLAGGED_ROWS).map(|(row, _)| *row).collect();
    let mut columns: Vec<Col> = vec![study.games.clone()];
    for stat in [Stat::Mean, Stat::SimMean, Stat::Z] {
        columns.push(study.data.stat(stat)?);
    }

    // Terms are defined at first use, so the calls below must follow the order of the page.
    let mut glossary = Glossary::new();
    let answer_terms = glossary.explain(
        &[
            &summary.answer[..],
            &summary.caveats,
            short.as_ref().map(|it| it.caption.clone()).as_slice(),
        ]
        .concat()
        .join(" "),
    );
    let mut plot_terms: Vec<String> =
        shown.iter().take(1).map(|it| glossary.explain(&it.description)).collect();
    let finding_terms = glossary.explain(&summary.details.join(" "));
    plot_terms.extend(shown.iter().skip(1).map(|plot| glossary.explain(&plot.description)));
    let table_terms = glossary.explain(&format!("{} {}", table.headers.join(" "), notes.join(" ")));
    let check_terms = glossary.explain(summary.agreement.as_deref().unwrap_or(""));

    let values = context! {
        title => summary.title,
        scope => format!("{}. {}", summary.game, describe_scope(study)?),
        answer => summary.answer,
        short_table => short.as_ref().map(|it| &it.table),
        short_caption => short.as_ref().map(|it| &it.caption),
        caveats => summary.caveats,
        method => notes::method_notes(analysis),
        is_suspect => agreement.is_suspect(),
        findings => summary.details,
        verdict => summary.agreement,
        plots_left_out => plots.len() - shown.len(),
        plots => shown,
        table,
        printed_tables => if blocks.len() > 1 { blocks } else { Vec::new() },
        table_notes => notes.join(" "),
        gallery,
        limit => format!("{:.1}", agreement.z_limit),
        flagged => raw_table(study, &flagged, &study.row_keys(), &columns),
        experiments => study.data.sets.iter().map(experiment_context).collect::<Vec<Value>>(),
        answer_terms, plot_terms, finding_terms, table_terms, check_terms,
        style => include_str!("report.css"),
        script => SCRIPT,
        version => env!("CARGO_PKG_VERSION"),
    };
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    // The `.html` extension enables auto-escaping.
    let page = environment.render_named_str("report.html", include_str!("report.html"), values);
    page.map_err(|cause| Error::failed(format!("cannot render the report page: {cause}")))
}

/// Describes how many rows and games were computed. A job shared by several rows counts once.
fn describe_scope(study: &Study) -> Result<String> {
    let rows = pluralize(study.rows.len(), "row");
    let simulated_rows: Vec<Row> =
        study.distinct_jobs(&filter_rows(&study.rows, |row| study.is_simulated(row)))?;
    if simulated_rows.is_empty() {
        return Ok(format!("{rows}, with no games simulated."));
    }
    let games: f64 = simulated_rows.iter().map(|row| study.games.number(*row)).sum();
    let method = study.data.param(METHOD.name)?;
    let methods: Vec<String> = Groups::by(&simulated_rows, &method)
        .iter()
        .map(|it| format_value(&method, it[0]))
        .collect();
    Ok(format!(
        "{rows}, and {} games simulated (method: {}).",
        format_magnitude(games),
        join_list(&methods, "and")
    ))
}

/// Returns the command that reruns a folder's experiment, and the experiment's text.
fn experiment_context(set: &Results) -> Value {
    let mut command = format!(
        "boardsweep sweep {}",
        shell_quote(&set.folder.join(EXPERIMENT).display().to_string())
    );
    let parent = set.folder.parent().filter(|parent| !parent.as_os_str().is_empty());
    let out = parent.map_or(".".into(), |parent| parent.display().to_string());
    if out != DEFAULT_OUT {
        command += &format!(" --out {}", shell_quote(&out));
    }
    let mut lines: Vec<String> =
        set.experiment.text.lines().map(|line| truncate_text(line, 300)).collect();
    if lines.len() > MAX_EXPERIMENT_LINES {
        lines.truncate(MAX_EXPERIMENT_LINES);
        lines.push("…".into());
    }
    // The folder gets its frozen experiment only when the sweep finishes.
    let command = set.completion.is_none().then_some(command);
    context! { command, text => lines.join("\n") }
}
