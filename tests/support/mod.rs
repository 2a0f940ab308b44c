//! Runs the real binary in a scratch folder. Each test target includes this file.

#![allow(dead_code, reason = "each target uses its own part")]

use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_toolvet");

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().into()
}

/// A path under `tests/fixtures`.
pub fn fixture(path: &str) -> PathBuf {
    repository().join("tests/fixtures").join(path)
}

/// A fixture server that is built as an example of this package.
pub fn example(name: &str) -> PathBuf {
    let path =
        Path::new(BINARY).with_file_name("examples").join(name).with_extension(env::consts::EXE_EXTENSION);
    assert!(path.exists(), "build it with `cargo build --example {name}`, or run the whole `cargo test`");
    path
}

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self::inside(&env::temp_dir())
    }

    pub fn inside(parent: &Path) -> Self {
        Self(tempfile::Builder::new().prefix("toolvet test ").tempdir_in(parent).unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    #[must_use]
    pub fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        self.write(name, contents);
        self
    }

    /// With a copy of everything in `folder`.
    #[must_use]
    pub fn with_copy_of(self, folder: &Path) -> Self {
        copy_folder(folder, self.path());
        self
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap()
    }

    pub fn command(&self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Command {
        let mut command = Command::new(BINARY);
        command.args(arguments).current_dir(self.path()).env_remove("CLICOLOR_FORCE").stdin(Stdio::null());
        command
    }

    pub fn run(&self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// Runs toolvet with the words of `line`.
    pub fn toolvet(&self, line: &str) -> Run {
        self.run(line.split_whitespace())
    }

    #[track_caller]
    pub fn git(&self, line: &str) -> String {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=a", "-c", "user.email=a@example.com"]).args(line.split_whitespace());
        git.env("GIT_CONFIG_GLOBAL", "/dev/null").env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE");
        Run::of(git.current_dir(self.path())).exits(0).stdout
    }

    /// With all its files in a Git commit that has this tag.
    #[must_use]
    pub fn committed(self, tag: &str) -> Self {
        for line in ["init", "add --all", "commit --allow-empty --message files", &format!("tag {tag}")] {
            self.git(line);
        }
        self
    }

    pub fn pipe(&self, line: &str, input: &[u8]) -> Run {
        let mut command = self.command(line.split_whitespace());
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // A command that refuses its arguments never reads its input.
        let _ = child.stdin.take().unwrap().write_all(input);
        child.wait_with_output().unwrap().into()
    }
}

pub fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &to.join(entry.file_name()));
        } else {
            fs::write(to.join(entry.file_name()), fs::read(entry.path()).unwrap()).unwrap();
        }
    }
}

/// A server that prints its address as its first line, and runs until this is dropped.
pub struct Background {
    pub address: String,
    child: Child,
}

impl Background {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut address = String::new();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut address).unwrap();
        Self { address: address.trim().into(), child }
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<std::process::Output> for Run {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap_or_else(|cause| panic!("{command:?}: {cause}")).into()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Exit code 2, with each of these in the message.
    #[track_caller]
    pub fn refuses(self, words: &[&str]) -> Self {
        for word in words {
            assert!(self.stderr.contains(word), "no `{word}` in:\n{}\n{}", self.stderr, self.stdout);
        }
        self.exits(2)
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|cause| panic!("{cause}:\n{}\n{}", self.stdout, self.stderr))
    }

    #[track_caller]
    pub fn findings(&self) -> Vec<Value> {
        self.json()["findings"].as_array().unwrap().clone()
    }

    #[track_caller]
    pub fn findings_of(&self, rule: &str) -> Vec<Value> {
        self.findings().into_iter().filter(|finding| finding["rule"] == rule).collect()
    }

    /// The rule of each finding, in order.
    #[track_caller]
    pub fn rules(&self) -> Vec<String> {
        self.findings().iter().map(|finding| finding["rule"].as_str().unwrap().into()).collect()
    }
}
