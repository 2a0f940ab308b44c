//! The definitions in the workspace folders, whether or not a file of theirs is open.

use std::path::PathBuf;

use toolvet_core::{Part, Pointer, Reading, Span, SubjectKind};
use toolvet_project::{Config, Inputs};

#[derive(Clone)]
pub struct Entry {
    pub kind: SubjectKind,
    pub name: String,
    pub span: Span,
}

pub fn entries(reading: &Reading) -> impl Iterator<Item = Entry> {
    reading.catalog.subjects.iter().enumerate().filter_map(move |(index, subject)| {
        let span = reading.locate(Some(index), &Pointer::ROOT, &Part::Value)?;
        Some(Entry { kind: subject.kind, name: subject.name().into(), span })
    })
}

/// What `toolvet check` finds in each folder.
pub fn build(folders: &[PathBuf], buffers: &Inputs) -> Vec<Entry> {
    let mut index = Vec::new();
    for folder in folders {
        let config = Config::find(folder).and_then(|path| Config::load(&path).ok()).unwrap_or_default();
        let read = toolvet_project::read(&buffers.clone().path(folder), &config).unwrap_or_default();
        index.extend(read.readings.iter().flat_map(|reading| entries(reading)));
    }
    index
}
