//! Returns that cannot fit the output schema.

use rustc_hash::FxHashSet;
use toolvet_core::Json;
use toolvet_core::behaviour::{Ending, Exit};
use toolvet_core::engine::Report;
use toolvet_core::text::{code, list};

use super::Tool;

/// The tools that have an output schema, each with that and its returns that are not marked as failures.
fn checked<'t>(
    tools: &'t [Tool<'t>],
) -> impl Iterator<Item = (&'t Tool<'t>, &'t Json, impl Iterator<Item = &'t Exit>)> {
    tools.iter().filter_map(|tool| {
        let schema =
            tool.definition.get("outputSchema").filter(|schema| schema.is_object() && schema.is_certain())?;
        Some((
            tool,
            schema,
            tool.behaviour
                .exits
                .iter()
                .filter(|exit| !matches!(exit.ending, Ending::Failure | Ending::Unknown)),
        ))
    })
}

pub fn check_presence(tools: &[Tool<'_>], report: &mut Report<'_>) {
    let mut places = FxHashSet::default();
    for (tool, _, mut exits) in checked(tools) {
        let is_bare = |exit: &&Exit| exit.ending == Ending::Success && exit.structured.is_none();
        let Some(exit) = exits.find(is_bare).filter(|exit| places.insert(exit.anchor)) else { continue };
        let message =
            "the tool has an output schema, but this result has no `structuredContent`, so clients refuse it";
        let finding = report.about(Some(tool.index), "/outputSchema", message);
        finding.anchor = exit.anchor;
        finding.help("return the data as `structuredContent` too, or remove the output schema");
    }
}

pub fn check_fit(tools: &[Tool<'_>], report: &mut Report<'_>) {
    let mut places = FxHashSet::default();
    for (tool, schema, mut exits) in checked(tools) {
        let misfit = exits.find_map(|exit| {
            Some((exit, misfit(exit.structured.as_ref()?, unwrapped(schema), "the result")?))
        });
        let Some((exit, fault)) = misfit.filter(|(exit, _)| places.insert(exit.anchor)) else { continue };
        let finding = report.about(Some(tool.index), "/outputSchema", format!("{fault}, so the call fails"));
        finding.anchor = exit.anchor;
        finding.help("return what the output schema declares, or correct the schema");
        finding.related(Some(tool.index), "/outputSchema", "the output schema comes from here");
    }
}

/// The Python SDKs put a value that is no object under `result`.
fn unwrapped(schema: &Json) -> &Json {
    let is_wrapper = schema.get("x-fastmcp-wrap-result").is_some()
        || schema.get_str("title").is_some_and(|it| it.ends_with("Output"));
    let only = schema.get("properties").filter(|properties| is_wrapper && properties.members().len() == 1);
    only.and_then(|properties| properties.get("result")).unwrap_or(schema)
}

fn misfit(value: &Json, schema: &Json, name: &str) -> Option<String> {
    let declared = schema.get_str("type").filter(|_| schema.is_certain() && !value.is_unknown())?;
    let own = value.describe();
    // A library may turn text into a number or a flag.
    if !own.ends_with(declared) && (matches!(declared, "object" | "array") || value.as_str().is_none()) {
        return Some(format!("{name} is {own} here, but the output schema has {}", code(declared)));
    }
    let required = schema.get("required").map_or(&[][..], Json::items).iter().filter_map(Json::as_str);
    let lacking: Vec<&str> =
        required.filter(|key| value.is_object() && !value.partial && value.get(key).is_none()).collect();
    if !lacking.is_empty() {
        return Some(format!(
            "{name} lacks {} here, which the output schema requires",
            list(lacking.iter().map(|it| code(it)), "and")
        ));
    }
    let properties = schema.get("properties")?;
    value
        .members()
        .iter()
        .find_map(|it| misfit(&it.value, properties.get(&it.key)?, &code(&it.key).to_string()))
}
