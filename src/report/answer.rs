//! The answer as a table: a row for each combination of the factors, summed up across seeds.

use crate::analysis::data::{Col, Groups, Row, thinned};
use crate::analysis::labels::short_name;
use crate::analysis::measure::{Measure, Spread};
use crate::analysis::study::Study;
use crate::base::error::Result;
use crate::base::terminal::wrapped;
use crate::base::text_table::{TextCell, TextTable};
use crate::base::words::{counted, grouped};

const SHORT_ROWS: usize = 20;
const FEW_ROWS: usize = 12;

pub struct ShortTable {
    pub table: TextTable,
    /// What the figures are, and what is not in the table.
    pub notes: Vec<String>,
}

pub fn key_entry(column: &Col, row: Row) -> TextCell {
    TextCell {
        text: column.show(row),
        number: Some(column.at(row)).filter(|value| column.is_numeric() && value.is_finite()),
    }
}

/// The exact and simulated columns that are worth showing for single rows.
pub fn figure_columns(study: &Study) -> Vec<String> {
    let over = study
        .data
        .stored_columns()
        .into_iter()
        .map(|column| column.name)
        .filter(|name| name.starts_with("p_over_"));
    ["mean", "sim_mean", "sd", "median", "q99"]
        .map(str::to_owned)
        .into_iter()
        .chain(over.take(4))
        .collect()
}

/// The rows as they are, with the status of those that are not `ok`.
pub fn plain_rows(
    study: &Study,
    rows: &[Row],
    keys: &[Col],
    names: &[String],
) -> Result<TextTable> {
    let columns: Vec<Col> =
        names.iter().map(|name| study.data.find(name)).collect::<Result<_>>()?;
    let headers = keys.iter().chain(&columns).map(|column| short_name(&column.name));
    let mut table = TextTable::new(headers.chain(["status"]), keys.len());
    for &row in rows {
        let figure = |column: &Col| match column.is_numeric() {
            true => TextCell::figure(
                Some(column.at(row)),
                if column.name.ends_with("mean") { 5 } else { 3 },
            ),
            false => key_entry(column, row),
        };
        let status = TextCell::text(match study.status.label(row) {
            _ if study.is_cut_short(row) => "max_rounds reached",
            status => status.filter(|status| *status != "ok").unwrap_or(""),
        });
        table.rows.push(
            keys.iter()
                .map(|key| key_entry(key, row))
                .chain(columns.iter().map(figure))
                .chain([status])
                .collect(),
        );
    }
    Ok(table.without_empty_columns())
}

impl ShortTable {
    pub fn of(study: &Study, most_rows: usize) -> Result<Self> {
        // A few boards are better listed than summed up.
        let is_few = study.rows.len() <= FEW_ROWS && study.factors.is_empty();
        let keys: Vec<Col> = if is_few { study.row_keys() } else { study.factors.clone() };
        let groups = Groups::new(&study.rows, &keys);
        let all = groups.list();
        let shown = choose(&all, &keys, most_rows);
        let mut answer = if all.len() == study.rows.len() {
            let rows: Vec<Row> = shown.iter().map(|rows| rows[0]).collect();
            let table = plain_rows(study, &rows, &keys, &figure_columns(study))?;
            let note = match table.headers.iter().any(|header| header == "sim_mean") {
                true => {
                    "Lengths are in rounds. sim_mean is simulated; the other figures are exact."
                }
                false => "Lengths are exact, in rounds.",
            };
            Self { table, notes: vec![note.into()] }
        } else {
            Self::across_seeds(study, &shown)?
        };
        answer.notes.extend((shown.len() < all.len()).then(|| {
            format!(
                "The table has {} of {}.",
                grouped(shown.len()),
                counted(all.len(), "combination")
            )
        }));
        Ok(answer)
    }

