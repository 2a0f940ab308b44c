use crate::support::Scratch;
use crate::{coverage, live_findings, probe};

#[test]
fn an_unreached_tool_is_advice_that_names_the_value_to_supply() {
    let run = probe(&Scratch::new(), "--format json", "locked").exits(0);
    let [finding] = &live_findings(&run)[..] else { panic!("{}", run.stdout) };
    assert_eq!((&finding["rule"], &finding["level"]), (&"unreached-tool".into(), &"info".into()));
    assert!(finding["help"].as_str().unwrap().contains("--arg get_voucher.voucher_id=VALUE"));
    let gated = Scratch::new().with("toolvet.toml", "[rules]\nunreached-tool = { min-coverage = 100 }");
    probe(&gated, "", "locked").exits(1);
    probe(&gated, "--arg get_voucher.voucher_id=spring", "locked").exits(0);
}

#[test]
fn values_come_from_a_flag_the_configuration_or_a_dictionary() {
    let dictionary = Scratch::new().with("values.json", r#"{"get_voucher": {"voucher_id": "spring"}}"#);
    let configured =
        Scratch::new().with("toolvet.toml", "[probe.values.get_voucher]\nvoucher_id = \"spring\"");
    let overridden = Scratch::new().with("toolvet.toml", "[probe.values.get_voucher]\nvoucher_id = \"old\"");
    for (scratch, options) in [
        (dictionary, "--dictionary values.json"),
        (configured, ""),
        (overridden, "--arg get_voucher.voucher_id=spring"),
    ] {
        let entry = coverage(&probe(&scratch, &format!("--format json {options}"), "locked"), "get_voucher");
        assert_eq!((&entry["status"], &entry["sources"][0]), (&"ok".into(), &"supplied".into()), "{options}");
    }
}

#[test]
fn bad_options_are_refused_with_their_cause() {
    let scratch = Scratch::new().with("values.json", "[]");
    probe(&scratch, "--dictionary values.json", "").refuses(&["is not a dictionary"]);
    probe(&scratch, "--replay values.json", "").refuses(&["cannot replay", "--record"]);
    probe(&scratch, "--arg voucher_id=1", "").refuses(&["TOOL.PARAM=VALUE"]);
    probe(&scratch, "--reset false", "").refuses(&["reset command failed"]);
    scratch.toolvet("probe").refuses(&["no server is named"]);
}

#[test]
fn a_probe_that_checked_nothing_is_not_clean() {
    let scratch = Scratch::new();
    probe(&scratch, "--deny-tool list_*,get_*,greet", "")
        .refuses(&["every tool was skipped", "--allow-writes"]);
    probe(&scratch, "--deny-tool list_*,get_order,get_note,greet", "locked").refuses(&["--arg get_voucher."]);
}

#[test]
fn the_text_report_ends_with_a_scorecard() {
    let run = probe(&Scratch::new(), "", "locked").exits(0);
    for line in [
        "unreached  get_voucher",
        "skipped    `delete_note`: destructive",
        "Reached 6 of 10 tools, 1 of 1 prompt",
    ] {
        assert!(run.stdout.contains(line), "{}", run.stdout);
    }
    assert_eq!(run.stderr, "", "progress is for a terminal");
}

#[test]
fn a_task_is_followed_to_its_result_and_a_question_is_declined() {
    for (flag, tool) in [("task", "count_stock"), ("modern", "get_advice")] {
        assert_eq!(coverage(&probe(&Scratch::new(), "--format json", flag), tool)["status"], "ok");
    }
}

#[cfg(unix)]
#[test]
fn reset_runs_before_each_sequence() {
    let scratch = Scratch::new().with("reset.sh", "echo >> resets");
    scratch
        .run(
            [
                vec!["probe".into(), "--reset=sh reset.sh".into()],
                crate::arguments("--allow-writes --cases 3", "")[1..].to_vec(),
            ]
            .concat(),
        )
        .exits(0);
    assert_eq!(scratch.read("resets").lines().count(), 4);
}

#[cfg(unix)]
#[test]
fn ctrl_c_still_reports_what_was_found() {
    use std::process::{Command, Stdio};
    let scratch = Scratch::new();
    let mut command = scratch.command(crate::arguments("--format json --timeout 600", "hang epoch"));
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    while !crate::calls_to(&scratch, "greet").iter().any(|call| !call.to_string().is_ascii()) {
        std::thread::sleep(std::time::Duration::from_millis(200));
    }
    assert!(Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap().success());
    let run = crate::support::Run::from(child.wait_with_output().unwrap()).refuses(&["interrupted"]);
    assert_eq!(run.findings_of("description-drift").len(), 1);
}

#[test]
fn tasks_are_used_as_the_server_declares_them() {
    let recorded = |options: &str, flags| {
        let scratch = Scratch::new();
        let run = probe(&scratch, &format!("--format json --cases 0 --record run.jsonl {options}"), flags);
        (coverage(&run, "count_stock")["status"] == "ok", scratch.read("run.jsonl"))
    };
    assert!(recorded("", "task modern").0);
    assert!(!recorded("", "task undeclared").1.contains(r#""task":{"ttl""#));
    assert!(recorded("--timeout 2", "task endless").1.contains("tasks/cancel"));
}

#[test]
fn a_notice_is_in_the_report_and_in_the_transcript() {
    let scratch = Scratch::new();
    let live = probe(&scratch, "--format json --record run.jsonl --arg nothing.a=1", "").json();
    assert!(live["notices"].to_string().contains("went unused"), "{}", live["notices"]);
    assert_eq!(scratch.toolvet("check run.jsonl --format json").json()["notices"], live["notices"]);
}

#[test]
fn a_server_that_toolvet_does_not_start_cannot_be_sandboxed() {
    let own = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let line = format!("probe --sandbox --url http://{}/mcp", own.local_addr().unwrap());
    Scratch::new().toolvet(&line).refuses(&["only a stdio server", "-- COMMAND"]);
}
