use rustc_hash::FxHashSet;
use toolvet_core::behaviour::{Argument, Demand};
use toolvet_core::engine::Report;
use toolvet_core::text::{code, list};
use toolvet_core::{Fix, Json, Level, Pointer, Safety};
use toolvet_language::answer::has_word;
use toolvet_language::prose::mentions;

use super::Tool;

const CONDITIONS: &str = "required|either|one of|at least one|exactly one|unless|must provide|must be provided|instead of|alternative";

pub fn check(tools: &[Tool<'_>], report: &mut Report<'_>) {
    let mut places = FxHashSet::default();
    for (tool, guard) in
        tools.iter().flat_map(|tool| tool.behaviour.guards.iter().map(move |guard| (tool, guard)))
    {
        let (argument, name) = (&guard.argument, code(&guard.argument.name));
        let Some(required) = required_list(tool, argument).filter(|_| may_be_absent(tool, argument)) else {
            continue;
        };
        let (message, level, help, fix) = match &guard.demand {
            Demand::Present => (
                format!("{name} is optional in the schema, but the handler refuses a call without it"),
                Level::Warning,
                "list it in `required`, or give it a default in the handler",
                Some(require(tool, argument, required)),
            ),
            Demand::AnyOf(others)
                if others.iter().all(|other| is_optional(tool, other)) && places.insert(guard.anchor) =>
            {
                let names = list([&argument.name].into_iter().chain(others).map(|name| code(name)), "or");
                let mut prose = tool.prose(argument);
                let properties = tool.definition.pointer("/inputSchema/properties");
                prose.extend(
                    others
                        .iter()
                        .filter_map(|it| properties?.get(it)?.get_str("description"))
                        .flat_map(|it| ["\n", it]),
                );
                let own = tool.definition.get_str("description").unwrap_or_default();
                let is_shown = [&argument.name].into_iter().chain(others).all(|name| has_word(own, name));
                (
                    format!(
                        "the handler refuses a call without one of {names}, but the schema makes each optional"
                    ),
                    if is_shown || mentions(&prose, CONDITIONS) { Level::Info } else { Level::Warning },
                    "say in the description that one of them is required",
                    None,
                )
            }
            _ => continue,
        };
        let finding = report.about(Some(tool.index), argument.schema.clone(), message);
        finding.level(level).help(help).fix(fix);
        guard
            .route
            .iter()
            .for_each(|step| _ = finding.step(step.anchor, format!("through {}", code(&step.callee))));
        finding.step(guard.anchor, "refused here");
    }
}

/// Where its object lists what is required, if that is known to leave it out.
fn required_list(tool: &Tool<'_>, argument: &Argument) -> Option<Pointer> {
    let (properties, name) = argument.schema.split_last()?;
    let holder = properties.strip_suffix("/properties")?;
    let required = tool.definition.pointer(holder).filter(|holder| holder.is_certain())?.get("required");
    let is_left_out =
        |list: &Json| list.is_wholly_certain() && list.items().iter().all(|it| it.as_str() != Some(&name));
    required.is_none_or(is_left_out).then(|| Pointer::from(holder).key("required"))
}

fn may_be_absent(tool: &Tool<'_>, argument: &Argument) -> bool {
    let is_empty = |default: &Json| default.is_null() || default.as_str() == Some("") && default.is_certain();
    // A flag that is false is refused as if it were absent.
    tool.is_certain(argument)
        && tool.schema(argument).get_str("type") != Some("boolean")
        && tool.keyword(argument, "default").is_none_or(is_empty)
}

fn is_optional(tool: &Tool<'_>, name: &str) -> bool {
    let required = tool.definition.pointer("/inputSchema/required").map_or(&[][..], Json::items);
    required.iter().all(|it| it.as_str() != Some(name))
}

fn require(tool: &Tool<'_>, argument: &Argument, required: Pointer) -> Fix {
    let (fix, name) =
        (Fix::new(Safety::Unsafe, "Make it required"), argument.name.rsplit('.').next().unwrap_or_default());
    match tool.definition.pointer(&required) {
        Some(_) => fix.add(required.key("-"), name),
        None => fix.add(required, Json::array([name])),
    }
}
