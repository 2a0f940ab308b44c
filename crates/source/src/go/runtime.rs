//! Go's packages, methods and zero values.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::types::{self, Type, is_predeclared, target_of};
use super::{Go, builtins, folder, sdk};
use crate::compiled::Sources;
use crate::eval::{At, Call, ClassId, Conventions, Entry, Env, Kind, Language, Machine, Model, Root, Value};
use crate::ir::{self, Expr, Import, Operator};

const CONVENTIONS: Conventions = Conventions {
    empty_is_false: false,
    maps_yield_keys: false,
    has_undefined: false,
    words: ["true", "false", "<nil>"],
};

/// One of the project's own packages.
struct Package(PathBuf);

impl Model for Package {}

impl Go {
    fn declared(&self, machine: &mut Machine<'_>, package: &Path, name: &str) -> Option<Value> {
        Sources::value_in(machine, self.sources.declarers(package, name).first()?, name)
    }

    fn of_struct(
        &self,
        machine: &mut Machine<'_>,
        object: Value,
        class: ClassId,
        name: &str,
        at: At,
    ) -> Option<Value> {
        let Kind::Object(id) = object.kind else { return None };
        if let Some(kind) = types::field_type(machine, class, name) {
            // What a handler's server holds may have been set by code that was not followed.
            if machine[id].open || machine.is_from_before(id) {
                return Some(
                    stand_in(machine, kind, at).unwrap_or_else(|| machine.new_root(Root::Changing, at)),
                );
            }
            let zero = types::zero(machine, kind, at);
            if matches!(zero.kind, Kind::Object(_)) {
                machine.put(id, Entry::new(name, At::NOWHERE, zero));
            }
            return Some(zero);
        }
        let home = folder(machine.syntax(machine[class].env.module)?.file.path()).to_owned();
        if let Some(method) = self.sources.method(machine, &home, class, name) {
            return Some(machine.bind_this(method, object));
        }
        types::embedded(machine, class).into_iter().find_map(|field| {
            let inner = machine.nested(|machine| {
                let inner = machine.member(object, &field, at);
                machine.member(inner, name, at)
            });
            inner.filter(|inner| inner.kind != Kind::Undefined)
        })
    }
}

fn stand_in(machine: &mut Machine<'_>, kind: Value, at: At) -> Option<Value> {
    match target_of(machine, kind) {
        Type::Struct(class) => Some(machine.any_instance(class)),
        Type::Library(path) if machine.is_tracing() => {
            let (library, name) = path.rsplit_once('.')?;
            Some(machine.external(library, name, at))
        }
        _ => None,
    }
}

impl Language for Go {
    fn load(&self, path: &Path) -> Option<Arc<ir::Module>> {
        self.sources.load(path)
    }

    fn imported_files(&self, _: &Path, _: &Import) -> Vec<PathBuf> {
        Vec::new()
    }

    fn import(&self, machine: &mut Machine<'_>, import: &Import, at: At) -> Option<Value> {
        let inner = import
            .specifier
            .strip_prefix(&self.manifest.module)
            .filter(|it| it.is_empty() || it.starts_with('/'));
        let own = inner.map(|inner| {
            inner
                .split('/')
                .fold(self.root.clone(), |path, part| if part.is_empty() { path } else { path.join(part) })
        });
        Some(match own.filter(|own| self.sources.has_group(own)) {
            Some(own) => machine.new_model(Package(own), at),
            None => machine.external(&import.specifier, "", at),
        })
    }

    fn global(&self, machine: &mut Machine<'_>, name: &str, at: At) -> Value {
        let is_own = !is_predeclared(name) && !builtins::NAMES.contains(&name);
        let package =
            machine.syntax(at.module).filter(|_| is_own).map(|module| folder(module.file.path()).to_owned());
        package
            .and_then(|it| self.declared(machine, &it, name))
            .unwrap_or_else(|| machine.external("", name, at))
    }

    fn member(&self, machine: &mut Machine<'_>, receiver: Value, name: &str, at: At) -> Option<Value> {
        if let Some(package) = machine.model::<Package>(receiver) {
            return self.declared(machine, &package.0, name);
        }
        let class = machine.object(receiver)?.class?;
        self.of_struct(machine, receiver, class, name, at)
    }

