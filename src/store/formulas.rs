//! An experiment's `[columns]`: formulas on the other columns of a row.

use super::columns::ColumnId;
use crate::base::datum::{ColumnDef, Datum, DatumType};
use crate::base::error::{Error, Result};
use crate::base::source::Place;
use crate::base::words::suggest;
use crate::experiment::outputs::OwnColumn;
use crate::formula::{Formula, Operand};
use crate::param::catalog::Catalog;
use crate::param::spec::Spec;

struct ColumnFormula {
    column: usize,
    formula: Formula,
    /// The column that each of the formula's names means.
    operands: Vec<usize>,
}

pub struct ColumnFormulas {
    /// The built-in columns, and then the user's.
    all: Vec<ColumnDef>,
    /// The built-in columns whose names the user has taken.
    shadowed: Vec<usize>,
    /// Each formula comes after those that it uses.
    formulas: Vec<ColumnFormula>,
}

impl ColumnFormulas {
    pub fn new(built_in: Vec<ColumnDef>, own: &[OwnColumn], catalog: &Catalog) -> Result<Self> {
        let first = built_in.len();
        let mut this = Self { all: built_in, shadowed: Vec::new(), formulas: Vec::new() };
        for OwnColumn { name, place, .. } in own {
            if !matches!(ColumnId::parse(name, catalog), ColumnId::Named(_)) {
                return Err(Error::input(format!("`{name}` is the name of a built-in column"))
                    .hint(format!("call yours `my_{name}`"))
                    .at(place));
            }
            if let Some(column) = this.position(name) {
                this.shadowed.push(column);
            }
            this.all.push(ColumnDef::new(name, DatumType::Real));
        }
        let mut waiting: Vec<ColumnFormula> = Vec::new();
        for (column, OwnColumn { formula, .. }) in (first..).zip(own) {
            let mut operands: Vec<usize> = Vec::new();
            for (name, place) in &formula.names {
                operands.push(this.find(name, place, column)?);
            }
            waiting.push(ColumnFormula { column, formula: formula.clone(), operands });
        }
        while !waiting.is_empty() {
            let next = waiting.remove(this.first_ready(&waiting)?);
            this.all[next.column].kind = this.type_of(&next, catalog)?;
            this.formulas.push(next);
        }
        Ok(this)
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.all.iter().position(|column| column.name == name)
    }

    /// The user's columns and vars come before the built-in ones. Within its own formula, a name
    /// that shadows a built-in column means that one.
    fn find(&self, name: &str, place: &Place, own: usize) -> Result<usize> {
        let mut others = (0..self.all.len()).rev().filter(|column| *column != own);
        let var = ColumnId::Var(name.to_owned()).name();
        let found = self
            .position(&var)
            .or_else(|| others.find(|column| self.all[*column].name == name))
            .or_else(|| self.position(name))
            .or_else(|| self.position(&format!("{name}_name")));
        match found {
            Some(column) if self.all[column].kind != DatumType::List => Ok(column),
            Some(_) => {
                Err(Error::input(format!("`{name}` holds a list, with a number for each seat"))
                    .hint("`p_first` is the first seat's")
                    .at(place))
            }
            None => {
                let names: Vec<&str> = self.all.iter().map(|it| it.name.as_str()).collect();
                let error = Error::input(format!("there is no column `{name}`"));
                Err(error.hint(suggest(name, &names)).at(place))
            }
        }
    }

    /// The first formula that uses none of those that are waiting.
    fn first_ready(&self, waiting: &[ColumnFormula]) -> Result<usize> {
        let is_waiting = |column: &usize| waiting.iter().any(|it| it.column == *column);
        waiting.iter().position(|it| !it.operands.iter().any(is_waiting)).ok_or_else(|| {
            let names: Vec<&str> = waiting.iter().map(|it| &*self.all[it.column].name).collect();
            Error::input(format!("these columns depend on a cycle: {}", names.join(", ")))
                .at(&waiting[0].formula.place)
        })
    }

    fn type_of(&self, formula: &ColumnFormula, catalog: &Catalog) -> Result<DatumType> {
        let examples: Vec<Operand> =
            formula.operands.iter().map(|column| example(&self.all[*column], catalog)).collect();
        formula.formula.result_type(&examples)
    }

    /// How many values a row has while it is being worked out.
    pub fn width(&self) -> usize {
        self.all.len()
    }

    pub fn columns(&self) -> Vec<ColumnDef> {
        self.without_shadowed(self.all.clone())
    }

    /// Takes the built-in columns' values. A formula that has no value for this row gives null.
    pub fn complete(&self, mut row: Vec<Datum>) -> Vec<Datum> {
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

/// A value of a column's type, to check a formula with before there are any rows.
pub fn example(column: &ColumnDef, catalog: &Catalog) -> Operand {
    let is_die = catalog.spec(&column.name).is_some_and(Spec::is_die);
    match column.kind {
        DatumType::Flag => Operand::Flag(true),
        // A fair die's name is its number of faces.
        DatumType::Text if is_die => Operand::Text("6".into()),
        DatumType::Text => Operand::Text(String::new()),
        _ => Operand::Number(std::f64::consts::E),
    }
}
