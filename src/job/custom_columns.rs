//! Evaluates an experiment's `[columns]`, which are formulas over the other columns of a row.

use crate::base::datum::{ColumnDef, Datum, DatumType};
use crate::base::error::{Error, Result};
use crate::base::source::SourceSpan;
use crate::columns::ColumnId;
use crate::columns::lookup::{check_is_scalar, placeholder, resolve};
use crate::experiment::outputs::CustomColumn;
use crate::expr::{Formula, Operand};
use crate::param::catalog::Catalog;

struct ColumnFormula {
    column: usize,
    formula: Formula,
    /// The index of the column that each name in the formula refers to.
    operands: Vec<usize>,
}

pub struct ColumnFormulas {
    /// The built-in columns, and then the user's.
    all: Vec<ColumnDef>,
    /// The indices of the built-in columns that a custom column shadows.
    shadowed: Vec<usize>,
    /// In topological order: each formula follows those that it uses.
    formulas: Vec<ColumnFormula>,
}

impl ColumnFormulas {
    pub fn new(
        built_in: Vec<ColumnDef>,
        custom: &[CustomColumn],
        catalog: &Catalog,
    ) -> Result<Self> {
        let first = built_in.len();
        let mut this = Self { all: built_in, shadowed: Vec::new(), formulas: Vec::new() };
        for column @ CustomColumn { name, .. } in custom {
            if !ColumnId::parse(name, catalog).can_be_shadowed() {
                return Err(reserved_name_error(column));
            }
            this.shadowed.extend(this.position(name));
            this.all.push(ColumnDef::new(name, DatumType::Real));
        }
        let mut pending: Vec<ColumnFormula> = Vec::new();
        for (column, CustomColumn { formula, .. }) in (first..).zip(custom) {
            let mut operands: Vec<usize> = Vec::new();
            for (name, span) in &formula.names {
                let operand = this.find(name, span, column)?;
                if !formula.accepts_list(name) {
                    check_is_scalar(&this.all[operand]).map_err(|error| error.at(span))?;
                }
                operands.push(operand);
            }
            pending.push(ColumnFormula { column, formula: formula.clone(), operands });
        }
        while !pending.is_empty() {
            let next = pending.remove(this.first_ready(&pending)?);
            this.all[next.column].kind = this.type_of(&next, catalog)?;
            this.formulas.push(next);
        }
        Ok(this)
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.all.iter().position(|column| column.name == name)
    }

    /// Resolves a name in a formula. The user's vars and columns take precedence over built-in
    /// columns, except that a column's own name refers to the built-in column that it shadows.
    fn find(&self, name: &str, span: &SourceSpan, own_index: usize) -> Result<usize> {
        let mut others = (0..self.all.len()).rev().filter(|column| *column != own_index);
        let var = ColumnId::Var(name.to_owned()).name();
        let found =
            self.position(&var).or_else(|| others.find(|column| self.all[*column].name == name));
        Ok(match found {
            Some(column) => column,
            None => {
                let column = resolve(name, &self.all).map_err(|error| error.at(span))?;
                self.position(&column.name).expect("the column is one of these")
            }
        })
    }

    /// The index of the first formula that depends on no pending one. Fails if there is a cycle.
    fn first_ready(&self, pending: &[ColumnFormula]) -> Result<usize> {
        let is_pending = |column: &usize| pending.iter().any(|it| it.column == *column);
        pending.iter().position(|it| !it.operands.iter().any(is_pending)).ok_or_else(|| {
            let names: Vec<&str> = pending.iter().map(|it| &*self.all[it.column].name).collect();
            Error::input(format!("these columns depend on a cycle: {}", names.join(", ")))
                .at(&pending[0].formula.span)
        })
    }

    fn type_of(&self, formula: &ColumnFormula, catalog: &Catalog) -> Result<DatumType> {
        let placeholders: Vec<Operand> = formula
            .operands
            .iter()
            .map(|column| placeholder(&self.all[*column], catalog))
            .collect();
        formula.formula.result_type(&placeholders)
    }

    /// The number of values in a row before the shadowed columns are removed.
    pub fn width(&self) -> usize {
        self.all.len()
    }

    pub fn columns(&self) -> Vec<ColumnDef> {
        self.without_shadowed(self.all.clone())
    }

    /// Appends the custom columns to the built-in values in `row`, and removes the shadowed ones. A
    /// formula that cannot be evaluated for this row gives null.
    pub fn complete_row(&self, mut row: Vec<Datum>) -> Vec<Datum> {
        row.resize(self.all.len(), Datum::Null);
        for ColumnFormula { column, formula, operands } in &self.formulas {
            let operands: Vec<Operand> = operands.iter().map(|it| (&row[*it]).into()).collect();
            row[*column] = formula.evaluate(&operands).map_or(Datum::Null, Datum::from);
        }
        self.without_shadowed(row)
    }

    fn without_shadowed<T>(&self, mut items: Vec<T>) -> Vec<T> {
        for column in (0..items.len()).rev().filter(|column| self.shadowed.contains(column)) {
            items.remove(column);
        }
        items
    }
}

pub fn reserved_name_error(CustomColumn { name, span, .. }: &CustomColumn) -> Error {
    Error::input(format!("`{name}` is the name of a built-in column"))
        .hint(format!("call yours `my_{name}`"))
        .at(span)
}
