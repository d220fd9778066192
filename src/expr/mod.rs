//! Expressions: one lexer and one parser for experiments' formulas and for game files, and the
//! evaluator of formulas.
//!
//! The expression crates at hand divide whole numbers, read `-2**2` as 4, or order text against
//! numbers without complaint. Each would be a silently wrong grid, so this one is the project's own.
//!
//! Game files have their own evaluator, in `games::script`. The results of both go into jobs' hashes,
//! so neither can take over the other's arithmetic. They differ as follows.
//!
//! | | [`Formula`] | Game file |
//! |---|---|---|
//! | Numbers | Floats, equal within a relative 10⁻¹⁴ | Exact fractions, until a result is irrational |
//! | `10**30 + 1 > 10**30` | False | True |
//! | `true == 1`, `'1' == 1` | True | False |
//! | `'6' + 1` | 7, since a fair die's name is a number | An error |
//! | `none + 1` | `none` | An error |
//! | Lists, ranges, fields and chance | None | See `docs/games.md` |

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
