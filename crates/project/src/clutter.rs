//! Tells a server from what its repository holds besides: examples, copies, documentation and tests.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use toolvet_core::manifest::ManifestKind;
use toolvet_core::text::list;
use toolvet_core::{Files, Json, Origin, Reading, SourceFile};

use crate::files::Overlay;
use crate::manifest::{self, sdk};
use crate::{Config, paths};

const TESTS: &[&str] = &["test", "tests", "testdata", "fixtures", "e2e", "evals"];
const COPIES: &[&str] =
    &["example", "examples", "vendor", "_vendor", "vendored", "third_party", "third-party"];
/// Only at the top of a package: `src/tools/docs` holds tools.
const EXTRAS: &[&str] = &[
    "doc",
    "docs",
    "site",
    "website",
    "sample",
    "samples",
    "demo",
    "demos",
    "benchmark",
    "benchmarks",
    "evaluation",
];
const PACKAGE_NAMES: [(ManifestKind, &str); 4] = [
    (ManifestKind::Npm, "/name"),
    (ManifestKind::Python, "/project/name"),
    (ManifestKind::Cargo, "/package/name"),
    (ManifestKind::Go, "/module"),
];
const SHIPPED: &[&str] = &["manifest.json", "server.json", "server-card.json", "smithery.yaml"];

/// A folder that the user named, less the named folders inside it.
pub struct Folder {
    pub root: PathBuf,
    /// Every file in it, clutter included.
    files: Vec<PathBuf>,
    /// The folder that marks each file as clutter, if one does.
    asides: Vec<Option<Aside>>,
    /// The manifests of its own packages that name an MCP SDK.
    pub sdk_manifests: Vec<PathBuf>,
}

#[derive(Clone)]
struct Aside {
    folder: PathBuf,
    is_test: bool,
    /// Without a manifest, a server is named by the folder that holds all of its source. Baselines
    /// store that name, so such source stays whole.
    is_in_package: bool,
}

impl Folder {
    pub fn new(root: &Path, files: Vec<PathBuf>, config: &Config, overlay: &Overlay) -> Self {
        let manifests = || files.iter().filter(|file| sdk::is_manifest(file));
        let mut packages: BTreeSet<&Path> = manifests().filter_map(|file| file.parent()).collect();
        if !packages.contains(root) && root.ancestors().skip(1).any(sdk::is_package) {
            packages.insert(root);
        }
        let copies = copies(&files, &packages);
        let asides: Vec<_> = files
            .iter()
            .map(|file| aside(file, root, &packages, &copies).filter(|_| !config.includes(file)))
            .collect();
        let own = files.iter().zip(&asides).filter(|(_, aside)| aside.is_none()).map(|(file, _)| file);
        let sdk_manifests = own.filter(|file| sdk::is_named_by(file, overlay)).cloned().collect();
        Self { root: root.into(), files, asides, sdk_manifests }
    }

    fn entries(&self) -> impl Iterator<Item = (&PathBuf, Option<&Aside>)> {
        self.files.iter().zip(self.asides.iter().map(Option::as_ref))
    }

