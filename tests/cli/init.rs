//! The `[server]` table that `toolvet init` writes.

use crate::support::{Run, Scratch, example};

#[test]
fn the_command_comes_from_the_manifest() {
    let script = "[project]\nname = 'tides'\n[project.scripts]\nsetup = 'a:b'\ntides = 'a:c'";
    let stdio =
        r#"{"packages": [{"transport": {"type": "stdio"}, "packageArguments": [{"value": "stdio"}]}]}"#;
    let main = "package main\nfunc main() {}";
    let cases: [(&[(&str, &str)], &str); 9] = [
        (
            &[
                ("package.json", r#"{"bin": "a.js"}"#),
                ("README.md", r#""args": ["-y", "tides", "-t", "stdio"]"#),
            ],
            r#"["node", "a.js", "-t", "stdio"]"#,
        ),
        (&[("mcp/package.json", r#"{"bin": "a.js", "dependencies": {"fastmcp": "1"}}"#)], "cwd = \"mcp\""),
        (&[("package.json", r#"{"name": "tides", "bin": "/dist/a.js"}"#)], r#"["node", "dist/a.js"]"#),
        (
            &[("package.json", r#"{"scripts": {"start": "node a.js --stdio"}}"#)],
            r#"["node", "a.js", "--stdio"]"#,
        ),
        (&[("pyproject.toml", script), ("uv.lock", "")], r#"["uv", "run", "tides"]"#),
        (&[("pyproject.toml", script), (".venv/bin/tides", "")], r#"[".venv/bin/tides"]"#),
        (
            &[("a/__init__.py", ""), ("a/b.py", "import mcp\nif __name__ == '__main__': s.run()")],
            r#""-m", "a.b"]"#,
        ),
        (
            &[
                ("go.mod", "module a.io/tides"),
                ("cmd/gen/a.go", main),
                ("cmd/tides/a.go", main),
                ("server.json", stdio),
            ],
            r#"["go", "run", "./cmd/tides", "stdio"]"#,
        ),
        (&[("Cargo.toml", "[package]\nname = 'tides'"), ("src/main.rs", "")], r#""--bin", "tides"]"#),
    ];
    for (files, command) in cases {
        let scratch = files.iter().fold(Scratch::new(), |scratch, (name, text)| scratch.with(name, text));
        scratch.toolvet("init").exits(0);
        assert!(scratch.read("toolvet.toml").contains(command), "{}", scratch.read("toolvet.toml"));
    }
}

#[test]
#[cfg(unix)]
fn the_table_starts_the_server_with_made_up_or_real_variables() {
    use std::os::unix::fs::PermissionsExt;

    let server = format!(
        "#!/bin/sh\necho \"$TIDES_KEY,$TIDES_UNIT\" >seen\nexec '{}'",
        example("probe-server").display()
    );
    let scratch = Scratch::new()
        .with("pyproject.toml", "[project.scripts]\ntides = 'a:main'")
        .with("a.py", "key = os.environ['TIDES_KEY']\nunit = os.getenv('TIDES_UNIT', 'm')")
        .with("tests/b.py", "os.environ['ONLY_IN_TESTS']")
        .with("page/build.js", "process.env.ONLY_IN_PAGE")
        .with(".venv/bin/tides", server);
    std::fs::set_permissions(scratch.path().join(".venv/bin/tides"), PermissionsExt::from_mode(0o755))
        .unwrap();
    let real = [("TIDES_KEY", "a-real-one"), ("TIDES_UNIT", "ft")];
    Run::of(scratch.command(["init"]).envs(real)).exits(0);
    assert!(!["a-real-one", "ONLY_IN_"].iter().any(|word| scratch.read("toolvet.toml").contains(word)));
    scratch.toolvet("check --live").exits(0);
    assert_eq!(scratch.read("seen"), "made-up-by-toolvet,\n");
    Run::of(scratch.command(["check", "--live"]).envs(real)).exits(0);
    assert_eq!(scratch.read("seen"), "a-real-one,ft\n");
}
