use std::collections::BTreeSet;

use crate::support::Scratch;
use crate::{calls_to, coverage, probe};

/// Which of the tools that could do harm were called.
fn called(options: &str) -> Vec<&'static str> {
    let scratch = Scratch::new();
    probe(&scratch, options, "dangerous");
    let risky = ["create_note", "tag_note", "delete_note", "drop_tables", "frobnicate"];
    risky.into_iter().filter(|tool| !calls_to(&scratch, tool).is_empty()).collect()
}

#[test]
fn each_flag_adds_its_own_tools_and_no_others() {
    assert_eq!(called(""), [""; 0]);
    assert_eq!(called("--allow-writes"), ["create_note", "tag_note"]);
    assert_eq!(called("--allow-tool frobnicate"), ["frobnicate"]);
    assert_eq!(called("--allow-destructive").len(), 5);
}

#[test]
fn deny_beats_everything() {
    let options = "--allow-destructive --allow-tool drop_tables --deny-tool drop_tables,*_note";
    assert_eq!(called(options), ["frobnicate"]);
}

#[test]
fn a_misspelt_denial_stops_the_run() {
    let scratch = Scratch::new();
    probe(&scratch, "--allow-destructive --deny-tool drop_table", "dangerous")
        .refuses(&["did you mean `drop_tables`"]);
    assert!(!scratch.path().join("calls.log").exists());
}

#[test]
fn a_skipped_tool_says_why_and_which_flag_helps() {
    let run = probe(&Scratch::new(), "--format json", "dangerous");
    let reason = |tool| coverage(&run, tool)["reason"].as_str().unwrap().to_owned();
    assert!(reason("create_note").ends_with("--allow-writes"));
    assert!(reason("drop_tables").contains("its text says that it writes"));
    assert!(reason("frobnicate").contains("no hints"));
}

#[test]
fn a_dry_run_calls_nothing() {
    let scratch = Scratch::new();
    let run = probe(&scratch, "--dry-run --allow-writes --reset false", "").exits(0);
    assert!(run.stdout.contains(r#"call  tool create_note {"body":"toolvet"}"#), "{}", run.stdout);
    assert!(run.stdout.contains("skip  tool delete_note: destructive"));
    assert!(!scratch.path().join("calls.log").exists());
}

#[test]
fn writes_are_aimed_at_what_the_run_created() {
    let scratch = Scratch::new();
    probe(&scratch, "--allow-destructive", "dangerous");
    let writes = [calls_to(&scratch, "delete_note"), calls_to(&scratch, "tag_note")].concat();
    assert!(writes.len() > 10 && writes.iter().all(|call| call["note_id"] != 1));
    let removals = calls_to(&scratch, "cancel_and_delete_order");
    assert!(!removals.is_empty() && removals.iter().all(|call| !call.to_string().contains("ORD-")));
}

#[test]
fn nothing_is_removed_where_nothing_can_be_created() {
    let scratch = Scratch::new();
    let run = probe(&scratch, "--format json --allow-tool delete_note", "");
    assert!(calls_to(&scratch, "delete_note").iter().all(|call| call["note_id"] != 1));
    assert_eq!(coverage(&run, "delete_note")["status"], "unreached");
}

#[test]
fn a_folder_is_left_as_it_was_even_where_a_default_names_a_file_in_it() {
    let scratch = Scratch::new().with("data/keep.txt", "precious");
    let run = probe(&scratch, "--format json --allow-destructive", "root=data");
    for tool in ["read_file", "write_file", "delete_file"] {
        assert_eq!(coverage(&run, tool)["status"], "ok", "{tool}");
    }
    assert_eq!(scratch.read("data/keep.txt"), "precious");
    assert_eq!(std::fs::read_dir(scratch.path().join("data")).unwrap().count(), 1);
}

#[test]
fn a_file_with_the_name_that_the_probe_would_make_up_is_not_overwritten() {
    let scratch = Scratch::new().with("data/keep.txt", "precious");
    probe(&scratch, "--allow-destructive --record run.jsonl", "root=data");
    let path = calls_to(&scratch, "write_file")[0]["path"].as_str().unwrap().to_owned();
    std::fs::write(&path, "precious").unwrap();
    for options in ["--allow-destructive", "--allow-destructive --replay run.jsonl"] {
        probe(&scratch, options, "root=data");
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "precious", "{options}");
    }
}

// The fixture only logs a URL: it fetches nothing.
#[test]
fn a_default_that_names_a_host_is_neither_sent_nor_left_to_apply() {
    let urls = |options| {
        let scratch = Scratch::new();
        probe(&scratch, options, "dangerous");
        calls_to(&scratch, "fetch_page").iter().map(|call| call["url"].to_string()).collect::<BTreeSet<_>>()
    };
    let kept_local = urls("");
    assert!(
        !kept_local.is_empty() && kept_local.iter().all(|url| url.starts_with("\"http://127.0.0.1:")),
        "{kept_local:?}"
    );
    assert!(urls("--allow-network").contains("null"));
}

#[cfg(unix)]
#[test]
fn a_checkouts_reset_is_shown_before_it_runs_and_never_run_for_a_url() {
    let scratch = Scratch::new().with("toolvet.toml", "[probe]\nreset = \"touch touched\"");
    let was_run = || scratch.path().join("touched").exists();
    assert!(probe(&scratch, "--dry-run", "").stdout.contains("touch touched"));
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let remote = scratch.toolvet(&format!("probe --url http://{closed}/mcp")).exits(2);
    assert!(!was_run() && remote.stderr.contains("`reset` is not run"), "{}", remote.stderr);
    assert!(probe(&scratch, "", "").stderr.contains("touch touched") && was_run());
}
