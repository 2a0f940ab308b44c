//! A file that says how a server is published, with what its rules need from around it.

use crate::{Anchor, Json, Pointer};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ManifestKind {
    Npm,
    Python,
    Cargo,
    /// Its tree has `module`, and `replace` with a string for each such directive.
    Go,
    /// The MCP Registry's entry.
    Registry,
}

/// Carried by a catalog that has no subjects. The file's own tree is that catalog's `server`.
#[derive(Clone, Debug)]
pub struct Manifest {
    pub kind: ManifestKind,
    /// Why it has no tree, and where.
    pub unreadable: Option<(String, Anchor)>,
    pub entry_points: Vec<EntryPoint>,
    /// Whether it is a crate below another Cargo.toml.
    pub is_workspace_member: bool,
    /// The text of the README that it names.
    pub readme: Option<String>,
    /// The trees of the other manifests of the same server.
    pub siblings: Vec<(ManifestKind, Json)>,
    /// What the running server gives as its version.
    pub served_version: Option<String>,
}

/// A command that installing the package provides.
#[derive(Clone, Debug)]
pub struct EntryPoint {
    pub name: String,
    pub pointer: Pointer,
    /// A path, or a Python `module:function`.
    pub target: String,
    /// The first bytes of the file that it leads to, if there is one.
    pub start: Option<Vec<u8>>,
}

impl ManifestKind {
    pub const PACKAGES: [Self; 4] = [Self::Npm, Self::Python, Self::Cargo, Self::Go];

    pub fn file_name(self) -> &'static str {
        match self {
            Self::Npm => "package.json",
            Self::Python => "pyproject.toml",
            Self::Cargo => "Cargo.toml",
            Self::Go => "go.mod",
            Self::Registry => "server.json",
        }
    }

    /// The object with the name and the version, and its pointer. A file that publishes nothing has none.
    pub fn metadata(self, tree: &Json) -> Option<(&'static str, &Json)> {
        let pointers: &[&str] = match self {
            Self::Npm if tree.get("private").and_then(Json::as_bool) == Some(true) => &[],
            Self::Python => &["/project", "/tool/poetry"],
            Self::Cargo if tree.pointer("/package/publish").and_then(Json::as_bool) == Some(false) => &[],
            Self::Cargo => &["/package"],
            Self::Npm | Self::Go | Self::Registry => &[""],
        };
        pointers
            .iter()
            .find_map(|pointer| Some((*pointer, tree.pointer(pointer).filter(|found| found.is_object())?)))
    }
}

impl Manifest {
    pub fn sibling(&self, kind: ManifestKind) -> Option<&Json> {
        self.siblings.iter().find(|(found, _)| *found == kind).map(|(_, tree)| tree)
    }
}
