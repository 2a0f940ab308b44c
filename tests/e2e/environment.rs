//! The pinned environments of `envs/`, as `cargo xtask e2e` installed them.

use std::path::{Path, PathBuf};

use crate::support::{BINARY, Scratch};

pub struct Environment(PathBuf);

impl Environment {
    pub fn named(name: &str) -> Self {
        let folder = Path::new(BINARY).ancestors().nth(2).unwrap().join("e2e").join(name);
        assert!(folder.exists(), "run this through `cargo xtask e2e`, which installs `{name}`");
        Self(folder)
    }

    pub fn folder(&self) -> &Path {
        &self.0
    }

    /// A file of an npm package, such as `zod/package.json`.
    pub fn module(&self, path: &str) -> String {
        self.0.join("node_modules").join(path).display().to_string()
    }

    /// A program from npm, pip or conda, such as `python`.
    pub fn program(&self, name: &str) -> String {
        let mut candidates =
            ["node_modules/.bin", "venv/bin", "conda/bin"].iter().map(|bin| self.0.join(bin).join(name));
        candidates
            .find(|path| path.exists())
            .unwrap_or_else(|| panic!("no `{name}` here"))
            .display()
            .to_string()
    }

    /// A folder from which Node resolves this environment's packages.
    pub fn scratch(&self) -> Scratch {
        Scratch::inside(&self.0)
    }
}

/// The entry file of one of the official servers, such as `memory`.
pub fn official_server(name: &str) -> String {
    Environment::named("official").module(&format!("@modelcontextprotocol/server-{name}/dist/index.js"))
}
