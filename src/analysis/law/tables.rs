//! Builds `laws.parquet`, `checks.parquet` and `constants.parquet` from the fitted laws.

use super::fitted::{Constant, FittedLaw};
use super::requests::Laws;
use super::series::{Law, LawCell};
use super::validation::TestOutcome;
use crate::analysis::column::{Col, Row};
use crate::analysis::frame::Frame;
use crate::analysis::study::Study;
use crate::base::datum::{Datum, DatumType};

/// Returns a series' name, given its distinguishing factors and one of its rows.
pub type SeriesNamer<'a> = &'a dyn Fn(&[Col], Row) -> String;

/// The formula with full-precision constants, which can be pasted into an experiment.
pub fn exact_formula(law: &FittedLaw<'_>) -> String {
    law.formula(
        |Constant { value, .. }| {
            if *value < 0.0 { format!("({value:?})") } else { format!("{value:?}") }
        },
    )
}

fn symbolic_formula(law: &FittedLaw<'_>) -> String {
    law.formula(|constant| constant.name.to_owned())
}

impl Laws {
    fn fitted(&self) -> Vec<FittedLaw<'_>> {
        self.all
            .iter()
            .flat_map(|law| law.series.iter().flat_map(|series| law.fitted(series)))
            .collect()
    }

    /// The factors that distinguish the series of any law.
    fn series_factors(&self) -> Vec<Col> {
        let mut factors: Vec<Col> = Vec::new();
        for factor in self.all.iter().flat_map(|law| &law.by) {
            if !factor.is_among(&factors) {
                factors.push(factor.clone());
            }
        }
        factors
    }

    /// A frame whose keys identify each row's law and series. A factor is null if the law spans it.
    fn keyed_frame(&self, lines: &[&FittedLaw<'_>], name: SeriesNamer<'_>) -> Frame {
        let mut frame = Frame::new(lines.len());
        frame.add_strings("series", lines.iter().map(|it| name(&it.law.by, it.series.row())));
        for factor in self.series_factors() {
            let row = |it: &&FittedLaw<'_>| factor.is_among(&it.law.by).then(|| it.series.row());
            frame.add_key(factor.take(lines.iter().map(row)));
        }
        add_law_keys(&mut frame, lines);
        frame
    }

    pub fn laws_frame(
        &self,
        name: SeriesNamer<'_>,
        formula: impl Fn(&FittedLaw<'_>) -> String,
    ) -> Frame {
        let laws: Vec<FittedLaw<'_>> = self.fitted();
        let mut frame = self.keyed_frame(&laws.iter().collect::<Vec<_>>(), name);
        frame.add_strings("formula", laws.iter().map(formula));
        self.add_x_column(&mut frame, "from_size", laws.iter().map(|it| Some(&it.cells()[0])));
        frame.add_reals("worst_miss", laws.iter().map(|it| Some(it.validated.max_relative_error)));
        frame.add_bools("best", laws.iter().map(|it| it.is_best));
        let passed = laws
            .iter()
            .map(|it| it.validated.outcome().map(|_| Datum::Bool(it.validated.has_passed())));
        frame.add("passed", DatumType::Bool, passed);
        self.add_x_column(
            &mut frame,
            "tested_to",
            laws.iter().map(|it| Some(it.predictions().pop()?.0)),
        );
        frame.add("growth", DatumType::Text, laws.iter().map(|it| it.growth.map(<&str>::from)));
        let exponent = |it: &FittedLaw<'_>| {
            let k =
                it.constants().pop().filter(|last| last.name == "k" && it.law.custom.is_none())?;
            Some((k.value, k.interval))
        };
        let exponents: Vec<_> = laws.iter().map(exponent).collect();
        frame.add_reals("k", exponents.iter().map(|k| Some((*k)?.0)));
        frame.add_reals("k_low", exponents.iter().map(|k| Some((*k)?.1?.0)));
        frame.add_reals("k_high", exponents.iter().map(|k| Some((*k)?.1?.1)));
        frame
    }

    /// Adds a column of x values, which has an integer type unless some law's x has fractions.
    fn add_x_column<'a>(
        &self,
        frame: &mut Frame,
        name: &str,
        cells: impl Iterator<Item = Option<&'a LawCell>>,
    ) {
        let xs = cells.map(|cell| Some(cell?.observation.x));
        if self.all.iter().all(|law| law.x.is_integer()) {
            frame.add(name, DatumType::Integer, xs.map(|x| x.map(|x| Datum::Integer(x as i64))));
        } else {
            frame.add_reals(name, xs);
        }
    }

    pub fn constants_frame(&self, name: SeriesNamer<'_>) -> Frame {
        let laws: Vec<FittedLaw<'_>> =
            self.fitted().into_iter().filter(FittedLaw::is_primary).collect();
        let lines =
            laws.iter().flat_map(|law| law.constants().into_iter().map(move |it| (law, it)));
        let (laws, constants): (Vec<&FittedLaw<'_>>, Vec<Constant<'_>>) = lines.unzip();
        let mut frame = self.keyed_frame(&laws, name);
        frame.add_strings("name", constants.iter().map(|it| it.name));
        frame.mark_all_as_keys();
        frame.add_reals("value", constants.iter().map(|it| it.interval.map(|_| it.value)));
        frame.add_reals("low", constants.iter().map(|it| Some(it.interval?.0)));
        frame.add_reals("high", constants.iter().map(|it| Some(it.interval?.1)));
        frame.add_strings("formula", laws.iter().map(|it| symbolic_formula(it)));
        frame
    }

    pub fn has_checks(&self) -> bool {
        self.all.iter().any(Law::has_checks)
    }

    pub fn checks_frame(&self, study: &Study) -> Frame {
        let laws: Vec<FittedLaw<'_>> = self.fitted();
        let lines =
            laws.iter().flat_map(|law| law.series.checks.iter().map(move |cell| (law, cell)));
        let (laws, cells): (Vec<&FittedLaw<'_>>, Vec<&LawCell>) = lines.unzip();
        let lines = || laws.iter().zip(&cells);
        let mut frame = Frame::new(cells.len());
        frame
            .add_keys(&study.cell_keys(), &cells.iter().map(|cell| cell.row).collect::<Vec<Row>>());
        add_law_keys(&mut frame, &laws);
        frame.add_bools("best", laws.iter().map(|it| it.is_best));
        frame.add_counts("seeds", cells.iter().map(|cell| cell.seeds));
        frame.add_reals("measured", cells.iter().map(|cell| Some(cell.observation.value)));
        frame
            .add_reals("measured_low", cells.iter().map(|cell| Some(cell.observation.interval?.0)));
        frame.add_reals(
            "measured_high",
            cells.iter().map(|cell| Some(cell.observation.interval?.1)),
        );
        frame.add_reals(
            "predicted",
            lines().map(|(law, cell)| Some(law.predict(&cell.observation))),
        );
        let passed = lines().map(|(law, cell)| {
            let (_, prediction) = law.predictions().into_iter().find(|it| it.0.row == cell.row)?;
            Some(Datum::Bool(prediction.outcome == TestOutcome::Passed))
        });
        frame.add("passed", DatumType::Bool, passed);
        frame.add_strings("formula", laws.iter().map(|it| symbolic_formula(it)));
        frame
    }
}

fn add_law_keys(frame: &mut Frame, laws: &[&FittedLaw<'_>]) {
    frame.add_strings("y", laws.iter().map(|it| it.law.y.id.short_name()));
    frame.add_strings("x", laws.iter().map(|it| it.law.x.id.short_name()));
    frame.add_strings("law", laws.iter().map(|it| it.name()));
    frame.mark_all_as_keys();
}
