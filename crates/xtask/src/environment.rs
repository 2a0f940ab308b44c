//! Installs the pinned environments of `tests/e2e/envs/` under `target/e2e/`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{self, run};

type Installer = fn(folder: &Path, manifest: &str) -> Result<()>;

const NPM_INSTALL: [&str; 5] =
    ["install", "--no-audit", "--no-fund", "--no-package-lock", "--loglevel=error"];
const PIP_INSTALL: [&str; 5] = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check"];
const INSTALLERS: [(&str, Installer); 3] =
    [("conda.txt", conda), ("package.json", npm), ("requirements.txt", pip)];

/// Installs each environment whose manifest has changed since it was last installed.
pub fn install_all() -> Result<()> {
    let folders =
        fs::read_dir("tests/e2e/envs")?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    std::thread::scope(|scope| {
        let install_each = |half: &[PathBuf]| half.iter().try_for_each(|folder| install(folder).map(drop));
        let (first, second) = folders.split_at(folders.len() / 2);
        let other = scope.spawn(move || install_each(second));
        install_each(first)?;
        other.join().ok().context("an installer panicked")?
    })
}

/// The suite builds the Rust servers itself, with no network.
pub fn fetch_crates() -> Result<()> {
    fs::create_dir_all(shell::target_folder().join("e2e/rust"))?;
    run(shell::cargo().args([
        "fetch",
        "--quiet",
        "--locked",
        "--manifest-path",
        "tests/fixtures/rust/Cargo.toml",
    ]))
}

/// Returns the folder that the manifests in `source` were installed into.
pub fn install(source: &Path) -> Result<PathBuf> {
    let folder =
        shell::target_folder().join("e2e").join(source.file_name().context("an environment has no name")?);
    fs::create_dir_all(&folder)?;
    let lock = fs::File::create(folder.join(".lock"))?;
    lock.lock()?;
    for (name, installer) in INSTALLERS {
        let Ok(manifest) = fs::read_to_string(source.join(name)) else { continue };
        let stamp = folder.join(format!(".installed-{name}"));
        if fs::read_to_string(&stamp).ok().as_ref() != Some(&manifest) {
            eprintln!("installing {}", source.join(name).display());
            fs::write(folder.join(name), &manifest)?;
            installer(&folder, &manifest)?;
            fs::write(stamp, manifest)?;
        }
    }
    Ok(folder)
}

/// Moves an installed environment to the newest versions. The next `install` puts the pinned ones back.
pub fn upgrade(folder: &Path) -> Result<()> {
    let read = |name: &str| -> Result<String> {
        fs::remove_file(folder.join(format!(".installed-{name}")))?;
        Ok(fs::read_to_string(folder.join(name))?)
    };
    let manifest: serde_json::Value = serde_json::from_str(&read("package.json")?)?;
    let packages = manifest["dependencies"].as_object().into_iter().flatten();
    let newest = packages.map(|(name, _)| format!("{name}@latest"));
    run(Command::new("npm").args(NPM_INSTALL).args(newest).current_dir(folder))?;
    let requirements = read("requirements.txt")?;
    let names = requirements.lines().filter_map(|line| line.split("==").next());
    run(Command::new(folder.join("venv/bin/python")).args(PIP_INSTALL).arg("--upgrade").args(names))
}

fn npm(folder: &Path, _manifest: &str) -> Result<()> {
    run(Command::new("npm").args(NPM_INSTALL).current_dir(folder))
}

fn pip(folder: &Path, _manifest: &str) -> Result<()> {
    run(Command::new("python3").args(["-m", "venv", "--clear"]).arg(folder.join("venv")))?;
    run(Command::new(folder.join("venv/bin/python"))
        .args(PIP_INSTALL)
        .args(["-r", "requirements.txt"])
        .current_dir(folder))
}

fn conda(folder: &Path, manifest: &str) -> Result<()> {
    let packages = manifest.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let flags = ["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix"];
    run(Command::new("micromamba").args(flags).arg(folder.join("conda")).args(packages))
}
