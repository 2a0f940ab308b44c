//! The tool, prompt or resource that an SDK makes of a function.

use toolvet_core::fault::python::{Fault, Refusal};
use toolvet_core::json::Member;
use toolvet_core::{Fact, Json, SubjectKind};

use super::notes::noted_facts;
use super::output::output_schema;
use super::signature::{check_uri_parameters, input_schema, inputs, refuse};
use super::version::Sdk;
use super::{Component, Registered, fact, low_level, stdout};
use crate::eval::{At, Call, Entry, Kind, Machine, Value};
use crate::ir::{ExprKind, Range};
use crate::python::docstring::Docstring;
use crate::python::fix::{self, Options, Site};
use crate::python::json::{self, WroteAssumed, title_case};
use crate::python::runtime::function::{is_assumed, wrapped_chain};
use crate::python::runtime::signature::{self, Signature};
use crate::python::symbols::library_name;

/// The options of the official SDK's `tool`, in order.
const TOOL_OPTIONS: &[&str] =
    &["name", "title", "description", "annotations", "icons", "meta", "structured_output"];

/// One function on its way to a definition.
pub struct Draft<'s> {
    pub sdk: Sdk,
    pub kind: SubjectKind,
    pub options: &'s Call,
    pub function: Value,
    /// `None` where it is not known.
    pub signature: Option<&'s Signature>,
    /// Its `__name__`, or the name that it is defined with where that is not known.
    pub own_name: &'s str,
    pub docstring: Option<(Docstring, At)>,
    /// Its `__doc__` is the one that is written in it.
    pub has_own_docstring: bool,
    pub definition: Json,
    pub facts: Vec<Fact>,
}

/// Gives a [`Registered`]. `None` for a function that is broken, or that has no known name.
pub(super) fn register(
    machine: &mut Machine<'_>,
    sdk: Sdk,
    kind: SubjectKind,
    function: Value,
    options: &Call,
) -> Option<Value> {
    let (options, chain) = (by_name(kind, options), wrapped_chain(machine, function));
    let own_name =
        machine.closure(function).is_some().then(|| machine.member(function, "__name__", function.at));
    let name = options.option("name").or(own_name)?;
    let original = machine.closure(*chain.last()?).cloned();
    let is_broken = original.as_ref().is_some_and(|it| {
        let start =
            it.syntax.attributes.first().map_or(it.syntax.range.start, |decorator| decorator.range.start);
        machine
            .syntax(it.env.module)
            .is_some_and(|module| module.has_error_in(Range::new(start, it.syntax.brackets.end)))
    });
    if is_broken || original.is_none() && machine.str(name).is_none() {
        return None;
    }
    stdout::note_handler(machine, sdk, function);
    let written_name = original.as_ref().and_then(|it| Some(it.syntax.name.as_ref()?.name.clone()));
    let own_name = own_name.and_then(|it| machine.key_of(it)).or(written_name).unwrap_or_default();
    let doc = Some(machine.member(function, "__doc__", function.at)).filter(|doc| !doc.is_nullish());
    let has_own_docstring = original
        .as_ref()
        .zip(doc)
        .is_some_and(|(it, doc)| it.syntax.doc.as_ref().is_some_and(|own| it.env.at(own.range) == doc.at));
    let signature = signature::of(machine, function);
    let ((kind, definition, facts), variants) = machine.with_variants(&mut |machine| {
        let site = Options::new(machine, &options, sdk.is_official(), sdk.is_on_mcp_2());
        let site = site
            .filter(|_| kind == SubjectKind::Tool && sdk.has_hints())
            .map(|it| Site::Options(Box::new(it)));
        let definition =
            Json::object([("name", json::of(machine, name))]).at(json::anchor(machine, name.at, site));
        let docstring = doc.and_then(|doc| Some((Docstring::parse(machine.text_of(doc)?), doc.at)));
        let (options, signature, own_name, facts) = (&options, signature.as_ref(), &own_name, Vec::new());
        let mut draft = Draft {
            sdk,
            kind,
            options,
            function,
            signature,
            own_name,
            docstring,
            has_own_docstring,
            definition,
            facts,
        };
        describe(machine, &mut draft, doc);
        copy_options(machine, &mut draft);
        match kind {
            SubjectKind::Tool => finish_tool(machine, &mut draft),
            SubjectKind::Prompt => finish_prompt(machine, &mut draft),
            _ => finish_resource(machine, &mut draft),
        }
        (draft.kind, draft.definition, draft.facts)
    });
    let is_assumed = std::mem::take(&mut machine.state::<WroteAssumed>().0)
        || sdk == Sdk::Other
        || chain.iter().any(|it| matches!(it.kind, Kind::Function(id) if is_assumed(machine, id)));
    let inputs = signature
        .as_ref()
        .zip(definition.get("inputSchema"))
        .and_then(|(it, schema)| inputs(machine, &options, it, schema));
    let component = Component {
        definition,
        variants: variants.into_iter().map(|(_, definition, _)| definition).collect(),
        facts: if sdk == Sdk::Other { Vec::new() } else { facts },
        is_assumed,
        code: inputs.map(|inputs| (function, inputs)),
        ..Component::new(kind, options.at)
    };
    let mut attributes = options.named;
    attributes
        .extend([("fn", function), ("name", name)].map(|(key, value)| Entry::new(key, value.at, value)));
    let id = component.add(machine);
    Some(machine.new_model(Registered { id, attributes }, options.at))
}

