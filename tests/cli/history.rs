//! Git refs in `diff` and `check --since`.

use crate::support::{Run, Scratch};
use crate::{list, undescribed};

fn released() -> Scratch {
    Scratch::new().with("mcp/tools.json", list([undescribed("get_a", "key")])).committed("v1")
}

fn subjects(run: &Run) -> Vec<String> {
    run.findings().iter().map(|found| found["subject"]["name"].as_str().unwrap().into()).collect()
}

#[test]
fn either_side_of_a_diff_may_be_a_ref() {
    let scratch = released().with("mcp/tools.json", list([undescribed("get_b", "key")])).committed("v2");
    for line in
        ["v1 .", "v1 mcp", "v1 mcp/tools.json", "v1 v2", ". v1", "v1:mcp/tools.json HEAD:./mcp/tools.json"]
    {
        let text = scratch.toolvet(&format!("diff {line}")).exits(1).stdout;
        assert!(text.contains("2 changes: 1 breaking"), "{line}: {text}");
    }
    assert_eq!(scratch.toolvet("diff v2 .").exits(0).stdout, "No changes.\n");
    assert_eq!(scratch.git("status --porcelain"), "");
}

#[test]
fn a_fault_in_a_commit_is_named_by_its_ref() {
    let scratch = released().with("mcp/tools.json", "{\"tools\": [").committed("v2").with("new.json", "[]");
    scratch.toolvet("diff v2:mcp/tools.json new.json").refuses(&["v2:mcp/tools.json"]);
    scratch.toolvet("diff v1 new.json").refuses(&["`v1` has no `new.json`"]);
    scratch.toolvet("diff v9 .").refuses(&["no such file, folder or Git ref"]);
    scratch.toolvet("check --since v9").refuses(&["no commit `v9`"]);
    crate::notes().toolvet("check --since v1").refuses(&["not in a Git checkout"]);
}

#[test]
fn since_reports_only_what_the_change_brought() {
    let ignore = "[[ignore]]\nrule = 'prose-enum'\nreason = 'Stale'";
    let scratch = released().with("toolvet.toml", ignore);
    let check = || scratch.toolvet("check --since v1 --format json --fail-on warning");
    assert_eq!(subjects(&check().exits(0)), [] as [&str; 0]);
    scratch.write("mcp/tools.json", list([undescribed("get_b", "mode"), undescribed("get_a", "key")]));
    assert_eq!(subjects(&check().exits(1)), ["get_b"]);
    assert!(scratch.toolvet("check --since v1").stdout.contains("leaves out 2 older findings"));
}

#[test]
fn since_starts_where_the_branches_parted() {
    let scratch = released().with("mcp/tools.json", list([])).committed("mended");
    scratch.git("checkout --quiet v1");
    assert!(scratch.toolvet("check --since mended --format json").findings().is_empty());
}
