//! A results folder.

use std::path::{Path, PathBuf};

use pyo3::prelude::*;

use crate::call::Call;

#[pyclass(frozen, module = "boardsweep._native")]
pub struct Results(pub boardsweep::Results);

#[pymethods]
impl Results {
    #[new]
    fn load(folder: PathBuf, observer: &Bound<'_, PyAny>) -> PyResult<Self> {
        Call::new().run(observer, move || boardsweep::Results::load(folder)).map(Self)
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn findings(&self, observer: &Bound<'_, PyAny>) -> PyResult<Vec<String>> {
        let results = self.0.clone();
        Call::new().run(observer, move || results.findings())
    }

    fn check_unchanged(&self, observer: &Bound<'_, PyAny>) -> PyResult<()> {
        let results = self.0.clone();
        Call::new().run(observer, move || results.check_unchanged())
    }

    /// The file of a table, which exists and is undamaged.
    fn table_path(&self, name: String, observer: &Bound<'_, PyAny>) -> PyResult<PathBuf> {
        let results = self.0.clone();
        Call::new().run(observer, move || Ok(results.table(&name)?.path().to_owned()))
    }
}
