//! A function's parameters as an input schema, and the signatures that an SDK refuses or misreads.

use toolvet_core::text::code;
use toolvet_core::{Fact, FactKind, Fix, Json, Pointer, Safety, SubjectKind};

use super::fact;
use super::function::Draft;
use super::handler::Inputs;
use crate::eval::{At, Call, Kind, Machine, Value};
use crate::ir::ParameterKind;
use crate::python::fix;
use crate::python::import::Module;
use crate::python::runtime::class::inherits;
use crate::python::runtime::function::replacing_decorator;
use crate::python::runtime::signature::{Parameter, Signature};
use crate::python::schema::{Declared, Stray, Titles, alternatives, generate, unwrap_type};
use crate::python::symbols::{as_field, is_ellipsis, library_name, made, unsubscripted};
use crate::text::Text;

/// The modules whose calls, as a default or in `Annotated`, ask for a value to be injected.
const INJECTORS: &[&str] = &["fastmcp.", "docket.", "uncalled_for.", "mcp.server."];

pub(super) fn input_schema(machine: &mut Machine<'_>, draft: &mut Draft<'_>) -> Json {
    let Some(signature) = draft.signature else {
        machine.settled(draft.function);
        return Json::UNKNOWN;
    };
    let mut fields = sent_parameters(machine, &draft.options, signature);
    check_variadics(machine, draft, signature, &mut fields);
    check_order(machine, draft, &fields);
    fields.iter().for_each(|field| check_parameter(machine, draft, field));
    // The official SDK advertises what has no annotation as a string, titled with its bare name.
    let untyped = fields
        .iter_mut()
        .filter(|field| field.annotation.is_none() && draft.sdk.is_official())
        .map(|field| {
            field.annotation = Some(machine.external("", "str", At::NOWHERE));
            field.name.clone()
        });
    let untyped: Vec<_> = untyped.collect();
    fields.iter_mut().for_each(|field| _ = document(machine, draft, field));
    let style = draft.sdk.style();
    let mut schema = generate(machine, style, &|generator| generator.object(&fields, signature.at));
    if style.titles == Titles::Everywhere && draft.sdk.is_official() {
        schema.set("title", format!("{}Arguments", draft.own_name));
    }
    if let Some(properties) = schema.get_mut("properties") {
        for name in untyped.iter().filter(|_| style.titles == Titles::Everywhere) {
            properties.get_mut(name).into_iter().for_each(|it| it.set("title", name.as_str()));
        }
        if draft.sdk.is_fastmcp_from((4, 0)) {
            properties.edit_members(|members| {
                members.iter_mut().for_each(|member| drop_impossible_null(&mut member.value))
            });
        }
    }
    if draft.sdk.is_fastmcp_from((3, 0)) {
        schema.set("additionalProperties", false);
    }
    schema
}

fn named(signature: &Signature) -> impl Iterator<Item = &Declared> {
    let is_named = |it: &&Parameter| matches!(it.kind, ParameterKind::Plain | ParameterKind::NamedOnly);
    signature.parameters.iter().filter(is_named).map(|parameter| &parameter.field)
}

/// The parameters that a client gives.
fn sent_parameters(machine: &mut Machine<'_>, options: &Call, signature: &Signature) -> Vec<Declared> {
    let excluded = options.option("exclude_args").map(|names| machine.items(names)).unwrap_or_default();
    let is_sent = |field: &&Declared| {
        !is_injected(machine, field) && !excluded.iter().any(|&name| machine.str(name) == Some(&field.name))
    };
    named(signature).filter(is_sent).cloned().collect()
}

/// What the SDK calls a function with, which has this input schema.
pub(super) fn inputs(
    machine: &mut Machine<'_>,
    options: &Call,
    signature: &Signature,
    schema: &Json,
) -> Option<Inputs> {
    let (sent, properties) =
        (sent_parameters(machine, options, signature), schema.get("properties")?.members());
    // The properties are in the order of the parameters, under their aliases.
    let sent = sent.into_iter().zip(properties).map(|(field, property)| (field.name, property.key.clone()));
    let injected =
        named(signature).filter(|field| is_injected(machine, field)).map(|it| (it.name.clone(), it.default));
    Some(Inputs { sent: sent.collect(), injected: injected.collect() }).filter(|_| !schema.partial)
}