    fn across_seeds(study: &Study, groups: &[&[Row]]) -> Result<Self> {
        let mean = Measure::new(study, "mean")?;
        let differs_in_dice_alone = |rows: &&[Row]| {
            let exact = Spread::of(rows.iter().map(|row| mean.column.at(*row)));
            exact.is_some_and(|it| !it.varies() && it.count == rows.len())
                && mean.simulated_spread(rows).is_some()
        };
        if groups.iter().all(differs_in_dice_alone) {
            return Ok(Self::across_dice(study, &mean, groups));
        }
        let keys = study.factors.iter().map(|factor| short_name(&factor.name));
        let mut table = TextTable::new(
            keys.chain(["seeds", "median", "q25", "q75", "mean", "simulated"]),
            study.factors.len(),
        );
        let mut has_stand_ins = false;
        for rows in groups {
            let spread = mean.spread(rows);
            let stands_in = rows.iter().any(|row| mean.is_simulated(*row));
            has_stand_ins |= stands_in;
            let part = |of: fn(Spread) -> f64| {
                let entry = TextCell::figure(spread.map(of), 4);
                TextCell { text: entry.text + if stands_in { "*" } else { "" }, ..entry }
            };
            let mut row: Vec<TextCell> =
                study.factors.iter().map(|factor| key_entry(factor, rows[0])).collect();
            row.push(TextCell::figure(Some(spread.map_or(0.0, |spread| spread.count as f64)), 4));
            row.extend([
                part(|it| it.median),
                part(|it| it.q25),
                part(|it| it.q75),
                part(|it| it.mean),
            ]);
            row.push(TextCell::figure(mean.simulated_spread(rows).map(|spread| spread.median), 4));
            table.rows.push(row);
        }
        let table = table.without_empty_columns();
        let beside = if table.headers.iter().any(|header| header == "simulated") {
            ", and the median of the simulated means"
        } else {
            ""
        };
        let exact = if has_stand_ins { "" } else { "exact " };
        let draws = study.draws("").map_or(String::new(), |draws| format!(" ({draws})"));
        let mut notes = vec![format!(
            "The {exact}expected length in rounds: its median, quartiles and mean across seeds{draws}{beside}."
        )];
        notes.extend(
            has_stand_ins.then(|| "* Simulated, since there is no exact value.".to_owned()),
        );
        notes.extend(mean.left_out(&study.rows));
        Ok(Self { table, notes })
    }

    /// Where seeds change only the dice, it is the simulated means that have a spread.
    fn across_dice(study: &Study, mean: &Measure<'_>, groups: &[&[Row]]) -> Self {
        let keys = study.factors.iter().map(|factor| short_name(&factor.name));
        let headers = keys.chain(["seeds", "mean", "least", "median", "greatest"]);
        let mut table = TextTable::new(headers, study.factors.len());
        for rows in groups {
            let Some(Spread { count, min, median, max, .. }) = mean.simulated_spread(rows) else {
                continue;
            };
            let figures = [count as f64, mean.at(rows[0]), min, median, max]
                .map(|it| TextCell::figure(Some(it), 4));
            let keys = study.factors.iter().map(|factor| key_entry(factor, rows[0]));
            table.rows.push(keys.chain(figures).collect());
        }
        let note = "The exact mean length in rounds, and the least, median and greatest simulated mean across seeds.";
        Self { table, notes: vec![note.into()] }
    }
}

/// Thins the values of the factor that has most, so that whole blocks of rows remain.
fn choose<'a>(groups: &[&'a [Row]], factors: &[Col], most: usize) -> Vec<&'a [Row]> {
    if groups.len() <= most {
        return groups.to_vec();
    }
    let firsts: Vec<Row> = groups.iter().map(|rows| rows[0]).collect();
    let levels = |factor: &Col| -> Vec<u64> {
        Groups::new(&firsts, std::slice::from_ref(factor))
            .iter()
            .map(|rows| factor.at(rows[0]).to_bits())
            .collect()
    };
    let Some((factor, levels)) = factors
        .iter()
        .map(|factor| (factor, levels(factor)))
        .max_by_key(|(_, levels)| levels.len())
    else {
        return Vec::new();
    };
    let kept = thinned(&levels, (most * levels.len() / groups.len()).max(2));
    let blocks: Vec<&[Row]> = groups
        .iter()
        .copied()
        .filter(|rows| kept.contains(&factor.at(rows[0]).to_bits()))
        .collect();
    thinned(&blocks, most)
}

pub fn short(study: &Study, sentences: &[String]) -> Result<String> {
    let ShortTable { table, notes } = ShortTable::of(study, SHORT_ROWS)?;
    let title = console::style(wrapped(&crate::base::words::shorten(&study.title, 200))).bold();
    let without_notes = |sentence: &String| {
        wrapped(
            notes
                .iter()
                .fold(sentence.as_str(), |sentence, note| sentence.trim_end_matches(note.as_str())),
        )
    };
    let sentences: String = sentences.iter().map(without_notes).collect();
    Ok(format!("{title}\n{}\n{}\n{sentences}", table.render(), wrapped(&notes.join(" "))))
}
