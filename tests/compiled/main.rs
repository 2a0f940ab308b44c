//! Reading and fixing Go and Rust source, with no toolchain.

#[path = "../support/mod.rs"]
mod support;

mod go;
mod rust;

use serde_json::Value;
use support::Scratch;

#[track_caller]
fn tools(scratch: &Scratch) -> Vec<Value> {
    scratch.toolvet("export .").exits(0).json()["tools"].as_array().unwrap().clone()
}

#[track_caller]
fn rules(scratch: &Scratch, selected: &str) -> Vec<String> {
    scratch.toolvet(&format!("check . --format json --select {selected}")).rules()
}

#[track_caller]
fn fixed(scratch: &Scratch, selected: &str, file: &str) -> String {
    scratch.toolvet(&format!("check . --fix --unsafe-fixes --select {selected}"));
    scratch.read(file)
}

const NONE: [&str; 0] = [];
