//! A placeholder changes neither what is called nor what is found.

use std::collections::BTreeSet;

use serde_json::json;

use crate::{calls_to, listing, probe, read_only};

#[test]
fn a_denial_holds_for_a_name_with_a_hidden_word() {
    let scratch = listing(&[json!({ "name": "deploy_to_production", "inputSchema": { "type": "object" } })]);
    for name in ["deploy_to_production", "*production", "deploy__redacted_KEY__"] {
        let options = format!("--env KEY=_to_production --allow-destructive --deny-tool {name}");
        assert!(probe(&scratch, &options, "tools=tools.json").stdout.contains("denied by"), "{name}");
    }
    let slip = "--env KEY=_to_production --allow-destructive --deny-tool deploy_to_productoin";
    assert!(
        !probe(&scratch, slip, "tools=tools.json").refuses(&["did you mean"]).stderr.contains("production")
    );
    assert!(calls_to(&scratch, "deploy_to_production").is_empty());
}

#[test]
fn what_a_tool_does_is_judged_by_its_real_words() {
    let scratch = listing(&[
        read_only("truncate_table", "", json!({}), &[]),
        read_only(
            "nightly_orders",
            "Shows the orders.",
            json!({ "then": { "enum": ["truncate", "show"] } }),
            &["then"],
        ),
    ]);
    probe(&scratch, "--env KEY=truncate --env TOKEN=truncate_ --env DELETE_KEY=nightly_", "tools=tools.json");
    let sent = json!(calls_to(&scratch, "nightly_orders")).to_string();
    assert!(
        calls_to(&scratch, "truncate_table").is_empty()
            && sent.contains("show")
            && !sent.contains("truncate")
    );
}

// The fixture only logs a URL: it fetches nothing.
#[test]
fn a_hidden_default_that_names_a_host_is_replaced() {
    let properties = json!({
        "base": { "type": "string", "default": "https://shop.example.com" },
        "via": { "enum": ["direct", "https://shop.example.com"] },
    });
    let scratch = listing(&[read_only("get_page", "Returns a page.", properties, &[])]);
    probe(&scratch, "--env BASE_KEY=https://shop.example.com", "tools=tools.json");
    let sent = calls_to(&scratch, "get_page");
    let is_local = |call: &serde_json::Value| call["base"].is_string() && !call.to_string().contains("shop.");
    assert!(!sent.is_empty() && sent.iter().all(is_local), "{sent:?}");
}

#[test]
fn no_rule_blames_a_placeholder() {
    let properties = json!({
        "stage": { "type": "string", "enum": ["production", "test"], "maxLength": 10, "description": "Which stage." },
        "zone": { "type": "string", "pattern": "^[a-z]+$", "default": "production", "examples": ["production"], "description": "The zone, such as production." },
        "productionOnly": { "type": "boolean", "description": "Whether to leave out the rest." },
        "pageSize": { "type": "integer", "default": 12345678, "maximum": 12345678, "description": "How many." },
    });
    let mut tool = read_only(
        "production-status",
        "Status of the production stage, by `productionOnly`.",
        properties,
        &[],
    );
    let link =
        json!({ "type": "object", "properties": { "to": { "type": ["string", "null"], "maxLength": 10 } } });
    tool["outputSchema"] =
        json!({ "type": "object", "properties": { "link": { "anyOf": [link, { "type": "null" }] } } });
    let others = ["test-status", "zone-status", "last-status"]
        .map(|name| read_only(name, "Returns it.", json!({}), &[]));
    let scratch = listing(&[&[tool][..], &others].concat());
    let found = |options: &str| {
        let run = probe(&scratch, &format!("--select all --format json {options}"), "tools=tools.json");
        let place = |finding: &serde_json::Value| format!("{} {}", finding["rule"], finding["pointer"]);
        run.findings().iter().map(place).collect::<BTreeSet<_>>()
    };
    let name = "DELETE_WHEN_THE_NAME_OF_THE_VARIABLE_IS_AS_LONG_AS_THIS_KEY";
    let hidden = found(&format!(
        "--env {name}=production --env LINK=production --env N=12345678 --env M_KEY=readOnly"
    ));
    let hidden = hidden.iter().map(|place| place.replace(&format!("__redacted_{name}__"), "production"));
    let plain = found("");
    assert_eq!(hidden.filter(|place| !plain.contains(place)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_setting_blinds_no_rule() {
    let properties = json!({ "stage": { "type": "string", "enum": ["test"], "default": "production" } });
    let scratch = listing(&[read_only("get production status", "", properties, &[])]);
    let found =
        |options: &str| probe(&scratch, &format!("--format concise {options}"), "tools=tools.json").stdout;
    assert_eq!(found("--env MODE=production"), found(""));
}

#[test]
fn what_is_stored_holds_no_credential_and_gets_the_same_findings() {
    let (body, unmarked) = ("Hn4Tq8Wz1LcV6yRb3KdM9sXf2GpJ7uEa5BoZ", "u8Rk2Yd5NwQ1xHb7TfL4mZc9");
    let properties = json!({
        "api_key": { "type": "string", "pattern": "^[a-zA-Z0-9]+$", "default": unmarked },
        "note": { "type": "string", "const": format!("ghp_{body}") },
    });
    let scratch = listing(&[read_only("get_note", "Returns a note.", properties, &["api_key", "note"])]);
    let live = probe(&scratch, "--format json --record run.jsonl --har run.har", "tools=tools.json");
    scratch.toolvet("export tools.json --output export.json").exits(0);
    for file in ["run.jsonl", "run.har", "export.json"] {
        assert!(!scratch.read(file).contains(body) && !scratch.read(file).contains(unmarked), "{file}");
    }
    let rules = |file: &str| scratch.toolvet(&format!("check {file} --format json")).rules();
    assert_eq!(live.findings_of("embedded-secret").len(), 2);
    assert_eq!((rules("run.jsonl"), rules("export.json")), (live.rules(), rules("tools.json")));
    assert!(!scratch.toolvet("diff export.json tools.json").exits(0).stdout.contains("api_key"));
    probe(&scratch, "--replay run.jsonl", "tools=tools.json");
    assert!(!json!(calls_to(&scratch, "get_note")).to_string().contains("__redacted_"));
}

#[test]
fn a_baseline_that_holds_a_placeholder_accepts_the_real_name() {
    let scratch = listing(&[read_only("get_production_status", "", json!({}), &[])]);
    let options = "--format json --select missing-tool-description --baseline accepted.json";
    probe(&scratch, &format!("{options} --update-baseline --env KEY=_production"), "tools=tools.json");
    assert!(scratch.read("accepted.json").contains("get__redacted_KEY___status"));
    assert_eq!(probe(&scratch, options, "tools=tools.json").rules(), [""; 0]);
}

#[test]
fn a_dry_run_shows_no_credential_from_a_schema() {
    let secret = "Vb8Tn3qLz6RkW1dYh9Mx4CsG7fJp2EuA5iNo";
    let properties = json!({
        "api_key": { "type": "string", "default": secret },
        "via": { "type": "string", "const": format!("ghp_{secret}") },
    });
    let scratch = listing(&[read_only("get_tides", "Shows the tides.", properties, &["api_key", "via"])]);
    for format in ["text", "json"] {
        let plan =
            probe(&scratch, &format!("--dry-run --format {format}"), "tools=tools.json").exits(0).stdout;
        assert!(plan.contains("redacted") && !plan.contains(&secret[..8]), "{plan}");
    }
}
