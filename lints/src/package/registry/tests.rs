use serde_json::{Value, json};
use toolvet_core::engine::{RuleSettings, Settings};
use toolvet_core::manifest::{Manifest, ManifestKind};
use toolvet_core::{Catalog, Origin};

use super::{PUBLISHER_KEY, SCHEMA};
use crate::package::invalid_registry_entry::RULE;

/// The pointers of the findings on a valid entry, once these members are put in.
fn refused(members: Value) -> Vec<String> {
    let mut entry = json!({"$schema": SCHEMA, "name": "org.example/quay", "description": "Berths", "version": "2.0.0-rc.1"});
    entry.as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
    let manifest = Manifest {
        kind: ManifestKind::Registry,
        is_workspace_member: false,
        unreadable: None,
        entry_points: Vec::new(),
        readme: None,
        siblings: Vec::new(),
        served_version: None,
    };
    let catalog =
        Catalog { server: entry.into(), manifest: Some(manifest.into()), ..Catalog::new("", Origin::Saved) };
    let found =
        crate::check(&catalog, None, &Settings { rules: vec![RuleSettings::new(&RULE)], targets: None });
    found.iter().map(|finding| finding.pointer.to_string()).collect()
}

fn package(members: Value) -> Value {
    let mut listing = json!({"registryType": "npm", "identifier": "quay", "version": "2.0.0", "transport": {"type": "stdio"}});
    listing.as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
    json!({"packages": [listing]})
}

#[test]
fn each_fault_is_reported_once_in_its_place() {
    let cases = [
        (json!({"$schema": null}), ""),
        (json!({"name": "org.example/quay_"}), "/name"),
        (json!({"version": "1 - 2"}), "/version"),
        (json!({"websiteUrl": "http://example.org"}), "/websiteUrl"),
        (json!({"icons": [{"src": "icon.png"}]}), "/icons/0/src"),
        (json!({"repository": {"url": "git@github.com:a/b.git", "source": "github"}}), "/repository/url"),
        (json!({"repository": {"url": "https://github.com/a/b"}}), "/repository"),
        (json!({"remotes": [{"type": "stdio", "url": "https://example.org"}]}), "/remotes/0/type"),
        (json!({"remotes": [{"type": "sse", "url": "https://localhost:1/sse"}]}), "/remotes/0/url"),
        (json!({"remotes": [{"type": "sse", "url": "https://{team}.example.org"}]}), "/remotes/0/url"),
        (
            json!({"_meta": {PUBLISHER_KEY: {"a": "b".repeat(4096)}}}),
            "/_meta/io.modelcontextprotocol.registry~1publisher-provided",
        ),
        (package(json!({"transport": {"type": "sse"}})), "/packages/0/transport"),
        (package(json!({"registryType": "oci"})), "/packages/0/version"),
        (package(json!({"registryType": "mcpb", "fileSha256": "0"})), "/packages/0/identifier"),
        (package(json!({"registryBaseUrl": "https://example.org"})), "/packages/0/registryBaseUrl"),
        (
            package(json!({"runtimeArguments": [{"type": "named", "name": "-p 1"}]})),
            "/packages/0/runtimeArguments/0/name",
        ),
    ];
    for (members, pointer) in cases {
        assert_eq!(refused(members.clone()), [pointer], "{members}");
    }
}

#[test]
fn what_the_registry_takes_passes() {
    let bundle = "https://github.com/a/b/releases/download/v2/quay.mcpb";
    for members in [
        json!({"repository": {"url": "https://github.com/a/b.git", "source": "github", "subfolder": "src/quay"}}),
        json!({"remotes": [{"type": "sse", "url": "https://{team}.example.org", "variables": {"team": {}}}]}),
        package(json!({"transport": {"type": "streamable-http", "url": "http://localhost:1/mcp"}})),
        package(json!({"registryType": "mcpb", "identifier": bundle, "fileSha256": "0"})),
    ] {
        assert!(refused(members.clone()).is_empty(), "{members}");
    }
}
