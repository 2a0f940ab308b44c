//! The changes between two versions of a server, and which of them break its callers.

mod constraints;
mod pairing;
mod schema;
mod subject;
#[cfg(test)]
mod tests;
mod view;

use rustc_hash::FxHashMap;

use crate::text::code;
use crate::{Catalog, Json, Pointer, Subject, SubjectKind};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub kind: SubjectKind,
    pub name: String,
    /// Into the new definition; into the old one for what was removed.
    pub pointer: Pointer,
    pub impact: Impact,
    pub message: String,
    /// The old and the new text, where a description changed.
    pub texts: Option<(String, String)>,
}

/// Worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Impact {
    Breaking,
    Undecided,
    Compatible,
}

impl Impact {
    pub const ALL: [Self; 3] = [Self::Breaking, Self::Undecided, Self::Compatible];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Breaking => "breaking",
            Self::Undecided => "undecided",
            Self::Compatible => "compatible",
        }
    }

    pub fn is_breaking(self) -> Option<bool> {
        (self != Self::Undecided).then_some(self == Self::Breaking)
    }

    fn breaking_if(breaks: bool) -> Self {
        if breaks { Self::Breaking } else { Self::Compatible }
    }
}

/// In the order of the old subjects, then the added ones; within a subject, worst first.
pub fn changes(old: &[&Catalog], new: &[&Catalog]) -> Vec<Change> {
    let pairing::Pairing { kept, added, is_complete } = pairing::pair(old, new);
    let successors: FxHashMap<_, _> =
        added.iter().filter_map(|subject| Some((likeness(subject)?, subject.name()))).collect();
    let mut changes = Vec::new();
    for (subject, newer) in kept {
        let mut log = Log { subject, changes: Vec::new() };
        let kind = subject.kind.as_str();
        match (newer, is_complete) {
            (Some(newer), _) if reads_alike(&subject.definition, &newer.definition) => {}
            (Some(newer), _) => subject::compare(subject, newer, &mut log),
            (None, false) => log.add(
                Pointer::ROOT,
                Impact::Undecided,
                format!("the {kind} was not found, but the new list is known only in part"),
            ),
            (None, true) => match likeness(subject)
                .and_then(|likeness| successors.get(&likeness))
                .filter(|name| **name != subject.name())
            {
                Some(name) => log.add(
                    Pointer::ROOT,
                    Impact::Breaking,
                    format!("the {kind} was renamed to {}", code(name)),
                ),
                None => log.add(Pointer::ROOT, Impact::Breaking, format!("the {kind} was removed")),
            },
        }
        log.changes.sort_by_key(|change| change.impact);
        changes.append(&mut log.changes);
    }
    for subject in added {
        let mut log = Log { subject, changes: Vec::new() };
        log.add(Pointer::ROOT, Impact::Compatible, format!("the {} was added", subject.kind.as_str()));
        changes.append(&mut log.changes);
    }
    changes
}

/// Whether the same is known of both, and unknown in the same places.
fn reads_alike(old: &Json, new: &Json) -> bool {
    crate::export::definition(old).to_value() == crate::export::definition(new).to_value()
}

/// What stays the same when a subject is only renamed.
fn likeness(subject: &Subject) -> Option<(SubjectKind, &str)> {
    Some((subject.kind, subject.definition.get_str("description").filter(|text| !text.is_empty())?))
}

/// The changes of one subject.
struct Log<'a> {
    subject: &'a Subject,
    changes: Vec<Change>,
}

impl Log<'_> {
    fn add(&mut self, pointer: Pointer, impact: Impact, message: String) {
        let (kind, name) = (self.subject.kind, self.subject.name().into());
        self.changes.push(Change { kind, name, pointer, impact, message, texts: None });
    }

    /// `what` is such as "the description of `path`".
    fn text(&mut self, pointer: Pointer, what: &str, old: Option<&Json>, new: Option<&Json>) {
        let known = |text: Option<&Json>| {
            text.is_none_or(Json::is_certain)
                .then(|| text.and_then(Json::as_str).unwrap_or_default().to_owned())
        };
        let Some((old, new)) = known(old).zip(known(new)).filter(|(old, new)| old != new) else { return };
        let verb = if old.is_empty() {
            "was added"
        } else if new.is_empty() {
            "was removed"
        } else {
            "changed"
        };
        self.add(pointer, Impact::Compatible, format!("{what} {verb}"));
        self.changes
            .last_mut()
            .into_iter()
            .for_each(|change| change.texts = Some((old.clone(), new.clone())));
    }

    fn unknown(&mut self, pointer: Pointer, what: &str) {
        self.add(
            pointer,
            Impact::Undecided,
            format!("{what} is known only at run time, so it was not compared"),
        );
    }
}

/// A value for a message.
fn shown(value: Option<&Json>) -> String {
    value.map_or("unset".into(), |value| code(&value.to_string()).to_string())
}
