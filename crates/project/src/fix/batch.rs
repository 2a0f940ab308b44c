//! Fixes whose edits do not clash, and the text that they make together.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use toolvet_core::{Rewritten, SourceFile, Span, TextEdit};

use super::gate::Candidate;

#[derive(Default)]
pub struct Batch<'b> {
    pub candidates: Vec<&'b Candidate<'b>>,
    /// By file, then by range. Insertions at one place are one fix's, and keep its order.
    edits: BTreeMap<&'b Path, BTreeMap<(usize, usize), Vec<Shared<'b>>>>,
}

/// An edit, and the positions in the batch of the fixes that need it, as several need one import.
struct Shared<'b> {
    edit: &'b TextEdit,
    owners: Vec<usize>,
}

pub struct Applied<'b> {
    pub before: &'b Arc<SourceFile>,
    pub after: Rewritten,
    /// For each written range.
    owners: Vec<&'b [usize]>,
}

impl<'b> Batch<'b> {
    /// The batch, and the fixes that have to wait.
    pub fn gather(group: Vec<&'b Candidate<'b>>) -> (Self, Vec<&'b Candidate<'b>>) {
        let (mut batch, mut waiting, mut patched) = (Self::default(), Vec::new(), FxHashSet::default());
        for candidate in group {
            let paths =
                candidate.fix.patch.iter().map(|it| it.path().as_str()).filter(|it| !it.ends_with("/-"));
            let places = paths.map(|path| (candidate.reading, candidate.subject, path));
            if places.clone().any(|it| patched.contains(&it))
                || !candidate.edits.iter().all(|it| batch.fits(it))
            {
                waiting.push(candidate);
                continue;
            }
            patched.extend(places);
            candidate.edits.iter().for_each(|edit| batch.add(edit));
            batch.candidates.push(candidate);
        }
        (batch, waiting)
    }

    /// Edits clash where they so much as touch, unless they are the same.
    fn fits(&self, edit: &TextEdit) -> bool {
        let (Some(taken), range) = (self.edits.get(edit.span.file.path()), &edit.span.range) else {
            return true;
        };
        let is_shared = |same: &Vec<Shared<'_>>| same.iter().any(|it| it.edit.text == edit.text);
        taken.get(&(range.start, range.end)).is_some_and(is_shared)
            || taken
                .range(..=(range.end, usize::MAX))
                .next_back()
                .is_none_or(|((_, end), _)| *end < range.start)
    }

    fn add(&mut self, edit: &'b TextEdit) {
        let (Span { file, range }, owner) = (&edit.span, self.candidates.len());
        let same = self.edits.entry(file.path()).or_default().entry((range.start, range.end)).or_default();
        match same.iter_mut().find(|it| it.edit.text == edit.text && !it.owners.contains(&owner)) {
            Some(shared) => shared.owners.push(owner),
            None => same.push(Shared { edit, owners: vec![owner] }),
        }
    }

    /// `None` where a fix's own edits overlap.
    pub fn apply(&self) -> Option<Vec<Applied<'_>>> {
        let files = self.edits.values().map(|edits| {
            let before = &edits.values().flatten().next()?.edit.span.file;
            let (mut text, mut copied) = (String::with_capacity(before.text().len()), 0);
            let (mut written, mut owners) = (Vec::new(), Vec::new());
            for Shared { edit, owners: own } in edits.values().flatten() {
                text.push_str(before.text().get(copied..edit.span.range.start)?);
                written.push(text.len()..text.len() + edit.text.len());
                owners.push(&own[..]);
                text.push_str(&edit.text);
                copied = edit.span.range.end;
            }
            text.push_str(before.text().get(copied..)?);
            Some(Applied { before, after: Rewritten { file: before.with_text(text), written }, owners })
        });
        files.collect()
    }
}

impl Applied<'_> {
    /// The fixes that wrote in or right beside these bytes of the new text.
    pub fn authors(&self, start: usize, end: usize) -> Vec<usize> {
        let written = &self.after.written;
        let near =
            written.partition_point(|it| it.end < start)..written.partition_point(|it| it.start <= end);
        let mut authors = self.owners.get(near).unwrap_or_default().concat();
        authors.sort_unstable();
        authors.dedup();
        authors
    }
}
