//! Finds the variables whose values differ between the folders of a comparison.

use super::column::{Col, Row};
use super::groups::Groups;
use super::study::{Study, variable_ids};
use crate::base::error::Result;
use crate::columns::ColumnId;

pub struct Difference {
    pub column: Col,
    /// For each folder, one row per distinct value.
    pub values: Vec<Vec<Row>>,
    /// Whether some folder plays only games that lack this parameter.
    pub is_partial: bool,
}

pub fn between_folders(study: &Study) -> Result<Vec<Difference>> {
    let sets = Groups::by(&study.rows, &study.data.experiment);
    let mut differences: Vec<Difference> = Vec::new();
    for id in variable_ids(&study.data) {
        let column = study.data.column(&id)?;
        let values: Vec<Vec<Row>> =
            sets.iter().map(|rows| Groups::by(rows, &column).first_rows()).collect();
        let keys = |rows: &[Row]| -> Vec<u64> { rows.iter().map(|row| column.key(*row)).collect() };
        if values.iter().any(|folder_rows| keys(folder_rows) != keys(&values[0])) {
            let is_partial = sets.iter().any(|rows| lacks_param(study, rows, &id));
            differences.push(Difference { column, values, is_partial });
        }
    }
    Ok(differences)
}

/// Whether none of the games in one folder's `rows` has the parameter `id`.
fn lacks_param(study: &Study, rows: &[Row], id: &ColumnId) -> bool {
    let ColumnId::Param(name) = id else { return false };
    let catalog = &study.data.sets[study.data.folder_of(rows[0])].catalog;
    let Some(param) = catalog.find(name) else { return true };
    let games: Vec<Row> = Groups::by(rows, &study.game).first_rows();
    games
        .iter()
        .all(|row| !catalog.belongs_to(param, study.game.datum(*row).as_text().unwrap_or("")))
}
