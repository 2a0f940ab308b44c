//! A server's process, which dies with all its descendants when this is dropped.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use process_wrap::tokio::{ChildWrapper, CommandWrap, KillOnDrop};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::time::{Instant, sleep_until};
use toolvet_core::text::code;

use super::family::{self, Relative};
use crate::{Error, StdioServer};

/// What the official SDKs' clients pass on to a server.
#[cfg(unix)]
const INHERITED: &[&str] = &["HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"];
#[cfg(windows)]
const INHERITED: &[&str] = &[
    "APPDATA",
    "COMSPEC",
    "HOMEDRIVE",
    "HOMEPATH",
    "LOCALAPPDATA",
    "PATH",
    "PATHEXT",
    "PROCESSOR_ARCHITECTURE",
    "PROGRAMFILES",
    "SYSTEMDRIVE",
    "SYSTEMROOT",
    "TEMP",
    "USERNAME",
    "USERPROFILE",
];

/// Windows itself tries only `.exe`, but `npx` and its like are `.cmd` files.
const EXTENSIONS: &[&str] = if cfg!(windows) { &["exe", "cmd", "bat"] } else { &[] };

/// How often its family is noted. A browser overwrites its mark, and is known only by its parent.
const SURVEY_INTERVAL: Duration = Duration::from_millis(500);

pub(super) struct Process {
    child: Box<dyn ChildWrapper>,
    id: u32,
    mark: String,
    relatives: Vec<Relative>,
    next_survey: Instant,
}

impl Process {
    pub fn start(server: &StdioServer) -> Result<(Self, ChildStdin, ChildStdout, ChildStderr), Error> {
        let (program, arguments) = checked_command(server)?;
        let mut command = CommandWrap::with_new(locate(program, server, EXTENSIONS), |command| {
            command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
            if !server.inherit_env {
                command
                    .env_clear()
                    .envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
            }
            command.envs(server.env.iter().cloned());
            if let Some(folder) = &server.cwd {
                command.current_dir(folder);
            }
        });
        let mark = format!("{}-{:016x}", std::process::id(), fastrand::u64(..));
        if cfg!(target_os = "linux") {
            command.command_mut().env(family::MARK, &mark);
        }
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::tokio::JobObject);
        let mut child = command.wrap(KillOnDrop).spawn().map_err(|error| cannot_start(program, &error))?;
        match (child.id(), child.stdin().take(), child.stdout().take(), child.stderr().take()) {
            (Some(id), Some(stdin), Some(stdout), Some(stderr)) => {
                let next_survey = Instant::now() + SURVEY_INTERVAL;
                Ok((Self { child, id, mark, relatives: Vec::new(), next_survey }, stdin, stdout, stderr))
            }
            _ => Err(cannot_start(program, &ErrorKind::BrokenPipe.into())),
        }
    }

    /// Waits for the process itself, not for its descendants. Safe to cancel.
    pub async fn exit(&mut self) -> Option<ExitStatus> {
        loop {
            tokio::select! {
                status = self.child.inner_mut().wait() => return status.ok(),
                () = sleep_until(self.next_survey) => drop(self.survey()),
            }
        }
    }

    pub fn exited(&mut self) -> Option<ExitStatus> {
        self.child.inner_mut().try_wait().ok()?
    }

    /// The names of the living processes in its family. Each is remembered, so that it is still
    /// found once its parent is gone.
    pub fn survey(&mut self) -> Vec<String> {
        self.relatives = family::find(self.id, &self.mark, &self.relatives);
        self.next_survey = Instant::now() + SURVEY_INTERVAL;
        self.relatives.iter().map(|relative| relative.name.clone()).collect()
    }

    /// Asks the whole group to end, where the system has a way to ask.
    pub fn terminate(&self) {
        #[cfg(unix)]
        let _ = self.child.signal(nix::sys::signal::Signal::SIGTERM as i32);
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.survey();
        let _ = self.child.start_kill();
        #[cfg(unix)]
        for id in self.relatives.iter().filter_map(|relative| i32::try_from(relative.id).ok()) {
            let _ = nix::sys::signal::kill(nix::unistd::Pid::from_raw(id), nix::sys::signal::Signal::SIGKILL);
        }
    }
}

