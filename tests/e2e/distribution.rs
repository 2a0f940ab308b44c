//! The cheap parts of the packaging. `cargo xtask dist check` does the real installs.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::symlink;
use std::process::{Command, Stdio};

use crate::environment::Environment;
use crate::support::{BINARY, Run, Scratch, copy_folder, fixture, repository};

/// Uses every input and output of the action, so that actionlint checks them against action.yml.
const WORKFLOW: &str = "on: push
jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - id: toolvet
        uses: ./
        with: { command: check, args: src, working-directory: ., since: main, upload-sarif: true, category: a, binary: toolvet }
      - run: echo ${{ steps.toolvet.outputs.exit-code }} ${{ steps.toolvet.outputs.report-dir }}
";

#[test]
fn actionlint_and_shellcheck_pass() {
    let (tools, action) =
        (Environment::named("actionlint"), std::fs::read_to_string(repository().join("action.yml")).unwrap());
    let scratch = Scratch::new()
        .with(".git/HEAD", "")
        .with("action.yml", &action)
        .with(".github/workflows/use.yml", WORKFLOW);
    copy_folder(&repository().join(".github/workflows"), &scratch.path().join(".github/workflows"));
    let mut actionlint = Command::new(tools.program("actionlint"));
    Run::of(actionlint.args(["-shellcheck", &tools.program("shellcheck")]).current_dir(scratch.path()))
        .exits(0);
    let scripts = ["action/run.sh", "action/source-hash.sh"];
    Run::of(Command::new(tools.program("shellcheck")).args(scripts).current_dir(repository())).exits(0);
    let mut commands = action.lines().filter(|line| line.trim_start().starts_with("run:"));
    assert!(
        commands.all(|line| !line.contains("${{") && !line.ends_with(['|', '>'])),
        "an expression may reach a shell"
    );
}

fn workspace() -> Scratch {
    let hostile = std::fs::read(fixture("formats/hostile.json")).unwrap();
    Scratch::new().with("my tools.json", hostile).with("outputs", "").with("summary", "")
}

/// Runs one of the action's scripts with the variables that a runner sets.
fn action(scratch: &Scratch, script: &str, command: &str, args: &str) -> Run {
    Run::of(&mut action_command(scratch, script, command, args))
}

fn action_command(scratch: &Scratch, script: &str, command: &str, args: &str) -> Command {
    let mut bash = Command::new("bash");
    bash.arg(repository().join("action").join(script)).current_dir(scratch.path());
    bash.envs([("INPUT_BINARY", BINARY), ("INPUT_COMMAND", command), ("INPUT_ARGS", args)]);
    bash.envs(
        [
            ("GITHUB_OUTPUT", "outputs"),
            ("GITHUB_STEP_SUMMARY", "summary"),
            ("RUNNER_TEMP", ""),
            ("GITHUB_ACTION_PATH", "source"),
        ]
        .map(|(name, path)| (name, scratch.path().join(path))),
    );
    bash
}

fn output(scratch: &Scratch, name: &str) -> Option<String> {
    scratch
        .read("outputs")
        .lines()
        .rev()
        .find_map(|line| Some(line.strip_prefix(name)?.strip_prefix('=')?.into()))
}

