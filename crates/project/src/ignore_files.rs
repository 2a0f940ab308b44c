//! `.gitignore` and its like. The walker's own reader would follow a link to a device or a pipe, which
//! Git can store.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rustc_hash::FxHashMap;

use crate::files::{MAX_SOURCE_BYTES, decode_path};

/// A later line wins, and so does a later file.
const NAMES: [&str; 3] = [".git/info/exclude", ".gitignore", ".ignore"];

/// For each folder, the rules that hold in it, nearest first.
#[derive(Default)]
pub struct IgnoreFiles(Mutex<FxHashMap<PathBuf, Rules>>);

type Rules = Arc<[Arc<Gitignore>]>;

impl IgnoreFiles {
    /// `path` is absolute.
    pub fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        let rules = rules_in(path.parent(), &mut self.0.lock().unwrap_or_else(PoisonError::into_inner));
        let mut matches = rules.iter().map(|rules| rules.matched(path, is_folder));
        matches.find(|found| !found.is_none()).is_some_and(|found| found.is_ignore())
    }
}

fn rules_in(folder: Option<&Path>, known: &mut FxHashMap<PathBuf, Rules>) -> Rules {
    let Some(folder) = folder else { return Rules::default() };
    if let Some(rules) = known.get(folder) {
        return Arc::clone(rules);
    }
    let outer = rules_in(folder.parent(), known);
    let rules = match read(folder) {
        Some(own) => [Arc::new(own)].into_iter().chain(outer.iter().cloned()).collect(),
        None => outer,
    };
    known.insert(folder.into(), Arc::clone(&rules));
    rules
}

/// Like Git, it follows no link, and passes over a line that is no pattern.
fn read(folder: &Path) -> Option<Gitignore> {
    let paths = NAMES.iter().map(|name| folder.join(name));
    let files = paths.filter(|path| path.symlink_metadata().is_ok_and(|metadata| metadata.is_file()));
    let texts: Vec<String> =
        files.filter_map(|path| Some(decode_path(&path, MAX_SOURCE_BYTES).ok()?.0)).collect();
    let mut builder = (!texts.is_empty()).then(|| GitignoreBuilder::new(folder))?;
    for line in texts.iter().flat_map(|text| text.lines()) {
        let _ = builder.add_line(None, line);
    }
    builder.build().ok()
}
