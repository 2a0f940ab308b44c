//! The next text of a file, written beside it until it is whole.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::{Error, paths};

/// Dropped without a commit, it leaves nothing behind.
pub struct Draft {
    shown: PathBuf,
    target: PathBuf,
    staged: TempPath,
    /// False where a new file could not have the old one's owner or its other names.
    can_replace: bool,
}

impl Draft {
    pub fn stage(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Self, Error> {
        let stage = || {
            let target = fs::canonicalize(path).unwrap_or_else(|_| paths::absolute(path));
            let existing = fs::metadata(&target).ok();
            if existing.as_ref().is_some_and(|metadata| metadata.permissions().readonly()) {
                return Err(io::Error::other("it is read-only"));
            }
            let folder = target.parent().unwrap_or(&target);
            fs::metadata(folder)?;
            // Created like any new file, so that the user's umask applies.
            let mut staged =
                tempfile::Builder::new().prefix(".toolvet-").make_in(folder, |it| File::create_new(it))?;
            let can_replace =
                existing.as_ref().is_none_or(|metadata| can_stand_in(staged.as_file(), metadata));
            if let Some(metadata) = existing {
                staged.as_file().set_permissions(metadata.permissions())?;
            }
            if !can_replace {
                File::options().write(true).open(&target)?;
            }
            let mut buffered = io::BufWriter::new(staged.as_file_mut());
            write(&mut buffered)?;
            buffered.into_inner()?.sync_all()?;
            Ok(Self { shown: path.into(), target, staged: staged.into_temp_path(), can_replace })
        };
        stage().map_err(|cause| Error::file("write", path, cause))
    }

    /// With its links resolved.
    pub fn target(&self) -> &Path {
        &self.target
    }

    pub fn commit(self) -> Result<(), Error> {
        let failure = |cause: io::Error| Error::file("write", &self.shown, cause);
        if self.can_replace {
            return self.staged.persist(&self.target).map_err(|cause| failure(cause.into()));
        }
        let overwrite = || {
            let mut target = File::options().write(true).open(&self.target)?;
            let length = io::copy(&mut File::open(&self.staged)?, &mut target)?;
            target.set_len(length)?;
            target.sync_all()
        };
        overwrite().map_err(|cause| match self.staged.keep() {
            Ok(kept) => {
                failure(io::Error::other(format!("its new text is kept in {}: {cause}", paths::shown(&kept))))
            }
            Err(_) => failure(cause),
        })
    }
}

/// Gives `new` the owner of `old`, and says whether a rename then loses nothing.
#[cfg(unix)]
fn can_stand_in(new: &File, old: &Metadata) -> bool {
    use std::os::unix::fs::{MetadataExt, fchown};
    let is_owned = new.metadata().is_ok_and(|own| (own.uid(), own.gid()) == (old.uid(), old.gid()));
    old.nlink() <= 1 && (is_owned || fchown(new, Some(old.uid()), Some(old.gid())).is_ok())
}

#[cfg(not(unix))]
fn can_stand_in(_: &File, _: &Metadata) -> bool {
    true
}
