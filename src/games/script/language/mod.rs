//! The language of game files: text → tokens → syntax → a program, and the machine that runs it.

mod arithmetic;
pub mod ast;
pub mod compile;
pub mod const_eval;
pub mod draw;
mod encode;
mod expression;
pub mod heap;
mod lex;
pub mod liveness;
pub mod machine;
pub mod operator;
mod parser;
pub mod program;
mod statement;
pub mod value;

pub use lex::{ScriptText, is_reserved};
pub use parser::{Binding, SymbolTable};
