//! Values that are known only by how they came about.

use std::rc::Rc;

use super::{At, Call, Kind, Machine, SymbolId, Value};
use crate::ir::{Logical, Name, Operator};

/// A path longer than this is no library's.
const MAX_PATH_STEPS: u8 = 24;

#[derive(Clone)]
pub struct Symbol {
    pub term: Term,
    pub at: At,
    /// The root that it is reached from by members, items and calls alone, and in how many steps.
    root: Option<(SymbolId, u8)>,
    is_inert: bool,
}

#[derive(Clone)]
pub enum Term {
    Root(Root),
    Member(Value, Name),
    /// With a key that is not known.
    Index(Value, Value),
    /// Any one of the items.
    Item(Value),
    Call(Value, Rc<Call>),
    Not(Value),
    Operation(Operator, [Value; 2]),
    Logical(Logical, [Value; 2]),
    /// One of these, where a choice would have too many.
    Either([Value; 2]),
    /// Made of these in a way that is not followed.
    Mixture(Rc<[Value]>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Root {
    /// A library, as it is imported; empty for the globals.
    Library(Name),
    /// What a client sends to a tool.
    Arguments,
    /// A parameter of a function that nothing was seen to call.
    Parameter,
    /// An import of the project's own that leads to no file, or to one that does not parse.
    MissingImport(Name),
    /// What a call that was not followed threw.
    Thrown,
    /// State that other requests may have changed.
    Changing,
    /// What there was no fuel or depth for.
    Limit,
}

impl Machine<'_> {
    pub fn new_symbol(&mut self, term: Term, at: At) -> Value {
        let root = match &term {
            Term::Root(_) => Some((SymbolId(self.heap.symbols.len() as u32), 1)),
            Term::Member(inner, _) | Term::Index(inner, _) | Term::Item(inner) | Term::Call(inner, _) => {
                let root = self.symbol(*inner).and_then(|inner| inner.root);
                root.filter(|(_, steps)| *steps < MAX_PATH_STEPS).map(|(root, steps)| (root, steps + 1))
            }
            _ => None,
        };
        let are_inert = |parts: &[Value]| parts.iter().all(|&part| self.is_inert(part));
        let is_inert = match &term {
            Term::Root(root) => *root != Root::Arguments,
            _ if self.trace.is_none() => true,
            Term::Member(inner, _) | Term::Item(inner) | Term::Not(inner) => self.is_inert(*inner),
            Term::Index(object, key) => are_inert(&[*object, *key]),
            Term::Call(callee, call) => self.is_inert(*callee) && call.values().all(|it| self.is_inert(it)),
            Term::Operation(_, sides) | Term::Logical(_, sides) | Term::Either(sides) => are_inert(sides),
            Term::Mixture(parts) => are_inert(parts),
        };
        self.heap.symbols.push(Symbol { term, at, root, is_inert });
        at.value(Kind::Symbol(SymbolId::last_of(&self.heap.symbols)))
    }

    /// Whether no argument of a tool can be in a value, now or later. Most of what a handler computes
    /// is so, and a search for arguments can pass it by.
    pub fn is_inert(&self, value: Value) -> bool {
        match value.kind {
            Kind::Symbol(id) => self.heap.symbols[id.index()].is_inert,
            Kind::Text(id) => self[id]
                .holes
                .iter()
                .all(|hole| !matches!(hole.kind, Kind::Text(_) | Kind::OneOf(_)) && self.is_inert(*hole)),
            Kind::OneOf(id) => self.heap.choices[id.index()].iter().all(|&it| self.is_inert(it)),
            Kind::Object(id) => self.is_from_before(id),
            Kind::List(_) | Kind::Function(_) => false,
            _ => true,
        }
    }

    pub fn new_root(&mut self, root: Root, at: At) -> Value {
        self.new_symbol(Term::Root(root), at)
    }

    /// `name` of `library`, or with an empty name the library itself.
    pub fn external(&mut self, library: &str, name: &str, at: At) -> Value {
        let library = self.new_root(Root::Library(library.into()), at);
        if name.is_empty() { library } else { self.new_symbol(Term::Member(library, name.into()), at) }
    }

    /// Something unknown that is made of these.
    pub fn mixture(&mut self, parts: &[Value], at: At) -> Value {
        self.new_symbol(Term::Mixture(parts.into()), at)
    }

    pub fn symbol(&self, value: Value) -> Option<&Symbol> {
        if let Kind::Symbol(id) = value.kind { Some(&self.heap.symbols[id.index()]) } else { None }
    }

    pub fn term(&self, value: Value) -> Option<&Term> {
        self.symbol(value).map(|symbol| &symbol.term)
    }

    /// For `a.b`: `a` and "b".
    pub fn as_member(&self, value: Value) -> Option<(Value, &str)> {
        if let Term::Member(object, name) = self.term(value)? { Some((*object, name)) } else { None }
    }

    /// For what a call that was not followed gave: the callee and the call.
    pub fn as_result(&self, value: Value) -> Option<(Value, &Rc<Call>)> {
        if let Term::Call(callee, call) = self.term(value)? { Some((*callee, call)) } else { None }
    }

    /// A symbol, then what it is a member, an item or a result of, and so on.
    pub fn lineage_of(&self, value: Value) -> impl Iterator<Item = Value> {
        std::iter::successors(Some(value), |&value| match self.term(value)? {
            Term::Member(inner, _) | Term::Index(inner, _) | Term::Item(inner) | Term::Call(inner, _) => {
                Some(*inner)
            }
            _ => None,
        })
    }

    pub fn root_of(&self, value: Value) -> Option<&Root> {
        let (root, _) = self.symbol(value)?.root?;
        if let Term::Root(root) = &self.heap.symbols[root.index()].term { Some(root) } else { None }
    }

    /// The library that a symbol comes from; empty for a global.
    pub fn library_of(&self, value: Value) -> Option<&str> {
        if let Root::Library(library) = self.root_of(value)? { Some(library) } else { None }
    }

    /// How a symbol is reached from its library: `pydantic.Field`, `JSON.parse`, `axios.create().get`.
    pub fn path_of(&self, value: Value) -> Option<String> {
        let library = self.library_of(value)?;
        let mut path = String::with_capacity(64) + library;
        let steps: Vec<_> = self.lineage_of(value).filter_map(|step| self.term(step)).collect();
        for step in steps.into_iter().rev() {
            match step {
                Term::Member(_, name) if path.is_empty() => path.push_str(name),
                Term::Member(_, name) => path.extend([".", name]),
                Term::Call(..) => path.push_str("()"),
                Term::Index(..) | Term::Item(_) => path.push_str("[]"),
                _ => {}
            }
        }
        Some(path)
    }
}
