//! A function's signature, as `inspect` and the SDKs see it.

use std::sync::Arc;

use super::function::{property, wrapped_chain};
use crate::eval::{At, Call, Entry, Env, Kind, Machine, Model, Value};
use crate::ir::{Name, ParameterKind};
use crate::python::fix;
use crate::python::schema::Declared;
use crate::python::symbols::library_name;

const KINDS: [(&str, ParameterKind); 5] = [
    ("POSITIONAL_OR_KEYWORD", ParameterKind::Plain),
    ("POSITIONAL_ONLY", ParameterKind::Plain),
    ("KEYWORD_ONLY", ParameterKind::NamedOnly),
    ("VAR_POSITIONAL", ParameterKind::Rest),
    ("VAR_KEYWORD", ParameterKind::NamedRest),
];

#[derive(Clone)]
pub struct Signature {
    pub parameters: Vec<Parameter>,
    /// The annotation, and where it is written.
    pub returns: Option<(Value, At)>,
    /// The function's name.
    pub at: At,
    /// What its quoted annotations see.
    pub env: Env,
}

#[derive(Clone)]
pub struct Parameter {
    pub field: Declared,
    pub kind: ParameterKind,
    /// With its stars and its annotation.
    pub written: At,
}

/// `None` where it is not known.
pub fn of(machine: &mut Machine<'_>, function: Value) -> Option<Signature> {
    let chain = wrapped_chain(machine, function);
    let assigned = |machine: &Machine<'_>, name| {
        chain
            .iter()
            .find_map(|it| if let Kind::Function(id) = it.kind { property(machine, id, name) } else { None })
    };
    let is_bound = chain.iter().any(|&it| machine.closure(it).is_some_and(|closure| closure.this.is_some()));
    let mut signature = match assigned(machine, "__signature__") {
        Some(given) => Signature::clone(machine.model_ref(given)?),
        None => written(machine, *chain.last()?)?,
    };
    let is_given_bound =
        assigned(machine, "__signature__").is_some() && machine.closure(function)?.this.is_none();
    if is_bound
        && !is_given_bound
        && signature.parameters.first().is_some_and(|it| it.kind == ParameterKind::Plain)
    {
        signature.parameters.remove(0);
    }
    if let Some(annotations) = assigned(machine, "__annotations__") {
        let (entries, false) = machine.entries(annotations) else { return None };
        for Entry { key, value, .. } in entries {
            match signature.parameters.iter_mut().find(|it| it.field.name == key) {
                Some(Parameter { field, .. }) if field.annotation.is_none_or(|it| it.at != value.at) => {
                    (field.annotation, field.syntax) = (Some(value), None);
                }
                None if key == "return" && signature.returns.is_none_or(|it| it.0.at != value.at) => {
                    signature.returns = Some((value, value.at))
                }
                _ => {}
            }
        }
    }
    Some(signature)
}

fn written(machine: &mut Machine<'_>, function: Value) -> Option<Signature> {
    let closure = machine.closure(function)?;
    let (syntax, env) = (Arc::clone(&closure.syntax), closure.env);
    let ranges = syntax.parameters.iter().map(|parameter| parameter.range);
    let list = fix::bracketed(machine, env.at(syntax.brackets), ranges).map(Arc::new);
    let (mut parameters, mut follows_default) = (Vec::new(), false);
    for parameter in &syntax.parameters {
        let (name, annotation, default) =
            (parameter.name()?, parameter.annotation.as_ref(), parameter.default.as_ref());
        let field = Declared {
            default: default.map(|default| machine.eval(env, default)),
            syntax: Some(crate::python::schema::FieldSyntax::new(annotation, default, list.clone())),
            may_lose_default: !follows_default || parameter.kind != ParameterKind::Plain,
            ..Declared::new(&name.name, env.at(name.range), env, annotation.map(|it| machine.eval(env, it)))
        };
        follows_default |= default.is_some();
        parameters.push(Parameter { field, kind: parameter.kind, written: env.at(parameter.range) });
    }
    let returns = syntax.returns.as_ref().map(|it| (machine.eval(env, it), env.at(it.range)));
    Some(Signature {
        parameters,
        returns,
        at: env.at(syntax.name.as_ref().map_or(syntax.range, |it| it.range)),
        env,
    })
}

