use serde_json::{Value, json};

use crate::support::{BINARY, Scratch};
use crate::{MIXED, RULES, mixed};

#[test]
fn a_run_succeeded_unless_it_exits_with_2() {
    let failed = mixed().toolvet(&format!("check {RULES} --format sarif")).exits(1).json();
    assert_eq!(failed["runs"][0]["invocations"][0]["executionSuccessful"], true);

    let flags = ["probe", "--format", "sarif", "--deny-tool", "*", "--", BINARY, "mcp"];
    let invocation = &Scratch::new().run(flags).exits(2).json()["runs"][0]["invocations"][0];
    assert_eq!(invocation["executionSuccessful"], false);
    let notifications = invocation["toolExecutionNotifications"].as_array().unwrap();
    assert!(notifications.iter().any(|notification| notification["level"] == "error"));
}

#[test]
fn a_finding_in_no_file_is_put_only_on_a_file_that_exists() {
    let scratch = Scratch::new().with(".git/HEAD", "");
    let location = || {
        let sarif = scratch.pipe(&format!("check - {RULES} --format sarif"), MIXED.as_bytes()).json();
        sarif["runs"][0]["results"][0]["locations"][0].clone()
    };
    assert_eq!(location()["physicalLocation"], Value::Null);
    assert_eq!(location()["logicalLocations"][0]["name"], "get_a");
    for name in ["cmd/main.go", "go.mod", "toolvet.toml"] {
        scratch.write(name, "");
        assert_eq!(location()["physicalLocation"]["artifactLocation"]["uri"], name);
    }
}

#[test]
fn a_lone_carriage_return_is_a_declared_line_end() {
    let scratch = Scratch::new().with("tools.json", MIXED.replace('\n', "\r"));
    let run = &scratch.toolvet("check --select hidden-text --format sarif").json()["runs"][0];
    assert_eq!(run["results"][0]["locations"][0]["physicalLocation"]["region"]["startLine"], 2);
    assert_eq!(run["newlineSequences"], json!(["\r\n", "\n", "\r"]));
}
