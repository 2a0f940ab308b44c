//! Generic models, such as `Page[Boat]`.

use toolvet_core::Json;
use toolvet_core::json::Member;

use super::{Generator, Titles};
use crate::eval::{ClassId, Kind, Machine, Value};
use crate::ir::{Name, Range};
use crate::python::json::open_object;
use crate::python::runtime::class::inherits;
use crate::python::runtime::is_builtin_type;
use crate::python::symbols::{Generic, library_name, library_path, made_by, type_arguments};

/// A model with a plain type for each of its variables.
pub struct Applied {
    class: ClassId,
    title: String,
    bindings: Vec<(Name, Value)>,
}

/// One that is declared in brackets is bound nowhere, so it passes for a builtin.
fn variable_name(machine: &Machine<'_>, value: Value) -> Option<Name> {
    match made_by(machine, value, "TypeVar") {
        Some(call) => machine.key_of(call.argument(0)),
        None => library_path(machine, value).map(Name::from),
    }
}

/// Those of `class Page[T]`, or of `class Page(Generic[T])`.
fn variables(machine: &Machine<'_>, class: ClassId) -> Option<Vec<Name>> {
    let (syntax, env) = (&machine[class].syntax, machine[class].env);
    let rest = machine.source(env.at(Range::new(syntax.name.as_ref()?.range.end, syntax.range.end)));
    if let Some((declared, _)) = rest.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        return declared.split(',').map(|it| Some(it.split([':', '=']).next()?.trim().into())).collect();
    }
    let base = machine[class].bases.iter().find(|&&base| library_name(machine, base) == Some("Generic"))?;
    type_arguments(machine, *base).into_iter().map(|variable| variable_name(machine, variable)).collect()
}

impl Generator<'_, '_> {
    /// What a variable of the current model stands for.
    pub(super) fn bound_type(&self, variable: Value) -> Option<Value> {
        let name = (!self.bindings.is_empty()).then(|| variable_name(self.machine, variable))??;
        self.bindings.iter().find(|(known, _)| *known == name).map(|(_, value)| *value)
    }

    pub(super) fn applied(&self, plain: Value) -> Option<Applied> {
        let generic = self.machine.model_ref::<Generic>(plain)?;
        let Kind::Class(class) = generic.base.kind else { return None };
        let own_name = |class: ClassId| Some(self.machine[class].syntax.name.as_ref()?.name.as_str());
        let arguments: Vec<Value> =
            generic.arguments.iter().map(|&it| self.bound_type(it).unwrap_or(it)).collect();
        let names = arguments.iter().map(|&argument| match argument.kind {
            Kind::Class(class) => own_name(class),
            _ => library_name(self.machine, argument)
                .filter(|name| argument.is_unknown() && is_builtin_type(name)),
        });
        let title = format!("{}[{}]", own_name(class)?, names.collect::<Option<Vec<_>>>()?.join(", "));
        let variables = variables(self.machine, class).filter(|it| it.len() == arguments.len())?;
        let bindings = variables.into_iter().zip(arguments).collect();
        inherits(self.machine, class, "BaseModel").then_some(Applied { class, title, bindings })
    }

    /// What the bases of a class give their variables, as in `class Boats(Page[Boat])`.
    pub(super) fn inherited_bindings(&self, class: ClassId) -> Vec<(Name, Value)> {
        let bases = self.machine[class].lineage.iter().flat_map(|&owner| &self.machine[owner].bases);
        bases.filter_map(|&base| self.applied(base)).flat_map(|applied| applied.bindings).collect()
    }

    /// A reference to it, or its schema where the style inlines.
    pub(super) fn applied_class(&mut self, applied: Applied) -> Json {
        if self.style.inlines {
            let is_recursive = self.open_classes.contains(&applied.class);
            return if is_recursive { open_object() } else { self.applied_body(applied) };
        }
        let key = applied.title.replace(['[', ']', ',', ' '], "_");
        let index =
            self.definitions.iter().position(|(_, defined)| defined.key == key).unwrap_or_else(|| {
                let index = self.definitions.len();
                self.machine.spend(index);
                self.definitions.push((None, Member::new(key.as_str(), Json::NULL)));
                self.definitions[index].1.value = self.applied_body(applied);
                index
            });
        Json {
            partial: self.definitions[index].1.value.partial,
            ..Json::object([("$ref", format!("#/$defs/{key}").into())])
        }
    }

    /// Pydantic makes a new class of it, which has no docstring.
    pub(super) fn applied_body(&mut self, Applied { class, title, bindings }: Applied) -> Json {
        let mut schema = self.class_body(class, bindings);
        schema.remove("description");
        if self.style.titles != Titles::Nowhere {
            schema.set("title", title);
        }
        schema
    }
}
