//! What a zod schema says that its JSON Schema does not.

use oxc_ast::ast::RegExpFlags;
use toolvet_core::text::code;
use toolvet_core::{Fact, FactKind, Fix, Json, Pointer, Safety};

use super::schema::Writer;
use super::{Output, anchor};
use crate::eval::{At, Entry, Machine, Value};
use crate::typescript::zod::{Cause, Keyword, Zod, zod_of};

/// Words of a message that say nothing about what is asked for.
const FILLER: &[&str] = &[
    "must",
    "should",
    "cannot",
    "invalid",
    "valid",
    "parameters",
    "arguments",
    "value",
    "values",
    "please",
    "provide",
    "provided",
    "specify",
    "specified",
    "required",
    "expected",
    "that",
    "with",
    "when",
    "from",
    "have",
    "format",
    "input",
    "string",
    "least",
    "only",
    "either",
    "both",
    "than",
    "this",
    "field",
    "parameter",
    "allowed",
    "contain",
    "empty",
];

pub fn new_fact(
    machine: &mut Machine<'_>,
    kind: FactKind,
    at: At,
    message: impl Into<String>,
    help: impl Into<String>,
) -> Fact {
    Fact { help: Some(help.into()), ..Fact::new(kind, anchor(machine, at, None), message) }
}

/// `zod-to-json-schema` finds nothing that it knows in a schema of zod 4.
pub(super) fn lost_in_conversion(machine: &mut Machine<'_>, schema: Value) -> Value {
    let message = "`zodToJsonSchema` cannot read a zod 4 schema, so the tool is listed with an empty one";
    let fact = new_fact(machine, FactKind::SchemaLost, schema.at, message, "use `z.toJSONSchema(schema)`");
    let converted = machine.object_of([], true, At::anchored(fact.anchor));
    machine.state::<Output>().notes.insert(fact.anchor, vec![fact]);
    converted
}

/// The text of a `/** ... */` just before `at`, and its place.
pub(super) fn doc_comment(machine: &Machine<'_>, at: At) -> Option<(String, At)> {
    let before = machine.syntax(at.module)?.file.text().get(..at.range.start as usize)?.trim_end();
    let start = before.strip_suffix("*/")?.rfind("/*")?;
    let lines = before.get(start..before.len() - 2)?.strip_prefix("/**")?.split(['\n', '\r']);
    let prose = lines
        .map(|line| line.trim().trim_start_matches('*').trim())
        .take_while(|line| !line.starts_with('@'));
    let text = prose.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ");
    let is_prose =
        text.contains(char::is_alphabetic) && !text.starts_with("toolvet-") && !text.starts_with("eslint");
    is_prose.then_some((text, at.on((start..before.len()).into())))
}

impl Writer<'_, '_> {
    fn note(&mut self, kind: FactKind, at: At, message: impl Into<String>, help: impl Into<String>) {
        let fact = new_fact(self.machine, kind, at, message, help);
        self.notes.push(Fact { pointer: self.pointer.clone(), ..fact });
    }

    pub fn unrepresentable(&mut self, zod: &Zod, name: &str) -> Json {
        if self.options.lenient {
            return Json::empty_object();
        }
        let (what, help) = match name {
            "transform" => (
                "the result of `.transform()`".into(),
                "end the chain with `.pipe(...)`, or transform in the handler",
            ),
            "date" => ("`z.date()`".into(), "use `z.iso.datetime()`, and make the `Date` in the handler"),
            _ => (format!("`z.{name}()`"), "use a type that JSON has, and convert it in the handler"),
        };
        let message = format!("zod 4 cannot write {what} as JSON Schema, so listing fails for every tool");
        self.note(FactKind::RegistrationFails, zod.name_at, message, help);
        Json { partial: true, ..Json::empty_object() }
    }

    pub fn date_refused(&mut self, zod: &Zod) {
        let is_raw = !zod.coerced && !self.preprocessed;
        if is_raw && !self.options.output {
            let message = "`z.date()` is advertised as a date string but accepts only a `Date`, which no client can send";
            self.note(
                FactKind::SchemaLost,
                zod.name_at,
                message,
                "use `z.coerce.date()` or `z.string().datetime()`",
            );
        }
    }

    pub fn coerced_boolean(&mut self, zod: &Zod) {
        if !self.preprocessed && !self.options.output {
            let message = "`z.coerce.boolean()` reads the string \"false\" as true, so a client that sends text gets the opposite of what it asked for";
            let help =
                "use `z.boolean()`, inside a `z.preprocess` that compares with \"true\" if strings must pass";
            self.note(FactKind::ConstraintLost, zod.name_at, message, help);
        }
    }

    pub fn needs_zod_4(&mut self, check: &Keyword) {
        let message = "zod 3 has no `.meta()`, so the server throws as it starts";
        self.note(
            FactKind::RegistrationFails,
            check.name_at,
            message,
            "use `.describe()`, or import `zod/v4`",
        );
    }

    pub fn lost_flags(&mut self, regex: Value, source: Value, flags: RegExpFlags) {
        let pattern = self.machine.str(source).unwrap_or_default();
        let (flag, effect, help) = if flags.contains(RegExpFlags::I) && depends_on_case(pattern) {
            ('i', "is case-sensitive", "spell out both cases, as in `[a-fA-F]`")
        } else if flags.contains(RegExpFlags::S) && unescaped(pattern).any(|character| character == '.') {
            ('s', "refuses line breaks at `.`", "write `[\\s\\S]` for `.`")
        } else if flags.contains(RegExpFlags::M) && (pattern.starts_with('^') || pattern.ends_with('$')) {
            ('m', "anchors the whole value, not each line", "write `(^|\\n)` and `(\\n|$)` for the anchors")
        } else {
            return;
        };
        if !self.options.output {
            let message = format!(
                "the `{flag}` flag is dropped from this pattern, so the one that clients get {effect}"
            );
            self.note(FactKind::ConstraintLost, regex.at, message, help);
        }
    }

