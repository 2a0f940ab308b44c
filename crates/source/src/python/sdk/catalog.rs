//! From all that was declared to one catalog.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use toolvet_core::fault::Fault;
use toolvet_core::json::HOLE;
use toolvet_core::text::printable;
use toolvet_core::{Catalog, Fact, FactKind, Json, Origin, Reading, Subject, SubjectKind};

use super::function::default_title;
use super::{ComponentId, Mount, Registry, ServerId, handler, low_level, registry, stdout};
use crate::assemble;
use crate::eval::{At, Machine};
use crate::handler::Handler;
use crate::package::unreadable;
use crate::python::json;

/// Mounts that multiply at each level end here.
const MAX_LISTED: usize = 200_000;
const MAX_MOUNT_DEPTH: usize = 8;
const MAX_VARIANTS: usize = 8;

/// A component as one server lists it.
struct Listed<'r> {
    component: ComponentId,
    conditional: bool,
    /// The mounts that it is seen through, outermost first.
    mounts: Vec<&'r Mount>,
    root: Option<ServerId>,
}

/// `None` for a package that has nothing to do with MCP. `unread` are its files that gave no text.
pub fn into_reading(machine: &mut Machine<'_>, root: &Path, unread: &[&Path]) -> Option<Reading> {
    machine.refuel();
    low_level::run_list_handlers(machine);
    let (mut catalog, registry) = (Catalog::new("", Origin::Source), registry(machine));
    let handlers = registry.fill(&mut catalog);
    let is_server = !catalog.subjects.is_empty() || !registry.servers.is_empty();
    catalog.facts.append(&mut registry.facts);
    let modules: Vec<_> = machine.modules().map(|(id, module)| (id, Arc::clone(module))).collect();
    for (id, module) in &modules {
        let Some(error) = module.errors.first() else { continue };
        if is_server || crate::package::mentions_mcp(module.file.text().as_bytes()) {
            let message =
                format!("this file is not valid Python: {}", printable(&lower_first(&error.message)));
            let anchor = json::anchor(machine, At { module: *id, range: error.range }, None);
            catalog.facts.push(Fact::new(Fault::Syntax(message), anchor));
            catalog.complete = false;
        }
    }
    catalog.facts.extend(unread.iter().map(|path| unreadable(path, json::anchors(machine))));
    catalog.complete &= unread.is_empty();
    let mut anchors = std::mem::take(json::anchors(machine));
    assemble::finish(machine, &mut catalog, &mut anchors, &handlers);
    // The handlers have run by now, and shown what they print.
    catalog.facts.extend(stdout::facts(machine, &mut anchors));
    if catalog.subjects.is_empty() && catalog.facts.iter().all(|fact| fact.kind() != FactKind::SyntaxError) {
        return None;
    }
    let ignores = modules.iter().flat_map(|(_, module)| module.ignores.iter().cloned()).collect();
    Some(Reading { catalog, path: Some(root.into()), transcript: None, locator: Arc::new(anchors), ignores })
}

/// Whether some definition of this kind is on no server.
pub(super) fn has_strays(registry: &Registry, kind: SubjectKind) -> bool {
    let listed = registry.servers.iter().flat_map(|server| &server.entries).map(|(id, _)| *id).collect();
    registry.strays(&listed).any(|id| registry[id].kind == kind)
}

fn lower_first(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_lowercase).chain(characters).collect()
}

impl Registry {
    /// Gives the handlers, each with the index of its tool.
    fn fill(&self, catalog: &mut Catalog) -> Vec<(usize, Handler)> {
        let mounted: FxHashSet<ServerId> =
            self.servers.iter().flat_map(|server| &server.mounts).map(|mount| mount.server).collect();
        let (mut listed, mut budget) = (Vec::new(), MAX_LISTED);
        for root in (0..self.servers.len()).map(ServerId).filter(|server| !mounted.contains(server)) {
            self.collect(root, root, &mut Vec::new(), &mut listed, &mut budget);
        }
        if let Some(root) = listed.iter().find_map(|listed| listed.root) {
            catalog.server = self[root].info.clone();
        }
        let is_placed = listed.iter().filter_map(|listed| listed.root).all(|root| self[root].made.is_some());
        let seen = listed.iter().map(|listed| listed.component).collect();
        listed.extend(self.strays(&seen).map(|component| Listed {
            component,
            conditional: true,
            mounts: Vec::new(),
            root: None,
        }));
        catalog.complete = !self.incomplete && is_placed && budget > 0;
        self.add_subjects(&listed, catalog)
    }

