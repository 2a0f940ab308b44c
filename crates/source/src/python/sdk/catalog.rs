//! From all that was declared to one catalog.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use toolvet_core::json::HOLE;
use toolvet_core::text::{code, list};
use toolvet_core::{
    Catalog, Fact, FactKind, Fix, Json, Origin, Pointer, Reading, Safety, Subject, SubjectKind,
};

use super::function::default_title;
use super::{Mount, Registry};
use crate::python::eval::Interpreter;
use crate::python::schema::Note;

/// Mounts that multiply at each level end here.
const MAX_LISTED: usize = 200_000;
const MAX_MOUNT_DEPTH: usize = 8;

/// A component as one server lists it.
struct Listed<'r> {
    component: usize,
    conditional: bool,
    /// The mounts that it is seen through, outermost first.
    mounts: Vec<&'r Mount>,
    root: Option<usize>,
}

impl Interpreter<'_> {
    /// `None` for a package that has nothing to do with MCP. `unread` is about files that gave no text.
    pub fn into_reading(mut self, unread: Vec<Fact>) -> Option<Reading> {
        let mut catalog = Catalog::new("", Origin::Source);
        self.registry.fill(&mut catalog);
        let is_server = !catalog.subjects.is_empty() || !self.registry.servers.is_empty();
        catalog.facts.append(&mut self.registry.facts);
        catalog.facts.extend(self.stdout_facts());
        for at in self.modules.clone() {
            let Some((range, error)) = at.module.errors.first() else { continue };
            if is_server || crate::python::mentions_sdk(at.module.file.text()) {
                let message = format!(
                    "this file is not valid Python: {}",
                    toolvet_core::text::printable(&lower_first(error))
                );
                catalog.facts.push(Fact::new(
                    FactKind::SyntaxError,
                    self.anchor(at.on(range), None),
                    message,
                ));
                catalog.complete = false;
            }
        }
        catalog.complete &= self.has_fuel() && unread.is_empty();
        catalog.facts.extend(unread);
        if catalog.subjects.is_empty() && catalog.facts.iter().all(|fact| fact.kind != FactKind::SyntaxError)
        {
            return None;
        }
        let ignores = self.modules.iter().flat_map(|at| at.module.ignores()).collect();
        Some(Reading {
            catalog,
            path: Some(self.root.into()),
            transcript: None,
            locator: Arc::new(self.anchors),
            ignores,
        })
    }
}

/// The message of each note is the name of its field.
fn describe_loss(fact: &mut Fact, group: &[(Pointer, &Note)], place: &str, safety: Safety) {
    let names = list(group.iter().map(|(_, note)| code(&note.fact.message)), "and");
    let schemas = if group.len() == 1 { "its schema has" } else { "their schemas have" };
    fact.message = format!("the text for {names} is {place}, so {schemas} no description");
    fact.help = Some("move the text into `Field(description=...)`".into());
    let texts = group.iter().filter_map(|(pointer, note)| {
        Some((pointer.clone().key("description"), note.moved.as_ref()?.1.as_str()))
    });
    fact.fix = Some(
        texts.fold(Fix::new(safety, "Move the text into `Field`"), |fix, (path, text)| fix.add(path, text)),
    );
}

fn lower_first(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_lowercase).chain(characters).collect()
}

