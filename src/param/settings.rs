//! The resolved value of every parameter in a catalog.

use std::sync::Arc;

use super::catalog::{Catalog, GAME, ParamId};
use super::key::{FromValue, Key};
use super::spec::{Extent, ParamSpec};
use super::value::Value;

#[derive(Clone, Debug)]
pub struct Settings {
    catalog: Arc<Catalog>,
    values: Vec<Value>,
}

impl Settings {
    /// `values` is in the order of the catalog.
    pub fn new(catalog: &Arc<Catalog>, values: Vec<Value>) -> Self {
        assert_eq!(values.len(), catalog.specs().len());
        Self { catalog: Arc::clone(catalog), values }
    }

    #[inline]
    #[track_caller]
    pub fn get<T: FromValue>(&self, key: Key<T>) -> T {
        key.read(self.value(key.name))
    }

    #[inline]
    #[track_caller]
    pub fn value(&self, name: &str) -> &Value {
        self.value_at(self.catalog.id(name))
    }

    pub fn value_at(&self, id: ParamId) -> &Value {
        &self.values[id.0]
    }

    #[track_caller]
    pub fn set(&mut self, name: &str, value: Value) {
        self.values[self.catalog.id(name).0] = value;
    }

    pub fn catalog(&self) -> &Arc<Catalog> {
        &self.catalog
    }

    /// The game's name.
    pub fn game(&self) -> &str {
        match self.value(GAME) {
            Value::Keyword(name) => name,
            Value::Attachment(file) => file.label(),
            other => panic!("the game is {other:?}"),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&ParamSpec, &Value)> {
        self.catalog.specs().iter().zip(&self.values)
    }

    /// The parameters that differ from their defaults, and that no other one implies.
    pub fn non_default(&self) -> impl Iterator<Item = (&ParamSpec, &Value)> {
        let has_side = self.extent(Extent::Side).is_some();
        self.iter().filter(move |(spec, value)| {
            let is_implied = has_side && spec.extent == Some(Extent::Area);
            !value.is_null() && **value != spec.default && !is_implied
        })
    }

    /// The board's side length or its number of squares, if the game has that parameter.
    pub fn extent(&self, extent: Extent) -> Option<u64> {
        let (_, value) = self.iter().find(|(spec, _)| spec.extent == Some(extent))?;
        u64::from_value(value)
    }
}
