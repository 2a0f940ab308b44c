//! The files under a folder that may hold definitions.

use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};

use crate::Config;
use crate::ignore_files::IgnoreFiles;

/// In a fixed order. `.gitignore` is honoured, in a checkout or not.
pub fn files_under(folder: &Path, config: &Config, notices: &mut Vec<String>) -> Vec<PathBuf> {
    let config = config.clone();
    let is_wanted = move |path: &Path| !config.excludes(path);
    let noted = |error| notices.push(format!("skipped {error}"));
    walk(folder, is_wanted, noted).collect()
}

/// The first of a folder's own files, found without listing the rest.
pub fn first_file_under(folder: &Path) -> Option<PathBuf> {
    walk(folder, |_| true, drop).next()
}

/// Whether a check of `folder` comes to `file`, unless `exclude` names it.
pub fn is_found_under(folder: &Path, file: &Path) -> bool {
    let file = file.to_path_buf();
    walk(folder, move |path| file.starts_with(path), drop).next().is_some()
}

/// Whether a path leads through a folder of other people's code.
pub fn is_foreign(path: &Path) -> bool {
    path.iter().any(|part| part == "node_modules" || part == "site-packages")
}

fn walk(
    folder: &Path,
    is_wanted: impl Fn(&Path) -> bool + Send + Sync + 'static,
    mut on_error: impl FnMut(ignore::Error),
) -> impl Iterator<Item = PathBuf> {
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false).sort_by_file_name(Ord::cmp);
    let ignore_files = IgnoreFiles::default();
    let is_ignored = move |entry: &DirEntry| {
        ignore_files.ignores(entry.path(), entry.file_type().is_some_and(|kind| kind.is_dir()))
    };
    walk.filter_entry(move |entry| is_wanted(entry.path()) && !is_ignored(entry) && !is_passed_over(entry));
    let entries = walk.build().filter_map(move |entry| entry.map_err(&mut on_error).ok());
    entries.filter(is_file).map(DirEntry::into_path)
}

fn is_file(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_file() || (kind.is_symlink() && entry.path().is_file()))
}

/// Other people's code, and the hidden folders, environments and caches of tools.
fn is_passed_over(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.file_type().is_some_and(|kind| kind.is_dir())
        && (is_foreign(entry.file_name().as_ref())
            || name == "__pycache__"
            || (name.starts_with('.') && name != ".well-known")
            || ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"]
                .iter()
                .any(|marker| entry.path().join(marker).exists()))
}
