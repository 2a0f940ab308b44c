//! A commit's files in a scratch folder. The checkout, its index and its refs are left alone.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};

use toolvet_core::text::{code, relative_path};

use crate::{Config, Error, paths};

/// What would make Git run a program, skip files or write into the repository.
const SETTINGS: [&str; 4] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.sparseCheckout=false",
    "core.splitIndex=false",
];

pub struct Snapshot {
    reference: String,
    /// The top of the real checkout.
    top: PathBuf,
    scratch: tempfile::TempDir,
}

impl Snapshot {
    /// `reference` in the checkout that holds `place`. `None` if there is no such checkout or commit.
    pub fn at(reference: &str, place: &Path) -> Result<Option<Self>, Error> {
        let Some(top) = paths::repository_root(place) else { return Ok(None) };
        resolve(reference, &top)?.map(|commit| Self::of(&commit, reference, top)).transpose()
    }

    /// Where the current branch parted from `reference`; in a clone too shallow to tell, `reference` itself.
    pub(crate) fn at_fork(reference: &str, place: &Path) -> Result<Self, Error> {
        let top = paths::repository_root(place)
            .ok_or_else(|| Error::new(format!("{} is not in a Git checkout", paths::shown(place))))?;
        let commit = resolve(reference, &top)?.ok_or_else(|| {
            Error::new(format!("Git knows no commit {}", code(reference)))
                .help("in a shallow clone, fetch it first")
        })?;
        let fork = run(git(&top).args(["merge-base", &commit, "HEAD"])).ok().flatten();
        Self::of(&fork.unwrap_or(commit), reference, top)
    }

    fn of(commit: &str, reference: &str, top: PathBuf) -> Result<Self, Error> {
        let unwritable = |cause| Error::file("write to", &std::env::temp_dir(), cause);
        let scratch = tempfile::Builder::new().prefix("toolvet-").tempdir().map_err(unwritable)?;
        let snapshot = Self { reference: reference.into(), top, scratch };
        let copy = snapshot.path(&snapshot.top);
        // It marks the top of the copy for whatever looks upwards.
        std::fs::create_dir_all(copy.join(".git")).map_err(unwritable)?;
        let mut prefix = OsString::from("--prefix=");
        prefix.push(&copy);
        prefix.push("/");
        let steps: [Vec<OsString>; 2] =
            [vec!["read-tree".into(), commit.into()], vec!["checkout-index".into(), "--all".into(), prefix]];
        for step in steps {
            let mut command = git(&snapshot.top);
            command.env("GIT_INDEX_FILE", copy.join(".git/index")).env("GIT_LFS_SKIP_SMUDGE", "1");
            run(command.args(step))?
                .ok_or_else(|| Error::new(format!("Git cannot read all of {}", code(reference))))?;
        }
        Ok(snapshot)
    }

    /// Where a real, absolute path lies in the copy. The whole path is repeated there, since names
    /// are relative to a configuration that may be above the checkout.
    pub fn path(&self, real: &Path) -> PathBuf {
        let parts: PathBuf = real.components().filter(|part| matches!(part, Component::Normal(_))).collect();
        self.scratch.path().join(parts)
    }

    /// Today's configuration, for the copy.
    pub fn config(&self, config: &Config) -> Config {
        config.relocated(|path| self.path(path))
    }

    /// A message with `REF:PATH` for each path of the copy.
    pub fn reword(&self, text: &str) -> String {
        let copy = relative_path(&self.path(&self.top), &paths::current());
        let copy = copy.trim_end_matches('/');
        text.replace(&format!("{copy}/"), &format!("{}:", self.reference)).replace(copy, &self.reference)
    }
}

fn resolve(reference: &str, top: &Path) -> Result<Option<String>, Error> {
    if reference.starts_with('-') {
        return Ok(None);
    }
    run(git(top).args(["rev-parse", "--verify", "--quiet", &format!("{reference}^{{commit}}")]))
}

fn git(top: &Path) -> Command {
    let mut command = Command::new("git");
    command
        .current_dir(top)
        .stdin(Stdio::null())
        .args(SETTINGS.into_iter().flat_map(|setting| ["-c", setting]));
    command
}

/// What Git printed, or `None` where its answer is no.
fn run(command: &mut Command) -> Result<Option<String>, Error> {
    let output = command.output().map_err(|cause| Error::file("run", Path::new("git"), cause))?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
    match output.status.code() {
        Some(0) => Ok(Some(text(&output.stdout))),
        Some(1) => Ok(None),
        _ => Err(Error::new("Git failed").help(text(&output.stderr))),
    }
}
