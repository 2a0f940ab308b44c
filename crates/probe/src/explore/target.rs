//! A tool, prompt, resource or template, with all that the probe works out about it once.

use serde_json::json;
use toolvet_core::schema::Type;
use toolvet_core::transcript::{SubjectName, invalid_mirrors};
use toolvet_core::validate::Validator;
use toolvet_core::{Catalog, Definition, Json, Pointer, Subject, SubjectKind};
use toolvet_language::prose::sections;

use super::field::Field;
use super::options::ProbeOptions;
use super::role::{Setting, noun_of};
use super::safety::{self, Manner};
use super::template;
use crate::Request;
use crate::secrets::Secrets;

/// A server may list a resource for every row that it holds.
const MAX_RESOURCES: usize = 500;

pub struct Target {
    /// Its position among the targets, and among the catalog's subjects.
    pub index: usize,
    pub subject: SubjectName,
    pub description: String,
    pub root: Field,
    /// Why it is not called.
    pub refusal: Option<&'static str>,
    pub manner: Manner,
    pub creates: bool,
    pub noun: String,
    pub is_read_only: bool,
    /// Whether it may be called only because it is marked read-only.
    pub rests_on_hint: bool,
    pub is_additive: bool,
    pub is_idempotent: bool,
    pub is_task_only: bool,
    /// The user's values, by their place in the arguments.
    pub supplied: Vec<(Pointer, Json)>,
    /// A resource's URI, or a template.
    pub uri: String,
    input: Option<Validator>,
    output: Option<Validator>,
}

/// What is safe is judged by each definition's real text, which a placeholder would change.
pub(super) fn targets(
    catalog: &Catalog,
    options: &ProbeOptions,
    secrets: &Secrets,
    is_http: bool,
) -> Vec<Target> {
    let mirrors = is_http && catalog.revision.is_stateless();
    let mut resources = 0;
    let mut names = rustc_hash::FxHashSet::default();
    let mut targets = Vec::new();
    for (index, subject) in catalog.subjects.iter().enumerate() {
        let real = Subject::new(subject.kind, secrets.revealed(&subject.definition));
        let (definition, shown) = (Definition::new(&real), Definition::new(subject));
        resources += usize::from(subject.kind == SubjectKind::Resource);
        let refusal = match subject.kind {
            _ if definition.name.is_empty() => Some("has no name"),
            _ if options
                .only_tool
                .as_ref()
                .is_some_and(|name| !definition.is_tool() || name != definition.name) =>
            {
                Some("another tool was asked for")
            }
            SubjectKind::Tool if mirrors && invalid_mirrors(&definition).next().is_some() => {
                Some("its `x-mcp-header` is invalid, so HTTP clients must drop it")
            }
            SubjectKind::Tool => options.policy.refusal(&definition, shown.name),
            SubjectKind::Resource if resources > MAX_RESOURCES => {
                Some("only the first 500 resources are read")
            }
            _ => None,
        };
        let is_namesake = subject.kind == SubjectKind::Tool && !names.insert(shown.name);
        targets.push((Target::new(index, &definition, &shown, refusal, options, secrets), is_namesake));
    }
    // Nobody can tell which of two tools with one name a call would run.
    let shared: rustc_hash::FxHashSet<SubjectName> =
        targets.iter().filter(|found| found.1).map(|found| found.0.subject.clone()).collect();
    let finish = |(mut target, _): (Target, bool)| {
        if shared.contains(&target.subject) {
            target.refusal = Some("shares its name with another tool");
        }
        target
    };
    targets.into_iter().map(finish).collect()
}

impl Target {
    fn new(
        index: usize,
        definition: &Definition<'_>,
        shown: &Definition<'_>,
        refusal: Option<&'static str>,
        options: &ProbeOptions,
        secrets: &Secrets,
    ) -> Self {
        let json = definition.json;
        let description = definition.description.unwrap_or_default();
        let uri = json.get_str("uri").or(json.get_str("uriTemplate")).unwrap_or_default();
        let (manner, noun) = (Manner::of(definition), noun_of(definition.name));
        let creates = safety::creates(definition) && manner != Manner::Reads;
        let mut root = if refusal.is_none() { root_of(definition, uri) } else { Field::default() };
        for section in sections(description) {
            let is_undescribed =
                |field: &&mut Field| field.name == section.name && field.description.is_empty();
            if let Some(field) = root.properties.iter_mut().find(is_undescribed) {
                field.describe(description.get(section.text).unwrap_or_default());
            }
        }
        root.assign_roles(&Setting { tool: definition.name, description, noun: &noun, manner, creates });
        if definition.is_tool() {
            root.bar_values(manner);
        }
        let validator = |key| {
            shown.json.get(key).filter(|_| refusal.is_none() && definition.is_tool()).and_then(Validator::new)
        };
        // A tool's name may have dots too, so `a.b.c` can be split in more than one way.
        let supplied = options
            .values
            .iter()
            .flat_map(|(tool, values)| values.iter().map(move |(name, value)| (tool, name, value)));
        let supplied =
            supplied.filter_map(|(tool, name, value)| match definition.name.strip_prefix(tool.as_str())? {
                "" => Some((name.as_str(), value)),
                rest => Some((name.strip_prefix(rest.strip_prefix('.')?)?.strip_prefix('.')?, value)),
            });
        let supplied = supplied.map(|(name, value)| place_supplied(&root, name, value));
        let supplied = supplied.map(|(at, value)| (secrets.redact_pointer(&at), value)).collect();
        root.redact(secrets);
        Self {
            index,
            subject: SubjectName { kind: definition.kind, name: shown.name.into() },
            description: shown.description.unwrap_or_default().into(),
            supplied,
            root,
            refusal,
            manner,
            creates,
            noun,
            is_read_only: definition.hint("readOnlyHint") == Some(true),
            rests_on_hint: refusal.is_none() && options.policy.goes_by_hint(definition),
            is_additive: definition.hint("destructiveHint") == Some(false) && manner != Manner::Removes,
            is_idempotent: definition.hint("idempotentHint") == Some(true),
            is_task_only: json.pointer("/execution/taskSupport").and_then(Json::as_str) == Some("required"),
            uri: secrets.redact(uri).into(),
            input: validator("inputSchema"),
            output: validator("outputSchema"),
        }
    }

