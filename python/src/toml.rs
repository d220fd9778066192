//! Writes plain Python values as TOML.

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList};
use toml_edit::{Array, DocumentMut, InlineTable, Value};

#[pyfunction]
pub fn toml_value(value: &Bound<'_, PyAny>) -> PyResult<String> {
    Ok(convert(value)?.to_string())
}

/// Every table is inline, because sections would change the order of the variables, and so that of
/// the rows.
#[pyfunction]
pub fn toml_document(entries: &Bound<'_, PyDict>) -> PyResult<String> {
    let mut document = DocumentMut::new();
    for (key, value) in entries {
        let mut value = convert(&value)?;
        if let Value::Array(items) = &mut value
            && items.iter().any(Value::is_inline_table)
        {
            items.iter_mut().for_each(|item| item.decor_mut().set_prefix("\n    "));
            items.set_trailing_comma(true);
            items.set_trailing("\n");
        }
        document.insert(&key.extract::<String>()?, value.into());
    }
    Ok(document.to_string())
}

fn convert(value: &Bound<'_, PyAny>) -> PyResult<Value> {
    Ok(if value.is_instance_of::<PyBool>() {
        value.extract::<bool>()?.into()
    } else if value.is_instance_of::<PyFloat>() {
        value.extract::<f64>()?.into()
    } else if value.is_instance_of::<PyInt>()
        && let Ok(integer) = value.extract::<i64>()
    {
        integer.into()
    } else if let Ok(items) = value.cast::<PyList>() {
        items.iter().map(|item| convert(&item)).collect::<PyResult<Array>>()?.into()
    } else if let Ok(entries) = value.cast::<PyDict>() {
        let entry = |(key, value): (Bound<'_, PyAny>, Bound<'_, PyAny>)| {
            Ok((key.extract::<String>()?, convert(&value)?))
        };
        entries.iter().map(entry).collect::<PyResult<InlineTable>>()?.into()
    } else {
        // An integer that is too large for TOML stays text, which the library then judges.
        value.str()?.to_cow()?.as_ref().into()
    })
}
