//! What a probe learns in the sandbox, from a server whose requests toolvet answers.

use std::net::TcpListener;
use std::process::Command;

use serde_json::{Value, json};

use crate::environment::Environment;
use crate::support::{Background, Run, Scratch, fixture};

const API: &str = "https://api.example.invalid";

fn boards() -> Scratch {
    Scratch::new().with_copy_of(&fixture("sandboxed"))
}

fn probe(scratch: &Scratch, flags: &str, server: &str) -> Run {
    scratch.toolvet(&format!("probe --format json {flags} -- python3 -B boards.py {server}"))
}

/// The errors and warnings that calls showed, as "rule tool: message".
fn findings(run: &Run) -> Vec<String> {
    let live =
        run.findings().into_iter().filter(|found| found["level"] != "info" && found["evidence"] != json!([]));
    let line = |found: Value| format!("{} {}: {}", found["rule"], found["subject"]["name"], found["message"]);
    let mut lines: Vec<String> = live.map(|found| line(found).replace('"', "")).collect();
    lines.sort();
    lines
}

fn row(run: &Run, tool: &str) -> Value {
    run.json()["coverage"].as_array().unwrap().iter().find(|row| row["name"] == tool).unwrap().clone()
}

#[test]
fn the_clean_twin_is_blamed_for_no_made_up_reply() {
    let scratch = boards().with("toolvet.toml", "[probe]\nsandbox = true\n");
    let run = probe(&scratch, "--deny-tool create_card", API);
    assert_eq!(findings(&run), [""; 0]);
    let statuses = ["list_cards", "get_owner", "create_card"].map(|tool| row(&run, tool)["status"].clone());
    assert_eq!(statuses, ["ok", "traced", "skipped"]);
    assert_eq!(row(&run, "close_list")["effects"], json!(["PUT /lists/{list_id}/closed"]));
    assert!(!scratch.path().join("calls.log").exists());
}

