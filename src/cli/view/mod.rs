//! Formats results for printing: a sweep's findings (`answer`), one job (`job`), a dry run
//! (`preview`), and tables as CSV or JSON (`rows`) or as aligned text (`table`).

pub mod answer;
pub mod job;
pub mod markup;
pub mod preview;
pub mod rows;
pub mod sweep;
mod table;
