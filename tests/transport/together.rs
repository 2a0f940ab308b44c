use serde_json::json;

use crate::support::{Scratch, example};

#[test]
fn every_enabled_server_of_a_configuration_is_listed_under_its_name() {
    let server = json!({ "command": example("transport-server") });
    let servers = json!({ "one": server, "two": server, "off": { "command": "missing", "disabled": true } });
    let scratch = Scratch::new().with("mcp.json", json!({ "mcpServers": servers }).to_string());
    let found =
        scratch.toolvet("check --together --mcp-config mcp.json --format json").findings_of("name-collision");
    assert!(!found.is_empty() && found.iter().all(|finding| finding["server"] == "two"), "{found:?}");
    scratch.toolvet("check --together --mcp-config mcp.json --env KEY=secret").refuses(&["every server"]);
}
