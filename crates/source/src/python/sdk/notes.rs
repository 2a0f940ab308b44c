//! The facts about a definition's properties, which were noted while its schema was made.

use toolvet_core::fault::python::{Fault, LostText};
use toolvet_core::{Fact, Json, Pointer, fault};

use crate::eval::Machine;
use crate::python::schema::{Loss, Note, Notes};

/// The facts that were noted about the properties of this definition's input.
pub fn noted_facts(machine: &Machine<'_>, definition: &Json) -> Vec<Fact> {
    let mut notes = Vec::new();
    if let Some((input, all)) = definition.get("inputSchema").zip(machine.seen_state::<Notes>()) {
        find_notes(all, input, &"/inputSchema".into(), &mut notes);
    }
    // The lost texts of one object that share a cause are one finding.
    let cause = |(pointer, note): &(Pointer, &Note)| match note.loss {
        Loss::Text { place, .. } => Some((pointer.split_last()?.0.to_string(), place)),
        Loss::Constraint(_) => None,
    };
    notes.sort_by_cached_key(cause);
    let facts = notes.chunk_by(|a, b| cause(a).is_some() && cause(a) == cause(b)).map(|group| {
        let (pointer, note) = &group[0];
        let fault = match &note.loss {
            Loss::Text { place, .. } => {
                Fault::TextLost { place: *place, fields: group.iter().filter_map(lost_text).collect() }
            }
            Loss::Constraint(fault) => fault.clone(),
        };
        Fact { pointer: pointer.clone(), ..Fact::new(fault::Fault::Python(fault), note.anchor) }
    });
    facts.collect()
}

fn lost_text((pointer, note): &(Pointer, &Note)) -> Option<LostText> {
    let Loss::Text { field, text, .. } = &note.loss else { return None };
    Some(LostText { field: field.clone(), pointer: pointer.clone(), text: text.clone() })
}

fn find_notes<'r>(all: &'r Notes, node: &Json, pointer: &Pointer, found: &mut Vec<(Pointer, &'r Note)>) {
    found.extend(all.0.get(&node.anchor).into_iter().flatten().map(|note| (pointer.clone(), note)));
    for member in
        node.members().iter().filter(|member| member.value.is_object() || !member.value.items().is_empty())
    {
        find_notes(all, &member.value, &pointer.clone().key(&member.key), found);
    }
    for (index, item) in node.items().iter().enumerate().filter(|(_, item)| item.is_object()) {
        find_notes(all, item, &pointer.clone().index(index), found);
    }
}
