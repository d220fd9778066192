//! The public interface of the library: a file for each group of types, which wrap the internal
//! modules. Everything here must keep working in every later release.

pub mod board;
pub mod design;
pub mod distribution;
pub mod game;
pub mod monitor;
#[cfg(feature = "sweep")]
pub mod results;
#[cfg(feature = "sweep")]
pub mod sweep;
pub mod value;

use std::fmt;

use crate::base::error::Result;
use crate::experiment::overrides::Override;

/// Names and values as the caller gave them. Setting a name again replaces its value.
#[derive(Clone, Debug, Default)]
struct Assignments(Vec<(String, String)>);

impl Assignments {
    fn set(&mut self, name: &str, value: impl fmt::Display) {
        self.0.retain(|(earlier, _)| earlier != name);
        self.0.push((name.to_owned(), value.to_string()));
    }

    fn read(&self, read: fn(&str, &str) -> Result<Override>) -> Result<Vec<Override>> {
        self.0.iter().map(|(name, value)| read(name, value)).collect()
    }
}
