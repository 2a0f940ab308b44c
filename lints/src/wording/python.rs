use toolvet_core::fault::Wording;
use toolvet_core::fault::python::{Api, Fault, LostText, Place, Refusal, Scalar, Sdk, Variadic};
use toolvet_core::text::{code, list, shorten};
use toolvet_core::{Fix, Pointer, Safety};

use super::say;

const FAILS: &str = "so the server fails at start";
const STREAM: &str = "into the protocol stream, where a stdio client expects only messages";

pub fn word(fault: &Fault, pointer: &Pointer) -> Wording {
    match fault {
        Fault::MissingApi { manifest, api } => missing_api(manifest, *api),
        Fault::UncalledDecorator { method } => say(
            format!("the official SDK throws when `{method}` is given a function, {FAILS}"),
            format!("call it first, as in `@mcp.{method}()`"),
        ),
        Fault::Refused { by, refusal } => {
            let sdk = if matches!(by, Sdk::Official) { "the official SDK" } else { "fastmcp" };
            let (cause, help) = refused(refusal);
            say(format!("{sdk} refuses {cause}, {FAILS}"), help)
        }
        Fault::VariadicAdvertised(parameter) => {
            let (cause, help) = variadic(parameter);
            say(format!("the official SDK advertises {cause} as one required argument"), help)
        }
        Fault::ContextAdvertised { parameter } => say(
            format!(
                "{} has no `Context` annotation, so it is advertised as an argument and never injected",
                code(parameter)
            ),
            "annotate it as `ctx: Context`",
        ),
        Fault::AdvertisedAsString { parameter, default } => untyped(parameter, *default, pointer),
        Fault::FormattedDocstring { function } => say(
            format!("an f-string is not a docstring, so {} is sent with no description", code(function)),
            "pass it to the decorator as `description=`",
        ),
        Fault::TextLost { place, fields } => text_lost(*place, fields),
        Fault::PatternFlags { field } => say(
            format!("the flags of the pattern of {} are not part of its schema", code(field)),
            "write what the flags do into the pattern, as in `[a-zA-Z]`",
        ),
        Fault::HiddenLimit { validator, field } => say(
            format!(
                "{} refuses some values of {}, but neither its schema nor its description says which",
                code(validator),
                code(field)
            ),
            "declare the limit in `Field(...)` or with `Literal`, or state it in the description",
        ),
        Fault::Prints { call } => say(
            format!("{} writes {STREAM}", code(&on_one_line(call))),
            "write to standard error instead, with `file=sys.stderr` or `logging`",
        ),
        Fault::LogsToStdout { call } => {
            say(format!("{} sends the log {STREAM}", code(&on_one_line(call))), "log to `sys.stderr` instead")
        }
    }
}

fn on_one_line(call: &str) -> String {
    shorten(&call.split_whitespace().collect::<Vec<_>>().join(" "), 40).to_string()
}

fn missing_api(manifest: &str, api: Api) -> Wording {
    let what = match api {
        Api::FastMcp => "`mcp.server.fastmcp`",
        Api::LowLevelDecorators => "decorators on the low-level `Server`",
        Api::McpServer => "`MCPServer`",
    };
    let (installed, help) = if api.major() == 1 {
        (2, "require `mcp<2`, or move to the 2.x API")
    } else {
        (1, "require `mcp>=2`")
    };
    say(format!("{} installs `mcp` {installed}, which has no {what}, {FAILS}", code(manifest)), help)
}

/// The cause, and the help.
fn refused(refusal: &Refusal) -> (String, &'static str) {
    let same_names = "give the variables and the parameters the same names";
    match refusal {
        Refusal::Option(name) => (format!("the option {}", code(name)), "remove it, or put it under `meta=`"),
        Refusal::Variadic(parameter) => variadic(parameter),
        Refusal::RequiredAfterDefault(name) => (
            format!("the required parameter {} after one that has a default", code(name)),
            "move it before the parameters that have defaults",
        ),
        Refusal::Underscore(name) => {
            (format!("the parameter {}, whose name starts with an underscore", code(name)), "rename it")
        }
        Refusal::VariableWithoutParameter(name) => (
            format!("this URI, whose variable {} is not a parameter of the function", code(name)),
            same_names,
        ),
        Refusal::ParameterWithoutVariable(name) => {
            (format!("this URI, which has no variable for the parameter {}", code(name)), same_names)
        }
    }
}

fn variadic(Variadic { written, is_in_wrapper }: &Variadic) -> (String, &'static str) {
    if *is_in_wrapper {
        (
            format!("the {} of this decorator's wrapper", code(written)),
            "put `@functools.wraps(...)` on the wrapper",
        )
    } else {
        (code(written).to_string(), "name each parameter")
    }
}

fn untyped(parameter: &str, default: Scalar, pointer: &Pointer) -> Wording {
    let (python, json) = match default {
        Scalar::Bool => ("bool", "boolean"),
        Scalar::Int => ("int", "integer"),
        Scalar::Float => ("float", "number"),
    };
    let message =
        format!("{} has no annotation, so the official SDK advertises it as a string", code(parameter));
    let fix = Fix::new(Safety::Unsafe, format!("Annotate it as `{python}`"))
        .replace(pointer.clone().key("type"), json);
    Wording { fix: Some(fix), ..say(message, format!("annotate it as `{python}`")) }
}

fn text_lost(place: Place, fields: &[LostText]) -> Wording {
    let (place, safety) = match place {
        Place::Annotated => ("a plain string in `Annotated`, which this SDK ignores", Safety::Safe),
        Place::Union => {
            ("a plain string in an `Annotated` inside a union, where no SDK reads it", Safety::Safe)
        }
        Place::AttributeDocstring => ("in an attribute docstring, which pydantic ignores", Safety::Safe),
        Place::Docstring => ("only in the docstring", Safety::Safe),
        Place::ReplacedDocstring => ("in a docstring that `description=` replaces", Safety::Safe),
        Place::FieldDefault => ("the first argument of `Field`, which is the default value", Safety::Unsafe),
        // A comment may be for maintainers alone, so only its author can say that it should be sent.
        Place::Comment => ("in a comment", Safety::Unsafe),
    };
    let names = list(fields.iter().map(|it| code(&it.field)), "and");
    let schemas = if fields.len() == 1 { "its schema has" } else { "their schemas have" };
    let moved = |fix: Fix, it: &LostText| fix.add(it.pointer.clone().key("description"), it.text.as_str());
    Wording {
        message: format!("the text for {names} is {place}, so {schemas} no description"),
        help: Some("move the text into `Field(description=...)`".into()),
        fix: Some(fields.iter().fold(Fix::new(safety, "Move the text into `Field`"), moved)),
    }
}
