//! Writes the fixed files: all of them, or none.

use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::FxHashMap;

use super::FileChange;
use crate::Error;
use crate::draft::Draft;
use crate::files::{MAX_LIST_BYTES, decode_file};

/// Stages every file in the encoding that it had before any is replaced. Until then, `stop` ends the
/// work with nothing changed and nothing left behind.
pub fn write_changes(changes: &[FileChange], stop: &AtomicBool) -> Result<(), Error> {
    let untouched = |error: Error| error.help("no file was changed");
    let (mut drafts, mut texts) = (Vec::new(), FxHashMap::default());
    for FileChange { before, after } in changes {
        let path = before.path();
        let (current, encoding) = decode_file(path, MAX_LIST_BYTES).map_err(untouched)?;
        if current != before.text() {
            return Err(untouched(Error::file("fix", path, "it changed while toolvet was running")));
        }
        let draft =
            Draft::stage(path, |file| file.write_all(&encoding.encode(after.text()))).map_err(untouched)?;
        if texts.insert(draft.target().to_owned(), after.text()).is_some_and(|other| other != after.text()) {
            return Err(untouched(Error::file("fix", path, "it is linked to a file that gets other fixes")));
        }
        drafts.push(draft);
        if stop.load(Ordering::Relaxed) {
            return Err(untouched(Error::new("interrupted")));
        }
    }
    drafts.into_iter().enumerate().try_for_each(|(done, draft)| {
        draft.commit().map_err(|error| error.help(format!("{done} of {} files were fixed", changes.len())))
    })
}
