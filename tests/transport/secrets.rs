use toolvet_probe::{Endpoint, Session, SessionOptions};

use crate::fixture::{Fixture, echo, text_of};
use crate::support::Scratch;

const SECRET: &str = "tv-fixture-secret";

#[test]
fn an_echoed_secret_is_in_no_list_and_no_error() {
    let runs = [
        Fixture::new("").run(&format!("export --env API_KEY={SECRET}")).exits(0),
        Fixture::new("die-at-start").run(&format!("check --env API_KEY={SECRET}")).exits(2),
    ];
    for output in runs.map(|run| run.stdout + &run.stderr) {
        assert!(!output.contains(SECRET) && output.contains("__redacted_API_KEY__"), "{output}");
    }
    let refused = Fixture::new("http token=other").run(&format!("check --header Authorization:{SECRET}"));
    assert!(!refused.refuses(&["refused the token"]).stderr.contains(SECRET));
}

#[tokio::test]
async fn a_placeholder_is_filled_on_the_way_out_and_the_transcript_has_no_credential() {
    let (fixture, scratch) = (Fixture::new(&format!("http token={SECRET}")), Scratch::new());
    let Endpoint::Http(mut server) = fixture.endpoint() else { unreachable!() };
    server.headers =
        vec![("Authorization".into(), format!("Bearer {SECRET}")), ("X-Word".into(), "authorization".into())];
    let options = SessionOptions { record: Some(scratch.path().join("run.jsonl")), ..Default::default() };
    let mut session = Session::connect(Endpoint::Http(server), options).await.unwrap();
    // The server echoes its `Authorization` header only if it gets the word itself.
    let exchange = session.request(echo("__redacted_X_Word__")).await;
    assert!(text_of(&exchange).starts_with("__redacted_Authorization"), "{exchange:?}");
    let recorded = scratch.read("run.jsonl");
    assert!(!recorded.contains(SECRET) && !recorded.contains("crumbs"), "{recorded}");
}

#[tokio::test]
async fn a_server_gets_only_the_small_environment() {
    let environment = Fixture::new("").connect().await.request(echo("environment")).await;
    assert!(text_of(&environment).contains("\"PATH\"") && !text_of(&environment).contains("CARGO"));
}

#[tokio::test]
async fn an_echoed_session_id_is_hidden() {
    let fixture = Fixture::new("http");
    let exchange = fixture.connect().await.request(echo("mcp-session-id")).await;
    assert_eq!(text_of(&exchange), "__redacted_mcp_session_id__");
}

#[test]
fn a_token_in_the_path_of_a_url_is_in_no_transcript_and_no_error() {
    let token = "a1B2c3D4e5F6g7H8i9";
    for (flags, shown) in [("http", "/mcp/__redacted_"), ("http token=other", "401")] {
        let (fixture, scratch) = (Fixture::new(flags), Scratch::new().with("run.jsonl", ""));
        let run =
            scratch.toolvet(&format!("probe --cases 0 --record run.jsonl --url {}/{token}", fixture.url()));
        let output = run.stdout + &run.stderr + &scratch.read("run.jsonl");
        assert!(!output.contains(token) && output.contains(shown), "{flags}");
    }
}

#[test]
fn a_given_credential_that_the_server_lists_is_reported() {
    let body = "Hn4Tq8Wz1LcV6yRb3KdM9sXf2GpJ7uEa5BoZ";
    let run = Fixture::new("").run(&format!("check --format json --env API_KEY=ghp_{body}"));
    assert!(run.findings_of("embedded-secret").len() == 1 && !run.stdout.contains(body), "{run:?}");
}

#[test]
fn a_short_secret_is_hidden() {
    let run = Fixture::new("die-at-start").run("check --env API_KEY=rose");
    run.refuses(&["cannot log in with __redacted_API_KEY__"]);
}
