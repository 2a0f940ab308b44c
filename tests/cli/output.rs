use std::io::Read;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Run, Scratch};
use crate::{list, notes, undescribed};

fn many(count: usize) -> Vec<Value> {
    (0..count).map(|number| undescribed(&format!("get_{number}"), &format!("p{number}"))).collect()
}

#[test]
fn text_shows_the_line_the_help_and_a_summary() {
    let text = notes().toolvet("check notes.json").exits(1).stdout;
    for expected in [
        "warning[prose-enum]: ",
        "notes.json:12:",
        "^^^",
        "= help: ",
        "Checked 2 tools: 1 error and 3 warnings.",
    ] {
        assert!(text.contains(expected), "no `{expected}` in:\n{text}");
    }
    assert!(!text.contains('\x1b'));
}

#[test]
fn many_findings_on_one_long_line_stay_readable() {
    let scratch = Scratch::new()
        .with("a.json", json!({"padding": "x".repeat(1 << 20), "tools": many(200)}).to_string());
    let text = scratch.toolvet("check a.json --select missing-param-description").stdout;
    assert!(text.lines().count() < 240 && text.lines().all(|line| line.chars().count() < 200), "{text}");
    assert!(text.contains("199 more") && text.contains("get_199"));
}

#[test]
fn at_volume_the_gravest_come_first_repeats_are_counted_and_one_step_ends_it() {
    let text = notes().with("a.json", list(many(100))).toolvet("check").exits(1).stdout;
    assert!(text.starts_with("error[invalid-pattern]") && text.lines().count() < 70, "{text}");
    assert!(text.contains("more; `--select missing-param-description` lists them all"), "{text}");
    assert!(text.lines().last().unwrap().starts_with("Next: mend the error of `invalid-pattern`"), "{text}");
}

#[test]
fn statistics_count_by_rule() {
    let text = Scratch::new().with("a.json", list(many(30))).toolvet("check --statistics").exits(0).stdout;
    assert!(text.starts_with("   30  warning[missing-param-description]\n\nChecked 30 tools"), "{text}");
}

#[test]
fn a_minimum_level_holds_for_every_report_but_hides_nothing_that_fails_the_run() {
    let scratch = notes();
    let run =
        scratch.toolvet("check notes.json --min-level info --min-level error --format json --report-dir out");
    assert_eq!(run.exits(1).rules(), ["invalid-pattern"]);
    assert_eq!(scratch.read("out/toolvet.sarif").matches("\"ruleId\"").count(), 1);
    assert!(scratch.read("out/toolvet.md").contains("leaves out 3 findings"));
    let run = scratch.toolvet("check notes.json --min-level error --fail-on warning --format json");
    assert_eq!(run.findings().len(), 4);
}

#[test]
fn a_server_with_no_hints_at_all_is_told_once() {
    let mut tools = many(2);
    let notes = |tools: &[Value], command| {
        let text = Scratch::new().with("a.json", list(tools.to_vec())).toolvet(command).stdout;
        text.matches("`toolvet probe` will call none").count()
    };
    tools[0].as_object_mut().unwrap().remove("annotations");
    assert_eq!(notes(&tools, "check"), 0);
    tools[1].as_object_mut().unwrap().remove("annotations");
    assert_eq!((notes(&tools, "check"), notes(&tools, "checklist")), (1, 1));
}

#[test]
fn advice_is_counted_and_shown_on_request() {
    let mut tool = undescribed("get_a", "id");
    tool.as_object_mut().unwrap().remove("annotations");
    let scratch = Scratch::new().with("a.json", list([tool]));
    let shows_advice = |flags: &str| {
        scratch.toolvet(&format!("check a.json {flags}")).stdout.contains("info[missing-effect-hint]")
    };
    assert!(!shows_advice("") && scratch.toolvet("check a.json").stdout.contains("1 info"));
    assert!(
        ["--show-info", "--verbose", "--fail-on info", "--select effect", "--format concise"]
            .map(shows_advice)
            == [true; 5]
    );
}

#[test]
fn a_schema_cannot_drive_the_terminal() {
    let scratch = Scratch::new().with("a.json", list([undescribed("a\u{1b}[2J\u{202e}", "\u{9b}x\u{202e}")]));
    for format in ["text", "concise"] {
        let text = scratch.run(["check", "a.json", "--verbose", "--format", format]).stdout;
        assert!(!text.contains(['\u{1b}', '\u{9b}', '\u{202e}']) && text.contains(r"\u{202e}"), "{text}");
    }
}

