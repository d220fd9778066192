//! The laws as small tables for people: their checks, or a formula for each series.

use super::answer_table::{AnswerTable, key_entry};
use super::wording::formulas::readable;
use super::wording::law_clauses::accuracy;
use super::wording::values::short_names;
use crate::analysis::column::Col;
use crate::analysis::groups::thinned;
use crate::analysis::law::fitted::FittedLaw;
use crate::analysis::law::series::{Law, LawCell, LawSeries};
use crate::analysis::law::validation::TestOutcome;
use crate::base::text_table::{TextCell, TextTable};

/// The columns that tell the laws' rows apart. `columns` gives each law's own.
struct Keys {
    has_y: bool,
    columns: Vec<Col>,
}

impl Keys {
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

    /// A column that is not among `own` varies within the row.
    fn line(&self, law: &Law, cell: &LawCell, own: &[Col]) -> Vec<TextCell> {
        let entry = |column: &Col| {
            if column.is_among(own) { key_entry(column, cell.row) } else { TextCell::text("") }
        };
        let y = self.has_y.then(|| TextCell::text(law.y.id.short_name()));
        y.into_iter().chain(self.columns.iter().map(entry)).collect()
    }
}

fn comparison(fit: Option<&FittedLaw<'_>>, cell: &LawCell) -> [TextCell; 2] {
    let values = [fit.map(|fit| fit.predict(&cell.observation)), Some(cell.observation.value)];
    let [predicted, mut measured] = values.map(|value| TextCell::figure(value, 4));
    if cell.observation.value.is_infinite() && cell.observation.interval.is_none() {
        measured.text = "cut short".into();
    }
    [predicted, measured]
}

impl AnswerTable {
    /// A row for each check cell, with what its law predicted.
    pub(super) fn of_checks(laws: &[&Law], max_rows: usize) -> Self {
        let columns = |law: &Law| [std::slice::from_ref(&law.x), &law.by, &law.across].concat();
        let keys = Keys::new(laws, columns);
        let mut table =
            keys.table(&["predicted", "measured", "95% from", "95% to", "seeds", "test"]);
        for (law, series) in laws.iter().flat_map(|law| law.series.iter().map(move |it| (law, it)))
        {
            let fit = law.main(series);
            for cell in &series.checks {
                let mut line: Vec<TextCell> = keys.line(law, cell, &columns(law));
                line.extend(comparison(fit.as_ref(), cell));
                let interval = cell.observation.interval.filter(|(low, high)| high > low);
                let seeds = series.is_across_seeds.then_some(cell.seeds as f64);
                line.extend(
                    [interval.map(|it| it.0), interval.map(|it| it.1), seeds]
                        .map(|it| TextCell::figure(it, 4)),
                );
                let prediction = fit
                    .and_then(|fit| fit.predictions().into_iter().find(|it| it.0.row == cell.row));
                line.push(TextCell::text(prediction.map_or("", |(_, it)| outcome(it.outcome))));
                table.rows.push(line);
            }
        }
        let caption = "What the law predicted at the check values, and what was measured there.";
        Self::thinned(table, caption, "`show --checks`", max_rows)
    }

    /// A row for each series, with its formula and its farthest check.
    pub(super) fn of_laws(laws: &[&Law], max_rows: usize) -> Self {
        let keys = Keys::new(laws, |law| law.by.clone());
        let at = format!("at {}", laws[0].x.id.short_name());
        let mut table =
            keys.table(&["law", "within", "from", "test", "growth", &at, "predicted", "measured"]);
        for (law, series) in laws.iter().flat_map(|law| law.series.iter().map(move |it| (law, it)))
        {
            let mut line: Vec<TextCell> = keys.line(law, &series.swept[0], &law.by);
            line.extend(law_entries(law, series));
            line.resize(table.headers.len(), TextCell::text(""));
            table.rows.push(line);
        }
        let caption = "The law of each series, and its accuracy in the swept range. A growth is given only if it is established.";
        Self::thinned(table, caption, "`show --laws`", max_rows)
    }

    fn thinned(mut table: TextTable, caption: &str, command: &str, max_rows: usize) -> Self {
        let all = table.rows.len();
        table.rows = thinned(&table.rows, max_rows);
        let mut answer = Self::new(table.without_empty_columns(), caption);
        answer.mark_omissions(all, "row", command);
        answer
    }
}

fn law_entries(law: &Law, series: &LawSeries) -> Vec<TextCell> {
    let Some(fit) = law.main(series) else { return vec![TextCell::text("none")] };
    let within = Some(fit.fit_accuracy()).filter(|it| it.is_finite());
    let growth = if law.custom.is_some() { "" } else { fit.growth.map_or("–", <&str>::from) };
    let mut entries: Vec<TextCell> = vec![
        TextCell::text(readable(&fit)),
        TextCell { text: within.map_or(String::new(), accuracy), number: within },
        key_entry(&law.x, fit.cells()[0].row),
        TextCell::text(fit.tested.outcome().map_or("", outcome)),
        TextCell::text(growth),
    ];
    if let Some(cell) = series.checks.last().filter(|_| law.across.is_empty()) {
        entries.push(key_entry(&law.x, cell.row));
        entries.extend(comparison(Some(&fit), cell));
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
