//! Runs the examples on every rule's page.
//!
//! A fence such as `json flagged target=gemini` is an example. Its words may be `flagged` or `clean`,
//! `target=CLIENT`, `store=STORE`, `together`, `select=RULE`, `file=NAME` and `option:NAME=VALUE`. A fence with only `file=NAME`
//! is a companion of the next example.

#[path = "../support/mod.rs"]
mod support;

mod generated;

use support::Scratch;
use toolvet_core::Rule;

struct Fence<'a> {
    words: Vec<&'a str>,
    text: String,
}

impl Fence<'_> {
    fn values(&self, prefix: &'static str) -> impl Iterator<Item = &str> {
        self.words.iter().filter_map(move |word| word.strip_prefix(prefix))
    }

    fn file_name(&self) -> String {
        self.values("file=").next().map_or_else(|| format!("server.{}", self.words[0]), String::from)
    }
}

fn fences(page: &str) -> Vec<Fence<'_>> {
    let mut lines = page.lines();
    std::iter::from_fn(|| {
        let words = lines.find_map(|line| line.strip_prefix("```"))?.split_whitespace().collect();
        let body = lines.by_ref().take_while(|line| *line != "```");
        Some(Fence { words, text: body.flat_map(|line| [line, "\n"]).collect() })
    })
    .collect()
}

/// What is wrong with one example, if anything is.
fn fault(rule: &Rule, example: &Fence<'_>, scratch: &Scratch) -> Option<String> {
    let options = example.values("option:").map(|option| {
        let (name, value) = option.split_once('=').unwrap();
        let is_toml = serde_json::from_str::<serde_json::Value>(value).is_ok();
        if is_toml { format!("{name} = {value}\n") } else { format!("{name} = \"{value}\"\n") }
    });
    let stores: Vec<_> = example.values("store=").collect();
    scratch.write(
        "toolvet.toml",
        format!("stores = {stores:?}\n[rules.{}]\n{}", rule.id, options.collect::<String>()),
    );
    // A manifest is checked along with the tools beside it.
    let is_manifest = rule.family == "package";
    let file = if is_manifest { "tools.json".into() } else { example.file_name() };
    if is_manifest {
        scratch.write(&file, r#"{"name": "a", "inputSchema": {"type": "object"}}"#);
    }
    let mut arguments = vec!["check", &file, "--format", "json", "--select", rule.id];
    arguments.extend(example.values("target=").flat_map(|target| ["--target", target]));
    arguments.extend(example.values("select=").flat_map(|other| ["--select", other]));
    if example.words.contains(&"together") {
        arguments.extend(["--together", "."]);
    }
    let run = scratch.run(arguments);
    let is_right =
        !run.stdout.is_empty() && run.findings_of(rule.id).is_empty() == example.words.contains(&"clean");
    (!is_right).then(|| {
        format!("{} ({}):\n{}{}{}", rule.id, example.words.join(" "), example.text, run.stdout, run.stderr)
    })
}

#[test]
fn every_example_is_flagged_or_clean_as_it_says() {
    let mut faults = Vec::new();
    for rule in toolvet_project::rules() {
        let (fences, mut scratch) = (fences(rule.page), Scratch::new());
        for kind in
            ["flagged", "clean"].iter().filter(|kind| !fences.iter().any(|fence| fence.words.contains(kind)))
        {
            faults.push(format!("{} has no {kind} example", rule.id));
        }
        for fence in fences.iter().filter(|fence| fence.words.len() > 1) {
            scratch.write(&fence.file_name(), &fence.text);
            if fence.words.contains(&"flagged") || fence.words.contains(&"clean") {
                faults.extend(fault(rule, fence, &scratch));
                scratch = Scratch::new();
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_page_starts_with_its_id_and_one_sentence() {
    for rule in toolvet_project::rules() {
        let lines: Vec<&str> = rule.page.lines().take(4).collect();
        assert_eq!(lines, [&format!("# {}", rule.id), "", rule.summary(), ""]);
        assert!(rule.summary().ends_with('.'), "{}", rule.id);
    }
}
