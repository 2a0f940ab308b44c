//! `$ref`, resolved inside the schema only: never over the network or from disk.

use rustc_hash::FxHashMap;

use super::{Keyword, Node, Schema};
use crate::Json;

/// Where a `$ref` leads.
#[derive(Clone, Copy)]
pub enum Reference<'a> {
    Schema(Node<'a>),
    /// To a value in this document that no keyword marks as a schema, as in `#/components/Pet`.
    Value(&'a Json),
    Dangling,
    External,
}

pub(super) struct Targets {
    by_address: FxHashMap<usize, usize>,
    /// `#name` for an `$anchor`, with the document that it is in; an `$id` as it is written.
    by_name: FxHashMap<(Option<usize>, String), usize>,
}

impl Schema<'_> {
    fn targets(&self) -> &Targets {
        self.targets.get_or_init(|| {
            let mut by_name = FxHashMap::default();
            for (keyword, prefix) in
                [(Keyword::Anchor, "#"), (Keyword::DynamicAnchor, "#"), (Keyword::Id, "")]
            {
                for (node, name) in self.nodes_with(keyword) {
                    let name = name.as_str().unwrap_or_default().trim_end_matches('#');
                    let name = format!("{prefix}{name}");
                    by_name.insert((name.starts_with('#').then(|| node.base().index()), name), node.index());
                }
            }
            Targets {
                by_address: self.nodes().map(|node| (address(node.json()), node.index())).collect(),
                by_name,
            }
        })
    }

    /// The node for a value inside this schema.
    pub fn node_of(&self, json: &Json) -> Option<Node<'_>> {
        self.targets().by_address.get(&address(json)).map(|&index| Node::new(self, index))
    }

    fn named(&self, document: Option<usize>, name: String) -> Option<Node<'_>> {
        self.targets().by_name.get(&(document, name)).map(|&index| Node::new(self, index))
    }
}

impl<'a> Node<'a> {
    pub fn reference(self) -> Option<Reference<'a>> {
        let text = self.get_str(Keyword::Ref)?;
        let schema = self.schema();
        let (document, fragment) = text.split_once('#').unwrap_or((text, ""));
        let base = if document.is_empty() { Some(self.base()) } else { schema.named(None, document.into()) };
        let Some(base) = base else { return Some(Reference::External) };
        if !fragment.is_empty() && !fragment.starts_with('/') {
            return Some(
                schema
                    .named(Some(base.index()), format!("#{fragment}"))
                    .map_or(Reference::Dangling, Reference::Schema),
            );
        }
        let target = base.json().pointer(&crate::text::percent_decode(fragment));
        Some(target.map_or(Reference::Dangling, |json| {
            schema.node_of(json).map_or(Reference::Value(json), Reference::Schema)
        }))
    }

    /// The subschema that its `$ref` names.
    #[inline]
    pub fn referenced(self) -> Option<Self> {
        if let Reference::Schema(node) = self.reference()? { Some(node) } else { None }
    }

    /// The schema that `#` means here: the nearest with an `$id` of its own, else the root.
    fn base(self) -> Self {
        let starts_document = |node: &Self| node.get_str(Keyword::Id).is_some_and(|id| !id.starts_with('#'));
        self.ancestors().find(starts_document).unwrap_or(self.schema().root())
    }
}

fn address(json: &Json) -> usize {
    std::ptr::from_ref(json).addr()
}
