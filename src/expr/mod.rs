//! Expressions. The lexer (`lex`) and the parser (`parse`) serve both formulas and game files.
//! `formula` resolves a formula's names into an `ast`, which `evaluate` and `violation` interpret.
//!
//! The available expression crates use integer division, parse `-2**2` as 4, or silently compare
//! strings with numbers. Any of these would produce a wrong grid without an error.
//!
//! Game files have their own evaluator, in `games::script`. The results of both go into job hashes,
//! so neither can adopt the other's arithmetic. They differ as follows.
//!
//! | | [`Formula`] | Game file |
//! |---|---|---|
//! | Numbers | Floats, equal within a relative 10⁻¹⁴ | Exact fractions, unless irrational |
//! | `10**30 + 1 > 10**30` | False | True |
//! | `true == 1`, `'1' == 1` | True | False |
//! | `'6' + 1` | 7, since a fair die's name is a number | An error |
//! | `none + 1` | `none` | An error |
//! | Lists, ranges, fields and random draws | Not supported | See `docs/games.md` |

mod ast;
mod evaluate;
mod formula;
mod lex;
mod operation;
mod parse;
mod violation;

pub use ast::Operand;
pub use evaluate::{are_equal, is_close, snap_to_half};
pub use formula::{Formula, RESERVED, replace_names};
pub use lex::{Dialect, ScriptText, Span, TokenKind, is_identifier_char, is_keyword};
pub use operation::Operation;
pub use parse::{Parser, Syntax, SyntaxKind};
