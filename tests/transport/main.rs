//! Transports, sessions and the protocol rules, against `tests/fixtures/transport-server`.

#[path = "../support/mod.rs"]
mod support;

mod attesting;
mod connecting;
mod faults;
mod fixture;
mod limits;
#[cfg(target_os = "linux")]
mod processes;
mod recovery;
mod secrets;
mod signing_in;
mod together;
