//! The last steps from a package's definitions to its catalog, which all languages share.

use std::cell::RefCell;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use toolvet_core::gap::{Cause, Extent, Gap};
use toolvet_core::{Anchor, Catalog, Json, Pointer, Subject, SubjectKind};

use crate::anchors::Anchors;
use crate::eval::{self, At, Machine};
use crate::handler::{self, Handler};

/// Adds what could not be read, and what each handler does. `handlers` has the index of each one's
/// subject. Call it last: definitions are written before handlers run.
pub fn finish<P>(
    machine: &mut Machine<'_>,
    catalog: &mut Catalog,
    anchors: &mut Anchors<P>,
    handlers: &[(usize, Handler)],
) {
    let parts = unknown_parts(machine, catalog, anchors);
    let places = RefCell::new((anchors, FxHashMap::default()));
    let anchor = |machine: &Machine<'_>, at: At| {
        let (anchors, known) = &mut *places.borrow_mut();
        *known.entry(at).or_insert_with(|| machine.span(at).map_or(Anchor::NONE, |span| anchors.add(span)))
    };
    for eval::Gap { at, cause, origin } in machine.unread() {
        let (at, origin) = (anchor(machine, at), anchor(machine, origin));
        catalog.gaps.push(Gap { extent: Extent::Definitions, anchor: at, cause, origin });
        catalog.complete = false;
    }
    catalog
        .gaps
        .extend(parts.into_iter().map(|(gap, origin)| Gap { origin: anchor(machine, origin), ..gap }));

    for tool in catalog.subjects.iter_mut().filter(|subject| subject.kind == SubjectKind::Tool) {
        tool.behaviour = machine.files.known_behaviour(tool.name());
    }
    let is_due = |index: usize| {
        catalog.subjects.get(index).is_some_and(|it| it.kind == SubjectKind::Tool && it.behaviour.is_none())
    };
    let (indexes, tools): (Vec<_>, Vec<_>) = (handlers.iter().filter(|(index, _)| is_due(*index)))
        .map(|(index, handler)| (*index, (best_known(&catalog.subjects[*index]), handler)))
        .unzip();
    for (index, behaviour) in indexes.into_iter().zip(handler::read_all(machine, &tools, &anchor)) {
        catalog.subjects[index].behaviour = Some(Arc::new(behaviour));
    }
}

/// A dispatcher can be followed only for a name that is known.
fn best_known(tool: &Subject) -> &Json {
    let has_name = |definition: &&Json| definition.get("name").is_some_and(Json::is_certain);
    [&tool.definition].into_iter().chain(&tool.variants).find(has_name).unwrap_or(&tool.definition)
}

/// A gap for each part of a tool that is unknown, with the place of its cause.
fn unknown_parts<P>(machine: &Machine<'_>, catalog: &Catalog, anchors: &Anchors<P>) -> Vec<(Gap, At)> {
    let causes: FxHashMap<(&Path, Range<usize>), &eval::Gap> = (machine.unknown_values().iter())
        .filter_map(|gap| Some(((machine.syntax(gap.at.module)?.file.path(), gap.at.range.bytes()), gap)))
        .collect();
    let mut gaps = Vec::new();
    for (index, tool) in catalog.tools().filter(|(_, tool)| tool.is_partial()) {
        each_unknown(&tool.definition, &Pointer::ROOT, &mut |pointer, anchor| {
            let span = anchors.get(anchor).map(|place| &place.span);
            let noted = span.and_then(|span| causes.get(&(span.file.path(), span.range.clone())));
            let (cause, origin) =
                noted.map_or((Cause::RunTime, At::NOWHERE), |gap| (gap.cause.clone(), gap.origin));
            gaps.push((
                Gap { extent: Extent::Part(index, pointer.clone()), anchor, cause, origin: Anchor::NONE },
                origin,
            ));
        });
    }
    gaps
}

fn each_unknown(json: &Json, pointer: &Pointer, visit: &mut dyn FnMut(&Pointer, Anchor)) {
    if !json.is_certain() {
        visit(pointer, json.anchor);
    }
    for member in json.members().iter().filter(|member| !member.value.is_wholly_certain()) {
        each_unknown(&member.value, &pointer.clone().key(&member.key), visit);
    }
    for (index, item) in json.items().iter().enumerate().filter(|(_, item)| !item.is_wholly_certain()) {
        each_unknown(item, &pointer.clone().index(index), visit);
    }
}
