//! Resolves column names and evaluates formulas over the columns of a table.

use super::column::{Col, ColumnBuilder, Row};
use super::groups::filter_rows;
use crate::base::datum::{ColumnDef, Datum, DatumType};
use crate::base::error::Result;
use crate::base::source::SourceSpan;
use crate::columns::lookup::{placeholder, resolve, resolve_operand, resolve_scalar};
use crate::columns::{ColumnId, Label};
use crate::expr::{Formula, Operand};
use crate::games;

/// A table whose columns can be looked up by name.
pub trait ColumnSource {
    fn definitions(&self) -> Vec<ColumnDef>;

    fn row_count(&self) -> usize;

    /// The rows that queries show.
    fn visible_rows(&self) -> Vec<Row> {
        (0..self.row_count() as Row).collect()
    }

    /// `name` must be the exact name of one of the [definitions](Self::definitions).
    fn column_named(&self, name: &str) -> Result<Col>;

    fn find(&self, user_name: &str) -> Result<Col> {
        self.column_named(&resolve_scalar(user_name, &self.definitions())?.name)
    }

    /// Returns the column named `text`, or else evaluates `text` as a formula. A row is null where
    /// the formula is undefined.
    fn evaluate_expr(&self, text: &str, span: &SourceSpan) -> Result<Col> {
        let Some(formula) = as_formula(text, span, &self.definitions())? else {
            return self.find(text).map_err(|error| error.at(span));
        };
        let kind = result_type(&formula, &self.definitions())?;
        let inputs: Vec<Col> = self.inputs(&formula)?;
        let mut builder = ColumnBuilder::new(kind);
        for row in 0..self.row_count() as Row {
            builder.push(&match formula.evaluate(&operands(&inputs, row)) {
                Ok(Operand::Number(number)) => Datum::Real(number),
                Ok(Operand::Bool(flag)) => Datum::Bool(flag),
                Ok(Operand::Text(text)) => text.as_str().into(),
                _ => Datum::Null,
            });
        }
        let label = Label { noun: text.trim().to_owned(), unit: None };
        Ok(builder.finish(ColumnId::Named(label.noun.clone()), label, None))
    }

    /// A row does not match if the condition is undefined for it, as when a column is null.
    fn matching_rows(&self, rows: &[Row], condition: &Formula) -> Result<Vec<Row>> {
        check_condition(condition, &self.definitions())?;
        let inputs: Vec<Col> = self.inputs(condition)?;
        Ok(filter_rows(rows, |row| {
            condition.evaluate_bool(&operands(&inputs, row)).unwrap_or(false)
        }))
    }

    fn inputs(&self, formula: &Formula) -> Result<Vec<Col>> {
        let columns = self.definitions();
        let find = |name: &str| self.column_named(&resolve_operand(name, formula, &columns)?.name);
        formula
            .names
            .iter()
            .map(|(name, span)| find(name).map_err(|error| error.at(span)))
            .collect()
    }
}

fn operands(columns: &[Col], row: Row) -> Vec<Operand> {
    columns.iter().map(|column| column.operand(row)).collect()
}

/// `None` if `text` is a column name, or a bare identifier that was meant as one.
fn as_formula(text: &str, span: &SourceSpan, columns: &[ColumnDef]) -> Result<Option<Formula>> {
    let is_identifier = text.trim().chars().all(|c| c.is_alphanumeric() || c == '_');
    if is_identifier || resolve(text, columns).is_ok() {
        return Ok(None);
    }
    Formula::parse(text, span).map(Some)
}

/// The type that [`ColumnSource::evaluate_expr`] would return, inferred without any rows.
pub fn expr_type(text: &str, span: &SourceSpan, columns: &[ColumnDef]) -> Result<DatumType> {
    match as_formula(text, span, columns)? {
        Some(formula) => result_type(&formula, columns),
        None => Ok(resolve_scalar(text, columns).map_err(|error| error.at(span))?.kind),
    }
}

pub fn check_condition(condition: &Formula, columns: &[ColumnDef]) -> Result<()> {
    condition.check_is_condition(&placeholders(condition, columns)?)
}

fn result_type(formula: &Formula, columns: &[ColumnDef]) -> Result<DatumType> {
    formula.result_type(&placeholders(formula, columns)?)
}

/// A dummy value of the right type for each name in a formula.
fn placeholders(formula: &Formula, columns: &[ColumnDef]) -> Result<Vec<Operand>> {
    let mut values: Vec<Operand> = Vec::new();
    for (name, span) in &formula.names {
        let column = resolve_operand(name, formula, columns).map_err(|error| error.at(span))?;
        // Only dice need the catalog, and they are parameters of built-in games.
        values.push(placeholder(column, &games::catalog()));
    }
    Ok(values)
}
