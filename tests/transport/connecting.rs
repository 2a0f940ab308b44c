use std::io::ErrorKind;
use std::net::TcpListener;

use serde_json::json;

use crate::fixture::Fixture;
use crate::support::{Run, Scratch, example};

fn names(run: Run) -> Vec<String> {
    let list = run.exits(0).json();
    list["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap().into()).collect()
}

#[test]
fn every_transport_and_era_is_listed_to_its_last_page() {
    for flags in [
        "",
        "modern",
        "accept-unknown",
        "exit-on-discover",
        "exit-after-discover",
        "http",
        "http modern",
        "sse",
        "http redirect=/mcp/",
    ] {
        assert_eq!(
            names(Fixture::new(&format!("paged {flags}")).run("export")),
            ["echo", "other"],
            "{flags}"
        );
    }
    assert_eq!(names(Fixture::new("empty-cursor").run("export")), ["echo"]);
}

#[test]
fn a_modern_server_that_starts_slowly_is_not_taken_for_an_old_one() {
    assert_eq!(names(Fixture::new("modern slow-start").run("export")), ["echo"]);
}

#[test]
fn a_server_that_cannot_be_used_is_explained() {
    let scratch = Scratch::new();
    scratch.toolvet("check -- no-such-program").refuses(&["`no-such-program`", "no such program"]);
    scratch.toolvet("check --url localhost:80").refuses(&["http://"]);
    scratch.toolvet("check --live").refuses(&["`[server]`"]);
    for (flags, line, words) in [
        ("die-at-start", "check", &["exited with status 3", "cannot log in"][..]),
        ("silent banner", "check --timeout 2", &["did not answer", "`--timeout`", "Server ready"]),
        ("", "check --cwd missing", &["`missing`"]),
        ("", "check --protocol 2026-07-28", &["refused revision 2026-07-28"]),
        ("revision=2024-11-05", "check --protocol 2025-06-18", &["offers `2024-11-05`"]),
        ("modern needs-capability", "check", &["`server/discover`", "-32021"]),
        ("cursor-loop", "check", &["never ends"]),
        ("endless-pages", "check", &["10,000 pages"]),
        ("", "check --header A:b", &["HTTP server"]),
        ("http", "probe --watch-egress", &["only a stdio server"]),
        ("http", "probe --plant-canaries", &["only a stdio server"]),
        ("http", "probe --fault-upstream", &["only a stdio server"]),
        ("http", "check --env A=b", &["toolvet starts"]),
        ("http", "check --token-env NOT_SET_ANYWHERE", &["`NOT_SET_ANYWHERE`"]),
        ("http token=abcdefgh", "check", &["401", "toolvet login", "--token-env"]),
        ("sse token=abcdefgh", "check", &["401"]),
        ("http redirect=/elsewhere", "check", &["HTTP 404", "MCP endpoint"]),
    ] {
        Fixture::new(flags).run(line).refuses(words);
    }
}

#[test]
fn a_refused_connection_and_a_tls_error_say_what_to_do() {
    let fixture = Fixture::new("http");
    let url = fixture.url().to_owned();
    Scratch::new()
        .run(["check", "--url", &url.replace("http:", "https:")])
        .refuses(&["cannot connect", "http://"]);
    let _port = fixture.stop();
    Scratch::new().run(["check", "--url", &url]).refuses(&["cannot connect", "is running"]);
}

#[test]
fn nothing_is_sent_to_another_origin() {
    let other = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/mcp", other.local_addr().unwrap());
    Fixture::new(&format!("http redirect={url}"))
        .run("check --header X-Key:abcdefgh")
        .refuses(&["redirects", &url]);
    Fixture::new(&format!("sse endpoint={url}"))
        .run("check --header X-Key:abcdefgh")
        .refuses(&["another origin"]);
    other.set_nonblocking(true).unwrap();
    assert_eq!(other.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn servers_come_from_configuration_files() {
    let http = Fixture::new("http token=abcdefgh");
    let servers = json!({ "servers": {
        "local": { "type": "stdio", "command": example("transport-server"), "args": ["paged"] },
        "remote": { "url": http.url(), "headers": { "Authorization": "Bearer ${input:token}" } },
    } });
    let scratch = Scratch::new()
        .with(".vscode/mcp.json", format!("// a comment\n{servers}"))
        .with("toolvet.toml", format!("[server]\nurl = '{}'\ntoken-env = 'TOKEN'", http.url()));
    let export = |line: &str| Run::of(scratch.command(line.split(' ')).env("TOKEN", "abcdefgh"));
    assert_eq!(names(export("export --mcp-config .vscode/mcp.json --server local")), ["echo", "other"]);
    assert_eq!(names(export("export --mcp-config .vscode/mcp.json --server remote")), ["echo"]);
    assert_eq!(names(export("export --live")), ["echo"]);
    export("export --mcp-config .vscode/mcp.json").refuses(&["`--server`", "`local` and `remote`"]);
}
