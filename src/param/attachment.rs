//! Parameter values that come from a user's file, such as a board. Only the game that owns such a
//! value knows its concrete type.

use std::any::Any;
use std::collections::HashMap;
use std::fmt::Debug;
use std::path::Path;
use std::sync::Arc;

use crate::base::datum::Datum;
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::input::node::Node;

/// One job's rows of each of its game's side tables, by the table's name.
pub type SideRows = HashMap<&'static str, Vec<Vec<Datum>>>;

/// The TOML key that lists an attachment's files, if it is split across several.
pub const FILES_KEY: &str = "files";

pub trait Attachment: Any + Debug + Send + Sync {
    /// The name used in the parameter's column, and for the copy in the results folder.
    fn label(&self) -> &str;

    /// The file that the attachment was read from, if any.
    fn file(&self) -> Option<&Arc<Source>>;

    /// The contents as a string for a job's hash. The string must never change between releases.
    fn identity(&self) -> String;

    /// A value that the command line accepts for this attachment: its contents, or its name.
    fn to_inline(&self) -> String;

    fn warnings(&self) -> Vec<String>;
}

/// Creates the attachments of one parameter.
pub trait AttachmentKind: Debug + Send + Sync {
    /// The subfolder of the results folder that holds the copies of the attachments.
    fn folder(&self) -> &'static str;

    /// The keywords that are accepted instead of a path.
    fn keywords(&self) -> &'static [&'static str];

    /// The built-in attachment that one of [`Self::keywords`] names, or `None` if the keyword is a
    /// value in itself.
    fn built_in(&self, keyword: &str) -> Option<Arc<dyn Attachment>>;

    /// Other paths to try if there is no file at the given one.
    fn alternative_paths(&self, _typed: &str) -> Vec<String> {
        Vec::new()
    }

    /// A warning, if a built-in attachment shadows a user's file of the same name.
    fn shadowing_warning(&self, _name: &str, _folder: &Path) -> Option<String> {
        None
    }

    /// A more specific error for a path at which there is no file.
    fn not_found_error(&self, _typed: &str) -> Option<Error> {
        None
    }

    fn read_file(&self, source: &Arc<Source>, label: &str) -> Result<Arc<dyn Attachment>>;

    /// Parses an attachment that is written inline in an experiment.
    fn read_inline(&self, node: &Node, label: &str) -> Result<Arc<dyn Attachment>>;

    /// Combines several partial attachments into one.
    fn join(&self, _parts: &[Arc<dyn Attachment>], label: &str) -> Result<Arc<dyn Attachment>> {
        Err(Error::input(format!("{label} cannot be joined into one")))
    }

    /// Rebuilds an attachment from the side tables of stored results.
    fn restore(&self, label: &str, rows: &SideRows) -> Result<Arc<dyn Attachment>>;
}
