//! What an expression is known to be. Anything with parts lives in the machine, under an id.

use std::sync::Arc;

use crate::ir::{self, ListShape, Name, Range};

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub(super) u32);

        impl $name {
            #[allow(dead_code, reason = "an id that is needed before its entry is made is counted instead")]
            pub(super) fn last_of<T>(table: &[T]) -> Self {
                Self(table.len() as u32 - 1)
            }

            pub(super) fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids!(ModuleId, TextId, ListId, ObjectId, ClosureId, ClassId, SymbolId, ModelId, ChoiceId, LazyId);
ids!(ConditionId, FrameId);

/// A range in a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct At {
    pub module: ModuleId,
    pub range: Range,
}

impl At {
    pub const NOWHERE: Self = Self { module: ModuleId(u32::MAX), range: Range { start: u32::MAX, end: 0 } };

    /// For the parts of a schema that the program itself converts to JSON, which have anchors already.
    pub fn anchored(anchor: toolvet_core::Anchor) -> Self {
        Self::NOWHERE.on(Range::new(anchor.index().map_or(u32::MAX, |index| index as u32), 0))
    }

    pub fn anchor(self) -> Option<toolvet_core::Anchor> {
        let is_anchored = self.module == Self::NOWHERE.module && self != Self::NOWHERE;
        is_anchored.then(|| toolvet_core::Anchor::new(self.range.start as usize))
    }

    /// Another range of the same module.
    pub fn on(self, range: Range) -> Self {
        Self { range, ..self }
    }

    pub fn contains(self, other: Self) -> bool {
        self.module == other.module && self.range.contains(other.range)
    }

    pub fn value(self, kind: Kind) -> Value {
        Value::new(kind, self)
    }

    pub fn unknown(self) -> Value {
        self.value(Kind::Unknown)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Unknown,
    /// Unknown too, but for how it came about; see [`super::Term`].
    Symbol(SymbolId),
    /// One of a few values, none of which is a choice itself.
    OneOf(ChoiceId),
    Undefined,
    Null,
    Bool(bool),
    Number(f64),
    Float(f64),
    Text(TextId),
    List(ListId),
    /// A record, a map or an instance.
    Object(ObjectId),
    Function(ClosureId),
    Class(ClassId),
    Model(ModelId),
    /// Only in an entry, which reading evaluates.
    Lazy(LazyId),
    /// Only in an entry: a name that this path has not bound.
    Unbound,
}

#[derive(Clone, Copy, Debug)]
pub struct Value {
    pub kind: Kind,
    /// Where it was made, however it got here.
    pub at: At,
    /// It may also be absent. In a list, an unknown that is `maybe` stands for any number of items.
    pub maybe: bool,
}

impl Value {
    pub const UNKNOWN: Self = Self::new(Kind::Unknown, At::NOWHERE);
    pub const UNDEFINED: Self = Self::new(Kind::Undefined, At::NOWHERE);
    pub const ANY_ITEMS: Self = Self::UNKNOWN.maybe_if(true);

    pub const fn new(kind: Kind, at: At) -> Self {
        Self { kind, at, maybe: false }
    }

    pub fn truth(truth: Option<bool>, at: At) -> Self {
        Self::new(truth.map_or(Kind::Unknown, Kind::Bool), at)
    }

    pub const fn maybe_if(self, maybe: bool) -> Self {
        Self { maybe: self.maybe || maybe, ..self }
    }

    /// The value, given that it is there.
    pub fn present(self) -> Self {
        Self { maybe: false, ..self }
    }

    pub fn shown_at(self, at: At) -> Self {
        Self { at, ..self }
    }

    pub fn is_unknown(self) -> bool {
        matches!(self.kind, Kind::Unknown | Kind::Symbol(_))
    }

    /// Whether it is one known thing, and surely there.
    pub fn is_certain(self) -> bool {
        !self.is_unknown() && !self.maybe && !matches!(self.kind, Kind::OneOf(_))
    }

    pub fn is_nullish(self) -> bool {
        matches!(self.kind, Kind::Undefined | Kind::Null)
    }

    pub fn is_scalar(self) -> bool {
        matches!(self.kind, Kind::Bool(_) | Kind::Number(_) | Kind::Float(_) | Kind::Text(_))
            || self.is_nullish()
    }

    pub fn number(self) -> Option<f64> {
        if let (Kind::Number(it) | Kind::Float(it), false) = (self.kind, self.maybe) {
            Some(it)
        } else {
            None
        }
    }

