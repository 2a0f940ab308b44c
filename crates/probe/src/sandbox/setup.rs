//! What the inside has to know about one server.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::StdioServer;
use crate::watch::{SYSTEM_BUNDLES, TRUST_VARIABLES};

/// Where the run's certificate authority is, inside.
pub const AUTHORITY_FILE: &str = "/dev/toolvet/authority.pem";

#[derive(Serialize, Deserialize)]
pub struct Setup {
    pub cwd: PathBuf,
    pub home: Option<PathBuf>,
    /// The folders that the server is likely to write to, with their links resolved.
    pub own_folders: Vec<PathBuf>,
    /// The certificate, in PEM.
    pub authority: String,
    /// The lists of trusted certificates that it takes the place of.
    pub bundles: Vec<PathBuf>,
}

impl Setup {
    pub fn of(server: &StdioServer, program: &Path, authority: &str) -> std::io::Result<Self> {
        let cwd = server.cwd.as_deref().unwrap_or(Path::new(".")).canonicalize()?;
        let given_home = server.env.iter().rfind(|(name, _)| name == "HOME").map(|(_, path)| path.into());
        let home = given_home.or_else(std::env::home_dir).and_then(|home: PathBuf| home.canonicalize().ok());
        let words = server.command.iter().filter_map(|word| word.rsplit('=').next());
        let named =
            words.chain(server.env.iter().map(|(_, value)| value.as_str())).map(|word| cwd.join(word));
        let usual = [cwd.clone(), std::env::temp_dir(), "/var/tmp".into()].into_iter().chain(home.clone());
        let nearest_folder = |path: PathBuf| path.ancestors().find(|part| part.is_dir())?.canonicalize().ok();
        let mut own_folders: Vec<PathBuf> = usual.chain(named).filter_map(nearest_folder).collect();
        own_folders.sort();
        own_folders.dedup();
        let bundles = SYSTEM_BUNDLES.iter().map(PathBuf::from).chain(certifi_bundles(program));
        let bundles = bundles.filter_map(|path| path.canonicalize().ok()).collect();
        Ok(Self { cwd, home, own_folders, authority: authority.into(), bundles })
    }
}

pub fn environment() -> impl Iterator<Item = (String, String)> {
    let trust = TRUST_VARIABLES.iter().chain(&["NODE_EXTRA_CA_CERTS"]).map(|name| (*name, AUTHORITY_FILE));
    // `npx` and `uvx` must take their package from the cache, and not from the stand-in.
    let offline = [("npm_config_offline", "true"), ("UV_OFFLINE", "1")];
    trust.chain(offline).map(|(name, value)| (name.into(), value.into()))
}

/// Some Python clients name certifi's list themselves, whatever the variables say.
fn certifi_bundles(program: &Path) -> impl Iterator<Item = PathBuf> {
    let libraries = program.ancestors().nth(2).and_then(|prefix| prefix.join("lib").read_dir().ok());
    let pythons = libraries.into_iter().flatten().flatten();
    pythons
        .filter(|entry| entry.file_name().to_string_lossy().starts_with("python"))
        .map(|python| python.path().join("site-packages/certifi/cacert.pem"))
}
