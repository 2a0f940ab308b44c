use crate::environment::{Environment, official_server};
use crate::support::Scratch;

#[test]
fn the_official_servers_have_their_undescribed_parameters_and_no_error() {
    for (name, argument, tools, undescribed) in [
        ("memory", "", 9, 4),
        ("sequential-thinking", "", 1, 0),
        ("everything", "stdio", 13, 1),
        // Seven warnings on `path` are one.
        ("filesystem", ".", 14, 12),
    ] {
        let server = official_server(name);
        let run = Scratch::new().run(["check", "--format", "json", "--", "node", &server, argument]).exits(0);
        let findings = run.findings_of("missing-param-description");
        let top_level = findings
            .iter()
            .filter_map(|found| found["pointer"].as_str()?.strip_prefix("/inputSchema/properties/"));
        assert_eq!(top_level.filter(|rest| !rest.contains('/')).count(), undescribed, "{name}");
        assert_eq!(run.json()["summary"]["tools"], tools, "{name}");
    }
}

#[test]
fn a_live_finding_shows_a_snippet() {
    let run = Scratch::new().run(["check", "--", "node", &official_server("filesystem"), "."]).exits(0);
    assert!(run.stdout.contains("\"path\": {") && run.stdout.contains("^^^^^^"), "{}", run.stdout);
}

#[test]
fn an_export_lints_as_its_server_does() {
    let (scratch, server) = (Scratch::new(), official_server("everything"));
    scratch.run(["export", "--output", "tools.json", "--", "node", &server, "stdio"]).exits(0);
    let saved = scratch.toolvet("check tools.json --format json --protocol 2025-11-25").exits(0);
    let live = scratch.run(["check", "--format", "json", "--", "node", &server, "stdio"]);
    assert_eq!(saved.json()["summary"], live.json()["summary"]);
    assert_eq!(saved.json()["summary"]["prompts"], 4);
}

#[test]
fn a_stateless_python_server_is_listed() {
    let server = Environment::named("time").program("mcp-server-time");
    let run =
        Scratch::new().run(["check", "--format", "json", "--protocol", "2026-07-28", "--", &server]).exits(0);
    assert_eq!(run.json()["summary"]["tools"], 2);
}
