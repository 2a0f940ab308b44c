//! A failure is laid at the right door: the handler, one argument, or what the server depends on.

use serde_json::{Value, json};

use crate::support::Run;
use crate::{coverage, listing, probe, read_only};

/// A reader that requires all its parameters.
fn scripted(name: &str, description: &str, properties: Value, script: Value) -> Value {
    let required: Vec<&str> = properties.as_object().unwrap().keys().map(String::as_str).collect();
    let mut tool = read_only(name, description, properties.clone(), &required);
    tool["_meta"] = json!({ "script": script });
    tool
}

fn getter(name: &str, script: Value) -> Value {
    scripted(name, "Gets a record.", json!({}), script)
}

fn run(tools: &[Value], options: &str) -> Run {
    probe(&listing(tools), options, "tools=tools.json")
}

#[test]
fn one_cause_that_stops_most_tools_is_told_once_with_its_remedy() {
    for (rule, cause, remedy) in [
        (json!({ "fails": "fetch failed" }), "cannot reach its upstream", "check the network"),
        (json!({ "says": r#"{"status": 401, "message": "Unauthorized"}"# }), "credentials", "--env"),
        (json!({ "fails": "The plotter is asleep" }), "lacks something", "set up"),
    ] {
        let mut tools =
            ["get_tide", "get_wind", "get_swell"].map(|name| getter(name, json!([rule]))).to_vec();
        tools.push(getter("get_time", json!([])));
        let text = run(&tools, "").exits(2);
        assert!(
            ["3 of 4 tools", cause, remedy].iter().all(|words| text.stderr.contains(words)),
            "{}",
            text.stderr
        );
        assert_eq!(text.stdout.matches("unreached  `get_").count(), 1, "{}", text.stdout);
        assert_eq!(run(&tools, "--format json").findings_of("unreached-tool").len(), 1);
    }
}

#[test]
fn a_cause_that_stops_a_few_does_not_end_in_2() {
    run(&[getter("get_tide", json!([{ "fails": "fetch failed" }])), getter("get_time", json!([]))], "")
        .exits(0);
}

#[test]
fn a_listed_tool_that_is_unknown_has_failed() {
    let run =
        run(&[getter("get_tide", json!([{ "fails": "Unknown tool: get_tide" }]))], "--format json").exits(1);
    assert_eq!(run.findings_of("missing-handler").len(), 1);
    assert_eq!(coverage(&run, "get_tide")["status"], "failed");
}

#[test]
fn silence_at_a_declared_maximum_is_a_warning() {
    let days = json!({ "days": { "type": "integer", "minimum": 1, "maximum": 900 } });
    let tool = scripted("list_tides", "Lists tides.", days, json!([{ "when": "900" }]));
    assert_eq!(
        run(&[tool], "--format json --timeout 1 --cases 0").findings_of("no-reply")[0]["level"],
        "warning"
    );
}

#[test]
fn a_member_is_not_blamed_for_another_argument() {
    let findings = |message: &str| {
        let properties =
            json!({ "cell": { "type": "string", "examples": ["A1"] }, "way": { "enum": ["down", "up"] } });
        let script = json!([{ "when": "\"up\"", "fails": message }]);
        let tool = scripted("get_trace", "Gets a trace.", properties, script);
        run(&[tool], "--format json").findings_of("declared-value-rejected").len()
    };
    assert_eq!((findings("A1 holds no formula."), findings("That does not work.")), (0, 1));
}

#[test]
fn the_help_names_the_parameter_that_the_server_complained_of() {
    let properties = json!({ "port": { "type": "string" }, "berth": { "type": "string" } });
    let tool = scripted("get_depth", "Gets a depth.", properties, json!([{ "fails": "No such berth" }]));
    let run = run(&[tool], "").exits(2);
    assert!(run.stderr.contains("--arg get_depth.berth=VALUE"), "{}", run.stderr);
}

#[test]
fn a_uri_gets_an_address() {
    for description in ["Reads what is at an http: or https: URI.", "Reads a page."] {
        let script =
            json!([{ "when": "http://127.0.0.1", "says": "Done." }, { "fails": "Unsupported scheme" }]);
        let tool = scripted("read_page", description, json!({ "uri": { "type": "string" } }), script);
        assert_eq!(coverage(&run(&[tool], "--format json"), "read_page")["status"], "ok", "{description}");
    }
}

#[test]
fn an_export_gets_an_existing_file_once_it_has_missed_a_new_one() {
    let status = |script| {
        let path = json!({ "path": { "type": "string", "description": "An .xlsx workbook." } });
        let tool = scripted("export_workbook", "Return the workbook as base64.", path, script);
        let scratch = listing(&[tool]).with("tides.xlsx", "x");
        coverage(&probe(&scratch, "--format json", "tools=tools.json"), "export_workbook")
    };
    assert_eq!(status(json!([{ "opens": "path" }]))["status"], "ok");
    let unsure = status(json!([{ "fails": "No such file or directory" }]));
    assert!(unsure["reason"].as_str().unwrap().contains("existing files were withheld"), "{unsure}");
}
