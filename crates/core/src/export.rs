//! Catalogs back to the JSON of a list result.

use rustc_hash::FxHashMap;

use crate::json::Kind;
use crate::{Catalog, Json, Pointer, Subject, SubjectKind};

/// The `_meta` key that lists the pointers of what is not known in full.
pub const UNKNOWN_KEY: &str = "toolvet/unknown";
/// The `_meta` key that marks one of several branches that register the same name.
const ALTERNATIVE_KEY: &str = "toolvet/alternative";

/// `tools`, and each other list that is not empty.
pub fn list<'a>(catalogs: impl Iterator<Item = &'a Catalog> + Clone) -> Json {
    let lists = SubjectKind::ALL.into_iter().filter_map(|kind| {
        let subjects = catalogs.clone().flat_map(|catalog| catalog.of_kind(kind));
        let mut uses = FxHashMap::<&str, usize>::default();
        let subjects: Vec<&Subject> = subjects.map(|(_, subject)| subject).collect();
        subjects.iter().for_each(|subject| *uses.entry(subject.name()).or_default() += 1);
        let definitions = Json::array(subjects.iter().map(|subject| {
            let mut exported = definition(&subject.definition);
            if subject.conditional && uses[subject.name()] > 1 {
                set_meta(&mut exported, ALTERNATIVE_KEY, true.into());
            }
            exported
        }));
        (kind == SubjectKind::Tool || !definitions.items().is_empty())
            .then_some((kind.list_key(), definitions))
    });
    Json::object(lists)
}

/// Unknown values are left out when it is written, so their pointers are added to `_meta`.
pub fn definition(definition: &Json) -> Json {
    let mut exported = definition.clone();
    if !definition.is_wholly_certain() {
        let mut pointers = Vec::new();
        unknown_pointers(definition, Pointer::ROOT, &mut pointers);
        set_meta(&mut exported, UNKNOWN_KEY, Json::array(pointers.iter().map(Pointer::as_str)));
    }
    exported
}

fn set_meta(definition: &mut Json, key: &str, value: Json) {
    let mut meta = definition.remove("_meta").filter(Json::is_object).unwrap_or_else(Json::empty_object);
    meta.set(key, value);
    definition.set("_meta", meta);
}

/// Takes off the mark that [`list`] gives an alternative, and says whether it was there.
pub fn take_alternative(definition: &mut Json) -> bool {
    definition.get_mut("_meta").and_then(|meta| meta.remove(ALTERNATIVE_KEY)).is_some()
}

/// The way back from [`definition`], so that an export is as quiet on unknowns as its source was.
/// Says whether there were any.
pub fn restore_unknowns(definition: &mut Json) -> bool {
    let Some(pointers) = definition.get_mut("_meta").and_then(|meta| meta.remove(UNKNOWN_KEY)) else {
        return false;
    };
    for pointer in pointers.items().iter().filter_map(Json::as_str).map(Pointer::from) {
        if let Some(node) = definition.pointer_mut(&pointer) {
            node.partial = true;
        } else if let Some((parent, key)) = pointer.split_last() {
            definition.pointer_mut(parent).into_iter().for_each(|parent| parent.set(&key, Json::UNKNOWN));
        }
    }
    true
}

fn unknown_pointers(node: &Json, pointer: Pointer, found: &mut Vec<Pointer>) {
    // An array that loses an item is listed itself, since the positions after that item shift.
    if !node.is_certain() || node.items().iter().any(|item| matches!(item.kind, Kind::Unknown)) {
        found.push(pointer.clone());
    }
    for member in node.members() {
        unknown_pointers(&member.value, pointer.clone().key(&member.key), found);
    }
    for (index, item) in node.items().iter().filter(|item| !item.is_unknown()).enumerate() {
        unknown_pointers(item, pointer.clone().index(index), found);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn unknowns_are_listed_and_come_back() {
        let tool = Json::object([("name", "a".into()), ("description", Json::UNKNOWN)]);
        let written = definition(&tool).to_value();
        assert_eq!(written, json!({"name": "a", "_meta": {"toolvet/unknown": ["/description"]}}));
        let mut read = Json::from(written);
        assert!(restore_unknowns(&mut read));
        assert!(read.get("description").is_some_and(Json::is_unknown));
    }
}