    /// What tells it from other values with parts. `None` for one without.
    pub fn identity(self) -> Option<(std::mem::Discriminant<Kind>, usize)> {
        let index = match self.kind {
            Kind::Text(id) => id.index(),
            Kind::List(id) => id.index(),
            Kind::Object(id) => id.index(),
            Kind::Function(id) => id.index(),
            Kind::Class(id) => id.index(),
            Kind::Model(id) => id.index(),
            Kind::Symbol(id) => id.index(),
            Kind::OneOf(id) => id.index(),
            _ => return None,
        };
        Some((std::mem::discriminant(&self.kind), index))
    }

    pub fn as_bool(self) -> Option<bool> {
        if let (Kind::Bool(truth), false) = (self.kind, self.maybe) { Some(truth) } else { None }
    }
}

/// Orders the making of things and the start of conditions; see [`super::Machine::is_conditional`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment(pub(super) u32);

pub struct List {
    pub items: Vec<Value>,
    pub shape: ListShape,
    /// Where it is still as it was written.
    pub literal: Option<Arc<ir::List>>,
    pub made: Moment,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: Name,
    pub key_at: At,
    pub value: Value,
    /// Written as a bare reference to something that is defined elsewhere.
    pub shared: bool,
}

impl Entry {
    pub fn new(key: impl Into<Name>, key_at: At, value: Value) -> Self {
        Self { key: key.into(), key_at, value, shared: false }
    }
}

/// The scope that names are looked up in.
#[derive(Clone, Copy, Debug)]
pub struct Env {
    pub scope: ObjectId,
    pub module: ModuleId,
}

impl Env {
    pub fn at(self, range: Range) -> At {
        At { module: self.module, range }
    }
}

/// A call whose arguments have been evaluated.
#[derive(Clone, Debug)]
pub struct Call {
    /// An unknown that is `maybe` stands for any number of them.
    pub arguments: Vec<Value>,
    pub named: Vec<Entry>,
    /// Where more named ones may come from, as with `**options`.
    pub more_named: Option<Value>,
    pub at: At,
    /// The name of the function or method.
    pub name_at: At,
    /// From the end of the receiver to the end of the call: what to delete to undo it.
    pub step: At,
    pub syntax: Option<Arc<ir::Call>>,
}

impl Call {
    /// One that a library makes.
    pub fn implicit(arguments: &[Value], at: At) -> Self {
        let (named, more_named, syntax) = (Vec::new(), None, None);
        Self { arguments: arguments.into(), named, more_named, at, name_at: at, step: At::NOWHERE, syntax }
    }

    /// One of whose arguments nothing is known.
    pub fn unknown(at: At) -> Self {
        Self { more_named: Some(Value::UNKNOWN), ..Self::implicit(&[Value::ANY_ITEMS], at) }
    }

    pub fn is_new(&self) -> bool {
        self.syntax.as_ref().is_some_and(|syntax| syntax.is_new)
    }

    /// Whether there may be arguments that are not seen.
    pub fn is_open(&self) -> bool {
        self.more_named.is_some() || self.arguments.iter().any(|value| value.maybe && value.is_unknown())
    }

    /// Undefined for one that is surely not given.
    pub fn argument(&self, index: usize) -> Value {
        let spread = self.arguments.iter().take(index + 1).find(|value| value.maybe && value.is_unknown());
        spread
            .map(|spread| spread.present())
            .or(self.arguments.get(index).copied())
            .unwrap_or(Value::UNDEFINED)
    }

    pub fn entry(&self, name: &str) -> Option<&Entry> {
        self.named.iter().rfind(|entry| entry.key == name)
    }

    /// A named argument other than null.
    pub fn option(&self, name: &str) -> Option<Value> {
        self.entry(name).map(|entry| entry.value).filter(|value| !value.is_nullish())
    }

    /// An argument that is seen to be given, by name or by position.
    pub fn get(&self, position: usize, name: &str) -> Option<Value> {
        let by_position =
            || self.arguments.get(position).filter(|it| !(it.maybe && it.is_unknown())).copied();
        self.entry(name).map(|entry| entry.value).or_else(by_position)
    }

    /// Every argument, with a name or without.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.arguments
            .iter()
            .copied()
            .chain(self.named.iter().map(|entry| entry.value))
            .chain(self.more_named)
    }
}
