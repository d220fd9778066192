//! Builds the short text tables of laws: their predictions at the check values, or a formula for
//! each series.

use super::answer_table::{AnswerTable, key_cell};
use super::text::formulas::format_formula;
use super::text::law_clauses::format_accuracy;
use super::text::values::short_names;
use crate::analysis::column::Col;
use crate::analysis::groups::subsample;
use crate::analysis::law::fitted::FittedLaw;
use crate::analysis::law::series::{Law, LawCell, LawSeries};
use crate::analysis::law::validation::TestOutcome;
use crate::report::text_table::{TextCell, TextTable};

/// The leading columns that identify a row: `y` if there are several laws, then their variables.
struct KeyColumns {
    has_y: bool,
    columns: Vec<Col>,
}

impl KeyColumns {
    fn new(laws: &[&Law], columns: impl Fn(&Law) -> Vec<Col>) -> Self {
        let mut keys = Self { has_y: laws.len() > 1, columns: Vec::new() };
        for column in laws.iter().flat_map(|law| columns(law)) {
            if !column.is_among(&keys.columns) {
                keys.columns.push(column);
            }
        }
        keys
    }

    fn table(&self, headers: &[&str]) -> TextTable {
        let keys: Vec<String> = self
            .has_y
            .then(|| "y".to_owned())
            .into_iter()
            .chain(short_names(&self.columns))
            .collect();
        let mut table = TextTable::new(&keys, keys.len());
        table.headers.extend(headers.iter().map(|header| (*header).to_owned()));
        table
    }

    /// A column that is not in `fixed_columns` varies within the row, and is left blank.
    fn key_cells(&self, law: &Law, cell: &LawCell, fixed_columns: &[Col]) -> Vec<TextCell> {
        let entry = |column: &Col| {
            if column.is_among(fixed_columns) {
                key_cell(column, cell.row)
            } else {
                TextCell::text("")
            }
        };
        let y = self.has_y.then(|| TextCell::text(law.y.id.short_name()));
        y.into_iter().chain(self.columns.iter().map(entry)).collect()
    }
}

fn predicted_and_measured(fit: Option<&FittedLaw<'_>>, cell: &LawCell) -> [TextCell; 2] {
    let values = [fit.map(|fit| fit.predict(&cell.observation)), Some(cell.observation.value)];
    let [predicted, mut measured] = values.map(|value| TextCell::numeric(value, 4));
    if cell.observation.value.is_infinite() && cell.observation.interval.is_none() {
        measured.text = "cut short".into();
    }
    [predicted, measured]
}

impl AnswerTable {
    /// Tabulates each check cell with its law's prediction.
    pub(super) fn from_checks(laws: &[&Law], max_rows: usize) -> Self {
        let columns = |law: &Law| [std::slice::from_ref(&law.x), &law.by, &law.across].concat();
        let keys = KeyColumns::new(laws, columns);
        let mut table =
            keys.table(&["predicted", "measured", "95% from", "95% to", "seeds", "test"]);
        for (law, series) in laws.iter().flat_map(|law| law.series.iter().map(move |it| (law, it)))
        {
            let fit = law.primary(series);
            for cell in &series.checks {
                let mut line: Vec<TextCell> = keys.key_cells(law, cell, &columns(law));
                line.extend(predicted_and_measured(fit.as_ref(), cell));
                let interval = cell.observation.interval.filter(|(low, high)| high > low);
                let seeds = series.is_across_seeds.then_some(cell.seeds as f64);
                line.extend(
                    [interval.map(|it| it.0), interval.map(|it| it.1), seeds]
                        .map(|it| TextCell::numeric(it, 4)),
                );
                let prediction = fit
                    .and_then(|fit| fit.predictions().into_iter().find(|it| it.0.row == cell.row));
                line.push(TextCell::text(prediction.map_or("", |(_, it)| outcome(it.outcome))));
                table.rows.push(line);
            }
        }
        let caption = "What the law predicted at the check values, and what was measured there.";
        Self::from_thinned(table, caption, "`show --checks`", max_rows)
    }

    /// Tabulates each series with its formula and its largest check value.
    pub(super) fn from_laws(laws: &[&Law], max_rows: usize) -> Self {
        let keys = KeyColumns::new(laws, |law| law.by.clone());
        let at = format!("at {}", laws[0].x.id.short_name());
        let mut table =
            keys.table(&["law", "within", "from", "test", "growth", &at, "predicted", "measured"]);
        for (law, series) in laws.iter().flat_map(|law| law.series.iter().map(move |it| (law, it)))
        {
            let mut line: Vec<TextCell> = keys.key_cells(law, &series.swept[0], &law.by);
            line.extend(law_cells(law, series));
            line.resize(table.headers.len(), TextCell::text(""));
            table.rows.push(line);
        }
        let caption = "The law of each series, and its accuracy in the swept range. A growth rate is given only if it is established.";
        Self::from_thinned(table, caption, "`show --laws`", max_rows)
    }

    fn from_thinned(mut table: TextTable, caption: &str, command: &str, max_rows: usize) -> Self {
        let all = table.rows.len();
        table.rows = subsample(&table.rows, max_rows);
        let mut answer = Self::new(table.without_empty_columns(), caption);
        answer.note_omitted_rows(all, "row", command);
        answer
    }
}

fn law_cells(law: &Law, series: &LawSeries) -> Vec<TextCell> {
    let Some(fit) = law.primary(series) else { return vec![TextCell::text("none")] };
    let within = Some(fit.fit_error_bound()).filter(|it| it.is_finite());
    let growth = if law.custom.is_some() { "" } else { fit.growth.map_or("–", <&str>::from) };
    let mut entries: Vec<TextCell> = vec![
        TextCell::text(format_formula(&fit)),
        TextCell { text: within.map_or(String::new(), format_accuracy), number: within },
        key_cell(&law.x, fit.cells()[0].row),
        TextCell::text(fit.validated.outcome().map_or("", outcome)),
        TextCell::text(growth),
    ];
    if let Some(cell) = series.checks.last().filter(|_| law.across.is_empty()) {
        entries.push(key_cell(&law.x, cell.row));
        entries.extend(predicted_and_measured(Some(&fit), cell));
    }
    entries
}

fn outcome(outcome: TestOutcome) -> &'static str {
    match outcome {
        TestOutcome::Passed => "passed",
        TestOutcome::Inconclusive => "inconclusive",
        TestOutcome::Failed => "failed",
    }
}
