//! Finds the column that a user's name refers to.

use super::{ColumnId, VAR_PREFIX};
use crate::base::datum::{ColumnDef, DatumType};
use crate::base::error::{Error, Result};
use crate::base::text::{suggest, truncate_text};
use crate::expr::{Formula, Operand};
use crate::input::node::normalize_key;
use crate::param::catalog::Catalog;
use crate::param::spec::ParamSpec;

/// A var may be named without its prefix, and `case_name` as `case`.
pub fn resolve<'a>(user_name: &str, columns: &'a [ColumnDef]) -> Result<&'a ColumnDef> {
    let name = normalize_key(user_name.trim());
    let find = |name: &str| columns.iter().find(|column| column.name == name);
    let built_in = ColumnId::built_in(&name);
    let core = find(&name).filter(|_| built_in.as_ref().is_some_and(|id| !id.can_be_shadowed()));
    let found = core
        .or_else(|| find(&ColumnId::Var(name.clone()).name()))
        .or_else(|| find(&name))
        .or_else(|| find(&format!("{name}_name")));
    if let Some(column) = found {
        return Ok(column);
    }
    let hint = match built_in {
        Some(ColumnId::Over(threshold, _)) if find(&ColumnId::Job.name()).is_some() => {
            let value = threshold.suffix().replace('_', ".");
            let value =
                value.strip_suffix("min").map_or(value.clone(), |it| format!("\"{it} min\""));
            format!("add `over = [{value}]` to the experiment")
        }
        Some(ColumnId::OnDemand(_)) if find(&ColumnId::Job.name()).is_some() => {
            format!(
                "it is computed only on request: add `{name} = \"{name}\"` under [columns] in the experiment"
            )
        }
        _ => {
            let names = columns.iter().map(|it| it.name.trim_start_matches(VAR_PREFIX));
            suggest(&name, &names.collect::<Vec<_>>())
        }
    };
    Err(Error::input(format!("there is no column `{}`", truncate_text(user_name, 60))).hint(hint))
}

/// As [`resolve`], for a column that must have a single value in each row.
pub fn resolve_scalar<'a>(user_name: &str, columns: &'a [ColumnDef]) -> Result<&'a ColumnDef> {
    let column = resolve(user_name, columns)?;
    check_is_scalar(column).map(|()| column)
}

/// As [`resolve_scalar`], but a list is valid if `formula` only takes its `min` or `max`.
pub fn resolve_operand<'a>(
    name: &str,
    formula: &Formula,
    columns: &'a [ColumnDef],
) -> Result<&'a ColumnDef> {
    if formula.accepts_list(name) { resolve(name, columns) } else { resolve_scalar(name, columns) }
}

pub fn check_is_scalar(column: &ColumnDef) -> Result<()> {
    if column.kind == DatumType::List {
        let message = format!("`{}` holds a list, with a number for each seat", column.name);
        return Err(Error::input(message).hint(
            "`p_first` is the first seat's, and a formula can take the list's `min` or `max`",
        ));
    }
    Ok(())
}

/// A value of a column's type, to check a formula with before there are any rows.
pub fn placeholder(column: &ColumnDef, catalog: &Catalog) -> Operand {
    let is_die = catalog.spec(&column.name).is_some_and(ParamSpec::is_die);
    match column.kind {
        DatumType::Bool => Operand::Bool(true),
        // A fair die's name is its number of faces.
        DatumType::Text if is_die => Operand::Text("6".into()),
        DatumType::Text => Operand::Text(String::new()),
        _ => Operand::Number(std::f64::consts::E),
    }
}