    /// [`is_told`] takes this back, once the tool is whole, if a description gives the rule.
    pub fn lost_refinement(&mut self, check: &Keyword) {
        if let Some(rule) = self.machine.str(check.value).filter(|_| !self.options.output).map(String::from) {
            let message = format!(
                "{REFINEMENT} {}, which neither the schema nor a description tells the model",
                code(&rule)
            );
            self.note(FactKind::ConstraintLost, check.name_at, message, "state the rule in the description");
        }
    }

    pub fn lost_description(&mut self, entry: &Entry, schema: &Json) {
        if self.options.output
            || schema.get("description").is_some()
            || !schema.is_certain()
            || schema.get("$ref").is_some()
        {
            return;
        }
        let name = code(&entry.key);
        let in_branch = schema.pointer("/anyOf/0/description").is_some();
        let stray = zod_of(self.machine, entry.value).and_then(|zod| zod.stray);
        let told = stray
            .and_then(|stray| Some((self.machine.str(stray.text)?.to_owned(), stray.text.at, stray.cause)));
        let (text, at, message) = match told {
            Some((text, at, Cause::Message)) if !is_complaint(&text) => {
                (text, at, format!("zod takes this text for an error message, so {name} has no description"))
            }
            Some((text, at, Cause::Option)) => {
                (text, at, format!("zod 4 ignores the `description` option, so {name} has none"))
            }
            Some((text, at, Cause::Rebuilt)) => (
                text,
                at,
                format!("the object is rebuilt after it is described, so {name} has no description"),
            ),
            Some((text, at, Cause::InsideNullable)) if in_branch => (
                text,
                at,
                format!(
                    "zod 4 puts this text inside `anyOf`, so a client that looks on {name} itself finds no description"
                ),
            ),
            _ if in_branch => return,
            _ => {
                let Some((text, at)) = doc_comment(self.machine, entry.key_at) else { return };
                (text, at, format!("a comment does not reach the model, so {name} has no description"))
            }
        };
        let fact = new_fact(
            self.machine,
            FactKind::DescriptionLost,
            at,
            message,
            "put the text in a `.describe()` at the end of the chain",
        );
        let pointer = self.pointer.clone().key("properties").key(&entry.key);
        let fix = Fix::new(Safety::Safe, "Move the text to `.describe()`")
            .add(pointer.clone().key("description"), text);
        self.notes.push(Fact { pointer, fix: Some(fix), ..fact });
    }
}

const REFINEMENT: &str = "a refinement enforces";

/// Whether `fact` is about a refinement whose rule a description already gives.
pub fn is_told(fact: &Fact, definition: &Json) -> bool {
    let Some(rule) = fact.message.strip_prefix(REFINEMENT).and_then(|rest| rest.rsplit_once(", which"))
    else {
        return false;
    };
    let schema = definition.pointer(&fact.pointer).unwrap_or(definition);
    let mut texts: Vec<&Json> = schema
        .get("properties")
        .map(Json::members)
        .unwrap_or_default()
        .iter()
        .map(|member| &member.value)
        .collect();
    let mut pointer = fact.pointer.clone();
    texts.push(schema);
    while let Some((parent, _)) = pointer.split_last() {
        texts.extend(definition.pointer(parent));
        pointer = Pointer::from(parent);
    }
    let descriptions = texts.iter().filter_map(|schema| schema.get("description"));
    if descriptions.clone().any(|description| !description.is_certain()) {
        return true;
    }
    let prose = descriptions.filter_map(Json::as_str).collect::<Vec<_>>().join(" ").to_lowercase();
    let rule = rule.0.to_lowercase();
    let words = rule
        .split(|character: char| !character.is_alphanumeric())
        .filter(|word| word.len() > 3 && !FILLER.contains(word));
    let (told, untold): (Vec<_>, Vec<_>) =
        words.partition(|word| prose.contains(&word[..word.floor_char_boundary(5)]));
    told.len() * 2 >= untold.len()
}

/// Whether text is worded as the error message that it is.
fn is_complaint(text: &str) -> bool {
    let text = text.to_lowercase();
    let marks = [
        "required", "invalid", "must", "expected", "should", "cannot", "can't", "not a", "please", "missing",
        "needs",
    ];
    marks.iter().any(|mark| text.contains(mark))
}

fn unescaped(pattern: &str) -> impl Iterator<Item = char> + Clone {
    let mut escaped = false;
    pattern.chars().filter(move |&character| {
        let was_escaped = escaped;
        escaped = !was_escaped && character == '\\';
        !was_escaped && !escaped
    })
}

/// Whether some letter is there in one case only.
fn depends_on_case(pattern: &str) -> bool {
    let letters: rustc_hash::FxHashSet<char> = unescaped(pattern).filter(char::is_ascii_alphabetic).collect();
    letters.iter().any(|letter| {
        !letters.contains(&letter.to_ascii_lowercase()) || !letters.contains(&letter.to_ascii_uppercase())
    })
}
