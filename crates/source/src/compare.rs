//! What a server's source says and its live list does not.

use rustc_hash::FxHashMap;
use toolvet_core::fault::Fault;
use toolvet_core::schema::{Keyword, Node};
use toolvet_core::{Anchor, Catalog, Definition, Fact, Json, Pointer};

/// The descriptions of tools and parameters that are in `source` and absent from `live`, as facts
/// about `live`.
pub fn lost_descriptions(source: &Catalog, live: &Catalog) -> Vec<Fact> {
    // Of two tools with one name, it is not known which is served.
    let mut written = FxHashMap::default();
    for (_, tool) in source.tools() {
        written.entry(tool.name()).and_modify(|only| *only = None).or_insert(Some(tool));
    }
    let mut facts = Vec::new();
    for (index, tool) in live.tools() {
        let Some(Some(own)) = written.get(tool.name()) else { continue };
        let (own, sent) = (Definition::new(own), Definition::new(tool));
        let mut report = |name: &str, pointer: Pointer| {
            let fact = Fact::new(Fault::DescriptionNotSent(name.into()), Anchor::NONE);
            facts.push(Fact { subject: Some(index), pointer, ..fact });
        };
        if has_text(own.json.get("description")) && !has_text(sent.json.get("description")) {
            report(sent.name, "/description".into());
        }
        let own: FxHashMap<&str, Node<'_>> = own.parameters().collect();
        for (name, node) in sent.parameters() {
            if own.get(name).is_some_and(|own| is_described(*own)) && !is_described(node) {
                report(name, node.pointer());
            }
        }
    }
    facts
}

fn is_described(node: Node<'_>) -> bool {
    node.branches().any(|branch| has_text(branch.get(Keyword::Description)))
}

fn has_text(description: Option<&Json>) -> bool {
    description.and_then(Json::as_str).is_some_and(|text| text.contains(char::is_alphanumeric))
}
