//! A function's parameters as an input schema, and the signatures that an SDK refuses or misreads.

use toolvet_core::fault::python::{Fault, Place, Refusal, Scalar, Sdk, Variadic};
use toolvet_core::{Fact, Json, Pointer, SubjectKind};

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
    let mut fields = sent_parameters(machine, draft.options, signature);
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

pub(super) fn refuse(machine: &mut Machine<'_>, draft: &mut Draft<'_>, at: At, refusal: Refusal) {
    let by = if draft.sdk.is_official() { Sdk::Official } else { Sdk::Fastmcp };
    draft.facts.push(fact(machine, at, Fault::Refused { by, refusal }));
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
    let decorator =
        if let Kind::Function(id) = draft.function.kind { replacing_decorator(machine, id) } else { None };
    let variadic =
        Variadic { written: machine.source(first.written).into(), is_in_wrapper: decorator.is_some() };
    let at = decorator.unwrap_or(first.written);
    if draft.sdk.is_official() {
        let pointer = if decorator.is_some() { Pointer::ROOT } else { property(&first.field.name) };
        draft.facts.push(Fact { pointer, ..fact(machine, at, Fault::VariadicAdvertised(variadic)) });
        fields.extend(variadics.map(|it| Declared { syntax: None, ..it.field.clone() }));
    } else if draft.kind == SubjectKind::Tool {
        refuse(machine, draft, at, Refusal::Variadic(variadic));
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
        refuse(machine, draft, field.at, Refusal::RequiredAfterDefault(field.name.to_string()));
    }
}

fn check_parameter(machine: &mut Machine<'_>, draft: &mut Draft<'_>, field: &Declared) {
    let parameter = field.name.to_string();
    if draft.sdk.is_official() && parameter.starts_with('_') {
        refuse(machine, draft, field.at, Refusal::Underscore(parameter.clone()));
    }
    let default = match field.default.map(|default| default.kind) {
        _ if field.annotation.is_some() || draft.kind != SubjectKind::Tool => return,
        Some(Kind::Bool(_)) => Some(Scalar::Bool),
        Some(Kind::Number(_)) => Some(Scalar::Int),
        Some(Kind::Float(_)) => Some(Scalar::Float),
        _ => None,
    };
    let fault = match default.filter(|_| draft.sdk.is_official()) {
        _ if parameter == "ctx" => Fault::ContextAdvertised { parameter },
        Some(default) => Fault::AdvertisedAsString { parameter, default },
        None => return,
    };
    draft.facts.push(Fact { pointer: property(&field.name), ..fact(machine, field.at, fault) });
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
    let fields = sent_parameters(machine, draft.options, signature);
    let mut needed = fields.iter().filter(|field| draft.sdk.is_official_1() || field.default.is_none());
    let unused = names.iter().find(|&&name| fields.iter().all(|field| field.name != name));
    let refusal = match (unused, needed.find(|field| !names.contains(&field.name.as_str()))) {
        (Some(name), _) => Refusal::VariableWithoutParameter(name.to_string()),
        (_, Some(field)) => Refusal::ParameterWithoutVariable(field.name.to_string()),
        _ => return,
    };
    refuse(machine, draft, uri.at, refusal);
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
    let place = if is_sent { Place::Docstring } else { Place::ReplacedDocstring };
    field.stray = Some(Stray { text, place, removal });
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
