//! Values that a user keeps in a file of their own, such as a board. Only their game looks inside.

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

/// The key that lists the files of one attachment, if it is kept in several.
pub const FILES_KEY: &str = "files";

pub trait Attachment: Any + Debug + Send + Sync {
    /// Its name in its column, and the name of its frozen copy.
    fn label(&self) -> &str;

    /// The file that it was read from.
    fn file(&self) -> Option<&Arc<Source>>;

    /// What it holds, as text for a job's hash. The text must never change between releases.
    fn identity(&self) -> String;

    /// What it holds, as a value that the command line takes.
    fn to_inline(&self) -> String;

    fn warnings(&self) -> Vec<String>;
}

/// The ways to make the attachments of one parameter.
pub trait AttachmentKind: Debug + Send + Sync {
    /// The folder that frozen copies go into.
    fn folder(&self) -> &'static str;

    /// The words that may stand in place of a file.
    fn keywords(&self) -> &'static [&'static str];

    /// What one of [`Self::words`] stands for. `None` for a word that is a value by itself.
    fn built_in(&self, keyword: &str) -> Option<Arc<dyn Attachment>>;

    /// The paths to try, if no file has the one that was typed.
    fn alternative_paths(&self, _typed: &str) -> Vec<String> {
        Vec::new()
    }

    /// A warning, if the user has a file of this name that a built-in one takes the place of.
    fn shadowing_warning(&self, _name: &str, _folder: &Path) -> Option<String> {
        None
    }

    /// The error for a path at which there is no file, if it is to say more than that.
    fn not_found_error(&self, _typed: &str) -> Option<Error> {
        None
    }

    fn read_file(&self, source: &Arc<Source>, label: &str) -> Result<Arc<dyn Attachment>>;

    /// Reads one that is written out in an experiment.
    fn read_inline(&self, node: &Node, label: &str) -> Result<Arc<dyn Attachment>>;

    /// Makes one of several, each of which holds a part of it.
    fn join(&self, _parts: &[Arc<dyn Attachment>], label: &str) -> Result<Arc<dyn Attachment>> {
        Err(Error::input(format!("{label} cannot be joined into one")))
    }

    /// Builds one again from stored results.
    fn restore(&self, label: &str, rows: &SideRows) -> Result<Arc<dyn Attachment>>;
}