impl Registry<'_> {
    /// The facts that were noted about the properties of this definition's input.
    pub(super) fn noted_facts(&self, definition: &Json) -> Vec<Fact> {
        let mut notes = Vec::new();
        if let Some(input) = definition.get("inputSchema").filter(|_| !self.notes.is_empty()) {
            self.find_notes(input, &"/inputSchema".into(), &mut notes);
        }
        // The lost texts of one object that share a cause are one finding.
        let cause = |(pointer, note): &(Pointer, &Note)| {
            Some((pointer.split_last()?.0.to_string(), note.moved.as_ref()?.0))
        };
        notes.sort_by_cached_key(cause);
        let facts = notes.chunk_by(|a, b| cause(a).is_some() && cause(a) == cause(b)).map(|group| {
            let (pointer, note) = &group[0];
            let mut fact = Fact { pointer: pointer.clone(), ..note.fact.clone() };
            note.moved.iter().for_each(|(place, _, safety)| describe_loss(&mut fact, group, place, *safety));
            fact
        });
        facts.collect()
    }

    fn find_notes<'r>(&'r self, node: &Json, pointer: &Pointer, found: &mut Vec<(Pointer, &'r Note)>) {
        found.extend(self.notes.get(&node.anchor).into_iter().flatten().map(|note| (pointer.clone(), note)));
        for member in node
            .members()
            .iter()
            .filter(|member| member.value.is_object() || !member.value.items().is_empty())
        {
            self.find_notes(&member.value, &pointer.clone().key(&member.key), found);
        }
        for (index, item) in node.items().iter().enumerate().filter(|(_, item)| item.is_object()) {
            self.find_notes(item, &pointer.clone().index(index), found);
        }
    }

    fn fill(&self, catalog: &mut Catalog) {
        let mounted: FxHashSet<usize> =
            self.servers.iter().flat_map(|server| &server.mounts).map(|mount| mount.server).collect();
        let (mut listed, mut budget) = (Vec::new(), MAX_LISTED);
        for root in (0..self.servers.len()).filter(|server| !mounted.contains(server)) {
            self.collect(root, root, &mut Vec::new(), &mut listed, &mut budget);
        }
        if let Some(root) = listed.iter().find_map(|listed| listed.root) {
            catalog.server = self.servers[root].info.clone();
        }
        let is_placed =
            listed.iter().filter_map(|listed| listed.root).all(|root| self.servers[root].doubt.is_some());
        // What no server was seen to list is probably listed in a way that was not followed.
        let seen: FxHashSet<usize> = listed.iter().map(|listed| listed.component).collect();
        let strays = (0..self.components.len())
            .filter(|component| !seen.contains(component) && !self.removed.contains(component));
        listed.extend(strays.map(|component| Listed {
            component,
            conditional: true,
            mounts: Vec::new(),
            root: None,
        }));
        catalog.complete = !self.incomplete && is_placed && budget > 0;
        self.add_subjects(&listed, catalog);
    }

    fn collect<'r>(
        &'r self,
        root: usize,
        server: usize,
        mounts: &mut Vec<&'r Mount>,
        listed: &mut Vec<Listed<'r>>,
        budget: &mut usize,
    ) {
        let server = &self.servers[server];
        *budget = budget.saturating_sub(1 + server.entries.len() + server.mounts.len());
        if *budget == 0 || mounts.len() == MAX_MOUNT_DEPTH {
            return;
        }
        let entries = server.entries.iter();
        listed.extend(entries.map(|&(component, conditional)| Listed {
            component,
            conditional,
            mounts: mounts.clone(),
            root: Some(root),
        }));
        for mount in &server.mounts {
            mounts.push(mount);
            self.collect(root, mount.server, mounts, listed, budget);
            mounts.pop();
        }
    }

    fn add_subjects(&self, listed: &[Listed<'_>], catalog: &mut Catalog) {
        let (mut first_roots, mut places) = (FxHashMap::<_, Option<usize>>::default(), FxHashSet::default());
        for Listed { component, conditional, mounts, root } in listed {
            let component = &self.components[*component];
            let mut subject = Subject {
                conditional: *conditional,
                ..Subject::new(component.kind, component.definition.clone())
            };
            mounts.iter().rev().for_each(|mount| mount.rename(&mut subject));
            let name = (subject.kind, subject.name().to_string());
            // Code that ran twice, as a factory may, declares nothing new.
            let place = (name.clone(), std::ptr::from_ref(component.args.at.module), component.args.at.range);
            if root.is_none() && first_roots.get(&name).is_some_and(Option::is_some) {
                continue;
            }
            subject.conditional |= *first_roots.entry(name).or_insert(*root) != *root;
            if !places.insert(place) && subject.conditional {
                continue;
            }
            catalog.complete &= root.is_some() && subject.definition.get("name").is_none_or(Json::is_certain);
            let index = Some(catalog.subjects.len());
            catalog.facts.extend(component.facts.iter().map(|fact| Fact { subject: index, ..fact.clone() }));
            catalog.subjects.push(subject);
        }
    }
}

impl Mount {
    fn rename(&self, subject: &mut Subject) {
        let key = ["uri", "uriTemplate"].into_iter().find(|key| subject.definition.get(key).is_some());
        let Some(name) = subject.definition.get_mut(key.unwrap_or("name")) else { return };
        let Some(old) = name.as_str() else { return };
        let old = self.renames.get_str(old).filter(|_| subject.kind == SubjectKind::Tool).unwrap_or(old);
        let prefix = if self.prefix.is_unknown() {
            HOLE.to_string()
        } else {
            self.prefix.as_str().unwrap_or_default().into()
        };
        let new = match old.split_once("://") {
            _ if prefix.is_empty() => old.to_string(),
            Some((scheme, path)) if key.is_some() => format!("{scheme}://{prefix}/{path}"),
            _ => format!("{prefix}_{old}"),
        };
        let titles = [name.as_str().unwrap_or_default(), &new].map(default_title);
        *name = Json { partial: new.contains(HOLE), ..Json::from(new) }.at(name.anchor);
        if let Some(title) = subject
            .definition
            .get_mut("title")
            .filter(|it| it.anchor.index().is_none() && it.as_str() == Some(&titles[0]))
        {
            *title = titles[1].as_str().into();
        }
    }
}
