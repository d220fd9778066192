//! The parameters of a set of games, merged into one list in the order of their columns.

use std::ops::Index;
use std::sync::Arc;

use super::attachment::Attachment;
use super::spec::{ParamSpec, ValueKind};

/// The parameter that chooses the game.
pub const GAME: &str = "game";

/// A parameter's index in its catalog.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ParamId(pub usize);

/// An integer column that describes a board, such as the total length of its snakes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Feature {
    pub name: &'static str,
    pub label: &'static str,
    pub unit: Option<&'static str>,
}

#[derive(Debug, Default)]
pub struct Catalog {
    specs: Vec<ParamSpec>,
    /// The [`name_tag`] of each parameter. Parameters are looked up by name for every row.
    tags: Vec<u32>,
    /// For each parameter, the games that have it. It is empty if every game does.
    owners: Vec<Vec<String>>,
    /// For each parameter, each owner's declaration. The entry in `specs` accepts all their values.
    declared: Vec<Vec<ParamSpec>>,
    /// The games in the catalog that come from game files.
    pub game_files: Vec<Arc<dyn Attachment>>,
    /// The features of all the games, so that the summary has the same columns for every game.
    pub features: Vec<Feature>,
}

impl Catalog {
    /// [`GAME`] is the first parameter of every catalog.
    pub const GAME_ID: ParamId = ParamId(0);

    /// Adds a parameter that every game has.
    pub fn add_common(&mut self, spec: ParamSpec) {
        assert!(self.find(&spec.name).is_none(), "`{}` is declared twice", spec.name);
        assert_eq!(spec.name == GAME, self.specs.is_empty());
        self.tags.push(name_tag(&spec.name));
        self.specs.push(spec);
        self.owners.push(Vec::new());
        self.declared.push(Vec::new());
    }

    /// Adds a parameter of one game. Games that use the same name share its column.
    pub fn add(&mut self, game: &str, spec: ParamSpec) {
        match self.find(&spec.name) {
            Some(id) => {
                assert!(self[id].kind.is_same_type(&spec.kind), "the type of `{}`", spec.name);
                self.specs[id.0].kind.widen(&spec.kind);
                self.owners[id.0].push(game.to_owned());
                self.declared[id.0].push(spec);
            }
            None => {
                self.tags.push(name_tag(&spec.name));
                self.specs.push(spec.clone());
                self.declared.push(vec![spec]);
                self.owners.push(vec![game.to_owned()]);
            }
        }
    }

    #[inline]
    pub fn find(&self, name: &str) -> Option<ParamId> {
        let tag = name_tag(name);
        let mut tags = self.tags.iter().zip(&self.specs);
        tags.position(|(other, spec)| *other == tag && spec.name == name).map(ParamId)
    }

    /// As [`Self::find`], for a name that is fixed in the code. Panics if it is not declared.
    #[inline]
    #[track_caller]
    pub fn id(&self, name: &str) -> ParamId {
        match self.find(name) {
            Some(id) => id,
            None => panic!("no game declares the parameter `{name}`"),
        }
    }

    pub fn spec(&self, name: &str) -> Option<&ParamSpec> {
        self.find(name).map(|id| &self[id])
    }

    pub fn feature(&self, name: &str) -> Option<&Feature> {
        self.features.iter().find(|feature| feature.name == name)
    }

    pub fn specs(&self) -> &[ParamSpec] {
        &self.specs
    }

    pub fn ids(&self) -> impl Iterator<Item = ParamId> + use<> {
        (0..self.specs.len()).map(ParamId)
    }

    /// The games that have a parameter. It is empty if every game does.
    pub fn owners(&self, id: ParamId) -> &[String] {
        &self.owners[id.0]
    }

    /// A parameter as one game declares it.
    pub fn spec_in(&self, id: ParamId, game: &str) -> &ParamSpec {
        match self.owners(id).iter().position(|owner| owner == game) {
            Some(owner) => &self.declared[id.0][owner],
            None => &self[id],
        }
    }

    pub fn game_file(&self, label: &str) -> Option<&Arc<dyn Attachment>> {
        self.game_files.iter().find(|file| file.label() == label)
    }

    /// The keywords that a parameter can equal, in lower case. The list is empty unless the
    /// parameter has a fixed set of values.
    pub fn keywords(&self, name: &str) -> Vec<String> {
        let Some(spec) = self.spec(name) else { return Vec::new() };
        match &spec.kind {
            ValueKind::Attachment(kind) if name == GAME => {
                let files = self.game_files.iter().map(|file| file.label());
                kind.keywords().iter().copied().chain(files).map(str::to_lowercase).collect()
            }
            _ => spec.choices().to_vec(),
        }
    }

    pub fn belongs_to(&self, id: ParamId, game: &str) -> bool {
        self.owners(id).is_empty() || self.owners(id).iter().any(|owner| owner == game)
    }
}

/// A cheap hash that tells most names apart.
#[inline]
fn name_tag(name: &str) -> u32 {
    let byte = |at: usize| name.as_bytes().get(at).copied().unwrap_or(0);
    u32::from_le_bytes([name.len() as u8, byte(0), byte(1), byte(2)])
}

impl Index<ParamId> for Catalog {
    type Output = ParamSpec;

    fn index(&self, id: ParamId) -> &ParamSpec {
        &self.specs[id.0]
    }
}
