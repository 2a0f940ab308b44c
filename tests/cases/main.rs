//! Pairs of tool lists, each modelled on the public report that `index.json` links: the bad one has
//! one fault, and the good one is clean for the case's target.

#[path = "../support/seeded.rs"]
mod seeded;
#[path = "../support/mod.rs"]
mod support;

mod renaming;

use serde::Deserialize;
use serde_json::Value;
use support::{Scratch, fixture};
use toolvet_core::Pointer;

#[derive(Deserialize)]
struct Case {
    id: String,
    rules: Vec<String>,
    target: Option<String>,
    pointer: String,
}

impl Case {
    fn all() -> Vec<Self> {
        serde_json::from_slice(&std::fs::read(fixture("cases/index.json")).unwrap()).unwrap()
    }

    fn check(&self, kind: &str, flags: &str) -> Vec<Value> {
        let text = std::fs::read(fixture(&format!("cases/{}.{kind}.json", self.id))).unwrap();
        let target = self.target.as_ref().map(|target| format!("--target {target}")).unwrap_or_default();
        Scratch::new()
            .with("tools.json", text)
            .toolvet(&format!("check tools.json --format json {target} {flags}"))
            .findings()
    }

    fn expects(&self, finding: &Value) -> bool {
        self.rules.iter().any(|rule| finding["rule"] == *rule)
    }
}

#[test]
fn each_bad_list_is_flagged_once_in_the_right_place() {
    for case in Case::all() {
        let findings = case.check("bad", "");
        let is_placed =
            |finding: &&Value| Pointer::from(finding["pointer"].as_str().unwrap()).is_within(&case.pointer);
        assert!(
            findings.iter().filter(is_placed).any(|finding| case.expects(finding)),
            "{}: {findings:#?}",
            case.id
        );
        assert!(
            findings.iter().filter(|finding| finding["level"] == "error").count() <= 1,
            "{}: {findings:#?}",
            case.id
        );
    }
}

#[test]
fn each_good_list_is_clean() {
    for case in Case::all() {
        let findings = case.check("good", "");
        assert!(
            !findings.iter().any(|finding| case.expects(finding) || finding["level"] == "error"),
            "{}: {findings:#?}",
            case.id
        );
    }
}

#[test]
fn each_offered_fix_removes_its_finding() {
    for case in Case::all() {
        let left = case.check("bad", "--fix --unsafe-fixes");
        assert!(
            left.iter().all(|finding| finding["fix"].is_null() && finding["rule"] != "syntax-error"),
            "{}: {left:#?}",
            case.id
        );
    }
}
