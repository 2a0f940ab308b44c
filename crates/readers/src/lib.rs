//! Saved tool lists to catalogs, in the shapes that people save them, and fixes back to text.

mod edit;
mod encoding;
mod json;
mod layout;
mod shape;
mod spelling;
mod yaml;

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use toolvet_core::fault::Fault;
use toolvet_core::json::{DuplicateKey, Parsed, Syntax, TooDeep};
use toolvet_core::{
    Anchor, Catalog, Fact, IgnoreComment, Json, Locator, Origin, Pointer, Reading, SourceFile, Span,
    SubjectKind, Transcript,
};

pub use encoding::{Encoding, Undecodable};
pub use shape::Search;

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    pub span: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    NotAList,
    PastLimit,
}

/// A parsed file, before we know what is in it.
struct Document {
    parsed: Parsed,
    locator: Arc<dyn Locator>,
    ignores: Vec<IgnoreComment>,
}

/// Whether a file in a folder may hold a tool list, by its name.
pub fn is_data(path: &Path) -> bool {
    has_extension(path, &["json", "jsonc", "jsonl", "ndjson"]) || has_extension(path, YAML_EXTENSIONS)
}

const YAML_EXTENSIONS: &[&str] = &["yaml", "yml"];

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|found| extensions.iter().any(|extension| found.eq_ignore_ascii_case(extension)))
}

/// One reading for each server in the file. Where there are several, each catalog is named by its
/// label in the file; otherwise its name is empty.
pub fn read(file: &Arc<SourceFile>, search: Search) -> Result<Vec<Reading>, Error> {
    let mentions = |word: &str| memchr::memmem::find(file.text().as_bytes(), word.as_bytes()).is_some();
    let mentions_schema = || mentions("inputSchema") || mentions("input_schema");
    if search == Search::Certain && !mentions_schema() && !mentions("parameters") {
        return Err(not_a_list("it holds no tool definition".into(), None));
    }
    let Document { mut parsed, locator, ignores } = parse(file)?;
    let held = parsed.values.first().map(shape::describe);
    let mut catalogs = shape::catalogs(std::mem::take(&mut parsed.values), search);
    if catalogs.is_empty() {
        let was_meant_as_list = match search {
            Search::Certain => mentions("\"inputSchema\"") && mentions("\"tools\"") && !is_yaml(file),
            Search::Generous => {
                mentions_schema() || mentions("\"tools\"") || file.text().starts_with("tools:")
            }
        };
        match (parsed.errors.first(), held) {
            (_, None) if file.text().trim().is_empty() => return Err(not_a_list("it is empty".into(), None)),
            (Some(_), _) if was_meant_as_list => catalogs.push(Catalog::new("", Origin::Saved)),
            (Some(error), _) => {
                let span = locator.span(Anchor::new(error.offset), None);
                let syntax = if is_yaml(file) { "YAML" } else { "JSON" };
                return Err(not_a_list(format!("it is not {syntax} ({})", error.message), span));
            }
            (None, held) => return Err(not_a_list(held.unwrap_or_else(|| "it holds no value".into()), None)),
        }
    }
    add_facts(&mut catalogs, parsed);
    let path = file.is_on_disk().then(|| file.path().to_path_buf());
    let reading = |catalog| Reading {
        catalog,
        path: path.clone(),
        transcript: None,
        locator: Arc::clone(&locator),
        ignores: ignores.clone(),
    };
    Ok(catalogs.into_iter().map(reading).collect())
}

