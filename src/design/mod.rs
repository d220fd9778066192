//! Board design: a search for the Snakes & Ladders board that best meets some criteria.

pub mod assessment;
pub mod criteria;
mod limits;
pub mod problem;
pub mod quantity;
pub mod request;
pub mod search;
