//! Taking annotations apart.

use rustc_hash::FxHashSet;

use super::MAX_DEPTH;
use crate::eval::{Env, Kind, Machine, Value};
use crate::python::lower::quoted_annotation;
use crate::python::symbols::{Generic, library_name, made_by, type_arguments};

/// The forms that stand for their first argument.
const WRAPPERS: &[&str] = &["Annotated", "Final", "NotRequired", "ReadOnly", "Required", "SkipValidation"];

/// The type that an annotation stands for, and the metadata that `Annotated` puts around it. `env` is
/// where the annotation is written.
pub fn unwrap_type(
    machine: &mut Machine<'_>,
    env: impl Into<Option<Env>>,
    annotation: Value,
) -> (Value, Vec<Value>) {
    let (mut plain, mut metadata, env) = (annotation, Vec::new(), env.into());
    for _ in 0..MAX_DEPTH {
        let is_wrapper = library_name(machine, plain).is_some_and(|name| WRAPPERS.contains(&name));
        plain = match machine.model_ref::<Generic>(plain).and_then(|it| it.arguments.split_first()) {
            Some((&inner, rest)) if is_wrapper => {
                metadata.splice(..0, rest.iter().copied());
                inner
            }
            _ if let Kind::Text(_) = plain.kind => forward_reference(machine, env, plain),
            _ if let Some(call) = made_by(machine, plain, "NewType").filter(|it| it.arguments.len() == 2) => {
                call.argument(1)
            }
            _ => break,
        };
    }
    (plain, metadata)
}

/// The members of a union, with `None` last; any other type alone.
pub fn alternatives(machine: &mut Machine<'_>, env: impl Into<Option<Env>>, annotation: Value) -> Vec<Value> {
    let (mut found, mut waiting, mut none, env) = (Vec::new(), vec![annotation], None, env.into());
    for _ in 0..MAX_DEPTH * MAX_DEPTH {
        let Some(next) = waiting.pop() else { return found.into_iter().chain(none).collect() };
        match (next.kind, library_name(machine, next)) {
            (Kind::Null, _) => none = Some(next),
            (Kind::Text(_), _) => waiting.push(forward_reference(machine, env, next)),
            (Kind::Model(_), Some(name @ ("Union" | "Optional"))) => {
                none = none.or((name == "Optional").then(|| next.at.value(Kind::Null)));
                waiting.extend(type_arguments(machine, next).into_iter().rev());
            }
            _ => found.push(next),
        }
    }
    vec![annotation.at.unknown()]
}

/// The values of a `Literal`, with those of the ones inside it, and each only once.
pub fn literal_values(machine: &mut Machine<'_>, arguments: &[Value]) -> Vec<Value> {
    let (mut values, mut seen) = (Vec::new(), FxHashSet::default());
    let mut waiting: Vec<Value> = arguments.iter().rev().copied().collect();
    while let Some(next) = waiting.pop() {
        let inner = type_arguments(machine, next);
        if library_name(machine, next) == Some("Literal") && machine.spend(8 * inner.len()) {
            waiting.extend(inner.into_iter().rev());
        } else if machine
            .key_of(next)
            .is_none_or(|key| seen.insert((std::mem::discriminant(&next.kind), key)))
        {
            values.push(next);
        }
    }
    values
}

/// The expression in a quoted annotation.
fn forward_reference(machine: &mut Machine<'_>, env: Option<Env>, quoted: Value) -> Value {
    let at = quoted.at;
    let parsed = || {
        let (module, text) = (machine.syntax(at.module)?, machine.text_of(quoted)?);
        let contents = text.locate(0..text.as_str().len()).filter(|span| span.text() == text.as_str())?;
        std::sync::Arc::ptr_eq(&contents.file, &module.file)
            .then(|| quoted_annotation(module.file.text(), contents.range.into()))?
    };
    let Some(expr) = parsed().filter(|_| machine.spend(8)) else { return at.unknown() };
    machine.eval(env.filter(|env| env.module == at.module).unwrap_or(machine.module_env(at.module)), &expr)
}
