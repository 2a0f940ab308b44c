use super::{Entry, Keyword, Keywords, Schema, Side, Step, Types};
use crate::{Json, Pointer};

/// Bounds the work on a `$ref` graph that fans out at every step.
const MAX_BRANCHES: usize = 256;
const BRANCHING: Keywords = Keywords::of(&[Keyword::Ref, Keyword::AllOf, Keyword::AnyOf, Keyword::OneOf]);

/// One schema or subschema.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    schema: &'a Schema<'a>,
    index: usize,
}

impl<'a> Node<'a> {
    pub(super) fn new(schema: &'a Schema<'a>, index: usize) -> Self {
        Self { schema, index }
    }

    #[inline]
    fn entry(self) -> &'a Entry<'a> {
        &self.schema.entries[self.index]
    }

    pub fn schema(self) -> &'a Schema<'a> {
        self.schema
    }

    /// Its position among [`Schema::nodes`].
    pub fn index(self) -> usize {
        self.index
    }

    pub fn side(self) -> Side {
        self.schema.side
    }

    #[inline]
    pub fn json(self) -> &'a Json {
        self.entry().json
    }

    #[inline]
    pub fn step(self) -> Step<'a> {
        self.entry().step
    }

    pub fn is_root(self) -> bool {
        self.index == 0
    }

    #[inline]
    pub fn keywords(self) -> Keywords {
        self.entry().keywords
    }

    /// Whether it has a key that is not a keyword.
    pub fn has_foreign_keys(self) -> bool {
        self.entry().has_foreign_keys
    }

    #[inline]
    pub fn has(self, keyword: Keyword) -> bool {
        self.keywords().contains(keyword)
    }

    #[inline]
    pub fn get(self, keyword: Keyword) -> Option<&'a Json> {
        if self.has(keyword) { self.json().get(keyword.as_str()) } else { None }
    }

    #[inline]
    pub fn get_str(self, keyword: Keyword) -> Option<&'a str> {
        self.get(keyword)?.as_str()
    }

    pub fn get_f64(self, keyword: Keyword) -> Option<f64> {
        self.get(keyword)?.as_f64()
    }

    /// What its own `type` keyword declares.
    #[inline]
    pub fn types(self) -> Types {
        self.entry().types
    }

    /// What it and its [`branches`](Self::branches) declare.
    pub fn all_types(self) -> Types {
        self.branches().fold(Types::default(), |types, branch| types.union(branch.types()))
    }

    pub fn description(self) -> Option<&'a str> {
        self.get_str(Keyword::Description)
    }

    pub fn parent(self) -> Option<Self> {
        (!self.is_root()).then(|| Self::new(self.schema, self.entry().parent))
    }

    /// Itself, then each parent up to the root.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |node| node.parent())
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let end = self.entry().end;
        let child_at = move |index: usize| (index < end).then(|| Self::new(self.schema, index));
        std::iter::successors(child_at(self.index + 1), move |child| child_at(child.entry().end))
    }

    /// The subschemas under one keyword.
    pub fn under(self, keyword: Keyword) -> impl Iterator<Item = Self> {
        let count = if self.has(keyword) { usize::MAX } else { 0 };
        self.children().take(count).filter(move |child| child.step().keyword() == Some(keyword))
    }

    pub fn properties(self) -> impl Iterator<Item = (&'a str, Self)> {
        self.children().filter_map(|child| Some((child.property_name()?, child)))
    }

    pub fn property(self, name: &str) -> Option<Self> {
        self.schema.node_of(self.get(Keyword::Properties)?.get(name)?)
    }

    /// The schema of every item of an array.
    pub fn items(self) -> Option<Self> {
        self.under(Keyword::Items).find(|child| child.step() == Step::Only(Keyword::Items))
    }

    /// Its key, if it is a property.
    #[inline]
    pub fn property_name(self) -> Option<&'a str> {
        if let Step::Named(Keyword::Properties, name) = self.step() { Some(name) } else { None }
    }

    /// Whether it is a property that its parent's `required` lists.
    pub fn is_required(self) -> bool {
        self.entry().required
    }

    /// What to call it in a message: the nearest property or definition, else the schema's key.
    pub fn name(self) -> &'a str {
        let named = self.ancestors().find_map(|node| match node.step() {
            Step::Named(Keyword::Properties | Keyword::Defs | Keyword::Definitions, name) => Some(name),
            _ => None,
        });
        named.unwrap_or(self.side().key())
    }

    /// Itself, and everything that describes the same value through `$ref`, `allOf`, `anyOf` and
    /// `oneOf`: each once, nearest first.
    pub fn branches(self) -> impl Iterator<Item = Self> {
        let mut found: Vec<Self> = Vec::new();
        let mut next = self.keywords().intersects(BRANCHING).then_some(self);
        for visited in 0.. {
            let Some(node) = next else { break };
            let alternatives = [Keyword::AllOf, Keyword::AnyOf, Keyword::OneOf]
                .into_iter()
                .flat_map(|keyword| node.under(keyword));
            for branch in node.referenced().into_iter().chain(alternatives).take(MAX_BRANCHES - found.len()) {
                if branch != self && !found.contains(&branch) {
                    found.push(branch);
                }
            }
            next = found.get(visited).copied();
        }
        std::iter::once(self).chain(found)
    }

    pub fn pointer(self) -> Pointer {
        let Some(parent) = self.parent() else { return Pointer::with_capacity(64).key(self.side().key()) };
        match self.step() {
            Step::Root => parent.pointer(),
            Step::Only(keyword) => parent.pointer_to(keyword),
            Step::Named(keyword, name) => parent.pointer_to(keyword).key(name),
            Step::Indexed(keyword, position) => parent.pointer_to(keyword).index(position),
        }
    }

    pub fn pointer_to(self, keyword: Keyword) -> Pointer {
        self.pointer().key(keyword.as_str())
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && std::ptr::eq(self.schema, other.schema)
    }
}