    /// What no server was seen to list, which is probably listed in a way that was not followed. Left out
    /// is what the search made again with less known, or before a list handler made it.
    fn strays(&self, listed: &FxHashSet<ComponentId>) -> impl Iterator<Item = ComponentId> + use<> {
        let all = (0..self.components.len()).map(ComponentId).filter(|&id| !self[id].definition.is_null());
        let is_named = |id: ComponentId| self[id].definition.get("name").is_none_or(Json::is_certain);
        let named: FxHashSet<At> =
            all.clone().filter(|&id| is_named(id) || listed.contains(&id)).map(|id| self[id].at).collect();
        let key = |id: ComponentId| (self[id].kind, self[id].definition.get_str("name"));
        let names: FxHashSet<_> = listed.iter().map(|&id| key(id)).collect();
        let is_new = |&id: &ComponentId| {
            !listed.contains(&id)
                && !self.removed.contains(&id)
                && !names.contains(&key(id))
                && (is_named(id) || !named.contains(&self[id].at))
        };
        all.filter(is_new).collect::<Vec<_>>().into_iter()
    }

    fn collect<'r>(
        &'r self,
        root: ServerId,
        server: ServerId,
        mounts: &mut Vec<&'r Mount>,
        listed: &mut Vec<Listed<'r>>,
        budget: &mut usize,
    ) {
        let server = &self[server];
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

    fn add_subjects(&self, listed: &[Listed<'_>], catalog: &mut Catalog) -> Vec<(usize, Handler)> {
        let (mut first_roots, mut places) =
            (FxHashMap::<_, Option<ServerId>>::default(), FxHashMap::default());
        let mut dispatchers = self.servers.iter().filter_map(|server| server.dispatcher.as_ref());
        let only_dispatcher =
            dispatchers.next().filter(|first| dispatchers.all(|other| other.at == first.at));
        let mut handlers = Vec::new();
        for Listed { component, conditional, mounts, root } in listed {
            let component = &self[*component];
            if component.definition.is_null() {
                catalog.complete = false;
                continue;
            }
            let mut subject = Subject::new(component.kind, component.definition.clone());
            (subject.conditional, subject.assumed) = (*conditional, component.is_assumed);
            subject.takes_no_enum = component.has_own_generator;
            subject.variants.clone_from(&component.variants);
            for definition in std::iter::once(&mut subject.definition).chain(&mut subject.variants) {
                mounts.iter().rev().for_each(|mount| mount.rename(component.kind, definition));
            }
            let name = (subject.kind, subject.name().to_string());
            // Code that ran twice, as a factory may, declares nothing new.
            let place = (name.clone(), component.at);
            if root.is_none() && first_roots.get(&name).is_some_and(Option::is_some) {
                continue;
            }
            subject.conditional |= *first_roots.entry(name).or_insert(*root) != *root;
            let first = *places.entry(place).or_insert(catalog.subjects.len());
            if let Some(earlier) = catalog.subjects.get_mut(first).filter(|_| subject.conditional) {
                add_variant(earlier, subject.definition);
                continue;
            }
            catalog.complete &= root.is_some() && subject.definition.get("name").is_none_or(Json::is_certain);
            let index = catalog.subjects.len();
            let dispatcher = || root.map_or(only_dispatcher, |root| self[root].dispatcher.as_ref()).cloned();
            let own = component.code.clone().map(|(function, inputs)| handler::of_function(function, inputs));
            handlers.extend(
                own.or_else(dispatcher).filter(|_| subject.kind == SubjectKind::Tool).map(|it| (index, it)),
            );
            catalog
                .facts
                .extend(component.facts.iter().map(|fact| Fact { subject: Some(index), ..fact.clone() }));
            catalog.subjects.push(subject);
        }
        handlers
    }
}

/// One call declares the same name again. Where that is known and differs, either may be the one that is sent.
fn add_variant(subject: &mut Subject, other: Json) {
    let is_known =
        other.is_wholly_certain() && (subject.definition.is_wholly_certain() || !subject.variants.is_empty());
    if !is_known
        || other == subject.definition
        || subject.variants.len() == MAX_VARIANTS
        || subject.variants.contains(&other)
    {
        return;
    }
    if subject.variants.is_empty() {
        subject.variants.push(subject.definition.clone());
    }
    subject.definition.edit_members(|members| {
        let differing = members.iter_mut().filter(|member| other.get(&member.key) != Some(&member.value));
        differing.for_each(|member| member.value = Json::UNKNOWN.at(member.value.anchor));
    });
    subject.variants.push(other);
}

impl Mount {
    fn rename(&self, kind: SubjectKind, definition: &mut Json) {
        let key = ["uri", "uriTemplate"].into_iter().find(|key| definition.get(key).is_some());
        let Some(name) = definition.get_mut(key.unwrap_or("name")) else { return };
        let Some(old) = name.as_str() else { return };
        let old = self.renames.get_str(old).filter(|_| kind == SubjectKind::Tool).unwrap_or(old);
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
        if let Some(title) = definition
            .get_mut("title")
            .filter(|it| it.anchor.index().is_none() && it.as_str() == Some(&titles[0]))
        {
            *title = titles[1].as_str().into();
        }
    }
}
