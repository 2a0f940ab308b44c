//! A JSON tree whose nodes remember where they came from, and that can hold what is not known.

mod convert;
mod object;
mod parse;
mod scan;

pub use compact_str::CompactString;
pub use object::{Member, Object};
pub use parse::{DuplicateKey, MAX_DEPTH, Parsed, Syntax, SyntaxError, TooDeep, parse};
pub use scan::{Escape, escape_at, plain_length, skip_trivia, value_end};
pub use serde_json::Number;

use crate::Pointer;

/// Stands in a string for a fragment that is known only at run time.
pub const HOLE: char = '\u{FFFC}';

/// A place in an input. Only the reader that made it knows what the number means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Anchor(u32);

impl Default for Anchor {
    fn default() -> Self {
        Self::NONE
    }
}

impl Anchor {
    pub const NONE: Self = Self(u32::MAX);

    pub fn new(index: usize) -> Self {
        u32::try_from(index).map_or(Self::NONE, Self)
    }

    pub fn index(self) -> Option<usize> {
        (self != Self::NONE).then_some(self.0 as usize)
    }
}

#[derive(Clone, Debug, Default)]
pub enum Kind {
    #[default]
    Null,
    Bool(bool),
    Number(Number),
    String(CompactString),
    Array(Box<[Json]>),
    Object(Object),
    /// Something is here, but the reader could not tell what.
    Unknown,
}

/// Equality is JSON's: it ignores anchors and key order, and `1` equals `1.0`.
#[derive(Clone, Debug)]
pub struct Json {
    pub kind: Kind,
    pub anchor: Anchor,
    /// A string with a [`HOLE`], or an array or object that may have more entries than these.
    pub partial: bool,
}

impl Json {
    pub const NULL: Self = Self::new(Kind::Null);
    pub const UNKNOWN: Self = Self::new(Kind::Unknown);

    pub const fn new(kind: Kind) -> Self {
        Self { kind, anchor: Anchor::NONE, partial: false }
    }

    pub fn object<K: Into<CompactString>>(entries: impl IntoIterator<Item = (K, Json)>) -> Self {
        Self::new(Kind::Object(entries.into_iter().map(|(key, value)| Member::new(key, value)).collect()))
    }

    pub fn empty_object() -> Self {
        Self::new(Kind::Object(Object::default()))
    }

    pub fn array<T: Into<Json>>(items: impl IntoIterator<Item = T>) -> Self {
        Self::new(Kind::Array(items.into_iter().map(Into::into).collect()))
    }

    #[must_use]
    pub fn at(mut self, anchor: Anchor) -> Self {
        self.anchor = anchor;
        self
    }