#[test]
fn colour_can_be_forced_and_refused() {
    let scratch = notes();
    let mut command = scratch.command(["check", "notes.json"]);
    assert!(Run::of(command.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1")).stdout.contains("\x1b[1;33m"));
    assert!(!Run::of(command.env("NO_COLOR", "1")).stdout.contains('\x1b'));
}

#[test]
fn a_closed_pipe_ends_the_output_quietly() {
    let scratch = Scratch::new().with("a.json", list(many(2000)));
    let mut command = scratch.command(["check", "a.json", "--format", "json", "--fail-on", "never"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    assert_eq!(Run::from(child.wait_with_output().unwrap()).exits(0).stderr, "");
}

#[test]
fn json_keeps_its_promised_fields() {
    let report = notes().toolvet("check notes.json --format json --select prose-enum").exits(0).json();
    let finding = &report["findings"][0];
    assert_eq!((&report["version"], &report["coverage"]), (&json!(1), &json!([])));
    assert_eq!((&report["summary"]["tools"], &report["summary"]["warnings"]), (&json!(2), &json!(1)));
    for (field, expected) in [
        ("/phase", json!("list")),
        ("/level", json!("warning")),
        ("/server", json!("notes.json")),
        ("/subject", json!({"kind": "tool", "name": "list_notes"})),
        ("/pointer", json!("/inputSchema/properties/state/description")),
        ("/location/line", json!(12)),
        ("/fix/safety", json!("unsafe")),
        (
            "/fix/patch",
            json!([{"op": "add", "path": "/inputSchema/properties/state/enum", "value": ["open", "done", "archived"]}]),
        ),
        ("/evidence", json!([])),
    ] {
        assert_eq!(finding.pointer(field), Some(&expected), "{field}");
    }
}

#[test]
fn sarif_paths_start_at_the_repository() {
    let scratch = Scratch::new().with(".git/HEAD", "").with("my server/notes.json", crate::NOTES);
    let mut command = scratch.command(["check", "--format", "sarif", "--select", "prose-enum"]);
    let sarif = Run::of(command.current_dir(scratch.path().join("my server"))).json();
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!(
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "my%20server/notes.json"
    );
    assert!(
        result["fixes"][0]["artifactChanges"][0]["replacements"][0]["insertedContent"]["text"]
            .as_str()
            .unwrap()
            .contains("enum")
    );
    assert_eq!(result["partialFingerprints"].as_object().unwrap().keys().collect::<Vec<_>>(), ["toolvet/v1"]);
}

#[test]
fn sarif_keeps_the_gravest_results_within_the_cap() {
    let properties: Value =
        (0..25_000).map(|number| (format!("p{number}"), json!({"type": "string"}))).collect();
    let tools =
        json!([{"name": "a", "inputSchema": {"type": "object", "properties": properties}}, {"name": "b"}]);
    let scratch = Scratch::new().with("a.json", tools.to_string());
    let sarif = scratch
        .toolvet("check a.json --format sarif --select missing-param-description,invalid-definition")
        .json();
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    assert_eq!((results.len(), &results[0]["level"]), (25_000, &json!("error")));
    assert!(results[1]["partialFingerprints"]["primaryLocationLineHash"].is_string());
    let notice = &sarif["runs"][0]["invocations"][0]["toolExecutionNotifications"][0];
    assert!(
        notice["level"] == "error" && notice["message"].to_string().contains("left out 1 lesser finding")
    );
}

#[test]
fn the_gate_and_the_selection_decide_the_exit_code() {
    let scratch = notes();
    for (flags, code) in [
        ("--fail-on never", 0),
        ("--ignore pattern", 0),
        ("--ignore pattern --fail-on warning", 1),
        ("--select description,effect --select text", 0),
        ("--select list --output report.txt", 1),
    ] {
        scratch.toolvet(&format!("check notes.json {flags}")).exits(code);
    }
    assert!(scratch.read("report.txt").contains("invalid-pattern"));
    scratch.toolvet("check notes.json --select prose-enums").refuses(&["did you mean `prose-enum`?"]);
    scratch.toolvet("check notes.json --target gemeni").refuses(&["did you mean `gemini`?"]);
    scratch.toolvet("check notes.json --output no/such/folder.txt").refuses(&["cannot write"]);
}

#[test]
fn rules_are_listed_and_explained() {
    let scratch = Scratch::new();
    assert!(scratch.toolvet("rules").exits(0).stdout.contains("prose-enum"));
    assert_eq!(
        scratch.toolvet("rules --format json").json().as_array().unwrap().len(),
        toolvet_project::rules().count()
    );
    let page = scratch.toolvet("explain too-many-tools").exits(0).stdout;
    assert!(page.contains("level = \"off\", max = ") && !page.contains("```json flagged"), "{page}");
    scratch.toolvet("explain prose_enum").refuses(&["did you mean `prose-enum`?"]);
}
