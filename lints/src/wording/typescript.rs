use toolvet_core::fault::Wording;
use toolvet_core::fault::typescript::{Fault, Flag, Place, Printer, Root};
use toolvet_core::text::code;
use toolvet_core::{Fix, Pointer, Safety};

use super::say;

const LISTING_FAILS: &str = "so listing fails for every tool";
const THROWS: &str = "so the server throws as it starts";
const NO_PARAMETERS: &str = "so the tool never gets its parameters";
const WRAP: &str = "wrap it in `z.object({ ... })`";

pub fn word(fault: &Fault, pointer: &Pointer) -> Wording {
    let describing = |title: &'static str, text: &str| {
        Some(Fix::new(Safety::Safe, title).add(pointer.clone().key("description"), text))
    };
    match fault {
        Fault::ZodListed => say(
            "a zod schema is listed as it is, so clients get zod's internals instead of JSON Schema",
            "convert it with `z.toJSONSchema()`, or `zodToJsonSchema()` for zod 3",
        ),
        Fault::Zod4Unconverted => say(
            "`zodToJsonSchema` cannot read a zod 4 schema, so the tool is listed with an empty one",
            "use `z.toJSONSchema(schema)`",
        ),
        Fault::DateAsString => say(
            "`z.date()` is advertised as a date string but accepts only a `Date`, which no client can send",
            "use `z.coerce.date()` or `z.string().datetime()`",
        ),
        Fault::RootLost { root, is_output } => root_lost(*root, *is_output),
        Fault::RecordClosed => say(
            "fastmcp closes this record, so clients are told that no key is valid",
            "take an array of key and value pairs, or an object with named properties",
        ),
        Fault::SchemaKeyIgnored { key, expected } => say(
            format!("the SDK does not read {}, so the tool is listed with no parameters", code(key)),
            format!("call it `{expected}`"),
        ),
        Fault::Unrepresentable { function } => unrepresentable(function),
        Fault::MetaOnZod3 => {
            say(format!("zod 3 has no `.meta()`, {THROWS}"), "use `.describe()`, or import `zod/v4`")
        }
        Fault::ToolMethodOnSdk2 => say(
            format!("`@modelcontextprotocol/server` has no `.tool()`, {THROWS}"),
            "use `registerTool(name, config, handler)`",
        ),
        Fault::Zod3OnSdk2 => say(
            "`@modelcontextprotocol/server` cannot convert a zod 3 schema, so the tool cannot be listed",
            "use zod 4.2 or later",
        ),
        Fault::InputNotObject => say(format!("the input is not an object, {LISTING_FAILS}"), WRAP),
        Fault::JsonSchemaGiven { has_converter } => say(
            format!("this is JSON Schema, which the SDK does not take here, {NO_PARAMETERS}"),
            match has_converter {
                true => "wrap it in `fromJsonSchema()`",
                false => "write it in zod, or list the tool from a handler of your own",
            },
        ),
        Fault::ShapeGivenToFastMcp => {
            say(format!("fastmcp takes a schema, not a shape, {LISTING_FAILS}"), "wrap it in `z.object()`")
        }
        Fault::SchemaGivenToToolMethod => say(
            format!("`.tool()` takes a shape, not a schema, {NO_PARAMETERS}"),
            "pass the schema's `.shape`, or use `registerTool`; recent SDKs throw here as the server starts",
        ),
        Fault::CoercedBoolean => say(
            "`z.coerce.boolean()` reads the string \"false\" as true, so a client that sends text gets the \
             opposite of what it asked for",
            "use `z.boolean()`, inside a `z.preprocess` that compares with \"true\" if strings must pass",
        ),
        Fault::FlagDropped(flag) => flag_dropped(*flag),
        Fault::Refinement { rule } => say(
            format!(
                "a refinement enforces {}, which neither the schema nor a description tells the model",
                code(rule)
            ),
            "state the rule in the description",
        ),
        Fault::HintOutsideAnnotations { key } => say(
            format!("the SDK does not read {} here, so clients never see it", code(key)),
            "move it into `annotations`",
        ),
        Fault::ArgumentTextHidden { name } => say(
            format!(
                "the SDK reads only the last call of a prompt argument's chain, so {} has no description",
                code(name)
            ),
            "move `.describe()` to the end of the chain",
        ),
        Fault::DefinitionTextLost { kind, name, text } => {
            let (kind, name) = (kind.as_str(), code(name));
            let message =
                format!("a comment does not reach the model, so the {kind} {name} has no description");
            let fix = describing("Use the comment as the description", text);
            Wording { fix, ..say(message, "give the text as its `description`") }
        }
        Fault::ParameterTextLost { name, text, place } => Wording {
            fix: describing("Move the text to `.describe()`", text),
            ..say(text_lost(name, *place), "put the text in a `.describe()` at the end of the chain")
        },
        Fault::Prints { callee, printer } => say(
            format!(
                "{} writes to standard output, which carries a stdio server's protocol messages",
                code(callee)
            ),
            match printer {
                Printer::Call => "log with `console.error`, which writes to standard error",
                Printer::Dotenv => "dotenv 17 prints a banner; pass `{ quiet: true }`",
                Printer::Pino => "give the logger standard error, as in `pino(options, pino.destination(2))`",
            },
        ),
    }
}

