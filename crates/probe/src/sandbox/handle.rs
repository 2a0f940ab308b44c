//! toolvet's own end of the sandbox.

use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::OnceLock;
use std::time::{Duration, Instant};
use std::{fs, io};

use rustix::net::sockopt::{Timeout, set_socket_timeout};
use rustix::net::{AddressFamily, Shutdown, SocketFlags, SocketType, shutdown, socketpair};
use rustix::process::{getegid, geteuid};
use tokio::net::{TcpListener, UdpSocket};
use toolvet_core::transcript::FileChange;

use super::changes::Layers;
use super::channel::{Message, doing, receive, send};
use super::setup::{self, Setup};
use super::{entry, keeper};
use crate::{Error, StdioServer};

pub const KEEPER: &str = "__sandbox-keeper";
pub const FIRST: &str = "__sandbox-first";
const ENTRY: &str = "__sandbox-entry";
/// Only a file system that hangs makes it take this long.
const BUILD_PATIENCE: Duration = Duration::from_secs(20);
const END_PATIENCE: Duration = Duration::from_secs(2);
const REMEDY: &str = "it needs Linux 5.11 with user namespaces. On Ubuntu 24.04: \
    `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`. In Docker: `--security-opt` with each of \
    `seccomp=unconfined`, `apparmor=unconfined` and `systempaths=unconfined`";

/// This program, once it has shown that it calls [`run_helper`].
static HELPER: OnceLock<PathBuf> = OnceLock::new();

/// To be called first in `main`, before any thread starts. Gives an exit code if this process was
/// started as a part of a sandbox.
pub fn run_helper() -> Option<ExitCode> {
    let mut arguments = std::env::args_os().skip(1);
    match arguments.next()?.to_str()? {
        KEEPER => Some(keeper::run(keeper::keep)),
        FIRST => Some(keeper::run(keeper::be_first)),
        ENTRY => Some(entry::run(&arguments.collect::<Vec<_>>())),
        _ => {
            let _ = HELPER.set(std::env::current_exe().ok()?);
            None
        }
    }
}

/// Dropping it ends every process inside, and discards all that they wrote.
pub(crate) struct Sandbox {
    layers: Layers,
    keeper: Keeper,
}

/// Where the server's connections arrive.
pub(crate) struct Sockets {
    pub names: UdpSocket,
    pub web: Vec<TcpListener>,
}

struct Keeper {
    process: Child,
    channel: OwnedFd,
}

impl Sandbox {
    /// Changes `server` so that it starts inside, trusting the certificate `authority`.
    pub async fn open(server: &mut StdioServer, authority: &str) -> Result<(Self, Sockets), Error> {
        let helper = HELPER.get().ok_or_else(|| Error::new("only the toolvet program can make a sandbox"))?;
        let program = crate::link::program_of(server)?;
        let unavailable = |error| Error::new(format!("cannot make the sandbox: {error}")).advise(REMEDY);
        let setup = Setup::of(server, &program, authority).map_err(unavailable)?;
        let cwd = setup.cwd.clone();
        let built = tokio::task::spawn_blocking(|| Self::build(helper, setup)).await;
        let (sandbox, sockets) = built.unwrap_or_else(|bug| Err(bug.into())).map_err(unavailable)?;
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let entry = [text(helper), ENTRY.into(), sandbox.keeper.process.id().to_string(), text(&cwd)];
        server.command.splice(..1, entry.into_iter().chain([text(&program)]));
        server.env.extend(setup::environment());
        Ok((sandbox, sockets))
    }

    /// Whether this machine allows the namespaces, as far as making them shows.
    pub fn is_possible() -> bool {
        HELPER.get().is_some_and(|helper| Keeper::start(helper).is_ok())
    }