fn is_injected(machine: &mut Machine<'_>, field: &Declared) -> bool {
    let (plain, metadata) = unwrap_type(machine, field.env, field.annotation.unwrap_or(Value::UNKNOWN));
    let written = field.syntax.as_ref().and_then(|syntax| syntax.annotation);
    let is_context = alternatives(machine, field.env, plain).into_iter().any(|alternative| {
        let base = unsubscripted(machine, alternative);
        match (base.kind, library_name(machine, base)) {
            (Kind::Class(class), _) => inherits(machine, class, "Context"),
            (_, Some(name)) => name == "Context",
            _ if !base.is_certain() || machine.model_ref::<Module>(base).is_some() => {
                written.is_some_and(|written| machine.source(field.at.on(written)).contains("Context"))
            }
            _ => false,
        }
    });
    let is_dependency = |&value: &Value| {
        made(machine, value).is_some_and(|made| INJECTORS.iter().any(|it| made.path.starts_with(it)))
    };
    is_context || field.default.iter().chain(&metadata).any(is_dependency)
}

pub(super) fn refuse(machine: &mut Machine<'_>, draft: &mut Draft<'_>, at: At, cause: String, help: &str) {
    let sdk = if draft.sdk.is_official() { "the official SDK" } else { "fastmcp" };
    let message = format!("{sdk} refuses {cause}, so the server fails at start");
    draft.facts.push(fact(machine, FactKind::RegistrationFails, at, message, help));
}

fn check_variadics(
    machine: &mut Machine<'_>,
    draft: &mut Draft<'_>,
    signature: &Signature,
    fields: &mut Vec<Declared>,
) {
    let variadics = signature
        .parameters
        .iter()
        .filter(|it| matches!(it.kind, ParameterKind::Rest | ParameterKind::NamedRest));
    let Some(first) = variadics.clone().next() else { return };
    let written = code(machine.source(first.written)).to_string();
    let decorator =
        if let Kind::Function(id) = draft.function.kind { replacing_decorator(machine, id) } else { None };
    let (at, cause, help) = match decorator {
        Some(decorator) => (
            decorator,
            format!("the {written} of this decorator's wrapper"),
            "put `@functools.wraps(...)` on the wrapper",
        ),
        None => (first.written, written, "name each parameter"),
    };
    if draft.sdk.is_official() {
        let message = format!("the official SDK advertises {cause} as one required argument");
        let pointer = if decorator.is_some() { Pointer::ROOT } else { property(&first.field.name) };
        draft.facts.push(Fact { pointer, ..fact(machine, FactKind::SchemaLost, at, message, help) });
        fields.extend(variadics.map(|it| Declared { syntax: None, ..it.field.clone() }));
    } else if draft.kind == SubjectKind::Tool {
        refuse(machine, draft, at, cause, help);
    }
}

fn check_order(machine: &mut Machine<'_>, draft: &mut Draft<'_>, fields: &[Declared]) {
    let is_required = |field: &Declared| {
        field.default.and_then(|default| as_field(machine, default)).is_some_and(|call| {
            let default = call.get(0, "default").filter(|&default| !is_ellipsis(machine, default));
            !call.is_open() && default.is_none() && call.entry("default_factory").is_none()
        })
    };
    let has_default = |field: &Declared| {
        field.default.is_some_and(|it| !it.is_unknown() || made(machine, it).is_some()) && !is_required(field)
    };
    let mut later = fields.iter().skip_while(|field| !has_default(field));
    if let Some(field) =
        later.find(|field| !field.may_lose_default && is_required(field)).filter(|_| !draft.sdk.is_official())
    {
        let cause = format!("the required parameter {} after one that has a default", code(&field.name));
        refuse(machine, draft, field.at, cause, "move it before the parameters that have defaults");
    }
}

