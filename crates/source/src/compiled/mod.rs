//! What the Go and Rust readers share: tree-sitter, names that any file may declare, and a catalog
//! whose definitions are written from plain values.

mod names;
mod slot;
mod tree;
mod writer;

use std::sync::Arc;

use rustc_hash::FxHashSet;
use toolvet_core::behaviour::EffectKind;
use toolvet_core::fault::Fault;
use toolvet_core::{Catalog, Fact, Origin, Reading, Subject};

pub use names::Sources;
pub use slot::{Slot, literal, written_list};
pub use tree::{Tree, children, field, unescaped};
pub use writer::Writer;

use crate::eval::{Machine, ModuleId};
use crate::handler::Handler;
use crate::package::Package;

/// A definition, with what was found while it was written.
pub struct Written {
    pub subject: Subject,
    pub facts: Vec<Fact>,
    pub handler: Option<Handler>,
}

/// `printing` is there for a server that speaks on standard output, and makes the fault of a call that prints.
pub fn reading(
    mut writer: Writer<'_, '_>,
    package: &Package,
    roots: &[ModuleId],
    definitions: Vec<Written>,
    printing: Option<fn(String) -> Fault>,
) -> Option<Reading> {
    let (mut catalog, mut handlers) = (Catalog::new("", Origin::Source), Vec::new());
    for (index, Written { subject, facts, handler }) in definitions.into_iter().enumerate() {
        catalog.facts.extend(facts.into_iter().map(|fact| Fact { subject: Some(index), ..fact }));
        handlers.extend(handler.map(|handler| (index, handler)));
        catalog.subjects.push(subject);
    }
    for module in roots.iter().filter_map(|&root| writer.machine.syntax(root)) {
        if let Some(error) = module.errors.first() {
            let anchor = writer.anchors.add(module.span(error.range));
            catalog.facts.push(Fact::new(Fault::Syntax(error.message.clone()), anchor));
            catalog.complete = false;
        }
    }
    let Writer { machine, mut anchors, .. } = writer;
    crate::assemble::finish(machine, &mut catalog, &mut anchors, &handlers);
    catalog.facts.extend(printing.map(|fault| prints(&catalog, fault)).unwrap_or_default());
    let ignores = ignores(machine);
    (!catalog.subjects.is_empty() || !catalog.facts.is_empty() || !catalog.gaps.is_empty()).then(|| Reading {
        catalog,
        path: Some(package.root.clone()),
        transcript: None,
        locator: Arc::new(anchors),
        ignores,
    })
}

fn ignores(machine: &Machine<'_>) -> Vec<toolvet_core::IgnoreComment> {
    machine.modules().flat_map(|(_, module)| module.ignores.iter().cloned()).collect()
}

fn prints(catalog: &Catalog, fault: fn(String) -> Fault) -> Vec<Fact> {
    let effects = catalog.subjects.iter().filter_map(|it| it.behaviour.as_ref()).flat_map(|it| &it.effects);
    let mut seen = FxHashSet::default();
    let prints = effects.filter(|effect| effect.kind == EffectKind::Stdout && seen.insert(effect.anchor));
    prints.map(|print| Fact::new(fault(print.summary.clone()), print.anchor)).collect()
}
