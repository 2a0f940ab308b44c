//! One npm package for each platform's binary, and the launcher that depends on them all.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::notices;
use crate::shell;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The system and the processor are named as Node names them.
struct Platform {
    os: &'static str,
    cpu: &'static str,
    triple: &'static str,
}

/// Linux gets the static build, which runs with any C library.
const PLATFORMS: [Platform; 5] = [
    Platform { os: "darwin", cpu: "arm64", triple: "aarch64-apple-darwin" },
    Platform { os: "darwin", cpu: "x64", triple: "x86_64-apple-darwin" },
    Platform { os: "linux", cpu: "arm64", triple: "aarch64-unknown-linux-musl" },
    Platform { os: "linux", cpu: "x64", triple: "x86_64-unknown-linux-musl" },
    Platform { os: "win32", cpu: "x64", triple: "x86_64-pc-windows-msvc" },
];

impl Platform {
    fn package(&self) -> String {
        format!("@toolvet/{}-{}", self.os, self.cpu)
    }

    fn binary(&self) -> &'static str {
        if self.os == "win32" { "toolvet.exe" } else { "toolvet" }
    }

    fn pack(&self, folder: &Path) -> Result<PathBuf> {
        let manifest = json!({
            "name": self.package(),
            "description": format!("The toolvet binary for {} on {}", self.os, self.cpu),
            "license": env!("CARGO_PKG_LICENSE"),
            "os": [self.os],
            "cpu": [self.cpu],
            "preferUnplugged": true,
        });
        pack(manifest, &folder.join(self.binary()), self.binary())
    }
}

pub fn pack_all(binaries: &Path) -> Result<Vec<PathBuf>> {
    let platforms = PLATFORMS.iter().map(|platform| platform.pack(&binaries.join(platform.triple)));
    platforms.chain([pack_launcher()]).collect()
}

pub fn pack_for_host(cargo: &mut Command) -> Result<Vec<PathBuf>> {
    let host =
        shell::output(Command::new("node").args(["-p", "`@toolvet/${process.platform}-${process.arch}`"]))?;
    let platform = PLATFORMS.iter().find(|platform| platform.package() == host.trim());
    let platform = platform.with_context(|| format!("{} is not among the packages", host.trim()))?;
    shell::run(cargo.args(["build", "--release", "--locked", "--package", "toolvet"]))?;
    Ok(vec![platform.pack(&shell::target_folder().join("release"))?, pack_launcher()?])
}

fn pack_launcher() -> Result<PathBuf> {
    let mut manifest: Value = serde_json::from_str(&fs::read_to_string("npm/package.json")?)?;
    manifest["optionalDependencies"] =
        PLATFORMS.iter().map(|platform| (platform.package(), VERSION)).collect();
    pack(manifest, Path::new("npm/bin/toolvet.js"), "bin/toolvet.js")
}

/// Packs `program` under `name`, with the licence and any notices beside it. The version is the workspace's.
fn pack(mut manifest: Value, program: &Path, name: &str) -> Result<PathBuf> {
    let (stage, out) = (tempfile::tempdir()?, shell::target_folder().join("dist/npm"));
    let staged = stage.path().join(name);
    fs::create_dir_all(staged.parent().unwrap_or(stage.path()))?;
    fs::copy(program, &staged).with_context(|| format!("cannot read {}", program.display()))?;
    fs::copy("LICENSE", stage.path().join("LICENSE"))?;
    let notices = program.with_file_name(notices::FILE);
    if notices.exists() {
        fs::copy(notices, stage.path().join(notices::FILE))?;
    }
    manifest["version"] = VERSION.into();
    fs::write(stage.path().join("package.json"), format!("{manifest:#}\n"))?;
    fs::create_dir_all(&out)?;
    let flags = ["pack", "--loglevel=error", "--pack-destination"];
    let tarball = shell::output(Command::new("npm").args(flags).arg(&out).current_dir(stage.path()))?;
    Ok(out.join(tarball.trim()))
}
