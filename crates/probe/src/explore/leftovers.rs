//! Takes away what a run put at the names that it made up, and tells of what else it left.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use toolvet_core::text::{code, count, list};

use super::disk::Disk;

/// A file system's clock runs a tick behind the system's.
const TICK: Duration = Duration::from_millis(20);

pub struct Leftovers {
    started: SystemTime,
    /// The server's folders, and what they held before any call.
    folders: BTreeSet<PathBuf>,
    held: BTreeSet<PathBuf>,
}

impl Leftovers {
    pub fn watch(disk: &Disk, recording: Option<&Path>) -> Self {
        let folders: BTreeSet<PathBuf> = disk.folders().map(Path::to_owned).collect();
        let recording = recording.and_then(|path| std::path::absolute(path).ok());
        let held = folders.iter().flat_map(|folder| entries(folder)).chain(recording).collect();
        Self { started: SystemTime::now() - TICK, folders, held }
    }

    /// A notice of what stays. Names of the server's own choosing are only listed, where `lists_others`.
    pub fn clear_up(&self, disk: &Disk, lists_others: bool) -> Option<String> {
        disk.minted.iter().rev().for_each(|path| self.remove(path));
        let others = self.folders.iter().filter(|_| lists_others).flat_map(|folder| entries(folder));
        let stuck = disk.minted.iter().filter(|path| path.symlink_metadata().is_ok()).cloned();
        let left: BTreeSet<PathBuf> = others.filter(|path| !self.held.contains(path)).chain(stuck).collect();
        let names =
            left.iter().filter_map(|path| Some(code(&path.file_name()?.to_string_lossy()).to_string()));
        (!left.is_empty()).then(|| {
            format!(
                "the run left {} in the server's folders: {}",
                count(left.len(), "new name"),
                list(names, "and")
            )
        })
    }

    /// Follows no link. What is older than the run was moved here, and is the user's.
    fn remove(&self, path: &Path) {
        let Ok(metadata) = path.symlink_metadata() else { return };
        if [metadata.created(), metadata.modified()].into_iter().flatten().any(|time| time < self.started) {
            return;
        }
        if metadata.is_dir() {
            entries(path).for_each(|entry| self.remove(&entry));
        }
        let _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path));
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Endpoint, StdioServer};

    #[test]
    fn removes_what_is_new_under_a_made_up_name_and_lists_the_rest() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        let mut disk = Disk::new(&Endpoint::Stdio(StdioServer { cwd: Some(path("")), ..Default::default() }));
        fs::File::create(path("old.txt")).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        let before = Leftovers::watch(&disk, None);
        assert!(disk.claim("reports") && disk.claim("moved"));
        fs::create_dir_all(path("reports/deep")).unwrap();
        fs::write(path("reports/deep/a.txt"), "").unwrap();
        fs::create_dir(path("moved")).unwrap();
        fs::rename(path("old.txt"), path("moved/old.txt")).unwrap();
        fs::write(path("own.mp3"), "").unwrap();

        let notice = before.clear_up(&disk, true).unwrap();
        assert!(notice.ends_with("`moved` and `own.mp3`"), "{notice}");
        assert!(!path("reports").exists() && path("moved/old.txt").exists() && path("own.mp3").exists());
    }
}
