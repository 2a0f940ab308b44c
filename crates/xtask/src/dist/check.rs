//! Each install route, run as a user would run it, in a scratch folder.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::npm;
use crate::{environment, shell};

/// A tool list with one error, and the rule that reports it.
const FLAWED: &str =
    r#"{"name": "get_note", "description": "Read \u202e one note.", "inputSchema": {"type": "object"}}"#;
const RULE: &str = "hidden-text";

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Route {
    /// `pip install` of the wheel
    Wheel,
    /// `npm install` of the packed tarballs
    Npm,
    /// `cargo install --git`
    CargoGit,
    /// `pip install git+file://`
    PipGit,
    /// `pre-commit try-repo`
    PreCommit,
}

struct Trial {
    folder: tempfile::TempDir,
    unoptimized: bool,
}

pub fn run(route: Route, unoptimized: bool) -> Result<()> {
    let trial = Trial { folder: tempfile::tempdir()?, unoptimized };
    fs::create_dir(trial.path("project"))?;
    fs::write(trial.path("project/tools.json"), FLAWED)?;
    forget_workspace_builds()?;
    let mut lint = match route {
        Route::Wheel => trial.pip_install(trial.build_wheel()?.as_os_str())?,
        Route::Npm => trial.npm_install()?,
        Route::CargoGit => trial.cargo_install()?,
        Route::PipGit => trial.pip_install(format!("git+file://{}", trial.clone_head()?).as_ref())?,
        Route::PreCommit => trial.pre_commit()?,
    };
    let output = lint.output().with_context(|| format!("cannot start {lint:?}"))?;
    let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    ensure!(
        output.status.code() == Some(1) && stdout.contains(RULE),
        "{route:?}: expected exit code 1 and a finding of {RULE}, but got {}:\n{stdout}{stderr}",
        output.status
    );
    println!("{route:?}: installed, and found the error in a file");
    Ok(())
}

/// Cargo takes a Git checkout for unchanged, so in a shared target folder it would link the crates that
/// an earlier route built from other source.
fn forget_workspace_builds() -> Result<()> {
    for entry in fs::read_dir(shell::target_folder().join("release/.fingerprint")).into_iter().flatten() {
        let entry = entry?;
        if entry.file_name().to_string_lossy().starts_with("toolvet-") {
            fs::remove_dir_all(entry.path())?;
        }
    }
    Ok(())
}

/// Each route returns the command that lints the project.
impl Trial {
    fn cargo_install(&self) -> Result<Command> {
        let url = format!("file://{}", self.clone_head()?);
        let flags = ["install", "--locked", "--git", &url, "toolvet", "--root"];
        shell::run(self.command("cargo").args(flags).arg(self.path("cargo")))?;
        Ok(self.check_with("cargo/bin/toolvet"))
    }

    fn build_wheel(&self) -> Result<PathBuf> {
        let mut maturin = self.command(tool("maturin")?);
        shell::run(
            maturin
                .args(["build", "--release", "--out"])
                .arg(self.path("wheels"))
                .current_dir(shell::repository()),
        )?;
        Ok(fs::read_dir(self.path("wheels"))?.next().context("maturin built no wheel")??.path())
    }

    fn pip_install(&self, requirement: &OsStr) -> Result<Command> {
        shell::run(self.command("python3").args(["-m", "venv"]).arg(self.path("venv")))?;
        let flags = ["install", "--no-cache-dir", "--disable-pip-version-check"];
        shell::run(self.command(self.path("venv/bin/pip")).args(flags).arg(requirement))?;
        Ok(self.check_with("venv/bin/toolvet"))
    }

    /// Offline and without scripts, which shows that the install downloads nothing.
    fn npm_install(&self) -> Result<Command> {
        let tarballs = npm::pack_for_host(self.command("cargo").current_dir(shell::repository()))?;
        fs::write(self.path("project/package.json"), r#"{"private": true}"#)?;
        let flags = ["install", "--offline", "--ignore-scripts", "--no-audit", "--no-fund"];
        shell::run(self.command("npm").args(flags).args(tarballs))?;
        Ok(self.check_with("project/node_modules/.bin/toolvet"))
    }

    fn pre_commit(&self) -> Result<Command> {
        shell::run(self.command("git").args(["init", "--quiet"]))?;
        shell::run(self.command("git").args(["add", "."]))?;
        let mut command = self.command(tool("pre-commit")?);
        command.args(["try-repo", &self.clone_head()?, "toolvet", "--all-files"]);
        command.env("PRE_COMMIT_HOME", self.path("pre-commit"));
        Ok(command)
    }

    fn clone_head(&self) -> Result<String> {
        let clone = self.path("toolvet");
        shell::run(self.command("git").args(["clone", "--quiet"]).arg(shell::repository()).arg(&clone))?;
        Ok(clone.display().to_string())
    }

    fn check_with(&self, binary: &str) -> Command {
        let mut command = self.command(self.path(binary));
        command.args(["check", "tools.json"]);
        command
    }

    /// All routes build in one target folder, so the dependencies are compiled once.
    fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path("project")).env("CARGO_TARGET_DIR", shell::target_folder());
        if self.unoptimized {
            command.env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0");
        }
        command
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }
}

fn tool(name: &str) -> Result<PathBuf> {
    Ok(environment::install(Path::new("crates/xtask/envs/dist"))?.join("venv/bin").join(name))
}
