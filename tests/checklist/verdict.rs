use super::*;

fn undescribed() -> String {
    edited(tool(), "/description", json!(""))
}

#[test]
fn without_a_probe_the_live_items_are_not_passed() {
    let run = checklist(&project(), "").exits(0);
    assert_eq!(run.findings(), [] as [Value; 0]);
    assert_eq!(ids_with(&run, "not-checked"), ["transport", "errors", "coverage"]);
    assert_eq!(run.json()["checklist"]["verdict"], "incomplete");
    assert!(run.json()["checklist"]["next"][0]["text"].as_str().unwrap().contains("--probe"));
}

#[test]
fn the_gate_decides_whether_a_warning_fails_an_item() {
    let scratch = project().with("tools.json", undescribed());
    assert_eq!(item(&checklist(&scratch, "").exits(0), "described")["status"], "warn");
    let run = checklist(&scratch, "--fail-on warning").exits(1);
    assert_eq!(ids_with(&run, "fail"), ["described"]);
    let first = item(&run, "described")["findings"][0].as_u64().unwrap();
    assert_eq!(run.findings()[first as usize]["rule"], "missing-tool-description");
}

#[test]
fn an_error_is_no_pass_even_where_nothing_fails_the_run() {
    let run = checklist(&project().with("package.json", "{"), "--fail-on never").exits(0);
    assert_eq!(run.json()["checklist"]["verdict"], "not-ready");
}

#[test]
fn an_ignore_changes_the_status_and_not_the_figures() {
    let mut tool = tool();
    tool.as_object_mut().unwrap().remove("outputSchema");
    let ignore = "[[ignore]]\nrule = \"missing-output-schema\"\nreason = \"Plain text only\"\n";
    let scratch = project().with("tools.json", tool.to_string());
    assert_eq!(item(&checklist(&scratch, ""), "output")["status"], "info");
    let output = item(&checklist(&scratch.with("toolvet.toml", ignore), ""), "output");
    assert_eq!(output["status"], "pass");
    assert_eq!(output["detail"], "0 enforceable (0%), 0 vacuous, 1 without a schema");
}

#[test]
fn a_baseline_is_shared_with_check_and_goes_stale_only_in_a_checklist() {
    let scratch = project().with("package.json", edited(package(), "/license", json!("")));
    checklist(&scratch, "--baseline base.json --update-baseline").exits(0);
    assert_eq!(item(&checklist(&scratch, "--baseline base.json"), "metadata")["status"], "pass");
    scratch.write("package.json", package().to_string());
    assert!(scratch.toolvet("check --format json --baseline base.json").findings().is_empty());
    assert_eq!(item(&checklist(&scratch, "--baseline base.json"), "other")["status"], "warn");
}

#[test]
fn rules_that_are_off_leave_their_item_unchecked() {
    let scratch =
        project().with("toolvet.toml", "[rules]\npackage = \"off\"\nincomplete-description = \"off\"\n");
    let unchecked = ids_with(&checklist(&scratch, "--ignore text"), "not-checked");
    for id in ["text", "axes", "manifests", "registry"] {
        assert!(unchecked.iter().any(|found| found == id), "{id} is not in {unchecked:?}");
    }
}

#[test]
fn a_tool_that_was_read_in_part_is_not_passed() {
    let source = r#"
        import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
        import { shape } from "some-library";
        const server = new McpServer({ name: "harbour", version: "1.2.0" });
        server.registerTool("get_tides", { description: "Returns today's tides.", inputSchema: shape }, async () => ({}));
    "#;
    assert_eq!(
        item(&checklist(&Scratch::new().with("index.ts", source), ""), "schemas")["status"],
        "not-checked"
    );
}

#[test]
fn the_next_steps_are_three_and_start_with_what_blocks_ready() {
    let scratch = project().with("tools.json", undescribed()).with("cli.js", "run()");
    let report = checklist(&scratch, "").exits(1).json();
    let next = report["checklist"]["next"].as_array().unwrap();
    let rule = |step: &Value| {
        step["finding"].as_u64().map(|index| report["findings"][index as usize]["rule"].clone())
    };
    assert_eq!(
        next.iter().map(rule).collect::<Vec<_>>(),
        [Some(json!("broken-entry-point")), None, Some(json!("missing-tool-description"))]
    );
}

#[test]
fn each_client_has_its_own_verdict() {
    let name = "get_tides_for_each_of_the_harbours_along_the_northern_coasts";
    let scratch = project().with("tools.json", edited(tool(), "/name", json!(name)));
    let run = checklist(&scratch, "--target cursor,openai").exits(1);
    assert_eq!(ids_with(&run, "fail"), ["client:cursor"]);
    assert_eq!(item(&run, "client:openai")["status"], "pass");
}

#[test]
fn an_effect_that_is_neither_declared_nor_plain_is_not_passed() {
    let tool =
        json!({ "name": "knots", "description": "Converts knots.", "inputSchema": { "type": "object" } });
    let run = checklist(&project().with("tools.json", tool.to_string()), "");
    assert_eq!(item(&run, "effects")["status"], "not-checked");
    assert!(run.json()["checklist"]["next"][0]["text"].as_str().unwrap().contains("on `knots`"));
}

#[test]
fn an_item_that_passes_only_through_a_baseline_says_so() {
    let scratch = project().with("tools.json", undescribed());
    checklist(&scratch, "--baseline base.json --update-baseline").exits(0);
    let run = checklist(&scratch, "--baseline base.json");
    assert_eq!(item(&run, "described")["detail"], "only through the baseline, which accepts 1 finding");
    assert_eq!(item(&run, "text")["detail"], "");
}

#[test]
fn a_minimum_level_changes_no_status() {
    let scratch = project().with("tools.json", undescribed()).with("cli.js", "run()");
    let run = checklist(&scratch, "--min-level error").exits(1);
    assert_eq!(run.rules(), ["broken-entry-point"]);
    assert_eq!(
        (&item(&run, "described")["status"], &item(&run, "described")["findings"]),
        (&json!("warn"), &json!([]))
    );
    assert_eq!(item(&run, "entry-point")["findings"], json!([0]));
}