fn describe(machine: &mut Machine<'_>, draft: &mut Draft<'_>, doc: Option<Value>) {
    let given = draft
        .options
        .option("description")
        .filter(|&it| !draft.sdk.is_official() || machine.str(it) != Some(""));
    let description = match (given, &draft.docstring) {
        (Some(given), _) => Some(json::of(machine, given)),
        _ if draft.options.is_open() => {
            draft.options.more_named.into_iter().for_each(|more| _ = machine.settled(more));
            Some(Json::UNKNOWN.at(json::anchor(machine, draft.options.at, None)))
        }
        (_, Some((Docstring { text, prose_end, entries }, at))) if !draft.sdk.is_official() => {
            // Before version 4, only a docstring that documents parameters is cut.
            let has_sections = draft.sdk.is_on_mcp_2() || entries.iter().any(|entry| entry.is_regular);
            let is_cut = draft.sdk.reads_docstrings()
                && has_sections
                && draft.kind != SubjectKind::Resource
                && *prose_end < text.as_str().len();
            let text = if is_cut { text.slice(0..*prose_end).trim() } else { text.clone() };
            (!text.as_str().is_empty()).then(|| json::string(machine, text, *at))
        }
        _ => doc.map(|doc| json::of(machine, doc)),
    };
    if let Some(description) = description {
        return draft.definition.set("description", description);
    }
    if draft.sdk.is_official() {
        // A function that a loop defines lacks its text once, however many names it gets.
        let is_repeated =
            [draft.function.at, draft.options.at].iter().all(|&at| fix::is_in_loop(machine, at));
        let anchor = json::anchor(machine, if is_repeated { draft.options.at } else { At::NOWHERE }, None);
        draft.definition.set("description", Json::from("").at(anchor));
    }
    check_missing_docstring(machine, draft);
}

fn check_missing_docstring(machine: &mut Machine<'_>, draft: &mut Draft<'_>) -> Option<()> {
    let original = machine.closure(*wrapped_chain(machine, draft.function).last()?)?;
    let ExprKind::Block(body) = &original.syntax.body.kind else { return None };
    let first = body.body.first().filter(|it| {
        matches!(it.kind, ExprKind::Template(_)) && it.range.start == original.syntax.body.range.start
    })?;
    let fault = Fault::FormattedDocstring { function: original.syntax.name.as_ref()?.name.to_string() };
    let at = original.env.at(first.range);
    let fact = fact(machine, at, fault);
    draft.facts.push(Fact { pointer: "/description".into(), ..fact });
    Some(())
}

fn copy_options(machine: &mut Machine<'_>, draft: &mut Draft<'_>) {
    for keyword in draft.options.named.iter().filter(|keyword| !keyword.value.is_nullish()) {
        if ["title", "annotations", "icons", "meta", "mime_type"].contains(&keyword.key.as_str()) {
            let value = json::of(machine, keyword.value);
            json::put(
                machine,
                &mut draft.definition,
                &low_level::wire_name(&keyword.key),
                keyword.key_at,
                value,
            );
        }
    }
    if draft.options.is_open() && draft.definition.get("annotations").is_none() {
        draft.definition.set("annotations", Json::UNKNOWN);
    }
    if draft.sdk.is_on_mcp_2() {
        low_level::accept_snake_case_hints(&mut draft.definition);
    }
}