    fn build(helper: &Path, setup: Setup) -> io::Result<(Self, Sockets)> {
        let keeper = Keeper::start(helper)?;
        let (cwd, home) = (setup.cwd.clone(), setup.home.clone());
        send(&keeper.channel, &Message::Mapped, None)?;
        send(&keeper.channel, &Message::Build(setup), None)?;
        let (mut layers, mut names, mut web) = (None, None, Vec::new());
        loop {
            match keeper.receive()? {
                (Message::Layers(roots), Some(folder)) => layers = Some((folder, roots)),
                (Message::Names, Some(socket)) => {
                    names = Some(UdpSocket::from_std(unblocked(socket)?.into())?)
                }
                (Message::Port, Some(socket)) => web.push(listener(socket)?),
                _ => break,
            }
        }
        let ((folder, roots), names) = layers.zip(names).ok_or(io::ErrorKind::InvalidData)?;
        let sandbox = Self { layers: Layers::new(folder, roots, cwd, home), keeper };
        Ok((sandbox, Sockets { names, web }))
    }

    /// What has happened to files since the last look.
    pub fn changes(&mut self) -> Vec<FileChange> {
        self.layers.changes()
    }

    /// Listens wherever the server has been refused since the last time.
    pub fn open_tried_ports(&self) -> Vec<TcpListener> {
        let asked = send(&self.keeper.channel, &Message::OpenPorts, None);
        let sockets = std::iter::from_fn(|| asked.as_ref().ok().and_then(|()| self.keeper.receive().ok()?.1));
        sockets.filter_map(|socket| listener(socket).ok()).collect()
    }
}

fn unblocked(socket: OwnedFd) -> io::Result<OwnedFd> {
    rustix::io::ioctl_fionbio(&socket, true)?;
    Ok(socket)
}

fn listener(socket: OwnedFd) -> io::Result<TcpListener> {
    TcpListener::from_std(unblocked(socket)?.into())
}

impl Keeper {
    fn start(helper: &Path) -> io::Result<Self> {
        let (channel, theirs) =
            socketpair(AddressFamily::UNIX, SocketType::SEQPACKET, SocketFlags::CLOEXEC, None)?;
        set_socket_timeout(&channel, Timeout::Recv, Some(BUILD_PATIENCE))?;
        // In a group of its own, so that Ctrl-C reaches toolvet alone and the report is still made.
        let process = (Command::new(helper).arg(KEEPER).env_clear().process_group(0))
            .stdin(theirs)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        let keeper = Self { process, channel };
        keeper.receive()?;
        keeper.map_ids().map_err(doing("mapping user ids"))?;
        Ok(keeper)
    }

    fn receive(&self) -> io::Result<(Message, Option<OwnedFd>)> {
        match receive(&self.channel)? {
            (Message::Failed(cause), _) => Err(io::Error::other(cause)),
            other => Ok(other),
        }
    }

    /// Each id means the same inside. Root keeps them all, so that it can still use others' files.
    fn map_ids(&self) -> io::Result<()> {
        let inside = PathBuf::from(format!("/proc/{}", self.process.id()));
        fs::write(inside.join("setgroups"), "deny")?;
        for (map, own) in [("uid_map", geteuid().as_raw()), ("gid_map", getegid().as_raw())] {
            let same = |line: &str| {
                let range: Vec<&str> = line.split_whitespace().collect();
                Some(format!("{0} {0} {1}\n", range.first()?, range.last()?))
            };
            let all: String =
                fs::read_to_string(format!("/proc/self/{map}"))?.lines().filter_map(same).collect();
            fs::write(inside.join(map), all)
                .or_else(|_| fs::write(inside.join(map), format!("{own} {own} 1")))?;
        }
        Ok(())
    }
}

impl Drop for Keeper {
    /// The keeper exits only once the kernel has ended every process inside.
    fn drop(&mut self) {
        let _ = shutdown(&self.channel, Shutdown::Both);
        let deadline = Instant::now() + END_PATIENCE;
        while matches!(self.process.try_wait(), Ok(None)) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}
