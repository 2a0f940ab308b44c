//! The network inside: one loopback interface, on which every IPv4 address is local.

use std::io::{self, stdin};
use std::net::{Ipv4Addr, SocketAddrV4, TcpListener, UdpSocket};
use std::os::fd::{AsFd, OwnedFd};

use nix::libc;
use rustix::net::{AddressFamily, SocketType, ipproto, socket};

use super::STAND_IN;
use super::channel::{Message, send};

const LOOPBACK_INDEX: u32 = 1;
/// From here on, a port is one that the system picked for a process of the server's own.
const FIRST_EPHEMERAL_PORT: u16 = 32768;
const MAX_LATER_PORTS: usize = 64;

/// Hands toolvet the usual ports. Gives a socket that sees every TCP packet.
pub fn build() -> io::Result<OwnedFd> {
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
    Ok(socket(AddressFamily::INET, SocketType::RAW, Some(ipproto::TCP))?)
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

/// Any other port is opened once the server has been refused there. To take them all beforehand
/// would leave none for a server that listens itself.
pub fn open_refused_ports(packets: &OwnedFd) {
    let mut packet = [0; 80];
    let refusals = std::iter::from_fn(|| {
        let length = rustix::io::retry_on_intr(|| rustix::io::read(packets, &mut packet)).ok()?;
        Some(refuser(&packet[..length]))
    });
    let wanted =
        |address: &SocketAddrV4| !address.ip().is_loopback() || address.port() < FIRST_EPHEMERAL_PORT;
    refusals
        .flatten()
        .filter(wanted)
        .filter_map(|address| open(address).ok())
        .take(MAX_LATER_PORTS)
        .for_each(drop);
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
