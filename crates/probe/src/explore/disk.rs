//! Real paths for path parameters, and new ones that are sure to overwrite nothing.

use std::fs;
use std::path::{Path, PathBuf};

use toolvet_core::text::without_verbatim_prefix;

use super::file_kind;
use crate::Endpoint;

const MAX_ROOTS: usize = 4;
const MAX_VISITED: usize = 200;
const MAX_FILE_BYTES: u64 = 32 * 1024;
/// An empty office document is larger than that.
const MAX_DOCUMENT_BYTES: u64 = 256 * 1024;

#[derive(Default)]
pub struct Disk {
    /// The working folder of a server that shares our file system.
    cwd: Option<PathBuf>,
    /// The folders that the server works in, the best attested first.
    pub roots: Vec<String>,
    /// Small files under them, or else under the working folder, each with its path from its root.
    pub files: Vec<(String, String)>,
    /// Whether the server has said that it takes absolute paths only.
    pub wants_absolute: bool,
    /// Paths that did not exist when the probe made them up.
    pub minted: Vec<PathBuf>,
}

impl Disk {
    pub fn new(endpoint: &Endpoint) -> Self {
        let Endpoint::Stdio(server) = endpoint else { return Self::default() };
        let cwd = std::path::absolute(server.cwd.as_deref().unwrap_or(Path::new("."))).unwrap_or_default();
        let mut disk = Self { cwd: Some(cwd.clone()), ..Self::default() };
        // Later arguments are the server's own, and earlier ones its launcher's.
        for argument in server.command.iter().skip(1).filter_map(|argument| argument.rsplit('=').next()) {
            if let Some(root) = fs::canonicalize(cwd.join(argument)).ok().filter(|_| !argument.is_empty()) {
                disk.add_root(&without_verbatim_prefix(&root.to_string_lossy()));
            }
        }
        if disk.roots.is_empty() {
            disk.files = files_under(&cwd);
        }
        disk
    }

    /// A path in the working folder, spelt out in full. An empty name gives the folder.
    pub fn absolute(&self, name: &str) -> Option<String> {
        let path: PathBuf = self.cwd.as_ref()?.join(name).components().collect();
        Some(path.to_string_lossy().into_owned())
    }

    /// Takes the absolute paths in a text that says where the server may work.
    pub fn learn_roots(&mut self, text: &str) {
        let is_absolute =
            |word: &&str| word.len() > 1 && (word.starts_with('/') || Path::new(word).is_absolute());
        let lines = text.lines().map(str::trim).filter(|line| self.cwd.is_some() && Path::new(line).is_dir());
        let words = text
            .split(|c: char| c.is_whitespace() || "\"',[]".contains(c))
            .map(|word| word.trim_start_matches("file://"));
        let found: Vec<&str> = lines.chain(words).filter(is_absolute).take(MAX_ROOTS).collect();
        found.into_iter().rev().for_each(|root| self.add_root(root));
    }

    fn add_root(&mut self, root: &str) {
        if self.cwd.is_some() && !Path::new(root).is_dir() {
            return;
        }
        self.roots.retain(|known| known != root);
        self.roots.insert(0, root.into());
        self.roots.truncate(MAX_ROOTS);
        if self.cwd.is_some() {
            self.files = self.roots.iter().flat_map(|root| files_under(Path::new(root))).collect();
        }
    }

    pub fn exists(&self, path: &str) -> bool {
        self.places(path).any(|place| place.symlink_metadata().is_ok())
    }

    /// Whether this run made the path up, so that whatever is there now is its own.
    pub fn is_minted(&self, path: &str) -> bool {
        self.places(path).any(|place| self.minted.contains(&place))
    }

    /// Claims a path, unless something is there.
    pub fn claim(&mut self, path: &str) -> bool {
        let is_free = !self.exists(path);
        if is_free {
            self.minted.extend(self.places(path).collect::<Vec<_>>());
        }
        is_free
    }

    /// The local folders that the server works in.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.cwd.iter().flat_map(|cwd| self.roots.iter().map(Path::new).chain([cwd.as_path()]))
    }

    /// Where a path that the server is given may lead.
    fn places(&self, path: &str) -> impl Iterator<Item = PathBuf> {
        self.folders().map(move |folder| folder.join(path))
    }
}

/// Hidden files are passed over: that is where credentials are kept.
fn files_under(root: &Path) -> Vec<(String, String)> {
    let (mut folders, mut files, mut visited) =
        (std::collections::VecDeque::from([root.to_owned()]), Vec::new(), 0);
    while let Some(folder) = folders.pop_front().filter(|_| visited < MAX_VISITED) {
        let mut entries: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().take(5000).collect();
        entries.sort_by_key(fs::DirEntry::file_name);
        for entry in entries
            .into_iter()
            .filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
            .take(MAX_VISITED)
        {
            visited += 1;
            let (path, Ok(metadata)) = (entry.path(), entry.metadata()) else { continue };
            if metadata.is_dir() && entry.file_name() != "node_modules" {
                folders.push_back(path);
            } else if metadata.is_file() && metadata.len() <= size_limit(&path) {
                let relative = path.strip_prefix(root).unwrap_or(&path).to_string_lossy().into_owned();
                files.push((path.to_string_lossy().into_owned(), relative));
            }
        }
    }
    files
}

fn size_limit(path: &Path) -> u64 {
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    if file_kind::is_document(&extension) { MAX_DOCUMENT_BYTES } else { MAX_FILE_BYTES }
}
