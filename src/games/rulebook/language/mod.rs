//! The language of game files: text → tokens → syntax → a program, and the machine that runs it.

pub mod compile;
pub mod constant;
mod encode;
mod formula;
pub mod heap;
pub mod item;
mod lex;
pub mod liveness;
pub mod luck;
pub mod machine;
mod numbers;
pub mod operator;
mod parser;
pub mod program;
mod statement;
pub mod syntax;

pub use lex::{ScriptText, is_reserved};
pub use parser::{Binding, SymbolTable};
