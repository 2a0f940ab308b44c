//! A schema, walked once into a flat list of its subschemas that every rule then reads.

mod keyword;
mod node;
mod reference;
mod types;

use std::cell::OnceCell;

pub use keyword::{Keyword, Keywords};
pub use node::Node;
pub use reference::Reference;
pub use types::{Type, Types};

use crate::json::Kind;
use crate::{Json, Memo};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Input,
    Output,
}

impl Side {
    pub fn key(self) -> &'static str {
        match self {
            Self::Input => "inputSchema",
            Self::Output => "outputSchema",
        }
    }
}

/// How a subschema hangs from its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step<'a> {
    Root,
    /// `items`, `not`, ...
    Only(Keyword),
    /// `properties`, `$defs`, ...
    Named(Keyword, &'a str),
    /// `anyOf`, `prefixItems`, ...
    Indexed(Keyword, usize),
}

impl Step<'_> {
    pub fn keyword(self) -> Option<Keyword> {
        match self {
            Self::Root => None,
            Self::Only(keyword) | Self::Named(keyword, _) | Self::Indexed(keyword, _) => Some(keyword),
        }
    }
}

pub struct Schema<'a> {
    pub side: Side,
    /// Every keyword that any of its subschemas has.
    pub keywords: Keywords,
    pub memo: Memo,
    /// Parents come before their children.
    entries: Vec<Entry<'a>>,
    targets: OnceCell<reference::Targets>,
}

struct Entry<'a> {
    json: &'a Json,
    step: Step<'a>,
    keywords: Keywords,
    types: Types,
    has_foreign_keys: bool,
    required: bool,
    parent: usize,
    /// One past its last descendant.
    end: usize,
}

impl<'a> Schema<'a> {
    /// Whatever stands where a schema belongs becomes a node, be it a boolean or a mistake.
    pub fn new(root: &'a Json, side: Side) -> Self {
        let entries = Vec::with_capacity(8);
        let mut schema = Self {
            side,
            keywords: Keywords::default(),
            memo: Memo::default(),
            entries,
            targets: OnceCell::new(),
        };
        schema.walk(root, Step::Root, 0);
        schema
    }

    pub fn root(&self) -> Node<'_> {
        Node::new(self, 0)
    }

    pub fn nodes(&self) -> impl ExactSizeIterator<Item = Node<'_>> {
        (0..self.entries.len()).map(|index| Node::new(self, index))
    }

    /// The subschemas that have `keyword`, each with its value.
    pub fn nodes_with(&self, keyword: Keyword) -> impl Iterator<Item = (Node<'_>, &Json)> {
        let count = if self.keywords.contains(keyword) { self.entries.len() } else { 0 };
        self.nodes().take(count).filter_map(move |node| Some((node, node.get(keyword)?)))
    }

    fn walk(&mut self, json: &'a Json, step: Step<'a>, parent: usize) {
        let index = self.entries.len();
        self.entries.push(Entry {
            json,
            step,
            keywords: Keywords::default(),
            types: Types::default(),
            has_foreign_keys: false,
            required: false,
            parent,
            end: index,
        });
        for member in json.members() {
            let entry = &mut self.entries[index];
            let Some(keyword) = Keyword::parse(&member.key) else {
                entry.has_foreign_keys = true;
                continue;
            };
            entry.keywords = entry.keywords.with(keyword);
            self.keywords = self.keywords.with(keyword);
            if keyword == Keyword::Type {
                entry.types = Types::declared(&member.value);
            }
            self.walk_keyword(keyword, &member.value, index);
        }
        self.entries[index].end = self.entries.len();
    }

    fn walk_keyword(&mut self, keyword: Keyword, value: &'a Json, parent: usize) {
        use Keyword::*;
        match (keyword, &value.kind) {
            (Properties, _) => self.walk_properties(value, parent),
            (PatternProperties | Defs | Definitions | DependentSchemas | Dependencies, _) => {
                let lists_names = |value: &Json| keyword == Dependencies && value.as_array().is_some();
                for member in value.members().iter().filter(|member| !lists_names(&member.value)) {
                    self.walk(&member.value, Step::Named(keyword, &member.key), parent);
                }
            }
            (AllOf | AnyOf | OneOf | PrefixItems | Items, Kind::Array(items)) => {
                for (position, item) in items.iter().enumerate() {
                    self.walk(item, Step::Indexed(keyword, position), parent);
                }
            }
            (Items | AdditionalItems | UnevaluatedItems | Contains | ContentSchema, _)
            | (AdditionalProperties | UnevaluatedProperties | PropertyNames | Not | If | Then | Else, _) => {
                self.walk(value, Step::Only(keyword), parent);
            }
            _ => {}
        }
    }

    fn walk_properties(&mut self, properties: &'a Json, parent: usize) {
        let Some(object) = properties.as_object() else { return };
        let mut indices = Vec::with_capacity(object.members().len());
        for member in object.members() {
            indices.push(self.entries.len());
            self.walk(&member.value, Step::Named(Keyword::Properties, &member.key), parent);
        }
        let required = self.entries[parent].json.get("required").map_or(&[][..], Json::items);
        for position in required.iter().filter_map(|name| object.position(name.as_str()?)) {
            self.entries[indices[position]].required = true;
        }
    }
}
