//! The facts about a definition's properties, which were noted while its schema was made.

use toolvet_core::text::{code, list};
use toolvet_core::{Fact, Fix, Json, Pointer, Safety};

use crate::eval::Machine;
use crate::python::schema::{Note, Notes};

/// The facts that were noted about the properties of this definition's input.
pub fn noted_facts(machine: &Machine<'_>, definition: &Json) -> Vec<Fact> {
    let mut notes = Vec::new();
    if let Some((input, all)) = definition.get("inputSchema").zip(machine.seen_state::<Notes>()) {
        find_notes(all, input, &"/inputSchema".into(), &mut notes);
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