fn finish_tool(machine: &mut Machine<'_>, draft: &mut Draft<'_>) {
    if draft.sdk.is_fastmcp_from((4, 0)) && draft.definition.get("title").is_none() {
        let from_name = draft.definition.get_str("name").map(|name| default_title(name).into());
        let hidden = draft.definition.get("annotations").filter(|it| it.is_unknown()).map(|_| Json::UNKNOWN);
        let title = draft.definition.pointer("/annotations/title").cloned().or(hidden).or(from_name);
        title.into_iter().for_each(|title| draft.definition.set("title", title));
    }
    let foreign =
        draft.options.named.iter().find(|it| !TOOL_OPTIONS.contains(&it.key.as_str()) && !it.value.maybe);
    if let Some(keyword) = foreign.filter(|_| draft.sdk.is_official()) {
        refuse(machine, draft, keyword.key_at, Refusal::Option(keyword.key.to_string()));
    }
    let input = input_schema(machine, draft);
    draft.definition.set("inputSchema", input);
    output_schema(machine, draft).into_iter().for_each(|output| draft.definition.set("outputSchema", output));
    draft.facts.extend(noted_facts(machine, &draft.definition));
}

fn finish_prompt(machine: &mut Machine<'_>, draft: &mut Draft<'_>) {
    let input = input_schema(machine, draft);
    let required = input.get("required").map_or(&[][..], Json::items);
    let arguments =
        input.get("properties").map_or(&[][..], Json::members).iter().map(|Member { key, anchor, value }| {
            let mut members = vec![Member::new("name", Json::from(key.as_str()).at(*anchor))];
            // fastmcp appends the schema of any other type to the description.
            let has_note = draft.sdk.is_fastmcp_from((2, 9))
                && draft.signature.is_some_and(|signature| {
                    let own = signature.parameters.iter().find(|it| it.field.name == *key);
                    own.and_then(|it| it.field.annotation)
                        .is_some_and(|it| library_name(machine, it) != Some("str"))
                });
            let description = if has_note || value.partial {
                Some(Json::UNKNOWN)
            } else {
                value.get("description").cloned()
            };
            members.extend(description.map(|description| Member::new("description", description)));
            members
                .push(Member::new("required", required.iter().any(|name| name.as_str() == Some(key)).into()));
            json::object(members).at(*anchor)
        });
    draft
        .definition
        .set("arguments", if input.is_unknown() { Json::UNKNOWN } else { Json::array(arguments) });
}

fn finish_resource(machine: &mut Machine<'_>, draft: &mut Draft<'_>) {
    let uri = draft
        .options
        .option("uri")
        .or(draft.options.option("uri_template"))
        .unwrap_or(draft.options.at.unknown());
    let is_template = machine.text_of(uri).is_some_and(|uri| uri.as_str().contains('{'));
    draft.kind = if is_template { SubjectKind::Template } else { SubjectKind::Resource };
    draft.definition.set(if is_template { "uriTemplate" } else { "uri" }, json::of(machine, uri));
    if draft.definition.get("mimeType").is_none() {
        draft.definition.set("mimeType", "text/plain");
    }
    check_uri_parameters(machine, draft, uri);
}

/// The title that fastmcp gives a tool that has none.
pub fn default_title(name: &str) -> String {
    title_case(&name.replace('-', " "))
}

/// The options, with the positional ones under their names.
fn by_name(kind: SubjectKind, options: &Call) -> Call {
    let names = if kind == SubjectKind::Resource { &["uri"] } else { TOOL_OPTIONS };
    let mut named = options.clone();
    let given = named.arguments.iter().take_while(|it| !(it.maybe && it.is_unknown())).count();
    named.named.extend(
        names
            .iter()
            .zip(named.arguments.drain(..given))
            .map(|(name, value)| Entry::new(*name, value.at, value)),
    );
    named
}
