//! What the MCP Registry's validators refuse in a server.json.

mod address;
mod package;
#[cfg(test)]
mod tests;

use toolvet_core::engine::Report;
use toolvet_core::text::code;
use toolvet_core::{Finding, Json, Pointer};

const SCHEMA: &str = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json";
const MAX_TEXT_CHARACTERS: usize = 100;
const PUBLISHER_KEY: &str = "io.modelcontextprotocol.registry/publisher-provided";
const MAX_PUBLISHER_BYTES: usize = 4096;

pub(super) fn refuse<'r>(report: &'r mut Report<'_>, pointer: Pointer, fault: &str) -> &'r mut Finding {
    report.at(pointer, format!("{fault}, so the MCP Registry refuses the entry"))
}

/// An object of the entry, with its place.
struct Part<'a> {
    json: &'a Json,
    pointer: Pointer,
}

impl<'a> Part<'a> {
    fn child(&self, key: &str) -> Option<Self> {
        let json = self.json.get(key).filter(|child| child.is_object())?;
        Some(Self { json, pointer: self.pointer.clone().key(key) })
    }

    fn items(&self, key: &str) -> Vec<Self> {
        let items = self.json.get(key).map_or(&[][..], Json::items).iter().enumerate();
        items
            .map(|(index, json)| Self { json, pointer: self.pointer.clone().key(key).index(index) })
            .collect()
    }

    fn text(&self, key: &str) -> Option<&'a str> {
        self.json.get_str(key).filter(|text| !text.is_empty())
    }

    /// A dot in a field's name goes one object down.
    fn require(&self, what: &str, fields: &[&str], report: &mut Report<'_>) {
        for field in fields {
            let value = field.split('.').try_fold(self.json, |holder, key| holder.get(key));
            if value.and_then(Json::as_str).is_none_or(str::is_empty) {
                let example = if *field == "$schema" { format!("\"{SCHEMA}\"") } else { "a string".into() };
                refuse(report, self.pointer.clone(), &format!("{what} has no `{field}`"))
                    .help(format!("add `{field}`, as {example}"))
                    .key(*field);
            }
        }
    }

    /// Reports a text that is there and fails the test. `fault` goes after the text.
    fn expect(
        &self,
        key: &str,
        test: impl Fn(&str) -> bool,
        fault: &str,
        help: &str,
        report: &mut Report<'_>,
    ) {
        if let Some(text) = self.text(key).filter(|text| !test(text)) {
            refuse(report, self.pointer.clone().key(key), &format!("{} {fault}", code(text)))
                .help(help.to_owned());
        }
    }

    fn check_version(&self, report: &mut Report<'_>) {
        self.expect(
            "version",
            is_exact,
            "is not one exact version",
            "name the version that you publish",
            report,
        );
    }
}

pub(super) fn check_entry(json: &Json, report: &mut Report<'_>) {
    let entry = Part { json, pointer: Pointer::ROOT };
    entry.require("server.json", &["$schema", "name", "description", "version"], report);
    let is_schema = |url: &str| url.contains("/schemas/") && url.contains("/server.schema.json");
    entry.expect("$schema", is_schema, "is not a schema of server.json", &format!("use {SCHEMA}"), report);
    let help = "write it as `io.github.USER/SERVER`; each half starts and ends with a letter or digit";
    entry.expect("name", is_registry_name, "is not a namespace, a slash and a name", help, report);
    entry.expect(
        "title",
        |title| !title.trim().is_empty(),
        "is a blank title",
        "write one, or leave it out",
        report,
    );
    for key in ["description", "title"] {
        let length = entry.text(key).map_or(0, |text| text.chars().count());
        if length > MAX_TEXT_CHARACTERS {
            refuse(report, Pointer::ROOT.key(key), &format!("the {key} has {length} characters"))
                .help(format!("cut it to {MAX_TEXT_CHARACTERS}"));
        }
    }
    entry.check_version(report);
    address::check_links(&entry, report);
    entry.items("packages").iter().for_each(|listing| package::check(listing, report));
    entry.items("remotes").iter().for_each(|remote| address::check_remote(remote, report));
    if let Some(own) = entry.child("_meta").and_then(|meta| meta.child(PUBLISHER_KEY)) {
        let bytes = own.json.to_string().len();
        if bytes > MAX_PUBLISHER_BYTES {
            refuse(report, own.pointer, &format!("the publisher's metadata has {bytes} bytes"))
                .help(format!("cut it to {MAX_PUBLISHER_BYTES}"));
        }
    }
}

fn is_made_of(text: &str, marks: &str) -> bool {
    !text.is_empty() && text.chars().all(|letter| letter.is_ascii_alphanumeric() || marks.contains(letter))
}

fn is_registry_name(name: &str) -> bool {
    let is_half = |half: &str, marks: &str| {
        half.len() > 1 && is_made_of(half, marks) && half.trim_matches(|mark| marks.contains(mark)) == half
    };
    name.len() <= 200
        && name.split_once('/').is_some_and(|(space, server)| is_half(space, ".-") && is_half(server, ".-_"))
}

fn is_exact(version: &str) -> bool {
    let release = version.split('-').next().unwrap_or(version);
    let is_range = version.trim_start().starts_with(['^', '~', '<', '>', '='])
        || version.contains("||")
        || version.contains(" - ")
        || release.split('.').any(|part| matches!(part, "x" | "X" | "*"));
    version != "latest" && !is_range
}
