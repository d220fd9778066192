//! One job's answer, and its board.

use std::sync::Arc;

use boardsweep::Value;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::distribution::Distribution;

#[pyclass(frozen, module = "boardsweep._native")]
pub struct Answer(Arc<boardsweep::Answer>);

impl Answer {
    pub fn new(answer: boardsweep::Answer) -> Self {
        Self(Arc::new(answer))
    }
}

#[pymethods]
impl Answer {
    fn columns<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let row = PyDict::new(py);
        for (name, value) in self.0.values() {
            match value {
                Value::Bool(flag) => row.set_item(name, flag),
                Value::Int(integer) => row.set_item(name, integer),
                Value::Float(float) => row.set_item(name, float),
                Value::Text(text) => row.set_item(name, text),
                Value::List(list) => row.set_item(name, list),
                _ => row.set_item(name, py.None()),
            }?;
        }
        Ok(row)
    }

    fn lengths(&self) -> Vec<(u64, u64)> {
        self.0.lengths().collect()
    }

    fn scores(&self) -> Vec<(f64, Option<f64>, u64)> {
        self.0.scores().collect()
    }

    fn distribution(&self) -> Distribution {
        Distribution::new(Arc::clone(&self.0))
    }

    fn board(&self) -> Option<Board> {
        self.0.board().map(Board)
    }

    fn title(&self) -> String {
        self.0.title()
    }

    fn table(&self) -> Vec<Vec<String>> {
        self.0.table()
    }
}

#[pyclass(frozen, module = "boardsweep._native")]
pub struct Board(pub boardsweep::Board);

#[pymethods]
impl Board {
    fn squares(&self) -> u32 {
        self.0.squares()
    }

    fn jumps(&self) -> Vec<(u32, u32)> {
        self.0.jumps()
    }

    fn to_toml(&self) -> String {
        self.0.to_toml()
    }

    fn to_svg(&self, py: Python<'_>) -> String {
        py.detach(|| self.0.to_svg())
    }
}
