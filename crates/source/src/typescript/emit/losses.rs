//! What a zod schema says that its JSON Schema does not.

use oxc_ast::ast::RegExpFlags;
use toolvet_core::fault::typescript::{Fault, Flag, Place};
use toolvet_core::{Fact, Json, Pointer, fault};

use super::schema::Writer;
use super::{Output, anchor};
use crate::eval::{At, Entry, Machine, Value};
use crate::typescript::zod::{Keyword, Zod, zod_of};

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

pub fn new_fact(machine: &mut Machine<'_>, fault: Fault, at: At) -> Fact {
    Fact::new(fault::Fault::TypeScript(fault), anchor(machine, at, None))
}

/// `zod-to-json-schema` finds nothing that it knows in a schema of zod 4.
pub(super) fn lost_in_conversion(machine: &mut Machine<'_>, schema: Value) -> Value {
    let fact = new_fact(machine, Fault::Zod4Unconverted, schema.at);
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
    pub fn note(&mut self, fault: Fault, at: At) {
        let fact = new_fact(self.machine, fault, at);
        self.notes.push(Fact { pointer: self.pointer.clone(), ..fact });
    }

    pub fn unrepresentable(&mut self, zod: &Zod, function: &'static str) -> Json {
        if !self.options.lenient {
            self.note(Fault::Unrepresentable { function }, zod.name_at);
        }
        Json { partial: !self.options.lenient, ..Json::empty_object() }
    }

    pub fn date_refused(&mut self, zod: &Zod) {
        if !zod.coerced && !self.preprocessed && !self.options.output {
            self.note(Fault::DateAsString, zod.name_at);
        }
    }

    pub fn coerced_boolean(&mut self, zod: &Zod) {
        if !self.preprocessed && !self.options.output {
            self.note(Fault::CoercedBoolean, zod.name_at);
        }
    }

    pub fn lost_flags(&mut self, regex: Value, source: Value, flags: RegExpFlags) {
        let pattern = self.machine.str(source).unwrap_or_default();
        let flag = if flags.contains(RegExpFlags::I) && depends_on_case(pattern) {
            Flag::IgnoreCase
        } else if flags.contains(RegExpFlags::S) && unescaped(pattern).any(|character| character == '.') {
            Flag::DotAll
        } else if flags.contains(RegExpFlags::M) && (pattern.starts_with('^') || pattern.ends_with('$')) {
            Flag::Multiline
        } else {
            return;
        };
        if !self.options.output {
            self.note(Fault::FlagDropped(flag), regex.at);
        }
    }

    /// [`is_told`] takes this back, once the tool is whole, if a description gives the rule.
    pub fn lost_refinement(&mut self, check: &Keyword) {
        if let Some(rule) = self.machine.str(check.value).filter(|_| !self.options.output).map(String::from) {
            self.note(Fault::Refinement { rule }, check.name_at);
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
        let in_branch = schema.pointer("/anyOf/0/description").is_some();
        let stray = zod_of(self.machine, entry.value).and_then(|zod| zod.stray);
        let told = stray.and_then(|it| Some((self.machine.str(it.text)?.to_owned(), it.text.at, it.cause)));
        let told = told.filter(|(text, _, place)| match place {
            Place::Message => !is_complaint(text),
            Place::InsideNullable => in_branch,
            _ => true,
        });
        let comment = || doc_comment(self.machine, entry.key_at).filter(|_| !in_branch);
        let Some((text, at, place)) = told.or_else(|| comment().map(|(text, at)| (text, at, Place::Comment)))
        else {
            return;
        };
        let fact =
            new_fact(self.machine, Fault::ParameterTextLost { name: entry.key.to_string(), text, place }, at);
        self.notes.push(Fact { pointer: self.pointer.clone().key("properties").key(&entry.key), ..fact });
    }
}

/// Whether `fact` is about a refinement whose rule a description already gives.
pub fn is_told(fact: &Fact, definition: &Json) -> bool {
    let fault::Fault::TypeScript(Fault::Refinement { rule }) = &fact.fault else { return false };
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
    let rule = rule.to_lowercase();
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
