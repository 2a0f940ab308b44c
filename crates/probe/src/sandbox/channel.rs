//! Messages between toolvet and the inside, each with at most one file descriptor.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::PathBuf;

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage,
    SendFlags, recvmsg, sendmsg,
};
use serde::{Deserialize, Serialize};

use super::setup::Setup;

const MAX_MESSAGE_BYTES: usize = 192 * 1024;

#[derive(Serialize, Deserialize)]
pub enum Message {
    /// The namespaces exist, and wait for their user ids.
    Unshared,
    Mapped,
    Build(Setup),
    /// With the folder of the layers: the nth takes the writes to the nth of these.
    Layers(Vec<PathBuf>),
    /// With the socket that name look-ups arrive at.
    Names,
    /// With a listening socket.
    Port,
    /// Asks for those at which the server has been refused.
    OpenPorts,
    Ready,
    Failed(String),
}

pub fn send(channel: impl AsFd, message: &Message, file: Option<BorrowedFd<'_>>) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    if file.is_some() {
        control.push(SendAncillaryMessage::ScmRights(file.as_slice()));
    }
    sendmsg(channel, &[IoSlice::new(&serde_json::to_vec(message)?)], &mut control, SendFlags::NOSIGNAL)?;
    Ok(())
}

/// Fails once the other end is closed.
pub fn receive(channel: impl AsFd) -> io::Result<(Message, Option<OwnedFd>)> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let (mut control, mut bytes) = (RecvAncillaryBuffer::new(&mut space), vec![0; MAX_MESSAGE_BYTES]);
    let received = rustix::io::retry_on_intr(|| {
        recvmsg(&channel, &mut [IoSliceMut::new(&mut bytes)], &mut control, RecvFlags::CMSG_CLOEXEC)
    })?;
    if received.bytes == 0 {
        return Err(io::Error::other("its helper process ended"));
    }
    let file = control.drain().find_map(|part| match part {
        RecvAncillaryMessage::ScmRights(mut files) => files.next(),
        _ => None,
    });
    Ok((serde_json::from_slice(&bytes[..received.bytes])?, file))
}

/// Puts what was being done before an error's cause.
pub fn doing<E: Into<io::Error>>(what: impl std::fmt::Display) -> impl FnOnce(E) -> io::Error {
    move |error| io::Error::other(format!("{what}: {}", error.into()))
}