    /// `function[T]` is the function.
    fn index(&self, _: &mut Machine<'_>, receiver: Value, _: Value, _: At) -> Option<Value> {
        matches!(receiver.kind, Kind::Function(_)).then_some(receiver)
    }

    fn call_method(
        &self,
        machine: &mut Machine<'_>,
        receiver: Value,
        name: &str,
        call: &Call,
    ) -> Option<Value> {
        sdk::call_method(machine, receiver, name, call)
    }

    fn call_symbol(&self, machine: &mut Machine<'_>, callee: Value, call: &Call) -> Option<Value> {
        sdk::call(machine, callee, call).or_else(|| builtins::call(machine, callee, call))
    }

    /// Calling a type converts to it.
    fn construct(&self, _: &mut Machine<'_>, _: ClassId, call: &Call) -> Value {
        call.argument(0)
    }

    /// An entry or a field that is absent is its type's zero value.
    fn operate(
        &self,
        machine: &mut Machine<'_>,
        operator: Operator,
        [left, right]: [Value; 2],
        at: At,
    ) -> Option<Value> {
        let other = if left.is_nullish() { right } else { left };
        let is_zero =
            machine.str(other) == Some("") || other.number() == Some(0.0) || other.as_bool() == Some(false);
        let is_error =
            machine.path_of(other).is_some_and(|path| matches!(&*path, "errors.New()" | "fmt.Errorf()"))
                && !other.maybe;
        let is_absent = operator == Operator::Equal && (left.is_nullish() || right.is_nullish());
        is_absent.then_some(())?;
        // An error that stands for a test is nil where that does not hold.
        if let Some(crate::eval::Term::Not(_)) = machine.term(other).filter(|_| !other.maybe) {
            return Some(machine.not(other, at));
        }
        let equal = machine.is_absent(other).or(is_error.then_some(false))?;
        Some(at.value(Kind::Bool(equal || is_zero)))
    }

    fn stand_in(&self, machine: &mut Machine<'_>, env: Env, annotation: &Expr) -> Option<Value> {
        let kind = machine.eval(env, annotation);
        stand_in(machine, kind, env.at(annotation.range))
    }

    fn record_made(&self, machine: &mut Machine<'_>, record: Value, class: Option<Value>) -> Value {
        let (Kind::Object(id), Some(class)) = (record.kind, class) else { return record };
        let unnamed: Vec<Entry> =
            machine[id].own_entries().filter(|it| it.key.starts_with('%')).cloned().collect();
        match types::type_of(machine, class) {
            Type::Slice(_) | Type::Array(..) => {
                return machine.new_list(unnamed.iter().map(|it| it.value).collect(), record.at);
            }
            Type::Map(_) => machine[id].is_map = true,
            Type::Struct(class) => {
                let syntax = Arc::clone(&machine[class].syntax);
                syntax
                    .fields
                    .iter()
                    .zip(unnamed)
                    .for_each(|(field, it)| machine.put(id, Entry { key: field.name.name.clone(), ..it }));
                sdk::own_record(machine, record);
            }
            Type::Library(path) => sdk::library_record(machine, record, class, &path),
            _ => {}
        }
        let values: Vec<Value> = machine[id].own_entries().map(|entry| entry.value).collect();
        sdk::pair(machine, &values);
        record
    }

    fn call_made(&self, machine: &mut Machine<'_>, _: &str, call: &Call, result: Value) -> Value {
        if machine.is_tracing() {
            return result;
        }
        sdk::pair(machine, &call.arguments);
        sdk::note_wrapper(machine, call);
        sdk::note_middleware(machine, call, result);
        translated(machine, call, result).unwrap_or(result)
    }

    fn conventions(&self) -> &'static Conventions {
        &CONVENTIONS
    }
}

/// A helper that is given a key and a text, as in `t("TOOL_TITLE", "Get a tide")`, gives that text
/// unless the user has configured another.
fn translated(machine: &Machine<'_>, call: &Call, result: Value) -> Option<Value> {
    let &[key, text] = &call.arguments[..] else { return None };
    let is_key = machine
        .str(key)?
        .chars()
        .all(|it| it.is_ascii_uppercase() || it.is_ascii_digit() || "_.".contains(it));
    let is_prose = machine
        .choices(text)
        .iter()
        .all(|&it| machine.text_of(it).is_some_and(|it| it.as_str().contains(' ')));
    (is_key && is_prose && machine.str(result).is_none()).then_some(text)
}
