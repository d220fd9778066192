//! Parameters: how one is declared, and how its value is read. This folder knows no game.

pub mod attachment;
pub mod catalog;
pub mod die;
pub mod key;
pub mod settings;
pub mod spec;
pub mod value;
