//! The sandbox's name server: every name has the stand-in's address.

use tokio::net::UdpSocket;

use super::Log;
use crate::sandbox::STAND_IN;

const HEADER_BYTES: usize = 12;
const TYPE_A: [u8; 2] = [0, 1];

pub(super) async fn serve(socket: UdpSocket, log: Log) {
    let mut query = [0; 512];
    while let Ok((length, asker)) = socket.recv_from(&mut query).await {
        if let Some((name, reply)) = answer(&query[..length]) {
            log.state().last_name = name;
            let _ = socket.send_to(&reply, asker).await;
        }
    }
}

/// The name that was asked for, and the reply as RFC 1035 lays it out.
fn answer(query: &[u8]) -> Option<(String, Vec<u8>)> {
    let (mut at, mut labels) = (HEADER_BYTES, Vec::new());
    while let length @ 1.. = usize::from(*query.get(at)?) {
        labels.push(String::from_utf8_lossy(query.get(at + 1..at + 1 + length)?).to_lowercase());
        at += 1 + length;
    }
    let question = query.get(HEADER_BYTES..at + 5)?;
    let wants_address = query[at + 1..at + 3] == TYPE_A;
    let counts = [0, 1, 0, u8::from(wants_address), 0, 0, 0, 0];
    let mut reply = [&query[..2], &[0x81, 0x80], &counts, question].concat();
    if wants_address {
        // The question's name, its type and class, a minute to live, and four bytes.
        reply.extend([0xC0, HEADER_BYTES as u8, 0, 1, 0, 1, 0, 0, 0, 60, 0, 4]);
        reply.extend(STAND_IN.octets());
    }
    Some((labels.join("."), reply))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_question_is_answered_and_a_cut_one_is_not() {
        let query = b"id\x01\0\0\x01\0\0\0\0\0\0\x01A\x07invalid\0\0\x01\0\x01";
        let (name, reply) = answer(query).unwrap();
        assert_eq!(name, "a.invalid");
        assert!(reply.starts_with(b"id") && reply.ends_with(&STAND_IN.octets()));
        assert!((0..query.len()).all(|end| answer(&query[..end]).is_none()));
    }
}
