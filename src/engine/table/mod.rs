//! The exact solver for tables: `moments` solves the chain with `hub_lu` or `sparse_lu`, `curve`
//! steps it with `turn` until a `tail` takes over, and `solution` and `sums` handle many players.
//! No subtraction cancels, so tiny probabilities stay accurate. Results depend neither on the order
//! of queries nor on the CPU: all kernels add in one order, and logarithms come from `libm`.

mod back_substitution;
pub mod conditioned;
mod convolution;
mod curve;
mod dense;
mod hub_lu;
mod moments;
mod race;
mod six_sided;
mod solution;
mod sparse_lu;
mod squaring;
mod streak;
mod striped;
mod sums;
mod tail;
mod transfers;
pub mod turn;
mod uncancellable;

pub use hub_lu::elimination_cost;
pub use moments::Moments;
pub use solution::TableSolution;
pub use sparse_lu::SparseLu;
