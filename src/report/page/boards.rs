//! The quickest, the median and the slowest board, among those that can be compared.

use serde::Serialize;

use crate::analysis::data::{Col, Groups, Row, thinned};
use crate::analysis::labels::arguments;
use crate::analysis::measure::Measure;
use crate::analysis::study::{Study, is_size};
use crate::base::error::Result;
use crate::base::words::{counted, significant};
use crate::games;
use crate::param::spec::Role;

use crate::job::Job;

#[derive(Serialize)]
pub struct Gallery {
    note: String,
    boards: Vec<ShownBoard>,
}

#[derive(Serialize)]
struct ShownBoard {
    heading: &'static str,
    length: String,
    svg: String,
    command: String,
}

impl Gallery {
    /// `None` for a game without a board.
    pub fn of(study: &Study) -> Result<Option<Self>> {
        let (mean, board) = (Measure::new(study, "mean")?, study.data.column("board")?);
        let rows: Vec<Row> = study
            .rows
            .iter()
            .copied()
            .filter(|row| board.label(*row).is_some() && mean.at(*row).is_finite())
            .collect();
        let is_layout = |factor: &&Col| {
            games::catalog().spec(&factor.name).is_some_and(|spec| spec.role == Role::Layout)
                || factor.name.starts_with("var_")
        };
        let distinct = |free: Vec<Col>| {
            let (rows, condition) = study.slice(&rows, &free);
            // Rows of one board under the same rules have one exact mean.
            let mut boards: Vec<Row> = Groups::new(&rows, &[mean.column.clone(), board.clone()])
                .iter()
                .map(|rows| rows[0])
                .collect();
            boards.sort_by(|a, b| mean.at(*a).total_cmp(&mean.at(*b)));
            (boards, condition)
        };
        let layouts = || study.factors.iter().filter(is_layout).cloned();
        let (mut boards, mut condition) = distinct(layouts().collect());
        if boards.len() < 3 {
            (boards, condition) = distinct(
                layouts()
                    .chain(study.factors.iter().filter(|factor| is_size(factor)).cloned())
                    .collect(),
            );
        }
        let chosen = thinned(&boards, 3);
        let headings: &[&'static str] = match chosen.len() {
            0 => return Ok(None),
            1 => &["The board"],
            2 => &["Quickest", "Slowest"],
            _ if boards.len().is_multiple_of(2) => &["Quickest", "Next to the median", "Slowest"],
            _ => &["Quickest", "Median", "Slowest"],
        };
        let among = if boards.len() > 1 {
            format!("Of {}", counted(boards.len(), "board"))
        } else {
            "The figure is".into()
        };
        let note = match (condition.is_empty(), boards.len()) {
            (true, 1) => String::new(),
            (true, _) => format!("{among}."),
            (false, _) => format!("{among} for {condition}."),
        };
        let mut drawn: Vec<ShownBoard> = Vec::new();
        for ((row, settings), heading) in
            chosen.iter().zip(study.data.settings(&chosen)?).zip(headings)
        {
            let folder = &study.data.sets[study.data.set_of(*row)].folder;
            drawn.push(ShownBoard {
                heading,
                length: significant(mean.at(*row), 4),
                svg: Job::new(&settings)?.rules.picture()?.unwrap_or_default(),
                command: format!("boardsweep play {}", arguments(&settings, folder))
                    .trim_end()
                    .to_owned(),
            });
        }
        Ok(Some(Self { note, boards: drawn }))
    }
}
