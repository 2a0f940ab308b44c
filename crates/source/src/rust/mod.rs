//! Rust, with models of rmcp and rust-mcp-sdk, and of lists that are written with `json!`.

mod attributes;
mod fix;
mod lower;
mod runtime;
mod schema;
mod tools;

use std::path::PathBuf;
use std::rc::Rc;

use toolvet_core::fault::{Fault, rust};
use toolvet_core::{Files, Reading};

use crate::Language;
use crate::compiled::{self, Sources, Writer};
use crate::eval::Machine;
use crate::package::Package;

pub(crate) const LANGUAGE: Language = Language { extensions: &["rs"], manifests: &["Cargo.toml"], read };

/// A crate. Its items are found by name in any of its files, whatever is in scope where.
struct Rust {
    root: PathBuf,
    sources: Sources,
}

fn read(packages: &[Package], files: &dyn Files) -> Vec<Reading> {
    packages.iter().filter_map(|package| read_package(package, files)).collect()
}

fn read_package(package: &Package, files: &dyn Files) -> Option<Reading> {
    let sources = Sources::new(package, files, &|_| package.root.clone(), lower::module);
    let has_sdk = sources.mentions("rmcp") || sources.mentions("rust_mcp_");
    // A client or a linter has tool lists too, but answers no request for one.
    let has_own_list = sources.mentions("\"tools/list\" =>");
    let roots = sources.roots(|text| {
        let has = |part: &str| memchr::memmem::find(text.as_bytes(), part.as_bytes()).is_some();
        has_sdk && ["#[tool", "::tool(", "mcp_tool(", "Tool::new(", "input_schema:"].into_iter().any(has)
            || has_own_list && has("\"inputSchema\":")
    });
    if roots.is_empty() {
        return None;
    }
    let uses_stdio = ["stdio()", "StdioTransport"].iter().any(|it| sources.mentions(it));
    let mut machine = Machine::new(Rc::new(Rust { root: package.root.clone(), sources }), files);
    let roots = machine.search(roots.iter().map(|file| file.path()));
    machine.refuel();
    let mut writer = Writer::new(&mut machine, |_, _| None);
    let definitions = tools::definitions(&mut writer, rmcp_major(package, files));
    compiled::reading(
        writer,
        package,
        &roots,
        definitions,
        uses_stdio.then_some(|call| Fault::Rust(rust::Fault::Prints { call })),
    )
}

/// From the nearest lock file, or else from the manifests.
fn rmcp_major(package: &Package, files: &dyn Files) -> Option<u32> {
    let major = |version: &str| {
        version.trim_start_matches(|it: char| !it.is_ascii_digit()).split('.').next()?.parse().ok()
    };
    let nearest = |name: &'static str| {
        package.root.ancestors().take(4).filter_map(move |folder| files.read(&folder.join(name)))
    };
    let locked =
        nearest("Cargo.lock").next().and_then(|lock| major(lock.text().split_once("name = \"rmcp\"")?.1));
    locked.or_else(|| {
        nearest("Cargo.toml").find_map(|manifest| {
            let table: toml::Table = manifest.text().parse().ok()?;
            let shared = table.get("workspace").and_then(|it| it.get("dependencies")?.get("rmcp"));
            let own = shared.or(table.get("dependencies").and_then(|it| it.get("rmcp")))?;
            major(own.as_str().or_else(|| own.get("version")?.as_str())?)
        })
    })
}