    pub fn is_null(&self) -> bool {
        matches!(self.kind, Kind::Null)
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.kind, Kind::Unknown)
    }

    /// Whether this node itself is known in full. Its children may not be.
    pub fn is_certain(&self) -> bool {
        !self.partial && !self.is_unknown()
    }

    /// Whether this node and everything under it is known in full.
    pub fn is_wholly_certain(&self) -> bool {
        self.is_certain()
            && self.items().iter().all(Self::is_wholly_certain)
            && self.members().iter().all(|member| member.value.is_wholly_certain())
    }

    pub fn is_object(&self) -> bool {
        matches!(self.kind, Kind::Object(_))
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Kind::Bool(value) = self.kind { Some(value) } else { None }
    }

    pub fn as_number(&self) -> Option<&Number> {
        if let Kind::Number(number) = &self.kind { Some(number) } else { None }
    }

    pub fn as_f64(&self) -> Option<f64> {
        self.as_number()?.as_f64()
    }

    pub fn as_i64(&self) -> Option<i64> {
        self.as_number()?.as_i64()
    }

    #[inline]
    pub fn as_str(&self) -> Option<&str> {
        if let Kind::String(text) = &self.kind { Some(text) } else { None }
    }

    pub fn as_array(&self) -> Option<&[Json]> {
        if let Kind::Array(items) = &self.kind { Some(items) } else { None }
    }

    #[inline]
    pub fn as_object(&self) -> Option<&Object> {
        if let Kind::Object(object) = &self.kind { Some(object) } else { None }
    }

    /// The items of an array; none for anything else.
    pub fn items(&self) -> &[Json] {
        self.as_array().unwrap_or_default()
    }

    /// The members of an object, in the author's order; none for anything else.
    #[inline]
    pub fn members(&self) -> &[Member] {
        self.as_object().map_or(&[], Object::members)
    }

    pub fn into_items(self) -> Vec<Json> {
        if let Kind::Array(items) = self.kind { items.into_vec() } else { Vec::new() }
    }

    pub fn into_members(self) -> Vec<Member> {
        if let Kind::Object(object) = self.kind { object.into_members() } else { Vec::new() }
    }

    #[inline]
    pub fn member(&self, key: &str) -> Option<&Member> {
        self.as_object()?.member(key)
    }

    #[inline]
    pub fn get(&self, key: &str) -> Option<&Json> {
        self.member(key).map(|member| &member.value)
    }

    #[inline]
    pub fn get_str(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Json> {
        if let Kind::Object(object) = &mut self.kind { object.get_mut(key) } else { None }
    }

    /// Replaces or appends a member of an object; does nothing to anything else.
    pub fn set(&mut self, key: &str, value: impl Into<Json>) {
        match self.get_mut(key) {
            Some(slot) => *slot = value.into(),
            None => self.edit_members(|members| members.push(Member::new(key, value.into()))),
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<Json> {
        let position = self.as_object()?.position(key)?;
        let mut removed = None;
        self.edit_members(|members| removed = Some(members.remove(position).value));
        removed
    }

    /// Changes an object's members in one pass. The keys must stay distinct.
    pub fn edit_members(&mut self, edit: impl FnOnce(&mut Vec<Member>)) {
        if let Kind::Object(object) = &mut self.kind {
            let mut members = std::mem::take(object).into_members();
            edit(&mut members);
            *object = Object::new(members);
        }
    }

    /// The child that one step of a pointer names.
    pub fn child(&self, step: &str) -> Option<&Json> {
        match &self.kind {
            Kind::Array(items) => items.get(step.parse::<usize>().ok()?),
            _ => self.get(step),
        }
    }

    pub fn pointer(&self, pointer: &str) -> Option<&Json> {
        Pointer::steps_of(pointer).try_fold(self, |node, step| node.child(&step))
    }

    pub fn pointer_mut(&mut self, pointer: &str) -> Option<&mut Json> {
        Pointer::steps_of(pointer).try_fold(self, |node, step| match &mut node.kind {
            Kind::Array(items) => items.get_mut(step.parse::<usize>().ok()?),
            Kind::Object(object) => object.get_mut(&step),
            _ => None,
        })
    }

    /// What this is, for a message: "a string", "an array", "null".
    pub fn describe(&self) -> &'static str {
        match self.kind {
            Kind::Null => "null",
            Kind::Bool(_) => "a boolean",
            Kind::Number(_) => "a number",
            Kind::String(_) => "a string",
            Kind::Array(_) => "an array",
            Kind::Object(_) => "an object",
            Kind::Unknown => "an unknown value",
        }
    }
}

impl Default for Json {
    fn default() -> Self {
        Self::NULL
    }
}

impl PartialEq for Json {
    fn eq(&self, other: &Self) -> bool {
        match (&self.kind, &other.kind) {
            (Kind::Null, Kind::Null) | (Kind::Unknown, Kind::Unknown) => true,
            (Kind::Bool(a), Kind::Bool(b)) => a == b,
            (Kind::Number(a), Kind::Number(b)) => {
                a == b || (a.is_f64() != b.is_f64() && a.as_f64() == b.as_f64())
            }
            (Kind::String(a), Kind::String(b)) => a == b,
            (Kind::Array(a), Kind::Array(b)) => a == b,
            (Kind::Object(a), Kind::Object(b)) => {
                a.members().len() == b.members().len()
                    && a.members().iter().all(|member| other.get(&member.key) == Some(&member.value))
            }
            _ => false,
        }
    }
}
