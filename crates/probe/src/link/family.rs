//! The processes that a server started, those that left its process group included.

use std::sync::LazyLock;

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
    started: String,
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

/// Only Linux shows it.
fn is_marked(process: &Relative, mark: &str) -> bool {
    // No descendant is older than toolvet, so the environment of most processes is never opened.
    static OWN_START: LazyLock<Option<u64>> =
        LazyLock::new(|| living().iter().find(|it| it.id == std::process::id())?.started.parse().ok());
    let is_younger =
        || OWN_START.is_some_and(|own| process.started.parse().is_ok_and(|start: u64| start >= own));
    let has_mark = |variables: Vec<u8>| {
        let wanted = format!("{MARK}={mark}");
        variables.split(|byte| *byte == 0).any(|variable| variable == wanted.as_bytes())
    };
    cfg!(target_os = "linux")
        && is_younger()
        && std::fs::read(format!("/proc/{}/environ", process.id)).is_ok_and(has_mark)
}

#[cfg(target_os = "linux")]
fn living() -> Vec<Relative> {
    let read = |entry: std::fs::DirEntry| {
        let id = entry.file_name().to_str()?.parse().ok()?;
        let stat = std::fs::read(entry.path().join("stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        let (name, rest) = stat.split_once('(')?.1.rsplit_once(") ")?;
        let fields: Vec<&str> = rest.split(' ').collect();
        relative(id, &fields, fields.get(19)?, name)
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(read).collect()
}

#[cfg(all(unix, not(target_os = "linux")))]
fn living() -> Vec<Relative> {
    let read = |line: &str| {
        let fields: Vec<&str> = line.split_whitespace().collect();
        // The time of its start takes five fields.
        let (started, path) = (fields.get(4..9)?.join(" "), fields.get(9..)?.join(" "));
        relative(fields[0].parse().ok()?, &fields[1..], &started, path.rsplit('/').next()?)
    };
    let columns = ["pid=", "state=", "ppid=", "pgid=", "lstart=", "comm="].map(|column| ["-o", column]);
    let listing =
        std::process::Command::new("ps").env("LC_ALL", "C").arg("-A").args(columns.concat()).output();
    String::from_utf8_lossy(&listing.map(|output| output.stdout).unwrap_or_default())
        .lines()
        .filter_map(read)
        .collect()
}

/// A job object holds every descendant, and ends them all.
#[cfg(windows)]
fn living() -> Vec<Relative> {
    Vec::new()
}

/// `fields` starts with its state, its parent and its group.
#[cfg(unix)]
fn relative(id: u32, fields: &[&str], started: &str, name: &str) -> Option<Relative> {
    let [state, parent, group, ..] = fields else { return None };
    let (parent, group) = (parent.parse().ok()?, group.parse().ok()?);
    let has_ended = state.starts_with(['Z', 'X']);
    (!has_ended).then(|| Relative { id, name: name.into(), parent, group, started: started.into() })
}
