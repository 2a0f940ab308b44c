//! What is read from Python source is what the real SDKs send, and stays so once it is fixed.

use serde_json::Value;

use crate::environment::Environment;
use crate::support::{Scratch, fixture};

/// Leaves out `_meta`, which holds an SDK's own notes and the list of unknown values.
pub fn exported(scratch: &Scratch, arguments: &[&str]) -> Vec<Value> {
    let export = scratch.run(["export"].iter().chain(arguments)).exits(0).json();
    let lists = export.as_object().unwrap().values().filter_map(Value::as_array);
    let mut definitions: Vec<Value> = lists.flatten().cloned().collect();
    definitions.iter_mut().for_each(|definition| _ = definition.as_object_mut().unwrap().remove("_meta"));
    definitions.sort_by_key(|definition| definition["name"].to_string());
    definitions
}

fn assert_agreement(scratch: &Scratch, python: &str) -> Vec<Value> {
    let (source, live) = (exported(scratch, &["."]), exported(scratch, &["--", python, "server.py"]));
    source
        .iter()
        .zip(&live)
        .for_each(|(source, live)| assert!(source == live, "source: {source}\nlive:   {live}"));
    assert_eq!(source.len(), live.len());
    source
}

fn agrees_before_and_after_fixes(folder: &str, environment: &str) {
    let python = Environment::named(environment).program("python");
    let scratch =
        Scratch::new().with_copy_of(&fixture("python/common")).with_copy_of(&fixture("python").join(folder));
    if folder.starts_with("low") {
        scratch.write("harbour/tools.py", "");
    }
    let before = assert_agreement(&scratch, &python);
    scratch.toolvet("check . --fix --unsafe-fixes");
    let after = assert_agreement(&scratch, &python);
    let count = |definitions: &[Value], key: &str| Value::from(definitions).to_string().matches(key).count();
    assert!(count(&after, "\"enum\"") > count(&before, "\"enum\""));
    assert!(count(&after, "Hint\"") > count(&before, "Hint\""));
    let left = scratch.toolvet("check . --format json").findings();
    assert!(left.iter().all(|finding| finding["fix"].is_null()), "{left:#?}");
}

#[test]
fn mcp_1() {
    agrees_before_and_after_fixes("mcp1", "pypi-servers");
}

#[test]
fn mcp_2() {
    agrees_before_and_after_fixes("mcp2", "time");
}

#[test]
fn fastmcp_4() {
    agrees_before_and_after_fixes("fastmcp", "fastmcp");
}

#[test]
fn low_level_mcp_1() {
    agrees_before_and_after_fixes("low1", "pypi-servers");
}

#[test]
fn low_level_mcp_2() {
    agrees_before_and_after_fixes("low2", "time");
}
