//! The sandbox on a system that cannot have one.

use std::process::ExitCode;

use tokio::net::{TcpListener, UdpSocket};
use toolvet_core::transcript::FileChange;

use crate::{Error, StdioServer};

pub(crate) enum Sandbox {}

pub(crate) struct Sockets {
    pub names: UdpSocket,
    pub web: Vec<TcpListener>,
}

pub fn run_helper() -> Option<ExitCode> {
    None
}

impl Sandbox {
    pub async fn open(_: &mut StdioServer, _: &str) -> Result<(Self, Sockets), Error> {
        Err(Error::new("the sandbox needs Linux")
            .advise("run toolvet in WSL 2, a Linux container or a virtual machine; see docs/sandbox.md"))
    }

    pub fn is_possible() -> bool {
        false
    }

    pub fn changes(&mut self) -> Vec<FileChange> {
        match *self {}
    }

    pub fn open_tried_ports(&self) -> Vec<TcpListener> {
        match *self {}
    }
}