/// Gives a catalog that has no text of its own an indented one, so that findings show a snippet.
pub fn with_listing(mut catalog: Catalog, transcript: Option<Transcript>) -> Reading {
    let mut listing = Json::object([("server", std::mem::take(&mut catalog.server))]);
    for kind in SubjectKind::ALL {
        listing.set(
            kind.list_key(),
            Json::array(catalog.of_kind(kind).map(|(_, subject)| subject.definition.clone())),
        );
    }
    let file = SourceFile::unsaved(&format!("<{}>", catalog.name), format!("{listing:#}"));
    // A list that is too deep to read again is still linted, without snippets.
    let reread =
        toolvet_core::json::parse(file.text(), Syntax::Strict).ok().and_then(|mut again| again.values.pop());
    let mut listing = reread.unwrap_or(listing);
    catalog.server = listing.remove("server").unwrap_or_default();
    for kind in SubjectKind::ALL {
        let definitions = listing.remove(kind.list_key()).unwrap_or_default().into_items();
        let subjects = catalog.subjects.iter_mut().filter(|subject| subject.kind == kind);
        subjects.zip(definitions).for_each(|(subject, definition)| subject.definition = definition);
    }
    // These anchors pointed into the server's own frames.
    catalog.facts.iter_mut().for_each(|fact| fact.anchor = Anchor::NONE);
    Reading { catalog, path: None, transcript, locator: json::locator(&file), ignores: Vec::new() }
}

/// The first value of a JSON or YAML file that has no fault, and where its parts are written.
pub fn data(file: &Arc<SourceFile>) -> Option<(Json, Arc<dyn Locator>)> {
    let Document { parsed, locator, .. } = parse(file).ok().filter(|it| it.parsed.errors.is_empty())?;
    Some((parsed.values.into_iter().next()?, locator))
}

fn is_yaml(file: &SourceFile) -> bool {
    let starts_as_json = || file.text().trim_start().starts_with(['{', '[', '/']);
    has_extension(file.path(), YAML_EXTENSIONS) || (!is_data(file.path()) && !starts_as_json())
}

fn parse(file: &Arc<SourceFile>) -> Result<Document, Error> {
    let past_limit = |offset: usize, message: String| Error {
        kind: ErrorKind::PastLimit,
        message,
        span: Some(Span::new(file, offset..offset + 1)),
    };
    if is_yaml(file) {
        yaml::parse(file).map_err(|limit| past_limit(limit.offset(), limit.to_string()))
    } else {
        json::parse(file).map_err(|limit: TooDeep| past_limit(limit.offset, limit.to_string()))
    }
}

fn not_a_list(message: String, span: Option<Span>) -> Error {
    Error { kind: ErrorKind::NotAList, message, span }
}

fn add_facts(catalogs: &mut [Catalog], parsed: Parsed) {
    let mut unplaced: FxHashMap<Anchor, &DuplicateKey> =
        parsed.duplicates.iter().map(|duplicate| (duplicate.second, duplicate)).collect();
    for catalog in catalogs.iter_mut() {
        catalog.complete &= parsed.errors.is_empty();
        for (index, subject) in catalog.subjects.iter().enumerate() {
            find_duplicates(&subject.definition, &Pointer::ROOT, &mut unplaced, &mut |duplicate, pointer| {
                catalog.facts.push(Fact { subject: Some(index), pointer, ..duplicate_fact(duplicate) });
            });
        }
    }
    let Some(first) = catalogs.first_mut() else { return };
    let elsewhere = parsed.duplicates.iter().filter(|duplicate| unplaced.contains_key(&duplicate.second));
    first.facts.extend(elsewhere.map(duplicate_fact));
    let errors = parsed.errors.iter();
    first.facts.extend(
        errors.map(|error| Fact::new(Fault::Syntax(error.message.to_string()), Anchor::new(error.offset))),
    );
}

fn find_duplicates(
    node: &Json,
    pointer: &Pointer,
    unplaced: &mut FxHashMap<Anchor, &DuplicateKey>,
    found: &mut impl FnMut(&DuplicateKey, Pointer),
) {
    if unplaced.is_empty() {
        return;
    }
    for member in node.members() {
        let pointer = pointer.clone().key(&member.key);
        find_duplicates(&member.value, &pointer, unplaced, found);
        if let Some(duplicate) = unplaced.remove(&member.anchor) {
            found(duplicate, pointer);
        }
    }
    for (index, item) in node.items().iter().enumerate() {
        find_duplicates(item, &pointer.clone().index(index), unplaced, found);
    }
}

fn duplicate_fact(duplicate: &DuplicateKey) -> Fact {
    Fact::new(Fault::DuplicateKey(duplicate.key.to_string()), duplicate.second)
}
