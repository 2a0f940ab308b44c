use rustc_hash::FxHashSet;
use toolvet_core::Json;
use toolvet_core::behaviour::Argument;
use toolvet_core::engine::Report;
use toolvet_core::text::code;
use toolvet_language::answer::plain_text;
use toolvet_language::prose::{ClaimKind, claims, sections};

use super::Tool;

pub fn check(tools: &[Tool<'_>], report: &mut Report<'_>) {
    for tool in tools {
        let (fallbacks, mut seen) = (&tool.behaviour.fallbacks, FxHashSet::default());
        for first in fallbacks.iter().filter(|it| seen.insert(&it.argument.name)) {
            let Some((stated, teller)) = stated_default(tool, &first.argument) else { continue };
            let used = fallbacks.iter().filter(|it| it.argument == first.argument);
            // An empty fallback stands for "not given", and whatever is behind the handler applies the default.
            if !used.clone().all(|it| differs(&stated, &it.value, tool.schema(&it.argument))) {
                continue;
            }
            let (name, value) = (code(&first.argument.name), plain_text(&first.value));
            let message = format!(
                "{teller} gives {} as the default of {name}, but the handler falls back to {}",
                code(&stated),
                code(&value)
            );
            let finding = report.about(Some(tool.index), first.argument.schema.clone(), message);
            finding.anchor = first.anchor;
            finding.key("default").help("use one default in both");
            tool.show_route(finding, Some(&first.argument), &[]);
        }
    }
}

/// The default that a model is told of, where the handler's own can come into play; and what tells it.
fn stated_default(tool: &Tool<'_>, argument: &Argument) -> Option<(String, &'static str)> {
    if let Some(default) = tool.keyword(argument, "default").filter(|default| !default.is_null()) {
        return (default.is_certain() && !tool.behaviour.is_validated)
            .then(|| (plain_text(default), "the schema"));
    }
    let whole = tool.definition.get_str("description").unwrap_or_default();
    let section = sections(whole).into_iter().find(|section| section.name == argument.name);
    let own = Some(tool.description_of(argument)).filter(|own| !own.is_empty());
    let text = own.or_else(|| whole.get(section?.text))?;
    claims(text).into_iter().find_map(|claim| match claim.kind {
        ClaimKind::Default(stated) => Some((stated, "the description")),
        _ => None,
    })
}

fn differs(stated: &str, used: &Json, schema: &Json) -> bool {
    match (used.as_f64(), used.as_bool(), used.as_str()) {
        (Some(number), ..) => number != 0.0 && stated.parse::<f64>().is_ok_and(|stated| stated != number),
        (_, Some(truth), _) => stated.to_lowercase().parse::<bool>().is_ok_and(|stated| stated != truth),
        // Other text may only be a label for a log or a message.
        (.., Some(text)) => {
            let is_value = |value: &str| {
                schema.get("enum").is_some_and(|it| it.items().iter().any(|it| it.as_str() == Some(value)))
            };
            text != stated && is_value(text) && is_value(stated)
        }
        _ => false,
    }
}