/// Completes "the server ...".
pub(super) fn describe_exit(status: ExitStatus) -> String {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status)
        && let Ok(signal) = nix::sys::signal::Signal::try_from(signal)
    {
        return format!("was killed by {signal}");
    }
    status.code().map_or("was killed".into(), |code| format!("exited with status {code}"))
}

/// The program that a start would run, or why it would fail.
#[cfg(target_os = "linux")]
pub(crate) fn program_of(server: &StdioServer) -> Result<PathBuf, Error> {
    let program = checked_command(server)?.0;
    let path = locate(program, server, &[""]);
    let access = rustix::fs::access(&path, rustix::fs::Access::EXEC_OK);
    access.map(|()| path).map_err(|error| cannot_start(program, &error.into()))
}

fn checked_command(server: &StdioServer) -> Result<(&String, &[String]), Error> {
    if let Some(folder) = server.cwd.as_ref().filter(|folder| !folder.is_dir()) {
        return Err(Error::new(format!("the server's working folder `{}` does not exist", folder.display())));
    }
    server.command.split_first().ok_or_else(|| Error::new("the server's command is empty"))
}

fn locate(program: &str, server: &StdioServer, extensions: &[&str]) -> PathBuf {
    let path = Path::new(program);
    let with_extension = |path: PathBuf| {
        extensions.iter().map(|extension| path.with_added_extension(extension)).find(|path| path.is_file())
    };
    if path.components().count() > 1 {
        // A relative path is the server's folder's if it is there, and else the user's own.
        let mut places = server.cwd.iter().map(|folder| folder.join(path)).chain([path.into()]);
        let found =
            places.find_map(|place| with_extension(place.clone()).or(place.exists().then_some(place)));
        return std::path::absolute(found.as_deref().unwrap_or(path)).unwrap_or_else(|_| path.into());
    }
    let given = server.env.iter().rfind(|(name, _)| name.eq_ignore_ascii_case("PATH"));
    let search =
        given.map(|(_, value)| value.into()).or_else(|| std::env::var_os("PATH")).unwrap_or_default();
    std::env::split_paths(&search)
        .find_map(|folder| with_extension(folder.join(path)))
        .unwrap_or_else(|| path.into())
}

fn cannot_start(program: &str, error: &std::io::Error) -> Error {
    let (cause, advice) = match error.kind() {
        ErrorKind::NotFound if program.contains(' ') => (
            "there is no such program".into(),
            "give the program and each argument as a word of its own, unquoted",
        ),
        ErrorKind::NotFound => {
            ("there is no such program".into(), "check its spelling, and that it is on PATH")
        }
        ErrorKind::PermissionDenied => (
            "it is not executable".into(),
            "put its interpreter first, as in `node index.js` or `python server.py`",
        ),
        _ => (error.to_string(), "check that the command runs in a terminal"),
    };
    Error::new(format!("cannot start {}: {cause}", code(program))).advise(advice)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cmd_file_is_found_by_name_and_by_path() {
        let folder = tempfile::tempdir().unwrap();
        let bin = folder.path().join("bin");
        std::fs::create_dir(&bin).unwrap();
        for name in ["npx", "npx.cmd", "python3.12.cmd"] {
            std::fs::write(bin.join(name), "").unwrap();
        }
        let server = StdioServer {
            cwd: Some(folder.path().into()),
            env: vec![("Path".into(), bin.to_str().unwrap().into())],
            ..Default::default()
        };
        for (program, file) in [
            ("npx", "npx.cmd"),
            ("bin/npx", "npx.cmd"),
            ("bin/npx.cmd", "npx.cmd"),
            (bin.join("npx").to_str().unwrap(), "npx.cmd"),
            ("python3.12", "python3.12.cmd"),
        ] {
            assert_eq!(locate(program, &server, &["exe", "cmd"]), bin.join(file), "{program}");
        }
        assert_eq!(locate("bin/npx", &server, &[]), bin.join("npx"));
        assert_eq!(locate("npx", &server, &[]), Path::new("npx"));
    }
}
