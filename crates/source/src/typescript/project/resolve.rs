//! From an import's specifier to a source file.

use std::path::{Path, PathBuf};

use oxc_resolver::{Resolution, ResolveError, ResolveOptions, ResolverGeneric, TsconfigDiscovery};
use toolvet_core::text::without_dots;

use super::manifest::{entry_points, strings_in, wildcard};
use super::{Disk, Project};
use crate::typescript::LANGUAGE;

/// An import names the file that the compiler will write.
const WRITTEN_AS: [(&str, &[&str]); 4] = [
    (".js", &[".ts", ".tsx", ".js", ".jsx"]),
    (".jsx", &[".tsx", ".jsx"]),
    (".mjs", &[".mts", ".mjs", ".ts"]),
    (".cjs", &[".cts", ".cjs", ".ts"]),
];

pub fn options() -> ResolveOptions {
    let alias =
        |(built, sources): (&str, &[&str])| (built.into(), sources.iter().map(|&it| it.into()).collect());
    ResolveOptions {
        tsconfig: Some(TsconfigDiscovery::Auto),
        extensions: LANGUAGE.extensions.iter().map(|extension| format!(".{extension}")).collect(),
        extension_alias: WRITTEN_AS.map(alias).into(),
        // Installed packages are known by name, and never read.
        modules: Vec::new(),
        node_path: false,
        symlinks: false,
        ..ResolveOptions::default()
    }
}

/// `None` for a style sheet, an image or a file of types.
fn code_or_data(resolution: Resolution) -> Option<PathBuf> {
    let path = resolution.into_path_buf();
    let is_data = path.extension().is_some_and(|extension| extension == "json");
    (is_data || LANGUAGE.owns(&path) && !path.to_str()?.ends_with(".d.ts")).then_some(path)
}

impl Project<'_> {
    /// What the file `from` imports. `None` for a library, or a file that is not there.
    pub fn resolve(&self, from: &Path, specifier: &str) -> Option<PathBuf> {
        let (folder, mut resolved) = (from.parent()?, self.resolved.borrow_mut());
        let look_up = || {
            if specifier.starts_with('.') || Path::new(specifier).is_absolute() {
                let is_own = specifier.starts_with('.')
                    || self.roots.iter().any(|it| Path::new(specifier).starts_with(it));
                let path = is_own.then(|| without_dots(&folder.join(specifier)))?;
                return match path.ends_with("package.json") {
                    true => self.file(&path).map(|_| path),
                    false => self.settled(|it| it.resolve(folder, specifier)),
                };
            }
            let aliased = self.settled(|it| it.resolve_file(from, specifier));
            aliased
                .or_else(|| self.through_imports(folder, specifier))
                .or_else(|| self.in_workspace(folder, specifier))
        };
        resolved.entry((folder.into(), specifier.into())).or_insert_with(look_up).clone()
    }

    fn file_for(&self, path: &Path) -> Option<PathBuf> {
        let path = without_dots(path);
        let specifier = format!("./{}", path.file_name()?.to_str()?);
        let folder = path.parent()?;
        self.settled(|it| it.resolve(folder, &specifier))
    }

    /// The resolver's answer, once it has seen every file that it asks for.
    fn settled(
        &self,
        ask: impl Fn(&ResolverGeneric<Disk>) -> Result<Resolution, ResolveError>,
    ) -> Option<PathBuf> {
        loop {
            let answer = ask(&self.resolver);
            if !self.disk.catch_up(self.files) {
                return code_or_data(answer.ok()?);
            }
            self.resolver.clear_cache();
        }
    }

    /// Prefers the source of a built file.
    fn source_for(&self, root: &Path, target: &str) -> Option<PathBuf> {
        let target = target.trim_start_matches("./");
        let built = ["dist/", "build/", "lib/", "out/"].iter().find_map(|folder| target.strip_prefix(folder));
        let sources = built.into_iter().flat_map(|rest| [root.join("src").join(rest), root.join(rest)]);
        sources.chain([root.join(target)]).find_map(|path| self.file_for(&path))
    }

    /// A `#name` from the manifest's `imports`.
    fn through_imports(&self, folder: &Path, specifier: &str) -> Option<PathBuf> {
        let (root, manifest) =
            folder.ancestors().find_map(|root| Some((root, self.json(&root.join("package.json"))?)))?;
        manifest.get("imports")?.members().iter().find_map(|import| {
            let star = wildcard(&import.key, specifier)?;
            strings_in(&import.value)
                .iter()
                .find_map(|target| self.source_for(root, &target.replace('*', star)))
        })
    }

    fn in_workspace(&self, folder: &Path, specifier: &str) -> Option<PathBuf> {
        let name = package_name(specifier);
        // In the SDK's own repository, it is still the SDK.
        if name.starts_with("@modelcontextprotocol/") || name == "fastmcp" || name == "zod" {
            return None;
        }
        let is_it = |root: &PathBuf| {
            self.json(&root.join("package.json"))
                .is_some_and(|manifest| manifest.get_str("name") == Some(name))
        };
        let root = self.roots.iter().find(|root| is_it(root)).cloned().or_else(|| {
            let range = self.requirement(folder, name)?;
            let is_local = ["workspace:", "file:", "link:", "*"].iter().any(|mark| range.starts_with(mark));
            let short = name.rsplit('/').next().filter(|_| is_local)?;
            let beside = |folder: &Path| [folder.join(short), folder.join("packages").join(short)];
            let linked = folder.ancestors().map(|folder| folder.join("node_modules").join(name));
            folder.ancestors().flat_map(beside).chain(linked).find(is_it)
        })?;
        let manifest = self.json(&root.join("package.json"))?;
        let subpath = format!(".{}", &specifier[name.len()..]);
        entry_points(&manifest, &subpath).iter().find_map(|target| self.source_for(&root, target))
    }
}

/// `@scope/name` or `name`, without a subpath.
pub fn package_name(specifier: &str) -> &str {
    let slashes = usize::from(specifier.starts_with('@'));
    specifier.match_indices('/').nth(slashes).map_or(specifier, |(at, _)| &specifier[..at])
}
