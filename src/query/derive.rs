//! Computes the tables that a query can derive from a summary: pools, cells, laws, checks,
//! constants and effects.

use crate::analysis::cells::Cells;
use crate::analysis::column::{Col, Row};
use crate::analysis::findings;
use crate::analysis::frame::Frame;
use crate::analysis::groups::Groups;
use crate::analysis::law::requests::Laws;
use crate::analysis::law::tables::exact_formula;
use crate::analysis::lookup::ColumnSource;
use crate::analysis::measure::Measure;
use crate::analysis::pool::Pools;
use crate::analysis::study::Study;
use crate::analysis::variance::VarianceShares;
use crate::base::error::{Error, Result};
use crate::base::text::join_list;
use crate::report::text::formulas::format_formula;
use crate::report::text::notes::{confounding_note, describe_gaps, describe_unfinished};
use crate::report::text::values::{series_name, short_names};
use crate::store::layout::{CELLS, CHECKS, CONSTANTS, EFFECTS, LAWS};

const CELLS_NOTE: &str = "job_ marks a statistic of the boards' expected lengths, in rounds; low and \
    high are the median's 95% interval.";
const NO_EFFECTS_NOTE: &str = "There are no shares: nothing changes the length, or one seed cannot \
    separate the variables' effects from noise.";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TableKind {
    Summary,
    /// Rows grouped by these columns, with the games of each group pooled.
    Pooled(Vec<String>),
    Cells,
    Laws,
    Checks,
    Constants,
    Effects,
}

impl TableKind {
    /// The file that holds this table in a comparison's folder, which has no summary.
    pub(super) fn file(&self) -> Option<&'static str> {
        match self {
            Self::Pooled(_) => None,
            Self::Summary | Self::Cells => Some(CELLS),
            Self::Laws => Some(LAWS),
            Self::Checks => Some(CHECKS),
            Self::Constants => Some(CONSTANTS),
            Self::Effects => Some(EFFECTS),
        }
    }

    /// Computes the table from `rows`, and adds notes on how to interpret it.
    pub(super) fn derive(
        &self,
        study: &Study,
        rows: &[Row],
        full_precision: bool,
        notes: &mut Vec<String>,
    ) -> Result<Frame> {
        let frame = match self {
            Self::Summary => unreachable!("the summary is stored, and not derived"),
            Self::Pooled(names) => {
                let pools = Pools::of(study, rows, &find_all(study, names)?)?;
                notes.extend(pool_notes(&pools));
                pools.frame
            }
            Self::Cells => {
                notes.push(CELLS_NOTE.into());
                Cells::of(study, rows)?.frame(study)
            }
            Self::Effects => {
                let shares = VarianceShares::of(study, rows, &findings::trends(study, rows)?)?;
                notes.extend(confounding_note(&shares));
                notes.extend(
                    (shares.sources.is_empty() && !study.is_partial())
                        .then(|| NO_EFFECTS_NOTE.into()),
                );
                shares.frame()
            }
            Self::Laws if full_precision => {
                fit(study, rows)?.laws_frame(&series_name, exact_formula)
            }
            Self::Laws => fit(study, rows)?.laws_frame(&series_name, format_formula),
            Self::Constants => fit(study, rows)?.constants_frame(&series_name),
            Self::Checks => {
                let laws = fit(study, rows)?;
                if !laws.has_checks() {
                    return Err(missing_error(
                        study,
                        "check values",
                        "sweep with `--check 50,100`",
                    ));
                }
                laws.checks_frame(study)
            }
        };
        notes.extend(describe_gaps(Measure::mean(study)?.missing_counts(rows)));
        Ok(frame)
    }

    /// The rows behind each row of the table, if it is a table of groups.
    pub(super) fn groups(&self, study: &Study, rows: &[Row]) -> Result<Option<Groups>> {
        Ok(match self {
            Self::Cells => Some(Groups::new(rows, &study.factors)),
            Self::Pooled(names) => Some(Groups::new(rows, &find_all(study, names)?)),
            _ => None,
        })
    }
}

fn find_all(study: &Study, names: &[String]) -> Result<Vec<Col>> {
    names.iter().map(|name| study.find(name)).collect()
}

fn missing_error(study: &Study, what: &str, hint: &str) -> Error {
    match describe_unfinished(study).pop() {
        Some(progress) => Error::input(format!("there are no {what} here yet")).hint(progress),
        None => Error::input(format!("there are no {what} here")).hint(hint),
    }
}

fn fit(study: &Study, rows: &[Row]) -> Result<Laws> {
    let laws = Laws::of(study, rows)?;
    if laws.all.is_empty() {
        return Err(missing_error(
            study,
            "growth laws",
            "sweep `size` or `squares` over three values or more, or name another `x` in a `[[law]]`",
        ));
    }
    Ok(laws)
}

fn pool_notes(pools: &Pools) -> Vec<String> {
    let mut notes: Vec<String> = vec![
        "Lengths are in rounds. From mean to sim_max, a group's games are pooled, and sim_ marks what is \
         simulated. job_ marks a statistic of the jobs' own expected lengths."
            .into(),
    ];
    if !pools.pooled_over.is_empty() {
        notes.push(format!("Pooled over {}.", join_list(&short_names(&pools.pooled_over), "and")));
    }
    if pools.is_partly_simulated {
        notes.push("Where only some jobs are simulated, mean and sd are of those alone.".into());
    }
    if pools.lacks_lengths {
        notes.push(
            "Pooled quantiles need the histograms, which `lengths = \"none\"` leaves out.".into(),
        );
    }
    notes
}