    /// The files that are no part of the server's source, should it have one.
    pub fn spare_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.entries().filter(|(_, aside)| aside.is_some_and(|it| it.is_in_package)).map(|(file, _)| file)
    }

    /// The files of the server itself.
    pub fn own_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.entries().filter(|(_, aside)| aside.is_none()).map(|(file, _)| file)
    }

    /// Whether it is a project with a server in source, read or not.
    pub fn has_server(&self, from_source: &[Reading]) -> bool {
        let has_source = self.own_files().any(|file| toolvet_source::is_source(file));
        let is_here = |package: &Path| package.starts_with(&self.root) || self.root.starts_with(package);
        let mut served = from_source.iter().filter(|reading| !reading.catalog.subjects.is_empty());
        !self.sdk_manifests.is_empty()
            || has_source && served.any(|it| it.path.as_deref().is_some_and(is_here))
    }

    /// Takes out the saved lists that are not the server's. Returns the line that names them, and the
    /// folders of the definitions in spare source.
    pub fn pass_over(
        &self,
        readings: &mut Vec<Reading>,
        config: &Config,
        overlay: &Overlay,
    ) -> Option<String> {
        let entries: FxHashMap<&Path, _> =
            self.entries().map(|(file, aside)| (file.as_path(), aside)).collect();
        let mut passed = BTreeSet::new();
        let (served, mut code) = (source_tools(readings), None);
        readings.retain(|reading| {
            let place = reading.path.as_deref().filter(|_| reading.catalog.origin == Origin::Saved);
            let Some((&path, aside)) = place.and_then(|path| entries.get_key_value(path)) else {
                return true;
            };
            let is_copy = || reading.catalog.tools().all(|(_, tool)| served.contains(tool.name()));
            let is_kept = config.includes(path)
                || aside.is_none()
                    && (is_shipped(path)
                        || !is_copy() && is_loaded(path, code.get_or_insert_with(|| self.code(overlay))));
            if !is_kept {
                passed.insert(aside.map_or(path, |aside| &aside.folder));
            }
            is_kept
        });
        let spare = self.entries().filter(|(file, aside)| {
            aside.is_some_and(|it| it.is_in_package && !it.is_test) && toolvet_source::is_source(file)
        });
        let spare: Vec<PathBuf> = spare.map(|(file, _)| file.clone()).collect();
        if spare.iter().any(|file| overlay.mentions_mcp(file)) {
            let (unread, imported) =
                (defining_files(&toolvet_source::read(&spare, overlay)), defining_files(readings));
            let asides = unread.difference(&imported).filter_map(|file| *entries.get(file.as_path())?);
            passed.extend(asides.map(|aside| aside.folder.as_path()));
        }
        (!passed.is_empty()).then(|| {
            format!(
                "passed over the definitions in {}, which are not the server's; name a path, or add it to `include`, to have it linted",
                list(passed.into_iter().map(paths::shown), "and")
            )
        })
    }

    /// The text of the server's source. Scripts and tests write lists more often than they serve them.
    pub fn code(&self, overlay: &Overlay) -> Vec<Arc<SourceFile>> {
        let is_served = |file: &&PathBuf| {
            let relative = file.strip_prefix(&self.root).unwrap_or(file);
            let stem = file.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
            (toolvet_source::is_source(file) || toolvet_source::is_searchable(file))
                && !relative.iter().any(|part| part == "scripts")
                && !stem.split(['.', '_']).any(|word| matches!(word, "test" | "spec"))
        };
        self.own_files().filter(is_served).filter_map(|file| overlay.read(file)).collect()
    }

    /// A line on the packages that build on an MCP SDK and gave no tools. Beside a server that was
    /// read, such a package in a language with a reader is most likely a client.
    pub fn unread_packages(&self, readings: &[Reading]) -> Option<String> {
        let has_tools = |reading: &&Reading| reading.catalog.tools().next().is_some();
        let has_reader = |manifest: &Path| {
            let name = manifest.file_name().unwrap_or_default();
            let mut languages = self.own_files().filter_map(|file| toolvet_source::manifests(file));
            languages.any(|names| names.iter().any(|known| name == *known))
        };
        let is_any_read = readings.iter().any(|reading| has_tools(&reading))
            || !readings.is_empty() && readings.iter().all(|reading| reading.catalog.complete);
        let unread = self.sdk_manifests.iter().filter(|manifest| !(is_any_read && has_reader(manifest)));
        let unread = unread.filter(|manifest| !crate::unread::is_build_file(manifest));
        let shown: Vec<String> = unread.map(|manifest| paths::shown(manifest)).collect();
        let verb = if shown.len() == 1 { "names" } else { "name" };
        (!shown.is_empty()).then(|| {
            format!("{} {verb} an MCP SDK, but no tool was read from that source", list(shown, "and"))
        })
    }
}

