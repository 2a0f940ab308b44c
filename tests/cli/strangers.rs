//! A checkout that someone else made can neither hang a check, show other files nor command a CI runner.

use crate::support::Scratch;
use crate::{NOTES, list, notes, undescribed, utf16};

#[test]
fn a_file_that_the_configuration_names_is_not_quoted() {
    let scratch = Scratch::new().with("private.txt", "\"my private line\"").with("p/notes.json", NOTES);
    for (setting, command) in [
        ("baseline = '../private.txt'", "check p --config p/toolvet.toml"),
        ("probe.dictionary = '../private.txt'", "probe --config p/toolvet.toml -- none"),
    ] {
        scratch.write("p/toolvet.toml", setting);
        assert!(!scratch.toolvet(command).refuses(&["private.txt"]).stderr.contains("my private"));
    }
}

#[cfg(unix)]
#[test]
fn links_to_devices_and_other_files_are_harmless() {
    let scratch = notes().with("private.txt", "my private line");
    let link =
        |target: &str, name: &str| std::os::unix::fs::symlink(target, scratch.path().join(name)).unwrap();
    assert!(
        std::process::Command::new("mkfifo").arg(scratch.path().join("pipe")).status().unwrap().success()
    );
    link("pipe", ".gitignore");
    link("pipe", ".ignore");
    assert_eq!(scratch.toolvet("check --format json").findings().len(), 4);
    scratch.write("other.toml", "baseline = 'pipe'");
    scratch.toolvet("check --config other.toml").refuses(&["not a plain file"]);
    link("private.txt", "toolvet.toml");
    assert!(!scratch.toolvet("check").refuses(&["line 1"]).stderr.contains("my private"));
}

#[cfg(unix)]
#[test]
fn no_output_holds_a_workflow_command() {
    let scratch = Scratch::new().with("::warning::t.json", list([undescribed("##[error]x", "id")]));
    let formats = ["text", "concise", "json", "sarif", "junit", "markdown", "html"];
    let mut runs = Vec::from(formats.map(|format| scratch.toolvet(&format!("check --format {format}"))));
    assert!(runs[2].json().to_string().contains("##[error]x"));
    runs.push(scratch.toolvet("export"));
    runs.push(scratch.run(["check", "--", "sh", "-c", "echo ::error::from the server >&2; exit 1"]));
    for shown in runs.into_iter().map(|run| run.stdout + &run.stderr) {
        assert!(
            !shown.contains("##[") && !shown.lines().any(|line| line.trim().starts_with("::")),
            "{shown}"
        );
    }
}

#[test]
fn a_clients_configuration_may_be_in_utf16() {
    let config = r#"{"mcpServers": {"notes": {"command": "${UNSET_COMMAND}", "envFile": ".env"}}}"#;
    let scratch = Scratch::new().with("mcp.json", utf16(config)).with(".env", utf16("A=1"));
    scratch.toolvet("check --mcp-config mcp.json").refuses(&["UNSET_COMMAND"]);
}
