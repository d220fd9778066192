//! Summary statistics for each cell: a group of rows that differ only in the seed and in the values
//! drawn from it.

use rayon::prelude::*;

use super::column::Row;
use super::frame::Frame;
use super::groups::Groups;
use super::measure::{CellEstimate, Measure};
use super::study::Study;
use crate::base::error::Result;

pub struct Cells {
    pub groups: Groups,
    /// For each cell, its expected length across seeds.
    pub estimates: Vec<Option<CellEstimate>>,
}

impl Cells {
    pub fn of(study: &Study, rows: &[Row]) -> Result<Self> {
        let (groups, mean) = (Groups::new(rows, &study.factors), Measure::mean(study)?);
        let cells = (0..groups.len()).into_par_iter();
        let estimates = cells.map(|cell| mean.estimate(groups.get(cell))).collect();
        Ok(Self { groups, estimates })
    }

    /// The table of `cells.parquet`.
    pub fn frame(&self, study: &Study) -> Frame {
        let cell_stats = || self.estimates.iter().map(|it| it.map(|estimate| estimate.stats));
        // A single job's interval is for its simulated mean, not for a median across seeds.
        let intervals =
            || self.estimates.iter().map(|it| it.filter(|it| it.stats.count > 1)?.interval);
        let mut frame = Frame::new(self.groups.len());
        frame.add_keys(&study.cell_keys(), &self.groups.first_rows());
        frame.add_counts("seeds", cell_stats().map(|it| it.map_or(0, |stats| stats.count)));
        frame.add_reals("job_q25", cell_stats().map(|stats| Some(stats?.q25)));
        frame.add_reals("job_median", cell_stats().map(|stats| Some(stats?.median)));
        frame.add_reals("job_q75", cell_stats().map(|stats| Some(stats?.q75)));
        frame.add_reals("job_mean", cell_stats().map(|stats| Some(stats?.mean)));
        frame.add_reals("job_median_low", intervals().map(|interval| Some(interval?.0)));
        frame.add_reals("job_median_high", intervals().map(|interval| Some(interval?.1)));
        frame
    }
}
