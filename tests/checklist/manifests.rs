use super::*;

const PYPROJECT: &str = r#"[project]
name = "Harbour_MCP"
version = "1.2.0"
description = "Tides for agents"
readme = "README.md"
license = { text = "MIT" }
urls.Source = "https://example.com/harbour"

[project.scripts]
Harbour-MCP = "harbour.cli:main"
"#;

fn python_project() -> Scratch {
    let listing = json!({ "registryType": "pypi", "identifier": "harbour-mcp", "version": "1.2.0", "transport": { "type": "stdio" } });
    bare()
        .with("pyproject.toml", PYPROJECT)
        .with("src/harbour/cli.py", "")
        .with("README.md", "<!-- mcp-name: io.github.ann/harbour -->")
        .with("server.json", edited(registry_entry(), "/packages/0", listing))
}

/// `rule path:line` for each finding.
fn places(scratch: &Scratch, flags: &str) -> Vec<String> {
    let show = |found: &Value| {
        let (rule, place) = (found["rule"].as_str().unwrap(), &found["location"]);
        format!("{rule} {}:{}", place["path"].as_str().unwrap_or_default(), place["line"])
    };
    checklist(scratch, flags).findings().iter().map(show).collect()
}

#[test]
fn a_plain_check_leaves_manifests_alone_until_their_rules_are_named() {
    let ignore = "[[ignore]]\nrule = \"missing-package-metadata\"\nreason = \"Internal\"\n";
    let scratch = bare().with("package.json", "{}").with("toolvet.toml", ignore);
    assert!(scratch.toolvet("check --format json").exits(0).findings().is_empty());
    assert_eq!(scratch.toolvet("check --format json --select package").rules(), ["broken-entry-point"]);
}

#[test]
fn a_manifest_is_not_a_definition() {
    Scratch::new().with("package.json", "{").toolvet("checklist").refuses(&["found no tools"]);
}

#[test]
fn an_unreadable_manifest_fails_and_names_the_cause() {
    let deep = "[".repeat(100_000);
    let cases: [(&str, &[u8], &str); 5] = [
        ("package.json", b"[]", "an array"),
        ("package.json", deep.as_bytes(), "nested deeper"),
        ("package.json", b"{\"a\": \"\xff\"}", "UTF-8"),
        ("pyproject.toml", b"[project\n", "expected"),
        ("pyproject.toml/inside", b"", "not a file"),
    ];
    for (name, contents, cause) in cases {
        let run = checklist(&bare().with(name, contents), "tools.json").exits(1);
        let detail = item(&run, "manifests")["detail"].to_string();
        assert!(detail.contains(cause), "{name}: {detail}");
        assert_eq!(item(&run, "metadata")["status"], "not-checked");
    }
}

