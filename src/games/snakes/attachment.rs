//! Makes a fixed board a value of the `board` parameter: loading it, hashing it, and restoring it
//! from the side tables of stored results.

use std::any::Any;
use std::sync::Arc;

use super::board::{BUILT_IN, FixedBoard, Jump};
use super::file;
use crate::base::datum::DatumType;
use crate::base::error::{Error, Result};
use crate::base::source::{Source, SourceSpan};
use crate::input::node::{Node, NodeValue};
use crate::model::game::SideTable;
use crate::param::attachment::{Attachment, AttachmentKind, SideRows};

pub const JUMPS: SideTable = SideTable {
    name: "jumps",
    columns: &[("source", DatumType::Integer), ("target", DatumType::Integer)],
};

pub const SPECIAL_SQUARES: SideTable = SideTable {
    name: "squares",
    columns: &[("square", DatumType::Integer), ("effect", DatumType::Text)],
};

impl Attachment for FixedBoard {
    fn label(&self) -> &str {
        &self.label
    }

    fn file(&self) -> Option<&Arc<Source>> {
        self.file.as_ref()
    }

    fn identity(&self) -> String {
        let pairs: Vec<String> =
            self.jumps().map(|jump| format!("({}, {})", jump.source, jump.target)).collect();
        format!("[{}]{}", pairs.join(", "), self.special.identity())
    }

    fn to_inline(&self) -> String {
        let pairs: Vec<String> =
            self.jumps().map(|jump| format!("[{}, {}]", jump.source, jump.target)).collect();
        let mut keys = format!("jumps = [{}]", pairs.join(", "));
        for (key, squares) in self.special.lists() {
            keys += &format!(", {key} = {squares:?}");
        }
        format!("{{ {keys} }}")
    }

    fn warnings(&self) -> Vec<String> {
        self.warnings.clone()
    }
}

#[derive(Debug)]
pub struct BoardKind;

impl AttachmentKind for BoardKind {
    fn folder(&self) -> &'static str {
        "boards"
    }

    fn keywords(&self) -> &'static [&'static str] {
        &BUILT_IN
    }

    fn built_in(&self, word: &str) -> Option<Arc<dyn Attachment>> {
        Some(Arc::new(FixedBoard::classic(word)?))
    }

    fn read_file(&self, source: &Arc<Source>, label: &str) -> Result<Arc<dyn Attachment>> {
        Ok(Arc::new(file::parse(source, label)?))
    }

    fn read_inline(&self, node: &Node, label: &str) -> Result<Arc<dyn Attachment>> {
        if !matches!(node.data, NodeValue::Table(_)) {
            return Err(node
                .type_error("`board`", "a name, a path or a table")
                .hint("a list of pairs goes under `jumps`: { jumps = [[16, 6], [4, 14]] }"));
        }
        Ok(Arc::new(file::from_table(node, label)?))
    }

    fn join(&self, parts: &[Arc<dyn Attachment>], label: &str) -> Result<Arc<dyn Attachment>> {
        let mut board = FixedBoard::new(label, None, Vec::new());
        for part in parts {
            let part: &dyn Any = part.as_ref();
            board.merge(part.downcast_ref().expect("this kind reads only boards"))?;
        }
        if let Some(squares) = board.squares {
            board.check_fits(squares)?;
        }
        Ok(Arc::new(board))
    }

    fn restore(&self, label: &str, rows: &SideRows) -> Result<Arc<dyn Attachment>> {
        let mut jumps: Vec<(Jump, Option<SourceSpan>)> = Vec::new();
        for row in rows.get(JUMPS.name).into_iter().flatten() {
            let (Some(source), Some(target)) = (row[0].as_integer(), row[1].as_integer()) else {
                return Err(Error::failed(format!("a stored jump of {label} lacks an end")));
            };
            jumps.push((Jump { source: source as u32, target: target as u32 }, None));
        }
        let mut board = FixedBoard::new(label, None, jumps);
        for row in rows.get(SPECIAL_SQUARES.name).into_iter().flatten() {
            let effect = row[1].as_text().and_then(|key| key.parse().ok());
            let (Some(square), Some(effect)) = (row[0].as_integer(), effect) else {
                return Err(Error::failed(format!(
                    "a stored special square of {label} is unknown"
                )));
            };
            board.special.0.insert(square as u32, effect);
        }
        Ok(Arc::new(board))
    }
}