#[test]
fn the_action_annotates_summarises_and_offers_its_sarif() {
    for (args, code) in [("", 1), ("'my tools.json'\n  --fail-on never", 0)] {
        let scratch = workspace();
        let run = action(&scratch, "run.sh", "check", args).exits(code);
        assert!(
            run.stdout.contains("::error title=toolvet (hidden-text),file=my tools.json,"),
            "{}",
            run.stdout
        );
        assert!(scratch.read("summary").contains("hidden-text"));
        assert!(scratch.read(&output(&scratch, "sarif").unwrap()).contains(r#""ruleId":"hidden-text""#));
        assert!(
            scratch
                .read(&format!("{}/toolvet.html", output(&scratch, "report-dir").unwrap()))
                .contains("hidden-text")
        );
        assert_eq!(output(&scratch, "exit-code"), Some(code.to_string()));
    }
}

#[test]
fn the_action_summarises_a_pull_request_and_uploads_no_advice() {
    let tool = |name: &str| format!(r#"{{"name": "{name}", "inputSchema": {{"type": "object"}}}}"#);
    let origin = Scratch::new()
        .with("tools.json", format!("[{}, {}]", tool("get_a"), tool("get_b")))
        .committed("base")
        .with("tools.json", format!("[{}, {}]", tool("get_a"), tool("get_c")))
        .committed("head");
    let (scratch, url) = (Scratch::new(), format!("file://{}", origin.path().display()));
    Run::of(Command::new("git").args(["clone", "--depth", "1", &url]).arg(scratch.path())).exits(0);
    let mut run = action_command(&scratch, "run.sh", "check", "tools.json");
    Run::of(run.env("INPUT_SINCE", origin.git("rev-parse base").trim())).exits(0);
    let summary = scratch.read("summary");
    let (changes, rest) = summary.split_once("# New findings").unwrap();
    let (new, all) = rest.split_once("# All findings").unwrap();
    assert!(changes.contains("get_b") && new.contains("get_c") && !new.contains("get_a"), "{summary}");
    let sarif = scratch.read(&output(&scratch, "sarif").unwrap());
    assert!(all.contains("get_a") && sarif.contains("get_a") && !sarif.contains("missing-effect-hint"));
}

#[test]
fn the_action_evaluates_no_input_and_uploads_no_unfinished_run() {
    for (command, args, cause) in [
        ("check", "\"$(touch made)\" ; touch made `touch made`", "`$(touch made)`"),
        ("check", "*.json", "`*.json`"),
        ("check", "'open", "not closed"),
        ("check; touch made", "", "must be check"),
    ] {
        let scratch = workspace();
        let run = action(&scratch, "run.sh", command, args).exits(2);
        assert!(run.stdout.contains(cause) && !scratch.path().join("made").exists(), "{}", run.stdout);
        assert_eq!((output(&scratch, "exit-code"), output(&scratch, "sarif")), (Some("2".into()), None));
    }
}

#[test]
fn the_action_splits_arguments_at_white_space_and_keeps_backslashes() {
    let (scratch, server) = (workspace(), r#"-- sh -c 'printf "<%s>" "$@" > words' sh"#);
    let words = "C:\\new\\ '\\d+ \"é\"'\n\t\"\" a=\"it's\nb\"c \\";
    action(&scratch, "run.sh", "check", &format!("{server} {words}")).exits(2);
    assert_eq!(scratch.read("words"), "<C:\\new\\><\\d+ \"é\"><><a=it's\nbc><\\>");
}

#[test]
fn the_action_takes_no_command_from_a_server() {
    let log =
        action(&workspace(), "run.sh", "check", "-- sh -c 'printf \"##[%s]x\" warning >&2'").exits(2).stdout;
    let token = log.lines().next().unwrap().strip_prefix("::stop-commands::").unwrap();
    let (stopped, rest) = log.split_once(&format!("\n::{token}::\n")).unwrap();
    assert!(token.len() == 32 && stopped.contains("warning]x") && !rest.contains("##["), "{log}");
}

#[test]
fn the_cache_key_follows_the_source_and_the_system() {
    let files = ["Cargo.toml", "Cargo.lock", "crates/a.rs", "lints/a.md"];
    let scratch = files.iter().fold(workspace(), |scratch, name| scratch.with(&format!("source/{name}"), ""));
    let hash = |image: &str, libc: &str| {
        let mut script = action_command(&scratch, "source-hash.sh", "", "");
        // An exported function stands in for the program.
        script.env("ImageOS", image).env("BASH_FUNC_getconf%%", format!("() {{ echo {libc}; }}"));
        Run::of(&mut script).exits(0).code.and(output(&scratch, "hash")).unwrap()
    };
    let before = hash("ubuntu24", "2.39");
    assert_eq!(hash("ubuntu24", "2.39"), before);
    assert_ne!(hash("ubuntu22", "2.39"), before);
    assert_ne!(hash("ubuntu24", "2.36"), before);
    Run::of(Command::new("git").args(["init", "--quiet"]).current_dir(scratch.path())).exits(0);
    assert_eq!(hash("ubuntu24", "2.39"), before, "vendored in a folder of a repository");
    scratch.write("source/lints/a.md", "changed");
    assert_ne!(hash("ubuntu24", "2.39"), before);
}

/// A project with the launcher, and with the binary where npm would put it.
fn npm_project(has_binary: bool) -> (Scratch, Command) {
    let scratch = workspace();
    copy_folder(&repository().join("npm"), &scratch.path().join("node_modules/toolvet"));
    if has_binary {
        let platform =
            Run::of(Command::new("node").args(["-p", "process.platform + '-' + process.arch"])).stdout;
        let package = format!("node_modules/@toolvet/{}", platform.trim());
        scratch.write(&format!("{package}/package.json"), "{}");
        symlink(BINARY, scratch.path().join(package).join("toolvet")).unwrap();
    }
    let mut launcher = Command::new("node");
    launcher.arg("node_modules/toolvet/bin/toolvet.js").current_dir(scratch.path());
    (scratch, launcher)
}

#[test]
fn the_npm_launcher_passes_arguments_and_the_exit_code() {
    let (_scratch, mut launcher) = npm_project(true);
    assert!(Run::of(launcher.args(["check", "my tools.json"])).exits(1).stdout.contains("hidden-text"));
}

#[test]
fn the_npm_launcher_names_the_missing_package() {
    let (_scratch, mut launcher) = npm_project(false);
    Run::of(&mut launcher).refuses(&["@toolvet/", "--omit=optional"]);
}

#[test]
fn the_npm_launcher_passes_a_signal_on() {
    let (scratch, mut launcher) = npm_project(true);
    let started = scratch.path().join("started");
    Run::of(Command::new("mkfifo").arg(&started)).exits(0);
    launcher.args(["check", "--", "sh", "-c", "echo > started; exec sleep 60"]);
    let child = launcher.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(std::fs::File::open(started).unwrap()).read_line(&mut String::new()).unwrap();
    Run::of(Command::new("sh").args(["-c", &format!("kill {}", child.id())])).exits(0);
    Run::from(child.wait_with_output().unwrap()).refuses(&["interrupted"]);
}
