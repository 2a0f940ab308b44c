//! Reads the layers, to tell what the server did to files.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

use toolvet_core::transcript::{FileAction, FileChange};

/// The layers are read after every call, so what is large and of no interest is passed over.
const UNWATCHED: [&str; 5] = ["__pycache__", ".cache", ".npm", "node_modules", ".git/objects"];
const MAX_ENTRIES: usize = 20_000;
const MAX_CHANGES: usize = 20;
const MAX_COMPARED_BYTES: u64 = 1024 * 1024;

pub struct Layers {
    folder: OwnedFd,
    roots: Vec<PathBuf>,
    cwd: PathBuf,
    home: Option<PathBuf>,
    seen: BTreeMap<PathBuf, Entry>,
}

#[derive(Clone, Copy, PartialEq)]
enum Entry {
    Folder,
    File {
        modified: (i64, i64),
        length: u64,
    },
    /// Hides what the machine has there.
    Whiteout,
}

impl Entry {
    fn of(metadata: &Metadata) -> Self {
        match metadata.file_type() {
            kind if kind.is_dir() => Self::Folder,
            kind if kind.is_char_device() => Self::Whiteout,
            _ => Self::File { modified: (metadata.mtime(), metadata.mtime_nsec()), length: metadata.len() },
        }
    }
}

impl Layers {
    pub fn new(folder: OwnedFd, roots: Vec<PathBuf>, cwd: PathBuf, home: Option<PathBuf>) -> Self {
        Self { folder, roots, cwd, home, seen: BTreeMap::new() }
    }

    pub fn changes(&mut self) -> Vec<FileChange> {
        let mut before = std::mem::take(&mut self.seen);
        let mut changes = Vec::new();
        let layer = |index| PathBuf::from(format!("/proc/self/fd/{}/{index}", self.folder.as_raw_fd()));
        let mut folders: Vec<_> =
            self.roots.iter().enumerate().map(|(index, root)| (layer(index), root.clone())).collect();
        while let Some((folder, place)) = folders.pop() {
            for item in fs::read_dir(folder).into_iter().flatten().flatten() {
                if self.seen.len() >= MAX_ENTRIES {
                    return Vec::new();
                }
                let Ok(metadata) = item.metadata() else { continue };
                let (path, entry) = (place.join(item.file_name()), Entry::of(&metadata));
                if UNWATCHED.iter().any(|name| path.ends_with(name)) {
                    continue;
                }
                let old = before.remove(&path);
                if old != Some(entry) {
                    changes
                        .extend(action(entry, old, &item.path(), &path).map(|action| (path.clone(), action)));
                }
                if entry == Entry::Folder {
                    folders.push((item.path(), path.clone()));
                }
                self.seen.insert(path, entry);
            }
        }
        let gone = before.into_iter().filter(|(_, entry)| *entry != Entry::Whiteout);
        changes.extend(gone.map(|(path, _)| (path, FileAction::Removed)));
        changes.sort();
        // A new folder goes without saying where something in it is new.
        changes.dedup_by(|inner, outer| {
            let is_within = inner.0.starts_with(&outer.0);
            if is_within && outer.1 == FileAction::Created {
                std::mem::swap(inner, outer);
            }
            is_within
        });
        let mut changes: Vec<_> = changes
            .into_iter()
            .map(|(path, action)| FileChange { path: self.shown(&path), action })
            .collect();
        changes.sort_by_key(|change| change.path.starts_with('.') || change.path.contains("/."));
        changes.truncate(MAX_CHANGES);
        changes
    }

    fn shown(&self, path: &Path) -> String {
        let in_cwd =
            path.strip_prefix(&self.cwd).ok().filter(|rest| self.cwd.parent().is_some() && *rest != "");
        let in_home = || Some(Path::new("~").join(path.strip_prefix(self.home.as_ref()?).ok()?));
        in_cwd.map(Path::to_owned).or_else(in_home).unwrap_or_else(|| path.into()).to_string_lossy().into()
    }
}

/// `copy` is the entry in its layer, and `path` what it stands for.
fn action(entry: Entry, old: Option<Entry>, copy: &Path, path: &Path) -> Option<FileAction> {
    let original = path.symlink_metadata().ok();
    match (entry, old, original) {
        (Entry::Whiteout, ..) => Some(FileAction::Removed),
        (_, Some(Entry::Whiteout), _) | (_, None, None) => Some(FileAction::Created),
        (Entry::Folder, ..) => None,
        // A file is copied up as soon as it is opened for writing, and may be saved just as it was.
        (Entry::File { length, .. }, _, Some(original))
            if Entry::of(&original) == entry
                || (original.is_file()
                    && original.len() == length
                    && length <= MAX_COMPARED_BYTES
                    && copy.symlink_metadata().is_ok_and(|copy| copy.is_file())
                    && fs::read(copy).ok() == fs::read(path).ok()) =>
        {
            None
        }
        _ => Some(FileAction::Changed),
    }
}
