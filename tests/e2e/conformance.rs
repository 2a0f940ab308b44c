//! The client scenarios of the official conformance suite.

use std::process::Command;

use crate::environment::Environment;
use crate::support::{BINARY, Run, Scratch, fixture};

fn passes(scenario: &str) -> Scratch {
    let sdks = Environment::named("sdks");
    let scratch = sdks.scratch().with_copy_of(&fixture("sdk-servers"));
    let node = sdks.program("node");
    let mut suite = Command::new(&node);
    suite.arg(sdks.module("@modelcontextprotocol/conformance/dist/index.js")).current_dir(scratch.path());
    suite.args(["client", "--scenario", scenario, "--command", &format!("'{node}' conformance-client.mjs")]);
    let run = Run::of(suite.env("TOOLVET", BINARY).env("XDG_STATE_HOME", scratch.path())).exits(0);
    assert!((run.stdout + &run.stderr).contains("OVERALL: PASSED"), "{scenario}");
    scratch
}

#[test]
fn handshake_and_calls() {
    passes("initialize");
    passes("tools_call");
}

/// The two scenarios of 2025-03-26 ask for what later revisions forbid: a sign-in without metadata, and
/// one whose metadata names another issuer.
#[test]
fn metadata_discovery() {
    let places = ["metadata-default", "metadata-var1", "metadata-var2", "metadata-var3"];
    let scopes =
        ["scope-from-www-authenticate", "scope-from-scopes-supported", "scope-omitted-when-undefined"];
    for name in [&places[..], &scopes].concat() {
        passes(&format!("auth/{name}"));
    }
}

#[test]
fn registration() {
    let methods = ["token-endpoint-auth-basic", "token-endpoint-auth-post", "token-endpoint-auth-none"];
    for name in [&methods[..], &["basic-cimd", "resource-mismatch"]].concat() {
        passes(&format!("auth/{name}"));
    }
}

#[test]
fn only_the_owner_can_read_a_sign_in() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = passes("auth/pre-registration");
    let saved = scratch.path().join("toolvet/logins-v1").read_dir().unwrap().next().unwrap().unwrap();
    assert_eq!(saved.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn client_credentials() {
    passes("auth/client-credentials-basic");
    passes("auth/client-credentials-jwt");
}
