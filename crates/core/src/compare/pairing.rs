//! Which definition of the new version stands for each of the old one.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Catalog, Json, Subject, SubjectKind};

/// How many parts at the end of their paths two servers are asked to share.
const PATH_DEPTHS: [usize; 4] = [3, 2, 1, 0];

pub(super) struct Pairing<'a> {
    /// Each old subject, and what became of it.
    pub kept: Vec<(&'a Subject, Option<&'a Subject>)>,
    pub added: Vec<&'a Subject>,
    /// Whether the new version is known to have nothing else.
    pub is_complete: bool,
}

#[derive(Clone, Copy)]
struct Entry<'a> {
    server: &'a str,
    /// What a request calls it.
    address: (SubjectKind, &'a str),
    subject: &'a Subject,
}

/// Namesakes are told apart by their server, then by their description, then by their order.
pub(super) fn pair<'a>(old: &[&'a Catalog], new: &[&'a Catalog]) -> Pairing<'a> {
    let (before, after) = (entries(old), entries(new));
    let new_servers: FxHashSet<&str> = new.iter().map(|catalog| path_end(&catalog.name, 1)).collect();
    let (mut partners, mut is_taken) = (vec![None; before.len()], vec![false; after.len()]);
    for (depth, by_text) in PATH_DEPTHS.into_iter().flat_map(|depth| [(depth, true), (depth, false)]) {
        let key = |entry: &Entry<'a>| {
            let text = entry.subject.definition.get_str("description").filter(|_| by_text);
            (entry.address, path_end(entry.server, depth), text)
        };
        let mut waiting = FxHashMap::<_, VecDeque<usize>>::default();
        for (index, entry) in after.iter().enumerate().filter(|(index, _)| !is_taken[*index]) {
            waiting.entry(key(entry)).or_default().push_back(index);
        }
        for (entry, partner) in before.iter().zip(&mut partners).filter(|(_, partner)| partner.is_none()) {
            // A server that is still there has lost a tool, even if another server has its namesake.
            if depth == 0 && new_servers.contains(path_end(entry.server, 1)) {
                continue;
            }
            if let Some(index) = waiting.get_mut(&key(entry)).and_then(VecDeque::pop_front) {
                (*partner, is_taken[index]) = (Some(after[index].subject), true);
            }
        }
    }
    // Of the branches that register one name, only one runs.
    let paired = before.iter().zip(&partners).filter(|(_, partner)| partner.is_some());
    let paired: FxHashSet<_> = paired.map(|(entry, _)| entry.address).collect();
    let is_alternative = |entry: &Entry<'_>| entry.subject.conditional && paired.contains(&entry.address);
    let kept =
        before.iter().zip(partners).filter(|(entry, partner)| partner.is_some() || !is_alternative(entry));
    let added = after.iter().zip(is_taken).filter(|(entry, is_taken)| !is_taken && !is_alternative(entry));
    let is_named =
        |subject: &Subject| subject.definition.get(subject.kind.address_key()).is_none_or(Json::is_certain);
    Pairing {
        kept: kept.map(|(entry, partner)| (entry.subject, partner)).collect(),
        added: added.map(|(entry, _)| entry.subject).collect(),
        is_complete: new.iter().all(|catalog| catalog.complete && catalog.subjects.iter().all(is_named)),
    }
}

fn entries<'a>(catalogs: &[&'a Catalog]) -> Vec<Entry<'a>> {
    let subjects = catalogs.iter().flat_map(|&catalog| catalog.subjects.iter().map(move |it| (catalog, it)));
    let entries = subjects.filter_map(|(catalog, subject)| {
        let address = subject.definition.get(subject.kind.address_key()).filter(|it| it.is_certain())?;
        Some(Entry { server: &catalog.name, address: (subject.kind, address.as_str()?), subject })
    });
    entries.collect()
}

fn path_end(path: &str, parts: usize) -> &str {
    let Some(skipped) = parts.checked_sub(1) else { return "" };
    path.rmatch_indices('/').nth(skipped).map_or(path, |(at, _)| &path[at + 1..])
}
