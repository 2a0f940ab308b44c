use serde_json::Value;

use crate::support::Scratch;
use crate::{NOTES, list, notes, undescribed};

const CHECK: &str = "check --baseline base.json --format json --fail-on warning";

fn accepted(scratch: Scratch) -> Scratch {
    scratch.toolvet(&format!("{CHECK} --update-baseline")).exits(0);
    scratch
}

#[test]
fn a_baseline_survives_reformatting_and_reordering() {
    let scratch = accepted(notes());
    let mut reordered: Value = serde_json::from_str(NOTES).unwrap();
    reordered["tools"].as_array_mut().unwrap().reverse();
    reordered.sort_all_objects();
    scratch.write("notes.json", reordered.to_string());
    assert!(scratch.toolvet(CHECK).exits(0).findings().is_empty());
}

#[test]
fn new_findings_fail_and_fixed_ones_are_reported() {
    let scratch = accepted(Scratch::new().with("a.json", list([undescribed("get_a", "id")])));
    scratch.write("a.json", list([undescribed("get_a", "key")]));
    assert_eq!(scratch.toolvet(CHECK).exits(1).rules(), ["missing-param-description", "unused-ignore"]);
}

#[test]
fn a_partial_run_leaves_the_other_entries_alone() {
    let scratch = accepted(notes().with("a.json", list([undescribed("get_a", "id")])));
    let whole = scratch.read("base.json");
    scratch.toolvet(&format!("{CHECK} a.json")).exits(0);
    scratch.toolvet(&format!("{CHECK} notes.json --select prose-enum --update-baseline")).exits(0);
    assert_eq!(scratch.read("base.json"), whole);
    std::fs::remove_file(scratch.path().join("a.json")).unwrap();
    assert_eq!(scratch.toolvet(CHECK).rules(), ["unused-ignore"]);
}

#[test]
fn a_broken_baseline_is_refused_and_not_overwritten() {
    for (text, cause) in [
        ("{\"version\": 1,\n\"findings\": [}", "base.json:2"),
        (r#"{"version": 1, "findings": [{"rule": "a"}]}"#, "missing field"),
        (r#"{"version": 2, "findings": []}"#, "upgrade toolvet"),
        (r#"{"tools": []}"#, "version"),
    ] {
        let scratch = notes().with("base.json", text);
        scratch.toolvet(CHECK).refuses(&[cause]);
        scratch.toolvet(&format!("{CHECK} --update-baseline")).refuses(&[cause]);
        assert_eq!(scratch.read("base.json"), text);
    }
    notes().toolvet(CHECK).refuses(&["base.json", "--update-baseline"]);
}

#[test]
fn a_baseline_from_source_covers_the_running_server() {
    let source = r#"
        import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
        import { z } from "zod";
        const server = new McpServer({ name: "harbour", version: "1.2.0" });
        server.registerTool("get_a", { inputSchema: { key: z.string() } }, async ({ key }) => key);
    "#;
    let scratch = accepted(Scratch::new().with("package.json", "{}").with("index.ts", source));
    let served = scratch.toolvet("export").json()["tools"].to_string();
    let elsewhere = Scratch::new().with("tools.json", served);
    let server = [
        crate::support::example("probe-server").display().to_string(),
        format!("tools={}", elsewhere.path().join("tools.json").display()),
    ];
    let live = |flags: &str| {
        let line = format!("{flags} --select missing-tool-description,missing-param-description . --");
        scratch.run(line.split_whitespace().chain(server.iter().map(String::as_str)))
    };
    let about_the_tool =
        |flags| live(flags).findings().iter().filter(|found| found["subject"]["name"] == "get_a").count();
    assert_eq!((about_the_tool("check --format json"), about_the_tool(CHECK)), (2, 0));
    let entries = scratch.read("base.json").matches("get_a").count();
    live(&format!("{CHECK} --update-baseline")).exits(0);
    assert_eq!(scratch.read("base.json").matches("get_a").count(), entries);
}
