//! The processes that a server started, those that left its process group included.

/// Set for each server to a value of its own. A daemon inherits it, so it is known for that server's
/// even if its parent was gone before anybody looked.
pub(super) const MARK: &str = "TOOLVET_PROCESS";

#[derive(Clone, Debug)]
pub(super) struct Relative {
    pub id: u32,
    pub name: String,
    parent: u32,
    group: u32,
    /// Tells it from a later process with the same id.
    started: u64,
}

/// The living members of the leader's group, those that bear its mark, those of `known` that still
/// live, and all that descend from any of them.
pub(super) fn find(leader: u32, mark: &str, known: &[Relative]) -> Vec<Relative> {
    let is_known =
        |process: &Relative| known.iter().any(|old| old.id == process.id && old.started == process.started);
    let (mut family, mut others): (Vec<_>, Vec<_>) = living()
        .into_iter()
        .partition(|process| process.group == leader || is_known(process) || is_marked(process, mark));
    let mut next = 0;
    while let Some(parent) = family.get(next).map(|process| process.id) {
        family.extend(others.extract_if(.., |process| process.parent == parent));
        next += 1;
    }
    family
}

#[cfg(target_os = "linux")]
fn is_marked(process: &Relative, mark: &str) -> bool {
    use procfs::process::Process;

    // No descendant is older than toolvet, so the environment of most processes is never opened.
    static OWN_START: std::sync::LazyLock<Option<u64>> =
        std::sync::LazyLock::new(|| Some(Process::myself().ok()?.stat().ok()?.starttime));
    let variables = || Process::new(process.id.cast_signed()).ok()?.environ().ok();
    OWN_START.is_some_and(|own| process.started >= own)
        && variables()
            .is_some_and(|all| all.get(std::ffi::OsStr::new(MARK)).is_some_and(|value| value == mark))
}

#[cfg(not(target_os = "linux"))]
fn is_marked(_: &Relative, _: &str) -> bool {
    false
}

#[cfg(target_os = "linux")]
fn living() -> Vec<Relative> {
    let all = procfs::process::all_processes().into_iter().flatten();
    let running =
        all.filter_map(|process| process.ok()?.stat().ok()).filter(|it| !matches!(it.state, 'Z' | 'X'));
    let relatives = running.map(|stat| {
        let [id, parent, group] = [stat.pid, stat.ppid, stat.pgrp].map(i32::cast_unsigned);
        Relative { id, name: stat.comm, parent, group, started: stat.starttime }
    });
    relatives.collect()
}

#[cfg(all(unix, not(target_os = "linux")))]
fn living() -> Vec<Relative> {
    use sysinfo::{ProcessRefreshKind, ProcessStatus, RefreshKind, System};

    let wanted = RefreshKind::nothing().with_processes(ProcessRefreshKind::nothing());
    let Ok(system) = System::new_with_specifics(wanted) else { return Vec::new() };
    let running = system.processes().values().filter(|process| process.status() != ProcessStatus::Zombie);
    let relatives = running.filter_map(|process| {
        let id = process.pid().as_u32();
        let group = nix::unistd::getpgid(Some(nix::unistd::Pid::from_raw(id.cast_signed()))).ok()?;
        Some(Relative {
            id,
            name: process.name().to_string_lossy().into(),
            parent: process.parent()?.as_u32(),
            group: group.as_raw().cast_unsigned(),
            started: process.start_time(),
        })
    });
    relatives.collect()
}

/// A job object holds every descendant, and ends them all.
#[cfg(windows)]
fn living() -> Vec<Relative> {
    Vec::new()
}