/// The packages that repeat one above them: its name, and the path of one of its source files.
fn copies<'p>(files: &[PathBuf], packages: &BTreeSet<&'p Path>) -> BTreeSet<&'p Path> {
    let is_copy_of = |inner: &Path, outer: &Path| {
        let has_same_name = |(kind, at): (ManifestKind, &str)| {
            let name = |folder| manifest::tree_in(kind, folder)?.pointer(at)?.as_str().map(String::from);
            name(inner).is_some_and(|own| Some(own) == name(outer))
        };
        let mut sources = files.iter().filter(|file| toolvet_source::is_source(file));
        PACKAGE_NAMES.into_iter().any(has_same_name)
            && sources.any(|file| file.strip_prefix(inner).is_ok_and(|own| outer.join(own).is_file()))
    };
    let is_copy = |inner: &&Path| {
        inner.ancestors().skip(1).any(|outer| packages.contains(outer) && is_copy_of(inner, outer))
    };
    packages.iter().copied().filter(is_copy).collect()
}

/// The outermost folder between `root` and `file` that holds clutter.
fn aside(file: &Path, root: &Path, packages: &BTreeSet<&Path>, copies: &BTreeSet<&Path>) -> Option<Aside> {
    let between = file.ancestors().skip(1).take_while(|folder| *folder != root);
    let marked = between.filter_map(|folder| {
        let (name, parent) = (folder.file_name()?.to_str()?.to_ascii_lowercase(), folder.parent()?);
        let is_test = TESTS.contains(&name.as_str()) || name.starts_with("__") && name.ends_with("__");
        let is_top = parent == root || packages.contains(parent);
        let is_copy = COPIES.contains(&name.as_str()) || copies.contains(folder);
        (is_test || is_copy || is_top && EXTRAS.contains(&name.as_str())).then_some((folder, is_test))
    });
    let (folder, is_test) = marked.last()?;
    let is_in_package = file.ancestors().any(|folder| packages.contains(folder));
    Some(Aside { folder: folder.into(), is_test, is_in_package })
}

fn is_shipped(list: &Path) -> bool {
    list.file_name().is_some_and(|name| SHIPPED.iter().any(|shipped| name == *shipped))
        || list.iter().any(|part| part == ".well-known")
}

/// Whether a string in the code ends in the list's name, or one file names both its folder and its extension.
fn is_loaded(list: &Path, code: &[Arc<SourceFile>]) -> bool {
    const QUOTES: [char; 3] = ['"', '\'', '`'];
    let part = |part: Option<&'_ std::ffi::OsStr>| part.unwrap_or_default().to_string_lossy().into_owned();
    let (name, extension) = (part(list.file_name()), format!(".{}", part(list.extension())));
    let folder = part(list.parent().and_then(Path::file_name));
    let has = |text: &str, word: &str, before: char, after: &[char]| {
        text.match_indices(word).any(|(at, _)| {
            text[..at].ends_with(|last| last == before || QUOTES.contains(&last))
                && text[at + word.len()..].starts_with(|next| after.contains(&next) || QUOTES.contains(&next))
        })
    };
    code.iter().map(|file| file.text()).any(|text| {
        has(text, &name, '/', &[]) || has(text, &extension, '*', &[]) && has(text, &folder, '/', &['/'])
    })
}

/// The names of the tools whose parameters the source gave.
fn source_tools(readings: &[Reading]) -> BTreeSet<String> {
    let catalogs = readings.iter().map(|reading| &reading.catalog).filter(|it| it.origin == Origin::Source);
    let tools = catalogs.flat_map(|catalog| catalog.tools()).map(|(_, tool)| tool);
    let known = tools.filter(|tool| tool.definition.get("inputSchema").is_some_and(Json::is_certain));
    known.map(|tool| tool.name().to_owned()).collect()
}

fn defining_files(readings: &[Reading]) -> BTreeSet<PathBuf> {
    let spans = readings.iter().flat_map(|reading| {
        let subjects = reading.catalog.subjects.iter();
        subjects.filter_map(|subject| reading.locator.span(subject.definition.anchor, None))
    });
    spans.map(|span| span.file.path().to_path_buf()).collect()
}