fn root_lost(root: Root, is_output: bool) -> Wording {
    let (what, help) = match root {
        Root::Union => ("a union", "use one object with optional properties, or one tool for each case"),
        Root::Intersection => ("an intersection", "combine the objects with `.extend()`"),
        Root::Refined => {
            ("a refined zod 3 object", "pass the plain object, and check the rule in the handler")
        }
        Root::Wrapped => ("a wrapped object", "pass the plain object, and do the rest in the handler"),
        Root::Other => ("not an object", WRAP),
    };
    let effect = if is_output { "drops the output schema" } else { "lists the tool with no parameters" };
    say(format!("this schema is {what}, so the SDK {effect}"), help)
}

fn unrepresentable(function: &str) -> Wording {
    let (what, help) = match function {
        "transform" => (
            "the result of `.transform()`".into(),
            "end the chain with `.pipe(...)`, or transform in the handler",
        ),
        "date" => ("`z.date()`".into(), "use `z.iso.datetime()`, and make the `Date` in the handler"),
        _ => (format!("`z.{function}()`"), "use a type that JSON has, and convert it in the handler"),
    };
    say(format!("zod 4 cannot write {what} as JSON Schema, {LISTING_FAILS}"), help)
}

fn flag_dropped(flag: Flag) -> Wording {
    let (letter, effect, help) = match flag {
        Flag::IgnoreCase => ('i', "is case-sensitive", "spell out both cases, as in `[a-fA-F]`"),
        Flag::DotAll => ('s', "refuses line breaks at `.`", "write `[\\s\\S]` for `.`"),
        Flag::Multiline => {
            ('m', "anchors the whole value, not each line", "write `(^|\\n)` and `(\\n|$)` for the anchors")
        }
    };
    say(
        format!("the `{letter}` flag is dropped from this pattern, so the one that clients get {effect}"),
        help,
    )
}

fn text_lost(name: &str, place: Place) -> String {
    let name = code(name);
    match place {
        Place::Comment => format!("a comment does not reach the model, so {name} has no description"),
        Place::Message => format!("zod takes this text for an error message, so {name} has no description"),
        Place::Option => format!("zod 4 ignores the `description` option, so {name} has none"),
        Place::Rebuilt => {
            format!("the object is rebuilt after it is described, so {name} has no description")
        }
        Place::InsideNullable => format!(
            "zod 4 puts this text inside `anyOf`, so a client that looks on {name} itself finds no description"
        ),
    }
}
