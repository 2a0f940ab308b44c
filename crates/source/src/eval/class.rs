//! Classes and their instances. How one is constructed is its language's business.

use std::sync::Arc;

use super::{At, ClassId, Env, Kind, Machine, ObjectId, Root, Term, Value};
use crate::ir::{self, Binding, OWN_CLASS};

/// Inheritance is followed this far.
const MAX_LINEAGE: usize = 32;

#[derive(Clone)]
pub struct Class {
    pub syntax: Arc<ir::Class>,
    /// The scope of its body.
    pub env: Env,
    /// Its methods and static members.
    pub members: ObjectId,
    pub bases: Vec<Value>,
    /// Itself, then the project's classes that it inherits from.
    pub lineage: Vec<ClassId>,
    /// The bases, at any remove, that are outside the project or unknown.
    pub foreign_bases: Vec<Value>,
    /// The latest one that was made.
    pub instance: Option<Value>,
}

impl Class {
    pub fn at(&self) -> At {
        self.env.at(self.syntax.range)
    }
}

impl std::ops::Index<ClassId> for Machine<'_> {
    type Output = Class;

    fn index(&self, id: ClassId) -> &Class {
        &self.heap.classes[id.index()]
    }
}

impl Machine<'_> {
    pub fn new_class(&mut self, env: Env, syntax: &Arc<ir::Class>) -> Value {
        let bases = self.eval_items(env, &syntax.bases);
        let (mut lineage, mut foreign_bases) = (Vec::new(), Vec::new());
        for &base in &bases {
            // A model may stand for a class, as `Base[T]` does.
            if let Kind::Class(parent) = self.plain(base).kind {
                lineage.retain(|earlier| !self[parent].lineage.contains(earlier));
                lineage.extend(self[parent].lineage.iter().take(MAX_LINEAGE));
                foreign_bases.extend(self[parent].foreign_bases.iter().take(MAX_LINEAGE));
            } else if !base.is_nullish() {
                foreign_bases.push(base);
            }
        }
        let id = ClassId(self.heap.classes.len() as u32);
        let (class, around) = (env.at(syntax.range).value(Kind::Class(id)), self.inner(env));
        lineage.insert(0, id);
        self.define(around, OWN_CLASS, class);
        self.capture(around);
        let members = if syntax.body_declares_members {
            self.new_scope(Some(around.scope), Some(id))
        } else {
            self.new_object()
        };
        let env = if syntax.body_declares_members { Env { scope: members, ..env } } else { around };
        let (own, instance) = (Arc::clone(syntax), None);
        self.heap.classes.push(Class { syntax: own, env, members, bases, lineage, foreign_bases, instance });
        self.note_made(class);
        syntax.body.iter().for_each(|expr| _ = self.eval(env, expr));
        class
    }

    pub fn class(&self, value: Value) -> Option<&Class> {
        if let Kind::Class(id) = value.kind { Some(&self[id]) } else { None }
    }

    /// An instance that no constructor has run on.
    pub fn new_instance(&mut self, class: ClassId, at: At) -> Value {
        let instance = at.value(Kind::Object(self.new_object()));
        self.make_instance_of(class, instance);
        instance
    }

    pub(super) fn make_instance_of(&mut self, class: ClassId, instance: Value) {
        let Kind::Object(id) = instance.kind else { return };
        self[id].class = Some(class);
        self.note_reached(self[class].at());
        if self.trace.is_none() {
            self.heap.classes[class.index()].instance = Some(instance);
        }
    }

    /// An instance for a value of which only the type is known: the one that the program made, or
    /// else one whose fields are unknown.
    pub fn any_instance(&mut self, class: ClassId) -> Value {
        self[class].instance.unwrap_or_else(|| {
            let (id, at) = (self.new_object(), self[class].at());
            (self[id].class, self[id].open) = (Some(class), true);
            at.value(Kind::Object(id))
        })
    }

    /// What a class holds under a name, itself or by inheritance, with nothing bound. With `after`,
    /// only the classes that follow that one in its lineage count, as for `super`.
    pub fn class_entry(&mut self, class: ClassId, after: Option<ClassId>, name: &str) -> Option<Value> {
        let lineage = &self[class].lineage;
        let skipped = after.map_or(Some(0), |after| Some(lineage.iter().position(|&it| it == after)? + 1))?;
        let held =
            lineage[skipped..].iter().find_map(|&it| Some(self.entry(self[it].members, name)?.value))?;
        Some(self.forced(held))
    }

    /// Like [`Self::class_entry`], as it is taken from `this`: an instance, or the class itself.
    pub fn class_member(
        &mut self,
        class: ClassId,
        after: Option<ClassId>,
        this: Value,
        name: &str,
    ) -> Option<Value> {
        let held = self.class_entry(class, after, name)?;
        let Some(closure) = self.closure(held) else {
            return Some(self.as_changing(self[class].members, name, held));
        };
        let (is_instance, is_named) =
            (!matches!(this.kind, Kind::Class(_)), closure.syntax.receiver != ir::Receiver::FirstParameter);
        Some(match closure.binding {
            Binding::Static => held,
            Binding::ClassMethod => self.bind_this(held, self[class].at().value(Kind::Class(class))),
            Binding::Method | Binding::Getter if !is_instance && !is_named => held,
            Binding::Method => self.bind_this(held, this),
            Binding::Getter => {
                let getter = self.bind_this(held, this);
                self.apply(getter, this, &[])
            }
        })
    }

    /// Whether nothing is known of an unknown value, so that its declared type says more.
    pub(super) fn has_no_origin(&self, value: Value) -> bool {
        let is_traced = || match self.root_of(value) {
            Some(Root::Arguments) => true,
            Some(Root::Library(_)) | None => self.trace.is_some() && self.holds_argument(value),
            Some(_) => false,
        };
        value.is_unknown() && !is_traced()
    }

    /// An unknown member of an instance, or what its field's type says of it.
    pub fn typed_field(&mut self, instance: ObjectId, name: &str, unknown: Value) -> Value {
        // What a library made is known better by how it was made.
        let is_made =
            self.library_of(unknown).is_some() && matches!(self.term(unknown), Some(Term::Call(..)));
        let Some(class) = self[instance].class.filter(|_| !is_made && self.has_no_origin(unknown)) else {
            return unknown;
        };
        let declared = self[class].lineage.iter().find_map(|&owner| {
            let index = self[owner].syntax.fields.iter().position(|field| field.name.name == name)?;
            Some((Arc::clone(&self[owner].syntax), index, self[owner].env))
        });
        let typed = declared.and_then(|(syntax, index, env)| {
            let annotation = syntax.fields[index].annotation.as_ref()?;
            self.nested(|machine| machine.language().stand_in(machine, env, annotation))?
        });
        typed.unwrap_or(unknown)
    }
}
