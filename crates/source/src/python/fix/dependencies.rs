//! Which packages a file can count on, and in which release.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use toolvet_core::{Project, SourceFile};

use crate::package::is_test;
use crate::python::MANIFESTS;
use crate::python::sdk::version::{Version, requirement};

/// Each package that a fix imports from, and the packages that bring it along.
const PROVIDERS: &[(&str, &[&str])] =
    &[("pydantic", &["pydantic", "mcp", "fastmcp"]), ("mcp", &["mcp", "fastmcp"])];

/// The first release of each SDK that takes a tool's `annotations`.
const HINTS_SINCE: [(&str, Version); 2] = [("mcp", (1, 7)), ("fastmcp", (2, 3))];

pub struct Dependencies<'p> {
    project: &'p dyn Project,
    /// By the root of a package, or the path of a script that lists its own.
    hint_faults: FxHashMap<PathBuf, Option<String>>,
}

impl<'p> Dependencies<'p> {
    pub fn new(project: &'p dyn Project) -> Self {
        Self { project, hint_faults: FxHashMap::default() }
    }

    /// Why `file`, which imports the packages `imported`, cannot import from `module`.
    pub fn lack(&self, module: &str, file: &SourceFile, imported: &[&str]) -> Option<String> {
        let (package, providers) = *PROVIDERS.iter().find(|it| module.split('.').next() == Some(it.0))?;
        let root = self.root(file);
        let is_own = |name: &str| {
            let folders = file.path().ancestors().skip(1).take_while(|folder| folder.starts_with(root));
            // Inside a package, a neighbour is not found under its bare name.
            folders.filter(|folder| self.project.read(&folder.join("__init__.py")).is_none()).any(|folder| {
                [format!("{name}.py"), format!("{name}/__init__.py")]
                    .iter()
                    .any(|path| self.project.read(&folder.join(path)).is_some())
            })
        };
        let declared = self.declared(root);
        let is_there = |name: &&str| match &declared {
            _ if imported.contains(name) => !is_own(name),
            Some(declared) => declared.iter().any(|it| it == name),
            None => !is_own(name) && self.is_imported_under(root, name),
        };
        (!providers.iter().any(is_there)).then(|| format!("the project does not depend on `{package}`"))
    }

    pub fn lack_of_hints(&mut self, file: &Arc<SourceFile>) -> Option<String> {
        let (root, project) = (self.root(file), self.project);
        let find = || {
            HINTS_SINCE.iter().find_map(|&(name, since)| {
                (requirement(name, root, Some(file), project)?.version < since).then(|| {
                    format!("the project's `{name}` is older than {}.{}, and has no hints", since.0, since.1)
                })
            })
        };
        let key = if file.text().contains("# /// script") { file.path() } else { root };
        self.hint_faults.entry(key.into()).or_insert_with(find).clone()
    }

    fn root<'f>(&self, file: &'f SourceFile) -> &'f Path {
        let has_manifest =
            |folder: &&Path| MANIFESTS.iter().any(|it| self.project.read(&folder.join(it)).is_some());
        file.path().ancestors().skip(1).find(has_manifest).or(file.path().parent()).unwrap_or(file.path())
    }

    /// What every install gets, so no extra and no group for development. `None` where no list says.
    fn declared(&self, root: &Path) -> Option<Vec<String>> {
        let name = |line: &str| {
            let mut parts = line.trim().split(|it: char| !it.is_alphanumeric() && !"-_.".contains(it));
            parts.next().unwrap_or_default().to_lowercase()
        };
        let in_pyproject = || {
            let manifest: toml::Table =
                self.project.read(&root.join("pyproject.toml"))?.text().parse().ok()?;
            let standard = manifest.get("project").and_then(|it| it.get("dependencies")?.as_array());
            let poetry = || manifest.get("tool")?.get("poetry")?.get("dependencies")?.as_table();
            standard
                .map(|list| list.iter().filter_map(toml::Value::as_str).map(name).collect())
                .or_else(|| Some(poetry()?.keys().map(|it| name(it)).collect()))
        };
        in_pyproject().or_else(|| {
            Some(self.project.read(&root.join("requirements.txt"))?.text().lines().map(name).collect())
        })
    }

    fn is_imported_under(&self, root: &Path, name: &str) -> bool {
        let imports = |line: &str| {
            let rest = line.strip_prefix("from ").or_else(|| line.strip_prefix("import "));
            rest.is_some_and(|rest| rest.split([' ', '.']).next() == Some(name))
        };
        self.project.mentioning(name).iter().any(|file| {
            file.path().starts_with(root) && !is_test(file.path(), root) && file.text().lines().any(imports)
        })
    }
}