/// `function.__annotations__`.
pub fn annotations(machine: &mut Machine<'_>, function: Value, at: At) -> Option<Value> {
    let Signature { parameters, returns, .. } = of(machine, function)?;
    let entries = parameters
        .into_iter()
        .filter_map(|it| Some(Entry::new(it.field.name, it.field.at, it.field.annotation?)));
    Some(machine.map_of(entries.chain(returns.map(|(value, at)| Entry::new("return", at, value))), false, at))
}

/// The calls of `inspect` that make a signature or a parameter.
pub fn call(machine: &mut Machine<'_>, name: &str, call: &Call) -> Option<Value> {
    let env = machine.module_env(machine.syntax(call.at.module).map(|_| call.at.module)?);
    match name {
        "signature" => {
            let signature = of(machine, call.argument(0))?;
            Some(machine.new_model(signature, call.at))
        }
        "Signature" => {
            Signature { parameters: Vec::new(), returns: None, at: call.at, env }.replaced(machine, call)
        }
        "Parameter" => {
            let field = Declared::new("", call.at, env, None);
            Parameter { field, kind: ParameterKind::Plain, written: call.at }.replaced(machine, call)
        }
        _ => None,
    }
}

fn or_empty(machine: &mut Machine<'_>, value: Option<Value>, at: At) -> Value {
    value.unwrap_or_else(|| machine.external("inspect", "_empty", at))
}

fn unless_empty(machine: &Machine<'_>, value: Value) -> Option<Value> {
    (!matches!(library_name(machine, value), Some("empty" | "_empty"))).then_some(value)
}

impl Signature {
    fn replaced(mut self, machine: &mut Machine<'_>, call: &Call) -> Option<Value> {
        (!call.is_open()).then_some(())?;
        if let Some(parameters) = call.get(0, "parameters") {
            let items = machine.items(parameters);
            let known = items
                .iter()
                .map(|&item| machine.model_ref::<Parameter>(item).filter(|_| !item.maybe).cloned());
            self.parameters = known.collect::<Option<_>>()?;
        }
        if let Some(entry) = call.entry("return_annotation") {
            self.returns = unless_empty(machine, entry.value).map(|value| (value, value.at));
        }
        Some(machine.new_model(self, call.at))
    }
}

impl Model for Signature {
    fn member(&self, machine: &mut Machine<'_>, _: Value, name: &str, at: At) -> Option<Value> {
        match name {
            "parameters" => {
                let entry = |it: &Parameter| {
                    Entry::new(it.field.name.clone(), it.field.at, machine.new_model(it.clone(), it.field.at))
                };
                let entries: Vec<_> = self.parameters.iter().map(entry).collect();
                Some(machine.map_of(entries, false, at))
            }
            "return_annotation" => Some(or_empty(machine, self.returns.map(|it| it.0), at)),
            "empty" => Some(or_empty(machine, None, at)),
            _ => None,
        }
    }

    fn call_method(&self, machine: &mut Machine<'_>, _: Value, name: &str, call: &Call) -> Option<Value> {
        (name == "replace").then(|| self.clone().replaced(machine, call))?
    }
}

impl Parameter {
    fn replaced(mut self, machine: &mut Machine<'_>, call: &Call) -> Option<Value> {
        (!call.is_open()).then_some(())?;
        if let Some(name) = call.get(0, "name") {
            (self.field.name, self.field.at) = (Name::from(machine.str(name)?), name.at);
        }
        if let Some(kind) = call.get(1, "kind") {
            self.kind = KINDS.iter().find(|it| Some(it.0) == library_name(machine, kind))?.1;
        }
        for (name, part) in [("default", &mut self.field.default), ("annotation", &mut self.field.annotation)]
        {
            *part = call.entry(name).map_or(*part, |entry| unless_empty(machine, entry.value));
        }
        self.field.syntax = None;
        Some(machine.new_model(self, call.at))
    }
}

impl Model for Parameter {
    fn member(&self, machine: &mut Machine<'_>, _: Value, name: &str, at: At) -> Option<Value> {
        Some(match name {
            "name" => machine.word(&self.field.name, self.field.at),
            "default" => or_empty(machine, self.field.default, at),
            "annotation" => or_empty(machine, self.field.annotation, at),
            "kind" => machine.external("inspect", KINDS.iter().find(|it| it.1 == self.kind)?.0, at),
            _ if name == "empty" || KINDS.iter().any(|it| it.0 == name) => {
                machine.external("inspect", name, at)
            }
            _ => return None,
        })
    }

    fn call_method(&self, machine: &mut Machine<'_>, _: Value, name: &str, call: &Call) -> Option<Value> {
        (name == "replace").then(|| self.clone().replaced(machine, call))?
    }
}
