//! From an import's specifier to a source file.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use toolvet_core::text::without_dots;

use super::Project;
use super::manifest::{entry_points, strings_in, wildcard};
use crate::typescript::LANGUAGE;

/// `extends` may loop.
const MAX_CONFIGS: usize = 8;

impl Project<'_> {
    /// `None` for a library, or a file that is not there.
    pub fn resolve(&self, folder: &Path, specifier: &str) -> Option<PathBuf> {
        let mut resolved = self.resolved.borrow_mut();
        resolved
            .entry((folder.into(), specifier.into()))
            .or_insert_with(|| self.look_up(folder, specifier))
            .clone()
    }

    fn look_up(&self, folder: &Path, specifier: &str) -> Option<PathBuf> {
        if specifier.starts_with('.') || self.roots.iter().any(|root| Path::new(specifier).starts_with(root))
        {
            return self.file_for(&folder.join(specifier));
        }
        self.through_tsconfig(folder, specifier)
            .or_else(|| self.through_imports(folder, specifier))
            .or_else(|| self.in_workspace(folder, specifier))
    }

    fn file_for(&self, path: &Path) -> Option<PathBuf> {
        let path = without_dots(path);
        let name = path.file_name()?.to_str()?;
        if name.ends_with(".d.ts") {
            return None;
        }
        let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
        // An import names the file that the compiler will write.
        let written_as: &[&str] = match extension {
            "js" | "jsx" => &["ts", "tsx", "js", "jsx"],
            "mjs" => &["mts", "mjs", "ts"],
            "cjs" => &["cts", "cjs", "ts"],
            "ts" | "tsx" | "mts" | "cts" | "json" => &[extension],
            _ => &[],
        };
        let extended = |base: PathBuf| {
            LANGUAGE.extensions.iter().map(move |extension| {
                let mut name = OsString::from(&base);
                name.extend([".".as_ref(), std::ffi::OsStr::new(extension)]);
                PathBuf::from(name)
            })
        };
        let renamed = written_as.iter().map(|extension| path.with_extension(extension));
        let mut candidates = renamed.chain(extended(path.clone())).chain(extended(path.join("index")));
        candidates.find(|candidate| self.file(candidate).is_some())
    }

    /// Prefers the source of a built file.
    fn source_for(&self, root: &Path, target: &str) -> Option<PathBuf> {
        let target = target.trim_start_matches("./");
        let built = ["dist/", "build/", "lib/", "out/"].iter().find_map(|folder| target.strip_prefix(folder));
        let sources = built.into_iter().flat_map(|rest| [root.join("src").join(rest), root.join(rest)]);
        sources.chain([root.join(target)]).find_map(|path| self.file_for(&path))
    }

    fn through_tsconfig(&self, folder: &Path, specifier: &str) -> Option<PathBuf> {
        let names = folder
            .ancestors()
            .flat_map(|folder| ["tsconfig.json", "jsconfig.json"].map(|name| folder.join(name)));
        let mut path = names.into_iter().find(|path| self.json(path).is_some())?;
        for _ in 0..MAX_CONFIGS {
            let (config, home) = (self.json(&path)?, path.parent()?);
            let base_url = config.pointer("/compilerOptions/baseUrl").and_then(|url| url.as_str());
            let base = home.join(base_url.unwrap_or("."));
            let aliases =
                config.pointer("/compilerOptions/paths").map(|paths| paths.members()).unwrap_or_default();
            let aliased = aliases.iter().find_map(|alias| {
                let star = wildcard(&alias.key, specifier)?;
                strings_in(&alias.value)
                    .iter()
                    .find_map(|target| self.file_for(&base.join(target.replace('*', star))))
            });
            if let Some(found) =
                aliased.or_else(|| base_url.and_then(|_| self.file_for(&base.join(specifier))))
            {
                return Some(found);
            }
            let parent = *strings_in(config.get("extends")?).last()?;
            path = without_dots(&home.join(format!("{}.json", parent.trim_end_matches(".json"))));
        }
        None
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
