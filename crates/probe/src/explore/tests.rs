use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use toolvet_core::{Catalog, Origin};

use super::hosts::names_a_host;
use super::plan::{Choices, Plan};
use super::role::{Place, Role};
use super::target::Target;
use super::values::Knowledge;
use super::{Policy, ProbeOptions};

fn targets(catalog: &Catalog, options: &ProbeOptions) -> Vec<Target> {
    super::target::targets(catalog, options, &crate::secrets::Secrets::default(), false)
}

fn target_of(tool: Value, policy: Policy) -> Target {
    let mut catalog = Catalog::new("test", Origin::Live);
    catalog.extend_from_list(json!({ "tools": [tool] }).into());
    targets(&catalog, &ProbeOptions { policy, ..ProbeOptions::default() }).remove(0)
}

fn allowed(name: &str, input: Value) -> Target {
    target_of(
        json!({ "name": name, "inputSchema": input }),
        Policy { allow_destructive: true, ..Policy::default() },
    )
}

fn first_call(target: &Target) -> Option<Value> {
    Plan::new(target, &Knowledge::default(), &Choices::default()).ok().map(|plan| plan.arguments.to_value())
}

fn requiring(name: &str, schema: Value) -> Value {
    json!({ "type": "object", "properties": { name: schema }, "required": [name] })
}

fn scalar() -> impl Strategy<Value = Value> {
    let formats = vec!["date", "date-time", "time", "duration", "uuid", "email", "uri", "hostname", "ipv4"];
    let patterns = vec![r"^[A-Z]{3}-\d{4}$", "^[a-f0-9]{8}$", r"^\w+(\.\w+)?$", "^(on|off)$"];
    prop_oneof![
        (0..20, 1..30).prop_map(|(min, span)| json!({ "type": "string", "minLength": min, "maxLength": min + span })),
        (-50..50, 7..90, 1..7).prop_map(|(min, span, step)| json!({ "type": "integer", "minimum": min, "maximum": min + span, "multipleOf": step })),
        (-9..9).prop_map(|min| json!({ "type": "number", "exclusiveMinimum": min, "exclusiveMaximum": min + 1 })),
        prop::sample::select(formats).prop_map(|format| json!({ "type": "string", "format": format })),
        prop::sample::select(patterns).prop_map(|pattern| json!({ "type": "string", "pattern": pattern })),
        Just(json!({ "enum": ["a", 2, null] })),
        Just(json!({ "type": ["boolean", "string"], "default": 3 })),
        Just(json!({ "$ref": "#/$defs/tree" })),
    ]
}

fn object(value: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    let names = prop::sample::select(vec![
        "id", "path", "url", "limit", "since", "query", "name", "email", "steps", "x",
    ]);
    prop::collection::btree_map(names, (value, any::<bool>()), 0..4).prop_map(|fields| {
        let required: Vec<_> = fields.iter().filter(|(_, field)| field.1).map(|(name, _)| *name).collect();
        let properties: serde_json::Map<_, _> = fields.into_iter().map(|(name, field)| (name.into(), field.0)).collect();
        json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
    })
}

fn schema() -> impl Strategy<Value = Value> {
    scalar().prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            (inner.clone(), 0..4)
                .prop_map(|(item, min)| json!({ "type": "array", "items": item, "minItems": min })),
            inner.clone().prop_map(|branch| json!({ "anyOf": [branch, { "type": "null" }] })),
            inner.clone().prop_map(|part| json!({ "allOf": [part] })),
            object(inner),
        ]
    })
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn first_arguments_pass_the_validator_and_name_no_host(mut input in object(schema())) {
        input["$defs"] = json!({ "tree": { "type": "object", "properties": { "child": { "$ref": "#/$defs/tree" } } } });
        let target = allowed("get_thing", input);
        // A URL or an address has few safe values, so a schema can rule them all out.
        if let Some(arguments) = first_call(&target).map(Into::into) {
            prop_assert!(target.has_validator() && target.allows(&arguments), "{arguments}");
            prop_assert!(!names_a_host(&arguments), "{arguments}");
        } else {
            let culprit = Plan::new(&target, &Knowledge::default(), &Choices::default()).err().unwrap();
            prop_assert!(matches!(culprit.role, Role::Url | Role::Recipient | Role::Path(_) | Role::Effort), "{}", culprit.schema);
        }
    }
}

#[test]
fn a_schema_that_doubles_at_each_step_ends() {
    let step = |n: usize| json!({ "$ref": format!("#/$defs/d{}", n + 1) });
    let level = |n| {
        (
            format!("d{n}"),
            json!({ "type": "object", "properties": { "a": step(n), "b": step(n) }, "required": ["a", "b"] }),
        )
    };
    let levels: serde_json::Map<_, _> = (0..60).map(level).chain([("d60".into(), json!({}))]).collect();
    let target = allowed("get_thing", json!({ "$defs": levels, "$ref": "#/$defs/d0" }));
    assert!(first_call(&target).is_none_or(|arguments| arguments.is_object()));
    assert_eq!(target.root.properties.len(), 2);
}

#[test]
fn hosts_are_recognised_in_any_form() {
    for text in [
        "https://a.example/x",
        "see api.example.com",
        "ops@corp.example",
        "10.0.0.1:80",
        "localhost",
        "redis://[::1]:6379",
    ] {
        assert!(names_a_host(&text.into()), "{text}");
    }
    for text in [
        "notes.txt",
        "README.md.gz",
        "1.0.0",
        "demo://resource/1",
        "toolvet@example.invalid",
        "*.io",
        "left-pad@1.3.0",
    ] {
        assert!(!names_a_host(&text.into()), "{text}");
    }
}