#[test]
fn each_fault_is_found_and_kept_as_evidence() {
    let scratch = boards();
    let flags = "--sandbox --record run.jsonl --har run.har --report-dir reports";
    let found = findings(&probe(&scratch, flags, &format!("{API} saves drifts hides forgets trusts")));
    let starts = [
        "description-drift list_cards: `limit` is said to default to `20`, but leaving it out sends `50`",
        "read-only-writes get_report: the tool is marked read-only, but it writes `report.txt`",
        "unescaped-argument close_list: `list_id` goes into a URL's path",
        "unused-param create_card: `note`",
        "upstream-fault-hidden list_cards: when `api.example.invalid` answers 503",
    ];
    assert!(
        found.len() == 5 && found.iter().zip(starts).all(|(line, start)| line.starts_with(start)),
        "{found:#?}"
    );
    assert_eq!(findings(&scratch.toolvet("check run.jsonl --format json")), found);
    assert_eq!(findings(&probe(&scratch, "--sandbox --replay run.jsonl", &format!("{API} trusts"))).len(), 1);
    assert!(scratch.read("run.har").contains(r#""url": "https://api.example.invalid/cards""#));
    assert!(scratch.read("reports/toolvet.html").contains("PUT /lists/{list_id}/closed"));
}

#[test]
fn a_plain_probe_rehearses_so_that_a_wrong_hint_writes_nothing() {
    for (fault, deed) in [("saves", "writes `report.txt`"), ("deletes", "sends `DELETE /reports/1`")] {
        let (scratch, mock) = (boards(), TcpListener::bind("127.0.0.1:0").unwrap());
        let server = format!("http://{} {fault}", mock.local_addr().unwrap());
        let run = probe(&scratch, "--deny-tool list_cards,get_owner", &server).exits(1);
        assert!(matches!(&findings(&run)[..], [only] if only.ends_with(deed)), "{}", run.stdout);
        mock.set_nonblocking(true).unwrap();
        assert!(mock.accept().is_err());
        assert!(["report.txt", "calls.log"].iter().all(|file| !scratch.path().join(file).exists()));
    }
}

#[test]
fn a_reader_that_only_logs_is_then_called_for_real() {
    let scratch = boards();
    let run = probe(&scratch, "--deny-tool list_cards,get_owner", API);
    assert_eq!(row(&run, "get_report")["status"], "ok");
    assert!(scratch.path().join("calls.log").exists());
    assert!(run.json()["notices"].to_string().contains("--sandbox"));
    probe(&scratch, "--deny-tool get_*,list_*", API).refuses(&["or add `--sandbox`"]);
}

#[test]
fn a_tool_whose_words_settle_nothing_is_called_if_it_rehearses_as_a_reader() {
    let run = probe(&boards(), "--deny-tool get_*,list_*", &format!("{API} vague"));
    assert_eq!(["convert", "render"].map(|tool| row(&run, tool)["status"].clone()), ["ok", "skipped"]);
}

#[test]
fn the_checklist_says_what_rests_on_made_up_replies() {
    let run = boards().toolvet(&format!("checklist --probe --sandbox -- python3 -B boards.py {API}"));
    assert!(
        run.stdout.contains("5 of 5 tools") && run.stdout.contains("on made-up replies"),
        "{}",
        run.stdout
    );
}

#[test]
fn a_database_is_reported_once_and_blamed_on_nobody() {
    let run = probe(&boards(), "--sandbox", &format!("{API} database"));
    assert_eq!((findings(&run).len(), run.findings_of("unreached-tool").len()), (0, 0));
    assert_eq!(run.json()["notices"].to_string().matches("`db.example.invalid:5432`").count(), 1);
    assert_eq!(row(&run, "count_rows")["status"], "unreached");
}

#[test]
fn every_usual_client_reaches_the_stand_in() {
    let clients = Environment::named("http-clients");
    let scratch = clients.scratch().with_copy_of(&fixture("sandboxed"));
    Run::of(Command::new("cc").args(["-static", "static.c", "-o", "static"]).current_dir(scratch.path()))
        .exits(0);
    let python = clients.program("python");
    let run = scratch.run([
        "probe",
        "--sandbox",
        "--format",
        "json",
        "--",
        &python,
        "clients.py",
        "node",
        "./static",
    ]);
    for client in ["httpx", "requests", "fetch", "axios", "address", "static"] {
        let row = row(&run, &format!("get_{client}"));
        assert_eq!((&row["status"], &row["effects"]), (&json!("ok"), &json!([format!("GET /{client}")])));
    }
}

#[test]
fn outside_the_sandbox_a_503_arrives_inside_tls() {
    let scratch = boards();
    let certify = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=localhost";
    Run::of(Command::new("openssl").args(certify.split(' ')).current_dir(scratch.path())).exits(0);
    let script = "const options = { key: fs.readFileSync('key.pem'), cert: fs.readFileSync('cert.pem') };
        const server = https.createServer(options, (_, response) => response.end('{\"cards\": [1]}'));
        server.listen(0, '127.0.0.1', () => console.log(`localhost:${server.address().port}`));";
    let upstream = Background::start(Command::new("node").args(["-e", script]).current_dir(scratch.path()));
    let flags = "--fault-upstream --deny-tool get_* --env SSL_CERT_FILE=cert.pem --allow-host localhost";
    let found = findings(&probe(&scratch, flags, &format!("https://{} hides", upstream.address)));
    assert!(
        found.iter().any(|line| line.contains("answers 503, `list_cards` reports success")),
        "{found:#?}"
    );
}

#[test]
fn optional_arguments_that_clash_are_left_out() {
    let server = "from serving import serve, tool\n\
        @tool('Deletes drafts.', board_id={'type': 'string'}, list_id={'type': 'string'})\n\
        def delete_drafts(**given):\n    assert len(given) < 2, 'they exclude each other'\n    return 'Done.'\n\
        serve()\n";
    let run = probe(&boards().with("boards.py", server), "--sandbox", "");
    assert_eq!(row(&run, "delete_drafts")["status"], "ok");
}
