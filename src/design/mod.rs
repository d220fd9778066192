//! Searches for the Snakes & Ladders board that best meets a designer's criteria. `problem`
//! validates a `request` into a search space (`limits`, `layout`) and an objective (`criteria`, over the
//! values in `quantity`). `search` finds the board, and `assessment` computes the results to
//! report.

pub mod assessment;
pub mod criteria;
pub mod layout;
pub mod layout_report;
mod limits;
pub mod problem;
pub mod quantity;
pub mod request;
pub mod search;
