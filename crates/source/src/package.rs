//! Which files make up one server, and which are not part of any.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use toolvet_core::fault::Fault;
use toolvet_core::{Fact, Files, SourceFile, Span};

use crate::anchors::Anchors;

const TEST_FOLDERS: &[&str] =
    &["test", "tests", "__tests__", "__mocks__", "__fixtures__", "fixtures", "testdata", "e2e", "evals"];
const BUILD_FOLDERS: &[&str] = &["dist", "build", "out", "target", "obj", "coverage", ".next"];

/// The files of one language under one manifest.
pub struct Package {
    /// The folder of the manifest or, for files under none, the folder that holds them all.
    pub root: PathBuf,
    /// Sorted, without tests and build output.
    pub paths: Vec<PathBuf>,
}

/// Groups files by the nearest folder that has one of `manifests`.
///
/// Tests and build output are told by the part of a path below `base`, so that one who asks for
/// `tests/server` or `dist` alone gets it.
pub fn group<'a>(
    paths: impl IntoIterator<Item = &'a PathBuf>,
    base: &Path,
    manifests: &[&str],
    files: &dyn Files,
) -> Vec<Package> {
    let mut has_manifest: FxHashMap<&Path, bool> = FxHashMap::default();
    let mut groups: BTreeMap<Option<&Path>, Vec<PathBuf>> = BTreeMap::new();
    for path in paths.into_iter().filter(|path| !is_test(path, base)) {
        let root = path.ancestors().skip(1).find(|&folder| {
            let look = || manifests.iter().any(|name| files.read(&folder.join(name)).is_some());
            *has_manifest.entry(folder).or_insert_with(look)
        });
        if !is_built(path, root.unwrap_or(base), base) {
            groups.entry(root).or_default().push(path.clone());
        }
    }
    let packages = groups.into_iter().map(|(root, mut paths)| {
        paths.sort();
        paths.dedup();
        let holder = || common_ancestor(paths.iter().filter_map(|path| path.parent()));
        Package { root: root.map_or_else(holder, Path::to_path_buf), paths }
    });
    packages.collect()
}

/// The fault of a package's file that gives no text. Nothing tells whether it declares tools.
pub fn unreadable<P>(path: &Path, anchors: &mut Anchors<P>) -> Fact {
    let start = anchors.add(Span::new(&SourceFile::new(path, String::new()), 0..0));
    Fact::new(Fault::Undecodable, start)
}

/// Whether a file may have to do with MCP, in any encoding that extends ASCII. One that does not is
/// passed over where it is broken.
pub fn mentions_mcp(bytes: &[u8]) -> bool {
    memchr::memchr2_iter(b'm', b'M', bytes)
        .any(|at| bytes.get(at..at + 3).is_some_and(|it| it.eq_ignore_ascii_case(b"mcp")))
        || ["modelcontextprotocol", "inputSchema", "input_schema"]
            .iter()
            .any(|word| memchr::memmem::find(bytes, word.as_bytes()).is_some())
}

/// The longest path that all of these start with. For one path, that path.
pub fn common_ancestor<'a>(paths: impl IntoIterator<Item = &'a Path>) -> PathBuf {
    let shared = paths.into_iter().reduce(|shared, path| {
        shared.ancestors().find(|ancestor| path.starts_with(ancestor)).unwrap_or(Path::new(""))
    });
    shared.map(Path::to_path_buf).unwrap_or_default()
}

/// Whether the part of `path` below `base` marks it as a test.
pub fn is_test(path: &Path, base: &Path) -> bool {
    let mut parts = path.strip_prefix(base).unwrap_or(path).iter().filter_map(|part| part.to_str());
    let Some(name) = parts.next_back() else { return false };
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    stem == "conftest"
        || name.starts_with("test_") && name.ends_with(".py")
        || [".test", ".spec", ".eval", "_test", "Test", "Tests"].iter().any(|suffix| stem.ends_with(suffix))
        || parts.any(|folder| TEST_FOLDERS.contains(&folder) || folder.ends_with(".Tests"))
}

/// Only a folder at the top of its package counts: `src/tools/build` holds tools.
pub fn is_built(path: &Path, root: &Path, base: &Path) -> bool {
    let in_folder = |name: &&str| path.starts_with(root.join(name)) && !base.starts_with(root.join(name));
    let is_bundle =
        path.file_stem().and_then(|stem| stem.to_str()).is_some_and(|stem| stem.ends_with(".min"));
    BUILD_FOLDERS.iter().any(in_folder) || is_bundle && path != base
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Memory;

    fn grouped(paths: &[&str]) -> Vec<(PathBuf, usize)> {
        let files = Memory::new(&[("a/package.json", ""), ("b/package.json", "")]);
        let paths: Vec<PathBuf> = paths.iter().map(|path| Memory::path(path)).collect();
        let base = common_ancestor(paths.iter().map(PathBuf::as_path));
        let packages = group(&paths, &base, &["package.json"], &files);
        packages.into_iter().map(|package| (package.root, package.paths.len())).collect()
    }

    #[test]
    fn each_manifest_makes_a_package() {
        let paths = ["a/x.ts", "a/src/build/y.ts", "a/dist/x.js", "a/x.test.ts", "b/tests/z.ts", "c/d/z.ts"];
        assert_eq!(grouped(&paths), [(Memory::path("c/d"), 1), (Memory::path("a"), 2)]);
    }

    #[test]
    fn what_is_asked_for_outright_is_read() {
        assert_eq!(grouped(&["a/dist/x.js", "a/dist/y.js"]), [(Memory::path("a"), 2)]);
        assert_eq!(grouped(&["b/tests/z.test.ts"]), [(Memory::path("b"), 1)]);
    }
}
