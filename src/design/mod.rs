//! Board design: a search for the Snakes & Ladders board that best meets some criteria.

pub mod assessment;
pub mod criteria;
pub mod quantity;
pub mod search;
