use toolvet_core::engine::{Context, Report};
use toolvet_core::text::code;
use toolvet_core::{Check, Definition, Json, Level, Pointer, Rule};

pub static RULE: Rule = Rule::new(
    "schema",
    "internal-parameter",
    Level::Warning,
    include_str!("internal_parameter.md"),
    Check::Subject(check),
);

/// What to do about a parameter with this name, if it is one that only the handler should see.
pub(crate) fn remedy(name: &str) -> Option<&'static str> {
    match name {
        "ctx" => Some("give it the SDK's `Context` type, so that the SDK fills it in"),
        "self" => Some("register the method of an instance, not of the class"),
        "kwargs" => Some("declare each parameter; the SDK takes `**kwargs` for one argument"),
        _ => None,
    }
}

fn check(tool: &Definition<'_>, _: &Context<'_>, report: &mut Report<'_>) {
    let required = tool.json.pointer("/inputSchema/required").map_or(&[][..], Json::items);
    for (index, entry) in required.iter().enumerate() {
        let Some((name, help)) = entry.as_str().and_then(|name| Some((name, remedy(name)?))) else {
            continue;
        };
        let property = Pointer::from("/inputSchema/properties").key(name);
        let Some(schema) = tool.json.pointer(&property) else { continue };
        // An author who gave it a plain type and a description means the model to send it.
        if schema.get("type").is_some() && schema.get("description").is_some() {
            continue;
        }
        let message =
            format!("{} is the handler's own, but the schema requires a model to send it", code(name));
        let finding = report.at(Pointer::from("/inputSchema/required").index(index), message).help(help);
        finding.anchor = schema.anchor;
    }
}
