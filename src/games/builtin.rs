//! Embeds the game files in `games/`, and resolves a value of the `game` parameter to a built-in
//! game or a file.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::script::GameFile;
use crate::base::error::{Error, Result};
use crate::base::source::Source;
use crate::base::text::{suggest, truncate_text};
use crate::input::node::Node;
use crate::param::attachment::{Attachment, AttachmentKind, SideRows};

pub const FOLDER: &str = "games";

macro_rules! built_in_games {
    ($($name:literal),*) => {
        /// The games that are written in Rust, followed by the embedded game files.
        const NAMES: &[&str] = &["snakes", "king", $($name),*];
        const FILES: &[(&str, &str)] = &[$(($name, include_str!(concat!("../../games/", $name, ".toml")))),*];
    };
}

built_in_games![
    "cherry-o",
    "craps",
    "dealer",
    "goose",
    "knight",
    "left-center-right",
    "orchard",
    "pig",
    "sheets",
    "snakes-rules",
    "tennis",
    "war"
];

#[derive(Debug)]
pub struct GameAttachmentKind;

impl AttachmentKind for GameAttachmentKind {
    fn folder(&self) -> &'static str {
        FOLDER
    }

    fn keywords(&self) -> &'static [&'static str] {
        NAMES
    }

    fn built_in(&self, word: &str) -> Option<Arc<dyn Attachment>> {
        static PARSED: [OnceLock<Arc<GameFile>>; FILES.len()] =
            [const { OnceLock::new() }; FILES.len()];
        let index = FILES.iter().position(|(name, _)| *name == word)?;
        let file = PARSED[index].get_or_init(|| {
            let source = Source::new(format!("{word}.toml"), FILES[index].1);
            Arc::new(
                GameFile::read(&source, word, true, &super::catalog())
                    .expect("the shipped games are tested"),
            )
        });
        Some(Arc::clone(file) as Arc<dyn Attachment>)
    }

    fn alternative_paths(&self, input: &str) -> Vec<String> {
        vec![format!("{input}.toml"), format!("{FOLDER}/{input}"), format!("{FOLDER}/{input}.toml")]
    }

    fn shadowing_warning(&self, name: &str, folder: &Path) -> Option<String> {
        let (_, built_in) = FILES.iter().find(|(known, _)| *known == name)?;
        let mut paths = self.alternative_paths(name).into_iter().map(|other| folder.join(other));
        let custom_path = paths.find(|path| {
            let source = path.is_file().then(|| Source::read(path).ok()).flatten();
            source.is_some_and(|it| it.text.contains("[rules]") && it.text != *built_in)
        })?;
        Some(format!(
            "`{name}` is the built-in game; to play {}, give its path",
            custom_path.display()
        ))
    }

    fn not_found_error(&self, input: &str) -> Option<Error> {
        let name = input.to_lowercase();
        let hint =
            if name.starts_with("classic") || (name.contains('.') && !name.ends_with(".toml")) {
                "give a board with `--board`".to_owned()
            } else if name.ends_with(".toml") && !NAMES.contains(&name.trim_end_matches(".toml")) {
                "no file has that path; `boardsweep new NAME --game` creates one".to_owned()
            } else {
                suggest(&name, NAMES)
            };
        Some(Error::input(format!("there is no game {:?}", truncate_text(input, 200))).hint(hint))
    }

    fn read_file(&self, source: &Arc<Source>, label: &str) -> Result<Arc<dyn Attachment>> {
        Ok(Arc::new(GameFile::read(source, label, false, &super::catalog())?))
    }

    fn read_inline(&self, node: &Node, _: &str) -> Result<Arc<dyn Attachment>> {
        Err(node.type_error("`game`", "a name or a path"))
    }

    /// Always fails. Results store their game files and load them into the catalogue, so a label
    /// that gets here is unknown to this version.
    fn restore(&self, label: &str, _: &SideRows) -> Result<Arc<dyn Attachment>> {
        Err(Error::input(format!("these results do not contain the game `{label}`"))
            .hint("upgrade boardsweep"))
    }
}