fn check_parameter(machine: &mut Machine<'_>, draft: &mut Draft<'_>, field: &Declared) {
    let (name, pointer) = (code(&field.name), property(&field.name));
    if draft.sdk.is_official() && field.name.starts_with('_') {
        refuse(
            machine,
            draft,
            field.at,
            format!("the parameter {name}, whose name starts with an underscore"),
            "rename it",
        );
    }
    let types = match field.default.map(|default| default.kind) {
        _ if field.annotation.is_some() || draft.kind != SubjectKind::Tool => return,
        Some(Kind::Bool(_)) => Some(("bool", "boolean")),
        Some(Kind::Number(_)) => Some(("int", "integer")),
        Some(Kind::Float(_)) => Some(("float", "number")),
        _ => None,
    };
    let fact = if field.name == "ctx" {
        let message = format!(
            "{name} has no `Context` annotation, so it is advertised as an argument and never injected"
        );
        fact(machine, FactKind::SchemaLost, field.at, message, "annotate it as `ctx: Context`")
    } else if let Some((python, json)) = types.filter(|_| draft.sdk.is_official()) {
        let message = format!("{name} has no annotation, so the official SDK advertises it as a string");
        let fix = Fix::new(Safety::Unsafe, format!("Annotate it as `{python}`"))
            .replace(pointer.clone().key("type"), json);
        Fact {
            fix: Some(fix),
            ..fact(machine, FactKind::SchemaLost, field.at, message, &format!("annotate it as `{python}`"))
        }
    } else {
        return;
    };
    draft.facts.push(Fact { pointer, ..fact });
}

pub(super) fn check_uri_parameters(machine: &mut Machine<'_>, draft: &mut Draft<'_>, uri: Value) {
    let (Some(signature), Some(text)) = (draft.signature, machine.key_of(uri)) else { return };
    let names: Vec<&str> = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0)).collect();
    // The SDKs differ on operators and modifiers.
    if names.iter().any(|name| name.contains(|c: char| !c.is_alphanumeric() && c != '_'))
        || signature.parameters.iter().any(|it| it.kind == ParameterKind::NamedRest)
    {
        return;
    }
    let fields = sent_parameters(machine, &draft.options, signature);
    let mut needed = fields.iter().filter(|field| draft.sdk.is_official_1() || field.default.is_none());
    let unused = names.iter().find(|&&name| fields.iter().all(|field| field.name != name));
    let cause = match (unused, needed.find(|field| !names.contains(&field.name.as_str()))) {
        (Some(name), _) => {
            format!("this URI, whose variable {} is not a parameter of the function", code(name))
        }
        (_, Some(field)) => {
            format!("this URI, which has no variable for the parameter {}", code(&field.name))
        }
        _ => return,
    };
    refuse(machine, draft, uri.at, cause, "give the variables and the parameters the same names");
}

fn property(name: &str) -> Pointer {
    Pointer::from("/inputSchema/properties").key(name)
}

/// Gives a parameter its entry in the docstring: as its description where the SDK reads it.
fn document(machine: &mut Machine<'_>, draft: &Draft<'_>, field: &mut Declared) -> Option<()> {
    let (docstring, written) = draft.docstring.as_ref()?;
    let entry = docstring.entry(&field.name)?;
    let file = machine.syntax(written.module)?.file.path();
    let at = written.on(docstring
        .text
        .locate(entry.range.clone())
        .filter(|span| span.file.path() == file)?
        .range
        .into());
    if draft.sdk.reads_docstrings() && entry.is_regular {
        field.description = Some(machine.new_text(entry.text.clone(), at));
        return Some(());
    }
    let lines: Vec<&str> = entry.text.as_str().lines().map(str::trim).collect();
    let is_list = lines.iter().any(|line| line.starts_with(['-', '*']));
    let text = machine.new_text(Text::generated(lines.join(if is_list { "\n" } else { " " })), at);
    let is_sent = draft.options.option("description").is_none();
    let removal = if is_sent && draft.has_own_docstring && entry.names.len() == 1 {
        fix::remove_entry(docstring, entry)
    } else {
        Vec::new()
    };
    let place = if is_sent { "only in the docstring" } else { "in a docstring that `description=` replaces" };
    field.stray = Some(Stray { text, place, safety: Safety::Safe, removal });
    Some(())
}

/// fastmcp leaves out the default of `x: str = None`.
fn drop_impossible_null(property: &mut Json) {
    if property.get("default").is_some_and(Json::is_null)
        && property.get_str("type").is_some_and(|it| it != "null")
    {
        property.remove("default");
    }
}