#[test]
fn a_path_is_a_file_or_a_directory_as_its_tool_says() {
    let role =
        |tool, name| allowed(tool, requiring(name, json!({ "type": "string" }))).root.properties[0].role;
    assert_eq!(role("read_text_file", "path"), Role::Path(Place::File));
    assert_eq!(role("list_directory", "path"), Role::Path(Place::Directory));
    assert_eq!(role("search_files", "path"), Role::Path(Place::Directory));
    assert_eq!(role("show_status", "repo_path"), Role::Path(Place::Directory));
}

#[test]
fn a_tool_that_writes_never_gets_an_example_that_could_do_harm() {
    for (tool, name, example) in [
        ("run_command", "command", "make clean"),
        ("execute_statement", "sql", "DROP TABLE users"),
        ("delete_branch", "branch", "main"),
        ("remove_matching", "pattern", "*"),
        ("write_file", "path", "notes.txt"),
        ("export_report", "as", "report.csv"),
        ("send_report", "via", "https://hooks.example.com/a"),
        ("send_mail", "email", "ada@corp.example"),
    ] {
        let input =
            json!({ "type": "object", "properties": { name: { "type": "string", "default": example } } });
        let arguments = first_call(&allowed(tool, input)).unwrap();
        assert!(arguments[name].as_str().is_some_and(|sent| sent != example), "{tool}: {arguments}");
    }
}

#[test]
fn a_removal_is_never_widened() {
    let input = json!({ "type": "object", "required": ["scope"], "properties": {
        "scope": { "enum": ["all", "one"] },
        "recursive": { "type": "boolean", "default": true },
    } });
    assert_eq!(
        first_call(&allowed("delete_things", input)).unwrap(),
        json!({ "scope": "one", "recursive": false })
    );
}

#[test]
fn a_removal_by_position_misses_everything() {
    let target = allowed("remove_todo", requiring("index", json!({ "type": "integer" })));
    assert_eq!(first_call(&target).unwrap(), json!({ "index": super::samples::IMPROBABLE }));
}

#[test]
fn a_duration_starts_small() {
    let input =
        json!({ "type": "object", "properties": { "seconds": { "type": "integer", "default": 60 } } });
    assert_eq!(first_call(&allowed("wait_for_job", input)).unwrap(), json!({ "seconds": 1 }));
}

#[test]
fn a_read_only_hint_is_not_trusted_over_an_action_that_deletes() {
    let input = requiring("action", json!({ "enum": ["list", "delete"] }));
    let tool = json!({ "name": "notes", "annotations": { "readOnlyHint": true }, "inputSchema": input });
    assert!(target_of(tool, Policy { allow_writes: true, ..Policy::default() }).refusal.is_some());
}

#[test]
fn a_supplied_value_takes_its_parameters_type_and_may_name_a_dotted_tool() {
    let mut catalog = Catalog::new("test", Origin::Live);
    let input = requiring("filter", requiring("limit", json!({ "type": "integer" })));
    catalog.extend_from_list(json!({ "tools": [{ "name": "orders.list", "inputSchema": input }] }).into());
    let mut options = ProbeOptions::default();
    options.policy.allow_destructive = true;
    options.values.insert("orders".into(), [("list.filter.limit".into(), "7".into())].into());
    assert_eq!(first_call(&targets(&catalog, &options)[0]).unwrap(), json!({ "filter": { "limit": 7 } }));
}

#[test]
fn ids_are_mined_from_json_and_from_text() {
    for (text, id) in [
        (r#"{"orders": [{"id": "A-17"}]}"#, "A-17"),
        ("Found 1:\n[{'id': 17, 'paid': True}]", "17"),
        ("Created order 17", "17"),
        ("- ORD-17: two lamps\n- ORD-18: a desk", "ORD-17"),
        ("Lamps (id: lamp), 2 items", "lamp"),
    ] {
        let entries =
            super::pool::mine(&json!({ "content": [{ "type": "text", "text": text }] }).into(), "order");
        let best =
            entries.iter().find(|entry| entry.fit(&["order".into(), "id".into()], "x") >= super::pool::SURE);
        assert_eq!(
            best.map(|entry| toolvet_language::answer::plain_text(&entry.value)).as_deref(),
            Some(id),
            "{text}"
        );
    }
}

#[test]
fn a_probe_can_run_on_any_thread() {
    fn is_send(_: &impl Send) -> bool {
        true
    }
    let (options, cancel) = (ProbeOptions::default(), tokio_util::sync::CancellationToken::new());
    let endpoint = crate::Endpoint::Stdio(crate::StdioServer::default());
    assert!(is_send(&super::probe(endpoint, &options, &|_| {}, &cancel)));
}

#[test]
fn a_read_only_tool_is_never_told_to_save_over_a_file() {
    let mut known = Knowledge::default();
    known.disk.files.push(("/data/keep.png".into(), "keep.png".into()));
    let input =
        requiring("filename", json!({ "type": "string", "description": "Where to save the picture." }));
    let tool =
        json!({ "name": "get_picture", "annotations": { "readOnlyHint": true }, "inputSchema": input });
    let target = target_of(tool, Policy::default());
    let values = super::values::candidates(&target.root.properties[0], &target, &known, &[]);
    assert!(!values.is_empty() && values.iter().all(|value| value.renewal == super::values::Renewal::Fresh));
}
