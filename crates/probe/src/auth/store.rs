//! Saved sign-ins: one file for each server, which only its owner can read.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ring::digest::{SHA256, digest};
use rmcp::transport::auth::StoredCredentials;
use serde::{Deserialize, Serialize};
use url::Url;

use super::SIGN_IN_AGAIN;
use crate::Error;
use crate::endpoint::public_url;

const LOCK_POLL: Duration = Duration::from_millis(20);

#[derive(Serialize, Deserialize)]
pub(super) struct Saved {
    pub credentials: StoredCredentials,
    pub client_secret: Option<String>,
    pub pinned_issuer: Option<String>,
}

impl Saved {
    pub fn token(&self, field: &str) -> Option<String> {
        super::token(&self.credentials.token_response, field)
    }
}

/// Where the sign-in for one URL is kept.
pub(super) struct Slot {
    pub path: PathBuf,
    lock: PathBuf,
}

impl Slot {
    /// The query counts, since it may name a tenant.
    pub fn of(url: &Url) -> Result<Self, Error> {
        let variable = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let state = variable("XDG_STATE_HOME").or_else(|| variable("LOCALAPPDATA"));
        let state = state.or_else(|| Some(std::env::home_dir()?.join(".local/state"))).ok_or_else(|| {
            Error::new("there is no home folder to save the sign-in in").advise("set `XDG_STATE_HOME`")
        })?;
        let key = public_url(url) + &url.query().map(|query| format!("?{query}")).unwrap_or_default();
        let name = URL_SAFE_NO_PAD.encode(digest(&SHA256, key.as_bytes()));
        Ok(Self {
            path: state.join("toolvet/logins-v1").join(&name).with_extension("json"),
            lock: state.join("toolvet/locks").join(name),
        })
    }

    pub fn load(&self) -> Result<Option<Saved>, Error> {
        if !self.path.exists() {
            return Ok(None);
        }
        let saved = std::fs::read(&self.path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        saved.map(Some).ok_or_else(|| {
            Error::new(format!("cannot read the sign-in saved in `{}`", self.path.display()))
                .advise(SIGN_IN_AGAIN)
        })
    }

    /// A temporary file is private from the start, and takes the old one's place at one stroke.
    pub fn save(&self, saved: &Saved) -> Result<(), Error> {
        let write = || {
            let mut file = tempfile::NamedTempFile::new_in(private_folder(&self.path)?)?;
            file.write_all(&serde_json::to_vec(saved)?)?;
            file.persist(&self.path).map(drop).map_err(io::Error::from)
        };
        write().map_err(|error| cannot_write(&self.path, &error))
    }

    /// Other runs wait until the file is dropped, or this process ends.
    pub async fn lock(&self) -> Result<File, Error> {
        let file = private_folder(&self.lock).and_then(|_| File::create(&self.lock));
        let file = file.map_err(|error| cannot_write(&self.lock, &error))?;
        // A file system without locks is no reason to refuse.
        while matches!(file.try_lock(), Err(std::fs::TryLockError::WouldBlock)) {
            tokio::time::sleep(LOCK_POLL).await;
        }
        Ok(file)
    }
}

fn private_folder(file: &Path) -> io::Result<&Path> {
    let folder = file.parent().unwrap_or(file);
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder).map(|()| folder)
}

fn cannot_write(path: &Path, error: &io::Error) -> Error {
    Error::new(format!("cannot write `{}`: {error}", path.display()))
}
