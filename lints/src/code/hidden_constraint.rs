use toolvet_core::behaviour::{Argument, Demand};
use toolvet_core::engine::Report;
use toolvet_core::text::{code, list};
use toolvet_core::{Fix, Json, Level, Safety};
use toolvet_language::answer::{has_word, plain_text};

use super::Tool;

/// Each bound: its keyword, the one that says nearly the same, whether it is an upper one, and its words.
const BOUNDS: &[(&str, &str, bool, &str, &str)] = &[
    ("minimum", "exclusiveMinimum", false, "below", ""),
    ("exclusiveMinimum", "minimum", false, "at or below", ""),
    ("maximum", "exclusiveMaximum", true, "above", ""),
    ("exclusiveMaximum", "maximum", true, "at or above", ""),
    ("minLength", "minLength", false, "shorter than", " characters"),
    ("maxLength", "maxLength", true, "longer than", " characters"),
    ("minItems", "minItems", false, "with fewer than", " items"),
    ("maxItems", "maxItems", true, "with more than", " items"),
];

/// What the handler asks and the schema does not.
struct Hidden<'j> {
    /// Completes "the handler ...".
    words: String,
    keywords: Vec<(&'static str, &'j Json)>,
    /// The description gives it, or a model would not go against it.
    is_minor: bool,
}

pub fn check(tools: &[Tool<'_>], report: &mut Report<'_>) {
    for tool in tools {
        for guards in tool.behaviour.guards.chunk_by(|a, b| a.argument == b.argument) {
            let argument = &guards[0].argument;
            let demands = guards
                .iter()
                .filter_map(|it| if let Demand::Fits(asked) = &it.demand { Some((it, asked)) } else { None });
            let demands = demands.filter(|(_, asked)| asked.is_certain() && tool.is_certain(argument));
            let hidden: Vec<_> = demands
                .flat_map(|(guard, asked)| hidden(tool, argument, asked).map(move |it| (guard, it)))
                .collect();
            let Some((guard, first)) = hidden.first() else { continue };
            let words = list(hidden.iter().map(|(_, it)| &it.words), "and");
            let message = format!(
                "the handler {}, but the schema does not say so",
                words
                    .replacen("{}", &code(&argument.name).to_string(), 1)
                    .replace(" and refuses {} ", " or ")
                    .replace("{}", "it")
            );
            let keywords: Vec<_> = hidden.iter().flat_map(|(_, it)| &it.keywords).collect();
            let fix = keywords.iter().fold(Fix::new(Safety::Unsafe, "Declare it"), |fix, (key, value)| {
                fix.add(argument.typed.clone().key(key), (*value).clone())
            });
            let finding = report.about(Some(tool.index), argument.schema.clone(), message);
            finding.level(if hidden.iter().all(|(_, it)| it.is_minor) {
                Level::Info
            } else {
                Level::Warning
            });
            finding
                .key(first.keywords.first().map_or("model", |it| it.0))
                .fix((!keywords.is_empty()).then_some(fix));
            finding.help(if keywords.is_empty() {
                "declare the parameter with that model"
            } else {
                "declare it in the schema"
            });
            guard
                .route
                .iter()
                .for_each(|step| _ = finding.step(step.anchor, format!("through {}", code(&step.callee))));
            finding.step(guard.anchor, "checked here");
        }
    }
}

fn hidden<'j>(
    tool: &Tool<'_>,
    argument: &Argument,
    asked: &'j Json,
) -> impl Iterator<Item = Hidden<'j>> + use<'j> {
    let (schema, prose) = (tool.schema(argument), tool.prose(argument));
    let bounds: Vec<_> =
        BOUNDS.iter().filter_map(|bound| self::bound(schema, asked, bound, &prose)).collect();
    [values(schema, asked, &prose), model(schema, asked, &prose)].into_iter().flatten().chain(bounds)
}

fn values<'j>(schema: &Json, asked: &'j Json, prose: &str) -> Option<Hidden<'j>> {
    let values = asked.get("enum").filter(|values| values.is_wholly_certain())?;
    let is_open = ["enum", "const", "anyOf", "oneOf"].iter().all(|key| schema.get(key).is_none());
    if !is_open || matches!(schema.get_str("type"), Some("boolean" | "object" | "array")) {
        return None;
    }
    let names: Vec<String> = values.items().iter().map(plain_text).collect();
    Some(Hidden {
        words: format!("takes only {} for {{}}", shown(&names, "or")),
        keywords: vec![("enum", values)],
        is_minor: names.iter().all(|name| {
            has_word(prose, &name.to_lowercase()) || name.len() > 3 && prose.contains(&name.to_lowercase())
        }),
    })
}

fn model<'j>(schema: &Json, asked: &'j Json, prose: &str) -> Option<Hidden<'j>> {
    let keys: Vec<String> = asked.get("properties")?.members().iter().map(|it| it.key.to_string()).collect();
    (!keys.is_empty()
        && schema.get("properties").is_none_or(|own| own.is_certain() && own.members().is_empty()))
    .then(|| Hidden {
        words: format!("checks {{}} against a model with {}", shown(&keys, "and")),
        keywords: Vec::new(),
        is_minor: keys.iter().all(|key| prose.contains(&key.to_lowercase())),
    })
}

fn bound<'j>(
    schema: &Json,
    asked: &'j Json,
    &(keyword, other, is_upper, side, unit): &(&'static str, &str, bool, &str, &str),
    prose: &str,
) -> Option<Hidden<'j>> {
    let value = asked.get(keyword)?;
    // zod 4 gives every integer the bounds of a safe one.
    let limit = value.as_f64().filter(|limit| limit.abs() < 1e15)?;
    let is_declared = |key: &&str| {
        let holds = |own: f64| if is_upper { own <= limit } else { own >= limit };
        schema.get(key).is_some_and(|own| own.as_f64().is_none_or(holds))
    };
    let applies = !unit.is_empty() || matches!(schema.get_str("type"), Some("integer" | "number"));
    (applies && ![keyword, other, "enum", "const"].iter().any(is_declared)).then(|| Hidden {
        words: match !unit.is_empty() && !is_upper && limit == 1.0 {
            true => "refuses {} if empty".into(),
            false => format!("refuses {{}} {side} {limit}{unit}"),
        },
        keywords: vec![(keyword, value)],
        // A model rarely sends nothing, a negative count, a name of 100 letters, or 101 percent.
        is_minor: !is_upper && limit <= 1.0
            || keyword == "maxLength" && (100.0..=256.0).contains(&limit)
            || limit == 100.0 && prose.contains("percent")
            || prose
                .replace(',', "")
                .split(|it: char| !it.is_ascii_digit() && it != '.')
                .any(|it| it.trim_end_matches('.').parse() == Ok(limit)),
    })
}

fn shown(names: &[String], conjunction: &str) -> String {
    list(names.iter().map(|name| code(name)), conjunction)
}
