use super::*;

/// Against the probe's fixture shop, which gives its version as 1.
fn live(scratch: &Scratch, flags: &str) -> Run {
    let words = format!("checklist --format json {flags} --");
    let server = support::example("probe-server").display().to_string();
    scratch.run(words.split_whitespace().chain([server.as_str(), "log=calls.log"]))
}

#[test]
fn without_the_flag_no_tool_is_called() {
    let scratch = project();
    let run = live(&scratch, "").exits(0);
    assert!(!scratch.path().join("calls.log").exists());
    assert_eq!(item(&run, "transport")["status"], "not-checked");
    assert_eq!(item(&run, "versions")["status"], "warn");
    live(&scratch, "--allow-writes").refuses(&["--probe"]);
}

#[test]
fn tools_that_the_probe_may_not_call_are_not_counted_as_reached() {
    let run = live(&project(), "--probe").exits(0);
    assert_eq!(item(&run, "transport")["status"], "pass");
    assert_eq!(item(&run, "coverage")["status"], "not-checked");
    assert_eq!(run.json()["checklist"]["verdict"], "incomplete");
}

#[test]
fn it_is_ready_once_everything_was_checked() {
    let run = live(&project(), "--probe --allow-destructive").exits(0);
    assert_eq!(run.json()["checklist"]["verdict"], "ready", "{:?}", ids_with(&run, "not-checked"));
}

#[test]
fn a_probe_that_calls_nothing_does_not_pass() {
    let run = live(&project(), "--probe --deny-tool *").refuses(&["skipped"]);
    assert_eq!(item(&run, "errors")["status"], "not-checked");
}

#[test]
fn a_first_release_is_ready_without_a_registry_entry() {
    let scratch = project();
    std::fs::remove_file(scratch.path().join("server.json")).unwrap();
    let run = live(&scratch, "--probe --allow-destructive").exits(0);
    assert_eq!(ids_with(&run, "not-applicable"), ["registry"]);
    assert_eq!(run.json()["checklist"]["verdict"], "ready");
}
