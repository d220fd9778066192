//! The language of game files. `statement` and `resolve` parse the rules into an `ast`. `compile`
//! folds its constants (`const_eval`) and emits a bytecode `program`, which the register `machine`
//! runs, taking random outcomes from `draw`. `value`, `heap`, `operator` and `arithmetic` implement
//! the values. `encode` and `liveness` let a state or a paused turn be saved as bytes.

mod arithmetic;
pub mod ast;
pub mod compile;
pub mod const_eval;
pub mod draw;
mod encode;
pub mod heap;
pub mod liveness;
pub mod machine;
pub mod operator;
pub mod program;
mod resolve;
mod statement;
pub mod value;

pub use crate::expr::{ScriptText, is_keyword as is_reserved};
pub use resolve::{Binding, SymbolTable};
