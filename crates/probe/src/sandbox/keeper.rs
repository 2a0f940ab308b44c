//! The two processes that hold the sandbox open. Their standard input is the channel to toolvet.

use std::io::{self, stdin};
use std::os::fd::AsFd;
use std::process::{Command, ExitCode};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use nix::sched::{CloneFlags, unshare};
use rustix::process::{DumpableBehavior, WaitOptions, set_dumpable_behavior, wait};
use rustix::thread::{CapabilitySet, capabilities, configure_capability_in_ambient_set, set_capabilities};

use super::channel::{Message, doing, receive, send};
use super::handle::FIRST;
use super::{entry, files, network};

const REAPING_PAUSE: Duration = Duration::from_millis(20);

pub fn run(role: fn() -> io::Result<()>) -> ExitCode {
    match role() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = send(stdin(), &Message::Failed(error.to_string()), None);
            ExitCode::FAILURE
        }
    }
}

pub fn keep() -> io::Result<()> {
    entry::close_inherited_files()?;
    let namespaces = CloneFlags::CLONE_NEWUSER
        | CloneFlags::CLONE_NEWNS
        | CloneFlags::CLONE_NEWNET
        | CloneFlags::CLONE_NEWPID
        | CloneFlags::CLONE_NEWIPC
        | CloneFlags::CLONE_NEWUTS;
    unshare(namespaces).map_err(doing("making namespaces"))?;
    // AppArmor may grant the namespaces and withhold every right in them.
    files::detach_from_the_machine()?;
    send(stdin(), &Message::Unshared, None)?;
    receive(stdin())?;
    pass_on_capabilities().map_err(doing("keeping capabilities"))?;
    Command::new("/proc/self/exe").arg(FIRST).status().map(drop)
}

/// They hold in the new namespaces only, and a new program would otherwise lose them.
fn pass_on_capabilities() -> rustix::io::Result<()> {
    let mut sets = capabilities(None)?;
    sets.inheritable = sets.permitted;
    set_capabilities(None, sets)?;
    let needed = [
        CapabilitySet::SYS_ADMIN,
        CapabilitySet::NET_ADMIN,
        CapabilitySet::NET_BIND_SERVICE,
        CapabilitySet::NET_RAW,
        // An overlay does its own work with the rights of whoever mounted it.
        CapabilitySet::DAC_OVERRIDE,
        CapabilitySet::FOWNER,
        CapabilitySet::CHOWN,
        CapabilitySet::MKNOD,
    ];
    needed.into_iter().try_for_each(|capability| configure_capability_in_ambient_set(capability, true))
}

pub fn be_first() -> io::Result<()> {
    let (Message::Build(setup), _) = receive(stdin())? else { return Err(io::ErrorKind::InvalidData.into()) };
    let (layers, roots) = files::build(&setup)?;
    // The server can see this process, and must not get at its program or its descriptors.
    set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    send(stdin(), &Message::Layers(roots), Some(layers.as_fd()))?;
    let refusals = Arc::new(network::build().map_err(doing("making the network"))?);
    send(stdin(), &Message::Ready, None)?;
    let collector = Arc::clone(&refusals);
    thread::spawn(move || collector.collect_for_ever());
    thread::spawn(|| {
        loop {
            if wait(WaitOptions::empty()).is_err() {
                thread::sleep(REAPING_PAUSE);
            }
        }
    });
    while let Ok((Message::OpenPorts, _)) = receive(stdin()) {
        refusals.open_all();
        send(stdin(), &Message::Ready, None)?;
    }
    Ok(())
}
