//! With both a server and its source, the live list is the truth and the source supplies places.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use toolvet_core::json::Member;
use toolvet_core::text::{code, list};
use toolvet_core::{Catalog, Json, Origin, Reading, Subject, SubjectKind, Twin};

/// Puts the sources in the order in which they are searched for a live subject: the package that
/// shares most names with the server, other packages, bare name literals, then saved lists.
pub fn rank(live: &Catalog, mut sources: Vec<Reading>, by_name: Option<Reading>) -> Vec<Reading> {
    let names = names(live);
    sources.sort_by_cached_key(|source| {
        let shared = source.catalog.subjects.iter().filter(|own| names.contains_key(&(own.kind, own.name())));
        (source.catalog.origin != Origin::Source, Reverse(shared.count()))
    });
    let first_saved = sources.partition_point(|source| source.catalog.origin == Origin::Source);
    sources.splice(first_saved..first_saved, by_name);
    sources
}

/// For each subject of the live catalog, the same subject in the first source that has it. Of several
/// with its name, that is the one with most of its parameters.
pub fn twins(live: &Catalog, sources: &[Arc<Reading>]) -> Vec<Option<Twin>> {
    let indexed: Vec<_> = sources.iter().map(|source| (source, names(&source.catalog))).collect();
    let twin = |subject: &Subject| {
        indexed.iter().find_map(|(source, names)| {
            let shared = |index: usize| {
                let own = parameters(&source.catalog.subjects[index]);
                own.iter().filter(|it| parameters(subject).iter().any(|live| live.key == it.key)).count()
            };
            let index = match &names.get(&(subject.kind, subject.name()))?[..] {
                [only] => *only,
                several => several.iter().copied().min_by_key(|&index| Reverse(shared(index)))?,
            };
            Some(Twin { subject: index, reading: Arc::clone(source) })
        })
    };
    live.subjects.iter().map(twin).collect()
}

/// A line on the tools of a server's own source that it does not list, as when a flag leaves them out.
pub fn unlisted(live: &Catalog, source: &Catalog) -> Option<String> {
    let listed = names(live);
    let named = source.tools().filter(|(_, tool)| tool.definition.get("name").is_some_and(Json::is_certain));
    let (shared, missing): (BTreeSet<_>, BTreeSet<_>) =
        named.map(|(_, tool)| tool.name()).partition(|name| listed.contains_key(&(SubjectKind::Tool, *name)));
    (source.origin == Origin::Source && !shared.is_empty() && !missing.is_empty()).then(|| {
        let names = list(missing.iter().map(|name| code(name)), "and");
        format!("the running server does not list {names}, so only `toolvet check` on the source alone covers their definitions")
    })
}

fn parameters(tool: &Subject) -> &[Member] {
    tool.definition.pointer("/inputSchema/properties").map_or(&[], Json::members)
}

fn names(catalog: &Catalog) -> FxHashMap<(SubjectKind, &str), Vec<usize>> {
    let mut names = FxHashMap::<_, Vec<usize>>::default();
    for (index, subject) in catalog.subjects.iter().enumerate() {
        names.entry((subject.kind, subject.name())).or_default().push(index);
    }
    names
}
