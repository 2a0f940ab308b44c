//! The network inside: one loopback interface, on which every IPv4 address is local.

use std::collections::BTreeSet;
use std::io::{self, stdin};
use std::net::{Ipv4Addr, SocketAddrV4, TcpListener, UdpSocket};
use std::os::fd::{AsFd, OwnedFd};
use std::sync::{Mutex, MutexGuard, PoisonError};

use nix::libc;
use rustix::net::{AddressFamily, RecvFlags, SocketType, ipproto, recv, socket};

use super::STAND_IN;
use super::channel::{Message, send};

const LOOPBACK_INDEX: u32 = 1;
const MAX_REFUSALS: usize = 16;

/// The addresses at which the server was refused. They are opened between its calls: to take every
/// port beforehand, or at once, would leave none for a child that it is waiting for.
pub struct Refusals {
    /// Gets a copy of every TCP packet.
    packets: OwnedFd,
    addresses: Mutex<BTreeSet<SocketAddrV4>>,
}

/// Hands toolvet the usual ports.
pub fn build() -> io::Result<Refusals> {
    let routing = socket(AddressFamily::NETLINK, SocketType::RAW, None)?;
    let (inet, index, up) = (libc::AF_INET as u8, LOOPBACK_INDEX.to_ne_bytes(), libc::IFF_UP.to_ne_bytes());
    let attribute = |kind: u16| [8_u16.to_ne_bytes(), kind.to_ne_bytes()].concat();
    // The bodies are `ifinfomsg`, `ifaddrmsg` and `rtmsg` of rtnetlink(7).
    ask(&routing, libc::RTM_NEWLINK, &[&[0; 4], &index, &up, &up])?;
    ask(
        &routing,
        libc::RTM_NEWADDR,
        &[&[inet, 32, 0, 0], &index, &attribute(libc::IFA_LOCAL), &STAND_IN.octets()],
    )?;
    let route =
        [inet, 0, 0, 0, libc::RT_TABLE_LOCAL, libc::RTPROT_BOOT, libc::RT_SCOPE_HOST, libc::RTN_LOCAL];
    ask(&routing, libc::RTM_NEWROUTE, &[&route, &[0; 4], &attribute(libc::RTA_OIF), &index])?;
    send(stdin(), &Message::Names, Some(UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 53))?.as_fd()))?;
    [80, 443].into_iter().try_for_each(|port| open(SocketAddrV4::new(Ipv4Addr::UNSPECIFIED, port)))?;
    let packets = socket(AddressFamily::INET, SocketType::RAW, Some(ipproto::TCP))?;
    Ok(Refusals { packets, addresses: Mutex::default() })
}

fn ask(routing: &OwnedFd, kind: u16, body: &[&[u8]]) -> io::Result<()> {
    const HEADER_BYTES: usize = 16;
    let (body, flags) = (body.concat(), (libc::NLM_F_REQUEST | libc::NLM_F_ACK | libc::NLM_F_CREATE) as u16);
    let length = ((HEADER_BYTES + body.len()) as u32).to_ne_bytes();
    rustix::io::write(
        routing,
        &[&length[..], &kind.to_ne_bytes(), &flags.to_ne_bytes(), &[0; 8], &body].concat(),
    )?;
    let mut reply = [0; HEADER_BYTES + 4];
    rustix::io::read(routing, &mut reply)?;
    let [.., a, b, c, d] = reply;
    match i32::from_ne_bytes([a, b, c, d]) {
        0 => Ok(()),
        error => Err(io::Error::from_raw_os_error(-error)),
    }
}

fn open(address: SocketAddrV4) -> io::Result<()> {
    send(stdin(), &Message::Port, Some(TcpListener::bind(address)?.as_fd()))
}

impl Refusals {
    /// Keeps the socket's buffer from overflowing.
    pub fn collect_for_ever(&self) {
        while rustix::io::retry_on_intr(|| recv(&self.packets, &mut [0; 1], RecvFlags::PEEK)).is_ok() {
            drop(self.up_to_now());
        }
    }

    pub fn open_all(&self) {
        for address in std::mem::take(&mut *self.up_to_now()) {
            // One of the server's own processes may have taken it since.
            let _ = open(address);
        }
    }

    fn up_to_now(&self) -> MutexGuard<'_, BTreeSet<SocketAddrV4>> {
        let mut addresses = self.addresses.lock().unwrap_or_else(PoisonError::into_inner);
        let mut packet = [0; 80];
        while let Ok((length, _)) = recv(&self.packets, &mut packet, RecvFlags::DONTWAIT) {
            let has_room = addresses.len() < MAX_REFUSALS;
            addresses.extend(refuser(&packet[..length]).filter(|_| has_room));
        }
        addresses
    }
}

/// The sender of an IPv4 packet that refuses a connection: a reset with sequence number zero.
fn refuser(packet: &[u8]) -> Option<SocketAddrV4> {
    const RESET_AND_ACKNOWLEDGE: u8 = 0x14;
    let sender: [u8; 4] = packet.get(12..16)?.try_into().ok()?;
    match *packet.get(usize::from(packet[0] & 15) * 4..)? {
        [high, low, _, _, 0, 0, 0, 0, _, _, _, _, _, RESET_AND_ACKNOWLEDGE, ..] => {
            Some(SocketAddrV4::new(sender.into(), u16::from_be_bytes([high, low])))
        }
        _ => None,
    }
}
