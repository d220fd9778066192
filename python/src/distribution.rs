//! The exact distribution of an answer, which keeps its computed rounds between calls.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use boardsweep::{Answer, Distribution as Borrowed, Error};
use pyo3::prelude::*;

use crate::call::Call;

self_cell::self_cell!(
    struct Solved {
        owner: Arc<Answer>,
        #[not_covariant]
        dependent: Borrowed,
    }
);

#[pyclass(frozen, module = "boardsweep._native")]
pub struct Distribution {
    answer: Arc<Answer>,
    /// A call takes this, and puts it back only if it succeeds, because a cancellation is final.
    cache: Mutex<Option<(Call, Solved)>>,
}

type Function = fn(&mut Borrowed<'_>, f64) -> Result<f64, Error>;

impl Distribution {
    pub fn new(answer: Arc<Answer>) -> Self {
        Self { answer, cache: Mutex::new(None) }
    }

    fn cache(&self) -> MutexGuard<'_, Option<(Call, Solved)>> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn map(
        &self,
        xs: Vec<f64>,
        observer: &Bound<'_, PyAny>,
        function: Function,
    ) -> PyResult<Vec<f64>> {
        let (call, solved) = self.cache().take().unzip();
        let (call, answer) = (call.unwrap_or_else(Call::new), Arc::clone(&self.answer));
        let monitor = call.monitor().clone();
        let (solved, values) = call.run(observer, move || {
            let solve = || Solved::try_new(answer, |answer| answer.distribution_with(&monitor));
            let mut solved = solved.map_or_else(solve, Ok)?;
            let values: Result<Vec<f64>, Error> = solved
                .with_dependent_mut(|_, length| xs.iter().map(|x| function(length, *x)).collect());
            Ok((solved, values?))
        })?;
        *self.cache() = Some((call, solved));
        Ok(values)
    }
}

#[pymethods]
impl Distribution {
    fn pmf(&self, xs: Vec<f64>, observer: &Bound<'_, PyAny>) -> PyResult<Vec<f64>> {
        self.map(xs, observer, |length, x| length.pmf_at(x))
    }

    fn cdf(&self, xs: Vec<f64>, observer: &Bound<'_, PyAny>) -> PyResult<Vec<f64>> {
        self.map(xs, observer, |length, x| length.cdf_at(x))
    }

    fn sf(&self, xs: Vec<f64>, observer: &Bound<'_, PyAny>) -> PyResult<Vec<f64>> {
        self.map(xs, observer, |length, x| length.sf_at(x))
    }

    /// NaN where rounding error hides the quantile.
    fn quantile(&self, levels: Vec<f64>, observer: &Bound<'_, PyAny>) -> PyResult<Vec<f64>> {
        self.map(levels, observer, |length, level| Ok(length.quantile(level)?.unwrap_or(f64::NAN)))
    }
}
