//! Game parameters, independent of any particular game. A typed `key` declares a `spec`, a
//! `catalog` collects the specs, and `settings` holds a `value` for each. `die` and `attachment`
//! are the two compound types of value.

pub mod attachment;
pub mod catalog;
pub mod die;
pub mod key;
pub mod settings;
pub mod spec;
pub mod value;
