//! Names and what they are bound to.

use std::sync::Arc;

use super::{At, ClassId, Entry, Env, Kind, LazyId, Machine, ObjectId, Root, Value};
use crate::ir::{Expr, ExprKind, Key, Pattern};

/// What makes an object a scope.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    parent: Option<ObjectId>,
    /// The class whose members these names are.
    pub(super) class: Option<ClassId>,
    /// Something that lives on can still read it.
    is_captured: bool,
}

pub(super) enum Lazy {
    Waiting(Arc<Expr>, Env),
    /// What a cycle sees.
    Running,
    Done(Value),
}

impl Machine<'_> {
    pub(super) fn new_scope(&mut self, parent: Option<ObjectId>, class: Option<ClassId>) -> ObjectId {
        let id = self.new_object();
        self[id].scope = Some(Scope { parent, class, is_captured: parent.is_none() || class.is_some() });
        id
    }

    /// A scope inside this one.
    pub fn inner(&mut self, env: Env) -> Env {
        Env { scope: self.new_scope(Some(env.scope), None), ..env }
    }

    /// The scope around this one.
    pub fn outer(&self, env: Env) -> Env {
        Env { scope: self[env.scope].scope.and_then(|scope| scope.parent).unwrap_or(env.scope), ..env }
    }

    /// Keeps a scope's names after its code has run. Functions and classes do so for their own.
    pub fn capture(&mut self, env: Env) {
        let mut next = Some(env.scope);
        while let Some(scope) = next.and_then(|id| self[id].scope.as_mut()).filter(|scope| !scope.is_captured)
        {
            (scope.is_captured, next) = (true, scope.parent);
        }
    }

    /// Frees a scope whose code has run.
    pub(super) fn release(&mut self, env: Env) {
        if self[env.scope].scope.is_some_and(|scope| !scope.is_captured) {
            self[env.scope].clear();
        }
    }

    pub fn define(&mut self, env: Env, name: &str, value: Value) {
        self.put(env.scope, Entry::new(name, At::NOWHERE, value));
    }

    /// The scope that binds a name, and what it holds.
    pub(super) fn holder(&self, env: Env, name: &str) -> Option<(ObjectId, Value)> {
        let mut scopes = std::iter::successors(Some(env.scope), |&id| self[id].scope?.parent);
        scopes.find_map(|id| {
            let value = self[id].entries[self[id].slot(name)?].value;
            (value.kind != Kind::Unbound).then_some((id, value))
        })
    }

    pub fn is_bound(&self, env: Env, name: &str) -> bool {
        self.holder(env, name).is_some()
    }

    /// The value of a name that the program binds.
    pub fn bound(&mut self, env: Env, name: &str) -> Option<Value> {
        let (scope, held) = self.holder(env, name)?;
        let value = self.forced(held);
        // Code that is not followed, such as a callback or another request, may change a setting.
        let is_exposed = match self.trace.as_ref() {
            Some(trace) => trace.is_older(scope) || scope == self.module_env(env.module).scope,
            None => scope == self.module_env(env.module).scope && !value.is_nullish() && value.is_scalar(),
        };
        if !is_exposed || !self.syntax(env.module).is_some_and(|module| module.reassigned.contains(name)) {
            return Some(value);
        }
        if !value.is_scalar() {
            return Some(value);
        }
        let changed = self.new_root(Root::Changing, value.at);
        Some(self.join(value, changed))
    }

    pub fn lookup(&mut self, env: Env, name: &str, at: At) -> Value {
        let Some(value) = self.bound(env, name) else { return self.language().global(self, name, at) };
        let is_constant = || {
            self.holder(env, name).is_some_and(|(scope, _)| self.outer(Env { scope, ..env }).scope == scope)
        };
        if self.language.is_shown_where_named(self, value) && is_constant() {
            value.shown_at(at)
        } else {
            value
        }
    }

    /// A value for an entry, which `expr` gives when the entry is first read.
    pub fn new_lazy(&mut self, env: Env, expr: Arc<Expr>) -> Value {
        self.capture(env);
        let at = env.at(expr.range);
        self.heap.lazies.push(Lazy::Waiting(expr, env));
        at.value(Kind::Lazy(LazyId::last_of(&self.heap.lazies)))
    }

    /// A value as it is held in an entry, evaluated if it is lazy.
    pub fn forced(&mut self, held: Value) -> Value {
        let Kind::Lazy(id) = held.kind else { return held };
        let (expr, env) = match std::mem::replace(&mut self.heap.lazies[id.index()], Lazy::Running) {
            Lazy::Waiting(expr, env) => (expr, env),
            Lazy::Running => return held.at.unknown(),
            Lazy::Done(value) => {
                self.heap.lazies[id.index()] = Lazy::Done(value);
                return value.maybe_if(held.maybe);
            }
        };
        let shortfalls = self.shortfalls;
        let value = self.at_top(|machine| match &expr.kind {
            ExprKind::Import(import) => {
                machine.nested(|it| it.language().import(it, import, held.at)).flatten()
            }
            _ => Some(machine.eval(env, &expr)),
        });
        // What ran short here may not for the next reader.
        let done = value.filter(|value| shortfalls == self.shortfalls || !value.is_unknown());
        self.heap.lazies[id.index()] = done.map_or(Lazy::Waiting(expr, env), Lazy::Done);
        value.unwrap_or(held.at.unknown()).maybe_if(held.maybe)
    }

    pub fn bind(&mut self, env: Env, pattern: &Pattern, value: Value) {
        match pattern {
            Pattern::Ignore => {}
            Pattern::Declare(name) => {
                self.put(env.scope, Entry::new(name.name.clone(), env.at(name.range), value))
            }
            Pattern::Target(target) => self.assign(env, target, value),
            Pattern::Default(inner, default) => {
                let value = self.or_default(env, value, default);
                self.bind(env, inner, value);
            }
            Pattern::Record(parts) => self.bind_record(env, parts, value),
            Pattern::List(patterns, rest) => {
                let items = self.items(value.present());
                let known = items.iter().take_while(|item| !item.maybe).count();
                for (index, pattern) in patterns.iter().enumerate() {
                    let item = match items[..known].get(index) {
                        Some(&item) => item,
                        None if known == items.len() => Value::UNDEFINED,
                        None => self.index(value, value.at.value(Kind::Number(index as f64)), value.at),
                    };
                    self.bind(env, pattern, item);
                }
                if let Some(rest) = rest {
                    let others = self.new_list(items[known.min(patterns.len())..].to_vec(), value.at);
                    self.bind(env, rest, others);
                }
            }
        }
    }

    fn bind_record(&mut self, env: Env, parts: &[(Key, Pattern)], value: Value) {
        let mut taken = Vec::new();
        for (key, pattern) in parts {
            let part = match key {
                Key::Fixed(name) => {
                    taken.push(name.name.clone());
                    self.member(value, &name.name, env.at(name.range))
                }
                Key::Computed(key) => {
                    let key = self.eval(env, key);
                    taken.extend(self.key_of(key));
                    self.index(value, key, key.at)
                }
                Key::Spread => {
                    let others = self.new_object();
                    self.spread(others, value.present());
                    taken
                        .drain(..)
                        .for_each(|key| self.put(others, Entry::new(key, At::NOWHERE, Value::UNDEFINED)));
                    value.at.value(Kind::Object(others))
                }
            };
            self.bind(env, pattern, part);
        }
    }

    fn assign(&mut self, env: Env, target: &Expr, value: Value) {
        match &target.kind {
            ExprKind::Name(name) => {
                let scope =
                    self.holder(env, name).map_or(self.module_env(env.module).scope, |(scope, _)| scope);
                self.put(scope, Entry::new(name.clone(), env.at(target.range), value));
            }
            ExprKind::Member(member) => {
                let object = self.eval(env, &member.object);
                self.set_member(object, &member.name.name, env.at(member.name.range), value);
            }
            ExprKind::Index(sides) => {
                let (object, key) = (self.eval(env, &sides[0]), self.eval(env, &sides[1]));
                self.set_index(object, key, value);
            }
            _ => self.note_use(value),
        }
    }

    /// A value or, where it may be undefined, its default.
    pub fn or_default(&mut self, env: Env, value: Value, default: &Expr) -> Value {
        if value.kind == Kind::Undefined {
            return self.eval(env, default);
        }
        if !value.maybe && !value.is_unknown() {
            return value;
        }
        let default = self.perhaps(true, |machine| machine.eval(env, default));
        self.with_fallback(value, default)
    }

    /// A value that may be absent, with what stands in for it then.
    pub fn with_fallback(&mut self, value: Value, fallback: Value) -> Value {
        self.note_fallback(value, fallback);
        self.join(value.present(), fallback)
    }
}
