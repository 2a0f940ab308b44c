//! Which arguments a handler uses, which it reads that are not declared, and what it falls back to.

use rustc_hash::FxHashSet;
use toolvet_core::Json;
use toolvet_core::behaviour::{Behaviour, Fallback, Read};

use super::Run;
use super::arguments::{Path, are_all_known};
use crate::eval::{At, EventKind, Kind, Term, Value};

/// Members that a language or a promise looks for on any object.
const NOT_ARGUMENTS: &[&str] = &["then", "length", "constructor", "hasOwnProperty", "toString", "toJSON"];

/// All that came to matter: in a call, a test, a store or the result.
#[derive(Default)]
struct Uses<'r> {
    paths: FxHashSet<Path<'r>>,
    /// Functions that were handed on without being run.
    unrun: Vec<At>,
}

impl<'r> Run<'r, '_> {
    pub(super) fn add_usage(&self, behaviour: &mut Behaviour, returns: bool) {
        let declared = self.definition.pointer("/inputSchema/properties");
        let is_declared = |name: &str| declared.is_some_and(|properties| properties.get(name).is_some());
        let (uses, aliases) = (self.uses(), self.aliases(&is_declared));
        let mut seen = FxHashSet::default();
        for event in &self.trace.events {
            match &event.kind {
                EventKind::Read(name) if event.at != At::NOWHERE && seen.insert((name, event.at)) => {
                    let read = Read { name: name.to_string(), anchor: (self.place)(event.at) };
                    let is_own = !name.starts_with('_') && !NOT_ARGUMENTS.contains(&name.as_str());
                    let is_used = uses.paths.iter().any(|path| path.first() == Some(&name.as_str()));
                    if is_declared(name) {
                        behaviour.reads.push(read);
                    } else if is_own
                        && is_used
                        && are_all_known(self.definition)
                        && !aliases.contains(name.as_str())
                        && !self.follows_absence(event.path)
                    {
                        behaviour.undeclared.push(read);
                    }
                }
                EventKind::Fallback { value, fallback } => {
                    let argument = self.path_of(*value).and_then(|path| self.argument(&path));
                    behaviour.fallbacks.extend(argument.zip(self.constant(*fallback)).map(
                        |(argument, value)| Fallback { argument, value, anchor: (self.place)(event.at) },
                    ));
                }
                _ => {}
            }
        }
        if returns && self.trace.stopped_at.is_none() {
            self.add_unused(behaviour, &uses, declared.map_or(&[], Json::members));
        }
    }

    fn add_unused(
        &self,
        behaviour: &mut Behaviour,
        uses: &Uses<'r>,
        parameters: &[toolvet_core::json::Member],
    ) {
        let is_used = |own: &[&str]| {
            let name = own.last().copied().unwrap_or_default();
            uses.paths.iter().any(|used| used.starts_with(own) || own.starts_with(used))
                || self.trace.skipped_words.contains(name)
                || uses.unrun.iter().any(|&function| self.machine.source(function).contains(name))
        };
        for name in parameters.iter().map(|parameter| parameter.key.as_str()) {
            let Some(argument) = self.argument(&[name]) else { continue };
            let inner = self.definition.pointer(&argument.typed).and_then(|schema| schema.get("properties"));
            if !is_used(&[name]) {
                behaviour.unused.push(argument);
            // Code that reads other names than the schema has goes by aliases, or by methods.
            } else if let Some(inner) = inner.filter(|inner| {
                let mut read = uses.paths.iter().filter(|path| path.first() == Some(&name));
                // One model that holds every parameter is the tool's own; others may be shared.
                parameters.len() == 1
                    && read.all(|path| path.get(1).is_some_and(|key| inner.get(key).is_some()))
            }) {
                let paths = inner.members().iter().map(|member| [name, member.key.as_str()]);
                behaviour
                    .unused
                    .extend(paths.filter(|path| !is_used(path)).filter_map(|path| self.argument(&path)));
            }
        }
    }

    fn uses(&self) -> Uses<'r> {
        let mut waiting = vec![self.result];
        for event in &self.trace.events {
            match event.kind {
                EventKind::Called(value) | EventKind::Used(value) | EventKind::Threw(value, _) => {
                    waiting.push(value)
                }
                EventKind::Stored { object, key, value } => waiting.extend([object, key, value]),
                EventKind::Returned(value)
                    if event.frame.is_some_and(|it| self.trace.frame(it).parent.is_none()) =>
                {
                    waiting.push(value);
                }
                _ => {}
            }
        }
        let (mut uses, mut seen) = (Uses::default(), FxHashSet::default());
        let ran: FxHashSet<At> = self.trace.functions().collect();
        while let Some(value) = waiting.pop() {
            match value.kind {
                Kind::Object(id) if self.trace.is_older(id) => {}
                Kind::List(id) if self.trace.is_older_list(id) => {}
                _ if self.machine.is_inert(value) => {}
                _ if value.identity().is_none_or(|identity| !seen.insert(identity)) => {}
                Kind::Function(id) => {
                    uses.unrun.extend(Some(self.machine[id].at()).filter(|at| !ran.contains(at)))
                }
                _ if let Some(path) = self.path_of(value) => {
                    uses.paths.insert(path);
                    waiting.extend(self.index_keys(value));
                }
                _ => waiting.extend(self.machine.parts(value)),
            }
        }
        uses
    }

    fn index_keys(&self, value: Value) -> impl Iterator<Item = Value> {
        self.machine.lineage_of(value).filter_map(|step| match self.machine.term(step)? {
            Term::Index(_, key) => Some(*key),
            _ => None,
        })
    }

    /// The names that are read as other spellings of a declared one, as in `args.path ?? args.file`.
    fn aliases(&self, is_declared: &dyn Fn(&str) -> bool) -> FxHashSet<&'r str> {
        let pairs = self.trace.events.iter().filter_map(|event| match event.kind {
            EventKind::Fallback { value, fallback } => Some([value, fallback]),
            EventKind::Used(test)
                if let Some(Term::Logical(crate::ir::Logical::Or, sides)) = self.machine.term(test) =>
            {
                Some(*sides)
            }
            _ => None,
        });
        let groups = pairs.map(|pair| {
            let values = pair.into_iter().flat_map(|side| self.machine.choices(side));
            values.filter_map(|value| self.path_of(value)?.first().copied()).collect::<Vec<_>>()
        });
        groups.filter(|names| names.iter().any(|name| is_declared(name))).flatten().collect()
    }
}
