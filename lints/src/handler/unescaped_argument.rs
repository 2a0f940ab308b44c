use toolvet_core::engine::{Context, Report};
use toolvet_core::text::code;
use toolvet_core::transcript::{Aim, Trace, Upstream};
use toolvet_core::{Check, Level, Rule, Transcript};
use toolvet_language::answer::is_named;
use toolvet_language::prose::mentions;

use crate::run::{Traced, argument_name, traces};

pub static RULE: Rule = Rule::new(
    "handler",
    "unescaped-argument",
    Level::Warning,
    include_str!("unescaped_argument.md"),
    Check::Run(seen_in_probe),
);

/// A parameter that is named or described so is meant to be a piece of a URL.
const URL_NAMES: &str = "url|uri|endpoint|route|querystring";
const URL_WORDS: &str = "api path|request path|url path|endpoint path|api endpoint|query string|url-encoded|url encoded|urlencoded";

pub fn is_part_of_url(name: &str, description: &str) -> bool {
    is_named(name, URL_NAMES) || mentions(description, URL_WORDS)
}

fn seen_in_probe(transcript: &Transcript, context: &Context<'_>, report: &mut Report<'_>) {
    for Traced { subject, trace, base, call } in traces(transcript, context, Aim::Marker) {
        let name = argument_name(&trace.argument);
        let schema = context.catalog.definition(Some(subject)).pointer(&trace.schema);
        let description = schema.and_then(|schema| schema.get_str("description")).unwrap_or_default();
        if is_part_of_url(&name, description) {
            continue;
        }
        let places: Vec<&str> =
            base.requests().filter_map(|plain| Some(plain.path().split_once(Trace::PLAIN)?.0)).collect();
        let in_path = call.requests().find(|request| leaves_its_place(request, &places));
        let in_query = || call.requests().find(|request| request.query().any(|(name, _)| name == "toolvetd"));
        let (request, outcome) = match (in_path, in_query()) {
            (Some(request), _) => {
                (request, "a URL's path unescaped, so a value with `../` or `?` reaches another endpoint")
            }
            (_, Some(request)) => {
                (request, "a URL's query unescaped, so a value with `&` or `#` changes the request")
            }
            _ => continue,
        };
        report
            .about(Some(subject), trace.schema.clone(), format!("{} goes into {outcome}", code(&name)))
            .label(format!(
                "the marker made it send {}",
                code(&format!("{} {}", request.method, request.target()))
            ))
            .help(
                "escape it, as with `encodeURIComponent(x)` or `quote(x, safe=\"\")`, or give it a `pattern`",
            )
            .evidence([base.number, call.number]);
    }
}

/// `places` are the starts of the paths that an ordinary value went into.
fn leaves_its_place(request: &Upstream, places: &[&str]) -> bool {
    let path = request.path();
    let has_climbed = path.contains("/../") || places.iter().all(|place| !path.starts_with(place));
    let starts_query = request.query().next().is_some_and(|(name, _)| name == "toolvetc");
    !places.is_empty() && path.contains("/toolvetb") && (has_climbed || starts_query)
}