#[test]
fn without_a_manifest_nothing_is_checked_and_what_is_not_published_does_not_apply() {
    let distribution = ["manifests", "metadata", "entry-point", "versions"];
    let run = checklist(&bare().with("server.json", r#"{"port": 80}"#), "");
    assert!(ids_with(&run, "not-checked").ends_with(&distribution.map(String::from)));
    let private = checklist(&bare().with("package.json", r#"{"private": true}"#), "");
    assert_eq!(item(&private, "metadata")["detail"], "package.json publishes nothing");
    assert_eq!(ids_with(&private, "not-applicable"), ["metadata", "entry-point", "versions", "registry"]);
    let alone = bare().with("package.json", package().to_string());
    assert_eq!(item(&checklist(&alone, ""), "versions")["status"], "not-checked");
}

#[test]
fn a_crate_is_checked_as_cargo_publishes_it() {
    let manifest =
        "[package]\nname = 'a'\nversion.workspace = true\ndescription = 'Tides'\nlicense-file = 'L'\n";
    let with = |rest: &str| bare().with("Cargo.toml", format!("{manifest}{rest}"));
    assert_eq!(
        places(&with(""), ""),
        ["broken-entry-point Cargo.toml:1", "missing-package-metadata Cargo.toml:1"]
    );
    assert_eq!(places(&with("repository = 'r'").with("src/bin/a.rs", ""), ""), [] as [&str; 0]);
    let gone = with("repository = 'r'\n[[bin]]\nname = 'a'\npath = 'gone.rs'");
    assert_eq!(places(&gone, ""), ["broken-entry-point Cargo.toml:9"]);
    assert_eq!(item(&checklist(&with("publish = false"), ""), "metadata")["status"], "not-applicable");
}

#[test]
fn a_go_module_is_checked_as_go_install_takes_it() {
    let with = |text| bare().with("go.mod", text).with("cmd/a/main.go", "package main\nfunc main() {}");
    let run = checklist(&with("module example.com/a // tides\r\nrequire (\r\n\tb.io/b v1.0.0\r\n)\r\n"), "");
    assert_eq!(item(&run, "entry-point")["status"], "pass");
    assert_eq!(ids_with(&run, "not-applicable"), ["metadata", "versions", "registry"]);
    let replaced = with("module example.com/a\nreplace (\n\tb.io/b => ../b\n)");
    assert_eq!(places(&replaced, ""), ["broken-entry-point go.mod:3"]);
    assert_eq!(places(&with("module a"), ""), ["broken-entry-point go.mod:1"]);
    assert_eq!(places(&with("go 1.24"), ""), ["unreadable-manifest go.mod:1"]);
}

#[test]
fn npm_faults_are_shown_on_their_lines() {
    let with_package = |pointer, new| project().with("package.json", edited(package(), pointer, new));
    assert_eq!(places(&with_package("/bin", json!("gone.js")), ""), ["broken-entry-point package.json:10"]);
    assert_eq!(
        places(&with_package("/mcpName", json!("a/b")), ""),
        ["invalid-registry-entry package.json:11"]
    );
    assert_eq!(places(&with_package("/version", json!("1.3.0")), ""), ["version-mismatch server.json:13"]);
    let two_commands =
        with_package("/bin", json!({ "a": "cli.js", "b": "other.js" })).with("other.js", "#!x");
    assert_eq!(places(&two_commands, ""), ["broken-entry-point package.json:11"]);
}

#[test]
fn a_command_that_is_not_built_yet_is_only_a_warning() {
    let mut package = package();
    package["scripts"] = json!({ "build": "tsc" });
    let scratch = project().with("package.json", edited(package, "/bin", json!("dist/cli.js")));
    assert_eq!(item(&checklist(&scratch, "").exits(0), "entry-point")["status"], "warn");
}

#[test]
fn python_faults_are_shown_on_their_lines() {
    assert_eq!(places(&python_project(), ""), [] as [&str; 0]);
    let with = |old, new| python_project().with("pyproject.toml", PYPROJECT.replace(old, new));
    assert_eq!(places(&with("cli:main", "gone:main"), ""), ["broken-entry-point pyproject.toml:10"]);
    assert_eq!(
        places(&with("Tides for agents", "Add your description here"), ""),
        ["missing-package-metadata pyproject.toml:1"]
    );
    assert_eq!(
        places(&python_project().with("README.md", ""), ""),
        ["invalid-registry-entry pyproject.toml:5"]
    );
}

#[test]
fn the_registry_entry_is_held_to_the_registrys_limits() {
    for (pointer, new, words) in [
        ("/description", json!("x".repeat(101)), "101 characters"),
        ("/version", json!("^1.2.0"), "exact version"),
        ("/packages/0/transport", json!("stdio"), "`transport.type`"),
    ] {
        let run =
            checklist(&project().with("server.json", edited(registry_entry(), pointer, new)), "").exits(1);
        assert!(item(&run, "registry")["detail"].as_str().unwrap().contains(words), "{}", run.stdout);
    }
}

#[test]
fn in_a_monorepo_only_the_servers_own_package_is_checked() {
    let scratch = Scratch::new()
        .with("package.json", "{}")
        .with("server.json", registry_entry().to_string())
        .with("web/package.json", "{")
        .with("mcp/lists/tools.json", tool().to_string())
        .with("mcp/package.json", package().to_string())
        .with("mcp/cli.js", "#!/usr/bin/env node\n");
    let run = checklist(&scratch, "").exits(0);
    assert_eq!(item(&run, "manifests")["detail"], "mcp/package.json and server.json");
    assert_eq!(item(&run, "versions")["status"], "pass");
}
