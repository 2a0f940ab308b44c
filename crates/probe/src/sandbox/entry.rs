//! Joins a sandbox, gives up all power over it, and runs the server there.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::fd::{AsFd, RawFd};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitCode, ExitStatus};
use std::{fs, io};

use nix::libc;
use nix::sys::signal::{Signal, raise};
use rustix::io::Errno;
use rustix::process::{DumpableBehavior, set_dumpable_behavior};
use rustix::thread::{CapabilitySet, move_into_link_name_space, remove_capability_from_bounding_set};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

use super::channel::doing;

/// As a shell has it, for a command that cannot be run.
const CANNOT_START: u8 = 127;

/// The arguments are the keeper's process id, the working folder, and the command.
pub fn run(arguments: &[OsString]) -> ExitCode {
    let [keeper, cwd, program, arguments @ ..] = arguments else { return ExitCode::FAILURE };
    let ended = enter(keeper, Path::new(cwd)).and_then(|()| {
        Command::new(program).args(arguments).status().map_err(doing(Path::new(program).display()))
    });
    ended.map_or_else(
        |error| {
            eprintln!("toolvet cannot start the server in the sandbox: {error}");
            ExitCode::from(CANNOT_START)
        },
        end_likewise,
    )
}

fn enter(keeper: &OsStr, cwd: &Path) -> io::Result<()> {
    close_inherited_files()?;
    let folder = Path::new("/proc").join(keeper).join("ns");
    let namespaces =
        ["user", "net", "ipc", "uts", "pid_for_children", "mnt"].map(|name| File::open(folder.join(name)));
    for namespace in namespaces {
        move_into_link_name_space(namespace?.as_fd(), None)?;
    }
    // Until it has started its program, the child is a copy of this process that the server can see.
    set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    std::env::set_current_dir(cwd).map_err(doing(cwd.display()))?;
    drop_capabilities()?;
    refuse_ways_out().map_err(|error| io::Error::other(format!("filtering system calls: {error}")))
}

/// A descriptor that toolvet's own parent left open would be a way to the machine's files.
pub fn close_inherited_files() -> io::Result<()> {
    let entries = fs::read_dir("/proc/self/fd")?.flatten();
    let open: Vec<RawFd> = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    for descriptor in open.into_iter().filter(|&descriptor| descriptor > 2) {
        // One of them was the listing's own.
        let _ = nix::unistd::close(descriptor);
    }
    Ok(())
}

/// Any other user loses them all as the server starts. Root keeps those over files.
fn drop_capabilities() -> io::Result<()> {
    let kept = CapabilitySet::DAC_OVERRIDE | CapabilitySet::FOWNER | CapabilitySet::CHOWN;
    let all = (0..u64::BITS).map(|bit| CapabilitySet::from_bits_retain(1 << bit));
    for capability in all.filter(|capability| !kept.contains(*capability)) {
        match remove_capability_from_bounding_set(capability) {
            // The kernel has no such capability.
            Ok(()) | Err(Errno::INVAL) => {}
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}

/// What namespaces do not confine: the user's keyring, a virtual machine's socket to its host, and
/// control groups mounted afresh. io_uring would go round this filter.
fn refuse_ways_out() -> Result<(), seccompiler::Error> {
    let calls = [
        libc::SYS_keyctl,
        libc::SYS_add_key,
        libc::SYS_request_key,
        libc::SYS_mount,
        libc::SYS_fsopen,
        libc::SYS_io_uring_setup,
    ];
    let mut rules: BTreeMap<_, _> = calls.into_iter().map(|call| (call, Vec::new())).collect();
    let is_vsock =
        SeccompCondition::new(0, SeccompCmpArgLen::Dword, SeccompCmpOp::Eq, libc::AF_VSOCK as u64)?;
    rules.insert(libc::SYS_socket, vec![SeccompRule::new(vec![is_vsock])?]);
    let refusal = SeccompAction::Errno(libc::EPERM as u32);
    let filter =
        SeccompFilter::new(rules, SeccompAction::Allow, refusal, std::env::consts::ARCH.try_into()?)?;
    seccompiler::apply_filter(&BpfProgram::try_from(filter)?)
}

fn end_likewise(status: ExitStatus) -> ExitCode {
    if let Some(signal) = status.signal().and_then(|signal| Signal::try_from(signal).ok()) {
        let _ = raise(signal);
    }
    // Rust's runtime catches or ignores a few signals.
    ExitCode::from(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8)
}
