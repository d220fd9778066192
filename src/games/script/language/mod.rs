//! The language of game files: statements, name resolution, the compiler, and the machine that runs it.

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