    pub fn name(&self) -> &str {
        &self.subject.name
    }

    /// Whether the user supplied this argument, or a part of it.
    pub fn is_given(&self, at: &Pointer) -> bool {
        self.supplied.iter().any(|(supplied, _)| supplied.is_within(at))
    }

    pub fn is_tool(&self) -> bool {
        self.subject.kind == SubjectKind::Tool
    }

    pub fn has_validator(&self) -> bool {
        self.input.is_some()
    }

    pub fn allows(&self, arguments: &Json) -> bool {
        match &self.input {
            Some(validator) => validator.is_valid(arguments),
            None => self
                .root
                .properties
                .iter()
                .all(|field| !field.required || arguments.get(&field.name).is_some()),
        }
    }

    /// The places in `arguments` that the schema objects to.
    pub fn objections(&self, arguments: &Json) -> Vec<Pointer> {
        let violations = self.input.iter().flat_map(|validator| validator.violations(arguments));
        violations.map(|violation| violation.instance).collect()
    }

    pub fn breaks_output(&self, result: &Json) -> bool {
        let content = result.get("structuredContent");
        self.output.as_ref().zip(content).is_some_and(|(validator, content)| !validator.is_valid(content))
    }

    pub fn request(&self, arguments: Option<Json>) -> Request {
        let (method, mut params) = match self.subject.kind {
            SubjectKind::Tool => ("tools/call", Json::from(json!({ "name": self.name() }))),
            SubjectKind::Prompt => ("prompts/get", json!({ "name": self.name() }).into()),
            SubjectKind::Resource => ("resources/read", json!({ "uri": self.uri }).into()),
            SubjectKind::Template => {
                let uri = template::expand(&self.uri, arguments.as_ref().unwrap_or(&Json::NULL));
                ("resources/read", json!({ "uri": uri }).into())
            }
        };
        if let Some(arguments) = arguments.filter(|_| method != "resources/read") {
            params.set("arguments", arguments);
        }
        let only_reads = self.is_read_only && self.manner == Manner::Reads;
        Request { subject: Some(self.subject.clone()), only_reads, ..Request::new(method, Some(params)) }
    }
}

fn root_of(definition: &Definition<'_>, uri: &str) -> Field {
    let mut root = definition.input.as_ref().map(|schema| Field::of(schema.root())).unwrap_or_default();
    root.types = [Type::Object].into_iter().collect();
    root.members.clear();
    match definition.kind {
        SubjectKind::Prompt => {
            let arguments = definition.json.get("arguments").map_or(&[][..], Json::items).iter().enumerate();
            root.properties.extend(arguments.filter_map(|(index, argument)| {
                let required = argument.get("required").and_then(Json::as_bool) == Some(true);
                let description = argument.get_str("description").unwrap_or_default();
                Some(Field::text(
                    argument.get_str("name")?,
                    Pointer::from("/arguments").index(index),
                    description,
                    required,
                ))
            }));
        }
        SubjectKind::Template => {
            let variables = template::variables(uri);
            root.properties.extend(
                variables.map(|(name, required)| Field::text(name, "/uriTemplate".into(), "", required)),
            );
        }
        SubjectKind::Tool | SubjectKind::Resource => {}
    }
    root
}

/// Text from a command line is read as the type that its parameter has.
fn place_supplied(root: &Field, name: &str, value: &Json) -> (Pointer, Json) {
    let is_key = root.properties.iter().any(|field| field.name == name);
    let steps: Vec<&str> = if is_key { vec![name] } else { name.split('.').collect() };
    let field =
        steps.iter().try_fold(root, |field, step| field.properties.iter().find(|child| child.name == *step));
    let is_text =
        field.is_none_or(|field| field.kind() == Type::String || field.types.contains(Type::String));
    let parsed = value.as_str().filter(|_| !is_text).and_then(|text| serde_json::from_str(text).ok());
    (steps.iter().fold(Pointer::ROOT, |at, step| at.key(step)), parsed.unwrap_or_else(|| value.clone()))
}
