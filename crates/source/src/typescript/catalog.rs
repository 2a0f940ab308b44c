//! From a package to its catalog.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use toolvet_core::text::code;
use toolvet_core::{Catalog, Fact, FactKind, IgnoreComment, Origin, Reading, Span, Subject};

use super::eval::{Id, Machine};
use super::find::Registration;
use super::fix::Syntax;
use super::project::Project;
use super::survey::{Survey, survey};
use crate::anchors::Anchors;
use crate::package::{Package, unreadable};

/// Far more than any client takes, and few enough to be checked in a second or two.
const MAX_DEFINITIONS: usize = 50_000;

/// A package's definitions, before those that another package has too are given to one of them.
pub struct Draft {
    root: PathBuf,
    catalog: Catalog,
    entries: Vec<Entry>,
    anchors: Anchors<Syntax>,
    ignores: Vec<IgnoreComment>,
}

struct Entry {
    subject: Subject,
    facts: Vec<Fact>,
    /// Where its name is written.
    home: Option<Span>,
}

impl Entry {
    fn identity(&self) -> Option<(PathBuf, usize, String)> {
        let home = self.home.as_ref()?;
        Some((home.file.path().into(), home.range.start, self.subject.name().into()))
    }
}

pub fn draft(project: &Rc<Project<'_>>, package: &Package, is_alone: bool) -> Option<Draft> {
    let unread: Vec<_> = package.paths.iter().filter(|path| project.file(path).is_none()).collect();
    let survey = survey(project, package, is_alone).or_else(|| (!unread.is_empty()).then(Survey::default))?;
    let mut machine = Machine::new(Rc::clone(project));
    machine.found.likely = survey.sdk;
    let roots: Vec<Id> = survey.paths.iter().filter_map(|path| machine.load(path)).collect();
    machine.search(&roots);
    let mut definitions = machine.definitions(survey.guess);
    let first_left_out = definitions.get(MAX_DEFINITIONS).map(|definition| definition.name.at);
    definitions.truncate(MAX_DEFINITIONS);
    let mut catalog = Catalog::new("", Origin::Source);
    catalog.server = machine.server_json();
    let entries = entries(&mut machine, definitions);
    catalog.facts = syntax_errors(&mut machine, &package.root);
    catalog.facts.extend(unread.iter().map(|path| unreadable(path, &mut machine.output.anchors)));
    catalog.facts.extend(first_left_out.map(|at| {
        let message =
            format!("this package has more than {MAX_DEFINITIONS} definitions, so the rest were not read");
        machine.fact(FactKind::SyntaxError, at, message, "check it in parts")
    }));
    catalog.complete = !machine.found.unresolved && catalog.facts.is_empty();
    if survey.prints {
        catalog.facts.extend(stdout_writes(&mut machine, &roots));
    }
    let used =
        machine.modules.iter().enumerate().filter(|(id, _)| machine.output.modules.contains(&(*id as u32)));
    let ignores = used.flat_map(|(_, module)| module.source.ignores.iter().cloned()).collect();
    Some(Draft { root: package.root.clone(), catalog, entries, anchors: machine.output.anchors, ignores })
}

fn entries<'a>(machine: &mut Machine<'a>, mut definitions: Vec<Registration<'a>>) -> Vec<Entry> {
    // Code that is followed twice, as for two transports, still defines each thing once.
    let mut seen = FxHashSet::default();
    definitions.retain(|definition| {
        let name = machine.text_of(definition.name).map(|name| name.as_str().to_owned());
        seen.insert((definition.kind, definition.name.at, name, machine.key_of(definition.uri)))
    });
    let mut servers = FxHashMap::default();
    let entries = definitions.into_iter().map(|registration| {
        let (definition, facts) = machine.task(|machine| machine.definition(registration));
        let first = *servers
            .entry((registration.kind, machine.key_of(registration.name)))
            .or_insert(registration.server);
        let conditional = registration.conditional || first != registration.server || first.is_none();
        Entry {
            subject: Subject { conditional, ..Subject::new(registration.kind, definition) },
            facts,
            home: machine.span(registration.name.at),
        }
    });
    entries.collect()
}

fn syntax_errors(machine: &mut Machine<'_>, root: &Path) -> Vec<Fact> {
    let sources = machine
        .modules
        .iter()
        .map(|module| &module.source)
        .filter(|source| source.file.path().starts_with(root));
    let errors = sources.filter_map(|source| {
        let (range, message) = source.error.clone()?;
        Some(Fact::new(
            FactKind::SyntaxError,
            machine.output.anchors.add(Span::new(&source.file, range)),
            message,
        ))
    });
    errors.collect()
}

fn stdout_writes(machine: &mut Machine<'_>, roots: &[Id]) -> Vec<Fact> {
    let facts = machine.stdout_writes(roots).into_iter().filter_map(|at| {
        let message = format!(
            "{} writes to standard output, which carries a stdio server's protocol messages",
            code(machine.span(at)?.text())
        );
        Some(machine.fact(
            FactKind::StdoutWrite,
            at,
            message,
            "log with `console.error`, which writes to standard error",
        ))
    });
    facts.collect()
}

/// A definition that several packages serve, as when one imports the other, is listed once: for
/// the package that it is written in, if that is among them.
pub fn readings(drafts: Vec<Draft>) -> Vec<Reading> {
    let mut owners = FxHashMap::default();
    for (index, draft) in drafts.iter().enumerate() {
        let own = draft
            .entries
            .iter()
            .filter_map(Entry::identity)
            .filter(|(path, ..)| path.starts_with(&draft.root));
        // Packages are in order, so a nested one comes later and wins.
        owners.extend(own.map(|identity| (identity, index)));
    }
    let readings = drafts.into_iter().enumerate().filter_map(|(index, draft)| {
        let Draft { root, mut catalog, entries, anchors, ignores } = draft;
        for entry in entries {
            if entry
                .identity()
                .and_then(|identity| owners.get(&identity))
                .is_some_and(|&owner| owner != index)
            {
                catalog.complete = false;
                continue;
            }
            let subject = Some(catalog.subjects.len());
            catalog.facts.extend(entry.facts.into_iter().map(|fact| Fact { subject, ..fact }));
            catalog.subjects.push(entry.subject);
        }
        let is_empty = catalog.subjects.is_empty() && catalog.facts.is_empty();
        (!is_empty).then(|| Reading {
            catalog,
            path: Some(root),
            transcript: None,
            locator: Arc::new(anchors),
            ignores,
        })
    });
    readings.collect()
}
