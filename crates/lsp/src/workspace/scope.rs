//! What is linted together with a file, so that the result is that of `toolvet check`.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use toolvet_project::config::FILE_NAME;
use toolvet_project::{Config, manifests};

/// Where Go and Rust keep dependencies, into which "go to definition" leads.
const DOWNLOADS: [[&str; 2]; 4] =
    [["pkg", "mod"], [".cargo", "registry"], [".cargo", "git"], [".rustup", "toolchains"]];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Scope {
    pub kind: Kind,
    /// The file or the folder.
    pub path: PathBuf,
    pub config: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// A file that may be a saved tool list.
    List,
    /// A source file that is in no package, with what it imports.
    Script,
    /// The files of the one language that has these manifests, apart from those with another configuration.
    Package(&'static [&'static str]),
    /// Everything under an open configuration, to find the entries that it no longer needs.
    Project,
}

impl Scope {
    /// `None` for other people's code.
    pub fn of(file: &Path, folders: &[PathBuf]) -> Option<Self> {
        if is_foreign(file, folders) {
            return None;
        }
        if is_config(file) {
            return Some(Self {
                kind: Kind::Project,
                path: file.parent()?.into(),
                config: Some(file.into()),
            });
        }
        let config = Config::find(file);
        let Some(names) = manifests(file) else {
            return Some(Self { kind: Kind::List, path: file.into(), config });
        };
        let folder = folder_of(file, folders);
        let roots =
            [manifest_folder(file.parent()?, names).or(folder), config.as_deref().and_then(Path::parent)];
        // A hidden or ignored file is often a built copy, whose tools would clash with the package's own.
        let is_member = |root: &&Path| !file.exists() || toolvet_project::is_found_under(root, file);
        let (kind, path) = match deepest(roots.into_iter().flatten()).filter(is_member) {
            Some(root) => (Kind::Package(names), root.into()),
            None => (Kind::Script, file.into()),
        };
        Some(Self { kind, path, config })
    }

    /// Whether it follows imports, which may lead to any file.
    pub fn is_source(&self) -> bool {
        matches!(self.kind, Kind::Script | Kind::Package(_))
    }

    pub fn files(&self, config: &Config) -> Vec<PathBuf> {
        let under = || toolvet_project::files_under(&self.path, config, &mut Vec::new());
        match self.kind {
            Kind::List | Kind::Script => {
                (!config.excludes(&self.path)).then(|| self.path.clone()).into_iter().collect()
            }
            Kind::Project => Vec::new(),
            Kind::Package(names) => {
                let (own, mut roots) = (manifest_folder(&self.path, names), FxHashMap::default());
                let mut is_own = |folder: &Path| {
                    *roots.entry(folder.to_path_buf()).or_insert_with(|| {
                        manifest_folder(folder, names) == own && Config::find(folder) == self.config
                    })
                };
                let mut files = under();
                files.retain(|file| manifests(file) == Some(names) && file.parent().is_some_and(&mut is_own));
                files
            }
        }
    }
}

pub fn is_config(file: &Path) -> bool {
    file.file_name().is_some_and(|name| name == FILE_NAME)
}

/// A workspace folder is the user's own, wherever it lies.
pub fn is_foreign(file: &Path, folders: &[PathBuf]) -> bool {
    let inside = folder_of(file, folders).and_then(|folder| file.strip_prefix(folder).ok());
    let parts: Vec<_> = file.iter().collect();
    let is_downloaded = || parts.windows(2).any(|pair| DOWNLOADS.iter().any(|names| pair == names));
    toolvet_project::is_foreign(inside.unwrap_or(file)) || inside.is_none() && is_downloaded()
}

/// Cargo marks its `target` so, and rewrites thousands of files there in each build.
pub fn is_cached(file: &Path) -> bool {
    file.ancestors().any(|folder| folder.ends_with("target") && folder.join("CACHEDIR.TAG").exists())
}

/// The innermost workspace folder that holds a file.
pub fn folder_of<'a>(file: &Path, folders: &'a [PathBuf]) -> Option<&'a Path> {
    deepest(folders.iter().map(PathBuf::as_path).filter(|folder| file.starts_with(folder)))
}

fn deepest<'a>(folders: impl Iterator<Item = &'a Path>) -> Option<&'a Path> {
    folders.max_by_key(|folder| folder.components().count())
}

fn manifest_folder<'a>(start: &'a Path, names: &[&str]) -> Option<&'a Path> {
    start.ancestors().find(|folder| names.iter().any(|name| folder.join(name).is_file()))
}
